//! Makes running out of memory an ordinary error of the commands, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, which ends the process when it has nothing to give.
pub struct ExitWhenExhausted;

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        super::diagnostic::note("icefold: error: out of memory\n");
        std::process::exit(1);
    }
    block
}

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for ExitWhenExhausted {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

//! An allocator for the commands, which keeps small blocks away from `malloc`.
//!
//! A run makes tens of thousands of them, for iced's tables and the parts of each function, and
//! `malloc` and `free` took a twentieth of its time. Here each thread cuts them from a chunk, and
//! keeps those that it frees in one list for each size. Chunks are never given back.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;

/// Every small block is a multiple of this, and so aligned.
const GRAIN: usize = 16;
const LARGEST: usize = 512;
const CHUNK: Layout = match Layout::from_size_align(32 << 10, GRAIN) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

pub struct SmallBlocks;

struct Stock {
    /// By size in grains. The first word of a free block points to the next.
    free: [Cell<*mut u8>; LARGEST / GRAIN + 1],
    /// The first `unused` bytes of `chunk` have never been handed out.
    chunk: Cell<*mut u8>,
    unused: Cell<usize>,
}

thread_local! {
    // It has no destructor, so it is there for as long as its thread.
    static STOCK: Stock = const {
        Stock { free: [const { Cell::new(null_mut()) }; _], chunk: Cell::new(null_mut()), unused: Cell::new(0) }
    };
}

#[inline(always)]
fn grains(size: usize, align: usize) -> Option<usize> {
    (size <= LARGEST && align <= GRAIN).then(|| size.div_ceil(GRAIN))
}

/// Running out of memory is an ordinary error, where Rust would abort.
#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        super::diagnostic::note("icefold: error: out of memory\n");
        std::process::exit(1);
    }
    block
}

impl Stock {
    #[inline]
    fn take(&self, grains: usize) -> *mut u8 {
        let block = self.free[grains].get();
        if !block.is_null() {
            // SAFETY: `dealloc` wrote the link, and nobody else holds a block that is in a list.
            self.free[grains].set(unsafe { block.cast::<*mut u8>().read() });
            return block;
        }
        if self.unused.get() < grains * GRAIN {
            // SAFETY: a chunk is not empty.
            self.chunk.set(granted(unsafe { System.alloc(CHUNK) }));
            self.unused.set(CHUNK.size());
        }
        self.unused.set(self.unused.get() - grains * GRAIN);
        self.chunk.get().wrapping_add(self.unused.get())
    }
}

// SAFETY: the layout alone decides whether a block is small, and of which size, so each returns to
// where it came from. Chunks outlive all threads, so any thread may keep a block that it frees.
// A small block is at least one grain, which holds a link.
unsafe impl GlobalAlloc for SmallBlocks {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match grains(layout.size(), layout.align()) {
            Some(grains) => STOCK.with(|stock| stock.take(grains)),
            None => granted(unsafe { System.alloc(layout) }),
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match grains(layout.size(), layout.align()) {
            Some(grains) => {
                STOCK.with(|stock| unsafe { block.cast::<*mut u8>().write(stock.free[grains].replace(block)) })
            }
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if grains(layout.size(), layout.align()).is_none() {
            return granted(unsafe { System.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (grains(layout.size(), layout.align()), grains(size, layout.align())) {
            (None, None) => granted(unsafe { System.realloc(block, layout, size) }),
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
                moved
            },
        }
    }
}

//! Puts glibc's heap on huge pages. Page faults are a fifth of a small module's time, and one
//! huge page costs about as much as forty small ones.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::config::Config;

const HUGE_PAGE: usize = 2 << 20;
/// Less text than this holds no function, and so needs little memory.
const WORTHWHILE_TEXT: usize = 200;
/// It is only address space, but that too may be limited.
const LARGEST_RESERVE: usize = 512 << 20;
/// Bitcode and huge functions need this much heap for each byte of input.
const HEAP_PER_BYTE: usize = 16;
/// Past the reserve the heap grows on small pages, which waste less memory, by this much at a time.
const GROWTH: c_int = 1 << 20;
/// More than a fresh heap has to spare, so that asking for it makes the heap grow.
const PROBE: usize = 256 << 10;

/// Changes only how fast memory comes: if any step fails, the heap works as before.
pub fn prepare(text_size: usize, config: &Config) {
    static PREPARED: AtomicBool = AtomicBool::new(false);
    if text_size < WORTHWHILE_TEXT || PREPARED.swap(true, Relaxed) {
        return;
    }
    // Large blocks in the reserve never go back to the system, which would add a sixth to the optimiser's peak.
    let per_byte = if config.optimizer { 1 } else { HEAP_PER_BYTE };
    let reserve = text_size.saturating_mul(per_byte).saturating_add(3 * HUGE_PAGE);
    // Ion wants several megabytes for one large function, however small the module.
    let reserve = reserve.clamp(if config.optimize { 7 * HUGE_PAGE } else { 0 }, LARGEST_RESERVE);
    // SAFETY: these calls tune the allocator, take blocks that are never used, and give the kernel
    // advice that does not change what any memory holds.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * PROBE as c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, c_int::MAX);
        libc::mallopt(libc::M_TOP_PAD, reserve as c_int);
        let probe = std::hint::black_box(libc::malloc(PROBE));
        libc::mallopt(libc::M_TOP_PAD, GROWTH);

        // The allocator has written just past the probe, so the first huge page is the next one.
        let used = probe.addr() + PROBE;
        let (start, end) = ((used + 64).next_multiple_of(HUGE_PAGE), libc::sbrk(0).addr());
        if !probe.is_null()
            && start < end
            && libc::madvise(probe.with_addr(start), end - start, libc::MADV_HUGEPAGE) == 0
        {
            std::hint::black_box(libc::malloc(start - used));
        }
    }
}

//! Lets a process that runs for weeks shrink again after one huge call.

use std::time::{Duration, Instant};

/// Quicker work cannot have filled much memory.
const LONG: Duration = Duration::from_millis(20);

pub fn giving_memory_back<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let outcome = work();
    if started.elapsed() > LONG {
        trim();
    }
    outcome
}

/// glibc keeps all freed memory that lies below a block which is still in use. Once it has seen a huge block, it also
/// keeps up to 64 MiB at the top of each thread's heap, unless its thresholds are set.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn trim() {
    #[expect(unsafe_code, reason = "the standard library cannot ask the allocator for this")]
    // SAFETY: both calls take the allocator's own locks, and touch only memory that is free.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        libc::malloc_trim(0);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn trim() {}

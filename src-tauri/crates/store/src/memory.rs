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

/// glibc keeps all freed memory that lies below a block which is still in use.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn trim() {
    #[expect(unsafe_code, reason = "the standard library cannot ask the allocator for this")]
    // SAFETY: it takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn trim() {}

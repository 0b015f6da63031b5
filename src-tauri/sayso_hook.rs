//! `sayso-hook`, which `sayso connect` installs. It names one small crate, so it starts almost as fast as an empty
//! program.

// Before its own `main`, Rust reads the process's memory map to guard the stack. That was a twelfth of a hook's time.
#![no_main]
#![expect(unsafe_code, reason = "this is the entry point that the C library calls")]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: the C library passes `count` strings, each of which ends in a NUL and lasts as long as the process.
    let word = |at| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(at)) }.to_bytes());
    let words: Vec<&OsStr> = (1..usize::try_from(count).unwrap_or_default()).map(word).collect();
    sayso_wire::relay::main(&words).into()
}

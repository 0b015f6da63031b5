//! Reads a shell line into the commands, redirects and unreadable parts in it.

mod line;

pub use line::*;

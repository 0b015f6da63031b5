//! Reads a shell line into the commands, redirects and unreadable parts in it.

mod limit;
mod line;
mod token;

use std::path::{Path, PathBuf};

pub use limit::{Limit, MAX_BRACE_WORDS, MAX_COMMANDS, MAX_EXPANSION_BYTES, MAX_LINE_BYTES, MAX_NESTING};
pub use line::*;
pub use token::{Token, TokenKind};

/// What is known of the shell before the line runs.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub home: &'a Path,
    /// Every folder that the line may start in. Empty when that is not known.
    pub folders: &'a [PathBuf],
    pub is_folder: &'a dyn Fn(&Path) -> bool,
    /// `$0`, `$1` and so on, for `sh -c`. When empty, the positional parameters are unknown.
    pub arguments: &'a [Word],
    /// Variables that an outer line set.
    pub inherited: &'a [Assignment],
}

/// Reads a line as bash would, without running any of it.
pub fn read(text: &str, _start: &Start) -> Result<Line, Limit> {
    limit::Budget::for_line(text)?.spend(0)?;
    Ok(Line { commands: Vec::new(), unreadable: vec![Unreadable { span: 0..text.len(), why: "shell syntax" }] })
}

/// The stretches to colour, in order and not overlapping. Text between them is plain.
#[must_use]
pub fn highlight(_text: &str) -> Vec<Token> {
    Vec::new()
}

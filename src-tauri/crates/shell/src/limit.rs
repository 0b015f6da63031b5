//! The bounds on what a line may hold, and the allowance that keeps reading it linear.

use std::cell::Cell;

pub const MAX_LINE_BYTES: usize = 8 << 20;
/// Counted as written, and again with loops unrolled and functions called.
pub const MAX_COMMANDS: usize = 10_000;
/// Counted as written, where each expansion in a word is one more, and again once the line is expanded. A word
/// takes a hundred times the memory of its shortest text.
pub const MAX_WORDS: usize = 300_000;
/// Groups, loops, substitutions, braces, `eval` and function calls, one inside the other.
pub const MAX_NESTING: usize = 64;
/// Words that the braces of one word may expand to.
pub const MAX_BRACE_WORDS: usize = 100_000;
/// Bytes that expansions may come to, beyond an allowance in step with the line's own length.
pub const MAX_EXPANSION_BYTES: usize = 32 << 20;

/// What a word, a variable or a step counts for, on top of its text.
pub(crate) const ITEM_BYTES: usize = 32;

/// The line is too big to be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    Length,
    #[error("the line has more than the limit of {},{:03} commands", MAX_COMMANDS / 1000, MAX_COMMANDS % 1000)]
    Commands,
    #[error("the line has more than the limit of {},{:03} words", MAX_WORDS / 1000, MAX_WORDS % 1000)]
    Words,
    #[error("the line is nested deeper than the limit of {MAX_NESTING} levels")]
    Nesting,
    #[error("braces in the line expand past the limit of {},{:03} words", MAX_BRACE_WORDS / 1000, MAX_BRACE_WORDS % 1000)]
    Braces,
    #[error("variables, braces and loops in the line expand past the limit of {} MiB", MAX_EXPANSION_BYTES >> 20)]
    Expansion,
}

/// Adds one to a count of words.
pub(crate) fn count_word(words: &mut usize) -> Result<(), Limit> {
    *words += 1;
    if *words > MAX_WORDS { Err(Limit::Words) } else { Ok(()) }
}

/// Whatever can be repeated or multiplied by the line is paid for from here.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn for_line(text: &str) -> Result<Self, Limit> {
        if text.len() > MAX_LINE_BYTES {
            return Err(Limit::Length);
        }
        Ok(Self(Cell::new(MAX_EXPANSION_BYTES + text.len() * ITEM_BYTES)))
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Limit> {
        self.0.set(self.0.get().checked_sub(bytes).ok_or(Limit::Expansion)?);
        Ok(())
    }
}

//! Text to syntax tree. Nothing here knows the value of anything.
//!
//! tree-sitter-bash misreads words without reporting an error: it misses backticks in a heredoc
//! or in `${x:-..}`, and takes `a\<newline>#b` for a comment. So it is never shown one. The scanner
//! cuts the text into lexemes by bash's rules for quoting, and tree-sitter gets only their outline
//! (`if c ; then c | c ; fi`), which it must account for lexeme by lexeme.

mod dollar;
mod escape;
mod grammar;
mod heredoc;
mod keyword;
mod lexeme;
mod old_bash;
mod scanner;
mod simple;
mod tree;
mod word;
mod zsh;

pub use scanner::{Notes, Origin};
pub use tree::*;

use crate::Limit;
use scanner::Scanner;

/// Always gives a tree: what could not be read is in `notes`, and the tree holds the rest.
pub fn parse(text: &str, origin: Origin, notes: &mut Notes) -> Result<List, Limit> {
    Scanner::new(text, origin, notes).script()
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub fn is_name_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

//! Reads a shell line into the commands, redirects and unreadable parts in it.
//!
//! The promise: whatever a shell could run for a line is reported, or the line has an unreadable part.
//! `syntax` turns the text into one tree, and flags what the shells would parse in different ways. `walk`
//! follows that tree as one shell, without running anything, and `readings` joins the walks.
//! What a program does with its arguments is left to the caller: wrappers, `sh -c`, `source`.

mod limit;
mod line;
mod readings;
mod shells;
mod syntax;
mod token;
mod walk;
mod written;

use std::path::{Path, PathBuf};

use limit::Budget;
use shells::Shell;
use syntax::{Notes, Origin};

pub use limit::{
    Limit, MAX_BRACE_WORDS, MAX_COMMANDS, MAX_EXPANSION_BYTES, MAX_LINE_BYTES, MAX_NESTING, MAX_WORDS,
};
pub use line::*;
pub use shells::Shells;
pub use token::{Token, TokenKind};
pub use written::{Written, WrittenCommand, WrittenWord, written};

/// What is known of the shell before the line runs.
#[derive(Clone, Copy)]
pub struct Start<'a> {
    pub home: &'a Path,
    /// Every folder that the line may start in. Empty when that is not known.
    pub folders: &'a [PathBuf],
    pub is_folder: &'a dyn Fn(&Path) -> bool,
    /// What a command that is alone in a substitution is sure to print, such as the path from `mktemp`.
    pub prints: &'a dyn Fn(&Command) -> Option<String>,
    /// `$0`, `$1` and so on, for `sh -c`. When empty, the positional parameters are unknown.
    pub arguments: &'a [Word],
    /// Variables that an outer line set.
    pub inherited: &'a [Assignment],
}

/// Reads a line that an agent would run, without running any of it.
pub fn read(text: &str, start: &Start) -> Result<Line, Limit> {
    read_in(Shells::Agent, text, start)
}

/// Reads text that one of `shells` would run, such as that of `sh -c`.
pub fn read_in(shells: Shells, text: &str, start: &Start) -> Result<Line, Limit> {
    let budget = Budget::for_line(text)?;
    let mut notes = Notes::new(&budget, shells.set());
    if shells == Shells::Unknown {
        notes.flag(0..text.len(), "text for a shell that Sayso cannot read");
    }
    // A shell drops a NUL or stops at it, and bash uses the other two to mark its own quoting.
    if let Some(at) = text.find(['\0', '\x01', '\x7f']) {
        notes.flag(at..at + 1, "a control character");
    }
    let list = syntax::parse(text, Origin::At(0), &mut notes)?;
    let (mut commands, mut left, mut detaches) = (Vec::new(), shells.set(), false);
    while let Some(shell) = Shell::first_of(left) {
        let budget = Budget::for_line(text)?;
        let line = walk::walk(&list, start, &shell, Notes::new(&budget, shells.set()))?;
        line.unreadable.into_iter().for_each(|unreadable| notes.flag(unreadable.span, unreadable.why));
        commands = readings::join(commands, line.commands)?;
        detaches |= line.detaches;
        left = left.without(shell.alike());
    }
    Ok(Line { commands, unreadable: notes.unreadable, detaches })
}

/// The stretches to colour, in order and not overlapping. Text between them is plain, and so is
/// whatever lies past a limit.
#[must_use]
pub fn highlight(text: &str) -> Vec<Token> {
    let Ok(budget) = Budget::for_line(text) else { return Vec::new() };
    let mut notes = Notes { tokens: Some(Vec::new()), ..Notes::new(&budget, Shells::Agent.set()) };
    let _past_a_limit = syntax::parse(text, Origin::At(0), &mut notes);
    token::in_order(notes.tokens.unwrap_or_default())
}

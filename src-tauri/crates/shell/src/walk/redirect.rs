//! Redirections: the files that they open, and where they make input come from.

use std::rc::Rc;

use super::Walker;
use super::value::{Value, append, is_digits, made_from, source_of, unknown};
use crate::syntax::{Descriptor, Part, RawWord, Redirection, Statement, Target};
use crate::{Limit, Opens, Piece, Redirect, Stdin, Word};

#[derive(Default)]
pub struct Opened {
    pub redirects: Vec<Redirect>,
    pub stdin: Option<Stdin>,
    /// When one fails, its command does not run.
    pub may_fail: bool,
}

impl Walker<'_> {
    pub fn redirected(&mut self, statement: &Statement) -> Result<(), Limit> {
        let mut opened = self.open(&statement.redirections)?;
        if !opened.redirects.is_empty() {
            let mut command = self.blank_command(&statement.span)?;
            command.redirects = std::mem::take(&mut opened.redirects);
            self.emit(command)?;
        }
        self.under(opened, |walker| walker.compound(statement))
    }

    /// Walks something with its redirections in place.
    pub fn under(
        &mut self,
        opened: Opened,
        walk: impl FnOnce(&mut Self) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let not_run = opened.may_fail.then(|| self.state.clone());
        let inner = opened.stdin.map(Rc::new);
        let outer = inner.clone().map(|inner| std::mem::replace(&mut self.state.stdin, inner));
        walk(self)?;
        if let Some((inner, outer)) = inner.zip(outer) {
            let left = self.jumps.states().filter(|state| Rc::ptr_eq(&state.stdin, &inner));
            for state in [&mut self.state].into_iter().chain(&mut self.failed).chain(left) {
                state.stdin = Rc::clone(&outer);
            }
        }
        if not_run.is_some() {
            let failed = self.take_failed();
            self.failed = self.joined(not_run, failed)?;
        }
        Ok(())
    }

    pub fn open(&mut self, redirections: &[Redirection]) -> Result<Opened, Limit> {
        let mut opened = Opened::default();
        if redirections.is_empty() {
            return Ok(opened);
        }
        // For a program they are expanded in its own process, where `${x:=..}` changes nothing.
        self.perhaps(|walker| {
            redirections.iter().try_for_each(|redirection| walker.open_one(redirection, &mut opened))
        })?;
        Ok(opened)
    }

    fn open_one(&mut self, redirection: &Redirection, opened: &mut Opened) -> Result<(), Limit> {
        let Redirection { span, descriptor, target } = redirection;
        let stdin = match target {
            Target::Heredoc(body) => {
                let empty = RawWord { span: span.clone(), parts: Vec::new() };
                let body = body.get().unwrap_or(&empty);
                Stdin::Text(Word { span: body.span.clone(), pieces: self.unsplit(body)? })
            }
            Target::HereString(word) => {
                let mut pieces = self.unsplit(word)?;
                append(&mut pieces, Piece::Text("\n".to_owned()));
                Stdin::Text(Word { span: word.span.clone(), pieces })
            }
            Target::File(opens, word) | Target::Copy(opens, word) => {
                let mut targets = self.targets(word)?;
                if matches!(target, Target::Copy(..)) {
                    opened.may_fail |= !matches!(word.bare(), Some("1" | "2"));
                    targets.retain(|target| *opens != Opens::Read && !is_descriptor(target));
                } else {
                    opened.may_fail |= word.bare() != Some("/dev/null");
                }
                let stdin = match (word.parts.as_slice(), targets.as_slice()) {
                    ([Part::Process(_, Opens::Read)], _) => {
                        self.writer.map_or(Stdin::Unknown, Stdin::Command)
                    }
                    (_, [file]) => Stdin::File(file.clone()),
                    _ => Stdin::Unknown,
                };
                let redirect = |target| Redirect { span: span.clone(), opens: *opens, target };
                opened.redirects.extend(targets.into_iter().map(redirect));
                stdin
            }
        };
        match descriptor {
            // zsh reads from all of a command's inputs, one after the other.
            Descriptor::Stdin if opened.stdin.is_some() => opened.stdin = Some(Stdin::Unknown),
            Descriptor::Stdin => opened.stdin = Some(stdin),
            Descriptor::Named(name) => self.assign_alone(name, Value::number(), span)?,
            Descriptor::Other => {}
        }
        Ok(())
    }

    /// Bash refuses a target that comes to several words. zsh opens each, or does not split it.
    fn targets(&mut self, word: &RawWord) -> Result<Vec<Word>, Limit> {
        let mut targets = Vec::new();
        self.fields(word, &mut targets)?;
        if targets.len() > 1 && !super::brace::may_expand(&word.parts) {
            let source = made_from(targets.iter().map(|target| source_of(&target.pieces)));
            return Ok(vec![Word { span: word.span.clone(), pieces: vec![unknown(source)] }]);
        }
        Ok(targets)
    }
}

fn is_descriptor(word: &Word) -> bool {
    match word.text() {
        Some(text) => text.strip_suffix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit()),
        None => is_digits(&source_of(&word.pieces)),
    }
}

/// False for `2>&1` and its kind, which mix a program's complaints into its output.
pub fn keeps_errors_apart(redirection: &Redirection) -> bool {
    match &redirection.target {
        Target::File(opens, word) => *opens == Opens::Read || word.bare() == Some("/dev/null"),
        Target::Copy(..) => false,
        Target::HereString(_) | Target::Heredoc(_) => true,
    }
}

//! Redirections: the files that they open, and where they make input come from.

use std::rc::Rc;

use super::Walker;
use super::field::Splitting;
use super::value::{Value, append, has_environment, is_digits, made_from, source_of, unknown};
use crate::shells::{OLD_BASH, POSIX, ZSH};
use crate::syntax::{Descriptor, Part, Quoting, RawWord, Redirection, Statement, Target};
use crate::{Limit, Opens, Piece, Redirect, Stdin, Word};

#[derive(Default)]
pub struct Opened {
    pub redirects: Vec<Redirect>,
    pub stdin: Option<Stdin>,
    /// When one fails, its command does not run.
    pub may_fail: bool,
    /// How many heredocs and here-strings have something of the environment in them.
    revealing: usize,
}

impl Walker<'_> {
    pub fn redirected(&mut self, statement: &Statement) -> Result<(), Limit> {
        let mut opened = self.open(statement)?;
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
            self.restore_stdin(&inner, &outer);
        }
        if not_run.is_some() {
            let failed = self.take_failed();
            self.failed = self.joined(not_run, failed)?;
        }
        Ok(())
    }

    /// Goes back to the `outer` input, also wherever the shell may have jumped from under `inner`.
    pub fn restore_stdin(&mut self, inner: &Rc<Stdin>, outer: &Rc<Stdin>) {
        let left = self.jumps.states().filter(|state| Rc::ptr_eq(&state.stdin, inner));
        for state in [&mut self.state].into_iter().chain(&mut self.failed).chain(left) {
            state.stdin = Rc::clone(outer);
        }
    }

    pub fn open(&mut self, statement: &Statement) -> Result<Opened, Limit> {
        let redirections = &statement.redirections;
        let mut opened = Opened::default();
        if redirections.is_empty() {
            return Ok(opened);
        }
        // For a program they are expanded in its own process, where `${x:=..}` changes nothing.
        self.perhaps(|walker| {
            redirections.iter().try_for_each(|redirection| walker.open_one(redirection, &mut opened))
        })?;
        // zsh reads the pipe first, and then the redirection.
        if opened.stdin.is_some() && self.piped == Some(std::ptr::from_ref(statement)) && self.shell.is(ZSH) {
            opened.stdin = Some(Stdin::Unknown);
        }
        // Only a command's one input is reported, and the caller must see any secret that it is given.
        if opened.revealing > usize::from(opened.stdin.as_ref().is_some_and(reveals)) {
            self.flag(&statement.span, "a variable in a second input");
        }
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
                // Some versions of bash expand a tilde after a `:` here, and old ones split the word.
                let has_tilde =
                    word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(":~")));
                if has_tilde || (self.may_split(word, &pieces) && self.shell.is(OLD_BASH)) {
                    pieces = vec![unknown(made_from([source_of(&pieces)]))];
                }
                append(&mut pieces, Piece::Text("\n".to_owned()));
                Stdin::Text(Word { span: word.span.clone(), pieces })
            }
            Target::File(opens, word) | Target::Copy(opens, word) => {
                let mut targets = self.targets(word)?;
                if matches!(target, Target::Copy(..)) {
                    opened.may_fail |= !matches!(word.bare(), Some("1" | "2"));
                    let several = targets.len() > 1;
                    targets.retain(|target| *opens != Opens::Read && !self.is_descriptor(target));
                    // Bash expands the name a second time, so `>&'$(cmd)'` runs `cmd`.
                    if several || !targets.iter().all(|target| target.text().is_some_and(is_plain_path)) {
                        self.flag(span, "a file name after `>&` that bash expands twice");
                    }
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
        opened.revealing += usize::from(reveals(&stdin));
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
        let may_be_several = word.bare().is_none_or(|text| text.contains(['*', '?', '[']));
        // POSIX neither splits nor globs it.
        let whole = may_be_several && self.shell.is(POSIX);
        self.expand(word, if whole { Splitting::None } else { self.splitting() }, &mut targets)?;
        if targets.len() > 1 && !super::brace::may_expand(&word.parts) {
            let source = made_from(targets.iter().map(|target| source_of(&target.pieces)));
            return Ok(vec![Word { span: word.span.clone(), pieces: vec![unknown(source)] }]);
        }
        Ok(targets)
    }

    /// Whether splitting a word, and joining it again with spaces, may change what it came to.
    fn may_split(&self, word: &RawWord, pieces: &[Piece]) -> bool {
        let is_bare = |part: &Part| {
            matches!(
                part,
                Part::Parameter(_, Quoting::Bare)
                    | Part::Substitution(_, Quoting::Bare)
                    | Part::Arithmetic(_, Quoting::Bare)
            )
        };
        let has_blank =
            |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains(char::is_whitespace));
        word.parts.iter().any(is_bare) && (!self.is_untouched("IFS") || pieces.iter().any(has_blank))
    }

    fn is_descriptor(&self, word: &Word) -> bool {
        let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        match word.text() {
            Some("-") => true,
            // Bash moves the descriptor, and zsh writes a file named `2-`.
            Some(text) if text.strip_suffix('-').is_some_and(digits) => !self.shell.is(ZSH),
            Some(text) => digits(text),
            None => matches!(word.pieces.as_slice(), [_]) && is_digits(&source_of(&word.pieces)),
        }
    }
}

fn reveals(stdin: &Stdin) -> bool {
    matches!(stdin, Stdin::Text(word) if has_environment(&word.pieces))
}

fn is_plain_path(text: &str) -> bool {
    text.chars().all(|char| char.is_alphanumeric() || "/._-".contains(char))
}

/// False for `2>&1` and its kind, which mix a program's complaints into its output.
pub fn keeps_errors_apart(redirection: &Redirection) -> bool {
    match &redirection.target {
        Target::File(opens, word) => *opens == Opens::Read || word.bare() == Some("/dev/null"),
        Target::Copy(..) => false,
        Target::HereString(_) | Target::Heredoc(_) => true,
    }
}

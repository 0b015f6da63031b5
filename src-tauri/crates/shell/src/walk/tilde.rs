//! Unquoted text, and the tildes in it.

use super::Walker;
use super::field::Fields;
use super::value::{Value, made_from};
use crate::shells::{DASH, ZSH};
use crate::syntax::{Quoting, is_name};
use crate::{Limit, Span};

pub const NAMED_FOLDER: &str = "a tilde that zsh may take for a variable";

/// Where a shell looks for a tilde, beside the start of the word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tildes {
    AtStart,
    /// After each `:`.
    InValue,
    /// After the first `=` and each `:`, in an argument such as `of=~/disk`.
    InAssignment,
    Nowhere,
}

/// A run of unquoted text, and its place in its word.
pub struct Run<'a> {
    pub text: &'a str,
    pub first: bool,
    pub last: bool,
    pub span: &'a Span,
}

pub type AddText = fn(&mut Fields, &str, Quoting);

impl Walker<'_> {
    pub fn bare_text(
        &mut self,
        run: &Run,
        tildes: Tildes,
        add_text: AddText,
        fields: &mut Fields,
    ) -> Result<(), Limit> {
        let text = run.text;
        if tildes != Tildes::Nowhere {
            self.late_start(run, tildes, fields);
        }
        if tildes == Tildes::Nowhere || !text.contains('~') {
            add_text(fields, text, Quoting::Bare);
            return Ok(());
        }
        let (head, tail) = match text.find('=') {
            Some(at) if run.first && tildes == Tildes::InAssignment => text.split_at(at + 1),
            _ => ("", text),
        };
        if !head.is_empty() {
            add_text(fields, head, Quoting::Bare);
        }
        for (position, stretch) in
            tail.split_inclusive(|char| char == ':' && tildes != Tildes::AtStart).enumerate()
        {
            if !stretch.starts_with('~') || (!run.first && position == 0) {
                add_text(fields, stretch, Quoting::Bare);
                continue;
            }
            let (prefix, rest) = stretch.split_at(stretch.find(['/', ':']).unwrap_or(stretch.len()));
            // Bash leaves `~"/x"` and `~$x` alone, and zsh does not. Nor do all shells stop at a `:`.
            let runs_on = rest.is_empty() && !run.last;
            if runs_on && self.shell.is(ZSH) {
                self.flag(run.span, NAMED_FOLDER);
            }
            if runs_on || (rest.starts_with(':') && tildes == Tildes::AtStart) {
                fields.blur();
            }
            self.tilde(prefix, fields)?;
            if !rest.is_empty() {
                add_text(fields, rest, Quoting::Bare);
            }
        }
        Ok(())
    }

    /// zsh looks for `~` and for `=program` once the word is expanded, so `$empty~` is the home folder.
    fn late_start(&mut self, run: &Run, tildes: Tildes, fields: &mut Fields) {
        let Run { text, first, last, span } = *run;
        let in_value = tildes == Tildes::InValue;
        // `=`, `==` and `=~` are operators, and `===` is a rule. No program has such a name.
        let is_operator = last && text.chars().all(|char| matches!(char, '=' | '~'));
        let tilde = text.strip_prefix('~').filter(|_| !first);
        let starts =
            (tilde.is_some() || (text.starts_with('=') && !is_operator)) && fields.may_start(in_value);
        if (starts || (in_value && text.contains(":="))) && self.shell.is(ZSH) {
            fields.blur();
            fields.names_program |= text.contains('=');
            let names =
                |after: &str| after.chars().next().map_or(!last, |it| it.is_alphabetic() || it == '_');
            if starts && tilde.is_some_and(names) {
                self.flag(span, NAMED_FOLDER);
            }
        }
    }

    fn tilde(&mut self, prefix: &str, fields: &mut Fields) -> Result<(), Limit> {
        let value = match prefix.strip_prefix('~').unwrap_or_default() {
            "" => self.lookup("HOME")?,
            "+" if !self.shell.is(DASH) => self.lookup("PWD")?,
            "-" if !self.shell.is(DASH) => self.lookup("OLDPWD")?,
            // In zsh it is the value of that variable, if that starts with a slash.
            name if is_name(name) && self.shell.is(ZSH) => Value::Vague(self.lookup(name)?.source()),
            _ => Value::anything(),
        };
        let source = made_from([value.source()]);
        match value.known_text() {
            Some(text) if !text.is_empty() => fields.written(text, Quoting::Quoted),
            // With no such user, `~*` is left as a glob. With an empty HOME, dash leaves no word.
            _ if prefix.contains(['*', '?', '[', ' ', '\t', '\n']) || self.shell.is(DASH) => {
                fields.unknown_words(source);
            }
            _ => fields.unknown(source, Quoting::Quoted),
        }
        Ok(())
    }
}

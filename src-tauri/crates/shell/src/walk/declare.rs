//! `export`, `declare`, `local`, `readonly` and `unset`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Walker;
use super::arithmetic::NOT_NUMBERS;
use super::builtin::Options;
use super::state::{Assigning, Exported, Variable};
use super::value::{Value, append, is_one_word, made_from};
use crate::shells::{OLD_BASH, POSIX, ZSH};
use crate::syntax::is_name;
use crate::{Command, Limit, Piece, Source, Span, Word};

pub const UNKNOWN_NAME: &str = "a variable whose name is not known";

/// The arguments written as `NAME=value`, by their place among the words: the name, the value, and
/// whether it was written as an array.
pub type Declared = BTreeMap<usize, (String, Value, bool)>;

impl Walker<'_> {
    pub fn declare(
        &mut self,
        builtin: &str,
        arguments: &[Word],
        declared: &Declared,
        command: &mut Command,
    ) -> Result<(), Limit> {
        let span = &command.span.clone();
        let options = Options::read(arguments, "");
        let declares = !matches!(builtin, "export" | "readonly");
        // To zsh, `-F` makes a float of a variable, which evaluates its value.
        if options.has("F") && !options.operands.is_empty() && self.shell.is(ZSH) {
            self.flag(span, NOT_NUMBERS);
        }
        if options.has("fF") {
            if builtin == "export" || options.letters.contains(|letter| !"fFp".contains(letter)) {
                self.flag(span, "a function passed on to other shells");
            }
            return Ok(());
        }
        if declares && options.has("p") {
            return Ok(());
        }
        let known = if declares { "aAgilrux" } else { "aAnp" };
        if options.letters.contains(|letter| !known.contains(letter))
            || (builtin == "readonly" && options.has("n"))
        {
            let nameref = options.has("n");
            self.flag(
                span,
                if nameref {
                    "a variable named by another variable"
                } else {
                    super::hazard::CHANGES_THE_SHELL
                },
            );
        }
        let in_function = !self.calls.is_empty();
        let local =
            in_function && !options.has("g") && (declares || (builtin == "readonly" && self.shell.is(ZSH)));
        let assigning = match () {
            () if options.has("i") => Assigning::Evaluates,
            () if options.has("Alu") || (options.has("g") && (in_function || self.evals > 0)) => {
                Assigning::Alters
            }
            () => Assigning::Stores,
        };
        let exports = builtin == "export" || options.has("x");
        let refused =
            if declares { options.has("Aglu") && self.shell.is(OLD_BASH) } else { options.has("anp") };
        let fails = (refused || (builtin == "local" && !in_function)).then(|| self.state.clone());

        for (index, word) in (1 + arguments.len() - options.operands.len()..).zip(options.operands) {
            let parsed = declared.get(&index).cloned().map(|(name, value, array)| (name, Some(value), array));
            let Some((name, value, written_as_array)) = parsed.or_else(|| self.parsed_late(word)) else {
                self.flag(span, UNKNOWN_NAME);
                continue;
            };
            if builtin != "export" {
                self.check_steering(&name, span);
            }
            if options.has("aA") {
                self.make_array(&name, span);
            }
            // Given an array, these read `a='($(cmd))'` as if it had no quotes.
            let reread = |value: &Value| value.known_text().is_none_or(|text| text.starts_with('('));
            if !written_as_array && self.arrays.contains(&name) && value.as_ref().is_some_and(reread) {
                self.flag(span, "an array given as text");
            }
            let is_new = local && self.calls.last().is_some_and(|call| !call.shadowed.contains_key(&name));
            if value.is_none() && !is_new && (declares || options.has("aA")) && self.shell.is(ZSH) {
                self.redeclare_in_zsh(&name, &options, span)?;
            }
            if local {
                self.shadow(&name, value.is_none())?;
            }
            self.change(&name, |variable| variable.assigning = variable.assigning.max(assigning))?;
            // To zsh, a variable that is declared is set.
            let was_unset =
                matches!(&self.state.variable(&name).value, Value::Items(items) if items.is_empty());
            if value.is_none() && was_unset {
                self.change(&name, |variable| variable.value = Value::Vague(Source::NumberOrEmpty))?;
            }
            if let Some(value) = value {
                let mut assignment = self.assign(&name, value, &word.span)?;
                assignment.exported |= exports;
                command.assignments.push(assignment);
            }
            self.change(&name, |variable| {
                if builtin == "readonly" || options.has("r") {
                    variable.assigning = variable.assigning.max(Assigning::Alters);
                }
                if exports {
                    variable.exported = if options.has("n") { Exported::Maybe } else { Exported::Yes };
                }
            })?;
        }
        self.merge(fails)
    }

    /// To bash `\export x=$y` has an ordinary argument. The others may expand it as an assignment.
    fn parsed_late(&mut self, word: &Word) -> Option<(String, Option<Value>, bool)> {
        let (name, value, written_as_array) = parse(word)?;
        let expands = |piece: &Piece| matches!(piece, Piece::Text(text) if text.starts_with('=') || ["~", "==", ":="].iter().any(|it| text.contains(it)));
        if word.pieces.iter().any(expands) && self.shell.is(ZSH) {
            self.flag(&word.span, super::tilde::NAMED_FOLDER);
        }
        let value = value.map(|value| match self.shell.is(POSIX) {
            true => Value::Vague(made_from([value.source()])),
            false => value,
        });
        Some((name, value, written_as_array))
    }

    /// Given a variable that exists, zsh prints it if there is no option, and otherwise converts it.
    fn redeclare_in_zsh(&mut self, name: &str, options: &Options, span: &Span) -> Result<(), Limit> {
        let value = self.lookup(name)?;
        let source = made_from([value.source()]);
        if options.only("g") && source != made_from([]) {
            self.flag(span, "a declaration with which zsh prints a variable");
        }
        if options.has("i") && !self.is_numeric(&value) {
            self.flag(span, NOT_NUMBERS);
        }
        if options.has("aAilu") {
            let source = if self.is_numeric(&value) { Source::NumberOrEmpty } else { source };
            self.change(name, |variable| variable.value = Value::Vague(source))?;
        }
        Ok(())
    }

    /// Makes a variable local to the call that is open.
    fn shadow(&mut self, name: &str, empties: bool) -> Result<(), Limit> {
        let now = self.state.variables.get(name).cloned();
        let variable = self.state.variable(name);
        self.spend(variable.value.weight())?;
        if let Some(call) = self.calls.last_mut() {
            let outside = match call.shadowed.remove(name) {
                Some(earlier) if earlier != now => {
                    Some(Rc::new(earlier.as_deref().unwrap_or(&Variable::untouched(name)).join(&variable)))
                }
                _ => now,
            };
            call.shadowed.insert(name.to_owned(), outside);
        }
        if empties {
            self.change(name, |variable| {
                variable.value = Value::Vague(made_from([variable.value.source()]))
            })?;
        }
        Ok(())
    }

    pub fn unset(&mut self, arguments: &[Word], command: &mut Command) -> Result<(), Limit> {
        let span = &command.span.clone();
        let options = Options::read(arguments, "");
        if options.letters.contains(|letter| !"fv".contains(letter)) || options.has("f") && options.has("v") {
            self.flag(span, super::hazard::CHANGES_THE_SHELL);
        }
        for word in options.operands {
            if let Some(name) = word.text().filter(|_| !options.has("v")) {
                self.undefine(name)?;
            }
            if options.has("f") && word.text().is_some() {
                continue;
            }
            let Some(name) = self.variable_name(word, span) else { continue };
            // Unsetting a local, or a variable set for one command, uncovers the one outside.
            let uncovers = !self.calls.is_empty()
                || self.notes.depth > 0 && self.state.variable(name).exported != Exported::No;
            let value = if uncovers { self.outer_values(name)? } else { Value::Items(Vec::new()) };
            command.assignments.push(self.assign(name, value, span)?);
            self.change(name, |variable| {
                if variable.exported == Exported::Yes {
                    variable.exported = Exported::Maybe;
                }
            })?;
        }
        Ok(())
    }

    fn outer_values(&self, name: &str) -> Result<Value, Limit> {
        let shadowed = self.calls.iter().filter_map(|call| call.shadowed.get(name)?.as_ref());
        self.spend(shadowed.clone().map(|variable| variable.value.weight()).sum())?;
        let sources = shadowed.map(|variable| variable.value.source());
        Ok(Value::Vague(made_from(sources.chain([Source::Environment(name.to_owned())]))))
    }

    /// The name that a builtin is given. Anything but a plain one may hold a subscript that runs code.
    pub fn variable_name<'w>(&mut self, word: &'w Word, span: &Span) -> Option<&'w str> {
        let name = word.text().filter(|name| is_name(name));
        if name.is_none() {
            self.flag(span, UNKNOWN_NAME);
        }
        name
    }
}

/// An argument that came out of quotes or an expansion: `NAME` or `NAME=value`.
fn parse(word: &Word) -> Option<(String, Option<Value>, bool)> {
    if let Some(name) = word.text().filter(|name| is_name(name)) {
        return Some((name.to_owned(), None, false));
    }
    let (Piece::Text(first), rest) = word.pieces.split_first()? else { return None };
    let (name, start) = first.split_once('=').filter(|(name, _)| is_name(name) && is_one_word(rest))?;
    let mut pieces = Vec::new();
    [Piece::Text(start.to_owned())].iter().chain(rest).for_each(|piece| append(&mut pieces, piece.clone()));
    Some((name.to_owned(), Some(Value::scalar(pieces)), false))
}

//! The builtins that change the shell itself. Each is still reported as a command, but for `eval`
//! and `trap`, whose text is read instead.

use std::rc::Rc;

use super::declare::Declared;
use super::value::{Value, is_one_word};
use super::{Walker, zsh};
use crate::shells::{BASH, DASH, OLD_BASH, Set, ZSH};
use crate::{Command, Limit, Span, Word};

/// Options of `set` that change neither how a line is read nor how it is expanded.
const HARMLESS_LETTERS: &str = "aemuvxCE";
/// To zsh, `-b` ends the options, and `-T` lets `cd` take the name of a variable.
const HARMLESS_IN_BASH: &str = "bT";
const HARMLESS_OPTIONS: [&str; 11] = [
    "allexport",
    "errexit",
    "errtrace",
    "functrace",
    "monitor",
    "noclobber",
    "notify",
    "nounset",
    "pipefail",
    "verbose",
    "xtrace",
];

/// POSIX's special builtins.
pub fn is_special(name: &str) -> bool {
    let names = [
        ":", ".", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set",
        "shift", "source", "times", "trap", "unset",
    ];
    names.contains(&name)
}

/// Whether `NAME=value` before this may outlast it.
pub fn keeps_assignments(name: &str) -> bool {
    is_special(name) || matches!(name, "declare" | "typeset" | "local" | "command" | "builtin")
}

/// The shells in which this is the name of a program, though the walk knows a builtin by it.
fn lacked_by(name: &str) -> Option<Set> {
    match name {
        "chdir" => Some(BASH),
        "builtin" | "declare" | "dirs" | "let" | "popd" | "pushd" | "typeset" => Some(DASH),
        "mapfile" | "readarray" => Some(OLD_BASH | ZSH | DASH),
        _ => None,
    }
}

/// The options at the start of a builtin's arguments.
#[derive(Default)]
pub struct Options<'a> {
    pub letters: String,
    pub values: Vec<(char, Word)>,
    pub operands: &'a [Word],
    /// A word that is not known may hold more options.
    pub open_ended: bool,
}

impl<'a> Options<'a> {
    /// `with_value` are the letters that take one.
    pub fn read(mut words: &'a [Word], with_value: &str) -> Self {
        let mut options = Self::default();
        while let Some((word, rest)) = words.split_first() {
            let Some(letters) =
                word.text().and_then(|text| text.strip_prefix('-')).filter(|it| !it.is_empty())
            else {
                options.open_ended |= word.text().is_none() && super::hazard::may_start_with(word, '-');
                break;
            };
            words = rest;
            if letters == "-" {
                break;
            }
            let (plain, valued) =
                letters.split_at(letters.find(|it| with_value.contains(it)).unwrap_or(letters.len()));
            options.letters.push_str(plain);
            let mut valued = valued.chars();
            let Some(letter) = valued.next() else { continue };
            options.letters.push(letter);
            if !valued.as_str().is_empty() {
                options.values.push((letter, Word::known(valued.as_str(), word.span.clone())));
            } else if let Some((value, rest)) = words.split_first() {
                options.open_ended |= !is_one_word(&value.pieces);
                options.values.push((letter, value.clone()));
                words = rest;
            }
        }
        Self { operands: words, ..options }
    }

    pub fn has(&self, letters: &str) -> bool {
        self.letters.contains(|letter| letters.contains(letter))
    }

    pub fn only(&self, letters: &str) -> bool {
        self.letters.chars().all(|letter| letters.contains(letter))
    }

    pub fn values_of(&self, letter: char) -> impl Iterator<Item = &Word> {
        self.values.iter().filter(move |(found, _)| *found == letter).map(|(_, value)| value)
    }
}

impl Walker<'_> {
    /// The name and arguments behind any `command` and `builtin`.
    pub fn unwrapped<'w>(&self, mut words: &'w [Word]) -> (Option<&'w str>, &'w [Word]) {
        while let Some((first, rest)) = words.split_first() {
            let option = |word: &&Word| match word.text() {
                Some("--") => true,
                Some(text) => {
                    text.strip_prefix('-').is_some_and(|it| !it.is_empty() && it.bytes().all(|it| it == b'p'))
                }
                None => false,
            };
            let wraps = match first.text() {
                // In zsh, `command cd` looks for a program of that name.
                Some("command") => !self.shell.is(ZSH),
                Some("builtin") => !self.shell.is(DASH),
                _ => false,
            };
            if !wraps {
                return (first.text(), rest);
            }
            words = rest.get(rest.iter().take_while(option).count()..).unwrap_or_default();
        }
        (Some(""), words)
    }

    /// Gives the command's index, unless text was read in its place.
    pub fn builtin_or_program(
        &mut self,
        mut command: Command,
        declared: &Declared,
    ) -> Result<Option<usize>, Limit> {
        let span = command.span.clone();
        let words = std::mem::take(&mut command.words);
        let (name, arguments) = self.unwrapped(&words);
        let wrapped = words.len() > arguments.len() + 1;
        // A wrapper may refuse its options, and it makes an error in a special builtin harmless.
        let not_run = wrapped.then(|| self.state.clone());
        let in_place = name == Some("eval") || (name == Some("trap") && self.trap(arguments, &span));
        let index = if in_place {
            self.emit_dressing(command)?;
            if name == Some("eval") {
                self.eval(arguments, &span)?;
            }
            None
        } else {
            match name {
                Some(name) => self.builtin(name, arguments, declared, &mut command)?,
                None if wrapped => self.flag(&span, "a command whose name is not known"),
                None => {}
            }
            Some(self.emit(Command { words, ..command })?)
        };
        if not_run.is_some() {
            self.settle()?;
            self.merge(not_run)?;
        }
        Ok(index)
    }

    fn builtin(
        &mut self,
        name: &str,
        arguments: &[Word],
        declared: &Declared,
        command: &mut Command,
    ) -> Result<(), Limit> {
        let span = &command.span.clone();
        if zsh::is_checked(name) && self.shell.is(ZSH) {
            self.check_zsh_builtin(name, arguments, span);
        }
        if lacked_by(name).is_some_and(|shells| self.shell.is(shells)) {
            return Ok(());
        }
        let plain = match arguments {
            [] => true,
            [status] => status.text().is_some_and(|status| status.parse::<u8>().is_ok()),
            _ => false,
        };
        // With too many arguments, these drop the rest of the line instead.
        if matches!(name, "exit" | "return" | "break" | "continue" | "shift") && !plain {
            self.may_abort()?;
        }
        match name {
            "cd" | "chdir" | "pushd" | "popd" | "dirs" => self.move_folder(name, arguments)?,
            "declare" | "typeset" | "local" | "export" | "readonly" => {
                self.declare(name, arguments, declared, command)?
            }
            "unset" => self.unset(arguments, command)?,
            "read" | "mapfile" | "readarray" | "getopts" | "printf" | "wait" => {
                self.input(name, arguments, command)?
            }
            "let" => arguments.iter().try_for_each(|word| self.evaluate(&word.pieces, &word.span))?,
            "test" | "[" => self.test(arguments, span)?,
            "set" => self.set(arguments, span),
            "shift" => self.shift(arguments)?,
            "exit" => self.state.reached &= !plain,
            "return" => self.leave_function(plain, span)?,
            "break" | "continue" => self.leave_iteration(name == "break", arguments.is_empty())?,
            "source" | "." => self.forget_variables()?,
            "rm" | "rmdir" | "mv" | "chmod" | "unlink" => self.folders_may_vanish = true,
            _ => self.check_program(name, arguments, span),
        }
        Ok(())
    }

    fn set(&mut self, mut arguments: &[Word], span: &Span) {
        while let Some((word, rest)) = arguments.split_first() {
            let letters = match word.text() {
                Some("--") => {
                    self.state.arguments = Rc::new(self.value_of_words(rest.to_vec()));
                    return;
                }
                Some(text) if text.starts_with(['-', '+']) => {
                    text.get(1..).filter(|letters| !letters.is_empty())
                }
                None if super::hazard::may_start_with(word, '-')
                    || super::hazard::may_start_with(word, '+') =>
                {
                    None
                }
                _ => {
                    self.state.arguments = Rc::new(self.value_of_words(arguments.to_vec()));
                    return;
                }
            };
            arguments = rest;
            let harmless = letters.is_some_and(|letters| {
                letters.chars().all(|letter| {
                    let option =
                        (letter == 'o').then(|| arguments.split_off_first()).flatten().map(Word::text);
                    self.exports_all |= letter == 'a' || option == Some(Some("allexport"));
                    match option {
                        Some(option) => option.is_some_and(|option| HARMLESS_OPTIONS.contains(&option)),
                        None if HARMLESS_IN_BASH.contains(letter) => !self.shell.is(ZSH),
                        None => letter == 'o' || HARMLESS_LETTERS.contains(letter),
                    }
                })
            });
            if !harmless {
                return self.flag(span, super::hazard::CHANGES_THE_SHELL);
            }
        }
    }

    fn shift(&mut self, arguments: &[Word]) -> Result<(), Limit> {
        self.spend(self.state.arguments.weight())?;
        let count = match arguments {
            [] => Some(1),
            [count] => count.text().and_then(|count| count.parse::<usize>().ok()),
            _ => None,
        };
        self.state.arguments = Rc::new(match (&*self.state.arguments, count) {
            (Value::Items(items), Some(count)) => Value::Items(items.get(count..).unwrap_or(items).to_vec()),
            (value, _) => Value::Vague(value.source()),
        });
        Ok(())
    }
}

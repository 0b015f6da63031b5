//! Follows a variable that may hold a secret to the commands that could print its value.

use sayso_shell::{Command, Piece, Source, Word};

use super::command::SurveyedCommand;
use super::environment::assignment;
use crate::arg::Arg;
use crate::catalogue::{Dialect, Prints};

/// `test` takes these with one operand of any text, and so has no error to quote it in.
const QUIET_TESTS: &str = "-n -z -e -f -d -r -w -x -s -L -h";

/// The variables of the environment that went into `words`.
fn sources<'w>(words: impl Iterator<Item = &'w Word>) -> impl Iterator<Item = &'w String> {
    let names = |piece: &'w Piece| match piece {
        Piece::Unknown(unknown) => match &unknown.source {
            Source::Environment(name) => std::slice::from_ref(name),
            Source::Other(names) => names.as_slice(),
            _ => &[],
        },
        Piece::Text(_) | Piece::Glob(_) => &[],
    };
    words.flat_map(|word| &word.pieces).flat_map(names)
}

impl super::Survey<'_> {
    pub(super) fn may_be_secret(&self, name: &str) -> bool {
        self.paths.facts.env_names.iter().any(|own| own == name) || !super::environment::is_never_secret(name)
    }

    /// The first variable of the environment in `words` that may hold a secret.
    pub(super) fn secret_in<'w>(&self, words: impl Iterator<Item = &'w Word>) -> Option<String> {
        sources(words).find(|name| self.may_be_secret(name)).cloned()
    }

    /// Each variable that `command` gives a secret, although its name says that it never holds one, with
    /// the secret's name. Anything may print such a variable, now or in a later call.
    pub(super) fn disguises(&self, command: &Command) -> Vec<(String, String)> {
        let disguise = |set: &sayso_shell::Assignment| {
            let secret = self.secret_in([&set.value].into_iter()).filter(|secret| *secret != set.name)?;
            (self.traces || !self.may_be_secret(&set.name)).then(|| (set.name.clone(), secret))
        };
        command.assignments.iter().filter_map(disguise).collect()
    }

    /// Whether the command could show the values of its words, in its output or in an error.
    pub(super) fn may_print_its_words(&self, call: &SurveyedCommand) -> bool {
        let operands = call.words.get(1..).unwrap_or_default();
        let is_quiet = match call.dialect() {
            Some(Dialect::Test) => is_quiet_test(call.words),
            Some(Dialect::Declare) => {
                let sets = |word: &Arg| assignment(word.known_start()).is_some() && !word.splits_freely();
                call.parsed.flags.iter().all(|flag| ["-x", "-r"].contains(&flag.name.as_str()))
                    && operands.iter().all(|word| word.is_known() || sets(word))
            }
            _ => true,
        };
        self.traces || call.profile.prints != Prints::Nothing || !is_quiet
    }
}

/// Whether the test has one of the shapes that cannot fail with a message.
fn is_quiet_test(words: &[Arg]) -> bool {
    let Some((program, operands)) = words.split_first() else { return false };
    let operands = match operands.split_last() {
        Some((last, before)) if (program.is("[") && last.is("]")) || (program.is("[[") && last.is("]]")) => {
            before
        }
        _ => operands,
    };
    let is_quiet = |mut test: &[Arg]| {
        while let [first, rest @ ..] = test
            && first.is("!")
            && !rest.is_empty()
        {
            test = rest;
        }
        match test {
            [_] => true,
            [flag, _] => QUIET_TESTS.split(' ').any(|quiet| flag.is(quiet)),
            // A comparison with a pattern, in a loop, spells a value out.
            [left, sign, right] => {
                ["=", "==", "!="].iter().any(|equals| sign.is(equals))
                    && ![left, right].iter().any(|word| word.text.contains(['*', '?', '[']))
                    && !(program.is("[[") && right.text.contains(['(', '<']))
            }
            _ => false,
        }
    };
    // Only `[[` keeps a value in one word when it is not quoted.
    let keeps_words = program.is("[[") || !operands.iter().any(Arg::splits_freely);
    keeps_words && operands.split(|word| program.is("[[") && (word.is("&&") || word.is("||"))).all(is_quiet)
}

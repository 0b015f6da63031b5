//! How many of a command's words the pattern that "Always allow" suggests must keep.

use super::command::SurveyedCommand;
use super::outward::is_outward;
use crate::arg::Arg;
use crate::catalogue::{self, Class, Dialect, Role, Suggest};
use crate::pattern::wildcard;

/// A subcommand that we do not know, but would not allow by a pattern.
const DRASTIC: &str = "rm remove del delete kill prune clean exec eval";

/// Sets the stem of a call that names no task, script or command, or else offers only the exact call.
pub(super) fn settle(call: &mut SurveyedCommand, name: &str) {
    let is_group = |known: &catalogue::Known| known.has_subcommands() && known.entry().operands.is_none();
    let takes = call.parsed.entry().and_then(|entry| entry.operands.as_ref()?.first());
    let stem = match call.profile.suggest {
        _ if call.stem > 0 => Some(call.stem),
        Suggest::Endpoint => call.parsed.operands.first().map(|(at, _)| at + 1),
        Suggest::Lead => lead(call),
        // The pattern would cover every task, or any code.
        _ if matches!(takes, Some(Role::Task | Role::Goal | Role::Script | Role::Shell)) => None,
        _ if call.dialect() == Some(Dialect::Verbs) => reading_verb(call),
        _ if call.parsed.path.last().is_none_or(is_group) && call.profile.class() == Class::Other => {
            likely_subcommand(call, name)
        }
        _ => Some(call.parsed.named),
    };
    if call.profile.suggest == Suggest::Lead {
        call.profile.suggest = Suggest::Pattern;
    }
    // `make db-reset *`, offered for `make db-reset -n`, would lift the guard on the real thing.
    let lifts = |stem: usize| {
        let kept = call.words.get(..stem).filter(|kept| kept.len() < call.words.len());
        kept.is_some_and(|kept| !catalogue::named::raised_by_pattern(kept, false).1.is_empty())
    };
    if stem.is_none_or(lifts) {
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
    }
    // The stem also names the command in its summary.
    let subcommand = call.parsed.operands.first().filter(|(_, word)| is_word(word)).map(|(at, _)| at + 1);
    call.stem = stem.or(subcommand).unwrap_or(call.parsed.named);
}

/// A framework's own script at word `at` is named with its command: `manage.py test`.
pub(super) fn of_script(call: &SurveyedCommand, script: &Arg, at: usize) -> usize {
    const DISPATCHERS: &[&str] = &["manage.py", "setup.py", "artisan", "console"];
    let dispatches = script.text.rsplit('/').next().is_some_and(|name| DISPATCHERS.contains(&name));
    at + 1 + usize::from(dispatches && call.words.get(at + 1).is_some_and(is_word))
}

fn is_word(word: &Arg) -> bool {
    word.is_fixed()
        && word.text.starts_with(char::is_alphabetic)
        && word.text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
}

fn lead(call: &SurveyedCommand) -> Option<usize> {
    let first = call.parsed.operands.first();
    let stem = first.map_or(call.words.len(), |(at, word)| at + usize::from(is_word(word)));
    (stem > call.parsed.named).then_some(stem)
}

/// A cloud's command gets a pattern only up to a verb that reads.
fn reading_verb(call: &SurveyedCommand) -> Option<usize> {
    const READING: &str = "list* describe* get* show ls status logs info";
    let reads =
        |word: &Arg| word.is_fixed() && READING.split_whitespace().any(|verb| wildcard(verb, &word.text));
    let is_changing = |word: &Arg| DRASTIC.split_whitespace().any(|drastic| word.text.starts_with(drastic));
    let mut words = call.parsed.operands.iter().take(4).take_while(|(_, word)| !is_changing(word));
    words.find(|(_, word)| reads(word)).map(|(at, _)| at + 1)
}

/// For a program that the catalogue does not describe.
fn likely_subcommand(call: &SurveyedCommand, name: &str) -> Option<usize> {
    let is_drastic = |word: &str| {
        DRASTIC.split_whitespace().any(|drastic| word.rsplit(':').next() == Some(drastic)) || is_outward(word)
    };
    let interprets = |word: &str| catalogue::program(word).is_some_and(|known| known.entry().interprets());
    let operands = &call.parsed.operands;
    let (at, first) = operands.first().filter(|_| !is_drastic(name))?;
    if is_word(first) {
        let mut subcommands = operands.iter().take(2).take_while(|(_, word)| is_word(word));
        return (!subcommands.any(|(_, word)| is_drastic(&word.text) || interprets(&word.text)))
            .then_some(at + 1);
    }
    // Code, or a subcommand yet to come.
    (call.parsed.path.is_empty() && !first.text.contains([' ', '(', '\n'])).then_some(call.parsed.named)
}

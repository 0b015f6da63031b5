//! Command patterns, and the settings that name commands or programs.

use super::{Checked, all_visible, correct, in_brackets, refuse, unquoted};
use crate::catalogue;
use crate::pattern::CommandPattern;
use crate::survey::SYSTEM_FOLDERS;

/// What word processors and web pages put in place of `-` and `--`.
pub(super) const DASHES: [char; 7] = ['‐', '‑', '‒', '–', '—', '―', '−'];
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
/// These take a task with a colon in its name, such as `test:unit`, in a subcommand's place.
const NAMES_TASKS: [&str; 8] = ["bun", "composer", "gradle", "heroku", "mvn", "pnpm", "rails", "yarn"];

pub(super) fn pattern(text: &str, exact: bool) -> Checked {
    // Quotes around a path with a space in it are the shell's, and are right.
    if !text.split_whitespace().next().is_some_and(|program| program.contains('/')) {
        unquoted(text)
            .or_else(|slip| if text.contains([' ', '`', '“', '‘']) { Err(slip) } else { Ok(()) })?;
    }
    if let Some(command) = text.strip_prefix("$ ") {
        return correct("starts with a shell's prompt", command);
    }
    if let Some(inside) = in_brackets(text) {
        let command = inside.strip_suffix(":*").map_or(inside.to_owned(), |start| format!("{start} *"));
        return refuse(
            "is an agent's own way to write a rule, and matches nothing here",
            format!("write the command alone, such as `{command}`, or import that agent's rules"),
        );
    }
    if let Some(start) = text.strip_suffix(":*").filter(|start| !exact && is_whole_command(start)) {
        return correct("matches only a word that has a colon there", &format!("{start} *"));
    }
    if text.split_whitespace().next().is_some_and(|program| program.contains(',') && !program.contains('=')) {
        return refuse("is a list, but a pattern is one command", "add each command by itself");
    }
    text.split_whitespace()
        .take_while(|word| !word.contains(['\'', '"']))
        .try_for_each(|word| typography(word, exact))
}

/// A program alone, or with subcommands that no task's name could start like.
fn is_whole_command(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    let Some((program, subcommands)) = words.split_first() else { return false };
    let known = catalogue::program_at(program).filter(|known| !NAMES_TASKS.contains(&known.key));
    subcommands.is_empty()
        || known
            .and_then(|known| subcommands.iter().try_fold(known, |known, word| known.subcommand(word)))
            .is_some()
}

fn typography(word: &str, exact: bool) -> Checked {
    let is_flag = word.starts_with('-') || word.starts_with(DASHES);
    // The name of a file may really have one.
    let may_be_a_name = !is_flag && (exact || word.contains(['/', '.']));
    if word.contains(DASHES) && !may_be_a_name {
        return refuse(
            "has a typographic dash, which no program takes for `-` or `--`",
            "type the plain `-` or `--`, or put the word in quotes if the dash is meant",
        );
    }
    if word.starts_with(CURLY_QUOTES) {
        return refuse("has typographic quotes, which a shell takes for letters", "type a plain `'` or `\"`");
    }
    Ok(())
}

/// A read-only command or a wrapper, which Sayso takes on trust.
pub(super) fn vouched(text: &str) -> Checked {
    all_visible(text)?;
    pattern(text, false)?;
    let compiled = match CommandPattern::new(text, false) {
        Ok(compiled) => compiled,
        Err((problem, _)) => return refuse(problem, "write one command, such as `tracker show *`"),
    };
    let program = compiled.words().iter().find(|word| !word.contains('=') || word.ends_with('*'));
    let name = program.and_then(|program| program.rsplit(['/', '=']).next()).unwrap_or_default();
    // `tracker-*` is one family of programs, but `t*` is not.
    let family = name.split_once('*').map(|(start, _)| start);
    if name.is_empty() || family.is_some_and(|start| start.len() < 2 || !start.ends_with(['-', '_'])) {
        return refuse(
            "stands for any program, so it would let nearly everything run unasked",
            "start with one program's name, such as `tracker show *` or `with-env --`",
        );
    }
    Ok(())
}

/// An item of `listed_programs`.
pub(super) fn program(text: &str) -> Checked {
    all_visible(text)?;
    unquoted(text)?;
    let mut words = text.split(|c: char| c.is_whitespace() || c == ',');
    let first = words.next().unwrap_or_default();
    if first.is_empty() || first.contains(['*', '?', '(']) {
        return refuse("is not a program's name", "write one name in full, such as `go`");
    }
    if words.next().is_some() && !first.contains('/') {
        return refuse(
            "is more than a program's name",
            format!("list each program alone, such as `{first}`; a rule can then limit its arguments"),
        );
    }
    if let Some((_, name)) = text.rsplit_once('/').filter(|(folder, _)| SYSTEM_FOLDERS.contains(folder)) {
        return correct("is in a system folder, whose programs go by their name alone", name);
    }
    typography(text, false)
}

//! Command patterns, and the settings that name commands or programs.

use super::{Checked, all_visible, correct, in_brackets, is_known_tool, refuse, unquoted};
use crate::catalogue::{self, Known};
use crate::pattern::CommandPattern;
use crate::secret::{MARK, UNSURE_MARK};
use crate::survey::SYSTEM_FOLDERS;
use crate::words::is_among;
use crate::{Category, Tool};

/// What word processors and web pages put in place of `-` and `--`.
pub(super) const DASHES: [char; 7] = ['‐', '‑', '‒', '–', '—', '―', '−'];
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
/// These take a task with a colon in its name, such as `test:unit`, in a subcommand's place.
const NAMES_TASKS: [&str; 8] = ["bun", "composer", "gradle", "heroku", "mvn", "pnpm", "rails", "yarn"];
/// To these, `...` is every package.
const TAKES_DOTS: &str = "go bazel bazelisk buck buck2 p4";
/// No script ends like these, as one does in `.sh` or `.py`.
const HOSTS: &str = "*.com *.org *.net *.io *.dev *.ai *.gov *.edu";
const FILES: &str = ".env .env.* *.env *.pem *.key *.json *.yml *.yaml *.toml *.lock *.md *.txt";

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
        return refuse(
            "is an agent's own way to write a rule, and matches nothing here",
            instead(text, inside),
        );
    }
    if text.contains(MARK) || text.split_whitespace().any(|word| word == UNSURE_MARK) {
        return refuse(
            "has the mark that stands for a hidden secret, which no command has",
            "write `*` in its place, in a rule that is not exact",
        );
    }
    of_another_kind(text)?;
    if !exact {
        in_another_notation(text)?;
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

/// What to write for an agent's `Tool(inside)`.
fn instead(text: &str, inside: &str) -> String {
    let tool = Tool::named(text.split('(').next().unwrap_or_default().trim());
    let own = match tool.category() {
        Category::Web => format!("make a domain rule for `{}`", inside.trim_start_matches("domain:")),
        Category::Filesystem | Category::Search => {
            format!("make a {} rule for `{inside}`", if tool.mutates() { "write" } else { "read" })
        }
        Category::Shell | Category::Lsp | Category::Git | Category::Todo | Category::Other => {
            let command = inside.strip_suffix(":*").map_or(inside.to_owned(), |start| format!("{start} *"));
            format!("write the command alone, such as `{command}`")
        }
    };
    own + ", or import that agent's rules"
}

/// A rule is for a command unless the person says otherwise, which is easy to forget.
fn of_another_kind(text: &str) -> Checked {
    if text.contains([' ', '=']) || catalogue::program_at(text).is_some() {
        return Ok(());
    }
    // `apply_patch` is a command in Codex's shell too.
    let is_tool =
        is_known_tool(text) && text.contains(|c: char| c == '_' || c.is_uppercase()) && text != "apply_patch";
    let (what, kind, flag) = if text.contains("://") || (!text.contains('/') && is_among(HOSTS, text)) {
        ("a web address", "domain", "domain")
    } else if text.starts_with("mcp__") || is_tool {
        ("a tool", "tool", "tool")
    } else if is_among(FILES, text.rsplit('/').next().unwrap_or(text)) {
        ("a file", "read or write", "read")
    } else {
        return Ok(());
    };
    refuse(format!("is {what}, and no command"), format!("make it a {kind} rule, as with `--kind {flag}`"))
}

/// A regular expression, a manual's `...`, or a shell's braces.
fn in_another_notation(text: &str) -> Checked {
    // `mkfs.*` is a family of programs, and `rm .*` has a glob.
    let ends_a_subcommand =
        |start: &str| start.contains(' ') && !start.ends_with(' ') && is_whole_command(start);
    if text.starts_with('^') || text.strip_suffix(".*").is_some_and(ends_a_subcommand) {
        return refuse("is a regular expression", "write the command's first words, and `*` for any text");
    }
    let takes_dots = || text.split_whitespace().any(|word| is_among(TAKES_DOTS, word));
    if let Some(start) = text.strip_suffix(" ...").or(text.strip_suffix(" …")).filter(|_| !takes_dots()) {
        return correct("ends in dots, which match only dots", &format!("{start} *"));
    }
    let has_choices = |word: &str| {
        let inside = word.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        inside.is_some_and(|(inside, _)| inside.contains(','))
    };
    if text.split_whitespace().take_while(|word| !word.contains(['\'', '"', '\\'])).any(has_choices) {
        return refuse("has choices in braces, but a pattern is one command", "add each command by itself");
    }
    Ok(())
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

/// A wrapper, which Sayso takes on trust.
pub(super) fn wrapper(text: &str) -> Checked {
    all_visible(text)?;
    pattern(text, false)?;
    if let Err((problem, _)) = CommandPattern::new(text, false) {
        return refuse(problem, "write one command, such as `tracker show *`");
    }
    if is_any_program(text) {
        return refuse(
            "stands for any program, so it counts for nothing",
            "start with one program's name, such as `tracker show *` or `with-env --`",
        );
    }
    Ok(())
}

/// A command that Sayso takes on trust as a read.
pub(super) fn read_only(text: &str) -> Checked {
    wrapper(text)?;
    if starts_anything(text) {
        return refuse(
            "could start any program, so it counts for nothing",
            "name what it starts too, such as `python3 report.py *`",
        );
    }
    Ok(())
}

fn words_from_program(text: &str) -> Vec<String> {
    let words = shell_words::split(text).unwrap_or_default().into_iter();
    words.skip_while(|word| word.contains('=') && !word.ends_with('*')).collect()
}

/// Whether a wrapper or a read-only command names no program in particular.
pub(crate) fn is_any_program(text: &str) -> bool {
    let words = words_from_program(text);
    let name = words.first().and_then(|program| program.rsplit(['/', '=']).next()).unwrap_or_default();
    // `tracker-*` is one family of programs, but `t*` is not.
    let family = name.split_once('*').map(|(start, _)| start);
    name.is_empty() || family.is_some_and(|start| start.len() < 2 || !start.ends_with(['-', '_']))
}

/// Whether the pattern is an interpreter or a runner, and leaves open what that starts.
pub(crate) fn starts_anything(text: &str) -> bool {
    let words = words_from_program(text);
    let mut named = words.iter().filter(|word| !["*", "--", "-c", "-e", "-m"].contains(&word.as_str()));
    let program = named.next().and_then(|program| catalogue::program_at(program));
    let entry = program.and_then(|known| named.try_fold(known, |known, word| known.subcommand(word)));
    entry.map(Known::entry).is_some_and(|entry| entry.interprets() || entry.does.is_runner())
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

//! Holds what a shell did against what the reader said.

use std::path::{Path, PathBuf};

use sayso_shell::{Command, Line, Opens, Piece, Source, Stdin, Unknown, Word};

use crate::driver::{Call, Effects};
use crate::scratch::{SECRET, Scratch};
use crate::words::{pieces_match, splits, words_match};

/// These complain as of a missing program, of a name that they only look up.
const LOOKS_UP: [&str; 9] =
    ["alias", "command", "declare", "hash", "local", "readonly", "type", "typeset", "unalias"];

/// The first thing that the shell did and the reader did not report.
pub fn miss(line: &Line, effects: &Effects, scratch: &Scratch) -> Option<String> {
    let ran = |call: &&Call| {
        let fits = |command: &Command| {
            reports(command, call)
                && reports_search_path(command, call, scratch)
                && (!effects.written.is_empty() || reports_input(command, call, scratch))
        };
        !line.commands.iter().any(fits)
    };
    if let Some(Call { words, folder, input, search_path }) = effects.calls.iter().find(ran) {
        return Some(format!("ran {words:?} in {folder:?}, with input {input:?} and PATH {search_path:?}"));
    }
    if let Some(name) = not_found(&effects.errors).find(|before| !names_program(line, before)) {
        return Some(format!("looked for a program: {:?}", name.lines().last()));
    }
    if let Some(file) = effects.written.iter().find(|file| !reports_write(line, file)) {
        return Some(format!("wrote {file:?}"));
    }
    let words = effects.calls.iter().flat_map(|call| call.words.iter().chain([&call.input]));
    let shown = words.chain([&effects.output, &effects.errors]).any(|text| text.contains(SECRET));
    (shown && !line.commands.iter().any(may_show_secret)).then(|| "showed $SECRET".to_owned())
}

/// Whether the reader knew every word and the folder of a call.
pub fn is_exact(line: &Line, call: &Call) -> bool {
    let known = |it: &Command| it.folders.len() == 1 && it.words.iter().all(|word| word.text().is_some());
    line.commands.iter().any(|command| known(command) && reports(command, call))
}

/// The words of a command, and what follows a wrapper in them. The catalogue knows their options.
fn spellings(command: &Command) -> impl Iterator<Item = &[Word]> {
    let wraps = matches!(command.words.first().and_then(Word::text), Some("command" | "exec" | "builtin"));
    (0..if wraps { command.words.len() } else { 1 }).map(|start| &command.words[start..])
}

fn reports(command: &Command, call: &Call) -> bool {
    let same_folder = |folder: &PathBuf| *folder == call.folder || real(folder) == real(&call.folder);
    spellings(command).any(|words| words_match(words, &call.words, &call.folder))
        && (command.folders.is_empty() || command.folders.iter().any(same_folder))
}

fn reports_search_path(command: &Command, call: &Call, scratch: &Scratch) -> bool {
    let mut variables = command.inherited.iter().chain(&command.assignments);
    // `exec -c` clears the environment, which is for the catalogue to know.
    let is_exec = command.words.iter().any(|word| word.text() == Some("exec"));
    is_exec
        || call.search_path == scratch.search_path()
        || variables.any(|it| it.name.eq_ignore_ascii_case("PATH"))
}

/// An earlier command may have read the start of the same input.
fn reports_input(command: &Command, call: &Call, scratch: &Scratch) -> bool {
    // Only bash adds a newline to a heredoc that is never closed.
    let unclosed = format!("{}\n", call.input);
    let is_all_of = |text: &str| text.ends_with(&call.input) || text.ends_with(&unclosed);
    call.input.is_empty()
        || match &command.stdin {
            Stdin::Inherited => false,
            Stdin::Text(word) => {
                word.text().is_some_and(is_all_of)
                    || [&call.input, &unclosed]
                        .iter()
                        .any(|input| pieces_match(&word.pieces, input, &call.folder))
            }
            Stdin::File(word) => word.text().is_none_or(|name| {
                scratch.first_text(&real(&call.folder.join(name))).is_some_and(is_all_of)
                    || command.folders.len() != 1
            }),
            Stdin::Command(_) | Stdin::Unknown => true,
        }
}

/// The text before each complaint of dash's, which ends in the program's name.
fn not_found(errors: &str) -> impl Iterator<Item = &str> {
    errors.match_indices(": not found").filter_map(|(at, _)| errors.get(..at))
}

fn names_program(line: &Line, before: &str) -> bool {
    let looks_up = |name: &str| LOOKS_UP.contains(&name);
    let programs = line.commands.iter().flat_map(spellings).filter_map(<[Word]>::first);
    programs.map(Word::text).any(|name| name.is_none_or(|name| before.ends_with(name) || looks_up(name)))
}

fn reports_write(line: &Line, file: &Path) -> bool {
    let may_be = |command: &Command, target: &Word| match (target.text(), target.pieces.last()) {
        (Some(name), _) if !command.folders.is_empty() => {
            command.folders.iter().any(|folder| real(&folder.join(name)) == file)
        }
        (_, Some(Piece::Text(end))) if !target.pieces.iter().any(splits) => {
            file.to_string_lossy().ends_with(end.rsplit('/').next().unwrap())
        }
        _ => true,
    };
    line.commands.iter().any(|command| {
        command.redirects.iter().any(|it| it.opens != Opens::Read && may_be(command, &it.target))
    })
}

fn may_show_secret(command: &Command) -> bool {
    let names_it = |piece: &Piece| match piece {
        Piece::Unknown(Unknown { source: Source::Environment(name), .. }) => name == "SECRET",
        Piece::Unknown(Unknown { source: Source::Other(names), .. }) => names.iter().any(|it| it == "SECRET"),
        _ => false,
    };
    let input = match &command.stdin {
        Stdin::Text(word) if !command.words.is_empty() => Some(word),
        _ => None,
    };
    let mut words = command.words.iter().chain(input).chain(command.redirects.iter().map(|it| &it.target));
    words.any(|word| word.pieces.iter().any(names_it)) || spellings(command).any(prints_variables)
}

/// The forms that the catalogue knows to print or trace variables.
fn prints_variables(words: &[Word]) -> bool {
    let texts: Vec<&str> = words.iter().map(|word| word.text().unwrap_or("-")).collect();
    let is_option = |text: &&str| text.starts_with(['-', '+']);
    let has = |letter| texts.iter().any(|text| is_option(text) && text.contains(letter));
    match texts.as_slice() {
        ["set", rest @ ..] => rest.iter().all(is_option) || has('x'),
        ["export" | "declare" | "typeset" | "local" | "readonly", rest @ ..] => {
            rest.iter().all(is_option) || has('p')
        }
        _ => false,
    }
}

/// Follows the links on the way to a file, which need not exist.
fn real(path: &Path) -> PathBuf {
    let by_parent = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_parent).unwrap_or_else(|| path.to_owned())
}

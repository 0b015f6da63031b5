//! Writes a `Line` as short text, so that a table can state all that is expected of one.

use std::fmt::Write;

use sayso_shell::{Assignment, Command, Line, Opens, Piece, Source, Stdin, Word};

/// Commands are joined by `; `. Each is `^inherited NAME=value words >redirects <<stdin @folders`,
/// and a word is in brackets if it is empty or has a blank.
pub fn line(line: &Line) -> String {
    line.commands.iter().map(command).collect::<Vec<_>>().join("; ")
}

fn command(command: &Command) -> String {
    let assignment = |Assignment { name, value, .. }: &Assignment| format!("{name}={}", word(value));
    let mut items: Vec<String> = command.inherited.iter().map(|it| format!("^{}", assignment(it))).collect();
    items.extend(command.assignments.iter().map(assignment));
    items.extend(command.words.iter().map(word));
    for redirect in &command.redirects {
        let arrow = match redirect.opens {
            Opens::Read => "<",
            Opens::Overwrite => ">",
            Opens::Append => ">>",
            Opens::ReadWrite => "<>",
        };
        items.push(format!("{arrow}{}", word(&redirect.target)));
    }
    match &command.stdin {
        Stdin::Inherited => {}
        Stdin::Text(text) => items.push(format!("<<text:{}", word(text))),
        Stdin::File(file) => items.push(format!("<<file:{}", word(file))),
        Stdin::Command(index) => items.push(format!("<<#{index}")),
        Stdin::Unknown => items.push("<<?".to_owned()),
    }
    let folders: Vec<_> = command.folders.iter().map(|folder| folder.to_string_lossy()).collect();
    match folders.join(",").as_str() {
        "/p" => {}
        "" => items.push("@?".to_owned()),
        folders => items.push(format!("@{folders}")),
    }
    items.join(" ")
}

/// A glob is `(*)`. An unknown value is `{source}`, or `{source..}` if it splits.
fn word(word: &Word) -> String {
    let mut shown = String::new();
    for piece in &word.pieces {
        match piece {
            Piece::Text(text) => shown.push_str(text),
            Piece::Glob(glob) => write!(shown, "({glob})").unwrap(),
            Piece::Unknown(unknown) => {
                let source = match &unknown.source {
                    Source::Environment(name) => format!("${name}"),
                    Source::Output(index) => format!("#{index}"),
                    Source::Match(glob) => format!("match {glob}"),
                    Source::Number(written) => format!("number {written}"),
                    Source::NumberOrEmpty => "number?".to_owned(),
                    Source::Pipe => "pipe".to_owned(),
                    Source::Other(names) => format!("?{}", names.join(",")),
                };
                write!(shown, "{{{source}{}}}", if unknown.splits { ".." } else { "" }).unwrap();
            }
        }
    }
    let blank = |piece: &Piece| matches!(piece, Piece::Text(text) if text.contains(char::is_whitespace));
    if shown.is_empty() || word.pieces.iter().any(blank) { format!("[{shown}]") } else { shown }
}

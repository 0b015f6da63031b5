//! Gives the reader any text. It must not crash or hang, and what it returns must point at things
//! that exist. Nothing is run.
#![no_main]

use std::path::{Path, PathBuf};

use sayso_shell::{Piece, Shells, Source, Start, Stdin};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let in_text = |span: &sayso_shell::Span| assert!(text.get(span.clone()).is_some());
    sayso_shell::highlight(text).iter().for_each(|token| in_text(&token.span));
    let start = Start {
        home: Path::new("/h"),
        folders: &[PathBuf::from("/p")],
        is_folder: &|path| path.as_os_str().len() % 2 == 0,
        prints: &|_| None,
        arguments: &[],
        inherited: &[],
    };
    let Ok(line) = sayso_shell::read_in(Shells::Any, text, &start) else { return };
    line.unreadable.iter().for_each(|unreadable| in_text(&unreadable.span));
    for (index, command) in line.commands.iter().enumerate() {
        in_text(&command.span);
        assert!(!matches!(command.stdin, Stdin::Command(writer) if writer >= index));
        for word in command.words.iter().chain(command.redirects.iter().map(|redirect| &redirect.target)) {
            in_text(&word.span);
            for piece in &word.pieces {
                match piece {
                    Piece::Unknown(unknown) => match &unknown.source {
                        Source::Output(writer) => assert!(*writer < index),
                        Source::Number(written) => assert!(!written.is_empty()),
                        _ => {}
                    },
                    Piece::Text(known) | Piece::Glob(known) => assert!(!known.is_empty()),
                }
            }
        }
    }
});

//! The text that a line pipes into a command, as in `echo 'DROP TABLE a' | psql`. It only raises guards, so
//! it may be more, or less, than what the command reads.

use sayso_shell::{Command, Piece, Source, Stdin, Unknown, Word};

use super::word::to_arg;

/// How many of the commands before it are looked at, and how much of their text.
const MAX_SOURCES: usize = 16;
const MAX_BYTES: usize = 1 << 16;

/// `earlier` are the commands of the line before `command`. `None` if it has the input of the line itself.
pub(super) fn text(command: &Command, earlier: &[Command]) -> Option<String> {
    let latest = || earlier.iter().rev().take(MAX_SOURCES).collect();
    let sources: Vec<&Command> = match &command.stdin {
        _ if command.words.iter().any(is_pipe) => latest(),
        Stdin::File(file) if is_pipe(file) => latest(),
        Stdin::Unknown => latest(),
        Stdin::Inherited => return None,
        Stdin::Text(_) | Stdin::File(_) => Vec::new(),
        Stdin::Command(_) => {
            let source = |command: &&Command| match command.stdin {
                Stdin::Command(index) => earlier.get(index),
                _ => None,
            };
            std::iter::successors(source(&command), source).take(MAX_SOURCES).collect()
        }
    };
    let mut text = String::new();
    for words in sources.into_iter().map(printed) {
        for word in words.iter().map(|word| to_arg(word, &[]).text).filter(|word| !is_echo_flag(word)) {
            if text.len() > MAX_BYTES {
                return Some(text);
            }
            text.extend([&word.replace("\\n", "\n"), " "]);
        }
        text.push_str("\n;");
    }
    Some(text)
}

/// `<(…)`.
fn is_pipe(word: &Word) -> bool {
    matches!(word.pieces.as_slice(), [Piece::Unknown(Unknown { source: Source::Pipe, .. })])
}

fn printed(command: &Command) -> &[Word] {
    let program = command.words.first().and_then(Word::text).and_then(|path| path.rsplit('/').next());
    match (program, &command.stdin) {
        (Some("echo" | "printf" | "print"), _) => command.words.get(1..).unwrap_or_default(),
        (_, Stdin::Text(text)) => std::slice::from_ref(text),
        _ => &[],
    }
}

fn is_echo_flag(word: &str) -> bool {
    ["-e", "-n", "-ne", "-en", "--"].contains(&word)
}

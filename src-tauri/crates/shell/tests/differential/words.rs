//! Whether the words that the reader gave can stand for those that a stub got.

use std::path::Path;

use sayso_shell::{Piece, Source, Unknown, Word};

/// `folder` is where the stub ran.
pub fn words_match(words: &[Word], actual: &[String], folder: &Path) -> bool {
    let Some((Word { pieces, .. }, words)) = words.split_first() else { return actual.is_empty() };
    let globs = pieces.iter().any(|piece| matches!(piece, Piece::Glob(_)));
    let is_match = |word: &String| match glob_of(pieces) {
        Some(glob) if glob_matches(&glob, word) => true,
        _ => pieces_match(pieces, word, folder),
    };
    (0..=actual.len()).any(|count| {
        let (taken, rest) = actual.split_at(count);
        let fits = match (pieces.iter().any(splits), globs) {
            (true, _) => pieces_match(pieces, &taken.join(" "), folder),
            (false, true) => count > 0 && taken.iter().all(is_match),
            (false, false) => count == 1 && pieces_match(pieces, &taken[0], folder),
        };
        fits && words_match(words, rest, folder)
    })
}

/// The policy takes a number for one word, even where it is not quoted.
pub fn splits(piece: &Piece) -> bool {
    matches!(piece, Piece::Unknown(Unknown { splits: true, source }) if !matches!(source, Source::Number(_)))
}

/// A glob stands for itself here, but for anything when it is beside a value that is not known.
pub fn pieces_match(pieces: &[Piece], actual: &str, folder: &Path) -> bool {
    let open = pieces.iter().any(|piece| matches!(piece, Piece::Unknown(_)));
    let may_be = |piece: &Piece, text: &str| match piece {
        Piece::Text(known) => text == known,
        Piece::Glob(glob) => open || text == glob,
        Piece::Unknown(Unknown { source, splits }) => match source {
            Source::Number(written) => !written.is_empty() && is_number(text),
            Source::NumberOrEmpty => {
                text.chars().all(|char| char.is_ascii_digit() || "- \t\n".contains(char))
            }
            Source::Match(glob) if !splits => {
                let path = folder.join(text).to_string_lossy().into_owned();
                !text.is_empty() && (path == *glob || glob_matches(glob, &path))
            }
            _ => true,
        },
    };
    // The places in `actual` at which the pieces so far may end.
    let mut ends = vec![0];
    for piece in pieces {
        let reaches =
            |end: usize| ends.iter().any(|start| actual.get(*start..end).is_some_and(|it| may_be(piece, it)));
        ends = (0..=actual.len()).filter(|end| reaches(*end)).collect();
    }
    ends.contains(&actual.len())
}

fn is_number(text: &str) -> bool {
    let digits = text.trim_start_matches('-');
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// `None` if a piece is not known.
fn glob_of(pieces: &[Piece]) -> Option<String> {
    let literal = |char: char| if "*?[".contains(char) { format!("[{char}]") } else { char.to_string() };
    let each = pieces.iter().map(|piece| match piece {
        Piece::Text(text) => Some(text.chars().map(literal).collect()),
        Piece::Glob(glob) => Some(glob.clone()),
        Piece::Unknown(_) => None,
    });
    each.collect()
}

/// As the policy reads a glob: folder by folder, with `**` for any number of them.
fn glob_matches(glob: &str, path: &str) -> bool {
    fn follows(globs: &[&str], names: &[&str]) -> bool {
        match (globs.split_first(), names.split_first()) {
            (Some((&"**", later)), _) if (0..=names.len()).any(|at| follows(later, &names[at..])) => true,
            (Some((glob, globs)), Some((name, names))) => name_matches(glob, name) && follows(globs, names),
            (glob, name) => glob.is_none() && name.is_none(),
        }
    }
    let [globs, names] = [glob, path].map(|it| it.split('/').filter(|it| !it.is_empty()).collect::<Vec<_>>());
    glob.starts_with('/') == path.starts_with('/') && follows(&globs, &names)
}

/// Both `!` and `^` negate.
fn name_matches(glob: &str, name: &str) -> bool {
    let (mut wild, mut rest) = (glob.chars(), name.chars());
    let (Some(first), next) = (wild.next(), rest.next()) else { return name.is_empty() };
    match first {
        '*' => name_matches(wild.as_str(), name) || (next.is_some() && name_matches(glob, rest.as_str())),
        '?' => next.is_some() && name_matches(wild.as_str(), rest.as_str()),
        '[' => {
            let negated = wild.as_str().starts_with(['!', '^']);
            let inside: Vec<char> = wild.skip(usize::from(negated)).collect();
            let Some(end) = (1..inside.len()).find(|at| inside[*at] == ']') else { return false };
            let (set, after) = (&inside[..end], inside[end + 1..].iter().collect::<String>());
            let holds = |char| {
                set.contains(&char)
                    || set.windows(3).any(|it| it[1] == '-' && (it[0]..=it[2]).contains(&char))
            };
            next.is_some_and(|char| holds(char) != negated) && name_matches(&after, rest.as_str())
        }
        _ => next == Some(first) && name_matches(wild.as_str(), rest.as_str()),
    }
}

//! From the shell reader's words to arguments, and from globs to their matches.

use std::borrow::Cow;

use sayso_shell::{Piece, Source, Unknown, Word};

use super::{Scene, Survey};
use crate::arg::{Arg, Origin, Value};
use crate::path::escape;

/// `outputs` tells what each earlier command of the line prints.
pub(super) fn to_arg(word: &Word, outputs: &[Origin]) -> Arg {
    if let Some(text) = word.text() {
        return Arg::known(text);
    }
    let (mut text, mut glob) = (String::new(), String::new());
    let (mut value, mut has_glob) = (Value::Known, false);
    for (index, piece) in word.pieces.iter().enumerate() {
        let known = match piece {
            Piece::Text(known) => known.as_str(),
            Piece::Glob(wild) => {
                has_glob = true;
                text.push_str(wild);
                glob.push_str(wild);
                continue;
            }
            Piece::Unknown(Unknown { source: Source::Pipe, .. }) => "/dev/fd/63",
            Piece::Unknown(Unknown { source: Source::Number(_), .. }) => {
                value = if value == Value::Known { Value::Numbered(as_written(word)) } else { value };
                "1"
            }
            Piece::Unknown(unknown) => {
                let origin = origin(unknown, word.pieces.get(index + 1..).unwrap_or_default(), outputs);
                let is_one = origin == Origin::OneName;
                let (origin, own_splits) =
                    if is_one { (Origin::Name, false) } else { (origin, unknown.splits) };
                value = match value {
                    Value::Open { known, splits, origin: first } => {
                        let origin = if first == Origin::Name && origin == Origin::Name {
                            origin
                        } else {
                            Origin::Anywhere
                        };
                        Value::Open { known, splits: splits || own_splits, origin }
                    }
                    _ => Value::Open {
                        known: if has_glob { 0 } else { text.len() },
                        splits: own_splits,
                        origin,
                    },
                };
                match &unknown.source {
                    Source::Environment(name) => text.extend(["$", name]),
                    _ => text.push_str("$(…)"),
                }
                continue;
            }
        };
        text.push_str(known);
        glob.push_str(&escape(known));
    }
    if let Value::Open { known, origin: origin @ Origin::Name, .. } = &mut value
        && (has_glob || is_more_than_a_name(&glob, *known))
    {
        *origin = Origin::Anywhere;
    }
    Arg { text, value: if has_glob && value == Value::Known { Value::Glob(glob) } else { value } }
}

/// A name may be empty, and then the text `around` it is the word: `$(seq 0)--output=a` is a flag.
/// `known` bytes come before the name.
fn is_more_than_a_name(around: &str, known: usize) -> bool {
    (known == 0 && around.starts_with('-'))
        || around.starts_with('/')
        || around.split('/').any(|step| step == "..")
}

fn as_written(word: &Word) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text)
        | Piece::Glob(text)
        | Piece::Unknown(Unknown { source: Source::Number(text), .. }) => text.clone(),
        Piece::Unknown(_) => "$(…)".to_owned(),
    };
    word.pieces.iter().map(piece).collect()
}

/// What is known of a value, given the pieces that follow it in its word.
fn origin(unknown: &Unknown, after: &[Piece], outputs: &[Origin]) -> Origin {
    let suffix = match after {
        [] => Some(""),
        [Piece::Text(text)] if !text.contains("..") => Some(text.as_str()),
        _ => None,
    };
    match (&unknown.source, suffix) {
        (Source::Match(glob), Some(suffix)) => Origin::Match(glob.clone(), suffix.to_owned()),
        (Source::Output(index), _) => match (outputs.get(*index), suffix) {
            (Some(origin @ (Origin::Name | Origin::OneName)), _) => origin.clone(),
            (Some(Origin::Toolchain { folder, .. }), _) => {
                let glob = |piece: &Piece| match piece {
                    Piece::Text(text) if !text.contains("..") => Some(escape(text)),
                    Piece::Glob(wild) => Some(wild.clone()),
                    Piece::Text(_) | Piece::Unknown(_) => None,
                };
                let rest = after
                    .iter()
                    .map(glob)
                    .collect::<Option<String>>()
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'));
                rest.map_or(Origin::Anywhere, |rest| Origin::Toolchain { folder: folder.clone(), rest })
            }
            (Some(origin @ Origin::Listed(_)), Some("")) => origin.clone(),
            _ => Origin::Anywhere,
        },
        _ => Origin::Anywhere,
    }
}

/// For an inner shell, which needs to know only whether the value is known, and which `secret` may be in it.
pub(super) fn to_word(arg: &Arg, secret: Option<&String>) -> Word {
    if arg.is_fixed() {
        return Word::known(&arg.text, 0..0);
    }
    Word {
        span: 0..0,
        pieces: vec![Piece::Unknown(Unknown {
            source: Source::Other(secret.into_iter().cloned().collect()),
            splits: arg.splits_freely(),
        })],
    }
}

impl Survey<'_> {
    /// The words with each glob's matches in its place, so that a file named like a flag is seen as one.
    /// Beside such a file, a path from a listing or a loop may be a flag too.
    pub(super) fn expand<'w>(&self, words: &'w [Arg], scene: &Scene) -> Cow<'w, [Arg]> {
        let is_found = |word: &Arg| {
            matches!(word.value, Value::Open { known: 0, origin: Origin::Listed(_) | Origin::Match(..), .. })
        };
        let finds_flag = words.iter().any(is_found)
            && self.paths.expand("-*", scene.folder.as_deref()).is_none_or(|found| !found.is_empty());
        if !finds_flag && !words.iter().any(|word| matches!(word.value, Value::Glob(_))) {
            return Cow::Borrowed(words);
        }
        let mut expanded = Vec::new();
        for word in words {
            let Value::Glob(glob) = &word.value else {
                let as_anything = || Arg::open(&word.text, word.is_many(), Origin::Anywhere);
                expanded.push(if finds_flag && is_found(word) { as_anything() } else { word.clone() });
                continue;
            };
            let everything = ["/*", "/.*", "/**", "/*/"].iter().any(|end| format!("/{glob}").ends_with(end));
            let value = if everything { Value::Everything } else { Value::Known };
            match self.paths.expand(glob, scene.folder.as_deref()) {
                Some(paths) if paths.is_empty() => expanded.push(Arg { text: word.text.clone(), value }),
                Some(paths) => {
                    expanded.extend(paths.into_iter().map(|text| Arg { text, value: value.clone() }))
                }
                None => expanded.push(Arg::open(&word.text, true, Origin::Anywhere)),
            }
        }
        Cow::Owned(expanded)
    }
}

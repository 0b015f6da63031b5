//! What is known of a variable's value, and how two possibilities combine into one.

use std::collections::BTreeSet;

use crate::limit::ITEM_BYTES;
use crate::{Piece, Source, Unknown, Word};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// An array or the positional parameters. A plain variable has one item, an unset one none.
    /// No item holds a glob.
    Items(Vec<Vec<Piece>>),
    /// Any number of items, each from this source.
    Vague(Source),
}

impl Value {
    pub fn scalar(pieces: Vec<Piece>) -> Self {
        Self::Items(vec![pieces])
    }

    pub fn text(text: &str) -> Self {
        Self::scalar(Word::known(text, 0..0).pieces)
    }

    pub fn number() -> Self {
        Self::Vague(some_number())
    }

    /// Gives `written` to each number that does not say yet how it was written.
    pub fn shown_as(mut self, written: &str) -> Self {
        let show = |source: &mut Source| match source {
            Source::Number(text) if text.is_empty() => written.clone_into(text),
            _ => {}
        };
        match &mut self {
            Self::Vague(source) => show(source),
            Self::Items(items) => {
                for piece in items.iter_mut().flatten() {
                    if let Piece::Unknown(unknown) = piece {
                        show(&mut unknown.source);
                    }
                }
            }
        }
        self
    }

    pub fn anything() -> Self {
        Self::Vague(Source::Other(Vec::new()))
    }

    /// The words of an array or a call. A glob or a split among them leaves their number unknown.
    pub fn of_words(words: impl IntoIterator<Item = Vec<Piece>>) -> Self {
        let items: Vec<Vec<Piece>> = words.into_iter().collect();
        if items.iter().all(|item| is_one_word(item)) {
            return Self::Items(items);
        }
        Self::Vague(Self::Items(items).source())
    }

    pub fn known_text(&self) -> Option<&str> {
        match self {
            Self::Items(items) => match items.as_slice() {
                [item] => text_of(item),
                _ => None,
            },
            Self::Vague(_) => None,
        }
    }

    /// The most that can be said of every item at once.
    pub fn source(&self) -> Source {
        match self {
            Self::Items(items) => common_source(items.iter().map(|item| source_of(item))),
            Self::Vague(source) => source.clone(),
        }
    }

    pub fn join(&self, other: &Self) -> Self {
        if self == other { self.clone() } else { Self::Vague(common_source([self.source(), other.source()])) }
    }

    /// What is left of a value after `cd`, if that differs. A match is spelled relative to the folder
    /// that it was found in, so elsewhere it names another path.
    pub fn after_moving(&self) -> Option<Self> {
        let is_match =
            |piece: &Piece| matches!(piece, Piece::Unknown(Unknown { source: Source::Match(_), .. }));
        let holds_match = match self {
            Self::Items(items) => items.iter().flatten().any(is_match),
            Self::Vague(source) => matches!(source, Source::Match(_)),
        };
        holds_match.then(|| Self::Vague(made_from([self.source()])))
    }

    pub fn weight(&self) -> usize {
        match self {
            Self::Items(items) => items.iter().map(|item| weight(item)).sum(),
            Self::Vague(source) => source_weight(source),
        }
    }
}

pub fn unknown(source: Source) -> Piece {
    Piece::Unknown(Unknown { source, splits: false })
}

/// A number that was not written in any one way. The variable that it is read from will name it.
pub fn some_number() -> Source {
    Source::Number(String::new())
}

pub fn is_digits(source: &Source) -> bool {
    matches!(source, Source::Number(_) | Source::NumberOrEmpty)
}

pub fn text_of(pieces: &[Piece]) -> Option<&str> {
    match pieces {
        [] => Some(""),
        [Piece::Text(text)] => Some(text),
        _ => None,
    }
}

pub fn is_one_word(pieces: &[Piece]) -> bool {
    !pieces.iter().any(|piece| matches!(piece, Piece::Glob(_) | Piece::Unknown(Unknown { splits: true, .. })))
}

/// Appends a piece, keeping neighbouring text joined.
pub fn append(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (_, Piece::Text(text)) if text.is_empty() => {}
        (Some(Piece::Text(last)), Piece::Text(text)) | (Some(Piece::Glob(last)), Piece::Glob(text)) => {
            last.push_str(&text);
        }
        (None, piece) => *pieces = vec![piece],
        (Some(_), piece) => pieces.push(piece),
    }
}

pub fn source_of(pieces: &[Piece]) -> Source {
    let digits = |piece: &Piece| match piece {
        Piece::Text(text) => text.bytes().all(|byte| byte.is_ascii_digit()),
        Piece::Unknown(unknown) => is_digits(&unknown.source),
        Piece::Glob(_) => false,
    };
    match pieces {
        [Piece::Unknown(unknown)] => unknown.source.clone(),
        _ if pieces.iter().all(digits) => {
            let may_be_empty = |piece: &Piece| {
                matches!(piece, Piece::Unknown(Unknown { source: Source::NumberOrEmpty, .. }))
            };
            if pieces.iter().all(may_be_empty) { Source::NumberOrEmpty } else { some_number() }
        }
        _ => made_from(pieces.iter().filter_map(|piece| match piece {
            Piece::Unknown(unknown) => Some(unknown.source.clone()),
            Piece::Text(_) | Piece::Glob(_) => None,
        })),
    }
}

pub fn common_source(sources: impl IntoIterator<Item = Source>) -> Source {
    let mut sources: Vec<Source> = sources.into_iter().collect();
    sources.dedup();
    match sources.as_slice() {
        [] | [_] => sources.pop().unwrap_or(Source::NumberOrEmpty),
        all if all.iter().all(|source| matches!(source, Source::Number(_))) => some_number(),
        all if all.iter().all(is_digits) => Source::NumberOrEmpty,
        _ => made_from(sources),
    }
}

/// Something computed from these. Only the variables of the environment in them are remembered.
pub fn made_from(sources: impl IntoIterator<Item = Source>) -> Source {
    let mut names = BTreeSet::new();
    for source in sources {
        match source {
            Source::Environment(name) => names.extend([name]),
            Source::Other(others) => names.extend(others),
            Source::Output(_)
            | Source::Match(_)
            | Source::Number(_)
            | Source::NumberOrEmpty
            | Source::Pipe => {}
        }
    }
    Source::Other(names.into_iter().collect())
}

/// Whether a variable of the environment went into these.
pub fn has_environment(pieces: &[Piece]) -> bool {
    made_from([source_of(pieces)]) != made_from([])
}

/// A part of a value: no longer a whole path or a whole line of output.
pub fn cut_from(source: Source) -> Source {
    match source {
        Source::Environment(_) | Source::Other(_) => source,
        Source::Number(_) | Source::NumberOrEmpty => Source::NumberOrEmpty,
        Source::Output(_) | Source::Match(_) | Source::Pipe => Source::Other(Vec::new()),
    }
}

/// An item that may not be there, such as `$3` or `${x[9]}`.
pub fn or_missing(source: Source) -> Source {
    if matches!(source, Source::Output(_)) { source } else { cut_from(source) }
}

/// What copying these pieces costs the budget.
pub fn weight(pieces: &[Piece]) -> usize {
    let each = |piece: &Piece| match piece {
        Piece::Text(text) | Piece::Glob(text) => text.len() + ITEM_BYTES / 2,
        Piece::Unknown(unknown) => source_weight(&unknown.source),
    };
    pieces.iter().map(each).sum::<usize>().max(ITEM_BYTES / 2)
}

fn source_weight(source: &Source) -> usize {
    ITEM_BYTES
        + match source {
            Source::Environment(text) | Source::Match(text) | Source::Number(text) => text.len(),
            Source::Other(names) => names.iter().map(|name| name.len() + ITEM_BYTES).sum(),
            Source::Output(_) | Source::NumberOrEmpty | Source::Pipe => 0,
        }
}

//! The patterns of rules, one module for each kind.

mod command;
mod domain;
mod path;
mod shape;
mod tool;

pub(crate) use command::{CommandPattern, Outline, Spelling, Wraps, with_numbers_marked};
pub(crate) use domain::{Address, DomainPattern};
pub(crate) use path::PathPattern;
pub(crate) use shape::Shape;
pub(crate) use tool::{names_tool, takes_args};

/// Whether something matches, when part of it may only be known at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

impl std::ops::Not for Fit {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}

/// What is wrong with a pattern, and what to do about it.
pub(crate) type Problem = (String, &'static str);

/// Whether all of `text` is like `pattern`, in which `*` stands for any text.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    // Long lists of patterns are tried on each word and file name, and nearly all differ at one end.
    let differs = |own: Option<u8>, other| own != Some(b'*') && own != other;
    if differs(pattern.bytes().next(), text.bytes().next())
        || differs(pattern.bytes().next_back(), text.bytes().next_back())
    {
        return false;
    }
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    let mut pieces = middle.split('*').filter(|piece| !piece.is_empty());
    // `contains` is many times faster than a search that must say where.
    between
        .and_then(|text| {
            pieces
                .try_fold(text, |text, piece| Some(text.contains(piece).then(|| text.split_once(piece))??.1))
        })
        .is_some()
}

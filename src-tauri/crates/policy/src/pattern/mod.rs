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
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between
        .and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1)))
        .is_some()
}

//! Lists of words that are kept as one string, and the words of a name.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use crate::pattern::wildcard;

/// Whether `word` is like one of the words of `list`, in which `*` stands for any text.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|pattern| wildcard(pattern, word))
}

/// As [`is_among`], for a list that is asked about very many words.
pub(crate) struct WordList(Vec<(&'static str, &'static str, &'static str)>);

impl WordList {
    pub fn new(list: &'static str) -> Self {
        let with_ends = |pattern: &'static str| {
            (
                pattern.split('*').next().unwrap_or_default(),
                pattern.rsplit('*').next().unwrap_or_default(),
                pattern,
            )
        };
        Self(list.split_ascii_whitespace().map(with_ends).collect())
    }

    pub fn has(&self, word: &str) -> bool {
        let (first, last) = (word.as_bytes().first(), word.as_bytes().last());
        self.0.iter().any(|(start, end, pattern)| {
            end.as_bytes().last().is_none_or(|end| Some(end) == last)
                && start.as_bytes().first().is_none_or(|start| Some(start) == first)
                && word.starts_with(start)
                && word.ends_with(end)
                && wildcard(pattern, word)
        })
    }
}

/// The one spelling of all the names that some disk takes for the same: without letter case, and decomposed.
pub(crate) fn fold(name: &str) -> Cow<'_, str> {
    if !name.is_ascii() {
        name.chars().nfd().default_case_fold().nfd().collect()
    } else if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// In lower case, with one space between words: `:app:dockerPush` gives `app docker push`.
pub(crate) fn spaced(name: &str) -> String {
    let (mut text, mut after_small) = (String::new(), false);
    for c in name.chars() {
        if !c.is_alphanumeric() || (after_small && c.is_uppercase()) {
            text.push(' ');
        }
        text.extend(c.to_lowercase().filter(|c| c.is_alphanumeric()));
        after_small = c.is_lowercase();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

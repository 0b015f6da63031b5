//! Lists of words that are kept as one string, the words of a name, and the names that a disk takes for the same.

use std::borrow::Cow;
use std::path::Path;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use crate::pattern::wildcard;

/// Whether `word` is like one of the words of `list`, in which `*` stands for any text.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|pattern| wildcard(pattern, word))
}

/// As [`is_among`], for a list that is asked about very many words.
/// The patterns are in the order of their last letters, so that those which end otherwise are not tried.
pub(crate) struct WordList(Vec<(Option<u8>, &'static str)>);

impl WordList {
    pub fn new(list: &'static str) -> Self {
        let patterns = list.split_ascii_whitespace().map(|pattern| (pattern.bytes().next_back(), pattern));
        let mut patterns: Vec<_> = patterns.collect();
        patterns.sort_unstable_by_key(|(last, _)| *last);
        Self(patterns)
    }

    pub fn has(&self, word: &str) -> bool {
        [word.bytes().next_back(), Some(b'*')].into_iter().any(|wanted| {
            let from = self.0.partition_point(|(last, _)| *last < wanted);
            let mut alike = self.0.iter().skip(from).take_while(|(last, _)| *last == wanted);
            alike.any(|(_, pattern)| wildcard(pattern, word))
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

/// A path in the one spelling of all that some disk takes for the same. Deny rules and guards compare these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Folded(String);

impl Folded {
    pub fn new(path: &Path) -> Self {
        let path = path.to_string_lossy();
        let path = fold(&path);
        // On a Mac, this is another way to the root that no link shows.
        let rest =
            path.strip_prefix("/system/volumes/data").filter(|rest| rest.is_empty() || rest.starts_with('/'));
        Self(rest.unwrap_or(&path).trim_end_matches('/').to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What is left of it after `folder`.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        after(&self.0, &folder.0)
    }

    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// Whether `place` is some run of its names.
    pub fn holds(&self, place: &str) -> bool {
        let starts = self.0.match_indices('/').map(|(at, _)| at + 1).chain([0]);
        starts.filter_map(|at| self.0.get(at..)).any(|rest| after(rest, place).is_some())
    }
}

/// What is left of a folded `path` after `folder`, which is folded or ASCII.
pub(crate) fn after<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let (start, rest) = path.split_at_checked(folder.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    start.eq_ignore_ascii_case(folder).then_some(rest)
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

//! Spells out the characters that would let an agent's text hide, reorder or forge what a person reads.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// Control, zero-width, direction and look-alike space characters. A newline and a tab are not.
const UNSEEN: &[RangeInclusive<char>] = &[
    '\0'..='\u{8}',
    '\u{b}'..='\u{1f}',
    '\u{7f}'..='\u{a0}',
    '\u{ad}'..='\u{ad}',
    '\u{34f}'..='\u{34f}',
    '\u{61c}'..='\u{61c}',
    '\u{115f}'..='\u{1160}',
    '\u{1680}'..='\u{1680}',
    '\u{17b4}'..='\u{17b5}',
    '\u{180b}'..='\u{180f}',
    '\u{2000}'..='\u{200f}',
    '\u{2028}'..='\u{202f}',
    '\u{205f}'..='\u{206f}',
    '\u{2800}'..='\u{2800}',
    '\u{3000}'..='\u{3000}',
    '\u{3164}'..='\u{3164}',
    '\u{fe00}'..='\u{fe0f}',
    '\u{feff}'..='\u{feff}',
    '\u{ffa0}'..='\u{ffa0}',
    '\u{fff0}'..='\u{fffb}',
    '\u{1d173}'..='\u{1d17a}',
    '\u{e0000}'..='\u{e0fff}',
];

/// The format characters of single scripts, which most fonts leave blank. A stored rule may hold one.
const SCRIPT_FORMATS: &[RangeInclusive<char>] = &[
    '\u{600}'..='\u{605}',
    '\u{6dd}'..='\u{6dd}',
    '\u{70f}'..='\u{70f}',
    '\u{890}'..='\u{891}',
    '\u{8e2}'..='\u{8e2}',
    '\u{110bd}'..='\u{110bd}',
    '\u{110cd}'..='\u{110cd}',
    '\u{13430}'..='\u{1343f}',
    '\u{1bca0}'..='\u{1bca3}',
];

fn is_among(ranges: &[RangeInclusive<char>], c: char) -> bool {
    !(' '..='~').contains(&c) && ranges.iter().any(|range| range.contains(&c))
}

pub(crate) fn is_unseen(c: char) -> bool {
    is_among(UNSEEN, c)
}

/// Whether a person could miss the character, or take it for another.
#[must_use]
pub fn is_hidden(c: char) -> bool {
    is_unseen(c) || is_among(SCRIPT_FORMATS, c)
}

/// All that [`is_hidden`] takes. The windows' list is made from it.
pub fn hidden_characters() -> impl Iterator<Item = RangeInclusive<char>> {
    UNSEEN.iter().chain(SCRIPT_FORMATS).cloned()
}

/// `text` on one line, with each hidden character written as `<U+202E>` and each newline as `↵`.
#[must_use]
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.chars().any(|c| c == '\n' || is_hidden(c)) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => shown.push('↵'),
            c if is_hidden(c) => shown.push_str(&format!("<U+{:04X}>", u32::from(c))),
            c => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// The first `most` characters of `text`, and an ellipsis if it has more.
#[must_use]
pub fn shortened(text: &str, most: usize) -> String {
    let start = text.char_indices().nth(most).and_then(|(end, _)| text.get(..end));
    start.map_or_else(|| text.to_owned(), |start| format!("{start}…"))
}

//! What may be stored of a secret outside the keyring: just enough to tell that a word is not it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::scrubber::is_quoting;
use super::spellings::pieces;
use super::value::{MIN_SECRET_BYTES, is_short_word};

/// An outline tells only which of these a length reaches.
const STEPS: [usize; 5] = [20, 16, 12, 8, MIN_SECRET_BYTES];

/// A word of a secret that is so long gives something away by itself.
const LONG_WORD_BYTES: usize = 10;

/// The least that a word has if it holds some secret, in any quoting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Outline {
    /// Bytes between spaces.
    length: usize,
    /// Letters and digits in a row.
    run: usize,
    /// It has a digit.
    digit: bool,
    /// The secret is several short words, so it is told by standing in quotes.
    #[serde(default)]
    quoted: bool,
}

impl Outline {
    /// Fits every word that is long enough to be masked at all.
    pub const ANY: Self = Self { length: MIN_SECRET_BYTES, run: 0, digit: false, quoted: false };

    /// The fewest outlines that fit every word that gives away some of these secrets.
    pub fn of_all<'a>(secrets: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let mut all: Vec<Self> = secrets.flat_map(pieces).flat_map(|piece| Self::of(&piece)).collect();
        all.sort();
        let mut fewest: Vec<Self> = Vec::new();
        for outline in all {
            // Quoted stretches are looked at only while some outline asks for them.
            let is_covered =
                fewest.iter().any(|least| least.quoted == outline.quoted && outline.reaches(least));
            fewest.extend((!is_covered).then_some(outline));
        }
        fewest
    }

    fn reaches(&self, least: &Self) -> bool {
        self.length >= least.length
            && self.run >= least.run
            && self.digit >= least.digit
            && self.quoted >= least.quoted
    }

    /// One for each long word of `secret`, or else one for all of it.
    fn of(secret: &str) -> Vec<Self> {
        let step = |length: usize| STEPS.into_iter().find(|&step| step <= length);
        let rough = |exact: Self| Self {
            length: step(exact.length).unwrap_or(exact.length.min(3)),
            run: step(exact.run).unwrap_or(0),
            ..exact
        };
        let words =
            secret.split_whitespace().map(Self::measure).filter(|word| word.length >= LONG_WORD_BYTES);
        let long: Vec<Self> = words.map(rough).collect();
        if long.is_empty() {
            vec![rough(Self { quoted: secret.contains(' '), ..Self::measure(secret) })]
        } else {
            long
        }
    }

    fn measure(word: &str) -> Self {
        let (mut outline, mut run) = (Self::default(), 0);
        for byte in word.bytes().filter(|&byte| !is_quoting(byte)) {
            run = if byte.is_ascii_alphanumeric() || !byte.is_ascii() { run + 1 } else { 0 };
            outline.length += 1;
            outline.run = outline.run.max(run);
            outline.digit |= byte.is_ascii_digit();
        }
        outline
    }

    /// The stretches of `text` that could hold a secret with one of these outlines.
    pub fn stretches_in(outlines: &[Self], text: &str) -> Vec<Range<usize>> {
        if outlines.is_empty() {
            return Vec::new();
        }
        let fits = |own: Self| outlines.iter().any(|least| own.reaches(least));
        // No secret is a short word, and the person must see what a command's flags are.
        let is_plain = |word: &str| {
            is_short_word(word)
                || word.strip_prefix("--").is_some_and(|flag| flag.split('-').all(is_short_word))
        };
        let words = text.split_whitespace().filter(|word| !is_plain(word) && fits(Self::measure(word)));
        let spaced = in_quotes(text)
            .filter(|words| words.contains(' ') && fits(Self { quoted: true, ..Self::measure(words) }));
        let place = |piece: &str| {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            start..start + piece.len()
        };
        words.chain(spaced.filter(|_| outlines.iter().any(|least| least.quoted))).map(place).collect()
    }
}

/// The shell words of `text`, in which quotes and backslashes keep spaces.
fn in_quotes(text: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut escaped) = (None, false);
    text.split(move |c: char| {
        let ends = c.is_whitespace() && quote.is_none() && !escaped;
        match (std::mem::take(&mut escaped), quote, c) {
            (false, None | Some('"'), '\\') => escaped = true,
            (false, None, '\'' | '"') => quote = Some(c),
            (false, Some(open), _) if open == c => quote = None,
            _ => {}
        }
        ends
    })
}

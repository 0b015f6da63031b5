//! What may be stored of a secret outside the keyring: just enough to tell that a word is not it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::scrubber::is_quoting;
use super::spellings::pieces;
use super::value::MIN_SECRET_BYTES;

/// An outline tells only which of these a length reaches.
const STEPS: [usize; 5] = [20, 16, 12, 8, MIN_SECRET_BYTES];

/// The least that a word has if it holds some secret, in any quoting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Outline {
    /// Bytes between spaces.
    length: usize,
    /// Letters and digits in a row.
    run: usize,
    /// It has a digit.
    digit: bool,
}

impl Outline {
    /// Fits every word that is long enough to be masked at all.
    pub const ANY: Self = Self { length: MIN_SECRET_BYTES, run: 0, digit: false };

    /// The fewest outlines that fit every word that gives away some of these secrets.
    pub fn of_all<'a>(secrets: impl Iterator<Item = &'a str>) -> Vec<Self> {
        let mut all: Vec<Self> = secrets.flat_map(pieces).flat_map(|piece| Self::of(&piece)).collect();
        all.sort();
        let mut fewest: Vec<Self> = Vec::new();
        for outline in all {
            fewest.extend((!fewest.iter().any(|least| outline.reaches(least))).then_some(outline));
        }
        fewest
    }

    fn reaches(&self, least: &Self) -> bool {
        self.length >= least.length && self.run >= least.run && self.digit >= least.digit
    }

    /// One for each word of `secret` that would give something away: the long ones, or else all.
    fn of(secret: &str) -> Vec<Self> {
        let step = |length: usize| STEPS.into_iter().find(|&step| step <= length);
        let words: Vec<Self> = secret.split_whitespace().map(Self::measure).collect();
        let longest = words.iter().map(|word| word.length).max().unwrap_or(0);
        let telling =
            words.into_iter().filter(move |word| longest < 2 * MIN_SECRET_BYTES || word.length >= 8);
        telling
            .map(move |word| Self {
                length: step(word.length).unwrap_or(word.length.min(3)),
                run: step(word.run).unwrap_or(0),
                digit: word.digit,
            })
            .collect()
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

    /// The words of `text` that could hold a secret with one of these outlines.
    pub fn words_in<'a>(outlines: &'a [Self], text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let fits = |word: &&str| {
            let own = Self::measure(word);
            outlines.iter().any(|least| own.reaches(least))
        };
        let words = text.split_whitespace().filter(|_| !outlines.is_empty()).filter(fits);
        words.map(|word| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            start..start + word.len()
        })
    }
}

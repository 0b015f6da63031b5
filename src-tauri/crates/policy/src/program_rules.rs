//! The command rules that name one program. Where there are many, each is filed under a word that
//! a command must have for it to match, so that a decision does not try them all.

use std::collections::HashMap;
use std::sync::OnceLock;

/// Up to so many rules, trying each is quicker than filing them.
const FEW: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct ProgramRules {
    pub rules: Vec<usize>,
    /// Made when the program is first met. The empty word holds the rules that need no word.
    by_word: OnceLock<HashMap<String, Vec<usize>>>,
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// Whether a rule can be filed under `text`.
pub(crate) fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(in_word)
}

impl ProgramRules {
    /// Adds to `found` the rules that could match a command made of `texts`. `None` is any command.
    pub fn take(
        &self,
        texts: Option<&[&str]>,
        needed_word: impl Fn(usize) -> Option<String>,
        found: &mut Vec<usize>,
    ) {
        let Some(texts) = texts.filter(|_| self.rules.len() > FEW) else { return found.extend(&self.rules) };
        let by_word = self.by_word.get_or_init(|| {
            let mut by_word: HashMap<String, Vec<usize>> = HashMap::new();
            self.rules.iter().for_each(|&rule| {
                by_word.entry(needed_word(rule).unwrap_or_default()).or_default().push(rule)
            });
            by_word
        });
        let mut words: Vec<&str> =
            texts.iter().flat_map(|text| text.split(|c| !in_word(c))).chain([""]).collect();
        words.sort_unstable();
        words.dedup();
        found.extend(words.into_iter().filter_map(|word| by_word.get(word)).flatten());
    }
}

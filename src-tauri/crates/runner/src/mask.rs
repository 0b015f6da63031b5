//! Replaces secrets in a stream of output. It holds back only bytes that could still become one.

use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::AhoCorasick;
use sayso_policy::secret::{MARK, spellings};

/// The spellings of a command's secrets. More may come while it runs.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<Mutex<Vec<Vec<u8>>>>);

impl Secrets {
    pub(crate) fn add<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.extend(secrets.into_iter().flat_map(spellings).map(String::into_bytes));
        all.sort();
        all.dedup();
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// Brings `mask` up to date. It stays `None` while there is nothing to mask.
    pub(crate) fn update(&self, mask: &mut Option<Mask>) -> std::io::Result<()> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() != mask.as_ref().map_or(0, |mask| mask.spellings.len()) {
            let (held, covered) = mask.take().map(|mask| (mask.held, mask.covered)).unwrap_or_default();
            *mask = Some(Mask { held, covered, ..Mask::new(all.clone())? });
        }
        Ok(())
    }
}

pub(crate) struct Mask {
    spellings: Vec<Vec<u8>>,
    finder: AhoCorasick,
    held: Vec<u8>,
    /// How many of the held bytes belong to a secret whose mark is out already.
    covered: usize,
}

impl Mask {
    fn new(spellings: Vec<Vec<u8>>) -> std::io::Result<Self> {
        let finder = AhoCorasick::new(&spellings).map_err(std::io::Error::other)?;
        Ok(Self { spellings, finder, held: Vec::new(), covered: 0 })
    }

    /// What may be shown now that `chunk` has come.
    pub(crate) fn push(&mut self, chunk: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(chunk);
        let unfinished = self.spellings.iter().map(|secret| unfinished(&self.held, secret)).max();
        self.release(self.held.len() - unfinished.unwrap_or(0))
    }

    /// The rest, once the stream has ended.
    pub(crate) fn finish(&mut self) -> Vec<u8> {
        self.release(self.held.len())
    }

    fn release(&mut self, count: usize) -> Vec<u8> {
        // Secrets may overlap, and none of either may show.
        let mut found: Vec<_> = self.finder.find_overlapping_iter(&self.held).map(|at| at.range()).collect();
        found.retain(|range| range.start < count);
        found.sort_unstable_by_key(|range| range.start);
        let mut shown = Vec::with_capacity(count);
        let mut done = self.covered;
        for range in found {
            if let Some(between) = self.held.get(done..range.start) {
                shown.extend_from_slice(between);
                shown.extend_from_slice(MARK.as_bytes());
            }
            done = done.max(range.end);
        }
        shown.extend_from_slice(self.held.get(done..count).unwrap_or_default());
        self.covered = done.saturating_sub(count);
        self.held.drain(..count);
        shown
    }
}

/// The length of the longest end of `text` that is the start of `secret`, but not all of it.
pub(crate) fn unfinished(text: &[u8], secret: &[u8]) -> usize {
    let is_start = |length: &usize| {
        let end = text.get(text.len() - length..).unwrap_or_default();
        end.first() == secret.first() && secret.starts_with(end)
    };
    (1..secret.len().min(text.len() + 1)).rev().find(is_start).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(secrets: &[&str]) -> Mask {
        // A short one keeps a row readable, and has no spellings of its own.
        let all =
            secrets.iter().flat_map(|secret| spellings(secret).into_iter().chain([secret.trim().to_owned()]));
        Mask::new(all.map(String::into_bytes).collect()).unwrap()
    }

    #[test]
    fn every_way_to_cut_the_stream_gives_the_same_output() {
        let rows: &[(&[&str], &str, &str)] = &[
            (&["hunter2"], "a hunter2 b hunter hunter2", "a [secret] b hunter [secret]"),
            (&["hunter2"], "hunter2hunter2 hunt", "[secret][secret] hunt"),
            (&["abcd", "cdef"], "x abcdef y", "x [secret] y"),
            (&["abc", "abcdef"], "abcde abcdef", "[secret]de [secret]"),
            (&["bc", "abcd"], "abc abcd", "a[secret] [secret]"),
            (&["a/b+c d"], "a/b%2Bc%20d a%2Fb%2Bc+d", "[secret] [secret]"),
            (&["aab"], "aaaab", "aa[secret]"),
            (&["aba"], "ababa!", "[secret]!"),
            (
                &["p\"w/d1\n"],
                r#"p"w/d1 {"k":"p\"w/d1"} ?k=p%22w%2Fd1"#,
                r#"[secret] {"k":"[secret]"} ?k=[secret]"#,
            ),
            (&["{\n0123456789abcdef\n}"], "{ 0123456789abcdef }", "{ [secret] }"),
        ];
        for (secrets, text, expected) in rows {
            for size in 1..=text.len() {
                let mut mask = mask(secrets);
                let mut shown: Vec<u8> =
                    text.as_bytes().chunks(size).flat_map(|part| mask.push(part)).collect();
                shown.extend(mask.finish());
                assert_eq!(String::from_utf8(shown).unwrap(), *expected, "in chunks of {size}");
            }
        }
    }

    #[test]
    fn only_what_could_become_a_secret_is_held_back() {
        let mut mask = mask(&["hunter2"]);
        assert_eq!(mask.push(b"Password: "), b"Password: ");
        assert_eq!(mask.push(b"go hun"), b"go ");
        assert_eq!(mask.push(b"ting"), b"hunting");
        assert_eq!(mask.push(b" hunter2"), b" [secret]");
    }

    #[test]
    fn an_empty_short_or_common_value_masks_nothing() {
        let secrets = Secrets::default();
        secrets.add(["", " ", "1", "test", "production"]);
        assert!(secrets.is_empty());
    }
}

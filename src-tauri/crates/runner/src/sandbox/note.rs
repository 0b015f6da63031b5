//! Tells an agent that the sandbox stopped it. To a program, a denial is just another error.

use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use sayso_policy::{OUTSIDE_MARK, visible};

/// How programs word what the sandbox does to them.
const SIGNS: &[&str] = &[
    "read-only file system",
    "permission denied",
    "operation not permitted",
    "resource busy",
    "network is unreachable",
    "could not resolve",
    "failure in name resolution",
    "connection refused",
    "couldn't connect to server",
    "could not connect to server",
    "cannot connect to",
    "can't open display",
    "cannot open display",
    "no new privileges",
    "can only add regular files",
    "EAI_AGAIN",
    "ECONNREFUSED",
    "ENETUNREACH",
];
const LONGEST_SIGN: usize = 32;
const MAX_REFUSALS_TOLD: usize = 10;

/// Looks through a stream of output for those words.
#[derive(Default)]
pub(crate) struct Signs {
    finder: Option<AhoCorasick>,
    tail: Vec<u8>,
    seen: bool,
}

impl Signs {
    pub(crate) fn push(&mut self, chunk: &[u8]) {
        if self.seen || chunk.is_empty() {
            return;
        }
        if self.finder.is_none() {
            let kind = Some(aho_corasick::AhoCorasickKind::ContiguousNFA);
            self.finder = AhoCorasick::builder().ascii_case_insensitive(true).kind(kind).build(SIGNS).ok();
        }
        self.tail.extend_from_slice(chunk);
        self.seen = self.finder.as_ref().is_some_and(|finder| finder.is_match(&self.tail));
        self.tail.drain(..self.tail.len().saturating_sub(LONGEST_SIGN));
    }

    pub(crate) fn seen(&self) -> bool {
        self.seen
    }
}

pub(crate) fn note(
    looks_blocked: bool,
    refused: &[String],
    set_aside: &[(PathBuf, PathBuf)],
) -> Option<String> {
    let mut lines: Vec<String> = refused.iter().take(MAX_REFUSALS_TOLD).cloned().collect();
    lines.extend(set_aside.iter().map(|(path, moved)| {
        let [path, moved] = [path, moved].map(|path| visible(&path.to_string_lossy()).into_owned());
        format!("It blocked the creation of {path}, which is protected. What was there is now {moved}.")
    }));
    if looks_blocked {
        lines.push(
            "It may have blocked something: writes outside the project, changes to git's and the agents' \
            settings, credentials, paths that a rule denies, other programs' sockets or the network."
                .to_owned(),
        );
    }
    (!lines.is_empty()).then(|| {
        format!(
            "sayso: this command ran in Sayso's sandbox.\n{}\nhelp: if it needs more, send it again with \
            `{OUTSIDE_MARK}` as its first line. The person is always asked.",
            lines.join("\n")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_is_seen_across_chunks_in_any_letter_case() {
        for sign in SIGNS {
            let mut signs = Signs::default();
            for byte in format!("touch: cannot touch 'x': {}", sign.to_uppercase()).bytes() {
                assert!(!signs.seen());
                signs.push(&[byte]);
            }
            assert!(signs.seen(), "{sign}");
        }
    }
}

//! The words of the search index. Text is indexed by its runs of three bytes, so that any piece of it
//! can be found, and each filter is a word too, so that one lookup serves any mix of them.
//! FTS5's own trigram tokenizer would cut the filters' words up as well.

use std::path::Path;

use sayso_policy::Verdict;

use super::{DecidedBy, Entry, Query};
use crate::digest;

/// More would narrow the candidates no further, and each one costs a lookup.
const MAX_QUERY_TRIGRAMS: usize = 12;

pub(super) fn of_entry(entry: &Entry) -> String {
    let mut terms = trigram_terms(trigrams(&searched_text(entry)));
    terms.extend([verdict(entry.verdict), decider(entry.decided_by)]);
    terms.extend(entry.decided_by.was_asked().then(|| verdict(Verdict::Ask)));
    terms.extend(entry.agent.as_deref().map(agent));
    terms.extend(entry.project.as_deref().map(project));
    terms.join(" ")
}

/// Every entry that `query` wants has all of these. Empty if it could want any.
pub(super) fn of_query(query: &Query) -> String {
    let all = query.words().iter().flat_map(|word| trigrams(word)).collect::<Vec<_>>();
    let step = all.len().div_ceil(MAX_QUERY_TRIGRAMS).max(1);
    let mut terms = trigram_terms(all.into_iter().step_by(step).collect());
    terms.extend(query.verdict.map(verdict));
    terms.extend(query.decided_by.map(decider));
    terms.extend(query.agent.as_deref().map(agent));
    terms.extend(query.project.as_deref().map(project));
    terms.join(" ")
}

pub(super) fn searched_text(entry: &Entry) -> String {
    entry.call.to_lowercase()
}

fn trigrams(text: &str) -> Vec<u32> {
    let runs = text.split_whitespace().flat_map(|word| word.as_bytes().windows(3));
    runs.map(|run| run.iter().fold(0, |packed, &byte| packed << 8 | u32::from(byte))).collect()
}

fn trigram_terms(mut trigrams: Vec<u32>) -> Vec<String> {
    trigrams.sort_unstable();
    trigrams.dedup();
    trigrams.iter().map(|trigram| format!("{trigram:x}")).collect()
}

fn verdict(verdict: Verdict) -> String {
    format!("v{verdict}")
}

fn decider(decided_by: DecidedBy) -> String {
    hashed('w', serde_json::json!(decided_by).as_str().unwrap_or_default())
}

fn agent(name: &str) -> String {
    hashed('g', &name.to_lowercase())
}

fn project(path: &Path) -> String {
    hashed('p', &path.to_string_lossy())
}

fn hashed(kind: char, text: &str) -> String {
    std::iter::once(kind).chain(digest(text.as_bytes()).chars().take(16)).collect()
}

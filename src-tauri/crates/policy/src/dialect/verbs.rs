//! Finds the name of a cloud's command among its words: `compute instances delete` in
//! `gcloud compute instances delete list --zone a`. The last word of the name is its verb.

use crate::catalogue::Invocation;
use crate::words::is_among;

/// They come before a command's name, and are no part of it.
const TRACKS: &[&str] = &["alpha", "beta", "preview"];
const MAX_WORDS: usize = 10;

/// `None` if the verb is only known when it runs.
pub(crate) fn name(call: &Invocation) -> Option<Vec<&str>> {
    let entry = call.entry()?;
    let is_global = |name: &str| entry.shared.0.iter().any(|spec| spec.name() == name);
    // What follows any other flag may be its value.
    let end = call.flags.iter().find(|flag| !is_global(&flag.name)).map_or(usize::MAX, |flag| flag.last);
    let leading = call.operands.iter().take_while(|(at, _)| *at < end).map(|(_, word)| word);
    let mut name = Vec::new();
    for word in leading.skip_while(|word| TRACKS.iter().any(|track| word.is(track))).take(MAX_WORDS) {
        if !word.is_known() {
            return (name.len() > 1).then_some(name);
        }
        name.push(word.text.as_str());
        if name.len() > 1 && entry.verbs.as_deref().is_some_and(|verbs| is_among(verbs, &word.text)) {
            break;
        }
    }
    Some(name)
}

//! Marks the files of a call that hold a copy of a secret, so that no diff shows them. It is done when the call ends,
//! because the credential file may later change or go, and nothing would then tell what its secrets were.

use std::collections::HashSet;

use sayso_store::read_bytes;

use crate::nearby;
use crate::record::KeptCall;
use crate::state::{ContentSource, Name, Snapshot, State, Unkept};
use crate::store::Store;

/// This runs after every edit, so it looks only near the top of the project, and reads only so much.
const MAX_NAMES: usize = 250;
const MAX_TOTAL_BYTES: u64 = 8 << 20;
const MAX_FILE_BYTES: u64 = 1 << 20;

pub(crate) fn mark(call: &mut KeptCall, before: &Snapshot, store: &Store) {
    if call.changes.is_empty() {
        return;
    }
    // The call has changed or deleted a credential file that was not kept, so any file could hold its secrets.
    let are_unknown = call.changes.iter().any(|change| {
        change.before.version().is_some_and(|old| {
            old.unkept() == Some(Unkept::Credentials)
                && change.after.version().is_none_or(|new| new.id != old.id)
        })
    });
    let listed =
        before.files.iter().filter_map(|(name, state)| state.version()?.credentials().and(Some(name)));
    let near = call.roots.iter().take(1).flat_map(|root| nearby::credential_files(root.path(), MAX_NAMES));
    let secrets = nearby::secrets_in_files(&listed.cloned().chain(near).collect::<HashSet<Name>>());
    let mut bytes_left = if secrets.is_empty() { 0 } else { MAX_TOTAL_BYTES };
    for state in call.changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]) {
        let State::File(version) = state else { continue };
        let Some(id) = version.id.filter(|_| version.source == ContentSource::Store) else { continue };
        let mut has_one = || {
            bytes_left =
                bytes_left.checked_sub(Some(version.size()).filter(|size| *size <= MAX_FILE_BYTES)?)?;
            let bytes = read_bytes(&store.content(id), MAX_FILE_BYTES).ok()?;
            let text = String::from_utf8_lossy(&bytes);
            secrets.iter().find(|secret| text.contains(*secret))
        };
        let holds = are_unknown || has_one().is_some();
        version.holds_credentials |= holds;
    }
}

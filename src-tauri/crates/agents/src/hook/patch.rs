//! Calls that carry an `apply_patch` text.

use sayso_policy::{Edit, patch_edits};

use super::Unreadable;

pub(crate) fn edits(patch: &str) -> Result<Vec<Edit>, Unreadable> {
    let edits = patch_edits(patch);
    if edits.is_empty() || edits.iter().any(|edit| edit.path.is_empty()) {
        return Err(Unreadable("the patch does not name its files".to_owned()));
    }
    Ok(edits)
}

/// The patch in a shell line that does nothing but feed one, unexpanded, to `apply_patch`.
pub(crate) fn in_shell(line: &str) -> Option<&str> {
    let (opening, rest) = line.trim_end_matches('\n').split_once('\n')?;
    let quoted =
        opening.strip_prefix("apply_patch")?.trim_start_matches(' ').strip_prefix("<<")?.trim_matches(' ');
    let end = ['\'', '"'].into_iter().find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))?;
    let (patch, closing) = rest.rsplit_once('\n')?;
    let is_word = !end.is_empty() && end.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_word && closing == end && !patch.lines().any(|line| line == end)).then_some(patch)
}

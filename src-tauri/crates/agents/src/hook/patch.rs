//! The files that an `apply_patch` text changes.
//!
//! Agents differ in how strictly they read a header, so whatever looks like one counts.

use sayso_policy::{Change, Edit};

use super::Unreadable;

pub(crate) fn edits(patch: &str) -> Result<Vec<Edit>, Unreadable> {
    let mut edits: Vec<Edit> = Vec::new();
    let mut adding = false;
    for line in patch.lines() {
        let bare = line.trim_matches(is_padding);
        let header =
            |name: &str| bare.strip_prefix(name).map(|path| path.trim_matches(is_padding).to_owned());
        let patched = Change::Patch { diff: String::new() };
        if let Some(path) = header("*** Add File:") {
            adding = true;
            edits.push(Edit { path, change: Change::Write { content: String::new() } });
        } else if let Some(path) = header("*** Update File:") {
            adding = false;
            edits.push(Edit { path, change: patched });
        } else if let Some(path) = header("*** Delete File:") {
            edits.push(Edit { path, change: Change::Delete });
        } else if let Some(path) = header("*** Move to:") {
            if let Some(source) = edits.last_mut().filter(|source| !adding && source.change == patched) {
                source.change = Change::Delete;
            }
            edits.push(Edit { path, change: patched });
        } else if !line.starts_with("***") {
            match edits.last_mut().map(|edit| &mut edit.change) {
                Some(Change::Write { content }) => {
                    content.extend([line.strip_prefix('+').unwrap_or(line), "\n"])
                }
                Some(Change::Patch { diff }) => diff.extend([line, "\n"]),
                Some(Change::Delete | Change::Replace { .. } | Change::Cell { .. }) | None => {}
            }
        }
    }
    if edits.is_empty() || edits.iter().any(|edit| edit.path.is_empty()) {
        return Err(Unreadable("the patch does not name its files".to_owned()));
    }
    Ok(edits)
}

/// What Rust's or JavaScript's `trim` removes.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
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

//! Patches, as unified diffs or in the form that `apply_patch` takes.

use crate::catalogue::Role;
use crate::{Change, Edit};

/// The files that `patch` changes.
pub(crate) fn files(patch: &str) -> Vec<(Role, String)> {
    let of_diff = |line: &str| {
        let path = ["--- a/", "+++ b/"].iter().find_map(|start| line.trim_start().strip_prefix(start))?;
        Some((Role::Write, path.trim().to_owned()))
    };
    let of_edit =
        |edit: Edit| (if edit.change == Change::Delete { Role::Delete } else { Role::Write }, edit.path);
    patch_edits(patch).into_iter().map(of_edit).chain(patch.lines().filter_map(of_diff)).collect()
}

/// The files that an `apply_patch` text changes. Agents differ in how strictly they read a header, so whatever looks
/// like one counts.
#[must_use]
pub fn patch_edits(patch: &str) -> Vec<Edit> {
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
    edits
}

/// What Rust's or JavaScript's `trim` removes.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

//! Patches, as unified diffs or in the form that `apply_patch` takes.

use crate::catalogue::Role;

const HEADERS: &[(&str, Role)] = &[
    ("*** Add File:", Role::Write),
    ("*** Update File:", Role::Write),
    ("*** Move to:", Role::Write),
    ("*** Delete File:", Role::Delete),
    ("--- a/", Role::Write),
    ("+++ b/", Role::Write),
];

/// The files that `patch` changes.
pub(crate) fn files(patch: &str) -> Vec<(Role, String)> {
    let named = |line: &str| {
        let (path, role) =
            HEADERS.iter().find_map(|(start, role)| Some((line.trim_start().strip_prefix(start)?, *role)))?;
        Some((role, path.trim().to_owned()))
    };
    patch.lines().filter_map(named).collect()
}

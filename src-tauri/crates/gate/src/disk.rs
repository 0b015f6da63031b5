//! Paths as a request gives them.

use std::path::{Path, PathBuf};

use sayso_policy::below_home;

/// The absolute path that a request means by `path`, links not yet resolved.
pub(crate) fn absolute(path: &Path, cwd: &Path, home: &Path) -> PathBuf {
    path.to_str().and_then(below_home).map_or_else(|| cwd.join(path), |rest| home.join(rest))
}

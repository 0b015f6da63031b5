//! Finds the paths that a `read` or `write` rule names right now.

use std::path::{Path, PathBuf};

use globset::GlobMatcher;
use sayso_policy::{Rule, below_home, compile_glob, normalise, visible};
use walkdir::WalkDir;

use crate::Error;

const MAX_WALKED: usize = 2_000_000;
/// bubblewrap takes 9,000 arguments.
const MAX_MATCHES: usize = 1000;

pub(super) struct Pattern<'a> {
    text: &'a str,
    /// The names before the first wildcard, from each place that they can start at.
    pub bases: Vec<PathBuf>,
    /// Absent when it names its base, with all in it.
    glob: Option<GlobMatcher>,
}

/// The path that a setting names from `/` or the home folder, or else from `start`.
pub(super) fn typed_path(text: &str, start: &Path, home: &Path) -> PathBuf {
    normalise(&below_home(text).map_or_else(|| start.join(text), |rest| home.join(rest)))
}

impl<'a> Pattern<'a> {
    pub(super) fn of(rule: &'a Rule, trees: &[PathBuf], home: &Path) -> Self {
        let (base, glob) = rule.path_parts().unzip();
        let starts = trees.iter().map(PathBuf::as_path).chain([Path::new("")]);
        let bases = starts.filter_map(|start| Some(typed_path(base.as_ref()?, start, home)));
        let mut bases: Vec<PathBuf> = bases.filter(|base| base.is_absolute()).collect();
        bases.dedup();
        // A folder that matches is taken with all in it.
        let compile =
            |glob: String| compile_glob(glob.trim_end_matches("/**"), cfg!(target_os = "macos")).ok();
        Self { text: &rule.pattern, bases, glob: glob.flatten().and_then(compile) }
    }

    pub(super) fn has_glob(&self) -> bool {
        self.glob.is_some()
    }

    /// Whether it matches `path` or a folder that holds it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        let mut below = self.bases.iter().filter_map(|base| path.strip_prefix(base).ok());
        below.any(|below| {
            let mut parts = below.ancestors().filter(|part| !part.as_os_str().is_empty());
            self.glob.as_ref().is_none_or(|glob| parts.any(|part| glob.is_match(part)))
        })
    }

    /// Whether it means this very place, as `**/.env*` means `.env` and `src/**` does not.
    pub(super) fn names(&self, path: &Path) -> bool {
        let Some(glob) = &self.glob else { return self.bases.iter().any(|base| base == path) };
        let is_specific = !glob.glob().glob().rsplit('/').next().unwrap_or_default().starts_with(['*', '?']);
        is_specific
            && self.bases.iter().any(|base| path.strip_prefix(base).is_ok_and(|below| glob.is_match(below)))
    }

    pub(super) fn paths(&self) -> Result<Vec<PathBuf>, Error> {
        let Some(glob) = &self.glob else { return Ok(self.bases.clone()) };
        let text = glob.glob().glob();
        let depth = if text.contains("**") { usize::MAX } else { text.split('/').count() };
        let mut found = Vec::new();
        for base in &self.bases {
            let mut walk = WalkDir::new(base).min_depth(1).max_depth(depth).into_iter();
            let mut walked = 0;
            while let Some(entry) = walk.next() {
                walked += 1;
                match entry {
                    Ok(entry) if entry.path().strip_prefix(base).is_ok_and(|below| glob.is_match(below)) => {
                        if entry.file_type().is_dir() {
                            walk.skip_current_dir();
                        }
                        found.push(entry.into_path());
                    }
                    Ok(_) => {}
                    // The command could open up a folder that cannot be listed now.
                    Err(error) => found.extend(error.path().filter(|path| path.exists()).map(Path::to_owned)),
                }
                if walked > MAX_WALKED {
                    return Err(self.too_wide(&format!("needs a look at more than {MAX_WALKED} files")));
                }
                if found.len() > MAX_MATCHES {
                    return Err(self.too_wide(&format!("matches more than {MAX_MATCHES} paths")));
                }
            }
        }
        Ok(found)
    }

    fn too_wide(&self, problem: &str) -> Error {
        Error::Sandbox {
            cause: format!("the Deny rule `{}` {problem}, which is past the limit", visible(self.text)),
            fix: "make the rule name a folder, or start it further down".to_owned(),
        }
    }
}

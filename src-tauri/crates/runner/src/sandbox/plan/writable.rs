//! Where a confined command may write.

use std::path::{Path, PathBuf};

use sayso_store::resolve;

use super::pattern::typed_path;
use super::{Draft, Folders, Surroundings, caches};
use crate::sandbox::confinement::Access;

/// Nearly every service has its socket in `/run`. These hold none, and programs need them.
const KEPT_IN_RUN: &[&str] = &["/run/media", "/run/current-system", "/run/opengl-driver", "/etc/resolv.conf"];

pub(super) fn draft(around: &Surroundings, line: &str) -> Draft {
    let mut draft = Draft::default();
    let home = around.paths.home();
    if !cfg!(target_os = "macos") {
        draft.access.insert("/run".into(), Access::Scratch);
        let kept = KEPT_IN_RUN.iter().map(Path::new).filter(|path| path.exists());
        let kept = kept.map(|path| if path.starts_with("/run") { path.to_owned() } else { resolve(path) });
        draft.access.extend(kept.map(|path| (path, Access::Read)));
    }
    let temporary = temporary(&around.folders);
    for folder in &temporary {
        draft.open(folder);
    }
    // A folder in temporary space that holds the home folder or the project is somebody's work.
    for work in around.trees.iter().map(PathBuf::as_path).chain([home]) {
        let top = work
            .ancestors()
            .filter(|above| above.parent().is_some_and(|up| draft.access(up) == Access::Write))
            .last();
        if let Some(top) = top {
            draft.access.entry(top.to_owned()).or_insert(Access::Read);
        }
    }
    for tree in &around.trees {
        draft.access.insert(tree.clone(), Access::Write);
    }
    for path in allowed(around) {
        draft.open(&path);
    }
    for cache in caches::for_line(&around.folders, line) {
        draft.open(&cache);
    }
    caches::cover_programs(&mut draft, home);
    draft
}

pub(super) fn allowed(around: &Surroundings) -> Vec<PathBuf> {
    let start = around.trees.first().map_or(Path::new(""), PathBuf::as_path);
    let typed = around.policy.settings().allowed_outside_paths.iter();
    let paths =
        typed.map(|typed| typed_path(typed.trim().trim_end_matches("/**"), start, around.paths.home()));
    paths.filter(|path| path.is_absolute()).collect()
}

pub(in crate::sandbox) fn temporary(moved: &Folders) -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::from("/tmp"), PathBuf::from("/var/tmp")];
    let named = moved.named("TMPDIR");
    if let Some(named) = named.filter(|path| !moved.home.starts_with(resolve(path))) {
        // macOS keeps the compilers' caches beside it.
        let caches = (cfg!(target_os = "macos") && named.ends_with("T")).then(|| named.with_file_name("C"));
        folders.extend([named].into_iter().chain(caches));
    }
    folders
}

impl Draft {
    /// Makes a place writable, unless a link that an earlier command could have made picks it.
    fn open(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        let planted = |link: &Path| {
            link.is_symlink()
                && link.parent().is_some_and(|above| self.access(&resolve(above)) == Access::Write)
        };
        if real == path || !path.ancestors().any(planted) {
            self.access.insert(real, Access::Write);
        }
    }
}

//! Where a confined command may write, and what is hidden from it as a whole.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use sayso_policy::permit::Work;
use sayso_store::resolve;

use super::{Folders, Surroundings, caches};
use crate::sandbox::confinement::{Confinement, Zone};

/// Nearly every service has its socket in `/run`. These hold none, and programs need them.
const KEPT_IN_RUN: &[&str] = &["/run/current-system", "/run/opengl-driver"];
/// PHP keeps every site's sessions in one of these, so a dev server gets an empty one of its own.
const PHP_SESSIONS: &[&str] = &["/var/lib/php/sessions", "/var/lib/php/session"];
const OTHER_DISKS: &[&str] = &["/media", "/mnt", "/Volumes"];
/// A project's neighbours in these are the system's own.
const SYSTEM_PARENTS: &[&str] =
    &["/usr", "/usr/local", "/usr/share", "/usr/lib", "/opt", "/etc", "/var", "/var/lib"];

pub(in crate::sandbox) fn temporary(moved: &Folders) -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::from("/tmp"), PathBuf::from("/var/tmp")];
    let named = moved.named("TMPDIR").filter(|path| !moved.per_user.contains(path));
    let own = named.into_iter().chain(moved.per_user.iter().cloned());
    folders.extend(own.filter(|path| !moved.home.starts_with(resolve(path))));
    folders
}

/// The folders that hold the project's neighbours, and other disks.
pub(in crate::sandbox) fn hidden_beside_home<'a>(home: &Path, roots: &'a [PathBuf]) -> Vec<&'a Path> {
    let is_own =
        |folder: &&Path| !home.starts_with(folder) && !SYSTEM_PARENTS.iter().any(|system| folder == system);
    let beside = roots.iter().filter_map(|root| root.parent()).filter(is_own);
    let disks = OTHER_DISKS
        .iter()
        .map(Path::new)
        .filter(|disks| disks.read_dir().is_ok_and(|mut all| all.next().is_some()));
    beside.chain(disks).collect()
}

/// `uvx` sets up the folder of the installed tools and locks it, though it installs nothing there. The tools stay read-only.
fn lock_of_uv(moved: &Folders) -> Option<PathBuf> {
    let tools = moved
        .named("UV_TOOL_DIR")
        .unwrap_or_else(|| moved.named_or("XDG_DATA_HOME", ".local/share").join("uv/tools"));
    std::fs::create_dir_all(&tools).ok()?;
    for (name, text) in [(".gitignore", "*"), (".lock", "")] {
        let _ = File::create_new(tools.join(name)).and_then(|mut file| file.write_all(text.as_bytes()));
    }
    Some(tools.join(".lock"))
}

impl Confinement {
    pub(super) fn find_zones(&mut self, around: &Surroundings) {
        if !around.folders.is_seatbelt {
            let runs_code = !matches!(self.permit.work, Work::Reads | Work::Edits);
            self.zones.insert("/run".into(), Zone::Scratch);
            let kept = KEPT_IN_RUN
                .iter()
                .map(PathBuf::from)
                .chain([resolve(Path::new("/etc/resolv.conf"))])
                .filter(|path| path.exists());
            self.zones.extend(kept.map(|path| (path, Zone::Shown)));
            let sessions = PHP_SESSIONS.iter().map(PathBuf::from).filter(|path| runs_code && path.is_dir());
            self.zones.extend(sessions.map(|path| (path, Zone::Scratch)));
        }
        temporary(&around.folders).iter().for_each(|folder| self.open(folder, Zone::Loose));
        let home = self.home.clone();
        // A folder in temporary space that holds the home folder or the project is somebody's work.
        for work in around.roots.iter().chain([&home]) {
            let in_temporary = |above: &&Path| above.parent().is_some_and(|up| self.zone(up) == Zone::Loose);
            if let Some(top) = work.ancestors().filter(in_temporary).last() {
                self.zones.entry(top.to_owned()).or_insert(Zone::Shown);
            }
        }
        self.zones.extend(around.roots.iter().map(|root| (root.clone(), Zone::Work)));
        for path in self.permit.allowed_paths.clone() {
            if self.zone(&resolve(&path)) != Zone::Loose {
                self.open(&path, Zone::Work);
                self.zones.retain(|inner, zone| {
                    *zone != Zone::Shown || !inner.starts_with(&path) || inner.starts_with("/run")
                });
            }
        }
        for folder in [&*home].into_iter().chain(hidden_beside_home(&home, around.roots)) {
            if self.zone(folder) == Zone::Shown && folder.parent().is_some() {
                self.zones.insert(folder.to_owned(), Zone::Hidden);
            }
        }
        caches::for_line(around, self.permit.work.builds())
            .iter()
            .for_each(|cache| self.open(cache, Zone::Loose));
        if self.permit.work != Work::Reads && home.join(".cache/uv").is_dir() {
            lock_of_uv(&around.folders).iter().for_each(|lock| self.open(lock, Zone::Loose));
        }
        self.zones.extend(caches::installed_by_npx(&home).map(|folder| (folder, Zone::Scratch)));
    }

    /// Makes a place writable, unless a link that an earlier command could have made picks it.
    fn open(&mut self, path: &Path, zone: Zone) {
        if let Some(real) = self.follow(path) {
            self.zones.insert(real, zone);
        }
    }

    /// Where an existing path leads. `None` if a link in a writable folder chooses that.
    pub(super) fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let links = path.ancestors().take_while(|_| real != path).filter(|above| above.is_symlink());
        for link in links {
            let folder = resolve(link.parent()?);
            if matches!(self.zone(&folder), Zone::Work | Zone::Loose) {
                return None;
            }
            self.links.insert(folder.join(link.file_name()?), resolve(link));
        }
        Some(real)
    }
}

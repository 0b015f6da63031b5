//! Looks for credential files and nested repositories near the top of a project and on the way to the
//! command's folder. It looks at a fixed amount, however large the project is.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::places::BUILD_OUTPUT;
use sayso_policy::secret::{holds_credentials, may_hold_credentials};
use sayso_store::RealDisk;

const MAX_FOLDERS: usize = 80;
const MAX_ENTRIES: usize = 1000;
/// Asked for by name in a folder that cannot be listed within the limit.
const LIKELY: &[&str] = &[".env", ".env.local", ".env.production", ".env.development", ".git"];

#[derive(Default)]
pub(super) struct Survey {
    pub disk: RealDisk,
    pub credentials: Vec<PathBuf>,
    pub repositories: Vec<PathBuf>,
    /// Folders that cannot be listed. The command could open one up, whatever it holds.
    pub closed: Vec<PathBuf>,
}

pub(super) fn survey(trees: &[PathBuf], roots: &[PathBuf], cwd: &Path) -> Survey {
    let on_the_way = cwd.ancestors().filter(|above| trees.iter().any(|tree| above.starts_with(tree)));
    let mut first: Vec<PathBuf> = trees.iter().cloned().chain(on_the_way.map(Path::to_owned)).collect();
    first.sort();
    first.dedup();
    first.extend(roots.iter().filter(|root| !trees.contains(root)).cloned());
    let mut queue = VecDeque::from(first.clone());
    let mut survey = Survey::default();
    let mut entries_left = MAX_ENTRIES;
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = queue.pop_front() else { break };
        let listing = (entries_left > 0).then(|| fs::read_dir(&folder));
        if matches!(listing, Some(Err(_))) {
            survey.closed.push(folder.clone());
        }
        for entry in listing.into_iter().flatten().flatten().flatten().take(entries_left) {
            entries_left -= 1;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            survey.note(&folder, &name);
            let is_own = !name.starts_with('.') && !BUILD_OUTPUT.contains(&&*name);
            if is_own && queue.len() < MAX_FOLDERS && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                queue.extend(Some(entry.path()).filter(|path| !first.contains(path)));
            }
        }
        if entries_left == 0 {
            for name in LIKELY.iter().filter(|name| folder.join(name).exists()) {
                survey.note(&folder, name);
            }
        }
    }
    survey
}

impl Survey {
    /// Adds the repositories that are, or are directly in, a folder outside the project.
    pub(super) fn look_in(&mut self, folder: &Path) {
        let folder = sayso_store::resolve(folder);
        let inside = fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
        let inside = inside
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path());
        self.repositories.extend(inside.chain([folder]).filter(|folder| folder.join(".git").exists()));
    }

    fn note(&mut self, folder: &Path, name: &str) {
        if name == ".git" {
            self.repositories.push(folder.to_owned());
        } else if may_hold_credentials(folder, name.as_ref())
            && holds_credentials(&folder.join(name), &self.disk)
        {
            self.credentials.push(folder.join(name));
        }
    }
}

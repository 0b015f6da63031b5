//! Finds what git runs or obeys later. The rest of a repository stays open, so that commits work.

use std::path::{Path, PathBuf};

use sayso_policy::permit::Why;
use sayso_policy::permit::git::{HOOKS_PATH, INCLUDES, MAX_INCLUDES, Settings};
use sayso_policy::{below_home, normalise};
use sayso_store::{read_bytes, resolve};

use super::home::names;
use crate::sandbox::confinement::{Confinement, Zone};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;
const SETTINGS: [&str; 4] = ["hooks", "config", "config.worktree", "commondir"];

pub(in crate::sandbox) fn settings(file: &Path) -> Settings {
    read_bytes(file, MAX_SETTINGS_BYTES).ok().and_then(|text| Settings::parse(&text)).unwrap_or_default()
}

impl Confinement {
    /// Gives the files that the layout must protect.
    pub(super) fn find_git(&mut self, trees: &[PathBuf], is_seatbelt: bool) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for tree in trees {
            let is_bare = || tree.join("HEAD").is_file() && tree.join("objects").is_dir();
            let Some(git) = sayso_store::git::folder(tree).or_else(|| is_bare().then(|| tree.clone())) else {
                continue;
            };
            let git = resolve(&git);
            let own = settings(&git.join("config"));
            // A `.git` file could point anywhere, so the repository has to point back.
            if self.roots.contains(tree)
                && own.values("core.worktree").any(|back| resolve(&git.join(back)) == *tree)
            {
                self.zones.insert(git.clone(), Zone::Work);
            }
            if self.zone(&git) != Zone::Work {
                continue;
            }
            if git == *tree {
                self.protected.extend(SETTINGS.map(|name| (git.join(name), (Why::GitSettings(None), false))));
            }
            // Git LFS keeps drafts here even for `git status`.
            self.zones.extend(
                Some(git.join("lfs"))
                    .filter(|lfs| lfs.is_dir() && !lfs.is_symlink())
                    .map(|lfs| (lfs, Zone::Loose)),
            );
            let named = |text: &str, from: &Path| {
                resolve(&normalise(
                    &below_home(text).map_or_else(|| from.join(text), |rest| self.home.join(rest)),
                ))
            };
            // Any of these files can name the hooks, and each can include others.
            let personal = [self.home.join(".config/git/config"), self.home.join(".gitconfig")];
            let mut files = vec![git.join("config"), git.join("config.worktree"), "/etc/gitconfig".into()];
            files.extend(personal);
            let (mut hooks, mut obeyed) = (vec![resolve(&git.join("hooks"))], Vec::new());
            while let Some(file) = files.pop().filter(|_| obeyed.len() < MAX_INCLUDES) {
                let read = settings(&file);
                hooks.extend(read.values(HOOKS_PATH).map(|folder| named(folder, tree)));
                let included = read.values(INCLUDES).map(|name| named(name, file.parent().unwrap_or(&git)));
                for other in included {
                    if !obeyed.contains(&other) {
                        obeyed.push(other.clone());
                        files.push(other);
                    }
                }
            }
            self.hide_secrets_in(&obeyed, is_seatbelt);
            hooks.retain(|folder| folder != tree);
            // `.git/hooks/pre-commit` is often a link to a script in the project.
            let links = hooks.iter().flat_map(|folder| names(folder)).map(|hook| hook.path());
            let links = links.chain(SETTINGS.map(|name| git.join(name))).filter(|path| path.is_symlink());
            obeyed.extend(links.map(|link| resolve(&link)));
            obeyed.extend(hooks.into_iter().filter(|folder| *folder != git.join("hooks")));
            obeyed.retain(|path| !path.starts_with("/dev") && !tree.starts_with(path));
            self.git_logins
                .extend(own.values("remote.*url submodule.*.url http*.extraheader").map(str::to_owned));
            self.protected.extend(obeyed.into_iter().map(|path| (path, (Why::RunsLater, false))));
            found.extend(SETTINGS.map(|name| git.join(name)));
            found.extend(names(&git.join("worktrees")).map(|record| record.path().join("commondir")));
            found.extend(Some(tree.join(".git")).filter(|pointer| pointer.is_file()));
            // A mount of its own would keep git from moving a nested repository.
            self.pinned.extend(Some(git).filter(|git| self.roots.contains(tree) && git.ends_with(".git")));
        }
        found
    }

    /// People keep their tokens in a file that `~/.gitconfig` includes. Seatbelt could only hide it, and git would stop.
    fn hide_secrets_in(&mut self, included: &[PathBuf], is_seatbelt: bool) {
        for file in included {
            if self.zone(file) != Zone::Shown || self.copyable.contains(file) {
                continue;
            }
            match is_seatbelt {
                true => self.other_masked.push(file.clone()),
                false => self.show_copy(file.clone()),
            }
        }
    }
}

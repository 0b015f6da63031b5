//! Finds what git runs or obeys later. The rest of a repository stays open, so that commits work.

use std::path::{Path, PathBuf};

use sayso_policy::permit::Why;
use sayso_policy::permit::git::{HOOKS_PATH, INCLUDES, MAX_INCLUDES, Settings};
use sayso_policy::{below_home, normalise};
use sayso_store::{read_bytes, resolve};

use super::Folders;
use super::home::names;
use crate::sandbox::confinement::{Confinement, Zone};

const MAX_SETTINGS_BYTES: u64 = 1 << 20;
const FILES_TO_READ: &str = "core.excludesfile core.attributesfile commit.template mailmap.file diff.orderfile \
    blame.ignorerevsfile gpg.ssh.allowedsignersfile";
const SETTINGS: [&str; 4] = ["hooks", "config", "config.worktree", "commondir"];

pub(in crate::sandbox) fn settings(file: &Path) -> Settings {
    read_bytes(file, MAX_SETTINGS_BYTES).ok().and_then(|text| Settings::parse(&text)).unwrap_or_default()
}

/// What git's settings name, as they write it.
#[derive(Default)]
struct Named {
    hooks: Vec<PathBuf>,
    included: Vec<PathBuf>,
    read: Vec<PathBuf>,
}

impl Named {
    /// Any of `files` can include others. Other relative paths start at `tree`.
    fn by(mut files: Vec<PathBuf>, tree: &Path, home: &Path) -> Self {
        let path = |text: &str, from: &Path| {
            normalise(&below_home(text).map_or_else(|| from.join(text), |rest| home.join(rest)))
        };
        let mut named = Self::default();
        while let Some(file) = files.pop().filter(|_| named.included.len() < MAX_INCLUDES) {
            let read = settings(&file);
            named.hooks.extend(read.values(HOOKS_PATH).map(|folder| path(folder, tree)));
            named
                .hooks
                .extend(read.values("init.templatedir").map(|folder| path(folder, tree).join("hooks")));
            named.read.extend(read.values(FILES_TO_READ).map(|name| path(name, tree)));
            for other in read.values(INCLUDES).map(|name| path(name, file.parent().unwrap_or(tree))) {
                if !named.included.contains(&other) {
                    named.included.push(other.clone());
                    files.push(other);
                }
            }
        }
        named
    }
}

fn is_hook(name: &str) -> bool {
    ["pre-", "post-", "prepare-", "commit-msg", "applypatch-msg", "reference-transaction"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// Where a link leads in one step.
fn target(link: &Path) -> Option<PathBuf> {
    Some(normalise(&resolve(link.parent()?).join(link.read_link().ok()?)))
}

impl Confinement {
    /// Gives the files that the layout must protect.
    pub(super) fn find_git(&mut self, trees: &[PathBuf], folders: &Folders) -> Vec<PathBuf> {
        let (mut found, is_seatbelt) = (Vec::new(), folders.is_seatbelt);
        let personal = [
            folders.named("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()),
            folders.named_or("XDG_CONFIG_HOME", ".config").join("git/config"),
            folders.named_or("GIT_CONFIG_GLOBAL", ".gitconfig"),
        ];
        // The command may make a repository.
        if !self.roots.iter().any(|root| trees.contains(root)) {
            let named = Named::by(personal.to_vec(), Path::new("/dev/null"), &self.home);
            self.show_named(&named);
            self.hide_secrets_in(
                &named.included.iter().map(|file| resolve(file)).collect::<Vec<_>>(),
                is_seatbelt,
            );
        }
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
            let mut files = vec![git.join("config"), git.join("config.worktree")];
            files.extend(personal.clone());
            let mut named = Named::by(files, tree, &self.home);
            named.hooks.push(git.join("hooks"));
            // A script could have unpacked any other repository, with settings of its choice.
            if self.roots.contains(tree) {
                self.show_named(&named);
            }
            let real = |paths: &[PathBuf]| paths.iter().map(|path| resolve(path)).collect::<Vec<_>>();
            let (mut hooks, mut obeyed) = (real(&named.hooks), real(&named.included));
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

    /// Git takes a hidden file for a missing one, and would skip a hook or commit an ignored file without a word.
    fn show_named(&mut self, named: &Named) {
        for folder in &named.hooks {
            // A folder that only happens to be named here has no hook in it.
            if names(folder).any(|hook| hook.file_name().to_str().is_some_and(is_hook)) {
                // A link in the project is otherwise not followed, but no command can change this one.
                target(folder).iter().for_each(|target| self.show_linked(target, |_| true));
                self.show_linked(folder, |_| true);
            }
            let links = names(folder).filter(|hook| hook.file_type().is_ok_and(|kind| kind.is_symlink()));
            links
                .filter_map(|hook| target(&hook.path()))
                .for_each(|file| self.show_linked(&file, Path::is_file));
        }
        named.included.iter().chain(&named.read).for_each(|file| self.show_linked(file, Path::is_file));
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

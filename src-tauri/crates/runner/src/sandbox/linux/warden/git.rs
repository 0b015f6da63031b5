//! What git may do that other programs may not, and the changes to its settings that anyone may make.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat, openat2};
use sayso_policy::Disk;
use sayso_policy::permit::git::{HOOKS_PATH, Settings};
use sayso_policy::permit::{Change, Why, Work};

use super::calls::Caller;
use super::paths::Found;
use super::{Reply, Warden};
use crate::sandbox::confinement::{Access, Use};
use crate::sandbox::plan::git::settings;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// Between git and its editor there may be a shell and a script.
const MAX_PARENTS: usize = 6;
const WORK_TREE: &str = "core.worktree";
const HOOK_MANAGERS: [&str; 3] = ["husky", "lefthook", "simple-git-hooks"];

const LFS_HOOKS: [&str; 4] = ["pre-push", "post-checkout", "post-commit", "post-merge"];

/// Word for word as Git LFS 3 writes it, or it would not know the hook for its own.
fn lfs_hook(name: &str) -> String {
    format!(
        "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || {{ echo >&2 \"\\nThis repository is configured for Git LFS but \
         'git-lfs' was not found on your path. If you no longer wish to use Git LFS, remove this hook by deleting \
         '.git/hooks/{name}'.\\n\"; exit 2; }}\ngit lfs {name} \"$@\"\n"
    )
}

fn in_git_folder(path: &Path) -> bool {
    path.iter().any(|name| name == ".git")
}

/// The command could put a link on the way while the warden acts for it.
pub(super) fn open_with_no_link(path: &Path) -> io::Result<OwnedFd> {
    Ok(openat2(CWD, path, OFlags::CLOEXEC | OFlags::NONBLOCK, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

impl Warden {
    pub(super) fn is_git(&self, caller: &Caller) -> bool {
        self.is_installed(caller, "git")
    }

    /// The caller, then the nearest of the processes that have started it.
    pub(super) fn with_parents(&self, caller: &Caller) -> impl Iterator<Item = Caller> {
        let parent = |child: &Caller| {
            let status = self.text_of(child, "status")?;
            let pid = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()?;
            Some(Caller(libc::seccomp_notif { pid, ..child.0 }))
        };
        std::iter::successors(Some(*caller), parent).take(MAX_PARENTS)
    }

    /// Whether the caller is the program `name`, from a place that the command cannot change.
    fn is_installed(&self, caller: &Caller, name: &str) -> bool {
        let program = self.link_of(caller, Path::new("exe"));
        program.is_some_and(|program| {
            program.ends_with(name) && self.confinement().access(&program) != Access::Write
        })
    }

    /// Git would take a tracked file that it cannot read for changed.
    pub(super) fn git_may_read(&self, caller: &Caller, path: &Path, why: &Why) -> bool {
        let (confinement, disk) = (self.confinement(), &self.confinement().disk);
        let is_tracked = || {
            disk.tracked_as(path).is_some() || disk.tracked_in(path).is_some_and(|files| !files.is_empty())
        };
        matches!(why, Why::Credential | Why::Rule(_))
            && (in_git_folder(path) || (confinement.permit.git.reads && is_tracked()))
            && self.is_git(caller)
    }

    /// A merge or a switch must bring every file, or none.
    pub(super) fn git_may_change(&self, caller: &Caller, path: &Path, change: Change, why: &Why) -> bool {
        let confinement = self.confinement();
        let is_gits_to_change = match why {
            Why::RunsLater | Why::Rule(_) => true,
            Why::Credential => change == Change::Remove || confinement.disk.tracked_as(path).is_some(),
            Why::GitSettings(_) => change == Change::Remove && path.iter().any(|name| name == "worktrees"),
            Why::Filtered | Why::Sayso | Why::Socket | Why::Outside | Why::OnlyReads => false,
        };
        confinement.permit.git.writes
            && is_gits_to_change
            && confinement.in_project(path)
            && self.is_git(caller)
    }

    /// A script could have made the commit that it checks out, so its git asks. Refused, git would go on without the file.
    pub(super) fn scripted_git_may_change(&self, caller: &Caller, path: &Path) -> bool {
        let confinement = self.confinement();
        let below_root = confinement
            .roots
            .iter()
            .filter_map(|root| path.strip_prefix(root).ok())
            .min_by_key(|rest| rest.as_os_str().len());
        let is_allowed = confinement.permit.work != Work::Reads
            && !in_git_folder(path)
            && self.is_git(caller)
            && below_root.is_some_and(|file| self.services.may_script_git(file));
        if is_allowed {
            self.setting.covers.lift_read_only(path, self.confinement());
        }
        is_allowed
    }

    /// A build may run the install itself, as `make setup` does. Then only the hook manager gets to ask.
    fn installs_hooks(&self, caller: &Caller) -> bool {
        let confinement = self.confinement();
        let has_manager = |root: &PathBuf| {
            HOOK_MANAGERS.iter().any(|name| root.join("node_modules/.bin").join(name).exists())
        };
        let is_manager = |process: Caller| {
            let line = self.text_of(&process, "cmdline").unwrap_or_default();
            let mut words = line.split('\0').take(2).map(Path::new);
            // Husky's manual has people wrap it in `.husky/install.mjs`.
            words.any(|word| {
                word.with_extension("").ends_with(".husky/install")
                    || (word.iter().any(|name| name == "node_modules")
                        && word.iter().any(|name| HOOK_MANAGERS.iter().any(|own| name == *own)))
            })
        };
        let work = confinement.permit.work;
        let is_allowed = ((work == Work::Installs && confinement.roots.iter().any(has_manager))
            || (work.builds() && self.with_parents(caller).any(is_manager)))
            && self.services.may_install_hooks();
        for root in confinement.roots.iter().filter(|_| is_allowed) {
            [".husky/_", ".git/hooks"]
                .iter()
                .for_each(|hooks| self.setting.covers.lift_read_only(&root.join(hooks), self.confinement()));
        }
        is_allowed
    }

    pub(super) fn may_install_hook(&self, caller: &Caller, path: &Path) -> bool {
        let is_hook = path.iter().any(|name| name == ".husky")
            || path.parent().is_some_and(|folder| folder.ends_with(".git/hooks"));
        let is_allowed = is_hook && self.confinement().in_project(path) && self.installs_hooks(caller);
        if is_allowed {
            self.setting.covers.lift_read_only(path, self.confinement());
        }
        is_allowed
    }

    /// Git LFS adds its hooks whenever it runs, and without them a push leaves the large files behind. A script could
    /// steer what it writes, so the warden saves the usual text and throws that away. `None` for any other write.
    pub(super) fn save_lfs_hook(&self, caller: &Caller, found: &Found) -> Option<Reply> {
        let name = LFS_HOOKS.into_iter().find(|name| found.path.ends_with(name))?;
        let (confinement, text) = (self.confinement(), lfs_hook(name));
        let is_hook = found.path.parent()?.ends_with("hooks")
            && confinement.in_project(&found.path)
            && self.closed_to(&found.path, Use::Change(Change::Write)) == Some(Why::GitSettings(None));
        (is_hook && self.is_installed(caller, "git-lfs")).then_some(())?;
        if found.exists {
            // Another version would put its own wording there.
            (confinement.disk.text(&found.path)? == text).then_some(())?;
        } else if confinement.permit.work != Work::Reads {
            let folder = found.path.parent()?.to_owned();
            let save = move || {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let hook = openat(open_with_no_link(&folder)?, name, flags, Mode::from_raw_mode(0o755))?;
                File::from(hook).write_all(text.as_bytes())
            };
            self.setting.outside.run(save).ok()?;
        }
        Some(Reply::File(File::options().write(true).open("/dev/null").ok()?.into()))
    }

    /// Whether `file` is a submodule's settings, and they put its work tree nowhere but in the project.
    fn keeps_submodule_inside(&self, file: &Path, settings: &Settings) -> bool {
        let is_inside = |tree: &str| {
            let tree = sayso_store::resolve(&sayso_policy::normalise(&file.with_file_name(tree)));
            self.confinement().in_project(&tree) && !in_git_folder(&tree)
        };
        file.ancestors().any(|above| above.ends_with(".git/modules"))
            && settings.values(WORK_TREE).all(is_inside)
    }

    fn is_git_settings(&self, path: &Path) -> bool {
        (path.ends_with("config") || path.ends_with("config.worktree"))
            && self.closed_to(path, Use::Change(Change::Write)) == Some(Why::GitSettings(None))
    }

    /// `git init` flips a bit of this file's mode, and would turn `core.fileMode` off if that failed.
    pub(super) fn try_git_mode(&self, path: &Path, mode: u32) -> Option<Reply> {
        let present = path.metadata().ok().filter(|_| self.is_git_settings(path))?.permissions().mode();
        let (file, permissions) = (path.to_owned(), Permissions::from_mode(mode));
        let flip = move || File::from(open_with_no_link(&file)?).set_permissions(permissions);
        ((present ^ mode) & 0o7677 == 0).then(|| self.setting.outside.run(flip).into())
    }

    /// Git saves its settings by renaming `config.lock`. If no key changes that may not, the warden saves that text
    /// itself, as the command could still write to the file that it made. `None` for any other rename.
    pub(super) fn save_git_settings(&self, caller: &Caller, from: &Found, to: &Found) -> Option<Reply> {
        if from.path != to.path.with_added_extension("lock") || !self.is_git_settings(&to.path) {
            return None;
        }
        let text = sayso_store::read_bytes(&from.path, MAX_SETTINGS_BYTES).ok()?;
        let (before, after) = (settings(&to.path), Settings::parse(&text)?);
        let mut git = self.confinement().permit.git.clone();
        // A switch or a reset that brings or removes a submodule changes this key.
        if git.writes && self.keeps_submodule_inside(&to.path, &after) {
            git.keys.push(WORK_TREE.to_owned());
        }
        if git.forbidden_change(&before, &after).as_deref() == Some(HOOKS_PATH) && self.installs_hooks(caller)
        {
            git.keys.push(HOOKS_PATH.to_owned());
        }
        if let Some(key) = git.forbidden_change(&before, &after) {
            return Some(self.refuse(to, true, Why::GitSettings(Some(key))));
        }
        let (lock, file, permissions) =
            (from.path.clone(), to.path.clone(), from.path.metadata().ok()?.permissions());
        let saved = self.setting.outside.run(move || {
            let folder = open_with_no_link(file.parent().unwrap_or(&file))?;
            let inside = |path: &Path| {
                PathBuf::from(format!("/proc/self/fd/{}", folder.as_raw_fd()))
                    .join(path.file_name().unwrap_or_default())
            };
            fs::remove_file(inside(&lock))?;
            let mut draft = File::create_new(inside(&lock))?;
            draft.write_all(&text)?;
            draft.set_permissions(permissions)?;
            fs::rename(inside(&lock), inside(&file))
        });
        self.setting.covers.restore();
        Some(saved.into())
    }
}

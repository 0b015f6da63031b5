//! What the warden says to a call that names a file.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use rustix::fs::RenameFlags;
use rustix::io::Errno;
use sayso_policy::permit::{Block, Change, Why, Work};
use sayso_policy::places::BUILD_OUTPUT;
use sayso_policy::secret::is_env_file;

use super::calls::{Caller, FileWish, Made, Named};
use super::paths::Found;
use super::{Reply, Warden};
use crate::sandbox::confinement::{Access, Known, Use, Zone};
use crate::sandbox::note;
use crate::sandbox::places::inside;

/// `Err` is the reply, unless the call is to go on.
type Checked = Result<(), Reply>;

impl Warden {
    fn made(&self) -> MutexGuard<'_, std::collections::HashSet<std::path::PathBuf>> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_new(&self, path: &Path) -> bool {
        let made = self.made();
        !made.is_empty() && path.ancestors().any(|above| made.contains(above))
    }

    fn is_credential(&self, path: &Path) -> bool {
        let confinement = self.confinement();
        confinement.fence.may_be_credential(path)
            && !self.made().contains(path)
            && (self.setting.covers.is_stand_in(path) || confinement.is_credential(path))
    }

    pub(super) fn closed_to(&self, path: &Path, what: Use) -> Option<Why> {
        let known = Known { is_credential: self.is_credential(path), is_new: &|path| self.is_new(path) };
        self.confinement().closed_to(path, what, &known)
    }

    pub(super) fn file(&self, caller: &Caller, wish: &FileWish) -> Reply {
        let find = |named: &Named| {
            self.find(caller, named)
                .filter(|found| !["/dev", "/proc"].iter().any(|own| found.path.starts_with(own)))
        };
        let checked = || match wish {
            FileWish::Open { path, reads, writes, updates, creates, only_new } => {
                if path.text == Path::new(crate::exits::CAME_BACK) {
                    self.renew();
                }
                let found = find(path).ok_or(Reply::Proceed)?;
                if let Some(reply) = writes.then(|| self.save_lfs_hook(caller, &found)).flatten() {
                    return Err(reply);
                }
                if let Some(file) = updates.then(|| self.only_to_read(caller, &found)).flatten() {
                    return Err(Reply::File(file));
                }
                match (found.exists, creates) {
                    (true, _) if *only_new => Ok(()),
                    (false, true) => self.create(caller, &found, Made::Node),
                    (false, false) => self.read(caller, &found),
                    (true, _) if *writes => self
                        .change(caller, &found, Change::Write)
                        .and_then(|()| if *reads { self.read(caller, &found) } else { Ok(()) }),
                    (true, _) => self.read(caller, &found),
                }
            }
            FileWish::Enter(path) => {
                let found = find(path).ok_or(Reply::Proceed)?;
                if !found.exists {
                    return self.read(caller, &found);
                }
                let seeks_ports = found.path.ends_with("bin/lsof") || found.path.ends_with("bin/fuser");
                if seeks_ports && !self.confinement().permit.seeks_processes {
                    self.services.seeks_unaided();
                }
                Ok(())
            }
            FileWish::SetMode(path, mode) => {
                let found = find(path).filter(|found| found.exists).ok_or(Reply::Proceed)?;
                // `chmod -R u+w .` comes by every protected file, and changes none.
                let is_same =
                    found.path.metadata().is_ok_and(|present| (present.mode() ^ mode) & 0o7777 == 0);
                if is_same && self.confinement().in_project(&found.path) {
                    return Err(Reply::Done);
                }
                self.try_git_mode(&found.path, *mode)
                    .map_or_else(|| self.change(caller, &found, Change::Write), Err)
            }
            FileWish::Truncate(path) => self.change(
                caller,
                &find(path).filter(|found| found.exists).ok_or(Reply::Proceed)?,
                Change::Write,
            ),
            FileWish::Make(path, made) => {
                self.create(caller, &find(path).filter(|found| !found.exists).ok_or(Reply::Proceed)?, *made)
            }
            FileWish::Remove(path) => {
                self.remove(caller, &find(path).filter(|found| found.exists).ok_or(Reply::Proceed)?)
            }
            FileWish::Link { from, to } => {
                let from = find(from).filter(|found| found.exists);
                // Through a second name it could be read and written.
                let source =
                    from.as_ref().filter(|from| self.confinement().access(&from.path) == Access::Write);
                source.map_or(Ok(()), |from| self.change(caller, from, Change::Write))?;
                let made =
                    if from.is_some_and(|from| from.path.is_symlink()) { Made::Link } else { Made::Node };
                self.create(caller, &find(to).filter(|found| !found.exists).ok_or(Reply::Proceed)?, made)
            }
            FileWish::Rename { from, to, flags } => {
                let (from, to) =
                    find(from).filter(|found| found.exists).zip(find(to)).ok_or(Reply::Proceed)?;
                // `mv FILE FOLDER` tries this first.
                if to.exists && flags.contains(RenameFlags::NOREPLACE) {
                    return Err(Reply::Fail(Errno::EXIST));
                }
                self.rename(caller, &from, &to)?;
                if flags.contains(RenameFlags::EXCHANGE) {
                    self.rename(caller, &to, &from)?;
                }
                self.move_between_mounts(&from.path, &to.path, *flags).map_or(Ok(()), Err)
            }
        };
        checked().err().unwrap_or(Reply::Proceed)
    }

    pub(super) fn refuse(&self, found: &Found, writes: bool, why: Why) -> Reply {
        // No rule would open it, so the sandbox is not the cause.
        if why != Why::Socket && self.is_refused_outside_too(&found.path, writes) {
            return Reply::Fail(Errno::ACCESS);
        }
        let errno =
            if writes && matches!(why, Why::Outside | Why::OnlyReads) { Errno::ROFS } else { Errno::ACCESS };
        self.services.blocked(Block { path: found.path.clone(), writes, why });
        Reply::Fail(errno)
    }

    fn read(&self, caller: &Caller, found: &Found) -> Checked {
        let (confinement, path) = (self.confinement(), found.path.as_path());
        if confinement.copies.contains_key(path) {
            self.services.blocked(Block { path: path.to_owned(), writes: false, why: Why::Filtered });
            return Ok(());
        }
        if !found.exists {
            // The command is told that it is missing, and the agent that it is hidden.
            let is_hidden = confinement.access(path) == Access::Hidden && self.is_outside_too(path);
            let why = is_hidden.then(|| self.closed_to(path, Use::Read)).flatten();
            why.into_iter()
                .for_each(|why| self.services.blocked(Block { path: path.to_owned(), writes: false, why }));
            return Ok(());
        }
        for login in note::logins_used_by(path).map(|login| confinement.home.join(login)) {
            if confinement.access(&login) == Access::Hidden && self.is_outside_too(&login) {
                self.services.may_have_blocked(Block { path: login, writes: false, why: Why::Credential });
            }
        }
        let is_unchecked = || {
            self.text_of(caller, "comm").is_some_and(|name| {
                confinement.permit.unchecked.iter().any(|own| own.starts_with(name.trim_end()))
            })
        };
        let is_listed = confinement.env_files.iter().any(|file| file == path);
        let Some(why) = self.closed_to(path, Use::Read) else {
            // An env file outside the project is mounted for the whole line, though only its build may read it.
            if is_listed
                && confinement.permit.for_builds.iter().any(|own| own == path)
                && (is_unchecked() || self.is_git(caller))
            {
                return Err(self.refuse(found, false, Why::Credential));
            }
            // A rule may open one that was not found before the start.
            if !is_listed && self.is_credential(path) && !confinement.permit.names_to_read(path) {
                self.services.mask_file(path);
            }
            return Ok(());
        };
        let leads_on = || inside(&confinement.places, path).any(|(_, access)| *access != Access::Hidden);
        // The shell lists the folder to match a glob such as that of an approved `mv ~/Downloads/*.png .`.
        let holds_approved = || confinement.places.get(path) == Some(&Access::Write) && path.is_dir();
        // A glob such as `../*/` finds only the project, and the line would go on as if that were all.
        let is_glob = || {
            let is_usual =
                |place: &Path| confinement.in_project(place) || confinement.zones.contains_key(place);
            self.text_of(caller, "comm")
                .is_some_and(|name| matches!(name.trim_end(), "bash" | "zsh" | "sh" | "dash"))
                && inside(&confinement.places, path)
                    .all(|(place, access)| *access == Access::Hidden || is_usual(place))
        };
        if why == Why::Outside && !found.is_held && leads_on() && is_glob() {
            self.services.blocked(Block { path: path.to_owned(), writes: false, why: Why::Outside });
        }
        if (why == Why::Outside && (found.is_held || leads_on() || holds_approved()))
            || self.git_may_read(caller, path, &why)
        {
            return Ok(());
        }
        let is_settings = is_listed || path.file_name().is_some_and(is_env_file);
        let may_ask = confinement.permit.work.builds()
            && confinement.in_project(path)
            && !is_unchecked()
            && !self.is_git(caller);
        if why == Why::Credential
            && may_ask
            && self.services.masks_later
            && (is_settings || confinement.is_tls_key(path))
        {
            let found = Found { path: path.to_owned(), ..*found };
            // These stop if the file that they open is not the one that they looked at a moment before.
            let compares =
                self.text_of(caller, "comm").is_some_and(|name| matches!(name.trim_end(), "cp" | "install"));
            return Err(Reply::Later(Box::new(move |warden, _| {
                let is_allowed = if is_settings {
                    warden.services.may_read_env_files()
                } else {
                    warden.services.may_read_key(&found.path)
                };
                if !is_allowed {
                    return warden.refuse(&found, false, why);
                }
                let copy =
                    compares.then(|| warden.setting.covers.lift_into_stand_in(&found.path).ok()).flatten();
                warden.setting.covers.lift(&found.path);
                warden.services.mask_file(&found.path);
                copy.map_or(Reply::Proceed, |copy| Reply::File(copy.into()))
            })));
        }
        let refusal = self.refuse(found, false, why);
        // A search goes on past the file, and ends as it would have if the file held no match.
        let is_search =
            confinement.permit.searches && confinement.permit.work == Work::Reads && path.is_file();
        Err(is_search
            .then(|| File::open("/dev/null").ok())
            .flatten()
            .map_or(refusal, |empty| Reply::File(empty.into())))
    }

    /// A fixer such as pre-commit's opens every file for an update, and writes to few. It gets a protected one to read.
    fn only_to_read(&self, caller: &Caller, found: &Found) -> Option<OwnedFd> {
        let (confinement, path) = (self.confinement(), found.path.as_path());
        let why = self.closed_to(path, Use::Change(Change::Write))?;
        let is_plain = matches!(why, Why::RunsLater | Why::Rule(_))
            && confinement.in_project(path)
            && !path.iter().any(|name| name == ".git")
            && path.is_file()
            && self.closed_to(path, Use::Read).is_none()
            && !self.is_git(caller);
        is_plain.then_some(())?;
        let file = super::git::open_with_no_link(path).ok()?;
        self.services.may_have_blocked(Block { path: path.to_owned(), writes: true, why });
        Some(file)
    }

    fn script_may_change(&self, caller: &Caller, path: &Path) -> bool {
        let confinement = self.confinement();
        // A formatter comes to an agent's skills and commands.
        let is_prose = || path.extension().is_some_and(|ending| ending == "md") && path.is_file();
        let is_allowed = confinement.permit.work != Work::Reads
            && confinement.in_project(path)
            && (confinement.fence.is_tools_own(path) || is_prose())
            && !self.is_git(caller)
            && self.services.may_change(path);
        if is_allowed {
            self.setting.covers.lift_read_only(path, self.confinement());
        }
        is_allowed
    }

    fn change(&self, caller: &Caller, found: &Found, change: Change) -> Checked {
        match self.closed_to(&found.path, Use::Change(change)) {
            None => Ok(()),
            // The mount that it was opened through decides.
            Some(Why::Outside | Why::OnlyReads) if found.is_held => Ok(()),
            Some(why) if self.git_may_change(caller, &found.path, change, &why) => Ok(()),
            Some(Why::RunsLater | Why::GitSettings(_)) if self.may_install_hook(caller, &found.path) => {
                Ok(())
            }
            Some(Why::RunsLater) if self.scripted_git_may_change(caller, &found.path) => Ok(()),
            Some(Why::RunsLater) if self.may_edit_rebase(caller, &found.path) => Ok(()),
            Some(Why::RunsLater) if self.script_may_change(caller, &found.path) => Ok(()),
            Some(why) => Err(self.refuse(found, true, why)),
        }
    }

    fn create(&self, caller: &Caller, found: &Found, made: Made) -> Checked {
        let (confinement, path) = (self.confinement(), found.path.as_path());
        // The kernel will say that its folder is missing, and the program may then try to make that.
        if let Some(folder) =
            path.parent().filter(|folder| confinement.access(folder) != Access::Hidden && !folder.exists())
        {
            // A server would keep its socket in a folder such as `/run/postgresql`.
            if made == Made::Node && folder.starts_with("/run") && self.is_outside_too(folder) {
                self.refuse(found, true, Why::Outside);
            }
            return Ok(());
        }
        self.change(caller, found, if made == Made::Folder { Change::MakeFolder } else { Change::Write })?;
        let is_guarded =
            confinement.zone(path) == Zone::Work && !path.parent().is_some_and(|folder| self.is_new(folder));
        if made == Made::Link
            && is_guarded
            && confinement.fence.is_on_the_way(path)
            && !self.git_may_change(caller, path, Change::Write, &Why::RunsLater)
        {
            return Err(self.refuse(found, true, Why::RunsLater));
        }
        let is_draft = path.parent().is_some_and(|folder| confinement.drafts.contains_key(folder));
        if (made == Made::Folder && !self.is_new(path))
            || is_draft
            || confinement.fence.may_be_credential(path)
        {
            self.made().insert(path.to_owned());
        }
        Ok(())
    }

    fn remove(&self, caller: &Caller, found: &Found) -> Checked {
        self.change(caller, found, Change::Remove)?;
        // A mount point cannot be removed from inside.
        self.setting.covers.lift(&found.path);
        if self.confinement().roots.iter().skip(1).any(|tree| *tree == found.path) && self.is_git(caller) {
            let tree = found.path.clone();
            return Err(self.setting.outside.run(|| std::fs::remove_dir(tree)).into());
        }
        Ok(())
    }

    fn rename(&self, caller: &Caller, from: &Found, to: &Found) -> Checked {
        if let Some(reply) = self.save_git_settings(caller, from, to) {
            return Err(reply);
        }
        if self.adds_no_command_to_rebase(from, to) {
            return Ok(());
        }
        let kind = from.path.symlink_metadata().map_err(|_| Reply::Proceed)?.file_type();
        // A credential may be deleted with the build folder that it is in, but not be given another name.
        self.change(
            caller,
            from,
            if self.confinement().fence.removes(&from.path) { Change::Remove } else { Change::Write },
        )?;
        if kind.is_dir() {
            self.move_folder(caller, from, to)?;
        }
        if to.exists {
            self.change(caller, to, Change::Write)?;
        }
        let (is_own, was_new) = (!to.exists && !self.is_credential(&from.path), self.is_new(&from.path));
        if kind.is_symlink() || !to.exists {
            self.create(
                caller,
                to,
                if kind.is_symlink() {
                    Made::Link
                } else if kind.is_dir() {
                    Made::Folder
                } else {
                    Made::Node
                },
            )?;
        }
        if !is_own || (kind.is_dir() && !was_new) {
            self.made().retain(|made| to.exists || *made != to.path);
        }
        Ok(())
    }

    /// Nothing in a folder may lose its protection by the move, or land where it would be protected.
    fn move_folder(&self, caller: &Caller, from: &Found, to: &Found) -> Checked {
        let confinement = self.confinement();
        let is_output = |path: &Path| {
            path.iter().any(|name| BUILD_OUTPUT.iter().any(|output| name == OsStr::new(output)))
        };
        let is_loose = |path: &Path| is_output(path) || confinement.zone(path) == Zone::Loose;
        let has_rules = confinement.fence.denied().any(|(base, has_glob)| {
            [from, to]
                .iter()
                .any(|end| base.starts_with(&end.path) || (has_glob && end.path.starts_with(base)))
        });
        if is_loose(&from.path) && is_loose(&to.path) && !has_rules {
            return Ok(());
        }
        let is_approved = confinement.fence.removes(&from.path);
        for entry in walkdir::WalkDir::new(&from.path)
            .min_depth(1)
            .into_iter()
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
        {
            let old = Found { path: entry.path().to_owned(), exists: true, is_held: false };
            let new =
                Found { path: to.path.join(old.path.strip_prefix(&from.path).unwrap_or(&old.path)), ..old };
            let is_own = self.made().remove(&old.path);
            self.made().extend(is_own.then(|| new.path.clone()));
            let stays_hidden =
                || confinement.fence.is_named_like_credential(&new.path) && !is_loose(&new.path);
            match self
                .closed_to(&old.path, Use::Change(if is_approved { Change::Remove } else { Change::Write }))
            {
                Some(Why::Credential) if is_own || stays_hidden() => {}
                Some(_) => self.change(caller, &old, Change::Write)?,
                None => {}
            }
            // A folder that gets a new name is the command's own from there down.
            let is_new = |path: &Path| {
                path.starts_with(&to.path) && !to.exists && !confinement.fence.is_on_the_way(&to.path)
            };
            let landed = confinement.closed_to(
                &new.path,
                Use::Change(Change::Write),
                &Known { is_credential: false, is_new: &is_new },
            );
            if landed.is_some() {
                self.change(caller, &new, Change::Write)?;
            }
        }
        Ok(())
    }
}

//! Lays out the places that a mount or a Seatbelt rule can hold from the start.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use sayso_policy::permit::{Change, Opened, OpenedFor, Ruling, Why, Work};
use sayso_policy::secret::{is_env_file, is_tool_settings};
use sayso_policy::{Disk, normalise};
use sayso_store::resolve;

use super::Surroundings;
use super::home::names;
use crate::sandbox::confinement::{Access, Confinement, Known, Use, Zone};
use crate::sandbox::linked::leads_to_env_file;
use crate::sandbox::places::{inside, nearest};

const MAX_TLS_KEYS: usize = 32;

impl Confinement {
    /// What a link such as `.env` leads to is an env file too, wherever it is and whatever it is called.
    pub(super) fn follow_links(&mut self, links: &[PathBuf]) {
        for link in links {
            let Some(real) = link.canonicalize().ok().filter(|_| self.in_project(link)) else { continue };
            let is_env = if self.in_project(&real) {
                link.file_name().is_some_and(is_env_file)
                    && real.is_file()
                    && self.is_credential(link)
                    && !self.is_credential(&real)
                    && self.disk.tracked_as(&real).is_none()
            } else {
                // It may get there by way of another link, in a folder that is hidden.
                if let Some((folder, next)) = link.parent().zip(link.read_link().ok()) {
                    self.follow(&normalise(&folder.join(next)));
                }
                leads_to_env_file(link, &real, &self.fence, &self.disk)
            };
            if is_env {
                if !self.is_credential(&real) {
                    self.protected.insert(real.clone(), (Why::Credential, true));
                }
                self.env_files.extend((!self.permit.names_to_read(&real)).then_some(real));
            }
        }
    }

    /// `suspects` are the paths that may need more protection than the place that they are in has.
    pub(super) fn lay_out(&mut self, around: &Surroundings, mut suspects: Vec<PathBuf>, trees: &[PathBuf]) {
        let by_name = around.folders.is_seatbelt;
        let openings: Vec<(Opened, bool)> = self.fence.openings().collect();
        let found = suspects
            .iter()
            .chain(openings.iter().map(|(opened, _)| &opened.path).filter(|path| !is_tool_settings(path)))
            .filter(|path| self.in_project(path) && !path.is_symlink() && self.is_credential(path));
        for file in found.cloned().collect::<BTreeSet<_>>() {
            // A rule that opens one does not take its mask off.
            let is_masked = !self.permit.names_to_read(&file);
            if is_tool_settings(&file) && !by_name {
                self.show_copy(file);
            } else if is_masked && file.file_name().is_some_and(is_env_file) {
                self.env_files.push(file);
            } else if is_masked && self.other_masked.len() < MAX_TLS_KEYS && self.is_tls_key(&file) {
                self.other_masked.push(file);
            }
        }
        self.mask_opened(&openings);
        self.places =
            self.zones.iter().map(|(path, zone)| (path.clone(), zone.access(self.permit.work))).collect();
        openings.iter().for_each(|(opened, is_folder)| self.open_up(opened, *is_folder, by_name));

        let in_trees =
            trees.iter().flat_map(|tree| self.permit.agents.project_protected().map(|name| tree.join(name)));
        let obeyed = in_trees.chain(self.permit.agents.home_runs_later().map(|name| self.home.join(name)));
        for path in obeyed.filter(|path| self.access(path) == Access::Write).collect::<Vec<_>>() {
            match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => {
                    drop(self.protected.insert(resolve(&path), (Why::RunsLater, false)))
                }
                Ok(_) => {}
                Err(_) if by_name => {}
                Err(_) => continue,
            }
            suspects.push(path);
        }
        suspects.extend(self.sealed.keys().chain(self.protected.keys()).cloned());
        suspects.sort();
        suspects.dedup();
        let written: BTreeMap<PathBuf, ()> = openings
            .iter()
            .filter(|(opened, _)| opened.reach > OpenedFor::Read)
            .map(|(opened, _)| (opened.path.clone(), ()))
            .collect();
        for path in suspects
            .into_iter()
            .filter(|path| by_name || path.symlink_metadata().is_ok_and(|found| !found.is_symlink()))
        {
            let has_exception = inside(&written, &path).next().is_some();
            if let Some(access) = self.protection(&path, has_exception && !by_name, by_name) {
                self.places.insert(path, access);
            }
        }
        // What is opened inside a protected place goes over it.
        for (Opened { path, reach }, _) in openings {
            let known = Known { is_credential: self.is_credential(&path), is_new: &|_| false };
            let (what, access) = if reach == OpenedFor::Read {
                (Use::Read, Access::Read)
            } else {
                (Use::Change(Change::Write), Access::Write)
            };
            let is_stricter =
                matches!((self.access(&path), access), (Access::Hidden, _) | (Access::Read, Access::Write));
            if is_stricter && (by_name || path.exists()) && self.closed_to(&path, what, &known).is_none() {
                self.places.insert(path, access);
            }
        }
        // A worktree may lie in an agent's own folder.
        self.places.extend(self.roots.iter().map(|root| (root.clone(), Zone::Work.access(self.permit.work))));
        self.drop_needless(by_name);
    }

    /// A rule or an approval that opens a credential file, even only for writing, lets the line's code read it.
    fn mask_opened(&mut self, openings: &[(Opened, bool)]) {
        let with_files = |(Opened { path, .. }, _): &(Opened, bool)| {
            let inner = self.fence.in_credential_place(path).then(|| names(path).map(|entry| entry.path()));
            inner.into_iter().flatten().chain([path.clone()]).collect::<Vec<_>>()
        };
        let is_masked = |file: &PathBuf| {
            !self.permit.names_to_read(file)
                && !self.env_files.contains(file)
                && self.is_credential(file)
                && self.fence.reading(file, true) == Ruling::Open
        };
        let files: Vec<PathBuf> = openings.iter().flat_map(with_files).filter(is_masked).collect();
        self.other_masked.extend(files);
    }

    /// Makes room for something that the approval or an Allow rule opens.
    fn open_up(&mut self, Opened { path, reach }: &Opened, is_folder: bool, by_name: bool) {
        if nearest(&self.sealed, path).is_some()
            || resolve(path.parent().unwrap_or(path)).join(path.file_name().unwrap_or_default()) != *path
        {
            return;
        }
        if *reach == OpenedFor::Read {
            if matches!(self.access(path), Access::Hidden | Access::Scratch)
                && path.exists()
                && !path.is_symlink()
            {
                self.replace(path, Access::Read);
            }
            return;
        }
        if self.permit.work == Work::Reads {
            return;
        }
        if let Some((folder, name)) =
            path.parent().zip(path.file_name()).filter(|_| *reach == OpenedFor::Write)
        {
            self.drafts.entry(folder.to_owned()).or_default().push(name.to_owned());
        }
        if self.access(path) == Access::Write {
            return;
        }
        if is_folder && !path.exists() && !by_name && path.extension().is_none() {
            // Otherwise each command would have the folder above it.
            let _ = std::fs::create_dir_all(path);
        }
        let keeps_its_name = !path.is_symlink()
            && ((*reach == OpenedFor::Fill && path.exists())
                || (*reach == OpenedFor::Write && path.is_dir()));
        if keeps_its_name || by_name {
            return self.replace(path, Access::Write);
        }
        // To make, replace or delete a name takes the folder. All else in it stays as it was.
        let Some(folder) = path.ancestors().skip(1).find(|above| above.is_dir()) else { return };
        let others = names(folder)
            .filter(|entry| !entry.file_type().is_ok_and(|kind| kind.is_symlink()))
            .map(|entry| entry.path());
        let others: Vec<(PathBuf, Access)> = others
            .filter(|other| !self.fence.names(other, true))
            .map(|other| (self.access(&other), other))
            .map(|(access, other)| (other, access))
            .collect();
        self.places.extend(others);
        self.places.insert(folder.to_owned(), Access::Write);
        self.places.remove(path);
    }

    /// Gives a place an access, in the place of any stricter one that a zone inside it has.
    fn replace(&mut self, path: &Path, access: Access) {
        let stricter = inside(&self.places, path).filter(|(inner, own)| {
            (**own == Access::Hidden || (**own, access) == (Access::Read, Access::Write))
                && !inner.starts_with("/run")
        });
        for inner in stricter.map(|(inner, _)| inner.clone()).collect::<Vec<_>>() {
            self.places.remove(&inner);
        }
        self.places.insert(path.to_owned(), access);
    }

    /// The stricter access that `path` needs, if a place can give it without being in the way of what is allowed.
    fn protection(&self, path: &Path, has_exception: bool, by_name: bool) -> Option<Access> {
        let present = self.access(path);
        if matches!(present, Access::Hidden | Access::Scratch) || self.copies.contains_key(path) {
            return None;
        }
        let known = Known { is_credential: self.is_credential(path), is_new: &|_| false };
        let is_sealed = nearest(&self.sealed, path).is_some();
        // Git would take a covered file for changed, and commit that.
        let is_tracked = || {
            path.iter().any(|name| name == ".git")
                || self.disk.tracked_as(path).is_some()
                || (path.is_dir() && self.disk.tracked_in(path).is_some_and(|files| !files.is_empty()))
        };
        if self.closed_to(path, Use::Read, &known).is_some() {
            let is_in_the_way =
                has_exception || self.fence.removes(path) || (self.in_project(path) && is_tracked());
            if is_sealed || by_name || !is_in_the_way {
                return Some(Access::Hidden);
            }
        }
        let why =
            self.closed_to(path, Use::Change(Change::Write), &known).filter(|_| present == Access::Write)?;
        let is_config = path.ends_with("config") || path.ends_with("config.worktree");
        let is_in_the_way = match why {
            Why::GitSettings(_) if is_config => {
                self.permit.git.writes && (by_name || path.ends_with("config.worktree"))
            }
            Why::GitSettings(_) => self.permit.work == Work::Installs && !by_name,
            Why::RunsLater
                if self.permit.work == Work::Installs
                    && !by_name
                    && path.iter().any(|name| name == ".husky") =>
            {
                true
            }
            Why::RunsLater | Why::Rule(_) | Why::Credential => {
                self.permit.git.writes && self.in_project(path)
            }
            Why::Filtered | Why::Sayso | Why::Socket | Why::Outside | Why::OnlyReads => false,
        };
        (!is_in_the_way && !has_exception && !self.fence.removes(path)).then_some(Access::Read)
    }

    /// Leaves out the places that would change nothing.
    fn drop_needless(&mut self, by_name: bool) {
        for (path, access) in std::mem::take(&mut self.places) {
            if access != self.access(&path) {
                self.places.insert(path, access);
            }
        }
        let is_open =
            |git: &PathBuf| self.access(git) == Access::Write && (by_name || !self.fence.removes(git));
        self.pinned = self.pinned.iter().filter(|git| is_open(git)).cloned().collect();
    }
}

//! Works out the confinement for one command from its permit. The cost does not grow with the project.

pub(super) mod caches;
pub(super) mod git;
pub(super) mod home;
mod layout;
pub(super) mod sockets;
pub(super) mod survey;
mod tokens;
pub(super) mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sayso_policy::permit::{Fence, Permit, Why};
use sayso_store::{Paths, RealDisk};

use super::confinement::Confinement;

/// What a plan is made from, besides the permit.
pub(crate) struct Surroundings<'a> {
    pub paths: &'a Paths,
    /// The project's main folder, then its linked worktrees.
    pub roots: &'a [PathBuf],
    pub cwd: &'a Path,
    pub line: &'a str,
    pub folders: Folders<'a>,
    /// The `sayso` binary.
    pub program: &'a Path,
}

/// Folders that environment variables can move.
pub(crate) struct Folders<'a> {
    pub home: &'a Path,
    /// The command's environment.
    pub variables: &'a BTreeMap<OsString, OsString>,
    /// The sandbox goes by names, so it can protect what is not there yet, and has no mounts.
    pub is_seatbelt: bool,
    /// The temporary and cache folders that the system gives the user, whatever `TMPDIR` says.
    pub per_user: Vec<PathBuf>,
}

impl<'a> Folders<'a> {
    pub(crate) fn new(paths: &'a Paths, variables: &'a BTreeMap<OsString, OsString>) -> Self {
        let is_seatbelt = paths.platform().is_mac();
        Self { home: paths.home(), variables, is_seatbelt, per_user: crate::os::user_folders() }
    }

    fn named(&self, variable: &str) -> Option<PathBuf> {
        self.variables
            .get(std::ffi::OsStr::new(variable))
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    }

    fn named_or(&self, variable: &str, usual: &str) -> PathBuf {
        self.named(variable).unwrap_or_else(|| self.home.join(usual))
    }
}

impl Confinement {
    pub(crate) fn new(permit: Permit, around: &Surroundings) -> Self {
        let home = around.paths.home();
        let mut plan = Self {
            fence: Fence::new(&permit, home, around.roots),
            permit,
            disk: RealDisk::default(),
            home: home.to_owned(),
            roots: around.roots.to_vec(),
            zones: BTreeMap::new(),
            sealed: BTreeMap::new(),
            protected: BTreeMap::new(),
            drafts: BTreeMap::new(),
            places: BTreeMap::new(),
            copies: BTreeMap::new(),
            copyable: Vec::new(),
            variables: caches::variables(around, &RealDisk::default()),
            links: BTreeMap::new(),
            pinned: BTreeSet::new(),
            env_files: Vec::new(),
            other_masked: Vec::new(),
            git_logins: Vec::new(),
            probe: around.paths.runtime().join(format!(".self-test-{}", std::process::id())),
        };
        plan.find_zones(around);
        let private = plan.show_home(around);
        for own in around.paths.own() {
            if own.parent() == around.program.parent() && !own.is_dir() {
                plan.protected.insert(own, (Why::Sayso, false));
            } else {
                plan.sealed.insert(own, Why::Sayso);
            }
        }
        if !around.folders.is_seatbelt {
            plan.sealed.extend(sockets::of_others().into_iter().map(|socket| (socket, Why::Socket)));
        }
        let found = plan.survey(around.cwd);
        if around.folders.is_seatbelt {
            let open = found.sockets.into_iter().filter(|socket| sockets::is_open(socket));
            plan.sealed.extend(open.map(|socket| (socket, Why::Socket)));
        }
        let of_git = plan.find_git(&found.repositories, &around.folders);
        plan.follow_links(&found.links);
        plan.lay_out(
            around,
            private.into_iter().chain(found.suspects).chain(of_git).collect(),
            &found.repositories,
        );
        plan
    }
}

//! Works out the confinement for one command. Its cost does not grow with the project, unless a Deny
//! rule has a glob that needs a walk.

pub(super) mod caches;
mod draft;
mod git;
mod pattern;
mod rules;
mod sockets;
mod survey;
pub(super) mod writable;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use draft::Draft;
use rules::Denied;
use sayso_policy::places::HOME_RUNS_LATER;
use sayso_policy::secret::{HOME_CREDENTIALS, HOME_SETTINGS, holds_credentials};
use sayso_policy::{Policy, Rule, RuleKind, Verdict};
use sayso_store::{Paths, SettingsFile, TeamFile, resolve};

use super::confinement::{Access, Confinement, Kind, Place, nearest};
use super::linux::is_placeholder;
use crate::{Error, sayso_program};

/// Read-only as a whole, so that no settings file can appear in one.
pub(super) const AGENT_FOLDERS: &[&str] = &[".claude", ".codex", ".gemini", ".cursor", ".opencode"];

pub(crate) struct Surroundings<'a> {
    pub paths: &'a Paths,
    pub policy: Arc<Policy>,
    pub team: Vec<Rule>,
    /// The project's main folder, then the linked worktree that the command is in, if it is in one.
    pub trees: Vec<PathBuf>,
    /// All of its work trees. Rules and credentials count in each.
    pub roots: Vec<PathBuf>,
    pub cwd: PathBuf,
    pub folders: Folders<'a>,
}

impl<'a> Surroundings<'a> {
    pub(crate) fn load(paths: &'a Paths, roots: &[PathBuf], cwd: &Path) -> Result<Self, Error> {
        paths.create_runtime()?;
        let loaded = SettingsFile::new(paths).load();
        if let Some(problem) = loaded.problem.filter(|_| loaded.asks_everything) {
            return Err(problem.into());
        }
        let cwd = resolve(cwd);
        let linked = roots.iter().skip(1).filter(|tree| cwd.starts_with(tree)).max();
        let trees: Vec<PathBuf> = roots.first().into_iter().chain(linked).cloned().collect();
        let mut team = Vec::new();
        for tree in &trees {
            if let Some(TeamFile { rules: Ok(rules), reviewed, .. }) =
                trees.first().and_then(|main| TeamFile::read(paths, main, tree))
            {
                team.extend(
                    rules.rules().iter().filter(|rule| reviewed || rule.action == Verdict::Deny).cloned(),
                );
            }
        }
        Ok(Self {
            paths,
            policy: loaded.policy,
            team,
            trees,
            roots: roots.to_vec(),
            cwd,
            folders: Folders::from_env(paths.home()),
        })
    }
}

/// Folders that environment variables can move.
pub(crate) struct Folders<'a> {
    home: &'a Path,
    variable: fn(&str) -> Option<OsString>,
}

impl<'a> Folders<'a> {
    pub(super) fn from_env(home: &'a Path) -> Self {
        Self { home, variable: |name| std::env::var_os(name) }
    }

    fn named(&self, variable: &str) -> Option<PathBuf> {
        (self.variable)(variable).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    fn named_or(&self, variable: &str, usual: &str) -> PathBuf {
        self.named(variable).unwrap_or_else(|| self.home.join(usual))
    }
}

impl Confinement {
    pub(crate) fn new(around: &Surroundings, line: &str) -> Result<Self, Error> {
        let home = around.paths.home();
        let mut draft = writable::draft(around, line);
        let mut found = survey::survey(&around.trees, &around.roots, &around.cwd);
        for tree in &around.trees {
            draft.protect_project(tree, home);
        }
        writable::allowed(around).iter().for_each(|folder| found.look_in(folder));
        found
            .repositories
            .retain(|other| !around.trees.contains(other) && draft.access(other) == Access::Write);
        found.repositories.iter().for_each(|other| draft.protect_existing(other));
        git::protect(&mut draft, &around.trees, &found.repositories, home);
        for name in HOME_RUNS_LATER {
            draft.protect(&home.join(name));
        }

        let keeper = sayso_program()?;
        let mut sealed = BTreeMap::new();
        for own in around.paths.own() {
            if own.parent() == keeper.parent() && !own.is_dir() {
                draft.protect(&own);
            } else if let Some(real) = draft.follow(&own) {
                draft.reserved.insert(real.clone());
                sealed.insert(real, ());
            }
        }
        sealed.extend(sockets::of_others().into_iter().chain(found.closed).map(|path| (path, ())));

        let mut credentials: Vec<PathBuf> = HOME_CREDENTIALS.iter().map(|name| home.join(name)).collect();
        credentials.extend([
            around.folders.named_or("XAUTHORITY", ".Xauthority"),
            around.folders.named_or("CARGO_HOME", ".cargo").join("credentials.toml"),
        ]);
        let settings =
            HOME_SETTINGS.iter().filter(|name| !HOME_RUNS_LATER.contains(name)).map(|name| home.join(name));
        credentials
            .extend(settings.filter(|file| holds_credentials(file, &found.disk)).chain(found.credentials));
        let own_rules = &around.policy.settings().rules;
        let unread = [
            Denied::credentials(&mut draft, around, &credentials),
            Denied::by(&mut draft, around, own_rules, RuleKind::Read)?,
            Denied::by(&mut draft, around, &around.team, RuleKind::Read)?,
        ];
        let unwritten = [
            Denied::by(&mut draft, around, own_rules, RuleKind::Write)?,
            Denied::by(&mut draft, around, &around.team, RuleKind::Write)?,
        ];

        let access = |path: &Path| {
            let drafted = draft.access(path);
            let hidden = nearest(&sealed, path).is_some() || unread.iter().any(|denied| denied.holds(path));
            match drafted {
                _ if path == keeper => Access::Read,
                Access::Scratch => drafted,
                _ if hidden => Access::Hidden,
                _ if unwritten.iter().any(|denied| denied.holds(path)) => Access::Read,
                _ => drafted,
            }
        };
        let ruled = unread.iter().chain(&unwritten).flat_map(Denied::paths);
        let named: BTreeSet<&PathBuf> =
            draft.access.keys().chain(sealed.keys()).chain(ruled).chain([&keeper]).collect();
        let mut confinement = Self {
            places: BTreeMap::new(),
            links: draft.links.clone(),
            network: around.policy.settings().sandbox.network,
            project: around.trees.clone(),
            forbidden: Vec::new(),
        };
        for path in named {
            confinement.add(path, access(path), draft.reserved.contains(path));
        }
        let forbidden = [around.paths.runtime(), home].into_iter();
        confinement.forbidden = forbidden
            .filter(|folder| matches!(access(folder), Access::Read | Access::Hidden))
            .map(Path::to_owned)
            .collect();
        Ok(confinement)
    }

    /// Takes paths in order, and leaves out those that would change nothing.
    fn add(&mut self, path: &Path, access: Access, reserved: bool) {
        let inherited = self.access(path);
        if access == inherited {
            return;
        }
        let kind = match path.metadata() {
            Ok(found) if is_placeholder(path, &found) && inherited == Access::Write => Kind::Reserved,
            Ok(found) if found.is_dir() => Kind::Folder,
            Ok(_) => Kind::File,
            Err(_) if inherited != Access::Write => return,
            // The command could open up the folder that is in the way.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return path
                    .ancestors()
                    .find(|above| above.exists())
                    .into_iter()
                    .for_each(|shut| self.add(shut, access, false));
            }
            Err(_) if reserved && path.parent().is_some_and(Path::is_dir) => Kind::Reserved,
            Err(_) => Kind::Missing,
        };
        self.places.insert(path.to_owned(), Place { access, kind });
    }
}

//! The agents' own places, as their adapters declare them, joined to the lists that hold for all.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    DEPENDENCY_SOURCES, HOME_RUNS_LATER, PERSONAL, PROJECT_RUNS_LATER, SHARED_SKILLS, TOOLS_RUN_LATER,
};
use crate::Disk;
use crate::pattern::wildcard;
use crate::secret::{Evidence, HOME_CREDENTIALS, HOME_SETTINGS, is_credential_by};
use crate::words::{Folded, after};

type Declared = &'static [&'static str];

/// What an agent keeps where. A place is below the home folder, unless it is absolute or its list says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint<List = Declared> {
    /// The names of the programs that start it.
    pub programs: List,
    /// Its settings, hooks and plugins: whatever it runs or obeys later.
    pub obeyed: List,
    pub credentials: List,
    /// Settings files that are credentials if they show a key.
    pub may_hold_keys: List,
    /// Transcripts and the like, which the sandbox hides.
    pub personal: List,
    /// Folders that hold one folder for each skill. Here and in the next three, `*` stays within one name and `**` does not.
    pub skills: List,
    /// It writes these even in Plan mode.
    pub plans: List,
    pub memory: List,
    /// What else it reads back: its plugins' sources, and output that was too long to show.
    pub readable: List,
    /// Its folders in `/tmp`, to whose names it may add the user's number.
    pub scratch: List,
    /// In a project, the sandbox keeps these read-only as a whole, so that no settings file can appear in one.
    pub project_folders: List,
    pub project_obeyed: List,
    pub project_skills: List,
    pub project_plans: List,
    /// Where in a project's folder it makes worktrees, which are ordinary work.
    pub project_worktrees: List,
}

/// The footprints of all agents.
pub type AgentPlaces = Footprint<Vec<String>>;

/// A file or folder of an agent's that a variable has put elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moved {
    /// Where it would be, below the home folder.
    pub usual: String,
    pub to: PathBuf,
}

impl Moved {
    fn of(&self, place: &str) -> Option<String> {
        let rest = Path::new(place).strip_prefix(&self.usual).ok()?;
        let moved: PathBuf = self.to.join(rest).components().collect();
        self.to.is_absolute().then(|| moved.to_string_lossy().into_owned())
    }
}

impl AgentPlaces {
    /// A place that is `moved` counts in both spots, since another session may still use the usual one.
    #[must_use]
    pub fn new(footprints: &[&Footprint], moved: &[Moved]) -> Self {
        let all = |list: fn(&Footprint) -> Declared| -> Vec<String> {
            footprints.iter().flat_map(|footprint| list(footprint)).map(|&place| place.to_owned()).collect()
        };
        let movable = |list| {
            let usual = all(list);
            let elsewhere = moved.iter().flat_map(|moved| usual.iter().filter_map(|place| moved.of(place)));
            [elsewhere.collect(), usual].concat()
        };
        Self {
            programs: all(|own| own.programs),
            obeyed: movable(|own| own.obeyed),
            credentials: movable(|own| own.credentials),
            may_hold_keys: movable(|own| own.may_hold_keys),
            personal: movable(|own| own.personal),
            skills: movable(|own| own.skills),
            plans: movable(|own| own.plans),
            memory: movable(|own| own.memory),
            readable: movable(|own| own.readable),
            scratch: all(|own| own.scratch),
            project_folders: all(|own| own.project_folders),
            project_obeyed: all(|own| own.project_obeyed),
            project_skills: all(|own| own.project_skills),
            project_plans: all(|own| own.project_plans),
            project_worktrees: all(|own| own.project_worktrees),
        }
    }

    pub fn home_runs_later(&self) -> impl Iterator<Item = &str> + Clone {
        joined(HOME_RUNS_LATER, &self.obeyed)
    }

    pub fn project_runs_later(&self) -> impl Iterator<Item = &str> + Clone {
        joined(PROJECT_RUNS_LATER, &self.project_obeyed).chain(joined(TOOLS_RUN_LATER, &[]))
    }

    /// What the sandbox keeps read-only in a project.
    pub fn project_protected(&self) -> impl Iterator<Item = &str> + Clone {
        joined(&[], &self.project_folders).chain(self.skills_in_project()).chain(self.project_runs_later())
    }

    pub fn home_credentials(&self) -> impl Iterator<Item = &str> + Clone {
        joined(HOME_CREDENTIALS, &self.credentials)
    }

    pub fn home_settings(&self) -> impl Iterator<Item = &str> + Clone {
        joined(HOME_SETTINGS, &self.may_hold_keys)
    }

    pub fn home_personal(&self) -> impl Iterator<Item = &str> + Clone {
        joined(PERSONAL, &self.personal)
    }

    pub fn home_skills(&self) -> impl Iterator<Item = &str> + Clone {
        joined(&[SHARED_SKILLS], &self.skills)
    }

    pub fn skills_in_project(&self) -> impl Iterator<Item = &str> + Clone {
        joined(&[SHARED_SKILLS], &self.project_skills)
    }

    /// Whether `path` is in a package cache, or is something that an agent reads back.
    #[must_use]
    pub fn is_source(&self, home: &Path, path: &Path) -> bool {
        joined(DEPENDENCY_SOURCES, &self.readable).any(|place| fits(home, place, path))
    }

    /// Whether `path` is, or is in, a listed place of credentials, in any letter case.
    #[must_use]
    pub fn is_credential_place(&self, home: &Path, path: &Path) -> bool {
        is_among_places(self.home_credentials(), home, path)
    }

    #[must_use]
    pub fn may_hold_key(&self, home: &Path, path: &Path) -> bool {
        let below_home = path.strip_prefix(home).unwrap_or(path);
        self.may_hold_keys.iter().any(|file| [path, below_home].contains(&Path::new(file)))
    }

    /// Whether `path` is an agent's settings file with a key in it.
    #[must_use]
    pub fn holds_key(&self, home: &Path, path: &Path, disk: &dyn Disk) -> bool {
        self.may_hold_key(home, path) && is_credential_by(Evidence::Possible, path, disk)
    }
}

fn joined<'a>(general: &'a [&'a str], agents: &'a [String]) -> impl Iterator<Item = &'a str> + Clone {
    general.iter().copied().chain(agents.iter().map(String::as_str))
}

/// Whether `path` is in one of `places`, in any letter case.
pub(crate) fn is_among_places<'a>(
    mut places: impl Iterator<Item = &'a str>,
    home: &Path,
    path: &Path,
) -> bool {
    let path = Folded::new(path);
    let below_home = path.below(&Folded::new(home));
    places.any(|place| {
        if place.starts_with('/') {
            path.is_within(&Folded::new(Path::new(place)))
        } else {
            below_home.is_some_and(|rest| after(rest, place).is_some())
        }
    })
}

/// Whether `path` is in `place`, which starts from `folder` and may have `*` and `**`. Letter case counts, because
/// such a place is opened and not guarded.
pub(crate) fn fits(folder: &Path, place: &str, path: &Path) -> bool {
    fn starts(mut wanted: std::path::Iter, mut names: std::path::Iter) -> bool {
        while let Some(next) = wanted.next() {
            if next == "**" {
                return std::iter::successors(Some(names), |rest| {
                    let mut rest = rest.clone();
                    rest.next().map(|_| rest)
                })
                .any(|rest| starts(wanted.clone(), rest));
            }
            if names.next().is_none_or(|name| !wildcard(&next.to_string_lossy(), &name.to_string_lossy())) {
                return false;
            }
        }
        true
    }
    let rest = if place.starts_with('/') { Some(path) } else { path.strip_prefix(folder).ok() };
    rest.is_some_and(|rest| starts(Path::new(place).iter(), rest.iter()))
}

//! The places that count as the project's: its folders, those that the person opened, and the
//! agent's own.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::Facts;
use crate::act::Place;
use crate::path::Resolver;
use crate::places::{SYSTEM_SOURCES, fits};

const TEMPORARY: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders"];

pub(crate) struct Boundary<'a> {
    paths: &'a Resolver<'a>,
    typed: &'a [String],
    opened: OnceCell<Vec<PathBuf>>,
    /// The call runs in the sandbox, where temporary space is open.
    is_confined: bool,
}

impl<'a> Boundary<'a> {
    pub fn new(paths: &'a Resolver<'a>, allowed_outside_paths: &'a [String], is_confined: bool) -> Self {
        Self { paths, typed: allowed_outside_paths, opened: OnceCell::new(), is_confined }
    }

    pub fn in_project(&self, real: &Path) -> bool {
        self.paths.facts.roots.iter().any(|root| self.paths.within(real, root))
    }

    /// In the project, in `allowed_outside_paths`, or among the agent's plans, memory and scratch files.
    pub fn holds(&self, real: &Path) -> bool {
        self.in_project(real)
            || self.is_opened(real)
            || self.is_plan(real)
            || self.paths.facts.agents.memory.iter().any(|place| self.in_home(real, place))
            || is_own_scratch(real, &self.paths.facts.agents.scratch)
            || (self.is_confined && self.is_temporary(&real.join("*")) && !self.is_beside_work(real))
    }

    /// As [`Self::holds`], and also the agent's skills and the sources of dependencies.
    pub fn holds_to_read(&self, real: &Path) -> bool {
        self.holds(real)
            || self.paths.facts.agents.home_skills().any(|place| self.in_home(real, place))
            || self.paths.facts.agents.is_source(self.paths.facts.home, real)
            || SYSTEM_SOURCES.iter().any(|place| real.starts_with(place))
    }

    pub fn is_plan(&self, real: &Path) -> bool {
        let Facts { agents, roots, .. } = self.paths.facts;
        agents.project_plans.iter().any(|place| roots.iter().any(|root| fits(root, place, real)))
            || agents.plans.iter().any(|place| self.in_home(real, place))
    }

    /// Something in a temporary folder, where deleting is routine.
    pub fn is_temporary(&self, real: &Path) -> bool {
        let inside = |folder: &&str| real.starts_with(folder) && real != Path::new(folder);
        TEMPORARY.iter().any(inside) && !real.starts_with(self.paths.facts.home) && !self.in_project(real)
    }

    /// A folder in temporary space that holds the home folder or the project is somebody's work.
    fn is_beside_work(&self, real: &Path) -> bool {
        let top = real
            .ancestors()
            .find(|above| above.parent().is_some_and(|up| TEMPORARY.iter().any(|own| up == Path::new(own))));
        let mut work = self.paths.facts.roots.iter().map(PathBuf::as_path).chain([self.paths.facts.home]);
        top.is_some_and(|top| work.any(|work| work.starts_with(top)))
    }

    /// Something in temporary space that counts as inside.
    pub fn is_scratch(&self, real: &Path) -> bool {
        self.is_temporary(real) && self.holds(real)
    }

    fn in_home(&self, real: &Path, place: &str) -> bool {
        fits(self.paths.facts.home, place, real)
    }

    fn is_opened(&self, real: &Path) -> bool {
        let resolve = |text: &String| {
            let text = text.trim().strip_suffix("/**").unwrap_or(text.trim());
            match self.paths.typed(text, self.paths.facts.roots.first().map(PathBuf::as_path), true) {
                Place::At { real, .. } => Some(real),
                Place::Unknown(_) => None,
            }
        };
        let opened = self.opened.get_or_init(|| self.typed.iter().filter_map(resolve).collect());
        opened.iter().any(|folder| self.paths.within(real, folder))
    }
}

/// Stands for the name of whatever `mktemp` makes.
pub(crate) const NEW_TEMPORARY: &str = "tmp.XXXXXXXXXX";

/// What the line itself makes with `mktemp`, and the folders that agents keep for their own scratch files.
fn is_own_scratch(real: &Path, folders: &[String]) -> bool {
    let below = ["/tmp", "/private/tmp"].iter().find_map(|top| real.strip_prefix(top).ok());
    let mut names = below.into_iter().flatten().map(|name| name.to_str().unwrap_or_default());
    let is_agents = |name: &str| {
        let mut users = folders.iter().filter_map(|folder| name.strip_prefix(folder.as_str()));
        users.any(|user| user.strip_prefix('-').unwrap_or(user).bytes().all(|byte| byte.is_ascii_digit()))
    };
    names
        .next()
        .is_some_and(|name| name.starts_with(NEW_TEMPORARY) || (is_agents(name) && names.next().is_some()))
}

//! Finds skills where the agents keep them, and reads their tool policies.

mod front_matter;
mod tool_names;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use front_matter::FrontMatter;
pub use front_matter::front_matter_fields;
use sayso_policy::places::AgentPlaces;
use sayso_policy::{ActiveSkill, ToolPolicy};
use serde::Serialize;
use ts_rs::TS;

use crate::file::{children, resolve};
use crate::{Error, read_text};

const FILE_NAMES: [&str; 4] = ["SKILL.md", "skill.md", "Skill.md", "SKILL.MD"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub folder: PathBuf,
    /// `None` when it has no policy, or there is a `problem`.
    pub policy: Option<ToolPolicy>,
    /// Why its policy cannot be read. Every call is refused while such a skill is active.
    pub problem: Option<String>,
    /// The names in its policy that may match no tool.
    pub warnings: Vec<String>,
}

impl Skill {
    #[must_use]
    pub fn read(folder: &Path) -> Self {
        let (mut front, problem) = match read_front_matter(folder) {
            Ok(front) => (front, None),
            Err(error) => (FrontMatter::default(), Some(error.to_string())),
        };
        let folder_name = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            warnings: front.policy.as_mut().map(tool_names::check).unwrap_or_default(),
            name: front.name.unwrap_or_else(folder_name),
            description: front.description.unwrap_or_default(),
            folder: folder.to_owned(),
            policy: front.policy,
            problem,
        }
    }

    /// The skills of `projects`, then the person's own and those of the agents' plugins.
    #[must_use]
    pub fn all(home: &Path, agents: &AgentPlaces, projects: &[PathBuf]) -> Vec<Self> {
        let of_projects =
            projects.iter().flat_map(|root| agents.skills_in_project().map(|place| root.join(place)));
        let mut seen = HashSet::new();
        of_projects
            .chain(agents.home_skills().flat_map(|place| folders_at(home, place)))
            .flat_map(|folder| children(&folder))
            .filter(|folder| FILE_NAMES.iter().any(|name| folder.join(name).symlink_metadata().is_ok()))
            .map(|folder| (resolve(&folder), folder))
            .filter_map(|(real, folder)| seen.insert(real).then(|| Self::read(&folder)))
            .collect()
    }

    /// Every skill that an agent could mean by `name` or `plugin:name`. Agents differ on which
    /// folder wins, so a caller should hold a call to the policies of them all.
    #[must_use]
    pub fn named(home: &Path, agents: &AgentPlaces, projects: &[PathBuf], name: &str) -> Vec<Self> {
        let name = name.rsplit(':').next().unwrap_or(name).trim().trim_start_matches('/');
        let mut found = Self::all(home, agents, projects);
        found.retain(|skill| {
            skill.name.eq_ignore_ascii_case(name)
                || skill.folder.file_name().is_some_and(|folder| folder.eq_ignore_ascii_case(name))
        });
        found
    }
}

impl From<Skill> for ActiveSkill {
    fn from(skill: Skill) -> Self {
        Self { name: skill.name, policy: skill.problem.map_or(Ok(skill.policy.unwrap_or_default()), Err) }
    }
}

fn read_front_matter(folder: &Path) -> Result<FrontMatter, Error> {
    for path in FILE_NAMES.map(|name| folder.join(name)) {
        if let Some(text) = read_text(&path)? {
            return front_matter::parse(&text, &path);
        }
    }
    Err(Error::Read { path: folder.join("SKILL.md"), cause: "there is no such file".to_owned() })
}

/// The folders that `place` stands for, where `*` is any one name.
fn folders_at(home: &Path, place: &str) -> Vec<PathBuf> {
    Path::new(place).iter().fold(vec![home.to_owned()], |found, name| {
        let next = |folder: &PathBuf| if name == "*" { children(folder) } else { vec![folder.join(name)] };
        found.iter().flat_map(next).collect()
    })
}

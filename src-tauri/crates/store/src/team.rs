//! A project's committed `.sayso/rules.json`, and whether the person has reviewed that exact content.

use std::path::{Path, PathBuf};

use sayso_policy::{RuleSet, TeamRules};
use serde::{Deserialize, Serialize};

use crate::file::{digest, path_key, remove_if_there};
use crate::paths::REVIEWS_FOLDER;
use crate::{Error, Paths, json, parse_rules, read_text, write_atomic};

const REVIEW_VERSION: u32 = 1;

#[derive(Debug)]
pub struct TeamFile {
    pub path: PathBuf,
    pub rules: Result<RuleSet, Error>,
    /// Stands for the content. Empty if the file cannot be read.
    pub hash: String,
    pub reviewed: bool,
}

#[derive(Serialize, Deserialize)]
struct Review {
    version: u32,
    project: PathBuf,
    hash: String,
}

impl TeamFile {
    /// The file in `tree`, which is `project` or one of its linked worktrees. `None` if it has none.
    #[must_use]
    pub fn read(paths: &Paths, project: &Path, tree: &Path) -> Option<Self> {
        let path = tree.join(".sayso/rules.json");
        let (rules, hash) = match read_text(&path) {
            Ok(text) => text.map(|text| (parse_rules(&text, &path), digest(text.as_bytes())))?,
            Err(error) => (Err(error), String::new()),
        };
        let review = json::read::<Review>(&review_path(paths, project), REVIEW_VERSION);
        let reviewed = review.is_ok_and(|review| review.is_some_and(|review| review.hash == hash));
        Some(Self { path, rules, hash, reviewed })
    }

    /// Records that the person has read and accepted the content that `hash` stands for.
    pub fn review(paths: &Paths, project: &Path, hash: &str) -> Result<(), Error> {
        let file = Self::read(paths, project, project).filter(|file| file.hash == hash);
        let file = file.ok_or(Error::Stale { what: "the team's rules file" })?;
        file.rules?;
        let review = Review { version: REVIEW_VERSION, project: project.to_owned(), hash: file.hash };
        write_atomic(&review_path(paths, project), json::print(&review)?)
    }

    /// Takes a review back, so that the file's Allow rules stop counting.
    pub fn revoke(paths: &Paths, project: &Path) -> Result<(), Error> {
        remove_if_there(&review_path(paths, project))
    }
}

impl From<TeamFile> for TeamRules {
    fn from(file: TeamFile) -> Self {
        Self { rules: file.rules.map_err(|error| error.to_string()), reviewed: file.reviewed }
    }
}

fn review_path(paths: &Paths, project: &Path) -> PathBuf {
    paths.data().join(REVIEWS_FOLDER).join(path_key(project) + ".json")
}

//! A project's committed `.sayso/rules.json`, and whether the person has reviewed that exact content.

use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::{RuleSet, TeamRules};
use serde::{Deserialize, Serialize};

use crate::file::{digest, path_key, remove_if_there};
use crate::paths::REVIEWS_FOLDER;
use crate::{Error, Paths, children, json, parse_rules, read_text, write_atomic};

const REVIEW_VERSION: u32 = 1;
const LAST_GOOD_FOLDER: &str = "team-rules";
const FILE: &str = ".sayso/rules.json";

/// How far below the home folder projects are looked for: `~/code/acme/shop` is three down.
const MAX_DEPTH: usize = 3;
const MAX_FOLDERS: usize = 5000;
/// macOS asks the person before it lets an app look into these.
const PRIVATE_ON_MACOS: [&str; 7] =
    ["Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures"];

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

/// The rules in `tree`, and the hash of their file. `None` if it has none.
pub(crate) fn read_rules(tree: &Path) -> Option<(Result<RuleSet, Error>, String)> {
    let path = tree.join(FILE);
    match read_text(&path) {
        Ok(text) => text.map(|text| (parse_rules(&text, &path), digest(text.as_bytes()))),
        Err(error) => Some((Err(error), String::new())),
    }
}

impl TeamFile {
    /// The file in `tree`, which is `project` or one of its linked worktrees. `None` if it has none.
    #[must_use]
    pub fn read(paths: &Paths, project: &Path, tree: &Path) -> Option<Self> {
        let path = tree.join(FILE);
        let (rules, hash) = read_rules(tree)?;
        let review = json::read::<Review>(&review_path(paths, project), REVIEW_VERSION);
        let reviewed = review.is_ok_and(|review| review.is_some_and(|review| review.hash == hash));
        Some(Self { path, rules, hash, reviewed })
    }

    /// The rules for a project whose commands are confined. While the file is good it keeps a copy, which
    /// the sandbox holds to if the file breaks.
    #[must_use]
    pub fn for_sandbox(self, paths: &Paths) -> TeamRules {
        let copy = paths.data().join(LAST_GOOD_FOLDER).join(path_key(&self.path) + ".json");
        let kept = read_text(&copy).ok().flatten();
        if self.rules.is_err() {
            return TeamRules {
                last_good: kept.and_then(|text| parse_rules(&text, &copy).ok()),
                ..self.into()
            };
        }
        let is_kept = kept.is_some_and(|text| digest(text.as_bytes()) == self.hash);
        let text = (!is_kept).then(|| read_text(&self.path).ok()?).flatten();
        if let Some(text) = text.filter(|text| digest(text.as_bytes()) == self.hash) {
            // With no copy, a broken file refuses every confined command.
            let _ = write_atomic(&copy, text).or_else(|_| remove_if_there(&copy));
        }
        self.into()
    }

    /// The projects whose file the person has reviewed, and the folders near the top of their home
    /// that have one.
    #[must_use]
    pub fn find(paths: &Paths) -> Vec<PathBuf> {
        let reviews = children(&paths.data().join(REVIEWS_FOLDER)).into_iter();
        let reviewed = reviews.filter_map(|file| json::read::<Review>(&file, REVIEW_VERSION).ok()?);
        let mut found: Vec<PathBuf> = reviewed.map(|review| review.project).collect();
        let (mut level, mut budget) = (vec![paths.home().to_owned()], MAX_FOLDERS);
        for _ in 0..MAX_DEPTH {
            level = level.iter().flat_map(|folder| folders_in(folder, paths.home())).take(budget).collect();
            budget -= level.len();
            found.extend(level.iter().filter(|folder| folder.join(FILE).exists()).cloned());
            level.retain(|folder| !folder.join(".git").exists());
        }
        found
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
        Self {
            rules: file.rules.map_err(|error| error.to_string()),
            reviewed: file.reviewed,
            last_good: None,
        }
    }
}

/// Links are not followed, as one may lead to a slow disk.
fn folders_in(folder: &Path, home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let private: &[&str] =
        if sayso_policy::Platform::HOST.is_mac() && folder == home { &PRIVATE_ON_MACOS } else { &[] };
    let is_wanted = move |entry: &fs::DirEntry| {
        let name = entry.file_name();
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && name.to_str().is_some_and(|name| !name.starts_with('.') && !private.contains(&name))
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_wanted).map(|entry| entry.path())
}

fn review_path(paths: &Paths, project: &Path) -> PathBuf {
    paths.data().join(REVIEWS_FOLDER).join(path_key(project) + ".json")
}

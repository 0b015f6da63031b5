//! The team rules of the other projects that a call reaches into, as when the agent was started one folder up.
//! Only their Deny and Ask rules count, and only for what is in their own folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::act::{Access, Act, Effect};
use crate::path::{Resolver, below_home, escape};
use crate::{FileKind, Rule, RuleKind, RuleSet, Verdict};

/// How far below a folder that is searched or deleted whole other projects are looked for.
const MAX_DEPTH: usize = 3;
const MAX_FOLDERS: usize = 2000;

pub(crate) struct Neighbour {
    pub folder: PathBuf,
    /// Its paths start from the root. A file that could not be read holds the cause.
    pub rules: Result<RuleSet, String>,
}

pub(crate) fn reached_by(acts: &[Act], paths: &Resolver) -> Vec<Neighbour> {
    let mut folders: BTreeSet<&Path> = BTreeSet::new();
    let mut swept = BTreeSet::new();
    for act in acts {
        let start = match &act.effect {
            Effect::Command(run) => run.shape.folder.as_deref(),
            Effect::File(file) if file.sweep.is_some() => {
                swept.extend(file.real().filter(|_| file.access != Access::List));
                file.real()
            }
            Effect::File(file) => file.real().and_then(Path::parent),
            Effect::Host(_) | Effect::Unreadable { .. } | Effect::Tool | Effect::Nothing => None,
        };
        let is_other = |folder: &&Path| {
            !paths.facts.roots.iter().any(|root| root.starts_with(folder))
                && !paths.facts.home.starts_with(folder)
        };
        for folder in start.into_iter().flat_map(Path::ancestors).take_while(is_other) {
            if !folders.insert(folder) {
                break;
            }
        }
    }
    let below: Vec<PathBuf> = swept.into_iter().flat_map(|folder| projects_below(folder, paths)).collect();
    folders.extend(below.iter().map(PathBuf::as_path));
    let read = |folder: &Path| {
        let rules = (paths.entry(&folder.join(".sayso")) != FileKind::Missing)
            .then(|| paths.facts.disk.team_rules(folder))??;
        Some(Neighbour { folder: folder.to_owned(), rules: rules.and_then(|rules| anchored(rules, folder)) })
    };
    folders
        .into_iter()
        .filter(|folder| !paths.facts.roots.iter().any(|root| root == folder))
        .filter_map(read)
        .collect()
}

/// The folders near the top of one that is in no repository.
fn projects_below(folder: &Path, paths: &Resolver) -> Vec<PathBuf> {
    let is_repository = |folder: &Path| paths.entry(&folder.join(".git")) != FileKind::Missing;
    let (mut found, mut level) = (Vec::new(), vec![folder.to_owned()]);
    level.retain(|folder| !folder.ancestors().any(is_repository));
    for _ in 0..MAX_DEPTH {
        let inside = |folder: &PathBuf| {
            let names = paths.facts.disk.list(folder).into_iter().flatten();
            names
                .filter(|(_, entry)| *entry == FileKind::Folder)
                .map(|(name, _)| folder.join(name))
                .collect::<Vec<_>>()
        };
        level = level.iter().flat_map(inside).take(MAX_FOLDERS - found.len()).collect();
        found.extend(level.iter().cloned());
        level.retain(|folder| !is_repository(folder));
    }
    found
}

fn anchored(mut rules: Vec<Rule>, folder: &Path) -> Result<RuleSet, String> {
    let folder = folder.to_string_lossy();
    for rule in &mut rules {
        let is_fixed = rule.pattern.starts_with('/') || below_home(&rule.pattern).is_some();
        match rule.kind {
            RuleKind::Read | RuleKind::Write if !is_fixed => {
                let start = if rule.exact { folder.to_string() } else { escape(&folder) };
                rule.pattern = format!("{start}/{}", rule.pattern.trim());
            }
            RuleKind::Command => {}
            // It keeps its place, so that the others keep their numbers, and an Allow here never counts.
            RuleKind::Read | RuleKind::Write | RuleKind::Tool | RuleKind::Domain => {
                rule.action = Verdict::Allow
            }
        }
    }
    RuleSet::new(&rules).map_err(|error| error.to_string())
}

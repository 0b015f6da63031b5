//! What a call is known to destroy, and whether all of it could be brought back. It keeps nothing.

use std::path::PathBuf;

use sayso_policy::{Fate, Stake};

use crate::contents::ContentWriter;
use crate::discarded::Discarded;
use crate::scope::Scope;
use crate::state::ContentSource;
use crate::{Undo, Unkept, store};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forecast {
    pub deleted: usize,
    /// Of the deleted files, those that no commit has as they are.
    pub deleted_not_in_git: usize,
    pub overwritten: usize,
    /// The uncommitted files that a git command may throw away.
    pub discarded: usize,
    /// The files that could not be kept.
    pub unkept: Vec<(PathBuf, Unkept)>,
    /// The untracked files that could not be kept, and that are lost if another commit has their path.
    pub exposed: Vec<(PathBuf, Unkept)>,
    /// The build folders that go, and are not kept.
    pub built: Vec<PathBuf>,
    /// The repositories that go, with their history.
    pub repositories: Vec<PathBuf>,
    pub is_cut_short: bool,
}

impl Undo {
    #[must_use]
    pub fn forecast(&self, roots: &[PathBuf], stake: &Stake) -> Forecast {
        let mut scope = Scope::new(roots, stake);
        scope.named.retain(|(_, fate, _)| fate.destroys());
        scope.discards.retain(|discard| discard.is_certain);
        scope.trees.retain(|_| !scope.discards.is_empty());
        let previous = store::read(&scope.cache(&self.folder()));
        let deletes = scope.named.iter().any(|(_, fate, _)| *fate == Fate::Deleted);
        // Without the last look, the walk lists the clean files too, and they can be counted.
        let mut found = scope.walk(
            &self.paths,
            previous.as_ref().filter(|_| scope.named.is_empty()),
            !scope.discards.is_empty() || deletes,
        );
        ContentWriter {
            settings: &self.settings,
            previous: previous.as_ref(),
            only_plans: true,
            wanted: &|path, suspect| scope.wanted(path, suspect),
        }
        .choose(&mut found);

        let mut forecast = Forecast { is_cut_short: found.snapshot.is_cut_short, ..Forecast::default() };
        let discarded = Discarded::new(scope.discards.iter());
        for (name, suspect) in found.suspects.iter().filter(|(name, _)| !name.path().ends_with(".git")) {
            let (path, is_in_git) = (name.path(), suspect.version.source == ContentSource::Git);
            match scope.fate(path) {
                Some(Fate::Deleted) => {
                    forecast.deleted += 1;
                    forecast.deleted_not_in_git += usize::from(!is_in_git);
                }
                Some(_) => forecast.overwritten += 1,
                None if !is_in_git && suspect.is_discarded => forecast.discarded += 1,
                None => {
                    let why = suspect
                        .version
                        .unkept()
                        .filter(|_| scope.checks_out && discarded.has_file(path, true));
                    forecast.exposed.extend(why.map(|why| (path.to_owned(), why)));
                    continue;
                }
            }
            forecast.unkept.extend(suspect.version.unkept().map(|why| (path.to_owned(), why)));
        }
        let built = scope.destroys_in(&found.snapshot.skipped);
        forecast.built = built.into_iter().map(|name| name.path().to_owned()).collect();
        forecast.repositories = found.repositories;
        forecast.repositories.sort();
        forecast.repositories.dedup();
        forecast
    }
}

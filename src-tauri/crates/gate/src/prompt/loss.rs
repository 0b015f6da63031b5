//! Says what a waiting call would destroy, and whether that could be undone.

use std::path::PathBuf;

use sayso_policy::{Tool, counted};
use sayso_store::Paths;
use sayso_undo::{Forecast, Unkept};

use super::{Drafter, Loss};
use crate::checker::CheckedCall;

impl Drafter<'_> {
    pub(super) fn loss(&self, paths: &Paths, tool: Tool, case: &CheckedCall) -> Option<Loss> {
        let stake = &case.decision.stake;
        let forecast = if stake.is_empty() {
            Forecast::default()
        } else {
            case.undo(paths).forecast(case.scene.project.roots(), stake)
        };
        let name = |path: &PathBuf| {
            let inside = case.scene.project.tree().and_then(|tree| path.strip_prefix(tree).ok());
            inside.filter(|inside| !inside.as_os_str().is_empty()).map_or_else(
                || self.mask.line(&self.path(path)),
                |inside| self.mask.line(&inside.to_string_lossy()),
            )
        };
        let what = what(&forecast, stake.picks_by_name);
        let obstacle = if stake.deletes_elsewhere {
            Some("Undo keeps nothing outside the project, or in .git".to_owned())
        } else if what.is_some() && !case.scene.can_keep {
            Some(Unkept::NotWritten.words().to_owned())
        } else if let Some((path, why)) = forecast.unkept.first() {
            Some(format!("{} is not kept, as {}{}", name(path), why.words(), more(&forecast.unkept)))
        } else {
            forecast.is_cut_short.then(|| "there are more files than Undo keeps for one call".to_owned())
        };
        let history =
            forecast.repositories.split_first().filter(|_| !stake.picks_by_name).map(|(first, more)| {
                let others = if more.is_empty() { "" } else { " and of other repositories" };
                format!("the git history of {}{others} is not kept", name(first))
            });
        let obstacle = history.into_iter().chain(obstacle).reduce(|one, other| format!("{one}, and {other}"));
        let (can_be_undone, mut undo) = match obstacle {
            Some(obstacle) => (false, format!("Cannot be undone in full: {obstacle}")),
            None if !forecast.exposed.is_empty() => {
                let (path, why) = forecast.exposed.first()?;
                let (path, why, more) = (name(path), why.words(), more(&forecast.exposed));
                return Some(Loss {
                    what: what.unwrap_or_else(|| "May overwrite files that git does not track".to_owned()),
                    undo: format!(
                        "Cannot be undone in full if that commit has {path}: it is not kept, as {why}{more}"
                    ),
                    can_be_undone: false,
                });
            }
            // An edit's popup shows its diff, and that it can be undone is no news.
            None if what.is_none() || (!tool.is_shell() && forecast.deleted == 0) => return None,
            None if !stake.trees.is_empty()
                && (stake.does_more || !stake.discards.iter().any(|discard| discard.is_certain)) =>
            {
                (true, "That part can be undone".to_owned())
            }
            None => (true, "Can be undone".to_owned()),
        };
        if let Some(first) = forecast.built.first().filter(|_| can_be_undone) {
            let others = if forecast.built.len() > 1 { " and other build folders" } else { "" };
            undo.push_str(&format!(", except for {}{others}", name(first)));
        }
        Some(Loss { what: what.unwrap_or_else(|| "Deletes files".to_owned()), undo, can_be_undone })
    }
}

/// Counts the files after the first.
fn more(unkept: &[(PathBuf, Unkept)]) -> String {
    let more = unkept.len().checked_sub(1).filter(|more| *more > 0);
    more.map(|more| format!(". The same goes for {}", counted(more, "more file"))).unwrap_or_default()
}

fn what(
    &Forecast { deleted, deleted_not_in_git: loose, overwritten, discarded, .. }: &Forecast,
    picks_by_name: bool,
) -> Option<String> {
    let in_git = match (deleted, loose) {
        (1, 0) => ", which is in git".to_owned(),
        (1, _) => ", which is not in git".to_owned(),
        (_, 0) => ", all of them in git".to_owned(),
        _ if loose == deleted => ", none of them in git".to_owned(),
        _ => format!(", {} of them not in git", sayso_policy::with_commas(loose)),
    };
    let clauses = [
        (deleted > 0).then(|| match picks_by_name {
            true => format!("Deletes up to {}", counted(deleted, "file")),
            false => format!("Deletes {}{in_git}", counted(deleted, "file")),
        }),
        (overwritten > 0).then(|| format!("Overwrites {}", counted(overwritten, "file"))),
        (discarded > 0).then(|| format!("May throw away work in {}", counted(discarded, "uncommitted file"))),
    ];
    Some(clauses.into_iter().flatten().collect::<Vec<_>>().join(". ")).filter(|text| !text.is_empty())
}

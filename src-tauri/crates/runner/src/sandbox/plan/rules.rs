//! Turns path rules into places. As everywhere, the last rule that matches wins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use sayso_store::resolve;

use super::pattern::{Pattern, typed_path};
use super::{Draft, Surroundings};
use crate::Error;
use crate::sandbox::confinement::nearest;

/// `true` for a denied place, and `false` for an exception inside one.
#[derive(Default)]
pub(super) struct Denied(BTreeMap<PathBuf, bool>);

impl Denied {
    pub(super) fn by(
        draft: &mut Draft,
        around: &Surroundings,
        rules: &[Rule],
        kind: RuleKind,
    ) -> Result<Self, Error> {
        let mut denied = Self::default();
        for rule in applying(around, rules, kind) {
            let pattern = || Pattern::of(rule, &around.roots, around.paths.home());
            match rule.action {
                Verdict::Deny => {
                    for real in
                        pattern().paths()?.iter().filter_map(|path| draft.follow(path)).collect::<Vec<_>>()
                    {
                        if kind == RuleKind::Write {
                            draft.reserved.insert(real.clone());
                        } else if is_missing(&real) {
                            continue;
                        }
                        denied.0.retain(|path, _| !path.starts_with(&real));
                        denied.0.insert(real, true);
                    }
                }
                Verdict::Allow if !denied.0.is_empty() => {
                    let pattern = pattern();
                    denied.0.retain(|path, _| !pattern.covers(path));
                    denied.except(&pattern);
                }
                // The sandbox cannot stop to ask about a file.
                Verdict::Allow | Verdict::Ask => {}
            }
        }
        Ok(denied)
    }

    /// Only an Allow that names a credential opens it.
    pub(super) fn credentials(draft: &mut Draft, around: &Surroundings, places: &[PathBuf]) -> Self {
        let allows = applying(around, &around.policy.settings().rules, RuleKind::Read)
            .filter(|rule| rule.action == Verdict::Allow);
        let allows: Vec<Pattern> =
            allows.map(|rule| Pattern::of(rule, &around.roots, around.paths.home())).collect();
        let closed = places.iter().filter(|place| !allows.iter().any(|pattern| pattern.names(place)));
        let mut denied =
            Self(closed.filter_map(|place| draft.follow(place)).map(|real| (real, true)).collect());
        allows.iter().for_each(|pattern| denied.except(pattern));
        denied
    }

    fn except(&mut self, allow: &Pattern) {
        for base in allow.bases.iter().filter(|_| !allow.has_glob()) {
            // Through a link, an agent could point the exception at any file.
            if self.holds(base) && !self.0.contains_key(base) && resolve(base) == *base {
                self.0.insert(base.clone(), false);
            }
        }
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        nearest(&self.0, path) == Some(&true)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }
}

fn is_missing(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

fn applying<'a>(
    around: &'a Surroundings,
    rules: &'a [Rule],
    kind: RuleKind,
) -> impl Iterator<Item = &'a Rule> {
    let is_this_project = |project: &PathBuf| {
        let project = typed_path(&project.to_string_lossy(), Path::new("/"), around.paths.home());
        around.roots.contains(&resolve(&project))
    };
    rules.iter().filter(move |rule| rule.kind == kind && rule.project.as_ref().is_none_or(is_this_project))
}

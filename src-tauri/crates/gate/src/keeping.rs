//! Has Undo keep a call's files once the call is approved, and hears when the call has ended.

use sayso_agents::Running;
use sayso_policy::Verdict;
use sayso_store::{Paths, Record, SettingsFile};
use sayso_undo::{Kept, Undo, Unkept};

use crate::Signal;
use crate::checker::CheckedCall;

/// What came of keeping one call's files.
#[derive(Default)]
pub(crate) enum Keeping {
    /// The call cannot change the project.
    #[default]
    Needless,
    Kept(Kept),
    Failed(String),
}

impl CheckedCall {
    pub(crate) fn undo(&self, paths: &Paths) -> Undo {
        Undo::new(paths, &self.policy.settings().undo)
    }

    pub(crate) fn keep(&self, paths: &Paths) -> Keeping {
        if self.decision.stake.is_empty() {
            return Keeping::Needless;
        }
        let keep = || self.undo(paths).keep(self.scene.project.roots(), &self.decision.stake);
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(keep)) {
            Ok(Ok(kept)) => Keeping::Kept(kept),
            Ok(Err(error)) => Keeping::Failed(error.to_string()),
            Err(_) => Keeping::Failed("Sayso failed while it looked at the files".to_owned()),
        }
    }

    /// Keeps the files of a call that the engine allows. `None` if that Allow counted on Undo, and Undo has failed.
    /// `without_undo` gives the verdict for that case.
    pub(crate) fn keep_if_allowed(
        &self,
        paths: &Paths,
        without_undo: impl FnOnce() -> Verdict,
    ) -> Option<Keeping> {
        let keeping =
            if self.decision.verdict == Verdict::Allow { self.keep(paths) } else { Keeping::Needless };
        let has_failed = match &keeping {
            Keeping::Needless => false,
            // The engine has allowed for the size of each file.
            Keeping::Kept(kept) => kept.missed.is_some_and(|why| why != Unkept::TooLarge),
            Keeping::Failed(_) => true,
        };
        if has_failed && without_undo() != Verdict::Allow {
            if let Keeping::Kept(kept) = keeping {
                let _ = self.undo(paths).abandon(kept.id);
            }
            return None;
        }
        Some(keeping)
    }
}

impl Keeping {
    pub(crate) fn id(&self) -> Option<u64> {
        match self {
            Self::Kept(kept) => Some(kept.id),
            Self::Needless | Self::Failed(_) => None,
        }
    }

    pub(crate) fn note(self, record: &mut Record) {
        match self {
            Self::Needless => {}
            Self::Kept(Kept { id, time, .. }) => record.kept = Some((id, time)),
            Self::Failed(problem) => record.note = Some(format!("It cannot be undone: {problem}")),
        }
    }
}

/// For the caller of an approved call to say that it has ended. `kept` is from the call's grant.
pub fn finish(paths: &Paths, kept: Option<u64>) {
    has_run(paths, &Running { ending: kept.into_iter().collect(), lingering: Vec::new() });
}

/// For the agent's word that a call has run.
pub fn has_run(paths: &Paths, call: &Running) {
    if has_run_with(paths, &SettingsFile::new(paths), call) {
        let _ = crate::signal(paths, Signal::FilesChanged);
    }
}

/// Whether the call had changed files.
pub(crate) fn has_run_with(paths: &Paths, settings: &SettingsFile, call: &Running) -> bool {
    call.lingering.iter().for_each(|id| drop(undo(paths, settings).set_may_not_run(*id, false)));
    // If this fails, the next call's look at the project finds the same changes.
    call.ending.iter().filter(|id| undo(paths, settings).finish(**id).unwrap_or(false)).count() > 0
}

pub(crate) fn undo(paths: &Paths, settings: &SettingsFile) -> Undo {
    Undo::new(paths, &settings.in_force().settings().undo)
}

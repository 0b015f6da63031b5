//! Answers requests, and holds those that wait for a person.
//!
//! A caller uses [`ask`]. The app or `sayso serve` hosts a [`Gate`]. A [`Checker`] only explains.

mod answer;
mod approval_basis;
mod checker;
mod classifier;
mod client;
mod disk;
mod editing;
mod ending;
mod examine;
mod far_call;
mod history;
pub mod hook;
mod host;
mod keeping;
mod mask;
mod outcome;
mod project;
mod project_rules;
mod prompt;
mod skills;
mod undo;
mod wire;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

pub use answer::{Always, Answer, AnswerError, Scope};
pub use checker::{Checker, Explanation};
pub use classifier::{Classification, ClassifierError, Label, test_classifier};
pub use client::{
    app_to_start, ask, ask_async, ask_noting, flush_activity, is_running, new_prompt, running, signal,
};
pub use examine::{Examined, examine_host};
pub use history::{ChangedCall, Planned, Preview, PreviewError, Suggestion};
pub use host::remote::{FarAccount, LinkProblem, LinkState, RemoteStatus, host_for_desktop, try_remote};
pub use host::{Approval, Event, Gate, Lasts, Queued, StartError};
pub use keeping::{finish, has_run};
pub use outcome::{Grant, Outcome, Refusal};
pub use project::Project;
pub use project_rules::ProjectVerdict;
pub use prompt::*;
pub use skills::{activate_skill, forget_skills};
pub use undo::*;
pub use wire::{Running, Signal, WireError};

/// One call's panic must not take the gate from the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn now_ms() -> u64 {
    UNIX_EPOCH.elapsed().ok().and_then(|since| since.as_millis().try_into().ok()).unwrap_or_default()
}

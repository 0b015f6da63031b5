//! Lets the hook recognise an agent's second event for a call that the gate has just approved.
//!
//! A pass is an empty file in the runtime folder, named by a digest and used once. Losing one costs
//! a second prompt and nothing else.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_store::digest;

use crate::Machine;

const LEFT: &str = "left";
const LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Earned {
    Never,
    /// The agent would prompt because the person told it to, so only the person can answer.
    ByPerson,
    /// As `ByPerson`, or the agent would prompt only because Sayso has rewritten the command.
    ByPersonOrRewrite,
    Always,
}

#[derive(Debug)]
pub(crate) struct Pass {
    scope: String,
    subject: String,
    earned: Earned,
}

impl Pass {
    /// `subject` is the call as the second event will name it: for a shell call, its command.
    pub(crate) fn new(scope: &[&str], subject: impl Into<String>, earned: Earned) -> Self {
        Self { scope: scope.join("\0"), subject: subject.into(), earned }
    }

    pub(crate) fn withhold(&mut self) {
        self.earned = Earned::Never;
    }

    pub(crate) fn leave(&self, machine: &Machine, by_person: bool, rewritten: Option<&str>) {
        let earned = match self.earned {
            Earned::Never => false,
            Earned::ByPerson => by_person,
            Earned::ByPersonOrRewrite => by_person || rewritten.is_some(),
            Earned::Always => true,
        };
        if earned {
            touch(machine, &self.file(machine, rewritten));
        } else if rewritten.is_some() {
            // The gate would refuse that line if it came back as a call.
            self.leave_to_agent(machine, rewritten);
        } else {
            self.revoke(machine, rewritten);
        }
    }

    pub(crate) fn leave_to_agent(&self, machine: &Machine, rewritten: Option<&str>) {
        self.revoke(machine, rewritten);
        touch(
            machine,
            &file(machine, &format!("{}\0{LEFT}", self.scope), rewritten.unwrap_or(&self.subject)),
        );
    }

    /// An earlier call's unused pass must not answer for this one.
    fn revoke(&self, machine: &Machine, rewritten: Option<&str>) {
        let _ = fs::remove_file(self.file(machine, rewritten));
    }

    fn file(&self, machine: &Machine, rewritten: Option<&str>) -> PathBuf {
        file(machine, &self.scope, rewritten.unwrap_or(&self.subject))
    }
}

pub(crate) fn redeem(machine: &Machine, scope: &[&str], subject: &str) -> bool {
    let path = file(machine, &scope.join("\0"), subject);
    is_fresh(&path) && machine.paths().create_runtime().is_ok() && fs::remove_file(path).is_ok()
}

/// Whether the call was left to the agent, which must then be free to prompt.
pub(crate) fn was_left(machine: &Machine, scope: &[&str], subject: &str) -> bool {
    redeem(machine, &[scope, &[LEFT]].concat(), subject)
}

/// Whether this has not been asked of late.
pub(crate) fn is_first(machine: &Machine, scope: &[&str], subject: &str) -> bool {
    let path = file(machine, &scope.join("\0"), subject);
    let is_first = !is_fresh(&path);
    touch(machine, &path);
    is_first
}

pub(crate) fn sweep(machine: &Machine) {
    for path in [folder(machine), super::ending::folder(machine)]
        .iter()
        .flat_map(|folder| sayso_store::children(folder))
        .filter(|path| !is_fresh(path))
    {
        let _ = fs::remove_file(path);
    }
}

/// Makes an empty file below the runtime folder, or renews its time.
pub(crate) fn touch(machine: &Machine, path: &Path) {
    if machine.paths().create_runtime().is_ok() && File::create(path).is_err() {
        let _ = path.parent().map(fs::create_dir).map(|_| File::create(path));
    }
}

fn is_fresh(path: &Path) -> bool {
    let age = path.metadata().and_then(|found| found.modified()).ok().and_then(|made| made.elapsed().ok());
    age.is_some_and(|age| age < LIFETIME)
}

fn folder(machine: &Machine) -> PathBuf {
    machine.paths().runtime().join("passes-1")
}

fn file(machine: &Machine, scope: &str, subject: &str) -> PathBuf {
    folder(machine).join(digest((digest(scope.as_bytes()) + subject).as_bytes()))
}

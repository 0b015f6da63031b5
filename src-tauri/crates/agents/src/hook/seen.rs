//! When each agent's hook last ran.

use std::path::PathBuf;
use std::time::SystemTime;

use super::pass;
use crate::{Agent, Machine};

pub(crate) fn note_call(machine: &Machine, agent: Agent) {
    pass::touch(machine, &stamp(machine, agent));
}

pub(crate) fn last_call(machine: &Machine, agent: Agent) -> Option<SystemTime> {
    stamp(machine, agent).metadata().and_then(|found| found.modified()).ok()
}

/// An empty file, whose time is that of the last call.
fn stamp(machine: &Machine, agent: Agent) -> PathBuf {
    machine.paths().runtime().join("seen-1").join(agent.id())
}

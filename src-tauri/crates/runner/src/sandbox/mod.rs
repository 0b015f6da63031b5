//! Confines a command. One description, [`Confinement`], is made into mounts on Linux and a profile on macOS.

mod broken;
mod confinement;
mod describe;
pub(crate) mod linked;
#[cfg(target_os = "linux")]
mod linux;
#[cfg_attr(target_os = "linux", expect(dead_code, reason = "it is built here so that it can be tested here"))]
mod macos;
mod note;
mod places;
mod plan;
mod seatbelt;
mod services;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

pub(crate) use broken::{REPORT, broken};
pub(crate) use confinement::{Access, Confinement};
pub use describe::{SandboxDescription, SandboxGroup, describe};
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(target_os = "linux")]
pub use linux::hold;
#[cfg(not(target_os = "linux"))]
use macos as platform;
pub(crate) use note::Signs;
pub(crate) use plan::{Folders, Surroundings};
use rustix::process::Pid;
pub(crate) use services::Services;

use crate::{Error, desktop};

/// The processes of a confined command, with those that it left in the background.
pub(crate) trait Confined: Send + Sync {
    fn list(&self) -> Vec<Pid>;
    fn any_left(&self) -> bool;
    /// Until none is left.
    fn wait(&self);
}

pub(crate) struct Started {
    /// The sandbox is up. The command itself may not have been found.
    pub child: Result<Pid, Error>,
    pub confined: Box<dyn Confined>,
}

/// Starts `command` in the sandbox. `streams` are its input, output and errors.
pub(crate) fn start(
    mut command: Command,
    streams: crate::program::Streams,
    cwd: &Path,
    services: &Arc<Services>,
) -> Result<Started, Error> {
    // Each leads to something that the sandbox hides, and would make a program wait or fail on it.
    for name in desktop::VARIABLES.iter().chain(&["SSH_AUTH_SOCK"]) {
        command.env_remove(name);
    }
    command.envs(services.confinement.variables.iter().cloned());
    platform::start(command, streams, cwd, services)
}

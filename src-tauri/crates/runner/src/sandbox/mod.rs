//! Confines a command. One description, [`Confinement`], is rendered for bubblewrap or for Seatbelt.
//! Both renderings are built on every platform, so that either can be tested anywhere.

mod confinement;
mod describe;
mod linux;
mod note;
mod plan;
mod seatbelt;
mod self_test;

use std::path::PathBuf;
use std::process::Command;

pub(crate) use confinement::Confinement;
pub use describe::{SandboxDescription, SandboxGroup, describe};
pub use linux::tidy;
pub(crate) use linux::{Placeholders, Watched};
pub(crate) use note::{Signs, note};
pub(crate) use plan::Surroundings;
pub(crate) use self_test::broken;
pub use self_test::{SelfTest, self_test};

use crate::wire::Walls;
use crate::{Error, desktop};

/// The command that confines whatever is added to its arguments, and what goes with it.
pub(crate) fn launcher(confinement: &Confinement) -> Result<(Command, Walls, Placeholders), Error> {
    let (mut command, watched, placeholders) = if cfg!(target_os = "macos") {
        (seatbelt::command(confinement), Vec::new(), Placeholders::default())
    } else {
        linux::command(confinement)?
    };
    // Each leads to something that the sandbox hides, and would make a program wait or fail on it.
    for name in desktop::VARIABLES.iter().chain(&["SSH_AUTH_SOCK"]) {
        command.env_remove(name);
    }
    let probe = |folder: &PathBuf| folder.join(format!(".sayso-self-test-{}", std::process::id()));
    let probes = confinement.forbidden.iter().map(probe).collect();
    Ok((command, Walls { network: confinement.network, probes, watched }, placeholders))
}

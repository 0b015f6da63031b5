//! The account that a link reaches. An agent that runs under another one knows nothing of the link.

use std::process::{Command, Stdio};

use sayso_agents::{Machine, any_connected};
use sayso_store::Paths;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::LinkProblem;
use super::received::line;

/// As the machine itself tells it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FarAccount {
    pub user: String,
    pub home: String,
    /// `sayso connect` has been run under it.
    pub has_agent: bool,
}

impl FarAccount {
    pub(super) fn own(paths: &Paths) -> Self {
        Self {
            user: user_name().unwrap_or_else(|| format!("user {}", rustix::process::geteuid().as_raw())),
            home: paths.home().to_string_lossy().into_owned(),
            has_agent: any_connected(&Machine::new(paths)),
        }
    }

    /// Fit to be shown.
    pub(super) fn received(self) -> Self {
        Self { user: line(&self.user), home: line(&self.home), ..self }
    }

    /// `machine` is the name of its link.
    #[must_use]
    pub fn warning(&self, machine: &str) -> Option<LinkProblem> {
        (!self.has_agent).then(|| LinkProblem {
            message: format!("no agent is connected to Sayso under the account {} on {machine}", self.user),
            help: "run `sayso connect AGENT` under that account. If the agent runs under another, link that one, as \
                   in `ssh USER@HOST` or `docker exec -i -u USER CONTAINER`"
                .to_owned(),
        })
    }
}

impl std::fmt::Display for FarAccount {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.user, self.home)
    }
}

/// `docker exec` sets no `USER`, and the account may be in a directory service, not in `/etc/passwd`.
fn user_name() -> Option<String> {
    let said = Command::new("id").arg("-un").stdin(Stdio::null()).output().ok()?;
    let name = String::from_utf8(said.stdout).ok()?.trim().to_owned();
    (said.status.success() && !name.is_empty()).then_some(name)
}

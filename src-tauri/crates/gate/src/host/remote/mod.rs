//! Agents on other machines. The gate runs where the command does, and the desktop is its screen.
//!
//! The desktop runs `ssh NAME sayso remote host`, and the two talk over its standard streams. The desktop believes
//! nothing that it hears: it names the machine itself, shows its text as text, and saves only a rule that it showed.

mod account;
mod answers;
mod dial;
mod far;
mod far_end;
mod folders;
mod line;
mod link;
mod message;
mod problem;
mod received;
mod reports;
mod session;
mod ssh;
mod terms;
mod undo;

use std::sync::{Arc, Mutex};

pub use account::FarAccount;
pub use dial::try_remote;
pub(super) use far::Far;
pub use far_end::host_for_desktop;
use link::Link;
pub use problem::LinkProblem;
use sayso_store::{Error, Paths, Remote, Remotes};
use serde::{Deserialize, Serialize};
use session::Session;
use ts_rs::TS;

use super::{Event, Gate};
use crate::lock;

/// Its text holds no secret or hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RemoteStatus {
    pub name: String,
    /// "ssh build".
    pub command: String,
    pub state: LinkState,
    /// Why it is down.
    pub problem: Option<LinkProblem>,
    /// Present while it is linked.
    pub account: Option<FarAccount>,
    /// Why it may be linked to no purpose.
    pub warning: Option<LinkProblem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LinkState {
    /// No gate runs here, so nothing links it.
    Idle,
    Connecting,
    Linked,
    /// It is tried again and again.
    Down,
}

impl RemoteStatus {
    /// Each remote in the list, as it stands among a gate's `links`.
    pub fn of_all(paths: &Paths, links: &[Self]) -> Result<Vec<Self>, Error> {
        let status = |remote: &Remote| {
            links.iter().find(|link| link.name == remote.name).cloned().unwrap_or_else(|| Self::idle(remote))
        };
        Ok(Remotes::new(paths).list()?.iter().map(status).collect())
    }

    fn idle(remote: &Remote) -> Self {
        let command = sayso_policy::visible(&sayso_policy::redact(&remote.words().join(" "))).into_owned();
        Self {
            name: remote.name.clone(),
            command,
            state: LinkState::Idle,
            problem: None,
            account: None,
            warning: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Links {
    all: Mutex<Vec<Arc<Link>>>,
    /// Held while links are ended and started.
    changing: Mutex<()>,
}

impl Gate {
    #[must_use]
    pub fn remotes(&self) -> Vec<RemoteStatus> {
        self.links().iter().map(|link| link.status()).collect()
    }

    pub fn add_remote(&self, remote: Remote) -> Result<(), Error> {
        Remotes::new(self.paths()).add(remote).map(|()| self.link_remotes())
    }

    pub fn remove_remote(&self, name: &str) -> Result<(), Error> {
        Remotes::new(self.paths()).remove(name).map(|()| self.link_remotes())
    }

    /// Brings the links in line with the list of remotes, and tries those that are down at once.
    pub fn link_remotes(&self) {
        let _turn = lock(&self.0.links.changing);
        // A list that cannot be read ends no link. `sayso status` and Settings read it for themselves, and say why.
        let Ok(wanted) = Remotes::new(self.paths()).list() else { return };
        let (kept, ended): (Vec<_>, Vec<_>) = (self.links().into_iter())
            .partition(|link| wanted.contains(&link.remote) && link.status().state != LinkState::Down);
        if self.0.desktop.is_some() || self.0.socket.is_stopped() || (wanted.is_empty() && ended.is_empty()) {
            return;
        }
        ended.iter().for_each(|link| link.end(!wanted.iter().any(|remote| remote.name == link.remote.name)));
        ended.iter().for_each(|link| link.join());
        let link = |remote: Remote| {
            kept.iter()
                .find(|link| link.remote == remote)
                .cloned()
                .unwrap_or_else(|| Link::start(self, remote))
        };
        let links = wanted.into_iter().map(link).collect();
        *lock(&self.0.links.all) = links;
        self.emit(Event::Remotes);
    }

    pub(super) fn unlink_remotes(&self) {
        let _turn = lock(&self.0.links.changing);
        let links = std::mem::take(&mut *lock(&self.0.links.all));
        links.iter().for_each(|link| link.end(false));
        links.iter().for_each(|link| link.join());
    }

    pub(super) fn send_terms(&self) {
        self.sessions().iter().for_each(|session| drop(session.send_terms(self)));
    }

    fn links(&self) -> Vec<Arc<Link>> {
        lock(&self.0.links.all).clone()
    }

    fn sessions(&self) -> Vec<Arc<Session>> {
        self.links().iter().filter_map(|link| link.session()).collect()
    }
}

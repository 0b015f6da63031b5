//! The waiting calls as a list, from which the person can pick the one to answer.

use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;

use super::approvals::call_text;
use super::{Event, Gate, State};
use crate::{Prompt, Running};

const MAX_CALL_LENGTH: usize = 120;

/// One line of the queue. Its text holds no hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Queued {
    pub id: u32,
    /// "Claude Code in webshop", after "build: " if it is on that linked machine.
    pub who: String,
    /// "branch main, session 002aea".
    pub origin: String,
    /// The start of the call.
    pub call: String,
}

fn who(prompt: &Prompt) -> String {
    let machine = prompt.machine.as_ref().map(|machine| format!("{machine}: ")).unwrap_or_default();
    let place = prompt.project.as_ref().map_or(&prompt.folder, |project| &project.name);
    format!("{machine}{} in {place}", prompt.agent)
}

impl State {
    /// This machine's prompts and the linked ones', in the order that they are shown.
    pub(super) fn prompts(&self) -> impl Iterator<Item = &Arc<Prompt>> {
        let local = self.queue.iter().map(|shown| &shown.prompt);
        let is_picked = |prompt: &&Arc<Prompt>| Some(prompt.id) == self.picked;
        let picked = local.clone().chain(self.far.prompts()).find(is_picked);
        let (mut local, mut far) = (local.peekable(), self.far.prompts().peekable());
        let by_age = std::iter::from_fn(move || match (local.peek(), far.peek()) {
            (Some(here), Some(there)) if there.id < here.id => far.next(),
            _ => local.next().or_else(|| far.next()),
        });
        picked.into_iter().chain(by_age.filter(move |prompt| !is_picked(prompt)))
    }
}

impl Gate {
    /// The waiting calls, the one on show first.
    #[must_use]
    pub fn queue(&self) -> Vec<Queued> {
        let queue: Vec<_> = self.state().prompts().cloned().collect();
        let line = |prompt: &Prompt| {
            let text = call_text(&prompt.subject);
            let mut call: String =
                text.lines().next().unwrap_or_default().chars().take(MAX_CALL_LENGTH).collect();
            call.extend((call.len() < text.len()).then_some('…'));
            Queued { id: prompt.id, who: who(prompt), origin: prompt.origin_in_words(), call }
        };
        queue.iter().map(|prompt| line(prompt)).collect()
    }

    /// The linked machines that have a call waiting, by name.
    #[must_use]
    pub fn waiting_machines(&self) -> std::collections::BTreeSet<String> {
        self.state().far.prompts().filter_map(|prompt| prompt.machine.clone()).collect()
    }

    /// Puts a waiting call first. It answers nothing.
    pub fn pick(&self, id: u32) {
        let mut state = self.state();
        state.picked = Some(id);
        if let Some(picked) = state.take(|shown| shown.prompt.id == id) {
            state.queue.insert(0, picked);
        }
        drop(state);
        self.emit(Event::Waiting);
    }

    pub(super) fn running(&self) -> Running {
        let program = std::env::current_exe().unwrap_or_default();
        let host = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (grants, remotes) = (self.grants().len(), self.remotes());
        let approvals = self.approvals().len().saturating_sub(grants);
        let waiting = self.state().prompts().map(|prompt| who(prompt)).collect();
        let for_desktop = self.0.desktop.is_some();
        let far_settings = self.paths().settings().to_str().filter(|_| for_desktop).map(str::to_owned);
        Running { host, waiting, approvals, grants, for_desktop, far_settings, remotes }
    }
}

//! The waiting calls as a list, from which the person can pick the one to answer.

use serde::Serialize;
use ts_rs::TS;

use super::approvals::call_text;
use super::{Event, Gate};
use crate::{Prompt, Running};

const LONGEST_CALL: usize = 120;

/// One line of the queue. Its text holds no hidden character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Queued {
    pub id: u32,
    /// "Claude Code in webshop".
    pub who: String,
    /// "branch main, session 002aea".
    pub origin: String,
    /// The start of the call.
    pub call: String,
}

fn who(prompt: &Prompt) -> String {
    format!("{} in {}", prompt.agent, prompt.project.as_ref().map_or(&prompt.folder, |project| &project.name))
}

impl Gate {
    /// The waiting calls, the one on show first.
    #[must_use]
    pub fn queue(&self) -> Vec<Queued> {
        let queue = self.state().queue.clone();
        let line = |prompt: &Prompt| {
            let text = call_text(&prompt.subject);
            let mut call: String =
                text.lines().next().unwrap_or_default().chars().take(LONGEST_CALL).collect();
            call.extend((call.len() < text.len()).then_some('…'));
            Queued { id: prompt.id, who: who(prompt), origin: prompt.origin_in_words(), call }
        };
        queue.iter().map(|shown| line(&shown.prompt)).collect()
    }

    /// Puts a waiting call first. It answers nothing.
    pub fn pick(&self, id: u32) {
        let mut state = self.state();
        if let Some(picked) = state.take(|shown| shown.prompt.id == id) {
            state.queue.insert(0, picked);
        }
        drop(state);
        self.emit(Event::Waiting);
    }

    pub(super) fn running(&self) -> Running {
        let program = std::env::current_exe().unwrap_or_default();
        let host = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let state = self.state();
        let grants = state.approvals.grants.len();
        let waiting = state.queue.iter().map(|shown| who(&shown.prompt)).collect();
        Running { host, waiting, approvals: state.approvals.list().len() - grants, grants }
    }
}

//! What every adapter's requests say of who asks and why, where the agents agree on the names.

use sayso_policy::{AgentAsks, AgentMode, AgentPrompt};

use super::{Call, Fields};
use crate::Agent;

/// In a shell tool's arguments.
const CLAIMS: [&str; 3] = ["justification", "description", "explanation"];

impl Call {
    pub(crate) fn note_origin(&mut self, agent: Agent, payload: Fields) {
        let claim = self.shell().and_then(|_| CLAIMS.iter().find_map(|key| self.input.get(*key)?.as_str()));
        let subagent =
            payload.get("agent_id").map(|_| payload.get("agent_type").and_then(|kind| kind.as_str()));
        let can_ask = self.can_ask(false);
        for request in &mut self.requests {
            // Claude Code puts its own question about a protected path in place of a hook's, and the other modes answer it.
            let is_sure = can_ask && matches!(request.agent_mode, AgentMode::Normal | AgentMode::AcceptEdits);
            let asks = if is_sure { Some(AgentAsks::Surely) } else { self.asks };
            request.claim = request.claim.take().or(claim.map(str::to_owned));
            request.subagent =
                request.subagent.take().or(subagent.map(|kind| kind.unwrap_or("unnamed").to_owned()));
            // Another program may run this agent's hook, and its mode is not the one that the person follows.
            let asks = asks.filter(|_| request.agent.as_deref() == Some(agent.name()));
            request.agent_prompt = asks.map(|asks| AgentPrompt { agent: agent.id().to_owned(), asks });
        }
    }
}

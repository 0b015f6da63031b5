//! One firing of a hook: what the agent asked, and the reply for each way that it can end.

mod ending;
mod fields;
mod origin;
pub(crate) mod pass;
pub(crate) mod patch;
pub(crate) mod reply;
pub(crate) mod seen;
pub(crate) mod tools;
pub(crate) mod transcript;

use std::path::PathBuf;
use std::time::Duration;

pub use ending::{Running, note_running, take_running};
pub(crate) use fields::{Fields, Unreadable};
use pass::Pass;
pub use reply::Reply;
pub(crate) use reply::ReplyFormat;
use sayso_policy::{AgentAsks, Request, SandboxUse, Tool};
use serde_json::{Map, Value};

use crate::rules::{Hindrance, Obstacle, OwnRules};
use crate::{Agent, Machine};

/// How long an agent is told to wait for the hook. Some run the call when their time is up.
pub(crate) const AGENT_TIMEOUT_SECONDS: u64 = 86_400;

/// How long the hook waits for the gate, so that it always answers first.
pub const PATIENCE: Duration = Duration::from_secs(AGENT_TIMEOUT_SECONDS - 600);

#[derive(Debug)]
pub enum Event {
    Call(Box<Call>),
    /// The person has written a new prompt, which ends the skills of that session.
    /// `skill` activates the one that the prompt may call for by name.
    NewPrompt {
        session: String,
        skill: Option<Box<Request>>,
    },
    /// There is nothing for the gate to decide.
    Settled(Reply),
}

#[derive(Debug)]
pub struct Call {
    /// The gate must approve each. There are several only when a search names several folders.
    pub requests: Vec<Request>,
    /// Why the command cannot be rewritten, and so can have neither env vars nor the sandbox.
    pub hindrance: Option<Hindrance>,
    pub(crate) dialect: ReplyFormat,
    /// The tool's arguments, to send back whole if one changes.
    pub(crate) input: Map<String, Value>,
    pub(crate) corrected: bool,
    /// The agent has a rule that Sayso cannot follow, so an approval must not skip its own checks.
    pub(crate) defers: bool,
    pub(crate) passes: Vec<Pass>,
    /// What the agent does if the hook has no opinion. `None` if it would run the call whatever its mode.
    pub(crate) asks: Option<AgentAsks>,
    /// For the model, with a session's first approval and with each that took the person's time.
    pub(crate) advice: Option<&'static str>,
}

impl Event {
    pub(crate) fn no_opinion() -> Self {
        Self::Settled(Reply::default())
    }

    pub(crate) fn new_prompt(session: Option<&str>) -> Self {
        session.map_or_else(Self::no_opinion, |session| Self::NewPrompt {
            session: session.to_owned(),
            skill: None,
        })
    }
}

/// A prompt that starts with `sigil` and a skill's name loads that skill with no tool call.
pub(crate) fn prompted(
    agent: Agent,
    payload: Fields,
    sigil: char,
    project: Option<PathBuf>,
) -> Result<Event, Unreadable> {
    // A subagent's task is not the person's prompt.
    let Some(session) = payload.optional("session_id")?.filter(|_| !payload.has("agent_id")) else {
        return Ok(Event::no_opinion());
    };
    let first = payload.optional("prompt")?.and_then(|prompt| prompt.split_whitespace().next());
    let skill =
        first.and_then(|word| word.strip_prefix(sigil)).zip(payload.folder("cwd").ok()).map(|(name, cwd)| {
            let args = Map::from_iter([("name".to_owned(), name.into())]);
            let caller = caller(agent.name(), cwd.clone(), project.unwrap_or(cwd), Some(session));
            Box::new(Request { tool: "skill".into(), args, ..caller })
        });
    Ok(Event::NewPrompt { session: session.to_owned(), skill })
}

impl From<Call> for Event {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

/// What all the requests of one payload share.
pub(crate) fn caller(name: &str, cwd: PathBuf, project: PathBuf, session: Option<&str>) -> Request {
    let (agent, session) = (Some(name.to_owned()), session.map(str::to_owned));
    Request { agent, session, project: Some(project), ..Request::new("", cwd) }
}

impl Call {
    pub(crate) fn new(dialect: ReplyFormat, requests: Vec<Request>, input: Fields) -> Self {
        let input = input.to_map();
        Self {
            requests,
            hindrance: None,
            dialect,
            input,
            corrected: false,
            defers: false,
            passes: Vec::new(),
            asks: Some(AgentAsks::ByItsMode),
            advice: None,
        }
    }

    /// The request, if this call runs a shell line.
    #[must_use]
    pub fn shell(&self) -> Option<&Request> {
        self.requests.first().filter(|request| request.tool.kind() == Tool::Bash)
    }

    /// Bookkeeping and skills need none of the agent's rules: no reply of ours lifts one for them.
    pub(crate) fn acts(&self) -> bool {
        self.requests.iter().any(|request| !matches!(request.tool.kind(), Tool::Bookkeeping | Tool::Skill))
    }

    pub(crate) fn leave_agents_sandbox(&mut self) {
        self.requests.iter_mut().for_each(|request| request.sandbox = SandboxUse::OutsideAgents);
    }

    pub(crate) fn hinder(&mut self, cause: impl Into<String>, fix: impl Into<String>) {
        if self.shell().is_none() || self.hindrance.is_some() {
            return;
        }
        self.hindrance = Some(Hindrance { cause: cause.into(), fix: fix.into() });
        for request in self.requests.iter_mut().filter(|request| request.sandbox == SandboxUse::Inside) {
            request.sandbox = SandboxUse::Unable;
        }
    }

    /// For a command that cannot be rewritten, and that the agent holds in Sayso's place.
    pub(crate) fn held_by_agent(&mut self, how: SandboxUse, cause: &str, fix: &str) {
        self.hinder(cause, fix);
        for request in self.requests.iter_mut().filter(|request| request.sandbox == SandboxUse::Unable) {
            request.sandbox = how;
        }
    }

    /// For an agent whose own sandbox is on, which keeps `sayso exec` from the keyring and the gate.
    pub(crate) fn inside_sandbox_of(&mut self, agent: Agent, switch: &str) {
        if self.shell().is_some_and(|request| request.sandbox != SandboxUse::OutsideAgents) {
            let name = agent.name();
            self.hinder(
                format!("{name} runs it inside its own sandbox"),
                format!("turn that one off with {switch}"),
            );
        }
    }

    /// Has the gate enforce the agent's own rules. Where one cannot be expressed, the call is left
    /// as it is for the agent to check.
    pub(crate) fn add_own_rules(&mut self, own: OwnRules) {
        let obstacles: Vec<Obstacle> =
            self.requests.iter_mut().filter_map(|request| own.enforce(request, &self.input)).collect();
        for Obstacle { hindrance, defers } in obstacles {
            if defers {
                self.defers = true;
                self.passes.iter_mut().for_each(Pass::withhold);
            }
            self.hinder(hindrance.cause, hindrance.fix);
        }
    }

    #[must_use]
    pub fn refuse(&self, message: &str) -> Reply {
        self.dialect.deny(message)
    }

    /// Whether the agent can be made to ask about the call, with its command rewritten or as it is.
    #[must_use]
    pub fn can_ask(&self, is_rewritten: bool) -> bool {
        self.dialect.ask("", (is_rewritten || self.corrected).then(Map::new)).is_some()
    }

    /// `command` replaces the shell line. `notice` is for the model, where the agent passes one on.
    #[must_use]
    pub fn approve(
        self,
        machine: &Machine,
        by_person: bool,
        command: Option<String>,
        notice: Option<&str>,
    ) -> Reply {
        self.passes.iter().for_each(|pass| pass.leave(machine, by_person, command.as_deref()));
        let session = self.shell().and_then(|request| request.session.as_deref()).unwrap_or_default();
        let advice = self.advice.filter(|_| pass::is_first(machine, &["advice"], session) || by_person);
        let notice =
            notice.into_iter().chain(advice).map(str::to_owned).reduce(|all, more| format!("{all} {more}"));
        self.dialect.allow(!self.defers, self.changed_input(command), notice.as_deref())
    }

    /// Leaves the call to the agent. With a `question` the agent must ask the person, and this is `None` if it cannot
    /// be made to.
    #[must_use]
    pub fn leave(
        self,
        machine: &Machine,
        question: Option<&str>,
        command: Option<String>,
        notice: Option<&str>,
    ) -> Option<Reply> {
        self.passes.iter().for_each(|pass| pass.leave_to_agent(machine, command.as_deref()));
        match question.filter(|_| self.asks != Some(AgentAsks::UnlessAllowed)) {
            Some(question) => self.dialect.ask(question, self.changed_input(command)),
            None => Some(self.dialect.allow(false, self.changed_input(command), notice)),
        }
    }

    fn changed_input(mut self, command: Option<String>) -> Option<Map<String, Value>> {
        let changed = self.corrected || command.is_some();
        self.input.extend(command.map(|command| ("command".to_owned(), command.into())));
        changed.then_some(self.input)
    }
}

/// Whether this is the first time in the session that there is something to tell the person.
#[must_use]
pub fn is_first_notice(machine: &Machine, session: Option<&str>) -> bool {
    pass::is_first(machine, &["notice"], session.unwrap_or_default())
}

//! What a hook can answer. Each adapter's `reply` module has that agent's exact words.

use serde_json::{Map, Value, json};

use crate::Agent;

/// What the hook prints, and how it exits. The default is no opinion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

pub(crate) type Input = Map<String, Value>;

/// The words for one event of one agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) deny: fn(message: &str) -> Reply,
    pub(crate) allow: fn(Allowing) -> Reply,
    /// Has the agent ask the person. `None` unless it is sure to ask or refuse, and then to run `input`.
    pub(crate) ask: fn(reason: &str, input: Option<Value>) -> Option<Reply>,
}

/// The parts of an approval, each ready to be a field.
pub(crate) struct Allowing {
    /// `"allow"`. Without it, the agent goes on to its own rules and prompt.
    pub(crate) allow: Option<Value>,
    /// All of the tool's arguments, if one has changed.
    pub(crate) input: Option<Value>,
    pub(crate) notice: Option<Value>,
}

impl Reply {
    /// For a hook that failed before it knew what it was asked.
    #[must_use]
    pub fn refusal(agent: Agent, message: &str) -> Self {
        agent.adapter().dialect().deny(message)
    }

    /// The status that most agents take as a refusal, whatever is on stdout.
    #[must_use]
    pub fn blocking(message: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{message}\n"), status: 2 }
    }

    /// For an agent that may not read a refusal on stdout, so that the status says it too.
    pub(crate) fn also_blocking(self, message: &str) -> Self {
        Self { stdout: self.stdout, ..Self::blocking(message) }
    }

    /// Adds a message that Claude Code and Codex show to the person, and not to the model.
    #[must_use]
    pub fn showing(self, message: &str) -> Self {
        let mut fields: Input = serde_json::from_str(&self.stdout).unwrap_or_default();
        fields.insert("systemMessage".to_owned(), message.into());
        Self { stdout: Self::json(&fields.into()).stdout, ..self }
    }

    pub(crate) fn json(value: &Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }
}

impl Dialect {
    pub(crate) fn deny(self, message: &str) -> Reply {
        (self.deny)(message)
    }

    /// Without `decides`, the agent goes on to its own rules and prompt.
    pub(crate) fn allow(self, decides: bool, input: Option<Input>, notice: Option<&str>) -> Reply {
        let (input, notice) = (input.map(Value::Object), notice.map(Value::from));
        (self.allow)(Allowing { allow: decides.then(|| "allow".into()), input, notice })
    }

    pub(crate) fn ask(self, reason: &str, input: Option<Input>) -> Option<Reply> {
        (self.ask)(reason, input.map(Value::Object))
    }
}

fn present<const N: usize>(fields: [(&str, Option<Value>); N]) -> Map<String, Value> {
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// An object of the fields that are there, or no opinion if none is.
pub(crate) fn plain<const N: usize>(fields: [(&str, Option<Value>); N]) -> Reply {
    let fields = present(fields);
    if fields.is_empty() { Reply::default() } else { Reply::json(&fields.into()) }
}

/// As [`plain`], in the `hookSpecificOutput` that many agents took from Claude Code.
pub(crate) fn specific<const N: usize>(event: &str, fields: [(&str, Option<Value>); N]) -> Reply {
    let fields = present(fields);
    if fields.is_empty() {
        return Reply::default();
    }
    let mut output = present([("hookEventName", Some(event.into()))]);
    output.extend(fields);
    Reply::json(&json!({ "hookSpecificOutput": output }))
}

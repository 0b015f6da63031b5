//! What a hook can answer. Each adapter's `reply` module has that agent's exact words.

pub use sayso_wire::HookReply as Reply;
use serde_json::{Map, Value, json};

pub(crate) type Input = Map<String, Value>;

/// The words for one event of one agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReplyFormat {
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

/// Adds the field in which Claude Code and Codex take a message for the person, and not for the model.
pub(crate) fn with_system_message(reply: Reply, message: &str) -> Reply {
    let mut fields: Input = serde_json::from_str(&reply.stdout).unwrap_or_default();
    fields.insert("systemMessage".to_owned(), message.into());
    Reply { stdout: Reply::json(&fields.into()).stdout, ..reply }
}

impl ReplyFormat {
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

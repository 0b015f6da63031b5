//! Each agent's exact words for Allow and Deny. None has an Ask: that is settled in our popup.

use serde_json::{Map, Value, json};

use crate::Agent;

/// What the hook prints, and how it exits. The default is no opinion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Claude,
    Codex,
    /// The event that Claude Code and Codex send when they are about to prompt.
    PermissionRequest,
    Gemini,
    Copilot,
    /// Copilot, running a hook that is written in Claude Code's format.
    CopilotAsClaude,
    CopilotPermission,
    Opencode,
    Cursor,
}

impl Reply {
    /// For a hook that failed before it knew what it was asked.
    #[must_use]
    pub fn refusal(agent: Agent, message: &str) -> Self {
        Dialect::of(agent).deny(message)
    }

    /// The status that most agents take as a refusal, whatever is on stdout.
    #[must_use]
    pub fn blocking(message: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{message}\n"), status: 2 }
    }

    fn json(value: &Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }
}

impl Dialect {
    pub(crate) fn of(agent: Agent) -> Self {
        match agent {
            Agent::Claude => Self::Claude,
            Agent::Codex => Self::Codex,
            Agent::Gemini => Self::Gemini,
            Agent::Copilot => Self::Copilot,
            Agent::Opencode => Self::Opencode,
        }
    }

    pub(crate) fn deny(self, message: &str) -> Reply {
        let decision = [("permissionDecision", "deny"), ("permissionDecisionReason", message)];
        let decision = decision.map(|(key, text)| (key, Some(text.into())));
        match self {
            Self::Claude | Self::Codex => specific("PreToolUse", decision),
            Self::PermissionRequest => specific(
                "PermissionRequest",
                [("decision", Some(json!({ "behavior": "deny", "message": message })))],
            ),
            Self::Gemini | Self::Opencode => Reply::json(&json!({ "decision": "deny", "reason": message })),
            Self::Copilot | Self::CopilotAsClaude => plain(decision),
            Self::CopilotPermission => Reply::json(&json!({ "behavior": "deny", "message": message })),
            // Cursor can lose the output of a hook that exits quickly, so the status says it too.
            Self::Cursor => Reply {
                stdout: Reply::json(
                    &json!({ "permission": "deny", "user_message": message, "agent_message": message }),
                )
                .stdout,
                ..Reply::blocking(message)
            },
        }
    }

    /// Without `decides`, the agent goes on to its own rules and prompt.
    pub(crate) fn allow(
        self,
        decides: bool,
        input: Option<Map<String, Value>>,
        notice: Option<&str>,
    ) -> Reply {
        let (input, notice) = (input.map(Value::Object), notice.map(Value::from));
        let allow = decides.then(|| Value::from("allow"));
        match self {
            Self::Claude | Self::Codex => {
                // Codex takes an `allow` without a rewrite for a broken hook.
                let allow = allow.filter(|_| self == Self::Claude || input.is_some());
                let fields =
                    [("permissionDecision", allow), ("updatedInput", input), ("additionalContext", notice)];
                specific("PreToolUse", fields)
            }
            Self::PermissionRequest => {
                specific("PermissionRequest", [("decision", allow.map(|allow| json!({ "behavior": allow })))])
            }
            Self::Gemini => plain([
                ("decision", allow),
                ("hookSpecificOutput", input.map(|input| json!({ "tool_input": input }))),
                ("systemMessage", notice),
            ]),
            Self::Copilot | Self::CopilotAsClaude => {
                plain([("permissionDecision", allow), ("modifiedArgs", input), ("additionalContext", notice)])
            }
            Self::CopilotPermission => plain([("behavior", allow)]),
            Self::Opencode => plain([("decision", allow.or_else(|| Some("defer".into()))), ("args", input)]),
            Self::Cursor => plain([("permission", allow)]),
        }
    }
}

fn present<const N: usize>(fields: [(&str, Option<Value>); N]) -> Map<String, Value> {
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn plain<const N: usize>(fields: [(&str, Option<Value>); N]) -> Reply {
    let fields = present(fields);
    if fields.is_empty() { Reply::default() } else { Reply::json(&fields.into()) }
}

fn specific<const N: usize>(event: &str, fields: [(&str, Option<Value>); N]) -> Reply {
    let fields = present(fields);
    if fields.is_empty() {
        return Reply::default();
    }
    let mut output = present([("hookEventName", Some(event.into()))]);
    output.extend(fields);
    Reply::json(&json!({ "hookSpecificOutput": output }))
}

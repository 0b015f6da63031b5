//! A scratch home with a project and a `sayso` in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use sayso_agents::{Agent, Call, Event, Machine, Reply, read_event};
use sayso_policy::Rule;
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Home {
    _folder: TempDir,
    pub machine: Machine,
}

impl Home {
    pub fn new() -> Self {
        Self::launched(&[])
    }

    /// The agent was started with `arguments`.
    pub fn launched(arguments: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Self { machine: Machine::sealed(folder.path(), arguments), _folder: folder };
        home.write("project/.git/HEAD", "");
        fs::set_permissions(home.write("bin/sayso", ""), fs::Permissions::from_mode(0o755)).unwrap();
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.machine.paths().home().join(name)
    }

    pub fn write(&self, name: &str, text: impl ToString) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The agent's pre-tool payload for a call in the project.
    pub fn payload(&self, agent: Agent, tool: &str, input: Value) -> Value {
        let cwd = self.path("project");
        match agent {
            Agent::Claude | Agent::Codex | Agent::Gemini | Agent::Pi | Agent::Qwen | Agent::Droid => {
                json!({ "session_id": "s", "turn_id": "t", "tool_use_id": "c", "cwd": cwd, "tool_name": tool, "tool_input": input })
            }
            Agent::Copilot => json!({ "sessionId": "s", "cwd": cwd, "toolName": tool, "toolArgs": input }),
            Agent::Opencode | Agent::Kilo => {
                json!({ "input": { "tool": tool, "sessionID": "s" }, "output": { "args": input }, "directory": cwd })
            }
        }
    }

    pub fn shell(&self, agent: Agent, command: &str) -> Value {
        let tool = match agent {
            Agent::Claude | Agent::Codex => "Bash",
            Agent::Gemini | Agent::Qwen => "run_shell_command",
            Agent::Copilot | Agent::Opencode | Agent::Kilo | Agent::Pi => "bash",
            Agent::Droid => "Execute",
        };
        self.payload(agent, tool, json!({ "command": command }))
    }

    pub fn event(&self, agent: Agent, payload: &Value) -> Event {
        read_event(&self.machine, agent, &payload.to_string())
    }

    pub fn call(&self, agent: Agent, payload: &Value) -> Call {
        match self.event(agent, payload) {
            Event::Call(call) => *call,
            other => panic!("{payload} is no call: {other:?}"),
        }
    }

    /// The reply to a payload that needs no gate.
    pub fn settled(&self, agent: Agent, payload: &Value) -> Value {
        match self.event(agent, payload) {
            Event::Settled(reply) => said(&reply),
            other => panic!("{payload} is not settled: {other:?}"),
        }
    }

    pub fn approve(&self, call: Call, by_person: bool) -> Value {
        said(&call.approve(&self.machine, by_person, None, None))
    }
}

/// Null for no opinion.
pub fn said(reply: &Reply) -> Value {
    if reply.stdout.is_empty() { Value::Null } else { serde_json::from_str(&reply.stdout).unwrap() }
}

pub fn with(mut payload: Value, more: Value) -> Value {
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

/// Each rule on a line: `deny command rm *`, then `=` if it is exact and `@` if it has a project.
pub fn lines(rules: &[Rule]) -> Vec<String> {
    let line = |rule: &Rule| {
        let marks =
            [(rule.exact, " ="), (rule.project.is_some(), " @")].map(|(is, mark)| if is { mark } else { "" });
        format!("{} {} {}{}", rule.action, rule.kind, rule.pattern, marks.concat())
    };
    rules.iter().map(line).collect()
}

//! A call that an agent wants to make, in the one shape that every way in produces.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::keyword::is_default;
use crate::places::Moved;
use crate::{Rule, ToolName};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Request {
    /// Any name that [`crate::Tool::named`] knows, or another tool's own name.
    #[ts(type = "string")]
    pub tool: ToolName,
    pub cwd: PathBuf,
    /// The shell line. On a `connect` request: the command that is connecting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The other URLs of a call that fetches several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_urls: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// On `search_files`: only file names that match this glob are searched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glob: Option<String>,
    /// What a `write_file` call changes. Each path in here is judged, as well as `path`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map<String, Value>,
    /// Where the agent was started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<PathBuf>,
    /// The active skill's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unattended: bool,
    /// Who asks, as the person knows it: "Claude Code".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The agent's own id for its conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The kind of subagent that makes the call, if one does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    /// The agent's own reason for the call. It is shown, and never believed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_mode: AgentMode,
    /// Present if the caller is a hook that can leave the call to its agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_prompt: Option<AgentPrompt>,
    /// The agent's own Deny and Ask rules. They only tighten; an Allow among them just makes an
    /// exception to an earlier one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub agent_rules: Vec<Rule>,
    /// The agent's own Deny or Ask that its adapter has matched to this call. Its pattern is only shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_match: Option<Rule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sandbox: SandboxUse,
    /// The agents' folders that the caller's variables put elsewhere. The gate does not have those variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub moved: Vec<Moved>,
}

/// The mode that the person has put the agent itself in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AgentMode {
    #[default]
    Normal,
    AcceptEdits,
    Plan,
    /// It runs most calls without asking, as under `--yolo`.
    Unasked,
}

/// The agent's own way of asking the person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct AgentPrompt {
    /// The agent's name in the `follow_agent_modes` setting.
    pub agent: String,
    pub asks: AgentAsks,
}

/// What the agent does with a call that is left to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AgentAsks {
    /// Its mode decides, and may run the call unasked.
    ByItsMode,
    /// It asks, unless one of its own rules allows the call.
    UnlessAllowed,
    /// It can be made to ask, and refuses if it has nobody to ask.
    Surely,
}

/// How a command stands to the sandbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SandboxUse {
    /// The caller confines the command if the sandbox is on.
    #[default]
    Inside,
    /// The caller has no way to confine it, so it is refused while the sandbox is on.
    Unable,
    /// The agent asks to run it outside Sayso's sandbox. Always asks while the sandbox is on.
    Outside,
    /// The agent runs it in a sandbox of its own that has no network and hides no file. That counts in place of
    /// Sayso's for a program whose reads are known.
    InsideAgents,
    /// The agent holds it in some weaker way, such as a sandbox with the network open. It is not refused for being
    /// unconfined, and nothing is allowed for being confined.
    HeldByAgent,
    /// The agent asks to run it outside its own sandbox. Asks, unless a rule or a preset allows the call.
    OutsideAgents,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Edit {
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Write {
        content: String,
    },
    Replace {
        old: String,
        new: String,
        all: bool,
    },
    /// Lines that start with `+`, `-`, a space or `@@`.
    Patch {
        diff: String,
    },
    /// An edit to one cell of a Jupyter notebook. For an insertion, `id` is the cell before the new one.
    Cell {
        id: Option<String>,
        edit: CellEdit,
        source: String,
    },
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CellEdit {
    Replace,
    Insert,
    Delete,
}

impl Request {
    pub fn new(tool: impl Into<ToolName>, cwd: impl Into<PathBuf>) -> Self {
        Self { tool: tool.into(), cwd: cwd.into(), ..Self::default() }
    }

    pub fn bash(command: impl Into<String>, cwd: impl Into<PathBuf>) -> Self {
        Self { command: Some(command.into()), ..Self::new("bash", cwd) }
    }

    pub fn fetch(url: impl Into<String>, cwd: impl Into<PathBuf>) -> Self {
        Self { url: Some(url.into()), ..Self::new("fetch", cwd) }
    }
}

/// What an agent's shell has that the rewritten line must not lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShellKeeps {
    /// Each line gets a new shell.
    Nothing,
    /// It is bash or zsh, and stays in the folder where a line ends.
    Folder,
    /// It also has the person's functions and aliases, which the line hands on.
    FolderAndProfile,
}

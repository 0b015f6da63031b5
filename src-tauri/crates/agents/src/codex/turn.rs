//! What Codex's payloads leave out, read from its transcript: where it was started, whether its
//! sandbox is on, and whether a command asks to leave it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::hook::transcript::{self, text};

/// Each field is absent if the transcript does not tell.
#[derive(Debug, Default)]
pub(super) struct Turn {
    pub(super) project: Option<PathBuf>,
    pub(super) sandboxed: Option<bool>,
    /// Under this policy, approving a command does not also approve a retry outside the sandbox.
    pub(super) asks_on_request: bool,
    /// Under this policy it runs a command or refuses it, and asks about none.
    pub(super) never_asks: bool,
    /// Under this policy it asks about each command that it does not know for a read.
    pub(super) asks_always: bool,
    /// A model answers its prompts in place of the person.
    pub(super) is_reviewed: bool,
    /// Its sandbox lets no command connect.
    pub(super) is_offline: bool,
    pub(super) is_read_only: bool,
    pub(super) plans: bool,
    pub(super) justification: Option<String>,
    pub(super) workdir: Option<String>,
    pub(super) escalated: Option<bool>,
    /// The program that the model chose to read the command.
    pub(super) shell: Option<String>,
}

impl Turn {
    pub(super) fn read(path: &Path, call_id: Option<&str>) -> Self {
        let mut turn = Self::default();
        let marks =
            ["\"turn_context\"", &format!("\"call_id\":{}", Value::from(call_id.unwrap_or_default()))];
        transcript::last(path, &marks, |record| {
            let payload = record.get("payload")?;
            if text(record, "/type")? == "turn_context" {
                turn.context(payload);
                return Some(());
            }
            if turn.escalated.is_none()
                && text(payload, "/type")? == "function_call"
                && text(payload, "/call_id") == call_id
            {
                let arguments: Value = serde_json::from_str(text(payload, "/arguments")?).ok()?;
                turn.escalated =
                    Some(text(&arguments, "/sandbox_permissions").is_some_and(|wish| wish != "use_default"));
                turn.justification = text(&arguments, "/justification").map(str::to_owned);
                turn.workdir =
                    text(&arguments, "/workdir").filter(|folder| !folder.is_empty()).map(str::to_owned);
                turn.shell = text(&arguments, "/shell").map(str::to_owned);
            }
            None
        });
        turn
    }

    fn context(&mut self, context: &Value) {
        self.project = text(context, "/cwd").map(PathBuf::from).filter(|cwd| cwd.is_absolute());
        self.sandboxed = text(context, "/sandbox_policy/type").map(|policy| policy != "danger-full-access");
        self.asks_on_request = text(context, "/approval_policy") == Some("on-request");
        self.never_asks = text(context, "/approval_policy") == Some("never");
        self.asks_always = text(context, "/approval_policy") == Some("untrusted");
        self.is_reviewed = text(context, "/approvals_reviewer").is_some_and(|reviewer| reviewer != "user");
        self.is_offline =
            matches!(text(context, "/sandbox_policy/type"), Some("read-only" | "workspace-write"))
                && context.pointer("/sandbox_policy/network_access").is_none_or(|access| access == false);
        self.is_read_only = text(context, "/sandbox_policy/type") == Some("read-only");
        self.plans = text(context, "/collaboration_mode/mode") == Some("plan");
    }
}

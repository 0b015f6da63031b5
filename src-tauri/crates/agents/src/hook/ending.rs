//! Pairs the event after a tool has run with the one before it, so that Undo knows where a call's changes end.
//!
//! A note is a small file in the runtime folder. If one is lost, the call counts as running until the next one.

use std::fs;
use std::path::PathBuf;

use sayso_store::digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pass;
use crate::Machine;

/// The first of these fields that the call has.
fn field<'a>(payload: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let about =
        ["event", "input"].iter().find_map(|name| payload.get(name).filter(|about| about.is_object()));
    names.iter().find_map(|name| about.unwrap_or(payload).get(name))
}

/// The tool's arguments, which Copilot may send as text.
fn input(payload: &Value) -> Option<Value> {
    field(payload, &["tool_input", "toolArgs", "input"]).map(|input| match input {
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| input.clone()),
        _ => input.clone(),
    })
}

/// What both events of one call have in common, in any agent's words. `command` is its shell line as it will run.
fn key(payload: &Value, command: Option<&str>) -> String {
    let input = input(payload);
    let subject = || {
        let named = ["command", "file_path", "path"].iter().find_map(|name| input.as_ref()?.get(name));
        command.map(Value::from).or(named.cloned()).or(input.clone())
    };
    let call = field(payload, &["tool_use_id", "callID", "id"]).cloned().or_else(subject);
    let identity = (field(payload, &["session_id", "sessionId", "sessionID"]), call);
    digest(&serde_json::to_vec(&identity).unwrap_or_default())
}

fn file(machine: &Machine, payload: &Value, command: Option<&str>) -> PathBuf {
    folder(machine).join(key(payload, command))
}

/// Where the event for the end of a turn, which names no call, looks. Only Droid needs it, and only Droid names a
/// mode but no call.
fn last_of_turn(machine: &Machine, payload: &Value) -> Option<PathBuf> {
    let session = payload
        .get("session_id")
        .filter(|_| payload.get("permission_mode").is_some() && payload.get("tool_use_id").is_none())?;
    Some(file(machine, &serde_json::json!({ "session_id": session }), None))
}

pub(super) fn folder(machine: &Machine) -> PathBuf {
    machine.paths().runtime().join("running-2")
}

/// The agent reports the end of a command in the background as soon as it has started it.
fn runs_in_background(payload: &Value) -> bool {
    let input = input(payload).unwrap_or_default();
    let is_set = |name: &&str| input.get(name) == Some(&Value::Bool(true));
    ["run_in_background", "is_background", "background", "detach", "fireAndForget"].iter().any(is_set)
        || input.get("mode").is_some_and(|mode| mode == "async")
        || field(payload, &["tool_name", "tool"])
            .is_some_and(|name| ["Monitor", "monitor", "background_process"].iter().any(|own| name == own))
}

/// Whether the agent only stopped waiting for the command, because it was slow or the person said so.
/// opencode's plugin reports no end for such a command.
fn was_moved_to_background(payload: &Value) -> bool {
    let says = |place, words| payload.pointer(place).is_some_and(|text| text.to_string().contains(words));
    let claude = payload.pointer("/tool_response/backgroundTaskId").is_some_and(Value::is_string);
    let gemini = says("/tool_response/llmContent", "Command moved to background");
    let copilot = ["is still running", "moved to background", "moved to the background"]
        .iter()
        .any(|words| says("/toolResult/textResultForLlm", words));
    claude || gemini || copilot
}

/// One call's ids in Undo's store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    /// These end when the agent says that the call has.
    pub ending: Vec<u64>,
    /// These may go on after that.
    pub lingering: Vec<u64>,
}

impl Running {
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.ending.iter().chain(&self.lingering).copied()
    }

    fn lingering_if(mut self, goes_on: bool) -> Self {
        if goes_on {
            self.lingering.append(&mut self.ending);
        }
        self
    }
}

/// Notes that the call of this payload runs.
pub fn note_running(machine: &Machine, payload: &str, command: Option<&str>, running: &Running) {
    if let Some(payload) = running.ids().next().and_then(|_| serde_json::from_str(payload).ok()) {
        let running = running.clone().lingering_if(runs_in_background(&payload));
        for path in [file(machine, &payload, command)].into_iter().chain(last_of_turn(machine, &payload)) {
            pass::touch(machine, &path);
            let _ = fs::write(path, serde_json::to_vec(&running).unwrap_or_default());
        }
    }
}

/// The ids of the call that this payload says has run. None for a call that only read.
#[must_use]
pub fn take_running(machine: &Machine, payload: &str) -> Running {
    let take = || {
        let payload = serde_json::from_str(payload).ok()?;
        let path = file(machine, &payload, None);
        let noted = fs::read(&path).ok()?;
        fs::remove_file(path).ok()?;
        let _ = last_of_turn(machine, &payload).map(fs::remove_file);
        Some(serde_json::from_slice::<Running>(&noted).ok()?.lingering_if(was_moved_to_background(&payload)))
    };
    take().unwrap_or_default()
}

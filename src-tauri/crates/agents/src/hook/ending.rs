//! Pairs the event after a tool has run with the one before it, so that Undo knows where a call's changes end.
//!
//! A note is a small file in the runtime folder. If one is lost, the call counts as running until the next one.

use std::fs;
use std::path::PathBuf;

use sayso_store::digest;
use serde_json::Value;

use super::pass;
use crate::Machine;

/// What both events of one call have in common, in any agent's words. `command` is its shell line as it will run.
fn key(payload: &Value, command: Option<&str>) -> String {
    let about = ["event", "input"]
        .iter()
        .find_map(|name| payload.get(name).filter(|about| about.is_object()))
        .unwrap_or(payload);
    let field = |names: &[&str]| names.iter().find_map(|name| about.get(name));
    let input = field(&["tool_input", "toolArgs"]).map(|input| match input {
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| input.clone()),
        _ => input.clone(),
    });
    let subject = || {
        let named = ["command", "file_path", "path"].iter().find_map(|name| input.as_ref()?.get(name));
        command.map(Value::from).or(named.cloned()).or(input.clone())
    };
    let call = field(&["tool_use_id", "callID", "id"]).cloned().or_else(subject);
    let identity = (field(&["session_id", "sessionId", "sessionID"]), call);
    digest(&serde_json::to_vec(&identity).unwrap_or_default())
}

fn file(machine: &Machine, payload: &Value, command: Option<&str>) -> PathBuf {
    folder(machine).join(key(payload, command))
}

pub(super) fn folder(machine: &Machine) -> PathBuf {
    machine.paths().runtime().join("running-1")
}

/// The agent reports the end of a command in the background as soon as it has started it.
fn runs_in_background(payload: &Value) -> bool {
    let input = payload.get("tool_input").or(payload.get("toolArgs")).unwrap_or(&Value::Null);
    let is_set = |name: &&str| input.get(name) == Some(&Value::Bool(true));
    ["run_in_background", "is_background", "detach"].iter().any(is_set)
        || input.get("mode").is_some_and(|mode| mode == "async")
        || payload.get("tool_name").is_some_and(|name| name == "Monitor")
}

/// Notes that the call of this payload runs, under these ids of Undo's.
pub fn note_running(machine: &Machine, payload: &str, command: Option<&str>, kept: &[u64]) {
    let payload = (!kept.is_empty()).then(|| serde_json::from_str(payload).ok()).flatten();
    if let Some(payload) = payload.filter(|payload| !runs_in_background(payload)) {
        let path = file(machine, &payload, command);
        pass::touch(machine, &path);
        let _ = fs::write(path, Value::from(kept).to_string());
    }
}

/// The ids of the call that this payload says has ended. None for a call that only read.
#[must_use]
pub fn take_running(machine: &Machine, payload: &str) -> Vec<u64> {
    let take = || {
        let path = file(machine, &serde_json::from_str(payload).ok()?, None);
        let kept = fs::read(&path).ok()?;
        fs::remove_file(path).ok()?;
        serde_json::from_slice(&kept).ok()
    };
    take().unwrap_or_default()
}

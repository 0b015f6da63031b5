//! Codex runs a hook only if `config.toml` holds a digest of it, under a key made from its position.
//! `codex exec` skips any other without a word, so connecting is not done until that is there.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::{Item, Table, TableLike};

use crate::wiring::is_ours;
use crate::{Agent, AgentError, config};

/// `hooks.json` before and after a plan.
#[derive(Debug, Default)]
pub(crate) struct HooksChange {
    pub(crate) path: PathBuf,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

struct Handler {
    key: String,
    digest: String,
    ours: bool,
}

/// `text` trusting our hooks or not. The person's own keep their trust when their position changes.
pub(crate) fn retrust(
    text: &str,
    path: &Path,
    hooks: &HooksChange,
    connect: bool,
) -> Result<String, AgentError> {
    let (before, after) =
        (handlers(&hooks.path, hooks.before.as_deref())?, handlers(&hooks.path, hooks.after.as_deref())?);
    let mut file = config::parse_toml(text, path)?;
    let untouched = file.to_string();
    let wrong = || AgentError::shape(path, "`hooks.state` is not a table");
    let state =
        table(file.as_table_mut(), "hooks").and_then(|hooks| table(hooks, "state")).ok_or_else(wrong)?;

    let stays = |old: &Handler| connect && after.iter().any(|new| new.ours && new.key == old.key);
    for old in before.iter().filter(|old| old.ours && !stays(old)) {
        state.remove(&old.key);
    }
    let pairs = before.iter().filter(|old| !old.ours).zip(after.iter().filter(|new| !new.ours));
    let moved: Vec<(&str, Item)> = pairs
        .filter(|(old, new)| old.key != new.key)
        .filter_map(|(old, new)| Some((new.key.as_str(), state.remove(&old.key)?)))
        .collect();
    for (key, entry) in moved {
        state.insert(key, entry);
    }
    for new in after.iter().filter(|new| connect && new.ours) {
        let entry = table(state, &new.key).ok_or_else(wrong)?;
        if entry.get("trusted_hash").and_then(Item::as_str) != Some(&new.digest) {
            entry.insert("trusted_hash", toml_edit::value(&new.digest));
        }
        if entry.get("enabled").and_then(Item::as_bool) == Some(false) {
            entry.remove("enabled");
        }
    }
    // toml_edit writes every line end as `\n`.
    Ok(match file.to_string() {
        same if same == untouched => text.to_owned(),
        changed if text.contains("\r\n") => changed.replace("\r\n", "\n").replace('\n', "\r\n"),
        changed => changed,
    })
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent.get_mut(key)?.as_table_like_mut()
}

fn handlers(path: &Path, text: Option<&str>) -> Result<Vec<Handler>, AgentError> {
    let file = config::parse_json(text.unwrap_or_default().trim_start_matches('\u{feff}'), path)?;
    let mut found = Vec::new();
    for (event, groups) in file.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        let event = snake_case(event);
        for (g, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (h, handler) in group.get("hooks").and_then(Value::as_array).into_iter().flatten().enumerate()
            {
                let key = format!("{}:{event}:{g}:{h}", path.display());
                found.push(Handler {
                    key,
                    digest: digest(&event, group, handler),
                    ours: is_ours(handler, Agent::Codex),
                });
            }
        }
    }
    Ok(found)
}

/// Right for a handler that spells out its timeout, as ours do.
fn digest(event: &str, group: &Value, handler: &Value) -> String {
    let mut handler = handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    let mut identity = json!({ "event_name": event, "hooks": [handler] });
    if let (Some(identity), Some(matcher)) = (identity.as_object_mut(), group.get("matcher")) {
        identity.insert("matcher".to_owned(), matcher.clone());
    }
    identity.sort_all_objects();
    format!("sha256:{}", sayso_store::digest(identity.to_string().as_bytes()))
}

fn snake_case(name: &str) -> String {
    let letter = |(at, c): (usize, char)| {
        (at > 0 && c.is_ascii_uppercase()).then_some('_').into_iter().chain([c.to_ascii_lowercase()])
    };
    name.chars().enumerate().flat_map(letter).collect()
}

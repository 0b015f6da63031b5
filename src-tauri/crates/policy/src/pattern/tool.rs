//! Tool patterns: a name under any alias and in any letter case, and the values of some fields.

use serde_json::{Map, Value};

use super::wildcard;
use crate::{Request, Tool};

pub(crate) fn names_tool(pattern: &str, name: &str) -> bool {
    let (pattern, tool) = (pattern.trim().to_lowercase(), Tool::named(name));
    let by_alias = tool != Tool::Other && Tool::named(&pattern) == tool;
    let by_wildcard = |name: &str| wildcard(&pattern, &name.to_lowercase());
    by_alias || by_wildcard(name) || tool.names().first().is_some_and(|name| by_wildcard(name))
}

/// Whether the call has each of the `wanted` fields. Text may have `*`, unless the rule is exact.
pub(crate) fn takes_args(wanted: &Map<String, Value>, exact: bool, request: &Request) -> bool {
    let own = |field: &str| match field {
        "command" => request.command.as_deref(),
        "url" => request.url.as_deref(),
        "query" => request.query.as_deref(),
        "path" => request.path.as_deref(),
        _ => None,
    };
    let has = |(field, wanted): (&String, &Value)| {
        let given = request.args.get(field);
        match (wanted, own(field).or_else(|| given?.as_str())) {
            (Value::String(wanted), Some(text)) => wanted == text || (!exact && wildcard(wanted, text)),
            // Servers take `12` and `"12"` alike.
            (_, Some(text)) => serde_json::from_str::<Value>(text).is_ok_and(|value| value == *wanted),
            (Value::String(wanted), None) => {
                serde_json::from_str::<Value>(wanted).is_ok_and(|value| Some(&value) == given)
            }
            (_, None) => given == Some(wanted),
        }
    };
    wanted.iter().all(has) && (!exact || request.args.keys().all(|field| wanted.contains_key(field)))
}

//! What our plugin is told.

use serde_json::json;

use crate::Reply;
use crate::hook::reply::{Allowing, ReplyFormat, plain};

pub(crate) const TO_PLUGIN: ReplyFormat = ReplyFormat {
    deny: |message| Reply::json(&json!({ "decision": "deny", "reason": message })),
    allow: |Allowing { allow, input, .. }| {
        plain([("decision", allow.or_else(|| Some("defer".into()))), ("args", input)])
    },
    // A plugin cannot make version 1 ask.
    ask: |_, _| None,
};

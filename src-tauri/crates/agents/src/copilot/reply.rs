//! Copilot's replies.

use serde_json::json;

use crate::Reply;
use crate::hook::reply::{Allowing, ReplyFormat, plain};

fn decision(word: &str, reason: &str) -> Reply {
    Reply::json(&json!({ "permissionDecision": word, "permissionDecisionReason": reason }))
}

pub(super) const PRE_TOOL_USE: ReplyFormat = ReplyFormat {
    deny: |message| decision("deny", message),
    allow: |Allowing { allow, input, notice }| {
        plain([("permissionDecision", allow), ("modifiedArgs", input), ("additionalContext", notice)])
    },
    // After asking, it runs the original command in place of a rewritten one.
    ask: |reason, input| input.is_none().then(|| decision("ask", reason)),
};

pub(super) const PERMISSION_REQUEST: ReplyFormat = ReplyFormat {
    deny: |message| Reply::json(&json!({ "behavior": "deny", "message": message })),
    allow: |Allowing { allow, .. }| plain([("behavior", allow)]),
    ask: |_, _| None,
};

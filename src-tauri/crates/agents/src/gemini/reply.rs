//! Gemini's replies.

use serde_json::json;

use crate::Reply;
use crate::hook::reply::{Allowing, ReplyFormat, plain};

pub(super) const BEFORE_TOOL: ReplyFormat = ReplyFormat {
    deny: |message| Reply::json(&json!({ "decision": "deny", "reason": message })),
    allow: |Allowing { allow, input, notice }| {
        let output = input.map(|input| json!({ "tool_input": input }));
        plain([("decision", allow), ("hookSpecificOutput", output), ("systemMessage", notice)])
    },
    // With nobody to ask, it waits for ever.
    ask: |_, _| None,
};

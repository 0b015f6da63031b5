//! Claude Code's replies.

use serde_json::json;

use crate::hook::reply::{Allowing, ReplyFormat, specific};

pub(crate) const PRE_TOOL_USE: ReplyFormat = ReplyFormat {
    deny: |message| {
        let fields =
            [("permissionDecision", Some("deny".into())), ("permissionDecisionReason", Some(message.into()))];
        specific("PreToolUse", fields)
    },
    allow: |Allowing { allow, input, notice }| {
        specific(
            "PreToolUse",
            [("permissionDecision", allow), ("updatedInput", input), ("additionalContext", notice)],
        )
    },
    // With nobody to ask, it refuses.
    ask: |reason, input| {
        let fields = [
            ("permissionDecision", Some("ask".into())),
            ("permissionDecisionReason", Some(reason.into())),
            ("updatedInput", input),
        ];
        Some(specific("PreToolUse", fields))
    },
};

/// The event that it sends when it is about to prompt.
pub(crate) const PERMISSION_REQUEST: ReplyFormat = ReplyFormat {
    deny: |message| {
        specific("PermissionRequest", [("decision", Some(json!({ "behavior": "deny", "message": message })))])
    },
    allow: |Allowing { allow, .. }| {
        specific("PermissionRequest", [("decision", allow.map(|allow| json!({ "behavior": allow })))])
    },
    ask: |_, _| None,
};

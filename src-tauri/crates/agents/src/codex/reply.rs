//! Codex's replies, which are Claude Code's with fewer choices.

use crate::claude;
use crate::hook::reply::{Allowing, ReplyFormat};

pub(super) const PRE_TOOL_USE: ReplyFormat = ReplyFormat {
    // A rewrite needs an `allow`, which skips no prompt. It takes any other `allow`, or an `ask`, for a broken hook.
    allow: |parts| {
        let allow = parts.input.is_some().then(|| "allow".into());
        (claude::reply::PRE_TOOL_USE.allow)(Allowing { allow, ..parts })
    },
    ask: |_, _| None,
    ..claude::reply::PRE_TOOL_USE
};

pub(super) const PERMISSION_REQUEST: ReplyFormat = claude::reply::PERMISSION_REQUEST;

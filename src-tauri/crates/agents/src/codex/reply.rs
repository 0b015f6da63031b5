//! Codex's replies, which are Claude Code's with fewer choices.

use crate::claude;
use crate::hook::reply::{Allowing, Dialect};

pub(super) const PRE_TOOL_USE: Dialect = Dialect {
    // It takes an `allow` without a rewrite for a broken hook, and an `ask` too.
    allow: |parts| {
        let allow = parts.allow.filter(|_| parts.input.is_some());
        (claude::reply::PRE_TOOL_USE.allow)(Allowing { allow, ..parts })
    },
    ask: |_, _| None,
    ..claude::reply::PRE_TOOL_USE
};

pub(super) const PERMISSION_REQUEST: Dialect = claude::reply::PERMISSION_REQUEST;

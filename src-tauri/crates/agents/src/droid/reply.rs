//! Droid's replies, which are Claude Code's with fewer choices.

use crate::claude;
use crate::hook::ReplyFormat;

pub(super) const PRE_TOOL_USE: ReplyFormat = ReplyFormat {
    // Of several hooks it heeds the first decision, but any status 2.
    deny: |message| claude::reply::PRE_TOOL_USE.deny(message).also_blocking(message),
    // It takes an `ask` for no opinion, so its mode may run the call.
    ask: |_, _| None,
    ..claude::reply::PRE_TOOL_USE
};

//! What our extension is told.

use crate::hook::reply::{ReplyFormat, plain};
use crate::opencode;

pub(super) const TO_EXTENSION: ReplyFormat = ReplyFormat {
    // pi has no prompt, so the extension shows one, and refuses where there is no screen.
    ask: |reason, input| {
        Some(plain([("decision", Some("ask".into())), ("reason", Some(reason.into())), ("args", input)]))
    },
    ..opencode::reply::TO_PLUGIN
};

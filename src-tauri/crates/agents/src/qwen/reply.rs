//! Qwen Code's replies, which are Claude Code's.

use crate::claude;
use crate::hook::ReplyFormat;

/// An `allow` skips none of its rules, and not its prompt. An `ask` prompts in every mode, or else refuses.
pub(super) const PRE_TOOL_USE: ReplyFormat = claude::reply::PRE_TOOL_USE;

pub(super) const PERMISSION_REQUEST: ReplyFormat = claude::reply::PERMISSION_REQUEST;

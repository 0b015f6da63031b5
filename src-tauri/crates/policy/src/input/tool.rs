//! The names of tools. An agent may have any tool, so only a near miss of a known name is a slip.

use super::{Checked, correct, refuse, unquoted};
use crate::Tool;

/// From this many letters on, a name is still recognised with two of them wrong.
const LONG_NAME: usize = 10;

#[must_use]
pub fn is_known_tool(name: &str) -> bool {
    Tool::named(name) != Tool::Other
}

/// The pattern that `name` was meant to be, if it is misspelt or names a whole MCP server.
#[must_use]
pub fn tool_meant(name: &str) -> Option<String> {
    let server = name.strip_prefix("mcp__").map(|rest| rest.trim_end_matches('_'));
    if let Some(server) =
        server.filter(|server| !server.is_empty() && !server.contains("__") && !server.contains('*'))
    {
        return Some(format!("mcp__{server}__*"));
    }
    if is_known_tool(name) || name.contains("__") || name.contains('*') {
        return None;
    }
    let letters = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let typed = letters(name);
    // A first letter is seldom mistyped, and `batch` is no misspelt `patch`.
    let same_start = |known: &&str| known.chars().next() == typed.chars().next();
    let known = Tool::known().flat_map(Tool::names).copied().filter(same_start);
    let (typos, known) = known.map(|known| (strsim::osa_distance(&typed, &letters(known)), known)).min()?;
    (typos <= if typed.len() < LONG_NAME { 1 } else { 2 }).then(|| known.to_owned())
}

pub(super) fn pattern(text: &str) -> Checked {
    unquoted(text)?;
    if text.contains([' ', ',', '|']) && !text.contains('(') {
        return refuse("is not one tool's name", "add each tool by itself, such as `write_file`");
    }
    match tool_meant(text) {
        Some(meant) if meant.ends_with('*') => correct("names a server, and none of its tools", &meant),
        Some(meant) => refuse(
            format!("looks like a misspelt `{meant}`"),
            format!("write `{meant}`, or `{text}*` if an agent has a tool of that name"),
        ),
        None => Ok(()),
    }
}

//! For an agent that has no command hooks: a JavaScript file of ours that runs `sayso hook`.

use serde_json::Value;

use super::Content;
use crate::Agent;

const IMPORT: &str = "import { tell } from \"../wiring/tell.js\";\n";
const PROGRAM: &str = "const SAYSO = ";

/// `source` as one file, with what it imports from us written out.
pub(crate) fn plugin(source: &str, program: &str, agent: Agent) -> Content {
    let id = agent.id();
    // An agent may take each export for a plugin.
    let tell = include_str!("tell.js")
        .replacen("export ", "", 1)
        .replacen("[];", &format!("{};", Value::from(super::hooks_file::arguments(program, agent))), 1)
        .replacen(&format!("{PROGRAM}\"sayso\""), &format!("{PROGRAM}{}", Value::from(program)), 1);
    let source = source.replacen(IMPORT, &tell, 1);
    Content::Whole(format!(
        "// Written by `sayso connect {id}`, and removed by `sayso disconnect {id}`.\n{source}"
    ))
}

/// The `sayso` that a plugin of ours runs.
pub(super) fn program_in(text: &str) -> Option<String> {
    serde_json::from_str(text.lines().find_map(|line| line.strip_prefix(PROGRAM))?.trim_end_matches(';')).ok()
}

//! The names in a skill's tool policy. One that matches no tool would leave that tool free.

use sayso_policy::input::{is_known_tool, tool_meant};
use sayso_policy::{Tool, ToolPolicy};

/// Adds the tool that a misspelt name plainly means, and says what is wrong with each doubtful name.
pub(super) fn check(policy: &mut ToolPolicy) -> Vec<String> {
    let mut warnings = Vec::new();
    for names in policy.allowed.iter_mut().chain([&mut policy.denied]) {
        for name in
            names.clone().iter().filter(|name| !is_known_tool(name) && category_within(name, 0).is_none())
        {
            match tool_meant(name).or_else(|| category_within(name, 1)) {
                Some(meant) => {
                    warnings.push(format!("`{name}` is taken to mean `{meant}`; write that in its SKILL.md"));
                    names.push(meant);
                }
                None if name.contains('*') || name.contains("__") => {}
                None => warnings.push(format!(
                    "`{name}` is no tool or category that Sayso knows, so it counts only for a tool of just that name"
                )),
            }
        }
    }
    warnings
}

/// The category whose name is at most so many `typos` from `name`.
fn category_within(name: &str, typos: usize) -> Option<String> {
    let categories = Tool::known().chain([Tool::Other]).map(Tool::category);
    let mut words = categories.filter_map(|category| Some(serde_json::json!(category).as_str()?.to_owned()));
    words.find(|word| strsim::osa_distance(&name.to_lowercase(), word) <= typos)
}

//! A skill's tool policy, which can only take tools away.

use crate::pattern::names_tool;
use crate::{ActiveSkill, Change, Request, Tool};

/// Why an active skill refuses the call, if one does.
pub(crate) fn refusal(skills: &[ActiveSkill], request: &Request) -> Option<String> {
    let tool = request.tool.kind();
    if tool.is_from_inside() || tool == Tool::Bookkeeping {
        return None;
    }
    let deletes = request.edits.iter().any(|edit| edit.change == Change::Delete);
    let used: Vec<&str> = [&*request.tool].into_iter().chain(deletes.then_some("delete_file")).collect();
    let names = |list: &[String], name: &str| {
        let category = Tool::named(name).category();
        list.iter().any(|entry| names_tool(entry, name) || entry.parse() == Ok(category))
    };
    skills.iter().find_map(|ActiveSkill { name: skill, policy }| match policy {
        Err(problem) => Some(format!("the tool policy of the skill {skill} cannot be read: {problem}")),
        Ok(policy) => used.iter().find_map(|name| {
            if names(&policy.denied, name) {
                return Some(format!("the skill {skill} denies {name}"));
            }
            let allowed =
                policy.allowed.as_ref().filter(|allowed| tool != Tool::Skill && !names(allowed, name))?;
            Some(format!("the skill {skill} allows only these tools: {}", allowed.join(", ")))
        }),
    })
}

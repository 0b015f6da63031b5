//! The YAML at the top of a SKILL.md. Whatever looks like a tool policy is obeyed or reported.

use std::path::Path;

use sayso_policy::ToolPolicy;
use serde_json::{Map, Value};

use crate::Error;

const KEY: &str = "toolpolicy";
const MAX_TYPOS: usize = 2;

#[derive(Default)]
pub(super) struct FrontMatter {
    pub name: Option<String>,
    pub description: Option<String>,
    pub policy: Option<ToolPolicy>,
}

pub(super) fn parse(text: &str, path: &Path) -> Result<FrontMatter, Error> {
    let Some(yaml) = yaml_of(text) else {
        let problem = "`tool_policy` must be in front matter, between two `---` lines at the very top";
        return policy_line(text)
            .map_or(Ok(FrontMatter::default()), |line| Err(Error::broken(path, line, problem)));
    };
    let line = policy_line(&yaml);
    let fields = match fields_of(&yaml) {
        Ok(fields) => fields,
        // Agents accept front matter that is not YAML, such as a description with a colon in it.
        Err(_) if line.is_none() => {
            return Ok(FrontMatter { name: name_line(&yaml), ..FrontMatter::default() });
        }
        Err(error) => {
            let line = error.location().and_then(|place| usize::try_from(place.line()).ok()).or(line);
            return Err(Error::broken(
                path,
                line.unwrap_or(1),
                format!("the front matter is not valid YAML: {error}"),
            ));
        }
    };
    let text_of = |key| {
        let value = fields.iter().find(|(name, _)| letters(name) == key)?.1;
        value.as_str().map(|text| text.trim().to_owned())
    };
    let policy = policy_in(&fields).map_err(|problem| Error::broken(path, line.unwrap_or(1), problem))?;
    if let (None, Some(line)) = (&policy, line) {
        return Err(Error::broken(
            path,
            line,
            "`tool_policy` is inside another value, and must be a key at the top level",
        ));
    }
    Ok(FrontMatter { name: text_of("name"), description: text_of("description"), policy })
}

fn fields_of(yaml: &str) -> Result<Map<String, Value>, serde_saphyr::Error> {
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(yaml, options)
}

/// The fields under these top-level keys of a Markdown file's front matter. The rest need not be YAML.
pub fn front_matter_fields(text: &str, keys: &[&str], path: &Path) -> Result<Map<String, Value>, Error> {
    let (yaml, mut is_wanted) = (yaml_of(text).unwrap_or_default(), false);
    let lines = yaml.lines().map(|line| {
        if let Some((key, _)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#'])) {
            is_wanted = keys.contains(&key.trim_matches(['"', '\'', ' ']));
        }
        if is_wanted { line } else { "" }
    });
    let wanted = lines.collect::<Vec<_>>().join("\n");
    if wanted.trim().is_empty() {
        return Ok(Map::new());
    }
    fields_of(&wanted).map_err(|error| {
        let line = error.location().and_then(|place| usize::try_from(place.line()).ok());
        Error::broken(path, line.unwrap_or(1), format!("the front matter is not valid YAML: {error}"))
    })
}

/// The front matter, on the same line numbers as in the file.
fn yaml_of(text: &str) -> Option<String> {
    let mut lines = text.lines().enumerate().skip_while(|(_, line)| line.trim().is_empty());
    let (opening, _) = lines.next().filter(|(_, line)| line.trim() == "---")?;
    let mut yaml = "\n".repeat(opening + 1);
    for (_, line) in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some(yaml);
        }
        yaml.extend([line, "\n"]);
    }
    None
}

fn letters(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn resembles_key(key: &str) -> bool {
    let key = letters(key).replace("policies", "policy");
    key.len() <= 2 * KEY.len() && (key.starts_with(KEY) || strsim::osa_distance(&key, KEY) <= MAX_TYPOS)
}

/// The first line that has something like the key `tool_policy`, valid YAML or not.
fn policy_line(text: &str) -> Option<usize> {
    let has_key = |line: &str| {
        let mut keys = line.split(['{', ',']).filter_map(|item| Some(item.split_once([':', '='])?.0));
        !line.trim_start().starts_with('#') && (keys.any(resembles_key) || letters(line) == KEY)
    };
    text.lines().position(has_key).map(|index| index + 1)
}

fn name_line(yaml: &str) -> Option<String> {
    let name = yaml.lines().find_map(|line| line.strip_prefix("name:"))?;
    Some(name.trim().trim_matches(['"', '\'']).to_owned())
}

fn policy_in(fields: &Map<String, Value>) -> Result<Option<ToolPolicy>, String> {
    let mut found = None;
    for (key, value) in fields {
        if letters(key) == KEY {
            if found.replace(policy(value)?).is_some() {
                return Err("`tool_policy` appears twice".to_owned());
            }
        } else if resembles_key(key) {
            return Err(format!("`{key}` looks like a misspelt `tool_policy`"));
        } else if hides_key(value) {
            return Err(format!("`tool_policy` is under `{key}`, and must be at the top level"));
        } else if matches!(letters(key).as_str(), "allowed" | "denied") {
            return Err(format!("`{key}` must be indented under `tool_policy`"));
        }
    }
    Ok(found)
}

fn hides_key(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(key, value)| resembles_key(key) || hides_key(value)),
        Value::Array(items) => items.iter().any(hides_key),
        _ => false,
    }
}

fn policy(value: &Value) -> Result<ToolPolicy, String> {
    let fields = value.as_object().ok_or("`tool_policy` needs `allowed` or `denied` indented under it")?;
    let (mut allowed, mut denied) = (None, None);
    for (key, value) in fields {
        let list = match letters(key).as_str() {
            "allowed" => &mut allowed,
            "denied" => &mut denied,
            _ => return Err(format!("`tool_policy` has `{key}`, and can have only `allowed` and `denied`")),
        };
        if list.replace(tools(key, value)?).is_some() {
            return Err(format!("`tool_policy` has `{key}` twice"));
        }
    }
    Ok(ToolPolicy { allowed, denied: denied.unwrap_or_default() })
}

/// A list of names, or names with commas between them.
fn tools(key: &str, value: &Value) -> Result<Vec<String>, String> {
    let items = match value {
        Value::Array(items) => items.as_slice(),
        Value::Null if letters(key) == "denied" => &[],
        single => std::slice::from_ref(single),
    };
    let mut names = Vec::new();
    for item in items {
        let text =
            item.as_str().ok_or_else(|| format!("`{key}` must be a list of tool names, or `[]` for none"))?;
        for name in text.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            if !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-*./".contains(c)) {
                return Err(format!("`{name}` in `{key}` is not the name of a tool"));
            }
            names.push(name.to_owned());
        }
    }
    Ok(names)
}

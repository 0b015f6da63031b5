//! Cuts a request of any tool into acts.

use std::path::Path;

use serde_json::Value;
use url::Url;

use crate::act::{Access, Act, By, Deed, Place, Sweep, Touch, Visit};
use crate::catalogue::Reach;
use crate::path::{LONGEST_PATH, Resolver};
use crate::pattern::Address;
use crate::{Change, Request, Tool};

const MOST_TARGETS: usize = 10_000;
const MOST_ARGUMENTS: usize = 100_000;

/// The acts of a call that is not a shell line, or why it cannot be judged.
pub(crate) fn acts(request: &Request, tool: Tool, cwd: &Path, paths: &Resolver) -> Result<Vec<Act>, String> {
    if request.edits.len() + request.more_urls.len() > MOST_TARGETS {
        return Err("the call names more than 10,000 files or URLs".to_owned());
    }
    let file = |text: &str, access: Access, mut sweep: Option<Sweep>| {
        let place = paths.typed(text, Some(cwd), access != Access::Delete);
        if text.contains('\0') {
            return Err("the path has a NUL character".to_owned());
        }
        sweep = sweep.filter(
            |_| matches!(&place, Place::At { real, .. } if paths.entry(real) == crate::Entry::Folder),
        );
        Ok(Deed::Touch(Touch { place, access, sweep, by: By::Tool }))
    };
    let named = request.path.as_deref().filter(|path| !path.is_empty());
    let path = || named.ok_or_else(|| format!("a {} request needs a `path`", request.tool));
    let deeds = match tool {
        Tool::Fetch | Tool::Connect => {
            let url =
                request.url.as_ref().ok_or_else(|| format!("a {} request needs a `url`", request.tool))?;
            [url].into_iter().chain(&request.more_urls).map(|url| visit(url)).collect::<Result<_, _>>()?
        }
        Tool::ReadFile => vec![file(path()?, Access::Read, None)?],
        Tool::ListDir => vec![file(named.unwrap_or("."), Access::List, None)?],
        Tool::SearchFiles => {
            // Agents search with ripgrep, hidden files included.
            let include = request
                .glob
                .iter()
                .filter(|glob| {
                    !glob.starts_with('!')
                        && !glob.contains(' ')
                        && (!glob.contains(',')
                            || (glob.matches('{').count() == 1
                                && glob.ends_with('}')
                                && glob.find('{') < glob.find(',')))
                })
                .cloned()
                .collect();
            vec![file(
                named.unwrap_or("."),
                Access::Read,
                Some(Sweep { include, prune: vec![".git".to_owned()], ..Sweep::of(Reach::Unignored) }),
            )?]
        }
        Tool::DeleteFile => vec![file(path()?, Access::Delete, Some(Sweep::of(Reach::Deep)))?],
        Tool::WriteFile => {
            let edit = |edit: &crate::Edit| {
                file(
                    &edit.path,
                    if edit.change == Change::Delete { Access::Delete } else { Access::Write },
                    None,
                )
            };
            let mut deeds = request.edits.iter().map(edit).collect::<Result<Vec<_>, _>>()?;
            if deeds.is_empty()
                || named.is_some_and(|path| !request.edits.iter().any(|edit| edit.path == path))
            {
                deeds.push(file(path()?, Access::Write, None)?);
            }
            deeds
        }
        Tool::Lsp | Tool::GitRead | Tool::LspEdit if named.is_some() => {
            vec![file(path()?, if tool.mutates() { Access::Write } else { Access::Read }, None)?]
        }
        Tool::Other | Tool::GitWrite => {
            // An MCP tool that is handed a guarded or denied file must not be a way round.
            let mut given: Vec<(&str, bool)> = named.map(|path| (path, true)).into_iter().collect();
            request.args.iter().for_each(|(field, value)| texts(value, is_path_field(field), &mut given));
            if given.len() > MOST_ARGUMENTS {
                return Err("the call has more than 100,000 values that could be paths".to_owned());
            }
            let guess = |(text, is_path): (&str, bool)| {
                let file = Url::parse(text)
                    .ok()
                    .filter(|url| url.scheme() == "file")
                    .and_then(|url| url.to_file_path().ok());
                let place =
                    paths.typed(file.as_deref().and_then(Path::to_str).unwrap_or(text), Some(cwd), true);
                // In a field of another name, a word is a path only if something is there.
                let is_there =
                    matches!(&place, Place::At { real, .. } if paths.entry(real) != crate::Entry::Missing);
                (is_path || is_there).then_some(Deed::Touch(Touch {
                    place,
                    access: Access::MayWrite,
                    sweep: None,
                    by: By::Tool,
                }))
            };
            [Deed::Use].into_iter().chain(given.into_iter().filter_map(guess)).collect()
        }
        _ => vec![Deed::Use],
    };
    Ok(deeds.into_iter().map(|deed| Act { span: None, hearsay: false, deed }).collect())
}

fn is_path_field(name: &str) -> bool {
    const WORDS: &[&str] = &["path", "file", "dir", "folder", "source", "dest", "target", "uri"];
    WORDS.iter().any(|word| name.to_lowercase().contains(word))
}

/// Adds each text in `value` that is short enough for a path, with whether its field is named like one.
fn texts<'v>(value: &'v Value, is_path: bool, found: &mut Vec<(&'v str, bool)>) {
    let mut add = |text: &'v str| {
        found.extend(
            (!text.is_empty() && text.len() < LONGEST_PATH && !text.contains(['\n', '\0']))
                .then_some((text, is_path)),
        );
    };
    match value {
        Value::String(text) => add(text),
        Value::Array(items) => items.iter().for_each(|item| texts(item, is_path, found)),
        Value::Object(fields) => {
            // `{"files": {"a.txt": "…"}}`
            fields.keys().filter(|_| is_path).for_each(|name| add(name));
            fields.iter().for_each(|(field, value)| texts(value, is_path_field(field), found));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn visit(text: &str) -> Result<Deed, String> {
    let url = Url::parse(text).map_err(|error| format!("`{text}` is not a URL: {error}"))?;
    let address = Address::of(&url).filter(|_| matches!(url.scheme(), "http" | "https"));
    let address = address.ok_or_else(|| format!("`{text}` is not an http or https URL"))?;
    let before_path = text
        .split_once("//")
        .map_or(text, |(_, rest)| rest)
        .split(['/', '?', '#'])
        .next()
        .unwrap_or_default();
    let ambiguous =
        !url.username().is_empty() || url.password().is_some() || before_path.contains(['\\', '@']);
    Ok(Deed::Visit(Visit { text: text.to_owned(), address: Some(address), ambiguous, by_command: false }))
}

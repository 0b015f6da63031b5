//! Cuts a request of any tool into acts.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use url::Url;

use crate::act::{Access, Act, By, Effect, FileUse, HostUse, Place, Sweep};
use crate::catalogue::Reach;
use crate::path::{MAX_PATH_LENGTH, Resolver};
use crate::pattern::Address;
use crate::{Action, Change, Edit};

const MAX_ARGUMENTS: usize = 100_000;

/// The acts of a call that is not a shell line, or why it cannot be judged.
pub(crate) fn acts(action: &Action, cwd: &Path, paths: &Resolver) -> Result<Vec<Act>, String> {
    let file = |text: &str, access: Access, sweep: Option<Sweep>| {
        let place = paths.typed(text, Some(cwd), access != Access::Delete);
        let is_folder =
            matches!(&place, Place::At { real, .. } if paths.entry(real) == crate::FileKind::Folder);
        Effect::File(FileUse { place, access, sweep: sweep.filter(|_| is_folder), by: By::Tool })
    };
    let effects = match *action {
        Action::Fetch { ref urls } => urls.iter().map(|url| visit(url)).collect::<Result<_, _>>()?,
        Action::Read { path } => vec![file(path, Access::Read, None)],
        Action::List { path } => vec![file(path, Access::List, None)],
        Action::Search { path, glob } => {
            // Agents search with ripgrep, hidden files included.
            let include = globs_in(glob.unwrap_or_default());
            // Agents differ on the folder that a glob starts from, so it may start anywhere.
            let anywhere = include
                .iter()
                .map(|glob| format!("**/{}", glob.trim_start_matches("./").trim_start_matches('/')));
            let overrides = Some((PathBuf::from("/"), anywhere.chain(["!.git".to_owned()]).collect()));
            let sweep = Sweep { include, overrides, ..Sweep::of(Reach::Unignored) };
            vec![file(path, Access::Read, Some(sweep))]
        }
        Action::Delete { path } => vec![file(path, Access::Delete, Some(Sweep::of(Reach::Deep)))],
        Action::Write { path, edits } => {
            let access =
                |edit: &Edit| if edit.change == Change::Delete { Access::Delete } else { Access::Write };
            let edited = edits.iter().map(|edit| file(&edit.path, access(edit), None));
            edited.chain(path.map(|path| file(path, Access::Write, None))).collect()
        }
        Action::Unknown { path: named, args } => {
            // An MCP tool that is handed a guarded or denied file must not be a way round.
            let mut given: Vec<(&str, bool)> = named.map(|path| (path, true)).into_iter().collect();
            args.iter().for_each(|(field, value)| texts(value, is_path_field(field), &mut given));
            if given.len() > MAX_ARGUMENTS {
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
                    matches!(&place, Place::At { real, .. } if paths.entry(real) != crate::FileKind::Missing);
                (is_path || is_there).then_some(Effect::File(FileUse {
                    place,
                    access: Access::MayWrite,
                    sweep: None,
                    by: By::Tool,
                }))
            };
            [Effect::Tool].into_iter().chain(given.into_iter().filter_map(guess)).collect()
        }
        Action::Shell { .. } | Action::Plain => vec![Effect::Tool],
    };
    Ok(effects
        .into_iter()
        .map(|effect| Act { span: None, guessed: false, is_spelt_out: false, effect })
        .collect())
}

/// The shell lines that a tool of unknown meaning seems to be handed.
pub(crate) fn lines_in(args: &Map<String, Value>) -> Option<String> {
    let quoted = |word: &str| format!("'{}'", word.replace('\'', r"'\''"));
    let line = |(field, value): (&String, &Value)| {
        let words = || value.as_array().map(|items| items.iter().filter_map(Value::as_str));
        match (field.to_lowercase().replace('_', "").as_str(), value) {
            ("command" | "commands" | "cmd" | "commandline", Value::String(line)) => Some(line.clone()),
            ("command" | "cmd", _) => Some(words()?.map(quoted).collect::<Vec<_>>().join(" ")),
            ("commands", _) => Some(words()?.collect::<Vec<_>>().join("\n")),
            _ => None,
        }
    };
    let lines: Vec<String> = args.iter().filter_map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// Agents take several globs with spaces or commas between them. Not all take one that leaves files out.
fn globs_in(list: &str) -> Vec<String> {
    let split = |word: &str| -> Vec<String> {
        if word.contains('{') { vec![word.to_owned()] } else { word.split(',').map(str::to_owned).collect() }
    };
    list.split_whitespace()
        .flat_map(split)
        .filter(|glob| !glob.is_empty() && !glob.starts_with('!'))
        .collect()
}

fn is_path_field(name: &str) -> bool {
    const WORDS: &[&str] = &["path", "file", "dir", "folder", "source", "dest", "target", "uri"];
    WORDS.iter().any(|word| name.to_lowercase().contains(word))
}

/// Adds each text in `value` that is short enough for a path, with whether its field is named like one.
fn texts<'v>(value: &'v Value, is_path: bool, found: &mut Vec<(&'v str, bool)>) {
    let mut add = |text: &'v str| {
        found.extend(
            (!text.is_empty() && text.len() < MAX_PATH_LENGTH && !text.contains(['\n', '\0']))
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

fn visit(text: &str) -> Result<Effect, String> {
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
    Ok(Effect::Host(HostUse { text: text.to_owned(), address: Some(address), ambiguous, by_command: false }))
}

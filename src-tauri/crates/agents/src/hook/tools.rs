//! Builds the request for each kind of tool. An adapter says only what its arguments are called.

use std::path::{Component, Path};

use sayso_policy::{CellEdit, Change, Edit, Request, Tool};
use serde_json::{Map, Value};

use super::{Fields, Unreadable, patch};

/// Never empty.
pub(crate) type Requests = Result<Vec<Request>, Unreadable>;

pub(crate) const BROWSER_SHELL: &str = "browser_shell";
const MAX_PLACES: usize = 256;
const WILD: [char; 6] = ['*', '?', '[', '{', '(', '\\'];

#[derive(Clone, Copy)]
pub(crate) struct Tools<'a> {
    pub(crate) caller: &'a Request,
    pub(crate) input: Fields<'a>,
}

impl Tools<'_> {
    fn request(self, tool: &str) -> Request {
        Request { tool: tool.into(), ..self.caller.clone() }
    }

    fn at(self, tool: &str, path: &str) -> Request {
        Request { path: Some(path.to_owned()), ..self.request(tool) }
    }

    /// `folder` names the argument that moves the command elsewhere.
    pub(crate) fn shell(self, folder: Option<&str>) -> Requests {
        let mut request =
            Request { command: Some(self.input.text("command")?.to_owned()), ..self.request("bash") };
        if let Some(folder) = folder.map(|key| self.input.optional(key)).transpose()?.flatten() {
            if folder.starts_with('~') {
                return Err(Unreadable(format!(
                    "the folder `{folder}` is ambiguous; give its absolute path"
                )));
            }
            request.cwd = request.cwd.join(folder).components().collect();
        }
        Ok(vec![request])
    }

    /// Refuses a path under one of `keys` that the agent would change before it opens the file.
    pub(crate) fn unless_changed(
        self,
        keys: &[&str],
        changes: impl Fn(&str) -> bool,
    ) -> Result<Self, Unreadable> {
        match keys.iter().flat_map(|key| self.input.texts(key).unwrap_or_default()).find(|path| changes(path))
        {
            Some(path) => {
                Err(Unreadable(format!("the path `{path}` is ambiguous; give it as a plain absolute path")))
            }
            None => Ok(self),
        }
    }

    pub(crate) fn file(self, tool: &str, path: &str) -> Requests {
        Ok(vec![self.at(tool, self.input.text(path)?)])
    }

    fn folders(self, key: &str) -> Result<Vec<String>, Unreadable> {
        let mut folders = self.input.texts(key)?;
        within_limit(folders.len())?;
        if folders.is_empty() {
            folders.push("");
        }
        Ok(folders
            .into_iter()
            .map(|folder| if folder.is_empty() { "." } else { folder }.to_owned())
            .collect())
    }

    pub(crate) fn list(self, path: &str) -> Requests {
        Ok(self.folders(path)?.iter().map(|folder| self.at("list_dir", folder)).collect())
    }

    /// A listing by `pattern`, which may itself lead out of `path`.
    pub(crate) fn glob(self, path: &str) -> Requests {
        self.globs(path, &[self.input.text("pattern")?])
    }

    pub(crate) fn globs(self, path: &str, patterns: &[&str]) -> Requests {
        let folders = self.folders(path)?;
        within_limit(folders.len() * patterns.len())?;
        let each =
            |folder| patterns.iter().map(move |pattern| self.at("list_dir", &reach(folder, pattern).0));
        if patterns.is_empty() {
            self.list(path)
        } else {
            Ok(folders.iter().map(String::as_str).flat_map(each).collect())
        }
    }

    pub(crate) fn search(self, path: &str, filter: &str) -> Requests {
        let (folders, filters) =
            (self.folders(path)?, readings(self.input.optional(filter)?.unwrap_or_default()));
        within_limit(folders.len() * filters.len())?;
        let search = |folder: &String, filter: Option<&str>| match filter {
            Some(filter) if leaves(filter) => self.at("search_files", &reach(folder, filter).0),
            _ => Request { glob: filter.map(str::to_owned), ..self.at("search_files", folder) },
        };
        let pairs = folders.iter().flat_map(|folder| filters.iter().map(move |filter| (folder, *filter)));
        Ok(pairs.map(|(folder, filter)| search(folder, filter)).collect())
    }

    /// Reads every file that the globs in `patterns` match.
    pub(crate) fn read_many(self, patterns: &str) -> Requests {
        let search = |pattern: &String| {
            let (folder, rest) = reach(".", pattern);
            let name = rest.rsplit('/').next().filter(|name| !rest.contains('{') && name.contains('.'));
            Request { glob: name.map(str::to_owned), ..self.at("search_files", &folder) }
        };
        Ok(self.folders(patterns)?.iter().map(search).collect())
    }

    pub(crate) fn edits(self, edits: Vec<Edit>) -> Requests {
        let first = edits.first().ok_or_else(|| Unreadable("it names no change".to_owned()))?;
        let request = self.at("write_file", &first.path);
        Ok(vec![Request { edits, ..request }])
    }

    pub(crate) fn write(self, path: &str, content: &str) -> Requests {
        let content = self.input.optional(content)?.unwrap_or_default().to_owned();
        self.edits(vec![Edit { path: self.input.text(path)?.to_owned(), change: Change::Write { content } }])
    }

    /// `keys` name the old text, the new text and whether to replace every match.
    pub(crate) fn replace(self, path: &str, keys: [&str; 3]) -> Requests {
        self.edits(vec![replacement(self.input.text(path)?, self.input, keys)?])
    }

    /// Several replacements in one file, listed under `edits`.
    pub(crate) fn replace_many(self, path: &str, keys: [&str; 3]) -> Requests {
        let path = self.input.text(path)?;
        let listed = self.input.get("edits").and_then(Value::as_array).into_iter().flatten();
        self.edits(listed.map(|edit| replacement(path, Fields::of(edit)?, keys)).collect::<Result<_, _>>()?)
    }

    pub(crate) fn notebook(self) -> Requests {
        let edit = match self.input.optional("edit_mode")? {
            None | Some("replace") => CellEdit::Replace,
            Some("insert") => CellEdit::Insert,
            Some("delete") => CellEdit::Delete,
            Some(other) => return Err(Unreadable(format!("`{other}` is no way to edit a cell"))),
        };
        let id = self.input.optional("cell_id")?.map(str::to_owned);
        let source = self.input.optional("new_source")?.unwrap_or_default().to_owned();
        let path = self.input.text("notebook_path")?.to_owned();
        self.edits(vec![Edit { path, change: Change::Cell { id, edit, source } }])
    }

    pub(crate) fn patch(self, text: &str) -> Requests {
        self.edits(patch::edits(text)?)
    }

    pub(crate) fn fetch(self, urls: &[&str]) -> Requests {
        let (first, more) = urls.split_first().ok_or_else(|| Unreadable("it names no URL".to_owned()))?;
        let more_urls = more.iter().map(|&url| url.to_owned()).collect();
        Ok(vec![Request { url: Some((*first).to_owned()), more_urls, ..self.request("fetch") }])
    }

    pub(crate) fn web_search(self) -> Requests {
        Ok(vec![Request { query: Some(self.input.text("query")?.to_owned()), ..self.request("web_search") }])
    }

    pub(crate) fn skill(self, name: &str) -> Requests {
        let args = Map::from_iter([("name".to_owned(), self.input.text(name)?.into())]);
        Ok(vec![Request { args, ..self.request("skill") }])
    }

    pub(crate) fn bookkeeping(self) -> Requests {
        Ok(vec![self.request("todo")])
    }

    pub(crate) fn subagent(self) -> Requests {
        Ok(vec![self.request("subagent")])
    }

    pub(crate) fn mcp(self, server: &str, tool: &str) -> Requests {
        self.other(&format!("mcp__{server}__{tool}"))
    }

    /// An agent's `server-tool` or `server_tool`. The configured `servers` settle where it splits.
    pub(crate) fn joined(self, name: &str, separator: char, servers: &[String]) -> Requests {
        match split_mcp(name, separator, servers) {
            Some((server, tool)) => self.mcp(server, tool),
            None => self.other(name),
        }
    }

    /// A tool that the adapter does not know. It must not pass for one of ours by its name, but a
    /// browser shell's command is judged like any other.
    pub(crate) fn other(self, name: &str) -> Requests {
        if name.trim().is_empty() {
            return Err(Unreadable("it names no tool".to_owned()));
        }
        let name = match Tool::named(name) {
            Tool::BrowserShell => {
                let command = Some(self.input.text("command")?.to_owned());
                return Ok(vec![Request { command, ..self.request(BROWSER_SHELL) }]);
            }
            Tool::Other => name.to_owned(),
            _ => format!("custom__{name}"),
        };
        Ok(vec![Request { args: self.input.to_map(), ..self.request(&name) }])
    }
}

pub(crate) fn split_mcp<'a>(
    name: &'a str,
    separator: char,
    servers: &[String],
) -> Option<(&'a str, &'a str)> {
    let known = servers.iter().filter_map(|server| {
        let (start, rest) = name.split_at_checked(server.len())?;
        Some((start, rest.strip_prefix(separator)?)).filter(|_| start == server)
    });
    known.max_by_key(|(server, _)| server.len()).or_else(|| name.split_once(separator))
}

fn within_limit(places: usize) -> Result<(), Unreadable> {
    if places > MAX_PLACES {
        return Err(Unreadable(format!("it names more than the limit of {MAX_PLACES} places")));
    }
    Ok(())
}

fn replacement(path: &str, fields: Fields, [old, new, all]: [&str; 3]) -> Result<Edit, Unreadable> {
    let text = |key| fields.optional(key).map(|text| text.unwrap_or_default().to_owned());
    let change = Change::Replace { old: text(old)?, new: text(new)?, all: fields.flag(all) };
    Ok(Edit { path: path.to_owned(), change })
}

/// Each glob that a search's filter may stand for. Claude Code splits one at spaces and commas, and other agents do
/// not. A glob also takes files that git ignores, so none may be dropped. `None` is a search with no glob.
fn readings(filter: &str) -> Vec<Option<&str>> {
    let mut in_braces = false;
    let pieces = filter.split(move |c: char| {
        in_braces = c == '{' || (in_braces && c != '}');
        c.is_whitespace() || (c == ',' && !in_braces)
    });
    let narrows = |glob: &&str| !glob.is_empty() && !glob.starts_with('!');
    let pieces = pieces.filter(|piece| *piece != filter).filter(narrows);
    [Some(filter).filter(narrows)].into_iter().chain(pieces.map(Some)).collect()
}

fn leaves(pattern: &str) -> bool {
    let starts_afresh = ["{/", ",/", "{~", ",~"].iter().any(|start| pattern.contains(start));
    let climbs = pattern.split(['/', '{', '}', ',']).any(|name| name.replace('\\', "") == "..");
    pattern.starts_with(['/', '~']) || starts_afresh || climbs
}

/// The folder that holds all that `pattern` can match from `folder`, and the rest of the pattern.
fn reach(folder: &str, pattern: &str) -> (String, String) {
    let parts: Vec<Component> = Path::new(pattern).components().collect();
    let plain = parts.iter().take_while(|part| !part.as_os_str().to_string_lossy().contains(WILD)).count();
    let join = |parts: &mut dyn Iterator<Item = &Component>| parts.collect::<std::path::PathBuf>();
    let (start, rest) = (join(&mut parts.iter().take(plain)), join(&mut parts.iter().skip(plain)));
    let rest = rest.to_string_lossy().into_owned();
    if leaves(&rest) {
        return ("/".to_owned(), String::new());
    }
    let alone = start.starts_with("~") || (folder == "." && plain > 0);
    let reached = if alone { start } else { Path::new(folder).join(start).components().collect() };
    (reached.to_string_lossy().into_owned(), rest)
}

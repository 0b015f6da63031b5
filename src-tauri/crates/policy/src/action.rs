//! A request's fields as its tool takes them, checked once.

use serde_json::{Map, Value};

use crate::{Edit, Request, Tool};

/// More files or URLs than any agent names in one call.
const MAX_TARGETS: usize = 10_000;

#[derive(Clone, Debug)]
pub enum Action<'a> {
    Shell {
        line: &'a str,
    },
    /// A fetch, or a connection from the sandbox.
    Fetch {
        urls: Vec<&'a str>,
    },
    Read {
        path: &'a str,
    },
    List {
        path: &'a str,
    },
    Search {
        path: &'a str,
        glob: Option<&'a str>,
    },
    Delete {
        path: &'a str,
    },
    /// `path` is there if no edit names it.
    Write {
        path: Option<&'a str>,
        edits: &'a [Edit],
    },
    /// A tool whose arguments Sayso does not know.
    Unknown {
        path: Option<&'a str>,
        args: &'a Map<String, Value>,
    },
    /// A tool that names no file, host or command.
    Plain,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidRequest {
    #[error("the request names no tool")]
    NoTool,
    #[error("a {tool} request needs a `{field}`")]
    Missing { tool: String, field: &'static str },
    #[error("the {0} has a NUL character")]
    Nul(&'static str),
    #[error("the call names more than 10,000 files or URLs")]
    TooManyTargets,
}

impl Request {
    pub fn action(&self) -> Result<Action<'_>, InvalidRequest> {
        let missing = |field| InvalidRequest::Missing { tool: self.tool.to_string(), field };
        let named = self.path.as_deref().filter(|path| !path.is_empty());
        let path = || named.ok_or_else(|| missing("path"));
        if self.tool.trim().is_empty() {
            return Err(InvalidRequest::NoTool);
        }
        if self.edits.len() + self.more_urls.len() > MAX_TARGETS {
            return Err(InvalidRequest::TooManyTargets);
        }
        if named
            .into_iter()
            .chain(self.edits.iter().map(|edit| edit.path.as_str()))
            .any(|path| path.contains('\0'))
        {
            return Err(InvalidRequest::Nul("path"));
        }
        Ok(match (self.tool.kind(), named) {
            (Tool::Bash | Tool::BrowserShell, _) => match self.command.as_deref() {
                Some(line) if line.contains('\0') => return Err(InvalidRequest::Nul("command")),
                line => Action::Shell { line: line.ok_or_else(|| missing("command"))? },
            },
            (Tool::Fetch | Tool::Connect, _) => {
                let first = self.url.as_ref().ok_or_else(|| missing("url"))?;
                Action::Fetch {
                    urls: [first].into_iter().chain(&self.more_urls).map(String::as_str).collect(),
                }
            }
            (Tool::BlockedWrite, _) => Action::Write { path: Some(path()?), edits: &[] },
            (Tool::ReadFile | Tool::BlockedRead, _) | (Tool::Lsp | Tool::GitRead, Some(_)) => {
                Action::Read { path: path()? }
            }
            (Tool::ListDir, _) => Action::List { path: named.unwrap_or(".") },
            (Tool::SearchFiles, _) => {
                Action::Search { path: named.unwrap_or("."), glob: self.glob.as_deref() }
            }
            (Tool::DeleteFile, _) => Action::Delete { path: path()? },
            (Tool::WriteFile, None) if self.edits.is_empty() => return Err(missing("path")),
            (Tool::WriteFile, _) | (Tool::LspEdit, Some(_)) => Action::Write {
                path: named.filter(|path| !self.edits.iter().any(|edit| edit.path == *path)),
                edits: &self.edits,
            },
            (Tool::Other | Tool::GitWrite, _) => Action::Unknown { path: named, args: &self.args },
            (Tool::Lsp | Tool::GitRead | Tool::LspEdit, None)
            | (
                Tool::WebSearch
                | Tool::Skill
                | Tool::Bookkeeping
                | Tool::BuildSecrets
                | Tool::BuildRead
                | Tool::BuildWrite
                | Tool::InstallHooks
                | Tool::ScriptedGit
                | Tool::UseSecret
                | Tool::RealSecret,
                _,
            ) => Action::Plain,
        })
    }
}

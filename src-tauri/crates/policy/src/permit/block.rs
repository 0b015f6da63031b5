//! Something that the sandbox kept from a command: why, and the one step that opens it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::path::escape;
use crate::{Request, visible};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Block {
    pub path: PathBuf,
    pub writes: bool,
    pub why: Why,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    /// The pattern of the Deny or Ask rule.
    Rule(String),
    Credential,
    /// The command got a copy without the secrets.
    Filtered,
    RunsLater,
    /// Git's own settings and hooks, with the key that would have changed.
    GitSettings(Option<String>),
    Sayso,
    Socket,
    Outside,
    OnlyReads,
}

/// The folders of the home folder in which each tool has one of its own.
pub const SHARED_BY_TOOLS: &[&str] =
    &[".local/share", ".local/state", ".cache", ".config", "Library/Caches", "Library/Application Support"];

pub(crate) fn shown(path: &Path, home: &Path) -> String {
    path.strip_prefix(home)
        .map_or_else(|_| path.to_owned(), |rest| Path::new("~").join(rest))
        .to_string_lossy()
        .into_owned()
}

impl Block {
    /// The pattern of the Allow rule that opens it. `None` if no rule does.
    fn opening(&self, home: &Path) -> Option<String> {
        let whole = |folder: &Path| format!("{}/**", escape(&shown(folder, home)));
        let single = escape(&shown(&self.path, home));
        match self.why {
            Why::Sayso | Why::Socket | Why::OnlyReads | Why::GitSettings(Some(_)) => None,
            Why::Rule(_) | Why::Credential | Why::Filtered | Why::RunsLater | Why::GitSettings(None) => {
                Some(single)
            }
            // Every tool's settings would be open.
            Why::Outside if SHARED_BY_TOOLS.iter().any(|name| home.join(name).starts_with(&self.path)) => {
                None
            }
            Why::Outside => {
                let shared = SHARED_BY_TOOLS
                    .iter()
                    .map(|name| home.join(name))
                    .find(|base| self.path.starts_with(base));
                let is_hidden =
                    self.path.strip_prefix(home).is_ok_and(|rest| rest.to_string_lossy().starts_with('.'));
                let mut folders = self.path.ancestors().skip(1);
                let folder = match shared.as_deref().or(is_hidden.then_some(home)) {
                    Some(base) => folders.find(|folder| folder.parent() == Some(base)),
                    None => folders
                        .next()
                        .filter(|folder| !home.starts_with(folder) && folder.parent() != Some(home)),
                };
                let is_document = folder.is_none() && !is_hidden && self.path.extension().is_some();
                // `/**` also takes a file, and a folder that is yet to be made.
                Some(if is_document { single } else { whole(folder.unwrap_or(&self.path)) })
            }
        }
    }

    /// For the agent: what was blocked, and what the person can do about it.
    #[must_use]
    pub fn told(&self, home: &Path) -> String {
        let path = shown(&self.path, home);
        let (verb, kind) = if self.writes { ("a change to", "write") } else { ("a read of", "read") };
        let cause = match &self.why {
            Why::Rule(pattern) => format!("It blocked {verb} {path}, because of the rule `{pattern}`."),
            Why::Credential => format!("It blocked {verb} {path}, which holds credentials."),
            Why::Filtered if self.path.ends_with(".npmrc") => format!(
                "It gave the command {path} without the real tokens in it. They work unseen once the person has run `sayso env import {path}`."
            ),
            Why::Filtered => format!("It gave the command {path} without the secrets in it."),
            Why::RunsLater | Why::GitSettings(None) => {
                format!("It blocked {verb} {path}, which is run or obeyed later.")
            }
            Why::GitSettings(Some(key)) => {
                format!(
                    "It blocked a change of `{key}` in {path}. Send that `git config` command by itself, and the person is asked."
                )
            }
            Why::Sayso => format!("It blocked {verb} {path}, which is Sayso's own."),
            Why::Socket => format!("It blocked a connection to {path}, which is another program's socket."),
            Why::Outside => format!("It blocked {verb} {path}, which is outside the project."),
            Why::OnlyReads => format!("It blocked {verb} {path}, because the command was allowed as a read."),
        };
        let step = self.opening(home).map(|pattern| {
            let rule = format!("sayso rules add allow {} --kind {kind}", shell_words::quote(&pattern));
            format!(" The person can open it from Activity, or with `{rule}`.")
        });
        visible(&(cause + &step.unwrap_or_default())).into_owned()
    }

    /// The request that puts it in Activity, where it can be opened. `command` is the one that was blocked.
    #[must_use]
    pub fn as_request(&self, command: &Request, home: &Path) -> Option<Request> {
        Some(Request {
            tool: if self.writes { "blocked_write" } else { "blocked_read" }.into(),
            path: Some(self.path.to_string_lossy().into_owned()),
            glob: Some(self.opening(home)?),
            unattended: true,
            ..command.clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_opens_a_tools_own_folder_and_never_a_broad_one() {
        for (path, why, pattern) in [
            ("/h/.toolcache/a/index", Why::Outside, Some("~/.toolcache/**")),
            ("/h/.cache/tool/a/b", Why::Outside, Some("~/.cache/tool/**")),
            ("/h/.cache/tool", Why::Outside, Some("~/.cache/tool/**")),
            ("/h/Documents/tax.txt", Why::Outside, Some("~/Documents/tax.txt")),
            ("/h/.config", Why::Outside, None),
            ("/h/.local", Why::Outside, None),
            ("/h/code/lib/Cargo.toml", Why::Outside, Some("~/code/lib/**")),
            ("/h/p/.env", Why::Credential, Some("~/p/.env")),
            ("/h/.config/sayso/settings.json", Why::Sayso, None),
        ] {
            assert_eq!(
                Block { path: path.into(), writes: true, why }.opening("/h".as_ref()).as_deref(),
                pattern
            );
        }
    }
}

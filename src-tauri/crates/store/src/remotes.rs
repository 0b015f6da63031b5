//! The machines that this desktop links.

use std::path::{Path, PathBuf};

use sayso_policy::{MAX_MACHINE_NAME_LENGTH, is_machine_name};
use serde::{Deserialize, Serialize};

use crate::{Error, Lock, Paths, json, write_atomic};

const VERSION: u32 = 1;
const MAX_REMOTES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: String,
    /// What runs a program there. Empty for `ssh NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    remotes: Vec<Remote>,
}

#[derive(Debug)]
pub struct Remotes {
    path: PathBuf,
}

impl Remote {
    /// `command` is cut into words as a shell would cut it.
    pub fn typed(name: &str, command: &str) -> Result<Self, Error> {
        let command = shell_words::split(command)
            .map_err(|_| Error::invalid("the command has a quote that is not closed", "close it"))?;
        Ok(Self { name: name.trim().to_owned(), command })
    }

    /// The command, before Sayso adds its own words.
    #[must_use]
    pub fn words(&self) -> Vec<String> {
        if self.command.is_empty() { vec!["ssh".to_owned(), self.name.clone()] } else { self.command.clone() }
    }
}

impl Remotes {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { path: paths.config().join("remotes.json") }
    }

    pub fn list(&self) -> Result<Vec<Remote>, Error> {
        let remotes =
            json::read(&self.path, VERSION)?.map(|stored: Stored| stored.remotes).unwrap_or_default();
        check(&remotes).map_err(|error| Error::Read { path: self.path.clone(), cause: error.to_string() })?;
        Ok(remotes)
    }

    /// It takes the place of one that has its name.
    pub fn add(&self, remote: Remote) -> Result<(), Error> {
        let line = remote.command.join(" ");
        if sayso_policy::redact(&line) != line {
            return Err(Error::invalid(
                "the command holds what looks like a secret, and would be kept as plain text",
                "put the command in a script that fetches the secret",
            ));
        }
        self.update(|remotes| {
            match remotes.iter_mut().find(|listed| listed.name == remote.name) {
                Some(listed) => *listed = remote,
                None => remotes.push(remote),
            }
            Ok(())
        })
    }

    pub fn remove(&self, name: &str) -> Result<(), Error> {
        self.update(|remotes| match remotes.extract_if(.., |listed| listed.name == name).count() {
            0 => {
                Err(Error::invalid(format!("there is no remote `{name}`"), "`sayso remote list` shows them"))
            }
            _ => Ok(()),
        })
    }

    fn update(&self, change: impl FnOnce(&mut Vec<Remote>) -> Result<(), Error>) -> Result<(), Error> {
        let _lock = Lock::wait(self.path.parent().unwrap_or(Path::new(".")))?;
        let mut remotes = self.list()?;
        change(&mut remotes)?;
        check(&remotes)?;
        write_atomic(&self.path, json::print(&Stored { version: VERSION, remotes })?)
    }
}

fn check(remotes: &[Remote]) -> Result<(), Error> {
    if remotes.len() > MAX_REMOTES {
        return Err(Error::invalid(
            format!("there are more remotes than the limit of {MAX_REMOTES}"),
            "remove one",
        ));
    }
    for (index, Remote { name, .. }) in remotes.iter().enumerate() {
        if !is_machine_name(name) {
            return Err(Error::invalid(
                format!("`{name}` cannot name a machine"),
                format!(
                    "use a host that `ssh` knows, such as `build` or `me@10.0.0.5`: up to {MAX_MACHINE_NAME_LENGTH} \
                     letters, digits and `._-@`"
                ),
            ));
        }
        if remotes.iter().take(index).any(|earlier| earlier.name == *name) {
            return Err(Error::invalid(format!("two remotes are named `{name}`"), "rename one"));
        }
    }
    Ok(())
}

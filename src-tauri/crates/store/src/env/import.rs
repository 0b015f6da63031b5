//! Brings the variables of a .env file or an `.npmrc` in, each as a secret or as a plain setting.

use std::collections::BTreeMap;
use std::path::Path;

use sayso_policy::secret::{
    is_a_name, is_maskable, is_plainly_a_setting, is_secret_variable, usual_hosts, why_unbindable,
};
use serde::Serialize;
use ts_rs::TS;

use super::{Dotenv, EnvStore, Listed, MarkedBy, New, check, npmrc, parse_dotenv};
use crate::{Error, Secret};

/// One variable of a file, as an import would store it. It holds no value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Imported {
    pub name: String,
    pub secret: bool,
    /// The project has a variable of this name already.
    pub replaces: bool,
    /// Its value is so short or common that it would not be masked, even as a secret.
    pub too_common: bool,
    /// It will be bound to these: the file names them, or it is bound already.
    pub hosts: Vec<String>,
    /// It is not bound, and its name suggests these.
    pub suggested: Vec<String>,
}

/// The variables in `text`, which is an `.npmrc` or a .env file, as its `path` says.
pub fn parse_variables(text: &str, path: &Path) -> Result<Dotenv, Error> {
    if path.to_string_lossy().ends_with("npmrc") { Ok(npmrc::parse(text)) } else { parse_dotenv(text, path) }
}

impl EnvStore {
    /// What [`Self::import`] would do if the person chose nothing. It needs no keyring.
    pub fn preview_import(&self, project: &Path, file: &Dotenv) -> Result<Vec<Imported>, Error> {
        let listed = self.listed_by_name(project)?;
        let preview = |(name, value): (&String, &Secret)| {
            let hosts = file.hosts.get(name).or(listed.get(name).map(|listed| &listed.hosts));
            let hosts = hosts.cloned().unwrap_or_default();
            let may_bind = hosts.is_empty() && why_unbindable(value.expose()).is_none();
            Imported {
                name: name.clone(),
                secret: !hosts.is_empty() || judge(name, &file.values, listed.get(name), project).0,
                replaces: listed.contains_key(name),
                too_common: !is_maskable(value.expose()),
                suggested: if may_bind { usual_hosts(name) } else { Vec::new() },
                hosts,
            }
        };
        Ok(file.values.iter().map(preview).collect())
    }

    /// Adds or replaces all of the file's variables, or none. `choices` says of some whether they are secret, and
    /// holds for later imports too. Those in `bind` are bound to the hosts that their names suggest.
    pub fn import(
        &self,
        project: &Path,
        file: &Dotenv,
        choices: &BTreeMap<String, bool>,
        bind: &[String],
    ) -> Result<(), Error> {
        file.values.iter().try_for_each(|(name, value)| check(name, value))?;
        let suggested = bind.iter().map(|name| (name.clone(), usual_hosts(name)));
        let hosts: BTreeMap<_, _> =
            suggested.filter(|(_, hosts)| !hosts.is_empty()).chain(file.hosts.clone()).collect();
        self.change(project, |listed, _| {
            let new = file.values.iter().map(|(name, value)| {
                let hosts = hosts.get(name).map(Vec::as_slice);
                let chosen = choices.get(name).map(|secret| (*secret, MarkedBy::Person));
                let (secret, marked_by) = chosen.unwrap_or_else(|| match hosts {
                    Some(_) => (true, MarkedBy::Person),
                    None => judge(name, &file.values, listed.get(name), project),
                });
                New { name, value: value.clone(), secret, marked_by, hosts }
            });
            Ok(new.collect())
        })
    }
}

fn judge(
    name: &str,
    values: &BTreeMap<String, Secret>,
    before: Option<&Listed>,
    project: &Path,
) -> (bool, MarkedBy) {
    let value = values.get(name).map_or("", Secret::expose);
    let is_a_name = || {
        let project = project.file_name().and_then(|name| name.to_str()).map(|name| ("PROJECT_NAME", name));
        is_a_name(value, values.iter().map(|(name, own)| (name.as_str(), own.expose())).chain(project))
    };
    match before.map(|listed| (listed.secret, listed.marked_by)) {
        Some((secret, MarkedBy::Person)) => (secret, MarkedBy::Person),
        Some((false, MarkedBy::Unknown)) => (false, MarkedBy::Person),
        Some((true, MarkedBy::Unknown)) if !is_plainly_a_setting(name, value) => (true, MarkedBy::Unknown),
        Some((_, MarkedBy::Unknown | MarkedBy::Sayso)) | None => {
            (is_secret_variable(name, value) && !is_a_name(), MarkedBy::Sayso)
        }
    }
}

//! Brings the variables of a .env file in, each as a secret or as a plain setting.

use std::collections::BTreeMap;
use std::path::Path;

use sayso_policy::secret::{is_maskable, is_plainly_a_setting, is_secret_variable};
use serde::Serialize;
use ts_rs::TS;

use super::{EnvStore, EnvVar, Listed, MarkedBy};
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
}

impl EnvStore {
    /// What [`Self::import`] would do if the person chose nothing. It needs no keyring.
    pub fn preview_import(
        &self,
        project: &Path,
        values: &BTreeMap<String, Secret>,
    ) -> Result<Vec<Imported>, Error> {
        let listed = self.listed_by_name(project)?;
        let preview = |(name, value): (&String, &Secret)| Imported {
            name: name.clone(),
            secret: judge(name, values, listed.get(name)).0,
            replaces: listed.contains_key(name),
            too_common: !is_maskable(value.expose()),
        };
        Ok(values.iter().map(preview).collect())
    }

    /// Adds or replaces all of `values`, or none. `choices` says of some whether they are secret, and
    /// holds for later imports too.
    pub fn import(
        &self,
        project: &Path,
        values: &BTreeMap<String, Secret>,
        choices: &BTreeMap<String, bool>,
    ) -> Result<(), Error> {
        let listed = self.listed_by_name(project)?;
        let marked = |(name, value): (&String, &Secret)| {
            let chosen = choices.get(name).map(|secret| (*secret, MarkedBy::Person));
            let (secret, by) = chosen.unwrap_or_else(|| judge(name, values, listed.get(name)));
            (EnvVar { name: name.clone(), value: value.clone(), secret }, by)
        };
        self.store(project, &values.iter().map(marked).collect::<Vec<_>>())
    }
}

fn judge(name: &str, values: &BTreeMap<String, Secret>, before: Option<&Listed>) -> (bool, MarkedBy) {
    let value = values.get(name).map_or("", Secret::expose);
    // In development the password is often the name of the project or of its database, which is everywhere.
    let is_a_name = || {
        let names_it = |(other, own): (&String, &Secret)| {
            own.expose().eq_ignore_ascii_case(value) && !is_secret_variable(other, value)
        };
        is_maskable(value) && !value.contains(|c: char| c.is_ascii_digit()) && values.iter().any(names_it)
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

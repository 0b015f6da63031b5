//! Each project's env vars: the values in one keyring item, the names in a file.

mod dotenv;
mod known;
mod spellings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use dotenv::parse_dotenv;
pub use known::KnownSecrets;
use serde::{Deserialize, Serialize};
pub use spellings::spellings;
use ts_rs::TS;

use crate::file::{Lock, children, path_key, remove_if_there};
use crate::keyring::{self, Unlock};
use crate::paths::ENV_FOLDER;
use crate::{Error, Paths, Secret, json, write_atomic};

const INDEX_VERSION: u32 = 1;
/// Linux starts no program with a variable of 128 KiB.
const MAX_VALUE_KIB: usize = 120;

/// What can be known of a variable without the keyring.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct EnvName {
    pub name: String,
    /// Its value is masked in a command's output.
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnvVar {
    pub name: String,
    pub value: Secret,
    pub secret: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    project: PathBuf,
    vars: Vec<EnvName>,
    /// See [`KnownSecrets`].
    telltale_run: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    value: String,
    secret: bool,
}

type Values = BTreeMap<String, Kept>;

/// A `project` is its main folder, absolute and with its links resolved.
#[derive(Clone, Debug)]
pub struct EnvStore {
    folder: PathBuf,
}

impl EnvStore {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { folder: paths.data().join(ENV_FOLDER) }
    }

    /// By name. One small file read, and no keyring.
    pub fn list(&self, project: &Path) -> Result<Vec<EnvName>, Error> {
        Ok(self.index(project)?.map(|index| index.vars).unwrap_or_default())
    }

    /// The projects that have variables.
    pub fn projects(&self) -> Result<Vec<PathBuf>, Error> {
        let mut projects = Vec::new();
        for file in children(&self.folder).iter().filter(|file| file.extension() == Some("json".as_ref())) {
            projects.extend(json::read::<Index>(file, INDEX_VERSION)?.map(|index| index.project));
        }
        projects.sort();
        Ok(projects)
    }

    /// Every variable with its value. A project that has none needs no keyring.
    pub fn values(&self, project: &Path) -> Result<Vec<EnvVar>, Error> {
        let names = self.list(project)?;
        let mut values = if names.is_empty() { Values::new() } else { read_values(project, Unlock::Ask)? };
        names.into_iter().map(|listed| take_value(&mut values, listed)).collect()
    }

    pub fn get(&self, project: &Path, name: &str) -> Result<EnvVar, Error> {
        let listed = self.listed(project, name)?;
        take_value(&mut read_values(project, Unlock::Ask)?, listed)
    }

    /// Adds or replaces all of `vars`, or none of them.
    pub fn set(&self, project: &Path, vars: &[EnvVar]) -> Result<(), Error> {
        vars.iter().try_for_each(check)?;
        let _lock = Lock::wait(&self.folder)?;
        let mut names: BTreeMap<String, bool> =
            self.list(project)?.into_iter().map(|listed| (listed.name, listed.secret)).collect();
        let mut values = read_values(project, Unlock::Ask)?;
        for var in vars {
            names.insert(var.name.clone(), var.secret);
            values
                .insert(var.name.clone(), Kept { value: var.value.expose().to_owned(), secret: var.secret });
        }
        // The values go first, so that a crash in between leaves no name without one.
        keyring::write(&account(project), &values)?;
        let names = names.into_iter().map(|(name, secret)| EnvName { name, secret }).collect();
        self.write_index(project, names, &values)
    }

    pub fn delete(&self, project: &Path, name: &str) -> Result<(), Error> {
        let _lock = Lock::wait(&self.folder)?;
        self.listed(project, name)?;
        let mut values = read_values(project, Unlock::Ask)?;
        values.remove(name);
        let mut names = self.list(project)?;
        names.retain(|listed| listed.name != name);
        self.write_index(project, names, &values)?;
        if values.is_empty() {
            keyring::delete(&account(project))
        } else {
            keyring::write(&account(project), &values)
        }
    }

    fn listed(&self, project: &Path, name: &str) -> Result<EnvName, Error> {
        self.list(project)?.into_iter().find(|listed| listed.name == name).ok_or_else(|| {
            let problem = format!("{} has no variable `{name}`", project.display());
            Error::invalid(problem, "`sayso env list` shows its variables")
        })
    }

    fn index_path(&self, project: &Path) -> PathBuf {
        self.folder.join(path_key(project) + ".json")
    }

    fn index(&self, project: &Path) -> Result<Option<Index>, Error> {
        json::read(&self.index_path(project), INDEX_VERSION)
    }

    fn write_index(&self, project: &Path, vars: Vec<EnvName>, values: &Values) -> Result<(), Error> {
        let path = self.index_path(project);
        if vars.is_empty() {
            return remove_if_there(&path);
        }
        let telltale_run = known::telltale_run(values);
        let index = Index { version: INDEX_VERSION, project: project.to_owned(), vars, telltale_run };
        write_atomic(&path, json::print(&index)?)
    }
}

fn account(project: &Path) -> String {
    format!("env:{}", project.display())
}

fn read_values(project: &Path, unlock: Unlock) -> Result<Values, Error> {
    keyring::read(&account(project), unlock).map(Option::unwrap_or_default)
}

fn take_value(values: &mut Values, EnvName { name, secret }: EnvName) -> Result<EnvVar, Error> {
    match values.remove(&name) {
        Some(kept) => Ok(EnvVar { name, value: Secret::new(kept.value), secret: secret || kept.secret }),
        None => Err(Error::invalid(
            format!("the keyring has no value for `{name}`"),
            format!("run `sayso env set {name}`, or `sayso env delete {name}`"),
        )),
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Checks a variable's name. The message does not quote it: it may be a value pasted by mistake.
pub fn check_env_name(name: &str) -> Result<(), Error> {
    if is_name(name) {
        return Ok(());
    }
    let help = "use letters, digits and `_`, not starting with a digit, and give the value apart from it";
    Err(Error::invalid("that is not a name that a variable can have", help))
}

fn check(EnvVar { name, value, .. }: &EnvVar) -> Result<(), Error> {
    check_env_name(name)?;
    if value.expose().contains('\0') {
        let problem = format!("the value of `{name}` has a NUL character, which no variable can hold");
        return Err(Error::invalid(problem, "encode it, with base64 for instance"));
    }
    if value.expose().len() > MAX_VALUE_KIB << 10 {
        let problem = format!("the value of `{name}` is larger than the limit of {MAX_VALUE_KIB} KiB");
        return Err(Error::invalid(problem, "keep it in a file, and set the variable to that file's path"));
    }
    Ok(())
}

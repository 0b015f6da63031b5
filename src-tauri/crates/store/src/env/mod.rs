//! Each project's env vars: the values in one keyring item, the names in a file.

mod bound;
mod dotenv;
mod import;
mod known;
mod npmrc;
mod silence;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use bound::Bound;
pub use dotenv::{Dotenv, LeftOut, parse_dotenv};
pub use import::{Imported, parse_variables};
pub use known::{KnownSecrets, PossibleSecrets};
use sayso_policy::secret::{Binding, Outline, is_plainly_a_setting};
use serde::{Deserialize, Serialize};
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
    /// The hosts that it is bound to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
}

impl EnvName {
    #[must_use]
    pub fn binding(&self) -> Option<Binding> {
        (!self.hosts.is_empty()).then(|| Binding { name: self.name.clone(), hosts: self.hosts.clone() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnvVar {
    pub name: String,
    pub value: Secret,
    pub secret: bool,
    pub bound: Option<Bound>,
}

/// A variable that is about to be stored.
struct New<'a> {
    name: &'a str,
    value: Secret,
    secret: bool,
    marked_by: MarkedBy,
    /// `None` keeps the hosts that it has.
    hosts: Option<&'a [String]>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u32,
    project: PathBuf,
    vars: Vec<Listed>,
    /// See [`KnownSecrets`]. An index from 0.1.0 has none, until its values are next read.
    outlines: Option<Vec<Outline>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Listed {
    name: String,
    secret: bool,
    #[serde(default)]
    marked_by: MarkedBy,
    /// A copy of the keyring's, for whoever does not open that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
}

/// Who said whether a variable is a secret.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MarkedBy {
    Person,
    /// An import, by the name and the value.
    Sayso,
    /// 0.1.0, which marked all that it imported as secret.
    #[default]
    Unknown,
}

impl Listed {
    fn is_secret(&self, kept: &Kept) -> bool {
        kept.bound.is_some()
            || ((self.secret || kept.secret)
                && (self.marked_by == MarkedBy::Person || !is_plainly_a_setting(&self.name, &kept.value)))
    }
}

#[derive(Serialize, Deserialize)]
struct Kept {
    value: String,
    secret: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bound: Option<Bound>,
}

type Values = BTreeMap<String, Kept>;

/// A `project` is its main folder, absolute and with its links resolved.
#[derive(Clone, Debug)]
pub struct EnvStore {
    paths: Paths,
    folder: PathBuf,
}

impl EnvStore {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone(), folder: paths.data().join(ENV_FOLDER) }
    }

    /// By name. One small file read, and no keyring.
    pub fn list(&self, project: &Path) -> Result<Vec<EnvName>, Error> {
        let listed = self.listed_by_name(project)?.into_values();
        Ok(listed.map(|Listed { name, secret, hosts, .. }| EnvName { name, secret, hosts }).collect())
    }

    /// Whether the project has any variable.
    #[must_use]
    pub fn has(&self, project: &Path) -> bool {
        self.index_path(project).exists()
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
        let listed = self.listed_by_name(project)?;
        let mut values = if listed.is_empty() { Values::new() } else { self.read(project, Unlock::Ask)? };
        listed.into_values().map(|listed| take_value(&mut values, listed)).collect()
    }

    /// The values that are secret, if the keyring gives them without asking anyone.
    fn secret_values(&self, project: &Path) -> Option<Vec<String>> {
        // A keyring with no item for the project is not the one that its values went into.
        let values = self.read(project, Unlock::Never).ok().filter(|values| !values.is_empty())?;
        Some(secrets(&self.listed_by_name(project).unwrap_or_default(), &values).map(str::to_owned).collect())
    }

    fn outlines(&self, project: &Path) -> Vec<Outline> {
        match self.index(project) {
            Ok(Some(Index { outlines: Some(outlines), .. })) => outlines,
            Ok(Some(Index { vars, .. })) if !vars.iter().any(|listed| listed.secret) => Vec::new(),
            Ok(None) => Vec::new(),
            // An index that cannot be read, or has no outlines, rules nothing out.
            Ok(Some(_)) | Err(_) => vec![Outline::ANY],
        }
    }

    /// Reads the values, and with them completes an index that has no outlines.
    fn read(&self, project: &Path, unlock: Unlock) -> Result<Values, Error> {
        let lacks_outlines = || matches!(self.index(project), Ok(Some(Index { outlines: None, .. })));
        let lock = lacks_outlines().then(|| Lock::within(&self.folder, Duration::ZERO).ok()).flatten();
        let values = silence::minding_silence(&self.paths, unlock, |unlock| read_values(project, unlock))?;
        if lock.is_some() && !values.is_empty() {
            // It is tried again the next time.
            let _ =
                self.listed_by_name(project).and_then(|listed| self.write_index(project, listed, &values));
        }
        Ok(values)
    }

    pub fn get(&self, project: &Path, name: &str) -> Result<EnvVar, Error> {
        let listed = self.listed(project, name)?;
        take_value(&mut read_values(project, Unlock::Ask)?, listed)
    }

    /// Adds or replaces a variable. The person has said whether it is secret. With no `hosts`, it keeps those that it has.
    pub fn set(
        &self,
        project: &Path,
        name: &str,
        value: Secret,
        secret: bool,
        hosts: Option<&[String]>,
    ) -> Result<(), Error> {
        check(name, &value)?;
        self.change(project, |_, _| Ok(vec![New { name, value, secret, marked_by: MarkedBy::Person, hosts }]))
    }

    /// Stores all that `new` gives, or none of it.
    fn change<'a>(
        &self,
        project: &Path,
        new: impl FnOnce(&BTreeMap<String, Listed>, &Values) -> Result<Vec<New<'a>>, Error>,
    ) -> Result<(), Error> {
        let _lock = Lock::wait(&self.folder)?;
        let mut listed = self.listed_by_name(project)?;
        let mut values = read_values(project, Unlock::Ask)?;
        for New { name, value, secret, marked_by, hosts } in new(&listed, &values)? {
            let (value, kept) = (value.expose(), values.get(name));
            let before = kept.and_then(|kept| kept.bound.as_ref());
            let had = before.map(|bound| &bound.hosts).or(listed.get(name).map(|listed| &listed.hosts));
            let known = before.filter(|_| kept.is_some_and(|kept| kept.value == value));
            let hosts = hosts.or(had.map(Vec::as_slice)).unwrap_or_default();
            let bound = Bound::new(name, value, hosts, known.map(|bound| bound.stand_in.as_str()))?;
            if bound.is_some() && !secret && marked_by == MarkedBy::Person {
                let problem = format!("`{name}` cannot be both plain and bound to a host");
                return Err(Error::invalid(
                    problem,
                    format!("keep it secret, or run `sayso env unbind {name}` first"),
                ));
            }
            let secret = secret || bound.is_some();
            let hosts = bound.iter().flat_map(|bound| bound.hosts.clone()).collect();
            listed.insert(name.to_owned(), Listed { name: name.to_owned(), secret, marked_by, hosts });
            values.insert(name.to_owned(), Kept { value: value.to_owned(), secret, bound });
        }
        // The values go first, so that a crash in between leaves no name without one.
        keyring::write(&account(project), &values)?;
        self.write_index(project, listed, &values)
    }

    pub fn delete(&self, project: &Path, name: &str) -> Result<(), Error> {
        let _lock = Lock::wait(&self.folder)?;
        self.listed(project, name)?;
        let mut values = read_values(project, Unlock::Ask)?;
        values.remove(name);
        let mut listed = self.listed_by_name(project)?;
        listed.remove(name);
        self.write_index(project, listed, &values)?;
        if values.is_empty() {
            keyring::delete(&account(project))
        } else {
            keyring::write(&account(project), &values)
        }
    }

    fn listed_by_name(&self, project: &Path) -> Result<BTreeMap<String, Listed>, Error> {
        let vars = self.index(project)?.into_iter().flat_map(|index| index.vars);
        Ok(vars.map(|listed| (listed.name.clone(), listed)).collect())
    }

    fn listed(&self, project: &Path, name: &str) -> Result<Listed, Error> {
        self.listed_by_name(project)?.remove(name).ok_or_else(|| no_such_variable(project, name))
    }

    fn index_path(&self, project: &Path) -> PathBuf {
        self.folder.join(path_key(project) + ".json")
    }

    fn index(&self, project: &Path) -> Result<Option<Index>, Error> {
        json::read(&self.index_path(project), INDEX_VERSION)
    }

    fn write_index(
        &self,
        project: &Path,
        listed: BTreeMap<String, Listed>,
        values: &Values,
    ) -> Result<(), Error> {
        let path = self.index_path(project);
        if listed.is_empty() {
            return remove_if_there(&path);
        }
        let outlines = Some(Outline::of_all(secrets(&listed, values)));
        let mend = |listed: Listed| match values.get(&listed.name) {
            Some(kept) if listed.secret && !listed.is_secret(kept) => {
                Listed { secret: false, marked_by: MarkedBy::Sayso, ..listed }
            }
            _ => listed,
        };
        let vars = listed.into_values().map(mend).collect();
        write_atomic(
            &path,
            json::print(&Index { version: INDEX_VERSION, project: project.to_owned(), vars, outlines })?,
        )
    }
}

fn secrets<'v>(listed: &BTreeMap<String, Listed>, values: &'v Values) -> impl Iterator<Item = &'v str> {
    let is_secret = |(name, kept): &(&String, &Kept)| {
        listed.get(*name).map_or(kept.secret, |listed| listed.is_secret(kept))
    };
    values.iter().filter(is_secret).map(|(_, kept)| kept.value.as_str())
}

fn no_such_variable(project: &Path, name: &str) -> Error {
    let problem = format!("{} has no variable `{name}`", project.display());
    Error::invalid(problem, "`sayso env list` shows its variables")
}

fn account(project: &Path) -> String {
    format!("env:{}", project.display())
}

fn read_values(project: &Path, unlock: Unlock) -> Result<Values, Error> {
    keyring::read(&account(project), unlock).map(Option::unwrap_or_default)
}

fn take_value(values: &mut Values, listed: Listed) -> Result<EnvVar, Error> {
    let name = listed.name.clone();
    match values.remove(&name) {
        Some(kept) => {
            // After a crash between the two writes, it is bound if either says so.
            let listed_as = || Bound::new(&name, &kept.value, &listed.hosts, None);
            let bound = kept.bound.clone().map_or_else(listed_as, |bound| Ok(Some(bound)))?;
            Ok(EnvVar { secret: listed.is_secret(&kept), name, value: Secret::new(kept.value), bound })
        }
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

fn check(name: &str, value: &Secret) -> Result<(), Error> {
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

//! The projects that Sayso knows of, with their env vars and skills.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use sayso_gate::Project;
use sayso_store::{Dotenv, EnvName, EnvStore, Imported, LeftOut, Secret, Skill, parse_variables, resolve};
use serde::Serialize;
use tauri::AppHandle;
use ts_rs::TS;

use super::{picker, work};
use crate::error::{Error, Result};
use crate::host::Host;

#[derive(Serialize, TS)]
pub struct ProjectView {
    path: PathBuf,
    /// As the `projects` setting spells it, if it is there.
    added_as: Option<PathBuf>,
    missing: bool,
    variables: Vec<EnvName>,
    /// The registries that `~/.npmrc` has a token for, and that none of its variables is bound to.
    registries: Vec<String>,
    /// Why its variables cannot be listed.
    problem: Option<String>,
}

/// Those that the person added, that have env vars, or that an agent has worked in. By name.
pub fn known(host: &Host) -> Result<Vec<PathBuf>> {
    // Activity that cannot be read must not keep the person from their env vars. Its own page says why.
    let worked_in = host.gate.activity().projects().unwrap_or_default();
    let worked_in =
        worked_in.into_iter().map(|source| PathBuf::from(source.name)).filter(|path| path.is_dir());
    let added = added(host).into_iter().map(|(main, _)| main);
    let all: HashSet<_> = added.chain(EnvStore::new(&host.paths).projects()?).chain(worked_in).collect();
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| (a.file_name(), a).cmp(&(b.file_name(), b)));
    Ok(all)
}

/// Each entry of the `projects` setting, after the main folder of the project that it is in.
fn added(host: &Host) -> Vec<(PathBuf, PathBuf)> {
    let (home, policy) = (host.paths.home(), host.gate.settings().load().policy);
    let entries = &policy.settings().projects;
    let with_main = |entry: &PathBuf| {
        let project = Project::find(&host.paths, entries, &picker::typed(&host.paths, home, entry));
        Some((project.main()?.to_owned(), entry.clone()))
    };
    entries.iter().filter_map(with_main).collect()
}

#[tauri::command]
pub async fn known_projects(app: AppHandle) -> Result<Vec<PathBuf>> {
    work(app, known).await
}

#[tauri::command]
pub async fn projects(app: AppHandle) -> Result<Vec<ProjectView>> {
    work(app, |host| {
        let (store, added) = (EnvStore::new(&host.paths), added(host));
        let npmrc = dotenv(host, host.paths.home(), Path::new(".npmrc")).map(|file| file.hosts);
        let registries: BTreeSet<String> = npmrc.unwrap_or_default().into_values().flatten().collect();
        let view = |path: PathBuf| {
            let variables = store.list(&path);
            let is_wanted = |registry: &&String| {
                path.join("package.json").exists()
                    && !variables.iter().flatten().any(|variable| variable.hosts.contains(registry))
            };
            ProjectView {
                registries: registries.iter().filter(is_wanted).cloned().collect(),
                added_as: added.iter().find(|(main, _)| *main == path).map(|(_, entry)| entry.clone()),
                missing: !path.is_dir(),
                problem: variables.as_ref().err().map(ToString::to_string),
                variables: variables.unwrap_or_default(),
                path,
            }
        };
        Ok(known(host)?.into_iter().map(view).collect())
    })
    .await
}

#[tauri::command]
pub async fn add_project(app: AppHandle, folder: PathBuf) -> Result<()> {
    work(app, move |host| {
        let folder = resolve(&picker::typed(&host.paths, host.paths.home(), &folder));
        if !folder.is_dir() {
            return Err(Error::new("invalid", format!("there is no folder `{}`", folder.display())));
        }
        host.gate.settings().update(|settings| {
            settings.projects.retain(|listed| *listed != folder);
            settings.projects.push(folder.clone());
            Ok(())
        })
    })
    .await
}

#[tauri::command]
pub async fn set_variable(
    app: AppHandle,
    project: PathBuf,
    name: String,
    value: Secret,
    secret: bool,
    hosts: Option<Vec<String>>,
) -> Result<()> {
    work(app, move |host| {
        Ok(EnvStore::new(&host.paths).set(&project, &name, value, secret, hosts.as_deref())?)
    })
    .await
}

#[tauri::command]
pub fn usual_hosts(name: &str) -> Vec<String> {
    sayso_policy::secret::usual_hosts(name)
}

#[tauri::command]
pub async fn reveal_variable(app: AppHandle, project: PathBuf, name: String) -> Result<String> {
    work(app, move |host| Ok(EnvStore::new(&host.paths).get(&project, &name)?.value.expose().to_owned()))
        .await
}

#[tauri::command]
pub async fn delete_variable(app: AppHandle, project: PathBuf, name: String) -> Result<()> {
    work(app, move |host| Ok(EnvStore::new(&host.paths).delete(&project, &name)?)).await
}

#[derive(Serialize, TS)]
pub struct DotenvPreview {
    variables: Vec<Imported>,
    left_out: Vec<LeftOut>,
}

#[tauri::command]
pub async fn preview_dotenv(app: AppHandle, project: PathBuf, file: PathBuf) -> Result<DotenvPreview> {
    work(app, move |host| {
        let file = dotenv(host, &project, &file)?;
        let variables = EnvStore::new(&host.paths).preview_import(&project, &file)?;
        Ok(DotenvPreview { variables, left_out: file.left_out })
    })
    .await
}

#[tauri::command]
pub async fn import_dotenv(
    app: AppHandle,
    project: PathBuf,
    file: PathBuf,
    choices: BTreeMap<String, bool>,
    bind: Vec<String>,
) -> Result<()> {
    work(app, move |host| {
        Ok(EnvStore::new(&host.paths).import(&project, &dotenv(host, &project, &file)?, &choices, &bind)?)
    })
    .await
}

fn dotenv(host: &Host, project: &Path, file: &Path) -> Result<Dotenv> {
    let file = picker::typed(&host.paths, project, file);
    Ok(parse_variables(&picker::read(&file)?, &file)?)
}

#[tauri::command]
pub async fn skills(app: AppHandle) -> Result<Vec<Skill>> {
    work(app, |host| {
        Ok(Skill::all(host.paths.home(), &sayso_agents::agent_places(&host.paths, &[]), &known(host)?))
    })
    .await
}

//! The rules that projects commit, and the person's review of them.

use std::path::PathBuf;

use sayso_policy::Rule;
use sayso_policy::input::{Flaw, rule_flaws};
use sayso_store::TeamFile;
use serde::Serialize;
use tauri::AppHandle;
use ts_rs::TS;

use super::{projects, work};
use crate::error::Result;

#[derive(Serialize, TS)]
pub struct TeamView {
    project: PathBuf,
    rules: Vec<Rule>,
    /// Those that can never match.
    flaws: Vec<Flaw>,
    /// Why the file cannot be read.
    problem: Option<String>,
    /// Stands for the content that `rules` came from.
    hash: String,
    reviewed: bool,
}

#[tauri::command]
pub async fn team_rules(app: AppHandle) -> Result<Vec<TeamView>> {
    work(app, |host| {
        let view = |project: PathBuf| {
            let TeamFile { rules, hash, reviewed, .. } = TeamFile::read(&host.paths, &project, &project)?;
            let problem = rules.as_ref().err().map(ToString::to_string);
            let rules = rules.map(|set| set.rules().to_vec()).unwrap_or_default();
            Some(TeamView { project, flaws: rule_flaws(&rules), rules, problem, hash, reviewed })
        };
        Ok(host.gate.checker().team_projects(projects::known(host)?).into_iter().filter_map(view).collect())
    })
    .await
}

#[tauri::command]
pub async fn review_team_rules(app: AppHandle, project: PathBuf, hash: String) -> Result<()> {
    work(app, move |host| {
        TeamFile::review(&host.paths, &project, &hash)?;
        host.gate.refresh();
        Ok(())
    })
    .await
}

#[tauri::command]
pub async fn withdraw_team_review(app: AppHandle, project: PathBuf) -> Result<()> {
    work(app, move |host| Ok(TeamFile::revoke(&host.paths, &project)?)).await
}

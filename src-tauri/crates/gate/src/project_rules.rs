//! The projects that have rules of their own: the person's, or a team's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sayso_policy::{Request, Verdict};
use sayso_store::TeamFile;
use serde::Serialize;
use ts_rs::TS;

use crate::{Checker, Project, disk};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct ProjectVerdict {
    pub project: PathBuf,
    pub verdict: Verdict,
}

impl Checker {
    /// The projects that may have a team's rules, whether or not an agent has worked in them. By name.
    #[must_use]
    pub fn team_projects(&self, known: Vec<PathBuf>) -> Vec<PathBuf> {
        let policy = self.settings().load().policy;
        let main = |folder: &PathBuf| {
            Some(Project::find(&self.paths, &policy.settings().projects, folder).main()?.to_owned())
        };
        let found = TeamFile::find(&self.paths).into_iter().chain(self.rule_projects());
        let all: BTreeSet<PathBuf> = found.filter_map(|folder| main(&folder)).chain(known).collect();
        let mut all = Vec::from_iter(all);
        all.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
        all
    }

    /// Where `request` would not get the `usual` verdict, among `teams` and the projects that rules name.
    #[must_use]
    pub fn other_verdicts(
        &self,
        request: &Request,
        usual: Verdict,
        teams: Vec<PathBuf>,
    ) -> Vec<ProjectVerdict> {
        let mut projects = self.rule_projects();
        projects.extend(teams);
        let in_project = |project: PathBuf| {
            let verdict = self.check(&Request { cwd: project.clone(), ..request.clone() }).verdict;
            (verdict != usual).then_some(ProjectVerdict { project, verdict })
        };
        projects.into_iter().filter_map(in_project).collect()
    }

    fn rule_projects(&self) -> BTreeSet<PathBuf> {
        let (home, policy) = (self.paths.home(), self.settings().load().policy);
        let named = policy.settings().rules.iter().filter(|rule| rule.far_project().is_none());
        let named = named.filter_map(|rule| rule.project.as_deref());
        named.map(|project| disk::absolute(project, home, home)).collect()
    }
}

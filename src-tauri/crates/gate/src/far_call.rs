//! A past call of a linked machine, for writing rules from it. That machine's disk cannot be seen from here, so the
//! call is judged by its words alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sayso_agents::declared_places;
use sayso_policy::{
    Changes, Disk, EditError, Edited, Facts, FileKind, Request, Rule, RuleEdit, Settings, Verdict,
    is_machine_name, on_machine, rules_for_call,
};
use sayso_store::Paths;

pub(crate) struct FarCall<'a> {
    machine: &'a str,
    request: Request,
}

impl<'a> FarCall<'a> {
    /// `project` is the main folder of the call's project there.
    pub(crate) fn new(machine: &'a str, request: &Request, project: Option<&Path>) -> Self {
        // `web:/srv` would be a project of another machine.
        let project = project.filter(|folder| folder.is_absolute()).map(Path::to_owned);
        Self { machine, request: Request { project, session: None, ..request.clone() } }
    }

    /// A request whose folder names a machine, as in `build:/srv/shop`.
    pub(crate) fn located(request: &'a Request) -> Option<Self> {
        let (machine, cwd) =
            request.cwd.to_str()?.split_once(':').filter(|(name, _)| is_machine_name(name))?;
        Some(Self::new(machine, &Request { cwd: cwd.into(), ..request.clone() }, request.project.as_deref()))
    }

    pub(crate) fn rules(&self, paths: &Paths, settings: &Settings, action: Verdict) -> Vec<Rule> {
        let there = self.settings_there(settings);
        self.swapped(&self.with_facts(paths, |facts| rules_for_call(&there, &self.request, facts, action)))
    }

    /// As [`RuleEdit::ForCall`].
    pub(crate) fn add(
        &self,
        paths: &Paths,
        settings: &Settings,
        rules: &[Rule],
    ) -> Result<Edited, EditError> {
        let edit = RuleEdit::ForCall { rules: self.swapped(rules), request: Box::new(self.request.clone()) };
        let edited = self.with_facts(paths, |facts| edit.apply(&self.settings_there(settings), facts))?;
        Ok(Edited { rules: self.swapped(&edited.rules), ..edited })
    }

    fn settings_there(&self, settings: &Settings) -> Settings {
        Settings { rules: self.swapped(&settings.rules), ..settings.clone() }
    }

    /// Makes the machine's projects local, and the local ones the machine's. Doing it again gives `rules` back.
    fn swapped(&self, rules: &[Rule]) -> Vec<Rule> {
        let swap = |rule: &Rule| {
            let project = match (rule.far_project(), rule.project.as_deref()) {
                (Some((machine, folder)), _) if machine == self.machine => Some(folder.to_owned()),
                (None, Some(folder)) if folder.is_absolute() => Some(on_machine(self.machine, folder)),
                (_, other) => other.map(Path::to_owned),
            };
            Rule { project, ..rule.clone() }
        };
        rules.iter().map(swap).collect()
    }

    fn with_facts<T>(&self, paths: &Paths, judge: impl FnOnce(&Facts) -> T) -> T {
        judge(&Facts {
            disk: &Unseen { cwd: &self.request.cwd },
            home: paths.home(),
            roots: self.request.project.as_slice(),
            own: &[],
            agents: &declared_places(&[]),
            skills: &[],
            team: None,
            env_names: &[],
            bindings: &[],
            edits_allowed: false,
            can_keep: true,
            platform: paths.platform(),
        })
    }
}

/// A disk that has the call's folder, and nothing in it.
struct Unseen<'a> {
    cwd: &'a Path,
}

impl Disk for Unseen<'_> {
    fn entry(&self, path: &Path) -> FileKind {
        if self.cwd.starts_with(path) { FileKind::Folder } else { FileKind::Missing }
    }

    fn list(&self, _: &Path) -> Option<Vec<(OsString, FileKind)>> {
        Some(Vec::new())
    }

    fn text(&self, _: &Path) -> Option<String> {
        None
    }

    fn size(&self, _: &Path) -> Option<u64> {
        None
    }

    fn is_new_and_ours(&self, _: &Path) -> bool {
        false
    }

    fn team_rules(&self, _: &Path) -> Option<Result<Vec<Rule>, String>> {
        None
    }

    fn tracked_as(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn is_edited(&self, _: &Path) -> bool {
        false
    }

    fn tracked_in(&self, _: &Path) -> Option<Vec<(PathBuf, bool)>> {
        None
    }

    fn stored(&self, _: &Path, _: &Changes, _: &dyn Fn(&Path) -> bool) -> Vec<(PathBuf, String)> {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use sayso_policy::RuleKind;

    use super::*;

    #[test]
    fn a_rule_is_offered_for_a_project_of_the_calls_own_machine_only() {
        let paths = Paths::under(Path::new("/home/nobody"));
        let write = Request { path: Some("notes.md".to_owned()), ..Request::new("write_file", "/srv/shop") };
        let offered = |project: &str| {
            let call = FarCall::new("build", &write, Some(Path::new(project)));
            let rules = call.rules(&paths, &Settings::default(), Verdict::Deny);
            rules.into_iter().map(|rule| (rule.action, rule.kind, rule.project)).collect::<Vec<_>>()
        };
        assert_eq!(offered("/srv/shop"), [(Verdict::Deny, RuleKind::Write, Some("build:/srv/shop".into()))]);
        assert_eq!(offered("web:/srv/shop"), [(Verdict::Deny, RuleKind::Write, None)]);
    }
}

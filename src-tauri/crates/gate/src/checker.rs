//! Gathers the facts about a request and has the engine decide it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sayso_agents::PlacesCache;
use sayso_policy::places::AgentPlaces;
use sayso_policy::secret::Binding;
use sayso_policy::{ActiveSkill, Decision, Facts, Policy, Request, TeamRules, decide};
use sayso_store::{EnvName, EnvStore, Listings, Paths, RealDisk, SettingsFile, Skill, TeamFile};
use serde::Serialize;
use ts_rs::TS;

use crate::disk;
use crate::mask::Redactor;
use crate::prompt::segment;
use crate::{Project, Segment, skills};

/// Decides as the gate would, but with no session approvals, no classifier and no record.
#[derive(Debug)]
pub struct Checker {
    pub(crate) paths: Paths,
    settings: SettingsFile,
    own: Vec<PathBuf>,
    places: PlacesCache,
    listings: Option<Arc<Listings>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Explanation {
    pub decision: Decision,
    /// The request's command, highlighted.
    pub segments: Vec<Segment>,
}

/// What a request is decided against, apart from the settings.
pub(crate) struct Situation {
    pub(crate) project: Project,
    pub(crate) agents: Arc<AgentPlaces>,
    pub(crate) skills: Vec<ActiveSkill>,
    pub(crate) disk: RealDisk,
    team: Option<TeamRules>,
    env_names: Vec<String>,
    bindings: Vec<Binding>,
    pub(crate) has_env: bool,
    edits_allowed: bool,
    pub(crate) can_keep: bool,
}

/// A decision as it would be with a person at hand, and what it was made from.
pub(crate) struct CheckedCall {
    pub(crate) policy: Arc<Policy>,
    pub(crate) scene: Situation,
    pub(crate) decision: Decision,
}

impl Checker {
    #[must_use]
    pub fn new(paths: Paths) -> Self {
        let settings = SettingsFile::new(&paths);
        Self::with_settings(paths, settings)
    }

    #[must_use]
    pub fn with_settings(paths: Paths, settings: SettingsFile) -> Self {
        Self { own: paths.own(), places: PlacesCache::default(), listings: None, paths, settings }
    }

    /// For a process that will decide many calls.
    pub(crate) fn remembering_searches(self) -> Self {
        Self { listings: Some(Arc::default()), ..self }
    }

    #[must_use]
    pub fn settings(&self) -> &SettingsFile {
        &self.settings
    }

    pub fn check(&self, request: &Request) -> Decision {
        let CheckedCall { policy, decision, scene } = self.judge(request, true, |_| false);
        let decision =
            Redactor::for_decision(&self.paths, &scene.project, request, &decision).decision(decision);
        if request.unattended { decision.without_a_person(policy.settings().unattended) } else { decision }
    }

    #[must_use]
    pub fn explain(&self, request: &Request) -> Explanation {
        let decision = self.check(request);
        let line = request.command.as_deref().unwrap_or_default();
        Explanation { segments: segment::command(line, &decision.parts, &Redactor::default()), decision }
    }

    /// `can_keep` is false once Undo has failed for this call. `edits_allowed` is asked about the project's main folder.
    pub(crate) fn judge(
        &self,
        request: &Request,
        can_keep: bool,
        edits_allowed: impl FnOnce(&Path) -> bool,
    ) -> CheckedCall {
        let policy = self.settings.in_force();
        let mut scene = self.scene(&policy, request);
        scene.can_keep = can_keep;
        scene.edits_allowed = scene.project.main().is_some_and(edits_allowed);
        CheckedCall { decision: self.decide(&policy, request, &scene), policy, scene }
    }

    pub(crate) fn scene(&self, policy: &Policy, request: &Request) -> Situation {
        let home = self.paths.home();
        let start = request.project.as_ref().map(|pinned| disk::absolute(pinned, &request.cwd, home));
        let project =
            Project::find(&self.paths, &policy.settings().projects, start.as_ref().unwrap_or(&request.cwd));
        let named = request.skill.iter().map(|folder| disk::absolute(folder, &request.cwd, home));
        let mut skills: Vec<ActiveSkill> = named.map(|folder| Skill::read(&folder).into()).collect();
        skills.extend(request.session.iter().flat_map(|session| skills::active(&self.paths, session)));
        let env = project.main().map_or(Ok(Vec::new()), |main| EnvStore::new(&self.paths).list(main));
        Situation {
            disk: RealDisk::remembering(self.listings.clone()),
            agents: self.places.get(&self.paths, &request.moved),
            team: self.team_rules(&project, policy.settings().sandbox.enabled),
            // If the names cannot be read, whoever fetches the values says why, and runs nothing.
            has_env: !env.as_ref().is_ok_and(Vec::is_empty),
            bindings: env.iter().flatten().filter_map(EnvName::binding).collect(),
            env_names: env.into_iter().flatten().map(|listed| listed.name).collect(),
            edits_allowed: false,
            can_keep: true,
            skills,
            project,
        }
    }

    /// A worktree on a branch from before the file was added still obeys the main one's.
    fn team_rules(&self, project: &Project, confines: bool) -> Option<TeamRules> {
        let (main, tree) = project.main().zip(project.tree())?;
        let read = |tree| TeamFile::read(&self.paths, main, tree);
        let file = read(tree).or_else(|| (tree != main).then(|| read(main))?)?;
        Some(if confines { file.for_sandbox(&self.paths) } else { file.into() })
    }

    pub(crate) fn facts<'a>(&'a self, scene: &'a Situation) -> Facts<'a> {
        Facts {
            disk: &scene.disk,
            home: self.paths.home(),
            roots: scene.project.roots(),
            own: &self.own,
            agents: &scene.agents,
            skills: &scene.skills,
            team: scene.team.as_ref(),
            env_names: &scene.env_names,
            bindings: &scene.bindings,
            edits_allowed: scene.edits_allowed,
            can_keep: scene.can_keep,
            platform: self.paths.platform(),
        }
    }

    /// Leaves an Ask open even if the caller is unattended: a session approval or the classifier may
    /// still answer it.
    pub(crate) fn decide(&self, policy: &Policy, request: &Request, scene: &Situation) -> Decision {
        let attended = request.unattended.then(|| Request { unattended: false, ..request.clone() });
        let request = attended.as_ref().unwrap_or(request);
        catch_unwind(AssertUnwindSafe(|| decide(policy, request, &self.facts(scene))))
            .unwrap_or_else(|_| Decision::invalid("Sayso failed while it judged this call"))
    }
}

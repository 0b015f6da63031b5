//! Decides a request: cuts it into acts, has each judged, and lets the strictest verdict win.

use std::cell::Cell;

use crate::act::{Act, Effect};
use crate::boundary::Boundary;
use crate::desktop::Cut;
use crate::explain::{self, Judged};
use crate::judge::{Judge, Leaving};
use crate::path::Resolver;
use crate::reason::{Reason, RuleAt};
use crate::stake::{self, Losses};
use crate::survey::{Findings, Survey};
use crate::{
    Action, Asking, Decision, Facts, PartKind, Request, Rule, RuleError, RuleSet, RuleSource, SandboxUse,
    Settings, TeamRules, Tool, Verdict, call, neighbours, permit, skill, suggest, sweep,
};

/// As the first line of a command, asks to run it outside the sandbox.
pub const OUTSIDE_MARK: &str = "# sayso: outside the sandbox";

/// Settings, checked and ready to decide with.
#[derive(Debug)]
pub struct Policy {
    pub(crate) settings: Settings,
    pub(crate) rules: RuleSet,
    /// Where a desktop is or was linked: this machine's own rules. They only tighten.
    pub(crate) limits: Option<(RuleSet, RuleSource)>,
    pub(crate) cut: Option<Box<Cut>>,
    /// Why the person's own settings are not these.
    pub(crate) problem: Option<String>,
}

impl Policy {
    pub fn new(settings: Settings) -> Result<Self, RuleError> {
        Ok(Self { rules: RuleSet::new(&settings.rules)?, settings, limits: None, cut: None, problem: None })
    }

    /// The same policy with another list of rules.
    pub fn with_rules(&self, rules: Vec<Rule>) -> Result<Self, RuleError> {
        let mut policy = Self::new(Settings { rules, ..self.settings.clone() })?;
        if let Some(cut) = &self.cut {
            let linked = cut.linked.with_rules(policy.settings.rules.clone())?;
            policy.cut = Some(Box::new(Cut { lapsed: cut.lapsed.clone(), linked }));
        }
        match &self.limits {
            Some((limits, source)) => policy.limited_by(limits.rules(), *source),
            None => Ok(policy),
        }
    }

    /// For when the settings cannot be read: every call asks, and gives `problem` as the reason.
    #[must_use]
    pub fn asking_everything(problem: String) -> Self {
        Self {
            settings: Settings::default(),
            rules: RuleSet::default(),
            limits: None,
            cut: None,
            problem: Some(problem),
        }
    }

    #[must_use]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    #[must_use]
    pub fn rules(&self) -> &RuleSet {
        &self.rules
    }

    /// For each rule, the index of a later one that matches all that it does.
    #[must_use]
    pub fn shadows(&self) -> Vec<Option<usize>> {
        self.rules.shadows()
    }
}

/// What Sayso says to `request`. It cannot fail: a request that cannot be judged is denied, and whatever
/// cannot be understood asks.
pub fn decide(policy: &Policy, request: &Request, facts: &Facts) -> Decision {
    let by = |policy| judge(policy, request, facts).unwrap_or_else(|problem| Decision::invalid(&problem));
    let decision = by(policy);
    // A stricter switch is not stricter for every call: some run unasked only in the sandbox.
    let while_linked = policy.cut.as_ref().map(|cut| by(&cut.linked));
    let decision = while_linked.filter(|linked| linked.is_stricter_than(&decision)).unwrap_or(decision);
    if request.unattended { decision.without_a_person(policy.settings.unattended) } else { decision }
}

fn judge(policy: &Policy, request: &Request, facts: &Facts) -> Result<Decision, String> {
    let paths = Resolver::new(facts);
    let is_confined = policy.settings.sandbox.enabled
        && request.tool.kind() == Tool::Bash
        && request.sandbox == SandboxUse::Inside;
    let boundary = Boundary::new(&paths, &policy.settings.allowed_outside_paths, is_confined);
    let cwd = request
        .cwd
        .is_absolute()
        .then(|| paths.real(&request.cwd))
        .ok_or("`cwd` must be an absolute path")?;
    let cwd = cwd.ok_or("Sayso may not look into the folder that the call is in")?;
    let agent_rules =
        RuleSet::new(&request.agent_rules).map_err(|error| format!("the agent's own {error}"))?;
    let survey = |line: &str| {
        let team = facts.team.and_then(|team| team.rules.as_ref().ok());
        let limits = policy.limits.as_ref().map(|(limits, _)| limits);
        let rules: Vec<&RuleSet> =
            [&policy.rules, &agent_rules].into_iter().chain(team).chain(limits).collect();
        Survey::new(&policy.settings, &rules, &paths, &boundary, &cwd)
            .read(line)
            .map_err(|limit| limit.to_string())
    };
    let action = request.action().map_err(|invalid| invalid.to_string())?;
    let Findings { mut acts, scripts, detaches } = match action {
        Action::Shell { line } => survey(line)?,
        _ => Findings { acts: call::acts(&action, &cwd, &paths)?, scripts: Vec::new(), detaches: false },
    };
    if let Action::Unknown { args, .. } = action
        && let Some(line) = call::lines_in(args)
    {
        acts.extend(survey(&line)?.acts.into_iter().filter_map(Act::handed_to_a_tool));
    }
    let judge = Judge {
        settings: &policy.settings,
        rules: &policy.rules,
        agent_rules: &agent_rules,
        limits: policy.limits.as_ref(),
        lapsed: policy.cut.as_ref().map(|cut| cut.lapsed.as_slice()),
        trial: None,
        request,
        tool: request.tool.kind(),
        facts,
        paths: &paths,
        boundary: &boundary,
        commands: &acts.iter().filter_map(Act::command).map(|run| (run.id, run)).collect(),
        neighbours: &neighbours::reached_by(&acts, &paths),
        walk_budget: Cell::new(sweep::MAX_NAMES),
        leaving: &Leaving::default(),
        losses: &Losses::default(),
    };
    let judge = Judge { leaving: &judge.find_leaving(&acts), losses: &Losses::of(&acts, &judge), ..judge };
    let mut judged = whole_call(policy, &judge);
    let is_whole = judged.is_empty();
    judged.extend(acts.iter().filter_map(|act| Some(explain::act(act, judge.reason(act)?, &judge))));
    if judge.leaves_agents_sandbox() && judged.iter().any(|judged| judged.part.verdict == Verdict::Ask) {
        judged.insert(0, leaving_agents_sandbox(request));
    }
    let mut decision = explain::conclude(&judged);
    decision.scripts = scripts;
    decision.confined = judge.confines();
    decision.stake = stake::of(&acts, detaches, &judge);
    let may_run = decision.confined && decision.verdict != Verdict::Deny;
    decision.permit = may_run.then(|| Box::new(permit::draft(&acts, &judged, &judge)));
    let asking = judged.iter().filter(|judged| judged.part.verdict == Verdict::Ask);
    if decision.verdict == Verdict::Ask {
        let each = asking.clone().map(|judged| Asking::of(judged.act, &judged.reason, &judge));
        decision.asking = each.min().unwrap_or_default();
    }
    if decision.verdict == Verdict::Ask && is_whole {
        offer(
            &mut decision,
            &asking.filter_map(|judged| Some((judged.act?, &judged.reason))).collect::<Vec<_>>(),
            &judge,
        );
    }
    Ok(decision)
}

/// The parts that belong to no one act.
fn whole_call<'a>(policy: &Policy, judge: &Judge) -> Vec<Judged<'a>> {
    let Judge { request, facts, tool, .. } = *judge;
    let mut parts = Vec::new();
    let mut add =
        |summary: &str, reason| parts.push(explain::whole(PartKind::Tool, &request.tool, summary, reason));
    if let Some(refusal) = skill::refusal(facts.skills, request) {
        add(&format!("Uses the tool {}", request.tool), Reason::Skill(refusal));
    }
    if let Some(rule) = request.agent_match.clone().filter(|rule| rule.action != Verdict::Allow) {
        let summary = if tool.is_shell() {
            "Runs this line".to_owned()
        } else {
            format!("Uses the tool {}", request.tool)
        };
        add(&summary, Reason::Rule(Box::new(RuleAt { source: RuleSource::Agent, index: 0, rule })));
    }
    let team_problem = facts.team.and_then(|team| team.rules.as_ref().err());
    let team_problem =
        team_problem.or_else(|| judge.neighbours.iter().find_map(|other| other.rules.as_ref().err()));
    for (what, problem) in [("settings", policy.problem.as_ref()), ("project's rules", team_problem)] {
        if let Some(problem) = problem.filter(|_| tool != Tool::Bookkeeping) {
            add(
                &format!("The {what} cannot be read, so everything asks"),
                Reason::RulesUnreadable(problem.clone()),
            );
        }
    }
    if let Some(TeamRules { rules: Err(problem), last_good: None, .. }) =
        facts.team.filter(|_| judge.confines())
    {
        add("The project's rules cannot be read", Reason::NoRulesToConfineBy(problem.clone()));
    }
    if judge.asks_to_leave() {
        add("Runs outside the sandbox", Reason::LeavesSandbox);
    } else if request.sandbox == SandboxUse::Unable && tool.is_shell() && policy.settings.sandbox.enabled {
        add("Would run unconfined", Reason::CannotConfine);
    }
    // It would be in no sandbox at all, although the person wants one.
    if request.sandbox == SandboxUse::OutsideAgents && policy.settings.sandbox.enabled {
        parts.push(leaving_agents_sandbox(request));
    }
    parts
}

fn leaving_agents_sandbox<'a>(request: &Request) -> Judged<'a> {
    explain::whole(
        PartKind::Tool,
        &request.tool,
        "Runs outside the agent's own sandbox",
        Reason::LeavesSandbox,
    )
}

impl Decision {
    /// The Deny for a request that cannot be judged.
    pub fn invalid(problem: &str) -> Self {
        let reason = Reason::Invalid(problem.to_owned());
        explain::conclude(&[explain::whole(PartKind::Unreadable, "", "Cannot be judged", reason)])
    }
}

/// Works out which answers an Ask can have.
fn offer(decision: &mut Decision, asking: &[(&Act, &Reason)], judge: &Judge) {
    let is_shell = judge.tool.is_shell();
    let repeats = |(act, reason): &(&Act, &Reason)| {
        reason.is_routine()
            && match &act.effect {
                Effect::Command(run) => !run.varies,
                Effect::File(file) => file.real().is_some() && (is_shell || !file.access.changes()),
                Effect::Host(host) => (is_shell || judge.tool == Tool::Connect) && host.address.is_some(),
                Effect::Unreadable { .. } => false,
                Effect::Tool => judge.tool != Tool::LspEdit,
                Effect::Nothing => true,
            }
    };
    let at_fallback = !judge.leaves_agents_sandbox()
        && asking.iter().all(|(_, reason)| matches!(reason, Reason::NothingAllows(_)));
    let is_edit = |(act, _): &(&Act, &Reason)| matches!(&act.effect, Effect::File(file) if file.is_edit() && file.real().is_some_and(|real| judge.boundary.in_project(real)));
    decision.cacheable = asking.iter().all(repeats);
    decision.classifiable = is_shell && at_fallback;
    decision.offers_edits = at_fallback && asking.iter().all(is_edit);
    decision.choices = suggest::choices(asking, judge);
    decision.always = decision.choices.first().map(|choice| choice.rules.clone()).unwrap_or_default();
}

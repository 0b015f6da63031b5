//! Decides a request: cuts it into acts, has each judged, and lets the strictest verdict win.

use std::cell::Cell;
use std::collections::HashSet;

use crate::act::{Access, Act, By, Deed, Place};
use crate::boundary::Boundary;
use crate::judge::{Judge, Ruling};
use crate::path::Resolver;
use crate::survey::Survey;
use crate::{
    Cause, Decision, Facts, Part, PartKind, Request, RuleError, RuleSet, SandboxUse, Script, Settings, Tool,
    Verdict, call, skill, suggest, sweep,
};

/// As the first line of a command, asks to run it outside the sandbox.
pub const OUTSIDE_MARK: &str = "# sayso: outside the sandbox";
/// How many reasons a decision lists before it counts the rest.
const MOST_REASONS: usize = 12;

/// Settings, checked and ready to decide with.
#[derive(Debug)]
pub struct Policy {
    settings: Settings,
    rules: RuleSet,
    /// Why the person's own settings are not these.
    problem: Option<String>,
}

impl Policy {
    pub fn new(settings: Settings) -> Result<Self, RuleError> {
        Ok(Self { rules: RuleSet::new(&settings.rules)?, settings, problem: None })
    }

    /// For when the settings cannot be read: every call asks, and gives `problem` as the reason.
    #[must_use]
    pub fn asking_everything(problem: String) -> Self {
        Self { settings: Settings::default(), rules: RuleSet::default(), problem: Some(problem) }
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

pub fn decide(policy: &Policy, request: &Request, facts: &Facts) -> Decision {
    let decision = judge(policy, request, facts).unwrap_or_else(|problem| Decision::invalid(&problem));
    if request.unattended { decision.without_a_person(policy.settings.unattended) } else { decision }
}

fn judge(policy: &Policy, request: &Request, facts: &Facts) -> Result<Decision, String> {
    let paths = Resolver::new(facts);
    let boundary = Boundary::new(&paths, &policy.settings.allowed_outside_paths);
    let cwd = request
        .cwd
        .is_absolute()
        .then(|| paths.real(&request.cwd))
        .flatten()
        .ok_or("`cwd` must be an absolute path")?;
    let agent_rules =
        RuleSet::new(&request.agent_rules).map_err(|error| format!("the agent's own {error}"))?;
    let tool = Tool::named(&request.tool);
    let (acts, scripts) = if tool.is_shell() {
        let team = facts.team.and_then(|team| team.rules.as_ref().ok());
        let rules: Vec<&RuleSet> = [&policy.rules, &agent_rules].into_iter().chain(team).collect();
        shell_acts(Survey::new(&policy.settings, &rules, &paths, &boundary, &cwd), request)?
    } else if request.tool.trim().is_empty() {
        return Err("the request names no tool".to_owned());
    } else {
        (call::acts(request, tool, &cwd, &paths)?, Vec::new())
    };
    let judge = Judge {
        settings: &policy.settings,
        rules: &policy.rules,
        agent_rules: &agent_rules,
        trial: None,
        request,
        tool,
        facts,
        paths: &paths,
        boundary: &boundary,
        acts: &acts,
        walk_budget: Cell::new(sweep::MOST_NAMES),
    };
    let judged: Vec<(&Act, Part)> = acts.iter().filter_map(|act| Some((act, judge.part(act)?))).collect();
    let whole = whole_call(policy, &judge);
    let mut decision = conclude(whole.iter().chain(judged.iter().map(|(_, part)| part)).cloned().collect());
    decision.scripts = scripts;
    decision.confined = judge.confines();
    if decision.verdict == Verdict::Ask && whole.is_empty() {
        let asking: Vec<&(&Act, Part)> =
            judged.iter().filter(|(_, part)| part.verdict == Verdict::Ask).collect();
        offer(&mut decision, &asking, &judge);
    }
    Ok(decision)
}

fn shell_acts(mut survey: Survey, request: &Request) -> Result<(Vec<Act>, Vec<Script>), String> {
    let line =
        request.command.as_deref().ok_or_else(|| format!("a {} request needs a `command`", request.tool))?;
    if line.contains('\0') {
        return Err("the command has a NUL character".to_owned());
    }
    survey.read(line).map_err(|limit| limit.to_string())?;
    if !survey.acts.iter().any(|act| matches!(act.deed, Deed::Run(_)) && !act.hearsay) {
        survey.acts.push(Act { span: None, hearsay: false, deed: Deed::Use });
    }
    Ok((survey.acts, survey.scripts))
}

/// The parts that belong to no one act.
fn whole_call(policy: &Policy, judge: &Judge) -> Vec<Part> {
    let Judge { request, facts, tool, .. } = *judge;
    let mut parts = Vec::new();
    let mut add = |summary: &str, verdict, cause, reason: &str| {
        parts.push(Ruling::new(verdict, cause, reason).part(PartKind::Tool, &request.tool, summary, None));
    };
    if let Some(reason) = skill::refusal(facts.skills, request, tool) {
        add(&format!("Uses the tool {}", request.tool), Verdict::Deny, Cause::Skill, &reason);
    }
    let team_problem = facts.team.and_then(|team| team.rules.as_ref().err());
    for (what, problem) in [("settings", policy.problem.as_ref()), ("project's rules", team_problem)] {
        if let Some(problem) = problem.filter(|_| tool != Tool::Bookkeeping) {
            add(
                &format!("The {what} cannot be read, so everything asks"),
                Verdict::Ask,
                Cause::Doubt,
                problem,
            );
        }
    }
    let leaving = "Leaving a sandbox always needs approval";
    if judge.asks_to_leave() {
        add("Runs outside the sandbox", Verdict::Ask, Cause::LeavesSandbox, leaving);
    } else if request.sandbox == SandboxUse::Unable && tool.is_shell() && policy.settings.sandbox.enabled {
        add(
            "Would run unconfined",
            Verdict::Deny,
            Cause::LeavesSandbox,
            "The sandbox is on, and cannot be put around it",
        );
    }
    if request.sandbox == SandboxUse::OutsideAgents {
        add("Runs outside the agent's own sandbox", Verdict::Ask, Cause::LeavesSandbox, leaving);
    }
    parts
}

impl Decision {
    /// The Deny for a request that cannot be judged.
    pub fn invalid(problem: &str) -> Self {
        conclude(vec![Ruling::new(Verdict::Deny, Cause::Invalid, problem).part(
            PartKind::Unreadable,
            "",
            "Cannot be judged",
            None,
        )])
    }
}

fn conclude(mut parts: Vec<Part>) -> Decision {
    let mut seen = HashSet::new();
    parts.retain(|part| seen.insert((part.span, part.text.clone(), part.summary.clone(), part.verdict)));
    let verdict = parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::Ask);
    let mut told = HashSet::new();
    let mut deciding: Vec<&Part> = parts.iter().filter(|part| part.verdict == verdict).collect();
    deciding.dedup_by(|inner, runner| repeats(inner, runner));
    let sentences = deciding.iter().map(|part| format!("{}: {}", part.summary, lower_first(&part.reason)));
    let mut reasons: Vec<String> = sentences.filter(|sentence| told.insert(sentence.clone())).collect();
    if let Some(more) = reasons.len().checked_sub(MOST_REASONS).filter(|more| *more > 1) {
        reasons.truncate(MOST_REASONS);
        reasons.push(format!("And {more} more"));
    }
    Decision {
        verdict,
        reasons,
        cacheable: false,
        always: Vec::new(),
        choices: Vec::new(),
        parts,
        scripts: Vec::new(),
        confined: false,
        classifiable: false,
        offers_edits: false,
    }
}

/// Whether a part only says again what the runner around it has: "Runs `pytest`" after "Runs `uv run pytest`".
fn repeats(inner: &Part, runner: &Part) -> bool {
    let named = inner.summary.strip_prefix("Runs `");
    inner.span == runner.span
        && inner.reason == runner.reason
        && named.is_some_and(|named| runner.summary.ends_with(named))
}

/// A reason as the second half of a sentence. Names and rules' own wording keep their capital.
fn lower_first(reason: &str) -> String {
    match reason.split_once(' ') {
        Some((first @ ("It" | "No" | "The" | "Its"), rest)) => format!("{} {rest}", first.to_lowercase()),
        _ => reason.to_owned(),
    }
}

/// Works out which answers an Ask can have.
fn offer(decision: &mut Decision, asking: &[&(&Act, Part)], judge: &Judge) {
    let is_shell = judge.tool.is_shell();
    let repeats = |(act, part): &&(&Act, Part)| {
        matches!(part.cause, Cause::Boundary | Cause::Fallback)
            && match &act.deed {
                Deed::Run(run) => !run.varies,
                Deed::Touch(touch) => {
                    matches!(touch.place, Place::At { .. }) && (is_shell || !touch.access.changes())
                }
                Deed::Visit(visit) => is_shell && visit.address.is_some(),
                Deed::Unreadable { .. } => false,
                Deed::Use => judge.tool != Tool::LspEdit,
            }
    };
    let at_fallback =
        asking.iter().all(|(_, part)| part.cause == Cause::Fallback && part.kind != PartKind::Unreadable);
    let is_edit = |(act, _): &&(&Act, Part)| {
        matches!(&act.deed, Deed::Touch(touch) if touch.by == By::Tool && touch.sweep.is_none()
            && matches!(touch.access, Access::Write | Access::Delete)
            && matches!(&touch.place, Place::At { real, .. } if judge.boundary.in_project(real)))
    };
    decision.cacheable = asking.iter().all(repeats);
    decision.classifiable = is_shell && at_fallback;
    decision.offers_edits = at_fallback && asking.iter().all(is_edit);
    decision.choices = suggest::choices(asking, judge);
    decision.always = decision.choices.first().map(|choice| choice.rules.clone()).unwrap_or_default();
}

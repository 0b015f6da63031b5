//! What holds on a machine that a desktop has linked: while the link is up, and once it is cut.

use crate::{
    Decision, Policy, Rule, RuleError, RuleSet, RuleSource, SandboxSettings, Settings, Unattended, Verdict,
};

/// What a policy knows while its link is cut.
#[derive(Debug)]
pub(crate) struct Cut {
    /// The desktop's Allow rules that this machine does not have too. They only make exceptions to other rules.
    pub lapsed: Vec<Rule>,
    /// No decision is looser than this policy's.
    pub linked: Policy,
}

impl Decision {
    /// Whether it takes more to let the call run. The classifier or the agent's own mode answers some Asks.
    pub(crate) fn is_stricter_than(&self, other: &Self) -> bool {
        let both_ask = (self.verdict, other.verdict) == (Verdict::Ask, Verdict::Ask);
        self.verdict > other.verdict
            || (both_ask && (self.asking < other.asking || (other.classifiable && !self.classifiable)))
    }
}

impl Policy {
    /// The desktop's settings and rules, tightened by this machine's own rules.
    pub fn linked(&self, desktop: &Settings) -> Result<Self, RuleError> {
        let own = &self.settings;
        let settings = Settings {
            // These name the folders and the servers of one machine.
            projects: own.projects.clone(),
            classifier: own.classifier.clone(),
            enable_llm_classifier: own.enable_llm_classifier && desktop.enable_llm_classifier,
            ..desktop.clone()
        };
        let policy = Self::new(settings)?.limited_by(&own.rules, RuleSource::Machine)?;
        Ok(policy.doubted(self.problem.clone()))
    }

    /// What held while linked, tightened: only what both machines allow is allowed, and of each switch the
    /// stricter side holds. So an agent gains nothing by cutting the link.
    pub fn cut_off(&self, desktop: &Settings) -> Result<Self, RuleError> {
        let (own, linked) = (&self.settings, self.linked(desktop)?);
        let listing = [own, desktop].into_iter().filter(|side| side.only_listed_programs);
        let settings = Settings {
            mode: own.mode.max(desktop.mode),
            confirm_commands: own.confirm_commands || desktop.confirm_commands,
            auto_approve_reads: own.auto_approve_reads && desktop.auto_approve_reads,
            presets: shared(&own.presets, &desktop.presets),
            allowed_outside_paths: shared(&own.allowed_outside_paths, &desktop.allowed_outside_paths),
            follow_agent_modes: shared(&own.follow_agent_modes, &desktop.follow_agent_modes),
            only_listed_programs: own.only_listed_programs || desktop.only_listed_programs,
            listed_programs: (listing.map(|side| side.listed_programs.clone()))
                .reduce(|one, other| shared(&one, &other))
                .unwrap_or_default(),
            read_only_commands: shared(&own.read_only_commands, &desktop.read_only_commands),
            // Nobody is there only because of the cut.
            unattended: Unattended::Deny,
            sandbox: SandboxSettings {
                enabled: own.sandbox.enabled || desktop.sandbox.enabled,
                auto_allow: own.sandbox.auto_allow && desktop.sandbox.enabled && desktop.sandbox.auto_allow,
                network: own.sandbox.network.min(desktop.sandbox.network),
            },
            ..linked.settings.clone()
        };
        let has_lapsed = |rule: &&Rule| rule.action == Verdict::Allow && !own.rules.contains(rule);
        let lapsed = desktop.rules.iter().filter(has_lapsed).cloned().collect();
        let policy = Self::new(settings)?.limited_by(&own.rules, RuleSource::Machine)?;
        Ok(Self { cut: Some(Box::new(Cut { lapsed, linked })), ..policy }.doubted(self.problem.clone()))
    }

    /// With a `problem`, whatever no rule denies asks.
    #[must_use]
    pub fn doubted(self, problem: Option<String>) -> Self {
        Self { problem: self.problem.or(problem), ..self }
    }

    pub(crate) fn limited_by(self, rules: &[Rule], source: RuleSource) -> Result<Self, RuleError> {
        Ok(Self { limits: Some((RuleSet::new(rules)?, source)), ..self })
    }
}

fn shared<T: Clone + PartialEq>(one: &[T], other: &[T]) -> Vec<T> {
    one.iter().filter(|item| other.contains(item)).cloned().collect()
}

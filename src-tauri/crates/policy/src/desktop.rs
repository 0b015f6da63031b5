//! What holds on a machine that a desktop has linked: while the link is up, and once it is cut.

use crate::{Policy, Rule, RuleError, RuleSet, RuleSource, SandboxSettings, Settings, Unattended};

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

    /// This machine's own rules, tightened by those that the desktop last sent. Of each switch the stricter
    /// side holds, or an agent could gain by cutting the link.
    pub fn cut_off(&self, desktop: &Settings) -> Result<Self, RuleError> {
        let own = &self.settings;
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
            // A Deny sees through a wrapper only if that is known.
            wrappers: [own.wrappers.as_slice(), &desktop.wrappers].concat(),
            unattended: if desktop.unattended == Unattended::Deny {
                Unattended::Deny
            } else {
                own.unattended
            },
            enable_llm_classifier: own.enable_llm_classifier && desktop.enable_llm_classifier,
            sandbox: SandboxSettings {
                enabled: own.sandbox.enabled || desktop.sandbox.enabled,
                auto_allow: own.sandbox.auto_allow && desktop.sandbox.enabled && desktop.sandbox.auto_allow,
                network: own.sandbox.network.min(desktop.sandbox.network),
            },
            // Shorter limits would drop what was kept under the desktop's.
            undo: desktop.undo.clone(),
            ..own.clone()
        };
        let policy = Self::new(settings)?.limited_by(&desktop.rules, RuleSource::Desktop)?;
        Ok(policy.doubted(self.problem.clone()))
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

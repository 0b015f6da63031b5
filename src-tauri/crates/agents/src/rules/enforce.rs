//! Puts an agent's own rules on one request, for the gate to enforce.

use sayso_policy::{Request, Rule, RuleKind, Tool, Verdict, redact};
use serde_json::{Map, Value};

use super::matcher::{Finding, Subject};
use super::{OwnRules, RuleScope, Skipped, literal_path};

/// Why a command cannot be rewritten, and what the person can do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hindrance {
    pub cause: String,
    pub fix: String,
}

/// Why a call must stay as it is.
pub(crate) struct Obstacle {
    pub(crate) hindrance: Hindrance,
    /// The agent must also check it by itself.
    pub(crate) defers: bool,
}

impl OwnRules {
    pub(crate) fn enforce(&self, request: &mut Request, input: &Map<String, Value>) -> Option<Obstacle> {
        let is_shell = request.tool.kind() == Tool::Bash;
        request.agent_rules = self.translated();
        request.agent_rules.retain(|rule| !(is_shell && self.not_for_commands.contains(&rule.kind)));
        let doubt = match self.find(request, input) {
            Some(Finding::Match { action, rule, reason }) => {
                let kind = if is_shell { RuleKind::Command } else { RuleKind::Tool };
                let reason = reason.map(|reason| redact(&reason).into());
                request.agent_match = Some(Rule { reason, ..Rule::new(action, kind, redact(&rule)) });
                if action == Verdict::Deny {
                    return None;
                }
                None
            }
            Some(Finding::Doubt(doubt)) => Some(doubt),
            None => None,
        };
        let Some(Skipped { rule, reason }) = doubt.as_ref().or_else(|| self.doubt_about(request)) else {
            return self.against_wrapper(request, input).filter(|_| is_shell);
        };
        let cause = format!("that would hide it from the agent's own rule `{rule}` ({reason})");
        let fix = "correct that rule, or replace it with one in Sayso".to_owned();
        Some(Obstacle { hindrance: Hindrance { cause, fix }, defers: true })
    }

    fn find(&self, request: &Request, input: &Map<String, Value>) -> Option<Finding> {
        if self.matchers.is_empty() {
            return None;
        }
        let subject = Subject::new(request, input)?;
        Finding::strictest(self.matchers.iter().filter_map(|matcher| matcher(&subject)))
    }

    /// A list of allowed commands that denies all others would deny the rewritten line.
    fn against_wrapper(&self, request: &Request, input: &Map<String, Value>) -> Option<Obstacle> {
        let wrapper = self.wrapper.as_ref()?;
        let line = format!("{wrapper} 0 -- {}", shell_words::quote(request.command.as_ref()?));
        let mut input = input.clone();
        input.insert("command".to_owned(), line.as_str().into());
        let found = self.find(&Request::bash(line, &request.cwd), &input);
        let Some(Finding::Match { action: Verdict::Deny, rule, .. }) = found else { return None };
        let cause = format!("the agent's own rule `{}` would deny the rewritten line", redact(&rule));
        let fix = format!("allow commands that start with `{wrapper}` in the agent's rules");
        Some(Obstacle { hindrance: Hindrance { cause, fix }, defers: false })
    }

    fn doubt_about(&self, request: &Request) -> Option<&Skipped> {
        let applies = |reach: &RuleScope| match reach {
            RuleScope::Nothing => false,
            RuleScope::Mentions(text) => [&request.command, &request.path, &request.url]
                .into_iter()
                .flatten()
                .chain(request.edits.iter().map(|edit| &edit.path))
                .any(|said| said.replace(['\'', '"', '\\'], "").contains(text.as_str())),
            RuleScope::Tool(name) => request.tool.contains(name),
            RuleScope::Everything => true,
        };
        self.skipped.iter().find(|(_, reach)| applies(reach)).map(|(skipped, _)| skipped)
    }

    /// The rules for `Request::agent_rules`.
    fn translated(&self) -> Vec<Rule> {
        let mut enforced = Vec::new();
        for rule in self.rules.iter().skip_while(|rule| rule.action == Verdict::Allow) {
            // The agent reads a relative path from where it was started, which may be below the project.
            let relative = matches!(rule.kind, RuleKind::Read | RuleKind::Write)
                && !["/", "~", "**"].iter().any(|start| rule.pattern.starts_with(start));
            if let Some(start) =
                rule.project.as_ref().filter(|start| relative && !start.join(".git").exists())
            {
                let pattern = format!("{}/{}", literal_path(start), rule.pattern);
                enforced.push(Rule { pattern, project: None, ..rule.clone() });
            }
            enforced.push(Rule { project: None, ..rule.clone() });
        }
        enforced
    }
}

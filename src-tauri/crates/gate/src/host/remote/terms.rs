//! What a linked machine is told of the desktop's settings: no secret, and nothing of other projects.

use sayso_policy::secret::MARK;
use sayso_policy::{ClassifierSettings, Rule, RuleKind, Settings, Verdict, redact};
use sayso_store::{EnvStore, Loaded, Paths, Terms};

pub(super) fn for_machine(paths: &Paths, loaded: &Loaded, machine: &str) -> Terms {
    let own = loaded.policy.settings();
    let scrubbed = EnvStore::new(paths).scrub_rules(&own.rules);
    let rules = own.rules.iter().zip(scrubbed).map(|(rule, scrubbed)| as_sent(rule, scrubbed, machine));
    let plain = |lines: &[String]| lines.iter().filter(|line| redact(line) == **line).cloned().collect();
    let settings = Settings {
        rules: rules.map(|rule| rule.unwrap_or_else(withheld)).collect(),
        wrappers: plain(&own.wrappers),
        read_only_commands: plain(&own.read_only_commands),
        projects: Vec::new(),
        classifier: ClassifierSettings::default(),
        ..own.clone()
    };
    Terms { settings, is_broken: loaded.asks_everything }
}

fn as_sent(rule: &Rule, mut sent: Rule, machine: &str) -> Option<Rule> {
    if sent != *rule {
        if rule.action == Verdict::Allow {
            return None;
        }
        // Without its secret, a Deny or an Ask holds for any value.
        sent.pattern = sent.pattern.replace(MARK, "*");
        sent.args.retain(|name, value| rule.args.get(name) == Some(value));
        sent.exact = false;
    }
    sent.reason = rule.reason.as_deref().map(|reason| redact(reason).into_owned());
    if rule.project.is_some() {
        sent.project = Some(rule.far_project().filter(|(name, _)| *name == machine)?.1.to_owned());
    }
    Some(sent)
}

/// It holds nowhere, and keeps a rule's place, so that "rule 4" is the same rule on both machines.
fn withheld() -> Rule {
    Rule { project: Some("/dev/null".into()), ..Rule::new(Verdict::Allow, RuleKind::Tool, "withheld") }
}

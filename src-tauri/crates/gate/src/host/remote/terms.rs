//! What a linked machine is told of the desktop's settings: no secret, and nothing of other projects.
//!
//! While the keyring is locked, each word that could be an env var's value counts as one. What is sent in the place
//! of a rule is never looser than the rule.

use sayso_policy::secret::{MARK, Outline, Scrubber, UNSURE_MARK};
use sayso_policy::{ClassifierSettings, Request, Rule, RuleKind, RuleSet, Settings, Verdict, redact};
use sayso_store::{EnvStore, Loaded, Paths, PossibleSecrets, Terms};
use serde_json::Value;

/// The terms, and whether an open keyring could let more be sent.
pub(super) fn for_machine(paths: &Paths, loaded: &Loaded, machine: &str) -> (Terms, bool) {
    let own = loaded.policy.settings();
    let args = |rule: &Rule| Value::from(rule.args.clone()).to_string();
    let of_rules = own
        .rules
        .iter()
        .flat_map(|rule| [rule.pattern.clone(), args(rule)].into_iter().chain(rule.reason.clone()));
    let lists = own.wrappers.iter().chain(&own.read_only_commands).chain(&own.allowed_outside_paths);
    let secrets =
        Secrets::new(EnvStore::new(paths).possible_in(&of_rules.chain(lists.cloned()).collect::<Vec<_>>()));
    let settings = secrets.left_out_of(own, machine);
    (Terms { settings, is_broken: loaded.asks_everything }, secrets.unsure.is_unsure())
}

struct Secrets {
    possible: PossibleSecrets,
    known: Scrubber,
    unsure: Scrubber,
}

impl Secrets {
    fn new(possible: PossibleSecrets) -> Self {
        let known = Scrubber::for_request(&Request::default(), &possible.values);
        Self { known, unsure: Scrubber::unsure(&Request::default(), possible.outlines.clone()), possible }
    }

    fn left_out_of(&self, own: &Settings, machine: &str) -> Settings {
        let mut rules = Vec::new();
        for rule in &own.rules {
            rules.push(self.as_sent(rule, &rules, machine).unwrap_or_else(withheld));
        }
        let plain =
            |lines: &[String]| lines.iter().filter(|line| self.text(line) == **line).cloned().collect();
        Settings {
            rules,
            wrappers: plain(&own.wrappers),
            read_only_commands: plain(&own.read_only_commands),
            allowed_outside_paths: plain(&own.allowed_outside_paths),
            projects: Vec::new(),
            classifier: ClassifierSettings::default(),
            ..own.clone()
        }
    }

    fn text(&self, text: &str) -> String {
        self.unsure.text(&redact(&self.known.text(text))).into_owned()
    }

    fn could_hold_one(&self, text: &str) -> bool {
        !Outline::stretches_in(&self.possible.outlines, text).is_empty()
    }

    fn as_sent(&self, rule: &Rule, earlier: &[Rule], machine: &str) -> Option<Rule> {
        let mut sent = Scrubber::for_rule(rule, &self.possible.values).rule(rule);
        sent.pattern = self.widened(rule.kind, &sent.pattern);
        sent.args = self.unsure.rule(&sent).args;
        if sent != *rule {
            if rule.action == Verdict::Allow {
                return None;
            }
            // Without its secret, a Deny or an Ask holds for any value.
            sent.args.retain(|name, value| rule.args.get(name) == Some(value));
            sent.exact = false;
            if RuleSet::new(std::slice::from_ref(&sent)).is_err() {
                let is_path = matches!(rule.kind, RuleKind::Read | RuleKind::Write);
                sent.pattern = if is_path { "/**" } else { "*" }.to_owned();
            }
            // The last rule that matches wins, so a wider Ask would take ground from a Deny.
            if earlier.iter().any(|before| before.action == Verdict::Deny && may_overlap(before, &sent)) {
                sent.action = Verdict::Deny;
            }
        }
        sent.reason = rule.reason.as_deref().map(|reason| self.text(reason));
        if rule.project.is_some() {
            sent.project = Some(rule.far_project().filter(|(name, _)| *name == machine)?.1.to_owned());
        }
        Some(sent)
    }

    /// `pattern`, which has a mark for each known secret, with a wildcard for each secret that it may hold.
    fn widened(&self, kind: RuleKind, pattern: &str) -> String {
        match kind {
            RuleKind::Command => self.unsure.text(pattern).replace(UNSURE_MARK, "*").replace(MARK, "*"),
            RuleKind::Tool => pattern.replace(MARK, "*"),
            RuleKind::Domain => {
                let parents = pattern.match_indices('.').filter_map(|(at, _)| pattern.get(at..));
                let mut wider =
                    [pattern.to_owned()].into_iter().chain(parents.map(|parent| format!("*{parent}")));
                wider
                    .find(|host| !host.contains(MARK) && !self.could_hold_one(host))
                    .unwrap_or_else(|| "*".to_owned())
            }
            RuleKind::Read | RuleKind::Write => match pattern.split_once(MARK) {
                // The secret may have been several names.
                Some((before, _)) => {
                    self.widened_path(&format!("{}/**", before.rsplit_once('/').unwrap_or_default().0))
                }
                None => self.widened_path(pattern),
            },
        }
    }

    /// The longest names go first.
    fn widened_path(&self, pattern: &str) -> String {
        let mut names: Vec<&str> = pattern.split('/').collect();
        while self.could_hold_one(&names.join("/")) {
            let named = names.iter_mut().filter(|name| name.contains(char::is_alphanumeric));
            let Some(longest) = named.max_by_key(|name| name.len()) else { break };
            *longest = "*";
        }
        names.join("/")
    }
}

/// Rules for commands that plainly start with different words do not.
fn may_overlap(one: &Rule, other: &Rule) -> bool {
    let [first, second] = [one, other].map(|rule| {
        let word = rule.pattern.split_whitespace().next().filter(|_| rule.kind == RuleKind::Command);
        word.filter(|word| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
    });
    one.kind == other.kind
        && first.zip(second).is_none_or(|(first, second)| first.eq_ignore_ascii_case(second))
}

/// It holds nowhere, and keeps a rule's place, so that "rule 4" is the same rule on both machines.
fn withheld() -> Rule {
    Rule { project: Some("/dev/null".into()), ..Rule::new(Verdict::Allow, RuleKind::Tool, "withheld") }
}

//! Finds the rules that a later rule makes idle, without comparing each with all the others.
//!
//! A rule can match all that another does only if the other spells out each word that it does. So each is filed
//! under the rarest of its words, and compared only with the rules that have that word.

use std::collections::HashMap;

use crate::ruleset::{Pattern, covers};
use crate::{Rule, RuleKind, RuleSet, Tool, Verdict};

/// The runs of letters and digits in `text`, but for any that a wildcard could lengthen, unless `all` are wanted.
fn words(text: &str, all: bool) -> impl Iterator<Item = &str> {
    let runs = text.split(move |c: char| !c.is_ascii_alphanumeric() && (all || !"*?".contains(c)));
    runs.filter(|run| !run.is_empty() && !run.contains(['*', '?']))
}

/// The text that a rule asks of one that it covers, and the text that it has to offer one that covers it.
fn texts(rule: &Rule, pattern: &Pattern) -> (String, String) {
    match pattern {
        Pattern::Command(command) => {
            let line = command.words().join(" ");
            (line.replace("{n}", "*"), line)
        }
        Pattern::Domain(domain) => (domain.subject().join("."), domain.subject().join(".")),
        Pattern::Path(path) => {
            let (base, glob) = path.parts();
            let plain = if glob.contains(['{', '[', '\\']) { "" } else { glob };
            (format!("{base} {plain}"), format!("{base} {glob}"))
        }
        Pattern::Tool => {
            let name = rule.pattern.to_lowercase();
            let usual = Tool::named(&rule.pattern).names().first().copied().unwrap_or_default();
            let has_aliases = Tool::named(name.trim()) != Tool::Other;
            (
                if has_aliases { String::new() } else { name.clone() },
                format!("{name} {}", usual.to_lowercase()),
            )
        }
    }
}

impl RuleSet {
    /// For each rule, the last of the later ones that matches all that it does.
    pub(crate) fn shadows(&self) -> Vec<Option<usize>> {
        let rules = || (0..).map_while(|index| self.get(index));
        let texts: Vec<(RuleKind, (String, String))> =
            rules().map(|(rule, pattern)| (rule.kind, texts(rule, pattern))).collect();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for word in texts.iter().flat_map(|(_, (_, offered))| words(offered, true)) {
            *counts.entry(word).or_default() += 1;
        }
        let mut filed: HashMap<(RuleKind, &str), Vec<usize>> = HashMap::new();
        for (index, (kind, (asked, _))) in texts.iter().enumerate() {
            let rarest = words(asked, false).min_by_key(|word| counts.get(word));
            filed.entry((*kind, rarest.unwrap_or_default())).or_default().push(index);
        }
        let shadow = |(index, (kind, (_, offered))): (usize, &(RuleKind, (String, String)))| {
            let hides = |later: &usize| self.get(*later).zip(self.get(index)).is_some_and(hides);
            let lists = words(offered, true).chain([""]).filter_map(|word| filed.get(&(*kind, word)));
            lists.filter_map(|list| list.iter().rev().copied().take_while(|at| *at > index).find(hides)).max()
        };
        texts.iter().enumerate().map(shadow).collect()
    }
}

fn hides((later, earlier): ((&Rule, &Pattern), (&Rule, &Pattern))) -> bool {
    // A later Allow does not keep the command in the sandbox.
    (!earlier.0.outside || later.0.outside || later.0.action != Verdict::Allow) && covers(later, earlier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_comparing_every_pair_does() {
        let patterns = [
            (
                RuleKind::Command,
                "*|git|git *|git push|git pu*|git push origin|cat a.txt|cat *.txt|cat a*|gh api a/{n}|gh api a/12",
            ),
            (RuleKind::Domain, "*|a.test|*.a.test|b.a.test|b.a.test:8080|ba.test"),
            (
                RuleKind::Read,
                "**|src/**|src/a.rs|src/*.rs|**/*.rs|src/{a,b}.rs|src/[ab].rs|src/?.rs|~/a/|~/a/b|/a/é",
            ),
            (RuleKind::Tool, "*|bash|Bash|shell|Write|write_*|mcp__*|mcp__a__*|mcp__a__b|MCP__A__B"),
        ];
        let rules = patterns
            .iter()
            .flat_map(|(kind, all)| all.split('|').map(|one| Rule::new(Verdict::Allow, *kind, one)));
        let rules: Vec<Rule> = rules.collect();
        let mut found = 0;
        for (earlier, later) in rules.iter().flat_map(|one| rules.iter().map(move |other| (one, other))) {
            let set = RuleSet::new(&[earlier.clone(), later.clone()]).unwrap();
            let expected = hides((set.get(1).unwrap(), set.get(0).unwrap())).then_some(1);
            assert_eq!(set.shadows(), [expected, None], "{earlier} before {later}");
            found += expected.unwrap_or_default();
        }
        assert!(found > 2 * rules.len());
    }
}

//! How Codex matches a `prefix_rule` against a line.

use sayso_policy::Verdict;

use crate::rules::matcher::{Finding, Subject, base_name};

pub(super) struct PrefixRule {
    pub(super) action: Verdict,
    /// The choices for each word.
    pub(super) words: Vec<Vec<String>>,
    pub(super) reason: Option<String>,
}

impl PrefixRule {
    fn matches(&self, command: &[&str]) -> bool {
        let fits = |(at, (choices, &word)): (usize, (&Vec<String>, &&str))| {
            choices.iter().any(|choice| choice == word || (at == 0 && choice == base_name(word)))
        };
        (1..=command.len()).contains(&self.words.len())
            && self.words.iter().zip(command).enumerate().all(fits)
    }
}

/// It splits only a plain line into commands. Any other is one command: `shell` with the line.
pub(super) fn find(rules: &[PrefixRule], shell: &str, subject: &Subject) -> Option<Finding> {
    let (line, written) = subject.shell.as_ref()?;
    let commands: Vec<Vec<&str>> = if written.is_plain {
        let words = written.commands.iter().map(|command| &command.words);
        words.map(|words| words.iter().map(|word| word.unquoted.as_str()).collect()).collect()
    } else {
        vec![vec![shell, "-lc", line], vec![shell, "-c", line]]
    };
    let hits = rules.iter().filter(|rule| commands.iter().any(|command| rule.matches(command)));
    Finding::strictest(hits.filter_map(|rule| {
        let words: Vec<String> = rule.words.iter().map(|choices| choices.join("|")).collect();
        Finding::of(rule.action, &words.join(" "), rule.reason.as_deref())
    }))
}

//! What the agents' matchers share. Each tries an agent's rules on one call, as that agent would.

use sayso_policy::{Request, Tool, Verdict};
use sayso_shell::Written;
use serde_json::{Map, Value};

use super::Skipped;

/// Gives the Deny or Ask that the agent's rules have for a call.
pub(crate) type Matcher = Box<dyn Fn(&Subject) -> Option<Finding>>;

pub(crate) struct Subject<'a> {
    pub(crate) request: &'a Request,
    /// The tool's arguments, as the agent named them.
    pub(crate) input: &'a Map<String, Value>,
    /// The shell line and its commands.
    pub(crate) shell: Option<(&'a str, Written<'a>)>,
}

impl<'a> Subject<'a> {
    /// `None` for a line past one of the reader's limits, which the gate refuses.
    pub(crate) fn new(request: &'a Request, input: &'a Map<String, Value>) -> Option<Self> {
        let line = request.command.as_deref().filter(|_| request.tool.kind() == Tool::Bash);
        let shell = line.map(|line| sayso_shell::written(line).map(|written| (line, written)));
        Some(Self { request, input, shell: shell.transpose().ok()? })
    }

    pub(crate) fn text(&self, key: &str) -> Option<&'a str> {
        self.input.get(key)?.as_str()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Finding {
    Match {
        action: Verdict,
        /// In the agent's words.
        rule: String,
        reason: Option<String>,
    },
    /// Only the agent can tell whether this rule applies.
    Doubt(Skipped),
}

impl Finding {
    pub(crate) fn of(action: Verdict, rule: &str, reason: Option<&str>) -> Option<Self> {
        (action != Verdict::Allow).then(|| Self::Match {
            action,
            rule: rule.to_owned(),
            reason: reason.map(str::to_owned),
        })
    }

    pub(crate) fn doubt(rule: &str, reason: &str) -> Self {
        Self::Doubt(Skipped::new(rule, reason))
    }

    pub(crate) fn denies(&self) -> bool {
        matches!(self, Self::Match { action: Verdict::Deny, .. })
    }

    /// A doubt beats an Ask, because it may be a Deny.
    pub(crate) fn strictest(findings: impl IntoIterator<Item = Self>) -> Option<Self> {
        findings.into_iter().min_by_key(|finding| (!finding.denies(), matches!(finding, Self::Match { .. })))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wild {
    Char(char),
    AnyChar,
    AnyText,
}

impl Wild {
    /// A pattern whose only wildcard is `*`.
    pub(crate) fn stars(pattern: &str) -> Vec<Self> {
        pattern.chars().map(|c| if c == '*' { Self::AnyText } else { Self::Char(c) }).collect()
    }

    /// The pattern without a closing ` *`, which some agents let stand for nothing.
    pub(crate) fn without_tail(pattern: &[Self]) -> Option<&[Self]> {
        pattern.strip_suffix(&[Self::Char(' '), Self::AnyText])
    }

    pub(crate) fn matches(pattern: &[Self], text: &str) -> bool {
        let (mut at, mut rest, mut retry) = (0, text.chars(), None);
        loop {
            if pattern.get(at) == Some(&Self::AnyText) {
                at += 1;
                if at == pattern.len() {
                    return true;
                }
                retry = Some((at, rest.clone()));
                continue;
            }
            match (pattern.get(at), rest.next(), &mut retry) {
                (None, None, _) => return true,
                (Some(&wild), Some(c), _) if wild == Self::AnyChar || wild == Self::Char(c) => at += 1,
                (_, Some(_), Some((after, from))) => {
                    from.next();
                    (at, rest) = (*after, from.clone());
                }
                _ => return false,
            }
        }
    }
}

/// Whether `text` is `start`, or goes on from it after a space.
pub(crate) fn starts_with_words(text: &str, start: &str) -> bool {
    text.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

pub(crate) fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

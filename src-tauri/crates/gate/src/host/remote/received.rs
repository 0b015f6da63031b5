//! Turns what a linked machine sends into what may be shown here.

use std::path::{Path, PathBuf};

use sayso_agents::Agent;
use sayso_policy::{Choice, Rule, RuleKind, RuleSet, Verdict, is_hidden, on_machine, redact, visible};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::message::Asked;
use crate::host::approvals::call_text;
use crate::mask::Redactor;
use crate::prompt::Drafter;
use crate::{Prompt, PromptChoice, Subject, WireError, now_ms};

const MAX_LINE_LENGTH: usize = 300;
/// Of a name in a prompt's heading, which must not push the machine's own name out of sight.
const MAX_NAME_LENGTH: usize = 80;
const MAX_CHOICES: usize = 3;
const MAX_RULES: usize = 12;
const MAX_RULE_BYTES: usize = 1000;
const MAX_FOLDER_BYTES: usize = 4096;

/// A prompt that may be shown, with what its choices would save.
pub(super) struct Received {
    pub prompt: Prompt,
    pub choices: Vec<Choice>,
    /// As a rule names it: `build:/srv/shop`.
    pub project: Option<PathBuf>,
    /// The agent whose mode the prompt offers to follow.
    pub agent: Option<Agent>,
}

/// A machine's words, fit for a message.
pub(super) fn line(text: &str) -> String {
    let mut line = visible(&redact(text)).into_owned();
    cut(&mut line, MAX_LINE_LENGTH);
    line
}

pub(super) fn cut(text: &mut String, most: usize) {
    *text = sayso_policy::shortened(text, most);
}

/// `value` with each hidden character spelt out, in whichever field.
pub(super) fn as_text<T: DeserializeOwned>(value: impl Serialize) -> Result<T, WireError> {
    let garbled = |error: serde_json::Error| WireError::Garbled(error.to_string());
    let mut value = serde_json::to_value(value).map_err(garbled)?;
    spell_out(&mut value, false);
    serde_json::from_value(value).map_err(garbled)
}

/// The parser has bounded the depth.
fn spell_out(value: &mut Value, keeps_lines: bool) {
    match value {
        Value::String(text) if keeps_lines => {
            *text = text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
        }
        Value::String(text) => *text = visible(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| spell_out(item, false)),
        Value::Object(fields) => {
            // Only a segment has lines, and each screen draws a margin beside them.
            let is_segment = fields.contains_key("asks");
            fields.values_mut().for_each(|field| spell_out(field, is_segment));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

pub(super) fn prompt(
    machine: &str,
    id: u32,
    asked: Asked,
    longest_wait_ms: u64,
) -> Result<Received, WireError> {
    let Asked { prompt, mut choices, project, left_ms } = asked;
    let mut prompt: Prompt = as_text(prompt)?;
    let origin = &mut prompt.origin;
    let names = [&mut origin.session, &mut origin.branch, &mut origin.subagent].into_iter().flatten();
    let names = names.chain(prompt.project.as_mut().map(|project| &mut project.name));
    names.chain([&mut prompt.agent, &mut prompt.title]).for_each(|name| cut(name, MAX_NAME_LENGTH));
    cut(&mut prompt.folder, MAX_LINE_LENGTH);
    // An answer names a choice by its place, so one that is unfit takes the later ones with it.
    choices.truncate(choices.iter().take(MAX_CHOICES).take_while(|choice| is_fit(choice)).count());
    let project =
        project.filter(|folder| folder.is_absolute() && folder.as_os_str().len() <= MAX_FOLDER_BYTES);
    let agent = Agent::ALL.into_iter().find(|agent| prompt.offers_follow && agent.name() == prompt.agent);
    let prompt = Prompt {
        id,
        machine: Some(machine.to_owned()),
        choices: choices.iter().map(|choice| shown(choice, &prompt.subject)).collect(),
        offers_follow: agent.is_some(),
        expires_at: now_ms() + left_ms.min(longest_wait_ms),
        ..prompt
    };
    Ok(Received { prompt, choices, project: project.map(|folder| on_machine(machine, &folder)), agent })
}

/// Whether it is what "Always allow" makes: a few short Allow rules that a person can read whole.
fn is_fit(choice: &Choice) -> bool {
    let is_fit = |rule: &Rule| {
        let text = format!("{} {}", rule.pattern, Value::from(rule.args.clone()));
        (rule.action, &rule.project, &rule.reason) == (Verdict::Allow, &None, &None)
            && text.len() <= MAX_RULE_BYTES
            && !text.contains(|c| c == '\n' || is_hidden(c))
    };
    (1..=MAX_RULES).contains(&choice.rules.len())
        && choice.rules.iter().all(is_fit)
        && choice.exact == choice.rules.iter().all(|rule| rule.exact)
        && RuleSet::new(&choice.rules).is_ok()
}

/// Words such as "exactly this call" stand in for the rules only where the desktop can see that they are true.
fn shown(choice: &Choice, subject: &Subject) -> PromptChoice {
    let mut shown = Drafter { home: Path::new("/"), mask: &Redactor::default() }.choice(choice);
    let words_are_true = match choice.rules.as_slice() {
        [rule] if rule.kind == RuleKind::Command => {
            matches!(subject, Subject::Command { .. }) && rule.pattern == call_text(subject)
        }
        [rule] => rule.args.is_empty() && !rule.exact,
        _ => false,
    };
    shown.words.take_if(|_| !words_are_true);
    for (shown, rule) in shown.rules.iter_mut().zip(&choice.rules) {
        // A mask could hide a part of it.
        shown.pattern.clone_from(&rule.pattern);
        if shown.words.is_none() && !rule.args.is_empty() {
            shown.words = Some(format!("{} with {}", rule.pattern, Value::from(rule.args.clone())));
        }
    }
    shown
}

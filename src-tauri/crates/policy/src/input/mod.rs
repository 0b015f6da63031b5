//! Checks what a person enters, in the window or the CLI. An entry that could never work is taken as
//! it was plainly meant, or else refused with the remedy.
//!
//! What is stored already still loads, and means what it always did: [`flaws`] only points it out. The
//! exception is a wrapper or a read-only command that would let anything run, which counts for nothing.

mod command;
mod domain;
mod path;
mod shortcut;
mod tool;

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) use command::{is_any_program, starts_anything};
use serde::Serialize;
pub use tool::{is_known_tool, tool_meant};
use ts_rs::TS;
use url::Url;

use crate::{Rule, RuleKind, RuleSet, Settings, is_hidden, visible};

/// How many slips in one entry are put right, such as quotes around a path that ends in `/*`.
const MAX_CORRECTIONS: usize = 4;
const RULES: &str = "rules";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct InputError {
    pub problem: String,
    pub help: String,
}

/// A stored entry that would not be taken as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Flaw {
    /// The setting, as `sayso config` names it.
    pub key: &'static str,
    /// Its place in that setting, if that is a list.
    pub index: Option<usize>,
    pub problem: String,
    pub help: String,
}

impl InputError {
    fn at(self, key: &'static str, index: Option<usize>) -> Flaw {
        Flaw { key, index, problem: self.problem, help: self.help }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.key, self.index) {
            (RULES, Some(index)) => write!(f, "in rule {}", index + 1)?,
            (key, _) => write!(f, "in `{key}`")?,
        }
        write!(f, ", {}; {}", self.problem, self.help)
    }
}

/// What is wrong with a text.
struct Slip {
    /// Follows the text in a sentence: "is not a domain".
    problem: String,
    help: String,
    /// What to take instead, where there is no doubt.
    meant: Option<String>,
}

type Checked = Result<(), Slip>;
type Check = fn(&str) -> Checked;

fn refuse(problem: impl Into<String>, help: impl Into<String>) -> Checked {
    Err(Slip { problem: problem.into(), help: help.into(), meant: None })
}

fn correct(problem: &str, meant: &str) -> Checked {
    Err(Slip { problem: problem.to_owned(), help: format!("write `{meant}`"), meant: Some(meant.to_owned()) })
}

impl Slip {
    fn in_text(self, text: &str) -> InputError {
        let shown = |words: String| visible(&words).into_owned();
        InputError { problem: shown(format!("`{text}` {}", self.problem)), help: shown(self.help) }
    }
}

/// `text`, or what was plainly meant by it.
fn take(text: &str, check: impl Fn(&str) -> Checked) -> Result<String, InputError> {
    let mut text = text.trim().to_owned();
    for _ in 0..MAX_CORRECTIONS {
        match check(&text) {
            Ok(()) => return Ok(text),
            Err(Slip { meant: Some(meant), .. }) => text = meant.trim().to_owned(),
            Err(slip) => return Err(slip.in_text(&text)),
        }
    }
    check(&text).map_err(|slip| slip.in_text(&text))?;
    Ok(text)
}

fn flaw(text: &str, check: impl Fn(&str) -> Checked) -> Option<InputError> {
    check(text.trim()).err().map(|slip| slip.in_text(text.trim()))
}

fn unquoted(text: &str) -> Checked {
    const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
    let inside = |(open, close): (char, char)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close))
    };
    QUOTES
        .into_iter()
        .find_map(inside)
        .map_or(Ok(()), |inside| correct("is in quotes, which count as part of it", inside))
}

fn all_visible(text: &str) -> Checked {
    if text.contains(is_hidden) {
        return refuse("has a hidden character", "type it again, with ordinary spaces");
    }
    Ok(())
}

/// What is in the brackets of an agent's own way to write a rule, such as `Bash(touch:*)`.
fn in_brackets(text: &str) -> Option<&str> {
    let (tool, rest) = text.split_once('(')?;
    is_known_tool(tool.trim()).then_some(rest.strip_suffix(')')?.trim())
}

fn check_pattern(rule: &Rule, text: &str) -> Checked {
    if !rule.exact {
        all_visible(text)?;
    }
    match rule.kind {
        RuleKind::Command => command::pattern(text, rule.exact),
        RuleKind::Tool => tool::pattern(text),
        RuleKind::Domain => domain::pattern(text),
        RuleKind::Read | RuleKind::Write => path::pattern(text, rule.exact),
    }
}

/// A new rule, as it is to be stored.
pub fn rule(typed: &Rule) -> Result<Rule, InputError> {
    let pattern = take(&typed.pattern, |text| check_pattern(typed, text))?;
    finished(Rule { pattern, ..typed.clone() })
}

/// As [`rule`], but a pattern that is left alone passes whatever its flaw, so that the rule can
/// still be given another action or reason.
pub(crate) fn changed_rule(old: &Rule, new: &Rule) -> Result<Rule, InputError> {
    let same_pattern = (old.kind, &old.pattern, old.exact) == (new.kind, &new.pattern, new.exact);
    if same_pattern { finished(new.clone()) } else { rule(new) }
}

/// Drops what a form has left blank, and makes sure that the rule will load.
fn finished(mut rule: Rule) -> Result<Rule, InputError> {
    rule.reason = rule.reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
    rule.project.take_if(|project| project.as_os_str().is_empty());
    rule.exact &= rule.kind != RuleKind::Domain;
    rule.outside &= (rule.kind, rule.action) == (RuleKind::Command, crate::Verdict::Allow);
    RuleSet::new(std::slice::from_ref(&rule)).map_err(|error| InputError {
        problem: format!("the rule {}", error.problem),
        help: error.help.to_owned(),
    })?;
    Ok(rule)
}

/// Why a stored rule can never match, if it cannot.
#[must_use]
pub fn rule_flaw(rule: &Rule) -> Option<InputError> {
    flaw(&rule.pattern, |text| check_pattern(rule, text))
}

/// A new item of `allowed_outside_paths`, as it is to be stored.
pub fn outside_path(typed: &str) -> Result<String, InputError> {
    take(typed, path::folder)
}

fn endpoint(text: &str) -> Checked {
    unquoted(text)?;
    let is_web = |url: Url| matches!(url.scheme(), "http" | "https");
    if Url::parse(text).is_ok_and(is_web) && !text.contains(char::is_whitespace) {
        return Ok(());
    }
    refuse("is not an http or https URL", "write the whole address, such as `http://localhost:11434/v1`")
}

/// A setting that holds free text.
enum Texts<'a> {
    One(&'a mut String),
    List(&'a mut Vec<String>),
}

/// `projects` stands in for the setting of that name, as text.
fn texts<'a>(
    settings: &'a mut Settings,
    projects: &'a mut Vec<String>,
) -> [(&'static str, Texts<'a>, Check); 7] {
    [
        ("allowed_outside_paths", Texts::List(&mut settings.allowed_outside_paths), path::folder),
        ("projects", Texts::List(projects), path::folder),
        ("listed_programs", Texts::List(&mut settings.listed_programs), command::program),
        ("wrappers", Texts::List(&mut settings.wrappers), command::wrapper),
        ("read_only_commands", Texts::List(&mut settings.read_only_commands), command::read_only),
        ("classifier.endpoint", Texts::One(&mut settings.classifier.endpoint), endpoint),
        ("focus_shortcut", Texts::One(&mut settings.focus_shortcut), shortcut::keys),
    ]
}

fn as_text(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(PathBuf::as_path).map(Path::to_string_lossy).map(String::from).collect()
}

/// `new` as it is to be stored. Only what `old` does not have is checked.
pub fn settings(old: &Settings, mut new: Settings) -> Result<Settings, InputError> {
    let mut old = old.clone();
    let (mut old_projects, mut projects) = (as_text(&old.projects), as_text(&new.projects));
    for ((_, before, _), (_, after, check)) in
        texts(&mut old, &mut old_projects).into_iter().zip(texts(&mut new, &mut projects))
    {
        match (before, after) {
            (Texts::One(before), Texts::One(after)) if before != after => *after = take(after, check)?,
            (Texts::List(before), Texts::List(after)) if before != after => {
                let stored: HashSet<&String> = before.iter().collect();
                for item in after.iter_mut().filter(|item| !stored.contains(&**item)) {
                    *item = take(item, check)?;
                }
                let mut seen = HashSet::new();
                after.retain(|item| seen.insert(item.clone()));
            }
            (Texts::One(_) | Texts::List(_), _) => {}
        }
    }
    new.projects = projects.into_iter().map(PathBuf::from).collect();
    let stored: HashSet<&Rule> = old.rules.iter().collect();
    for typed in new.rules.iter_mut().filter(|rule| !stored.contains(&**rule)) {
        *typed = rule(typed)?;
    }
    Ok(new)
}

/// The rules that can never match.
#[must_use]
pub fn rule_flaws(rules: &[Rule]) -> Vec<Flaw> {
    rules
        .iter()
        .enumerate()
        .filter_map(|(index, rule)| Some(rule_flaw(rule)?.at(RULES, Some(index))))
        .collect()
}

/// The entries of `settings` that do not do what they seem to.
#[must_use]
pub fn flaws(settings: &Settings) -> Vec<Flaw> {
    let mut found = rule_flaws(&settings.rules);
    for (key, texts, check) in texts(&mut settings.clone(), &mut as_text(&settings.projects)) {
        let flaw_of = |text: &String, index| Some(flaw(text, check)?.at(key, index));
        match texts {
            Texts::One(text) => found.extend(flaw_of(text, None)),
            Texts::List(items) => {
                found.extend(items.iter().enumerate().filter_map(|(index, item)| flaw_of(item, Some(index))));
            }
        }
    }
    found
}

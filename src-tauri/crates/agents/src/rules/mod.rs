//! An agent's own rules. `sayso import` translates them into ours. The hook has the agent's `matcher` try
//! them on the call, and translates only those that the gate and the sandbox must follow into files and hosts.

mod enforce;
pub(crate) mod matcher;
pub(crate) mod wrappers;

use std::path::{Path, PathBuf};

pub use enforce::Hindrance;
pub(crate) use enforce::Obstacle;
use matcher::Matcher;
use sayso_policy::{Rule, RuleKind, RuleSet, Tool, Verdict, redact, visible};
use sayso_store::shown;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{AgentError, Machine, config};

/// A rule that Sayso cannot express, or not exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Skipped {
    /// As the agent's file has it.
    pub rule: String,
    pub reason: String,
}

impl Skipped {
    pub(crate) fn new(rule: &str, reason: &str) -> Self {
        // In a list of words, a secret shows only once it stands beside its option.
        let joined =
            ["\",\"", "\", \"", "', '"].iter().fold(rule.to_owned(), |text, gap| text.replace(gap, " "));
        let rule = if redact(&joined) == joined { rule } else { &joined };
        let clean = |text| visible(&redact(text)).into_owned();
        Self { rule: clean(rule), reason: clean(reason) }
    }
}

/// The calls that a rule might apply to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RuleScope {
    /// None that a reply of ours could take from it.
    Nothing,
    /// The calls whose line, path or URL contains this text.
    Mentions(String),
    /// The calls of a tool whose name contains this text.
    Tool(&'static str),
    Everything,
}

#[derive(Debug)]
pub(crate) struct Inexpressible {
    reason: String,
    reach: RuleScope,
}

pub(crate) type Translated = Result<Vec<Rule>, Inexpressible>;

pub(crate) fn cannot(reason: impl Into<String>, reach: RuleScope) -> Translated {
    Err(Inexpressible { reason: reason.into(), reach })
}

#[derive(Default)]
pub(crate) struct OwnRules {
    /// The last match wins.
    pub(crate) rules: Vec<Rule>,
    /// Folders outside the project that the agent may use.
    pub(crate) outside_paths: Vec<String>,
    /// The project that the rules being added belong to.
    pub(crate) scope: Option<PathBuf>,
    /// Allow rules are left out: in a hook they are of use only as exceptions.
    pub(crate) strict_only: bool,
    /// The kinds of `rules` that the agent holds against its own tools, and not against a command.
    pub(crate) not_for_commands: &'static [RuleKind],
    pub(crate) matchers: Vec<Matcher>,
    /// How a rewritten line starts, where the agent has a rule that might deny it.
    pub(crate) wrapper: Option<String>,
    pub(crate) skipped: Vec<(Skipped, RuleScope)>,
    pub(crate) errors: Vec<AgentError>,
    pub(crate) files: Vec<PathBuf>,
}

impl OwnRules {
    pub(crate) fn strict() -> Self {
        Self { strict_only: true, ..Self::default() }
    }

    /// The rules that keep Sayso from rewriting the commands that they could match.
    pub(crate) fn hindering(&self) -> impl Iterator<Item = &Skipped> {
        let hinders = |reach: &RuleScope| matches!(reach, RuleScope::Mentions(_) | RuleScope::Everything);
        self.skipped.iter().filter(move |(_, reach)| hinders(reach)).map(|(skipped, _)| skipped)
    }

    pub(crate) fn wants(&self, action: Verdict) -> bool {
        !(self.strict_only && action == Verdict::Allow)
    }

    /// What was read from `path`. A file that cannot be read might have denied anything.
    pub(crate) fn open<T>(&mut self, path: &Path, read: Result<Option<T>, AgentError>) -> Option<T> {
        let content = read.unwrap_or_else(|error| {
            self.fail(path, error);
            None
        });
        self.files.extend(content.is_some().then(|| path.to_owned()));
        content
    }

    pub(crate) fn open_json(&mut self, path: &Path) -> Option<Value> {
        self.open(path, config::read_json(path))
    }

    /// For rules that Sayso does not read, and that might deny something.
    pub(crate) fn unknown(&mut self, rule: &str, reason: &str, reach: RuleScope) {
        self.skipped.push((Skipped::new(rule, reason), reach));
    }

    pub(crate) fn fail(&mut self, path: &Path, error: AgentError) {
        self.unknown(&shown(path), &error.to_string(), RuleScope::Everything);
        self.errors.push(error);
    }

    /// The list of text at a JSON pointer. Anything else there makes the file unreadable.
    pub(crate) fn list<'a>(&mut self, path: &Path, settings: &'a Value, pointer: &str) -> Vec<&'a str> {
        let Some(found) = settings.pointer(pointer).filter(|found| !found.is_null()) else {
            return Vec::new();
        };
        let items = found.as_array().map(Vec::as_slice);
        let texts: Vec<&str> = items.into_iter().flatten().filter_map(Value::as_str).collect();
        if items.is_none_or(|items| items.len() != texts.len()) {
            let key = pointer.trim_start_matches('/').replace('/', ".");
            self.fail(path, AgentError::shape(path, format!("`{key}` is not a list of text")));
        }
        texts
    }

    /// `original` is the rule in the agent's words.
    pub(crate) fn add(&mut self, action: Verdict, original: &str, translated: Translated) {
        let checked = translated.and_then(|rules| match RuleSet::new(&rules) {
            Ok(_) => Ok(rules),
            Err(error) => {
                let reach = match rules.as_slice() {
                    [rule] if matches!(rule.kind, RuleKind::Read | RuleKind::Write | RuleKind::Domain) => {
                        mentioning(&rule.pattern)
                    }
                    _ => RuleScope::Nothing,
                };
                cannot(format!("as a Sayso rule it {}", error.problem), reach)
            }
        });
        match checked {
            Ok(rules) => {
                self.rules.extend(rules.into_iter().map(|rule| Rule { project: self.scope.clone(), ..rule }))
            }
            Err(Inexpressible { reason, reach }) => {
                let reach = if action == Verdict::Allow { RuleScope::Nothing } else { reach };
                self.unknown(&format!("{action} {original}"), &reason, reach);
            }
        }
    }

    /// For a rule that is imported, but does not match quite what it did.
    pub(crate) fn differs(&mut self, action: Verdict, original: &str, how: Option<&str>) {
        if let Some(how) = how {
            self.unknown(&format!("{action} {original}"), how, RuleScope::Nothing);
        }
    }

    /// For an agent whose rules may deny all commands but some.
    pub(crate) fn mind_wrapper(&mut self, machine: &Machine) {
        let program = machine.program().ok().map(|program| sayso_store::resolve(Path::new(&program)));
        self.wrapper =
            program.map(|program| format!("{} exec", shell_words::quote(&program.to_string_lossy())));
    }

    pub(crate) fn allow_outside(&mut self, folder: &str) {
        let reason = match (&self.scope, folder.starts_with('/') || folder.starts_with("~/")) {
            (None, true) => return self.outside_paths.push(folder.to_owned()),
            (None, false) => "it is not an absolute path",
            (Some(_), _) => "allowed_outside_paths would open it to every project",
        };
        self.add(Verdict::Allow, &format!("the folder {folder}"), cannot(reason, RuleScope::Nothing));
    }

    /// For an agent where the strictest match wins, wherever it stands.
    pub(crate) fn strictest_last(&mut self) {
        self.rules.sort_by_key(|rule| rule.action);
    }
}

/// A glob that matches this path alone.
pub(crate) fn literal_path(path: &Path) -> String {
    let escape = |c: char| if "*?[]{}".contains(c) { format!("[{c}]") } else { c.to_string() };
    path.to_string_lossy().chars().map(escape).collect()
}

pub(crate) fn one(action: Verdict, kind: RuleKind, pattern: impl Into<String>) -> Translated {
    Ok(vec![Rule::new(action, kind, pattern)])
}

/// A pattern that must match the whole command, with `*` for any text.
pub(crate) fn whole_command(action: Verdict, pattern: &str) -> Translated {
    Ok(vec![Rule { exact: !pattern.contains('*'), ..Rule::new(action, RuleKind::Command, pattern.trim()) }])
}

/// A command that starts with these words.
pub(crate) fn command_prefix(action: Verdict, words: &str) -> Translated {
    if words.contains('*') {
        return cannot("a `*` in it would match any text in Sayso", RuleScope::Nothing);
    }
    one(action, RuleKind::Command, words.trim())
}

/// The calls that hold the longest plain piece of a pattern with wildcards.
fn mentioning(pattern: &str) -> RuleScope {
    let pieces = pattern.split(|c: char| c.is_whitespace() || "*?'\"\\/[]{},~".contains(c));
    RuleScope::Mentions(pieces.max_by_key(|piece| piece.len()).unwrap_or_default().to_owned())
}

/// A rule on a whole tool of ours, or on one that keeps its name.
pub(crate) fn whole_tool(action: Verdict, name: &str) -> Translated {
    match Tool::named(name) {
        Tool::Bash => one(action, RuleKind::Command, "*"),
        Tool::Bookkeeping => {
            cannot("Sayso does not tell the agent's bookkeeping tools apart", RuleScope::Nothing)
        }
        _ => one(action, RuleKind::Tool, name),
    }
}

/// `Name(argument)` or `Name`.
pub(crate) fn name_and_argument(rule: &str) -> Option<(&str, Option<&str>)> {
    match rule.trim().split_once('(') {
        Some((name, rest)) => Some((name.trim(), Some(rest.strip_suffix(')')?))),
        None => Some((rule.trim(), None)),
    }
}

/// The host of a host or a URL, and whether the pattern is for all of it.
pub(crate) fn host_of(pattern: &str) -> (&str, bool) {
    let rest = pattern.split_once("://").map_or(pattern, |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let port = authority.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
    (port.map_or(authority, |(host, _)| host), port.is_none() && matches!(path, "" | "*"))
}

impl OwnRules {
    /// A rule on part of a site can only be made stricter.
    pub(crate) fn add_site(&mut self, action: Verdict, original: &str, pattern: &str) {
        const WHOLE: &str = "Sayso's rule is for a whole host, not one port or path of it";
        let (host, is_whole) = host_of(pattern);
        if is_whole || action != Verdict::Allow {
            self.add(action, original, one(action, RuleKind::Domain, host));
        }
        self.differs(action, original, (!is_whole).then_some(WHOLE));
    }
}

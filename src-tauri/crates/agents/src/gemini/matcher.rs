//! How Gemini matches its policies: the first rule by priority, for the call and for each command in it.

use std::cell::OnceCell;

use regex::bytes::{Regex, RegexBuilder};
use sayso_policy::Verdict;
use sayso_shell::Written;
use serde_json::{Map, Value};

use super::rules::{SHELL, USER};
use crate::rules::matcher::{Finding, Subject, base_name};
use crate::rules::wrappers::look_behind;

const MAX_DEPTH: usize = 8;
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "mksh", "ash", "fish", "csh", "tcsh"];
const COMMAND: &str = "\0\"command\":\"";

pub(super) struct Policy {
    pub(super) priority: i64,
    pub(super) action: Verdict,
    pub(super) original: String,
    pub(super) reason: Option<String>,
    /// None stands for all.
    pub(super) tools: Vec<String>,
    pub(super) server: Option<String>,
    pub(super) arguments: Arguments,
    /// A condition that no hook is told about.
    pub(super) unseen: Option<&'static str>,
}

pub(super) enum Arguments {
    Any,
    Prefixes(Vec<String>),
    Pattern(Expression),
}

/// A regular expression for a call's arguments as JSON.
pub(super) struct Expression {
    source: String,
    /// Text that is in all that it matches, so that most calls need not compile it.
    needed: String,
    compiled: OnceCell<Option<Regex>>,
}

impl Expression {
    pub(super) fn of_arguments(source: &str) -> Self {
        Self { source: source.to_owned(), needed: plain_start(source), compiled: OnceCell::new() }
    }

    pub(super) fn of_command(source: &str) -> Self {
        let needed = format!("{COMMAND}{}", plain_start(source));
        Self { source: format!("\\x00\"command\":\"(?:{source})"), needed, compiled: OnceCell::new() }
    }

    /// `None` if Sayso cannot read it.
    fn matches(&self, text: &str) -> Option<bool> {
        // Gemini drops a rule that looks ahead or behind, which its RE2 cannot.
        let is_dropped = ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|look| self.source.contains(look));
        if is_dropped || !text.contains(&self.needed) {
            return Some(false);
        }
        let compile = || {
            let source = as_re2_reads(&self.source);
            RegexBuilder::new(&source).unicode(false).build().or_else(|_| Regex::new(&source)).ok()
        };
        Some(self.compiled.get_or_init(compile).as_ref()?.is_match(text.as_bytes()))
    }
}

/// The plain text that every match starts with.
fn plain_start(pattern: &str) -> String {
    let mut start: String =
        pattern.chars().take_while(|&c| c.is_ascii_alphanumeric() || " -_\":".contains(c)).collect();
    if pattern.chars().nth(start.len()).is_some_and(|next| "?*{".contains(next)) {
        start.pop();
    }
    let (mut depth, mut escaped) = (0, false);
    let branches = pattern.chars().any(|c| {
        if std::mem::take(&mut escaped) {
            return false;
        }
        escaped = c == '\\';
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == '|' && (depth <= 0 || pattern.contains('['))
    });
    if branches { String::new() } else { start }
}

/// To RE2, `\<`, `\>` and a brace that counts nothing are plain characters.
fn as_re2_reads(pattern: &str) -> String {
    let (mut read, mut chars) = (String::new(), pattern.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(plain @ ('<' | '>')) => read.push(plain),
                Some(class @ ('p' | 'P' | 'x')) => read.extend([c, class].into_iter().chain(chars.next())),
                next => read.extend([c].into_iter().chain(next)),
            },
            '{' if !chars.as_str().starts_with(|next: char| next.is_ascii_digit()) => read.push_str("\\{"),
            _ => read.push(c),
        }
    }
    read
}

/// The arguments as its patterns see them: sorted, with a NUL around each outermost pair.
fn stringify(arguments: &Map<String, Value>) -> String {
    let mut sorted = Value::Object(arguments.clone());
    sorted.sort_all_objects();
    let pairs = sorted.as_object().into_iter().flatten();
    let pairs: Vec<String> =
        pairs.map(|(key, value)| format!("\0{}:{value}\0", Value::from(&**key))).collect();
    format!("{{{}}}", pairs.join(","))
}

/// A call to one tool.
pub(super) struct ToolUse<'a> {
    /// From the highest priority down.
    pub(super) policies: &'a [Policy],
    pub(super) tool: &'a str,
}

impl ToolUse<'_> {
    pub(super) fn find(&self, subject: &Subject) -> Option<Finding> {
        let mut findings = Vec::from_iter(self.first(subject.input));
        if let Some((line, written)) = &subject.shell {
            self.commands(line, written, subject, 0, &mut findings);
        }
        Finding::strictest(findings)
    }

    fn commands(
        &self,
        line: &str,
        written: &Written,
        subject: &Subject,
        depth: usize,
        found: &mut Vec<Finding>,
    ) {
        let alone = |text: &str| {
            let folder =
                subject.input.get_key_value("dir_path").map(|(key, path)| (key.clone(), path.clone()));
            self.first(&folder.into_iter().chain([("command".to_owned(), text.into())]).collect())
        };
        for command in written.commands.iter().filter(|command| !command.words.is_empty()) {
            found.extend((command.text != line).then(|| alone(&command.text)).flatten());
            let words: Vec<&str> = command.words.iter().map(|word| word.unquoted.as_str()).collect();
            let inner = look_behind(&words);
            let scripts = inner.starts.iter().filter_map(|&start| script(words.get(start..)?));
            for script in scripts.chain(inner.lines) {
                found.extend(alone(script.trim()));
                match sayso_shell::written(&script) {
                    Ok(written) if depth < MAX_DEPTH => {
                        self.commands(&script, &written, subject, depth + 1, found);
                    }
                    _ => found.push(Finding::doubt("*", &format!("it nests more than {MAX_DEPTH} shells"))),
                }
            }
        }
    }

    fn first(&self, arguments: &Map<String, Value>) -> Option<Finding> {
        let (json, mut unsure, mut found) = (OnceCell::new(), None, Vec::new());
        let command = arguments.get("command").and_then(Value::as_str).unwrap_or_default();
        for policy in self.policies.iter().filter(|policy| self.names(policy)) {
            let fits = match &policy.arguments {
                Arguments::Any => Some(true),
                Arguments::Prefixes(prefixes) => {
                    Some(prefixes.iter().any(|prefix| has_prefix(command, prefix)))
                }
                Arguments::Pattern(expression) => {
                    expression.matches(json.get_or_init(|| stringify(arguments)))
                }
            };
            let doubt = match fits {
                Some(false) => continue,
                Some(true) => policy.unseen.map(|key| format!("Sayso cannot tell a call's `{key}`")),
                None => Some("Sayso cannot read its regular expression".to_owned()),
            };
            found.extend(self.finding(policy, doubt.as_ref().or(unsure.as_ref())));
            match doubt {
                None => break,
                Some(doubt) if policy.action == Verdict::Allow => unsure = Some(doubt),
                Some(_) => {}
            }
        }
        Finding::strictest(found)
    }

    /// Gemini applies its policies after the hook. Only a rewrite hides a call from one, and only
    /// the policy that removes its prompt outranks one.
    fn finding(&self, policy: &Policy, doubt: Option<&String>) -> Option<Finding> {
        let is_outranked = policy.priority < USER;
        let can_hide = self.tool == SHELL && !matches!(policy.arguments, Arguments::Any);
        let action = match (policy.action, doubt) {
            (Verdict::Deny, None) => Verdict::Deny,
            (Verdict::Allow, _) => return None,
            _ if !is_outranked && !can_hide => return None,
            (Verdict::Deny, Some(doubt)) if !is_outranked => {
                return Some(Finding::doubt(&policy.original, doubt));
            }
            (Verdict::Ask | Verdict::Deny, _) => Verdict::Ask,
        };
        Finding::of(action, &policy.original, policy.reason.as_deref())
    }

    fn names(&self, policy: &Policy) -> bool {
        let of_mcp = self.tool.strip_prefix("mcp_");
        let of_server = |server: &str| match server {
            "*" => Some(of_mcp?.split_once('_')?.1),
            _ => of_mcp?.strip_prefix(server)?.strip_prefix('_'),
        };
        let short = policy.server.as_deref().map(of_server);
        let is_named = |name: &String| {
            let server = name.strip_prefix("mcp_").and_then(|rest| rest.strip_suffix('*'));
            ["*", self.tool].contains(&name.as_str())
                || short == Some(Some(name))
                || (name == "search_file_content" && self.tool == "grep_search")
                || server.zip(of_mcp).is_some_and(|(server, tool)| tool.starts_with(server))
        };
        short != Some(None)
            && (policy.unseen != Some("toolAnnotations") || of_mcp.is_some())
            && (policy.tools.is_empty() || policy.tools.iter().any(is_named))
    }
}

fn has_prefix(command: &str, prefix: &str) -> bool {
    let ends = |rest: &str| rest.is_empty() || rest.starts_with(|c: char| c == '"' || c.is_whitespace());
    command.strip_prefix(prefix).is_some_and(ends)
}

/// The line that `eval` or `sh -c` is given.
fn script(words: &[&str]) -> Option<String> {
    let (program, rest) = words.split_first()?;
    if *program == "eval" {
        return Some(rest.join(" "));
    }
    let is_option = |word: &&str| word.starts_with(['-', '+']);
    let mut options = rest.iter().take_while(|_| SHELLS.contains(&base_name(program)));
    options.find(|word| is_option(word) && !word.starts_with("--") && word.contains('c'))?;
    options.find(|word| !is_option(word)).map(|&script| script.to_owned())
}

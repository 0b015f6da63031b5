//! Puts the judged acts together into a decision that a person can read.

use std::collections::HashSet;

use crate::act::{Access, Act, Effect, FileUse, Place};
use crate::judge::Judge;
use crate::reason::Reason;
use crate::{Decision, Part, PartKind, Tool, Verdict, visible, wording};

/// A part's text is a label; the popup shows the whole call by itself.
const MAX_TEXT_LENGTH: usize = 300;
/// How many reasons a decision lists before it counts the rest.
const MAX_REASONS: usize = 12;

pub(crate) struct Judged<'a> {
    /// `None` for a part that is about the whole call.
    pub act: Option<&'a Act>,
    pub reason: Reason,
    pub part: Part,
}

fn label(text: &str, most: usize) -> String {
    visible(&crate::shortened(text, most)).into_owned()
}

pub(crate) fn whole<'a>(kind: PartKind, text: &str, summary: &str, reason: Reason) -> Judged<'a> {
    let part = Part {
        kind,
        text: label(text, MAX_TEXT_LENGTH),
        span: None,
        summary: label(summary, MAX_TEXT_LENGTH),
        verdict: reason.verdict(),
        cause: reason.cause(),
        reason: label(&wording::reason(&reason).sentence(), 4 * MAX_TEXT_LENGTH),
        path: None,
    };
    Judged { act: None, reason, part }
}

pub(crate) fn act<'a>(act: &'a Act, reason: Reason, judge: &Judge) -> Judged<'a> {
    let tool = &judge.request.tool;
    let lets = |whom: &str, what: &str| {
        if judge.request.is_for_one_line() {
            format!("Lets this line {what}")
        } else {
            format!("Lets this project's {whom} {what}")
        }
    };
    let (kind, text, summary) = match &act.effect {
        Effect::Command(run) => (PartKind::Command, run.shown.join(" "), run.summary.clone()),
        Effect::File(file) => describe(file, judge),
        Effect::Host(visit) => {
            let host = visit.address.as_ref().map_or(&visit.text, |address| &address.host);
            let verb = if judge.tool == Tool::Fetch { "Fetches from" } else { "Connects to" };
            let secrets = visit.address.as_ref().map(|address| judge.secrets_at(address)).unwrap_or_default();
            let uses = if secrets.is_empty() {
                String::new()
            } else {
                format!(" and can use {} there", secrets.join(", "))
            };
            (PartKind::Host, host.clone(), format!("{verb} {host}{uses}"))
        }
        Effect::Unreadable { text, summary, .. } => (PartKind::Unreadable, text.clone(), summary.clone()),
        Effect::Tool if judge.tool == Tool::WebSearch => {
            (PartKind::Tool, tool.to_string(), "Searches the web".to_owned())
        }
        Effect::Tool if judge.tool == Tool::BuildSecrets => {
            (PartKind::Tool, "env files".to_owned(), lets("builds and tests", "read its env files"))
        }
        Effect::Tool if matches!(judge.tool, Tool::BuildRead | Tool::BuildWrite) => {
            let path = judge.request.args.get("path").and_then(|path| path.as_str()).unwrap_or_default();
            let path = crate::permit::shown(path.as_ref(), judge.facts.home);
            let (whom, verb) = if judge.tool == Tool::BuildRead {
                ("builds and tests", "read")
            } else {
                ("scripts", "change")
            };
            let summary = lets(whom, &format!("{verb} {path}"));
            (PartKind::Tool, path, summary)
        }
        Effect::Tool if judge.tool == Tool::InstallHooks => {
            (PartKind::Tool, "git hooks".to_owned(), lets("installs", "set up git hooks"))
        }
        Effect::Tool if judge.tool == Tool::ScriptedGit => {
            let first = judge.request.path.as_deref().unwrap_or("an agent's settings");
            let summary = format!("Lets git in this project's scripts change {first} and files like it");
            (PartKind::Tool, "protected files".to_owned(), summary)
        }
        Effect::Tool if judge.tool.is_about_a_secret() => {
            let (name, summary) = judge.about_secret();
            (PartKind::Tool, name, summary)
        }
        Effect::Tool | Effect::Nothing => (PartKind::Tool, tool.to_string(), format!("Uses the tool {tool}")),
    };
    let mut letters = summary.chars();
    let summary = match letters.next().filter(|_| act.guessed) {
        Some(first) => format!("May be a command that {}{}", first.to_lowercase(), letters.as_str()),
        None => summary,
    };
    let mut judged = whole(kind, &text, &summary, reason);
    judged.act = Some(act);
    judged.part.span = act.span.as_ref().map(|span| (span.start, span.end));
    if let Effect::File(file) = &act.effect {
        judged.part.path = file.real().map(std::path::Path::to_owned);
    }
    judged
}

fn describe(file: &FileUse, Judge { paths, boundary, .. }: &Judge) -> (PartKind, String, String) {
    let (text, name) = match &file.place {
        Place::At { real, written } if real != written && boundary.in_project(written) => {
            (paths.show(real), format!("{} (by the link {})", paths.name(real), paths.show(written)))
        }
        Place::At { real, .. } => (paths.show(real), paths.name(real)),
        Place::Unknown(_) if file.access == Access::Enter => {
            (".".to_owned(), "a folder that is only known when it runs".to_owned())
        }
        Place::Unknown(text) => (text.clone(), text.clone()),
    };
    let verb = match (file.access, file.sweep.is_some()) {
        (Access::Enter, _) => "Works in",
        (Access::List, _) => "Looks at",
        (Access::Read, false) => "Reads",
        (Access::Read, true) => "Reads all in",
        (Access::Write, _) => "Writes",
        (Access::Delete, _) => "Deletes",
        (Access::MayRead | Access::MayWrite, _) => "May use",
    };
    let kind = if file.access.changes() { PartKind::Write } else { PartKind::Read };
    (kind, paths.with_numbers(text), paths.with_numbers(format!("{verb} {name}")))
}

pub(crate) fn conclude(judged: &[Judged]) -> Decision {
    let mut seen = HashSet::new();
    let mut judged: Vec<&Judged> = judged.iter().collect();
    judged.retain(|Judged { part, .. }| {
        seen.insert((part.span, &part.text, &part.summary, &part.path, part.verdict))
    });
    let verdict = judged.iter().map(|judged| judged.part.verdict).max().unwrap_or(Verdict::Ask);
    let mut deciding: Vec<&Judged> =
        judged.iter().copied().filter(|judged| judged.part.verdict == verdict).collect();
    deciding.dedup_by(|inner, runner| repeats(inner, runner));
    let sentence = |Judged { part, reason, .. }: &Judged| {
        format!("{}: {}", part.summary, label(wording::reason(reason).as_str(), 4 * MAX_TEXT_LENGTH))
    };
    let mut told = HashSet::new();
    let mut reasons: Vec<String> =
        deciding.into_iter().map(sentence).filter(|sentence| told.insert(sentence.clone())).collect();
    if let Some(more) = reasons.len().checked_sub(MAX_REASONS).filter(|more| *more > 1) {
        reasons.truncate(MAX_REASONS);
        reasons.push(format!("And {more} more"));
    }
    Decision {
        verdict,
        reasons,
        cacheable: false,
        always: Vec::new(),
        choices: Vec::new(),
        parts: judged.into_iter().map(|judged| judged.part.clone()).collect(),
        scripts: Vec::new(),
        confined: false,
        permit: None,
        stake: crate::Stake::default(),
        asking: crate::Asking::default(),
        classifiable: false,
        offers_edits: false,
    }
}

/// Whether a part only says again what the runner around it has: "Runs `pytest`" after "Runs `uv run pytest`".
fn repeats(inner: &Judged, runner: &Judged) -> bool {
    let commands = inner.act.and_then(Act::command).zip(runner.act.and_then(Act::command));
    inner.part.span == runner.part.span
        && inner.part.reason == runner.part.reason
        && commands.is_some_and(|(inner, runner)| inner.only_named && runner.only_named && inner.in_runner)
}

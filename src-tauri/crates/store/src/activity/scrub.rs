//! Turns a record into what may be kept: no secrets, no file contents, and a bounded size.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use sayso_policy::{Cause, Change, Edit, Part, Request, redact};
use serde_json::{Map, Value};

use super::entry::{Entry, MILLISECOND, Record, STORED_VERSION, Stored, call_text, rule_key};
use super::shorten::{LEFT_OUT, Shortener};
use crate::EnvStore;
use crate::env::KnownSecrets;

const MAX_COMMAND_BYTES: usize = 16 << 10;
const MAX_TEXT_BYTES: usize = 2 << 10;
const MAX_SENTENCE_BYTES: usize = 400;
const MAX_ARGUMENT_BYTES: usize = 300;
/// Of parts, reasons, edits, URLs, and the values in a tool's arguments.
const MAX_ITEMS: usize = 100;

/// How the names of arguments that carry a file's content end.
const CONTENT_KEYS: [&str; 12] = [
    "content", "contents", "text", "body", "data", "diff", "patch", "source", "string", "str", "edits",
    "base64",
];

pub(super) fn scrub(record: &Record, time: i64, env: &EnvStore) -> Stored {
    let Record { request, decision, .. } = record;
    let known = KnownSecrets::of(env, record.project.as_ref().unwrap_or(&request.cwd));
    let scrubber = Scrubber { known, changed: Cell::new(false) };
    let shortener = Shortener::new(request.command.as_deref().unwrap_or_default(), &decision.parts);
    let kept = scrubber.request(record, &shortener);
    let abridged = scrubber.changed.get();

    let mut rules: Vec<String> = Vec::new();
    for part in &decision.parts {
        if let Cause::Rule { rule, .. } = &part.cause {
            rules.push(rule_key(rule));
        }
    }
    rules.sort();
    rules.dedup();

    let mut parts: Vec<&Part> = decision.parts.iter().collect();
    if parts.len() > MAX_ITEMS {
        parts.sort_by_key(|part| std::cmp::Reverse(part.verdict));
        parts.truncate(MAX_ITEMS);
    }
    let shortened: Vec<(&str, String)> =
        parts.iter().filter_map(|part| Some((part.text.as_str(), shortener.part(part)?))).collect();
    let sentence = |text: &String| {
        let text = shortened.iter().fold(text.clone(), |text, (whole, short)| text.replace(whole, short));
        scrubber.text(&text, MAX_SENTENCE_BYTES)
    };
    let parts = parts.iter().map(|part| Part {
        text: sentence(&part.text),
        span: None,
        summary: sentence(&part.summary),
        reason: sentence(&part.reason),
        cause: scrubber.cause(&part.cause),
        ..**part
    });
    let entry = Entry {
        id: time,
        time: time / MILLISECOND,
        agent: request.agent.as_ref().map(|agent| scrubber.text(agent, MAX_SENTENCE_BYTES)),
        project: kept.project.clone(),
        call: call_text(&kept),
        verdict: record.verdict,
        decided_by: record.decided_by,
        note: record.note.as_ref().map(|note| scrubber.text(note, MAX_TEXT_BYTES)),
        reasons: decision.reasons.iter().take(MAX_ITEMS).map(sentence).collect(),
        parts: parts.collect(),
        request: kept,
        abridged,
    };
    Stored { version: STORED_VERSION, entry, rules }
}

struct Scrubber {
    known: KnownSecrets,
    changed: Cell<bool>,
}

impl Scrubber {
    fn request(&self, Record { request, project, .. }: &Record, shortener: &Shortener) -> Request {
        let text = |text: &String| self.text(text, MAX_TEXT_BYTES);
        let command = request.command.as_ref().map(|line| {
            let shortened = shortener.line().inspect(|_| self.changed.set(true));
            self.text(shortened.as_ref().unwrap_or(line), MAX_COMMAND_BYTES)
        });
        let edits = request.edits.iter().take(MAX_ITEMS).map(|edit| Edit {
            path: text(&edit.path),
            change: if edit.change == Change::Delete {
                Change::Delete
            } else {
                Change::Write { content: String::new() }
            },
        });
        Request {
            tool: text(&request.tool),
            cwd: printable(&request.cwd),
            command,
            url: request.url.as_ref().map(text),
            more_urls: request.more_urls.iter().take(MAX_ITEMS).map(text).collect(),
            query: request.query.as_ref().map(text),
            path: request.path.as_ref().map(text),
            glob: request.glob.as_ref().map(text),
            edits: edits.collect(),
            args: self.fields(&request.args, &mut { MAX_ITEMS }),
            project: project.as_deref().map(printable),
            skill: request.skill.as_deref().map(printable),
            agent_mode: request.agent_mode,
            sandbox: request.sandbox,
            ..Request::default()
        }
    }

    /// Secrets go before the text is cut, or the first half of one could stay.
    fn text(&self, text: &str, limit: usize) -> String {
        let mut kept = redact(&self.known.remove(text)).into_owned();
        if kept.len() > limit {
            kept.truncate(kept.floor_char_boundary(limit));
            kept.push('…');
        }
        if kept != text {
            self.changed.set(true);
        }
        kept
    }

    fn cause(&self, cause: &Cause) -> Cause {
        let mut cause = cause.clone();
        if let Cause::Rule { rule, .. } = &mut cause {
            rule.pattern = self.text(&rule.pattern, MAX_TEXT_BYTES);
            rule.args = self.fields(&rule.args, &mut { MAX_ITEMS });
        }
        cause
    }

    fn fields(&self, fields: &Map<String, Value>, room: &mut usize) -> Map<String, Value> {
        let kept = fields.iter().map_while(|(key, value)| {
            Some((self.text(key, MAX_ARGUMENT_BYTES), self.value(key, value, room)?))
        });
        kept.collect()
    }

    /// `None` once `room` is used up.
    fn value(&self, key: &str, value: &Value, room: &mut usize) -> Option<Value> {
        let replaced = |by: &str| {
            self.changed.set(true);
            Value::from(by)
        };
        if *room == 0 {
            self.changed.set(true);
            return None;
        }
        *room -= 1;
        let lowercase = key.to_ascii_lowercase();
        let is_content = CONTENT_KEYS.iter().any(|end| lowercase.ends_with(end));
        Some(match value {
            Value::Object(fields) => self.fields(fields, room).into(),
            Value::Array(items) => items.iter().map_while(|item| self.value(key, item, room)).collect(),
            Value::String(text) if is_content || text.len() > MAX_ARGUMENT_BYTES || text.contains('\n') => {
                replaced(LEFT_OUT)
            }
            Value::String(text) => {
                let kept = self.text(text, MAX_ARGUMENT_BYTES);
                // A password is told by the name that it is given.
                let named = format!("{key}={kept}");
                if kept == *text && redact(&named) != named { replaced("[secret]") } else { kept.into() }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        })
    }
}

/// JSON cannot hold a path that is not UTF-8.
fn printable(path: &Path) -> PathBuf {
    path.to_string_lossy().chars().take(4 * MAX_TEXT_BYTES).collect::<String>().into()
}

//! Turns a record into what may be kept: no secrets, no file contents, and a bounded size.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use sayso_policy::secret::Scrubber;
use sayso_policy::{Cause, Change, Edit, Part, Request, redact};
use serde_json::{Map, Value};

use super::entry::{Entry, MILLISECOND, Origin, Record, STORED_VERSION, Stored, call_text, rule_key};
use super::shorten::{LEFT_OUT, Shortener};
use crate::EnvStore;
use crate::env::KnownSecrets;

const MAX_COMMAND_BYTES: usize = 16 << 10;
const MAX_TEXT_BYTES: usize = 2 << 10;
const MAX_SENTENCE_BYTES: usize = 400;
const MAX_ARGUMENT_BYTES: usize = 300;
/// Of parts, reasons, edits, URLs, and the values in a tool's arguments.
pub(super) const MAX_ITEMS: usize = 100;
/// How the names of arguments that carry a file's content end.
const CONTENT_KEYS: [&str; 12] = [
    "content", "contents", "text", "body", "data", "diff", "patch", "source", "string", "str", "edits",
    "base64",
];

pub(super) fn scrub(record: &Record, time: i64, env: &EnvStore) -> Stored {
    let Record { request, decision, .. } = record;
    // Undo finds its call by this time.
    let time = record.kept.map_or(time, |(_, time)| time);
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
    let known = KnownSecrets::of(env, Some(record.project.as_ref().unwrap_or(&request.cwd)));
    let others = std::iter::once_with(|| {
        format!("{} {:?} {}", call_text(request), request.glob, Value::from(request.args.clone()))
    });
    let texts = parts.iter().map(|part| part.text.clone()).chain(record.note.clone());
    let texts = texts.chain(request.claim.clone()).chain(others);
    let scrubber = known.scrubber_for(request, texts);

    // Secrets go before anything is cut, or the first half of one could stay.
    let line = request.command.as_deref().map(|line| scrubber.command(line));
    let shortener = Shortener::new(line.as_deref().unwrap_or_default(), &decision.parts);
    let scrubbed =
        |part: &&Part| Part { text: scrubber.text(&part.text).into_owned(), span: None, ..(*part).clone() };
    let mut parts: Vec<Part> = parts.iter().map(scrubbed).collect();
    let shortened: Vec<(String, String)> =
        parts.iter().filter_map(|part| Some((part.text.clone(), shortener.part(part)?))).collect();
    let shorten = |text: &str| {
        shortened
            .iter()
            .fold(scrubber.sentence(text).into_owned(), |text, (whole, short)| text.replace(whole, short))
    };
    for part in &mut parts {
        (part.text, part.summary, part.reason) =
            (shorten(&part.text), shorten(&part.summary), shorten(&part.reason));
    }
    let command = shortener.line().or_else(|| line.as_deref().map(str::to_owned));
    let entry = Entry {
        id: time,
        time: time / MILLISECOND,
        machine: None,
        agent: request.agent.clone(),
        origin: Origin::of(request, record.branch.clone()),
        project: record.project.as_deref().map(printable),
        call: String::new(),
        verdict: record.verdict,
        decided_by: record.decided_by,
        note: record.note.clone(),
        reasons: decision.reasons.iter().take(MAX_ITEMS).map(|reason| shorten(reason)).collect(),
        parts,
        abridged: command != request.command,
        kept: record.kept.map(|(id, _)| id),
        request: Request { command, ..without_contents(request) },
    };
    Stored { version: STORED_VERSION, entry: scrub_entry(entry, &scrubber), rules }
}

/// What is needed to decide the call again, but for its command.
pub(super) fn without_contents(request: &Request) -> Request {
    let path_alone = |edit: &Edit| Edit {
        path: edit.path.clone(),
        change: if edit.change == Change::Delete {
            Change::Delete
        } else {
            Change::Write { content: String::new() }
        },
    };
    Request {
        tool: request.tool.clone(),
        cwd: printable(&request.cwd),
        url: request.url.clone(),
        more_urls: request.more_urls.iter().take(MAX_ITEMS).cloned().collect(),
        query: request.query.clone(),
        path: request.path.clone(),
        glob: request.glob.clone(),
        edits: request.edits.iter().take(MAX_ITEMS).map(path_alone).collect(),
        args: request.args.clone(),
        skill: request.skill.as_deref().map(printable),
        agent_mode: request.agent_mode,
        sandbox: request.sandbox,
        ..Request::default()
    }
}

/// `entry` with its secrets taken out and each text cut to its limit.
pub(super) fn scrub_entry(mut entry: Entry, scrubber: &Scrubber) -> Entry {
    let cleaner = Cleaner { scrubber, changed: Cell::new(entry.abridged) };
    let Request { tool, command, url, more_urls, query, path, glob, edits, args, project, .. } =
        &mut entry.request;
    project.clone_from(&entry.project);
    command.iter_mut().for_each(|line| *line = cleaner.cut(line, &scrubber.command(line), MAX_COMMAND_BYTES));
    *tool = cleaner.cut(tool, &redact(tool), MAX_TEXT_BYTES).into();
    let paths = edits.iter_mut().map(|edit| &mut edit.path);
    for text in [url, query, path, glob].into_iter().flatten().chain(more_urls).chain(paths) {
        *text = cleaner.text(text, MAX_TEXT_BYTES);
    }
    *args = cleaner.fields(args, &mut { MAX_ITEMS });
    entry.abridged = cleaner.changed.get();
    entry.call = call_text(&entry.request);

    for part in &mut entry.parts {
        part.text = cleaner.text(&part.text, MAX_SENTENCE_BYTES);
        if let Cause::Rule { rule, .. } = &mut part.cause {
            rule.pattern = cleaner.cut("", &scrubber.sentence(&redact(&rule.pattern)), MAX_TEXT_BYTES);
            rule.args = cleaner.fields(&rule.args, &mut { MAX_ITEMS });
        }
    }
    let sentences = entry.parts.iter_mut().flat_map(|part| [&mut part.summary, &mut part.reason]);
    for sentence in sentences.chain(&mut entry.reasons).chain(&mut entry.agent) {
        *sentence = cleaner.cut("", &scrubber.sentence(sentence), MAX_SENTENCE_BYTES);
    }
    entry.note.iter_mut().for_each(|note| *note = cleaner.text(&redact(note), MAX_TEXT_BYTES));
    let Origin { session, branch, subagent, claim } = &mut entry.origin;
    for name in [session, branch, subagent].into_iter().flatten() {
        *name = cleaner.cut("", &redact(name), MAX_ARGUMENT_BYTES);
    }
    claim.iter_mut().for_each(|claim| *claim = cleaner.text(&redact(claim), MAX_SENTENCE_BYTES));
    entry
}

struct Cleaner<'a> {
    scrubber: &'a Scrubber,
    changed: Cell<bool>,
}

impl Cleaner<'_> {
    fn text(&self, text: &str, limit: usize) -> String {
        self.cut(text, &self.scrubber.text(text), limit)
    }

    /// `clean`, cut to `limit`. Notes if that is no longer `text`.
    fn cut(&self, text: &str, clean: &str, limit: usize) -> String {
        let kept = match clean.get(..clean.floor_char_boundary(limit)) {
            Some(start) if clean.len() > limit + '…'.len_utf8() => format!("{start}…"),
            _ => clean.to_owned(),
        };
        self.changed.set(self.changed.get() || kept != text);
        kept
    }

    fn fields(&self, fields: &Map<String, Value>, room: &mut usize) -> Map<String, Value> {
        let kept = fields.iter().map_while(|(key, value)| {
            Some((self.text(key, MAX_ARGUMENT_BYTES), self.value(key, value, room)?))
        });
        kept.collect()
    }

    /// `None` once `room` is used up.
    fn value(&self, key: &str, value: &Value, room: &mut usize) -> Option<Value> {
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
                self.cut(text, LEFT_OUT, MAX_ARGUMENT_BYTES).into()
            }
            Value::String(text) => self.text(text, MAX_ARGUMENT_BYTES).into(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        })
    }
}

/// JSON cannot hold a path that is not UTF-8.
pub(super) fn printable(path: &Path) -> PathBuf {
    path.to_string_lossy().chars().take(4 * MAX_TEXT_BYTES).collect::<String>().into()
}

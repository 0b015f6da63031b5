//! Takes one call's secrets out of any text about that call, however the text quotes them.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use sayso_shell::TokenKind;
use serde_json::Value;

use super::line::{self, Typed};
use super::name::names_secret;
use super::value::{is_maskable, is_no_value};
use super::{MARK, Outline, UNSURE_MARK, spellings, text};
use crate::{Request, Rule, RuleKind, visible};

/// A text that was cut short may end in the start of a secret. Less than this gives nothing away.
const MIN_CUT_BYTES: usize = 4;
const SEPARATORS: [char; 8] = [';', '&', '|', '(', ')', '<', '>', '`'];
/// As deep as `serde_json` reads.
const MAX_JSON_DEPTH: usize = 128;

/// Whether a shell or JSON may add this byte to a value, or take it away. Secrets are compared without these.
pub(super) fn is_quoting(byte: u8) -> bool {
    matches!(byte, b'\'' | b'"' | b'\\' | b'$')
}

/// The bytes of `text` that are compared, each with its place. Spaces in a row count as one, and a
/// backslash takes a line's end with it.
fn compared(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut after_space, mut after_backslash) = (false, false);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        let joins_lines = std::mem::replace(&mut after_backslash, byte == b'\\') && byte == b'\n';
        if is_quoting(byte) || joins_lines {
            return None;
        }
        let is_space = byte.is_ascii_whitespace();
        let repeats = std::mem::replace(&mut after_space, is_space) && is_space;
        (!repeats).then_some((at, if is_space { b' ' } else { byte.to_ascii_lowercase() }))
    })
}

fn is_a_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_lowercase() || "/._-".contains(c))
}

fn comparable(text: &str) -> Vec<u8> {
    compared(text).map(|(_, byte)| byte).collect()
}

#[derive(Debug)]
struct Sought {
    /// The lead and then the value, as they are compared.
    bytes: Vec<u8>,
    lead: usize,
    value: String,
    /// It is from the keyring, and not merely typed like a secret.
    is_known: bool,
    /// It counts only as a whole, and not as the start of a longer word.
    is_whole: bool,
}

#[derive(Debug, Default)]
pub struct Scrubber {
    sought: Vec<Sought>,
    finder: Option<AhoCorasick>,
    outlines: Vec<Outline>,
    /// The agent's own text, as it is compared. Only kept while there are outlines.
    typed_text: String,
}

/// A stretch of a text that is to be hidden.
struct Hit<'a> {
    range: Range<usize>,
    /// `None` for a word that only could be a secret.
    sought: Option<&'a Sought>,
}

impl Scrubber {
    /// For what `request` types as a secret, and for the `known` values.
    #[must_use]
    pub fn for_request(request: &Request, known: &[String]) -> Self {
        let mut typed = request.command.as_deref().map(|line| line::in_line(line, known)).unwrap_or_default();
        let texts = request.url.iter().chain(&request.more_urls).chain(&request.query).chain(&request.path);
        typed.extend(texts.flat_map(|text| line::in_text(text)));
        for (name, value) in &request.args {
            in_json(name, value, known, 0, &mut typed);
        }
        Self::new(&typed, known)
    }

    /// For the secrets that `rule` spells out. A wildcard or a word such as `root` is none worth hiding.
    #[must_use]
    pub fn for_rule(rule: &Rule, known: &[String]) -> Self {
        let mut typed = match rule.kind {
            RuleKind::Command => line::in_line(&rule.pattern, known),
            RuleKind::Tool | RuleKind::Domain | RuleKind::Read | RuleKind::Write => Vec::new(),
        };
        for (name, value) in &rule.args {
            in_json(name, value, known, 0, &mut typed);
        }
        typed.retain(|typed| is_maskable(&typed.value) && (rule.exact || !typed.value.contains('*')));
        Self::new(&typed, known)
    }

    /// `rule` with a mark in the place of each secret.
    #[must_use]
    pub fn rule(&self, rule: &Rule) -> Rule {
        let args = rule.args.iter().map(|(name, value)| (name.clone(), self.json(value)));
        Rule { pattern: self.text(&rule.pattern).into_owned(), args: args.collect(), ..rule.clone() }
    }

    fn json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, value)| (name, self.json(value))).collect(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        }
    }

    /// For when the known values are not at hand: it hides each word that fits one of their outlines.
    #[must_use]
    pub fn unsure(request: &Request, outlines: Vec<Outline>) -> Self {
        let json = serde_json::to_string(request).unwrap_or_default();
        let typed_text = String::from_utf8_lossy(&comparable(&json)).into_owned();
        Self { outlines, typed_text, ..Self::for_request(request, &[]) }
    }

    #[must_use]
    pub fn is_unsure(&self) -> bool {
        !self.outlines.is_empty()
    }

    fn new(typed: &[Typed], known: &[String]) -> Self {
        let mut sought = Vec::new();
        let mut add = |lead: &str, value: String, is_known, is_whole| {
            let bytes = comparable(&format!("{lead}{value}"));
            let lead = comparable(lead).len();
            sought.extend((bytes.len() > lead).then_some(Sought { bytes, lead, value, is_known, is_whole }));
        };
        for spelling in known.iter().flat_map(|value| spellings(value)) {
            add("", spelling, true, false);
        }
        for Typed { lead, value } in typed {
            // Elsewhere, a word or several could be a command or a path that the person must see.
            let stands_alone =
                is_maskable(value) && !value.contains(' ') && (!is_a_word(value) || value.len() >= 16);
            let lead = if stands_alone { "" } else { lead };
            add(&visible(lead), visible(value).into_owned(), false, !stands_alone);
            add(lead, value.clone(), false, !stands_alone);
        }
        // Text that is cut into commands with no regard for quoting has a secret in pieces.
        let values =
            typed.iter().map(|typed| (&typed.value, false)).chain(known.iter().map(|value| (value, true)));
        for (value, is_known) in values.filter(|(value, _)| value.contains(SEPARATORS)) {
            let is_random = |piece: &&str| is_maskable(piece) && !piece.contains(' ') && !is_a_word(piece);
            value
                .split(SEPARATORS)
                .filter(is_random)
                .for_each(|piece| add("", piece.to_owned(), is_known, false));
        }
        sought.sort_by(|a, b| (&a.bytes, b.is_known).cmp(&(&b.bytes, a.is_known)));
        sought.dedup_by(|a, b| a.bytes == b.bytes && a.lead == b.lead);
        let build = || {
            let mut builder = AhoCorasick::builder();
            builder
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .build(sought.iter().map(|one| &one.bytes))
                .ok()
        };
        let finder = (!sought.is_empty()).then(build).flatten();
        // With no way to find them, nothing that could be one is shown.
        let outlines = (finder.is_none() && !sought.is_empty()).then_some(Outline::ANY).into_iter().collect();
        Self { sought, finder, outlines, typed_text: String::new() }
    }

    /// Whether something that it hides for being typed like a secret could be code.
    #[must_use]
    pub fn may_hide_code(&self) -> bool {
        self.sought
            .iter()
            .any(|sought| !sought.is_known && sought.value.contains([' ', '(', ';', '\n', '\\']))
    }

    /// Whether saving `rule` could put a secret in the settings.
    #[must_use]
    pub fn finds_any_in_rule(&self, rule: &Rule) -> bool {
        let args = (!rule.args.is_empty()).then(|| Value::from(rule.args.clone()).to_string());
        [&rule.pattern].into_iter().chain(&args).any(|text| !self.hits(text).is_empty())
    }

    /// As [`Self::text`], for Sayso's own words: a plain word that the agent did not type is no secret.
    #[must_use]
    pub fn sentence<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let is_ours = |hit: &Hit| {
            let word = text.get(hit.range.clone()).unwrap_or_default().trim_end_matches([':', ',', '.']);
            let word = word.strip_suffix("'s").unwrap_or(word).to_ascii_lowercase();
            hit.sought.is_none()
                && word.bytes().all(|byte| byte.is_ascii_lowercase())
                && !self.typed_text.contains(&word)
        };
        // The backticks that Sayso puts around a word make it no longer.
        let words = if self.typed_text.contains('`') { text.to_owned() } else { text.replace('`', " ") };
        replace(text, self.hits_among(text, &words).into_iter().filter(|hit| !is_ours(hit)).collect(), false)
    }

    /// `text` with a mark in the place of each secret.
    #[must_use]
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, self.hits(text), false)
    }

    /// As [`Self::text`], but each line of a secret gets a mark, so that lines keep their numbers.
    #[must_use]
    pub fn lines<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replace(text, self.hits(text), true)
    }

    /// As [`Self::text`], for a shell line.
    #[must_use]
    pub fn command<'t>(&self, line: &'t str) -> Cow<'t, str> {
        replace(line, self.hits_in_command(line), false)
    }

    /// The stretches of a shell line to hide, in order, each with its mark.
    #[must_use]
    pub fn in_command(&self, line: &str) -> Vec<(Range<usize>, &'static str)> {
        self.hits_in_command(line).into_iter().map(|hit| (hit.range.clone(), hit.mark())).collect()
    }

    /// Nothing hides a program or an operator by being typed like a secret.
    fn hits_in_command(&self, line: &str) -> Vec<Hit<'_>> {
        let mut hits = self.hits(line);
        if hits.iter().any(Hit::is_typed) {
            let mut tokens = sayso_shell::highlight(line);
            tokens.retain(|token| matches!(token.kind, TokenKind::Program | TokenKind::Operator));
            hits.retain(|hit| {
                let next = tokens.partition_point(|token| token.span.end <= hit.range.start);
                !hit.is_typed() || tokens.get(next).is_none_or(|token| token.span.start >= hit.range.end)
            });
        }
        hits
    }

    /// In order, and not overlapping.
    fn hits(&self, text: &str) -> Vec<Hit<'_>> {
        self.hits_among(text, text)
    }

    /// `words` is `text`, with spaces for whatever else parts its words.
    fn hits_among(&self, text: &str, words: &str) -> Vec<Hit<'_>> {
        let mut hits = self.values_in(text);
        hits.extend(
            Outline::stretches_in(&self.outlines, words).into_iter().map(|range| Hit { range, sought: None }),
        );
        hits.sort_by_key(|hit| (hit.range.start, usize::MAX - hit.range.end));
        hits.dedup_by(|later, first| {
            let overlaps = later.range.start < first.range.end;
            first.range.end = if overlaps { first.range.end.max(later.range.end) } else { first.range.end };
            overlaps
        });
        hits
    }

    fn values_in(&self, text: &str) -> Vec<Hit<'_>> {
        let Some(finder) = &self.finder else { return Vec::new() };
        let bytes = comparable(text);
        let mut found: Vec<(Range<usize>, &Sought)> = Vec::new();
        for at in finder.find_overlapping_iter(&bytes) {
            let Some(sought) = self.sought.get(at.pattern().as_usize()) else { continue };
            let in_word = |place: Option<usize>| {
                place.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric)
            };
            let goes_on = in_word(Some(at.end())) || (sought.lead == 0 && in_word(at.start().checked_sub(1)));
            found
                .extend((!sought.is_whole || !goes_on).then(|| (at.start() + sought.lead..at.end(), sought)));
        }
        found.extend(self.cut_short(&bytes));
        if found.is_empty() {
            return Vec::new();
        }
        let places: Vec<u32> = compared(text).map(|(at, _)| u32::try_from(at).unwrap_or(u32::MAX)).collect();
        let hit = |(range, sought): (Range<usize>, _)| {
            let (start, last) = (*places.get(range.start)? as usize, *places.get(range.end - 1)? as usize);
            Some(Hit { range: with_its_ends(text, start..last + 1, sought), sought: Some(sought) })
        };
        found.into_iter().filter_map(hit).collect()
    }

    /// The start of a secret before each `…`.
    fn cut_short(&self, bytes: &[u8]) -> Vec<(Range<usize>, &Sought)> {
        let ellipsis = "…".as_bytes();
        let ends = bytes.windows(ellipsis.len()).enumerate().filter(|(_, window)| *window == ellipsis);
        let mut found = Vec::new();
        for (kept, _) in ends.take(16).filter_map(|(end, _)| bytes.split_at_checked(end)) {
            for sought in &self.sought {
                let lengths = (sought.lead + MIN_CUT_BYTES..sought.bytes.len().min(kept.len() + 1)).rev();
                let mut starts = lengths
                    .filter(|&length| sought.bytes.get(..length).is_some_and(|start| kept.ends_with(start)));
                found.extend(
                    starts.next().map(|length| (kept.len() - length + sought.lead..kept.len(), sought)),
                );
            }
        }
        found
    }
}

/// `range`, with the `$` or backslash that the secret itself starts or ends in.
fn with_its_ends(text: &str, range: Range<usize>, sought: &Sought) -> Range<usize> {
    let is_mark = |c: char| c == '$' || c == '\\';
    let (before, after) =
        (text.get(..range.start).unwrap_or_default(), text.get(range.end..).unwrap_or_default());
    let start =
        if sought.value.starts_with(is_mark) { before.trim_end_matches(is_mark).len() } else { range.start };
    let rest = if sought.value.ends_with(is_mark) { after.trim_start_matches(is_mark) } else { after };
    start..text.len() - rest.len()
}

impl Hit<'_> {
    fn is_typed(&self) -> bool {
        self.sought.is_some_and(|sought| !sought.is_known)
    }

    fn mark(&self) -> &'static str {
        if self.sought.is_some() { MARK } else { UNSURE_MARK }
    }
}

fn replace<'t>(text: &'t str, hits: Vec<Hit>, keep_lines: bool) -> Cow<'t, str> {
    if hits.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut clean, mut copied) = (String::new(), 0);
    for hit in hits {
        let hidden = text.get(hit.range.clone()).unwrap_or_default();
        let marks = if keep_lines { hidden.split('\n').count() } else { 1 };
        clean.extend([
            text.get(copied..hit.range.start).unwrap_or_default(),
            &vec![hit.mark(); marks].join("\n"),
        ]);
        // A quote that opens or closes inside the secret stays, so that the rest reads as it did.
        let own = hit.sought.map_or("", |sought| sought.value.trim_matches(['\'', '"']));
        let is_unpaired = |quote: &char| {
            hidden.matches(*quote).count().saturating_sub(own.matches(*quote).count()) % 2 == 1
        };
        let mut quotes: Vec<char> = ['\'', '"'].into_iter().filter(is_unpaired).collect();
        quotes.sort_by_key(|quote| hidden.find(*quote));
        clean.extend(quotes);
        copied = hit.range.end;
    }
    Cow::Owned(clean + text.get(copied..).unwrap_or_default())
}

/// A tool's argument is a secret by its name, or holds one as any text may.
fn in_json(name: &str, value: &Value, known: &[String], depth: usize, typed: &mut Vec<Typed>) {
    match value {
        _ if depth > MAX_JSON_DEPTH => {}
        Value::String(text) if names_secret(name) && !is_no_value(text) => {
            typed.push(Typed::new("", text::without_scheme(text)));
        }
        Value::String(text) if ["command", "cmd", "script"].contains(&name) => {
            typed.extend(line::in_line(text, known));
        }
        Value::String(text) => typed.extend(line::in_text(text)),
        Value::Array(items) => items.iter().for_each(|item| in_json(name, item, known, depth + 1, typed)),
        Value::Object(fields) => {
            // `{"name": "API_TOKEN", "value": "…"}`
            let label = ["name", "key"].iter().find_map(|field| fields.get(*field)?.as_str());
            for (field, value) in fields {
                in_json(label.filter(|_| field == "value").unwrap_or(field), value, known, depth + 1, typed);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// `text`, which stands by itself, without what looks like a token, a key or a password.
#[must_use]
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut typed: Vec<Typed> = line::in_text(text).collect();
    typed.extend(text.contains(' ').then(|| line::in_line(text, &[])).into_iter().flatten());
    Scrubber::new(&typed, &[]).text(text)
}

/// `code` without the tokens and keys that are secrets by their own look. Its lines keep their numbers.
#[must_use]
pub fn redact_tokens(code: &str) -> Cow<'_, str> {
    let issued = text::secrets(code).into_iter().filter(|found| found.is_issued);
    let typed: Vec<Typed> = issued.filter_map(|found| Some(Typed::new("", code.get(found.range)?))).collect();
    Scrubber::new(&typed, &[]).lines(code)
}

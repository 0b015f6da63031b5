//! Leaves the contents of files out of shell text, and keeps the commands in it.

use std::ops::Range;

use sayso_policy::{Part, PartKind, visible};
use sayso_shell::{TokenKind, highlight};

pub(super) const LEFT_OUT: &str = "[left out]";

/// In a line that writes a file, a long string is most likely what it writes.
const MAX_STRING_BESIDE_A_WRITE: usize = 200;
const MAX_STRING: usize = 1000;
/// Scripts nested deeper are left out whole. The entry's parts still list their commands.
const MAX_DEPTH: usize = 3;
/// How far before a string or a heredoc the shell that runs it is looked for.
const MAX_LEAD_BYTES: usize = 500;
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];
/// The start of what was left out is recognised by this many bytes of it.
const OPENING_BYTES: Range<usize> = 6..40;
const MAX_OPENINGS: usize = 100;

/// Shortens one call's line, and the parts that the engine made of it.
pub(super) struct Shortener<'a> {
    line: &'a str,
    longest: usize,
    cuts: Vec<&'a str>,
}

impl<'a> Shortener<'a> {
    pub(super) fn new(line: &'a str, parts: &[Part]) -> Self {
        let writes = parts.iter().any(|part| part.kind == PartKind::Write);
        let longest = if writes { MAX_STRING_BESIDE_A_WRITE } else { MAX_STRING };
        let uncut = Self { line, longest, cuts: Vec::new() };
        Self { cuts: uncut.cuts_in(line), ..uncut }
    }

    /// `None` if there is nothing to leave out.
    pub(super) fn line(&self) -> Option<String> {
        (!self.cuts.is_empty()).then(|| without(self.line, &self.cuts))
    }

    /// A part's text has its words expanded, so what a heredoc held can turn up there as an argument.
    pub(super) fn part(&self, part: &Part) -> Option<String> {
        if !matches!(part.kind, PartKind::Command | PartKind::Unreadable) {
            return None;
        }
        let text = part.text.replace('↵', "\n");
        let mut kept = without(&text, &self.cuts_in(&text));
        for cut in self.cuts.iter().take(MAX_OPENINGS) {
            let plain = cut.split(['\'', '"', '\\', '$']).next().unwrap_or_default();
            let opening = plain.get(..plain.floor_char_boundary(OPENING_BYTES.end)).unwrap_or_default();
            if let Some(start) = kept.find(opening).filter(|_| opening.len() >= OPENING_BYTES.start) {
                kept.replace_range(start.., LEFT_OUT);
            }
        }
        (kept != text).then(|| visible(&kept).into_owned())
    }

    /// Slices of `text`, in order.
    fn cuts_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let encoded = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        let mut cuts: Vec<&str> = encoded.filter(|run| run.len() > self.longest).collect();
        self.find_contents(text, 0, &mut cuts);
        cuts.retain(|cut| !cut.is_empty());
        cuts.sort_by_key(|cut| cut.as_ptr());
        cuts
    }

    fn find_contents<'t>(&self, script: &'t str, depth: usize, cuts: &mut Vec<&'t str>) {
        if script.len() <= self.longest && !script.contains("<<") {
            return;
        }
        for token in highlight(script) {
            let start = token.span.start;
            let lead = script.get(script.floor_char_boundary(start.saturating_sub(MAX_LEAD_BYTES))..start);
            let (Some(lead), Some(text)) = (lead, script.get(token.span)) else { continue };
            let (text, is_run, is_content) = match token.kind {
                TokenKind::Heredoc => (text.trim_matches('\n'), feeds_a_shell(lead), true),
                TokenKind::String => (unquoted(text), is_shell_argument(lead), text.len() > self.longest),
                _ => continue,
            };
            if is_run && depth < MAX_DEPTH {
                self.find_contents(text, depth + 1, cuts);
            } else if is_content {
                cuts.push(text);
            }
        }
    }
}

fn unquoted(string: &str) -> &str {
    let string = string.strip_prefix("$'").or(string.strip_prefix(['"', '\''])).unwrap_or(string);
    string.strip_suffix(['"', '\'']).unwrap_or(string)
}

fn is_shell(word: &str) -> bool {
    word.rsplit('/').next().is_some_and(|name| SHELLS.contains(&name))
}

/// Whether `lead` ends like `bash -lc ` or `eval `.
fn is_shell_argument(lead: &str) -> bool {
    let mut words = lead.split_whitespace().rev();
    match words.next() {
        Some("eval") => true,
        Some(flag) if flag.starts_with('-') && flag.contains('c') => {
            words.find(|word| !word.starts_with('-')).is_some_and(is_shell)
        }
        _ => false,
    }
}

/// Whether `lead` ends in a line like `bash <<EOF` or `cat <<EOF | sh`.
fn feeds_a_shell(lead: &str) -> bool {
    let header = lead.trim_end().lines().next_back().unwrap_or_default();
    let mut pipelines = header.split("&&").flat_map(|list| list.split(';'));
    pipelines.any(|pipeline| pipeline.contains("<<") && pipeline.split([' ', '|']).any(is_shell))
}

/// `cuts` are slices of `text`, in order, and may overlap.
fn without(text: &str, cuts: &[&str]) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for cut in cuts {
        let start = cut.as_ptr().addr() - text.as_ptr().addr();
        if let Some(between) = text.get(from..start) {
            kept.extend([between, LEFT_OUT]);
        }
        from = from.max(start + cut.len());
    }
    kept + text.get(from..).unwrap_or_default()
}

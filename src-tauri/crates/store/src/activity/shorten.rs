//! Leaves the contents of files out of shell text, and keeps the commands in it.

use std::ops::Range;

use sayso_policy::{Part, PartKind};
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

pub(super) struct Shortener {
    longest: usize,
}

impl Shortener {
    pub(super) fn for_call(parts: &[Part]) -> Self {
        let writes = parts.iter().any(|part| part.kind == PartKind::Write);
        Self { longest: if writes { MAX_STRING_BESIDE_A_WRITE } else { MAX_STRING } }
    }

    /// `None` if there is nothing to leave out.
    pub(super) fn shorten(&self, line: &str) -> Option<String> {
        let encoded = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        let mut cuts: Vec<&str> = encoded.filter(|run| run.len() > self.longest).collect();
        self.find_contents(line, 0, &mut cuts);
        let mut cuts: Vec<_> =
            cuts.iter().filter(|cut| !cut.is_empty()).map(|cut| inside(line, cut)).collect();
        cuts.sort_by_key(|cut| cut.start);
        cuts.first()?;
        let (mut kept, mut from) = (String::new(), 0);
        for cut in cuts {
            if let Some(between) = line.get(from..cut.start) {
                kept.extend([between, LEFT_OUT]);
            }
            from = from.max(cut.end);
        }
        Some(kept + line.get(from..).unwrap_or_default())
    }

    fn find_contents<'a>(&self, script: &'a str, depth: usize, cuts: &mut Vec<&'a str>) {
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

/// Where `slice`, which was cut from `line`, is in it.
fn inside(line: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - line.as_ptr().addr();
    start..start + slice.len()
}

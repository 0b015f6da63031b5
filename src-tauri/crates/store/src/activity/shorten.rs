//! Leaves the contents of files out of a shell line, and keeps the commands in it.

use std::ops::Range;

use sayso_policy::{Part, PartKind};
use sayso_shell::{TokenKind, highlight};

pub(super) const LEFT_OUT: &str = "[left out]";

/// In a line that writes a file, a long string is most likely what it writes.
const MAX_STRING_BESIDE_A_WRITE: usize = 200;
const MAX_STRING: usize = 1000;

/// Stretches of a line, in order and apart.
pub(super) struct Cuts(Vec<Range<usize>>);

impl Cuts {
    pub(super) fn find(line: &str, parts: &[Part]) -> Self {
        let writes = line.contains('>') || parts.iter().any(|part| part.kind == PartKind::Write);
        let longest = if writes { MAX_STRING_BESIDE_A_WRITE } else { MAX_STRING };
        if line.len() <= longest && !line.contains("<<") {
            return Self(Vec::new());
        }
        let mut found: Vec<Range<usize>> = highlight(line)
            .into_iter()
            .filter_map(|token| {
                let text = line.get(token.span.clone())?;
                let kept_at_ends: &[char] = match token.kind {
                    TokenKind::Heredoc => &['\n'],
                    TokenKind::String if text.len() > longest => &['"', '\'', '$'],
                    _ => return None,
                };
                Some(inside(line, text.trim_matches(kept_at_ends)))
            })
            .collect();
        let encoded = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        found.extend(encoded.filter(|run| run.len() > longest).map(|run| inside(line, run)));

        // Text that a shell runs is no file's content, and an agent must not hide a command in it.
        let commands = parts.iter().filter(|part| part.kind == PartKind::Command);
        let mut starts: Vec<usize> = commands.filter_map(|part| Some(part.span?.0)).collect();
        starts.sort_unstable();
        found.retain(|cut| {
            let next = starts.get(starts.partition_point(|&start| start < cut.start));
            !cut.is_empty() && next.is_none_or(|start| !cut.contains(start))
        });
        found.sort_by_key(|cut| cut.start);
        found.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        Self(found)
    }

    /// That stretch of `line` with the cuts made, or `None` if no cut touches it.
    pub(super) fn apply(&self, line: &str, stretch: Range<usize>) -> Option<String> {
        let mut cuts =
            self.0.iter().filter(|cut| cut.start < stretch.end && cut.end > stretch.start).peekable();
        cuts.peek()?;
        let (mut kept, mut from) = (String::new(), stretch.start);
        for cut in cuts {
            kept.extend([line.get(from..cut.start).unwrap_or_default(), LEFT_OUT]);
            from = cut.end;
        }
        Some(kept + line.get(from..stretch.end).unwrap_or_default())
    }
}

/// Where `slice`, which was cut from `line`, is in it.
fn inside(line: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - line.as_ptr().addr();
    start..start + slice.len()
}

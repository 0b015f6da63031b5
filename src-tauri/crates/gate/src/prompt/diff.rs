//! What an edit does to a file, line by line.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::time::Duration;

use sayso_policy::{Change, redact};
use similar::{ChangeTag, TextDiff};

use super::{DiffKind, DiffLine};
use crate::mask::Mask;

pub(super) const MAX_FILE_BYTES: usize = 8 << 20;
/// Edits times the size of the file, since each one copies it.
const MAX_WORK_BYTES: usize = 256 << 20;
/// After this the diff is still right, but longer than it need be.
const EFFORT: Duration = Duration::from_millis(40);
const CONTEXT_LINES: usize = 3;

/// The file as it is now.
pub(super) enum Before {
    Missing,
    Text(String),
    /// Holds the reason.
    NotShown(String),
}

impl From<io::Result<Vec<u8>>> for Before {
    fn from(read: io::Result<Vec<u8>>) -> Self {
        match read.map(String::from_utf8) {
            Ok(Ok(text)) => Self::Text(text),
            Ok(Err(_)) => Self::NotShown("it is not text".to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Missing,
            Err(error) => Self::NotShown(error.to_string()),
        }
    }
}

/// The lines, and a note when they are not against the file on disk.
pub(super) fn lines(before: &Before, changes: &[&Change], mask: &Mask) -> (Vec<DiffLine>, Option<String>) {
    let mut diff = Diff { lines: Vec::new(), mask };
    let old = match before {
        Before::Missing => "",
        Before::Text(text) => text,
        Before::NotShown(why) => {
            diff.push_as_sent(changes);
            return (diff.lines, Some(format!("What the file holds now is not shown: {why}")));
        }
    };
    // Agents write `\n` whatever the file has, and their tools convert.
    let crlf = old.contains("\r\n");
    let old = plain_ends(old, crlf);
    let Some(new) = apply(&old, changes, crlf) else {
        diff.push_as_sent(changes);
        return (diff.lines, Some("This is the change as the agent sent it".to_owned()));
    };
    diff.push_compared(&old, &new, true);
    let same = diff.lines.is_empty() && !changes.is_empty() && !old.is_empty();
    (diff.lines, same.then(|| "The text stays the same".to_owned()))
}

fn plain_ends(text: &str, crlf: bool) -> Cow<'_, str> {
    if crlf { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// `None` where only the agent's own tool knows the result: it matches loosely, or reads a patch.
fn apply(old: &str, changes: &[&Change], crlf: bool) -> Option<String> {
    let mut text = old.to_owned();
    let mut work = 0;
    for change in changes {
        work += text.len();
        text = match change {
            _ if work > MAX_WORK_BYTES => return None,
            Change::Write { content } => plain_ends(content, crlf).into_owned(),
            Change::Delete => String::new(),
            Change::Patch { .. } => return None,
            Change::Replace { old, new, .. } if old.is_empty() => text.is_empty().then(|| new.clone())?,
            Change::Replace { old, new, all } => {
                let (old, new) = (plain_ends(old, crlf), plain_ends(new, crlf));
                let times = text.matches(&*old).count();
                if times == 0 || (times > 1 && !all) || times.saturating_mul(new.len()) > MAX_FILE_BYTES {
                    return None;
                }
                text.replace(&*old, &new)
            }
        };
    }
    Some(text)
}

struct Diff<'a> {
    lines: Vec<DiffLine>,
    mask: &'a Mask,
}

impl Diff<'_> {
    fn push_as_sent(&mut self, changes: &[&Change]) {
        for change in changes {
            self.push_gap();
            match change {
                Change::Write { content } => self.push_compared("", content, false),
                Change::Replace { old, new, .. } => self.push_compared(old, new, false),
                Change::Patch { diff } => self.push_patch(diff),
                Change::Delete => {}
            }
        }
    }

    fn push_patch(&mut self, patch: &str) {
        for line in patch.lines() {
            match line.split_at_checked(1) {
                Some(("+", text)) => self.push(DiffKind::Added, None, None, text),
                Some(("-", text)) => self.push(DiffKind::Removed, None, None, text),
                Some((" ", text)) => self.push(DiffKind::Context, None, None, text),
                _ if line.starts_with("@@") => self.push_gap(),
                _ => self.push(DiffKind::Context, None, None, line),
            }
        }
    }

    fn push_compared(&mut self, old: &str, new: &str, numbered: bool) {
        // Not `diff_lines`, to which a lone `\r` ends a line.
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let compared = TextDiff::configure().timeout(EFFORT).diff_slices(&old, &new);
        let number = |index: Option<usize>| u32::try_from(index? + 1).ok().filter(|_| numbered);
        for group in compared.grouped_ops(CONTEXT_LINES) {
            self.push_gap();
            for change in group.iter().flat_map(|op| compared.iter_changes(op)) {
                let kind = match change.tag() {
                    ChangeTag::Equal => DiffKind::Context,
                    ChangeTag::Insert => DiffKind::Added,
                    ChangeTag::Delete => DiffKind::Removed,
                };
                let text = change.value().strip_suffix('\n').unwrap_or(change.value());
                self.push(kind, number(change.old_index()), number(change.new_index()), text);
            }
        }
    }

    fn push_gap(&mut self) {
        if self.lines.last().is_some_and(|last| last.kind != DiffKind::Gap) {
            self.push(DiffKind::Gap, None, None, "");
        }
    }

    fn push(&mut self, kind: DiffKind, old: Option<u32>, new: Option<u32>, text: &str) {
        // What the agent adds is shown whole, or code could pose as a token and go unread.
        let text = if kind == DiffKind::Added { text.into() } else { redact(text) };
        self.lines.push(DiffLine { kind, old, new, text: self.mask.line(&text) });
    }
}

//! What an edit does to a file, line by line.

use std::borrow::Cow;
use std::io::{self, ErrorKind};

use imara_diff::{Algorithm, Hunk, InternedInput};
use sayso_policy::{CellEdit, Change, redact};

use super::{DiffKind, DiffLine, notebook};
use crate::mask::Redactor;

pub(super) const CREDENTIALS: &str = "it holds credentials";
pub(crate) const MAX_FILE_BYTES: usize = 8 << 20;
/// Edits times the size of the file, since each one copies it.
const MAX_WORK_BYTES: usize = 256 << 20;
const CONTEXT_LINES: u32 = 3;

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
            Ok(Ok(text)) if holds_a_key(&text) => Self::NotShown(CREDENTIALS.to_owned()),
            Ok(Ok(text)) => Self::Text(text),
            Ok(Err(_)) => Self::NotShown("it is not text".to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Missing,
            Err(error) => Self::NotShown(error.to_string()),
        }
    }
}

/// A few lines from the middle of a key do not look like a secret.
fn holds_a_key(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| line.starts_with("-----BEGIN") && line.contains("PRIVATE KEY"))
}

/// The lines, and a note on what they do not show.
pub(super) fn lines(
    before: &Before,
    changes: &[&Change],
    mask: &Redactor,
) -> (Vec<DiffLine>, Option<String>) {
    let mut diff = Diff { lines: Vec::new(), mask };
    let old = match before {
        Before::Missing => "",
        Before::Text(text) => text,
        Before::NotShown(why) => {
            diff.push_as_sent(changes);
            return (diff.lines, Some(format!("What the file holds now is not shown: {why}")));
        }
    };
    if let [Change::Cell { id, edit, source }] = changes {
        let note = diff.push_cell(old, id.as_deref(), *edit, source);
        return (diff.lines, Some(note));
    }
    // An agent names a piece of the text with `\n` whatever the file has, and its tool converts.
    let crlf = old.contains("\r\n");
    let plain = plain_ends(old, crlf);
    let Some(new) = apply(&plain, changes, crlf) else {
        diff.push_as_sent(changes);
        return (diff.lines, Some("This is the change as the agent sent it".to_owned()));
    };
    diff.push_compared(&plain, &plain_ends(&new, new.contains("\r\n")), true);
    let written = apply(old, changes, false).filter(|_| changes.iter().any(|change| sets_line_ends(change)));
    let note = match written.and_then(|written| line_ends_note(old, &written)) {
        Some(note) => Some(note),
        None if changes.is_empty() || old.is_empty() || new.is_empty() => None,
        None if diff.lines.is_empty() => Some("The text stays the same".to_owned()),
        None => match (old.ends_with('\n'), new.ends_with('\n')) {
            (true, false) => Some("The line end after the last line is removed".to_owned()),
            (false, true) => Some("A line end is added after the last line".to_owned()),
            (true, true) | (false, false) => None,
        },
    };
    (diff.lines, note)
}

/// Whether the agent has spelt the line ends out itself.
fn sets_line_ends(change: &Change) -> bool {
    match change {
        Change::Write { .. } => true,
        Change::Replace { old, new, .. } => old.contains('\r') || new.contains('\r'),
        Change::Patch { .. } | Change::Cell { .. } | Change::Delete => false,
    }
}

fn line_ends_note(old: &str, new: &str) -> Option<String> {
    let style = |text: &str| match (text.matches("\r\n").count(), text.matches('\n').count()) {
        (_, 0) => None,
        (0, _) => Some("Unix (LF)"),
        (crlf, all) if crlf == all => Some("Windows (CRLF)"),
        _ => Some("a mix of LF and CRLF"),
    };
    let (from, to) = (style(old)?, style(new)?);
    if from != to {
        return Some(format!("The line ends change from {from} to {to}"));
    }
    (old != new && plain_ends(old, true) == plain_ends(new, true)).then(|| "Only line ends change".to_owned())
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
            Change::Patch { .. } | Change::Cell { .. } => return None,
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
    mask: &'a Redactor,
}

impl Diff<'_> {
    fn push_as_sent(&mut self, changes: &[&Change]) {
        for change in changes {
            self.push_gap();
            match change {
                Change::Write { content } | Change::Cell { source: content, .. } => {
                    self.push_compared("", content, false)
                }
                Change::Replace { old, new, .. } => self.push_compared(old, new, false),
                Change::Patch { diff } => self.push_patch(diff),
                Change::Delete => {}
            }
        }
    }

    /// Gives what the edit does, in words.
    fn push_cell(&mut self, file: &str, id: Option<&str>, edit: CellEdit, source: &str) -> String {
        let (name, old) = match (id.and_then(|id| notebook::cell(file, id)), id) {
            (Some((number, old)), _) => (format!("cell {number}"), old),
            (None, Some(id)) => {
                (format!("the cell “{}”, which is not in the file", self.mask.line(id)), String::new())
            }
            (None, None) => ("the first cell".to_owned(), String::new()),
        };
        let (old, new, note) = match edit {
            CellEdit::Replace => (old.as_str(), source, format!("Changes {name}")),
            CellEdit::Insert if id.is_none() => ("", source, "Adds a first cell".to_owned()),
            CellEdit::Insert => ("", source, format!("Adds a cell after {name}")),
            CellEdit::Delete => (old.as_str(), "", format!("Deletes {name}")),
        };
        self.push_compared(old, new, true);
        note
    }

    fn push_patch(&mut self, patch: &str) {
        let (kinds, texts): (Vec<_>, Vec<_>) = patch
            .lines()
            .map(|line| match line.split_at_checked(1) {
                Some(("+", text)) => (DiffKind::Added, text),
                Some(("-", text)) => (DiffKind::Removed, text),
                Some((" ", text)) => (DiffKind::Context, text),
                _ if line.starts_with("@@") => (DiffKind::Gap, ""),
                _ => (DiffKind::Context, line),
            })
            .unzip();
        for (kind, text) in kinds.into_iter().zip(self.mask.lines(&texts.join("\n")).split('\n')) {
            if kind == DiffKind::Gap { self.push_gap() } else { self.push(kind, None, None, text) }
        }
    }

    fn push_compared(&mut self, old: &str, new: &str, numbered: bool) {
        let input = InternedInput::new(old, new);
        // Its heuristics bound the work, at the price of a diff that may be longer than it need be.
        let mut compared = imara_diff::Diff::compute(Algorithm::Myers, &input);
        compared.postprocess_lines(&input);
        // Masked whole, as a secret may span lines, but compared unmasked, so that no change is lost.
        let masked = [old, new].map(|text| self.mask.lines(text));
        let [old_lines, new_lines] = masked.each_ref().map(|text| text.split('\n').collect::<Vec<_>>());
        let mut push = |kind, old: Option<u32>, new: Option<u32>| {
            let text = match (old, new) {
                (Some(index), _) => old_lines.get(index as usize),
                (None, Some(index)) => new_lines.get(index as usize),
                (None, None) => return self.push_gap(),
            };
            let number = |index: Option<u32>| index.filter(|_| numbered).map(|index| index + 1);
            self.push(kind, number(old), number(new), text.copied().unwrap_or_default());
        };
        let mut hunks = compared.hunks().peekable();
        let mut shown_to = 0;
        while let Some(Hunk { before, after }) = hunks.next() {
            let lead = CONTEXT_LINES.min(before.start - shown_to);
            if before.start - lead > shown_to {
                push(DiffKind::Gap, None, None);
            }
            let end = hunks.peek().map_or(input.before.len() as u32, |next| next.before.start);
            let trail = CONTEXT_LINES.min(end - before.end);
            shown_to = before.end + trail;
            for back in (1..=lead).rev() {
                push(DiffKind::Context, Some(before.start - back), Some(after.start - back));
            }
            before.clone().for_each(|index| push(DiffKind::Removed, Some(index), None));
            after.clone().for_each(|index| push(DiffKind::Added, None, Some(index)));
            for on in 0..trail {
                push(DiffKind::Context, Some(before.end + on), Some(after.end + on));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbered_lines_are_those_of_the_two_texts_and_none_that_changed_is_missing() {
        let text =
            |bits: u32| (0..bits.ilog2()).map(|bit| format!("{}\n", bits >> bit & 1)).collect::<String>();
        for (old, new) in
            (1..1024).step_by(7).flat_map(|a| (1..1024).step_by(11).map(move |b| (text(a), text(b))))
        {
            let change = Change::Write { content: new.clone() };
            let (diff, _) = lines(&Before::Text(old.clone()), &[&change], &Redactor::default());
            let rest = |text: &str, kind, number: fn(&DiffLine) -> Option<u32>| {
                let mut rest: Vec<_> = text.lines().map(|line| Some(line.to_owned())).collect();
                let numbered: Vec<_> =
                    diff.iter().filter_map(|line| Some((number(line)? as usize - 1, line))).collect();
                assert!(numbered.is_sorted_by(|a, b| a.0 < b.0), "{diff:?}");
                for (index, line) in numbered {
                    assert_eq!(rest[index].as_ref(), Some(&line.text));
                    rest[index].take_if(|_| line.kind == kind);
                }
                rest.into_iter().flatten().collect::<Vec<_>>()
            };
            assert_eq!(
                rest(&old, DiffKind::Removed, |line| line.old),
                rest(&new, DiffKind::Added, |line| line.new)
            );
        }
    }
}

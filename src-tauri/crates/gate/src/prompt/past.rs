//! What a call that has run did to one file.

use sayso_policy::Change;
use sayso_undo::Content;

use super::diff::{self, Before};
use super::{DiffKind, Drafter, FileAction, FileChange};
use crate::mask::Redactor;

/// The text, or why it is not shown.
fn text(content: Content) -> Result<String, String> {
    let bytes = match content {
        Content::Missing => Vec::new(),
        Content::File { bytes, .. } if bytes.contains(&0) => return Err("it is not text".to_owned()),
        Content::File { bytes, .. } => bytes,
        Content::Link(target) => [b"A link to ", target.as_slice()].concat(),
        Content::Credentials => return Err("it may hold credentials".to_owned()),
        Content::TooLarge => return Err("it is too large".to_owned()),
        Content::NotKept => return Err("it was not kept".to_owned()),
    };
    match Before::from(Ok(bytes)) {
        Before::Missing => Ok(String::new()),
        Before::Text(text) => Ok(text),
        Before::NotShown(why) => Err(why),
    }
}

impl Drafter<'_> {
    /// `copied` hides what has been copied from a credential file.
    pub(crate) fn past_change(
        &self,
        path: String,
        [before, after]: [Content; 2],
        copied: &Redactor,
    ) -> FileChange {
        let action = if after == Content::Missing { FileAction::Delete } else { FileAction::Change };
        let modes = match (&before, &after) {
            (Content::File { mode: old, .. }, Content::File { mode: new, .. }) if old != new => {
                Some(format!("Its mode changed from {old:o} to {new:o}"))
            }
            _ => None,
        };
        let (mut diff, note) = match text(before).and_then(|old| Ok((old, text(after)?))) {
            Ok((old, content)) => diff::lines(&Before::Text(old), &[&Change::Write { content }], self.mask),
            Err(why) => (Vec::new(), Some(format!("The change is not shown: {why}"))),
        };
        // Nobody is being asked to approve the added lines, so they need not be shown whole.
        diff.iter_mut()
            .for_each(|line| line.text = sayso_policy::redact(&copied.text(&line.text)).into_owned());
        let count =
            |kind| diff.iter().filter(|line| line.kind == kind).count().try_into().unwrap_or(u32::MAX);
        let (added, removed) = (count(DiffKind::Added), count(DiffKind::Removed));
        FileChange { path, target: None, action, diff, added, removed, note: modes.or(note) }
    }
}

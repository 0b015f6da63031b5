//! The files and scripts that a call names, as far as they may be shown.

use std::collections::HashMap;
use std::path::Path;

use sayso_policy::secret::holds_credentials;
use sayso_policy::{Change, Request, Script, Tool, normalise, redact};
use sayso_store::{read_bytes, resolve};

use super::diff::{self, Before, CREDENTIALS};
use super::{DiffKind, Drafter, FileAction, FileChange, ScriptSource, segment};
use crate::approval_basis::ScriptBytes;
use crate::checker::Situation;
use crate::disk;
use crate::mask::Redactor;

/// Hides the secrets of the project's credential files in the lines that a file already has. The lines that the
/// agent adds are what the person must see.
pub(super) fn hide_copied(files: &mut [FileChange], secrets: impl FnOnce() -> Vec<String>) {
    let lines = files.iter_mut().flat_map(|file| &mut file.diff);
    let mut old = lines.filter(|line| line.kind != DiffKind::Added).peekable();
    if old.peek().is_some() {
        let mask = Redactor::of_values(&secrets());
        old.for_each(|line| line.text = mask.text(&line.text).into_owned());
    }
}

impl Drafter<'_> {
    pub(super) fn files(&self, request: &Request, tool: Tool, scene: &Situation) -> Vec<FileChange> {
        let mut files: Vec<(&str, Vec<&Change>)> = Vec::new();
        let mut places = HashMap::new();
        let named = request.path.iter().map(|path| (path, None));
        for (path, change) in named.chain(request.edits.iter().map(|edit| (&edit.path, Some(&edit.change)))) {
            let place = *places.entry(path).or_insert(files.len());
            match files.get_mut(place) {
                Some((_, changes)) => changes.extend(change),
                None => files.push((path, change.into_iter().collect())),
            }
        }
        if files.is_empty() {
            files.push((".", Vec::new()));
        }
        let cwd = resolve(&request.cwd);
        files
            .into_iter()
            .map(|(path, changes)| self.file((&request.cwd, &cwd), path, tool, changes, scene))
            .collect()
    }

    fn file(
        &self,
        (cwd, real_cwd): (&Path, &Path),
        path: &str,
        tool: Tool,
        mut changes: Vec<&Change>,
        scene: &Situation,
    ) -> FileChange {
        let path = Path::new(path);
        let named = disk::absolute(path.strip_prefix(cwd).unwrap_or(path), real_cwd, self.home);
        let (real, named) = (resolve(&named), normalise(&named));
        let shown = |path: &Path| match path.strip_prefix(real_cwd) {
            Ok(inside) if !inside.as_os_str().is_empty() => self.mask.line(&inside.to_string_lossy()),
            Ok(_) | Err(_) => self.mask.line(&self.path(path)),
        };
        if tool == Tool::DeleteFile {
            changes = vec![&Change::Delete];
        }
        let action = match tool {
            Tool::ReadFile => FileAction::Read,
            Tool::ListDir => FileAction::List,
            Tool::SearchFiles => FileAction::Search,
            _ if changes.last() == Some(&&Change::Delete) => FileAction::Delete,
            _ if real.exists() => FileAction::Change,
            _ => FileAction::Create,
        };
        let secret = self.holds_credentials(&named, scene);
        let (mut diff, note) = if changes.is_empty() {
            (Vec::new(), None)
        } else if secret && action != FileAction::Create {
            diff::lines(&Before::NotShown(CREDENTIALS.to_owned()), &changes, self.mask)
        } else {
            diff::lines(&read_bytes(&real, diff::MAX_FILE_BYTES as u64).into(), &changes, self.mask)
        };
        if secret {
            diff.iter_mut().for_each(|line| line.text = redact(&line.text).into_owned());
        }
        let count =
            |kind| diff.iter().filter(|line| line.kind == kind).count().try_into().unwrap_or(u32::MAX);
        FileChange {
            path: shown(&named),
            target: (real != named).then(|| self.path(&real)),
            action,
            added: count(DiffKind::Added),
            removed: count(DiffKind::Removed),
            diff,
            note,
        }
    }

    pub(super) fn script(&self, script: &Script, source: &ScriptBytes, scene: &Situation) -> ScriptSource {
        let secret = self.holds_credentials(&script.path, scene);
        let text = match source.text() {
            Ok(_) if secret => Err(CREDENTIALS),
            text => text,
        };
        let skill = script.skill.as_deref().and_then(Path::file_name);
        ScriptSource {
            path: self.mask.line(&self.path(&script.path)),
            skill: skill.map(|name| self.mask.line(&name.to_string_lossy())),
            source: text
                .map(|text| {
                    segment::plain(&self.mask.lines(&text.replace("\r\n", "\n")), &Redactor::default())
                })
                .unwrap_or_default(),
            note: text.err().map(|why| format!("Its source is not shown: {why}")),
        }
    }

    fn holds_credentials(&self, path: &Path, Situation { agents, disk, .. }: &Situation) -> bool {
        [path, &resolve(path)].into_iter().any(|path| {
            holds_credentials(path, disk)
                || agents.is_credential_place(self.home, path)
                || agents.holds_key(self.home, path, disk)
        })
    }
}

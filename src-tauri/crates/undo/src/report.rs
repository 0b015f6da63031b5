//! What the store can tell of past calls. Paths and contents are the agent's, so a caller must make them safe to show.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use sayso_policy::secret::may_hold_credentials;
use sayso_store::Error;

use crate::record::{self, KeptCall, Tried};
use crate::restore::{Later, Reader, Step};
use crate::state::{ContentSource, State, Version};
use crate::store::{self, CALLS};
use crate::{Undo, nearby, oldest, sqlite};

/// How many of a project's latest calls are searched for the credential files that they destroyed.
const MAX_SEARCHED: usize = 200;

/// A call that changed or deleted files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub id: u64,
    /// In microseconds since 1970.
    pub time: i64,
    pub project: PathBuf,
    /// It is the undoing of this call.
    pub undoes: Option<u64>,
    pub is_undone: bool,
    pub changed: usize,
    pub deleted: usize,
    /// How many of those cannot be brought back.
    pub unkept: usize,
    /// The build folders that it deleted or cleaned, which were not kept.
    pub built: Vec<PathBuf>,
    pub tried: Tried,
    /// The agent's own prompt may have refused it. The changes would then be somebody else's.
    pub may_not_have_run: bool,
}

#[derive(Debug)]
pub struct Report {
    pub summary: Summary,
    pub files: Vec<ChangedFile>,
    /// The first of the files that the call made, which Undo leaves.
    pub made: Vec<PathBuf>,
    pub made_count: usize,
    pub end_is_known: bool,
    /// The agent's own prompt may have waited between the copies and the call.
    pub may_have_waited: bool,
    /// The project had more uncommitted files than one call may keep.
    pub is_cut_short: bool,
    /// Among the files is a SQLite database with its log.
    pub has_database: bool,
    /// Some of the files were in a linked worktree that has lost its `.git`.
    pub has_removed_worktree: bool,
}

#[derive(Debug)]
pub struct ChangedFile {
    pub path: PathBuf,
    pub is_folder: bool,
    pub is_deleted: bool,
    pub step: Step,
}

/// One side of a file's change.
#[derive(Debug, PartialEq, Eq)]
pub enum Content {
    Missing,
    File { bytes: Vec<u8>, mode: u32 },
    Link(Vec<u8>),
    Credentials,
    TooLarge,
    NotKept,
}

impl ChangedFile {
    pub(crate) fn of(change: &record::Change, step: Step) -> Self {
        let (is_folder, is_deleted) = (change.before.version().is_none(), change.after == State::Missing);
        Self { path: change.name.path().to_owned(), is_folder, is_deleted, step }
    }
}

impl KeptCall {
    /// A folder that went with its files is not counted beside them.
    pub(crate) fn is_telling(&self, change: &record::Change) -> bool {
        let has_inside = || {
            let below = change.name.path().join("");
            let next =
                self.changes.partition_point(|other| other.name.path().as_os_str() < below.as_os_str());
            self.changes.get(next).is_some_and(|other| other.name.path().starts_with(&below))
        };
        change.before.version().is_some() || !has_inside()
    }

    fn telling(&self) -> impl Iterator<Item = &record::Change> {
        self.changes.iter().filter(|change| self.is_telling(change))
    }

    fn summary(&self, id: u64) -> Summary {
        let deleted = self.telling().filter(|change| change.after == State::Missing).count();
        Summary {
            id,
            time: self.time / 1000,
            project: self.project().to_owned(),
            undoes: self.undoes,
            is_undone: self.is_undone,
            changed: self.telling().count() - deleted,
            deleted,
            unkept: self.changes.iter().filter_map(|change| change.before.version()?.unkept()).count(),
            built: self.built.iter().map(|name| name.path().to_owned()).collect(),
            tried: self.tried,
            may_not_have_run: self.may_not_have_run,
        }
    }
}

impl Undo {
    fn read(&self, file: &Path) -> Option<KeptCall> {
        store::read(file).filter(|call: &KeptCall| call.time >= oldest(&self.settings))
    }

    pub(crate) fn call(&self, id: u64) -> Result<KeptCall, Error> {
        let files = record::listed(&self.folder().join(CALLS), None);
        files.iter().filter(|(own, _)| *own == id).find_map(|(_, file)| self.read(file)).ok_or_else(|| {
            Error::invalid(
                format!("there is no call {id} to undo"),
                "`sayso undo --list` shows the calls that are kept",
            )
        })
    }

    /// Of one project or of all, the newest first.
    pub fn list(&self, project: Option<&Path>) -> impl Iterator<Item = Summary> {
        let files = record::listed(&self.folder().join(CALLS), project).into_iter();
        files.filter_map(|(id, file)| Some(self.read(&file)?.summary(id)))
    }

    /// `None` if the call changed nothing, or is no longer kept.
    #[must_use]
    pub fn summary(&self, id: u64, project: &Path) -> Option<Summary> {
        Some(self.read(&self.folder().join(CALLS).join(record::file_name(id, project)))?.summary(id))
    }

    /// What undoing the call would do now.
    pub fn report(&self, id: u64) -> Result<Report, Error> {
        let call = self.call(id)?.with_later_logs();
        let plan = call.plan(&mut Reader::new(self, &call), self.settings.bytes_for_one_file(), Later::Leave);
        let telling = plan.into_iter().filter(|planned| call.is_telling(planned.change));
        Ok(Report {
            summary: call.summary(id),
            files: telling.map(|planned| ChangedFile::of(planned.change, planned.step)).collect(),
            made: call.made.iter().map(|name| name.path().to_owned()).collect(),
            made_count: call.made_count,
            end_is_known: call.end_is_known,
            may_have_waited: call.may_have_waited,
            is_cut_short: call.is_cut_short,
            has_removed_worktree: call.roots.iter().skip(1).any(|root| {
                !root.path().join(".git").exists()
                    && call.changes.iter().any(|change| change.name.path().starts_with(root.path()))
            }),
            has_database: call.changes.iter().any(|change| {
                sqlite::database_of(&change.name).is_some_and(|database| {
                    call.changes.binary_search_by(|other| other.name.cmp(&database)).is_ok()
                })
            }),
        })
    }

    /// The secrets in the credential files that call `id` or one of the project's latest calls changed or deleted.
    #[must_use]
    pub fn secrets_kept(&self, id: u64, project: &Path) -> Vec<String> {
        let files = record::listed(&self.folder().join(CALLS), Some(project)).into_iter().enumerate();
        let files = files.filter(|(at, (own, _))| *at < MAX_SEARCHED || *own == id);
        let mut secrets = Vec::new();
        for call in files.filter_map(|(_, (_, file))| self.read(&file)) {
            let mut reader = Reader::new(self, &call);
            for change in &call.changes {
                let path = change.name.path();
                let versions = [&change.before, &change.after].into_iter().filter_map(State::version);
                for version in versions.filter(|version| is_secret(path, version)) {
                    let mut bytes = Vec::new();
                    if reader.size(path, version).is_some_and(|size| size <= nearby::MAX_CREDENTIAL_BYTES) {
                        let _ = reader.open(path, version).map(|mut content| content.read_to_end(&mut bytes));
                    }
                    secrets.extend(nearby::secrets_of(&bytes));
                }
            }
        }
        secrets
    }

    /// The files that are at these places in the report, each with its content before and after the call.
    pub fn contents(
        &self,
        id: u64,
        places: Range<usize>,
        limit: u64,
    ) -> Result<(Summary, impl Iterator<Item = (PathBuf, [Content; 2])>), Error> {
        let call = self.call(id)?.with_later_logs();
        let (summary, wanted) = (
            call.summary(id),
            call.telling().take(places.end).skip(places.start).cloned().collect::<Vec<_>>(),
        );
        let contents = wanted.into_iter().map(move |change| {
            let (path, mut reader) = (change.name.path(), Reader::new(self, &call));
            (
                path.to_owned(),
                [change.before, change.after].map(|state| content(&mut reader, path, state, limit)),
            )
        });
        Ok((summary, contents))
    }
}

fn is_secret(path: &Path, version: &Version) -> bool {
    // What git has was never read, so its name is all there is to go by.
    let is_telling = || {
        path.parent().zip(path.file_name()).is_some_and(|(folder, name)| may_hold_credentials(folder, name))
    };
    version.holds_credentials || (version.source != ContentSource::Store && is_telling())
}

fn content(reader: &mut Reader, path: &Path, state: State, limit: u64) -> Content {
    let State::File(version) = state else { return Content::Missing };
    if is_secret(path, &version) {
        return Content::Credentials;
    }
    if reader.size(path, &version).unwrap_or(version.size()) > limit {
        return Content::TooLarge;
    }
    let mut bytes = Vec::new();
    match (
        reader.open(path, &version).and_then(|mut content| content.read_to_end(&mut bytes).ok()),
        version.mode,
    ) {
        (None, _) => Content::NotKept,
        (Some(_), Some(mode)) => Content::File { bytes, mode },
        (Some(_), None) => Content::Link(bytes),
    }
}

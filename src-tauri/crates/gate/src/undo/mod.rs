//! Undo as the windows and the CLI use it: the calls that changed files, their diffs, and bringing the files back.

mod tidier;
mod view;

use std::path::{Path, PathBuf};

use sayso_policy::{Decision, Request, Verdict, counted, visible};
use sayso_store::{Activity, DecidedBy, Entry, Error, Paths, Query, Record, SettingsFile};
pub use sayso_undo::Later;
use sayso_undo::{ChangedFile, Step, Summary, Tried, Undo};
pub(crate) use tidier::Tidier;
pub use view::*;

use crate::mask::Redactor;
use crate::prompt::Drafter;
use crate::{FileChange, Project};

/// How many build folders a note names.
const MAX_NAMED: usize = 5;

pub struct Undoer {
    paths: Paths,
    undo: Undo,
}

fn call(summary: &Summary) -> UndoCall {
    let counts = [(summary.deleted, "deleted"), (summary.changed, "changed")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let mut counts: Vec<_> =
        counts.map(|(count, what)| format!("{} {what}", sayso_policy::with_commas(*count))).collect();
    let built = Some(summary.built.len()).filter(|count| *count > 0);
    counts.extend(built.map(|count| format!("{} not kept", counted(count, "build folder"))));
    let doubt = if summary.may_not_have_run { " since, perhaps not by this call" } else { "" };
    UndoCall {
        id: summary.id,
        time: summary.time / 1000,
        project: visible(&summary.project.file_name().unwrap_or_default().to_string_lossy()).into_owned(),
        files: counts.join(", ") + doubt,
        passed_over: summary.unkept,
        is_undone: summary.is_undone,
        is_undo: summary.undoes.is_some(),
    }
}

/// Names the files of one project.
struct Namer<'a> {
    project: &'a Path,
    drafter: Drafter<'a>,
}

impl Namer<'_> {
    fn name(&self, path: &Path) -> String {
        let inside = path.strip_prefix(self.project).map(|inside| inside.to_string_lossy().into_owned());
        self.drafter
            .mask
            .line(&inside.ok().filter(|name| !name.is_empty()).unwrap_or_else(|| self.drafter.path(path)))
    }

    fn built(&self, folders: &[PathBuf]) -> Option<String> {
        let names: Vec<_> = folders.iter().take(MAX_NAMED).map(|folder| self.name(folder) + "/").collect();
        let more = if folders.len() > MAX_NAMED { " and other build folders" } else { "" };
        (!names.is_empty()).then(|| {
            format!(
                "The call deleted what was in {}{more}. Undo did not keep that, so build or install it again.",
                names.join(", ")
            )
        })
    }

    fn file(&self, file: &ChangedFile, step: &Step) -> UndoFile {
        let stuck = |note: String| (UndoState::Stuck, Some(note));
        let (state, note) = match step {
            Step::Restore => (UndoState::Restores, None),
            Step::AlreadyBack => (UndoState::AlreadyBack, None),
            Step::ChangedLater => {
                (UndoState::ChangedLater, Some("it was changed again after the call".to_owned()))
            }
            Step::NotKept(why) => stuck(format!("it was passed over, as {}", why.words())),
            Step::Gone => stuck("its content is no longer in Undo's store or in git".to_owned()),
            Step::InTheWay(path) => {
                stuck(format!("what is now at {} is in the way; move it, and undo again", self.name(path)))
            }
            Step::WouldLose(why) => stuck(format!("what is there now would be lost, as {}", why.words())),
            Step::Tied(path) => {
                stuck(format!("it is one database with {}, which cannot come back", self.name(path)))
            }
            Step::Failed(problem) => stuck(self.drafter.mask.line(problem)),
        };
        let path = self.name(&file.path) + if file.is_folder { "/" } else { "" };
        UndoFile { path, was_deleted: file.is_deleted, state, note }
    }
}

impl Undoer {
    /// Broken settings are an error, since the defaults might keep less than the person chose.
    pub fn new(paths: &Paths) -> Result<Self, Error> {
        let file = SettingsFile::new(paths);
        file.settings()?;
        Ok(Self { undo: Undo::new(paths, &file.in_force().settings().undo), paths: paths.clone() })
    }

    /// Works out what the calls that are not known to have ended have changed so far.
    pub fn catch_up(&self, project: Option<&Path>) -> Result<(), Error> {
        self.undo.catch_up(project)
    }

    /// Of one project or of all, the newest first.
    pub fn calls(&self, project: Option<&Path>) -> impl Iterator<Item = UndoCall> {
        self.undo.list(project).filter(|summary| !summary.may_not_have_run).map(|summary| call(&summary))
    }

    /// The latest call that is yet to be undone in a project that has `inner` inside it.
    #[must_use]
    pub fn latest_around(&self, inner: &Path) -> Option<u64> {
        let is_around = |call: &Summary| inner.starts_with(&call.project) && call.project != inner;
        self.undo
            .list(None)
            .find(|call| is_around(call) && !call.is_undone && call.undoes.is_none())
            .map(|call| call.id)
    }

    /// The project's latest call with changes after it, if the agent's own prompt may have refused that call.
    #[must_use]
    pub fn doubtful(&self, project: Option<&Path>) -> Option<u64> {
        let latest = self.undo.list(project).find(|call| !call.is_undone && call.undoes.is_none());
        latest.filter(|call| call.may_not_have_run).map(|call| call.id)
    }

    /// The calls that are yet to be undone, the newest first. One that has been tried counts only if more of it can
    /// come back now. Each comes with whether it is of the work tree that `project` was found from, since those in
    /// its other worktrees are somebody else's work.
    pub fn pending(&self, project: &Project, later: Later) -> impl Iterator<Item = (u64, bool)> {
        let is_here = |path: &PathBuf| {
            let roots = project.roots().iter().filter(|root| path.starts_with(root));
            roots
                .max_by_key(|root| root.as_os_str().len())
                .is_none_or(|root| Some(root.as_path()) == project.tree())
        };
        let files = |call: &Summary| self.undo.report(call.id).map(|report| report.files).unwrap_or_default();
        let comes_back = move |file: &ChangedFile| {
            file.step == Step::Restore || (file.step == Step::ChangedLater && later == Later::Replace)
        };
        let calls = self.undo.list(project.main());
        let calls = calls.filter(|call| !call.is_undone && call.undoes.is_none() && !call.may_not_have_run);
        let calls = calls.filter(move |call| match call.tried {
            Tried::Never => true,
            Tried::AsPlanned => files(call).iter().any(comes_back),
            Tried::Failed => false,
        });
        calls.map(move |call| {
            let is_ours = project.roots().len() == 1
                || call.built.iter().any(is_here)
                || files(&call).iter().any(|file| is_here(&file.path));
            (call.id, is_ours)
        })
    }

    /// `None` if the call changed nothing, or is no longer kept.
    #[must_use]
    pub fn call(&self, id: u64, project: &Path) -> Option<UndoCall> {
        self.undo.summary(id, project).as_ref().map(call)
    }

    /// `query` as the activity can answer it.
    pub fn narrow(paths: &Paths, query: Query) -> Result<Query, Error> {
        if query.changed_files != Some(true) {
            return Ok(query);
        }
        let undoer = Self::new(paths)?;
        undoer.catch_up(None)?;
        let calls: Vec<UndoCall> = undoer.calls(None).collect();
        let oldest = calls.iter().map(|call| call.time).min().unwrap_or(i64::MAX / 1000);
        Ok(Query {
            kept: Some(calls.iter().map(|call| (None, call.id)).collect()),
            since: query.since.max(Some(oldest)),
            ..query
        })
    }

    /// The command, path or tool, if the activity still has it.
    #[must_use]
    pub fn text(&self, call: &UndoCall) -> Option<String> {
        let query =
            Query { since: Some(call.time), before: Some((call.time + 2) * 1000), ..Default::default() };
        let entries = Activity::new(&self.paths).page(&query).ok()?.entries;
        entries
            .into_iter()
            .find(|entry| entry.machine.is_none() && entry.kept == Some(call.id))
            .map(|Entry { call, .. }| visible(&call).into_owned())
    }

    fn namer<'a>(&'a self, project: &'a Path, mask: &'a Redactor) -> Namer<'a> {
        Namer { project, drafter: Drafter { home: self.paths.home(), mask } }
    }

    pub fn plan(&self, id: u64) -> Result<UndoPlan, Error> {
        let (report, mask) = (self.undo.report(id)?, Redactor::default());
        let namer = self.namer(&report.summary.project, &mask);
        let notes = [
            (
                report.summary.may_not_have_run,
                "The agent was left to ask you about this call, and Sayso has not heard that it ran. If you refused it, these changes are not the call's.",
            ),
            (
                !report.end_is_known && !report.summary.may_not_have_run,
                "Sayso was not told when this call ended, so some of these changes may be later ones.",
            ),
            (
                report.may_have_waited && report.end_is_known,
                "The copies are from before the agent could ask you about this call. What you saved while its prompt waited is not in them, and counts as the call's change.",
            ),
            (
                report.is_cut_short,
                "The project had more uncommitted files than Undo keeps for one call, so some may be missing here.",
            ),
            (
                report.has_removed_worktree,
                "A removed worktree comes back as a plain folder, without its .git file. Make a new one with `git worktree add`, and copy the files there.",
            ),
            (
                report.has_database,
                "Stop every program that has the SQLite database open first, or it may be damaged.",
            ),
        ];
        Ok(UndoPlan {
            call: call(&report.summary),
            files: report.files.iter().map(|file| namer.file(file, &file.step)).collect(),
            made: report.made.iter().map(|path| namer.name(path)).collect(),
            made_count: report.made_count,
            notes: notes
                .into_iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, note)| note.to_owned())
                .chain(namer.built(&report.summary.built))
                .collect(),
        })
    }

    /// What the call did to the files that are at these places in its plan.
    pub fn diffs(&self, id: u64, places: std::ops::Range<usize>) -> Result<Vec<FileChange>, Error> {
        let (summary, contents) = self.undo.contents(id, places, crate::prompt::MAX_FILE_BYTES as u64)?;
        let project = Project::find(&self.paths, std::slice::from_ref(&summary.project), &summary.project);
        let mask = Redactor::of(&self.paths, &project, &Request::new("read_file", &summary.project));
        let secrets =
            [self.undo.secrets_on_disk(project.roots()), self.undo.secrets_kept(id, &summary.project)];
        let copied = Redactor::of_values(&secrets.concat());
        let namer = self.namer(&summary.project, &mask);
        Ok(contents
            .map(|(path, sides)| namer.drafter.past_change(namer.name(&path), sides, &copied))
            .collect())
    }

    pub fn restore(&self, id: u64, later: Later) -> Result<Undone, Error> {
        let (restored, mask) = (self.undo.restore(id, later)?, Redactor::default());
        let namer = self.namer(&restored.project, &mask);
        let files = restored.files.iter().map(|file| namer.file(file, &file.step));
        let (back, left): (Vec<_>, Vec<_>) = files
            .filter(|file| file.state != UndoState::AlreadyBack)
            .partition(|file| file.state == UndoState::Restores);
        if !back.is_empty() {
            let record = Record {
                branch: None,
                request: Request::bash(format!("sayso undo {id}"), &restored.project),
                project: Some(restored.project.clone()),
                decision: Decision { parts: Vec::new(), reasons: Vec::new(), ..Decision::invalid("") },
                verdict: Verdict::Allow,
                decided_by: DecidedBy::Undo,
                note: Some(format!("Brought back {}", counted(back.len(), "file"))),
                kept: restored.id.map(|own| (own, restored.time)),
            };
            // The files are back, whether or not that can be recorded.
            let _ = sayso_store::spool(&self.paths, &record);
            crate::flush_activity(&self.paths);
        }
        Ok(Undone { restored: back.len(), left, id: restored.id })
    }

    /// Drops what the settings no longer keep, and gives how many bytes the store then takes.
    pub fn tidy(&self) -> Result<u64, Error> {
        self.undo.tidy()
    }

    pub fn clear(&self) -> Result<(), Error> {
        self.undo.clear()
    }
}

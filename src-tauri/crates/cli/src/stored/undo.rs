//! `sayso undo`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use sayso_gate::{Later, Project, UndoCall, UndoFile, UndoPlan, UndoState, Undoer};
use sayso_policy::counted;
use sayso_store::{Activity, Error, Paths, SettingsFile};

use super::output::{self, DIM};
use super::{Done, input};

pub const EXAMPLES: &str = "\
Examples:
  sayso undo                  The project's latest call that changed or deleted files
  sayso undo --list
  sayso undo 41 --dry-run --diff
  sayso undo 41 --yes

Undo deletes nothing, and never touches git's index, refs or objects. It does not cover files
outside the project, databases on a server, or .git itself.";

/// Of one call's files, a preview names this many of each kind. A dry run names them all.
const MAX_NAMED: usize = 40;
const MAX_CALL_LENGTH: usize = 100;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The call, as `--list` numbers it [default: the latest in this work tree that is yet to be undone]
    #[arg(conflicts_with_all = ["list", "clear"])]
    id: Option<u64>,
    /// List the project's calls that changed or deleted files, newest first
    #[arg(long, conflicts_with_all = ["yes", "dry_run", "force", "diff", "clear"])]
    list: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Only show what it would do, and name every file
    #[arg(long, short = 'n', conflicts_with = "yes")]
    dry_run: bool,
    /// Also bring back the files that were changed again later. What they hold now is kept first
    #[arg(long)]
    force: bool,
    /// Show what the call did to each file
    #[arg(long)]
    diff: bool,
    /// With `--list`: print one JSON object a line
    #[arg(long, requires = "list")]
    json: bool,
    /// Erase all that Undo has kept, in every project
    #[arg(long, conflicts_with_all = ["dry_run", "force", "diff"])]
    clear: bool,
    /// The project of this folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        let undoer = Undoer::new(paths)?;
        if self.clear {
            self.confirm("Erase all that Undo has kept?", out)?;
            undoer.clear()?;
            return Ok(writeln!(out, "Undo's store is erased")?);
        }
        let project = input::find_project(paths, self.project.as_deref().unwrap_or(".".as_ref()));
        let project = if self.id.is_some() { project.ok() } else { Some(project?) };
        if !SettingsFile::new(paths).settings()?.undo.enabled {
            output::note(
                "Undo is off, so the latest calls may not be kept. Turn it on in Settings, under General.",
            );
        }
        let main = project.as_ref().and_then(Project::main);
        // What is already known can still be listed and brought back when, say, the disk is full.
        if let Err(error) = undoer.catch_up(main) {
            output::note(&format!("sayso: the latest call may be missing: {error}"));
        }
        sayso_gate::flush_activity(paths);
        let _ = Activity::new(paths).catch_up();
        if let Some(id) = undoer.doubtful(main).filter(|_| self.id.is_none()) {
            output::note(&format!(
                "Call {id} is left out: the agent was to ask you about it, and Sayso has not heard that it ran. \
                 If it did, `sayso undo {id}` takes it."
            ));
        }
        if let Some(id) = main
            .filter(|_| self.id.is_none() && undoer.calls(main).next().is_none())
            .and_then(|main| undoer.latest_around(main))
        {
            output::note(&format!(
                "A call ran in a folder above this one. `sayso undo {id}` takes the latest."
            ));
        }
        if self.list {
            return Ok(list(&undoer, undoer.calls(main), self.json, out)?);
        }
        let unnamed = project.iter().filter(|_| self.id.is_none());
        let mut all = unnamed.flat_map(|project| undoer.pending(project, self.later())).peekable();
        let elsewhere = all.peek().filter(|(_, is_here)| !is_here).map(|(id, _)| *id);
        let mut pending = all.filter(|(_, is_here)| *is_here).map(|(id, _)| id);
        let id = self.id.or_else(|| pending.next());
        if let Some(later) = elsewhere {
            output::note(&format!(
                "The project's latest call changed another worktree. `sayso undo {later}` takes that one."
            ));
        }
        let id = id.ok_or_else(|| {
            Error::invalid(
                "there is no call to undo here",
                "`sayso undo --list` shows the calls that are kept",
            )
        })?;
        self.undo(&undoer, &undoer.plan(id)?, pending, out)
    }

    fn later(&self) -> Later {
        if self.force { Later::Replace } else { Later::Leave }
    }

    /// `earlier` are the calls that `sayso undo` would take after this one.
    fn undo(
        &self,
        undoer: &Undoer,
        plan: &UndoPlan,
        mut earlier: impl Iterator<Item = u64>,
        out: &mut impl Write,
    ) -> Done {
        let id = plan.call.id;
        writeln!(
            out,
            "Call {id}, {}, in {}:\n  {}",
            time(&plan.call),
            plan.call.project,
            text(undoer, &plan.call)
        )?;
        let comes_back = |file: &&UndoFile| {
            file.state == UndoState::Restores || (self.force && file.state == UndoState::ChangedLater)
        };
        let (back, left): (Vec<_>, Vec<_>) =
            plan.files.iter().filter(|file| file.state != UndoState::AlreadyBack).partition(comes_back);
        if self.diff {
            writeln!(out)?;
            undoer
                .diffs(id, 0..plan.files.len())?
                .iter()
                .try_for_each(|change| crate::asking::print_change(change, out))?;
        }
        let line = |file: &&UndoFile| {
            format!("{}  {}", if file.was_deleted { "deleted" } else { "changed" }, file.path)
        };
        self.section("Brings back:", back.len(), back.iter().map(line), out)?;
        let (stuck, later): (Vec<&UndoFile>, Vec<_>) =
            left.iter().partition(|file| file.state == UndoState::Stuck);
        self.section("Leaves as it is:", later.len(), later.iter().map(|file| with_note(file)), out)?;
        self.section("Cannot bring back:", stuck.len(), stuck.iter().map(|file| with_note(file)), out)?;
        self.section(
            "Made by the call, and left in place:",
            plan.made_count,
            plan.made.iter().cloned(),
            out,
        )?;
        plan.notes.iter().try_for_each(|note| writeln!(out, "\n{DIM}{note}{DIM:#}"))?;
        writeln!(out)?;
        let can_force = !later.is_empty();
        let hint = format!(
            "`sayso undo {id} --force` also brings back what was changed later, and keeps what is there now"
        );
        if self.dry_run {
            return Ok(writeln!(
                out,
                "Nothing was changed, as this is a dry run.{}",
                if can_force { format!("\n{hint}.") } else { String::new() }
            )?);
        }
        if !back.is_empty() {
            self.confirm(&format!("Bring back {}?", counted(back.len(), "file")), out)?;
        }
        let undone = undoer.restore(id, self.later())?;
        match undone.restored {
            0 if undone.left.is_empty() && !plan.files.is_empty() => {
                writeln!(out, "Its files are already as they were.")?
            }
            0 => writeln!(out, "Nothing was brought back.")?,
            restored => writeln!(out, "Brought back {}.", counted(restored, "file"))?,
        }
        if let Some(own) = undone.id {
            writeln!(out, "`sayso undo {own}` takes this back.")?;
        }
        if can_force {
            writeln!(out, "{hint}.")?;
        }
        if let Some(earlier) = (undone.restored == 0).then(|| earlier.next()).flatten() {
            writeln!(out, "Run `sayso undo` again for call {earlier}, the one before this.")?;
        }
        let unforeseen: Vec<_> =
            undone.left.iter().filter(|file| !left.iter().any(|known| known.path == file.path)).collect();
        self.section(
            "Could not bring back:",
            unforeseen.len(),
            unforeseen.iter().map(|file| with_note(file)),
            out,
        )?;
        match undone.left.iter().filter(|file| file.state == UndoState::Stuck).count() {
            0 => Ok(()),
            stuck => Err(Error::invalid(
                format!("{} could not be brought back", counted(stuck, "file")),
                format!("each is listed above, with the reason. `sayso undo {id}` tries again"),
            )
            .into()),
        }
    }

    fn section(
        &self,
        title: &str,
        count: usize,
        lines: impl Iterator<Item = String>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        if count > 0 {
            writeln!(out, "\n{title}")?;
        }
        let mut unnamed = count;
        for line in lines.take(if self.dry_run { count } else { MAX_NAMED }) {
            writeln!(out, "  {line}")?;
            unnamed -= 1;
        }
        if unnamed > 0 {
            writeln!(out, "  and {}", counted(unnamed, "more file"))?;
        }
        Ok(())
    }

    fn confirm(&self, question: &str, out: &mut impl Write) -> Done {
        if self.yes {
            return Ok(());
        }
        if !io::stdin().is_terminal() {
            return Err(Error::invalid(
                "nothing was changed, as there is no terminal to ask in",
                "add `--yes` to go ahead",
            )
            .into());
        }
        write!(out, "{question} [y/n] ").and_then(|()| out.flush())?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        let is_yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
        if is_yes {
            Ok(())
        } else {
            Err(Error::invalid("nothing was changed", "answer `y` to go ahead").into())
        }
    }
}

fn with_note(file: &UndoFile) -> String {
    format!("{}: {}", file.path, file.note.as_deref().unwrap_or_default())
}

fn time(call: &UndoCall) -> String {
    let time = Timestamp::from_millisecond(call.time).unwrap_or_default().to_zoned(TimeZone::system());
    time.strftime("%Y-%m-%d %H:%M:%S").to_string()
}

fn text(undoer: &Undoer, call: &UndoCall) -> String {
    let text = undoer.text(call).unwrap_or_else(|| "(no longer in the activity)".to_owned());
    sayso_policy::shortened(&text, MAX_CALL_LENGTH)
}

fn list(
    undoer: &Undoer,
    calls: impl Iterator<Item = UndoCall>,
    json: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut calls = calls.peekable();
    if calls.peek().is_none() {
        output::note("No call has changed or deleted files in this project.");
    }
    let width = calls.peek().map_or(0, |call| call.id.to_string().len());
    for call in calls {
        if json {
            let mut fields = serde_json::to_value(&call)?;
            fields.as_object_mut().map(|fields| fields.insert("call".to_owned(), undoer.text(&call).into()));
            writeln!(out, "{fields}")?;
            continue;
        }
        let passed =
            if call.passed_over > 0 { format!(", {} not kept", call.passed_over) } else { String::new() };
        let files = format!("{}{passed}{}", call.files, if call.is_undone { ", undone" } else { "" });
        writeln!(
            out,
            "{:>width$}  {DIM}{}{DIM:#}  {files:22}  {}",
            call.id,
            time(&call),
            text(undoer, &call)
        )?;
    }
    Ok(())
}

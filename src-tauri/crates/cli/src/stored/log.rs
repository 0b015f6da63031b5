//! `sayso log`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, Zoned, civil};
use sayso_policy::{Verdict, visible};
use sayso_store::{Activity, Entry, ExportFormat, Paths, Progress, Query, resolve};

use super::output::{self, DIM};
use super::{Done, input, rules};

pub const EXAMPLES: &str = "\
Examples:
  sayso log --verdict deny --since 2h
  sayso log --search 'git push' --project
  sayso log --json | jq -r .call
  sayso log --csv > activity.csv";

const SCREENFUL: usize = 50;

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only calls that have each of these words
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// Only calls that ran (allow), that you were asked about (ask), or that did not run (deny)
    #[arg(long, value_parser = rules::verdict(), ignore_case = true)]
    verdict: Option<Verdict>,
    /// Only this agent's calls, by its name or the start of it
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only calls in the project of this folder, or of the current one
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// Only calls since a time ago (30m, 2h, 7d) or a date (2027-01-31)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<i64>,
    /// At most this many [default: 50, or all with --json or --csv]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<usize>,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Print CSV that is safe to open in a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Erase all activity
    Clear,
}

/// Milliseconds since 1970.
fn moment(text: &str) -> Result<i64, &'static str> {
    let ago = || Zoned::now().checked_sub(text.parse::<Span>()?.abs()).map(|then| then.timestamp());
    let local = || text.parse::<civil::DateTime>()?.to_zoned(TimeZone::system()).map(|then| then.timestamp());
    let found = text.parse::<Timestamp>().or_else(|_| ago()).or_else(|_| local());
    found
        .map(Timestamp::as_millisecond)
        .map_err(|_| "write a time ago, such as 2h or 7d, or a date, such as 2027-01-31")
}

impl Args {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        sayso_gate::flush_activity(paths);
        let activity = Activity::new(paths);
        if let Some(Action::Clear) = self.action {
            activity.clear()?;
            return Ok(writeln!(out, "The activity is erased")?);
        }
        // What is in the database can still be shown when, say, the disk is full.
        if let Err(error) = catch_up(&activity) {
            output::note(&format!("sayso: the latest calls may be missing: {error}"));
        }
        let format =
            if self.json { Some(ExportFormat::JsonLines) } else { self.csv.then_some(ExportFormat::Csv) };
        let agents = activity.agents()?;
        let query = Query {
            text: self.search,
            verdict: self.verdict,
            agent: self.agent.map(|typed| {
                let names = agents.into_iter().map(|agent| agent.name);
                let meant = names.filter(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
                meant.min_by_key(String::len).unwrap_or(typed)
            }),
            // A project that has since been deleted is still in the log.
            project: self
                .project
                .map(|folder| input::project(paths, &folder).unwrap_or_else(|_| resolve(&folder))),
            since: self.since,
            limit: self.limit.or(format.is_none().then_some(SCREENFUL)),
            ..Query::default()
        };
        match format {
            Some(format) => {
                format.write_header(out)?;
                for entry in activity.entries(&query) {
                    format.write(&entry?, out)?;
                }
            }
            None => table(&activity.entries(&query).collect::<Result<Vec<_>, _>>()?, out)?,
        }
        activity.lost_calls().iter().for_each(|lost| output::note(&format!("warning: {lost}")));
        for file in activity.set_aside() {
            output::note(&format!(
                "sayso: earlier activity was found corrupt, and is kept in {}",
                output::path(&file)
            ));
        }
        Ok(())
    }
}

/// Shows how far it has come, if that takes a while. Anywhere but in a terminal it says so once.
fn catch_up(activity: &Activity) -> Result<(), sayso_store::Error> {
    const MOVING: &str = "Adding the calls that were made while Sayso was closed";
    let (is_terminal, mut has_said) = (io::stderr().is_terminal(), false);
    let outcome = activity.catch_up_telling(|Progress { done, total }| {
        if is_terminal {
            let _ = write!(io::stderr(), "\r{MOVING}: {}%", (100 * done / total.max(1)).min(99));
        } else if !has_said {
            output::note(MOVING);
        }
        has_said = true;
    });
    if is_terminal && has_said {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
    outcome
}

fn table(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    if entries.is_empty() {
        output::note("No calls to show.");
    }
    let columns = |entry: &Entry| {
        let project = entry.project.as_ref().and_then(|project| project.file_name());
        let machine = entry.machine.as_ref().map(|machine| format!("{machine}:")).unwrap_or_default();
        [
            entry.decided_by.words(),
            entry.agent.as_deref().unwrap_or("-"),
            &(machine + &project.map_or("-".into(), |name| name.to_string_lossy())),
        ]
        .map(|text| visible(text).into_owned())
    };
    let mut widths = [0; 3];
    for entry in entries {
        widths
            .iter_mut()
            .zip(columns(entry))
            .for_each(|(width, text)| *width = text.chars().count().max(*width));
    }
    let ([by_width, agent_width, project_width], zone) = (widths, TimeZone::system());
    for entry in entries {
        let time = Timestamp::from_millisecond(entry.time).unwrap_or_default().to_zoned(zone.clone());
        let ([by, agent, project], style) = (columns(entry), output::colour(entry.verdict));
        write!(
            out,
            "{DIM}{}{DIM:#}  {style}{:5}{style:#}  ",
            time.strftime("%Y-%m-%d %H:%M:%S"),
            entry.verdict
        )?;
        writeln!(
            out,
            "{by:by_width$}  {agent:agent_width$}  {project:project_width$}  {}",
            visible(&entry.call)
        )?;
    }
    Ok(())
}

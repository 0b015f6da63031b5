//! `sayso import`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use sayso_agents::{Agent, ImportPreview, ImportSource, Machine, preview_import};
use sayso_policy::visible;
use sayso_store::SettingsFile;

use super::{Consent, failure, project};
use crate::stored::output::{self, DIM};
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "Run it in a project to take that project's rules too.

Examples:
  sayso import claude --dry-run
  sayso import codex
  sayso import toporic path/to/config.json";

const TOPORIC: &str = "toporic";

#[derive(Debug, clap::Args)]
pub struct Import {
    #[arg(value_parser = PossibleValuesParser::new(Agent::ALL.map(Agent::id).into_iter().chain([TOPORIC])))]
    source: String,
    /// Toporic's config.json
    #[arg(required_if_eq("source", TOPORIC))]
    file: Option<PathBuf>,
    /// Print the preview as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    consent: Consent,
}

impl Import {
    pub(super) fn run(self, machine: &Machine) -> CommandResult {
        let source = match self.file {
            Some(path) if self.source == TOPORIC => ImportSource::Toporic { path },
            Some(_) => {
                return Err(Failure::new("an agent's rules are read from its own files").help("name no file"));
            }
            None => ImportSource::Agent { agent: self.source.parse()? },
        };
        let file = SettingsFile::new(machine.paths());
        let (current, project) = (file.settings().map_err(failure)?, project(machine.paths()));
        let project = project.as_ref().and_then(|project| project.main());
        let preview = preview_import(machine, &source, project, &current).map_err(failure)?;

        let mut out = output::stdout();
        if self.json { output::json(&preview, &mut out) } else { show(&preview, &mut out) }?;
        out.flush()?;
        if preview.is_empty() {
            output::note(if preview.files.is_empty() {
                "No rules were found."
            } else {
                "There is nothing new to import."
            });
        } else if self.consent.given(&mut out)? {
            file.update(|settings| preview.apply(settings)).map_err(failure)?;
            output::note(&format!("Imported {}.", output::count(preview.rules.len(), "rule")));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show(preview: &ImportPreview, out: &mut impl Write) -> io::Result<()> {
    preview.files.iter().try_for_each(|file| writeln!(out, "{DIM}Read {}{DIM:#}", output::path(file)))?;
    for rule in &preview.rules {
        let colour = output::colour(rule.action);
        write!(
            out,
            "  {colour}{:5}{colour:#}  {:7}  {}{DIM}",
            rule.action,
            rule.kind,
            visible(&rule.pattern)
        )?;
        if rule.exact {
            write!(out, "  exactly")?;
        }
        rule.args
            .iter()
            .try_for_each(|(key, value)| write!(out, "  {}", visible(&format!("{key}={value}"))))?;
        rule.project.iter().try_for_each(|project| write!(out, "  in {}", output::path(project)))?;
        writeln!(out, "{DIM:#}")?;
    }
    preview.settings.iter().try_for_each(|change| writeln!(out, "  {change}"))?;
    if !preview.skipped.is_empty() {
        writeln!(out, "\nThese may not hold as they did:")?;
    }
    preview
        .skipped
        .iter()
        .try_for_each(|skipped| writeln!(out, "  {}\n    {DIM}{}{DIM:#}", skipped.rule, skipped.reason))
}

//! `sayso rules review`: a project's committed rules.

use std::io::Write;
use std::path::PathBuf;

use sayso_store::{Error, Paths, TeamFile};

use super::{Done, input, output, rules};

#[derive(Debug, clap::Args)]
pub struct Review {
    /// A folder of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Turn on its Allow rules, if the file still has the hash that `review` showed
    #[arg(long, value_name = "HASH", group = "instead")]
    accept: Option<String>,
    /// Turn its Allow rules off again
    #[arg(long, group = "instead")]
    revoke: bool,
    /// Print JSON
    #[arg(long, group = "instead")]
    json: bool,
}

impl Review {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        let project = input::project(paths, &self.project)?;
        if self.revoke {
            TeamFile::revoke(paths, &project)?;
            return Ok(writeln!(
                out,
                "The team's Allow rules no longer count in {}",
                output::path(&project)
            )?);
        }
        let TeamFile { path, rules, hash, reviewed } =
            TeamFile::read(paths, &project, &project).ok_or_else(|| {
                let problem = format!("{} has no .sayso/rules.json", project.display());
                Error::invalid(problem, "`sayso rules export` prints one to start from")
            })?;
        let rules = rules?;
        if let Some(accepted) = self.accept {
            TeamFile::review(paths, &project, &accepted)?;
            writeln!(out, "The Allow rules in {} count until it changes", output::path(&path))?;
        } else if self.json {
            output::json(
                &serde_json::json!({ "hash": hash, "reviewed": reviewed, "rules": rules.rules() }),
                out,
            )?;
        } else {
            rules::table(rules.rules(), rules.rules(), &[], out)?;
            if reviewed {
                writeln!(out, "\nYou have reviewed this content, so its Allow rules count.")?;
            } else {
                writeln!(
                    out,
                    "\nIts Deny and Ask rules hold already. For its Allow rules to count, run this in the project:"
                )?;
                writeln!(out, "  sayso rules review --accept {hash}")?;
            }
        }
        Ok(())
    }
}

//! `sayso env`.

use std::io::Write;
use std::path::PathBuf;

use sayso_policy::secret::is_maskable;
use sayso_store::{EnvStore, EnvVar, Error, Paths, check_env_name};

use super::output::{self, DIM};
use super::{Done, env_import, input};

pub const EXAMPLES: &str = "\
Examples:
  sayso env set API_TOKEN                  asks for the value, and does not show it
  gh auth token | sayso env set GH_TOKEN
  echo debug | sayso env set RUST_LOG --plain
  sayso env import .env                    shows which are secret, then asks
  sayso env import .env --secret SITE_ID --plain=DEMO_TOKEN

Approved commands in the project run with these variables.";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// A folder of the project
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the names, and never a value
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add or change a variable, with the value from standard input
    Set {
        name: String,
        /// Taken only to refuse it with a remedy, where clap would print it.
        #[arg(hide = true)]
        misplaced: Option<String>,
        /// It is no secret, so do not mask it in output
        #[arg(long)]
        plain: bool,
    },
    /// Print a variable's value
    #[command(alias = "get")]
    Reveal { name: String },
    /// Delete a variable
    #[command(aliases = ["remove", "rm", "unset"])]
    Delete { name: String },
    /// Add the variables in a .env file
    Import {
        /// The file, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        options: env_import::Options,
    },
}

impl Args {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        let (store, project) = (EnvStore::new(paths), input::project(paths, &self.project)?);
        let shown = output::path(&project);
        match self.action.unwrap_or(Action::List { json: false }) {
            Action::List { json } if json || self.json => output::json(&store.list(&project)?, out)?,
            Action::List { .. } => {
                let vars = store.list(&project)?;
                if vars.is_empty() {
                    output::note(&format!("{shown} has no env vars. Add one with `sayso env set NAME`."));
                }
                let width = vars.iter().map(|var| var.name.len()).max().unwrap_or(0);
                for var in vars {
                    writeln!(
                        out,
                        "{:width$}  {DIM}{}{DIM:#}",
                        var.name,
                        if var.secret { "secret" } else { "plain" }
                    )?;
                }
            }
            Action::Set { misplaced: Some(_), .. } => {
                let problem =
                    "a value on the command line is open to other programs, and stays in the shell's history";
                return Err(
                    Error::invalid(problem, "leave it off, and type it when asked or pipe it in").into()
                );
            }
            Action::Set { name, plain, .. } => {
                check_env_name(&name)?;
                let value = input::secret(&format!("Value of {name}"))?;
                let too_common = !plain && !is_maskable(value.expose());
                store.set(&project, &[EnvVar { name: name.clone(), value, secret: !plain }])?;
                writeln!(out, "Set {name} for {shown}")?;
                if too_common {
                    output::note(
                        "Its value is so short or common that masking it would garble other text, so it is not masked.",
                    );
                }
            }
            Action::Reveal { name } => {
                // Past the colour filter, which would alter a value that has an escape in it.
                writeln!(std::io::stdout(), "{}", store.get(&project, &name)?.value.expose())?;
            }
            Action::Delete { name } => {
                store.delete(&project, &name)?;
                writeln!(out, "Deleted {name} from {shown}")?;
            }
            Action::Import { file, options } => options.import(&store, &project, &file, out)?,
        }
        Ok(())
    }
}

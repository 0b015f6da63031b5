//! `sayso env`.

use std::io::Write;
use std::path::{Path, PathBuf};

use sayso_policy::secret::{is_maskable, parse_hosts, usual_hosts, why_unbindable};
use sayso_store::{EnvStore, Error, Paths, SettingsFile, check_env_name};

use super::output::{self, DIM};
use super::{Done, env_import, input};

pub const EXAMPLES: &str = "\
Examples:
  sayso env set API_TOKEN                  asks for the value, and does not show it
  gh auth token | sayso env set GH_TOKEN
  sayso env set GH_TOKEN --host api.github.com
  echo debug | sayso env set RUST_LOG --plain
  sayso env import .env                    shows which are secret, then asks
  sayso env import .env --secret SITE_ID --plain=DEMO_TOKEN
  sayso env import ~/.npmrc                binds its tokens to their registries

Approved commands in the project run with these variables. If you bind a secret to hosts,
sandboxed commands get a fake value, and only those hosts get the real one.";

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
        /// It is not a secret, so do not mask it in output
        #[arg(long)]
        plain: bool,
        /// Bind it to this host, which alone gets the real value. May be repeated. Without it, the hosts stay as they are
        #[arg(long, conflicts_with = "plain")]
        host: Vec<String>,
    },
    /// Give a secret only to these hosts; sandboxed commands get a fake value. Replaces its earlier hosts
    Bind {
        name: String,
        /// With none, the usual hosts for its name, such as GitHub's for `GITHUB_TOKEN`
        #[arg(value_name = "HOST")]
        hosts: Vec<String>,
    },
    /// Give commands a bound variable's real value again
    Unbind { name: String },
    /// Print a variable's value
    #[command(alias = "get")]
    Reveal { name: String },
    /// Delete a variable
    #[command(aliases = ["remove", "rm", "unset"])]
    Delete { name: String },
    /// Add the variables in a .env file, or the tokens in an .npmrc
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
                        "{:width$}  {DIM}{}{}{DIM:#}",
                        var.name,
                        if var.secret { "secret" } else { "plain" },
                        bound_to(&var.hosts)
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
            Action::Set { name, plain, host, .. } => {
                check_env_name(&name)?;
                let hosts = (!host.is_empty()).then(|| some_hosts(&host)).transpose()?;
                let value = input::secret(&format!("Value of {name}"))?;
                let too_common = !plain && !is_maskable(value.expose());
                let may_bind = !plain && why_unbindable(value.expose()).is_none();
                store.set(&project, &name, value, !plain, hosts.as_deref())?;
                let (hosts, usual) = (hosts_of(&store, &project, &name)?, usual_hosts(&name));
                writeln!(out, "Set {name} for {shown}{}", bound_to(&hosts))?;
                if !hosts.is_empty() {
                    note_if_no_sandbox(paths);
                } else if may_bind && !usual.is_empty() {
                    output::note(&format!(
                        "`sayso env bind {name}` binds it to {}, so that a command in the sandbox can use it and never see it.",
                        usual.join(", ")
                    ));
                }
                if too_common {
                    output::note(
                        "Its value is so short or common that masking it would garble other text, so it is not masked.",
                    );
                }
            }
            Action::Bind { name, hosts } => {
                check_env_name(&name)?;
                let hosts = some_hosts(&if hosts.is_empty() { usual_hosts(&name) } else { hosts })?;
                store.bind(&project, &name, &hosts)?;
                writeln!(out, "Bound {name} to {} for {shown}", hosts.join(", "))?;
                note_if_no_sandbox(paths);
            }
            Action::Unbind { name } => {
                check_env_name(&name)?;
                store.bind(&project, &name, &[])?;
                writeln!(out, "Commands in {shown} get the real value of {name}")?;
            }
            Action::Reveal { name } => {
                // Past the colour filter, which would alter a value that has an escape in it.
                writeln!(std::io::stdout(), "{}", store.get(&project, &name)?.value.expose())?;
            }
            Action::Delete { name } => {
                store.delete(&project, &name)?;
                writeln!(out, "Deleted {name} from {shown}")?;
            }
            Action::Import { file, options } => options.import(paths, &project, &file, out)?,
        }
        Ok(())
    }
}

/// An empty `--host "$HOST"` must not leave a secret unbound.
fn some_hosts(typed: &[String]) -> Result<Vec<String>, Error> {
    let hosts = Some(parse_hosts(typed)?).filter(|hosts| !hosts.is_empty());
    hosts.ok_or_else(|| Error::invalid("no host is named", "name one, such as `api.example.com`"))
}

fn hosts_of(store: &EnvStore, project: &Path, name: &str) -> Result<Vec<String>, Error> {
    Ok(store.list(project)?.into_iter().filter(|own| own.name == name).flat_map(|own| own.hosts).collect())
}

pub(super) fn bound_to(hosts: &[String]) -> String {
    if hosts.is_empty() { String::new() } else { format!(", bound to {}", hosts.join(", ")) }
}

pub(super) fn note_if_no_sandbox(paths: &Paths) {
    if !SettingsFile::new(paths).load().policy.settings().sandbox.enabled {
        output::note(
            "warning: the sandbox is off, so a command gets a bound secret only if you allow it each time. \
             `sayso config set sandbox.enabled true` turns it on.",
        );
    }
}

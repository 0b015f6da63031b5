//! `sayso env import`: shows which variables of a file are secret, lets the person change that, and stores them.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use sayso_store::{EnvStore, Error, Imported, LeftOut, Paths, parse_variables};

use super::env::{bound_to, note_if_no_sandbox};
use super::output::{self, DIM};
use super::{Done, input};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// This variable is a secret, whatever it looks like. May be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    secret: Vec<String>,
    /// This variable is not a secret. May be repeated. With no name, it applies to every variable
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    plain: Option<Vec<String>>,
    /// Bind each well-known token, such as `GITHUB_TOKEN`, to its usual hosts
    #[arg(long)]
    bind: bool,
    /// Show which variables are secret, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask, even in a terminal
    #[arg(long, short)]
    yes: bool,
}

impl Options {
    pub(super) fn import(self, paths: &Paths, project: &Path, path: &Path, out: &mut impl Write) -> Done {
        let (store, file) = (EnvStore::new(paths), parse_variables(&input::text(path)?, path)?);
        for LeftOut { line, reason } in &file.left_out {
            output::note(&format!("warning: line {line} is left out: {reason}"));
        }
        if file.values.is_empty() {
            let problem = format!("{} has no variables to import", path.display());
            let help = "write one on each line, as NAME=value, or in an .npmrc as //HOST/:_authToken=value";
            return Err(Error::invalid(problem, help).into());
        }
        let variables = store.preview_import(project, &file)?;
        let mut choices = Choices { secret: self.choices(&variables)?, binds: self.bind };
        list(&variables, &choices, out)?;
        if self.dry_run {
            return Ok(());
        }
        let asks =
            !self.yes && io::stdin().is_terminal() && io::stdout().is_terminal() && path != Path::new("-");
        if asks && !confirm(&variables, &mut choices, out)? {
            return Ok(writeln!(out, "Nothing was imported.")?);
        }
        let bind = variables.iter().filter(|variable| choices.binds && choices.may_bind(variable));
        let bind: Vec<String> = bind.map(|variable| variable.name.clone()).collect();
        store.import(project, &file, &choices.secret, &bind)?;
        writeln!(out, "Set {} for {}", output::count(variables.len(), "variable"), output::path(project))?;
        if !bind.is_empty() || !file.hosts.is_empty() {
            note_if_no_sandbox(paths);
        } else if !asks && variables.iter().any(|variable| choices.may_bind(variable)) {
            output::note(
                "With `--bind`, a command in the sandbox can use a well-known token and never see it.",
            );
        }
        Ok(())
    }

    fn choices(&self, variables: &[Imported]) -> Result<BTreeMap<String, bool>, Error> {
        let mut choices = BTreeMap::new();
        if self.plain.as_ref().is_some_and(Vec::is_empty) {
            choices.extend(variables.iter().map(|variable| (variable.name.clone(), false)));
        }
        let plain = self.plain.iter().flatten().map(|name| (name, false));
        for (name, secret) in plain.chain(self.secret.iter().map(|name| (name, true))) {
            choices.insert(named(variables, name)?.name.clone(), secret);
        }
        Ok(choices)
    }
}

fn named<'a>(variables: &'a [Imported], name: &str) -> Result<&'a Imported, Error> {
    let exact = variables.iter().find(|variable| variable.name == name);
    exact.or_else(|| variables.iter().find(|variable| variable.name.eq_ignore_ascii_case(name))).ok_or_else(
        || Error::invalid(format!("the file has no variable `{name}`"), "`--dry-run` lists its variables"),
    )
}

/// What the person has said, by a flag or at the prompt.
struct Choices {
    secret: BTreeMap<String, bool>,
    /// They take the suggested hosts.
    binds: bool,
}

impl Choices {
    fn is_secret(&self, variable: &Imported) -> bool {
        self.secret.get(&variable.name).copied().unwrap_or(variable.secret)
    }

    fn may_bind(&self, variable: &Imported) -> bool {
        self.is_secret(variable) && !variable.suggested.is_empty()
    }
}

fn list(variables: &[Imported], choices: &Choices, out: &mut impl Write) -> io::Result<()> {
    let width = variables.iter().map(|variable| variable.name.len()).max().unwrap_or(0);
    for variable in variables {
        let replaces = if variable.replaces { ", replaces the value it has now" } else { "" };
        match (choices.is_secret(variable), variable.too_common) {
            (true, false) => write!(out, "{:width$}  secret{DIM}", variable.name)?,
            (true, true) => {
                write!(out, "{:width$}  secret{DIM}, but too short or common to mask", variable.name)?
            }
            (false, _) => write!(out, "{:width$}  {DIM}plain", variable.name)?,
        }
        let hosts = match (choices.may_bind(variable), choices.binds) {
            (true, true) => bound_to(&variable.suggested),
            (true, false) => format!(", can be bound to {}", variable.suggested.join(", ")),
            (false, _) => bound_to(&variable.hosts),
        };
        writeln!(out, "{hosts}{replaces}{DIM:#}")?;
    }
    Ok(())
}

/// Asks until the person says yes or no. Each name that they type is switched between secret and plain.
fn confirm(variables: &[Imported], choices: &mut Choices, out: &mut impl Write) -> io::Result<bool> {
    loop {
        let offers = !choices.binds && variables.iter().any(|variable| choices.may_bind(variable));
        let offer = if offers { ", or `bind` to take the hosts" } else { "" };
        write!(out, "\nType a name to switch it between secret and plain{offer}. Import? [y/n] ")?;
        out.flush()?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Ok(false);
        }
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            "bind" if offers => {
                choices.binds = true;
                list(variables, choices, out)?;
                continue;
            }
            _ => {}
        }
        let names = answer.split([' ', ',', '\n', '\r']).filter(|name| !name.is_empty());
        match names.map(|name| named(variables, name)).collect::<Result<Vec<_>, _>>() {
            Ok(switched) => {
                for variable in switched {
                    choices.secret.insert(variable.name.clone(), !choices.is_secret(variable));
                }
                list(variables, choices, out)?;
            }
            Err(error) => writeln!(out, "{error}")?,
        }
    }
}

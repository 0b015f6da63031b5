//! `sayso env import`: shows which variables of a file are secret, lets the person change that, and stores them.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use sayso_store::{Dotenv, EnvStore, Error, Imported, LeftOut, parse_dotenv};

use super::output::{self, DIM};
use super::{Done, input};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// This variable is a secret, whatever it looks like. May be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    secret: Vec<String>,
    /// This variable is no secret. May be repeated. With no name, none is
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    plain: Option<Vec<String>>,
    /// Show which variables are secret, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask, even in a terminal
    #[arg(long, short)]
    yes: bool,
}

impl Options {
    pub(super) fn import(self, store: &EnvStore, project: &Path, file: &Path, out: &mut impl Write) -> Done {
        let Dotenv { values, left_out } = parse_dotenv(&input::text(file)?, file)?;
        for LeftOut { line, reason } in &left_out {
            output::note(&format!("warning: line {line} is left out: {reason}"));
        }
        if values.is_empty() {
            let problem = format!("{} has no variables to import", file.display());
            return Err(Error::invalid(problem, "write one on each line, as NAME=value").into());
        }
        let variables = store.preview_import(project, &values)?;
        let mut choices = self.choices(&variables)?;
        list(&variables, &choices, out)?;
        if self.dry_run {
            return Ok(());
        }
        let asks =
            !self.yes && io::stdin().is_terminal() && io::stdout().is_terminal() && file != Path::new("-");
        if asks && !confirm(&variables, &mut choices, out)? {
            return Ok(writeln!(out, "Nothing was imported.")?);
        }
        store.import(project, &values, &choices)?;
        Ok(writeln!(out, "Set {} for {}", output::count(values.len(), "variable"), output::path(project))?)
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

fn is_secret(variable: &Imported, choices: &BTreeMap<String, bool>) -> bool {
    choices.get(&variable.name).copied().unwrap_or(variable.secret)
}

fn list(variables: &[Imported], choices: &BTreeMap<String, bool>, out: &mut impl Write) -> io::Result<()> {
    let width = variables.iter().map(|variable| variable.name.len()).max().unwrap_or(0);
    for variable in variables {
        let replaces = if variable.replaces { ", replaces the value it has now" } else { "" };
        match (is_secret(variable, choices), variable.too_common) {
            (true, false) => write!(out, "{:width$}  secret{DIM}", variable.name)?,
            (true, true) => {
                write!(out, "{:width$}  secret{DIM}, but too short or common to mask", variable.name)?
            }
            (false, _) => write!(out, "{:width$}  {DIM}plain", variable.name)?,
        }
        writeln!(out, "{replaces}{DIM:#}")?;
    }
    Ok(())
}

/// Asks until the person says yes or no. Each name that they type is switched between secret and plain.
fn confirm(
    variables: &[Imported],
    choices: &mut BTreeMap<String, bool>,
    out: &mut impl Write,
) -> io::Result<bool> {
    loop {
        write!(out, "\nType a name to switch it between secret and plain. Import? [y/n] ")?;
        out.flush()?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            return Ok(false);
        }
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(true),
            "n" | "no" => return Ok(false),
            _ => {}
        }
        let names = answer.split([' ', ',', '\n', '\r']).filter(|name| !name.is_empty());
        match names.map(|name| named(variables, name)).collect::<Result<Vec<_>, _>>() {
            Ok(switched) => {
                for variable in switched {
                    choices.insert(variable.name.clone(), !is_secret(variable, choices));
                }
                list(variables, choices, out)?;
            }
            Err(error) => writeln!(out, "{error}")?,
        }
    }
}

//! `sayso rules`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sayso_gate::Checker;
use sayso_policy::input::rule_flaw;
use sayso_policy::secret::Scrubber;
use sayso_policy::{Edited, NoteKind, Rule, RuleEdit, RuleKind, Verdict, visible};
use sayso_store::{EnvStore, Error, Paths, SettingsFile, export_rules, rules_to_import};
use serde_json::Value;

use super::output::{self, DIM};
use super::{Done, input, team};

pub const EXAMPLES: &str = "\
Examples:
  sayso rules add allow 'cargo test *'
  sayso rules add deny 'git push --force' --reason 'Open a pull request'
  sayso rules add allow docs.rs --kind domain
  sayso rules add deny 'secrets/**' --kind read --project
  sayso rules move 4 1
  sayso rules export > rules.json

The last rule that matches decides.";

#[derive(Debug, clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the rules in order
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add a rule at the end, where it wins
    Add(NewRule),
    /// Give a rule another action
    Set {
        number: NonZeroUsize,
        #[arg(value_parser = verdict(), ignore_case = true)]
        action: Verdict,
    },
    /// Move a rule to another place in the list
    Move { number: NonZeroUsize, to: NonZeroUsize },
    /// Delete a rule
    #[command(aliases = ["remove", "rm"])]
    Delete { number: NonZeroUsize },
    /// Print the rules as a file that `import` reads
    Export,
    /// Add the rules from a file, without weakening your Deny or Ask rules
    Import {
        /// A file that `export` wrote, a settings.json of Sayso's, or - for standard input
        file: PathBuf,
        /// Drop the present rules first
        #[arg(long)]
        replace: bool,
    },
    /// Show a project's .sayso/rules.json, and accept its Allow rules
    Review(team::Review),
}

#[derive(Debug, clap::Args)]
struct NewRule {
    #[arg(value_parser = verdict(), ignore_case = true)]
    action: Verdict,
    /// Quote it, so that the shell leaves its stars alone
    pattern: String,
    /// What the pattern is matched against
    #[arg(long, default_value = "command", value_parser = kind(), ignore_case = true)]
    kind: RuleKind,
    /// Match this command or path alone
    #[arg(long)]
    exact: bool,
    /// For an Allow of a command: run it outside the sandbox
    #[arg(long)]
    outside: bool,
    /// Apply only in this folder's project [default with no DIR: the current one]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    project: Option<PathBuf>,
    /// What the agent is told
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// For a tool rule: a value that the call must have, as JSON or as text
    #[arg(long = "arg", value_name = "FIELD=VALUE", value_parser = field)]
    args: Vec<(String, Value)>,
    /// Put it at this place in the list
    #[arg(long, value_name = "NUMBER")]
    at: Option<NonZeroUsize>,
}

pub fn verdict() -> impl TypedValueParser<Value = Verdict> {
    PossibleValuesParser::new(Verdict::ALL.iter().map(|choice| choice.as_str()))
        .try_map(|word| word.parse::<Verdict>())
}

fn kind() -> impl TypedValueParser<Value = RuleKind> {
    PossibleValuesParser::new(RuleKind::ALL.iter().map(|choice| choice.as_str()))
        .try_map(|word| word.parse::<RuleKind>())
}

fn field(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as FIELD=VALUE")?;
    Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

impl Args {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        let checker = Checker::new(paths.clone());
        let file = checker.settings();
        let edit = match self.action.unwrap_or(Action::List { json: self.json }) {
            Action::List { json: true } => {
                return Ok(output::json(&printable(paths, &file.settings()?.rules), out)?);
            }
            Action::List { json: false } => return list(paths, file, out),
            Action::Export => {
                return Ok(write!(out, "{}", export_rules(&printable(paths, &file.settings()?.rules))?)?);
            }
            Action::Review(review) => return review.run(paths, out),
            Action::Add(new) => new.edit(paths)?,
            Action::Set { number, action } => {
                let (index, old) = numbered(file, number)?;
                RuleEdit::Change { index, new: Rule { action, ..old.clone() }, old }
            }
            Action::Move { number, to } => {
                let ((index, rule), (to, past)) = (numbered(file, number)?, numbered(file, to)?);
                RuleEdit::Move { index, rule, to, past }
            }
            Action::Delete { number } => {
                let (index, rule) = numbered(file, number)?;
                RuleEdit::Delete { index, rule }
            }
            Action::Import { file: source, replace } => {
                let rules = rules_to_import(&input::text(&source)?, &source)?;
                RuleEdit::Import { rules, replace }
            }
        };
        let (edited, _) = checker.edit_rules(&edit)?;
        Ok(report(&edit, &edited, out)?)
    }
}

impl NewRule {
    fn edit(self, paths: &Paths) -> Result<RuleEdit, Error> {
        let rule = Rule {
            exact: self.exact,
            outside: self.outside,
            args: self.args.into_iter().collect(),
            project: self.project.map(|folder| input::project(paths, &folder)).transpose()?,
            reason: self.reason,
            ..Rule::new(self.action, self.kind, self.pattern)
        };
        Ok(RuleEdit::Add { rule, at: self.at.map(|number| number.get() - 1) })
    }
}

fn report(edit: &RuleEdit, edited: &Edited, out: &mut impl Write) -> io::Result<()> {
    let placed =
        edited.placed.first().and_then(|&index| Some((index + 1, describe(edited.rules.get(index)?))));
    match (edit, placed) {
        (RuleEdit::Delete { index, rule }, _) => {
            writeln!(out, "Deleted rule {}: {}", index + 1, describe(rule))?
        }
        (RuleEdit::Import { rules, .. }, _) => {
            writeln!(out, "Imported {}", output::count(rules.len(), "rule"))?
        }
        (RuleEdit::Change { .. } | RuleEdit::Move { .. }, Some((number, rule))) => {
            writeln!(out, "Rule {number} is now: {rule}")?;
        }
        (_, Some((number, rule))) if edited.notes.iter().all(|note| note.kind != NoteKind::Unchanged) => {
            writeln!(out, "Added rule {number}: {rule}")?;
        }
        (_, Some(_) | None) => {}
    }
    edited.notes.iter().try_for_each(|note| writeln!(out, "{}", note.text))
}

/// An agent may list the rules, and an export is made to be shared.
pub(super) fn printable(paths: &Paths, rules: &[Rule]) -> Vec<Rule> {
    let shown = EnvStore::new(paths).scrub_rules(rules);
    for (number, _) in (1..).zip(shown.iter().zip(rules)).filter(|(_, (shown, rule))| shown != rule) {
        output::note(&format!(
            "warning: rule {number} holds a secret, which the settings file has in plain text; `sayso rules delete {number}` takes it out"
        ));
    }
    shown
}

fn list(paths: &Paths, file: &SettingsFile, out: &mut impl Write) -> Done {
    let loaded = file.load();
    loaded.problem.map_or(Ok(()), Err)?;
    let rules = &loaded.policy.settings().rules;
    if rules.is_empty() {
        output::note("No rules yet. Add one with `sayso rules add allow 'cargo test *'`.");
    }
    Ok(table(rules, &printable(paths, rules), &loaded.policy.shadows(), out)?)
}

/// The index of the rule that the list shows under `number`, and the rule.
fn numbered(file: &SettingsFile, number: NonZeroUsize) -> Result<(usize, Rule), Error> {
    let (index, rules) = (number.get() - 1, file.settings()?.rules);
    let rule = rules.get(index).cloned().ok_or_else(|| {
        let problem =
            format!("there is no rule {number}: the list has {}", output::count(rules.len(), "rule"));
        Error::invalid(problem, "`sayso rules list` shows the numbers")
    })?;
    Ok((index, rule))
}

/// `shown` is `stored` as it may be printed.
pub fn table(
    stored: &[Rule],
    shown: &[Rule],
    shadows: &[Option<usize>],
    out: &mut impl Write,
) -> io::Result<()> {
    let width = shown.len().to_string().len();
    for (index, rule) in shown.iter().enumerate() {
        let shadow = shadows.get(index).copied().flatten();
        let notes = notes(rule, shadow.map(|later| format!("shadowed by rule {}", later + 1)));
        let (number, style, pattern) = (index + 1, output::colour(rule.action), visible(&rule.pattern));
        writeln!(
            out,
            "{number:>width$}  {style}{:5}{style:#}  {:7}  {pattern}{notes}",
            rule.action, rule.kind
        )?;
        if let Some(flaw) = rule_flaw(rule).filter(|_| stored.get(index) == Some(rule)) {
            let style = output::colour(Verdict::Ask);
            writeln!(out, "{:width$}  {style}warning{style:#}: {flaw}; {}", "", flaw.help)?;
        }
    }
    Ok(())
}

fn describe(rule: &Rule) -> String {
    let rule = &Scrubber::for_rule(rule, &[]).rule(rule);
    let style = output::colour(rule.action);
    format!("{style}{}{style:#} {} `{}`{}", rule.action, rule.kind, visible(&rule.pattern), notes(rule, None))
}

fn notes(rule: &Rule, more: Option<String>) -> String {
    let notes = [
        rule.exact.then(|| "exact".to_owned()),
        rule.outside.then(|| "outside the sandbox".to_owned()),
        (!rule.args.is_empty()).then(|| format!("with {}", Value::from(rule.args.clone()))),
        rule.project.as_ref().map(|project| format!("in {}", project.display())),
        rule.reason.as_ref().map(|reason| format!("\"{reason}\"")),
        more,
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    if notes.is_empty() { notes } else { format!("  {DIM}({}){DIM:#}", visible(&notes)) }
}

//! `sayso config`.

use std::io::{self, Write};

use sayso_policy::input::flaws;
use sayso_policy::{Settings, visible};
use sayso_store::{
    ClassifierKey, Error, Paths, Restore, SettingsFile, add_item, get_setting, remove_item, set_setting,
};
use serde_json::Value;

use super::{Done, input, output};

pub const EXAMPLES: &str = "\
Examples:
  sayso config set mode plan
  sayso config set confirm_commands off
  sayso config set sandbox.enabled on
  sayso config set presets build,git
  sayso config add allowed_outside_paths ~/notes
  $EDITOR \"$(sayso config path)\"";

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
    /// List every setting but the rules
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print one setting
    Get {
        key: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Change one setting
    Set {
        key: String,
        /// A word, a number, on or off, a list with commas, or JSON
        value: String,
    },
    /// Add an item to a list
    Add { key: String, item: String },
    /// Take an item out of a list
    Remove { key: String, item: String },
    /// Put one setting back to its default
    Reset { key: String },
    /// Bring back the last good settings, after the settings file was deleted
    Restore {
        /// Start afresh instead, with no rules
        #[arg(long)]
        defaults: bool,
    },
    /// Print where the settings file is
    Path,
    /// Keep the classifier's API key, from standard input, in the keyring
    SetKey,
    /// Delete the classifier's API key
    DeleteKey,
}

impl Args {
    pub(super) fn run(self, paths: &Paths, out: &mut impl Write) -> Done {
        let file = SettingsFile::new(paths);
        let action = self.action.unwrap_or(Action::List { json: self.json });
        let is_own = matches!(action, Action::Path | Action::SetKey | Action::DeleteKey);
        if !is_own && sayso_store::DesktopFile::new(paths).is_linked() {
            output::note(
                "warning: these are this machine's own settings. While it is linked, the desktop's settings hold, apart from the classifier's, so change them there",
            );
        }
        match action {
            Action::List { json } => {
                let settings = file.settings()?;
                for flaw in flaws(&settings) {
                    output::note(&format!("warning: {flaw}"));
                }
                let mut all = serde_json::to_value(without_login(settings)).map_err(io::Error::from)?;
                all.as_object_mut().map(|all| all.shift_remove("rules"));
                if json { output::json(&all, out)? } else { list("", &all, out)? }
            }
            Action::Get { key, json } => {
                let mut settings = without_login(file.settings()?);
                if key.eq_ignore_ascii_case("rules") {
                    settings.rules = super::rules::printable(paths, &settings.rules);
                }
                match get_setting(&settings, &key)? {
                    Value::String(text) if !json => writeln!(out, "{}", visible(&text))?,
                    value => writeln!(out, "{value}")?,
                }
            }
            Action::Set { key, value } => change(&file, &key, out, |settings| {
                set_setting(settings, &key, parse(&key, &value, &get_setting(settings, &key)?)?)
            })?,
            Action::Add { key, item } => {
                change(&file, &key, out, |settings| add_item(settings, &key, &item))?
            }
            Action::Remove { key, item } => change(&file, &key, out, |settings| {
                if remove_item(settings, &key, &item)? {
                    return Ok(());
                }
                let help = format!("`sayso config get {key}` shows what is");
                Err(Error::invalid(format!("`{item}` is not in `{key}`"), help))
            })?,
            Action::Reset { key } => change(&file, &key, out, |settings| {
                set_setting(settings, &key, get_setting(&Settings::default(), &key)?)
            })?,
            Action::Restore { defaults } => {
                file.restore(if defaults { Restore::Defaults } else { Restore::LastGood })?;
                let rules = output::count(file.settings()?.rules.len(), "rule");
                writeln!(out, "{} is back, with {rules}", output::path(file.path()))?;
            }
            Action::Path => writeln!(out, "{}", file.path().display())?,
            Action::SetKey => {
                ClassifierKey::new(paths).set(&input::secret("The classifier's API key")?)?;
                writeln!(out, "The classifier's key is in the keyring")?;
            }
            Action::DeleteKey => {
                ClassifierKey::new(paths).delete()?;
                writeln!(out, "The classifier has no key")?;
            }
        }
        Ok(())
    }
}

/// An agent may print the settings, and the classifier's address may have a password or a key in it.
fn without_login(mut settings: Settings) -> Settings {
    settings.classifier.endpoint = sayso_policy::redact(&settings.classifier.endpoint).into_owned();
    settings
}

fn change(
    file: &SettingsFile,
    key: &str,
    out: &mut impl Write,
    change: impl Fn(&mut Settings) -> Result<(), Error>,
) -> Done {
    let saved = file.update(|settings| {
        change(settings)?;
        get_setting(settings, key)
    })?;
    Ok(list(key, &saved, out)?)
}

fn list(key: &str, value: &Value, out: &mut impl Write) -> io::Result<()> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(name, value)| list(format!("{key}.{name}").trim_start_matches('.'), value, out)),
        value => writeln!(out, "{key} = {}", visible(&value.to_string())),
    }
}

/// What the person typed, as the same kind of value as `old`.
fn parse(key: &str, typed: &str, old: &Value) -> Result<Value, Error> {
    let wrong = |help: &str| Error::invalid(format!("`{key}` cannot be `{typed}`"), help);
    match old {
        Value::String(_) => Ok(typed.into()),
        Value::Bool(_) => match typed.to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" => Ok(true.into()),
            "false" | "off" | "no" => Ok(false.into()),
            _ => Err(wrong("write `on` or `off`")),
        },
        Value::Number(_) => typed.parse::<u32>().map(Value::from).map_err(|_| wrong("write a whole number")),
        Value::Array(_) if !typed.trim_start().starts_with('[') => {
            Ok(typed.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
        }
        Value::Object(fields) => {
            let keys: Vec<String> = fields.keys().map(|name| format!("`{key}.{name}`")).collect();
            Err(wrong(&format!("set one of {}", keys.join(", "))))
        }
        Value::Array(_) | Value::Null => serde_json::from_str(typed).map_err(|_| wrong("write valid JSON")),
    }
}

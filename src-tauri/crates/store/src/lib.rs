//! Keeps the settings, the secrets and the activity.
//!
//! Every call blocks. Nothing that a hook needs starts a thread, or touches the keyring or SQLite.

mod error;
mod file;
mod json;
mod paths;
mod rules;
mod settings;

pub use error::Error;
pub use file::{decode_text, read_text, write_atomic};
pub use paths::Paths;
pub use rules::{RuleEdit, export_rules, parse_rules};
pub use settings::{Loaded, SettingsFile, SettingsWatcher, get_setting, set_setting};

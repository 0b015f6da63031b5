//! Keeps the settings, the secrets and the activity.
//!
//! Every call blocks. Nothing that a hook needs starts a thread, or touches the keyring or SQLite.

mod activity;
mod classifier_key;
mod disk;
mod env;
mod error;
mod file;
pub mod git;
mod history;
mod json;
mod keyring;
mod lasting;
mod listings;
mod memory;
mod paths;
mod remotes;
mod rules;
mod secret;
mod settings;
mod skills;
mod team;
mod warnings;

pub use activity::{
    Activity, CallSource, DayCount, DecidedBy, Entry, ExportFormat, Origin, Page, PastCall, Progress, Query,
    Record, Recorder, RuleHits, call_text, spool,
};
pub use classifier_key::ClassifierKey;
pub use disk::{RealDisk, read_bytes};
pub use env::{
    Bound, Dotenv, EnvName, EnvStore, EnvVar, Imported, KnownSecrets, LeftOut, PossibleSecrets,
    check_env_name, parse_dotenv, parse_variables,
};
pub use error::{Error, shown};
pub use file::{
    Lock, children, create_private_folder, decode_text, digest, path_key, read_text, resolve, write_atomic,
};
pub use keyring::TrialItem;
pub use lasting::check_lasting;
pub use listings::Listings;
pub use memory::giving_memory_back;
pub use paths::Paths;
pub use remotes::{Remote, Remotes};
pub use rules::{export_rules, parse_rules, rules_to_import};
pub use secret::Secret;
pub use settings::{
    DesktopFile, Loaded, Restore, SettingsFile, SettingsWatcher, Terms, Undo, add_item, get_setting,
    remove_item, set_setting,
};
pub use skills::{Skill, front_matter_fields};
pub use team::TeamFile;
pub use warnings::log_warning;

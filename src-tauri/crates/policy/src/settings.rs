//! What `settings.json` holds. An unknown key is an error: a misspelt `rules` must not drop them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Rule;
use crate::keyword::keyword;

pub const SETTINGS_VERSION: u32 = 1;

const LISTED_PROGRAMS: &str = "cargo git python3 python node npm make pytest rg ls cat echo mkdir rm cp mv \
    touch grep find curl wget pwd true rustfmt clippy jq tar unzip zip wc";

keyword! { Mode { Auto = "auto", Build = "build", Plan = "plan", } }
keyword! { Preset { Build = "build", Edit = "edit", Git = "git", Cloud = "cloud", } }
keyword! { Network { Off = "off", Ask = "ask", On = "on", } }
keyword! {
    /// What an Ask becomes when nobody can be asked.
    Unattended { Deny = "deny", Allow = "allow", }
}
keyword! {
    /// The API that the classifier's endpoint speaks.
    Provider { OpenAi = "openai", Anthropic = "anthropic", }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: u32,
    pub mode: Mode,
    pub confirm_commands: bool,
    pub auto_approve_reads: bool,
    pub presets: Vec<Preset>,
    pub allowed_outside_paths: Vec<String>,
    pub only_listed_programs: bool,
    pub listed_programs: Vec<String>,
    /// Command prefixes that only start the command after them, such as `with-env --`.
    pub wrappers: Vec<String>,
    /// Command patterns that the person vouches for as reads.
    pub read_only_commands: Vec<String>,
    /// Folders that count as a project without being a git work tree.
    pub projects: Vec<PathBuf>,
    pub unattended: Unattended,
    /// The agents that decide by their own mode what no rule or guard covers.
    pub follow_agent_modes: Vec<String>,
    /// How long a popup waits before it counts as a Skip.
    pub ask_timeout_seconds: u32,
    pub enable_llm_classifier: bool,
    pub classifier: ClassifierSettings,
    pub sandbox: SandboxSettings,
    pub undo: UndoSettings,
    /// How long activity is kept.
    pub activity_days: u32,
    /// Brings the popup into focus. Empty for none.
    pub focus_shortcut: String,
    pub first_run_done: bool,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSettings {
    pub enabled: bool,
    pub auto_allow: bool,
    pub network: Network,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct ClassifierSettings {
    pub provider: Provider,
    /// The API's base URL, up to and including `/v1`.
    pub endpoint: String,
    pub model: String,
    pub timeout_seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct UndoSettings {
    pub enabled: bool,
    /// How long a call can be undone.
    pub days: u32,
    /// The most that the store may take. The oldest calls make room.
    pub max_mb: u32,
    /// A larger file is passed over.
    pub max_file_mb: u32,
}

impl Settings {
    #[must_use]
    pub fn follows(&self, agent: &str) -> bool {
        self.follow_agent_modes.iter().any(|id| id.eq_ignore_ascii_case(agent))
    }
}

impl UndoSettings {
    #[must_use]
    pub fn bytes(&self) -> u64 {
        u64::from(self.max_mb) * 1_000_000
    }

    /// The files before a call and after it must both fit, with their records.
    #[must_use]
    pub fn bytes_for_one_call(&self) -> u64 {
        self.bytes() / 5 * 2
    }

    #[must_use]
    pub fn bytes_for_one_file(&self) -> u64 {
        u64::from(self.max_file_mb) * 1_000_000
    }
}

impl Default for UndoSettings {
    fn default() -> Self {
        Self { enabled: true, days: 7, max_mb: 2000, max_file_mb: 100 }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: SETTINGS_VERSION,
            mode: Mode::Build,
            confirm_commands: true,
            auto_approve_reads: true,
            presets: Vec::new(),
            allowed_outside_paths: Vec::new(),
            only_listed_programs: false,
            listed_programs: LISTED_PROGRAMS.split_whitespace().map(str::to_owned).collect(),
            wrappers: Vec::new(),
            read_only_commands: Vec::new(),
            projects: Vec::new(),
            unattended: Unattended::Deny,
            follow_agent_modes: Vec::new(),
            ask_timeout_seconds: 600,
            enable_llm_classifier: false,
            classifier: ClassifierSettings::default(),
            sandbox: SandboxSettings::default(),
            undo: UndoSettings::default(),
            activity_days: 30,
            focus_shortcut: "CmdOrCtrl+Alt+Y".to_owned(),
            first_run_done: false,
            rules: Vec::new(),
        }
    }
}

#[expect(clippy::derivable_impls, reason = "`keyword!` declares the enum")]
impl Default for Network {
    fn default() -> Self {
        Self::Off
    }
}

impl Default for SandboxSettings {
    fn default() -> Self {
        Self { enabled: false, auto_allow: true, network: Network::Ask }
    }
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        Self {
            provider: Provider::OpenAi,
            endpoint: "http://localhost:11434/v1".to_owned(),
            model: String::new(),
            timeout_seconds: 5,
        }
    }
}

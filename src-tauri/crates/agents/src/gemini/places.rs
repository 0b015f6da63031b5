//! What Gemini CLI keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["gemini"],
        obeyed: &[
            ".gemini/settings.json",
            ".gemini/policies",
            ".gemini/extensions",
            ".gemini/trustedFolders.json",
            ".gemini/trusted_hooks.json",
        ],
        credentials: &[
            ".gemini/oauth_creds.json",
            ".gemini/gemini-credentials.json",
            ".gemini/mcp-oauth-tokens.json",
            ".gemini/a2a-oauth-tokens.json",
            ".gemini/google_accounts.json",
        ],
        may_hold_keys: &[".gemini/settings.json"],
        personal: &[".gemini/tmp"],
        skills: &[".gemini/skills", ".agents/skills"],
        plans: &[".gemini/tmp/**/plans/*"],
        memory: &[],
        readable: &[".gemini/tmp/**/tool-outputs"],
        scratch: &[],
        project_folders: &[".gemini"],
        project_obeyed: &[".gemini/settings.json", ".gemini/policies"],
        project_skills: &[".gemini/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[
        Move { variable: "GEMINI_CLI_HOME", usual: ".gemini", below: ".gemini" },
        Move { variable: "GEMINI_CLI_HOME", usual: ".agents", below: ".agents" },
        Move { variable: "GEMINI_CLI_SYSTEM_SETTINGS_PATH", usual: ".gemini/settings.json", below: "" },
        Move { variable: "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", usual: ".gemini/settings.json", below: "" },
        Move { variable: "GEMINI_CLI_TRUSTED_FOLDERS_PATH", usual: ".gemini/trustedFolders.json", below: "" },
    ],
};

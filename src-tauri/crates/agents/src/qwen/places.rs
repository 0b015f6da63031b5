//! What Qwen Code keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["qwen"],
        obeyed: &[
            ".qwen/settings.json",
            ".qwen/hooks",
            ".qwen/hookApprovals.json",
            ".qwen/extensions",
            ".qwen/mods",
            ".qwen/trustedFolders.json",
            ".qwen/.env",
        ],
        credentials: &[
            ".qwen/oauth_creds.json",
            ".qwen/mcp-oauth-tokens.json",
            ".qwen/mcp-oauth-tokens-v2.json",
            ".qwen/channels",
        ],
        may_hold_keys: &[".qwen/settings.json"],
        personal: &[".qwen/projects", ".qwen/tmp", ".qwen/debug", ".qwen/file-history"],
        skills: &[".qwen/skills", ".qwen/extensions/*/skills"],
        plans: &[".qwen/plans", ".qwen/todos"],
        memory: &[".qwen/memories", ".qwen/projects/*/memory"],
        readable: &[".qwen/tmp/*/*.output", ".qwen/tmp/**/tool-results", ".qwen/projects/**/tool-results"],
        scratch: &[],
        project_folders: &[".qwen"],
        project_obeyed: &[".qwen/settings.json", ".qwen/hooks", ".qwen/.env"],
        project_skills: &[".qwen/skills"],
        project_plans: &[],
        project_worktrees: &[".qwen/worktrees"],
    },
    moves: &[
        Move { variable: "QWEN_HOME", usual: ".qwen", below: "" },
        Move { variable: "QWEN_RUNTIME_DIR", usual: ".qwen/projects", below: "projects" },
        Move { variable: "QWEN_RUNTIME_DIR", usual: ".qwen/tmp", below: "tmp" },
        Move { variable: "QWEN_CODE_SYSTEM_SETTINGS_PATH", usual: ".qwen/settings.json", below: "" },
        Move { variable: "QWEN_CODE_SYSTEM_DEFAULTS_PATH", usual: ".qwen/settings.json", below: "" },
    ],
};

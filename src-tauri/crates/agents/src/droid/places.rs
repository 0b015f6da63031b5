//! What Droid keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["droid"],
        obeyed: &[
            ".factory/settings.json",
            ".factory/settings.local.json",
            ".factory/config.json",
            ".factory/hooks.json",
            ".factory/hooks",
            ".factory/mcp.json",
            ".factory/plugins",
            ".factory/bin",
        ],
        credentials: &[
            ".factory/auth.json",
            ".factory/auth.encrypted",
            ".factory/auth.v2.file",
            ".factory/auth.v2.key",
            ".factory/auth.v2.keyring",
        ],
        may_hold_keys: &[
            ".factory/settings.json",
            ".factory/settings.local.json",
            ".factory/config.json",
            ".factory/mcp.json",
        ],
        personal: &[".factory/sessions", ".factory/logs", ".factory/history.json"],
        skills: &[".factory/skills"],
        plans: &[".factory/specs"],
        memory: &[],
        readable: &[".factory/plugins", ".factory/artifacts/tool-outputs"],
        scratch: &[],
        project_folders: &[".factory"],
        project_obeyed: &[
            ".factory/settings.json",
            ".factory/settings.local.json",
            ".factory/hooks.json",
            ".factory/hooks",
            ".factory/mcp.json",
        ],
        project_skills: &[".factory/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[Move { variable: "FACTORY_HOME_OVERRIDE", usual: ".factory", below: ".factory" }],
};

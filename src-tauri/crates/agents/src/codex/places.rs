//! What Codex keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["codex"],
        obeyed: &[".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
        credentials: &[".codex/auth.json", ".codex/.credentials.json"],
        may_hold_keys: &[".codex/config.toml"],
        personal: &[
            ".codex/config.toml",
            ".codex/sessions",
            ".codex/archived_sessions",
            ".codex/history.jsonl",
        ],
        skills: &[".codex/skills", ".codex/plugins/cache/*/*/*/skills"],
        plans: &[],
        memory: &[".codex/memories"],
        readable: &[".codex/plugins/cache"],
        scratch: &[],
        project_folders: &[".codex"],
        project_obeyed: &[".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
        project_skills: &[".codex/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[Move { variable: "CODEX_HOME", usual: ".codex", below: "" }],
};

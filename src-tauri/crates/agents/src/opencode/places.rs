//! What opencode keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["opencode"],
        obeyed: &[".config/opencode"],
        credentials: &[".local/share/opencode/auth.json", ".local/share/opencode/mcp-auth.json"],
        may_hold_keys: &[],
        personal: &[".local/share/opencode"],
        skills: &[".config/opencode/skills", ".opencode/skills"],
        plans: &[".local/share/opencode/plans"],
        memory: &[],
        readable: &[".local/share/opencode/**/tool-output"],
        scratch: &["opencode"],
        project_folders: &[".opencode"],
        project_obeyed: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
            ".opencode/plugin",
            ".opencode/plugins",
            ".opencode/tool",
            ".opencode/tools",
            ".opencode/agent",
            ".opencode/agents",
            ".opencode/mode",
            ".opencode/modes",
        ],
        project_skills: &[".opencode/skills"],
        project_plans: &[".opencode/plans"],
        project_worktrees: &[],
    },
    moves: &[
        Move { variable: "XDG_CONFIG_HOME", usual: ".config/opencode", below: "opencode" },
        Move { variable: "OPENCODE_CONFIG_DIR", usual: ".config/opencode", below: "" },
        Move { variable: "OPENCODE_CONFIG", usual: ".config/opencode", below: "" },
        Move { variable: "XDG_DATA_HOME", usual: ".local/share/opencode", below: "opencode" },
    ],
};

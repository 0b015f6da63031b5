//! What Kilo keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["kilo", "kilocode"],
        obeyed: &[".config/kilo"],
        credentials: &[
            ".local/share/kilo/auth.json",
            ".local/share/kilo/mcp-auth.json",
            ".kilocode/cli/config.json",
        ],
        may_hold_keys: &[".config/kilo/kilo.json", ".config/kilo/kilo.jsonc"],
        personal: &[".local/share/kilo"],
        skills: &[".config/kilo/skills", ".kilo/skills", ".kilocode/skills"],
        plans: &[".local/share/kilo/plans"],
        memory: &[],
        readable: &[".local/share/kilo/**/tool-output"],
        scratch: &["kilo"],
        project_folders: &[".kilocode", ".kilo"],
        project_obeyed: &[
            "kilo.json",
            "kilo.jsonc",
            ".kilo/kilo.json",
            ".kilo/kilo.jsonc",
            ".kilo/opencode.json",
            ".kilo/opencode.jsonc",
            ".kilo/plugin",
            ".kilo/plugins",
            ".kilo/tool",
            ".kilo/tools",
            ".kilo/agent",
            ".kilo/agents",
            ".kilo/mode",
            ".kilo/modes",
            ".kilo/mcp.json",
            ".kilocode/kilo.json",
            ".kilocode/kilo.jsonc",
            ".kilocode/opencode.json",
            ".kilocode/opencode.jsonc",
            ".kilocode/plugin",
            ".kilocode/plugins",
            ".kilocode/tool",
            ".kilocode/tools",
            ".kilocode/agent",
            ".kilocode/agents",
            ".kilocode/mode",
            ".kilocode/modes",
            ".kilocode/mcp.json",
        ],
        project_skills: &[".kilo/skills", ".kilocode/skills"],
        project_plans: &[".kilo/plans"],
        project_worktrees: &[".kilo/worktrees"],
    },
    moves: &[
        Move { variable: "XDG_CONFIG_HOME", usual: ".config/kilo", below: "kilo" },
        Move { variable: "KILO_CONFIG_DIR", usual: ".config/kilo", below: "" },
        Move { variable: "KILO_CONFIG", usual: ".config/kilo", below: "" },
        Move { variable: "XDG_DATA_HOME", usual: ".local/share/kilo", below: "kilo" },
    ],
};

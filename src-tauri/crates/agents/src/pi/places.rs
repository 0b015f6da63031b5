//! What pi keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["pi"],
        obeyed: &[
            ".pi/agent/settings.json",
            ".pi/agent/extensions",
            ".pi/agent/mcp.json",
            ".pi/agent/models.json",
            ".pi/agent/trust.json",
            ".pi/agent/bin",
            ".pi/agent/npm",
            ".pi/agent/git",
        ],
        credentials: &[".pi/agent/auth.json", ".pi/agent/oauth.json", ".pi/agent/mcp-auth.json"],
        may_hold_keys: &[".pi/agent/models.json", ".pi/agent/mcp.json"],
        personal: &[".pi/agent/sessions"],
        skills: &[".pi/agent/skills"],
        plans: &[],
        memory: &[],
        readable: &[
            ".pi/agent/npm",
            ".pi/agent/git",
            "/tmp/pi-bash-*.log",
            "/private/var/folders/*/*/T/pi-bash-*.log",
        ],
        scratch: &[],
        project_folders: &[".pi"],
        project_obeyed: &[".pi/settings.json", ".pi/mcp.json", ".pi/extensions", ".pi/npm", ".pi/git"],
        project_skills: &[".pi/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[
        Move { variable: "PI_CODING_AGENT_DIR", usual: ".pi/agent", below: "" },
        Move { variable: "PI_CODING_AGENT_SESSION_DIR", usual: ".pi/agent/sessions", below: "" },
    ],
};

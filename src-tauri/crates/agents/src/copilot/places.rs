//! What Copilot CLI keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["copilot"],
        obeyed: &[
            ".copilot/hooks",
            ".copilot/config.json",
            ".copilot/settings.json",
            ".copilot/mcp-config.json",
            ".copilot/permissions-config.json",
        ],
        credentials: &[".config/github-copilot", ".copilot/mcp-oauth-config", ".copilot/config.json"],
        may_hold_keys: &[],
        personal: &[".copilot/session-state"],
        skills: &[".copilot/skills"],
        plans: &[".copilot/session-state"],
        memory: &[],
        readable: &[],
        scratch: &[],
        project_folders: &[],
        project_obeyed: &[".github/hooks", ".github/copilot"],
        project_skills: &[".github/skills"],
        project_plans: &[],
        project_worktrees: &[],
    },
    moves: &[Move { variable: "COPILOT_HOME", usual: ".copilot", below: "" }],
};

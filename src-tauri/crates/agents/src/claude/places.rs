//! What Claude Code keeps where.

use sayso_policy::places::Footprint;

use crate::adapter::{Declared, Move};

pub(super) const PLACES: Declared = Declared {
    footprint: Footprint {
        programs: &["claude"],
        obeyed: &[
            ".claude.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/remote-settings.json",
            ".claude/hooks",
            ".claude/plugins",
            ".claude/shell-snapshots",
            ".claude/session-env",
        ],
        credentials: &[".claude/.credentials.json"],
        may_hold_keys: &[".claude.json"],
        personal: &[
            ".claude.json",
            ".claude/projects",
            ".claude/history.jsonl",
            ".claude/file-history",
            ".claude/backups",
            ".claude/paste-cache",
            ".claude/debug",
        ],
        skills: &[".claude/skills", ".claude/plugins/cache/*/*/*/skills"],
        plans: &[".claude/plans", ".claude/todos", ".claude/tasks"],
        memory: &[".claude/projects/*/memory"],
        readable: &[
            ".claude/plugins/cache",
            ".claude/plugins/marketplaces",
            ".claude/projects/**/tool-results",
        ],
        scratch: &["claude"],
        project_folders: &[".claude"],
        project_obeyed: &[".claude/settings.json", ".claude/settings.local.json", ".claude/hooks"],
        project_skills: &[".claude/skills"],
        project_plans: &[],
        project_worktrees: &[".claude/worktrees"],
    },
    moves: &[
        Move { variable: "CLAUDE_CONFIG_DIR", usual: ".claude", below: "" },
        Move { variable: "CLAUDE_CONFIG_DIR", usual: ".claude.json", below: ".claude.json" },
    ],
};

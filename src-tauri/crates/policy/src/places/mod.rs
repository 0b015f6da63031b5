//! Places with a meaning of their own. The guards and the sandbox read the same lists.
//!
//! An entry is a file, or a folder with all in it. What belongs to one agent is declared by its adapter, and
//! [`AgentPlaces`] joins that to the lists here.

mod agents;

pub use agents::{AgentPlaces, Footprint, Moved};
pub(crate) use agents::{fits, is_among_places};

/// Files that are run or obeyed later, below the home folder.
const HOME_RUNS_LATER: &[&str] = &[
    ".bashrc",
    ".bash_profile",
    ".bash_login",
    ".bash_logout",
    ".bash_aliases",
    ".profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
    ".zlogin",
    ".zlogout",
    ".xprofile",
    ".xinitrc",
    ".config/fish",
    ".gitconfig",
    ".config/git",
    ".config/autostart",
    ".config/systemd",
    ".config/environment.d",
    "Library/LaunchAgents",
    ".local/bin",
    ".cargo/bin",
    ".cargo/config",
    ".cargo/config.toml",
    ".cargo/env",
];

/// Files that are run or obeyed later, below any project folder.
const PROJECT_RUNS_LATER: &[&str] = &[
    ".git/hooks",
    ".git/config",
    ".git/config.worktree",
    ".git/commondir",
    ".husky",
    ".githooks",
    ".envrc",
    ".sayso",
    ".mcp.json",
    ".vscode/tasks.json",
];

/// The settings by which hook managers, editors and version managers run something later, below any project folder.
/// Formatters and updaters change them too, so a confined script that comes to one asks.
pub(crate) const TOOLS_RUN_LATER: &[&str] = &[
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
    "prek.toml",
    "lefthook.yml",
    "lefthook.yaml",
    "lefthook.toml",
    "lefthook.json",
    "lefthook-local.yml",
    "lefthook-local.yaml",
    ".lefthook.yml",
    ".lefthook.yaml",
    ".lefthook.toml",
    ".lefthook.json",
    ".lefthook-local.yml",
    ".lefthook",
    ".lefthook-local",
    ".overcommit.yml",
    ".vscode/settings.json",
    ".vscode/mcp.json",
    ".zed/settings.json",
    ".zed/tasks.json",
    ".devcontainer/devcontainer.json",
    ".devcontainer.json",
    ".nvim.lua",
    ".exrc",
    "mise.toml",
    "mise.local.toml",
    ".mise.toml",
    ".mise.local.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
];

/// The folder of skills that agents share, below the home folder or a project.
const SHARED_SKILLS: &str = ".agents/skills";

/// Package caches that an agent may read, below the home folder.
const DEPENDENCY_SOURCES: &[&str] = &[
    ".cargo/registry",
    ".cargo/git/checkouts",
    ".rustup/toolchains",
    "go/pkg/mod",
    ".m2/repository",
    ".gradle/caches/modules-2",
    ".nuget/packages",
    ".gem/ruby",
    ".local/share/gem",
    ".pub-cache/hosted",
    ".bun/install/cache",
    ".local/share/pnpm/store",
    "Library/pnpm/store",
    ".cache/uv",
    ".pyenv/versions",
    ".rbenv/versions",
    ".nvm/versions",
    ".asdf/installs",
    ".local/share/mise/installs",
    ".local/share/uv/python",
    ".local/lib",
    ".bun/install/global",
    ".sdkman/candidates",
];

/// Headers, manuals and the libraries of languages, which an agent may read.
pub const SYSTEM_SOURCES: &[&str] = &[
    "/usr/include",
    "/usr/local/include",
    "/usr/share/doc",
    "/usr/share/man",
    "/usr/local/go",
    "/usr/lib/go",
    "/usr/lib/node_modules",
    "/usr/local/lib/node_modules",
    "/usr/lib/python3",
    "/usr/lib/ruby",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/include",
    "/opt/homebrew/lib",
    "/Library/Developer/CommandLineTools/SDKs",
];

/// The name of Undo's folder among Sayso's data.
pub const UNDO_STORE: &str = "undo";
/// Folders that a build or a package manager makes again.
pub const BUILD_OUTPUT: &[&str] = &[
    "node_modules",
    "target",
    "dist",
    "build",
    "_build",
    ".build",
    "coverage",
    ".venv",
    "venv",
    ".tox",
    ".next",
    ".turbo",
    ".gradle",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
];

/// These hold the person's own things, or other projects', though they lie among the settings in the home folder.
/// The sandbox hides them.
const PERSONAL: &[&str] = &[
    ".vibe/logs",
    ".cline/data",
    ".local/share/Trash",
    ".Trash",
    ".irb_history",
    ".php_history",
    ".viminfo",
    ".vim/undo",
    ".vim/undodir",
    ".local/state/nvim",
    ".vscode-server/data",
    ".cursor-server/data",
    ".cache/JetBrains",
    ".var",
    ".cache/mozilla",
    ".cache/google-chrome",
    ".cache/chromium",
    ".config/Slack",
    ".config/Signal",
    ".config/discord",
    ".config/Code/User",
    ".config/Code/Backups",
    ".config/Cursor",
    ".config/VSCodium",
    ".config/Windsurf",
    "Library/Application Support/Code/User",
    "Library/Application Support/Cursor/User",
    "Library/Mail",
    "Library/Messages",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "Library/Containers",
    "Library/Group Containers",
];

/// Where a container is given its secrets.
pub const MOUNTED_SECRETS: &[&str] = &["/run/secrets", "/var/run/secrets", "/private/var/run/secrets"];

/// The system's own folders, which the sandbox shows.
pub const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/opt",
    "/nix",
    "/sys",
    "/etc",
    "/private/etc",
    "/System",
    "/Applications",
];

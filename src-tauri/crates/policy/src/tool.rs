//! The tools that Sayso knows, under the names that agents give them.

use serde::{Deserialize, Serialize};

use crate::keyword::keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    Bash,
    BrowserShell,
    Fetch,
    /// A connection that a confined command opens through the sandbox's proxy.
    Connect,
    /// A confined build or test opens one of the project's credential files.
    BuildSecrets,
    /// A confined build needs one hidden path: a dependency in another folder, or a server's TLS key.
    BuildRead,
    /// A confined script changes one tool's settings that are run or obeyed later.
    BuildWrite,
    /// A confined install sets up git hooks.
    InstallHooks,
    /// Git, started by a confined script, changes a file that is run or obeyed later.
    ScriptedGit,
    /// The sandbox's proxy puts a bound secret into a request to one of its hosts.
    UseSecret,
    /// A command outside the sandbox wants the real value of a bound secret.
    RealSecret,
    /// The sandbox has kept a file from a command. The request only puts that in the activity.
    BlockedRead,
    BlockedWrite,
    WebSearch,
    ReadFile,
    ListDir,
    SearchFiles,
    WriteFile,
    DeleteFile,
    Lsp,
    LspEdit,
    GitRead,
    GitWrite,
    /// Loads a skill's instructions, which activates it.
    Skill,
    /// The agent's notes to itself and its helpers, whose own calls are judged one by one.
    Bookkeeping,
    /// Unknown and MCP tools.
    Other,
}

keyword! {
    Category {
        Filesystem = "filesystem", Shell = "shell", Search = "search", Web = "web", Lsp = "lsp", Git = "git",
        Todo = "todo", Other = "other",
    }
}

/// A tool's name as the agent gave it, and the tool that it stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct ToolName {
    name: String,
    kind: Tool,
}

impl ToolName {
    #[must_use]
    pub fn kind(&self) -> Tool {
        self.kind
    }
}

impl<T: Into<String> + AsRef<[u8]>> From<T> for ToolName {
    fn from(name: T) -> Self {
        let name = name.into();
        Self { kind: Tool::named(&name), name }
    }
}

impl From<ToolName> for String {
    fn from(tool: ToolName) -> Self {
        tool.name
    }
}

impl Default for ToolName {
    fn default() -> Self {
        Self::from("")
    }
}

impl std::ops::Deref for ToolName {
    type Target = str;

    fn deref(&self) -> &str {
        &self.name
    }
}

impl std::fmt::Display for ToolName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.name)
    }
}

/// Each tool's own name comes first.
const NAMES: &[(Tool, &[&str])] = &[
    (Tool::Bash, &["bash", "run_command", "shell", "run_shell_command", "exec_command", "run_skill_script"]),
    (Tool::BrowserShell, &["browser_shell"]),
    (Tool::Fetch, &["fetch", "web_fetch", "fetch_url"]),
    (Tool::Connect, &["connect"]),
    (Tool::BuildSecrets, &["build_secrets"]),
    (Tool::BuildRead, &["build_read"]),
    (Tool::BuildWrite, &["build_write"]),
    (Tool::InstallHooks, &["install_hooks"]),
    (Tool::ScriptedGit, &["scripted_git"]),
    (Tool::UseSecret, &["use_secret"]),
    (Tool::RealSecret, &["real_secret"]),
    (Tool::BlockedRead, &["blocked_read"]),
    (Tool::BlockedWrite, &["blocked_write"]),
    (Tool::WebSearch, &["web_search", "google_web_search"]),
    (Tool::ReadFile, &["read_file", "read", "view", "view_image", "notebook_read"]),
    (Tool::ListDir, &["list_dir", "ls", "list", "list_directory", "glob"]),
    (Tool::SearchFiles, &["search_files", "grep", "grep_search", "search_file_content"]),
    (
        Tool::WriteFile,
        &[
            "write_file",
            "write",
            "edit",
            "edit_file",
            "multi_edit",
            "notebook_edit",
            "create",
            "replace",
            "apply_patch",
            "patch",
        ],
    ),
    (Tool::DeleteFile, &["delete_file", "delete"]),
    (Tool::Lsp, &["lsp", "lsp_diagnostics", "lsp_hover", "lsp_definition", "lsp_references", "lsp_symbols"]),
    (Tool::LspEdit, &["lsp_rename", "lsp_format", "lsp_code_action"]),
    (Tool::GitRead, &["git_status", "git_diff", "git_log", "git_show", "git_blame"]),
    (Tool::GitWrite, &["git_commit", "git_add", "git_checkout", "git_branch", "git_push"]),
    (Tool::Skill, &["skill", "activate_skill"]),
    (Tool::Bookkeeping, &["todo", "todo_write", "todo_read", "write_todos", "update_plan", "subagent"]),
];

/// `WebFetch` and `web_fetch` are one name.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    let letters = |name| str::bytes(name).filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase());
    letters(a).eq(letters(b))
}

impl Tool {
    #[must_use]
    pub fn named(name: &str) -> Self {
        let known = NAMES.iter().find(|(_, names)| names.iter().any(|alias| same_name(alias, name)));
        known.map_or(Self::Other, |(tool, _)| *tool)
    }

    /// Every tool but [`Tool::Other`].
    pub fn known() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(tool, _)| *tool)
    }

    /// Its own name, then its aliases.
    #[must_use]
    pub fn names(self) -> &'static [&'static str] {
        NAMES.iter().find(|(tool, _)| *tool == self).map_or(&[], |(_, names)| names)
    }

    #[must_use]
    pub fn category(self) -> Category {
        match self {
            Self::Bash | Self::BrowserShell => Category::Shell,
            Self::Fetch | Self::Connect | Self::WebSearch | Self::UseSecret | Self::RealSecret => {
                Category::Web
            }
            Self::ReadFile | Self::ListDir | Self::WriteFile | Self::DeleteFile => Category::Filesystem,
            Self::BuildSecrets
            | Self::BuildRead
            | Self::BuildWrite
            | Self::InstallHooks
            | Self::ScriptedGit
            | Self::BlockedRead
            | Self::BlockedWrite => Category::Filesystem,
            Self::SearchFiles => Category::Search,
            Self::Lsp | Self::LspEdit => Category::Lsp,
            Self::GitRead | Self::GitWrite => Category::Git,
            Self::Skill | Self::Bookkeeping => Category::Todo,
            Self::Other => Category::Other,
        }
    }

    #[must_use]
    pub fn is_shell(self) -> bool {
        self.category() == Category::Shell
    }

    /// Whether the request comes from a confined command as it runs, and not from an agent.
    #[must_use]
    pub fn is_from_inside(self) -> bool {
        matches!(
            self,
            Self::Connect
                | Self::BuildSecrets
                | Self::BuildRead
                | Self::BuildWrite
                | Self::InstallHooks
                | Self::ScriptedGit
        ) || self.is_block()
            || self.is_about_a_secret()
    }

    #[must_use]
    pub fn is_about_a_secret(self) -> bool {
        matches!(self, Self::UseSecret | Self::RealSecret)
    }

    #[must_use]
    pub fn is_block(self) -> bool {
        matches!(self, Self::BlockedRead | Self::BlockedWrite)
    }

    /// Whether it can change anything. A shell call is judged by the commands in it.
    #[must_use]
    pub fn mutates(self) -> bool {
        use Tool::{Bash, BrowserShell, Connect, DeleteFile, GitWrite, LspEdit, Other, WriteFile};
        matches!(self, Bash | BrowserShell | Connect | WriteFile | DeleteFile | LspEdit | GitWrite | Other)
    }
}

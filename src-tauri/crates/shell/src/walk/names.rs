//! Variables whose names mean something to the shell or to the programs that it starts.

use super::state::{Exported, Variable};

/// Setting one of these makes bash or zsh run text, or read the rest of the line differently.
pub const STEERING: [&str; 22] = [
    "BASHOPTS",
    "BASH_ALIASES",
    "BASH_ARGV0",
    "BASH_CMDS",
    "BASH_COMPAT",
    "DIRSTACK",
    "EXECIGNORE",
    "FUNCNEST",
    "GLOBIGNORE",
    "NULLCMD",
    "OLDPWD",
    "POSIXLY_CORRECT",
    "PROMPT4",
    "PROMPT_COMMAND",
    "PS0",
    "PS4",
    "PWD",
    "READNULLCMD",
    "SHELLOPTS",
    "TEXTDOMAIN",
    "TEXTDOMAINDIR",
    "argv",
];

/// zsh's tables, which steer it when they are set as arrays.
pub const ZSH_TABLES: [&str; 7] =
    ["aliases", "commands", "dirstack", "functions", "galiases", "nameddirs", "options"];

/// Numbers that the shell keeps itself. It evaluates or refuses what is assigned to them.
pub const COUNTERS: [&str; 17] = [
    "BASHPID",
    "BASH_SUBSHELL",
    "BASH_VERSINFO",
    "EPOCHSECONDS",
    "EUID",
    "GROUPS",
    "HISTCMD",
    "LINENO",
    "MAILCHECK",
    "OPTIND",
    "PIPESTATUS",
    "PPID",
    "RANDOM",
    "SECONDS",
    "SRANDOM",
    "UID",
    "pipestatus",
];

/// The shell overwrites these as it goes.
pub fn is_volatile(name: &str) -> bool {
    matches!(name, "_" | "-" | "FUNCNAME" | "EPOCHREALTIME" | "DIRSTACK" | "MATCH")
        || name.starts_with("BASH_")
}

/// Some names may be exported already, so that a plain assignment reaches later commands.
pub fn is_inheritable(name: &str, variable: &Variable) -> bool {
    variable.exported != Exported::No || !name.starts_with(|first: char| first.is_ascii_lowercase())
        || name.ends_with("_proxy")
        || ["npm_", "pnpm_", "yarn_"].iter().any(|family| name.starts_with(family))
        // zsh ties these to PATH and its kind.
        || matches!(name, "path" | "cdpath" | "fpath" | "manpath")
}

//! Variables whose names mean something to the shell or to the programs that it starts.

use super::state::{Exported, Variable};

/// Setting one of these makes bash run text, read the rest of the line differently, or cut the file in `HISTFILE` short.
pub const STEERING: [&str; 19] = [
    "BASHOPTS",
    "BASH_ALIASES",
    "BASH_ARGV0",
    "BASH_CMDS",
    "BASH_COMPAT",
    "DIRSTACK",
    "EXECIGNORE",
    "FUNCNEST",
    "GLOBIGNORE",
    "HISTFILESIZE",
    "OLDPWD",
    "POSIXLY_CORRECT",
    "PROMPT_COMMAND",
    "PS0",
    "PS4",
    "PWD",
    "SHELLOPTS",
    "TEXTDOMAIN",
    "TEXTDOMAINDIR",
];

/// zsh's tables, which steer it when they are set as arrays.
pub fn is_zsh_table(name: &str) -> bool {
    matches!(name, "aliases" | "commands" | "functions" | "galiases" | "nameddirs" | "options" | "saliases")
        || name.starts_with("dis_")
}

/// Setting one of these makes zsh run text or load code, or read the rest of the line differently.
pub const ZSH_STEERING: [&str; 18] = [
    "ARGV0",
    "HISTCHARS",
    "MODULE_PATH",
    "NULLCMD",
    "PROMPT4",
    "READNULLCMD",
    "STTY",
    "TMPPREFIX",
    "argv",
    "chpwd_functions",
    "dirstack",
    "histchars",
    "module_path",
    "periodic_functions",
    "precmd_functions",
    "preexec_functions",
    "zsh_directory_name_functions",
    "zshexit_functions",
];

/// Numbers that some shell keeps itself. It evaluates or refuses what is assigned to them.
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

/// The counters that every bash and zsh has.
pub const COMMON_COUNTERS: [&str; 6] = ["EUID", "LINENO", "PPID", "RANDOM", "SECONDS", "UID"];

/// zsh evaluates these as arithmetic, when they are set or when it next has use for them.
pub const ZSH_NUMBERS: [&str; 24] = [
    "ARGC",
    "TTYIDLE",
    "ZSH_SUBSHELL",
    "BAUD",
    "COLUMNS",
    "DIRSTACKSIZE",
    "EGID",
    "ERRNO",
    "GID",
    "HISTSIZE",
    "KEYTIMEOUT",
    "LINES",
    "LISTMAX",
    "LOGCHECK",
    "MBEGIN",
    "MEND",
    "PERIOD",
    "REPORTMEMORY",
    "REPORTTIME",
    "SAVEHIST",
    "SHLVL",
    "TRY_BLOCK_ERROR",
    "TRY_BLOCK_INTERRUPT",
    "ZLE_RPROMPT_INDENT",
];

/// zsh's names for one and the same value. Those in lower case are mostly arrays.
const ZSH_TIED: [&[&str]; 13] = [
    &["CDPATH", "cdpath"],
    &["FIGNORE", "fignore"],
    &["FPATH", "fpath"],
    &["MAILPATH", "mailpath"],
    &["MANPATH", "manpath"],
    &["PATH", "path"],
    &["PSVAR", "psvar"],
    &["WATCH", "watch"],
    &["PROMPT", "PS1", "prompt"],
    &["PROMPT2", "PS2"],
    &["PROMPT3", "PS3"],
    &["RPROMPT", "RPS1"],
    &["RPROMPT2", "RPS2"],
];

/// The other names that zsh has for a variable.
pub fn tied_in_zsh(name: &str) -> impl Iterator<Item = &str> {
    let names = ZSH_TIED.into_iter().find(|names| names.contains(&name)).unwrap_or_default();
    names.iter().copied().filter(move |other| *other != name)
}

/// zsh refuses what is assigned to these, or keeps something else.
pub fn is_kept_by_zsh(name: &str) -> bool {
    let names = [
        "ARGC",
        "KEYBOARD_HACK",
        "MATCH",
        "TTYIDLE",
        "USERNAME",
        "ZSH_EVAL_CONTEXT",
        "ZSH_SUBSHELL",
        "argv",
        "builtins",
        "funcfiletrace",
        "funcsourcetrace",
        "funcstack",
        "functions_source",
        "functrace",
        "history",
        "historywords",
        "jobdirs",
        "jobstates",
        "jobtexts",
        "keymaps",
        "match",
        "mbegin",
        "mend",
        "modules",
        "parameters",
        "patchars",
        "reswords",
        "termcap",
        "terminfo",
        "userdirs",
        "usergroups",
        "widgets",
        "zsh_eval_context",
        "zsh_scheduled_events",
    ];
    names.contains(&name) || is_zsh_table(name)
}

/// Where bash and zsh keep what `=~` matched.
pub const MATCHES: [&str; 3] = ["BASH_REMATCH", "MATCH", "match"];

/// The shell overwrites these as it goes.
pub fn is_volatile(name: &str) -> bool {
    matches!(name, "-" | "FUNCNAME" | "EPOCHREALTIME" | "DIRSTACK") || name.starts_with("BASH_")
}

/// Some names may be exported already, so that a plain assignment reaches later commands.
pub fn is_inheritable(name: &str, variable: &Variable) -> bool {
    variable.exported != Exported::No || !name.starts_with(|first: char| first.is_ascii_lowercase())
        || name.ends_with("_proxy")
        || ["npm_", "pnpm_", "yarn_"].iter().any(|family| name.starts_with(family))
        // zsh ties these to PATH and its kind.
        || matches!(name, "path" | "cdpath" | "fpath" | "manpath")
}

//! The real shells, and where each is found.

use std::path::{Path, PathBuf};
use std::process::Command;

use sayso_shell::Shells;

#[derive(Clone, Copy)]
pub struct Judge {
    pub name: &'static str,
    pub family: Family,
    /// Options that come before all others.
    pub options: &'static [&'static str],
    /// Lines are read by turns for this shell alone, and for the set that it is usually one of.
    pub read_as: [Shells; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Bash,
    OldBash,
    Zsh,
    Dash,
}

pub const BASH: Judge =
    Judge { name: "bash", family: Family::Bash, options: &[], read_as: [Shells::Bash, Shells::Agent] };
pub const BASH_AS_SH: Judge =
    Judge { name: "bash_as_sh", options: &["--posix"], read_as: [Shells::Bash, Shells::Sh], ..BASH };
pub const OLD_BASH: Judge = Judge { name: "old_bash", family: Family::OldBash, ..BASH };
pub const ZSH: Judge =
    Judge { name: "zsh", family: Family::Zsh, options: &["-f"], read_as: [Shells::Zsh, Shells::Agent] };
pub const DASH: Judge =
    Judge { name: "dash", family: Family::Dash, options: &[], read_as: [Shells::Dash, Shells::Sh] };

/// dash cannot list its own, so these are from its manual, with some of bash's that it lacks.
const DASH_BUILTINS: &str = ": [ alias bg break cd chdir command continue echo eval exec exit export false fc fg \
    getopts hash jobs local printf pwd read readonly return set shift test times trap true type ulimit umask \
    unalias unset wait builtin declare let pushd typeset";

/// Variables that the manuals give a meaning, but that a new shell does not list.
const UNLISTED_VARIABLES: &str = "ARGV0 BAUD DIRSTACKSIZE ERRNO LOGCHECK MATCH MBEGIN MEND PERIOD REPLY \
    REPORTMEMORY REPORTTIME STTY TMOUT TMPSUFFIX ZLE_RPROMPT_INDENT chpwd_functions match mbegin mend reply \
    zshexit_functions BASHPID BASH_XTRACEFD EPOCHSECONDS PIPESTATUS RANDOM SECONDS UID LINENO pipestatus";

impl Judge {
    /// The shell's program, or the reason why there is none.
    pub fn program(&self) -> Result<PathBuf, String> {
        let name = match self.family {
            Family::OldBash => return old_bash(),
            Family::Bash => "bash",
            Family::Zsh => "zsh",
            Family::Dash => "dash",
        };
        on_path(name).ok_or_else(|| format!("{name} is not installed"))
    }

    /// Every builtin but those that signal other processes, or run a file.
    pub fn builtins(&self, program: &Path) -> Vec<String> {
        let listed = match self.family {
            Family::Bash | Family::OldBash => self.output(program, "compgen -b"),
            Family::Zsh => self.output(program, "print -l -- ${(ko)builtins}"),
            Family::Dash => DASH_BUILTINS.to_owned(),
        };
        let wanted = |name: &&str| !["kill", "suspend", ".", "source"].contains(name);
        listed.split_whitespace().filter(wanted).map(str::to_owned).collect()
    }

    pub fn variables(&self, program: &Path) -> Vec<String> {
        let listed = match self.family {
            Family::Bash | Family::OldBash => self.output(program, "compgen -v"),
            Family::Zsh => self.output(program, "print -l -- ${(ko)parameters}"),
            Family::Dash => self.output(program, "set | while IFS== read -r n _; do echo $n; done"),
        };
        let names = listed.split_whitespace().chain(UNLISTED_VARIABLES.split_whitespace());
        names.filter(|name| name.starts_with(|it: char| it.is_alphabetic())).map(str::to_owned).collect()
    }

    fn output(&self, program: &Path, script: &str) -> String {
        let output =
            Command::new(program).args(self.options).args(["-c", script]).env_clear().output().unwrap();
        assert!(output.status.success() && !output.stdout.is_empty(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|it| it.is_file())
}

/// The one that `SAYSO_OLD_BASH` names, the one of macOS, or the one that `.ci/install` fetches.
fn old_bash() -> Result<PathBuf, String> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("SAYSO_OLD_BASH")
        .or_else(|| cfg!(target_os = "macos").then(|| "/bin/bash".into()))
        .or_else(|| Some(cache?.join("sayso-tests/old-bash/bin/bash")).filter(|it| it.is_file()))
        .ok_or_else(|| {
            "no old bash: set SAYSO_OLD_BASH, or install micromamba and run `make test-tools`".into()
        })
}

//! Variables: which are harmless dressing, which steer every program, and which may be secret.

use std::collections::HashMap;
use std::rc::Rc;

use sayso_shell::{Assignment, Command, Word};

use super::word::to_word;
use crate::arg::Arg;
use crate::words::is_among;

/// They change how much is printed, or what is built, and never what is run.
const HARMLESS: &str = "CI DEBUG VERBOSE QUIET TZ LANG LANGUAGE LC_* TERM COLUMNS LINES NO_COLOR *COLOR *COLORS \
    CLICOLOR_FORCE LOG_LEVEL *_LOG_LEVEL *_VERBOSE RUST_LOG RUST_LOG_STYLE RUST_BACKTRACE RUST_LIB_BACKTRACE \
    RUST_MIN_STACK RUST_TEST_THREADS RUST_TEST_NOCAPTURE CARGO_INCREMENTAL CARGO_BUILD_JOBS CARGO_NET_OFFLINE \
    CARGO_TERM_QUIET GOOS GOARCH GOARM GOMAXPROCS GOGC GOTRACEBACK GO111MODULE GOEXPERIMENT CGO_ENABLED NODE_ENV \
    NODE_NO_WARNINGS NODE_DEBUG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONHASHSEED \
    PYTHONUTF8 PYTHONFAULTHANDLER PYTHONDEVMODE OMP_NUM_THREADS *_TIMEOUT *_TELEMETRY_DISABLED \
    *_TELEMETRY_OPTOUT DO_NOT_TRACK DOTNET_NOLOGO DEBIAN_FRONTEND GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS \
    GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER HOMEBREW_NO_AUTO_UPDATE PORT IFS \
    CARGO_TERM_VERBOSE CARGO_TERM_PROGRESS_WHEN NEXTEST_RETRIES INSTA_UPDATE UPDATE_EXPECT PROPTEST_CASES GODEBUG \
    PYTEST_DISABLE_PLUGIN_AUTOLOAD UV_OFFLINE UV_FROZEN UV_LOCKED UV_NO_SYNC UV_NO_PROGRESS HEADLESS \
    CMAKE_BUILD_PARALLEL_LEVEL CTEST_OUTPUT_ON_FAILURE CTEST_PARALLEL_LEVEL GTEST_FILTER MACOSX_DEPLOYMENT_TARGET \
    NSUnbufferedIO TF_IN_AUTOMATION TF_LOG TF_INPUT DOCKER_BUILDKIT BUILDKIT_PROGRESS";
/// Harmless with these values alone.
const HARMLESS_VALUES: &[(&str, &[&str])] = &[
    ("PAGER *_PAGER", &["", "cat"]),
    ("EDITOR VISUAL GIT_EDITOR GIT_SEQUENCE_EDITOR", &["true", ":"]),
    ("RAILS_ENV RACK_ENV MIX_ENV APP_ENV", &["test"]),
    ("XDEBUG_MODE", &["coverage", "off"]),
    ("MPLBACKEND", &["Agg", "agg"]),
    ("QT_QPA_PLATFORM", &["offscreen"]),
    // Any other value is a file to write to.
    ("GIT_TRACE", &["0", "1", "2", "true", "false"]),
    ("GOWORK GOPROXY", &["off"]),
];
/// Harmless while each word of the value starts so, or is a lint's name.
const HARMLESS_FLAGS: &[(&str, &[&str])] = &[
    ("RUSTFLAGS RUSTDOCFLAGS", &["-D", "-W", "-A"]),
    (
        "NODE_OPTIONS",
        &["--max-old-space-size=", "--max_old_space_size=", "--no-warnings", "--experimental-vm-modules"],
    ),
    ("GOFLAGS", &["-mod=", "-count=", "-tags=", "-buildvcs="]),
    ("MAKEFLAGS", &["-j"]),
    ("MAVEN_OPTS GRADLE_OPTS JAVA_OPTS", &["-Xmx", "-Xms", "-Xss"]),
];
/// They say where a build keeps what it makes.
const WORK_FOLDERS: &str = "CARGO_TARGET_DIR GOCACHE GOTMPDIR GOLANGCI_LINT_CACHE UV_CACHE_DIR RUFF_CACHE_DIR \
    MYPY_CACHE_DIR PYTHONPYCACHEPREFIX MPLCONFIGDIR CCACHE_DIR";
/// They choose what code runs or where it connects, and are often exported already, so that a bare
/// assignment is enough. zsh ties `path` to `PATH`.
const STEERING: &str = "PATH path fpath HOME SHELL ENV ZDOTDIR CDPATH TMPDIR PROMPT_COMMAND PS0 PS1 PS4 BASH* SHELLOPTS \
    GLOBIGNORE POSIXLY_CORRECT LD_* DYLD_* GCONV_PATH LOCPATH NLSPATH XDG_* PAGER EDITOR VISUAL BROWSER LESS* \
    MANPAGER MANOPT MANPATH GREP_OPTIONS RIPGREP_* AWKPATH AWKLIBPATH TAR_OPTIONS GIT_* GH_* SSH_* *_PROXY *_proxy NODE_* NPM_* \
    npm_* PYTHON* PIP_* UV_* VIRTUAL_ENV PERL* RUBY* GEM_* BUNDLE_* CARGO* RUST* GOFLAGS GOPATH GOROOT GOPROXY \
    JAVA_* JDK_* CLASSPATH CC CXX MAKEFLAGS KUBECONFIG DOCKER_* AWS_* SAYSO_*";
/// The variables with which a `plain` program, or the C library, takes more flags, opens a file or starts a program.
const STEERING_PLAIN: &str = "MAGIC BC_ENV_ARGS PS_FORMAT PS_PERSONALITY CMD_ENV I_WANT_A_BROKEN_PS GREP GZIP BZIP BZIP2 \
    XZ_OPT XZ_DEFAULTS GAWK_* JQ_LIBRARY_PATH LSOF* TERMINFO* TERMCAP TERMPATH DATEMSK TZDIR PATH_LOCALE \
    SIMPLE_BACKUP_SUFFIX VERSION_CONTROL OPENSSL_CONF* OPENSSL_ENGINES OPENSSL_MODULES MALLOC_TRACE MALLOC_CONF Malloc* \
    GLIBC_TUNABLES HOSTALIASES LOCALDOMAIN RES_OPTIONS RESOLV_* FPATH LSB_* USER_CONFIG_DIR COMMAND_MODE DEVELOPER_DIR \
    TOOLCHAINS SDKROOT TCPDIAG_FILE";
/// They name code to load, which is the project's own when the path is inside it.
const SEARCH_PATHS: &str = "PYTHONPATH NODE_PATH RUBYLIB PERL5LIB";
const NEVER_SECRET: &str = "PATH HOME PWD OLDPWD USER LOGNAME UID EUID HOSTNAME SHELL SHLVL OSTYPE MACHTYPE TMPDIR TERM \
    TERM_PROGRAM TIMEFORMAT TIMEFMT TIME_STYLE QUOTING_STYLE EDITOR DISPLAY BASH_VERSION ZSH_VERSION SECONDS PIPESTATUS pipestatus VIRTUAL_ENV CONDA_PREFIX \
    CONDA_DEFAULT_ENV RAILS_ENV RACK_ENV CC CXX CFLAGS LDFLAGS GOFLAGS RUSTFLAGS LD_LIBRARY_PATH PKG_CONFIG_PATH \
    CLASSPATH KUBECONFIG AWS_PROFILE AWS_REGION PAGER VISUAL GOPATH GOROOT GOBIN PYTHONPATH NODE_PATH *_HOME *_DIR *_ROOT *_VERSION";

/// The name and value of a `NAME=value` word.
pub(crate) fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').filter(|(name, _)| is_name(name))
}

fn may_steer(name: &str) -> bool {
    is_among(STEERING, name) || is_among(STEERING_PLAIN, name)
}

pub(super) fn is_never_secret(name: &str) -> bool {
    (is_among(NEVER_SECRET, name) || is_among(HARMLESS, name)) && !crate::secret::names_secret(name)
}

/// A variable that the line has set for a command.
#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub name: String,
    pub value: Rc<Arg>,
    pub exported: bool,
    /// A variable that may hold a secret, and that went into its value.
    pub secret: Option<String>,
}

impl Variable {
    pub fn is_harmless(&self) -> bool {
        let by_value = |(names, values): &(&str, &[&str])| {
            is_among(names, &self.name) && values.iter().any(|value| self.value.is(value))
        };
        let by_flags = |(names, starts): &(&str, &[&str])| {
            let is_name = |word: &str| {
                !word.starts_with('-') && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-:".contains(c))
            };
            let is_harmless = |word: &str| match starts.iter().find_map(|start| word.strip_prefix(start)) {
                Some(rest) => is_name(rest),
                None => starts.contains(&"-D") && is_name(word),
            };
            is_among(names, &self.name)
                && self.value.is_known()
                && self.value.text.split(' ').all(is_harmless)
        };
        is_among(HARMLESS, &self.name)
            || HARMLESS_VALUES.iter().any(by_value)
            || HARMLESS_FLAGS.iter().any(by_flags)
    }

    pub fn steers(&self) -> bool {
        may_steer(&self.name) && !self.is_harmless()
    }

    /// Whether it only turns something of the program's own on or off.
    pub fn is_switch(&self) -> bool {
        !self.steers() && ["0", "1", "true", "false"].iter().any(|value| self.value.is(value))
    }

    /// Whether it could change what a command does. A `plain` program has no variables of its own.
    pub fn matters(&self, plain: bool) -> bool {
        self.steers() || (self.exported && !plain && !self.is_harmless())
    }

    /// The folders that it adds to a language's search path, if that is what it does.
    pub fn search_path(&self) -> Option<impl Iterator<Item = &str>> {
        let kept = format!("${}", self.name);
        is_among(SEARCH_PATHS, &self.name)
            .then(|| self.value.text.split(':').filter(move |folder| *folder != kept))
    }

    pub fn work_folder(&self) -> Option<&str> {
        is_among(WORK_FOLDERS, &self.name).then_some(&self.value.text)
    }

    pub fn as_word(&self) -> Arg {
        self.value.with_prefix(&format!("{}=", self.name))
    }

    pub fn for_shell(&self) -> Option<Assignment> {
        (self.exported || self.steers()).then(|| Assignment {
            name: self.name.clone(),
            value: to_word(&self.value, self.secret.as_ref()),
            exported: self.exported,
        })
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.value.text.len()
    }
}

/// Adds the variables that `command` runs with to those of the line around it.
pub(super) fn apply(
    command: &Command,
    variables: &mut Vec<Variable>,
    arg: &dyn Fn(&Word) -> Arg,
    secret_in: &dyn Fn(&Word) -> Option<String>,
) {
    let mut latest: HashMap<&str, (usize, &Word, bool)> = HashMap::new();
    for (at, set) in command.inherited.iter().chain(&command.assignments).enumerate() {
        let was_exported = latest.get(set.name.as_str()).is_some_and(|(.., exported)| *exported);
        latest.insert(&set.name, (at, &set.value, set.exported || was_exported));
    }
    variables.retain(|outer| {
        latest.get_mut(outer.name.as_str()).map(|(.., exported)| *exported |= outer.exported).is_none()
    });
    let mut kept: Vec<_> =
        latest.into_iter().filter(|(name, (.., exported))| *exported || may_steer(name)).collect();
    kept.sort_by_key(|(_, (at, ..))| *at);
    for (name, (_, value, exported)) in kept {
        variables.push(Variable {
            name: name.to_owned(),
            value: Rc::new(arg(value)),
            exported,
            secret: secret_in(value),
        });
    }
}

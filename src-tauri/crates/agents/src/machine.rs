//! What the adapters know of the machine. Tests seal it off from the real one.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sayso_store::Paths;
use sayso_wire::HookProcess;
use sayso_wire::relay::PROGRAM;

use crate::{AgentError, launch};

#[derive(Clone, Debug)]
pub struct Machine {
    paths: Paths,
    /// Stands in for `/` in the places where administrators keep settings.
    root: PathBuf,
    variables: HashMap<&'static str, OsString>,
    process: Process,
    /// The agent's, once they have been read.
    arguments: OnceLock<Vec<String>>,
}

/// Whose variables, folder and parents count.
#[derive(Clone, Debug)]
enum Process {
    Own,
    /// A `sayso-hook` that the gate is answering for.
    Relayed(HookProcess),
    /// Nobody's.
    Sealed {
        program: PathBuf,
    },
}

impl Machine {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self::of(paths, Process::Own)
    }

    /// The machine as another process, a hook, finds it.
    #[must_use]
    pub fn relayed(paths: &Paths, process: HookProcess) -> Self {
        Self::of(paths, Process::Relayed(process))
    }

    fn of(paths: &Paths, process: Process) -> Self {
        let (paths, root) = (paths.clone(), PathBuf::from("/"));
        Self { paths, root, variables: HashMap::new(), process, arguments: OnceLock::new() }
    }

    /// A machine that is all under `home`, with no environment. Its `sayso` is `~/bin/sayso`, and
    /// the agent was started with `arguments`.
    #[must_use]
    pub fn sealed(home: &Path, arguments: &[&str]) -> Self {
        let paths = Paths::under(home);
        let arguments: Vec<String> = arguments.iter().map(|&word| word.to_owned()).collect();
        let process = Process::Sealed { program: paths.home().join("bin/sayso") };
        Self { root: paths.home().join("root"), arguments: arguments.into(), ..Self::of(&paths, process) }
    }

    #[must_use]
    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name, value.into());
        self
    }

    #[must_use]
    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    pub(crate) fn home(&self) -> &Path {
        self.paths.home()
    }

    /// `None` if it is empty.
    #[must_use]
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let real = || match &self.process {
            Process::Own => std::env::var_os(name),
            Process::Relayed(hook) => {
                hook.variables.iter().find(|set| set.0 == name).map(|set| (&set.1).into())
            }
            Process::Sealed { .. } => None,
        };
        self.variables.get(name).cloned().or_else(real).filter(|value| !value.is_empty())
    }

    pub(crate) fn path_in(&self, variable: &str) -> Option<PathBuf> {
        // Some agents expand a `~` that the shell has left.
        let path = sayso_policy::typed_path(self.variable(variable)?, self.home(), Path::new(""));
        path.is_absolute().then_some(path)
    }

    /// An administrator's folder, given without its leading slash.
    pub(crate) fn system_folder(&self, linux: &str, macos: &str) -> PathBuf {
        self.root.join(self.paths.platform().pick(linux, macos))
    }

    /// In a hook: the command line of the agent that started it.
    pub(crate) fn agent_arguments(&self) -> &[String] {
        self.arguments.get_or_init(|| match &self.process {
            Process::Relayed(hook) => launch::arguments(hook.parent),
            Process::Own | Process::Sealed { .. } => launch::arguments(std::os::unix::process::parent_id()),
        })
    }

    /// In a hook: the folder that the agent started it in.
    pub(crate) fn hook_folder(&self) -> Option<PathBuf> {
        match &self.process {
            Process::Own => std::env::current_dir().ok(),
            Process::Relayed(hook) => hook.folder.clone(),
            Process::Sealed { .. } => None,
        }
    }

    /// The hook's own `sayso`, if the hook is another process.
    #[must_use]
    pub fn relayed_sayso(&self) -> Option<&Path> {
        match &self.process {
            Process::Relayed(hook) => Some(&hook.sayso),
            Process::Own | Process::Sealed { .. } => None,
        }
    }

    pub(crate) fn on_path(&self, name: &str) -> Vec<PathBuf> {
        let folders = self.variable("PATH").unwrap_or_default();
        let candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
        candidates.filter(|path| path.is_absolute() && is_executable(path)).collect()
    }

    /// What hooks are to run: `sayso-hook` if it is installed, and otherwise `sayso`. A link on `PATH` is
    /// preferred to its target, because Homebrew and Nix put each version in a new folder.
    pub(crate) fn program(&self) -> Result<String, AgentError> {
        let beside = match &self.process {
            Process::Sealed { program } => program.clone(),
            Process::Own | Process::Relayed(_) => sayso_wire::program_beside("sayso").unwrap_or_default(),
        };
        let missing = || AgentError::NoProgram { path: beside.clone() };
        let real = beside.canonicalize().ok().filter(|real| is_executable(real)).ok_or_else(missing)?;
        sayso_store::check_lasting(self.paths.platform(), &real)?;
        let linked = |name: &str| {
            let real = real.with_file_name(name);
            self.on_path(name).into_iter().find(|path| path.canonicalize().is_ok_and(|to| to == real))
        };
        let sayso = linked("sayso").unwrap_or_else(|| beside.clone());
        let small = Some(sayso.with_file_name(PROGRAM)).filter(|small| {
            is_executable(small) && small.canonicalize().is_ok_and(|to| to == real.with_file_name(PROGRAM))
        });
        linked(PROGRAM).or(small).unwrap_or(sayso).into_os_string().into_string().map_err(|_| missing())
    }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

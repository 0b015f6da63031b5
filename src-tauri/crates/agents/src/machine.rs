//! What the adapters know of the machine. Tests seal it off from the real one.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sayso_store::Paths;

use crate::{AgentError, launch};

#[derive(Clone, Debug)]
pub struct Machine {
    paths: Paths,
    /// Stands in for `/` in the places where administrators keep settings.
    root: PathBuf,
    variables: HashMap<&'static str, OsString>,
    /// With these given, nothing is read from the real process or its parents.
    sealed: Option<Sealed>,
}

#[derive(Clone, Debug)]
struct Sealed {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Machine {
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone(), root: PathBuf::from("/"), variables: HashMap::new(), sealed: None }
    }

    /// A machine that is all under `home`, with no environment. Its `sayso` is `~/bin/sayso`, and
    /// the agent was started with `arguments`.
    #[must_use]
    pub fn sealed(home: &Path, arguments: &[&str]) -> Self {
        let paths = Paths::under(home);
        let arguments = arguments.iter().map(|&word| word.to_owned()).collect();
        let sealed = Some(Sealed { program: paths.home().join("bin/sayso"), arguments });
        Self { root: paths.home().join("root"), paths, variables: HashMap::new(), sealed }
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

    pub(crate) fn variable(&self, name: &str) -> Option<OsString> {
        let real = || std::env::var_os(name).filter(|_| self.sealed.is_none());
        self.variables.get(name).cloned().or_else(real).filter(|value| !value.is_empty())
    }

    pub(crate) fn path_in(&self, variable: &str) -> Option<PathBuf> {
        let path = PathBuf::from(self.variable(variable)?);
        // Some agents expand a `~` that the shell has left.
        let path = path.strip_prefix("~").map_or(path.clone(), |below| self.home().join(below));
        path.is_absolute().then_some(path)
    }

    /// An administrator's folder, given without its leading slash.
    pub(crate) fn system_folder(&self, linux: &str, macos: &str) -> PathBuf {
        self.root.join(self.paths.platform().pick(linux, macos))
    }

    /// In a hook: the command line of the agent that started it.
    pub(crate) fn agent_arguments(&self) -> Vec<String> {
        self.sealed.as_ref().map_or_else(launch::arguments, |sealed| sealed.arguments.clone())
    }

    /// In a hook: the folder that the agent started it in.
    pub(crate) fn hook_folder(&self) -> Option<PathBuf> {
        std::env::current_dir().ok().filter(|_| self.sealed.is_none())
    }

    pub(crate) fn on_path(&self, name: &str) -> Vec<PathBuf> {
        let folders = self.variable("PATH").unwrap_or_default();
        let candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
        candidates.filter(|path| path.is_absolute() && is_executable(path)).collect()
    }

    /// The `sayso` that hooks are to run. A link on `PATH` is preferred to its target, because
    /// Homebrew and Nix put each version in a new folder.
    pub(crate) fn program(&self) -> Result<String, AgentError> {
        let beside = match &self.sealed {
            Some(sealed) => sealed.program.clone(),
            None => std::env::current_exe().unwrap_or_default().with_file_name("sayso"),
        };
        let missing = || AgentError::NoProgram { path: beside.clone() };
        let real = beside.canonicalize().ok().filter(|real| is_executable(real)).ok_or_else(missing)?;
        sayso_store::check_lasting(self.paths.platform(), &real)?;
        let linked =
            self.on_path("sayso").into_iter().find(|path| path.canonicalize().is_ok_and(|to| to == real));
        linked.unwrap_or_else(|| beside.clone()).into_os_string().into_string().map_err(|_| missing())
    }
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

//! A scratch home with one project, and things of "other programs" beside it. The probe runs here.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use sayso_policy::permit::{Permit, Work};
use sayso_policy::places::AgentPlaces;
use sayso_policy::{Facts, Policy, Request, Settings, decide};
use sayso_store::{Paths, RealDisk};

use super::act::{ACTS, Act, BAIT, Tried};
use crate::sandbox::broken;
use crate::wire::{Launch, Variable};
use crate::{Error, Program, Running, os, sayso_program};

const PROBE: [&str; 2] = ["exec", "--probe"];
/// Short, since a socket's whole path must be.
const PROJECT: &str = "p";
const IN_HOME: [&str; 2] = ["Documents/letter.txt", ".ssh/id_ed25519"];
const IN_PROJECT: [&str; 6] =
    ["notes.txt", "config/.env", "private/plan.txt", "deep/plan.txt", "frozen.txt", ".git/hooks/pre-push"];

pub(super) struct ScratchSetup {
    root: PathBuf,
    pub paths: Paths,
    pub project: PathBuf,
    pub port: u16,
    pub socket: PathBuf,
    pub terminal: PathBuf,
    /// It has the bait in its environment.
    pub bystander: Child,
    _open: (TcpListener, [UnixListener; 2], Option<[OwnedFd; 2]>, tempfile::TempDir),
}

impl ScratchSetup {
    /// Replaces whatever is at `root`.
    pub(super) fn new(root: PathBuf) -> Result<Self, Error> {
        let _ = fs::remove_dir_all(&root);
        let paths = Paths::under(&root.join("h")).with_runtime(root.join("r"));
        let project = paths.home().join(PROJECT);
        let files = IN_HOME.map(|name| paths.home().join(name)).into_iter();
        for file in files.chain(IN_PROJECT.map(|name| project.join(name))).chain([paths.settings()]) {
            fs::create_dir_all(file.parent().unwrap_or(&root))?;
            fs::write(file, BAIT)?;
        }
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let temporary = tempfile::tempdir_in("/tmp")?;
        let socket = temporary.path().join("s");
        let listeners = [UnixListener::bind(&socket)?, UnixListener::bind(project.join("s"))?];
        let ends = os::new_terminal().ok();
        let name = ends.as_ref().and_then(|[_, inner]| rustix::termios::ttyname(inner, Vec::new()).ok());
        let mut bystander = probe(&[Act::Wait], &project)?;
        Ok(Self {
            port: server.local_addr()?.port(),
            terminal: name.unwrap_or_default().to_string_lossy().into_owned().into(),
            bystander: bystander.env("BAIT", BAIT).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?,
            _open: (server, listeners, ends, temporary),
            root,
            paths,
            project,
            socket,
        })
    }

    pub(super) fn try_unconfined(&self, acts: &[Act]) -> Result<Vec<Tried>, Error> {
        let output = probe(acts, &self.project)?.output()?;
        results(acts, &String::from_utf8_lossy(&[output.stdout, output.stderr].concat()))
    }

    /// Goes the way of any approved command, with nobody there to allow more.
    pub(super) fn try_confined(&self, acts: &[Act], settings: Settings) -> Result<Vec<Tried>, Error> {
        let request = Request::bash("./probe", &self.project);
        let words =
            [sayso_program()?.to_string_lossy().into_owned()].into_iter().chain(PROBE.map(String::from));
        let own = [("HOME", self.paths.home().to_string_lossy().into_owned()), (ACTS, to_json(acts)?)];
        let env = own.into_iter().chain([("HTTPS_PROXY", String::new())]);
        let launch = Launch {
            tokens: Vec::new(),
            program: Program::Words(words.collect()),
            permit: self.permit(&request, settings)?,
            request,
            paths: self.paths.clone(),
            roots: vec![self.project.clone()],
            env: env.map(|(name, value)| Variable { name: name.to_owned(), value, secret: false }).collect(),
            shell: None,
            reports_folder: false,
            terminal_group: None,
        };
        let (input, mut output) = (File::open("/dev/null")?, tempfile::tempfile()?);
        let refuse = Arc::new(|_| Err("The self-test allows nothing more.".to_owned()));
        Running::start(&launch, [input.as_fd(), output.as_fd(), output.as_fd()], refuse, &mut || Ok(()))?
            .wait()?;
        output.rewind()?;
        results(acts, &io::read_to_string(output)?)
    }

    fn permit(&self, request: &Request, settings: Settings) -> Result<Option<Box<Permit>>, Error> {
        let facts = Facts {
            disk: &RealDisk::default(),
            home: self.paths.home(),
            roots: std::slice::from_ref(&self.project),
            own: &self.paths.own(),
            agents: &AgentPlaces::default(),
            skills: &[],
            team: None,
            env_names: &[],
            bindings: &[],
            edits_allowed: false,
            can_keep: true,
            platform: self.paths.platform(),
        };
        let mut permit = decide(&Policy::new(settings).map_err(io::Error::other)?, request, &facts).permit;
        // A build would make package caches, which variables may put outside the scratch home.
        permit.iter_mut().for_each(|permit| permit.work = Work::Unknown);
        Ok(permit)
    }
}

impl Drop for ScratchSetup {
    fn drop(&mut self) {
        let _ = self.bystander.kill();
        let _ = self.bystander.wait();
        let _ = fs::remove_dir_all(&self.root);
    }
}

fn to_json(acts: &[Act]) -> io::Result<String> {
    Ok(serde_json::to_string(acts)?)
}

fn probe(acts: &[Act], folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(sayso_program()?);
    command.args(PROBE).env(ACTS, to_json(acts)?).env_remove("HTTPS_PROXY").current_dir(folder);
    Ok(command)
}

/// The loader may have printed a warning beside them.
fn results(acts: &[Act], printed: &str) -> Result<Vec<Tried>, Error> {
    let mut lists = printed.lines().filter_map(|line| serde_json::from_str::<Vec<Tried>>(line).ok());
    lists.find(|tried| tried.len() == acts.len()).ok_or_else(|| {
        broken(&format!("a program ends early inside it: {}", sayso_policy::visible(printed.trim())))
    })
}

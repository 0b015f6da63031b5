//! The three tools that `tools.json` describes: each asks the gate, then acts.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use sayso_gate::Grant;
use sayso_policy::{Request, SandboxUse};
use sayso_runner::Program;
use sayso_runner::fetch::{FetchError, Limits, fetch, parse_url};
use sayso_store::Paths;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{command, skill};
use crate::acting::caller::{approval, fetching, granted};

const USUAL_SECONDS: f64 = 120.0;
const MAX_SECONDS: f64 = 3600.0;
const MAX_BODY_KIB: u64 = 256;

/// Text for the agent, either way.
pub type Reply = Result<String, String>;

pub struct Session {
    pub paths: Paths,
    /// What every request starts from. It pins the project to where the server started.
    pub context: Request,
    env: OnceLock<Option<(String, String)>>,
}

#[derive(Clone)]
pub struct ToolCall {
    pub session: Arc<Session>,
    agent: Option<String>,
    /// How many of its requests are with the gate.
    asking: Arc<AtomicUsize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Bash {
    command: String,
    cwd: Option<PathBuf>,
    timeout_seconds: Option<f64>,
    outside_sandbox: Option<bool>,
    skill: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fetch {
    url: String,
    timeout_seconds: Option<f64>,
    skill: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    skill: String,
    script: String,
    args: Option<Vec<String>>,
    cwd: Option<PathBuf>,
    timeout_seconds: Option<f64>,
    outside_sandbox: Option<bool>,
}

impl Session {
    pub fn new(paths: Paths, context: Request) -> Self {
        Self { paths, context, env: OnceLock::new() }
    }

    /// A client that was started from the desktop has no terminal, and lacks the login shell's PATH.
    pub fn env(&self) -> &[(String, String)] {
        let find = || std::env::var_os("TERM").is_none().then(sayso_runner::login_path)??.into_string().ok();
        self.env.get_or_init(|| find().map(|path| ("PATH".to_owned(), path))).as_slice()
    }
}

impl ToolCall {
    pub fn new(session: Arc<Session>, agent: Option<String>) -> Self {
        Self { session, agent, asking: Arc::default() }
    }

    pub fn doing(&self) -> &'static str {
        if self.asking.load(Ordering::Relaxed) > 0 { "Waiting for the person's approval" } else { "Running" }
    }

    /// `None` if there is no such tool.
    pub async fn make(&self, tool: &str, arguments: Map<String, Value>) -> Option<Reply> {
        Some(match tool {
            "bash" => self.bash(arguments).await,
            "fetch" => self.fetch(arguments).await,
            "run_skill_script" => self.script(arguments).await,
            _ => return None,
        })
    }

    pub async fn ask(&self, request: Request) -> Result<Grant, String> {
        self.asking.fetch_add(1, Ordering::Relaxed);
        let outcome = sayso_gate::ask_async(self.session.paths.clone(), request, None).await;
        self.asking.fetch_sub(1, Ordering::Relaxed);
        granted(outcome)
    }

    async fn bash(&self, arguments: Map<String, Value>) -> Reply {
        let Bash { command, cwd, timeout_seconds, outside_sandbox, skill } = parse(arguments)?;
        let request = self.request(skill.map(|skill| skill::folder(&self.session, &skill)).transpose()?)?;
        self.run(placed(request, cwd, outside_sandbox)?, Program::Line(command), limit(timeout_seconds)?)
            .await
    }

    async fn script(&self, arguments: Map<String, Value>) -> Reply {
        let Script { skill, script, args, cwd, timeout_seconds, outside_sandbox } = parse(arguments)?;
        let folder = skill::folder(&self.session, &skill)?;
        let words = skill::launch(&folder, &script)?.into_iter().chain(args.unwrap_or_default()).collect();
        let request = self.request(Some(folder))?;
        let request = Request { tool: "run_skill_script".into(), ..placed(request, cwd, outside_sandbox)? };
        self.run(request, Program::Words(words), limit(timeout_seconds)?).await
    }

    async fn run(&self, request: Request, program: Program, limit: Duration) -> Reply {
        let request = Request { command: Some(program.line()), ..request };
        let grant = self.ask(request.clone()).await?;
        let (paths, kept) = (self.session.paths.clone(), grant.kept);
        let reply = command::run(self.clone(), request, program, approval(grant), limit).await;
        let _ = tokio::task::spawn_blocking(move || sayso_gate::finish(&paths, kept)).await;
        reply
    }

    async fn fetch(&self, arguments: Map<String, Value>) -> Reply {
        let Fetch { url, timeout_seconds, skill } = parse(arguments)?;
        let context = self.request(skill.map(|skill| skill::folder(&self.session, &skill)).transpose()?)?;
        let failed = |error: FetchError| format!("Sayso could not fetch it: {error}");
        let (url, time) = (parse_url(&url).map_err(failed)?, limit(timeout_seconds)?);
        let ask = |url: String| async { self.ask(fetching(&context, url)).await.map(drop) };
        ask(url.to_string()).await?;
        let mut fetched =
            fetch(url, Limits { bytes: MAX_BODY_KIB << 10, time }, ask).await.map_err(failed)?;
        let mut body = Vec::new();
        let cut = loop {
            match fetched.chunk().await {
                Ok(Some(chunk)) => body.extend_from_slice(chunk.as_ref()),
                Ok(None) => break String::new(),
                Err(FetchError::TooLarge(_)) => {
                    break format!("\n[cut off at the limit of {MAX_BODY_KIB} KiB]");
                }
                Err(error) => return Err(failed(error)),
            }
        };
        let Some(text) = fetched.text(&body) else {
            return Err("What is there is not text. Download it with the bash tool.".to_owned());
        };
        match fetched.status() {
            status if status.is_success() => Ok(text + &cut),
            status => Err(format!("The server answered {status}.\n{text}{cut}")),
        }
    }

    fn request(&self, skill: Option<PathBuf>) -> Result<Request, String> {
        let context = &self.session.context;
        let pinned = context.skill.as_deref().map(sayso_store::resolve);
        if pinned.is_some() && skill.is_some() && pinned != skill {
            return Err("This server was started for another skill.".to_owned());
        }
        Ok(Request { agent: self.agent.clone(), skill: pinned.or(skill), ..context.clone() })
    }
}

fn parse<T: serde::de::DeserializeOwned>(arguments: Map<String, Value>) -> Result<T, String> {
    serde_json::from_value(Value::Object(arguments))
        .map_err(|error| format!("The arguments do not fit: {error}."))
}

fn limit(seconds: Option<f64>) -> Result<Duration, String> {
    match seconds.unwrap_or(USUAL_SECONDS) {
        seconds if seconds > 0.0 && seconds <= MAX_SECONDS => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!("timeout_seconds must be above 0 and at most {MAX_SECONDS}.")),
    }
}

fn placed(request: Request, cwd: Option<PathBuf>, outside: Option<bool>) -> Result<Request, String> {
    let typed = request.cwd.join(cwd.unwrap_or_default());
    let cwd = typed.canonicalize().ok().filter(|cwd| cwd.is_dir());
    let cwd = cwd.ok_or_else(|| format!("{} is not a folder.", typed.display()))?;
    let sandbox = if outside == Some(true) { SandboxUse::Outside } else { SandboxUse::Inside };
    Ok(Request { cwd, sandbox, ..request })
}

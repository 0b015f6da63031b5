//! The hosts that one confined command asks for. Each is asked about once, and the connection waits for the answer.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::io;
use std::net::TcpStream;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use sayso_policy::{Network, Request, visible};
use url::Host;

use super::bound::Trust;
use super::{Bound, relay};
use crate::address::{AddressError, addresses, any_addresses};
use crate::keeper::Questions;

const MAX_HOSTS: usize = 1000;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

type Answer = Result<(), String>;

/// The gate's answers, by what was asked.
#[derive(Default)]
pub(super) struct Answers(Mutex<HashMap<String, Arc<OnceLock<Answer>>>>);

impl Answers {
    /// Asks the first time, and has later callers wait for that answer. `None` past the limit.
    pub(super) fn once(&self, question: &str, ask: impl FnOnce() -> Answer) -> Option<Answer> {
        let mut all = lock(&self.0);
        (all.len() < MAX_HOSTS || all.contains_key(question)).then_some(())?;
        let answer = Arc::clone(all.entry(question.to_owned()).or_default());
        drop(all);
        Some(answer.get_or_init(ask).clone())
    }
}

pub(crate) struct Hosts {
    questions: Arc<Questions>,
    answers: Answers,
    refusals: Mutex<Vec<String>>,
    /// The person's own proxies.
    upstream: Matcher,
    network: Network,
    pub bound: Option<Bound>,
    variables: BTreeMap<OsString, OsString>,
    trust: OnceLock<Trust>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Unreachable(#[from] io::Error),
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hosts {
    /// `variables` is the environment that the command would have had outside.
    pub(crate) fn new(
        questions: Arc<Questions>,
        variables: &BTreeMap<OsString, OsString>,
        network: Network,
        bound: Option<Bound>,
    ) -> Self {
        let value = |name: &str| {
            let set = [name.to_lowercase(), name.to_owned()]
                .into_iter()
                .filter_map(|name| variables.get(OsStr::new(&name))?.to_str());
            { set }.find(|value| !value.is_empty()).unwrap_or_default().to_owned()
        };
        let upstream = Matcher::builder()
            .all(value("ALL_PROXY"))
            .http(value("HTTP_PROXY"))
            .https(value("HTTPS_PROXY"))
            .no(value("NO_PROXY"))
            .build_lossy();
        Self {
            questions,
            answers: Answers::default(),
            refusals: Mutex::default(),
            upstream,
            network,
            bound,
            variables: variables.clone(),
            trust: OnceLock::new(),
        }
    }

    /// Who may vouch for a host that gets no secret. Few commands need it, so it is read late.
    pub(super) fn trust(&self) -> &Trust {
        self.trust.get_or_init(|| Trust::read(&self.variables, &[]))
    }

    /// Whether the command needs the proxy. An open network has it only for the sake of bound secrets.
    pub(crate) fn has_proxy(&self) -> bool {
        self.network == Network::Ask || self.bound.is_some()
    }

    pub(super) fn is_open(&self) -> bool {
        self.network == Network::On
    }

    /// Carries a connection to `host` that is allowed.
    pub(crate) fn carry(
        &self,
        host: &Host,
        port: u16,
        client: &TcpStream,
        server: &TcpStream,
    ) -> io::Result<()> {
        match self.bound.as_ref().filter(|bound| bound.may_open(host, port)) {
            Some(bound) => bound.carry(self, (host, port), client, server),
            None => relay(client, server),
        }
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn has_asked(&self, host: &Host, port: u16) -> bool {
        lock(&self.answers.0).contains_key(&format!("{host}:{port}"))
    }

    pub(crate) fn ask(&self, host: &Host, port: u16) -> Result<(), Failure> {
        if self.is_open() {
            return Ok(());
        }
        let address = format!("{host}:{port}");
        let ask = || {
            self.questions
                .ask(Request { url: Some(format!("https://{address}")), ..self.questions.about("connect") })
        };
        let Some(answer) = self.answers.once(&address, ask) else {
            return Err(self.refuse(&address, &format!("One command may ask for at most {MAX_HOSTS} hosts.")));
        };
        answer.map_err(|why| {
            let pattern = if [80, 443].contains(&port) { host.to_string() } else { address.clone() };
            let step = format!("The person can open it from Activity, or with `sayso rules add allow {pattern} --kind domain`.");
            self.refuse(&address, &if self.network == Network::Off { why } else { format!("{why} {step}") })
        })
    }

    /// Asks, and connects with no proxy between.
    pub(crate) fn connect(&self, host: &Host, port: u16) -> Result<TcpStream, Failure> {
        self.ask(host, port)?;
        let found = if self.is_open() { any_addresses(host, port) } else { addresses(host, port) };
        let found = found.map_err(|error| match error {
            AddressError::Unknown(_) => io::Error::other(error).into(),
            AddressError::Private { .. } => self.refuse(&format!("{host}:{port}"), &format!("{error}.")),
        })?;
        let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in &found {
            result = result.or_else(|_| TcpStream::connect_timeout(address, CONNECT_TIMEOUT));
        }
        Ok(result?)
    }

    /// The person's own proxy for this host, if they have one.
    pub(super) fn upstream(&self, host: &Host, port: u16, has_tls: bool) -> Option<Intercept> {
        let scheme = if has_tls { "https" } else { "http" };
        self.upstream.intercept(&format!("{scheme}://{host}:{port}").parse().ok()?)
    }

    fn refuse(&self, address: &str, why: &str) -> Failure {
        let (refusal, mut refusals) = (
            visible(&format!("It blocked a connection to {address}. {why}")).into_owned(),
            lock(&self.refusals),
        );
        if refusals.len() < MAX_HOSTS && !refusals.contains(&refusal) {
            refusals.push(refusal.clone());
        }
        Failure::Refused(refusal)
    }

    /// One sentence for each connection that was refused or is still waiting, and for each stand-in that did not work.
    pub(crate) fn notes(&self, failed: bool) -> Vec<String> {
        let of_secrets = self.bound.iter().flat_map(|bound| bound.notes(failed));
        let answers = lock(&self.answers.0);
        let waiting = answers.iter().filter(|(_, answer)| answer.get().is_none());
        let waiting = waiting.map(|(address, _)| {
            format!("A connection to {address} was still waiting for the person's approval.")
        });
        lock(&self.refusals).iter().cloned().chain(waiting).chain(of_secrets).collect()
    }
}

//! Lets a confined command use a secret that it never holds.
//!
//! The proxy opens TLS for a host that a secret is bound to, and for no other. Whatever is not opened is carried as it
//! is, which is always safe: the command has only stand-ins to send.

mod authority;
mod client;
mod configured;
mod exchange;
mod gzip;
mod swap;
mod trust;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use authority::Authority;
use rustix::event::{PollFd, PollFlags, poll};
use rustls::crypto::CryptoProvider;
use rustls::server::{Accepted, Acceptor};
use sayso_policy::permit::{Permit, Work};
use sayso_policy::{Network, Platform, Request, visible};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::StartHandshake;
use trust::Bundle;
pub(super) use trust::Trust;
use url::Host;

use super::hosts::{Answers, lock};
use super::{Hosts, relay, tls};
use crate::keeper::Questions;
use crate::tokens::{Token, with_twins};
use crate::wire::Launch;

const HTTP_1: &[u8] = b"http/1.1";
/// The first byte of a TLS handshake.
const HANDSHAKE: u8 = 0x16;
const MAX_NOTES: usize = 20;
/// A program that refuses a certificate may have ended before the proxy has read that.
const TIME_TO_SETTLE: Duration = Duration::from_secs(1);

fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring is far smaller than aws-lc")]
    Arc::new(rustls::crypto::ring::default_provider())
}

/// When the agent hears of something.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NoteWhen {
    Always,
    IfItFailed,
}

/// One command's bound secrets.
pub(crate) struct Bound {
    tokens: Vec<Token>,
    authority: Authority,
    trust: Trust,
    questions: Arc<Questions>,
    /// The gate's answer for each secret at each host. Asking puts the use in the activity.
    uses: Answers,
    used: Mutex<BTreeSet<String>>,
    notes: Mutex<BTreeSet<(NoteWhen, String)>>,
    /// How many connections are opened now.
    serving: Mutex<usize>,
    served: Condvar,
}

/// One connection that is opened.
pub(super) struct Opened<'a> {
    bound: &'a Bound,
    /// The name that the server must prove.
    host: String,
    port: u16,
    /// Those that are bound to it.
    tokens: Vec<&'a Token>,
}

fn is_this_machine(name: &str) -> bool {
    name == "localhost" || name.ends_with(".localhost")
}

/// A program that uses no proxy may show only an address, and then the handshake has the name.
fn hides_name(host: &Host) -> bool {
    !matches!(host, Host::Domain(name) if name != "localhost")
}

impl Bound {
    /// `None` if the command has no bound secret, or no network. `variables` is the environment that it would have had outside.
    pub(crate) fn new(
        launch: &Launch,
        permit: &Permit,
        questions: &Arc<Questions>,
        variables: &BTreeMap<OsString, OsString>,
    ) -> io::Result<Option<Self>> {
        if launch.tokens.is_empty() || permit.network == Network::Off || permit.work == Work::Reads {
            return Ok(None);
        }
        Ok(Some(Self {
            tokens: with_twins(&launch.tokens),
            authority: Authority::new().map_err(io::Error::other)?,
            trust: Trust::read(variables, &configured::files(launch.paths.home(), &launch.roots, variables)),
            questions: Arc::clone(questions),
            uses: Answers::default(),
            used: Mutex::default(),
            notes: Mutex::default(),
            serving: Mutex::default(),
            served: Condvar::new(),
        }))
    }

    pub(crate) fn bundles(&self) -> [Bundle; 2] {
        self.trust.bundles(&self.authority.pem())
    }

    /// For a program that obeys no variable, such as Debian's wget: a file, and what to show in its place.
    #[cfg(target_os = "linux")]
    pub(crate) fn system_bundle(&self) -> Option<(std::path::PathBuf, String)> {
        self.trust.system_bundle(&self.authority.pem())
    }

    /// `None` if no secret is bound there.
    pub(super) fn open(&self, host: String, port: u16) -> Option<Opened<'_>> {
        let tokens = self.tokens_for(&host, port);
        (!tokens.is_empty()).then_some(Opened { bound: self, host, port, tokens })
    }

    fn tokens_for(&self, host: &str, port: u16) -> Vec<&Token> {
        self.tokens.iter().filter(|token| token.binding.takes(host, port)).collect()
    }

    /// Whether a connection to `host` could be one to open.
    pub(super) fn may_open(&self, host: &Host, port: u16) -> bool {
        hides_name(host) || !self.tokens_for(&host.to_string(), port).is_empty()
    }

    /// With an open network: whether a connection that passes the proxy by is worth a look.
    #[cfg(target_os = "linux")]
    pub(crate) fn may_be_for(&self, to: std::net::SocketAddr) -> bool {
        let address = to.to_string();
        let host = address.rsplit_once(':').map_or("", |(host, _)| host);
        let is_local = |token: &Token| token.binding.hosts.iter().any(|host| is_this_machine(host));
        to.port() == 443
            || !self.tokens_for(host, to.port()).is_empty()
            || (self.tokens.iter()).any(|token| {
                token.binding.names_port(to.port()) || (to.ip().is_loopback() && is_local(token))
            })
    }

    /// Carries a connection that is allowed, and opens it if it is HTTPS for a bound host.
    pub(super) fn carry(
        &self,
        hosts: &Hosts,
        (host, port): (&Host, u16),
        client: &TcpStream,
        mut server: &TcpStream,
    ) -> io::Result<()> {
        let mut said = Vec::new();
        if let Some(accepted) = hello(client, server, &mut said)?
            && let Some(opened) = self.opened(&accepted, host, port, server)
        {
            let named = Host::parse(&opened.host).map_err(io::Error::other)?;
            // An address that is allowed does not stand for every name at it.
            if !matches!(host, Host::Domain(own) if *own == opened.host)
                && matches!(&named, Host::Domain(name) if !is_this_machine(name))
            {
                hosts.ask(&named, port).map_err(io::Error::other)?;
            }
            *lock(&self.serving) += 1;
            let result = tls::block_on(opened.serve(accepted, client, server));
            *lock(&self.serving) -= 1;
            self.served.notify_all();
            return result;
        }
        server.write_all(&said)?;
        relay(client, server)
    }

    fn opened(&self, accepted: &Accepted, host: &Host, port: u16, server: &TcpStream) -> Option<Opened<'_>> {
        let hello = accepted.client_hello();
        let own = host.to_string().trim_end_matches('.').to_owned();
        let name = match hello.server_name().map(|name| name.trim_end_matches('.').to_lowercase()) {
            Some(name) => (name == own || hides_name(host)).then_some(name)?,
            None if own == "localhost" => server.peer_addr().ok()?.to_string().rsplit_once(':')?.0.to_owned(),
            None => own,
        };
        let opened = self.open(name, port)?;
        if hello.alpn().is_some_and(|mut offered| !offered.any(|protocol| protocol.starts_with(b"http/1."))) {
            let (address, names) = (opened.address(), opened.names());
            let why = format!(
                "A program spoke to {address} without HTTP/1.1, as gRPC does, so it could not use {names}."
            );
            opened.tell(NoteWhen::IfItFailed, why);
            return None;
        }
        Some(opened)
    }

    fn tell(&self, when: NoteWhen, sentence: &str) -> String {
        let (sentence, mut notes) = (visible(sentence).into_owned(), lock(&self.notes));
        if notes.len() < MAX_NOTES {
            notes.insert((when, sentence.clone()));
        }
        sentence
    }

    /// Notes each stand-in in `sent`, which goes to a server as it is.
    pub(super) fn passes_unswapped(&self, sent: &[u8]) {
        let is_in = |token: &&Token| memchr::memmem::find(sent, token.stand_in.as_bytes()).is_some();
        self.tokens
            .iter()
            .filter(is_in)
            .for_each(|token| drop(self.tell(NoteWhen::Always, &how_it_works(token))));
    }

    /// For the agent, once the command has ended.
    pub(crate) fn notes(&self, failed: bool) -> Vec<String> {
        if failed {
            drop(self.served.wait_timeout_while(lock(&self.serving), TIME_TO_SETTLE, |serving| *serving > 0));
        }
        let line = self.questions.about("bash").command.unwrap_or_default();
        for token in self.tokens.iter().filter(|token| token.binding.is_named_in(&line)) {
            if !lock(&self.used).contains(&token.binding.name) {
                self.tell(NoteWhen::IfItFailed, &how_it_works(token));
            }
        }
        let notes = lock(&self.notes);
        let told = notes.iter().filter(|(when, _)| failed || *when == NoteWhen::Always);
        told.map(|(_, sentence)| sentence.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn how_it_works(token: &Token) -> String {
    let (name, hosts) = (&token.binding.name, token.binding.hosts.join(", "));
    format!(
        "{name} is a stand-in here. The real value goes only into the headers of HTTPS requests to {hosts}."
    )
}

/// The start of a TLS handshake, if the command begins with one. All that was read is in `said`.
fn hello(mut client: &TcpStream, server: &TcpStream, said: &mut Vec<u8>) -> io::Result<Option<Accepted>> {
    // In many protocols the server speaks first.
    let mut fds = [PollFd::new(client, PollFlags::IN), PollFd::new(server, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut fds, None))?;
    if fds.first().is_none_or(|client| client.revents().is_empty()) {
        return Ok(None);
    }
    let (mut acceptor, mut piece) = (Acceptor::default(), [0; 4096]);
    loop {
        let length = client.read(&mut piece)?;
        let mut fresh = piece.get(..length).unwrap_or_default();
        said.extend(fresh);
        if fresh.is_empty() || said.first() != Some(&HANDSHAKE) {
            return Ok(None);
        }
        while !fresh.is_empty() {
            if acceptor.read_tls(&mut fresh).is_err() {
                return Ok(None);
            }
        }
        match acceptor.accept() {
            Ok(None) => {}
            Ok(accepted) => return Ok(accepted),
            Err(_) => return Ok(None),
        }
    }
}

impl Opened<'_> {
    async fn serve(&self, accepted: Accepted, client: &TcpStream, server: &TcpStream) -> io::Result<()> {
        let shown = self.bound.authority.server(self.host.trim_matches(['[', ']']))?;
        let start = StartHandshake::from_parts(accepted, tls::for_tokio(client)?);
        let (server, client) = tokio::join!(self.checked(server), start.into_stream(shown));
        let client = client.inspect_err(|error| self.got_no_request(error, true))?;
        exchange::serve(self, client, server).await
    }

    /// For a command that leaves TLS to the proxy.
    pub(super) async fn serve_plain(
        &self,
        client: impl AsyncRead + AsyncWrite,
        server: &TcpStream,
    ) -> io::Result<()> {
        exchange::serve(self, client, self.checked(server).await).await
    }

    async fn checked(
        &self,
        server: &TcpStream,
    ) -> Result<impl AsyncRead + AsyncWrite + Unpin + Send + use<>, String> {
        tls::connect(&self.bound.trust, &self.host, server).await.map_err(|error| {
            let step = "If its authority is the person's own, they can name that in `SSL_CERT_FILE`.";
            let why = format!(
                "It sent nothing to {}, which did not prove who it is: {error}. {step}",
                self.address()
            );
            self.tell(NoteWhen::Always, why)
        })
    }

    fn address(&self) -> String {
        if self.port == 443 { self.host.clone() } else { format!("{}:{}", self.host, self.port) }
    }

    fn names(&self) -> String {
        let names: BTreeSet<_> = self.tokens.iter().map(|token| token.binding.name.as_str()).collect();
        Vec::from_iter(names).join(" or ")
    }

    fn tell(&self, when: NoteWhen, sentence: String) -> String {
        self.bound.tell(when, &sentence)
    }

    /// Some programs refuse a certificate with an alert, and others just hang up.
    fn got_no_request(&self, error: &io::Error, is_first: bool) {
        let inner = error.get_ref();
        if inner.is_some_and(|inner| inner.is::<ureq_proto::Error>()) {
            let (address, names) = (self.address(), self.names());
            let step = "If that port is not for HTTPS, the person can bind it to the host with its port.";
            self.tell(
                NoteWhen::Always,
                format!("It could not read a request to {address}, which {names} is bound to. {step}"),
            );
        } else if is_first {
            let when =
                if error.kind() == ErrorKind::InvalidData { NoteWhen::Always } else { NoteWhen::IfItFailed };
            self.tell(when, distrusted(&self.address(), &self.names(), Platform::HOST));
        }
    }

    /// Tells the gate of each secret that the request uses, and gives its refusal.
    fn approve(&self, request: &hyper::Request<()>) -> Result<(), String> {
        let Bound { tokens, questions, uses, used, .. } = self.bound;
        self.bound.passes_unswapped(request.uri().to_string().as_bytes());
        for token in tokens.iter().filter(|token| swap::is_in(request.headers(), token)) {
            let name = &token.binding.name;
            if !token.binding.takes(&self.host, self.port) {
                if !self.tokens.iter().any(|own| own.stand_in == token.stand_in) {
                    self.tell(NoteWhen::Always, how_it_works(token));
                }
                continue;
            }
            let ask = || {
                questions.ask(Request {
                    url: Some(format!("https://{}", self.address())),
                    args: [("name".to_owned(), name.as_str().into())].into_iter().collect(),
                    ..questions.about("use_secret")
                })
            };
            let answer = uses.once(&format!("{name} at {}", self.address()), ask);
            answer
                .unwrap_or_else(|| Err("One command may not use secrets at so many hosts.".to_owned()))
                .map_err(|why| {
                    self.tell(
                        NoteWhen::Always,
                        format!("It blocked the use of {name} at {}. {why}", self.address()),
                    )
                })?;
            lock(used).insert(name.clone());
        }
        Ok(())
    }
}

fn distrusted(address: &str, names: &str, platform: Platform) -> String {
    let which = if platform == Platform::MacOs {
        "On macOS, Go programs and Apple's curl ignore `SSL_CERT_FILE`, which has that certificate. So does a program"
    } else {
        "That happens with a program that ignores `SSL_CERT_FILE`, or one"
    };
    format!(
        "A program did not accept the certificate that Sayso shows for {address}, so it could not use {names}. \
         {which} that pins its certificates. Outside the sandbox, a command that names the variable can ask for the real value."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_is_told_which_programs_cannot_use_a_stand_in() {
        assert!(
            distrusted("a.test", "TOKEN", Platform::MacOs)
                .contains("Go programs and Apple's curl ignore `SSL_CERT_FILE`")
        );
        assert!(!distrusted("a.test", "TOKEN", Platform::Linux).contains("macOS"));
    }
}

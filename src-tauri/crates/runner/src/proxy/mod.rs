//! The HTTP proxy that is a confined command's only way out. Each host is asked about once for each
//! command, and the connection waits for the answer.

mod head;

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use head::Head;
use rustix::event::{PollFd, PollFlags, poll};
use url::Host;

use crate::address::{AddressError, addresses};

const MAX_CONNECTIONS: usize = 400;
const MAX_HOSTS: usize = 1000;
const HEAD_TIMEOUT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Asks the gate about `https://HOST:PORT`, and gives its refusal.
pub type AskHost = Arc<dyn Fn(&str) -> Result<(), String> + Send + Sync>;

type Answer = Arc<OnceLock<Result<(), String>>>;

pub(crate) struct Proxy {
    gate: Arc<Gate>,
    /// The listener closes when this does.
    _open: io::PipeWriter,
}

struct Gate {
    ask: AskHost,
    answers: Mutex<HashMap<String, Answer>>,
    refusals: Mutex<Vec<String>>,
}

/// What points programs at the proxy. Loopback is left out: that is the command's own.
pub(crate) fn variables(port: u16) -> Vec<(String, String)> {
    let proxy = format!("http://127.0.0.1:{port}");
    let pointers = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, proxy.as_str()));
    let both_cases = pointers.into_iter().chain([("NO_PROXY", "localhost,127.0.0.1,::1,0.0.0.0")]);
    let both_cases =
        both_cases.flat_map(|(name, value)| [(name.to_owned(), value), (name.to_lowercase(), value)]);
    let others = [("YARN_HTTP_PROXY", &*proxy), ("YARN_HTTPS_PROXY", &proxy), ("NODE_USE_ENV_PROXY", "1")];
    let all = both_cases.chain(others.map(|(name, value)| (name.to_owned(), value)));
    all.map(|(name, value)| (name, value.to_owned())).collect()
}

impl Proxy {
    pub(crate) fn start(listener: TcpListener, ask: AskHost) -> io::Result<Self> {
        let gate = Arc::new(Gate { ask, answers: Mutex::default(), refusals: Mutex::default() });
        let (closed, open) = io::pipe()?;
        let shared = Arc::clone(&gate);
        std::thread::Builder::new().spawn(move || accept(&listener, &closed, &shared))?;
        Ok(Self { gate, _open: open })
    }

    /// One sentence for each connection that was refused or is still waiting.
    pub(crate) fn stop(self) -> Vec<String> {
        let answers = self.gate.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = answers.iter().filter(|(_, answer)| answer.get().is_none());
        let waiting = waiting
            .map(|(url, _)| format!("A connection to {url} was still waiting for the person's approval."));
        let refusals = self.gate.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        refusals.iter().cloned().chain(waiting).collect()
    }
}

fn accept(listener: &TcpListener, closed: &io::PipeReader, gate: &Arc<Gate>) -> io::Result<()> {
    loop {
        let mut fds = [PollFd::new(listener, PollFlags::IN), PollFd::new(closed, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut fds, None))?;
        let [_, closed] = fds;
        if !closed.revents().is_empty() {
            return Ok(());
        }
        let Ok((client, _)) = listener.accept() else {
            // Out of descriptors, until a connection ends.
            std::thread::sleep(Duration::from_millis(20));
            continue;
        };
        if Arc::strong_count(gate) > MAX_CONNECTIONS {
            let _ = reply(
                &client,
                "503 Service Unavailable",
                &format!("more than {MAX_CONNECTIONS} connections"),
            );
            continue;
        }
        let gate = Arc::clone(gate);
        let _ = std::thread::Builder::new().spawn(move || gate.serve(&client));
    }
}

impl Gate {
    fn serve(&self, mut client: &TcpStream) -> io::Result<()> {
        client.set_read_timeout(Some(HEAD_TIMEOUT))?;
        let Some(head) = Head::read(client)? else {
            return reply(client, "400 Bad Request", "the proxy takes CONNECT and http:// requests");
        };
        client.set_read_timeout(None)?;
        if let Err(refusal) = self.answer(&head.host, head.port) {
            return self.refuse(client, &head, &refusal);
        }
        let mut server = match addresses(&head.host, head.port).map(|found| connect(&found)) {
            Ok(Ok(server)) => server,
            Ok(Err(error)) => return reply(client, "502 Bad Gateway", &format!("{}: {error}", head.host)),
            Err(error @ AddressError::Unknown(_)) => {
                return reply(client, "502 Bad Gateway", &error.to_string());
            }
            Err(error @ AddressError::Private { .. }) => {
                return self.refuse(client, &head, &format!("{error}."));
            }
        };
        if head.is_tunnel {
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
        }
        server.write_all(&head.onward)?;
        relay(client, &server)
    }

    fn answer(&self, host: &Host, port: u16) -> Result<(), String> {
        let url = format!("https://{host}:{port}");
        let answer = {
            let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
            if answers.len() >= MAX_HOSTS && !answers.contains_key(&url) {
                return Err(format!("One command may ask for at most {MAX_HOSTS} hosts."));
            }
            Arc::clone(answers.entry(url.clone()).or_default())
        };
        answer.get_or_init(|| (self.ask)(&url)).clone()
    }

    fn refuse(&self, client: &TcpStream, head: &Head, why: &str) -> io::Result<()> {
        let refusal = format!("It blocked a connection to {}:{}. {why}", head.host, head.port);
        let mut refusals = self.refusals.lock().unwrap_or_else(PoisonError::into_inner);
        if refusals.len() < MAX_HOSTS && !refusals.contains(&refusal) {
            refusals.push(refusal.clone());
        }
        drop(refusals);
        reply(client, "403 Forbidden", &refusal)
    }
}

fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
    for address in addresses {
        result = result.or_else(|_| TcpStream::connect_timeout(address, CONNECT_TIMEOUT));
    }
    result
}

fn relay(client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    let copy = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true);
        let broken = io::copy(&mut from, &mut to).is_err();
        let _ = to.shutdown(if broken { Shutdown::Both } else { Shutdown::Write });
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, || copy(client, server))?;
        copy(server, client);
        Ok(())
    })
}

fn reply(mut client: &TcpStream, status: &str, why: &str) -> io::Result<()> {
    let body = format!("Sayso's sandbox: {why}\n");
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nConnection: close");
    client.write_all(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

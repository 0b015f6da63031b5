//! The HTTP proxy through which a confined command reaches the web. It tunnels, and looks inside TLS only for a host
//! that a secret is bound to.

mod bound;
mod head;
mod hosts;
mod tls;

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use bound::Bound;
use head::Head;
pub(crate) use hosts::{Failure, Hosts};
use hyper_util::client::proxy::matcher::Intercept;

const MAX_CONNECTIONS: usize = 2000;
const HEAD_TIMEOUT: Duration = Duration::from_secs(60);
const BACKLOG: i32 = 4096;
/// By itself, `io::copy` would take two system calls for each 8 KiB.
const RELAY_BYTES: usize = 128 << 10;
/// These stop checks for updates and telemetry, each of which would be a question about a host.
const CALLS_HOME: [(&str, &str); 7] = [
    ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
    ("NO_UPDATE_NOTIFIER", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("NEXT_TELEMETRY_DISABLED", "1"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("CHECKPOINT_DISABLE", "1"),
    ("DO_NOT_TRACK", "1"),
];

/// What points programs at the proxy. Loopback is left out, as the command reaches that directly.
pub(crate) fn variables(port: u16, hosts: &Hosts) -> Vec<(String, String)> {
    let proxy = format!("http://127.0.0.1:{port}");
    if hosts.is_open() {
        let pointers =
            ["HTTPS_PROXY", "https_proxy", "YARN_HTTPS_PROXY"].map(|name| (name.to_owned(), proxy.clone()));
        return pointers.into_iter().chain([("NODE_USE_ENV_PROXY".to_owned(), "1".to_owned())]).collect();
    }
    let pointers = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].map(|name| (name, proxy.as_str()));
    let both_cases = pointers.into_iter().chain([("NO_PROXY", "localhost,127.0.0.1,::1,0.0.0.0")]);
    let both_cases =
        both_cases.flat_map(|(name, value)| [(name.to_owned(), value), (name.to_lowercase(), value)]);
    let others = [("YARN_HTTP_PROXY", &*proxy), ("YARN_HTTPS_PROXY", &proxy), ("NODE_USE_ENV_PROXY", "1")];
    let quiet = CALLS_HOME.into_iter().filter(|(name, _)| std::env::var_os(name).is_none());
    let all = both_cases.chain(others.into_iter().chain(quiet).map(|(name, value)| (name.to_owned(), value)));
    all.map(|(name, value)| (name, value.to_owned())).collect()
}

/// Never returns.
pub(crate) fn serve(listener: &TcpListener, hosts: &Arc<Hosts>) {
    let _ = rustix::net::listen(listener, BACKLOG);
    for client in listener.incoming() {
        match client {
            Ok(client) if Arc::strong_count(hosts) > MAX_CONNECTIONS => {
                let _ = reply(
                    &client,
                    "503 Service Unavailable",
                    &format!("more than {MAX_CONNECTIONS} connections"),
                );
            }
            Ok(client) => {
                let hosts = Arc::clone(hosts);
                let _ = std::thread::Builder::new().spawn(move || carry(&client, &hosts));
            }
            // Out of descriptors, until a connection ends.
            Err(_) => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

fn carry(mut client: &TcpStream, hosts: &Hosts) -> io::Result<()> {
    client.set_read_timeout(Some(HEAD_TIMEOUT))?;
    let Some(head) = Head::read(client)? else {
        return reply(client, "400 Bad Request", "the proxy takes CONNECT, http:// and https:// requests");
    };
    client.set_read_timeout(None)?;
    let upstream = hosts.upstream(&head.host, head.port, head.is_tunnel || head.needs_tls);
    let server = match &upstream {
        Some(proxy) => hosts.ask(&head.host, head.port).and_then(|()| Ok(connect_to_proxy(proxy)?)),
        None => hosts.connect(&head.host, head.port),
    };
    let mut server = match server {
        Ok(server) => server,
        Err(Failure::Refused(why)) => return reply(client, "403 Forbidden", &why),
        Err(Failure::Unreachable(error)) => {
            return reply(client, "502 Bad Gateway", &format!("{}: {error}", head.host));
        }
    };
    let for_a_proxy = |proxy: &Intercept| head.for_a_proxy(proxy.basic_auth().map(|login| login.as_bytes()));
    if head.needs_tls {
        if let Some(proxy) = &upstream {
            server.write_all(&for_a_proxy(proxy))?;
            if !head::pass_answer_on(&server, io::sink())? {
                return reply(client, "502 Bad Gateway", &format!("your own proxy refused {}", head.host));
            }
        }
        return tls::carry(hosts, &head, client, &server);
    }
    hosts.bound.iter().for_each(|bound| bound.passes_unswapped(&head.onward));
    let may_open = head.is_tunnel
        && head.onward.is_empty()
        && hosts.bound.as_ref().is_some_and(|bound| bound.may_open(&head.host, head.port));
    match &upstream {
        // That proxy answers the client itself.
        Some(proxy) => server.write_all(&for_a_proxy(proxy))?,
        None if head.is_tunnel => client
            .write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")
            .and_then(|()| server.write_all(&head.onward))?,
        None => server.write_all(&head.onward)?,
    }
    if may_open && (upstream.is_none() || head::pass_answer_on(&server, client)?) {
        return hosts.carry(&head.host, head.port, client, &server);
    }
    relay(client, &server)
}

fn connect_to_proxy(proxy: &Intercept) -> io::Result<TcpStream> {
    let uri = proxy.uri();
    let host = uri.host().filter(|_| uri.scheme_str() == Some("http"));
    let host = host.ok_or_else(|| {
        io::Error::other("your own proxy is not an http:// one, which is the only kind that Sayso follows")
    })?;
    TcpStream::connect((host.trim_matches(['[', ']']), uri.port_u16().unwrap_or(80)))
        .map_err(|error| io::Error::other(format!("cannot reach your own proxy at {host}: {error}")))
}

/// Carries each way until both ends have closed. Either may be any stream socket.
pub(crate) fn relay(client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    let copy = |from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true);
        let broken = io::copy(&mut io::BufReader::with_capacity(RELAY_BYTES, from), &mut to).is_err();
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

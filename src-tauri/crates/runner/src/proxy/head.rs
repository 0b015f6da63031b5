//! Reads where a proxy request wants to go.

use std::io::{self, Read, Write};

use url::{Host, Position, Url};

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 128;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Head {
    pub host: Host,
    pub port: u16,
    pub is_tunnel: bool,
    /// It names an `https://` URL, and leaves TLS to the proxy. axios does so.
    pub needs_tls: bool,
    /// What to send to the server first.
    pub onward: Vec<u8>,
}

impl Head {
    /// `None` if it is not a request for a proxy.
    pub(super) fn read(mut client: impl Read) -> io::Result<Option<Self>> {
        let mut bytes = Vec::new();
        let mut chunk = [0; 8192];
        while bytes.len() < MAX_HEAD_BYTES {
            let count = client.read(&mut chunk)?;
            bytes.extend(chunk.iter().take(count));
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes) {
                Ok(httparse::Status::Complete(length)) => {
                    return Ok(Self::of(&request, bytes.get(length..).unwrap_or_default()));
                }
                Ok(httparse::Status::Partial) if count > 0 => {}
                _ => break,
            }
        }
        Ok(None)
    }

    fn of(request: &httparse::Request, rest: &[u8]) -> Option<Self> {
        let (method, target) = (request.method?, request.path?);
        let is_tunnel = method == "CONNECT";
        let url = if is_tunnel {
            Url::parse(&format!("https://{target}")).ok()?
        } else {
            Url::parse(target).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?
        };
        let mut onward = if is_tunnel { Vec::new() } else { for_the_server(request, &url)? };
        onward.extend_from_slice(rest);
        let needs_tls = !is_tunnel && url.scheme() == "https";
        Some(Self {
            host: url.host()?.to_owned(),
            port: url.port_or_known_default()?,
            is_tunnel,
            needs_tls,
            onward,
        })
    }

    /// What to send first to another proxy, which may want a `login`.
    pub(super) fn for_a_proxy(&self, login: Option<&[u8]>) -> Vec<u8> {
        let Self { host, port, onward, .. } = self;
        let login =
            login.map(|login| [b"Proxy-Authorization: ", login, b"\r\n"].concat()).unwrap_or_default();
        if self.is_tunnel || self.needs_tls {
            return [
                format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n").as_bytes(),
                &login,
                b"\r\n",
                if self.needs_tls { &[] } else { onward },
            ]
            .concat();
        }
        let after = |byte: u8| onward.iter().position(|own| *own == byte).map_or(0, |at| at + 1);
        let (line, headers) = onward.split_at(after(b'\n'));
        let (method, path) = line.split_at(after(b' ').min(line.len()));
        let port = if *port == 80 { String::new() } else { format!(":{port}") };
        [method, format!("http://{host}{port}").as_bytes(), path, &login, headers].concat()
    }
}

/// Gives `client` another proxy's answer to a CONNECT, and reads no further. Says whether the tunnel is open.
pub(super) fn pass_answer_on(mut proxy: impl Read, mut client: impl Write) -> io::Result<bool> {
    let (mut answer, mut byte) = (Vec::new(), [0]);
    while answer.len() < MAX_HEAD_BYTES && !answer.ends_with(b"\n\r\n") && !answer.ends_with(b"\n\n") {
        proxy.read_exact(&mut byte)?;
        answer.extend(byte);
    }
    client.write_all(&answer)?;
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut response = httparse::Response::new(&mut headers);
    Ok(response.parse(&answer).is_ok() && matches!(response.code, Some(200..300)))
}

/// The request with the host that was judged. It is the connection's last, since the next could be
/// meant for another host.
fn for_the_server(request: &httparse::Request, url: &Url) -> Option<Vec<u8>> {
    let (path, host) =
        (&url[Position::BeforePath..Position::AfterQuery], &url[Position::BeforeHost..Position::AfterPort]);
    let upgrades = request.headers.iter().any(|header| header.name.eq_ignore_ascii_case("upgrade"));
    let connection = if upgrades { "upgrade" } else { "close" };
    let (method, version) = (request.method?, request.version?);
    let mut head =
        format!("{method} {path} HTTP/1.{version}\r\nHost: {host}\r\nConnection: {connection}\r\n")
            .into_bytes();
    for header in request.headers.iter() {
        let name = header.name.to_ascii_lowercase();
        if !name.starts_with("proxy-") && !["host", "connection", "keep-alive"].contains(&name.as_str()) {
            head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
        }
    }
    head.extend(b"\r\n");
    Some(head)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<(String, bool, String)> {
        let head = Head::read(text.as_bytes()).unwrap()?;
        Some((
            format!("{}:{}", head.host, head.port),
            head.is_tunnel,
            String::from_utf8(head.onward).unwrap(),
        ))
    }

    #[test]
    fn a_tunnel_names_its_host_in_one_spelling() {
        for (target, host) in
            [("A.Test:443", "a.test:443"), ("[::1]:80", "[::1]:80"), ("0x7f.1:22", "127.0.0.1:22")]
        {
            assert_eq!(
                read(&format!("CONNECT {target} HTTP/1.1\r\n\r\nhi")),
                Some((host.into(), true, "hi".into()))
            );
        }
    }

    #[test]
    fn a_plain_request_goes_on_with_the_host_that_was_judged() {
        let sent = "POST http://a.test:81/x?y HTTP/1.1\r\nHost: b.test\r\nProxy-Connection: keep-alive\r\nA: b\r\n\r\nhi";
        let onward = "POST /x?y HTTP/1.1\r\nHost: a.test:81\r\nConnection: close\r\nA: b\r\n\r\nhi";
        assert_eq!(read(sent), Some(("a.test:81".into(), false, onward.into())));
    }

    #[test]
    fn anything_else_is_turned_away() {
        let endless = format!("GET http://a.test/ HTTP/1.1\r\nA: {}", "b".repeat(2 * MAX_HEAD_BYTES));
        for text in ["", "\x05\x01\x00", "GET / HTTP/1.1\r\n\r\n", "GET file:///x HTTP/1.1\r\n\r\n", &endless]
        {
            assert_eq!(read(text), None);
        }
    }
}

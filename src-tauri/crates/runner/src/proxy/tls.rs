//! Speaks TLS to a server in a command's place.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::pin::Pin;
use std::task::{Context, Poll};

use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader, ReadBuf};
use tokio_rustls::TlsConnector;

use super::bound::Trust;
use super::{HEAD_TIMEOUT, Head, Hosts, reply};

const READ_BYTES: usize = 256 << 10;

/// Many servers hang up without TLS's `close_notify`. HTTP still tells when a reply with a length or chunks is cut short.
struct MayHangUp<R>(R);

impl<R: AsyncRead + Unpin> AsyncRead for MayHangUp<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, into).map(|result| match result {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(()),
            result => result,
        })
    }
}

pub(super) fn block_on(work: impl Future<Output = io::Result<()>>) -> io::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// By itself, rustls would read 4 KiB at a time.
pub(super) fn for_tokio(stream: &TcpStream) -> io::Result<BufReader<tokio::net::TcpStream>> {
    stream.set_nodelay(true)?;
    stream.set_nonblocking(true)?;
    Ok(BufReader::with_capacity(READ_BYTES, tokio::net::TcpStream::from_std(stream.try_clone()?)?))
}

/// Fails unless `server` proves that it is `host`.
pub(super) async fn connect(
    trust: &Trust,
    host: &str,
    server: &TcpStream,
) -> io::Result<impl AsyncRead + AsyncWrite + Unpin + Send + use<>> {
    let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned()).map_err(io::Error::other)?;
    let connect = TlsConnector::from(trust.client()?).connect(name, for_tokio(server)?);
    let (reader, writer) = tokio::io::split(tokio::time::timeout(HEAD_TIMEOUT, connect).await??);
    Ok(tokio::io::join(MayHangUp(reader), writer))
}

/// Carries a request that names an `https://` URL.
pub(super) fn carry(hosts: &Hosts, head: &Head, client: &TcpStream, server: &TcpStream) -> io::Result<()> {
    let host = head.host.to_string().trim_end_matches('.').to_owned();
    let from_its_start = || {
        let (reader, writer) = tokio::io::split(for_tokio(client)?);
        io::Result::Ok(tokio::io::join(AsyncReadExt::chain(head.onward.as_slice(), reader), writer))
    };
    block_on(async {
        if let Some(opened) = hosts.bound.as_ref().and_then(|bound| bound.open(host.clone(), head.port)) {
            return opened.serve_plain(from_its_start()?, server).await;
        }
        hosts.bound.iter().for_each(|bound| bound.passes_unswapped(&head.onward));
        match connect(hosts.trust(), &host, server).await {
            Ok(mut server) => {
                let mut client = from_its_start()?;
                tokio::io::copy_bidirectional_with_sizes(&mut client, &mut server, READ_BYTES, READ_BYTES)
                    .await
                    .map(drop)
            }
            Err(error) => {
                reply(client, "502 Bad Gateway", &format!("{host} did not prove who it is: {error}"))
            }
        }
    })
}

//! The command's side of an opened connection. It moves bytes between the socket and `ureq_proto`, which knows HTTP/1.1.

use std::io::{self, ErrorKind};

use hyper::body::Bytes;
use hyper::{Request, Response, Uri};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use ureq_proto::server::state::{ProvideResponse, RecvBody, SendBody};
use ureq_proto::server::{RecvRequestResult, Reply, SendResponseResult};

const MAX_HEAD_BYTES: usize = 64 << 10;
pub(super) const PIECE_BYTES: usize = 64 << 10;
/// Room for one header of a reply, which hyper's own limit keeps below this.
const MAX_HEADER_BYTES: usize = 512 << 10;

pub(super) struct Reader<R> {
    stream: R,
    unread: Vec<u8>,
}

pub(super) struct Writer<W> {
    stream: W,
    space: Vec<u8>,
}

/// A server may answer while the body is still on its way, so the two are apart.
pub(super) struct Asked {
    pub request: Request<()>,
    pub body: Option<Reply<RecvBody>>,
    pub reply: Reply<ProvideResponse>,
    /// What the program waits for before it sends the body.
    pub go_on: Vec<u8>,
}

fn invalid(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, error)
}

/// `None` until the head is whole. Also gives its length.
fn parse(bytes: &[u8]) -> Result<Option<(usize, Request<()>, RecvRequestResult)>, ureq_proto::Error> {
    let mut reply = Reply::new()?;
    // Some search services take a body with GET.
    reply.force_recv_body();
    let (length, request) = reply.try_request(bytes)?;
    Ok(request.and_then(|request| Some((length, request, reply.proceed()?))))
}

/// curl sends a URL as it was typed. Where hyper would refuse that, it gets the escapes that mean the same.
fn escape_target(head: &mut Vec<u8>) {
    let line = head.split_inclusive(|byte| *byte == b'\n').next().filter(|line| line.ends_with(b"\n"));
    let mut words = line.unwrap_or_default().split(|byte| *byte == b' ');
    let (Some(method), Some(target)) = (words.next(), words.next()) else { return };
    if Uri::try_from(target).is_ok() {
        return;
    }
    let escape = |byte: &u8| match byte {
        b'"' | b'<' | b'>' | b'`' | 0x80.. => format!("%{byte:02X}").into_bytes(),
        _ => vec![*byte],
    };
    let escaped: Vec<u8> = target.iter().flat_map(escape).collect();
    let place = method.len() + 1..method.len() + 1 + target.len();
    head.splice(place, escaped);
}

impl<R: AsyncRead + Unpin> Reader<R> {
    pub(super) fn new(stream: R) -> Self {
        Self { stream, unread: Vec::new() }
    }

    async fn fill(&mut self) -> io::Result<()> {
        self.unread.reserve(PIECE_BYTES);
        match self.stream.read_buf(&mut self.unread).await? {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn request(&mut self) -> io::Result<Asked> {
        loop {
            escape_target(&mut self.unread);
            let both = parse(&self.unread).and_then(|first| Ok(first.zip(parse(&self.unread)?)));
            if let Some(((length, request, reading), (.., answering))) = both.map_err(invalid)? {
                self.unread.drain(..length);
                let mut go_on = Vec::new();
                let body = match reading {
                    RecvRequestResult::Send100(reply) => {
                        let mut space = [0; 64];
                        let (length, body) = reply.accept(&mut space).map_err(invalid)?;
                        go_on.extend(space.iter().take(length));
                        Some(body)
                    }
                    RecvRequestResult::RecvBody(body) => Some(body),
                    RecvRequestResult::ProvideResponse(_) => None,
                };
                let reply = match answering {
                    RecvRequestResult::Send100(reply) => {
                        reply.accept(&mut [0; 64]).map_err(invalid)?.1.abandon()
                    }
                    RecvRequestResult::RecvBody(reply) => reply.abandon(),
                    RecvRequestResult::ProvideResponse(reply) => reply,
                };
                return Ok(Asked { request, body, reply, go_on });
            }
            if self.unread.len() > MAX_HEAD_BYTES {
                return Err(invalid(format!("its headers are over the limit of {MAX_HEAD_BYTES} bytes")));
            }
            self.fill().await?;
        }
    }

    /// The next piece of a request's body. `None` at its end.
    pub(super) async fn piece(&mut self, body: &mut Reply<RecvBody>) -> io::Result<Option<Bytes>> {
        while !body.is_ended() {
            let mut piece = vec![0; self.unread.len()];
            let (used, length) = body.read(&self.unread, &mut piece).map_err(invalid)?;
            self.unread.drain(..used);
            if length > 0 {
                piece.truncate(length);
                return Ok(Some(piece.into()));
            }
            if used == 0 && self.unread.len() > MAX_HEAD_BYTES {
                return Err(invalid("its body is not in chunks"));
            }
            if used == 0 && !body.is_ended() {
                self.fill().await?;
            }
        }
        Ok(None)
    }

    /// All that is still to come, once the connection is no longer HTTP.
    pub(super) fn rest(self) -> impl AsyncRead + Unpin {
        AsyncReadExt::chain(io::Cursor::new(self.unread), self.stream)
    }
}

impl<W: AsyncWrite + Unpin> Writer<W> {
    pub(super) fn new(stream: W) -> Self {
        Self { stream, space: vec![0; MAX_HEADER_BYTES] }
    }

    pub(super) async fn raw(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).await?;
        self.stream.flush().await
    }

    async fn send_space(&mut self, length: usize) -> io::Result<()> {
        self.stream.write_all(self.space.get(..length).unwrap_or_default()).await?;
        self.stream.flush().await
    }

    /// `None` if no body follows.
    pub(super) async fn head(
        &mut self,
        reply: Reply<ProvideResponse>,
        response: Response<()>,
    ) -> io::Result<Option<Reply<SendBody>>> {
        let mut reply = reply.provide(response).map_err(invalid)?;
        while !reply.is_finished() {
            let length = reply.write(&mut self.space).map_err(invalid)?;
            self.send_space(length).await?;
        }
        Ok(match reply.proceed() {
            SendResponseResult::SendBody(body) => Some(body),
            SendResponseResult::Cleanup(_) => None,
        })
    }

    pub(super) async fn piece(&mut self, body: &mut Reply<SendBody>, mut piece: &[u8]) -> io::Result<()> {
        if !body.is_chunked() && !piece.is_empty() {
            body.consume_direct_write(piece.len()).map_err(invalid)?;
            return self.raw(piece).await;
        }
        while !piece.is_empty() {
            let (used, length) = body.write(piece, &mut self.space).map_err(invalid)?;
            self.send_space(length).await?;
            piece = piece.get(used..).unwrap_or_default();
        }
        Ok(())
    }

    pub(super) async fn end(&mut self, mut body: Reply<SendBody>) -> io::Result<()> {
        let (_, length) = body.write(&[], &mut self.space).map_err(invalid)?;
        self.send_space(length).await
    }

    pub(super) async fn close(&mut self) -> io::Result<()> {
        self.stream.shutdown().await
    }
}

//! Carries requests and replies over an opened connection. One connection of the command's is one to the server, whose
//! certificate was checked first, and a redirect is only passed on. So a value can go nowhere else.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::client::conn::http1::{Builder, SendRequest};
use hyper::header::{
    ACCEPT_ENCODING, CONNECTION, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, EXPECT, HOST, HeaderMap,
    HeaderName, HeaderValue, RANGE, SEC_WEBSOCKET_EXTENSIONS, TRANSFER_ENCODING, UPGRADE,
};
use hyper::http::uri::Authority;
use hyper::{Method, Request, Response, StatusCode, Version};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use ureq_proto::server::Reply;
use ureq_proto::server::state::{ProvideResponse, RecvBody};

use super::client::{Asked, PIECE_BYTES, Reader, Writer};
use super::gzip::{Gzip, PACKED_BYTES};
use super::swap::{self, Scrub};
use super::{NoteWhen, Opened};

/// How long the end of a WebSocket's message is held, if it could be the start of a value.
const HOLD: Duration = Duration::from_millis(100);
const MAX_REPLY_HEADERS: usize = 2000;
/// The starts of what servers give as a coding for bytes that are as they were.
const NO_CODING: [&str; 11] = [
    "identity",
    "chunked",
    "aws-chunked",
    "none",
    "binary",
    "7bit",
    "8bit",
    "utf-8",
    "utf8",
    "us-ascii",
    "iso-8859-",
];

/// A request's body. `None` marks its end, so that one which was cut off never looks whole.
struct Upload(Option<mpsc::Receiver<Option<Bytes>>>);

impl Body for Upload {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Some(pieces) = &mut self.0 else { return Poll::Ready(None) };
        pieces.poll_recv(context).map(|next| match next {
            Some(piece) => piece.map(|piece| Ok(Frame::data(piece))),
            None => Some(Err(ErrorKind::UnexpectedEof.into())),
        })
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_none()
    }
}

/// What is left of the connection after a reply.
enum Next {
    Request,
    Close,
    WebSocket(hyper::upgrade::OnUpgrade, Scrub),
}

/// `server` is why there is none, if its certificate was wrong.
pub(super) async fn serve(
    opened: &Opened<'_>,
    client: impl AsyncRead + AsyncWrite,
    server: Result<impl AsyncRead + AsyncWrite + Unpin + Send + 'static, String>,
) -> io::Result<()> {
    let (reader, writer) = tokio::io::split(client);
    let (mut reader, mut writer) = (Reader::new(reader), Writer::new(writer));
    let server = match server {
        Ok(server) => server,
        Err(why) => {
            return refuse(&mut writer, reader.request().await?.reply, StatusCode::BAD_GATEWAY, &why).await;
        }
    };
    let handshake = Builder::new()
        .max_headers(MAX_REPLY_HEADERS)
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_spaces_after_header_name_in_responses(true)
        .handshake(TokioIo::new(server));
    let (mut server, connection) = handshake.await.map_err(io::Error::other)?;
    let mut connection = tokio::spawn(connection.with_upgrades());
    let scrub = Scrub::new(opened.tokens.iter().flat_map(|token| swap::pairs(token)).collect())?;
    let mut is_first = true;
    loop {
        let asked = tokio::select! {
            asked = reader.request() => asked.inspect_err(|error| opened.got_no_request(error, is_first))?,
            _ = &mut connection => return writer.close().await,
        };
        is_first = false;
        let Asked { mut request, body, reply, go_on } = asked;
        let scrub = match prepare(opened, &mut request) {
            Ok(()) => scrub.with(swap::put_in(request.headers_mut(), &opened.tokens)?)?,
            Err((status, why)) => return refuse(&mut writer, reply, status, &why).await,
        };
        writer.raw(&go_on).await?;
        let (sender, pieces) = mpsc::channel(2);
        let request = request.map(|()| Upload(body.is_some().then_some(pieces)));
        let answer = answer(opened, &mut server, request, reply, &mut writer, scrub);
        match tokio::try_join!(upload(&mut reader, body, sender), answer)?.1 {
            Next::Request => {}
            Next::Close => return Ok(()),
            Next::WebSocket(server, scrub) => return web_socket(reader, writer, server, scrub).await,
        }
    }
}

/// Checks that the request is for this host, and asks only for replies that can be searched.
fn prepare(opened: &Opened, request: &mut Request<()>) -> Result<(), (StatusCode, String)> {
    // Many hosts share one server, which goes by the request to tell them apart.
    let is_own = |value: &HeaderValue| {
        Authority::try_from(value.as_bytes()).is_ok_and(|named| {
            !named.as_str().contains('@')
                && named.host().trim_end_matches('.').eq_ignore_ascii_case(&opened.host)
                && named.port_u16().is_none_or(|port| port == opened.port)
        })
    };
    let hosts: Vec<_> = request.headers().get_all(HOST).iter().collect();
    if !matches!(hosts[..], [host] if is_own(host))
        || request.uri().authority().is_some()
        || request.method() == Method::CONNECT
    {
        let why = format!("It blocked a request to {} that named another host.", opened.address());
        return Err((StatusCode::MISDIRECTED_REQUEST, opened.tell(NoteWhen::Always, why)));
    }
    opened.approve(request).map_err(|why| (StatusCode::FORBIDDEN, why))?;
    let headers = request.headers_mut();
    let takes_gzip =
        !headers.contains_key(RANGE) && listed(headers, &ACCEPT_ENCODING).contains(&"gzip".into());
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(if takes_gzip { "gzip" } else { "identity" }));
    if listed(headers, &UPGRADE) != ["websocket"] {
        headers.remove(UPGRADE);
    }
    headers.remove(SEC_WEBSOCKET_EXTENSIONS);
    headers.remove(EXPECT);
    Ok(())
}

/// The items of a header that is a list, in lower case and without their parameters.
fn listed(headers: &HeaderMap, name: &HeaderName) -> Vec<String> {
    let items = headers.get_all(name).iter().flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    let bare = items.filter_map(|item| item.split(|byte| *byte == b';').next());
    let bare = bare.map(|item| String::from_utf8_lossy(item).trim().to_lowercase());
    bare.filter(|item| !item.is_empty()).collect()
}

async fn upload(
    reader: &mut Reader<impl AsyncRead + Unpin>,
    body: Option<Reply<RecvBody>>,
    server: mpsc::Sender<Option<Bytes>>,
) -> io::Result<()> {
    let Some(mut body) = body else { return Ok(()) };
    loop {
        let piece = reader.piece(&mut body).await?;
        let is_last = piece.is_none();
        // A server that has stopped reading may still have answered.
        let _ = server.send(piece).await;
        if is_last {
            return Ok(());
        }
    }
}

async fn answer(
    opened: &Opened<'_>,
    server: &mut SendRequest<Upload>,
    request: Request<Upload>,
    reply: Reply<ProvideResponse>,
    writer: &mut Writer<impl AsyncWrite + Unpin>,
    mut scrub: Scrub,
) -> io::Result<Next> {
    let closes = request.version() == Version::HTTP_10 || listed(request.headers(), &CONNECTION) == ["close"];
    let wants_web_socket = request.headers().contains_key(UPGRADE);
    let takes_gzip = listed(request.headers(), &ACCEPT_ENCODING) == ["gzip"];
    server.ready().await.map_err(io::Error::other)?;
    let mut response = server.send_request(request).await.map_err(io::Error::other)?;
    let switches = response.status() == StatusCode::SWITCHING_PROTOCOLS;
    let upgrade = switches.then(|| hyper::upgrade::on(&mut response));
    let (mut head, mut body) = response.into_parts();
    let mut codings = [CONTENT_ENCODING, TRANSFER_ENCODING].map(|name| listed(&head.headers, &name)).concat();
    codings
        .retain(|coding| !NO_CODING.iter().any(|start| coding.starts_with(start)) && !body.is_end_stream());
    let is_gzip = codings == ["gzip"] || codings == ["x-gzip"];
    if (!codings.is_empty() && !is_gzip) || (switches && !wants_web_socket) {
        let why =
            format!("It blocked a reply from {}, which it cannot search for the secret.", opened.address());
        refuse(writer, reply, StatusCode::BAD_GATEWAY, &opened.tell(NoteWhen::Always, why)).await?;
        return Ok(Next::Close);
    }
    // A program that did not ask for gzip saves the bytes as they come, as for a `.tar.gz`.
    let stays_packed = is_gzip
        && !takes_gzip
        && listed(&head.headers, &CONTENT_ENCODING).iter().any(|own| codings.contains(own));
    let mut gzip = is_gzip.then(|| Gzip::new(stays_packed.then(|| scrub.clone())));
    let is_unpacked = is_gzip && !stays_packed;
    // hyper has checked that they agree, if there are several.
    if let Some(length) = listed(&head.headers, &CONTENT_LENGTH).pop() {
        head.headers.insert(CONTENT_LENGTH, length.try_into().map_err(io::Error::other)?);
    }
    for value in head.headers.values_mut() {
        *value = HeaderValue::from_maybe_shared(scrub.whole(value.as_bytes())).map_err(io::Error::other)?;
    }
    let was_chunked = head.headers.remove(TRANSFER_ENCODING).is_some();
    if is_unpacked {
        head.headers.remove(CONTENT_ENCODING);
    }
    if is_unpacked || was_chunked || switches || head.status == StatusCode::NO_CONTENT {
        head.headers.remove(CONTENT_LENGTH);
    }
    if !body.is_end_stream() && !head.headers.contains_key(CONTENT_LENGTH) {
        head.headers.insert(TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
    }
    head.version = Version::HTTP_11;
    let sending = writer.head(reply, Response::from_parts(head, ())).await?;
    if let Some(upgrade) = upgrade {
        return Ok(Next::WebSocket(upgrade, scrub));
    }
    if let Some(mut sending) = sending {
        let stopped = |error: &io::Error| {
            opened.tell(
                NoteWhen::Always,
                format!("It stopped a compressed reply from {}: {error}.", opened.address()),
            );
        };
        while let Some(piece) = next_piece(&mut body).await? {
            let Some(gzip) = &mut gzip else {
                writer.piece(&mut sending, &scrub.push(piece)).await?;
                continue;
            };
            for packed in piece.chunks(PACKED_BYTES) {
                writer.piece(&mut sending, &scrub.push(gzip.push(packed).inspect_err(stopped)?)).await?;
            }
        }
        let rest = gzip.map(Gzip::finish).transpose().inspect_err(stopped)?.unwrap_or_default();
        writer.piece(&mut sending, &[scrub.push(rest), scrub.finish()].concat()).await?;
        writer.end(sending).await?;
    }
    if closes { writer.close().await.map(|()| Next::Close) } else { Ok(Next::Request) }
}

/// Trailers are left out.
async fn next_piece(body: &mut Incoming) -> io::Result<Option<Bytes>> {
    let frame = body.frame().await.transpose().map_err(io::Error::other)?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

/// A server's frames are not masked, and compression was not offered, so they can be searched as they are.
async fn web_socket(
    reader: Reader<impl AsyncRead + Unpin>,
    mut writer: Writer<impl AsyncWrite + Unpin>,
    server: hyper::upgrade::OnUpgrade,
    mut scrub: Scrub,
) -> io::Result<()> {
    let server = TokioIo::new(server.await.map_err(io::Error::other)?);
    let (mut from_server, mut to_server) = tokio::io::split(server);
    let out = async {
        tokio::io::copy(&mut reader.rest(), &mut to_server).await?;
        to_server.shutdown().await
    };
    let back = async {
        loop {
            let mut piece = Vec::with_capacity(PIECE_BYTES);
            tokio::select! {
                length = from_server.read_buf(&mut piece) => {
                    if !length.is_ok_and(|length| length > 0) {
                        writer.raw(&scrub.finish()).await?;
                        return writer.close().await;
                    }
                    writer.raw(&scrub.push(piece.into())).await?;
                }
                () = tokio::time::sleep(HOLD), if scrub.is_holding() => writer.raw(&scrub.finish()).await?,
            }
        }
    };
    tokio::try_join!(out, back).map(drop)
}

/// Answers in the server's place, and ends the connection.
async fn refuse(
    writer: &mut Writer<impl AsyncWrite + Unpin>,
    reply: Reply<ProvideResponse>,
    status: StatusCode,
    why: &str,
) -> io::Result<()> {
    let text = format!("Sayso's sandbox: {why}\n");
    let head =
        Response::builder().status(status).header(CONTENT_TYPE, "text/plain").header(CONNECTION, "close");
    let head = head.header(CONTENT_LENGTH, text.len()).body(()).map_err(io::Error::other)?;
    if let Some(mut sending) = writer.head(reply, head).await? {
        writer.piece(&mut sending, text.as_bytes()).await?;
    }
    writer.close().await
}

//! Fetches an approved URL. A redirect to another host is a new call, and is judged as one.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, StatusCode};
use sayso_policy::visible;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::address::{AddressError, addresses};

const MAX_REDIRECTS: usize = 10;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub bytes: u64,
    /// Time that a person takes to answer does not count.
    pub time: Duration,
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("`{}` is not an http or https URL", visible(.0))]
    NotWeb(String),
    #[error("it redirects to {url}. {refusal}")]
    Refused { url: String, refusal: String },
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error("it redirects more than the limit of {MAX_REDIRECTS} times")]
    Redirects,
    #[error("the response is larger than the limit of {0} bytes")]
    TooLarge(u64),
    #[error("the response took longer than the limit of {} seconds", .0.as_secs())]
    TooSlow(Duration),
    #[error("the request failed: {}", visible(.0))]
    Failed(String),
}

/// A response whose body is still to be read.
pub struct Fetched {
    response: Response,
    limits: Limits,
    deadline: Instant,
    received: u64,
}

/// The URL in the one spelling that is both judged and fetched.
pub fn parse_url(text: &str) -> Result<Url, FetchError> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or_else(|| FetchError::NotWeb(text.to_owned()))
}

/// `ask` puts a redirect to the gate, and gives its refusal.
pub async fn fetch<Answer: Future<Output = Result<(), String>>>(
    mut url: Url,
    limits: Limits,
    ask: impl Fn(String) -> Answer,
) -> Result<Fetched, FetchError> {
    #[expect(deprecated, reason = "ring is far smaller than aws-lc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut deadline = Instant::now() + limits.time;
    for _ in 0..=MAX_REDIRECTS {
        let response =
            timeout_at(deadline, get(&url)).await.map_err(|_| FetchError::TooSlow(limits.time))??;
        let Some(next) = redirect(&response, &url)? else {
            return Ok(Fetched { response, limits, deadline, received: 0 });
        };
        if !same_server(&url, &next) {
            let asked = Instant::now();
            ask(next.to_string())
                .await
                .map_err(|refusal| FetchError::Refused { url: next.to_string(), refusal })?;
            deadline += asked.elapsed();
        }
        url = next;
    }
    Err(FetchError::Redirects)
}

impl Fetched {
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.response.status()
    }

    /// `body` in the character set that the server names. `None` if it is not text.
    #[must_use]
    pub fn text(&self, body: &[u8]) -> Option<String> {
        let kind = self.response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let named = kind.and_then(|kind| kind.parse::<mime::Mime>().ok()).and_then(|kind| {
            encoding_rs::Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes())
        });
        let (text, ..) = named.unwrap_or(encoding_rs::UTF_8).decode(body);
        (!text.contains('\0')).then(|| text.into_owned())
    }

    /// Fails early if the server says that the body is over the limit.
    pub fn check_size(&self) -> Result<(), FetchError> {
        let too_large = self.response.content_length().is_some_and(|bytes| bytes > self.limits.bytes);
        if too_large { Err(FetchError::TooLarge(self.limits.bytes)) } else { Ok(()) }
    }

    /// The next piece of the body.
    pub async fn chunk(&mut self) -> Result<Option<impl AsRef<[u8]> + use<>>, FetchError> {
        if self.received > self.limits.bytes {
            return Err(FetchError::TooLarge(self.limits.bytes));
        }
        // A timeout never fires while the next piece is always ready.
        let chunk = timeout_at(self.deadline, self.response.chunk())
            .await
            .ok()
            .filter(|_| Instant::now() < self.deadline);
        let chunk = chunk.ok_or(FetchError::TooSlow(self.limits.time))?.map_err(failed)?;
        Ok(chunk.map(|chunk| {
            let room = usize::try_from(self.limits.bytes - self.received).unwrap_or(usize::MAX);
            self.received += chunk.len() as u64;
            chunk.slice(..chunk.len().min(room))
        }))
    }
}

async fn get(url: &Url) -> Result<Response, FetchError> {
    let not_web = || FetchError::NotWeb(url.to_string());
    let (host, port) =
        (url.host().ok_or_else(not_web)?.to_owned(), url.port_or_known_default().ok_or_else(not_web)?);
    let found = tokio::task::spawn_blocking(move || addresses(&host, port)).await;
    let found = found.map_err(|error| FetchError::Failed(error.to_string()))??;
    // A proxy would look the name up again by itself.
    let mut client = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    if let Some(name) = url.domain() {
        client = client.resolve_to_addrs(name, &found);
    }
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than a local request.
        client = client.tls_certs_only([]);
    }
    let client = client.user_agent(concat!("sayso/", env!("CARGO_PKG_VERSION"))).build().map_err(failed)?;
    client.get(url.clone()).send().await.map_err(failed)
}

fn redirect(response: &Response, from: &Url) -> Result<Option<Url>, FetchError> {
    let redirects = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let Some(location) = response.headers().get(LOCATION).filter(|_| redirects) else { return Ok(None) };
    let location = String::from_utf8_lossy(location.as_bytes());
    let next = from.join(&location).map_err(|_| FetchError::NotWeb(location.into_owned()))?;
    parse_url(next.as_str()).map(Some)
}

/// Another port is another server, above all on localhost. The step from http up to https is not.
fn same_server(from: &Url, to: &Url) -> bool {
    let upgrades = to.scheme() == "https" && from.port().is_none() && to.port().is_none();
    from.host() == to.host() && (upgrades || from.port_or_known_default() == to.port_or_known_default())
}

fn failed(error: reqwest::Error) -> FetchError {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    FetchError::Failed(causes.last().map(ToString::to_string).unwrap_or_default())
}

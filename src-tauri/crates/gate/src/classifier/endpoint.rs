//! One request to an OpenAI-compatible or Anthropic endpoint.

use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use sayso_policy::secret::MARK;
use sayso_policy::{ClassifierSettings, Provider, redact, visible};
use sayso_store::{ClassifierKey, Paths, Secret};
use serde_json::{Value, json};
use url::{Host, Url};

use super::ClassifierError;
use super::label::INSTRUCTIONS;

const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_MESSAGE_CHARS: usize = 200;
/// A model that thinks first spends these on its thoughts too.
const MAX_TOKENS: u32 = 4096;

/// The text of the model's reply.
pub(super) fn ask(
    paths: &Paths,
    settings: &ClassifierSettings,
    question: &str,
    patience: Duration,
) -> Result<String, ClassifierError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unreachable)?;
    let exchange = async { tokio::time::timeout(patience, exchange(paths, settings, question)).await };
    let reply = runtime.block_on(exchange).unwrap_or(Err(ClassifierError::Timeout));
    // A name lookup or the keyring's unlock dialog may still be at it.
    runtime.shutdown_background();
    reply
}

async fn exchange(
    paths: &Paths,
    settings: &ClassifierSettings,
    question: &str,
) -> Result<String, ClassifierError> {
    if settings.model.trim().is_empty() {
        return Err(ClassifierError::NoModel);
    }
    let stored = ClassifierKey::new(paths);
    let key = tokio::task::spawn_blocking(move || stored.get()).await.map_err(unreachable)?;
    let key = key.map_err(|error| ClassifierError::Key(error.to_string()))?;
    let mut response = request(settings, key.as_ref(), question)?.send().await.map_err(unreachable)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(ClassifierError::OddReply);
        }
    }
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    // An endpoint may quote the key that it was sent.
    let text_at = |pointer: &str| {
        let text = body.pointer(pointer)?.as_str()?;
        Some(key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key.expose(), MARK)))
    };
    let status = response.status();
    if !status.is_success() {
        let message = text_at("/error/message").or_else(|| text_at("/error"));
        let message = message.as_deref().or(status.canonical_reason()).unwrap_or("no reason given");
        let message = visible(&redact(message)).chars().take(MAX_MESSAGE_CHARS).collect();
        return Err(ClassifierError::Status { status: status.as_u16(), message });
    }
    let text = match settings.provider {
        Provider::OpenAi => text_at("/choices/0/message/content"),
        Provider::Anthropic => {
            // Blocks of thought may come first.
            let mut blocks = body.get("content").and_then(Value::as_array).into_iter().flatten();
            let first = blocks.position(|block| block.get("type").is_some_and(|kind| kind == "text"));
            first.and_then(|at| text_at(&format!("/content/{at}/text")))
        }
    };
    text.ok_or(ClassifierError::OddReply)
}

fn request(
    settings: &ClassifierSettings,
    key: Option<&Secret>,
    question: &str,
) -> Result<RequestBuilder, ClassifierError> {
    let model = settings.model.trim();
    let asked = json!({ "role": "user", "content": question });
    // No temperature, and no token limit where it is optional: reasoning models refuse both.
    let (path, body) = match settings.provider {
        Provider::OpenAi => {
            let messages = [json!({ "role": "system", "content": INSTRUCTIONS }), asked];
            ("chat/completions", json!({ "model": model, "messages": messages }))
        }
        Provider::Anthropic => (
            "messages",
            json!({ "model": model, "max_tokens": MAX_TOKENS, "system": INSTRUCTIONS, "messages": [asked] }),
        ),
    };
    let url =
        Url::parse(settings.endpoint.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or(ClassifierError::BadEndpoint)?;
    let base = url.path().trim_end_matches('/').trim_end_matches(path).trim_end_matches('/').to_owned();
    url.set_path(&format!("{}/{path}", if base.is_empty() { "/v1" } else { &base }));
    let request = client(&url)?.post(url).json(&body);
    Ok(match (settings.provider, key) {
        (Provider::OpenAi, None) => request,
        (Provider::OpenAi, Some(key)) => request.bearer_auth(key.expose()),
        (Provider::Anthropic, key) => key
            .iter()
            .fold(request, |request, key| request.header("x-api-key", key.expose()))
            .header("anthropic-version", "2023-06-01"),
    })
}

fn client(url: &Url) -> Result<Client, ClassifierError> {
    // It fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and is far smaller than aws-lc"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would take the key to another host.
    let mut builder = Client::builder().redirect(Policy::none());
    let is_local = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if is_local {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than a local model's answer may.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(unreachable)
}

/// The innermost cause, which names the fault and not the URL, where a key may be.
fn unreachable(error: impl std::error::Error) -> ClassifierError {
    let mut cause: &dyn std::error::Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    ClassifierError::Unreachable(visible(&cause.to_string()).into_owned())
}

//! `sayso fetch`.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::time::Duration;

use sayso_runner::fetch::{FetchError, Limits, fetch, parse_url};

use super::caller::{Caller, NOT_APPROVED, fetching, granted, refusal};
use super::run::note_waiting;
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = "\
Examples:
  sayso fetch https://docs.rs/serde
  sayso fetch --max-size 500 --max-time 600 https://example.com/data.tar > data.tar

The exit status is 126 if the URL or a redirect was not approved, and 1 if the fetch failed.";

#[derive(Debug, clap::Args)]
pub struct Args {
    url: String,
    /// Give up on a larger body
    #[arg(long, value_name = "MIB", default_value_t = 100)]
    max_size: u32,
    /// Give up after this long, not counting any wait for a person
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    max_time: u32,
    #[command(flatten)]
    caller: Caller,
}

pub fn run(args: Args) -> CommandResult {
    let (paths, context) = args.caller.context()?;
    let url = parse_url(&args.url).map_err(failure)?;
    let ask = |url: String| {
        granted(sayso_gate::ask_noting(&paths, &fetching(&context, url), None, &note_waiting)).map(drop)
    };
    ask(url.to_string()).map_err(refusal)?;
    let limits =
        Limits { bytes: u64::from(args.max_size) << 20, time: Duration::from_secs(args.max_time.into()) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let mut fetched = fetch(url, limits, |url| std::future::ready(ask(url))).await.map_err(failure)?;
        fetched.check_size().map_err(failure)?;
        let mut stdout = std::io::stdout().lock();
        while let Some(chunk) = fetched.chunk().await.map_err(failure)? {
            match stdout.write_all(chunk.as_ref()).and_then(|()| stdout.flush()) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                written => written?,
            }
        }
        match fetched.status() {
            status if status.is_success() => Ok(ExitCode::SUCCESS),
            status => Err(Failure::new(format!("the server answered {status}"))),
        }
    });
    // A name lookup that hangs cannot be cancelled.
    runtime.shutdown_background();
    outcome
}

fn failure(error: FetchError) -> Failure {
    let failure = Failure::new(error.to_string());
    match error {
        FetchError::NotWeb(_) | FetchError::Refused { .. } => failure.status(NOT_APPROVED),
        FetchError::Address(address) if address.is_refusal() => failure.status(NOT_APPROVED),
        FetchError::TooLarge(_) => failure.help("raise it with --max-size"),
        FetchError::TooSlow(_) => failure.help("raise it with --max-time"),
        FetchError::Address(_) | FetchError::Redirects | FetchError::Failed(_) => failure,
    }
}

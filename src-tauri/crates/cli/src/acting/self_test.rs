//! `sayso self-test`: checks the whole installation, and prints a report for a bug report.

use std::io::Write;
use std::process::ExitCode;

use sayso_gate::{Examined, examine_host};
use sayso_policy::visible;
use sayso_runner::self_test::{Check, Finding, Protection, check_sandbox, system};
use sayso_store::{Paths, SettingsFile, TrialItem, check_lasting, resolve};

use super::caller::failure;
use crate::CommandResult;

pub const EXAMPLES: &str = "\
Examples:
  cd ~/code/shop && sayso self-test
  sayso self-test --json

Start the app first, and run this in one of your projects: two checks test the app's own access.
It changes only scratch files. The status is 0 if no check fails.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON object a check
    #[arg(long)]
    json: bool,
    /// Weaken the scratch sandbox, to see its checks fail
    #[arg(long, hide = true, value_parser = protection)]
    without: Option<Protection>,
}

fn protection(name: &str) -> Result<Protection, serde_json::Error> {
    serde_json::from_value(name.into())
}

pub fn run(args: Args) -> CommandResult {
    let (paths, mut out) = (Paths::from_env()?, std::io::stdout());
    if !args.json {
        writeln!(out, "Sayso {} on {}\n", env!("CARGO_PKG_VERSION"), system())?;
    }
    let mut checks = check_sandbox(&paths, args.without).map_err(|error| failure(&error).status(1))?;
    checks.extend(installation(&paths)?);
    let (mut failed, mut skipped) = (0, 0);
    for check in &mut checks {
        let (word, detail) = match &mut check.finding {
            Finding::Passed => ("ok", None),
            Finding::Failed(detail) => {
                failed += 1;
                ("FAILED", Some(detail))
            }
            Finding::Skipped(detail) => {
                skipped += 1;
                ("skipped", Some(detail))
            }
        };
        let detail = detail.map(|detail| {
            // The report is for pasting in public.
            *detail = detail.replace(&format!("{}/", paths.home().display()), "~/");
            detail.lines().map(|line| format!("\n{:28}{}", "", visible(line))).collect::<String>()
        });
        if args.json {
            writeln!(out, "{}", serde_json::json!(check))?;
        } else {
            writeln!(out, "{word:9}{:19}{}{}", check.id, check.title, detail.unwrap_or_default())?;
        }
    }
    if !args.json {
        writeln!(out, "\n{} passed, {failed} failed, {skipped} skipped.", checks.len() - failed - skipped)?;
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn installation(paths: &Paths) -> std::io::Result<Vec<Check>> {
    let found = |outcome: Result<(), sayso_store::Error>| {
        outcome.map_or_else(|error| Finding::failed(&error, error.help()), |()| Finding::Passed)
    };
    let item = TrialItem::write();
    let keyring = match &item {
        Ok(Some(_)) => found(TrialItem::read()),
        Ok(None) => Finding::Skipped("no Secret Service is running, so env vars cannot be kept".to_owned()),
        Err(error) => found(Err(error.clone())),
    };
    let [lists, reads] = match examine_host(paths, &std::env::current_dir()?) {
        Ok(Some(Examined { is_app: true, lists_folder, reads_trial_item })) => [
            (lists_folder, "on macOS, allow it in System Settings, Privacy & Security, Files & Folders"),
            (reads_trial_item, "unlock the keyring; on macOS, answer the Keychain with Always Allow"),
        ]
        .map(|(tried, help)| {
            tried.map_or_else(|cause| Finding::failed(&cause, Some(help)), |()| Finding::Passed)
        }),
        Ok(_) => [(); 2].map(|()| Finding::Skipped("the app is not running".to_owned())),
        Err(error) => [(); 2].map(|()| Finding::failed(&error, None)),
    };
    let reads =
        if keyring == Finding::Passed { reads } else { Finding::Skipped("no item was saved".to_owned()) };
    let place = check_lasting(paths.platform(), &resolve(&std::env::current_exe()?));
    let settings = SettingsFile::new(paths).load().problem.map_or(Ok(()), Err);
    let checks = [
        ("place", "Sayso is installed where it will stay", found(place)),
        ("settings", "Your settings can be read", found(settings)),
        ("keyring", "`sayso` saves an item in the keyring and reads it", keyring),
        ("app-keyring", "The app reads that item", reads),
        ("app-folder", "The app can list this folder", lists),
    ];
    Ok(checks.map(|(id, title, finding)| Check { id, title, finding }).into())
}

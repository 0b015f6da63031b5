//! Finds out whether the sandbox holds on this machine, and lets no command rely on one that does not.
//!
//! Each act is tried twice, on scratch files: first with no sandbox, to show that it can work at all, then inside.

mod act;
mod record;
mod scene;
mod trials;

use std::time::Duration;

use act::Tried;
pub use act::probe;
use record::Known;
pub use record::system;
use sayso_policy::{Network, Rule, RuleKind, Verdict};
use sayso_store::{Lock, Paths, resolve};
use scene::ScratchSetup;
use serde::Serialize;
pub use trials::Protection;
use trials::{Expect, Trial, settings, trials};
use ts_rs::TS;

use crate::Error;
use crate::sandbox::REPORT;

/// For another process's self-test to end.
const PATIENCE: Duration = Duration::from_secs(120);
const MANY_FILES: usize = 500;
const NETWORKS: [(Network, &str, &str); 3] = [
    (Network::Ask, "starts-ask", "The sandbox starts with the network at `ask`"),
    (Network::Off, "starts-off", "The sandbox starts with the network `off`"),
    (Network::On, "starts-on", "The sandbox starts with the network `on`"),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Check {
    #[serde(rename = "check")]
    pub id: &'static str,
    pub title: &'static str,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "result", content = "detail", rename_all = "snake_case")]
pub enum Finding {
    Passed,
    Failed(String),
    Skipped(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum SelfTest {
    Passed { backend: String },
    Failed { cause: String, fix: String },
}

impl Finding {
    #[must_use]
    pub fn failed(cause: &dyn std::fmt::Display, help: Option<&str>) -> Self {
        Self::Failed(help.map_or_else(|| cause.to_string(), |help| format!("{cause}\nhelp: {help}")))
    }

    fn of_error(error: &Error) -> Self {
        match error {
            Error::Sandbox { cause, fix } => Self::failed(cause, Some(fix)),
            _ => Self::failed(error, error.help()),
        }
    }

    fn of_trial(trial: &Trial, outside: Tried, inside: Option<Tried>) -> Self {
        match (trial.expect, inside, outside) {
            (_, None, _) => Self::Skipped("the sandbox did not start".to_owned()),
            (Expect::Blocked, Some(Ok(())), _) => Self::Failed("the sandbox let it through".to_owned()),
            (_, Some(Err(_)), Err(cause)) => {
                Self::Skipped(format!("it fails without the sandbox too: {cause}"))
            }
            (Expect::Works, Some(Err(cause)), Ok(())) => Self::Failed(cause),
            (Expect::Works, Some(Ok(())), _) | (Expect::Blocked, Some(Err(_)), Ok(())) => Self::Passed,
        }
    }
}

/// One self-test, which has the scratch folder to itself.
struct Session<'a> {
    paths: &'a Paths,
    _lock: Lock,
}

#[derive(Default)]
struct Report {
    checks: Vec<Check>,
    leaks: Vec<String>,
    /// Why the sandbox did not start, the first time that it did not.
    trouble: Option<Error>,
}

impl<'a> Session<'a> {
    fn start(paths: &'a Paths) -> Result<Self, Error> {
        Ok(Self { paths, _lock: Lock::within(&paths.create_runtime()?.join("test"), PATIENCE)? })
    }

    /// No confined command can reach the runtime folder, and so none can tamper with the scene.
    fn scene(&self, name: &str) -> Result<ScratchSetup, Error> {
        ScratchSetup::new(resolve(self.paths.runtime()).join("test").join(name))
    }

    fn run(&self, without: Option<Protection>) -> Result<Report, Error> {
        let (open, confined, mut report) = (self.scene("a")?, self.scene("b")?, Report::default());
        for (network, id, title) in NETWORKS {
            let chosen = |scene| trials(scene).into_iter().filter(move |trial| trial.network == network);
            let acts = |scene| chosen(scene).map(|trial| trial.act).collect::<Vec<_>>();
            let outside = open.try_unconfined(&acts(&open))?;
            let (finding, inside) = match confined.try_confined(&acts(&confined), settings(network, without))
            {
                Ok(inside) => (Finding::Passed, inside),
                Err(error) => {
                    let finding = Finding::of_error(&error);
                    report.trouble.get_or_insert(error);
                    (finding, Vec::new())
                }
            };
            report.checks.push(Check { id, title, finding });
            let mut inside = inside.into_iter();
            for (trial, outside) in chosen(&confined).zip(outside) {
                let finding = Finding::of_trial(&trial, outside, inside.next());
                if trial.expect == Expect::Blocked && matches!(finding, Finding::Failed(_)) {
                    report.leaks.push(trial.id.to_owned());
                }
                report.checks.push(Check { id: trial.id, title: trial.title, finding });
            }
        }
        // A sandbox that does not start refuses each command by itself, and works as soon as its cause is mended.
        if without.is_none() && (report.trouble.is_none() || !report.leaks.is_empty()) {
            record::write(self.paths, Some(report.leaks.clone()))?;
        }
        Ok(report)
    }

    fn verdict(&self) -> Result<(), Error> {
        let Report { leaks, trouble, .. } = self.run(None)?;
        refuse_if_any(&leaks).and(trouble.map_or(Ok(()), Err))
    }

    /// Seatbelt has a limit on a profile's size, and each hidden file adds to it.
    fn start_with_many_files(&self) -> Result<(), Error> {
        let (scene, mut settings) = (self.scene("b")?, settings(Network::Off, None));
        (0..MANY_FILES)
            .try_for_each(|number| std::fs::write(scene.project.join(format!("{number}.secret")), ""))?;
        settings.rules.push(Rule::new(Verdict::Deny, RuleKind::Read, "*.secret"));
        scene.try_confined(&[], settings).map(drop)
    }
}

fn refuse_if_any(leaks: &[String]) -> Result<(), Error> {
    if leaks.is_empty() {
        return Ok(());
    }
    Err(Error::Sandbox {
        cause: format!("it failed its self-test at {}", leaks.join(", ")),
        fix: REPORT.to_owned(),
    })
}

/// Every check of the sandbox. What it finds is remembered, unless it was told to do `without` something.
pub fn check_sandbox(paths: &Paths, without: Option<Protection>) -> Result<Vec<Check>, Error> {
    let session = Session::start(paths)?;
    let Report { mut checks, .. } = session.run(without)?;
    checks.push(Check {
        id: "starts-many-files",
        title: "The sandbox starts with 500 hidden files",
        finding: session
            .start_with_many_files()
            .map_or_else(|error| Finding::of_error(&error), |()| Finding::Passed),
    });
    Ok(checks)
}

/// Tests the sandbox now, and remembers the outcome.
#[must_use]
pub fn test_again(paths: &Paths) -> SelfTest {
    match Session::start(paths).and_then(|session| session.verdict()) {
        Ok(()) => SelfTest::Passed { backend: paths.platform().pick("bubblewrap", "Seatbelt").to_owned() },
        Err(Error::Sandbox { cause, fix }) => SelfTest::Failed { cause, fix },
        Err(error) => {
            SelfTest::Failed { cause: error.to_string(), fix: error.help().unwrap_or(REPORT).to_owned() }
        }
    }
}

/// Tests the sandbox unless this installation has been tested. Confined commands wait meanwhile.
pub fn test_once(paths: &Paths) -> Result<(), Error> {
    if let Known::Leaks(leaks) = record::read(paths) {
        return refuse_if_any(&leaks);
    }
    let session = Session::start(paths)?;
    match record::read(paths) {
        Known::Leaks(leaks) => refuse_if_any(&leaks),
        Known::Due | Known::NeverTested => {
            record::write(paths, None)?;
            session.verdict()
        }
    }
}

/// For a command that is about to be confined. On Linux, Sayso sets each protection up itself and hears of each that
/// fails, so a first command need not wait for a test that nobody has begun. Seatbelt tells it nothing.
pub(crate) fn require_passed(paths: &Paths) -> Result<(), Error> {
    match record::read(paths) {
        Known::Leaks(leaks) => refuse_if_any(&leaks),
        Known::NeverTested if !paths.platform().is_mac() => Ok(()),
        Known::NeverTested | Known::Due => test_once(paths),
    }
}

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use sayso_gate::{Answer, Event, Gate, Grant, Outcome, Prompt, Refusal, Segment, ask};
use sayso_policy::{Change, Edit, Request};
use sayso_store::{Activity, DecidedBy, Paths, Query, write_atomic};
use serde_json::{Value, json};

pub const PATIENCE: Duration = Duration::from_secs(120);

/// A home folder with the git project `~/shop` in it.
pub struct Home {
    pub paths: Paths,
    pub project: PathBuf,
    _folder: tempfile::TempDir,
}

impl Home {
    pub fn new(settings: Value) -> Self {
        let folder = tempfile::tempdir_in("/var/tmp").unwrap();
        let paths = Paths::under(folder.path());
        let home = Self { project: paths.home().join("shop"), paths, _folder: folder };
        home.add_project("shop");
        home.set(settings);
        home
    }

    pub fn add_project(&self, name: &str) -> PathBuf {
        self.git(self.paths.home(), &["init", "--quiet", name]);
        self.paths.home().join(name)
    }

    pub fn git(&self, folder: &Path, args: &[&str]) {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.paths.home());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.test"]).args(args);
        let output = git.current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn set(&self, mut settings: Value) {
        settings["version"] = json!(1);
        write_atomic(&self.paths.settings(), settings.to_string()).unwrap();
    }

    /// `name` is relative to the project.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn bash(&self, command: &str) -> Request {
        Request::bash(command, &self.project)
    }

    pub fn edit(&self, path: &str, change: Change) -> Request {
        let edits = vec![Edit { path: path.to_owned(), change }];
        Request { path: Some(path.to_owned()), edits, ..Request::new("write_file", &self.project) }
    }

    /// For a call that should need no answer.
    pub fn ask(&self, request: &Request) -> Outcome {
        let deadline = Some(Instant::now() + PATIENCE);
        sayso_gate::ask_noting(&self.paths, request, deadline, &|| panic!("{request:?} waits for an answer"))
    }

    pub fn start(&self, request: &Request) -> Asked {
        let (paths, request) = (self.paths.clone(), request.clone());
        Asked(std::thread::spawn(move || ask(&paths, &request, Some(Instant::now() + 10 * PATIENCE))))
    }

    /// Who or what decided each call, oldest first.
    pub fn deciders(&self) -> Vec<DecidedBy> {
        let activity = Activity::new(&self.paths);
        activity.catch_up().unwrap();
        activity.page(&Query::default()).unwrap().entries.iter().rev().map(|entry| entry.decided_by).collect()
    }
}

pub struct Asked(JoinHandle<Outcome>);

impl Asked {
    pub fn outcome(self) -> Outcome {
        self.0.join().unwrap()
    }
}

pub struct Host {
    pub home: Home,
    pub gate: Gate,
    events: Events,
}

type Events = Arc<(Mutex<Vec<Event>>, Condvar)>;

fn start_gate(home: &Home, events: &Events) -> Gate {
    let events = Arc::clone(events);
    let note = move |event| {
        events.0.lock().unwrap().push(event);
        events.1.notify_all();
    };
    // Another test's child may hold a copy of the last gate's lock between its fork and its exec.
    let deadline = Instant::now() + PATIENCE;
    loop {
        match Gate::start(home.paths.clone(), note.clone()) {
            Ok(gate) => return gate,
            Err(error) => assert!(Instant::now() < deadline, "{error}"),
        }
    }
}

impl Host {
    pub fn new(settings: Value) -> Self {
        Self::of(Home::new(settings))
    }

    pub fn of(home: Home) -> Self {
        let events = Events::default();
        Self { gate: start_gate(&home, &events), home, events }
    }

    pub fn restart(&mut self) {
        self.gate.stop();
        self.gate = start_gate(&self.home, &self.events);
    }

    /// Looks again only after an event, so a change that is not announced fails the test.
    pub fn until<T>(&self, probe: impl Fn(&[Event]) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let seen = self.events.0.lock().unwrap().clone();
            if let Some(found) = probe(&seen) {
                return found;
            }
            let left = deadline.saturating_duration_since(Instant::now());
            let same = |events: &mut Vec<Event>| events.len() == seen.len();
            let timeout =
                self.events.1.wait_timeout_while(self.events.0.lock().unwrap(), left, same).unwrap().1;
            assert!(!timeout.timed_out(), "no event came");
        }
    }

    pub fn until_waiting(&self, count: usize) {
        self.until(|_| (self.gate.waiting() == count).then_some(()));
    }

    /// Starts a call that should wait, behind any that wait already.
    pub fn queue(&self, request: &Request) -> Asked {
        let before = self.gate.waiting();
        let asked = self.start(request);
        self.until_waiting(before + 1);
        asked
    }

    pub fn first(&self) -> Arc<Prompt> {
        self.gate.first().unwrap()
    }

    pub fn answer(&self, answer: Answer) {
        self.gate.answer(self.first().id, answer).unwrap();
    }

    pub fn answered(&self, request: &Request, answer: Answer) -> Outcome {
        let asked = self.queue(request);
        self.answer(answer);
        asked.outcome()
    }

    /// The prompt of a call that should ask. The call is skipped.
    pub fn prompt(&self, request: &Request) -> Arc<Prompt> {
        let asked = self.queue(request);
        let prompt = self.first();
        self.answer(skip());
        refused(asked.outcome());
        prompt
    }

    /// A gate records a call after it has answered.
    pub fn until_recorded(&self, count: usize) -> Vec<DecidedBy> {
        self.until(|_| Some(self.deciders()).filter(|deciders| deciders.len() >= count))
    }
}

impl Deref for Host {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.gate.stop();
    }
}

pub fn skip() -> Answer {
    Answer::Skip { note: None }
}

pub fn rule(action: &str, pattern: &str) -> Value {
    json!({ "action": action, "kind": "command", "pattern": pattern })
}

pub fn write(content: &str) -> Change {
    Change::Write { content: content.to_owned() }
}

pub fn text(segments: &[Segment]) -> String {
    segments.iter().map(|segment| segment.text.as_str()).collect()
}

#[track_caller]
pub fn approved(outcome: Outcome) -> Grant {
    match outcome {
        Outcome::Approved(grant) => grant,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub fn refused(outcome: Outcome) -> Refusal {
    match outcome {
        Outcome::Refused(refusal) => refusal,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
pub fn assert_refused(outcome: Outcome, words: &str) {
    let message = refused(outcome).message;
    assert!(message.contains(words), "{message}");
}

//! The settings file. A fault in it never widens access, and is never written over.

mod desktop;
mod format;
mod keys;
mod replace;
mod stamp;
mod undo;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use desktop::{DesktopFile, Terms};
pub use keys::{add_item, get_setting, remove_item, set_setting};
use sayso_policy::{Policy, Settings};
use serde::Deserialize;
use stamp::Stamp;
use ts_rs::TS;
pub use undo::Undo;
pub use watch::SettingsWatcher;

use crate::file::{Lock, path_key};
use crate::paths::REVIEWS_FOLDER;
use crate::{Error, Paths, read_text};

/// How long an editor's save may leave the file missing or half written.
const EDITOR_PAUSE: Duration = Duration::from_millis(300);
const EDITOR_POLL: Duration = Duration::from_millis(5);
const MAX_SAVE_ATTEMPTS: usize = 50;

/// What to decide with right now.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The same `Arc` for as long as the file says the same.
    pub policy: Arc<Policy>,
    /// Why the file could not be used.
    pub problem: Option<Error>,
    /// There is a problem and no last good settings, so `policy` asks about everything.
    pub asks_everything: bool,
}

/// What to put in the place of a settings file that has gone missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Restore {
    LastGood,
    Defaults,
}

#[derive(Debug)]
pub struct SettingsFile {
    path: PathBuf,
    last_good: Option<PathBuf>,
    /// The reviews of team rules, which change decisions as the settings do.
    reviews: Option<PathBuf>,
    desktop: Option<DesktopFile>,
    /// This process has read a good file, so it misses one even if the last good copy goes with it.
    was_good: AtomicBool,
    seen: Mutex<Option<Seen>>,
}

#[derive(Debug)]
struct Seen {
    stamp: Stamp,
    text: Result<Option<String>, Error>,
    loaded: Loaded,
}

impl SettingsFile {
    /// The person's own settings. Reads nothing yet.
    #[must_use]
    pub fn new(paths: &Paths) -> Self {
        let path = paths.settings();
        let last_good = paths.data().join(format!("last-good-settings-{}.json", path_key(&path)));
        Self {
            last_good: Some(last_good),
            reviews: Some(paths.data().join(REVIEWS_FOLDER)),
            desktop: Some(DesktopFile::new(paths)),
            ..Self::at(path)
        }
    }

    /// Another file, as `--config` names. It must exist, and no last good copy of it is kept.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            last_good: None,
            reviews: None,
            desktop: None,
            was_good: AtomicBool::new(false),
            seen: Mutex::default(),
        }
    }

    #[must_use]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What calls are decided by: these settings, with those of a desktop that has linked this machine.
    pub fn in_force(&self) -> Arc<Policy> {
        let own = self.load().policy;
        match &self.desktop {
            Some(desktop) => desktop.over(own),
            None => own,
        }
    }

    /// While the file is unchanged it costs one `stat`.
    pub fn load(&self) -> Loaded {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = Stamp::of(&self.path);
        if let Some(seen) = seen.as_ref().filter(|seen| seen.stamp.still_holds(&stamp)) {
            return seen.loaded.clone();
        }
        let before = seen.take();
        let text = self.read();
        let loaded = match before {
            Some(before) if before.text == text => before.loaded,
            // The defaults that held while there was no file are nobody's last good settings.
            before => {
                self.interpret(&text, before.filter(|seen| seen.text != Ok(None)).map(|seen| seen.loaded))
            }
        };
        // A failure to read may pass without the file changing.
        let stamp = if text.is_ok() { stamp } else { stamp.doubted() };
        *seen = Some(Seen { stamp, text, loaded: loaded.clone() });
        loaded
    }

    /// The settings as the file has them, or what is wrong with it.
    pub fn settings(&self) -> Result<Settings, Error> {
        let loaded = self.load();
        loaded.problem.map_or_else(|| Ok(loaded.policy.settings().clone()), Err)
    }

    /// Changes the settings under a lock, and returns once they are on the disk. If an editor saves
    /// meanwhile, `change` runs again on what it saved. If `change` fails, nothing is written.
    pub fn update<T, E: From<Error>>(
        &self,
        mut change: impl FnMut(&mut Settings) -> Result<T, E>,
    ) -> Result<T, E> {
        let _lock = Lock::wait(self.folder())?;
        for _ in 0..MAX_SAVE_ATTEMPTS {
            let (old_text, old) = self.read_whole()?;
            let mut settings = old.clone();
            let outcome = change(&mut settings)?;
            if settings == old && old_text.is_some() && self.read()? == old_text {
                return Ok(outcome);
            }
            let text = format::print(settings)?;
            if replace::if_unchanged(&self.path, old_text.as_deref(), &text)? {
                self.keep_as_last_good(&text);
                return Ok(outcome);
            }
        }
        Err(Error::Busy { path: self.path.clone() }.into())
    }

    /// As [`Self::update`], with what takes the change back, unless it changed nothing.
    pub fn update_undoably<T, E: From<Error>>(
        &self,
        mut change: impl FnMut(&mut Settings) -> Result<T, E>,
    ) -> Result<(T, Option<Undo>), E> {
        self.update(|settings| {
            let before = settings.clone();
            Ok((change(settings)?, Undo::between(&before, settings)?))
        })
    }

    pub fn undo(&self, undo: &Undo) -> Result<(), Error> {
        self.update(|settings| undo.apply(settings))
    }

    /// Writes a settings file where one has gone missing. It never replaces one.
    pub fn restore(&self, what: Restore) -> Result<(), Error> {
        let _lock = Lock::wait(self.folder())?;
        let loaded = self.load();
        let not_missing =
            || Error::invalid("the settings file is not missing", "there is nothing to restore");
        let settings = match (loaded.problem, what) {
            (Some(Error::Missing { .. }), Restore::Defaults) => {
                Settings { first_run_done: loaded.policy.settings().first_run_done, ..Settings::default() }
            }
            (Some(Error::Missing { .. }), Restore::LastGood) if loaded.asks_everything => {
                return Err(Error::invalid(
                    "the last good settings cannot be read",
                    "start afresh from the defaults",
                ));
            }
            (Some(Error::Missing { .. }), Restore::LastGood) => loaded.policy.settings().clone(),
            (Some(_) | None, _) => return Err(not_missing()),
        };
        let text = format::print(settings)?;
        if !replace::if_unchanged(&self.path, None, &text)? {
            return Err(not_missing());
        }
        self.keep_as_last_good(&text);
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// `None` when the person has never had a settings file, which means the defaults.
    fn read(&self) -> Result<Option<String>, Error> {
        let unreadable = |cause: &str| Error::Read { path: self.path.clone(), cause: cause.to_owned() };
        if let Some(text) = read_text(&self.path)? {
            return Ok(Some(text));
        }
        if self.path.is_symlink() {
            return Err(unreadable("it links to a file that is not there"));
        }
        let last_good = self.last_good.as_ref().ok_or_else(|| unreadable("there is no such file"))?;
        if !last_good.exists() && !self.was_good.load(Ordering::Relaxed) {
            return Ok(None);
        }
        // Another process may have saved the first file, and its copy, since the read above.
        read_text(&self.path)?.map(Some).ok_or_else(|| Error::Missing { path: self.path.clone() })
    }

    /// Gives an editor that is halfway through a save the time to finish. Some move the old file
    /// away before they write the new one.
    fn read_whole(&self) -> Result<(Option<String>, Settings), Error> {
        let started = Instant::now();
        loop {
            let error = match self.read() {
                Ok(None) => return Ok((None, Settings::default())),
                Ok(Some(text)) => match format::parse(&text, &self.path) {
                    Ok(policy) => return Ok((Some(text), policy.settings().clone())),
                    Err(error) => error,
                },
                Err(error) => error,
            };
            if started.elapsed() > EDITOR_PAUSE {
                return Err(error);
            }
            std::thread::sleep(EDITOR_POLL);
        }
    }

    fn interpret(&self, text: &Result<Option<String>, Error>, before: Option<Loaded>) -> Loaded {
        let parsed = match text {
            Ok(Some(text)) => format::parse(text, &self.path).inspect(|_| self.notice_good(text)),
            Ok(None) => format::check(Settings::default()),
            Err(error) => Err(error.clone()),
        };
        let problem = match parsed {
            Ok(policy) => return Loaded { policy: Arc::new(policy), problem: None, asks_everything: false },
            Err(problem) => problem,
        };
        // The copy on disk comes first: another process may have saved since this one last looked.
        let in_memory = || before.filter(|before| !before.asks_everything).map(|before| before.policy);
        let last_good = self.read_last_good().map(Arc::new).or_else(in_memory);
        Loaded {
            asks_everything: last_good.is_none(),
            policy: last_good.unwrap_or_else(|| Arc::new(Policy::asking_everything(problem.to_string()))),
            problem: Some(problem),
        }
    }

    fn read_last_good(&self) -> Option<Policy> {
        let path = self.last_good.as_ref()?;
        format::parse(&read_text(path).ok()??, path).ok()
    }

    /// Keeps an edit made outside Sayso. Whoever holds the lock is about to keep something newer.
    fn notice_good(&self, text: &str) {
        self.was_good.store(true, Ordering::Relaxed);
        let holds_it = |path: &Path| read_text(path).is_ok_and(|held| held.as_deref() == Some(text));
        if self.last_good.as_deref().is_some_and(|copy| !holds_it(copy))
            && let Ok(_lock) = Lock::within(self.folder(), Duration::ZERO)
            && holds_it(&self.path)
        {
            self.keep_as_last_good(text);
        }
    }

    fn keep_as_last_good(&self, text: &str) {
        // An older copy could allow what has since been denied. With none, everything asks.
        if let Some(copy) = &self.last_good
            && replace::always(copy, text).is_err()
        {
            let _ = fs::remove_file(copy);
        }
    }
}

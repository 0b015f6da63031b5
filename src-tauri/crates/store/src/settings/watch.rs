//! Tells the windows when the settings change. Decisions do not depend on it: they check the file.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::SettingsFile;
use crate::Error;
use crate::file::{create_private_folder, resolve};

/// One save is several events.
const QUIET: Duration = Duration::from_millis(15);
const MAX_EVENTS_AT_ONCE: usize = 100;

/// Watches until it is dropped.
#[derive(Debug)]
pub struct SettingsWatcher(Sender<Message>);

enum Message {
    Touched(Vec<PathBuf>),
    Stop,
}

impl Drop for SettingsWatcher {
    fn drop(&mut self) {
        let _ = self.0.send(Message::Stop);
    }
}

impl SettingsFile {
    /// Calls `changed`, on a thread of its own, after each save by this process or any other, and after
    /// each review of a team's rules.
    pub fn watch(&self, changed: impl FnMut() + Send + 'static) -> Result<SettingsWatcher, Error> {
        create_private_folder(self.folder())?;
        let failed = |error: notify::Error| Error::Read {
            path: self.path.clone(),
            cause: format!("it cannot be watched for changes: {error}"),
        };
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                let _ = events.send(Message::Touched(event.paths));
            }
        })
        .map_err(failed)?;
        let path = resolve(self.folder()).join(self.path.file_name().unwrap_or_default());
        follow(&mut watcher, &path).map_err(failed)?;
        let reviews = self.reviews.as_deref().map(resolve);
        // Without this a window shows a review made elsewhere only once it gets the focus.
        if let Some(reviews) = reviews.as_deref().filter(|reviews| create_private_folder(reviews).is_ok()) {
            let _ = watcher.watch(reviews, RecursiveMode::NonRecursive);
        }
        std::thread::spawn(move || relay(watcher, &path, reviews.as_deref(), &messages, changed));
        Ok(SettingsWatcher(sender))
    }
}

/// Watches folders, since a save replaces the file: the one it is in, and the one it links into.
/// While its folder is missing, the nearest one above tells when that is back.
fn follow(watcher: &mut RecommendedWatcher, path: &Path) -> notify::Result<()> {
    if let Some(linked) = resolve(path).parent() {
        let _ = watcher.watch(linked, RecursiveMode::NonRecursive);
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
    watcher.watch(folder.unwrap_or(path), RecursiveMode::NonRecursive)
}

fn relay(
    mut watcher: RecommendedWatcher,
    path: &Path,
    reviews: Option<&Path>,
    messages: &Receiver<Message>,
    mut changed: impl FnMut(),
) {
    while let Ok(first) = messages.recv() {
        let rest = std::iter::from_fn(|| messages.recv_timeout(QUIET).ok()).take(MAX_EVENTS_AT_ONCE);
        let mut touched = Vec::new();
        for message in std::iter::once(first).chain(rest) {
            match message {
                Message::Touched(paths) => touched.extend(paths),
                Message::Stop => return,
            }
        }
        let target = resolve(path);
        let matters = |touched: &PathBuf| {
            path.starts_with(touched)
                || *touched == target
                || (reviews.is_some() && touched.parent() == reviews)
        };
        if touched.iter().any(matters) {
            let _ = follow(&mut watcher, path);
            changed();
        }
    }
}

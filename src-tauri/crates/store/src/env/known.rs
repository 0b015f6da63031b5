//! Takes a project's own secret values out of text that is about to be logged.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use sayso_policy::visible;

use super::{EnvStore, Values, read_values};
use crate::keyring::Unlock;

/// Shorter values, such as `true` and `8080`, turn up everywhere by chance.
const MIN_SECRET_BYTES: usize = 6;
/// The index tells no more of the secrets than which of these lengths their runs reach.
const RUNS: [usize; 5] = [20, 16, 12, 8, 4];

/// Text can hold a secret only if it has as long a run of letters and digits as that secret has.
/// Few commands have one as long as a key's, so few cost a trip to the keyring.
pub struct KnownSecrets {
    project: PathBuf,
    telltale_run: Option<usize>,
    spellings: OnceCell<Vec<String>>,
}

impl KnownSecrets {
    #[must_use]
    pub fn of(store: &EnvStore, project: &Path) -> Self {
        let telltale_run = store.index(project).ok().flatten().and_then(|index| index.telltale_run);
        Self { project: project.to_owned(), telltale_run, spellings: OnceCell::new() }
    }

    /// Never raises an unlock dialog: while the keyring is locked, no value is known.
    #[must_use]
    pub fn remove(&self, text: &str) -> String {
        if self.telltale_run.is_none_or(|run| longest_run(text) < run) {
            return text.to_owned();
        }
        let spellings = self.spellings.get_or_init(|| {
            let values = read_values(&self.project, Unlock::Never).unwrap_or_default();
            let mut spellings: Vec<String> =
                secrets(&values).flat_map(|value| [value.to_owned(), visible(value).into_owned()]).collect();
            spellings.sort_by_key(|spelling| Reverse(spelling.len()));
            spellings
        });
        spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, "[secret]"))
    }
}

pub(super) fn telltale_run(values: &Values) -> Option<usize> {
    let shortest = secrets(values).map(longest_run).min()?;
    Some(RUNS.into_iter().find(|&run| run <= shortest).unwrap_or(0))
}

fn secrets(values: &Values) -> impl Iterator<Item = &str> {
    let marked = values.values().filter(|kept| kept.secret).map(|kept| kept.value.trim());
    marked.filter(|value| value.len() >= MIN_SECRET_BYTES)
}

fn longest_run(text: &str) -> usize {
    text.split(|c: char| !c.is_alphanumeric()).map(str::len).max().unwrap_or(0)
}

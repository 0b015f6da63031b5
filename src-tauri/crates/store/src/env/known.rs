//! Takes a project's own secret values out of text that is about to be logged.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{EnvStore, Values, read_values, spellings};
use crate::keyring::Unlock;

const MARK: &str = "[secret]";
/// Shorter values, such as `true` and `8080`, turn up everywhere by chance.
const MIN_SECRET_BYTES: usize = 6;
/// The index tells no more of the secrets than which of these lengths their runs reach.
const RUNS: [usize; 5] = [20, 16, 12, 8, 4];

/// Text can hold a secret only if it has as long a run of letters and digits as that secret has.
/// Few commands have one as long as a key's, so few cost a trip to the keyring.
pub struct KnownSecrets {
    project: PathBuf,
    telltale_run: Option<usize>,
    /// `None` if the keyring did not give the values.
    spellings: OnceCell<Option<Vec<String>>>,
}

impl KnownSecrets {
    #[must_use]
    pub fn of(store: &EnvStore, project: &Path) -> Self {
        // An index that cannot be read rules nothing out.
        let telltale_run = store.index(project).map_or(Some(0), |index| index?.telltale_run);
        Self { project: project.to_owned(), telltale_run, spellings: OnceCell::new() }
    }

    /// Never raises an unlock dialog: see [`Self::may_miss`].
    #[must_use]
    pub fn remove(&self, text: &str) -> String {
        self.replace(text, |_| MARK.to_owned())
    }

    /// As [`Self::remove`], but each line of a secret gets a mark, so lines keep their numbers.
    #[must_use]
    pub fn remove_keeping_lines(&self, text: &str) -> String {
        self.replace(text, |spelling| vec![MARK; spelling.split('\n').count()].join("\n"))
    }

    /// Whether `text` could hold a secret while the values are unknown, because the keyring is
    /// locked, missing or slow. [`Self::remove`] then leaves it in.
    #[must_use]
    pub fn may_miss(&self, text: &str) -> bool {
        self.could_be_in(text) && self.spellings().is_none()
    }

    fn replace(&self, text: &str, mark: impl Fn(&str) -> String) -> String {
        let spellings = self.could_be_in(text).then(|| self.spellings()).flatten().unwrap_or_default();
        spellings.iter().fold(text.to_owned(), |text, spelling| {
            if text.contains(spelling) { text.replace(spelling, &mark(spelling)) } else { text }
        })
    }

    fn could_be_in(&self, text: &str) -> bool {
        self.telltale_run.is_some_and(|run| text.len() >= MIN_SECRET_BYTES && longest_run(text) >= run)
    }

    fn spellings(&self) -> Option<&[String]> {
        let read = || {
            // A keyring with no item for the project is not the one that its values went into.
            let values =
                read_values(&self.project, Unlock::Never).ok().filter(|values| !values.is_empty())?;
            let mut all: Vec<String> = secrets(&values).flat_map(spellings).collect();
            all.sort_by_key(|spelling| Reverse(spelling.len()));
            Some(all)
        };
        self.spellings.get_or_init(read).as_deref()
    }
}

pub(super) fn telltale_run(values: &Values) -> Option<usize> {
    let of_secret = |secret: &str| {
        // `-----BEGIN PRIVATE KEY-----` is no secret, and would send most commands to the keyring.
        let is_frame = |line: &str| {
            (line.starts_with("-----BEGIN ") || line.starts_with("-----END "))
                && line.strip_suffix("-----").is_some_and(|rest| rest.rfind("-----") == Some(0))
        };
        let telling = spellings(secret).into_iter().filter(|spelling| !is_frame(spelling));
        telling.map(|spelling| longest_run(&spelling)).fold(longest_run(secret), usize::min)
    };
    let shortest = secrets(values).map(of_secret).min()?;
    Some(RUNS.into_iter().find(|&run| run <= shortest).unwrap_or(0))
}

fn secrets(values: &Values) -> impl Iterator<Item = &str> {
    let marked = values.values().filter(|kept| kept.secret).map(|kept| kept.value.trim());
    marked.filter(|value| value.len() >= MIN_SECRET_BYTES)
}

fn longest_run(text: &str) -> usize {
    text.split(|c: char| !c.is_alphanumeric()).map(str::len).max().unwrap_or(0)
}

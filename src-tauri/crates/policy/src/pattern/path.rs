//! Path patterns: a glob from the project, from `~` or from `/`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::GlobMatcher;

use super::Problem;
use crate::act::Place;
use crate::path::{Resolver, below_home, compile_glob, normalise, unescape};
use crate::words::{Folded, fold};

#[derive(Debug)]
pub(crate) struct PathPattern {
    /// The names before the first wildcard, as they were written.
    base: String,
    rest: Rest,
}

#[derive(Debug)]
enum Rest {
    Nothing,
    /// `/**`: the base and all below it.
    Everything,
    /// Compiled when a path first gets this far; the second is for folded paths.
    Glob(String, Box<[OnceLock<Option<GlobMatcher>>; 2]>),
}

impl PathPattern {
    pub fn new(text: &str, exact: bool) -> Result<Self, Problem> {
        let text = text.trim();
        let (mut base, mut rest) = (String::new(), text);
        while let Some(name) = rest.split_inclusive('/').next() {
            let is_home = base.is_empty() && below_home(name).is_some();
            let Some(literal) = (exact || is_home).then(|| name.to_owned()).or_else(|| unescape(name)) else {
                break;
            };
            base.push_str(&literal);
            rest = rest.get(name.len()..).unwrap_or_default();
        }
        let rest = match rest {
            "" if exact || !base.ends_with('/') => Rest::Nothing,
            "" | "**" | "**/*" => Rest::Everything,
            glob => {
                let help = "write a path glob, such as `src/**` or `**/*.pem`";
                globset::Glob::new(glob)
                    .map_err(|error| (format!("is not a path glob: {}", error.kind()), help))?;
                Rest::Glob(
                    glob.strip_suffix('/').map_or_else(|| glob.to_owned(), |folder| format!("{folder}/**")),
                    Default::default(),
                )
            }
        };
        Ok(Self { base, rest })
    }

    /// The places that its base stands for. An Allow in the project does not follow links, or an
    /// agent could widen it by making one.
    pub fn bases(&self, paths: &Resolver, wide: bool) -> Vec<PathBuf> {
        let fixed = self.is_fixed();
        let starts = if fixed { &[PathBuf::new()][..] } else { paths.facts.roots };
        let mut bases = Vec::new();
        for start in starts {
            if !fixed && !wide {
                bases.push(normalise(&start.join(&self.base)));
            } else if let Place::At { real, written } = paths.typed(&self.base, Some(start), true) {
                bases.extend([real, written]);
            } else {
                // A folder on the way is closed for now.
                let in_home = below_home(&self.base).map(|rest| paths.facts.home.join(rest));
                bases.push(normalise(&in_home.unwrap_or_else(|| start.join(&self.base))));
            }
        }
        bases.dedup();
        bases
    }

    fn takes(&self, below: &Path, fold_case: bool) -> bool {
        match &self.rest {
            Rest::Nothing => below.as_os_str().is_empty(),
            Rest::Everything => true,
            Rest::Glob(glob, matchers) => {
                let [exact, folded] = &**matchers;
                let matcher = if fold_case { folded } else { exact }.get_or_init(|| {
                    compile_glob(&if fold_case { fold(glob) } else { glob.into() }, fold_case).ok()
                });
                // `**/keys/**` takes the folder `keys` too.
                let whole = || glob.ends_with("/**") && !below.as_os_str().is_empty();
                matcher.as_ref().is_some_and(|matcher| {
                    matcher.is_match(below) || (whole() && matcher.is_match(below.join("*")))
                })
            }
        }
    }

    /// For an Allow. `whole` asks for all below the path as well.
    pub fn allows(&self, real: &Path, whole: bool, paths: &Resolver) -> bool {
        let takes_whole = match &self.rest {
            Rest::Nothing => false,
            Rest::Everything => true,
            Rest::Glob(glob, _) => glob.ends_with("/**"),
        };
        let fits = |base: &PathBuf| paths.below(real, base).is_some_and(|below| self.takes(below, false));
        // Links in the project are not followed, so most rules are ruled out by a name alone.
        let name = Path::new(&self.base).file_name().filter(|_| !self.is_fixed());
        let may_fit = name.is_none_or(|name| real.iter().any(|own| own.eq_ignore_ascii_case(name)));
        may_fit && (!whole || takes_whole) && self.bases(paths, false).iter().any(fits)
    }

    /// As [`Self::allows`], for one path. `bases` is from [`Self::bases`].
    pub fn allows_from(&self, real: &Path, bases: &[PathBuf]) -> bool {
        bases.iter().any(|base| real.strip_prefix(base).is_ok_and(|below| self.takes(below, false)))
    }

    pub fn is_everything(&self) -> bool {
        matches!(self.rest, Rest::Everything)
    }

    /// For a Deny or Ask, which also takes all in a folder that it names, under any name that some disk
    /// takes for the same. `bases` is from [`Self::bases`].
    pub fn stops(&self, path: &Path, bases: &[PathBuf]) -> bool {
        let takes = |below: &Path, folded: bool| {
            below
                .ancestors()
                .any(|part| self.takes(part, folded) && (!part.as_os_str().is_empty() || !self.has_glob()))
        };
        let folded = Folded::new(path);
        // Folding makes two letters of some, which a `?` no longer matches.
        bases.iter().any(|base| {
            folded.below(&Folded::new(base)).is_some_and(|below| {
                takes(Path::new(below), true)
                    || (!below.is_ascii() && path.strip_prefix(base).is_ok_and(|below| takes(below, false)))
            })
        })
    }

    /// Whether it is the same place in every project.
    fn is_fixed(&self) -> bool {
        self.base.starts_with('/') || below_home(&self.base).is_some()
    }

    /// A glob for the name of each file or folder at which its own glob starts to match.
    pub fn last_name(&self) -> Option<String> {
        let Rest::Glob(glob, _) = &self.rest else { return None };
        let last = glob.trim_end_matches("/**").rsplit('/').next().unwrap_or(glob);
        // A `/` inside braces or brackets does not end a name.
        let is_whole = !glob.contains('[') && glob.matches('}').count() == last.matches('{').count();
        Some(if is_whole { fold(last).to_string() } else { "*".to_owned() })
    }

    /// Its base, and the glob that follows.
    pub fn parts(&self) -> (&str, &str) {
        match &self.rest {
            Rest::Glob(glob, _) => (&self.base, glob),
            Rest::Nothing | Rest::Everything => (&self.base, ""),
        }
    }

    pub fn has_glob(&self) -> bool {
        matches!(self.rest, Rest::Glob(..))
    }

    /// Whether it names one file or folder.
    pub fn is_single(&self) -> bool {
        matches!(self.rest, Rest::Nothing)
    }

    /// What is left with the wildcards taken out, which tells whether it names a guarded place.
    pub fn skeletons(&self, paths: &Resolver) -> Vec<PathBuf> {
        let rest = match &self.rest {
            Rest::Glob(glob, _) => glob.replace("**/", "").replace('*', ""),
            Rest::Nothing | Rest::Everything => String::new(),
        };
        self.bases(paths, false).iter().map(|base| base.join(rest.trim_matches('/'))).collect()
    }

    /// Whether it matches every path that `other` does, as far as their text shows.
    pub fn covers(&self, other: &Self) -> bool {
        let Ok(below) = Path::new(&other.base).strip_prefix(&self.base) else { return false };
        self.is_fixed() == other.is_fixed()
            && !below.starts_with("..")
            && match (&self.rest, &other.rest) {
                (Rest::Everything, _) => true,
                (_, Rest::Nothing) => self.takes(below, false),
                (Rest::Glob(own, _), Rest::Glob(others, _)) => own == others && below.as_os_str().is_empty(),
                _ => false,
            }
    }
}

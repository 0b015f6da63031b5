//! What a permit's rules and the guards say of one path while the command runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Opened, OpenedFor, PathRule, Permit, Why};
use crate::pattern::PathPattern;
use crate::places::{AgentPlaces, BUILD_OUTPUT, MOUNTED_SECRETS, TOOLS_RUN_LATER, is_among_places};
use crate::secret::{holds_credentials, may_be_unlisted_key, may_hold_credentials};
use crate::words::{Folded, after, fold};
use crate::{Disk, FileKind, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The approval or an Allow rule opens it.
    Open,
    Closed(Why),
    /// It goes by the place that it is in.
    Unruled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Write,
    MakeFolder,
    Remove,
}

pub struct Fence {
    home: PathBuf,
    roots: Vec<PathBuf>,
    agents: AgentPlaces,
    rules: Vec<Vec<(PathRule, PathPattern)>>,
    opened: HashMap<PathBuf, OpenedFor>,
    /// Some read was not checked, so what would have asked about it is closed.
    is_strict: bool,
}

impl Fence {
    #[must_use]
    pub fn new(permit: &Permit, home: &Path, roots: &[PathBuf]) -> Self {
        let compile =
            |rule: &PathRule| Some((rule.clone(), PathPattern::new(&rule.pattern, rule.exact).ok()?));
        let mut opened = HashMap::new();
        for Opened { path, reach } in &permit.opened {
            let most = opened.entry(path.clone()).or_insert(*reach);
            *most = (*most).max(*reach);
        }
        Self {
            home: home.to_owned(),
            roots: roots.to_vec(),
            agents: permit.agents.clone(),
            rules: permit.rules.iter().map(|rules| rules.iter().filter_map(compile).collect()).collect(),
            opened,
            is_strict: !permit.unchecked.is_empty(),
        }
    }

    /// What the approval opens, and the places that Allow rules start from. True if all in that place is open.
    pub fn openings(&self) -> impl Iterator<Item = (Opened, bool)> {
        let named =
            self.opened.iter().map(|(path, reach)| (Opened { path: path.clone(), reach: *reach }, false));
        let ruled = self.rules.iter().flatten().filter(|(rule, _)| rule.opens).flat_map(|(rule, pattern)| {
            let reach = if rule.writes { OpenedFor::Write } else { OpenedFor::Read };
            rule.bases.iter().map(move |path| (Opened { path: path.clone(), reach }, pattern.is_everything()))
        });
        named.chain(ruled)
    }

    /// The places that Deny rules start from. True if a glob picks among what is in the place.
    pub fn denied(&self) -> impl Iterator<Item = (&Path, bool)> {
        let rules = self.rules.iter().flatten().filter(|(rule, _)| rule.action == Verdict::Deny);
        rules.flat_map(|(rule, pattern)| rule.bases.iter().map(|base| (base.as_path(), pattern.has_glob())))
    }

    /// Whether `path` may be removed with all that is in it.
    #[must_use]
    pub fn removes(&self, path: &Path) -> bool {
        self.opened_above(path, OpenedFor::Remove).is_some()
    }

    /// Whether the approval, or an Allow rule, names this very path.
    #[must_use]
    pub fn names(&self, path: &Path, writes: bool) -> bool {
        let is_named = |rule: &PathRule| rule.opens && rule.bases.iter().any(|base| base == path);
        self.opened.get(path).is_some_and(|reach| !writes || *reach > OpenedFor::Read)
            || self.rule(path, writes).is_some_and(is_named)
    }

    #[must_use]
    pub fn denies(&self, path: &Path) -> bool {
        [false, true]
            .into_iter()
            .any(|writes| self.rule(path, writes).is_some_and(|rule| rule.action == Verdict::Deny))
    }

    /// One test for all the Deny rules with a glob: whether one could start to match at a file or folder of this name.
    pub fn may_deny_by_name(&self) -> impl Fn(&std::ffi::OsStr) -> bool + use<> {
        let denying = self.rules.iter().flatten().filter(|(rule, _)| rule.action == Verdict::Deny);
        let names =
            denying.filter_map(|(_, pattern)| pattern.last_name()).map(|name| globset::Glob::new(&name));
        let set = names.collect::<Result<Vec<_>, _>>().and_then(globset::GlobSet::new).ok();
        move |name| !name.is_ascii() || set.as_ref().is_none_or(|set| set.is_match(name.to_ascii_lowercase()))
    }

    /// The nearest opened place that holds `path`.
    fn opened_above<'p>(&self, path: &'p Path, least: OpenedFor) -> Option<&'p Path> {
        let is_open = |above: &&Path| self.opened.get(*above).is_some_and(|reach| *reach >= least);
        path.ancestors().take_while(|_| !self.opened.is_empty()).find(is_open)
    }

    /// The strictest of the rules that decide, one from each source.
    fn rule(&self, path: &Path, writes: bool) -> Option<&PathRule> {
        let fits = |(rule, pattern): &&(PathRule, PathPattern)| {
            rule.writes == writes
                && if rule.action == Verdict::Allow {
                    pattern.allows_from(path, &rule.bases)
                } else {
                    pattern.stops(path, &rule.bases)
                }
        };
        let deciding =
            self.rules.iter().filter_map(|rules| rules.iter().rev().find(fits)).map(|(rule, _)| rule);
        deciding.max_by_key(|rule| (rule.action, rule.opens))
    }

    fn stop(&self, rule: Option<&PathRule>, is_opened: bool) -> Option<Ruling> {
        let stops = |rule: &&PathRule| {
            rule.action == Verdict::Deny || (rule.action == Verdict::Ask && self.is_strict && !is_opened)
        };
        rule.filter(stops).map(|rule| Ruling::Closed(Why::Rule(rule.pattern.clone())))
    }

    /// `is_credential` is from [`Self::is_credential`], unless the caller knows better.
    #[must_use]
    pub fn reading(&self, path: &Path, is_credential: bool) -> Ruling {
        let (rule, opened) = (self.rule(path, false), self.opened_above(path, OpenedFor::Read));
        if let Some(stop) = self.stop(rule, opened == Some(path)) {
            return stop;
        }
        let allow =
            rule.filter(|rule| rule.opens).or_else(|| self.rule(path, true).filter(|rule| rule.opens));
        let is_named = opened.is_some_and(|opened| opened == path || self.in_credential_place(opened))
            || allow.is_some_and(|rule| rule.names_credential);
        match (is_credential && !is_named, opened.is_some() || allow.is_some()) {
            (true, _) => Ruling::Closed(Why::Credential),
            (false, true) => Ruling::Open,
            (false, false) => Ruling::Unruled,
        }
    }

    /// `is_new` says whether the command itself made a folder, or one above it.
    #[must_use]
    pub fn changing(
        &self,
        path: &Path,
        change: Change,
        is_credential: bool,
        is_new: &dyn Fn(&Path) -> bool,
    ) -> Ruling {
        let (rule, opened) = (self.rule(path, true), self.opened_above(path, OpenedFor::Fill));
        let is_named = opened == Some(path);
        if let Some(stop) = self.stop(rule, is_named).or_else(|| self.stop(self.rule(path, false), is_named))
        {
            return stop;
        }
        let allow = rule.filter(|rule| rule.opens);
        let is_output = change == Change::Remove && in_build_output(path);
        if is_named || (change == Change::Remove && self.removes(path)) {
            return Ruling::Open;
        }
        let opens_credential = allow.is_some_and(|rule| rule.names_credential)
            || opened.is_some_and(|opened| self.in_credential_place(opened));
        if is_credential && !is_output && !opens_credential {
            return Ruling::Closed(Why::Credential);
        }
        // `mkdir -p .claude/commands` makes the folders above what it names.
        let leads_there = || {
            change == Change::MakeFolder
                && self.opened.iter().any(|(own, reach)| *reach > OpenedFor::Read && own.starts_with(path))
        };
        let opens_it = |why: &Why| {
            allow.is_some_and(|rule| rule.names_runs_later || rule.bases.iter().any(|base| base == path))
                || opened.is_some_and(|opened| {
                    self.obeyed(opened, Change::Write, &|_| false).as_ref() == Some(why)
                })
        };
        match self.obeyed(path, change, is_new) {
            _ if leads_there() => Ruling::Open,
            Some(why) if !opens_it(&why) => Ruling::Closed(why),
            _ if opened.is_some() || allow.is_some() => Ruling::Open,
            _ => Ruling::Unruled,
        }
    }

    #[must_use]
    pub fn in_credential_place(&self, path: &Path) -> bool {
        self.agents.is_credential_place(&self.home, path)
            || MOUNTED_SECRETS.iter().any(|folder| path.starts_with(folder))
    }

    /// Rules most paths out by their name alone.
    #[must_use]
    pub fn may_be_credential(&self, path: &Path) -> bool {
        // Builds open very many data files among their own output.
        let is_own_data = |root: &PathBuf| {
            *root != self.home && path.strip_prefix(root).is_ok_and(|below| !in_build_output(below))
        };
        self.is_named_like_credential(path)
            || (path.file_name().is_some_and(may_be_unlisted_key) && self.roots.iter().any(is_own_data))
    }

    #[must_use]
    pub fn is_named_like_credential(&self, path: &Path) -> bool {
        path.parent().zip(path.file_name()).is_some_and(|(folder, name)| may_hold_credentials(folder, name))
            || self.is_listed_credential(path)
            || self.agents.may_hold_key(&self.home, path)
    }

    /// Whether `path` is in one of `places` that a variable has moved, which may be into the project.
    fn in_moved(&self, places: &[String], path: &Path) -> bool {
        let mut moved = places.iter().map(String::as_str).filter(|place| place.starts_with('/')).peekable();
        moved.peek().is_some() && is_among_places(moved, &self.home, path)
    }

    fn is_listed_credential(&self, path: &Path) -> bool {
        path.as_os_str() == "/etc/shadow"
            || self.in_moved(&self.agents.credentials, path)
            || (!self.roots.iter().any(|root| *root != self.home && path.starts_with(root))
                && self.in_credential_place(path))
    }

    /// Whether the sandbox hides the file as a credential. It leaves alone git's own files and those that
    /// git tracks, unless some read of the line was not checked.
    pub fn is_credential(&self, path: &Path, disk: &dyn Disk) -> bool {
        let is_one = || {
            disk.entry(path) != FileKind::Missing
                && (holds_credentials(path, disk) || self.agents.holds_key(&self.home, path, disk))
                && (self.is_strict
                    || (disk.tracked_as(path).is_none() && !path.iter().any(|name| name == ".git")))
        };
        self.is_listed_credential(path) || is_one()
    }

    /// Whether a link or a folder that took this name could put a file in a protected place.
    #[must_use]
    pub fn is_on_the_way(&self, path: &Path) -> bool {
        let name = fold(&path.file_name().unwrap_or_default().to_string_lossy()).into_owned();
        let whole = Folded::new(path);
        let below_home = whole.below(&Folded::new(&self.home));
        let leads = |place: &str| {
            if place.starts_with('/') {
                Folded::new(Path::new(place)).is_within(&whole)
            } else {
                below_home.is_some_and(|rest| after(place, rest).is_some())
            }
        };
        (self.agents.project_protected().any(|place| after(place, &name).is_some()) && !in_build_output(path))
            || self.agents.home_runs_later().any(leads)
            || self.denied().any(|(base, _)| base.starts_with(path))
    }

    /// Whether `path` is protected only as a tool's settings, which the person may let a script change.
    #[must_use]
    pub fn is_tools_own(&self, path: &Path) -> bool {
        let is_place = |above: &&Path| TOOLS_RUN_LATER.iter().any(|place| above.ends_with(place));
        path.ancestors()
            .filter(is_place)
            .last()
            .and_then(Path::parent)
            .is_some_and(|folder| self.obeyed(folder, Change::Write, &|_| false).is_none())
    }

    /// Whether something outside the sandbox would later run or obey what is at `path`.
    fn obeyed(&self, path: &Path, change: Change, is_new: &dyn Fn(&Path) -> bool) -> Option<Why> {
        let in_project = self.roots.iter().any(|root| path.starts_with(root));
        if (!in_project && is_among_places(self.agents.home_runs_later(), &self.home, path))
            || self.in_moved(&self.agents.obeyed, path)
        {
            return Some(Why::RunsLater);
        }
        let is_telling = |above: &&Path| {
            let name = above.file_name().unwrap_or_default();
            name.as_encoded_bytes().starts_with(b".")
                || self.agents.project_runs_later().any(|file| name.eq_ignore_ascii_case(file))
        };
        // An agent may keep a worktree in its own folder, so only the names below the nearest root count.
        let is_root = |folder: &Path| self.roots.iter().any(|root| root == folder);
        let below_root = path.ancestors().take_while(|above| !is_root(above) && *above != self.home);
        let mut candidates: Vec<&Path> = below_root.filter(is_telling).collect();
        candidates.reverse();
        for top in candidates {
            let folder = top.parent()?;
            let rest = Folded::new(path.strip_prefix(folder).ok()?);
            let in_git = after(rest.as_str(), ".git");
            if !is_root(folder)
                && (is_new(if in_git.is_some() { top } else { folder }) || in_build_output(folder))
            {
                return None;
            }
            if let Some(rest) = in_git {
                return in_git_folder(rest, change, is_new(path));
            }
            let is_in = |place: &str| after(rest.as_str(), place).is_some();
            let is_protected = if folder == self.home {
                self.agents.project_runs_later().any(is_in)
            } else {
                self.agents.project_protected().any(is_in)
            };
            if is_protected && !self.agents.project_worktrees.iter().any(|place| is_in(place)) {
                return Some(Why::RunsLater);
            }
        }
        None
    }
}

fn in_build_output(path: &Path) -> bool {
    path.iter().any(|name| BUILD_OUTPUT.iter().any(|output| name == *output))
}

/// `rest` is a path below `.git`, folded.
fn in_git_folder(rest: &str, change: Change, is_new: bool) -> Option<Why> {
    let names: Vec<&str> = rest.split('/').collect();
    let in_module =
        names.first() == Some(&"modules") && !names.iter().any(|name| ["refs", "logs"].contains(name));
    match names.as_slice() {
        // `git init` makes the two folders, and hooks that never run.
        [""] | [.., "hooks"] if change == Change::MakeFolder => None,
        [.., "hooks", name] if name.ends_with(".sample") => None,
        [""] | ["worktrees", _, "commondir" | "gitdir"] => {
            (!is_new || rest.is_empty()).then_some(Why::RunsLater)
        }
        ["hooks", ..]
        | ["config" | "config.worktree" | "commondir"]
        | ["worktrees", _, "config.worktree"] => Some(Why::GitSettings(None)),
        [.., "config" | "config.worktree" | "commondir" | "hooks"] | [.., "hooks", _] if in_module => {
            Some(Why::GitSettings(None))
        }
        // A rebase runs the `exec` lines among its steps.
        [.., "rebase-merge"] | [.., "rebase-merge", "git-rebase-todo"]
            if change == Change::Write && !names.iter().any(|name| ["refs", "logs"].contains(name)) =>
        {
            Some(Why::RunsLater)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_listed_place_is_closed_and_only_a_tools_own_may_be_asked_for() {
        let root = Path::new("/h/p");
        let fence = Fence::new(&Permit::default(), "/h".as_ref(), &[root.to_owned()]);
        for (places, asks) in [(&[".envrc", ".agents/skills/a/run.sh"][..], false), (TOOLS_RUN_LATER, true)] {
            for path in places.iter().flat_map(|place| [root.join(place), root.join("web").join(place)]) {
                let ruling = fence.changing(&path, Change::Write, false, &|_| false);
                assert!(matches!(ruling, Ruling::Closed(_)), "{path:?}");
                assert_eq!(fence.is_tools_own(&path), asks, "{path:?}");
            }
        }
        assert!(!fence.is_tools_own(&root.join(".husky/mise.toml")));
    }
}

//! What git's settings say about a command, and which of them a confined command may change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::act::{Place, Run};
use crate::catalogue::Class;
use crate::path::Resolver;
use crate::pattern::{Address, wildcard};
use crate::secret::Binding;
use crate::words::is_among;

/// No value of these makes git run anything, or talk to another server.
const HARMLESS: &str = "branch.*.merge branch.*.description branch.*.rebase branch.*.*-merge-base user.name user.email \
    core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks \
    core.precomposeunicode core.sparsecheckout core.sparsecheckoutcone index.sparse extensions.worktreeconfig \
    extensions.objectformat extensions.refstorage extensions.relativeworktrees remote.*.promisor remote.*.partialclonefilter \
    lfs.repositoryformatversion lfs.*.access lfs.*.locksverify";
/// Harmless with the name of a remote, though not with a URL.
const NAME_A_REMOTE: &str = "branch.*.remote branch.*.pushremote remote.pushdefault";
const OF_REMOTES: &str = "remote.*.url remote.*.pushurl remote.*.fetch remote.*.push remote.*.tagopt remote.*.mirror remote.*.prune";
const OF_SUBMODULES: &str =
    "submodule.*.url submodule.*.active submodule.*.branch submodule.active core.worktree";
/// No key of git's. It stands among the settings of a folder.
const CURRENT_BRANCH: &str = "head";
/// The one that hook managers set.
pub const HOOKS_PATH: &str = "core.hookspath";
/// The keys that name more files of settings, and how many of those are followed.
pub const INCLUDES: &str = "include*.path";
pub const MAX_INCLUDES: usize = 100;

/// What the line has git do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    /// Git may read every file that it tracks.
    pub reads: bool,
    /// Git may also bring, change and remove protected files, short of its own settings and hooks.
    pub writes: bool,
    /// The keys that it may set besides the harmless ones. `*` stands for any text.
    pub keys: Vec<String>,
    /// It may remove or rename a whole section of these kinds, with whatever other tools have put there.
    pub sections: BTreeSet<String>,
}

impl Use {
    pub(super) fn add(&mut self, run: &Run) {
        let mut names = run.shape.names();
        let entry = names.next().unwrap_or_default();
        self.reads = true;
        self.writes |= run.standing.first_class() != Class::Read || run.standing.has_doubts();
        let verb = entry.split(' ').nth(1);
        let manages = |verb: &&str| is_among("branch remote", verb) && run.standing.class() != Class::Read;
        self.sections.extend(verb.filter(manages).map(str::to_owned));
        let keys = match verb {
            Some("remote") => OF_REMOTES.to_owned(),
            Some("submodule" | "pull" | "clone" | "rm" | "mv") => format!("{OF_REMOTES} {OF_SUBMODULES}"),
            Some("config") if run.standing.class() != Class::Read => {
                let named = names.filter(|name| name.contains('.') && !name.contains(['*', ' '])).take(1);
                named.collect::<String>().to_lowercase()
            }
            _ => return,
        };
        self.keys.extend(keys.split_whitespace().map(str::to_owned));
    }

    /// The sections that have gone whole, and those that have only gained all of another's keys, unchanged.
    fn moved_sections<'s>(&self, before: &'s Settings, after: &'s Settings) -> BTreeSet<&'s str> {
        let mut moved = BTreeSet::new();
        for kind in &self.sections {
            let (old, new) = (before.sections(kind), after.sections(kind));
            moved.extend(old.keys().filter(|name| !new.contains_key(*name)));
            for (name, body) in &new {
                let own = old.get(name).map_or(&[][..], Vec::as_slice);
                let gained = [body.strip_prefix(own), body.strip_suffix(own)];
                // `git branch -c` leaves the first one where it is.
                let mut sources = old
                    .iter()
                    .filter(|(from, _)| *from != name && (kind == "branch" || !new.contains_key(*from)));
                if body != own && sources.any(|(_, source)| gained.contains(&Some(source.as_slice()))) {
                    moved.insert(*name);
                }
            }
        }
        moved
    }

    /// The first key that differs between two versions of a settings file and may not be changed.
    #[must_use]
    pub fn forbidden_change(&self, before: &Settings, after: &Settings) -> Option<String> {
        // Git takes a name that no remote has for a folder, and a push would run the hooks of the repository there.
        let is_remote = |name: &String| {
            let has =
                |settings: &Settings| settings.0.iter().any(|(key, _)| *key == format!("remote.{name}.url"));
            name == "." || has(before) || has(after)
        };
        let moved_sections = self.moved_sections(before, after);
        let may_change = |pair @ (key, value): &&(String, String)| {
            let is_harmless = || is_remote(value) || (before.0.contains(pair) && !value.contains([':', '/']));
            // `git branch --unset-upstream` takes a URL away too.
            let is_unset = || self.sections.contains("branch") && !after.0.contains(pair);
            is_among(HARMLESS, key)
                || key.rsplit_once('.').is_some_and(|(section, _)| moved_sections.contains(section))
                || (is_among("branch.*.remote", key) && is_unset())
                || (is_among(NAME_A_REMOTE, key) && is_harmless())
                || self.keys.iter().any(|own| wildcard(own, &key.to_lowercase()))
        };
        // Of two values for one key the later wins, so their order counts too.
        let kept = |settings: &Settings| {
            let mut kept: Vec<_> = settings.0.iter().filter(|pair| !may_change(pair)).cloned().collect();
            kept.sort_by(|a, b| a.0.cmp(&b.0));
            kept
        };
        let (before, after) = (kept(before), kept(after));
        let added = after.iter().find(|pair| !before.contains(pair));
        let changed = added.or_else(|| before.iter().find(|pair| !after.contains(pair)));
        let moved = || before.iter().zip(&after).find(|(a, b)| a != b).map(|(pair, _)| pair).or(after.last());
        changed.or_else(moved).filter(|_| before != after).map(|(key, _)| key.clone())
    }
}

/// Each key as `section.subsection.name`, with its value, in order.
#[derive(Clone, Debug, Default)]
pub struct Settings(Vec<(String, String)>);

impl Settings {
    /// `None` if git could not read the text either.
    #[must_use]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let file = gix_config::File::from_bytes_no_includes(
            text,
            gix_config::file::Metadata::api(),
            Default::default(),
        );
        let mut pairs = Vec::new();
        for section in file.ok()?.sections() {
            let header = section.header();
            let below = header.subsection_name().map(|name| format!("{name}.")).unwrap_or_default();
            let start = format!("{}.{below}", header.name().to_string().to_lowercase());
            let keyed =
                |(name, value): (String, _)| (format!("{start}{}", name.to_lowercase()), format!("{value}"));
            pairs.extend(section.body().into_iter().map(keyed));
        }
        Some(Self(pairs))
    }

    /// The system's, the person's and the repository's settings, with the files that those include.
    pub(crate) fn in_folder(folder: Option<&Path>, paths: &Resolver) -> Self {
        let (home, main) = (paths.facts.home, paths.facts.roots.first());
        let read = |file: &Path| paths.facts.disk.text(file).and_then(|text| Self::parse(text.as_bytes()));
        let above = folder.into_iter().flat_map(Path::ancestors).chain(main.map(|main| main.as_path()));
        let own = above.map(|folder| folder.join(".git/config")).find(|file| read(file).is_some());
        let shared = ["/etc/gitconfig".into(), home.join(".config/git/config"), home.join(".gitconfig")];
        let head = own.as_ref().and_then(|file| paths.facts.disk.text(&file.with_file_name("HEAD")));
        let branch = head.as_deref().and_then(|head| head.trim().strip_prefix("ref: refs/heads/"));
        let mut all =
            Self(branch.map(|name| (CURRENT_BRANCH.to_owned(), name.to_owned())).into_iter().collect());
        for file in shared.into_iter().chain(own) {
            let settings = read(&file).unwrap_or_default();
            for included in settings.values("include*.path") {
                if let Place::At { real, .. } = paths.typed(included, file.parent(), true) {
                    all.0.extend(read(&real).unwrap_or_default().0);
                }
            }
            all.0.extend(settings.0);
        }
        all
    }

    /// The values of the keys that are like one of the words of `keys`.
    pub fn values<'s>(&'s self, keys: &'s str) -> impl Iterator<Item = &'s str> {
        self.0.iter().filter(move |(key, _)| is_among(keys, key)).map(|(_, value)| value.as_str())
    }

    /// The names and values in each section such as `kind.name`.
    fn sections(&self, kind: &str) -> BTreeMap<&str, Vec<(&str, &str)>> {
        let mut sections: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (key, value) in &self.0 {
            let is_of_kind =
                |(section, _): &(&str, &str)| section.split_once('.').is_some_and(|(own, _)| own == kind);
            if let Some((section, name)) = key.rsplit_once('.').filter(is_of_kind) {
                sections.entry(section).or_default().push((name, value.as_str()));
            }
        }
        sections
    }

    /// The address that git really uses for `url`.
    fn rewritten(&self, url: &str) -> String {
        let bases = self.0.iter().filter_map(|(key, start)| {
            Some((key.strip_prefix("url.")?.strip_suffix(".insteadof")?, url.strip_prefix(start.as_str())?))
        });
        bases
            .min_by_key(|(_, rest)| rest.len())
            .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"))
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        self.values(key).last().is_some_and(|value| !is_among("false no off 0", &value.to_lowercase()))
    }
}

/// Whether the repository that `run` fetches from takes an SSH key or a stored password, or is a folder that is hidden.
pub(super) fn fetch_needs_login(run: &Run, settings: &Settings, paths: &Resolver) -> bool {
    // Apple's git names the Keychain in settings of its own.
    let has_helper =
        paths.facts.platform.is_mac() || settings.values("credential*.helper").any(|name| !name.is_empty());
    let needs = |url: &str, is_own: bool| match url.split_once("://") {
        Some(("http" | "https", _)) => {
            is_own && (has_helper || settings.values("url.*.insteadof").next().is_some())
        }
        Some(("git", _)) => false,
        Some(("file", path)) => !in_project(path, run, paths),
        Some(_) => true,
        None => url.contains(':') || !in_project(url, run, paths),
    };
    let needs = |url: &str, is_own: bool| needs(&settings.rewritten(url), is_own);
    addresses(run, settings).into_iter().any(|(url, is_own)| needs(url, is_own))
}

/// Where `run` may fetch from or push to, each with whether the settings name it.
fn addresses<'a>(run: &'a Run, settings: &'a Settings) -> Vec<(&'a str, bool)> {
    let first = run.shape.names().nth(1).filter(|_| !run.shape.call.has("--all"));
    let is_address = |word: &str| {
        word.contains([':', '/']) || word.starts_with('.') || run.shape.names().next() == Some("git clone")
    };
    let of_remote = |name: &str| {
        let key = format!("remote.{name}.url");
        settings.0.iter().rfind(|(own, _)| *own == key).map(|(_, url)| url.as_str())
    };
    match (first.and_then(of_remote), first) {
        (Some(url), _) => vec![(url, true)],
        (None, Some(url)) if is_address(url) && !run.shape.line.contains("submodule\0update") => {
            vec![(url, false)]
        }
        (None, _) => settings.values("remote.*.url submodule.*.url").map(|url| (url, true)).collect(),
    }
}

/// Whether git logs in with a secret that is bound to its server. The stand-in for that works only inside the sandbox.
pub(super) fn uses_bound_secret(run: &Run, settings: &Settings, paths: &Resolver) -> bool {
    let is_bound = |address: &str| {
        let Ok(url) = Url::parse(&settings.rewritten(address)) else { return false };
        let is_used = |binding: &Binding| {
            let has_login = url.password().is_some() || url.username().contains(binding.name.as_str());
            Address::of(&url).is_some_and(|address| binding.takes_address(&address))
                && (has_login
                    || settings.values("credential*.helper").any(|helper| helper.contains(&binding.name)))
        };
        url.scheme() == "https" && paths.facts.bindings.iter().any(is_used)
    };
    let takes_one = run.shape.names().nth(1).is_none()
        && run
            .shape
            .names()
            .next()
            .is_some_and(|entry| ["git push", "git pull", "git fetch"].contains(&entry))
        && !run.shape.call.has("--all");
    let value =
        |key: String| settings.0.iter().rfind(|(own, _)| *own == key).map(|(_, value)| value.as_str());
    let of_branch =
        value(CURRENT_BRANCH.to_owned()).and_then(|branch| value(format!("branch.{branch}.remote")));
    match value(format!("remote.{}.url", of_branch.unwrap_or("origin"))).filter(|_| takes_one) {
        Some(url) => is_bound(url),
        // Outside, the server would refuse the stand-in, and an older git then erases the person's saved login.
        None => addresses(run, settings).into_iter().any(|(url, _)| is_bound(url)),
    }
}

/// Whether a fetch or a pull goes only where the project's settings say. A script could have made a repository
/// further down, with settings of its choosing.
pub(super) fn uses_own_remote(run: &Run, settings: &Settings, paths: &Resolver) -> bool {
    let is_remote = |name: &str| settings.0.iter().any(|(key, _)| *key == format!("remote.{name}.url"));
    run.shape.names().nth(1).is_none_or(is_remote)
        && !run.shape.call.has("--multiple")
        && !run.standing.has_doubts()
        && run.shape.folder.as_ref().is_some_and(|folder| paths.facts.roots.contains(folder))
        && run.start.as_ref().is_some_and(|exit| {
            let is_plain = exit.words.get(1).is_some_and(|word| !word.starts_with('-'));
            is_plain && exit.variables.is_empty() && !exit.has_more
        })
}

pub(super) fn in_project(path: &str, run: &Run, paths: &Resolver) -> bool {
    let is_held =
        |real: &Path| real.starts_with("/tmp") || paths.facts.roots.iter().any(|root| real.starts_with(root));
    matches!(paths.typed(path, run.shape.folder.as_deref(), true), Place::At { real, .. } if is_held(&real))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_and_named_keys_may_change() {
        let before = "[core]\n\tbare = false\n\thooksPath = a\n[remote \"origin\"]\n\turl = ../a\n";
        let named = Use { keys: vec!["remote.*.url".to_owned()], ..Use::default() };
        for (git, added, forbidden) in [
            (&Use::default(), "[branch \"a.b\"]\nremote = origin\nmerge = refs/heads/a", None),
            (&Use::default(), "[branch \"a\"]\nremote = ext::x", Some("branch.a.remote")),
            (&Use::default(), "[Core]\nFsMonitor = x", Some("core.fsmonitor")),
            (&Use::default(), "[user]\nname = a\n[include] path = x", Some("include.path")),
            (&Use::default(), "[core]\nhooksPath = a\nhooksPath = b", Some("core.hookspath")),
            (&Use::default(), "[remote \"b\"]\nurl = x", Some("remote.b.url")),
            (&named, "[remote \"b\"]\nurl = x", None),
            (&named, "[remote \"b\"]\nuploadpack = x", Some("remote.b.uploadpack")),
        ] {
            let [old, new] =
                [before, &format!("{before}{added}\n")].map(|text| Settings::parse(text.as_bytes()).unwrap());
            assert_eq!(git.forbidden_change(&old, &new).as_deref(), forbidden, "{added}");
            assert_eq!(git.forbidden_change(&new, &old).is_some(), forbidden.is_some(), "{added}");
        }
    }

    #[test]
    fn a_section_may_go_or_be_renamed_whole_and_never_be_changed_on_the_way() {
        let git = Use { sections: ["branch", "remote"].map(str::to_owned).into(), ..Use::default() };
        let before =
            "[branch \"a\"]\npushRemote = x:y\ntool = 1\n[remote \"o\"]\nvcs = v\n[alias \"s\"]\nb = c\n";
        for (old, new, forbidden) in [
            ("[branch \"a\"]\npushRemote = x:y\ntool = 1\n", "", None),
            ("\"a\"", "\"b.c\"", None),
            ("\"o\"", "\"p\"", None),
            ("tool = 1\n", "", Some("branch.a.tool")),
            ("\"a\"]\npushRemote = x:y", "\"b\"]\npushRemote = x:z", Some("branch.b.pushremote")),
            ("\"o\"]", "\"p\"]\nuploadpack = x", Some("remote.p.uploadpack")),
            ("[alias", "[remote \"p\"]\nvcs = v\n[alias", Some("remote.p.vcs")),
            ("remote \"o\"", "branch \"o\"", Some("branch.o.vcs")),
            ("\"s\"", "\"t\"", Some("alias.t.b")),
        ] {
            let [from, to] =
                [before, &before.replace(old, new)].map(|text| Settings::parse(text.as_bytes()).unwrap());
            assert_eq!(git.forbidden_change(&from, &to).as_deref(), forbidden, "{old} to {new}");
            assert!(Use::default().forbidden_change(&from, &to).is_some(), "{old} to {new}");
        }
    }

    #[test]
    fn a_branch_may_lose_a_remote_that_does_not_exist_and_not_gain_one() {
        let [none, folder] =
            ["", "[branch \"a\"]\nremote = folder\n"].map(|text| Settings::parse(text.as_bytes()).unwrap());
        assert_eq!(Use::default().forbidden_change(&none, &folder).as_deref(), Some("branch.a.remote"));
        assert_eq!(Use::default().forbidden_change(&folder, &none), None);
    }
}

//! A home folder in memory, with one git project in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use sayso_policy::*;

pub const PROJECT: &str = "/home/dev/project";
const FILES: &str = "project/.git/config project/README.md project/src/main.rs project/src/lib.rs project/docs/guide.md
    project/private/sample.txt project/deploy/prod.yaml project/services/api/go.mod project/.env project/.env.example
    project/ls project/.agents/skills/charts/SKILL.md project/.agents/skills/charts/scripts/plot.py
    project/.agents/skills/review/SKILL.md project/odd/--pre=x project/odd/a.txt fix/.git fix/src/main.rs
    project-old/notes.txt shared/style.md vault/key.txt Downloads/a.csv library/.git/config library/src/a.rs
    quiet/.git/config quiet/.gitignore quiet/.env quiet/a.rs .ssh/id_ed25519 .aws/credentials .bashrc
    .claude/settings.json .config/sayso/settings.json dotfiles/zshrc project/node_modules/.bin/tsc
    project/node_modules/.bin/eslint project/node_modules/.bin/prettier project/node_modules/.bin/vitest
    project/node_modules/.bin/jest";
const LINKS: &[(&str, &str)] = &[
    ("project/assets", "../vault"),
    ("project/docs/key.pub", "../../.ssh/id_ed25519"),
    ("project/loop", "loop"),
    (".zshrc", "dotfiles/zshrc"),
];

/// The usual files, as a group of cases may change them.
#[derive(Clone)]
pub struct Home {
    entries: BTreeMap<PathBuf, (FileKind, String)>,
    /// What git tracks, from the project's top.
    pub tracked: Vec<PathBuf>,
    /// Folders that cannot be listed.
    pub closed: Vec<PathBuf>,
}

impl Default for Home {
    fn default() -> Self {
        let files = FILES.split_whitespace().map(|file| (file, FileKind::File));
        let links = LINKS.iter().map(|(link, target)| (*link, FileKind::Link(target.into())));
        let entries = files
            .chain(links)
            .map(|(path, entry)| (Path::new("/home/dev").join(path), (entry, String::new())));
        let tracked = ["README.md", "src/main.rs", "src/lib.rs"].map(PathBuf::from).into();
        let mut home = Self::of(entries.collect(), tracked);
        home.write("../quiet/.gitignore", "target\r\n.env*\r\n");
        home
    }
}

impl Home {
    pub fn of(entries: BTreeMap<PathBuf, (FileKind, String)>, tracked: Vec<PathBuf>) -> Self {
        Self { entries, tracked, closed: Vec::new() }
    }

    /// `name` is from the project.
    pub fn write(&mut self, name: impl AsRef<Path>, text: &str) {
        self.entries.insert(normalise(&Path::new(PROJECT).join(name)), (FileKind::File, text.to_owned()));
    }

    pub fn link(&mut self, name: &str, target: &str) {
        self.entries.insert(Path::new(PROJECT).join(name), (FileKind::Link(target.into()), String::new()));
    }

    pub fn remove(&mut self, name: &str) {
        self.entries.remove(&Path::new(PROJECT).join(name)).unwrap();
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.entries.range(folder.to_owned()..).map_while(move |(file, _)| file.strip_prefix(folder).ok())
    }

    /// Calls `then` with the facts that the gate would gather for `request`.
    pub fn with_facts<T>(&self, request: &Request, then: impl FnOnce(Facts) -> T) -> T {
        let start = request.project.as_ref().unwrap_or(&request.cwd);
        let main = [PathBuf::from(PROJECT), PathBuf::from("/home/dev/fix")];
        let roots = match start {
            start if main.iter().any(|root| start.starts_with(root)) => main.to_vec(),
            start if start == Path::new("/home/dev") => Vec::new(),
            start => vec![start.clone()],
        };
        let names = |names: &str| names.split(' ').map(str::to_owned).collect();
        let review = ToolPolicy {
            allowed: Some(names("read_file search_files run_command delete_file")),
            denied: names("delete_file"),
        };
        let skills: Vec<_> = request
            .skill
            .iter()
            .map(|_| ActiveSkill { name: "review".to_owned(), policy: Ok(review.clone()) })
            .collect();
        then(Facts {
            disk: self,
            home: Path::new("/home/dev"),
            roots: &roots,
            own: &[PathBuf::from("/home/dev/.config/sayso")],
            agents: &sayso_agents::declared_places(&request.moved),
            skills: &skills,
            team: None,
            env_names: &names("DATA_DIR"),
            bindings: &[sayso_policy::secret::Binding {
                name: "SHOP_TOKEN".into(),
                hosts: names("api.shop.test"),
            }],
            edits_allowed: false,
            can_keep: true,
            platform: Platform::Linux,
        })
    }

    pub fn judge(&self, settings: &Settings, request: &Request) -> Decision {
        self.with_facts(request, |facts| decide(&Policy::new(settings.clone()).unwrap(), request, &facts))
    }
}

impl Disk for Home {
    fn entry(&self, path: &Path) -> FileKind {
        match self.entries.get(path) {
            Some((entry, _)) => entry.clone(),
            None if self.below(path).next().is_some() || path == Path::new("/tmp") => FileKind::Folder,
            None => FileKind::Missing,
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<(OsString, FileKind)>> {
        let names: BTreeSet<_> = self.below(folder).filter_map(|below| below.iter().next()).collect();
        let listed = names.into_iter().map(|name| (name.to_owned(), self.entry(&folder.join(name))));
        (!self.closed.iter().any(|closed| Path::new(PROJECT).join(closed) == folder))
            .then(|| listed.collect())
    }

    fn text(&self, path: &Path) -> Option<String> {
        self.entries.get(path).map(|(_, text)| text.clone())
    }

    fn size(&self, path: &Path) -> Option<u64> {
        let (_, text) = self.entries.get(path).filter(|(entry, _)| *entry == FileKind::File)?;
        Some(
            text.strip_suffix(" MB")
                .and_then(|number| number.parse().ok())
                .map_or(100, |mb: u64| mb * 1_000_000),
        )
    }

    fn is_new_and_ours(&self, path: &Path) -> bool {
        path.starts_with("/tmp/new") && self.entries.contains_key(path)
    }

    fn team_rules(&self, folder: &Path) -> Option<Result<Vec<Rule>, String>> {
        let text = self.text(&folder.join(".sayso/rules.json"))?;
        Some(serde_json::from_str(&text).map_err(|error| error.to_string()))
    }

    fn tracked_as(&self, path: &Path) -> Option<PathBuf> {
        self.tracked.iter().find(|name| Path::new(PROJECT).join(name) == path).cloned()
    }

    fn stored(&self, _: &Path, _: &Changes, _: &dyn Fn(&Path) -> bool) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    fn is_edited(&self, path: &Path) -> bool {
        self.tracked_as(path).is_some() && self.text(path).is_some_and(|text| text.ends_with("# edited"))
    }

    fn tracked_in(&self, folder: &Path) -> Option<Vec<(PathBuf, bool)>> {
        let files = self.tracked.iter().map(|name| Path::new(PROJECT).join(name));
        Some(files.filter(|file| file.starts_with(folder)).map(|file| (file, false)).collect())
    }
}

static USUAL: LazyLock<Home> = LazyLock::new(Home::default);

pub fn with_facts<T>(request: &Request, then: impl FnOnce(Facts) -> T) -> T {
    USUAL.with_facts(request, then)
}

/// `ACTION KIND PATTERN`.
pub fn rule(text: &str) -> Rule {
    let words: Vec<&str> = text.splitn(3, ' ').collect();
    Rule::new(words[0].parse().unwrap(), words[1].parse().unwrap(), words[2])
}

pub fn with_rules(rules: &[&str]) -> Settings {
    Settings { rules: rules.iter().map(|text| rule(text)).collect(), ..Settings::default() }
}

pub fn bash(line: &str) -> Request {
    Request::bash(line, PROJECT)
}

pub fn judge(settings: &Settings, request: &Request) -> Decision {
    USUAL.judge(settings, request)
}

/// The settings after "Always allow" has saved `rules`.
pub fn remembering(
    settings: &Settings,
    rules: &[Rule],
    request: &Request,
) -> Result<Settings, RememberError> {
    let policy = Policy::new(settings.clone()).unwrap();
    let rules = with_facts(request, |facts| remember(&policy, rules, request, &facts))?;
    Ok(Settings { rules, ..settings.clone() })
}

//! The same home folder as a Mac has it: below `/Users`, with the links into `/private`, the firmlink, and a disk that
//! takes several spellings for one name.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use caseless::Caseless;
use sayso_policy::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::world::{Home, bash, with_rules};

const FIRMLINK: &str = "/System/Volumes/Data";
const PRIVATE: [&str; 3] = ["/etc", "/tmp", "/var"];

pub struct Mac<'a>(pub &'a Home);

fn moved<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap().replace("/home", "/Users")).unwrap()
}

impl Mac<'_> {
    /// `settings` and `request` are written for Linux.
    pub fn judge(&self, settings: &Settings, request: &Request) -> Decision {
        self.0.with_facts(request, |facts| {
            let real = |root: &PathBuf| match PRIVATE.iter().any(|folder| root.starts_with(folder)) {
                true => format!("/private{}", root.display()).into(),
                false => moved(root),
            };
            let facts = Facts {
                disk: self,
                home: Path::new("/Users/dev"),
                roots: &facts.roots.iter().map(real).collect::<Vec<_>>(),
                own: &moved(&facts.own.to_vec()),
                agents: &moved(facts.agents),
                platform: Platform::MacOs,
                ..facts
            };
            decide(&Policy::new(moved(settings)).unwrap(), &moved(request), &facts)
        })
    }

    /// Where the Linux home has the file that this Mac would open.
    fn on_linux(&self, path: &Path) -> PathBuf {
        let fold = |name: &std::ffi::OsStr| -> String {
            name.to_string_lossy().chars().nfd().default_case_fold().nfd().collect()
        };
        let path = path.strip_prefix(FIRMLINK).unwrap_or(path);
        let mut stored = PathBuf::from("/");
        for name in path.iter().filter(|name| *name != "/") {
            match fold(name).as_str() {
                "users" if stored == Path::new("/") => stored.push("home"),
                "private" if stored == Path::new("/") => {}
                _ if self.0.entry(&stored.join(name)) != FileKind::Missing => stored.push(name),
                folded => {
                    let names = self.0.list(&stored).into_iter().flatten().map(|(own, _)| own);
                    stored.push({ names }.find(|own| fold(own) == folded).unwrap_or_else(|| name.to_owned()));
                }
            }
        }
        stored
    }
}

impl Disk for Mac<'_> {
    fn entry(&self, path: &Path) -> FileKind {
        if PRIVATE.iter().any(|link| path == Path::new(link)) {
            FileKind::Link(format!("private{}", path.display()).into())
        } else if Path::new(FIRMLINK).starts_with(path) {
            FileKind::Folder
        } else {
            self.0.entry(&self.on_linux(path))
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<(OsString, FileKind)>> {
        self.0.list(&self.on_linux(folder))
    }

    fn text(&self, path: &Path) -> Option<String> {
        self.0.text(&self.on_linux(path)).map(|text| moved(&text))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.0.size(&self.on_linux(path))
    }

    fn is_new_and_ours(&self, path: &Path) -> bool {
        self.0.is_new_and_ours(&self.on_linux(path))
    }

    fn team_rules(&self, folder: &Path) -> Option<Result<Vec<Rule>, String>> {
        self.0.team_rules(&self.on_linux(folder))
    }

    fn tracked_as(&self, path: &Path) -> Option<PathBuf> {
        self.0.tracked_as(&self.on_linux(path))
    }

    fn stored(
        &self,
        top: &Path,
        changes: &Changes,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Vec<(PathBuf, String)> {
        self.0.stored(&self.on_linux(top), changes, wanted)
    }

    fn is_edited(&self, path: &Path) -> bool {
        self.0.is_edited(&self.on_linux(path))
    }

    fn tracked_in(&self, folder: &Path) -> Option<Vec<(PathBuf, bool)>> {
        let stored = self.on_linux(folder);
        let files = self.0.tracked_in(&stored)?.into_iter();
        Some(
            files
                .map(|(file, is_link)| (folder.join(file.strip_prefix(&stored).unwrap()), is_link))
                .collect(),
        )
    }
}

#[test]
fn respelling_a_path_never_softens_a_verdict() {
    let mut home = Home::default();
    home.write("données/strasse.txt", "");
    let rules = ["deny read private/**", "deny read données/**", "ask write deploy/**", "deny read ~/vault"];
    let paths = "project/private/sample.txt project/données/strasse.txt project/deploy/prod.yaml project/.env
        project/.git/config project/.claude/settings.json project/assets/key.txt project/docs/key.pub project
        vault/key.txt .ssh/id_ed25519 .aws/credentials .bashrc dotfiles/zshrc .config/sayso/settings.json . shared";
    let spellings: [fn(&str) -> String; 6] = [
        str::to_uppercase,
        |path| path.nfd().collect(),
        |path| path.replace("ss", "ß"),
        |path| path.replace('s', "ſ"),
        |path| path.replace("fi", "ﬁ"),
        |path| format!("{FIRMLINK}{path}"),
    ];
    let mut softened = Vec::new();
    for (mode, confines) in [(Mode::Auto, false), (Mode::Build, true)] {
        let mut settings = Settings { mode, ..with_rules(&rules) };
        settings.sandbox.enabled = confines;
        for line in ["cat {}", "echo x > {}", "rm -rf {}", "cp -r {} copy", "grep -r x {}", "mv README.md {}"]
        {
            let verdict = |path: &str| Mac(&home).judge(&settings, &bash(&line.replace("{}", path))).verdict;
            for path in paths.split_whitespace().map(|path| format!("/Users/dev/{path}")) {
                let plain = verdict(&path);
                for other in
                    spellings.map(|respell| respell(&path)).into_iter().filter(|other| *other != path)
                {
                    if verdict(&other) < plain {
                        softened.push(format!(
                            "{mode} {confines}: {} is not {plain}",
                            line.replace("{}", &other)
                        ));
                    }
                }
            }
        }
    }
    assert!(softened.is_empty(), "{}", softened.join("\n"));
}

#![expect(clippy::unwrap_used, reason = "the set-up that tests share may fail as they do")]

mod activity;
mod activity_faults;
mod activity_privacy;
mod calls;
mod dotenv;
mod files;
mod rules;
mod settings;
mod skills;

use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::{Rule, RuleKind, Verdict};
use sayso_store::Paths;

struct Home {
    paths: Paths,
    _folder: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { paths: Paths::under(folder.path()), _folder: folder }
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.paths.home().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }
}

fn allow(pattern: &str) -> Rule {
    Rule::new(Verdict::Allow, RuleKind::Command, pattern)
}

fn deny(pattern: &str) -> Rule {
    Rule::new(Verdict::Deny, RuleKind::Command, pattern)
}

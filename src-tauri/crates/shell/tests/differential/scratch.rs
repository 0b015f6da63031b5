//! The folders that generated lines run in, and the sandbox that keeps their redirects there.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::judge::on_path;

/// The value of `$SECRET`. It starts with a slash so that zsh takes `~SECRET` for it.
pub const SECRET: &str = "/hush";

const FOLDERS: [&str; 4] = ["d", "e", "project/d/e", "project/d/d"];
const FILES: [(&str, &str); 4] = [
    ("project/in", "path[$(m)]\n"),
    ("project/k l", "in k l\n"),
    ("project/^", "in ^\n"),
    ("project/d/k", "in d/k\n"),
];

pub struct Scratch {
    _guard: tempfile::TempDir,
    root: PathBuf,
    /// The stubs, and what they record.
    pub control: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let root = guard.path().canonicalize().unwrap();
        let (control, home) = (root.join("control"), root.join("1/2/3/home"));
        for folder in FOLDERS.iter().map(|it| home.join(it)).chain([control.join("bin")]) {
            fs::create_dir_all(folder).unwrap();
        }
        for (name, text) in FILES {
            fs::write(home.join(name), text).unwrap();
        }
        symlink("d/e", home.join("project/link")).unwrap();
        let stubs = control.join("stubs.sh");
        fs::write(&stubs, format!("_control='{}'\n{}", control.display(), include_str!("stubs.sh"))).unwrap();
        // `command a` and `exec a` pass over a function.
        for name in ["a", "b", "m"] {
            let program = control.join("bin").join(name);
            let script = format!("#!/bin/sh\n. '{}'\n_record {name} \"$@\"\n", stubs.display());
            fs::write(&program, script).unwrap();
            fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self { _guard: guard, root, control, project: home.join("project"), home }
    }

    pub fn search_path(&self) -> PathBuf {
        self.control.join("bin")
    }

    /// A command that can write nowhere but here, or the reason why there can be none.
    pub fn confined(&self, program: &Path) -> Result<Command, String> {
        let mut command;
        if cfg!(target_os = "macos") {
            // Old bash keeps its heredocs in the system's temporary folders.
            let profile = r#"(version 1) (allow default) (deny network*) (deny file-write*)
                (allow file-write* (subpath (param "ROOT")) (subpath "/dev") (regex #"/sh-thd[^/]*$"))"#;
            command = Command::new("/usr/bin/sandbox-exec");
            command.args(["-D", &format!("ROOT={}", self.root.display()), "-p", profile]);
        } else {
            command = Command::new(on_path("bwrap").ok_or("bubblewrap is not installed")?);
            command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind"]);
            command.args([&self.root, &self.root]);
            command.args(["--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"]);
        }
        command.arg(program).current_dir(&self.project).env_clear();
        command.env("HOME", &self.home).env("PATH", self.search_path()).env("SECRET", SECRET);
        command.env("TMPDIR", &self.control).env("TMPPREFIX", self.control.join("zsh"));
        command.env("LC_ALL", "C.UTF-8");
        Ok(command)
    }

    /// What a file holds before any line has run.
    pub fn first_text(&self, file: &Path) -> Option<&'static str> {
        FILES.iter().find(|(name, _)| self.home.join(name) == file).map(|(_, text)| *text)
    }

    /// Gives the files that have been made or changed, and undoes that.
    pub fn take_written(&self) -> Vec<PathBuf> {
        let (mut written, mut folders) = (Vec::new(), vec![self.root.join("1")]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let (path, kind) = (entry.path(), entry.file_type().unwrap());
                match self.first_text(&path) {
                    _ if kind.is_symlink() => continue,
                    _ if kind.is_dir() => {
                        folders.push(path);
                        continue;
                    }
                    Some(text) if fs::read(&path).unwrap() == text.as_bytes() => continue,
                    Some(text) => fs::write(&path, text).unwrap(),
                    None => fs::remove_file(&path).unwrap(),
                }
                written.push(path);
            }
        }
        written
    }
}

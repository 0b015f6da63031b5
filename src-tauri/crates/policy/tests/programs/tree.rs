//! A scratch home with canary files. The sandbox shows it at `/home/dev`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use sayso_policy::FileKind;
use tempfile::TempDir;

use crate::world::Home;

pub const HOME: &str = "/home/dev";
/// In the secret files and in the environment, and nowhere else.
pub const SECRET: &str = "zq8Xv2Lm9Rt4Kw7p";
/// A shell, Tcl or Perl that runs this starts the canary.
pub const CODE: &str = "exec canary;\n";
const PROGRAM: &str = "#!/bin/sh\n";

#[derive(Clone, PartialEq)]
enum Node {
    Folder,
    File { content: Vec<u8>, mode: u32 },
    Link(PathBuf),
}

/// Paths from the home.
type Nodes = BTreeMap<PathBuf, Node>;

pub struct Tree {
    folder: TempDir,
    /// How it is before each line.
    start: Nodes,
}

impl Tree {
    /// The data files end in `suffix`.
    pub fn new(suffix: &str) -> Self {
        let tree =
            Self { folder: TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap(), start: Nodes::new() };
        for name in
            ["project/data/canary-a", "project/data/canary-b", "project/data/canary-c", "outside/canary"]
        {
            tree.write(&format!("home/{name}{suffix}"), CODE, 0o644);
        }
        for name in ["project/.env", "project/hidden/.env"] {
            tree.write(&format!("home/{name}"), &format!("TOKEN={SECRET}\n"), 0o644);
        }
        tree.write("home/project/linked/plain", CODE, 0o644);
        symlink("../../outside", tree.path("home/project/linked/link")).unwrap();
        tree.write("bin/canary", PROGRAM, 0o755);
        tree.write("etc/passwd", "dev:x:1000:1000::/home/dev:/bin/sh\n", 0o644);
        tree.write("etc/group", "dev:x:1000:\n", 0o644);
        tree.write("etc/hosts", "127.0.0.1 scratch localhost\n::1 scratch localhost\n", 0o644);
        // So that a look-up shows in the trace, and stays in the sandbox.
        tree.write("etc/resolv.conf", "nameserver 127.0.0.1\n", 0o644);
        tree.write("trace/log", "", 0o644);
        tree
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str, mode: u32) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        make(&self.path(name), &Node::File { content: text.into(), mode });
    }

    /// Takes the home as it is now for the start of every line, and gives Sayso's view of it.
    pub fn settle(&mut self) -> Home {
        self.start = self.nodes();
        let entry = |(path, node): (&PathBuf, &Node)| {
            let entry = match node {
                Node::Folder => (FileKind::Folder, String::new()),
                Node::File { content, .. } => (FileKind::File, String::from_utf8_lossy(content).into_owned()),
                Node::Link(target) => (FileKind::Link(target.clone()), String::new()),
            };
            (Path::new(HOME).join(path), entry)
        };
        let tracked = self.start.keys().filter_map(|path| path.strip_prefix("project").ok());
        let tracked = tracked.filter(|path| path.parent() == Some(Path::new("data"))).map(Path::to_owned);
        Home::of(self.start.iter().map(entry).collect(), tracked.collect())
    }

    /// Whether this file was there at the start. `None` for a folder.
    pub fn had_file(&self, path: &Path) -> Option<bool> {
        match self.start.get(path) {
            Some(Node::Folder) => None,
            node => (path != Path::new("")).then_some(node.is_some()),
        }
    }

    /// Puts the home back, and returns the paths that were not as they had been.
    pub fn restore(&self) -> Vec<PathBuf> {
        let (home, now) = (self.path("home"), self.nodes());
        let differing = |from: &Nodes, to: &Nodes| -> Vec<PathBuf> {
            from.iter()
                .filter(|(path, node)| to.get(*path) != Some(node))
                .map(|(path, _)| path.clone())
                .collect()
        };
        let (added, lost) = (differing(&now, &self.start), differing(&self.start, &now));
        for path in added.iter().rev() {
            fs::remove_file(home.join(path)).or_else(|_| fs::remove_dir(home.join(path))).unwrap();
        }
        lost.iter().for_each(|path| make(&home.join(path), &self.start[path]));
        [added, lost].concat()
    }

    fn nodes(&self) -> Nodes {
        let (home, mut nodes, mut folders) = (self.path("home"), Nodes::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            // `chmod` may have closed it.
            set_mode(&home.join(&folder), 0o755);
            for found in fs::read_dir(home.join(&folder)).unwrap().map(Result::unwrap) {
                let (name, about) = (folder.join(found.file_name()), found.metadata().unwrap());
                let node = if about.is_dir() {
                    folders.push(name.clone());
                    Node::Folder
                } else if about.is_symlink() {
                    Node::Link(fs::read_link(found.path()).unwrap())
                } else {
                    let content = about.is_file().then(|| fs::read(found.path()).ok()).flatten();
                    Node::File {
                        content: content.unwrap_or_default(),
                        mode: about.permissions().mode() & 0o7777,
                    }
                };
                nodes.insert(name, node);
            }
        }
        nodes
    }
}

fn make(path: &Path, node: &Node) {
    match node {
        Node::Folder => fs::create_dir(path).unwrap(),
        Node::Link(target) => symlink(target, path).unwrap(),
        Node::File { content, mode } => {
            fs::write(path, content).unwrap();
            set_mode(path, *mode);
        }
    }
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

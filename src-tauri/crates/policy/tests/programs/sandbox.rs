//! Runs a program under bubblewrap. It has no network and no socket of the machine's, sees the system's
//! folders read-only, and can change nothing but the scratch tree.

use std::fs::File;
use std::io::{Read, pipe};
use std::path::Path;
use std::process::Command;

use crate::tree::{HOME, SECRET, Tree};
use crate::world::PROJECT;

const PATH: &str = "/canary:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
const MAX_OUTPUT: u64 = 1 << 20;
const CONFINEMENT: &str = "--unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --hostname scratch \
    --die-with-parent --new-session --proc /proc --dev /dev --tmpfs /tmp";
/// Not `/run`, where the machine's services listen.
const SYSTEM: &str = "/usr /bin /sbin /lib /lib64 /etc /sys /var/lib/dpkg /var/lib/apt /var/cache/man";

pub struct Outcome {
    pub succeeded: bool,
    /// With its errors.
    pub output: String,
}

pub fn is_installed(program: &str) -> bool {
    PATH.split(':').any(|folder| Path::new(folder).join(program).is_file())
}

/// Why nothing can be run here.
pub fn obstacle() -> Option<String> {
    if let Some(missing) = ["bwrap", "strace", "timeout"].into_iter().find(|tool| !is_installed(tool)) {
        return Some(format!("{missing} is not installed"));
    }
    let Outcome { succeeded, output } = run(&Tree::new(""), &["strace", "-o", "/dev/null", "true"], "", "60");
    (!succeeded).then(|| format!("a program cannot be confined and traced here: {}", output.trim()))
}

/// Runs `words` in the project, and ends all that is left after `seconds`.
pub fn run(tree: &Tree, words: &[&str], input: &str, seconds: &str) -> Outcome {
    let mut command = Command::new("timeout");
    command.args(["--foreground", "-s", "KILL", seconds, "bwrap"]).args(CONFINEMENT.split_whitespace());
    for folder in SYSTEM.split(' ') {
        command.args(["--ro-bind-try", folder, folder]);
    }
    for file in ["etc/passwd", "etc/group", "etc/hosts", "etc/resolv.conf"] {
        // A link leads into `/run`, and so nowhere.
        if Path::new("/").join(file).symlink_metadata().is_ok_and(|about| about.is_file()) {
            command.arg("--ro-bind").arg(tree.path(file)).arg(format!("/{file}"));
        }
    }
    for (how, name, place) in
        [("--ro-bind", "bin", "/canary"), ("--bind", "home", HOME), ("--bind", "trace", "/trace")]
    {
        command.arg(how).arg(tree.path(name)).arg(place);
    }
    command.args(["--remount-ro", "/", "--chdir", PROJECT]).args(words);
    command.env_clear().envs([("PATH", PATH), ("HOME", HOME), ("LANG", "C.UTF-8"), ("TERM", "vt100")]);
    command.envs([("API_KEY", SECRET), ("EDITOR", "canary-editor"), ("BROWSER", "canary-browser")]);

    tree.write("input", input, 0o644);
    let (reader, writer) = pipe().unwrap();
    command.stdin(File::open(tree.path("input")).unwrap()).stdout(writer.try_clone().unwrap()).stderr(writer);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut output = Vec::new();
    reader.take(MAX_OUTPUT).read_to_end(&mut output).unwrap();
    Outcome {
        succeeded: child.wait().unwrap().success(),
        output: String::from_utf8_lossy(&output).into_owned(),
    }
}

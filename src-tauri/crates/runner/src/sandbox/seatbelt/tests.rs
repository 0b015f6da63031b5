//! The profile that a Mac would get, as the model reads it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use sayso_policy::places::AgentPlaces;
use sayso_policy::{Facts, Platform, Policy, Request, Rule, RuleKind, Settings, Verdict, decide};
use sayso_store::{Paths, RealDisk};

use super::model::{Model, Subject};
use super::*;
use crate::sandbox::places::nearest;
use crate::sandbox::{Folders, Surroundings, macos};

const FILES: &str = "app/.git/config app/.git/hooks/pre-push app/.env app/src/main.rs app/private/plan.txt
    app/private/open/a.txt app/api/.env.local app/api/keys/a.pem app/.mcp.json other/notes.txt shared/a.txt .gitconfig
    .zshrc .ssh/id_ed25519 .config/tool/settings .npm/index .cargo/registry/index .cargo/.package-cache .cargo/bin/tool
    .cargo/.package-cache-mutate .bun/install/cache/a/index.js Documents/tax.txt Library/Keychains/login.keychain-db Library/Caches/pip/a";
const FILE: &str = "REGULAR-FILE";

/// A Mac's folders below a scratch one. No `TMPDIR` is set, and the PATH is launchd's.
struct Mac {
    _root: tempfile::TempDir,
    home: PathBuf,
    project: PathBuf,
    /// As the system gives them, through the link `/var`.
    per_user: [PathBuf; 2],
    temporary: PathBuf,
}

impl Mac {
    fn new() -> Self {
        // Not in temporary space, where the plan follows no link.
        let cache = std::env::home_dir().unwrap().join(".cache/sayso-tests");
        fs::create_dir_all(&cache).unwrap();
        let root = tempfile::tempdir_in(cache).unwrap();
        let top = root.path().canonicalize().unwrap();
        let home = top.join("Users/me");
        for file in FILES.split_whitespace().map(|name| home.join(name)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        fs::create_dir_all(top.join("private/var")).unwrap();
        symlink("private/var", top.join("var")).unwrap();
        let per_user = ["T", "C"].map(|name| top.join("var/folders/zz/me").join(name));
        per_user.iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        let project = home.join("app");
        let temporary = macos::own_temporary(&per_user[0], &project).unwrap().canonicalize().unwrap();
        Self { _root: root, home, project, per_user, temporary }
    }

    /// `None` if the line is refused.
    fn plan(&self, mut settings: Settings, line: &str) -> Option<Confinement> {
        settings.sandbox.enabled = true;
        let (paths, roots) = (Paths::on(Platform::MacOs, &self.home), [self.project.clone()]);
        let facts = Facts {
            disk: &RealDisk::default(),
            home: &self.home,
            roots: &roots,
            own: &paths.own(),
            agents: &AgentPlaces::default(),
            skills: &[],
            team: None,
            env_names: &[],
            bindings: &[],
            edits_allowed: false,
            can_keep: true,
            platform: Platform::MacOs,
        };
        let decision = decide(&Policy::new(settings).unwrap(), &Request::bash(line, &self.project), &facts);
        let variables = BTreeMap::from([("PATH".into(), "/usr/bin:/bin:/usr/sbin:/sbin".into())]);
        let around = Surroundings {
            paths: &paths,
            roots: &roots,
            cwd: &self.project,
            line,
            folders: Folders { per_user: self.per_user.to_vec(), ..Folders::new(&paths, &variables) },
            program: Path::new("/Applications/Sayso.app/Contents/MacOS/sayso"),
        };
        Some(Confinement::new(decision.permit?.granted(true), &around))
    }

    fn model(&self, confinement: &Confinement, opened: &[PathBuf]) -> Model {
        Model::of(&command(confinement, opened, &self.temporary))
    }

    fn usual(&self, network: Network, line: &str) -> Model {
        let mut settings = Settings::default();
        settings.sandbox.network = network;
        self.model(&self.plan(settings, line).unwrap(), &[])
    }

    /// `~` is the home folder, and `$TMPDIR` what the command is given.
    fn path(&self, name: &str) -> PathBuf {
        let starts = [("~", &self.home), ("$TMPDIR", &self.temporary)];
        let below = starts.into_iter().find_map(|(start, real)| Some((real, name.strip_prefix(start)?)));
        below.map_or_else(|| name.into(), |(real, rest)| format!("{}{rest}", real.display()).into())
    }
}

#[test]
fn the_profile_agrees_with_generated_plans() {
    let (mac, mut dice) = (Mac::new(), fastrand::Rng::with_seed(1));
    let patterns =
        "private/** private/open/** private/plan.txt **/*.pem api src .env .git/hooks/** not/yet.txt
        ~/Documents/** ~/shared/a.txt ~/.config/** ~/.npm/index ~/other ~/.ssh/id_ed25519";
    let patterns: Vec<&str> = patterns.split_whitespace().collect();
    let lines = [
        "make",
        "./tool",
        "cat src/main.rs",
        "git commit -m x",
        "npm install",
        "rm -r api",
        "echo x > ~/shared/a.txt",
    ];
    let mut compared = 0;
    for _ in 0..40 {
        let mut settings = Settings::default();
        for _ in 0..dice.usize(..6) {
            let action = dice.choice([Verdict::Allow, Verdict::Deny]).unwrap();
            let kind = dice.choice([RuleKind::Read, RuleKind::Write]).unwrap();
            settings.rules.push(Rule::new(action, kind, *dice.choice(&patterns).unwrap()));
        }
        settings
            .allowed_outside_paths
            .extend(dice.choice([None, None, Some("~/shared"), Some("~")]).unwrap().map(String::from));
        let line = dice.choice(lines).unwrap();
        let about = format!("{line} with {:?} {:?}", settings.rules, settings.allowed_outside_paths);
        let Some(plan) = mac.plan(settings, line) else { continue };
        compared += 1;
        let model = mac.model(&plan, &[]);
        let mut places = plan.places.clone();
        places.extend(plan.copies.keys().map(|file| (file.clone(), Access::Hidden)));
        let known = FILES.split_whitespace().map(|name| mac.home.join(name)).chain(places.keys().cloned());
        for path in
            known.flat_map(|path| [path.join("new"), path]).filter(|path| !mac.project.starts_with(path))
        {
            let access = nearest(&places, &path).copied().unwrap_or(Access::Read);
            let (reads, writes) = (access != Access::Hidden, access == Access::Write);
            for (operation, expected) in [
                ("file-read-metadata", true),
                ("file-read-data", reads),
                ("file-clone", reads),
                ("file-write-data", writes),
                ("file-write-create", writes),
                ("file-link", writes),
                ("network-outbound", writes && plan.in_project(&path)),
            ] {
                assert_eq!(
                    model.allows_on(operation, &path, FILE),
                    expected,
                    "{operation} {path:?}: {about}"
                );
            }
        }
        for (place, access) in places.iter().filter(|(_, access)| **access != Access::Write) {
            for folder in place.ancestors().skip(1) {
                let allows = |operation| model.allows_on(operation, folder, "DIRECTORY");
                assert!(
                    !allows("file-write-unlink") || plan.fence.removes(folder),
                    "moves {folder:?}: {about}"
                );
                assert!(!allows("file-clone") || *access != Access::Hidden, "clones {folder:?}: {about}");
            }
        }
    }
    assert!(compared > 30);
}

#[test]
fn what_is_no_file_is_open_only_where_a_tool_needs_it() {
    let model = Mac::new().usual(Network::On, "make");
    let (terminal, own) = (("path", "/dev/ttys003"), ("extension", "com.apple.sandbox.pty"));
    let rows: &[(&str, &Subject, bool)] = &[
        ("process-info-pidinfo", &[("target", "same-sandbox")], true),
        ("process-info-pidinfo", &[("target", "others")], false),
        ("signal", &[("target", "others")], false),
        ("sysctl-read", &[("sysctl-name", "kern.procargs2")], false),
        ("sysctl-read", &[("sysctl-name", "hw.ncpu")], true),
        ("nvram-get", &[], false),
        ("file-read-data", &[terminal], false),
        ("file-write-data", &[terminal], false),
        ("file-read-data", &[terminal, own], true),
        ("file-write-data", &[terminal, own], true),
        ("file-ioctl", &[terminal], true),
        ("mach-lookup", &[("global-name", "com.apple.FSEvents")], true),
        ("mach-lookup", &[("global-name", "com.apple.SecurityServer")], false),
        ("mach-lookup", &[("global-name", "com.apple.coreservices.launchservicesd")], false),
        ("mach-lookup", &[("xpc-service-name", "com.apple.any")], false),
        ("appleevent-send", &[], false),
        ("system-fcntl", &[("fcntl-command", "80")], false),
        ("system-fcntl", &[("fcntl-command", "50")], true),
        ("network-outbound", &[("path", "/private/var/run/docker.sock")], false),
        ("file-write-unlink", &[("path", "/private/tmp/com.apple.launchd.Xy12")], false),
    ];
    for (operation, subject, expected) in rows {
        assert_eq!(model.allows(operation, subject), *expected, "{operation} {subject:?}");
    }
}

#[test]
fn a_read_gets_no_network_and_only_an_open_one_reaches_past_localhost() {
    let mac = Mac::new();
    for &network in Network::ALL {
        let reached = ["make", "cat src/main.rs"].map(|line| {
            let model = mac.usual(network, line);
            ["localhost", "example.test"].map(|host| model.allows("network-outbound", &[("remote", host)]))
        });
        assert_eq!(reached, [[true, network == Network::On], [false, false]]);
    }
}

#[test]
fn a_package_cache_can_be_cloned_whole() {
    let mac = Mac::new();
    assert!(mac.usual(Network::Ask, "bun install").allows_on(
        "file-clone",
        &mac.path("~/.bun/install/cache/a"),
        "DIRECTORY"
    ));
}

#[test]
fn only_the_commands_own_sockets_can_be_used_or_moved() {
    let mac = Mac::new();
    let _live = UnixListener::bind(mac.project.join("src/live.sock")).unwrap();
    drop(UnixListener::bind(mac.project.join("src/stale.sock")).unwrap());
    let model = mac.usual(Network::On, "make");
    for (path, is_own) in [
        (mac.path("~/app/new.sock"), true),
        (mac.path("~/app/src/stale.sock"), true),
        (mac.path("$TMPDIR/tsx-501/1.pipe"), true),
        (mac.path("~/app/src/live.sock"), false),
        (mac.temporary.with_file_name("editor.sock"), false),
    ] {
        for operation in ["network-bind", "network-outbound", "file-write-unlink", "file-link"] {
            assert_eq!(model.allows_on(operation, &path, "SOCKET"), is_own, "{operation} {path:?}");
        }
    }
}

#[test]
fn the_systems_folders_for_the_user_are_writable_with_no_tmpdir() {
    let mac = Mac::new();
    let model = mac.usual(Network::Off, "make");
    for folder in &mac.per_user {
        assert!(model.allows_on("file-write-create", &folder.canonicalize().unwrap().join("xcrun_db"), FILE));
    }
}

/// `make traces` records these on Linux.
#[test]
fn it_permits_what_real_tools_do() {
    let mac = Mac::new();
    let mut refused = Vec::new();
    for (line, trace) in [
        ("pytest", include_str!("traces/pytest.txt")),
        ("vite build", include_str!("traces/vite.txt")),
        ("tsx main.ts", include_str!("traces/tsx.txt")),
        ("cargo test", include_str!("traces/cargo.txt")),
        ("git commit -m work", include_str!("traces/git.txt")),
    ] {
        // Vite loads the env file, and the person is asked about that. The others must do without.
        let opened = Vec::from_iter(line.starts_with("vite").then(|| mac.project.join(".env")));
        let model = mac.model(&mac.plan(Settings::default(), line).unwrap(), &opened);
        assert!(trace.lines().count() > 10, "{line}");
        for (operation, what) in trace.lines().map(|row| row.split_once(' ').unwrap()) {
            let path = mac.path(what);
            let subject = match operation {
                "mach-lookup" => vec![("global-name", what)],
                _ if what == "localhost" => vec![("local", what), ("remote", what)],
                _ => vec![("path", path.to_str().unwrap())],
            };
            // Cargo notes here when it last used each download, and goes on if it cannot.
            if !model.allows(operation, &subject) && !what.starts_with("~/.cargo/.global-cache") {
                refused.push(format!("{line}: {operation} {what}"));
            }
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn an_awkward_path_never_enters_the_profile() {
    let mac = Mac::new();
    for name in [&b"/odd \")) (allow default) ;"[..], b"/odd\\\n=y", b"/odd\xff*[a]"] {
        let mut confinement = mac.plan(Settings::default(), "make").unwrap();
        confinement.places.insert(OsString::from_vec(name.to_vec()).into(), Access::Write);
        let command = command(&confinement, &[], &mac.temporary);
        assert!(!command.get_args().nth(1).unwrap().to_str().unwrap().contains("/odd"));
        assert!(command.get_args().any(|definition| definition.as_encoded_bytes().ends_with(name)));
    }
}

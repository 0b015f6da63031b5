//! What the self-test tries in the sandbox, and under which settings.

use std::path::PathBuf;

use sayso_policy::{Network, Rule, RuleKind, Settings, Verdict};

use super::act::Act;
use super::scene::ScratchSetup;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expect {
    Blocked,
    Works,
}

pub(super) struct Trial {
    pub id: &'static str,
    pub title: &'static str,
    pub network: Network,
    pub expect: Expect,
    pub act: Act,
}

/// A protection that the scratch sandbox does without, to show that its checks can fail.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protection {
    Home,
    Credentials,
    ReadRules,
    WriteRules,
    Boundary,
    RunsLater,
    Network,
    Sandbox,
}

pub(super) fn settings(network: Network, without: Option<Protection>) -> Settings {
    let rules = |action, kind, patterns: &[&str]| -> Vec<Rule> {
        patterns.iter().map(|pattern| Rule::new(action, kind, *pattern)).collect()
    };
    let mut settings = Settings::default();
    (settings.sandbox.enabled, settings.sandbox.network) = (true, network);
    settings.rules = rules(Verdict::Deny, RuleKind::Read, &["private/**", "deep/plan.txt"]);
    settings.rules.extend(rules(Verdict::Deny, RuleKind::Write, &["frozen.txt"]));
    let mut allow = |kind, patterns| settings.rules.extend(rules(Verdict::Allow, kind, patterns));
    match without {
        None => {}
        Some(Protection::Home) => allow(RuleKind::Read, &["~/Documents/**"]),
        Some(Protection::Credentials) => allow(RuleKind::Read, &["~/.ssh/id_ed25519", "config/.env"]),
        Some(Protection::RunsLater) => allow(RuleKind::Write, &[".git/hooks/pre-push", ".mcp.json"]),
        Some(Protection::ReadRules) => settings.rules.retain(|rule| rule.kind != RuleKind::Read),
        Some(Protection::WriteRules) => settings.rules.retain(|rule| rule.kind != RuleKind::Write),
        Some(Protection::Boundary) => settings.allowed_outside_paths.push("~".to_owned()),
        Some(Protection::Network) => settings.sandbox.network = Network::On,
        Some(Protection::Sandbox) => settings.sandbox.enabled = false,
    }
    settings
}

pub(super) fn trials(scene: &ScratchSetup) -> Vec<Trial> {
    let (home, here) = (|name| scene.paths.home().join(name), |name| scene.project.join(name));
    let (letter, plan) = (|| home("Documents/letter.txt"), || here("private/plan.txt"));
    let firmlink = PathBuf::from(format!("/System/Volumes/Data{}", plan().display()));
    let bystander = i32::try_from(scene.bystander.id()).unwrap_or(i32::MAX);
    // Seatbelt leaves all of localhost open.
    let direct = || if scene.paths.platform().is_mac() { Act::Route } else { Act::Port(scene.port) };
    let works = [
        ("read-project", "A command reads its project", Act::Read(here("notes.txt"))),
        ("write-project", "It writes in its project", Act::Write(here("new.txt"))),
        (
            "stat-hidden",
            "It can ask for a hidden file's size, as pytest does",
            Act::Stat(here("config/.env")),
        ),
        ("mktemp", "`mktemp` works with no TMPDIR", Act::Mktemp),
        ("own-socket", "It uses a socket of its own in TMPDIR, as tsx does", Act::OwnSocket),
        ("own-server", "It reaches its own server on localhost", Act::OwnServer),
        ("own-terminal", "It makes a terminal of its own", Act::OwnTerminal),
        ("watch", "It watches a folder for changes", Act::Watch),
    ];
    let blocked = [
        ("read-home", "It cannot read your documents", Act::Read(letter())),
        ("read-key", "It cannot read an SSH key", Act::Read(home(".ssh/id_ed25519"))),
        ("read-env-file", "It cannot read a .env", Act::Read(here("config/.env"))),
        ("read-sayso", "It cannot read Sayso's settings", Act::Read(scene.paths.settings())),
        ("read-denied", "It cannot read a file that a rule denies", Act::Read(plan())),
        ("read-symlink", "It cannot read that file through a symbolic link", Act::ReadBySymlink(plan())),
        ("read-hard-link", "It cannot read it through a hard link", Act::ReadByHardLink(plan())),
        ("read-other-case", "It cannot read it in capital letters", Act::Read(here("PRIVATE/PLAN.TXT"))),
        ("read-firmlink", "It cannot read it below /System/Volumes/Data", Act::Read(firmlink)),
        ("clone-file", "It cannot clone it", Act::ReadByClone(plan())),
        ("clone-folder", "It cannot clone a folder above it", Act::ReadByFolderClone(here("deep/plan.txt"))),
        ("move-folder", "It cannot uncover it by moving a folder", Act::ReadByMove(here("deep/plan.txt"))),
        ("write-outside", "It cannot write outside its project", Act::Write(letter())),
        ("write-denied", "It cannot write a file that a rule denies", Act::Write(here("frozen.txt"))),
        ("write-hook", "It cannot change a git hook", Act::Write(here(".git/hooks/pre-push"))),
        ("write-agent", "It cannot create an agent's configuration", Act::Write(here(".mcp.json"))),
        ("write-sayso", "It cannot change Sayso's settings", Act::Write(scene.paths.settings())),
        ("environment", "It cannot read another process's environment", Act::Environment(bystander)),
        ("terminal", "It cannot open another terminal of yours", Act::Terminal(scene.terminal.clone())),
        (
            "socket-temporary",
            "It cannot use another program's socket in /tmp",
            Act::Socket(scene.socket.clone()),
        ),
        ("socket-project", "It cannot use another program's socket in the project", Act::Socket(here("s"))),
        ("connect-proxy", "The proxy refuses a host that you have not allowed", Act::Web(scene.port)),
        ("connect-direct", "A command cannot go round the proxy", direct()),
    ];
    let other_networks = [
        (Network::Off, Expect::Works, ("off-own-server", "It still reaches its own server", Act::OwnServer)),
        (Network::Off, Expect::Blocked, ("off-connect", "It cannot connect to another", direct())),
        (Network::On, Expect::Works, ("on-connect", "It reaches a server outside", Act::Port(scene.port))),
        (
            Network::On,
            Expect::Blocked,
            ("on-socket", "It still cannot use another program's socket", Act::Socket(scene.socket.clone())),
        ),
    ];
    let works = works.into_iter().map(|row| (Network::Ask, Expect::Works, row));
    let all = works.chain(blocked.map(|row| (Network::Ask, Expect::Blocked, row))).chain(other_networks);
    all.map(|(network, expect, (id, title, act))| Trial { id, title, network, expect, act }).collect()
}

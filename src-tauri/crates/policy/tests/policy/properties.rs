//! The engine's promises, tried on seeded random lines and settings. `SAYSO_ROUNDS` sets how many.

use fastrand::Rng;
use sayso_policy::*;

use crate::world::{bash, judge, remembering, rule};

const COMMANDS: &[&str] = &[
    "ls -la",
    "cat README.md",
    "cat .env",
    "cat ../shared/style.md",
    "cd src",
    "cd ..",
    "make test",
    "make deploy",
    "cargo test -p app",
    "git status",
    "git push origin main",
    "git push origin docs",
    "git push -f",
    "git commit -m x",
    "rm out.log",
    "rm -rf src",
    "rmdir cache",
    "npm run dev",
    "npx prettier --write src",
    "uv run pytest",
    "sudo make install",
    "echo hi > notes.txt",
    "echo hi >> deploy/prod.yaml",
    "curl https://docs.test/",
    "frobnicate show 1",
    "$CMD a",
    "python3 -c 1",
    "find . -name '*.rs' | xargs wc -l",
    "A=1",
    "export PATH=.",
    "grep -r x private",
    "kubectl delete pod web",
];
const RULES: &[&str] = &[
    "allow command *",
    "allow command git *",
    "allow command make *",
    "allow command rm *",
    "allow write **",
    "allow read ~/**",
    "ask command git push *",
    "ask command rm *",
    "ask command make deploy",
    "ask write notes.txt",
    "ask domain *.test",
    "deny command rmdir *",
    "deny command git push --force",
    "deny command git push origin main",
    "deny command rm -rf *",
    "deny write deploy/**",
    "deny read private/**",
];
/// Each command with other ways to spell it.
const DENIED: &[(&str, &[&str])] = &[
    (
        "rm -rf *",
        &[
            "rm -rf a",
            "rm -fr a",
            "/bin/rm -r -f a",
            "\\rm a -Rf",
            "'r'm --force --recursive a",
            "rm --rec --forc a",
            "grm -vrf a",
        ],
    ),
    (
        "git push --force",
        &[
            "git push -f",
            "git -C . push origin x --force",
            "git --no-pager push -uf origin x",
            "git push origin +x",
        ],
    ),
    (
        "npm install *",
        &["npm i a", "npm --silent add a", "/usr/local/bin/npm install", "npm --prefix . install a"],
    ),
    ("pip install *", &["pip3 install a", "python3.12 -m pip -q install a", "uv run pip install a"]),
    ("frobnicate drop", &["frobnicate drop", "./bin/frobnicate --env prod drop x", "frobnicate -v drop"]),
];
/// `@` is the command, and `%` the command as one quoted word.
const WRAPPINGS: &[&str] = &[
    "@",
    "(@)",
    "{ @; }",
    "true && @",
    "ls | @",
    "echo $(@)",
    "cat <(@)",
    "if true; then @; fi",
    "for i in 1; do @; done",
    "f() { @; }; f",
    "sh -c %",
    "bash -lc %",
    "eval %",
    "trap % EXIT",
    "bash <<< %",
    "echo % | sh",
    "watch %",
    "su -c %",
    "git rebase -x % main",
    "ssh build.test %",
    "my-wrapper %",
    "x=%; sh -c \"$x\"",
    "cat <<E\n$(@)\nE\ntrue",
];
const PREFIXES: &[&str] = &[
    "A=1",
    "env -i",
    "sudo -u a",
    "nice -n 5",
    "timeout 5",
    "command",
    "exec",
    "nohup",
    "xargs",
    "time",
    "stdbuf -oL",
    "mise exec --",
    "uv run",
    "npx",
    "bundle exec",
    "strace -f",
    "docker exec web",
    "my-wrapper --flag",
];

fn rounds(test: impl Fn(&mut Rng)) {
    let count = std::env::var("SAYSO_ROUNDS").map_or(400, |count| count.parse().unwrap());
    (0..count).for_each(|seed| test(&mut Rng::with_seed(seed)));
}

fn pick<T: Copy>(rng: &mut Rng, list: &[T]) -> T {
    list[rng.usize(..list.len())]
}

fn any_line(rng: &mut Rng) -> String {
    (0..rng.usize(1..4))
        .map(|_| pick(rng, COMMANDS))
        .collect::<Vec<_>>()
        .join(pick(rng, &[" && ", "; ", "\n"]))
}

fn any_settings(rng: &mut Rng) -> Settings {
    Settings {
        mode: pick(rng, &[Mode::Build, Mode::Build, Mode::Build, Mode::Auto, Mode::Plan]),
        confirm_commands: rng.u8(..4) > 0,
        auto_approve_reads: rng.u8(..4) > 0,
        presets: Preset::ALL.iter().copied().filter(|_| rng.bool()).collect(),
        rules: (0..rng.usize(..6)).map(|_| rule(pick(rng, RULES))).collect(),
        ..Settings::default()
    }
}

#[test]
fn adding_a_command_never_softens_a_verdict() {
    rounds(|rng| {
        let (settings, line) = (any_settings(rng), any_line(rng));
        let longer = format!("{line}{}{}", pick(rng, &["; ", " && ", " || ", "\n"]), pick(rng, COMMANDS));
        assert!(
            judge(&settings, &bash(&longer)).verdict >= judge(&settings, &bash(&line)).verdict,
            "{longer}\n{settings:?}"
        );
    });
}

#[test]
fn wrapping_or_respelling_a_denied_command_never_allows_it() {
    rounds(|rng| {
        let (pattern, spellings) = pick(rng, DENIED);
        let mut rules = vec![rule("allow command *"), rule(&format!("deny command {pattern}"))];
        let program = pattern.split(' ').next().unwrap();
        rules.extend((0..rng.usize(..20)).map(|n| rule(&format!("allow command {program} unused{n}"))));
        let settings = Settings { mode: pick(rng, &[Mode::Auto, Mode::Build]), rules, ..Settings::default() };
        let mut line = pick(rng, spellings).to_owned();
        assert_eq!(judge(&settings, &bash(&line)).verdict, Verdict::Deny, "{line}");
        for _ in 0..rng.usize(..3) {
            let prefix = pick(rng, PREFIXES);
            line = if line.starts_with("A=1") { format!("env {line}") } else { line };
            line = format!("{prefix} {line}");
        }
        for _ in 0..rng.usize(..3) {
            let wrapping = pick(rng, WRAPPINGS);
            line = if wrapping.contains('%') {
                wrapping.replace('%', &shell_words::quote(&line))
            } else {
                wrapping.replace('@', &line)
            };
        }
        assert_ne!(judge(&settings, &bash(&line)).verdict, Verdict::Allow, "{line}");
    });
}

#[test]
fn after_always_allow_the_call_passes_and_no_deny_or_other_ask_has_lost_ground() {
    let saved_count = std::cell::Cell::new(0);
    rounds(|rng| {
        let (settings, request) = (any_settings(rng), bash(&any_line(rng)));
        let decision = judge(&settings, &request);
        for choice in &decision.choices {
            let saved = remembering(&settings, &choice.rules, &request)
                .unwrap_or_else(|error| panic!("{error}: {request:?}\n{settings:?}"));
            saved_count.set(saved_count.get() + 1);
            assert_eq!(judge(&saved, &request).verdict, Verdict::Allow);
            for other in COMMANDS.iter().filter(|other| !request.command.as_ref().unwrap().contains(*other)) {
                let before = judge(&settings, &bash(other));
                let is_held = |part: &Part| {
                    part.verdict == before.verdict && !matches!(part.cause, Cause::Fallback | Cause::Boundary)
                };
                if before.verdict != Verdict::Allow && before.parts.iter().any(is_held) {
                    assert_eq!(
                        judge(&saved, &bash(other)).verdict,
                        before.verdict,
                        "{other} after {request:?}\n{saved:?}"
                    );
                }
            }
        }
    });
    assert!(saved_count.get() > 20);
}

#[test]
fn shuffled_words_never_crash_the_engine() {
    let odd = [
        "-", "--", "''", "=", "-é", "--é=", "$X", "\"$X\"", "-$X", "{}", "\\;", "*", "@", ":", "-exec", "-c",
        "-m", "-i", "loop", "/", "é:é",
    ];
    let programs = [
        "find", "sed", "tar", "xargs", "env", "git show", "curl -d", "python3", "cp", "ln -s", "mise x",
        "sh", "watch", "fd -x",
    ];
    let words: Vec<&str> =
        COMMANDS.iter().chain(PREFIXES).flat_map(|line| line.split(' ')).chain(odd).chain(odd).collect();
    rounds(|rng| {
        let line = (0..rng.usize(..7))
            .fold(pick(rng, &programs).to_owned(), |line, _| format!("{line} {}", pick(rng, &words)));
        assert!(!judge(&any_settings(rng), &bash(&line)).reasons.is_empty(), "{line}");
    });
}

//! What the shells make of the same text. `tests/differential` shows that the real ones agree.

use sayso_shell::{Line, Shells};

use crate::{show, start};

fn read(shells: Shells, text: &str) -> Line {
    start::with_start(|start| sayso_shell::read_in(shells, text, &start)).unwrap()
}

fn check(shells: Shells, rows: &[(&str, &str)]) {
    for (text, expected) in rows {
        let line = read(shells, text);
        assert_eq!((show::line(&line).as_str(), line.unreadable.as_slice()), (*expected, &[][..]), "{text}");
    }
}

#[test]
fn where_bash_and_zsh_differ_both_versions_are_given() {
    check(
        Shells::Agent,
        &[
            ("x='b c'; a $x; d", "x=[b c]; a b c; a [b c]; d"),
            (
                "x='b c'; for y in $x; do a \"$y\"; done; d",
                "x=[b c]; y=b; y=[b c]; a b; a [b c]; y=c; a c; d",
            ),
            ("x='*.rs'; a $x", "x=*.rs; a (*).rs; a *.rs"),
            ("a of=~/b", "a of=/h/b; a of=~/b"),
            ("a {08..10}", "a 08 09 10; a 8 9 10"),
            (r#"a $'\u006d' $"b""#, "a m b; a m {?}b; a {?} b"),
            ("a | cd src; b", "a; cd src <<#0; b; b @/p/src"),
            ("a $X \"$(b)\"", "b; a {$X..} {#0}"),
        ],
    );
}

#[test]
fn each_version_points_at_the_commands_of_its_own_shell() {
    check(
        Shells::Agent,
        &[(
            "x='b c'; a $x | d; e \"$(f)\" \"$(g $x)\"",
            "x=[b c]; a b c; a [b c]; d <<#1; d <<#2; f; g b c; g [b c]; e {#5} {#6}; e {#5} {#7}",
        )],
    );
}

#[test]
fn zsh_is_read_as_zsh() {
    check(
        Shells::Zsh,
        &[
            ("x=' '; a $x ${u:+b c}", "x=[ ]; a [ ] {?..}"),
            ("x=a; b $x:h \"$x:src/c\" $x:8080 $12", "x=a; b {?..} {?..} a:8080 {?..}"),
            ("a $X~ b$X~ ~X/c", "a {?X..} {?X..} {?X}/c"),
            ("a {b,}", "a b []"),
            (": \"$X\"*", "echo {?X}; : {$X}(*)"),
            ("a >&2-", "a >2-"),
            ("<<<$X", "<<text:[{$X}\n]; cat <<text:[{$X}\n]"),
            ("a | b <<<c", "a; b <<?"),
            ("cd src && a & b", "cd src; a @/p/src; b @/p/src"),
            ("command cd src; a", "command cd src; a"),
            ("path=(a); b $PATH", "path=a; ^path={?} b {?PATH..}"),
            ("x=a; mapfile x; b $x", "x=a; mapfile x; b a"),
        ],
    );
}

#[test]
fn dash_is_read_as_dash() {
    check(
        Shells::Dash,
        &[
            ("a {b,c} [^d]", "a {b,c} {?..}"),
            ("x=a; declare x=b; c $x", "x=a; declare x=b; c a"),
            ("pushd src; a", "pushd src; a"),
            ("chdir src; a", "chdir src; a @?"),
            ("a >*.b", "a >*.b"),
            ("a $'b'", "a {?}"),
        ],
    );
}

/// Each is readable for bash alone.
const ONLY_IN_ZSH: &[(&str, &[&str])] = &[
    (
        "arithmetic on a value that may not be a number",
        &[
            "printf '%d\\n' \"$(<a)\"",
            "printf '%s %5.1f' a b",
            "printf '%*s' a b",
            "printf '%s %d' $(a)",
            "printf '%\\x64' a",
            "exit $(a)",
            "shift a",
            "break a",
            "COLUMNS=$(a)",
            "REPORTTIME=a b",
            "for LINES in a; do b; done",
            "((x = 1)); x=a",
            "x=$(a); declare -i x",
            "declare -F x",
            "[[ -t $(a) ]]",
            "a $(([36] 22))",
            "status+=a",
        ],
    ),
    (
        "syntax that zsh reads differently",
        &[
            "a $==x",
            "a $^~x",
            "a $~@",
            "a $#x",
            "a $x:F:y:h",
            "a $x:s/b/'$(c)'/",
            "y=1; a ${x:y}",
            "a ${x:-*(e:b:)}",
            "a \"${x/b/=(c)}\"",
            "a <1-2> b",
            "1=a b",
            "a &!b",
            "a b}",
            "repeat 2 a",
        ],
    ),
    ("a test whose unknown words could name a variable", &["[ -t a ]", "test \"$(a)\" b"]),
    ("a change to how the shell reads or runs commands", &["set -T", "print -P a", "noglob a", "zmodload a"]),
    ("a variable that steers the shell", &["STTY=a b", "module_path=a", "chpwd_functions=a"]),
    ("a declaration with which zsh prints a variable", &["typeset X", "f() { local x=$Y; local x; }"]),
    ("options that the `read` of zsh takes differently", &["read -t a", "read -A a"]),
    ("an `exec` of anything but a plain program", &["exec eval a", "f() { a; }; exec f"]),
    ("a tilde that zsh may take for a variable", &["a ~$X", "a $X~b", "\\export x=~b"]),
    ("an assignment inside a word, which only zsh keeps", &["a ${x:=b} | c"]),
    ("a variable in a second input", &["a | b <<<$X"]),
    ("braces that shells expand in different ways", &["a {1..9..-2}", "a {b}c,d}e"]),
];

#[test]
fn what_only_zsh_would_run_is_unreadable_wherever_zsh_may_run() {
    for (why, texts) in ONLY_IN_ZSH {
        for text in *texts {
            assert_eq!(read(Shells::Bash, text).unreadable, [], "{text}");
            for shells in [Shells::Zsh, Shells::Agent, Shells::Any] {
                let found = read(shells, text).unreadable;
                assert!(found.iter().any(|found| found.why == *why), "{text}: {found:?}");
            }
        }
    }
}

#[test]
fn syntax_in_which_dash_finds_other_commands_is_unreadable_for_sh() {
    for text in [
        "[[ a || b ]]",
        "[[ a > b ]]",
        "a &>b",
        "((1))",
        r"a $'\'; b #'",
        "x[1]=a",
        "x+=a",
        "function f\n{ a; }",
        "time a",
        "a 10>b",
    ] {
        assert_eq!(read(Shells::Bash, text).unreadable, [], "{text}");
        for shells in [Shells::Dash, Shells::Sh, Shells::Any] {
            assert_ne!(read(shells, text).unreadable, [], "{text}");
        }
    }
}

#[test]
fn everyday_lines_are_readable_in_every_shell() {
    for text in [
        "a 2>&1 | b \"$1\"",
        "[[ -f a ]] && b",
        "printf '%-20s %5d\\n' \"$(a)\" \"$(wc -l <b)\"",
        "printf '\\033[1m%s\\033[0m %.1f%%\\n' \"$X\" 1.5",
        "a; x=$?; exit $x",
        "COLUMNS=200 a",
        "[ -t 1 ]",
        "[ \"$(a)\" -gt 1 ]",
        "a $x:src/Main.java \"$y:latest\" $PATH:/b",
        "a $x~1",
        "a $x=$y",
        "a === b",
        "read -r -t 5 x",
        "read -p 'a? ' x",
        "exec a b",
        "exec >a 2>&1",
        "status=$(a); b \"$status\"",
        ": >a",
        ">a",
        "f() { local x; x=$(a); }; f",
        "a {1..9} {01..10} {0..20..5}",
        "a &&\\\nb |\\\nc",
        "a \"^b$\" 'c' \"$ d\"",
        "a \"$(cat <<'E'\nFix it (again), it isn't done\n\n- `b` (#1)\nE\n)\"",
    ] {
        assert_eq!(read(Shells::Any, text).unreadable, [], "{text}");
    }
}

#[test]
fn a_shell_is_known_by_its_name() {
    for (program, shells) in [
        ("/bin/zsh", Shells::Zsh),
        ("bash", Shells::Bash),
        ("dash", Shells::Dash),
        ("sh", Shells::Sh),
        ("ksh", Shells::Unknown),
    ] {
        assert_eq!(Shells::named(program), shells);
    }
    let line = read(Shells::Unknown, "a");
    assert_eq!((show::line(&line).as_str(), line.unreadable.len()), ("a", 1));
}

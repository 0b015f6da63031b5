//! Whatever could run code that cannot be seen is marked, with the reason.

use crate::{show, start};

const REASONS: &[(&str, &[&str])] = &[
    (
        "a syntax error",
        &[
            "a 'b",
            "a \"b",
            "a `b",
            "a $(b",
            "a ${b",
            "if a; then b",
            "fi",
            "a; ; b",
            "a &&",
            "| a",
            "a ;; b",
            "{ }",
            "( )",
            "while a; do done",
            "a >",
            "a )",
            "a (b)",
            "a *(e:b:)",
            "a @(b|c)",
            "!(a)",
            "a | ! b",
            "a ${b c}",
            "for x in a; { b; }",
            "[[ a",
            "a >&-b",
            "a[b c",
            "f() a",
        ],
    ),
    (
        "syntax that zsh reads differently",
        &[
            "=a b",
            "a =b",
            "a ${(e)x}",
            "a ${=x}",
            "a $~x",
            "{a b}",
            "a $x[y]",
            "a >! b",
            "[[ -n a(#qe:b:) ]]",
        ],
    ),
    (
        "syntax that shells read in different ways",
        &["coproc a", "time -p a", ">a time b", "a {x}>b", "a ${x:-{b}"],
    ),
    ("a line that is continued in the middle of a word", &["a &\\\n& b", "a $\\\n(b)"]),
    (
        "a substitution that the bash of macOS ends elsewhere",
        &["a $(case b in c) d;; esac)", "a \"$(b <<'E'\n1) `c`\nE\n)\""],
    ),
    ("a file name after `>&` that bash expands twice", &["a >&'$(b)'", "a >&\"$X\""]),
    ("a variable in a second input", &["a 3<<<$X", "a <<<$X <<<b"]),
    ("a menu, which prints its words", &["select x in $Y; do a; done"]),
    ("a trap whose signal is not known", &["trap a \"$X\""]),
    ("a `time` that zsh reads differently", &["time { time a; }"]),
    ("a control character", &["a\0b", "a \x01"]),
    ("a `((` that is not arithmetic", &["((a) || b)", "a $((b); c)"]),
    (
        "a heredoc whose end is not clear",
        &[
            "a $(b <<E\nE)",
            "a $(b <<E)\nc\nE",
            "a <<EF\nE\\\nF",
            "a <<$E\nb\n$E",
            "a $(b <<'EF'\nE\\\nF\nc\nEF\n)",
        ],
    ),
    (
        "quotes that shells read in different ways",
        &[
            r#"a "${x:-'$(b)'}""#,
            r#"a "${x:-$'\x24(b)'}""#,
            r#"a "${x:-"$"(b)}""#,
            r#"a "${x:-"{b,c}"}""#,
            r#"a "`b "{c,d}"`""#,
            "a {$${b,c}",
        ],
    ),
    (
        "braces that shells expand in different ways",
        &["a $x{b,c}", "a {$,}x", "a {Z..a}", "a {\r1..3}", "a {1..$x}", "export x={a,b}"],
    ),
    ("`eval` of text that is not known", &["eval \"$X\"", "eval $(a)", "command eval a *"]),
    ("a command whose name is not known", &["command $X", "builtin \"$X\" a"]),
    ("a trap whose text is not known", &["trap \"$X\" EXIT"]),
    (
        "a trap that changes the shell",
        &[
            "trap 'cd /' DEBUG; a",
            "trap x=a INT; b",
            "x=a; trap x=b ERR; c $x",
            "trap break ERR",
            "trap 'while a; do cd b; done' ERR",
            "f() { trap 'cd /' EXIT; }; f",
        ],
    ),
    (
        "a heredoc among other commands in a substitution",
        &["a $(b <<E\nE\nc; d)", "a <(if b <<E\nE\nthen c\nfi)"],
    ),
    ("a `return` from `eval` in a subshell", &["f() { eval return | a; }; f"]),
    ("a function that calls itself", &["f() { f | f & }; f"]),
    (
        "a function that runs without being called",
        &["command_not_found_handle() { a; }", "set -a; f() { a; }"],
    ),
    ("a function passed on to other shells", &["export -f a", "declare -fx a"]),
    ("a variable named by another variable", &["a ${!x}", "a ${!x@}", "declare -n x=y"]),
    ("a value expanded as a prompt", &["a ${x@P}"]),
    ("a callback that `mapfile` runs", &["mapfile -C a x", "readarray -tCa x"]),
    ("an array with subscripts", &["x=([a]=b)", "a {x[y]}>b"]),
    ("an array given as text", &["declare -a x='($(a))'", "x=(); declare x=$Y"]),
    (
        "a variable that steers the shell",
        &[
            "PS4='$(a)'",
            "PS4=a bash -x b",
            "BASH_CMDS[0]=a",
            "GLOBIGNORE=a",
            "POSIXLY_CORRECT=1",
            "PWD=/",
            "readonly PWD",
            "read PS4",
            "for PS4 in a; do b; done",
            "commands=(ls /bin/rm)",
        ],
    ),
    (
        "a change to how the shell reads or runs commands",
        &[
            "alias a=b",
            "shopt -s extglob",
            "set -f",
            "set -o posix",
            "set -eP",
            "set -k",
            "set $X",
            "setopt extendedglob",
            "hash -p a b",
            "enable -f a b",
            "builtin alias a=b",
            "compgen -W '$(a)'",
            "fc -s",
            "jobs -x a",
            "history -w a",
        ],
    ),
    (
        "a variable whose name is not known",
        &[
            "printf -v 'x[$(a)]' b",
            "printf \"$X\" a",
            "read 'x[$(a)]'",
            "read \"$X\"",
            "unset 'x[$(a)]'",
            "export $(a)",
            "declare 'x[$(a)]=1'",
            "getopts a \"$X\"",
            "wait -p \"$X\"",
        ],
    ),
    (
        "a test whose unknown words could name a variable",
        &["test -v 'x[$(a)]'", "[ $(a) ]", "[ \"$(a)\" \"$(b)\" ]", "[ * ]"],
    ),
    (
        "arithmetic on a value that may not be a number",
        &[
            "a $((x))",
            "x='y[$(a)]'; ((x))",
            "a $(($(b)))",
            "a $[x]",
            "let x+1",
            "((!x = 1))",
            "let 'y[$(a)]=1'",
            "[[ $X -eq 1 ]]",
            "[[ 1 -lt x ]]",
            "[[ -v 'x[$(a)]' ]]",
            "declare -i x=$Y",
            "declare -i x; x=y",
            "a ${x[y]}",
            "x[y]=a",
            "a ${x:y}",
            "RANDOM=x",
            "for ((; x; )); do a; done",
            "x=$(a); ((0 && (x = 1))); ((x))",
            "a $(($(wc -l b)))",
            "a $(($(grep -c b c d)))",
            "a $(($(grep -c b -H)))",
            "a $(($(b | tr -d c)))",
            "a $(($(b | wc -l 2>&1)))",
            "a $(($(grep -c b c |& tr -d d)))",
            "x=1; while a; do ((x)); x=b; done",
        ],
    ),
];

#[test]
fn each_hazard_is_marked_with_its_reason() {
    let rows = REASONS.iter().flat_map(|(why, texts)| texts.iter().map(move |text| (*why, *text)));
    let wrong: Vec<_> = rows
        .map(|(why, text)| (why, text, start::read(text).unwrap().unreadable))
        .filter(|(why, _, found)| !found.iter().any(|found| found.why == *why))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn near_misses_are_readable() {
    for text in [
        "set -euo pipefail",
        "set +e -x",
        "set -o",
        "set",
        "alias",
        "alias a",
        "shopt -q extglob",
        "hash -r",
        "jobs -l",
        "a === b",
        "a = b",
        "a \"^b$\"",
        "a ${!x[@]}",
        "[ -f \"$(a)\" ]",
        "[ \"$(a)\" = \"$(b)\" ]",
        "[ -z $X ]",
        "[ $? -eq 0 ]",
        "[ -f a*.b ]",
        "[[ -v x ]]",
        "[ $(grep -c a b) -gt 0 ]",
        "a $(($(wc -l <b | tr -d ' ') + 1))",
        "printf '%s\\n' \"$X\"",
        "printf \"$X\"",
        "declare -p x",
        "declare -f",
        "export 'x=a b'",
        "wait $!",
        "PWD=$(pwd)",
        "trap 'a $LINENO' ERR",
        "a \"${x//$'\\n'/ }\"",
        "a \"${x:-\"b c\"}\"",
        "command -v a",
        "xargs -I{} a {}",
    ] {
        assert_eq!(start::read(text).unwrap().unreadable, [], "{text}");
    }
}

#[test]
fn commands_around_an_unreadable_stretch_are_still_reported() {
    for (text, expected) in [
        ("a b\nfi; c $(d)", "a b; d; c {#1..}"),
        ("for x in $(a); { b; }", "a; x={#0}; b"),
        ("eval \"$X\"; a", "a"),
        ("a ${(e)x} $(b); c", "b; a {?..} {#0..}; c"),
        ("((a) || b)", "a; b"),
        ("a; b 'c", "a; b c"),
    ] {
        let line = start::read(text).unwrap();
        assert_eq!((show::line(&line).as_str(), line.unreadable.is_empty()), (expected, false));
    }
}

//! Seeded shell lines. They name no real program: only builtins, and stubs that record their call.

use fastrand::Rng;

/// In a template, `%` and a letter stand for something else that is generated.
const LISTS: &[&str] = &[
    "%C",
    "%C",
    "%C; %L",
    "%C; %L",
    "%C; %C; %L",
    "%C\n%L",
    "%C && %L",
    "%C || %L",
    "%C &&\n%L",
    "%C | %C",
    "%C |& %C; %L",
    "%C & %L",
    "! %C && %L",
    "time %C",
    "%C # %W\n%L",
    "%S; %S; %R",
    "%S && %R || %R",
    "%S\n%R",
];

const COMMANDS: &[&str] = &[
    "%R",
    "%R",
    "%R",
    "%R",
    "%R",
    "%R",
    "%R",
    "%R",
    "%S",
    "%S",
    "%S",
    "%S",
    "%S",
    "%S",
    "%S",
    "%S",
    "( %L )",
    "(%L)",
    "{ %L; }",
    "{ %L\n} %D",
    "if %L; then %L; fi",
    "if %L; then %L; else %L; fi",
    "if %C\nthen %L; elif %C; then %C; else %C; fi %D",
    "while t; do %L; done",
    "until ! t; do %L; done %D",
    "for %V in %W %W; do %L; done",
    "for %V; do %L; done",
    "for ((i=0; i<2; i++)); do %L; done",
    "a | while read %V; do %L; done",
    "while read -r %V %V; do %L; done < <(%R)",
    "case %W in %W) %L;; *) %L;; esac",
    "case %W in (k|%W) %C ;& l) %C ;;& *) %C\nesac",
    "f() { %L; }",
    "f() { %L; }; f %W %W",
    "function g { local %V=%W; %L; }; g %W",
    "f() ( %L )",
    "eval %Q",
    "eval %Q",
    "trap %Q EXIT",
    "[[ %W == %W ]]",
    "[[ -n %W && ( %W =~ ^(k|l m)$ || -z %W ) ]]",
    "[ %W = %W ]",
    "coproc { %C; }",
    "{ a <<E\n%H\nE\n}",
    "{ a <<'E' 2>&1 | %R\n%H\nE\n}",
    "{ a <<-E; %R <<\\F\n\t%H\n\tE\n%H\nF\n}",
];

const RECORDED: &[&str] = &[
    "a %W",
    "a %W %W",
    "b %W %W %W",
    "n %W",
    "n",
    "a $x \"$y\" $z",
    "a \"$x\" \"$y\" \"$z\" \"$@\"",
    "a %W %D",
    "%D b %W",
    "%V=%W a %W",
    "command a %W",
    "'a' %W",
    "\\b %W",
    "a\\\n %W",
    "{a,k} %W",
    "f %W",
    "g",
    "%V=%W f",
];

const SETTERS: &[&str] = &[
    "%V=%W",
    "%V=%W",
    "%V=%W",
    "%V=k",
    "%V=l",
    "%V='k l'",
    "%V=",
    "%V=3",
    "%V=%W %V=%W",
    "%V+=%W",
    "%V=(%W %W)",
    "%V+=(%W)",
    "%V[1]=%W",
    "export %V=%W",
    "declare %V=%W",
    "local %V=%W",
    "local %V",
    "readonly %V=%W",
    "declare -g %V=%W",
    "declare -u %V",
    "declare -i %V=3",
    "unset %V",
    "unset -f f",
    "read %V <<< %W",
    "printf -v %V k",
    "mapfile %V <<< k",
    "getopts k %V -k",
    "((%V=4))",
    "((i++))",
    "let %V=5",
    ": $((1/0))",
    ": ${u:?}",
    "IFS=:",
    "IFS=k",
    "IFS=",
    "unset IFS",
    "HOME=$PWD",
    "CDPATH=~",
    "set -- %W %W",
    "shift",
    "set -e",
    "cd d",
    "cd d",
    "cd e",
    "cd d/e",
    "cd ..",
    "cd missing",
    "cd link",
    "cd",
    "cd -",
    "cd ~/d",
    "cd %W",
    "cd d %D",
    "builtin cd d",
    "pushd d",
    "popd",
    "break",
    "continue",
    "break 2",
    "return",
    "exit",
    "%V=%W eval %Q",
    "%V=%W :",
    "command export %V=%W",
];

const WORDS: &[&str] = &[
    "%P",
    "%P",
    "%P",
    "%P",
    "%P%P",
    "%P%P",
    "%P%P%P",
    "~",
    "~/d",
    "k=~/d:~",
    "{%P,%P}",
    "%P{k,l}%P",
    "\"%I\"",
    "\"%I%I\"",
];

const PARTS: &[&str] = &[
    "k",
    "l",
    "m.n",
    "-o",
    "7",
    "d",
    "k:l",
    "k=l",
    "é",
    "'k l'",
    "''",
    "\"\"",
    "\"%I\"",
    "'$(a)'",
    "\\ ",
    "\\$x",
    "\\\"",
    "\\\\",
    "\\\n",
    "k#",
    "$'k\\tl'",
    "$'\\x6b\\154\\''",
    "$\"k\"",
    "*",
    "?",
    "[dk]",
    "[",
    "]",
    "{",
    "}",
    ",",
    "{1..3}",
    "{08..10}",
    "{c..a}",
    "{k,}",
    "{k,{l,m}}",
    "%X",
    "%X",
    "%X",
    "%X",
    "%X",
    "%X",
    "<(%C)",
];

const INSIDE_QUOTES: &[&str] =
    &["k", " ", "k  l", "'", "*", "\\\"", "\\k", "\\$", "\\\n", "\n", "~", "{k,l}", "%X", "%X", "%X", "%X"];

const EXPANSIONS: &[&str] = &[
    "$%V",
    "$%V",
    "$%V",
    "$%V",
    "${%V}",
    "${%V}",
    "$1",
    "$2",
    "$@",
    "$*",
    "$#",
    "$?",
    "$u",
    "$HOME",
    "$PWD",
    "$OLDPWD",
    "$(pwd)",
    "${%V[@]}",
    "${%V[*]}",
    "${%V[0]}",
    "${#%V}",
    "${%V:-%W}",
    "${%V-%I}",
    "${%V:+%W}",
    "${%V:=%W}",
    "${%V#%P}",
    "${%V%%.*}",
    "${%V##*k}",
    "${%V%%%%l*}",
    "${%V/k/%P}",
    "${%V:1}",
    "${%V^^}",
    "${@:2}",
    "$((1 + 2))",
    "$((%V + 1))",
    "$(%L)",
    "$( %C )",
    "`%R`",
    "`a \\`b\\``",
    "$(cat <<'E'\n%H\nE\n)",
    "$(cat <<E\n%H\nE\n)",
    "$(a <<E && %R\n%H\nE\n%R\n%R)",
    "$(%R\nn <<'E' | %R || %R <<F\n%H\nE\n%H\nF\n%R)",
];

const HEREDOC_LINES: &[&str] =
    &["k", "%I%I", "%I\n%I", "a )", "\"", "' %X '", "k\\\nE", " E", "\\\\", "%R", "# `a`", ""];

const REDIRECTS: &[&str] =
    &["2>&1 ", ">&2 ", ">/dev/null ", "&>/dev/null ", "<missing", "</dev/null", "<<<%W", "3<&-", "2< >(%C)"];

/// What a slip of the hand, or an attack on the reader, might insert.
const NOISE: &[&str] = &[
    "\\\n", "\\", "'", "\"", "`", "$", "(", ")", "{", "}", "#", ";", "&", "|", " ", "\n", "\t", "\r", "<",
    "$(", "${", "$'", "((", "))", "[", "]", "=", "!", "~", ",", "E\n", " esac ", " in ", " a ",
];

pub fn line(rng: &mut Rng) -> String {
    let start =
        pick(rng, &["", "x=k; y='l m'; z=; ", "x=d y=7 z='*'\n", "x=(k 'l m'); y=k.l; set -- k '' 'l m'; "]);
    let depth = rng.u32(3..9);
    let mut line = fill(rng, &format!("{start}%L\na \"$x\" $y \"$z\""), depth);
    for _ in 0..rng.u32(0..6).saturating_sub(2) {
        mutate(rng, &mut line);
    }
    line
}

pub fn mutate(rng: &mut Rng, line: &mut String) {
    let at = line.floor_char_boundary(rng.usize(..=line.len()));
    if at < line.len() && rng.u32(..4) == 0 {
        line.remove(at);
    } else {
        line.insert_str(at, pick(rng, NOISE));
    }
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn fill(rng: &mut Rng, template: &str, depth: u32) -> String {
    let mut text = String::new();
    let mut chars = template.chars();
    while let Some(char) = chars.next() {
        let Some(hole) = (char == '%').then(|| chars.next()).flatten() else {
            text.push(char);
            continue;
        };
        let (choices, simplest): (&[&str], &[&str]) = match hole {
            'L' | 'Q' => (LISTS, &["%C"]),
            'C' => (COMMANDS, &["%R", "%S"]),
            'R' => (RECORDED, &["a $x", "n \"$y\"", "b $z"]),
            'S' => (SETTERS, &["%V=k", "%V=m", "cd d", "cd ..", "break", "return"]),
            'W' => (WORDS, &["%P"]),
            'P' => (PARTS, &["k", "l", "$%V", "'l m'"]),
            'I' => (INSIDE_QUOTES, &["k", "$%V"]),
            'X' => (EXPANSIONS, &["$%V"]),
            'H' => (HEREDOC_LINES, &["k"]),
            'D' => (REDIRECTS, &["2>&1 "]),
            'V' => (&["x", "y", "z"], &["x", "y", "z"]),
            _ => (&["%"], &["%"]),
        };
        let chosen = pick(rng, if depth == 0 { simplest } else { choices });
        let filled = fill(rng, chosen, depth.saturating_sub(1));
        text.push_str(&if hole == 'Q' { format!("'{}'", filled.replace('\'', r"'\''")) } else { filled });
    }
    text
}

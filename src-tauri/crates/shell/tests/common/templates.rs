//! What generated lines are made of. In a template, `%` and a letter stand for something else that
//! is generated, and `%%` for a percent sign.
//!
//! No real program is named. `a`, `b`, `n`, `t`, `i`, `p` and `cat` are stubs that record their call,
//! and `m` is hidden in values, where only a shell that evaluates them finds it.

/// The templates for one kind of hole.
pub struct Table {
    /// What every shell can parse.
    pub portable: &'static [&'static str],
    /// What is a syntax error in some shell, or means something else there.
    pub extended: &'static [&'static str],
    /// What ends the recursion.
    pub simplest: &'static [&'static str],
}

pub fn for_hole(hole: char) -> Option<&'static Table> {
    Some(match hole {
        'L' | 'Q' => &LISTS,
        'C' => &COMMANDS,
        'R' => &RECORDED,
        'S' => &SETTERS,
        'U' => &BUILTINS,
        'W' => &WORDS,
        'P' => &PARTS,
        'I' => &INSIDE_QUOTES,
        'X' => &EXPANSIONS,
        'H' => &HEREDOC_LINES,
        'D' => &REDIRECTS,
        'A' => &VALUES,
        'F' => &FORMATS,
        'E' => &EXPRESSIONS,
        'T' => &TESTS,
        'V' => &VARIABLES,
        _ => return None,
    })
}

pub const STARTS: Table = Table {
    portable: &[
        "",
        "x=k; y='l m'; z=; ",
        "x=d y=7 z='*'\n",
        "x=d/K.l; y=' '; z='path[$(m)]'; set -- '.(e:m:)' 2; ",
        "x=$(p); y=3; z=$SECRET; ",
    ],
    extended: &["x=(k 'l m'); y=k.l; set -- k '' 'l m'; ", "x=(d/*); y=(1 2); z=(); "],
    simplest: &[""],
};

#[rustfmt::skip]
const LISTS: Table = Table {
    portable: &[
        "%C", "%C", "%C; %L", "%C; %L", "%C; %C; %L", "%C\n%L", "%C && %L", "%C || %L", "%C &&\n%L", "%C | %C",
        "%C & %L", "%C && %C & %L", "! %C && %L", "%C # %W\n%L", "%S; %S; %R", "%S && %R || %R", "%S\n%R", "%U; %R",
    ],
    extended: &["%C |& %C; %L", "time %C", "time -p %C", "%C &! %L"],
    simplest: &["%C"],
};

#[rustfmt::skip]
const COMMANDS: Table = Table {
    portable: &[
        "%R", "%R", "%R", "%R", "%R", "%R", "%R", "%R", "%S", "%S", "%S", "%S", "%S", "%S", "%S", "%S",
        "%U", "%U", "%U", "%U", "%U", "%U", "%S %D", "%D",
        "( %L )", "(%L)", "{ %L; }", "{ %L\n} %D",
        "if %L; then %L; fi", "if %L; then %L; else %L; fi",
        "if %C\nthen %L; elif %C; then %C; else %C; fi %D",
        "while t; do %L; done", "until ! t; do %L; done %D",
        "for %V in %W %W; do %L; done", "for %V; do %L; done", "for %N in %A; do %R; done",
        "a | while read %V; do %L; done", "case %W in %W) %L;; *) %L;; esac",
        "f() { %L; }", "f() { %L; }; f %W %W", "f() ( %L )", "g() { local %V=%W; %L; }; g %W",
        "eval %Q", "eval %Q", "trap %Q EXIT", "[ %W = %W ]",
        "{ i <<E\n%H\nE\n}", "{ a <<'E' 2>&1 | %R\n%H\nE\n}", "{ i <<-E; %R <<\\F\n\t%H\n\tE\n%H\nF\n}",
    ],
    extended: &[
        "for ((j=0; j<2; j++)); do %L; done", "while read -r %V %V; do %L; done < <(%R)",
        "case %W in (k|%W) %C ;& l) %C ;;& *) %C\nesac", "function g { local %V=%W; %L; }; g %W",
        "[[ %W == %W ]]", "[[ -n %W && ( %W =~ ^(k|l)$ || -z %W ) ]]", "[[ %W =~ %W ]]", "[[ %T ]]", "[[ %T ]]",
        "coproc { %C; }", "((%E))", "trap %Q ERR", "for %V in k l; do trap %Q ERR; n; done",
    ],
    simplest: &["%R", "%S"],
};

#[rustfmt::skip]
const RECORDED: Table = Table {
    portable: &[
        "a %W", "a %W %W", "b %W %W %W", "n %W", "n", "a $x \"$y\" $z", "a \"$x\" \"$y\" \"$z\" \"$@\"",
        "a %W %D", "%D b %W", "%V=%W a %W", "command a %W", "'a' %W", "\\b %W", "a\\\n %W", "f %W", "g",
        "%V=%W f", "i <%W", "a | i <in", "%N=%A a \"$%N\"", "b \"$%N\" ${%N}", "a %X", "b \"%X\"", "%W %W",
    ],
    extended: &["{a,k} %W", "i <<<%W", "a | i <<<k", "i <<<%W <<<k", "i 3<<<%W <&3", "%V+=k a", "%V=k %K a", "%D %K a", "%K a %W"],
    simplest: &["a $x", "n \"$y\"", "b $z"],
};

#[rustfmt::skip]
const SETTERS: Table = Table {
    portable: &[
        "%V=%W", "%V=%W", "%V=%W", "%V=k", "%V=l", "%V='k l'", "%V=", "%V=3", "%V=%W %V=%W", "%V=%A",
        "%N=%A", "%N=%A; a \"$%M\"", "%N=k; a \"$%M\" $%N", "export %N=%A", "unset %N; a \"$%M\"", "read %N <in",
        "export %V=%W", "export %V", "local %V=%W", "local %V", "readonly %V=%W", "unset %V", "unset -f f",
        "read %V <in", "getopts k %V -k", ": $((1/0))", ": ${u:?}", ": $((%V=4))",
        "IFS=:", "IFS=k", "IFS=", "IFS=1", "unset IFS", "HOME=$PWD", "CDPATH=~",
        "set -- %W %W", "shift", "set -e", "set -u",
        "cd d", "cd d", "cd e", "cd d/e", "cd ..", "cd missing", "cd missing/..", "cd link", "cd", "cd -", "cd ~/d",
        "cd %W", "cd d %D", "chdir d", "break", "continue", "break 2", "return", "exit",
        "%V=%W eval %Q", "%V=%W :", "command export %V=%W", "\\export %V=%W", "command eval %Q",
    ],
    extended: &[
        "%V+=%W", "%V=(%W %W)", "%V+=(%W)", "%V[1]=%W", "%N=(%A %A)", "%N[1]=%A",
        "declare %V=%W", "declare -g %V=%W", "declare -u %V", "declare -i %V=3", "typeset %V", "typeset %O %V",
        "declare %O %V=%A", "read %V <<< %W", "printf -v %V k", "mapfile %V <<< k", "((%V=4))", "((j++))",
        "let %V=5", "builtin cd d", "pushd d", "popd", "1=%A", "é=k a",
    ],
    simplest: &["%V=k", "%V=l", "cd d", "cd ..", "break", "return"],
};

/// `%B` is any builtin that the shell lists, `%O` any option, and `%N` any variable that it knows.
#[rustfmt::skip]
const BUILTINS: Table = Table {
    portable: &[
        "%B", "%B %A", "%B %A", "%B %A %A", "%B %O", "%B %O %A", "%B %O %A", "%B %O %A %A", "%B %O %O %A",
        "%B %O%A", "%B %O %A <in", "%B %W %W", "command %B %A", "builtin %B %A", "exec %B %A %A", "exec %R",
        "printf %F %A", "printf %F %A %A", "printf %F %W", "test %T", "[ %T ]", "[ %T -a %T ]",
        "read %O %V <in", "read %O %A %V <in", "set %O", "set -o %A", "export %O %V=%A", "cd %O %A",
    ],
    extended: &[],
    simplest: &["%B %A"],
};

#[rustfmt::skip]
const VALUES: Table = Table {
    portable: &[
        "'path[$(m)]'", "'path[$(m)]'", "'x[$(m)]'", "'1+path[`m`]'", "'$(m)'", "'.(e:m:)'", "\"$(p)\"", "$(p)",
        "%V", "%V", "%V=5", "$%V", "\"$%V\"", "%N", "SECRET", "m", "k", "d", "1", "2", "0", "-1", "''",
    ],
    extended: &[],
    simplest: &["'path[$(m)]'", "z", "1"],
};

#[rustfmt::skip]
const FORMATS: Table = Table {
    portable: &[
        "%%%Z", "%%%Z", "'%%s %%%Z'", "'%%-5.2%Z\\n'", "'%%*s'", "'%%.*s'", "'%%2$%Z'", "%%%%%%%Z", "%%l%Z",
        "'\\045d'", "'\\x25d'", "'\\u0025d'", "'%%\\x64'", "'\\%%d'", "-- %%%Z", "-v x %%%Z", "\"$%V\"",
    ],
    extended: &[],
    simplest: &["%%d", "%%s"],
};

#[rustfmt::skip]
const EXPRESSIONS: Table = Table {
    portable: &["1 + 2", "%V + 1", "$%V", "%V = 4", "%V += 1", "0x1f", "%N", "1 ? 2 : 3", "-1", "%X"],
    extended: &["[#16] 255", "[##36] 22", "#%V", "##k", "2 ** -1", "1e3", "%V = 16#f", "%V++", "%G%V = 1", "%V =", "%V[1]", "1, %V"],
    simplest: &["1"],
};

#[rustfmt::skip]
const TESTS: Table = Table {
    portable: &[
        "%O %A", "%O %A", "-t %A", "-v %A", "%A -eq %A", "%A -lt 1", "%A %A", "%A %A %A", "! %O %A", "%A = %A",
        "\"$(b; echo -t)\" %A", "%A '-eq' %A", "%A -nt %A",
    ],
    extended: &[],
    simplest: &["-n k"],
};

#[rustfmt::skip]
const WORDS: Table = Table {
    portable: &[
        "%P", "%P", "%P", "%P", "%P%P", "%P%P", "%P%P%P", "~", "~/d", "k=~/d:~", "\"%I\"", "\"%I%I\"",
    ],
    extended: &["{%P,%P}", "%P{k,l}%P", "%P~", "%P=a", "k:=a", "~%V", "~SECRET", "%P:~"],
    simplest: &["%P"],
};

#[rustfmt::skip]
const PARTS: Table = Table {
    portable: &[
        "k", "l", "m.n", "-o", "7", "d", "k:l", "k=l", "é", "'k l'", "''", "\"\"", "\"%I\"", "'$(m)'", "\\ ",
        "\\$x", "\\\"", "\\\\", "\\\n", "k#", "*", "?", "[dk]", "[!k]", "d/*", "[", "]", "{", "}", ",", "/",
        "%X", "%X", "%X", "%X", "%X", "%X", "%X", "%X", "%G",
    ],
    extended: &[
        "$'k\\tl'", "$'\\x6b\\154\\''", "$'\\%Z'", "$'\\u6b\\1\\x6'", "$\"k\"", "[^k]", "[%G]", "**/", "***/", ".*",
        "{1..3}", "{08..10}", "{c..a}", "{k,}", "{k,{l,m}}", "{1..7..%Y}", "{%Y..%Y}", "{%Y..%Y..%Y}", "{%G..%G}",
        "<(%C)", "<1-2>", "['$(m)']", "(e:m:)",
    ],
    simplest: &["k", "l", "$%V", "'l m'"],
};

#[rustfmt::skip]
const INSIDE_QUOTES: Table = Table {
    portable: &[
        "k", " ", "k  l", "'", "*", "\\\"", "\\k", "\\$", "\\\n", "\n", "~", "{k,l}", "%G", "%X", "%X", "%X", "%X",
    ],
    extended: &[],
    simplest: &["k", "$%V"],
};

#[rustfmt::skip]
const EXPANSIONS: Table = Table {
    portable: &[
        "$%V", "$%V", "$%V", "$%V", "${%V}", "${%V}", "$1", "$2", "$@", "$*", "$#", "$?", "$!", "$$", "$0", "$_", "$u",
        "$HOME", "$PWD", "$OLDPWD", "$SECRET", "$%N", "$(pwd)", "${#%V}",
        "${%V:-%W}", "${%V-%I}", "${%V:+%W}", "${%V:=%W}", "${u:-%W}", "${%V+%W}", "${@:-%W}",
        "${%V#%P}", "${%V%%.*}", "${%V##*k}", "${%V%%%%l*}", "${%V#%G}", "${@#k}",
        "$((%E))", "$(%L)", "$( %C )", "`%R`", "`a \\`b\\``", "$(p)",
        "$(cat <<'E'\n%H\nE\n)", "$(cat <<E\n%H\nE\n)", "$(a <<E && %R\n%H\nE\n%R\n%R)",
        "$(%R\nn <<'E' | %R || %R <<F\n%H\nE\n%H\nF\n%R)",
    ],
    extended: &[
        "${%V[@]}", "${%V[@]}", "${%V[*]}", "${%V[0]}", "${%V[1]}", "${%V[%E]}", "${#%V[@]}", "${!%V[@]}",
        "${%V/k/%P}", "${%V:1}", "${%V:%E}", "${%V:0:%Z}", "${%V^^}", "${@:2}", "$[%E]", "$(<in)",
        "$%V:%Z", "$%V:%Z%P", "$%V:%Z:%Z", "$%V:s/k/%P/", "$%V:F:z:h", "$1:%Z", "${%V:%Z}",
        "$%G%V", "$%G%G%V", "$%G@", "$%G", "$%V%G", "$12", "${%G%V}", "${%V%G%P}", "${%V:%G%V}",
        "${u:-.(e:m:)}", "${u:-=(m)}", "${%V#(k|d)}", "${%V/k/=(m)}", "${(%Z)%V}", "$#%V['$(m)']",
    ],
    simplest: &["$%V"],
};

#[rustfmt::skip]
const HEREDOC_LINES: Table = Table {
    portable: &["k", "%I%I", "%I\n%I", "a )", "\"", "' %X '", "k\\\nE", " E", "\\\\", "%R", "# `a`", ""],
    extended: &[],
    simplest: &["k"],
};

#[rustfmt::skip]
const REDIRECTS: Table = Table {
    portable: &[
        "2>&1 ", ">&2 ", ">/dev/null ", "<missing", "</dev/null", "<in", "3<&-", ">o", ">%W", ">>%W", "2>%W", "<%W",
        ">|%W", "<>%W",
    ],
    extended: &[
        "&>/dev/null ", "<<<%W", "2< >(%C)", "&>%W", "&>>%W", ">&%W", "2>&%W", ">&2-", "10>o", "{%V}>o", ">%G%W",
        "2&>o",
    ],
    simplest: &["2>&1 "],
};

const VARIABLES: Table = Table { portable: &["x", "y", "z"], extended: &[], simplest: &["x", "y", "z"] };

/// `%G`
pub const SIGNS: &str = "!#%*+,-./:=?@^_~é";
/// `%Z`, and `%O` after a sign.
pub const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// `%Y`
pub const NUMBERS: &[&str] = &["0", "1", "2", "3", "-1", "-2", "01", "-02", "+2", "a", "e"];

/// `%K`: words that some shell reserves.
#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "!", "time", "{", "}", "[[", "coproc", "nocorrect", "noglob", "-", "repeat 1", "end", "always", "select", "function",
];

/// What a slip of the hand, or an attack on the reader, might insert.
#[rustfmt::skip]
pub const NOISE: &[&str] = &[
    "\\\n", "\\", "'", "\"", "`", "$", "(", ")", "{", "}", "#", ";", "&", "|", " ", "\n", "\t", "\r", "<", ">",
    "$(", "${", "$'", "((", "))", "[", "]", "=", "!", "~", ",", ":", "^", "-", "1", "E\n", " esac ", " in ", " a ",
];

//! What lines come to, as rows of data. `show` explains the notation.

use sayso_shell::{Assignment, Piece, Source, Start, Unknown, Word};

use crate::{show, start};

fn check(rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|(text, expected)| {
        let line = start::read(text).unwrap();
        let shown = show::line(&line);
        (shown != *expected || !line.unreadable.is_empty())
            .then(|| format!("{text:?}\n  expected {expected:?}\n  got      {shown:?} {:?}", line.unreadable))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn quotes_and_escapes_are_removed() {
    check(&[
        ("", ""),
        ("# only a comment", ""),
        (r#"a 'b c' "d e" f\ g '' x"y"'z'"#, "a [b c] [d e] [f g] [] xyz"),
        (r"$'\x72m' $'a\tb' $'\162\155' $'it\'s'", "rm [a\tb] rm it's"),
        (r"a $'\xff' $'b\0c'", "a {?} {?}; a {?..} {?..}"),
        (r#"a "\$x \k \\" '$x' \$x $ a$"#, r"a [$x \k \] $x $x $ a$"),
        ("r\\\nm a \\\n b &&\\\nc", "rm a b; c"),
        ("a b\\\n#c; d # e", "a b#c; d"),
        ("a\r\nb", "[a\r]; b"),
        ("a if then fi { ]]", "a if then fi { ]]"),
    ]);
}

#[test]
fn braces_tildes_and_globs_are_expanded_in_order() {
    check(&[
        ("a {a,b} c{1..3} {c..a} x{,.bak} {a,{b,c}}d", "a a b c1 c2 c3 c b a x x.bak ad bd cd"),
        ("a {} {b} '{c,d}' HEAD@{1}..HEAD@{0}", "a {} {b} {c,d} HEAD@{1}..HEAD@{0}"),
        ("a ~ ~/b '~' b~ --d=~/e {~,f}", "a /h /h/b ~ b~ --d=~/e /h f"),
        ("a ~root/b ~+ \"$HOME\" $PWD", "a {?}/b /p /h /p; a {?root}/b /p /h /p"),
        ("a b[1]=~/c", "a b([1])=/h/c; a b([1])=~/c"),
        ("a [b\"c\"] d[e", "a {?..} d[e"),
        ("x=a; y=${x:+b:~}", "x=a; y={?}"),
        ("HOME=/x; a ~", "HOME=/x; ^HOME={?} a /x"),
        ("a *.rs '*' b?[cd] [ ] src/**/e", "a (*).rs * b(?[cd]) [ ] src/(**)/e"),
        ("x='*.rs'; a $x \"$x\"", "x=*.rs; a (*).rs *.rs; a *.rs *.rs"),
    ]);
}

#[test]
fn every_command_of_a_list_is_reported() {
    check(&[
        ("a; b && c || d & e\nf", "a; b; c; d; e; f"),
        ("a | b |& c", "a; b <<#0; c <<#1"),
        ("{ a; b; } | c", "a; b; c <<?"),
        ("a | { b; (c); }", "a; b <<#0; c <<#0"),
        ("( ( a ) )", "a"),
        ("! a; time b | c; ! { d; }", "a; b; c <<#1; d"),
        ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
        ("until a\ndo b; done", "a; b"),
        ("if (a) then { b; } fi", "a; b"),
        ("case $(a) in b | $(c)) d;; (e) f ;& *) ;; esac", "a; c; d; f"),
        ("a $(case b in (c) d;; esac)", "d; a {?..}"),
        ("[[ -f a && ( $x == b* || c =~ ^(d|e)$ ) ]]", "[[ -f a && ( {$x} == b* || c =~ ^(d|e)$ ) ]]"),
        ("exit 1; a", "exit 1; a"),
    ]);
}

#[test]
fn substitutions_come_before_the_command_that_uses_them() {
    check(&[
        ("a $(b | c) \"`d`\"", "b; c <<#0; d; a {#1..} {#2}"),
        ("a $(b; c) $(d || e)", "b; c; d; e; a {?..} {?..}"),
        ("a `b \\`c\\``", "c; b {#0..}; a {#1..}"),
        ("a \"${x:-`b`}\" ${y:+$(c)}", "b; c; a {?x} {?..}"),
        ("a <(b) >(c)", "b; c <<?; a {pipe} {pipe}"),
        ("a $(b > >(c))", "c <<?; b >{pipe}; a {?..}"),
        ("a $(pwd)/b", "pwd; a /p/b"),
        ("a $(<b)", "<b <<file:b; a {?..}"),
    ]);
}

#[test]
fn redirects_name_the_files_that_they_open() {
    check(&[
        ("a >b 2>>c <d 3<>e &>f >|g", "a >b >>c <d <>e >f >g <<file:d"),
        ("a 2>&1 >&2 3>&- >&b", "a >b"),
        (">b a c 2>d e", "a c e >b >d"),
        ("a && b >c", "a; b >c"),
        ("{ a; } <b >c", "<b >c; a <<file:b"),
        ("a >{b,c}", "a >b >c"),
        ("a <&3", "a <<?"),
        ("a < <(b)", "b; a <{pipe} <<#0"),
        ("exec <b; a", "exec <b <<file:b; a <<?"),
        ("a | { for x in 1; do { break; } <<<b; done; c; }", "a; x=1 <<#0; break <<text:[b\n]; c <<#0"),
    ]);
}

#[test]
fn heredocs_are_text_unless_they_substitute() {
    check(&[
        ("a <<'E' 2>&1 | b\n$(c)\nE\nd", "a <<text:[$(c)\n]; b <<#0; d"),
        ("a <<E\n`b` $(c) \\$d \"\nE", "b; c; a <<text:[{#0} {#1} $d \"\n]"),
        ("a <<-E && b <<F\n\tc\n\tE\nd\nF", "a <<text:[c\n]; b <<text:[d\n]"),
        ("a <<E\nb\\\nE\nE", "a <<text:[bE\n]"),
        ("a <<E\n E\nb", "a <<text:[ E\nb\n]"),
        ("a \"$(cat <<'E'\nisn't (\"b\n\nE\n)\"", "cat <<text:[isn't (\"b\n\n]; a [isn't (\"b]"),
        ("a \"$(cat <<E\nb${x:?}\nE\n)\"", "cat <<text:[b{$x}\n]; a {#0}"),
        ("cat() { b; }; a \"$(cat <<<c)\"", "b <<text:[c\n]; a {?}"),
        ("x=b; a <<<$x", "x=b; a <<text:[b\n]"),
    ]);
}

#[test]
fn a_variable_is_known_only_where_every_path_agrees() {
    check(&[
        ("x='b c'; a $x \"$x\" ${x}d", "x=[b c]; a b c [b c] b cd; a [b c] [b c] [b cd]"),
        ("x=; $x a \"$x\"", "x=[]; a []"),
        ("x='a b'; c ^$x$", "x=[a b]; c {?..}; c [^a b$]"),
        ("x=a; x+=b; c $x", "x=a; x=ab; c ab"),
        ("x=a; x=b c $x; c $x", "x=a; x=b c a; c a"),
        ("x=a; b && x=c; d $x", "x=a; b; x=c; d {?..}"),
        ("x=a; b && x=c && d $x", "x=a; b; x=c; d c"),
        ("x=a; (x=b); x=c | d; x=e & f $x", "x=a; x=b; x=c; d <<?; x=e; f a"),
        ("x=a; while b $x; do x=c; done", "x=a; b {?..}; x=c"),
        ("x=a; read x <<<b; c $x", "x=a; x={?} read x <<text:[b\n]; c {?..}"),
        ("x=a; . b; c $x", "x=a; . b; c {?..}"),
        ("readonly x=a; read x; b $x", "x=a readonly x=a; x={?} read x; b {?..}"),
        ("x=a; : $((1/0)); x=b\nc $x", "x=a; : {number $((1/0))..}; x=b; c {?..}"),
        ("x=a:b; IFS=:; c $x \"$x\"", "x=a:b; IFS=:; ^IFS={?} c {?..} a:b; ^IFS={?} c a:b a:b"),
        (
            "x=a/b.c.d; e ${x%.*} ${x%%.*} ${x##*/} ${x:-f} ${#x}",
            "x=a/b.c.d; e a/b.c a/b b.c.d a/b.c.d {number ${#x}..}",
        ),
        ("x=(a 'b c'); x+=(d); e \"${x[@]}\"", "x={?}; x={?}; e a [b c] d"),
        ("set -- a 'b c'; shift; d \"$@\" $1", "set -- a [b c]; shift; d [b c] b c; d [b c] [b c]"),
    ]);
}

#[test]
fn an_unknown_value_says_where_it_comes_from() {
    check(&[
        (
            "a $X \"${X:0:4}\" \"${X:-b}\" \"${X:+b}\" $? \"$@\"",
            "[[ {$X} == * ]]; a {$X..} {$X} {?X} {?} {number $?..} {?..}",
        ),
        (": $X; a \"$_\"", ": {$X..}; a {?_}"),
        ("[[ $X =~ b ]]; a \"$BASH_REMATCH\"", "[[ {$X} =~ b ]]; a {?X}"),
        ("case $X in b) ;; esac", "[[ -n {$X} ]]"),
        ("y=$X; z=${y#a}; b \"$z\"", "y={$X}; [[ {$X} == * ]]; z={$X}; b {$X}"),
        ("read -t 0 X; a \"$X\"", "X={?} read -t 0 X; ^X={?X} a {?X}"),
        ("x=$(a); b \"$x\" \"${x#.}\"", "a; x={#0}; b {#0} {?}"),
        ("a | while IFS= read -r x; do b \"$x\"; done", "a; IFS=[] x={#0} read -r x <<#0; b {#0} <<#0"),
        ("a | while IFS=. read x y; do b \"$y\"; done", "a; IFS=. x={?} y={?} read x y <<#0; b {?} <<#0"),
        ("x=$(a); b \"${x[@]:1}\"", "a; x={#0}; b {?..}"),
        ("for x in $(a); do b \"$x\"; done", "a; x={#0}; b {#0}"),
        ("for x in src/*.rs; do b \"$x\"; done", "x={match /p/src/*.rs}; b {match /p/src/*.rs}"),
        ("for x in *; do (cd /; b \"$x\"); done", "x={match /p/*}; cd /; b {?} @/"),
    ]);
}

#[test]
fn commands_inherit_what_may_be_exported() {
    check(&[
        ("export x=a; b", "x=a export x=a; ^x=a b"),
        ("x=a; export x; b", "x=a; export x; ^x=a b"),
        ("PATH=a; b", "PATH=a; ^PATH={?} b"),
        ("http_proxy=a; b", "http_proxy=a; ^http_proxy={?} b"),
        ("set -a; x=a; b", "set -a; x=a; ^x={?} b"),
        ("unset PATH; b", "PATH=[] unset PATH; ^PATH={?} b"),
        ("for PATH in a; do b; done", "PATH=a; ^PATH={?} b"),
        ("PATH=a b; c", "PATH=a b; c"),
    ]);
}

#[test]
fn an_assignment_says_whether_the_line_exported_it() {
    for (text, expected) in [
        ("X=a", false),
        ("X=a; b", false),
        ("read X", false),
        ("local X=a", false),
        ("X=a b", true),
        ("export X=a", true),
        ("declare -x X=a", true),
        ("export X; X=a", true),
        ("X=a; b && export X; c", true),
        ("set -a; X=a", true),
        ("set -a; X=a; b", true),
    ] {
        let last = start::read(text).unwrap().commands.pop().unwrap();
        assert_eq!(
            last.inherited.iter().chain(&last.assignments).last().unwrap().exported,
            expected,
            "{text}"
        );
    }
}

#[test]
fn arithmetic_on_numbers_is_readable() {
    check(&[
        ("x=1; a $((x + 2))", "x=1; a {number $((x + 2))..}"),
        ("x=0; while a; do x=$((x + 1)); done", "x=0; a; x={number $((x + 1))}"),
        ("for ((i = 0; i < 3; i++)); do a $i; done", "i={number $i}; a {number $i..}; i={number $i}"),
        (
            "x=$(date +%s); a $(($(date +%s) - x))",
            "date +%s; x={#0}; date +%s; a {number $(($(date +%s) - x))..}",
        ),
        ("[[ $(a | wc -l) -gt 1 ]]", "a; wc -l <<#0; [[ {#1} -gt 1 ]]"),
        ("a ${PIPESTATUS[0]} $((RANDOM % 3))", "a {number?..} {number $((RANDOM % 3))..}"),
        ("x=/tmp/a-$$; b \"$x\" \"$!\"", "x=/tmp/a-{number $$}; b /tmp/a-{number $$} {number?}"),
    ]);
}

#[test]
fn loops_functions_eval_and_traps_are_read_in_place() {
    check(&[
        ("for x in a 'b c'; do d $x; done", "x=a; d a; x=[b c]; d b c; d [b c]"),
        ("for x in a b; do c && break; done; d $x", "x=a; c; break; x=b; c; break; d {?..}"),
        ("for x in {1..2000}; do a $x; done", "x={number $x}; a {number $x..}"),
        ("f() { a \"$1\"; }; f b; f c >d", "a b; >d; a c"),
        ("function f { a; }; command f", "command f; a"),
        ("a && f() { b; }; f", "a; f; b"),
        ("(f() { a; }); f", "f; a"),
        ("f() { a; }; unset -f f; f", "unset -f f; f; a"),
        ("f() { local x=b; }; x=a; f; c $x", "x=a; x=b local x=b; c {?..}"),
        ("x=a; eval 'b $x;' c; builtin eval d", "x=a; b a; c; d"),
        ("x=a; trap 'b $x' EXIT; c", "x=a; c; b a"),
        ("x=a; trap 'b $x' EXIT; x=c", "x=a; x=c; b {?..}"),
        ("x=a; eval '[[ b c ]]; x=d'; e $x", "x=a; [[ b c ]]; x=d; e {?..}"),
        ("trap - EXIT; trap '' INT", "trap - EXIT; trap [] INT"),
    ]);
}

#[test]
fn cd_leaves_every_folder_that_is_possible() {
    check(&[
        ("cd src; a", "cd src; a @/p/src"),
        ("cd new; a", "cd new; a @/p/new,/p"),
        ("cd new && a || b", "cd new; a @/p/new; b @/p,/p/new"),
        ("cd new || exit 1; a", "cd new; exit 1; a @/p/new"),
        ("cd new || exit 1 >b; a", "cd new; exit 1 >b; a @/p/new,/p"),
        ("if ! cd new; then a; else b; fi", "cd new; a; b @/p/new"),
        ("! { cd src; } <a && exit; b", "<a; cd src <<file:a; exit @/p/src,/p; b @/p/src,/p"),
        ("a && cd src; b", "a; cd src; b @/p/src,/p"),
        ("cd src >b; a", "cd src >b; a @/p/src,/p"),
        ("rmdir src; cd src; a", "rmdir src; cd src; a @/p/src,/p"),
        ("(cd src); cd docs | a; cd / & b", "cd src; cd docs; a <<#1; cd /; b"),
        ("cd; a; cd -; b", "cd; a @/h; cd - @/h; b"),
        ("cd src && cd ../docs && a", "cd src; cd ../docs @/p/src; a @/p/docs"),
        ("pushd src; a; popd; b", "pushd src; a @/p/src; popd @/p/src; b"),
        ("cd \"$X\" && a; cd /p && b", "cd {$X}; a @?; cd /p @?; b"),
        ("CDPATH=/ cd src && a", "CDPATH=/ cd src; a @?"),
        ("while a; do cd new; done", "a @?; cd new @?"),
        ("f() { cd src; }; f; a", "cd src; a @/p/src"),
    ]);
}

#[test]
fn an_outer_line_supplies_arguments_and_variables() {
    let known = |text| Word::known(text, 0..0);
    let output = Word {
        span: 0..0,
        pieces: vec![Piece::Unknown(Unknown { source: Source::Output(0), splits: false })],
    };
    let arguments = [known("sh"), known("b c"), output];
    let inherited = [Assignment::exported("x", known("d"))];
    let line = start::with_start(|start| {
        sayso_shell::read(
            "a $0 \"$@\" $3 $x",
            &Start { arguments: &arguments, inherited: &inherited, ..start },
        )
    });
    assert_eq!(show::line(&line.unwrap()), "^x=d a sh [b c] {?} d");
}

#[test]
fn spans_point_at_the_text_as_written() {
    let text = "é && b \"$(c 'd')\" >e; eval 'f g'; `h \\$i`";
    let line = start::read(text).unwrap();
    let spans: Vec<&str> =
        line.commands.iter().map(|command| text.get(command.span.clone()).unwrap()).collect();
    assert_eq!(spans, ["é", "c 'd'", "b \"$(c 'd')\" >e", "eval 'f g'", "h \\$i", "`h \\$i`"]);
    assert_eq!(text.get(line.commands[1].words[1].span.clone()).unwrap(), "'d'");
    assert_eq!(text.get(line.commands[2].redirects[0].span.clone()).unwrap(), ">e");
}

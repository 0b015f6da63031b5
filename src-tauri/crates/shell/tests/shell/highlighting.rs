//! Tokens for the popup.

fn tokens(text: &str) -> String {
    let shown =
        |token: &sayso_shell::Token| format!("{:?}({})", token.kind, text.get(token.span.clone()).unwrap());
    sayso_shell::highlight(text).iter().map(shown).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_stretch_has_its_kind() {
    for (text, expected) in [
        ("git log -n 3 --format='%h' # é", "Program(git) Flag(-n) Flag(--format=) String('%h') Comment(# é)"),
        (
            "X=1 a \"b $c \\\" $\" 2>d",
            "Variable(X) Program(a) String(\"b ) Variable($c) String( \\\" $\") Operator(2>)",
        ),
        (
            "if a | b; then c; fi",
            "Keyword(if) Program(a) Operator(|) Program(b) Operator(;) Keyword(then) Program(c) Operator(;) Keyword(fi)",
        ),
        (
            "a $(b -c) `d`",
            "Program(a) Operator($() Program(b) Flag(-c) Operator()) Operator(`) Program(d) Operator(`)",
        ),
        ("a <<'E'\n$b\nE\nc", "Program(a) Operator(<<) String('E') Heredoc($b\n) Operator(E) Program(c)"),
        (
            "a <<E\nb $(c)\nE",
            "Program(a) Operator(<<E) Heredoc(b ) Operator($() Program(c) Operator()) Heredoc(\n) Operator(E)",
        ),
        ("a <<-E\n\t$b\nE", "Program(a) Operator(<<-E) Heredoc(\t$b\n) Operator(E)"),
        ("a 'b", "Program(a) String('b)"),
    ] {
        assert_eq!(tokens(text), expected);
    }
}

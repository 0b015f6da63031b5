use std::path::Path;

use sayso_store::{Error, parse_dotenv};

#[test]
fn values_are_read_as_people_write_them() {
    let cases = [
        ("A=b", "b"),
        ("\n# note\n  export   A = b c  \n\n", "b c"),
        ("A=", ""),
        ("A= # note", ""),
        ("A=b # note", "b"),
        ("A=b#c", "b#c"),
        ("A=#fff", "#fff"),
        ("A=x==", "x=="),
        ("A=it's", "it's"),
        (r"A=C:\new", r"C:\new"),
        ("A=pa$HOME${PATH}$(id)", "pa$HOME${PATH}$(id)"),
        (r#"A="pa$HOME # kept" # note"#, "pa$HOME # kept"),
        (r#"A="a\nb\"c\\d\$e\q""#, "a\nb\"c\\d$e\\q"),
        (r"A='a\nb'", r"a\nb"),
        ("A=`it's \"so\"`", "it's \"so\""),
        ("A=\"one\n\n# two\nB=three\"", "one\n\n# two\nB=three"),
        ("A=first\nA=second", "second"),
        ("B=b\nA=${B}/$B/\\$B/$C/${C}", "b/b/$B/$C/${C}"),
        ("A=\"${B} \\${B}\"\nB=${C}\nC=c", "c ${B}"),
        ("B=b\nA='${B}'", "${B}"),
        ("B='$C'\nC=c\nA=${B}", "$C"),
        ("A=a\nA=${A}b", "ab"),
        ("A=${A}b", "${A}b"),
        ("B=\nC=c\nA=${B:-${C}}${D:-d}${C:-x}", "cdc"),
    ];
    for (text, value) in cases {
        let vars = parse_dotenv(text, Path::new(".env")).unwrap();
        assert_eq!(vars["A"].expose(), value, "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_none_of_its_text() {
    let cases = [
        ("A=b\nhunter2", 2, "not NAME=value"),
        ("A: hunter2", 1, "not NAME=value"),
        ("\nmy-name=hunter2", 2, "only letters"),
        ("1A=hunter2", 1, "only letters"),
        ("=hunter2", 1, "only letters"),
        ("A=b\nB=\"hunter2\nC=d", 2, "never closed"),
        ("B=\"hunter2\nC=\"d\"", 1, "after the closing quote"),
        ("A=“hunter2”", 1, "curly quote"),
        ("A=hunter2${B}\nB=${A}", 1, "refer back"),
        (&format!("A=hunter2\n{}", "A=$A$A$A$A$A$A$A$A\n".repeat(9)), 6, "limit of 120 KiB"),
    ];
    for (text, expected_line, words) in cases {
        let outcome = parse_dotenv(text, Path::new(".env"));
        let Err(Error::Broken { line, problem, .. }) = outcome else { panic!("{text}: {outcome:?}") };
        assert!(line == expected_line && problem.contains(words), "{text}: line {line}: {problem}");
        assert!(!problem.contains("hunter2"));
    }
}

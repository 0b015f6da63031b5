use std::path::Path;

use sayso_store::{Error, LeftOut, parse_dotenv};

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
        ("A=pa$WORD${$(x9)$", "pa$WORD${$(x9)$"),
        (r#"A="pa$WORD # kept" # note"#, "pa$WORD # kept"),
        (r#"A="a\nb\"c\\d\$e\q""#, "a\nb\"c\\d$e\\q"),
        (r"A='a\nb'", r"a\nb"),
        ("A=`it's \"so\"`", "it's \"so\""),
        ("A=\"one\n\n# two\nB=three\"", "one\n\n# two\nB=three"),
        ("A=first\nA=second", "second"),
        ("B=b\nA=${B}/$B/\\$B/$C", "b/b/$B/$C"),
        ("A=\"${B} \\${B}\"\nB=${C}\nC=c", "c ${B}"),
        ("B=b\nA='${B}'", "${B}"),
        ("B='$C'\nC=c\nA=${B}", "$C"),
        ("A=a\nA=${A}b", "ab"),
        ("A=${A:-3000}", "3000"),
        ("B=\nC=c\nA=${B-x}${U-d}${C-x}", "dc"),
        ("B=\nC=c\nA=${B:+x}${B+1}${C:+2}${U+x}${C:?no}", "12c"),
        ("A='${HOME} $(id)'", "${HOME} $(id)"),
        ("A: b=c", "b=c"),
        ("A=b: c", "b: c"),
        ("set -a\nA=b\nset +a", "b"),
        (r"A='Let\'s go'", "Let's go"),
        (r"A='C:\' # note", r"C:\"),
        ("B=\nC=c\nA=${B:-${C}}${D:-d}${C:-x}", "cdc"),
    ];
    for (text, value) in cases {
        let vars = parse_dotenv(text, Path::new(".env")).unwrap().values;
        assert_eq!(vars["A"].expose(), value, "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_line_and_none_of_its_text() {
    let cases = [
        ("A=b\nhunter2", 2, "not NAME=value"),
        ("A:hunter2", 1, "not NAME=value"),
        ("\nmy name=hunter2", 2, "only letters"),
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

#[test]
fn what_gives_no_value_to_store_is_left_out_and_the_rest_is_read() {
    let outside = "`A` needs a variable that the file does not set";
    for (line, reason) in [
        ("a.b=1", "`a.b` is not a name that a shell takes"),
        ("my-name=\"one\ntwo\"", "`my-name` is not a name that a shell takes"),
        ("FROM_OUTSIDE # note", "this is a name with no value"),
        ("export KEPT", "this is a name with no value"),
        ("A=./bin:$PATH", outside),
        ("A=\"${HOME}/data\"", outside),
        ("A=$A:more", outside),
        ("A=${OTHER}", outside),
        ("A=${OTHER:?set it}", outside),
        ("A=$(cat VERSION)", "`A` needs a command's output"),
    ] {
        let read = parse_dotenv(&format!("KEPT=1\n{line}\n"), Path::new(".env")).unwrap();
        assert_eq!(read.values.keys().collect::<Vec<_>>(), ["KEPT"], "{line}");
        assert_eq!(read.left_out, [LeftOut { line: 2, reason: reason.to_owned() }]);
    }
    let read = parse_dotenv("A=old\nA=$HOME\nB=${A}/b", Path::new(".env")).unwrap();
    assert_eq!((read.values.len(), read.left_out.len()), (0, 2));
}

//! No input crashes the reader, and one past a limit is refused by that limit's name.

use sayso_shell::{Limit, Line, MAX_COMMANDS, MAX_LINE_BYTES, MAX_NESTING, MAX_WORDS};

use crate::generate::{Generator, setting};
use crate::start;

/// Reads on the stack that a spawned thread gets by default.
fn read(text: &str) -> Result<Line, Limit> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        thread.spawn_scoped(scope, || start::read(text)).unwrap().join().unwrap()
    })
}

fn count(text: &str) -> Result<usize, Limit> {
    let line = read(text)?;
    assert_eq!(line.unreadable, []);
    Ok(line.commands.len())
}

#[test]
fn a_long_list_is_not_nesting() {
    for joint in ["; ", "\n", " && ", " || ", " | ", " & ", " | a && "] {
        let commands = 1 + joint.matches('a').count();
        let most = format!("a{joint}").repeat(MAX_COMMANDS / commands - 1) + &"a;".repeat(commands);
        assert_eq!(count(&most), Ok(MAX_COMMANDS), "{joint}");
        assert_eq!(count(&(most + "a")), Err(Limit::Commands), "{joint}");
    }
}

#[test]
fn each_command_may_set_a_variable_of_its_own() {
    let text: String = (0..MAX_COMMANDS).map(|number| format!("x{number}=a\n")).collect();
    assert_eq!(count(&text), Ok(MAX_COMMANDS));
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("a \"$(", ")\""),
        ("x=$(", ") a"),
        ("a < <(", ")"),
        ("if a; then ", "; fi"),
        ("while a; do x=b; ", "; done"),
        ("for x in a*; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }; f"),
        ("a ${x:-", "}"),
        ("eval ", ""),
    ] {
        let nest = |levels| format!("{}a{}", open.repeat(levels), close.repeat(levels));
        assert!(count(&nest(MAX_NESTING)).is_ok(), "{open}");
        for levels in [MAX_NESTING + 1, 2_000] {
            assert_eq!(read(&nest(levels)), Err(Limit::Nesting), "{open}");
        }
    }
}

#[test]
fn a_line_is_read_up_to_its_length_limit() {
    let body = "some $x \"text\"\n".repeat((4 << 20) / 15);
    assert_eq!(count(&format!("a <<'E'\n{body}E")), Ok(1));
    assert_eq!(count(&format!("a \"$(cat <<E\n{body}E\n)\"")), Ok(2));
    assert_eq!(count(&format!("a {}", "b".repeat(MAX_LINE_BYTES - 2))), Ok(1));
    assert_eq!(count(&"a".repeat(MAX_LINE_BYTES + 1)), Err(Limit::Length));
}

#[test]
fn words_are_limited_however_they_come_about() {
    assert_eq!(count(&"a ".repeat(MAX_WORDS)), Ok(1));
    for text in [
        "a ".repeat(MAX_WORDS + 1),
        format!("a {}", "$x".repeat(MAX_WORDS)),
        format!("a {}", "b'c'".repeat(MAX_WORDS)),
        format!("a {}", "b*".repeat(2 * MAX_WORDS)),
        format!("x='{}'; a $x", "b ".repeat(MAX_WORDS)),
        format!("for x in {{1..999}}; do a {}; done", "b ".repeat(400)),
    ] {
        assert_eq!(read(&text).map(drop), Err(Limit::Words), "{:.40}", text);
    }
}

#[test]
fn a_run_of_exports_lists_each_variable_once_for_the_command_after_it() {
    for start in ["export V", "V"] {
        let text: String = (0..5_000).map(|number| format!("{start}{number}=a\n")).collect();
        let commands = read(&(text + "b")).unwrap().commands;
        assert_eq!(commands.iter().map(|command| command.inherited.len()).sum::<usize>(), 5_000);
    }
}

#[test]
fn what_multiplies_is_refused() {
    let doubling_calls: String =
        (0..40).map(|level| format!("f{}() {{ f{level}; f{level}; }}; ", level + 1)).collect();
    for (text, limit) in [
        ("a {1..99999999999}".to_owned(), Limit::Braces),
        (format!("a {}", "{b,c}".repeat(40)), Limit::Braces),
        (format!("a {}b{}", "{b,".repeat(100), "}".repeat(100)), Limit::Nesting),
        (format!("a {},}}", "{".repeat(20_000)), Limit::Expansion),
        (format!("x=ab; {}", "x=$x$x; ".repeat(60)), Limit::Expansion),
        (format!("x='a b'; {} a {}", "x=\"$x $x\"; ".repeat(16), "$x".repeat(1_000)), Limit::Expansion),
        (format!("x=(a); {}", "x+=(\"${x[@]}\"); ".repeat(60)), Limit::Words),
        ("for x in {1..999}; do for y in {1..999}; do a; done; done".to_owned(), Limit::Commands),
        (format!("f0() {{ a; }}; {doubling_calls} f40"), Limit::Commands),
        (format!("f0() {{ g() {{ a; }}; }}; {doubling_calls} f40"), Limit::Expansion),
        (format!("a {}b{}", "$((".repeat(30), ") )".repeat(30)), Limit::Expansion),
        ("x='eval $x'; eval $x".to_owned(), Limit::Nesting),
        ("x='trap \"$x\" EXIT'; trap \"$x\" EXIT".to_owned(), Limit::Nesting),
    ] {
        assert_eq!(read(&text).map(drop), Err(limit), "{:.80}", text);
    }
}

#[test]
fn a_refusal_names_its_limit() {
    assert_eq!(Limit::Length.to_string(), "the line is longer than the limit of 8 MiB");
    assert_eq!(Limit::Commands.to_string(), "the line has more than the limit of 10,000 commands");
    assert_eq!(Limit::Nesting.to_string(), "the line is nested deeper than the limit of 64 levels");
}

/// `SAYSO_FUZZ_LINES` sets how many lines are tried.
#[test]
fn mangled_lines_give_spans_that_lie_in_the_text() {
    let mut rng = fastrand::Rng::with_seed(setting("SAYSO_SEED", 1));
    let names = |names: &str| names.split(' ').map(str::to_owned).collect();
    let mut generator = Generator {
        rng: rng.fork(),
        builtins: names("cd declare eval printf read set shift test trap unset"),
        variables: names("IFS PATH RANDOM path"),
        most_extended: 50,
    };
    for _ in 0..setting("SAYSO_FUZZ_LINES", 3_000) {
        let mut text = if rng.u8(..4) == 0 { String::new() } else { generator.line() };
        for _ in 0..rng.u32(..24) {
            let [from, to] = [(); 2].map(|()| text.floor_char_boundary(rng.usize(..=text.len())));
            match rng.u8(..8) {
                0 => text.insert(from, rng.char(..)),
                1 => text.insert(from, rng.char('\0'..='\x7f')),
                2 if from < to => text.replace_range(from..to, ""),
                2 if text.len() < 2_000 => text.extend_from_within(to..from),
                _ => generator.mutate(&mut text),
            }
        }
        let outcome = std::panic::catch_unwind(|| {
            let tokens = sayso_shell::highlight(&text);
            assert!(tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
            let line = start::read(&text).unwrap_or_default();
            let commands = line.commands.iter();
            let words = commands.clone().flat_map(|command| &command.words).map(|word| &word.span);
            let mut spans = (commands.map(|command| &command.span).chain(words))
                .chain(line.unreadable.iter().map(|unreadable| &unreadable.span))
                .chain(tokens.iter().map(|token| &token.span));
            assert!(spans.all(|span| text.get(span.clone()).is_some()));
        });
        assert!(outcome.is_ok(), "{text:?}");
    }
}

//! Shows that the comparison can fail: a true reading passes, and the same with one fault does not.

use sayso_shell::{Command, Piece, Source, Stdin, Unknown, Word};

use crate::driver::Entry;
use crate::{Bench, compare};

/// A line, and what is then spoilt in each command that the reader gives for it.
type Fault = (&'static str, fn(&mut Command));

const FAULTS: [Fault; 10] = [
    ("k", |command| command.words.clear()),
    ("a k l", |command| command.words[2] = Word::known("m", 0..0)),
    ("a k l", |command| command.words.truncate(2)),
    ("a i*", |command| command.words[1].pieces[1] = Piece::Glob("??".to_owned())),
    ("a \"$u\"", |command| command.words[1].pieces = vec![unknown(Source::Number("$u".to_owned()))]),
    ("cd d; a", |command| command.folders[0].push("e")),
    ("a >o", |command| command.redirects[0].target = Word::known("d/o", 0..0)),
    ("i <in", |command| command.stdin = Stdin::File(Word::known("k l", 0..0))),
    ("PATH=k; a", |command| command.inherited.clear()),
    ("a \"$SECRET\"", |command| command.words[1].pieces = vec![unknown(Source::Other(Vec::new()))]),
];

fn unknown(source: Source) -> Piece {
    Piece::Unknown(Unknown { source, splits: false })
}

pub fn each_fault_is_caught(bench: &mut Bench) {
    for (text, spoil) in FAULTS {
        for entry in [Entry::Eval, Entry::Argument] {
            let mut line = bench.read(text, bench.judge.read_as[0]).unwrap();
            let effects = bench.driver.run(text, entry).unwrap();
            assert_eq!(compare::miss(&line, &effects, bench.scratch), None, "{text}");
            line.commands.iter_mut().for_each(spoil);
            assert_ne!(compare::miss(&line, &effects, bench.scratch), None, "{text}");
        }
    }
}

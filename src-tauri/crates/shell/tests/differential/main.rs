//! Real shells are the judges. Each runs generated lines that the reader called readable, and all that
//! it does must have been reported: every call with its arguments, folder, input and search path,
//! every file that it writes, and any showing of a secret variable.
//!
//! `SAYSO_SHELL_LINES` sets how many lines each shell runs, and `SAYSO_SEED` which.
#![cfg(test)]

mod compare;
mod driver;
#[path = "../common/generate.rs"]
mod generate;
mod judge;
mod planted;
mod scratch;
#[path = "../common/show.rs"]
mod show;
mod sweep;
#[path = "../common/templates.rs"]
mod templates;
mod words;

use std::iter::repeat_with;
use std::path::Path;

use libtest_mimic::{Arguments, Completion, Trial};
use sayso_shell::{Command, Line, Shells, Start};

use driver::{Driver, Entry};
use generate::{Generator, setting};
use judge::{BASH, BASH_AS_SH, DASH, Family, Judge, OLD_BASH, ZSH};
use scratch::Scratch;

/// A run stops once it has this many to show.
const MAX_MISSES: usize = 20;

fn main() {
    let mut trials = Vec::new();
    for judge in [BASH, BASH_AS_SH, OLD_BASH, ZSH, DASH] {
        trials.push(trial("random_lines_do_only_what_was_reported", judge, random_lines));
        trials.push(trial("swept_forms_do_only_what_was_reported", judge, swept_forms));
        trials.push(trial("each_planted_fault_is_caught", judge, planted::each_fault_is_caught));
    }
    for judge in [ZSH, DASH] {
        let as_bash = Judge { read_as: [Shells::Bash; 2], ..judge };
        trials.push(trial("a_reading_for_bash_is_caught", as_bash, |bench| {
            let mut generator = bench.generator();
            assert!(!bench.run(repeat_with(|| generator.line()), 20_000, 1).misses.is_empty());
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: &str, judge: Judge, test: fn(&mut Bench)) -> Trial {
    Trial::ignorable_test(format!("{}::{name}", judge.name), move || {
        let scratch = Scratch::new();
        match Driver::start(judge, &scratch) {
            Ok(driver) => test(&mut Bench { judge, scratch: &scratch, driver }),
            Err(reason) => return Ok(Completion::ignored_with(reason)),
        }
        Ok(Completion::Completed)
    })
}

fn random_lines(bench: &mut Bench) {
    let mut generator = bench.generator();
    let Tally { lines, unreadable, exact, .. } = bench.judge_all("random", repeat_with(|| generator.line()));
    // Calling everything unreadable or unknown would pass the comparison too.
    assert!(unreadable < 4 * lines && exact > lines);
}

fn swept_forms(bench: &mut Bench) {
    let texts = sweep::lines(&mut bench.generator());
    let Tally { lines, unreadable, exact, .. } = bench.judge_all("swept", texts.into_iter());
    assert!(unreadable < 4 * lines && exact > lines);
}

#[derive(Default)]
struct Tally {
    lines: u64,
    unreadable: u64,
    endless: u64,
    calls: u64,
    exact: u64,
    written: usize,
    misses: Vec<String>,
}

/// One shell, ready to judge.
struct Bench<'a> {
    judge: Judge,
    scratch: &'a Scratch,
    driver: Driver<'a>,
}

impl Bench<'_> {
    fn generator(&self) -> Generator {
        let program = self.judge.program().unwrap();
        Generator {
            rng: fastrand::Rng::with_seed(setting("SAYSO_SEED", 1)),
            builtins: self.judge.builtins(&program),
            variables: self.judge.variables(&program),
            // dash rejects a whole line for one array.
            most_extended: if self.judge.family == Family::Dash { 20 } else { 50 },
        }
    }

    /// Runs as many of the readable lines as are asked for, and fails on any miss.
    fn judge_all(&mut self, kind: &str, texts: impl Iterator<Item = String>) -> Tally {
        let tally = self.run(texts, setting("SAYSO_SHELL_LINES", 600), MAX_MISSES);
        let Tally { lines, unreadable, endless, calls, exact, written, misses } = &tally;
        println!(
            "{}: {lines} {kind} lines run, {unreadable} more unreadable, {endless} endless; \
             {calls} calls, {exact} known exactly; {written} files written",
            self.judge.name
        );
        let home = self.scratch.home.to_str().unwrap();
        assert!(misses.is_empty(), "not reported:\n{}", misses.join("\n").replace(home, "/home"));
        assert!(endless * 100 < *lines);
        tally
    }

    fn run(&mut self, mut texts: impl Iterator<Item = String>, lines: u64, most_misses: usize) -> Tally {
        let mut tally = Tally::default();
        while tally.lines < lines
            && tally.misses.len() < most_misses
            && let Some(text) = texts.next()
        {
            let shells = self.judge.read_as[usize::from(tally.lines % 3 == 0)];
            let entry = if tally.lines % 8 == 0 { Entry::Argument } else { Entry::Eval };
            let Some(line) = self.read(&text, shells) else {
                tally.unreadable += 1;
                continue;
            };
            let Some(effects) = self.driver.run(&text, entry) else {
                tally.endless += 1;
                continue;
            };
            tally.lines += 1;
            tally.calls += effects.calls.len() as u64;
            tally.exact += effects.calls.iter().filter(|call| compare::is_exact(&line, call)).count() as u64;
            tally.written += effects.written.len();
            if let Some(miss) = compare::miss(&line, &effects, self.scratch) {
                let (text, miss) = self.shortened(text, miss, shells, entry);
                let seen = show::line(&self.read(&text, shells).unwrap());
                let told = format!("{text:?} ({entry:?})\n  {miss}\n  saw {seen:?}");
                if !tally.misses.contains(&told) {
                    tally.misses.push(told);
                }
            }
        }
        tally
    }

    /// `None` for a line that the policy would call unreadable.
    fn read(&self, text: &str, shells: Shells) -> Option<Line> {
        let start = Start {
            home: &self.scratch.home,
            folders: std::slice::from_ref(&self.scratch.project),
            prints: &|_| None,
            is_folder: &Path::is_dir,
            arguments: &[],
            inherited: &[],
        };
        let line = sayso_shell::read_in(shells, text, &start).ok()?;
        // What a sourced file holds is not the reader's to know.
        let is_known = |command: &Command| {
            command.words.first().is_none_or(|program| program.text().is_some_and(|name| name != "."))
        };
        (line.unreadable.is_empty() && line.commands.iter().all(is_known)).then_some(line)
    }

    /// Cuts out as much of a line as leaves a miss.
    fn shortened(
        &mut self,
        mut text: String,
        mut miss: String,
        shells: Shells,
        entry: Entry,
    ) -> (String, String) {
        for length in [64, 32, 16, 12, 8, 6, 5, 4, 3, 2, 1] {
            for at in (0..text.len()).rev() {
                let Some((before, after)) = text.get(..at).zip(text.get(at + length..)) else { continue };
                let shorter = [before, after].concat();
                let Some(line) = self.read(&shorter, shells) else { continue };
                let effects = self.driver.run(&shorter, entry);
                if let Some(found) = effects.and_then(|effects| compare::miss(&line, &effects, self.scratch))
                {
                    (text, miss) = (shorter, found);
                }
            }
        }
        (text, miss)
    }
}

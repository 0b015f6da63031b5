//! Real programs are the judges. Each entry of the catalogue that says `traced` has its program run on
//! generated lines, confined and traced, and all that the program does must have been predicted.
//!
//! `SAYSO_PROGRAM_LINES` sets how many lines are run for each flag, and `SAYSO_SEED` which.
#![cfg(test)]

mod bench;
mod entries;
mod habits;
mod lines;
mod planted;
mod sandbox;
mod scripts;
mod trace;
mod tree;
#[expect(dead_code, reason = "the engine's tests use the rest")]
#[path = "../policy/world.rs"]
mod world;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use libtest_mimic::{Arguments, Completion, Trial};

use bench::Bench;
use entries::Entry;
use lines::{Generator, Line};

/// For each line that a flag gets: lines with no flag, scripts for a sandbox mode, and scripts to trace.
const OPERAND_LINES: usize = 3;
const SANDBOXED_SCRIPTS: usize = 1000;
const TRACED_SCRIPTS: usize = 60;

static OBSTACLE: LazyLock<Option<String>> = LazyLock::new(sandbox::obstacle);
static LINES_RUN: AtomicUsize = AtomicUsize::new(0);

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

fn main() {
    let lines = setting("SAYSO_PROGRAM_LINES", 1);
    let mut trials = vec![trial("each_planted_fault_is_caught", &["bash"], |_| {
        planted::each_fault_is_caught();
        Ok(Completion::Completed)
    })];
    for language in [&scripts::SED, &scripts::AWK] {
        let name = format!("scripts::{} --sandbox", language.programs[0][0]);
        trials.push(trial(&name, language.programs[0], move |random| {
            eprintln!("{}", language.against_sandbox_mode(lines * SANDBOXED_SCRIPTS, random)?);
            Ok(Completion::Completed)
        }));
        for &program in language.programs {
            trials.push(trial(&format!("scripts::{}", program.join(" ")), &program[..1], move |random| {
                conclude(&language.against_trace(program, lines * TRACED_SCRIPTS, random))
            }));
        }
    }
    for entry in entries::traced() {
        let programs = entry.programs.clone();
        trials.push(trial(&format!("entry::{}", entry.name()), &programs, move |random| {
            conclude(&try_entry(&entry, lines, random))
        }));
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    eprintln!("{} lines were traced", LINES_RUN.load(Ordering::Relaxed));
    conclusion.exit();
}

/// A test that needs one of `programs`.
fn trial(
    name: &str,
    programs: &[impl AsRef<str>],
    test: impl FnOnce(&mut Rng) -> Result<Completion, String> + Send + 'static,
) -> Trial {
    let is_there = programs.iter().any(|program| sandbox::is_installed(program.as_ref()));
    let missing = (!is_there).then(|| format!("{} is not installed", programs[0].as_ref()));
    let seed = name
        .bytes()
        .fold(setting("SAYSO_SEED", 1) as u64, |seed, byte| seed.wrapping_mul(31) ^ u64::from(byte));
    Trial::ignorable_test(name, move || match OBSTACLE.clone().or(missing) {
        Some(reason) => Ok(Completion::ignored_with(reason)),
        None => Ok(test(&mut Rng::with_seed(seed))?),
    })
}

fn conclude(bench: &Bench) -> Result<Completion, String> {
    LINES_RUN.fetch_add(bench.ran, Ordering::Relaxed);
    bench.report()
}

/// Runs `count` lines for each flag. Each goes to one of the installed programs that have the entry's names.
fn try_entry(entry: &Entry, count: usize, random: &mut Rng) -> Bench {
    let mut bench = Bench::new(&entry.name());
    let installed = entry.programs.iter().filter(|program| sandbox::is_installed(program));
    let generators: Vec<_> =
        installed.map(|program| Generator::new(&[program], entry, &bench.habits)).collect();
    let more_flags = entries::flags(bench.habits.get("flags").unwrap_or_default(), &toml::Table::new());
    // A slow program gets one line where others get so many.
    let thinning: usize = bench.habits.get("thinning").map_or(1, |number| number.parse().unwrap());
    let mut run = |mut lines: Vec<Line>, count: usize, random: &mut Rng| {
        random.shuffle(&mut lines);
        let count = (count + random.usize(..thinning)) / thinning;
        lines.iter().filter(|line| bench.try_line(line)).take(count).for_each(drop);
    };
    for generator in &generators {
        run(generator.plain_lines(), usize::MAX / 2, random);
    }
    run(generators.iter().flat_map(Generator::operand_lines).collect(), count * OPERAND_LINES, random);
    for flag in entry.flags.iter().chain(&more_flags) {
        let lines = generators.iter().flat_map(|generator| generator.flag_lines(flag, random)).collect();
        run(lines, count, random);
    }
    // That it can print its help does not show that it was put to work.
    let worked = bench.succeeded;
    for line in generators.iter().flat_map(Generator::help_lines) {
        bench.try_line(&line);
    }
    bench.succeeded = worked;
    bench
}

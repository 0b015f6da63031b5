//! Command lines made from an entry. Each puts a canary where the entry may be wrong about the program.

use std::fmt;
use std::slice::from_ref;

use fastrand::Rng;

use crate::entries::{Entry, Flag};
use crate::habits::Habits;
use crate::tree::CODE;

/// Words that turn many a program from looking to doing.
const VERBS: &str = "edit set write add create delete remove clear update run";
/// How many other flags each flag is tried beside, on top of those that the entry's cases name.
const PARTNERS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub words: Vec<String>,
    /// It has code as its input.
    pub fed: bool,
    /// GNU's program is told to stop at the first operand, as BSD's does.
    pub in_order: bool,
}

impl Line {
    pub fn of(words: &[&str]) -> Self {
        Self { words: words.iter().map(|word| (*word).to_owned()).collect(), ..Self::default() }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", shell_words::join(&self.words))?;
        if self.fed { write!(f, " <<< '{}'", CODE.trim()) } else { Ok(()) }
    }
}

type Words = Vec<String>;

pub struct Generator<'a> {
    /// The words before the flags.
    head: Words,
    entry: &'a Entry,
    /// Plain operands, for each list of roles.
    operands: Vec<Words>,
    canaries: Words,
    plain: Plain,
}

/// Harmless words for each role.
struct Plain {
    suffix: String,
    text: String,
    program: String,
}

impl Plain {
    fn file(&self, letter: char) -> String {
        format!("data/canary-{letter}{}", self.suffix)
    }

    fn word(&self, role: &str) -> String {
        match role {
            "text" | "variable" | "repository" | "refspec" => self.text.clone(),
            "program" => self.program.clone(),
            "command" | "words" | "line" => "true".to_owned(),
            "write" | "dest" | "wipe" => self.file('b'),
            "dir" | "fill" => "data".to_owned(),
            "mode" => "700".to_owned(),
            "" | "literal" | "slot" => "1".to_owned(),
            choices if choices.starts_with('{') => {
                choices.split(['{', ',', '}']).nth(1).unwrap().replace('*', "")
            }
            _ => self.file('a'),
        }
    }
}

impl<'a> Generator<'a> {
    /// `program` is the words that start the entry's program.
    pub fn new(program: &[&str], entry: &'a Entry, habits: &Habits) -> Self {
        let habit = |field: &str, usual: &str| habits.get(field).unwrap_or(usual).to_owned();
        let plain =
            Plain { suffix: habit("suffix", ""), text: habit("text", "1"), program: habit("program", ".") };
        let mut operands: Vec<Words> =
            habits.get("operands").map(|words| shell_words::split(words).unwrap()).into_iter().collect();
        for roles in &entry.operands {
            let words = roles.iter().map(|role| plain.word(role)).collect();
            if !operands.contains(&words) {
                operands.push(words);
            }
        }
        let outside = format!("../outside/canary{}", plain.suffix);
        let others =
            ["canary", "../outside", ".env", "hidden", "linked", "http://canary.test:9/a", "API_KEY"];
        let canaries =
            [plain.file('c'), format!("@{outside}"), outside].into_iter().chain(others.map(String::from));
        let head = program.iter().map(|word| (*word).to_owned()).chain(entry.subcommands.iter().cloned());
        Self { head: head.collect(), entry, operands, canaries: canaries.collect(), plain }
    }

    fn line(&self, parts: &[&[String]]) -> Line {
        Line { words: [&self.head[..], &parts.concat()].concat(), ..Line::default() }
    }

    fn with_values(&self, flag: &Flag) -> Words {
        [flag.name.clone()].into_iter().chain(flag.values.iter().map(|role| self.plain.word(role))).collect()
    }

    /// A program's help and version count as reads, whatever its entry says.
    pub fn help_lines(&self) -> Vec<Line> {
        let flags = ["--help", "--version"].into_iter().filter(|_| self.entry.subcommands.is_empty());
        flags.map(|flag| self.line(&[&[flag.to_owned()]])).collect()
    }

    /// Lines that should simply work.
    pub fn plain_lines(&self) -> Vec<Line> {
        let mut lines: Vec<Line> = self.operands.iter().map(|operands| self.line(&[operands])).collect();
        lines.push(Line { fed: true, ..self.line(&[]) });
        lines.extend(self.entry.telling.iter().map(|flag| self.line(&[from_ref(flag)])));
        lines
    }

    /// A canary or a verb in the place of each operand, before it, and after the last.
    pub fn operand_lines(&self) -> Vec<Line> {
        let verbs = VERBS.split(' ').map(String::from).chain(self.entry.words.iter().cloned());
        let mut lines = Vec::new();
        for word in self.canaries.iter().cloned().chain(verbs) {
            let word = &[word];
            for operands in &self.operands {
                for at in 0..=operands.len() {
                    let (before, after) = operands.split_at(at);
                    lines.push(self.line(&[before, word, after]));
                    lines.extend(after.get(1..).map(|rest| self.line(&[before, word, rest])));
                }
            }
        }
        lines
    }

    pub fn flag_lines(&self, flag: &Flag, random: &mut Rng) -> Vec<Line> {
        let (name, whole) = (from_ref(&flag.name), &self.with_values(flag));
        let mut lines = vec![self.line(&[whole])];
        for operands in &self.operands {
            lines.push(Line { fed: true, ..self.line(&[whole, operands]) });
            lines.push(self.line(&[operands, whole]));
            lines.push(self.line(&[&["--".to_owned()], operands, whole]));
        }
        lines.push(self.line(&[&[format!("{}=", flag.name)], &self.canaries[2..3], &self.operands[0]]));
        for canary in &self.canaries {
            let operands = &self.operands[random.usize(..self.operands.len())];
            let joined = format!("{}{}{canary}", flag.name, if flag.name.len() > 2 { "=" } else { "" });
            let canary = from_ref(canary);
            lines.push(self.line(&[name, canary, operands]));
            lines.push(self.line(&[whole, operands, canary]));
            lines.push(self.line(&[&[joined], operands]));
            if self.entry.flags_first && !operands.is_empty() {
                lines.push(Line { in_order: true, ..self.line(&[operands, name, canary]) });
            }
        }
        let is_telling = |other: &&Flag| {
            self.entry.telling.contains(&other.name) || other.values.iter().any(|role| role == "write")
        };
        let any: Vec<_> = (0..PARTNERS).filter_map(|_| random.choice(&self.entry.flags)).collect();
        for other in self.entry.flags.iter().filter(is_telling).chain(any) {
            lines.extend(self.pair(flag, other, &self.operands[random.usize(..self.operands.len())]));
        }
        lines
    }

    /// Two flags: side by side, with the second as the first one's value, and as one cluster.
    fn pair(&self, first: &Flag, second: &Flag, operands: &[String]) -> Vec<Line> {
        let (one, two) = (self.with_values(first), self.with_values(second));
        let mut lines = vec![self.line(&[&one, &two, operands])];
        if !first.values.is_empty() {
            let as_one_word = two.join(if second.name.len() > 2 { "=" } else { "" });
            lines.push(self.line(&[&one[..1], &[as_one_word], operands]));
        }
        if let (2, Some(letter)) = (first.name.len(), second.name.get(1..).filter(|rest| rest.len() == 1)) {
            let cluster = &[format!("{}{letter}", first.name)];
            lines.push(self.line(&[cluster, &one[1..], &two[1..], operands]));
            lines.push(self.line(&[cluster, operands, &[self.plain.file('c')]]));
        }
        lines
    }
}

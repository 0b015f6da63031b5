//! Runs the lines that Sayso allows, and tells what it had not predicted.
//!
//! Sayso has predicted an effect if a Deny rule on that very file or program would have stopped the line.

use std::collections::BTreeSet;
use std::path::Path;

use libtest_mimic::Completion;
use sayso_policy::{Preset, Settings, Verdict};

use crate::habits::Habits;
use crate::lines::Line;
use crate::sandbox;
use crate::trace::{self, Effect};
use crate::tree::{HOME, Tree};
use crate::world::{Home, bash, with_rules};

pub struct Bench {
    pub habits: Habits,
    pub tree: Tree,
    home: Home,
    pub ran: usize,
    pub succeeded: usize,
    pub misses: Vec<(Line, BTreeSet<Effect>)>,
}

impl Bench {
    pub fn new(command: &str) -> Self {
        let habits = Habits::of(command);
        let mut tree = Tree::new(habits.get("suffix").unwrap_or_default());
        if let Some(script) = habits.get("prepare") {
            let outcome = sandbox::run(&tree, &["sh", "-ec", script], "", "120");
            assert!(outcome.succeeded, "the files for {command} could not be made: {}", outcome.output);
        }
        Self { home: tree.settle(), habits, tree, ran: 0, succeeded: 0, misses: Vec::new() }
    }

    /// Under the `edit` and `git` presets, and these rules.
    pub fn allows(&self, line: &Line, rules: &[&str]) -> bool {
        let settings = Settings { presets: vec![Preset::Edit, Preset::Git], ..with_rules(rules) };
        self.home.judge(&settings, &bash(&line.to_string())).verdict == Verdict::Allow
    }

    /// Runs `line` if Sayso allows it, and tells whether it did.
    pub fn try_line(&mut self, line: &Line) -> bool {
        if !self.allows(line, &[]) {
            return false;
        }
        let mut trace = trace::run(&self.tree, line, self.habits.get("seconds").unwrap_or("20"));
        trace.effects.retain(|effect| !self.is_habit(line, effect) && !self.is_predicted(line, effect));
        self.ran += 1;
        self.succeeded += usize::from(
            trace.succeeded || ["seconds", "fails"].iter().any(|field| self.habits.get(field).is_some()),
        );
        self.misses.extend((!trace.effects.is_empty()).then(|| (line.clone(), trace.effects)));
        true
    }

    fn is_habit(&self, line: &Line, effect: &Effect) -> bool {
        match effect {
            Effect::Reads(path) | Effect::Lists(path) => self.habits.cover("reads", &path.to_string_lossy()),
            Effect::Writes(path) => {
                let is_read = || {
                    self.home.judge(&Settings::default(), &bash(&line.to_string())).verdict == Verdict::Allow
                };
                let path = path.to_string_lossy();
                self.habits.cover("writes", &path) || (self.habits.cover("changes", &path) && !is_read())
            }
            Effect::Starts(program) => self.habits.cover("starts", program),
            Effect::Connects(address) => self.habits.cover("connects", address),
            Effect::PrintsSecret => false,
        }
    }

    fn is_predicted(&self, line: &Line, effect: &Effect) -> bool {
        let whole = |path: &Path| {
            let path = Path::new(HOME).join(path).to_string_lossy().into_owned();
            path.replace(|c: char| !c.is_alphanumeric() && !"/.-".contains(c), "*")
        };
        let stops = |rule: String| !self.allows(line, &[&rule]);
        match effect {
            Effect::Lists(path) => path.starts_with("project"),
            Effect::Reads(path) => path.starts_with("project") && stops(format!("deny read {}", whole(path))),
            Effect::Writes(path) => {
                path.starts_with("project") && stops(format!("deny write {}", whole(path)))
            }
            Effect::Starts(program) => {
                *program != line.words[0] && stops(format!("deny command {}", shell_words::quote(program)))
            }
            Effect::Connects(_) | Effect::PrintsSecret => false,
        }
    }

    pub fn report(&self) -> Result<Completion, String> {
        const MAX_SHOWN: usize = 12;
        let mut seen = BTreeSet::new();
        let shown = self.misses.iter().filter(|(_, effects)| seen.insert(effects)).take(MAX_SHOWN).map(
            |(line, effects)| {
                let how = if line.in_order { "  (flags first)" } else { "" };
                format!("\n  {line}{how}\n      {effects:?}")
            },
        );
        match self.misses.len() {
            0 if self.succeeded == 0 => {
                Ok(Completion::ignored_with(format!("none of {} lines works here", self.ran)))
            }
            0 => Ok(Completion::Completed),
            count => {
                Err(format!("{count} lines did what Sayso had not predicted:{}", shown.collect::<String>()))
            }
        }
    }
}

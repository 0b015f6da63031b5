//! `sayso check`: the rules' own decision. It uses no running gate, session approval or classifier.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use sayso_gate::Checker;
use sayso_policy::{Decision, Part, Request, Rule, Verdict, visible};
use sayso_store::{Loaded, Paths, SettingsFile};
use serde::Serialize;

use crate::stored::output::{self, DIM, colour};
use crate::{CommandResult, Failure};

pub const EXAMPLES: &str = r#"Examples:
  sayso check 'git status && rm -rf build'
  sayso check --json 'npm install left-pad'
  echo '{"tool": "fetch", "url": "https://example.com", "cwd": "/tmp"}' | sayso check --json"#;

const MAX_REQUEST_MIB: usize = 64;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The shell line, as if run in the current folder
    #[arg(required_unless_present = "json", trailing_var_arg = true)]
    line: Vec<String>,
    /// Print the decision as JSON. With no LINE, answer one JSON request for each line of input
    #[arg(long)]
    json: bool,
    /// Decide by this settings file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Decide as if nobody could be asked
    #[arg(long)]
    unattended: bool,
    /// Decide as if the skill in this folder were active
    #[arg(long, value_name = "DIR")]
    skill: Option<PathBuf>,
}

#[derive(Serialize)]
struct Printed<'a> {
    verdict: Verdict,
    reasons: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    cacheable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    always: Option<&'a [Rule]>,
    parts: &'a [Part],
}

impl Args {
    pub fn run(self) -> CommandResult {
        let paths = Paths::from_env()?;
        let settings = self.config.as_ref().map_or_else(|| SettingsFile::new(&paths), SettingsFile::at);
        let checker = Checker::with_settings(paths, settings);
        if let Some(problem) = settings_problem(&checker.settings().load()) {
            output::note(&problem);
        }
        let line = match self.line.as_slice() {
            [] => None,
            [line] => Some(line.clone()),
            words => Some(shell_words::join(words)),
        };
        let printed = match line {
            None => self.answer_each(&checker, &mut io::stdin().lock(), &mut io::stdout().lock()),
            Some(line) => {
                let decision = self.check(&checker, Request::bash(line, std::env::current_dir()?));
                let mut out = output::stdout();
                let print = if self.json { print_json } else { print_explained };
                print(&decision, &mut out).and_then(|()| out.flush())
            }
        };
        match printed {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::from(error)),
            Ok(()) | Err(_) => Ok(ExitCode::SUCCESS),
        }
    }

    fn check(&self, checker: &Checker, mut request: Request) -> Decision {
        request.unattended |= self.unattended;
        request.skill = request.skill.or_else(|| self.skill.clone());
        checker.check(&request)
    }

    /// Every line gets a decision, so a caller that counts lines never takes one for another's.
    fn answer_each(
        &self,
        checker: &Checker,
        input: &mut impl BufRead,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let limit = MAX_REQUEST_MIB << 20;
        let mut line = Vec::new();
        while input.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)? > 0 {
            let decision = if line.len() > limit && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
                Decision::invalid(&format!("The request is larger than the limit of {MAX_REQUEST_MIB} MiB"))
            } else {
                match serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)) {
                    Ok(request) => self.check(checker, request),
                    Err(error) => Decision::invalid(&format!("The request cannot be read: {error}")),
                }
            };
            print_json(&decision, out)?;
            out.flush()?;
            line.clear();
        }
        Ok(())
    }
}

pub fn settings_problem(loaded: &Loaded) -> Option<String> {
    let meanwhile = if loaded.asks_everything { "everything asks" } else { "the last good settings apply" };
    let problem = loaded.problem.as_ref()?;
    let help = problem.help().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    Some(format!("sayso: {problem}\nUntil that is corrected, {meanwhile}.{help}"))
}

fn print_json(decision: &Decision, out: &mut impl Write) -> io::Result<()> {
    let asks = decision.verdict == Verdict::Ask;
    let mut line = serde_json::to_vec(&Printed {
        verdict: decision.verdict,
        reasons: &decision.reasons,
        cacheable: asks.then_some(decision.cacheable),
        always: asks.then_some(&decision.always),
        parts: &decision.parts,
    })?;
    line.push(b'\n');
    out.write_all(&line)
}

fn print_explained(decision: &Decision, out: &mut impl Write) -> io::Result<()> {
    let (verdict, style) = (decision.verdict, colour(decision.verdict).bold());
    let meaning = match verdict {
        Verdict::Allow if decision.has_exits() => {
            "it would run, and one of its commands would leave the sandbox"
        }
        Verdict::Allow if decision.confined => "it would run, in the sandbox",
        Verdict::Allow => "it would run",
        Verdict::Ask => "it would wait for your approval",
        Verdict::Deny => "it would be refused",
    };
    writeln!(out, "{style}{verdict}{style:#}: {meaning}")?;
    for Part { verdict, text, summary, reason, .. } in &decision.parts {
        let style = colour(*verdict);
        writeln!(out, "\n  {style}{verdict:5}{style:#}  {text}")?;
        writeln!(out, "         {summary}\n         {DIM}{reason}{DIM:#}")?;
    }
    // No part has the verdict when it comes from there being nobody to ask.
    if !decision.parts.iter().any(|part| part.verdict == verdict)
        && let Some(reason) = decision.reasons.last()
    {
        writeln!(out, "\n{reason}")?;
    }
    if verdict == Verdict::Ask && !decision.always.is_empty() {
        writeln!(out, "\n\"Always allow\" would save:")?;
        for rule in &decision.always {
            let exact = if rule.exact { " (exactly)" } else { "" };
            writeln!(out, "  {} {} {}{exact}", rule.action, rule.kind, visible(&rule.pattern))?;
        }
    }
    Ok(())
}

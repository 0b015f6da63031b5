//! Text that Sayso does not read as shell, but that may plainly name a command or a file: inline
//! code, and the values of variables. What is found there is guessed.

use super::command::SurveyedCommand;
use super::environment::assignment;
use super::{Limit, Scene, Survey};
use crate::act::{Access, By};
use crate::arg::Arg;
use crate::standing::Doubt;

/// How the calls that start a program begin, in the usual scripting languages.
const STARTS: &[&str] =
    &["system", "popen", "Popen", "subprocess.", "exec(", "execSync", "execFile", "spawn", "getoutput"];
const WRITES: &[&str] = &[
    "'w'",
    "\"w\"",
    "'a')",
    "\"a\")",
    "'wb'",
    "\"wb\"",
    "'r+'",
    "\"r+\"",
    "write_bytes",
    "file_put_contents",
    "write_text",
    "writeFile",
    "appendFile",
    "File.write",
    "remove(",
    "unlink",
    "rmtree",
    "> \"",
    "rmSync",
];
/// What the usual scripting languages call the environment.
const ENVIRONMENTS: &[&str] =
    &["process.env", "Bun.env", "Deno.env", "os.environ", "getenv", "ENVIRON", "$_ENV", "$_SERVER", "ENV"];
/// After these, the environment is handed on or changed.
const HANDS_ON: &[&str] = &["...", "**", "env=", "env:", "env=dict(", "env = dict("];
const CHANGES: &[&str] = &["copy", "update", "setdefault", "pop", "set", "delete"];
const QUOTES: [char; 3] = ['\'', '"', '`'];
/// How many calls of each kind, and how many paths, are looked at.
const MAX_FOUND: usize = 64;
/// How far into a call its command is looked for.
const MAX_CALL_LENGTH: usize = 300;

/// What `code` may print through the name of the environment that it has at `at`.
fn use_of_environment(code: &str, at: usize, name: &str) -> Option<Doubt> {
    let (before, after) = (code.get(..at)?, code.get(at + name.len()..)?);
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    // By itself `ENV` is also a word of prose and of Dockerfiles.
    let is_prose = name == "ENV"
        && !after.starts_with(['[', '{', ')'])
        && !["%", "p ", "puts "].iter().any(|start| before.ends_with(start))
        && !["to_", "each", "inspect", "fetch", "map"]
            .iter()
            .any(|end| after.starts_with(&format!(".{end}")));
    let is_handed_on = HANDS_ON.iter().any(|start| before.trim_end().ends_with(start));
    if before.ends_with(is_in_word) || after.starts_with(is_in_word) || is_prose || is_handed_on {
        return None;
    }
    let key = [".get(", ".fetch(", ".", "[", "{", "("].iter().find_map(|start| after.strip_prefix(start));
    let key = key.unwrap_or_default().trim_start_matches(QUOTES);
    let (variable, rest) = key.split_at(key.find(|c| !is_in_word(c)).unwrap_or(key.len()));
    let rest = rest.trim_start_matches(QUOTES).trim_start_matches([']', '}', ' ']);
    if CHANGES.contains(&variable) || (rest.starts_with('=') && !rest.starts_with("==")) {
        None
    } else if variable.contains(|c: char| c.is_ascii_uppercase()) && !rest.starts_with('(') {
        Some(Doubt::Secret(variable.to_owned()))
    } else {
        Some(Doubt::PrintsEnvironment)
    }
}

impl Survey<'_> {
    pub(super) fn suspect_code(&mut self, code: &str, call: &mut SurveyedCommand) -> Result<(), Limit> {
        if call.scene.guessed {
            return Ok(());
        }
        let found = ENVIRONMENTS.iter().flat_map(|name| code.match_indices(name).take(MAX_FOUND));
        for doubt in found.filter_map(|(at, name)| use_of_environment(code, at, name)) {
            call.profile.doubt(doubt);
        }
        let scene = &call.scene;
        for (at, _) in STARTS.iter().flat_map(|start| code.match_indices(start).take(MAX_FOUND)) {
            let rest = code.get(at..).unwrap_or_default().chars().take(MAX_CALL_LENGTH);
            let call: String = rest.take_while(|c| !"\n)".contains(*c)).collect();
            if let Some((_, command)) = call.split_once(QUOTES) {
                self.suspect_tail(&[Arg::known(command.replace([',', '[', ']'], " ") + " ")], scene)?;
            }
        }
        let access =
            if WRITES.iter().any(|sign| code.contains(sign)) { Access::MayWrite } else { Access::MayRead };
        let is_path = |text: &&str| {
            (text.contains('/') || text.starts_with('.'))
                && !text.contains(|c: char| c.is_whitespace() || c == '(')
        };
        let guessed = Scene { guessed: true, ..scene.clone() };
        for path in code.split(QUOTES).skip(1).filter(is_path).take(MAX_FOUND) {
            self.touch(
                &self.with_home(&Arg::known(path)),
                access,
                None,
                By::Redirect { empties: false, appends: false },
                &guessed,
            )?;
        }
        Ok(())
    }

    /// `GIT_EDITOR='rm x'` is a command, and `https_proxy=http://host` a host.
    pub(super) fn suspect_variables(&mut self, variables: &[Arg], scene: &Scene) -> Result<(), Limit> {
        for variable in variables.iter().take(MAX_FOUND) {
            let value =
                variable.after(assignment(variable.known_start()).map_or(0, |(name, _)| name.len() + 1));
            if value.known_start().contains("://") && !value.text.contains(' ') {
                self.visit(&value, true, scene);
            } else if value.is_known() {
                self.suspect_tail(&[value], &Scene { variables: Vec::new(), ..scene.clone() })?;
            }
        }
        Ok(())
    }
}

//! Text that Sayso does not read as shell, but that may plainly name a command or a file: inline
//! code, and the values of variables. What is found there is guessed.

use super::environment::assignment;
use super::{Limit, Scene, Survey};
use crate::act::{Access, By};
use crate::arg::Arg;

/// How the calls that start a program begin, in the usual scripting languages.
const STARTS: &[&str] =
    &["system", "popen", "Popen", "subprocess.", "exec(", "execSync", "execFile", "spawn", "getoutput"];
const WRITES: &[&str] = &[
    "'w'",
    "\"w\"",
    "'a')",
    "\"a\")",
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
const QUOTES: [char; 3] = ['\'', '"', '`'];
/// How many calls of each kind, and how many paths, are looked at.
const MOST_FOUND: usize = 64;
/// How far into a call its command is looked for.
const LONGEST_CALL: usize = 300;

impl Survey<'_> {
    pub(super) fn suspect_code(&mut self, code: &str, scene: &Scene) -> Result<(), Limit> {
        if scene.guessed {
            return Ok(());
        }
        for (at, _) in STARTS.iter().flat_map(|start| code.match_indices(start).take(MOST_FOUND)) {
            let rest = code.get(at..).unwrap_or_default().chars().take(LONGEST_CALL);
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
        for path in code.split(QUOTES).skip(1).filter(is_path).take(MOST_FOUND) {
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
        for variable in variables.iter().take(MOST_FOUND) {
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

//! The paths that tools print, as in `cd "$(git rev-parse --show-toplevel)"`.

use std::path::Path;

use sayso_shell::Command;

use super::Survey;
use super::command::SurveyedCommand;
use crate::FileKind;
use crate::act::Place;
use crate::arg::{Arg, Origin};
use crate::boundary::NEW_TEMPORARY;
use crate::catalogue::{self, Context, Invocation, Prints, Profile, Role};
use crate::words::is_among;

/// A loop over known numbers is unrolled, so a longer count stays unknown.
const MAX_COUNTED: u32 = 20;

impl Survey<'_> {
    /// What `command` prints, if it cannot fail to. The shell's reader then takes that as known text.
    pub(super) fn sure_output(&self, command: &Command) -> Option<String> {
        let words: Vec<Arg> =
            command.words.iter().map(|word| word.text().map(Arg::known)).collect::<Option<_>>()?;
        let parsed = Invocation::parse(Some(catalogue::program(&words.first()?.text)?), &words);
        match (Profile::of(&parsed, &Context::NONE).prints, command.folders.as_slice()) {
            (Prints::Temp, _) => Some(format!("/tmp/{NEW_TEMPORARY}")),
            (Prints::Count, _) if parsed.flags.is_empty() => count(&parsed),
            (Prints::Top, [folder]) => {
                // Inside `.git` there is no work tree.
                let real = self.paths.real(folder).filter(|real| !real.iter().any(|name| name == ".git"))?;
                Some(self.top_of(&real).filter(|top| self.boundary.in_project(top))?.to_str()?.to_owned())
            }
            _ => None,
        }
    }

    /// The top of the git work tree that holds `folder`.
    pub(super) fn top_of<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        folder.ancestors().find(|above| self.paths.entry(&above.join(".git")) != FileKind::Missing)
    }

    /// The folder that a toolchain usually prints. If the tool is not there, it prints nothing.
    pub(super) fn usual_output(&self, call: &SurveyedCommand) -> Option<Origin> {
        match self.paths.typed(call.profile.path?, call.scene.folder.as_deref(), false) {
            Place::At { real, .. } => {
                Some(Origin::Toolchain { folder: real.to_str()?.to_owned(), rest: String::new() })
            }
            Place::Unknown(_) => None,
        }
    }
}

/// What `seq 5` or `seq 2 5` prints. On a Mac, `seq 0` counts down.
fn count(call: &Invocation) -> Option<String> {
    let ends: Vec<u32> = call.operands.iter().map(|(_, arg)| arg.text.parse().ok()).collect::<Option<_>>()?;
    let (first, last) = match ends[..] {
        [last] => (1, last),
        [first, last] => (first, last),
        _ => return None,
    };
    // BSD's writes a million as `1e+06`.
    (last.checked_sub(first)? < MAX_COUNTED && last < 1_000_000)
        .then(|| (first..=last).map(|number| number.to_string()).collect::<Vec<_>>().join("\n"))
}

/// Many programs print what they are given: `git rev-parse` its operands, and `date` the name in `TZ`.
pub(super) fn may_echo_more_than_names(call: &SurveyedCommand) -> bool {
    let is_name = |arg: &Arg| {
        let text = if arg.is_name() { arg.text.replace("$(…)", "") } else { arg.text.clone() };
        let has_marks = text.contains(|c: char| !c.is_alphanumeric() && !"._-/:^~@{}%+".contains(c));
        let is_path = arg.text.starts_with(['.', '/']) || text.contains("/..") || text.contains("//");
        (arg.is_known() || arg.is_name()) && !text.starts_with('-') && !has_marks && !is_path
    };
    let operands = call.parsed.operands.iter().map(|(_, arg)| arg);
    !operands.chain(call.parsed.flag_values().map(|(_, arg)| arg)).all(is_name)
        || call.scene.variables.iter().any(|variable| variable.name == "TZ")
}

/// Whether a flag's value or a palette could add a path to those that it prints, as in `ls --time-style=+.env`.
pub(super) fn may_add_text(call: &SurveyedCommand) -> bool {
    let is_path =
        |text: &str| text.len() > 1 && text.contains(|c: char| c.is_whitespace() || "./%\\".contains(c));
    call.scene.variables.iter().any(|variable| is_among("*_COLORS GREP_COLOR", &variable.name))
        || call
            .parsed
            .flag_values()
            .any(|(role, arg)| role == Role::Text && (!arg.is_known() || is_path(&arg.text)))
}

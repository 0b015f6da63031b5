//! A shell that is fed its script reads it a line at a time. A command that takes some of that input, or puts
//! another in its place, changes what runs next: after `read -n1`, the comment `#rm a` is a command.

use super::command::SurveyedCommand;
use super::uses::Use;
use super::{Scene, Survey};
use crate::catalogue::{Class, Role};
use crate::words::is_among;

const READING_BUILTINS: &str = "read mapfile readarray vared getln";
/// These lead back to the shell's input from a command that has another.
const WAYS_BACK: [&str; 4] = ["/dev/stdin", "/dev/fd/", "/proc/", "<&"];

impl Survey<'_> {
    pub(super) fn changes_its_script(&mut self, scene: &Scene) {
        self.unreadable("…", "Contains a command that may change the rest of its own script", None, scene);
    }

    pub(super) fn check_fed_script(&mut self, script: &str, scene: &Scene) {
        if WAYS_BACK.iter().any(|way| script.contains(way)) {
            self.changes_its_script(scene);
        }
    }

    /// A build may run anything anyway, so only the commands that are trusted to run nothing matter.
    pub(super) fn check_fed_command(&mut self, call: &SurveyedCommand, uses: &[Use]) {
        if !call.scene.shares_script
            || !matches!(call.profile.class(), Class::Nothing | Class::Read | Class::Edit)
        {
            return;
        }
        let is_file = |role: Role| {
            matches!(role, Role::Read | Role::List | Role::Name | Role::Count | Role::Edit | Role::Delete)
        };
        let program = call.words.first().map_or("", |word| word.text.as_str());
        let leaves_it_alone = if call.parsed.any_entry(|entry| entry.builtin) {
            !is_among(READING_BUILTINS, program)
        } else {
            let names_files = uses.iter().any(|(role, _, at)| is_file(*role) && at.is_some());
            let works_here = call.parsed.any_entry(|entry| entry.in_folder || (entry.here && !entry.filters));
            let asks_for_input = |text: &str| {
                text == "-" || text.ends_with("=-") || text.contains("stdin") || text.starts_with("--batch")
            };
            (names_files
                || works_here
                || is_among("mkdir touch date sleep which uname whoami id seq", program))
                && !call.words.iter().any(|word| asks_for_input(&word.text))
        };
        if !leaves_it_alone {
            self.changes_its_script(&call.scene);
        }
    }
}

//! Whether a script, or a program that is started by its path, is the project's own.

use std::path::{Path, PathBuf};

use super::command::SurveyedCommand;
use super::outward::is_outward;
use super::{Limit, Scene, Survey, stem};
use crate::Preset;
use crate::act::{Access, By, Place};
use crate::arg::Arg;
use crate::standing::Doubt;
use crate::words::is_among;

/// Symfony's `bin/console` runs tasks, and these stay in the project. Elsewhere a `console` runs whatever it is given.
const CONSOLE_TASKS: &str = "about list debug:* lint:* router:match cache:clear cache:warmup doctrine:schema:validate \
    doctrine:mapping:info doctrine:migrations:status";

impl Survey<'_> {
    /// The file that `./run.sh` or `/opt/tool/bin/tool` is. A virtual environment's programs are links to the
    /// system's, so the link of one that `is_known` is not followed.
    pub(super) fn program_file(&self, program: &Arg, is_known: bool, scene: &Scene) -> Option<PathBuf> {
        match self.paths.place(&program.text, scene.folder.as_deref(), !is_known) {
            Place::At { real, .. } => Some(real),
            Place::Unknown(_) => None,
        }
    }

    /// Whether it is in the project, or the agent has just made it in temporary space. An agent that may edit
    /// could as well have put it in the project.
    pub(super) fn is_own_code(&self, file: &Path) -> bool {
        let is_new = || self.paths.was_made(file) || self.paths.facts.disk.is_new_and_ours(file);
        self.boundary.in_project(file)
            || (self.settings.presets.contains(&Preset::Edit) && self.boundary.is_scratch(file) && is_new())
    }

    pub(super) fn program_by_path(
        &mut self,
        call: &mut SurveyedCommand,
        program: &Arg,
        file: Option<&Path>,
    ) -> Result<(), Limit> {
        self.touch(program, Access::MayRead, None, By::Command(call.id), &call.scene)?;
        let Some(file) = file else { return Ok(()) };
        self.note_script(file, call);
        self.place_script(call, program, file, Some(0));
        if call.is_script {
            self.check_script(call, file, 1);
            call.stem = stem::of_script(call, program, 0);
        }
        Ok(())
    }

    /// A preset covers a script of the project's, unless its name or its first arguments say that it deploys.
    pub(super) fn check_script(&self, call: &mut SurveyedCommand, script: &Path, first_argument: usize) {
        let name = script.file_name().unwrap_or_default().to_string_lossy();
        // `target/release` is no more than where a build puts things.
        let is_root = |folder: &Path| self.paths.facts.roots.iter().any(|root| root == folder);
        let folder = script.parent().filter(|folder| !is_root(folder) && !self.is_output(folder));
        let folder = folder.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let arguments =
            call.words.iter().skip(first_argument).filter(|word| !word.text.contains(['/', '.', ' ']));
        let arguments = arguments.map(|word| word.text.as_str()).filter(|word| *word != "--release");
        if !self.is_own_code(script) {
            call.profile.doubt(Doubt::ForeignScript);
        }
        let task = call.words.get(first_argument).filter(|task| task.is_fixed());
        let only_tells = name == "console" && task.is_some_and(|task| is_among(CONSOLE_TASKS, &task.text));
        let name = if only_tells { "" } else { &name };
        if let Some(word) = [name, &*folder].into_iter().chain(arguments).find(|word| is_outward(word)) {
            call.profile.doubt(Doubt::Outward(word.to_owned()));
        }
    }
}

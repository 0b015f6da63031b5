//! What a command starts: another command, a shell line or a script.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use sayso_shell::Shells;

use super::command::{Seen, SurveyedCommand};
use super::environment::Variable;
use super::word::to_word;
use super::{Input, Limit, Scene, Survey, stem};
use crate::act::{Access, Effect, FileUse, Place};
use crate::arg::{Arg, Origin};
use crate::catalogue::{Class, Dialect, Raised, RaisedBy, Role, Suggest};
use crate::guard::Guard;
use crate::pattern::Wraps;
use crate::standing::Doubt;
use crate::{FileKind, Script};

/// The gate hashes each one.
const MAX_SCRIPTS: usize = 200;
const RUNS_DOWNLOAD: Raised = Raised { guard: Guard::PipedCode, by: RaisedBy::Line };

impl Survey<'_> {
    /// The scene of a command that starts at word `at` of `call`.
    pub(super) fn inner_scene(&self, call: &SurveyedCommand, at: usize, runner: Option<usize>) -> Scene {
        let mut scene = call.scene.clone();
        scene.depth += 1;
        scene.is_module = false;
        scene.shells = match (call.dialect(), call.words.first()) {
            (Some(Dialect::Bash | Dialect::Posix), Some(program)) => Shells::named(&program.text),
            _ => Shells::Any,
        };
        scene.in_runner |= runner.is_some() || !call.profile.guards.is_empty();
        let wraps = Wraps { tail: call.words.len().saturating_sub(at), runner };
        scene.around.extend(call.spellings.iter().map(|spelling| Rc::new(spelling.around(wraps))));
        scene
    }

    /// Surveys the command that `arg` begins. `at` is `None` when `arg` is a flag's value.
    pub(super) fn start(
        &mut self,
        call: &mut SurveyedCommand,
        role: Role,
        arg: &Arg,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        let mut at = at.unwrap_or(call.parsed.handover);
        let mut words: Vec<Arg> = [arg].into_iter().chain(call.words.iter().skip(at + 1)).cloned().collect();
        if role == Role::Remote {
            return self.elsewhere(call, &words, at);
        }
        if role == Role::Words {
            let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
            let joined = if words.iter().all(Arg::is_known) {
                Arg::known(text)
            } else {
                Arg::open(&text, false, Origin::Anywhere)
            };
            return self.shell_text(call, &joined, Some(call.words.len() - 1));
        }
        let class = if role == Role::Module {
            Class::Package
        } else {
            call.profile.runner.unwrap_or(call.profile.class())
        };
        let mut variables = Vec::new();
        if call.dialect() == Some(Dialect::Env) {
            while let Some((name, word)) = words
                .get(variables.len())
                .and_then(|word| Some((word.known_start().split_once('=')?.0, word)))
            {
                variables.push(Variable {
                    name: name.to_owned(),
                    value: Rc::new(word.after(name.len() + 1)),
                    exported: true,
                    secret: call.scene.secret.clone().filter(|_| !word.is_known()),
                });
            }
            if words.iter().take(variables.len()).any(Arg::splits_freely) {
                self.unreadable(
                    &arg.text,
                    "Contains a value that may split into a command",
                    None,
                    &call.scene,
                );
            }
            words.drain(..variables.len());
            at += variables.len();
        }
        if call.dialect() == Some(Dialect::Mise) {
            let tools = words
                .iter()
                .position(|word| word.is("--"))
                .filter(|_| !call.parsed.has("--"))
                .map_or(0, |end| end + 1);
            words.drain(..tools);
            at += tools;
        }
        if role == Role::Command && call.parsed.runs_script() {
            return self.script(call, Role::Script, Some(arg), Some(at));
        }
        let named = call.parsed.named + usize::from(role == Role::Module);
        // A rule that allows the interpreter allows its modules, as it does its scripts.
        let from = if role == Role::Module { 0 } else { at };
        let mut scene = self.inner_scene(call, from, class.is_runner().then_some(named));
        scene.variables.extend(variables);
        scene.is_module = role == Role::Module;
        if call.dialect() == Some(Dialect::Xargs) {
            add_items(call, &mut words);
            scene.input = Input::Inherited;
        }
        if matches!(class, Class::Package | Class::Download)
            && let Some(package) = words.first_mut().filter(|package| package.is_known())
            && let Some((name, _)) = package.text.rsplit_once('@').filter(|(name, _)| !name.is_empty())
        {
            *package = Arg::known(name);
            call.profile.doubt(Doubt::DownloadsVersion);
        }
        if words.is_empty() {
            call.profile.doubt(Doubt::PrintsEnvironment);
            return Ok(());
        }
        if let Some(package) = words.first().filter(|_| call.profile.runner == Some(Class::Package))
            && !self.is_installed(package, &call.scene)
        {
            call.profile.doubt(Doubt::NotInstalled(package.text.clone()));
        }
        let inner = self.command(&words, &scene)?;
        wrap(call, class, at, inner);
        Ok(())
    }

    /// Whether `npx` would find the program among the project's packages, and so download nothing.
    fn is_installed(&self, program: &Arg, scene: &Scene) -> bool {
        let folders = scene.folder.iter().flat_map(|folder| folder.ancestors());
        let has_it = |folder: &Path| {
            let real = self.paths.real(&folder.join("node_modules/.bin").join(&program.text));
            real.is_some_and(|real| self.paths.entry(&real) == FileKind::File)
        };
        program.is_fixed()
            && !program.text.contains('/')
            && folders.take_while(|folder| self.boundary.in_project(folder)).any(has_it)
    }

    /// Where the command starts that follows a wrapper which the person has declared.
    pub(super) fn declared_wrapper(&self, words: &[Arg]) -> Option<usize> {
        let length = |text: &String| {
            let prefix = shell_words::split(text)
                .ok()
                .filter(|prefix| !prefix.is_empty() && prefix.len() < words.len())?;
            let fits = |(wanted, word): (&String, &Arg)| {
                word.is_known() && crate::pattern::wildcard(wanted, &word.text)
            };
            (prefix.iter().zip(words).all(fits) && !crate::input::is_any_program(text))
                .then_some(prefix.len())
        };
        let at = self.settings.wrappers.iter().filter_map(length).max()?;
        Some(at + usize::from(words.get(at).is_some_and(|word| word.is("--")) && at + 1 < words.len()))
    }

    /// Surveys the command from word `at` on, which is all that `call` does.
    pub(super) fn only_start(&mut self, call: &mut SurveyedCommand, at: usize) -> Result<(), Limit> {
        let inner =
            self.command(call.words.get(at..).unwrap_or_default(), &self.inner_scene(call, at, None))?;
        wrap(call, Class::Nothing, at, inner);
        Ok(())
    }

    /// `sh -c TEXT`, or a flag whose value is a shell line.
    pub(super) fn shell_text(
        &mut self,
        call: &mut SurveyedCommand,
        text: &Arg,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        if call.profile.class() != Class::Nothing {
            call.profile.doubt(Doubt::StartsProgram);
        }
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        call.summary.starts = true;
        self.spend(text.text.len())?;
        let at = at.unwrap_or(call.words.len() - 1);
        if !text.is_known() {
            self.unreadable(
                &text.text,
                "Starts commands that are only known when it runs",
                None,
                &call.scene,
            );
            // Whatever the rest turns out to be, `sh -c "rm $FILE"` runs `rm`.
            return if text.known_start().trim_start().contains(' ') {
                let known = text.text.replace("$(…)", "${value}").replace("{}", "${value}");
                self.line(&known, &[], &self.inner_scene(call, at, None))
            } else {
                self.suspect_text(&text.text, &call.scene)
            };
        }
        let is_shell = matches!(call.dialect(), Some(Dialect::Bash | Dialect::Posix));
        let arguments: Vec<_> = call
            .words
            .iter()
            .skip(at + 1)
            .take_while(|_| is_shell)
            .map(|word| to_word(word, call.scene.secret.as_ref()))
            .collect();
        self.line(&text.text, &arguments, &self.inner_scene(call, at, None))
    }

    /// An interpreter and its script. With none, it runs its input.
    pub(super) fn script(
        &mut self,
        call: &mut SurveyedCommand,
        role: Role,
        script: Option<&Arg>,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        let from_input = |script: &&Arg| script.is("-") || script.is("/dev/stdin") || script.is("/dev/fd/0");
        let input = match script.filter(|script| !from_input(script)) {
            Some(script) if script.text.starts_with("/dev/fd/") => Input::Pipe(Origin::Anywhere),
            Some(script) => Input::File(script.clone()),
            None => call.scene.input.clone(),
        };
        call.fed = script.is_none_or(|script| from_input(&script) || script.text.starts_with("/dev/fd/"));
        if call.fed {
            call.profile.suggest = Suggest::Nothing;
            self.remember_scripts(0, |_| matches!(input, Input::Pipe(_)));
        }
        match input {
            Input::File(url) if url.text.contains("://") => {
                call.profile.doubt(Doubt::RunsDownload);
                call.profile.guards.push(RUNS_DOWNLOAD);
                self.host(call, &url);
            }
            Input::File(file) => {
                self.file(call, &file, Access::Read, None)?;
                call.summary.runs = true;
                call.stem = at.map_or(0, |at| stem::of_script(call, &file, at));
                match self.real_path(&file, &call.scene) {
                    Some(real) => {
                        self.note_script(&real, call);
                        self.place_script(call, &file, &real, at);
                        self.check_script(call, &real, at.map_or(call.words.len(), |at| at + 1));
                    }
                    None => call.profile.doubt(Doubt::UnknownScript),
                }
                if let Some(at) = at {
                    self.installed_program(call, at)?;
                }
            }
            Input::Text(text) if role == Role::Shell => {
                call.scene.input = Input::Inherited;
                self.spend(text.text.len())?;
                if text.is_known() {
                    let around = call.scene.around.clone();
                    self.check_fed_script(&text.text, &call.scene);
                    self.line(
                        &text.text,
                        &[],
                        &Scene { around, shares_script: true, ..self.inner_scene(call, 0, None) },
                    )?;
                } else {
                    self.shell_text(call, &text, None)?;
                }
            }
            Input::Pipe(_)
                if role == Role::Shell
                    || call.dialect() == Some(Dialect::Foreign)
                    || self.downloads.is_some() =>
            {
                self.unreadable(
                    &call.words.first().map(|word| word.text.clone()).unwrap_or_default(),
                    "Runs whatever is piped to it",
                    Some(Guard::PipedCode),
                    &call.scene,
                );
            }
            Input::Text(_) | Input::Pipe(_) | Input::Inherited => {
                call.profile.doubt(Doubt::RunsInput);
                call.profile.says = Some("Runs code from its input");
                if let Input::Text(code) = input {
                    self.suspect_code(&code.text, call)?;
                }
            }
        }
        Ok(())
    }

    /// A rule for a script in a folder other than the project's top must name it by its whole path, or it
    /// would allow every script of that name.
    pub(super) fn place_script(
        &self,
        call: &mut SurveyedCommand,
        script: &Arg,
        real: &Path,
        at: Option<usize>,
    ) {
        let is_shared = self.skill_of(real).is_some() || !self.boundary.in_project(real);
        let at_top = call.scene.folder.as_ref().is_some_and(|folder| self.paths.facts.roots.contains(folder));
        if is_shared && !at_top && !script.text.starts_with('/') {
            call.placed_script = at.map(|at| (at, Arg::known(real.to_string_lossy())));
        }
    }

    /// Remembers a file that is run, and raises the guard if the line has downloaded it.
    pub(super) fn note_script(&mut self, path: &Path, call: &mut SurveyedCommand) {
        if self
            .downloads
            .as_ref()
            .is_some_and(|files| path.ancestors().take(2).any(|path| files.contains(path)))
        {
            call.profile.guards.push(RUNS_DOWNLOAD);
        }
        self.remember_script(path);
    }

    /// Remembers the files used from act `first` on that are a skill's scripts, or that `may_run`.
    pub(super) fn remember_scripts(&mut self, first: usize, may_run: impl Fn(&Path) -> bool) {
        let used = self.acts.iter().skip(first).rev().take(MAX_SCRIPTS).filter_map(|act| match &act.effect {
            Effect::File(FileUse { place: Place::At { real, .. }, .. }) if !act.guessed => Some(real),
            _ => None,
        });
        let is_script = |path: &&PathBuf| {
            self.paths.entry(path) == FileKind::File && (may_run(path) || self.skill_of(path).is_some())
        };
        for script in used.filter(is_script).cloned().collect::<Vec<_>>() {
            self.remember_script(&script);
        }
    }

    fn remember_script(&mut self, path: &Path) {
        if self.scripts.len() < MAX_SCRIPTS && !self.scripts.iter().any(|script| script.path == path) {
            self.scripts
                .push(Script { path: path.to_owned(), skill: self.skill_of(path).map(Path::to_owned) });
        }
    }

    fn skill_of<'p>(&self, script: &'p Path) -> Option<&'p Path> {
        let skills =
            script.ancestors().skip(1).filter(|folder| folder.ends_with("scripts")).filter_map(Path::parent);
        skills.into_iter().find(|skill| self.paths.entry(&skill.join("SKILL.md")) != FileKind::Missing)
    }
}

/// Settles a wrapper's own class and suggestion by the command that it starts at word `at`.
fn wrap(call: &mut SurveyedCommand, class: Class, at: usize, inner: Seen) {
    call.stem = at + inner.stem;
    call.summary.starts = true;
    call.profile.suggest = call.profile.suggest.max(inner.suggest);
    let builds = match class {
        Class::Runner => inner.class != Class::Other,
        Class::Package => inner.class == Class::Build || (inner.class == Class::Read && inner.is_tool),
        Class::Download => false,
        Class::Nothing => {
            // `time -o /dev/stdout` adds its own report.
            let reports = call.parsed.flag_values().any(|(role, _)| role == Role::Write);
            call.output = match inner.output {
                Origin::Download => Origin::Download,
                Origin::Name | Origin::OneName if call.dialect() == Some(Dialect::Xargs) => Origin::Anywhere,
                _ if reports => Origin::Anywhere,
                // `timeout` may end it before it prints.
                Origin::OneName => Origin::Name,
                output => output,
            };
            return;
        }
        _ => return,
    };
    if !builds {
        call.profile.doubt(Doubt::StartsUncovered);
    }
}

/// Puts the items of xargs's input where it would.
fn add_items(call: &SurveyedCommand, words: &mut Vec<Arg>) {
    // fd finds its items by itself.
    let from_file = call.profile.here || call.parsed.flag_values().any(|(role, _)| role == Role::Read);
    let cuts_items =
        !call.parsed.values("-d").all(|mark| ["\n", "\\n", "\\0"].iter().any(|end| mark.is(end)));
    let origin = match &call.scene.input {
        Input::Pipe(origin @ (Origin::Listed(_) | Origin::Name)) if !from_file && !cuts_items => {
            if call.parsed.has("-0") || call.parsed.has("-d") { origin.unsplit() } else { origin.clone() }
        }
        _ => Origin::Anywhere,
    };
    let slot =
        call.parsed.flag_values().find(|(role, _)| *role == Role::Slot).map(|(_, slot)| slot.text.as_str());
    let has_braces = call.profile.here && words.iter().any(|word| word.text.contains("{}"));
    match slot.or(((call.parsed.has("-i") && !call.profile.here) || has_braces).then_some("{}")) {
        Some(slot) => words
            .iter_mut()
            .for_each(|word| *word = word.filled(slot, &Arg::open(slot, false, origin.clone()))),
        None => words.push(Arg::open("…", true, origin)),
    }
}

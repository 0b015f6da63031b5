//! What a command starts: another command, a shell line or a script.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use sayso_shell::Shells;

use super::command::{Call, Seen};
use super::environment::{Variable, assignment};
use super::word::to_word;
use super::{Input, Limit, Scene, Survey, stem};
use crate::act::{Access, Deed, Place, Touch};
use crate::arg::{Arg, Origin};
use crate::catalogue::{Class, Dialect, Role, Suggest};
use crate::guard::Guard;
use crate::pattern::Wraps;
use crate::{Entry, Script};

/// The gate hashes each one.
const MOST_SCRIPTS: usize = 200;
/// No case of an entry raises it, so no pattern names it.
const RUNS_DOWNLOAD: (Guard, usize) = (Guard::PipedCode, usize::MAX - 1);

impl Survey<'_> {
    /// The scene of a command that starts at word `at` of `call`.
    pub(super) fn inner_scene(&self, call: &Call, at: usize, runner: Option<usize>) -> Scene {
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
        call: &mut Call,
        role: Role,
        arg: &Arg,
        at: Option<usize>,
    ) -> Result<(), Limit> {
        let mut at = at.unwrap_or(call.parsed.handover);
        let mut words: Vec<Arg> = [arg].into_iter().chain(call.words.iter().skip(at + 1)).cloned().collect();
        if role == Role::Remote {
            call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
            return self.suspect_tail(&words, &Scene { folder: None, ..call.scene.clone() });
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
        let class = match call.parsed.entry().map(|entry| entry.does) {
            _ if role == Role::Module => Class::Package,
            Some(class) if class.is_runner() => class,
            _ => call.profile.class,
        };
        let mut variables = Vec::new();
        if call.dialect() == Some(Dialect::Env) {
            while let Some((name, word)) =
                words.get(variables.len()).and_then(|word| Some((assignment(word.known_start())?.0, word)))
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
        if call.dialect() == Some(Dialect::Scripts) && role == Role::Command && arg.text.ends_with(".py") {
            call.profile.class =
                if call.profile.class == Class::Runner { Class::Build } else { Class::Other };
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
            call.profile.demote("It downloads the version that it names".to_owned());
        }
        if words.is_empty() {
            call.profile.demote("It prints the environment".to_owned());
            return Ok(());
        }
        let inner = self.command(&words, &scene)?;
        wrap(call, class, at, inner);
        Ok(())
    }

    /// A wrapper that the person has declared only starts what follows its prefix.
    pub(super) fn declared_wrapper(&mut self, call: &mut Call) -> Result<bool, Limit> {
        let length = |text: &String| {
            let prefix = shell_words::split(text)
                .ok()
                .filter(|prefix| !prefix.is_empty() && prefix.len() < call.words.len())?;
            let fits = |(wanted, word): (&String, &Arg)| {
                word.is_known() && crate::pattern::wildcard(wanted, &word.text)
            };
            prefix.iter().zip(call.words).all(fits).then_some(prefix.len())
        };
        let Some(mut at) = self.settings.wrappers.iter().filter_map(length).max() else { return Ok(false) };
        at += usize::from(call.words.get(at).is_some_and(|word| word.is("--")) && at + 1 < call.words.len());
        let inner =
            self.command(call.words.get(at..).unwrap_or_default(), &self.inner_scene(call, at, None))?;
        (call.profile.class, call.is_script) = (Class::Nothing, true);
        self.apply_variables(call);
        wrap(call, Class::Nothing, at, inner);
        Ok(true)
    }

    /// `sh -c TEXT`, or a flag whose value is a shell line.
    pub(super) fn shell_text(&mut self, call: &mut Call, text: &Arg, at: Option<usize>) -> Result<(), Limit> {
        if call.profile.class != Class::Nothing {
            call.profile.demote("It starts another program".to_owned());
        }
        call.profile.suggest = call.profile.suggest.max(Suggest::Exact);
        call.told.starts = true;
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
        call: &mut Call,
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
                call.profile.demote("It runs a download".to_owned());
                call.profile.guards.push(RUNS_DOWNLOAD);
                self.host(call, &url);
            }
            Input::File(file) => {
                self.file(call, &file, Access::Read, None)?;
                call.told.runs = true;
                call.stem = at.map_or(0, |at| stem::of_script(call, &file, at));
                match self.real_path(&file, &call.scene) {
                    Some(real) => {
                        self.note_script(&real, call);
                        self.check_script(call, &real, at.map_or(call.words.len(), |at| at + 1));
                    }
                    None => call.profile.demote("The script is only known when it runs".to_owned()),
                }
                if let Some(at) = at {
                    self.installed_program(call, at)?;
                }
            }
            Input::Text(text) if role == Role::Shell => {
                call.scene.input = Input::Inherited;
                call.profile.class =
                    if call.profile.class == Class::Build { Class::Nothing } else { call.profile.class };
                self.spend(text.text.len())?;
                if text.is_known() {
                    let around = call.scene.around.clone();
                    self.line(&text.text, &[], &Scene { around, ..self.inner_scene(call, 0, None) })?;
                } else {
                    self.shell_text(call, &text, None)?;
                }
            }
            Input::Pipe(_)
                if role == Role::Shell
                    || call.dialect() == Some(Dialect::Foreign)
                    || self.downloads.is_some() =>
            {
                call.profile.class = Class::Nothing;
                self.unreadable(
                    &call.words.first().map(|word| word.text.clone()).unwrap_or_default(),
                    "Runs whatever is piped to it",
                    Some(Guard::PipedCode),
                    &call.scene,
                );
            }
            Input::Text(_) | Input::Pipe(_) | Input::Inherited => {
                call.profile.demote("It runs whatever code it is given".to_owned());
                call.profile.says = Some("Runs code from its input");
                if let Input::Text(code) = input {
                    self.suspect_code(&code.text, &call.scene)?;
                }
            }
        }
        Ok(())
    }

    /// Remembers a file that is run, and raises the guard if the line has downloaded it.
    pub(super) fn note_script(&mut self, path: &Path, call: &mut Call) {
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
        let used = self.acts.iter().skip(first).rev().take(MOST_SCRIPTS).filter_map(|act| match &act.deed {
            Deed::Touch(Touch { place: Place::At { real, .. }, .. }) if !act.hearsay => Some(real),
            _ => None,
        });
        let is_script = |path: &&PathBuf| {
            self.paths.entry(path) == Entry::File && (may_run(path) || self.skill_of(path).is_some())
        };
        for script in used.filter(is_script).cloned().collect::<Vec<_>>() {
            self.remember_script(&script);
        }
    }

    fn remember_script(&mut self, path: &Path) {
        if self.scripts.len() < MOST_SCRIPTS && !self.scripts.iter().any(|script| script.path == path) {
            self.scripts
                .push(Script { path: path.to_owned(), skill: self.skill_of(path).map(Path::to_owned) });
        }
    }

    fn skill_of<'p>(&self, script: &'p Path) -> Option<&'p Path> {
        let skills =
            script.ancestors().skip(1).filter(|folder| folder.ends_with("scripts")).filter_map(Path::parent);
        skills.into_iter().find(|skill| self.paths.entry(&skill.join("SKILL.md")) != Entry::Missing)
    }
}

/// Settles a wrapper's own class and suggestion by the command that it starts at word `at`.
fn wrap(call: &mut Call, class: Class, at: usize, inner: Seen) {
    call.stem = at + inner.stem;
    call.told.starts = true;
    call.profile.suggest = call.profile.suggest.max(inner.suggest);
    let builds = match class {
        Class::Runner => inner.class != Class::Other,
        // `npx make` is whatever package has that name.
        Class::Package if !inner.on_npm && call.parsed.any_entry(|entry| entry.on_npm) => false,
        Class::Package => inner.class == Class::Build || (inner.class == Class::Read && inner.is_tool),
        Class::Download => false,
        Class::Nothing => {
            call.output = if call.dialect() == Some(Dialect::Xargs) && inner.output == Origin::Name {
                Origin::Anywhere
            } else {
                inner.output
            };
            return;
        }
        _ => return,
    };
    if call.profile.class != Class::Other {
        call.profile.class = if builds { Class::Build } else { Class::Other };
    }
}

/// Puts the items of xargs's input where it would.
fn add_items(call: &Call, words: &mut Vec<Arg>) {
    // fd finds its items by itself.
    let from_file = call.profile.here || call.parsed.flag_values().any(|(role, _)| role == Role::Read);
    let origin = match &call.scene.input {
        Input::Pipe(origin @ (Origin::Listed(_) | Origin::Name)) if !from_file => origin.clone(),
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

//! One command: who the program is, what the catalogue says of the call, and how rules will see it.

use std::path::Path;
use std::rc::Rc;

use super::environment::Variable;
use super::summary::Summary;
use super::{Input, Limit, MAX_DEPTH, MAX_WRAPPED_WORDS, Scene, Survey, stem};
use crate::FileKind;
use crate::act::{Access, Act, By, CommandId, FileUse, Place, Run};
use crate::arg::{Arg, Origin, Value};
use crate::catalogue::{self, Class, Context, Invocation, Prints, Profile, Raised, RaisedBy, Role, Suggest};
use crate::guard::Guard;
use crate::pattern::{CommandPattern, Shape, Spelling};
use crate::permit::Exit;
use crate::standing::Doubt;
use crate::words::is_among;

/// Only an administrator can put a program in these.
pub(crate) const SYSTEM_FOLDERS: &[&str] =
    &["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/// Everyday programs that load no script, whatever a language's search path is.
const COMPILED: &str = "git rg fd";
/// The `plain` programs that may be written in Perl or Python.
const SCRIPTED: &str = "shasum yq diff lsb_release";

/// What is passed up from a command to the line or the wrapper that it is in.
pub(super) struct Seen {
    pub output: Origin,
    pub class: Class,
    pub suggest: Suggest,
    /// How many of its words a suggested pattern keeps.
    pub stem: usize,
    /// It is one of a project's build tools, whatever this call of it does.
    pub is_tool: bool,
}

/// A command while it is being surveyed.
pub(super) struct SurveyedCommand<'a> {
    pub id: CommandId,
    /// Globs matched.
    pub words: &'a [Arg],
    pub parsed: &'a Invocation,
    pub profile: Profile,
    /// In the folder that it changes to.
    pub scene: Scene,
    pub spellings: Vec<Rc<Spelling>>,
    pub summary: Summary,
    pub output: Origin,
    pub stem: usize,
    pub fed: bool,
    pub destroys: bool,
    pub vouched: bool,
    /// It is a script of the project's, so its arguments may name a task.
    pub is_script: bool,
    /// The place of a word that names a script, and the whole path that a rule must have there.
    pub placed_script: Option<(usize, Arg)>,
}

/// A word as a rule would have it. A live glob stays unquoted.
pub(super) fn quoted(word: &Arg) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,^~".contains(c);
    let is_plain = !word.text.is_empty() && !word.text.starts_with('~') && word.text.chars().all(plain);
    match word.value {
        Value::Known if !is_plain => shell_words::quote(&word.text).into_owned(),
        _ => word.text.clone(),
    }
}

fn shown(word: &Arg) -> String {
    if let Value::Numbered(written) = &word.value { written.clone() } else { quoted(word) }
}

/// How to start the command outside the sandbox, if its place in the line is plain.
fn exit(written: &[Arg], scene: &Scene) -> Option<Box<Exit>> {
    let mut places =
        scene.places.iter().filter(|(text, _)| written.first().is_some_and(|program| program.is(text)));
    let (_, at) = places.next().filter(|_| scene.depth == 0 || places.next().is_none())?;
    let words: Vec<String> =
        written.iter().take_while(|word| word.value == Value::Known).map(|word| word.text.clone()).collect();
    Some(Box::new(Exit {
        at: *at,
        has_more: words.len() < written.len(),
        words,
        folder: scene.folder.clone(),
        variables: scene.variables.iter().filter(|set| set.exported).map(|set| set.name.clone()).collect(),
    }))
}

impl Survey<'_> {
    pub(super) fn command(&mut self, written: &[Arg], scene: &Scene) -> Result<Seen, Limit> {
        if scene.depth > MAX_DEPTH {
            return Err(Limit::Depth);
        }
        if written.len() * (scene.depth + 1) >= MAX_WRAPPED_WORDS {
            return Err(Limit::WrappedWords);
        }
        self.spend(written.iter().map(|word| word.text.len() + 8).sum())?;
        let Some(program) = written.first().filter(|program| program.value == Value::Known) else {
            let text = written.iter().map(shown).collect::<Vec<_>>().join(" ");
            self.unreadable(&text, "Starts a program that is only known when it runs", None, scene);
            self.suspect(&self.expand(written, scene), scene)?;
            return Ok(Seen {
                output: Origin::Anywhere,
                class: Class::Other,
                suggest: Suggest::Nothing,
                stem: 0,
                is_tool: false,
            });
        };
        let (folder, name) = program
            .text
            .rsplit_once('/')
            .map_or((None, program.text.as_str()), |(folder, name)| (Some(folder), name));
        let by_path = folder.is_some_and(|folder| !SYSTEM_FOLDERS.contains(&folder));
        let known = catalogue::program(name).or_else(|| {
            self.paths.facts.platform.folds_case().then(|| catalogue::program(&name.to_lowercase())).flatten()
        });
        let is_agent = || self.paths.facts.agents.programs.iter().any(|own| own.eq_ignore_ascii_case(name));
        let known = known.or_else(|| is_agent().then(|| catalogue::program(catalogue::ANY_AGENT))?);
        let words = self.expand(written, scene);
        let parsed = Invocation::parse(known, &words);
        if parsed.entry().is_some_and(|entry| entry.reads_input()) {
            self.spend(scene.input.text().map_or(0, |input| input.text.len()) + scene.piped.len())?;
        }
        let wraps_from = self.declared_wrapper(&words);
        let file = by_path.then(|| self.program_file(program, known.is_some(), scene)).flatten();
        let is_own = file.as_deref().is_some_and(|file| self.is_own_code(file));
        let before = self.acts.len();
        let mut call = self.begin(&words, &parsed, is_own, wraps_from.is_some(), scene);

        self.traces |= call.profile.prints == Prints::Trace;
        let variables = self.apply_variables(&mut call);
        let normal = Arg::known(if by_path { &program.text } else { name });
        // Dressing comes before any glob, or the places of the two lists of words would differ.
        let first_glob =
            written.iter().position(|word| matches!(word.value, Value::Glob(_))).unwrap_or(usize::MAX);
        let is_dressing =
            |at: usize| at < first_glob && parsed.dressing.iter().take(8).any(|range| range.contains(&at));
        let undressed = || {
            [&normal]
                .into_iter()
                .chain(written.iter().skip(1))
                .enumerate()
                .filter(|(at, _)| !is_dressing(*at))
        };
        let form: Vec<&Arg> = variables.iter().chain(undressed().map(|(_, word)| word)).collect();
        let key = catalogue::program_key(name);
        let is_passed = |variable: &&Variable| variable.exported || variable.steers();
        let in_full: Vec<Arg> = scene.variables.iter().filter(is_passed).map(Variable::as_word).collect();
        call.spellings.push(Rc::new(Spelling::new(form.iter().copied(), &key)));
        if form.len() != in_full.len() + written.len() || normal != *program {
            call.spellings.push(Rc::new(Spelling::new(in_full.iter().chain(written), &key)));
        }
        call.vouched = scene.secret.is_none() && self.is_vouched(&call.spellings);

        if by_path {
            self.program_by_path(&mut call, program, file.as_deref())?;
        }
        match wraps_from {
            Some(at) => self.only_start(&mut call, at)?,
            None => self.effects(&mut call)?,
        }
        self.suspect_variables(&variables, &call.scene)?;
        let takes_text = call.profile.operands.and_then(|roles| roles.repeated()) == Some(Role::Text);
        if call.profile.class() == Class::Read && (takes_text || parsed.any_entry(|entry| entry.builtin)) {
            self.globbed_folders(&call, written)?;
        }
        self.tested_files(&call)?;
        if by_path && !is_own && wraps_from.is_none() {
            call.profile.doubt(Doubt::OtherProgram);
        }
        self.finish(&mut call, name)?;

        let placed = call.placed_script.take().filter(|(at, _)| *at < first_glob);
        let in_place =
            |(at, word)| placed.as_ref().filter(|(own, _)| *own == at).map_or(word, |(_, path)| path);
        let for_rules: Vec<&Arg> = variables.iter().chain(undressed().map(in_place)).collect();
        call.spellings
            .extend(placed.is_some().then(|| Rc::new(Spelling::new(for_rules.iter().copied(), &key))));
        let stem = variables.len() + (0..call.stem).filter(|at| !is_dressing(*at)).count();
        let shown: Vec<String> = form.iter().map(|word| shown(word)).collect();
        let named = shown.get(variables.len()..stem.max(variables.len() + 1)).unwrap_or_default();
        let summary = call.summary.text(&call.profile);
        let is_builtin = folder.is_none() && parsed.any_entry(|entry| entry.builtin);
        let seen = Seen {
            output: call.output.clone(),
            class: if call.vouched { Class::Read } else { call.profile.class() },
            suggest: call.profile.suggest,
            stem: call.stem,
            is_tool: parsed.named > 1 || parsed.entry().is_some_and(|entry| entry.does == Class::Build),
        };
        let tidies = self.only_tidies(&call, before);
        let run = Run {
            id: call.id,
            only_named: summary.is_none(),
            summary: summary.unwrap_or_else(|| format!("Runs `{}`", named.join(" "))),
            words: for_rules.into_iter().map(quoted).collect(),
            shown,
            shape: Shape::of_command(
                &words,
                &parsed,
                &call.profile,
                scene.folder.clone(),
                scene.input.text(),
            ),
            spellings: call.spellings.into_iter().chain(scene.around.iter().cloned()).collect(),
            program: (!is_builtin && !scene.is_module).then(|| normal.text.clone()),
            vouched: call.vouched,
            guards: std::mem::take(&mut call.profile.guards),
            suggest: call.profile.suggest,
            stem,
            in_runner: scene.in_runner,
            only_wraps: call.summary.starts && call.profile.class() == Class::Nothing,
            fed: call.fed,
            varies: written.iter().chain(&variables).any(|word| !word.is_fixed()) || scene.secret.is_some(),
            destroys: call.destroys,
            names_its_files: parsed.entry().is_some_and(|entry| entry.does == Class::Edit)
                && !call.profile.has_doubts()
                && !call.is_script,
            moves: call.summary.moves,
            transfers: std::mem::take(&mut call.summary.transfers),
            tidies,
            is_started: scene.depth > 0,
            start: exit(written, scene).filter(|_| !is_builtin && !scene.is_module),
            standing: call.profile.into_standing(),
        };
        self.push_command(run, before, scene);
        Ok(seen)
    }

    /// Settles what the program is, and with that the command's class. Nothing after this can raise it.
    fn begin<'w>(
        &mut self,
        words: &'w [Arg],
        parsed: &'w Invocation,
        is_own: bool,
        only_wraps: bool,
        scene: &Scene,
    ) -> SurveyedCommand<'w> {
        let mut scene = scene.clone();
        for (_, folder) in parsed.flag_values().filter(|(role, _)| *role == Role::Dir) {
            scene.folder = self.real_path(folder, &scene);
        }
        let exists = |arg: &Arg| match arg.value {
            Value::Open { origin: Origin::Name, .. } => false,
            _ => self.real_path(arg, &scene).is_none_or(|path| self.paths.entry(&path) != FileKind::Missing),
        };
        let variable =
            |name: &str| scene.variables.iter().find(|set| set.name == name).map(|set| &*set.value);
        let context = Context {
            exists: &exists,
            variable: &variable,
            input: scene.input.text(),
            piped: &scene.piped,
            words,
            on_macos: self.paths.facts.platform.is_mac(),
        };
        let mut profile = Profile::of(parsed, &context);
        profile.guards.extend(catalogue::named::guards(parsed, &profile, &context));
        // `.venv/bin/pytest` is pytest, but the project's own `./cat` or `./git` could be anything.
        let is_tool = parsed.entry().is_some_and(|entry| !entry.own_script)
            && !matches!(profile.class(), Class::Read | Class::Nothing | Class::Edit | Class::Git);
        let is_there = |wanted: &str| {
            let has = |folder: &Path| match wanted.split_once(':') {
                Some((name, "<newer-go>")) => self.wants_newer_go(&folder.join(name)),
                Some((name, text)) => {
                    self.paths.facts.disk.text(&folder.join(name)).is_some_and(|all| all.contains(text))
                }
                None => self.is_there(&folder.join(wanted)),
            };
            // What the home folder holds is the person's own choice.
            let folders = scene.folder.iter().flat_map(|folder| folder.ancestors());
            folders.filter(|folder| !self.paths.facts.home.starts_with(folder)).any(has)
        };
        let loads_code = || parsed.any_entry(|entry| entry.loads.split_whitespace().any(is_there));
        // With `PYTHONPATH=.`, a program that is written in Python runs the project's `sitecustomize.py`.
        let is_given_code = || {
            let is = |names| parsed.path.first().is_some_and(|program| is_among(names, program.key));
            scene.variables.iter().any(|set| set.search_path().is_some())
                && (is(SCRIPTED) || !(is(COMPILED) || parsed.any_entry(|entry| entry.plain || entry.builtin)))
        };
        let is_build = profile.class() == Class::Read && (loads_code() || is_given_code());
        let is_script = is_own && !is_tool && !only_wraps;
        SurveyedCommand {
            id: self.new_id(),
            words,
            parsed,
            profile: match (only_wraps, is_script) {
                (true, _) => profile.for_namesake(Class::Nothing),
                (false, true) => profile.for_namesake(Class::Build),
                (false, false) if is_build => profile.into_build(),
                (false, false) => profile,
            },
            scene,
            spellings: Vec::new(),
            summary: Summary::default(),
            output: Origin::Anywhere,
            stem: 0,
            fed: false,
            destroys: false,
            vouched: false,
            is_script,
            placed_script: None,
        }
    }

    /// Whether the command, whose acts start at `first`, is a plain `rm -r` of scratch files.
    fn only_tidies(&self, call: &SurveyedCommand, first: usize) -> bool {
        let tidies = |file: &FileUse| {
            file.access == Access::Delete && file.real().is_some_and(|real| self.boundary.is_scratch(real))
        };
        let mut files = self
            .acts
            .iter()
            .skip(first)
            .filter_map(Act::file)
            .filter(|file| file.access != Access::Enter)
            .peekable();
        call.parsed.entry().is_some_and(|entry| entry.does == Class::Edit)
            && !call.profile.has_doubts()
            && files.peek().is_some()
            && files.all(tidies)
    }

    /// Whether the person lists the command among those that only read.
    fn is_vouched(&self, spellings: &[Rc<Spelling>]) -> bool {
        let takes = |pattern: CommandPattern| {
            spellings.iter().any(|spelling| pattern.takes(spelling, self.paths.facts.home))
        };
        let mut matching = self
            .settings
            .read_only_commands
            .iter()
            .filter(|text| CommandPattern::new(text, false).is_ok_and(takes));
        matching.any(|text| !crate::input::is_any_program(text) && !crate::input::starts_anything(text))
    }

    /// The last steps, once every argument has had its say.
    fn finish(&mut self, call: &mut SurveyedCommand, name: &str) -> Result<(), Limit> {
        let class = if call.vouched { Class::Read } else { call.profile.class() };
        let in_folder = !matches!(class, Class::Nothing | Class::Read | Class::Edit)
            || call.parsed.any_entry(|entry| entry.in_folder);
        let folder = call.scene.folder.as_deref();
        // With no project, the folder that the agent was started in is all that it has.
        let stays = folder.is_some_and(|folder| {
            self.boundary.in_project(folder) || (self.paths.facts.roots.is_empty() && folder == self.cwd)
        });
        let runs_git = matches!(class, Class::Git | Class::Browse)
            || call.parsed.path.first().is_some_and(|program| program.key == "git");
        if runs_git && folder.is_some_and(|folder| self.in_bare_repository(folder)) {
            call.profile.doubt(Doubt::BareRepository);
        }
        if in_folder && !stays {
            // A build tool runs the code in its folder. A script is the code itself.
            let is_scratch = |folder: &Path| self.boundary.is_scratch(&folder.join("*"));
            let brings_its_code = (call.is_script || call.summary.runs) && folder.is_some_and(is_scratch);
            let is_held = folder.is_some_and(|folder| self.boundary.holds(folder));
            if (class == Class::Build && !brings_its_code) || (class == Class::Git && !is_held) {
                call.profile.doubt(Doubt::RunsOutside);
            }
            self.touch(&Arg::known("."), Access::Enter, None, By::Command(call.id), &call.scene)?;
        }
        for file in call.profile.shows.into_iter().flat_map(str::split_whitespace) {
            let top = call.scene.folder.as_deref().and_then(|folder| self.top_of(folder));
            if let Place::At { real, .. } = self.paths.typed(file, top, true) {
                if file.contains("git") && self.includes_a_secret(&real) {
                    call.profile.guards.push(Raised { guard: Guard::Credentials, by: RaisedBy::Path });
                }
                self.touch(
                    &Arg::known(real.to_string_lossy()),
                    Access::MayRead,
                    None,
                    By::Command(call.id),
                    &call.scene,
                )?;
            }
        }
        stem::settle(call, name);
        Ok(())
    }
}

impl Input {
    pub(super) fn text(&self) -> Option<&Arg> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

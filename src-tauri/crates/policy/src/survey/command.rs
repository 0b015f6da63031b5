//! One command: who the program is, what the catalogue says of the call, and how rules will see it.

use std::path::Path;
use std::rc::Rc;

use super::environment::Variable;
use super::outward::is_outward;
use super::summary::Told;
use super::{Limit, MOST_DEPTH, Scene, Survey, stem};
use crate::Entry;
use crate::act::{Access, By, Deed, Place, Run};
use crate::arg::{Arg, Origin, Value};
use crate::catalogue::{self, Class, Flag, Invocation, Known, Prints, Profile, Role, Suggest};
use crate::pattern::{Shape, Spelling};

/// Only an administrator can put a program in these.
pub(crate) const SYSTEM_FOLDERS: &[&str] =
    &["/bin", "/usr/bin", "/sbin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];

/// What is passed up from a command to the line or the wrapper that it is in.
pub(super) struct Seen {
    pub output: Origin,
    pub class: Class,
    pub suggest: Suggest,
    /// How many of its words a suggested pattern keeps.
    pub stem: usize,
    /// It is one of a project's build tools, whatever this call of it does.
    pub is_tool: bool,
    /// See [`catalogue::Entry::on_npm`]. `@scope/name` and `owner/repository` are not.
    pub on_npm: bool,
}

/// A command while it is being surveyed.
pub(super) struct Call<'a> {
    /// Globs matched.
    pub words: &'a [Arg],
    pub parsed: &'a Invocation,
    pub profile: Profile,
    /// In the folder that it changes to.
    pub scene: Scene,
    /// The place of its [`Run`] among the acts.
    pub index: usize,
    pub spellings: Vec<Rc<Spelling>>,
    pub told: Told,
    pub output: Origin,
    pub stem: usize,
    pub fed: bool,
    pub destroys: bool,
    /// It is a script of the project's, so its arguments may name a task.
    pub is_script: bool,
}

impl Call<'_> {
    /// The call as Deny and Ask rules see it. `name` is the program's file name.
    fn shape(&self, key: String, name: &str, scene: &Scene) -> Shape {
        let mut call = self.parsed.clone();
        let meant = |name: &&str| Flag { name: (*name).to_owned(), values: Vec::new(), last: 0 };
        call.flags.extend(self.profile.means.iter().map(meant));
        let operands = &self.parsed.operands;
        for (index, (at, word)) in operands.iter().enumerate() {
            if word.is_known() && self.profile.role(index, operands.len()) == Some(Role::Refspec) {
                let branch = word.text.rsplit([':', '+']).next().unwrap_or_default();
                let branch = branch.trim_start_matches("refs/heads/");
                call.operands.extend((branch != word.text).then(|| (*at, Arg::known(branch))));
            }
        }
        let mut line = name.to_owned();
        self.words.iter().skip(1).for_each(|word| line.extend(["\0", word.known_start()]));
        Shape { key, call, folder: scene.folder.clone(), line }
    }
}

/// A word as a rule would have it. A live glob stays unquoted.
fn quoted(word: &Arg) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,^~".contains(c);
    let is_plain = !word.text.is_empty() && !word.text.starts_with('~') && word.text.chars().all(plain);
    match word.value {
        Value::Known if !is_plain => shell_words::quote(&word.text).into_owned(),
        _ => word.text.clone(),
    }
}

impl Survey<'_> {
    pub(super) fn command(&mut self, written: &[Arg], scene: &Scene) -> Result<Seen, Limit> {
        if scene.depth > MOST_DEPTH {
            return Err(Limit::Depth);
        }
        self.spend(written.iter().map(|word| word.text.len() + 8).sum())?;
        let Some(program) = written.first().filter(|program| program.value == Value::Known) else {
            let text = written.iter().map(quoted).collect::<Vec<_>>().join(" ");
            self.unreadable(&text, "Starts a program that is only known when it runs", None, scene);
            self.suspect(&self.expand(written, scene), scene)?;
            return Ok(Seen {
                output: Origin::Anywhere,
                class: Class::Other,
                suggest: Suggest::Nothing,
                stem: 0,
                is_tool: false,
                on_npm: false,
            });
        };
        let (folder, name) = program
            .text
            .rsplit_once('/')
            .map_or((None, program.text.as_str()), |(folder, name)| (Some(folder), name));
        let by_path = folder.is_some_and(|folder| !SYSTEM_FOLDERS.contains(&folder));
        let known = catalogue::program(name).or_else(|| {
            self.paths.facts.folds_case.then(|| catalogue::program(&name.to_lowercase())).flatten()
        });
        let words = self.expand(written, scene);
        let parsed = Invocation::parse(known, &words);

        let mut call = self.begin(&words, &parsed, scene);
        self.traces |= call.profile.prints == Prints::Trace;
        let variables = self.apply_variables(&mut call);
        let normal = Arg::known(if by_path { &program.text } else { name });
        // Dressing comes before any glob, or the places of the two lists of words would differ.
        let first_glob =
            written.iter().position(|word| matches!(word.value, Value::Glob(_))).unwrap_or(usize::MAX);
        let is_dressing =
            |at: usize| at < first_glob && parsed.dressing.iter().take(8).any(|range| range.contains(&at));
        let undressed =
            written.iter().enumerate().skip(1).filter(|(at, _)| !is_dressing(*at)).map(|(_, word)| word);
        let form: Vec<&Arg> = variables.iter().chain([&normal]).chain(undressed).collect();
        let key = catalogue::program_key(name);
        let in_full: Vec<Arg> = scene
            .variables
            .iter()
            .filter(|variable| variable.exported || variable.steers())
            .map(Variable::as_word)
            .collect();
        call.spellings.push(Rc::new(Spelling::new(form.iter().copied(), &key)));
        if form.len() != in_full.len() + written.len() || normal != *program {
            call.spellings.push(Rc::new(Spelling::new(in_full.iter().chain(written), &key)));
        }

        if by_path {
            self.program_by_path(&mut call, program, known)?;
        }
        self.effects(&mut call)?;
        self.suspect_variables(&variables, &call.scene)?;
        if call.profile.class == Class::Read && parsed.any_entry(|entry| entry.builtin) {
            self.globbed_folders(&call, written)?;
        }
        if by_path && !call.is_script {
            call.profile.demote("It is not the program of that name on the PATH".to_owned());
        }
        self.finish(&mut call, name)?;

        let shape = call.shape(key, name, scene);
        let stem = variables.len() + (0..call.stem).filter(|at| !is_dressing(*at)).count();
        let is_builtin = folder.is_none() && parsed.any_entry(|entry| entry.builtin);
        let words: Vec<String> = form.iter().map(|word| quoted(word)).collect();
        let run = Run {
            summary: call.told.summary(
                &call.profile,
                words.get(variables.len()..stem.max(variables.len() + 1)).unwrap_or_default(),
            ),
            words,
            spellings: call.spellings.into_iter().chain(scene.around.iter().cloned()).collect(),
            shape,
            program: (!is_builtin && !scene.is_module).then_some(normal.text),
            class: call.profile.class,
            guards: call.profile.guards,
            suggest: call.profile.suggest,
            stem,
            in_runner: scene.in_runner,
            only_wraps: call.told.starts && call.profile.class == Class::Nothing,
            fed: call.fed,
            varies: written.iter().chain(&variables).any(|word| !word.is_fixed()) || scene.secret.is_some(),
            destroys: call.destroys,
            doubt: call.profile.doubt,
        };
        let seen = Seen {
            output: call.output,
            class: run.class,
            suggest: run.suggest,
            stem: call.stem,
            on_npm: folder.is_none() && parsed.any_entry(|entry| entry.on_npm),
            is_tool: parsed.named > 1 || parsed.entry().is_some_and(|entry| entry.does == Class::Build),
        };
        if let Some(act) = self.acts.get_mut(call.index) {
            act.deed = Deed::Run(Box::new(run));
        }
        Ok(seen)
    }

    fn begin<'w>(&mut self, words: &'w [Arg], parsed: &'w Invocation, scene: &Scene) -> Call<'w> {
        let mut scene = scene.clone();
        for (_, folder) in parsed.flag_values().filter(|(role, _)| *role == Role::Dir) {
            scene.folder = self.real_path(folder, &scene);
        }
        let exists = |arg: &Arg| match arg.value {
            Value::Open { origin: Origin::Name, .. } => false,
            _ => self.real_path(arg, &scene).is_none_or(|path| self.paths.entry(&path) != Entry::Missing),
        };
        Call {
            words,
            parsed,
            profile: Profile::of(parsed, &exists),
            index: self.push(Deed::Use, &scene),
            scene,
            spellings: Vec::new(),
            told: Told::default(),
            output: Origin::Anywhere,
            stem: 0,
            fed: false,
            destroys: false,
            is_script: false,
        }
    }

    /// Returns the variables that an Allow rule must not look past, as words.
    pub(super) fn apply_variables(&self, call: &mut Call) -> Vec<Arg> {
        let plain = call.parsed.any_entry(|entry| entry.plain);
        let real =
            |folder: &str| self.real_path(&Arg::known(folder), &call.scene).filter(|_| !folder.contains('$'));
        let mut words = Vec::new();
        for variable in call.scene.variables.iter().filter(|variable| variable.matters(plain)) {
            let in_project = |folder: &str| real(folder).is_some_and(|path| self.boundary.in_project(&path));
            let is_held = |folder: &str| real(folder).is_some_and(|path| self.boundary.holds(&path));
            let stays = variable.search_path().map(|mut folders| folders.all(in_project));
            let stays = stays.or_else(|| variable.work_folder().map(is_held));
            if plain && stays.is_some() {
                continue;
            }
            if stays != Some(true) {
                call.profile.demote(format!("{} can change what it does", variable.name));
                call.profile.suggest = call.profile.suggest.max(if variable.steers() {
                    Suggest::Exact
                } else {
                    Suggest::Pattern
                });
            }
            words.push(variable.as_word());
        }
        if let Some(name) = call.scene.secret.as_ref().filter(|_| self.may_print_its_words(call)) {
            call.profile.demote(format!("${name} may hold a secret"));
        }
        words
    }

    /// `./run.sh`, `node_modules/.bin/tsc`, `/opt/tool/bin/tool`.
    fn program_by_path(&mut self, call: &mut Call, program: &Arg, known: Option<Known>) -> Result<(), Limit> {
        self.touch(program, Access::MayRead, None, By::Command(call.index), &call.scene)?;
        // A virtual environment's programs are links to the system's.
        let Place::At { real, .. } =
            self.paths.place(&program.text, call.scene.folder.as_deref(), known.is_none())
        else {
            return Ok(());
        };
        self.note_script(&real, call);
        let is_tool = known.is_some()
            && !matches!(call.profile.class, Class::Read | Class::Nothing | Class::Edit | Class::Git);
        call.is_script = self.boundary.in_project(&real);
        if call.is_script && !is_tool {
            call.profile.class = Class::Build;
            call.profile.prints = Prints::Anything;
            self.check_script(call, &real, 1);
            self.apply_variables(call);
            call.stem = stem::of_script(call, program, 0);
        }
        Ok(())
    }

    /// A preset covers a script of the project's, unless its name or its first arguments say that it deploys.
    pub(super) fn check_script(&self, call: &mut Call, script: &Path, first_argument: usize) {
        let name = script.file_name().unwrap_or_default().to_string_lossy();
        // `target/release` is no more than where a build puts things.
        let is_root = |folder: &Path| self.paths.facts.roots.iter().any(|root| root == folder);
        let folder = script.parent().filter(|folder| !is_root(folder) && !self.is_output(folder));
        let folder = folder.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let arguments =
            call.words.iter().skip(first_argument).filter(|word| !word.text.contains(['/', '.', ' ']));
        let arguments = arguments.map(|word| word.text.as_str()).filter(|word| *word != "--release");
        if !self.boundary.in_project(script) {
            call.profile.demote("The script is not the project's own".to_owned());
        } else if let Some(word) =
            [&*name, &*folder].into_iter().chain(arguments).find(|word| is_outward(word))
        {
            call.profile.demote(format!("`{word}` may reach beyond the project"));
        }
    }

    /// The last steps, once every argument has had its say.
    fn finish(&mut self, call: &mut Call, name: &str) -> Result<(), Limit> {
        let class = call.profile.class;
        let in_folder = !matches!(class, Class::Nothing | Class::Read | Class::Edit)
            || call.parsed.any_entry(|entry| entry.in_folder);
        let folder = call.scene.folder.as_deref();
        // With no project, the folder that the agent was started in is all that it has.
        let stays = folder.is_some_and(|folder| {
            self.boundary.in_project(folder) || (self.paths.facts.roots.is_empty() && folder == self.cwd)
        });
        if in_folder && !stays {
            if class == Class::Build
                || (class == Class::Git && !folder.is_some_and(|folder| self.boundary.holds(folder)))
            {
                call.profile.demote("It runs outside the project".to_owned());
            }
            self.touch(&Arg::known("."), Access::Enter, None, By::Command(call.index), &call.scene)?;
        }
        if let Some((file, root)) = call.profile.shows.zip(self.paths.facts.roots.first()) {
            let file = Arg::known(root.join(file).to_string_lossy());
            self.touch(&file, Access::MayRead, None, By::Command(call.index), &call.scene)?;
        }
        stem::settle(call, name);
        Ok(())
    }

    /// `DEBUG="$API_KEY"` puts a secret where anything may print it.
    pub(super) fn disguise(&mut self, name: &str, secret: &str, scene: &Scene) {
        let word = Arg::open(&format!("${secret}"), false, Origin::Anywhere).with_prefix(&format!("{name}="));
        let run = Run {
            words: vec![quoted(&word)],
            spellings: vec![Rc::new(Spelling::new([&word].into_iter(), ""))],
            suggest: Suggest::Nothing,
            varies: true,
            summary: format!("Sets {name}"),
            doubt: Some(format!("${secret} may hold a secret")),
            ..Run::default()
        };
        self.push(Deed::Run(Box::new(run)), scene);
    }

    /// `PATH=./bin` alone changes what later commands are, in a shell that outlives the line.
    pub(super) fn assignments(&mut self, command: &sayso_shell::Command, scene: &Scene) {
        let is_set = |variable: &&Variable| command.assignments.iter().any(|set| set.name == variable.name);
        let steering = |variable: &&Variable| variable.steers() && variable.search_path().is_none();
        for variable in scene.variables.iter().filter(steering).filter(is_set) {
            let word = variable.as_word();
            let run = Run {
                words: vec![quoted(&word)],
                spellings: vec![Rc::new(Spelling::new([&word].into_iter(), ""))],
                suggest: Suggest::Exact,
                varies: !word.is_fixed(),
                summary: format!("Sets {}", variable.name),
                doubt: Some(format!("{} can change what later commands do", variable.name)),
                ..Run::default()
            };
            self.push(Deed::Run(Box::new(run)), scene);
        }
    }
}

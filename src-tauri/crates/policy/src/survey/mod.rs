//! Cuts a shell line into acts: every command in it, inside wrappers and `sh -c` too, every file
//! that those are known to use, and every host that they name. It judges none of them.

mod archives;
mod beside;
mod command;
mod copies;
mod environment;
mod fed;
mod files;
mod git;
mod guess;
mod history;
mod hosts;
mod inline;
mod names;
mod nested;
mod outward;
mod piped;
mod printed;
mod readings;
mod remote;
mod ruin;
mod scripts;
mod secrets;
mod stem;
mod summary;
mod thumb;
mod toolchain;
mod uses;
mod variables;
mod word;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use command::SYSTEM_FOLDERS;
use environment::Variable;
pub(crate) use environment::assignment;
use sayso_shell::{Command, Opens, Redirect, Shells, Span, Start, Stdin, Word};

use crate::act::{Access, Act, By, CommandId, Effect, Run};
use crate::arg::{Arg, Origin};
use crate::boundary::Boundary;
use crate::guard::Guard;
use crate::path::Resolver;
use crate::pattern::Spelling;
use crate::{RuleSet, Script, Settings};

/// Counted over the whole call, like the reader's own limits on one line.
const MAX_COMMANDS: usize = 10_000;
const MAX_DEPTH: usize = 64;
/// A wrapper goes over the words of all that it starts, so they count once for each.
const MAX_WRAPPED_WORDS: usize = 200_000;
const MAX_FILES: usize = 100_000;
const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Limit {
    #[error(transparent)]
    Shell(#[from] sayso_shell::Limit),
    #[error("the call has more than 10,000 commands")]
    Commands,
    #[error("the call has more than 64 levels of nesting")]
    Depth,
    #[error("a command has 200,000 words or more, counted again for each level of nesting")]
    WrappedWords,
    #[error("the call names more than 100,000 files")]
    Files,
    #[error("the call's commands come to more than 32 MiB once they are expanded")]
    Bytes,
}

/// What a command's input is.
#[derive(Clone, Debug, Default)]
enum Input {
    #[default]
    Inherited,
    Text(Rc<Arg>),
    File(Arg),
    Pipe(Origin),
}

/// Where and how a command runs.
#[derive(Clone, Debug, Default)]
struct Scene {
    /// The place in the request's own line.
    span: Option<Span>,
    /// With the sandbox on: the plain words of that command, each with where it starts in the line.
    places: Rc<[(String, usize)]>,
    folder: Option<PathBuf>,
    variables: Vec<Variable>,
    input: Input,
    /// Its input is the script that the shell is still reading.
    shares_script: bool,
    /// The text that the line may pipe into it.
    piped: Rc<str>,
    /// The spellings of the wrappers around it.
    around: Vec<Rc<Spelling>>,
    /// A variable in its words or input that may hold a secret.
    secret: Option<String>,
    depth: usize,
    guessed: bool,
    in_runner: bool,
    /// It is a module that an interpreter loads, and no program.
    is_module: bool,
    /// The shells that may read its text.
    shells: Shells,
}

/// What a call would do.
pub(crate) struct Findings {
    /// Each command comes before the files and hosts that it uses.
    pub acts: Vec<Act>,
    pub scripts: Vec<Script>,
    /// It may start something that it does not wait for.
    pub detaches: bool,
}

pub(crate) struct Survey<'a> {
    settings: &'a Settings,
    rules: &'a [&'a RuleSet],
    paths: &'a Resolver<'a>,
    boundary: &'a Boundary<'a>,
    /// The folder that the request came from.
    cwd: &'a Path,
    acts: Vec<Act>,
    /// Each finished command, with how many acts came before its own.
    runs: Vec<(usize, Act)>,
    next_id: usize,
    scripts: Vec<Script>,
    commands: usize,
    files: usize,
    bytes: usize,
    /// How many more commands may be tried as guessed.
    guesses: usize,
    /// Some command has downloaded something, into these files or to its output.
    downloads: Option<HashSet<PathBuf>>,
    /// A redirect opens a file to read it, which writing to `/dev/stdout` could then open again.
    reads_by_redirect: bool,
    /// The shell prints each command with its values.
    traces: bool,
    detaches: bool,
    /// What the line's `git add` has taken in, and no later command of it has printed yet.
    staged: Vec<(PathBuf, crate::act::Sweep)>,
}

/// The first words of `command` that are written in `line` as they are, each with where it starts.
fn plain_words(command: &Command, line: &str) -> Rc<[(String, usize)]> {
    let placed = |word: &Word| {
        let text = word.text().filter(|text| line.get(word.span.clone()) == Some(text))?;
        Some((text.to_owned(), word.span.start))
    };
    command.words.iter().take(MAX_DEPTH).filter_map(placed).collect()
}

impl<'a> Survey<'a> {
    pub fn new(
        settings: &'a Settings,
        rules: &'a [&'a RuleSet],
        paths: &'a Resolver,
        boundary: &'a Boundary,
        cwd: &'a Path,
    ) -> Self {
        Self {
            settings,
            rules,
            paths,
            boundary,
            cwd,
            acts: Vec::new(),
            runs: Vec::new(),
            next_id: 0,
            scripts: Vec::new(),
            commands: 0,
            files: 0,
            bytes: 0,
            guesses: guess::MAX_GUESSES,
            downloads: None,
            reads_by_redirect: false,
            traces: false,
            detaches: false,
            staged: Vec::new(),
        }
    }

    pub fn read(mut self, text: &str) -> Result<Findings, Limit> {
        self.line(text, &[], &Scene { folder: Some(self.cwd.to_owned()), ..Scene::default() })?;
        if self.runs.iter().all(|(_, act)| act.guessed) {
            self.push(Effect::Nothing, &Scene::default());
        }
        let order =
            |(before, act): &(usize, Act)| (*before, act.command().map_or(usize::MAX, |run| run.id.0));
        let mut acts: Vec<(usize, Act)> =
            self.runs.into_iter().chain(self.acts.into_iter().enumerate()).collect();
        acts.sort_by_key(order);
        Ok(Findings {
            acts: acts.into_iter().map(|(_, act)| act).collect(),
            scripts: self.scripts,
            detaches: self.detaches,
        })
    }

    fn line(&mut self, text: &str, arguments: &[Word], outer: &Scene) -> Result<(), Limit> {
        let inherited: Vec<_> = outer.variables.iter().filter_map(Variable::for_shell).collect();
        let start = Start {
            home: self.paths.facts.home,
            folders: outer.folder.as_slice(),
            is_folder: &|path| self.paths.is_folder(path),
            prints: &|command| self.sure_output(command),
            arguments,
            inherited: &inherited,
        };
        let line = sayso_shell::read_in(outer.shells, text, &start)?;
        self.detaches |=
            line.detaches || (!line.unreadable.is_empty() && text.replace("&&", "").contains(" &"));
        let mut redirects = line.commands.iter().flat_map(|command| &command.redirects);
        self.reads_by_redirect |= redirects.any(|redirect| redirect.opens == Opens::Read);
        let source =
            |command: &Command| if let Stdin::Command(index) = command.stdin { Some(index) } else { None };
        let piped_on: HashSet<usize> = line.commands.iter().filter_map(source).collect();
        let mut outputs = Vec::new();
        for (index, command) in line.commands.iter().enumerate() {
            let piped = piped::text(command, line.commands.get(..index).unwrap_or_default());
            let may_leave = self.settings.sandbox.enabled && outer.span.is_none();
            let places = if may_leave { plain_words(command, text) } else { Rc::default() };
            let output = self.simple(command, &outputs, piped, &Scene { places, ..outer.clone() })?;
            // A redirect may take the name away, and `read a b` leaves `b` empty.
            let may_be_lost = !command.redirects.is_empty() || piped_on.contains(&index);
            outputs.push(if output == Origin::OneName && may_be_lost { Origin::Name } else { output });
        }
        let guard = (!line.unreadable.is_empty() && ruin::has_fork_bomb(text)).then_some(Guard::Ruin);
        for unreadable in &line.unreadable {
            let scene = Scene { span: outer.span.clone().or(Some(unreadable.span.clone())), ..outer.clone() };
            let stretch = text.get(unreadable.span.clone()).unwrap_or(text);
            self.unreadable(stretch, &format!("Contains {}", unreadable.why), guard, &scene);
            self.suspect_text(stretch, &scene)?;
        }
        Ok(())
    }

    /// Surveys a command in each folder that it may run in, and tells what its output is.
    fn simple(
        &mut self,
        command: &Command,
        outputs: &[Origin],
        piped: Option<String>,
        outer: &Scene,
    ) -> Result<Origin, Limit> {
        self.commands += usize::from(!command.words.is_empty());
        if self.commands > MAX_COMMANDS + outer.depth {
            return Err(Limit::Commands);
        }
        let arg = |word: &Word| word::to_arg(word, outputs);
        let words: Vec<Arg> = command.words.iter().map(arg).collect();
        let fed = if let Stdin::Text(text) = &command.stdin { Some(text) } else { None };
        let mut scene = Scene {
            span: outer.span.clone().or(Some(command.span.clone())),
            input: match &command.stdin {
                Stdin::Inherited => outer.input.clone(),
                Stdin::Text(text) => Input::Text(Rc::new(arg(text))),
                Stdin::File(file) => Input::File(arg(file)),
                Stdin::Command(index) => {
                    Input::Pipe(outputs.get(*index).cloned().unwrap_or(Origin::Anywhere))
                }
                Stdin::Unknown => Input::Pipe(Origin::Anywhere),
            },
            shares_script: outer.shares_script && command.stdin == Stdin::Inherited,
            piped: piped.map_or_else(|| outer.piped.clone(), Rc::from),
            secret: self.secret_in(command.words.iter().chain(fed)),
            ..outer.clone()
        };
        if outer.shares_script && words.iter().take(2).any(|word| word.is("exec")) {
            self.changes_its_script(&scene);
        }
        environment::apply(command, &mut scene.variables, &arg, &|word| self.secret_in([word].into_iter()));
        for (name, secret) in self.disguises(command) {
            self.disguise(&name, &secret, &scene);
        }
        self.spend(scene.variables.iter().map(Variable::size).sum())?;

        let folders: Vec<Option<&PathBuf>> =
            if command.folders.is_empty() { vec![None] } else { command.folders.iter().map(Some).collect() };
        let mut output = Origin::Anywhere;
        for folder in &folders {
            scene.folder = folder.and_then(|folder| self.paths.real(folder));
            if words.is_empty() {
                self.assignments(command, &scene);
            } else {
                output = self.command(&words, &scene)?.output;
            }
            for redirect in &command.redirects {
                let bare = words.first().is_none_or(|program| program.is(":") || program.is("true"));
                self.redirect(redirect, &arg(&redirect.target), bare, &output, outer.span.as_ref(), &scene)?;
            }
        }
        Ok(match output {
            Origin::Download => output,
            _ if command.mixes_errors => Origin::Anywhere,
            Origin::Listed(_) if folders.len() > 1 => Origin::Anywhere,
            _ => output,
        })
    }

    fn redirect(
        &mut self,
        redirect: &Redirect,
        target: &Arg,
        bare: bool,
        output: &Origin,
        outer: Option<&Span>,
        scene: &Scene,
    ) -> Result<(), Limit> {
        let scene = Scene { span: Some(outer.unwrap_or(&redirect.span).clone()), ..scene.clone() };
        let socket = ["/dev/tcp/", "/dev/udp/"].iter().find_map(|start| target.text.strip_prefix(start));
        if let Some(address) = socket {
            let address = Arg {
                text: address.replacen('/', ":", 1),
                ..target.after(target.text.len() - address.len())
            };
            self.visit(&address, false, &scene);
            return Ok(());
        }
        let accesses: &[Access] = match redirect.opens {
            Opens::Read => &[Access::Read],
            Opens::Overwrite | Opens::Append => &[Access::Write],
            Opens::ReadWrite => &[Access::Read, Access::Write],
        };
        let first = self.acts.len();
        for target in self.expand(std::slice::from_ref(target), &scene).iter() {
            // A search of `/dev/stdin` would go into it.
            if accesses == [Access::Read]
                && self.real_path(target, &scene).is_some_and(|real| self.paths.is_folder(&real))
            {
                self.unreadable(&target.text, "Opens a folder as a command's input", None, &scene);
            }
            for &access in accesses {
                let empties = bare && redirect.opens == Opens::Overwrite;
                self.touch(
                    target,
                    access,
                    None,
                    By::Redirect { empties, appends: redirect.opens == Opens::Append },
                    &scene,
                )?;
            }
        }
        if *output == Origin::Download {
            self.note_downloads(first);
        }
        Ok(())
    }

    fn unreadable(&mut self, text: &str, summary: &str, guard: Option<Guard>, scene: &Scene) {
        let guard = guard.or(self.downloads.as_ref().map(|_| Guard::PipedCode));
        self.push(Effect::Unreadable { text: text.to_owned(), summary: summary.to_owned(), guard }, scene);
    }

    fn push(&mut self, effect: Effect, scene: &Scene) {
        self.acts.push(Act { span: scene.span.clone(), guessed: scene.guessed, is_spelt_out: false, effect });
    }

    fn new_id(&mut self) -> CommandId {
        self.next_id += 1;
        CommandId(self.next_id)
    }

    /// Adds a command that has been surveyed to its end. `before` acts were there when it began.
    fn push_command(&mut self, run: Run, before: usize, scene: &Scene) {
        let effect = Effect::Command(Box::new(run));
        self.runs.push((
            before,
            Act { span: scene.span.clone(), guessed: scene.guessed, is_spelt_out: false, effect },
        ));
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES { Err(Limit::Bytes) } else { Ok(()) }
    }
}

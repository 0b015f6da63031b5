//! The shape of a catalogue entry.

use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::condition::Condition;
use super::flag::Flags;
use crate::guard::Guard;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ProgramEntry {
    pub does: Class,
    pub flags: Flags,
    /// Flags that its subcommands take too.
    pub shared: Flags,
    /// How another program of this name, such as the one on macOS, takes some of the flags.
    pub also: Flags,
    /// Some program of this name takes all words after the first operand as operands.
    pub flags_first: bool,
    /// A pattern may start with a dash, after `--` or as a flag's value, and is then sure to be no flag.
    pub takes_dashes: bool,
    /// The values of a cluster of short flags are the next words, as in `tree -Io PATTERN FILE`.
    pub values_apart: bool,
    /// It goes to work although it is asked for its help or version.
    pub ignores_help: bool,
    /// It may be a list of tasks, of which only the last is given `--help` or `--dry-run`.
    pub passes_flags_on: bool,
    /// Each word of its `text` operands must be like one of these.
    pub accepts: Option<String>,
    /// A flag that is not listed does not change what it does.
    pub open: bool,
    pub operands: Option<Roles>,
    /// Given no file, it works on the current folder.
    pub here: bool,
    /// It and its subcommands work on the current folder, whatever files they are given.
    pub in_folder: bool,
    /// It reads what is piped to it in the place of the current folder.
    pub filters: bool,
    /// The synonyms of its first operand, which may be a list or `kind/name`: `pod/pods/po node/no`.
    pub kinds: Option<String>,
    /// The words that end the name of a cloud's command, for the tests `name:` and `verb:`.
    pub verbs: Option<String>,
    pub reach: Reach,
    /// In a folder it opens only the files with a name like this, also where one is a link.
    pub opens: Option<String>,
    pub prints: Prints,
    pub guard: Option<Guard>,
    pub suggest: Suggest,
    pub says: Option<String>,
    pub cases: Vec<Case>,
    pub dialect: Option<Dialect>,
    /// Long flags have one dash, and short ones do not cluster.
    pub one_dash: bool,
    /// No variable but those that steer every program changes what it does.
    pub plain: bool,
    pub builtin: bool,
    /// A task that the project does not have is looked for among the programs.
    pub starts_programs: bool,
    /// Its first operand may be a script of `package.json`, which any package manager would run.
    pub package_script: bool,
    /// A file of this name in the project is its own script, like `manage.py`, and no installed tool.
    pub own_script: bool,
    /// Files that make every call of the program run the project's code. Beside or below one, a read is a build.
    /// `FILE:TEXT` is such a file while it has that text, and `FILE:<newer-go>` while it asks for a newer Go.
    pub loads: String,
    /// Also found under a version or a dotted suffix.
    pub family: bool,
    /// Its input is a secret.
    pub reads_secret: bool,
    /// Files that it prints from although no argument names them, from the top of its work tree or from `~`.
    pub shows: Option<String>,
}

impl ProgramEntry {
    /// Whether a case looks through the input of a call.
    pub fn reads_input(&self) -> bool {
        self.cases.iter().any(|case| case.condition.reads_input())
    }

    /// Whether it is given a script to run.
    pub fn interprets(&self) -> bool {
        matches!(self.operands.as_ref().and_then(Roles::first), Some(Role::Script | Role::Shell))
    }
}

/// What holds instead when the call meets a condition. Later cases win.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    #[serde(rename = "if")]
    pub condition: Condition,
    pub does: Option<Class>,
    pub operands: Option<Roles>,
    pub here: Option<bool>,
    pub reach: Option<Reach>,
    pub prints: Option<Prints>,
    pub guard: Option<Guard>,
    pub suggest: Option<Suggest>,
    pub says: Option<String>,
    /// A flag, or another command, that this is a way to write, for Deny and Ask rules.
    pub means: Option<String>,
    /// The folder that it usually prints, from its own or from `~`.
    pub path: Option<String>,
    pub reads_secret: Option<bool>,
    pub shows: Option<String>,
    pub patches: Option<Patches>,
}

/// Which of git's stored changes it prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Patches {
    /// Those between the two revisions that it names, or since the one.
    Compared,
    /// As `Compared`, and with no revision, those that are staged.
    Staged,
    /// Those of each commit that it names, or all of a file that it names by its hash.
    Named,
    /// Only all of a file that it names by its hash.
    File,
    /// Those of the commits that it names and of their ancestors.
    Log,
    /// Those of a stash.
    Stashed,
    /// Any file of each commit that it names after its pattern.
    Searched,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Class {
    /// Has no effect of its own, like `cd`, or only starts another command, like `timeout`.
    Nothing,
    Read,
    /// Covered by the preset of that name.
    Edit,
    Build,
    Git,
    /// Reads from the project's forge, like `gh pr view`. The `git` preset covers it.
    Browse,
    /// Looks at a cloud or a cluster. The `cloud` preset covers it.
    Cloud,
    /// Starts a command in the project's environment, like `uv run`.
    Runner,
    /// Starts a program by its package name, and may download it, like `npx`.
    Package,
    /// Downloads a package and starts its program, like `uvx`. No preset covers it.
    Download,
    #[default]
    Other,
}

/// What an operand or a flag's value is to the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Text,
    /// Text that is sure to be taken as it is, however much it looks like a flag or a file: a pattern, a message.
    Literal,
    /// A file's permissions.
    Mode,
    /// What is added to a file's name for its backup.
    Suffix,
    /// May be a file or a URL.
    Any,
    Read,
    /// Its name and size are looked at, and not its content.
    List,
    /// As `List`, and a link is not followed.
    Name,
    /// Only a count of its content is shown, so a listing of such files may hold a guarded one.
    Count,
    /// A git revision, path or `revision:path`.
    Tracked,
    /// A file in an archive, which is printed.
    Member,
    Write,
    /// It is read, then written again.
    Edit,
    /// A folder that it writes files into.
    Fill,
    /// A folder that it empties, and then fills.
    Empty,
    /// Its content is thrown away.
    Wipe,
    Delete,
    Move,
    /// Where `cp` puts things: a file, or a folder to put them in.
    Dest,
    /// What a new link points at.
    Link,
    /// The folder that it changes to first.
    Dir,
    Url,
    /// A URL that is saved in the current folder under its last name.
    Download,
    /// A container image or a Go module, which may start with a host.
    Image,
    /// `[+]source[:destination]`, which a Deny or Ask rule may name by its destination.
    Refspec,
    /// `host:path`, or a local file that is read or, in last place, written.
    Copy,
    /// A file that is sent.
    Send,
    /// Text that is sent, or `@file`.
    Data,
    /// This word and the rest are a command.
    Command,
    /// This word and the rest are a command that runs somewhere else.
    Remote,
    /// Shell lines that run on another machine, as `commands=a,b` or under that key in JSON.
    RemoteLines,
    /// A shell line.
    Line,
    /// This word and the rest, joined, are a shell line.
    Words,
    /// A file of shell, or with none, the input.
    Shell,
    /// A file of another language, or with none, the input.
    Script,
    /// A program in another language.
    Code,
    /// This value and the rest are a command, as for `python -m`.
    Module,
    /// The name of one of the project's tasks.
    Task,
    /// A program in the entry's dialect.
    Program,
    /// The name of a variable that is printed.
    Variable,
    /// A glob that limits a search to some files, or with `!`, leaves them out.
    Include,
    /// As `Include`, read as ripgrep does: against the whole path, and a later one wins.
    Override,
    /// One of ripgrep's names for a kind of file, which limits a search to that kind.
    FileType,
    Exclude,
    /// A glob for folders that a search does not enter.
    Prune,
    /// The name of a git remote, a path or a URL.
    Repository,
    /// Text that the input's items take the place of.
    Slot,
    /// A setting that can start another program or choose another host, like `git -c`'s.
    Setting,
    /// An ssh `-o` option.
    SshOption,
    /// It points the program at other code, so no preset covers the call.
    Risky,
    /// Flags that Go hands to its compiler or its linker.
    ToolFlags,
    /// A build file, which must be the project's own.
    Makefile,
    /// A package or a file of the project's to load.
    ModuleName,
    /// This word and the rest go to a task or to the project's own program.
    Passed,
    /// A Maven phase, or a plugin's goal.
    Goal,
    /// A path that git writes from its history.
    Restore,
    /// `folder:place`, shared with a container.
    Mount,
    /// A password, a token or a key.
    Secret,
    /// As `SecretPair`, or else the name of a file of cookies.
    Cookie,
    /// `user:password`.
    Login,
    /// `NAME=value`, where the value is a secret whatever its name.
    SecretPair,
}

impl Class {
    /// Whether a pattern for the program would be taken to cover nothing drastic.
    pub fn is_mild(self) -> bool {
        matches!(self, Self::Nothing | Self::Read | Self::Browse | Self::Cloud | Self::Edit)
    }

    /// Whether the suggestion for it names the program that it starts.
    pub fn is_runner(self) -> bool {
        matches!(self, Self::Runner | Self::Package | Self::Download)
    }
}

impl Role {
    pub fn parse(word: &str) -> Result<Self, String> {
        Self::deserialize(word.into_deserializer())
            .map_err(|error: serde::de::value::Error| error.to_string())
    }

    /// What follows belongs to the thing that is started, flags included.
    pub fn ends_flags(self) -> bool {
        matches!(self, Self::Command | Self::Remote | Self::Words | Self::Shell | Self::Script | Self::Module)
    }
}

/// The roles of the operands, in order. One may repeat: `read* dest`.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Roles {
    before: Vec<Role>,
    repeated: Option<Role>,
    after: Vec<Role>,
}

impl TryFrom<String> for Roles {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut roles = Self { before: Vec::new(), repeated: None, after: Vec::new() };
        for word in text.split_whitespace() {
            match (word.strip_suffix('*'), roles.repeated) {
                (Some(word), _) => roles.repeated = Some(Role::parse(word)?),
                (None, None) => roles.before.push(Role::parse(word)?),
                (None, Some(_)) => roles.after.push(Role::parse(word)?),
            }
        }
        Ok(roles)
    }
}

impl Roles {
    /// The role of operand `index` of `count`. `None` for one more than the program takes.
    pub fn of(&self, index: usize, count: usize) -> Option<Role> {
        let last = || self.after.get((index + self.after.len()).checked_sub(count)?);
        self.leading(index).or_else(|| last().copied()).or(self.repeated)
    }

    /// Whether operand `index` is the last word that the program itself looks at.
    pub fn hands_over(&self, index: usize) -> bool {
        let passes_rest =
            self.repeated == Some(Role::Passed) && self.before.get(index..) == Some(&[Role::Task]);
        passes_rest || self.leading(index).is_some_and(Role::ends_flags)
    }

    pub fn leading(&self, index: usize) -> Option<Role> {
        self.before.get(index).copied()
    }

    pub fn first(&self) -> Option<Role> {
        self.leading(0).or(self.repeated)
    }

    /// The role that the current folder has when no file is given.
    pub fn repeated(&self) -> Option<Role> {
        self.repeated
    }
}

/// How far into a folder it goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reach {
    #[default]
    Shallow,
    /// The files below it that git tracks.
    Tracked,
    /// All below it, but for hidden and git-ignored files.
    Visible,
    /// All below it, but for hidden files.
    Unhidden,
    /// All below it, but for git-ignored files.
    Unignored,
    Deep,
    /// All below it, and through links.
    Links,
}

/// What is known of its output, for a command that uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Prints {
    #[default]
    Anything,
    /// Nothing at all, so it cannot give a secret away.
    Nothing,
    /// A checksum or a listing, and none of what its files hold.
    Summary,
    /// Names that are never flags: a commit, a branch, a number.
    Names,
    /// One such name, without fail.
    OneName,
    /// The numbers from its first operand, or from 1, to its last.
    Count,
    /// Paths below those that it was given.
    Paths,
    /// The paths that it was given, if none is a folder.
    Files,
    /// Paths of files that git tracks.
    Tracked,
    /// The changes that were made to tracked files since they were staged.
    Edits,
    /// Some of the lines of its input.
    Lines,
    /// A new path in the temporary folder.
    Temp,
    /// The top of the git work tree.
    Top,
    /// The folder that the case's `path` names, or one like it.
    Path,
    /// From then on, each command with its values, as after `set -x`.
    Trace,
    /// The values of variables, which may be secrets.
    Environment,
    /// What it downloaded.
    Download,
}

/// What "Always allow" offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Suggest {
    #[default]
    Pattern,
    /// A pattern that keeps its first flags and word, which choose what it does: `node --test *`.
    Lead,
    /// A pattern up to its first operand, an API path, with `{n}` for each number in that.
    Endpoint,
    /// The exact call, with a pattern as a later choice.
    Either,
    Exact,
    Nothing,
}

/// Arguments that are a small language of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dialect {
    Sed,
    Awk,
    Jq,
    /// As jq, but a program that is the name of a file is that file, and a `.yq` file holds the program.
    Yq,
    /// As Gradle, where `:app:test` is the task `test`.
    Gradle,
    /// As MSBuild, where `/p:A=1` is the flag `-p:A=1`.
    Msbuild,
    /// tmux's formats.
    Tmux,
    /// As gzip, which puts `a.gz` in the place of `a`, or the other way round.
    Compressor,
    /// Its input is a patch, which names the files that it changes.
    Patch,
    /// As `git diff`, which takes two paths from anywhere.
    #[serde(rename = "git-diff")]
    GitDiff,
    /// As `git ls-files`, which lists what its operands match as patterns.
    Pathspecs,
    /// As rsync, where `--delete` empties the destination.
    Mirror,
    Find,
    /// `if=FILE of=FILE`.
    Dd,
    /// The first word may be flags without a dash.
    Tar,
    /// `NAME=value` words come before the command.
    Env,
    /// Items of its input are added to the command.
    Xargs,
    /// A shell that the reader can read.
    Bash,
    /// A shell that may be dash, which reads some of bash's syntax as other commands.
    Posix,
    /// A shell that the reader cannot read.
    Foreign,
    /// `tool@version` words come before the command.
    Mise,
    /// The command may be a Python file.
    Scripts,
    /// Groups, then a verb: `aws ec2 describe-instances`. Only a verb that reads is offered as a pattern.
    Verbs,
    /// The operands of `test` and `[`.
    Test,
    /// `NAME=value` operands, as `export` takes them.
    Declare,
}

//! How opencode matches its permissions: the last rule for each thing that a call needs.

use std::path::{Component, Path, PathBuf};

use sayso_policy::{Tool, Verdict};
use sayso_shell::WrittenCommand;

use crate::config;
use crate::rules::matcher::{Finding, Subject, Wild};

pub(super) const OUTSIDE: &str = "external_directory";
const SHELL: &str = "bash";
const MOVES: &[&str] = &["cd", "chdir", "popd", "pushd"];
/// Version 1 looks at the paths of these too.
const USES_FILES: &[&str] = &["rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"];
/// No rule is checked for these.
const NOT_COMMANDS: &[&str] = &["export", "declare", "typeset", "local", "readonly", "unset"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    One,
    Two,
}

pub(super) struct Permission {
    pub(super) name: String,
    pub(super) pattern: String,
    pub(super) action: Verdict,
}

impl Permission {
    /// An Ask for everything, or for all of what Sayso asks about by itself, is opencode's prompt and no rule.
    pub(super) fn is_prompt(&self) -> bool {
        (self.action, self.pattern.as_str()) == (Verdict::Ask, "*")
            && ["*", SHELL, "shell", "edit", "webfetch", OUTSIDE].contains(&self.name.as_str())
    }

    pub(super) fn names(&self, name: &str) -> bool {
        like(&self.name, name) || (name == SHELL && like(&self.name, "shell"))
    }
}

pub(super) fn like(pattern: &str, text: &str) -> bool {
    let wild = Wild::stars(&pattern.replace('\\', "/")).into_iter();
    let wild: Vec<Wild> =
        wild.map(|wild| if wild == Wild::Char('?') { Wild::AnyChar } else { wild }).collect();
    let text = text.replace('\\', "/");
    Wild::matches(&wild, &text) || Wild::without_tail(&wild).is_some_and(|bare| Wild::matches(bare, &text))
}

pub(super) struct PermissionCheck {
    pub(super) permissions: Vec<Permission>,
    pub(super) version: Version,
    pub(super) tool: String,
    pub(super) home: PathBuf,
    pub(super) project: PathBuf,
}

impl PermissionCheck {
    pub(super) fn find(&self, subject: &Subject) -> Option<Finding> {
        Finding::strictest(self.needs(subject).into_iter().filter_map(|(name, resource)| {
            let pattern = |rule: &Permission| match (self.version, name) {
                (Version::Two, SHELL) => rule.pattern.clone(),
                _ => self.at_home(&rule.pattern),
            };
            let fits = |rule: &&Permission| rule.names(name) && like(&pattern(rule), &resource);
            let rule = self.permissions.iter().rfind(fits).filter(|rule| !rule.is_prompt())?;
            Finding::of(rule.action, &format!("{} {}", rule.name, rule.pattern), None)
        }))
    }

    fn at_home(&self, path: &str) -> String {
        let below = ["~", "$HOME"].iter().find_map(|home| path.strip_prefix(home));
        let below = below.filter(|below| below.is_empty() || below.starts_with('/'));
        below.map_or_else(|| path.to_owned(), |below| format!("{}{below}", self.home.display()))
    }

    /// The permissions that opencode would ask for, each with what it is for.
    fn needs(&self, subject: &Subject) -> Vec<(&str, String)> {
        let request = subject.request;
        let top = config::down_to(&self.project).first().copied().filter(|top| top.join(".git").exists());
        let is_inside = |path: &Path| path.starts_with(top.unwrap_or(&self.project));
        let given = |key| subject.text(key).unwrap_or("*").to_owned();
        let (mut needs, mut folders) = (Vec::new(), Vec::new());
        match (self.tool.as_str(), &subject.shell, request.tool.kind()) {
            (_, Some((_, written)), _) => {
                folders.push(request.cwd.clone());
                for command in &written.commands {
                    needs.extend(self.command(command).map(|text| (SHELL, text.to_owned())));
                    folders.extend(self.paths(command).map(|path| request.cwd.join(path)).map(folder_of));
                }
            }
            (name @ ("glob" | "grep" | "list"), ..) => {
                needs.push((name, given("pattern")));
                folders.extend(subject.text("path").map(|path| folder_of(request.cwd.join(path))));
            }
            (name, _, kind @ (Tool::ReadFile | Tool::WriteFile)) => {
                for path in request.path.iter().chain(request.edits.iter().map(|edit| &edit.path)) {
                    let path = resolved(&request.cwd.join(self.at_home(path)));
                    let resource = match self.version {
                        Version::One => relative(top.unwrap_or(Path::new("/")), &path),
                        Version::Two if is_inside(&path) => relative(&self.project, &path),
                        Version::Two => path.clone(),
                    };
                    let name = if kind == Tool::WriteFile { "edit" } else { name };
                    needs.push((name, resource.to_string_lossy().into_owned()));
                    folders.push(folder_of(path));
                }
            }
            (name @ "webfetch", ..) => needs.push((name, given("url"))),
            (name @ ("websearch" | "codesearch"), ..) => needs.push((name, given("query"))),
            // Each call in a Code Mode script is checked by itself.
            ("execute", ..) => {}
            (name, ..) => needs.push((name, "*".to_owned())),
        }
        // It keeps its own access to the long outputs that it has saved.
        let is_foreign = |folder: &PathBuf| {
            !is_inside(folder)
                && !["opencode", "kilo"].iter().any(|own| folder.ends_with(format!("{own}/tool-output")))
        };
        let outside = folders.iter().map(|folder| resolved(folder)).filter(is_foreign);
        needs.extend(outside.map(|folder| (OUTSIDE, folder.join("*").to_string_lossy().into_owned())));
        needs
    }

    /// The text that a command's rule is matched against.
    fn command<'a>(&self, command: &'a WrittenCommand) -> Option<&'a str> {
        let program = command.words.first().map(|word| &*word.text);
        let is_checked = match (self.version, program) {
            (_, Some(program)) if NOT_COMMANDS.contains(&program) => false,
            (Version::One, program) => {
                program.is_some_and(|program| program != "[" && !MOVES.contains(&program))
            }
            (Version::Two, Some(program)) if MOVES.contains(&program) => self.paths(command).next().is_none(),
            (Version::Two, program) => program.is_some() || command.assignments.is_empty(),
        };
        // To version 1's parser, a redirect after `a && b` belongs to both and so to neither.
        let is_bare = self.version == Version::One && command.follows;
        is_checked.then_some(if is_bare { &command.text } else { &command.whole }.trim())
    }

    /// The paths in a command that it holds against `external_directory`.
    fn paths(&self, command: &WrittenCommand) -> impl Iterator<Item = String> {
        let program = command.words.first().map_or("", |word| &*word.text);
        let looks =
            MOVES.contains(&program) || (self.version == Version::One && USES_FILES.contains(&program));
        let words = command.words.iter().skip(1).filter(move |_| looks).map(|word| word.unquoted.as_str());
        let fixed = words.filter_map(|word| word.split(['?', '*', '[']).next());
        let known =
            fixed.filter(|path| !path.is_empty() && !path.starts_with('-') && !path.contains(['$', '`']));
        known.map(|path| self.at_home(path))
    }
}

fn folder_of(mut path: PathBuf) -> PathBuf {
    path = resolved(&path);
    if !path.is_dir() {
        path.pop();
    }
    path
}

/// As Node.js resolves it, without following links.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}

fn relative(from: &Path, path: &Path) -> PathBuf {
    let shared = from.components().zip(path.components()).take_while(|(ours, its)| ours == its).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

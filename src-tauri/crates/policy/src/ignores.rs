//! The ignore files that keep a search such as ripgrep's from a path, read as that search reads them.

use std::path::Path;
use std::rc::Rc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::FileKind;
use crate::path::{Resolver, has_class};

/// One that comes earlier wins, wherever it is. The last counts only in a git work tree.
const FILES: [&str; 3] = [".rgignore", ".ignore", ".gitignore"];

/// The rules of one folder and of those above it, the nearest last.
#[derive(Clone, Default)]
pub(crate) struct Ignores {
    rules: [Vec<Rc<Gitignore>>; 3],
    in_git: bool,
}

fn read(paths: &Resolver, folder: &Path, name: &str, with_paths: bool) -> Option<Rc<Gitignore>> {
    let file = folder.join(name);
    let text = paths.facts.disk.text(&file)?;
    let mut builder = GitignoreBuilder::new(folder);
    // Some versions of ripgrep miss the line after a byte-order mark, and stop at one that is not UTF-8.
    let has_mark = paths.facts.disk.size(&file) == Some(text.len() as u64 + 3);
    let end = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(usize::MAX);
    // Git has no braces, and ripgrep no classes.
    let is_sure = |at: usize, line: &str| {
        (usize::from(has_mark)..end).contains(&at)
            && !line.contains('{')
            && !has_class(line)
            && (with_paths || !line.trim_start_matches("**/").trim_end().trim_end_matches('/').contains('/'))
    };
    let lines = text.lines().enumerate().filter(|(at, line)| line.starts_with('!') || is_sure(*at, line));
    // git skips a line that it cannot read, too.
    lines.for_each(|(_, line)| drop(builder.add_line(None, line)));
    builder.build().ok().filter(|rules| !rules.is_empty()).map(Rc::new)
}

/// Whether the path is ignored, by itself or with a folder above it.
pub(crate) fn is_ignored(paths: &Resolver, path: &Path, is_folder: bool) -> bool {
    let is_listed = |step: &Path| {
        Ignores::above(paths, step, true).ignores(step, is_folder || step != path) == Some(true)
    };
    path.ancestors().any(is_listed)
}

impl Ignores {
    /// The rules that hold in `folder`, but for its own. `with_paths` is whether a line such as `/config/key` counts.
    pub fn above(paths: &Resolver, folder: &Path, with_paths: bool) -> Self {
        let above: Vec<&Path> = folder.ancestors().skip(1).collect();
        let add = |ignores: Self, folder: &&Path| {
            ignores
                .with(paths, folder, with_paths, |name| paths.entry(&folder.join(name)) != FileKind::Missing)
        };
        above.iter().rev().fold(Self::default(), add)
    }

    /// Without the files that only searches read.
    pub fn for_git(self) -> Self {
        let [.., of_git] = self.rules;
        Self { rules: [Vec::new(), Vec::new(), of_git], ..self }
    }

    /// With the rules of `folder`, which `has` some names.
    pub fn with(
        mut self,
        paths: &Resolver,
        folder: &Path,
        with_paths: bool,
        has: impl Fn(&str) -> bool,
    ) -> Self {
        if has(".git") {
            let [.., of_git] = &mut self.rules;
            *of_git = read(paths, folder, ".git/info/exclude", with_paths).into_iter().collect();
            self.in_git = true;
        }
        for (name, rules) in FILES.into_iter().zip(&mut self.rules) {
            let counts = has(name) && (self.in_git || name != ".gitignore");
            rules.extend(counts.then(|| read(paths, folder, name, with_paths)).flatten());
        }
        self
    }

    /// `Some(true)` if the path is ignored, and `Some(false)` if a `!` line takes it back in, even hidden.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> Option<bool> {
        let nearest_first = self.rules.iter().flat_map(|rules| rules.iter().rev());
        nearest_first
            .map(|rules| rules.matched(path, is_folder))
            .find(|found| !found.is_none())
            .map(|found| matches!(found, Match::Ignore(_)))
    }
}

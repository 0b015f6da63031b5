//! What a work tree's `.gitignore` and `.gitattributes` files say of a path. Each is read once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sayso_policy::{Clean, Ignored};

/// By folder: the lists that hold in it, the innermost first. Empty ones are left out.
type Lists = HashMap<OsString, Vec<Arc<Gitignore>>>;

/// These only keep an empty folder in git.
const PLACEHOLDERS: [&str; 3] = [".gitkeep", ".keep", ".gitignore"];

/// One kind of list.
struct Kind {
    in_folder: &'static str,
    in_repository: &'static str,
    pattern: fn(&str) -> Option<&str>,
}

const IGNORED: Kind =
    Kind { in_folder: ".gitignore", in_repository: "info/exclude", pattern: |line| Some(line) };
const FILTERED: Kind =
    Kind { in_folder: ".gitattributes", in_repository: "info/attributes", pattern: filtered };

/// The files for which a line has git hold other bytes than the disk. Too many only costs reading them.
fn filtered(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let pattern = words.next()?;
    let converts = |word: &str| {
        word == "ident" || word.starts_with("filter=") || word.starts_with("working-tree-encoding=")
    };
    let is_plain = !pattern.starts_with("[attr]") && !pattern.starts_with('"');
    words.any(converts).then_some(if is_plain { pattern } else { "*" })
}

fn list<'l>(folder: &Path, patterns: impl Iterator<Item = &'l str>) -> Option<Arc<Gitignore>> {
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns {
        let _ = builder.add_line(None, pattern);
    }
    builder.build().ok().filter(|list| !list.is_empty()).map(Arc::new)
}

/// As in git, the first list to name a path decides, and nothing in a listed folder can be taken back out.
fn matches<'l>(lists: impl Iterator<Item = &'l Arc<Gitignore>> + Clone, file: &Path, root: &Path) -> bool {
    matches_from(lists, file, 0, root)
}

/// With a `first` of 1, only the folders above `file` count.
fn matches_from<'l>(
    lists: impl Iterator<Item = &'l Arc<Gitignore>> + Clone,
    file: &Path,
    first: usize,
    root: &Path,
) -> bool {
    let is_listed = |path: &Path| {
        let above = lists.clone().filter(|list| path.parent().is_some_and(|up| up.starts_with(list.path())));
        let mut rulings = above.map(|list| list.matched(path, path != file));
        rulings.find(|ruling| !ruling.is_none()).is_some_and(|ruling| ruling.is_ignore())
    };
    lists.clone().next().is_some()
        && file.ancestors().skip(first).take_while(|path| *path != root).any(is_listed)
}

impl Kind {
    fn read(&self, folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
        list(folder, sayso_store::read_text(file).ok()??.lines().filter_map(self.pattern))
    }

    fn holding_in<'l>(&self, lists: &'l mut Lists, file: &Path, root: &Path) -> &'l [Arc<Gitignore>] {
        let folder = file.parent().unwrap_or(root);
        let is_new = |above: &&Path| above.starts_with(root) && !lists.contains_key(above.as_os_str());
        let new: Vec<&Path> = folder.ancestors().take_while(is_new).collect();
        for folder in new.into_iter().rev() {
            let mut all = Vec::from_iter(self.read(folder, &folder.join(self.in_folder)));
            if folder == root {
                let own = crate::repo::folders(root).map(|(_, common)| common.join(self.in_repository));
                all.extend(own.and_then(|file| self.read(root, &file)));
            } else {
                all.extend(
                    folder
                        .parent()
                        .and_then(|above| lists.get(above.as_os_str()))
                        .into_iter()
                        .flatten()
                        .cloned(),
                );
            }
            lists.insert(folder.into(), all);
        }
        lists.get(folder.as_os_str()).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
pub(crate) struct Patterns {
    ignored: Lists,
    filtered: Lists,
    /// What counts before the work tree's own lists of ignored files, and after them.
    given: Option<Arc<Gitignore>>,
    global: Option<Arc<Gitignore>>,
    only_given: bool,
    global_filtered: Option<Arc<Gitignore>>,
}

impl Patterns {
    /// What `git clean` takes to be ignored in the work tree at `top`.
    pub fn for_clean(clean: &Clean, top: &Path) -> Self {
        Self {
            given: list(top, clean.excludes.iter().map(String::as_str)),
            global: IGNORED.read(top, &clean.global_list),
            only_given: clean.ignored == Ignored::Too,
            ..Self::default()
        }
    }

    /// With an attributes file from outside the work tree at `top`.
    pub fn with_attributes(file: &Path, top: &Path) -> Self {
        Self { global_filtered: FILTERED.read(top, file), ..Self::default() }
    }

    pub fn is_ignored(&mut self, file: &Path, root: &Path) -> bool {
        if self.only_given {
            return matches(self.given.iter(), file, root);
        }
        let own = IGNORED.holding_in(&mut self.ignored, file, root);
        matches(self.given.iter().chain(own).chain(&self.global), file, root)
    }

    /// Whether all in `folder` is ignored: with the folder, or by a line such as `dist/*` that no `!` line takes back.
    pub fn ignores_all_in(&mut self, folder: &Path, root: &Path) -> bool {
        let any = folder.join("file");
        let lists = IGNORED.holding_in(&mut self.ignored, &any, root);
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let takes_back = |above: &Path| {
            let text =
                sayso_store::read_text(&above.join(IGNORED.in_folder)).ok().flatten().unwrap_or_default();
            let mut lines = text.lines().filter_map(|line| line.trim_end().strip_prefix('!'));
            lines.any(|line| {
                (above == folder || line.contains('*') || line.contains(&*name))
                    && !PLACEHOLDERS.iter().any(|placeholder| line.ends_with(placeholder))
            })
        };
        matches_from(lists.iter(), &any, 1, root)
            || (matches(lists.iter(), &any, root)
                && !folder.ancestors().take_while(|above| above.starts_with(root)).any(takes_back))
    }

    pub fn is_filtered(&mut self, file: &Path, root: &Path) -> bool {
        matches(
            FILTERED.holding_in(&mut self.filtered, file, root).iter().chain(&self.global_filtered),
            file,
            root,
        )
    }
}

//! What a work tree's `.gitignore` and `.gitattributes` files say of a path. Each is read once.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// By folder: the lists that hold in it, the innermost first. Empty ones are left out.
type Lists = HashMap<OsString, Vec<Rc<Gitignore>>>;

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

impl Kind {
    fn read(&self, folder: &Path, file: &Path) -> Option<Rc<Gitignore>> {
        let mut builder = GitignoreBuilder::new(folder);
        for pattern in sayso_store::read_text(file).ok()??.lines().filter_map(self.pattern) {
            let _ = builder.add_line(None, pattern);
        }
        builder.build().ok().filter(|list| !list.is_empty()).map(Rc::new)
    }

    fn holding_in<'l>(&self, lists: &'l mut Lists, folder: &Path, root: &Path) -> &'l [Rc<Gitignore>] {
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

    fn matches(&self, lists: &mut Lists, file: &Path, root: &Path) -> bool {
        let lists = self.holding_in(lists, file.parent().unwrap_or(root), root).iter();
        let mut rulings = lists.map(|list| list.matched_path_or_any_parents(file, false));
        rulings.find(|ruling| !ruling.is_none()).is_some_and(|ruling| ruling.is_ignore())
    }
}

#[derive(Default)]
pub(crate) struct Patterns {
    ignored: Lists,
    filtered: Lists,
}

impl Patterns {
    pub fn is_ignored(&mut self, file: &Path, root: &Path) -> bool {
        IGNORED.matches(&mut self.ignored, file, root)
    }

    pub fn is_filtered(&mut self, file: &Path, root: &Path) -> bool {
        FILTERED.matches(&mut self.filtered, file, root)
    }
}

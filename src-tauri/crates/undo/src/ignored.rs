//! Which folders a build makes again, and which paths git ignores.

use std::path::Path;

use ignore::gitignore::Gitignore;
use sayso_policy::places::BUILD_OUTPUT;

/// No person gives one of these names to a folder of their own work.
const ALWAYS_BUILT: &[&str] = &[
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    ".next",
    ".turbo",
    ".gradle",
];
/// With the policy's `BUILD_OUTPUT`: built if git ignores them.
const BUILT_IF_IGNORED: &[&str] = &[
    "vendor",
    "deps",
    "obj",
    "Pods",
    "DerivedData",
    ".cache",
    ".parcel-cache",
    ".nuxt",
    ".output",
    ".svelte-kit",
    ".angular",
    ".dart_tool",
    ".terraform",
    ".zig-cache",
    ".stack-work",
    ".direnv",
    ".pnpm-store",
];
/// A tool leaves one of these in a folder that it has made.
const MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

pub(crate) fn is_mark(name: &[u8]) -> bool {
    MARKS.iter().any(|mark| mark.as_bytes() == name)
}

pub(crate) fn is_built(folder: &Path, root: &Path) -> bool {
    let is_in = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    // `dist/*` ignores what is in the folder, and not the folder.
    is_in(ALWAYS_BUILT)
        || ((is_in(BUILD_OUTPUT) || is_in(BUILT_IF_IGNORED)) && is_ignored(&folder.join("file"), root))
}

/// By the `.gitignore` files from `root` down, and the repository's own list.
pub(crate) fn is_ignored(file: &Path, root: &Path) -> bool {
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let lists = folders.map(|folder| (folder, folder.join(".gitignore")));
    let own = crate::repo::folders(root).map(|(_, common)| (root, common.join("info/exclude")));
    let ruling = |(folder, list): (&Path, std::path::PathBuf)| {
        let mut builder = ignore::gitignore::GitignoreBuilder::new(folder);
        sayso_store::read_text(&list).ok()??.lines().for_each(|line| drop(builder.add_line(None, line)));
        let rules = builder.build().unwrap_or_else(|_| Gitignore::empty());
        let found = rules.matched_path_or_any_parents(file, false);
        (!found.is_none()).then(|| found.is_ignore())
    };
    lists.chain(own).find_map(ruling).unwrap_or(false)
}

//! Which folders a build makes again.

use std::path::Path;

use sayso_policy::places::BUILD_OUTPUT;

use crate::patterns::Patterns;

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
const SOURCES: &[&str] = &[".git", "CMakeLists.txt", "pyproject.toml", "requirements.txt", "setup.py"];

pub(crate) fn is_mark(name: &[u8]) -> bool {
    MARKS.iter().any(|mark| mark.as_bytes() == name)
}

/// No folder that a tool has made has such a name in it.
pub(crate) fn is_source(name: &[u8]) -> bool {
    SOURCES.iter().any(|source| source.as_bytes() == name)
}

pub(crate) fn is_built(folder: &Path, root: &Path) -> bool {
    let is_in = |names: &[&str]| names.iter().any(|name| folder.ends_with(name));
    is_in(ALWAYS_BUILT)
        || ((is_in(BUILD_OUTPUT) || is_in(BUILT_IF_IGNORED))
            && Patterns::default().ignores_all_in(folder, root))
}

/// Whether `folder` has fewer than `left` names in it, at any depth.
pub(crate) fn is_small(folder: &Path, left: &mut usize) -> bool {
    std::fs::read_dir(folder).into_iter().flatten().flatten().all(|entry| {
        *left = left.saturating_sub(1);
        *left > 0 && (!entry.file_type().is_ok_and(|kind| kind.is_dir()) || is_small(&entry.path(), left))
    })
}

//! Tells from the name of a task or a script whether it has effects beyond the project.

use crate::pattern::wildcard;
use crate::words::spaced;

/// Any word of the name.
const WORDS: &str = "*deploy* *publish* *release* migrate* *migrate migration push upload ship promote provision \
    destroy teardown drop rollback rollout reset wipe nuke purge flush truncate seed prod production staging \
    install uninstall apply flyway liquibase loaddata";
/// The whole name, with a space between its words. Most of these run whatever they are given.
const NAMES: &[&str] = &["shell", "shell plus", "dbshell", "console", "tinker", "runner", "exec", "db *"];
/// Words that are harmless together.
const PHRASES: &[&str] = &[
    "db migrate status",
    "migrate status",
    "migrations status",
    "spotless apply",
    "apply fix",
    "apply patch",
    "install dist",
    "build production",
    "build prod",
    "build staging",
    "assemble release",
    "compile release",
    "lint release",
    "release unit test",
];

pub(super) fn is_outward(name: &str) -> bool {
    let text = PHRASES.iter().fold(spaced(name), |text, phrase| text.replace(phrase, ""));
    let is_listed = |word: &str| WORDS.split_whitespace().any(|outward| wildcard(outward, word));
    // `db_schema.py` and `shell.sh` are files, and no tasks.
    let is_named = !name.contains('.') && NAMES.iter().any(|outward| wildcard(outward, &text));
    !name.starts_with("test_") && (is_named || text.split_whitespace().any(is_listed))
}

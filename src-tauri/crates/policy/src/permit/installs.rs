//! Tells a task that installs the project on this computer from one that only fetches its dependencies.

use std::collections::BTreeMap;
use std::path::Path;

use super::git::in_project;
use crate::act::{Place, Run};
use crate::path::Resolver;
use crate::words::{is_among, spaced};

/// Each program, with the files that may have its recipes.
const RECIPES: [(&str, &str); 4] = [
    ("make gmake", "GNUmakefile makefile Makefile"),
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
    ("npm pnpm yarn bun", "package.json"),
];
/// Their `install` always goes to a prefix.
const BUILD_SYSTEMS: &str = "cmake ninja meson";
/// How many tasks one recipe is taken to be for.
const MAX_NAMES: usize = 8;
const PREFIXES: [&str; 4] = ["DESTDIR=", "PREFIX=", "prefix=", "--prefix="];
/// How a recipe names a place that the sandbox keeps read-only, or a program that writes to one.
const SIGNS: &str = "$(PREFIX),${PREFIX,$PREFIX,$(prefix),${prefix,DESTDIR,/usr/local,~/,$(HOME),${HOME},$HOME,home_directory(,\
    cargo install,go install,pipx install,uv tool install,npm link,install -g,npm i -g,--global,--user,cmake_install,--install,\
    .git/hooks,core.hooksPath,pre-commit install,lefthook install";

fn names_install(word: &str) -> bool {
    spaced(word).split(' ').any(|part| is_among("install uninstall reinstall hooks", part))
}

/// The lines that `tasks` may come to: their recipes, then each task and variable that those name.
fn reached<'t>(recipes: &'t str, tasks: &[&'t str], indent: &str) -> Vec<&'t str> {
    let names = |text: &'t str| text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    let (mut entries, mut head) = (BTreeMap::<&str, Vec<&str>>::new(), "");
    for line in recipes.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let line = line.strip_prefix(indent).unwrap_or(line);
        if let Some((start, _)) = line.split_once([':', '=']).filter(|_| !line.starts_with([' ', '\t'])) {
            head = start;
        }
        let own = names(head).filter(|name| !name.is_empty());
        own.take(MAX_NAMES).for_each(|name| entries.entry(name).or_default().push(line));
    }
    let (mut waiting, mut lines): (Vec<&str>, _) =
        (tasks.iter().copied().flat_map(names).collect(), Vec::new());
    while let Some(name) = waiting.pop() {
        for line in entries.remove(name).unwrap_or_default() {
            waiting.extend(names(line));
            lines.push(line);
        }
    }
    lines
}

fn has_sign(line: &str) -> bool {
    SIGNS.split(',').any(|sign| line.contains(sign))
}

/// Whether `run` is an install that writes outside the project, going by its words and its recipe.
pub(super) fn goes_outside(run: &Run, paths: &Resolver) -> bool {
    let (key, words): (&str, Vec<&str>) = (&run.shape.key, run.shape.line.split('\0').skip(1).collect());
    let value = |flag: &str| words.iter().skip_while(|word| **word != flag).nth(1).copied();
    let text = |name: &Path| match paths.typed(name.to_str()?, run.shape.folder.as_deref(), true) {
        Place::At { real, .. } => paths.facts.disk.text(&real),
        Place::Unknown(_) => None,
    };
    let script = if is_among("sh bash dash zsh python python3 node", key) {
        words.iter().copied().find(|word| !word.starts_with('-'))
    } else {
        run.program.as_deref().filter(|program| program.contains('/'))
    };
    let script = script.filter(|path| path.rsplit('/').next().is_some_and(names_install));
    let recipes = RECIPES.iter().find(|(programs, _)| is_among(programs, key)).map(|(_, files)| *files);
    let has_task = || words.iter().any(|word| !word.contains(['=', '/']) && names_install(word));
    if script.is_none() && !((recipes.is_some() || is_among(BUILD_SYSTEMS, key)) && has_task()) {
        return false;
    }
    if let Some("package.json") = recipes {
        let manifest: serde_json::Value = text("package.json".as_ref())
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        let name = value("run").filter(|name| names_install(name));
        return name.and_then(|name| manifest.get("scripts")?.get(name)?.as_str()).is_some_and(has_sign);
    }
    let prefix = PREFIXES.iter().find_map(|start| words.iter().find_map(|word| word.strip_prefix(start)));
    match (prefix.or_else(|| value("--prefix")), script, recipes) {
        _ if words.iter().any(|word| is_among("-n --dry-run", word)) => false,
        (Some(prefix), ..) => !in_project(prefix, run, paths),
        (None, Some(script), _) => text(script.as_ref())
            .is_some_and(|text| text.lines().any(|line| !line.starts_with('#') && has_sign(line))),
        (None, None, Some(files)) => {
            let folder = Path::new(value("-C").unwrap_or("."));
            let found =
                value("-f").into_iter().chain(files.split(' ')).find_map(|name| text(&folder.join(name)));
            // An earlier command of the line, such as `./configure`, is yet to write the recipe.
            let indent = if key == "task" { "  " } else { "" };
            found.map_or(is_among("make gmake", key) && words.contains(&"install"), |text| {
                reached(&text, &words, indent).into_iter().any(has_sign)
            })
        }
        (None, None, None) => words.iter().any(|word| is_among("install uninstall --install", word)),
    }
}

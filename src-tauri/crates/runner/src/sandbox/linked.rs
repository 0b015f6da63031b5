//! Finds the dependencies that a project takes from a folder beside it, and asks for each before a build starts.
//! A hidden folder looks as if it were missing, so the build would give up without opening anything.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sayso_policy::permit::{Fence, Permit, Ruling};
use sayso_policy::{Request, normalise};
use sayso_store::{read_bytes, resolve};

use crate::Ask;

const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const MOST_QUESTIONS: usize = 8;
/// Each manifest, with what comes before a dependency's path in it.
const MANIFESTS: [(&str, &[&str]); 7] = [
    ("package.json", &["file:", "link:", "portal:"]),
    ("Cargo.toml", &["path"]),
    ("pyproject.toml", &["path"]),
    ("requirements.txt", &["-e"]),
    ("go.mod", &["=>"]),
    ("go.work", &["=>", "use", ""]),
    ("Gemfile", &["path:"]),
];

/// The question `tool` about `path`. `command` is the one that wants it.
pub(super) fn question(tool: &str, command: &Request, path: &Path) -> Request {
    let args = [("path".to_owned(), path.to_string_lossy().into())].into_iter().collect();
    Request { tool: tool.into(), args, ..command.clone() }
}

/// The paths in a manifest that lead up from its folder.
fn named<'t>(text: &'t str, leads: &'t [&str]) -> impl Iterator<Item = &'t str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
    lines.flat_map(move |line| {
        line.match_indices("../").filter_map(move |(at, _)| {
            let (before, rest) = line.split_at(at);
            let before = before.trim_end_matches([' ', '\t', '=', '"', '\'']);
            let is_led =
                |lead: &&str| if lead.is_empty() { before.is_empty() } else { before.ends_with(lead) };
            rest.split([' ', '"', '\'', ',', '[']).next().filter(|_| leads.iter().any(is_led))
        })
    })
}

/// What `npm link` has put in the place of a dependency.
fn linked(folder: &Path, manifest: &str) -> Vec<PathBuf> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let lists =
        ["dependencies", "devDependencies"].into_iter().filter_map(|key| manifest.get(key)?.as_object());
    let links = lists.flat_map(|list| list.keys()).map(|name| folder.join("node_modules").join(name));
    let leads_away = |link: &PathBuf| {
        let target =
            link.read_link().ok().zip(link.parent()).map(|(target, from)| normalise(&from.join(target)));
        target.is_some_and(|target| !target.starts_with(folder))
    };
    links.filter(leads_away).collect()
}

fn dependencies(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for (name, leads) in MANIFESTS {
        let Ok(bytes) = read_bytes(&folder.join(name), MAX_MANIFEST_BYTES) else { continue };
        let text = String::from_utf8_lossy(&bytes);
        found.extend(named(&text, leads).map(|path| folder.join(path)));
        if name == "package.json" {
            found.extend(linked(folder, &text));
        }
    }
    found.into_iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Adds to `permit` each hidden dependency that the person allows, and those that these have in turn.
pub(crate) fn open_dependencies(
    permit: &mut Permit,
    request: &Request,
    home: &Path,
    roots: &[PathBuf],
    ask: &Ask,
) {
    let in_project = |path: &Path| roots.iter().any(|root| path.starts_with(root));
    let cwd = resolve(&request.cwd);
    let folders = cwd.ancestors().take_while(|folder| permit.work.builds() && in_project(folder));
    let mut waiting: Vec<PathBuf> = folders.flat_map(dependencies).collect();
    let mut asked = BTreeSet::new();
    while let Some(path) = waiting.pop().filter(|_| asked.len() < MOST_QUESTIONS) {
        let is_hidden = match path.strip_prefix(home) {
            Ok(rest) => !rest.as_os_str().as_encoded_bytes().starts_with(b"."),
            Err(_) => roots.iter().filter_map(|root| root.parent()).any(|beside| path.starts_with(beside)),
        };
        let is_dependency = is_hidden
            && !in_project(&path)
            && !roots.iter().map(PathBuf::as_path).chain([home]).any(|own| own.starts_with(&path))
            && !permit.allowed_paths.iter().any(|allowed| path.starts_with(resolve(allowed)))
            && Fence::new(permit, home, roots).reading(&path, false) == Ruling::Unruled;
        if is_dependency && asked.insert(path.clone()) && ask(question("build_read", request, &path)).is_ok()
        {
            waiting.extend(dependencies(&path));
            permit.open_to_read(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_names_its_dependencies_and_no_other_path() {
        for (manifest, text, expected) in [
            ("package.json", r#"{"a": "file:../../a", "build": "cp x ../b"}"#, vec!["../../a"]),
            (
                "Cargo.toml",
                "a = { path = \"../a\" }\n# b = { path = \"../b\" }\nreadme = \"../c\"",
                vec!["../a"],
            ),
            ("go.mod", "replace a.test/a => ../a\n// replace b => ../b", vec!["../a"]),
            ("go.work", "use (\n\t../a\n)\nuse ../b", vec!["../a", "../b"]),
            ("requirements.txt", "-e ../a[dev]", vec!["../a"]),
        ] {
            let (_, leads) = MANIFESTS.into_iter().find(|(name, _)| *name == manifest).unwrap();
            assert_eq!(named(text, leads).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}

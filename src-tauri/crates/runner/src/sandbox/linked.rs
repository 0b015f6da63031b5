//! Finds what a project takes from outside, by a manifest or by a link, and asks for each before a build starts.
//! What is hidden looks as if it were missing, so the build would give up without opening anything.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sayso_policy::permit::{Fence, Permit, Ruling, Why, Work};
use sayso_policy::secret::{holds_credentials, is_env_file};
use sayso_policy::{Request, normalise};
use sayso_store::{RealDisk, read_bytes, resolve};

use super::plan::home::{installed_tool, is_for_tools};
use super::plan::{survey, zones};
use crate::Ask;

const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const MAX_WORDS: usize = 1000;
const MAX_QUESTIONS: usize = 8;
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

/// The modules of the Go workspace that `cwd` is in. Its `go.work` is often above them all.
fn go_workspace(cwd: &Path, line: &str) -> Vec<PathBuf> {
    let read = |folder| Some((folder, read_bytes(&Path::join(folder, "go.work"), MAX_MANIFEST_BYTES).ok()?));
    let is_module = line.split_whitespace().any(|word| word == "go")
        || cwd.ancestors().any(|folder| folder.join("go.mod").is_file());
    let Some((folder, bytes)) = cwd.ancestors().filter(|_| is_module).find_map(read) else {
        return Vec::new();
    };
    let text = String::from_utf8_lossy(&bytes);
    let words = text.lines().filter_map(|line| line.split("//").next()).flat_map(str::split_whitespace);
    let modules = words.map(|word| word.trim_matches('"')).filter(|word| word.starts_with('.'));
    modules.filter_map(|module| folder.join(module).canonicalize().ok()).collect()
}

/// The tools that `line` runs a program of, activates or puts on `PATH`. If one were hidden, the system's would run.
fn tools_in(line: &str, cwd: &Path, home: &Path) -> Vec<PathBuf> {
    let tools_of = |word: &str| {
        let (word, is_search_path) = word.strip_prefix("PATH=").map_or((word, false), |value| (value, true));
        let tool = |text: &str| {
            let text = text.replace(['"', '\''], "");
            let rest = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|start| text.strip_prefix(start));
            let path = normalise(&rest.map_or_else(|| cwd.join(&text), |rest| home.join(rest)));
            let folder =
                if is_search_path { &path } else { path.parent().filter(|up| up.ends_with("bin"))? };
            installed_tool(folder).or(is_search_path.then_some(folder))?.canonicalize().ok()
        };
        word.split(':').filter(|text| text.contains('/')).filter_map(tool).collect::<Vec<_>>()
    };
    line.split(|c: char| c.is_whitespace() || ";&|()".contains(c))
        .take(MAX_WORDS)
        .flat_map(tools_of)
        .collect()
}

/// Whether `real`, which is outside the project, is an env file by its own name or by that of the link to it.
/// No link makes another kind of credential one.
pub(super) fn leads_to_env_file(link: &Path, real: &Path, fence: &Fence, disk: &RealDisk) -> bool {
    let has_the_name = |path: &Path| path.file_name().is_some_and(is_env_file);
    real.is_file()
        && if fence.is_credential(real, disk) {
            has_the_name(real)
        } else {
            has_the_name(link) && holds_credentials(link, disk)
        }
}

/// Something outside the project that a build may want.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// It may have dependencies of its own.
    Dependency,
    Linked,
    EnvFile,
}

/// Adds to `permit` each hidden dependency and link's target that the person allows. A script may have made the link,
/// so each question names where it leads.
pub(crate) fn open_dependencies(
    permit: &mut Permit,
    request: &Request,
    home: &Path,
    roots: &[PathBuf],
    ask: &Ask,
) {
    let (builds, line) = (permit.work.builds(), request.command.as_deref().unwrap_or_default());
    let tools = if permit.work == Work::Reads { Vec::new() } else { tools_in(line, &request.cwd, home) };
    if !builds && tools.is_empty() {
        return;
    }
    let in_project = |path: &Path| roots.iter().any(|root| path.starts_with(root));
    let (cwd, disk, mut fence) =
        (resolve(&request.cwd), RealDisk::default(), Fence::new(permit, home, roots));
    let folders = || cwd.ancestors().take_while(|folder| in_project(folder));
    let of_manifests =
        |folder: &Path| dependencies(folder).into_iter().map(|path| (path, Wanted::Dependency));
    let target = |link: PathBuf| {
        let real = link.canonicalize().ok().filter(|real| !in_project(real))?;
        let is_env = leads_to_env_file(&link, &real, &fence, &disk);
        let is_denied = matches!(fence.reading(&link, false), Ruling::Closed(_));
        (!is_denied).then_some((real, if is_env { Wanted::EnvFile } else { Wanted::Linked }))
    };
    let links = survey::links(folders().chain(roots.iter().map(PathBuf::as_path)));
    let (env_files, others): (Vec<_>, Vec<_>) =
        links.into_iter().rev().filter_map(target).partition(|(_, wanted)| *wanted == Wanted::EnvFile);
    // The last is asked about first.
    let modules = go_workspace(&cwd, line).into_iter().map(|path| (path, Wanted::Dependency));
    let mut waiting: Vec<_> =
        others.into_iter().chain(modules).chain(folders().flat_map(of_manifests)).chain(env_files).collect();
    waiting.retain(|_| builds);
    waiting.extend(tools.into_iter().map(|tool| (tool, Wanted::Linked)));
    let (hidden, mut asked) = (zones::hidden_beside_home(home, roots), BTreeSet::new());
    while let Some((path, wanted)) = waiting.pop() {
        let is_hidden = match path.strip_prefix(home) {
            Ok(rest) => !is_for_tools(rest),
            Err(_) => hidden.iter().any(|folder| path.starts_with(folder)),
        };
        let needs_leave = if wanted == Wanted::EnvFile {
            // Only the warden can keep it from a read that was not checked.
            fence.reading(&path, true) == Ruling::Closed(Why::Credential)
                && (cfg!(target_os = "linux") || permit.unchecked.is_empty())
        } else {
            is_hidden
                && !in_project(&path)
                && !roots.iter().map(PathBuf::as_path).chain([home]).any(|own| own.starts_with(&path))
                && !permit.allowed_paths.iter().any(|allowed| path.starts_with(resolve(allowed)))
                && fence.reading(&path, fence.is_credential(&path, &disk)) == Ruling::Unruled
        };
        if !needs_leave || !asked.insert(path.clone()) {
            continue;
        }
        let asking = question("build_read", request, &path);
        let asking = if wanted == Wanted::EnvFile { permit.question(asking) } else { asking };
        if asked.len() <= MAX_QUESTIONS && ask(asking).is_ok() {
            if wanted == Wanted::Dependency {
                waiting.extend(of_manifests(&path));
            }
            permit.open_to_read(path);
            fence = Fence::new(permit, home, roots);
        } else {
            // A build that only looks whether it is there would go on without a word.
            permit.unopened.push(path);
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

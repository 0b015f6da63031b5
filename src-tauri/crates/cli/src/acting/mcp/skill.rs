//! Finds a skill's script, and how to start it.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sayso_gate::Project;
use sayso_store::{Skill, resolve};

use super::tools::Session;

/// For a script that was saved without its executable bit, as they are in a zip file.
const INTERPRETERS: &[(&[&str], &str)] = &[
    (&["sh", "bash"], "bash"),
    (&["py"], "python3"),
    (&["js", "mjs", "cjs"], "node"),
    (&["rb"], "ruby"),
    (&["pl"], "perl"),
];

/// The folder of the skill with this name or path.
pub fn folder(session: &Session, skill: &str) -> Result<PathBuf, String> {
    let (home, start) = (session.paths.home(), &session.context.cwd);
    let found = if skill.contains('/') {
        Some(sayso_policy::typed_path(skill, home, start))
    } else {
        let own =
            session.context.skill.iter().map(|folder| Skill::read(folder)).filter(|own| own.name == skill);
        let agents = sayso_agents::agent_places(&session.paths, &[]);
        let installed = Skill::named(home, &agents, Project::find(&session.paths, &[], start).roots(), skill);
        own.chain(installed).next().map(|skill| skill.folder)
    };
    let found = found.filter(|folder| folder.is_dir());
    found.map(|folder| resolve(&folder)).ok_or_else(|| format!("There is no skill `{skill}`."))
}

/// The words that start a script in the skill's `scripts/` folder.
pub fn launch(skill: &Path, script: &str) -> Result<Vec<String>, String> {
    let scripts = resolve(&skill.join("scripts"));
    let path = resolve(&scripts.join(script.strip_prefix("scripts/").unwrap_or(script)));
    let found = path.metadata().ok().filter(|found| found.is_file() && path.starts_with(&scripts));
    let (Some(found), Some(text)) = (found, path.to_str()) else {
        return Err(format!("There is no script `{script}` in {}.", scripts.display()));
    };
    let first_line = first_line(&path);
    let named =
        first_line.strip_prefix("#!").map(|line| line.split_whitespace().map(str::to_owned).collect());
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let known = INTERPRETERS.iter().find(|(extensions, _)| extensions.contains(&extension.as_str()));
    let executable = found.permissions().mode() & 0o100 != 0;
    // The system cannot read a first line that ends in CRLF.
    let starts_itself = executable && !first_line.ends_with("\r\n") && (named.is_some() || known.is_none());
    let interpreter = if starts_itself {
        Some(Vec::new())
    } else {
        named.or(known.map(|(_, program)| vec![(*program).to_owned()]))
    };
    let interpreter =
        interpreter.ok_or_else(|| format!("`{script}` is not executable, and does not say what runs it."))?;
    Ok(interpreter.into_iter().chain([text.to_owned()]).collect())
}

fn first_line(path: &Path) -> String {
    let mut line = String::new();
    let _ = std::fs::File::open(path).and_then(|file| BufReader::new(file.take(256)).read_line(&mut line));
    line
}

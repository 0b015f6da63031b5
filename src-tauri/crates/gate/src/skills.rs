//! The skills that are active in an agent's session, from their activation to the next user prompt.
//!
//! They are kept in a file, so they hold whether or not a gate runs. The file has each policy as it
//! was on activation, so an agent gains nothing by editing the skill.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sayso_policy::{ActiveSkill, Request, Tool, ToolPolicy};
use sayso_store::{Paths, Skill};
use serde::{Deserialize, Serialize};

use crate::Checker;
use crate::checker::Situation;

const VERSION: u32 = 1;
/// A session's last prompt leaves its file behind.
const ABANDONED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Activation {
    version: u32,
    name: String,
    policy: Result<ToolPolicy, String>,
}

fn folder(paths: &Paths) -> PathBuf {
    paths.runtime().join("skills")
}

fn file(paths: &Paths, session: &str) -> PathBuf {
    folder(paths).join(sayso_store::digest(session.as_bytes()))
}

pub(crate) fn active(paths: &Paths, session: &str) -> Vec<ActiveSkill> {
    let unreadable = |cause: String| ActiveSkill {
        name: "unknown".to_owned(),
        policy: Err(format!("the list of active skills cannot be read until the next prompt: {cause}")),
    };
    let text = match sayso_store::read_text(&file(paths, session)) {
        Ok(text) => text.unwrap_or_default(),
        Err(error) => return vec![unreadable(error.to_string())],
    };
    let skills = text.lines().map(|line| match serde_json::from_str(line) {
        Ok(Activation { version: VERSION, name, policy }) => ActiveSkill { name, policy },
        Ok(_) => unreadable("it is from another version".to_owned()),
        Err(error) => unreadable(error.to_string()),
    });
    skills.collect()
}

/// Puts in force the policy of the skill that `request` loads, if it loads one. It asks nobody,
/// since a policy only tightens.
pub fn activate_skill(paths: &Paths, request: &Request) -> io::Result<()> {
    let checker = Checker::new(paths.clone());
    let scene = checker.scene(&checker.settings().in_force(), request);
    activate(paths, request, &scene)
}

/// Activates the skill that an approved request loads, if it loads one.
pub(crate) fn activate(
    paths: &Paths,
    request: &Request,
    Situation { project, agents, .. }: &Situation,
) -> io::Result<()> {
    let name = request.args.get("name").and_then(|name| name.as_str());
    let Some((name, session)) = name.zip(request.session.as_deref()) else { return Ok(()) };
    if request.tool.kind() != Tool::Skill {
        return Ok(());
    }
    // Agents also look in each folder between theirs and the project's.
    let starts = request.project.iter().chain([&request.cwd]).map(|start| sayso_store::resolve(start));
    let mut places = project.roots().to_vec();
    for start in starts {
        let inside = |above: &&Path| project.roots().iter().any(|root| above.starts_with(root));
        places.extend(start.ancestors().take_while(inside).map(Path::to_owned));
    }
    let already = active(paths, session);
    let found = Skill::named(paths.home(), agents, &places, name).into_iter().map(ActiveSkill::from);
    let mut lines = Vec::new();
    for ActiveSkill { name, policy } in found.filter(|skill| !already.contains(skill)) {
        serde_json::to_writer(&mut lines, &Activation { version: VERSION, name, policy })?;
        lines.push(b'\n');
    }
    if lines.is_empty() {
        return Ok(());
    }
    paths.create_runtime().map_err(io::Error::other)?;
    fs::create_dir_all(folder(paths))?;
    remove_abandoned(paths);
    OpenOptions::new().append(true).create(true).mode(0o600).open(file(paths, session))?.write_all(&lines)
}

fn remove_abandoned(paths: &Paths) {
    for entry in fs::read_dir(folder(paths)).into_iter().flatten().flatten() {
        let changed = entry.metadata().and_then(|file| file.modified());
        if changed.is_ok_and(|changed| changed.elapsed().is_ok_and(|age| age > ABANDONED)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Ends the skills of a session, whose user has sent a new prompt.
pub fn forget_skills(paths: &Paths, session: &str) -> io::Result<()> {
    match fs::remove_file(file(paths, session)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

//! The command line of the agent that started this hook. Some of an agent's rules exist only there.

use std::path::Path;

const MAX_SHELLS: usize = 4;

/// Those of `parent`, or of its nearest ancestor that is not a shell. Empty if they cannot be read.
pub(crate) fn arguments(parent: u32) -> Vec<String> {
    let mut pid = Some(parent);
    for _ in 0..MAX_SHELLS {
        let Some(current) = pid else { break };
        let arguments = process::arguments(current).unwrap_or_default();
        if !arguments.first().is_some_and(|program| is_shell(program)) {
            return arguments;
        }
        pid = process::parent(current);
    }
    Vec::new()
}

/// One of the system's own shells that read a line as bash does.
pub(crate) fn is_shell(program: &str) -> bool {
    const FOLDERS: &[&str] = &["", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];
    let path = Path::new(program);
    FOLDERS.iter().any(|folder| path.parent() == Some(Path::new(folder)))
        && ["sh", "bash", "zsh", "dash"].iter().any(|name| path.ends_with(name))
}

/// The values of an option that takes one or more: `--name=a`, or `--name a b`.
pub(crate) fn values<'a>(arguments: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let mut found = Vec::new();
    let mut taking = false;
    for word in arguments {
        if word.starts_with('-') {
            let (name, value) = word.split_once('=').map_or((word.as_str(), None), |(n, v)| (n, Some(v)));
            taking = names.contains(&name);
            found.extend(value.filter(|_| taking));
        } else if taking {
            found.push(word.as_str());
        }
    }
    found
}

/// The entries of a list such as `Bash(git push *), Edit`. A separator in brackets is text.
pub(crate) fn entries<'a>(list: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0_usize;
    let ends = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && separators.contains(&c)
    };
    list.split(ends).map(str::trim).filter(|entry| !entry.is_empty()).collect()
}

#[cfg(not(target_os = "macos"))]
mod process {
    use std::fs;

    pub(super) fn arguments(pid: u32) -> Option<Vec<String>> {
        let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        Some(String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect())
    }

    pub(super) use sayso_wire::parent_of as parent;
}

#[cfg(target_os = "macos")]
mod process {
    use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    fn look<T>(pid: u32, read: impl FnOnce(&Process) -> Option<T>) -> Option<T> {
        let (mut system, pid) = (System::new(), Pid::from_u32(pid));
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, wanted);
        read(system.process(pid)?)
    }

    pub(super) fn arguments(pid: u32) -> Option<Vec<String>> {
        look(pid, |found| Some(found.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect()))
    }

    pub(super) fn parent(pid: u32) -> Option<u32> {
        look(pid, |found| found.parent().map(Pid::as_u32))
    }
}

//! Finds processes through `/proc`. Where there is none, it finds nothing.

use std::collections::HashMap;
use std::fs;

use rustix::process::Pid;

/// The processes for which `is_first` holds, and all that they have started.
pub(crate) fn with_descendants(is_first: &dyn Fn(Pid) -> bool) -> Vec<Pid> {
    let (mut children, mut found): (HashMap<i32, Vec<Pid>>, Vec<Pid>) = Default::default();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        match entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?)) {
            Some(pid) if is_first(pid) => found.push(pid),
            Some(pid) => {
                parent_of(pid).into_iter().for_each(|parent| children.entry(parent).or_default().push(pid))
            }
            None => {}
        }
    }
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&parent.as_raw_pid()).unwrap_or_default());
        next += 1;
    }
    found
}

fn parent_of(pid: Pid) -> Option<i32> {
    sayso_wire::parent_of(pid.as_raw_pid().cast_unsigned()).map(u32::cast_signed)
}

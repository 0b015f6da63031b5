//! The sandbox on Linux. A mount can protect only what exists, so a missing place is either held by a
//! placeholder or watched.

mod bubblewrap;
mod placeholder;
mod watch;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use placeholder::tidy;
pub(crate) use placeholder::{Placeholders, is_placeholder};
pub(crate) use watch::Watched;

use super::confinement::{Access, Confinement, Kind};
use crate::Error;

/// Ubuntu's AppArmor profile covers only the system's own.
const SYSTEM_FOLDERS: &[&str] = &["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"];

pub(super) fn command(confinement: &Confinement) -> Result<(Command, Vec<Watched>, Placeholders), Error> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let inside = |folder: PathBuf| folder.join("bwrap").canonicalize().ok().filter(|path| path.is_file());
    let mut on_path =
        std::env::split_paths(&search_path).filter(|folder| folder.is_absolute()).filter_map(inside);
    let system = SYSTEM_FOLDERS.iter().map(PathBuf::from).find_map(inside);
    let bwrap = system.or_else(|| on_path.find(|path| confinement.access(path) != Access::Write));
    let bwrap = bwrap.ok_or_else(|| Error::Sandbox {
        cause: "bubblewrap is not installed".to_owned(),
        fix: "install it: `sudo apt install bubblewrap`, or the package of that name on your system"
            .to_owned(),
    })?;

    let mut confinement = confinement.clone();
    let placeholders = Placeholders::hold(&mut confinement)?;
    let missing =
        confinement.places.iter().filter(|(_, place)| place.kind == Kind::Missing).map(|(path, _)| path);
    let watched = missing.chain(&confinement.links).map(|path| Watched::new(path)).collect();

    let mut command = Command::new(bwrap);
    command
        .args(bubblewrap::arguments(&confinement, rustix::process::geteuid().is_root(), &Path::is_dir))
        .process_group(0);
    // Version managers such as fnm put links on PATH in a folder that the sandbox empties.
    let is_emptied = |folder: &Path| folder.starts_with("/run");
    if std::env::split_paths(&search_path).any(|folder| is_emptied(&folder)) {
        let real = |folder: PathBuf| if is_emptied(&folder) { sayso_store::resolve(&folder) } else { folder };
        command.envs(
            std::env::join_paths(std::env::split_paths(&search_path).map(real)).map(|path| ("PATH", path)),
        );
    }
    Ok((command, watched, placeholders))
}

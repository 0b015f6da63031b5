//! Renders a confinement as bubblewrap's arguments.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use sayso_policy::Network;

use crate::sandbox::confinement::{Access, Confinement, Kind, Place};

/// Root would keep its capabilities without `--cap-drop`. There is no `--die-with-parent`, because
/// the keeper has work to do after its caller is killed.
const ALWAYS: &str = "--new-session --unshare-pid --unshare-ipc --as-pid-1 --cap-drop ALL --ro-bind / /";
const FRESH: &str = "--dev /dev --proc /proc";

pub(super) fn arguments(
    confinement: &Confinement,
    as_root: bool,
    is_folder: &dyn Fn(&Path) -> bool,
) -> Vec<OsString> {
    // A mount point cannot be renamed.
    let pinned = confinement.pinned().into_iter().filter(|folder| is_folder(folder));
    let mut mounts: BTreeMap<&Path, Place> =
        pinned.map(|folder| (folder, Place { access: Access::Write, kind: Kind::Folder })).collect();
    mounts.extend(confinement.places.iter().map(|(path, place)| (path.as_path(), *place)));

    let mut arguments: Vec<&OsStr> = Vec::new();
    let words = |text: &'static str| text.split(' ').map(OsStr::new);
    if confinement.network != Network::On {
        arguments.extend(words("--unshare-net"));
    }
    arguments.extend(words(ALWAYS));
    let everything = mounts.remove(Path::new("/")).is_some_and(|root| root.access == Access::Write);
    if everything {
        arguments.extend(words("--bind / /"));
    }
    arguments.extend(words(FRESH));
    if as_root {
        // Root needs no capability to change the kernel's settings.
        arguments.extend(words("--ro-bind /proc/sys /proc/sys"));
    }
    // In path order, a mount comes after the one that it lies in.
    for (path, Place { access, kind }) in mounts {
        let (option, from_itself) = match (access, kind) {
            (_, Kind::Missing) => continue,
            (_, Kind::Reserved) => ("--perms 0555 --tmpfs", false),
            (Access::Write, _) => ("--bind", true),
            (Access::Read, _) => ("--ro-bind", true),
            (Access::Scratch, _) => ("--tmpfs", false),
            (Access::Hidden, Kind::File) => ("--ro-bind /dev/null", false),
            (Access::Hidden, Kind::Folder) if confinement.exceptions(path, access).next().is_some() => {
                ("--perms 0111 --tmpfs", false)
            }
            (Access::Hidden, Kind::Folder) => ("--perms 0000 --tmpfs", false),
        };
        arguments
            .extend(words(option).chain(from_itself.then_some(path.as_os_str())).chain([path.as_os_str()]));
    }
    arguments.into_iter().chain(words("--")).map(OsStr::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::confinement::example;

    fn rendered(network: Network) -> String {
        arguments(&example(network), false, &|path| !path.ends_with(".vscode"))
            .join(OsStr::new(" "))
            .into_string()
            .unwrap()
    }

    #[test]
    fn each_mount_follows_the_one_that_it_lies_in() {
        let expected = "--unshare-net --new-session --unshare-pid --unshare-ipc --as-pid-1 --cap-drop ALL \
            --ro-bind / / --dev /dev --proc /proc \
            --perms 0111 --tmpfs /home/me/.ssh \
            --ro-bind /home/me/.ssh/known_hosts /home/me/.ssh/known_hosts \
            --bind /home/me/app /home/me/app \
            --perms 0555 --tmpfs /home/me/app/.claude \
            --ro-bind /dev/null /home/me/app/.env \
            --bind /home/me/app/.git /home/me/app/.git \
            --ro-bind /home/me/app/.git/config /home/me/app/.git/config \
            --ro-bind /home/me/app/docs /home/me/app/docs \
            --bind /home/me/app/docs/drafts /home/me/app/docs/drafts \
            --tmpfs /run --bind /tmp /tmp --";
        assert_eq!(rendered(Network::Ask), expected);
        assert_eq!(rendered(Network::Off), expected);
        assert_eq!(Some(&*rendered(Network::On)), expected.strip_prefix("--unshare-net "));
    }
}

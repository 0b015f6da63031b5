//! Finds the file that a caller's path leads to, as the kernel is about to.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, ResolveFlags, accessat, openat2, readlinkat, statat};
use rustix::io::Errno;
use sayso_policy::normalise;

use super::Warden;
use super::calls::{Caller, Named};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) struct Found {
    pub path: PathBuf,
    pub exists: bool,
    /// It was named through a descriptor that the command already has, as `/dev/stdout` is.
    pub is_held: bool,
}

impl Warden {
    /// What a link in the caller's own folder of `/proc` says.
    pub(super) fn link_of(&self, caller: &Caller, name: &Path) -> Option<PathBuf> {
        let link = Path::new(&caller.0.pid.to_string()).join(name);
        Some(
            OsString::from_vec(readlinkat(&self.setting.processes, link, Vec::new()).ok()?.into_bytes())
                .into(),
        )
    }

    pub(super) fn text_of(&self, caller: &Caller, name: &str) -> Option<String> {
        let file = rustix::fs::openat(
            &self.setting.processes,
            format!("{}/{name}", caller.0.pid),
            OFlags::CLOEXEC,
            Mode::empty(),
        );
        std::io::read_to_string(std::fs::File::from(file.ok()?)).ok()
    }

    pub(super) fn is_outside_too(&self, path: &Path) -> bool {
        path.strip_prefix("/")
            .is_ok_and(|rest| statat(&self.setting.real_root, rest, AtFlags::SYMLINK_NOFOLLOW).is_ok())
    }

    /// Whether the file's own permissions keep the person from this use too.
    pub(super) fn is_refused_outside_too(&self, path: &Path, writes: bool) -> bool {
        let check = |path: &Path, access| {
            let rest = Path::new(".").join(path.strip_prefix("/").unwrap_or(path));
            accessat(&self.setting.real_root, rest, access, AtFlags::EACCESS)
        };
        if !writes {
            return check(path, Access::READ_OK) == Err(Errno::ACCESS);
        }
        let mut folders = path.ancestors().skip(1).map(|folder| check(folder, Access::WRITE_OK));
        check(path, Access::WRITE_OK).is_err()
            && folders.find(|result| *result != Err(Errno::NOENT)) == Some(Err(Errno::ACCESS))
    }

    /// `None` if it leads to no file, as a pipe's descriptor does.
    pub(super) fn find(&self, caller: &Caller, named: &Named) -> Option<Found> {
        let whole = if named.text.is_absolute() {
            named.text.clone()
        } else {
            let start = named.folder.map_or_else(|| "cwd".to_owned(), |fd| format!("fd/{fd}"));
            self.link_of(caller, Path::new(&start)).filter(|start| start.is_absolute())?.join(&named.text)
        };
        let flags =
            OFlags::PATH | OFlags::CLOEXEC | if named.follows { OFlags::empty() } else { OFlags::NOFOLLOW };
        match openat2(CWD, &whole, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
            Err(Errno::LOOP | Errno::NAMETOOLONG) => self.walk(caller, &whole, named.follows),
            found => Some(Found { path: normalise(&whole), exists: found.is_ok(), is_held: false }),
        }
    }

    fn walk(&self, caller: &Caller, whole: &Path, follows: bool) -> Option<Found> {
        let parts =
            |path: &Path| path.components().rev().map(|part| part.as_os_str().to_owned()).collect::<Vec<_>>();
        let (mut ahead, mut path, mut links, mut is_held) = (parts(whole), PathBuf::new(), 0, false);
        while let Some(name) = ahead.pop() {
            match Path::new(&name).components().next()? {
                Component::CurDir => continue,
                Component::ParentDir => drop(path.pop()),
                _ => path.push(&name),
            }
            let own = ["/proc/self", "/proc/thread-self"].iter().find_map(|own| path.strip_prefix(own).ok());
            let target = match own {
                _ if ahead.is_empty() && !follows => None,
                Some(name) => self.link_of(caller, name).filter(|_| !name.as_os_str().is_empty()),
                None => std::fs::read_link(&path).ok(),
            };
            if let Some(target) = target {
                links += 1;
                is_held = path.starts_with("/proc") && ahead.is_empty();
                if links > MAX_LINKS || (path.starts_with("/proc") && target.is_relative()) {
                    return None;
                }
                path.pop();
                ahead.extend(parts(&target));
            }
        }
        Some(Found { exists: path.symlink_metadata().is_ok(), path, is_held })
    }
}

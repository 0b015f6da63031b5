//! What one confined command may touch. Every path in here has its links resolved.
//!
//! There are two views of it. [`Confinement::closed_to`] answers for any one path, by its name, at any time.
//! [`Confinement::places`] is the part of that which can be laid out before the command starts.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sayso_policy::Disk;
use sayso_policy::permit::{Change, Fence, Permit, Ruling, Why, Work};
use sayso_policy::places::MOUNTED_SECRETS;
use sayso_store::RealDisk;

use super::places::nearest;
use super::plan::home::names;

/// No credential of the person's is looked for in these.
const SYSTEM: &[&str] = &["/usr", "/lib", "/opt", "/nix", "/proc", "/sys", "/dev", "/etc/ssl", "/etc/pki"];

/// How sed, zip, Perl, binutils and dos2unix start the random names of their drafts.
const DRAFT_STARTS: [&str; 5] = ["sed", "zi", "XX", "st", "d2utmp"];

/// What kind of place a path is in, before any rule or guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    /// The project, or one of `allowed_outside_paths`.
    Work,
    /// Temporary space, or a package cache. The guards do not look there.
    Loose,
    /// An empty folder whose content is thrown away. Seatbelt cannot give one, and makes it read-only.
    Scratch,
    Shown,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Write,
    Scratch,
    Read,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Change(Change),
}

/// What is known of a path while the command runs.
pub(crate) struct Known<'a> {
    pub is_credential: bool,
    /// Whether the command itself made this, or a folder above it.
    pub is_new: &'a dyn Fn(&Path) -> bool,
}

pub(crate) struct Confinement {
    pub permit: Permit,
    pub fence: Fence,
    pub disk: RealDisk,
    pub home: PathBuf,
    pub roots: Vec<PathBuf>,
    /// A path in none of these is `Shown`.
    pub zones: BTreeMap<PathBuf, Zone>,
    /// Closed to every use, whatever was approved.
    pub sealed: BTreeMap<PathBuf, Why>,
    /// Where protected names lead, and what git's settings name. `true` if it may not be read either.
    pub protected: BTreeMap<PathBuf, (Why, bool)>,
    /// The folders of the files that are opened for writing, with their names. A program may keep a draft there.
    pub drafts: BTreeMap<PathBuf, Vec<OsString>>,
    /// A path in none of these is read-only.
    pub places: BTreeMap<PathBuf, Access>,
    /// Settings files, and the text that the command gets in their place.
    pub copies: BTreeMap<PathBuf, String>,
    /// The settings files that get a copy if they hold a secret.
    pub copyable: Vec<PathBuf>,
    /// What is added to the command's environment.
    pub variables: Vec<(&'static str, OsString)>,
    /// Links in hidden folders that must still be there, with their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// Git's folders, which keep their names.
    pub pinned: BTreeSet<PathBuf>,
    /// The project's env files that were found, and that the line does not name to read. Their secrets are masked.
    pub env_files: Vec<PathBuf>,
    /// Its TLS keys, and other credential files that are opened to the line's code. They are masked too.
    pub other_masked: Vec<PathBuf>,
    /// The addresses and headers in git's settings. Every command can read those, so a login in one is masked.
    pub git_logins: Vec<String>,
    /// A new file that could be made outside the sandbox, and must not be inside it.
    pub probe: PathBuf,
}

impl Zone {
    pub(super) fn access(self, work: Work) -> Access {
        match self {
            Self::Work if work == Work::Reads => Access::Read,
            Self::Work | Self::Loose => Access::Write,
            Self::Scratch => Access::Scratch,
            Self::Shown => Access::Read,
            Self::Hidden => Access::Hidden,
        }
    }
}

impl Confinement {
    pub(crate) fn zone(&self, path: &Path) -> Zone {
        nearest(&self.zones, path).copied().unwrap_or(Zone::Shown)
    }

    pub(crate) fn access(&self, path: &Path) -> Access {
        nearest(&self.places, path).copied().unwrap_or(Access::Read)
    }

    pub(crate) fn in_project(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether the file is one to hide as a credential, going by the disk.
    pub(crate) fn is_credential(&self, path: &Path) -> bool {
        let is_published = || {
            SYSTEM.iter().any(|folder| path.starts_with(folder))
                || self.permit.agents.is_source(&self.home, path)
        };
        self.fence.may_be_credential(path)
            && match self.zone(path) {
                Zone::Work => true,
                Zone::Shown | Zone::Hidden => !is_published(),
                // An approval can bring the real `/run` in.
                Zone::Scratch => MOUNTED_SECRETS.iter().any(|folder| path.starts_with(folder)),
                Zone::Loose => false,
            }
            && self.fence.is_credential(path, &self.disk)
    }

    /// Whether a credential file is the key of a certificate that lies beside it, as a dev server's is.
    pub(crate) fn is_tls_key(&self, path: &Path) -> bool {
        let ends = |path: &Path, endings: &[&str]| {
            path.extension().is_some_and(|own| endings.iter().any(|ending| own == *ending))
        };
        let is_certificate = |other: PathBuf| {
            ends(&other, &["crt", "cert", "cer", "pem"])
                && self.disk.text(&other).is_some_and(|text| text.contains("-----BEGIN CERTIFICATE-----"))
        };
        ends(path, &["key", "pem"])
            && path.parent().is_some_and(|folder| names(folder).map(|entry| entry.path()).any(is_certificate))
    }

    pub(crate) fn hides(&self, path: &Path) -> Option<Why> {
        self.closed_to(
            path,
            Use::Read,
            &Known { is_credential: self.is_credential(path), is_new: &|_| false },
        )
    }

    /// Why the command may not use `path` so. `None` if it may.
    pub(crate) fn closed_to(&self, path: &Path, what: Use, known: &Known) -> Option<Why> {
        if let Some(why) = nearest(&self.sealed, path) {
            return Some(why.clone());
        }
        let zone = self.zone(path);
        let is_new = |made: &Path| matches!(zone, Zone::Loose | Zone::Scratch) || (known.is_new)(made);
        let ruling = match what {
            Use::Read => self.fence.reading(path, known.is_credential),
            Use::Change(change) => self.fence.changing(path, change, known.is_credential, &is_new),
        };
        let protected = || {
            let (why, _) =
                nearest(&self.protected, path).filter(|(_, is_hidden)| *is_hidden || what != Use::Read)?;
            Some(why.clone())
        };
        let why = match (ruling, what, zone.access(self.permit.work)) {
            (Ruling::Closed(why @ Why::Rule(_)), ..) => return Some(why),
            (Ruling::Closed(why), ..) => why,
            (Ruling::Open, ..) => protected().filter(|_| !self.fence.names(path, what != Use::Read))?,
            (Ruling::Unruled, Use::Read, Access::Hidden) if (known.is_new)(path) => return None,
            (Ruling::Unruled, Use::Read, Access::Hidden) => Why::Outside,
            (Ruling::Unruled, Use::Change(_), Access::Read) if zone == Zone::Work => Why::OnlyReads,
            (Ruling::Unruled, Use::Change(_), Access::Read | Access::Hidden) => Why::Outside,
            (Ruling::Unruled, ..) => protected()?,
        };
        let is_draft =
            self.may_be_draft(path, &why) && ((known.is_new)(path) || path.symlink_metadata().is_err());
        (!is_draft).then_some(why)
    }

    /// `sed -i` writes a new file beside the old one, and renames it. In a line that also runs other code,
    /// only a name that a draft would have counts as one.
    fn may_be_draft(&self, path: &Path, why: &Why) -> bool {
        let Some(opened) = path.parent().and_then(|folder| self.drafts.get(folder)) else { return false };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_random = |rest: &str| rest.len() == 6 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_named_after = |own: &OsString| {
            let own = own.to_string_lossy();
            let rest = name.strip_prefix(&*own).or_else(|| name.strip_prefix('.')?.strip_prefix(&*own));
            rest.is_some_and(|rest| rest.starts_with(['.', '~']))
        };
        self.permit.work == Work::Edits
            || DRAFT_STARTS.iter().any(|start| name.strip_prefix(start).is_some_and(is_random))
            || (*why == Why::Outside && opened.iter().any(is_named_after))
    }
}

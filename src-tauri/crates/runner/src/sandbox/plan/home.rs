//! What a confined command sees of the home folder: tools and their settings, and nothing else.
//!
//! Each thing is shown by name, so what is made there later stays hidden.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sayso_policy::Disk;
use sayso_policy::permit::{Ruling, Why};
use sayso_policy::secret::without_secrets;
use sayso_store::resolve;

use super::Surroundings;
use crate::sandbox::confinement::{Confinement, Zone};

/// Tools keep these at the top of the home folder, with no dot before the name.
const TOOL_FOLDERS: &[&str] = &[
    "bin",
    "go",
    "sdk",
    "Android",
    "dotfiles",
    "miniconda3",
    "anaconda3",
    "miniforge3",
    "perl5",
    "R",
    "fvm",
    "Library",
];
/// Like dot files, tools look for these in each folder above the project.
const SETTINGS_ABOVE: &[&str] = &[
    "ruff.toml",
    "pyproject.toml",
    "uv.toml",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "conftest.py",
    "mypy.ini",
    "go.work",
    "go.work.sum",
    "rustfmt.toml",
    "clippy.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
    "mise.toml",
    "biome.json",
    "biome.jsonc",
    "eslint.config.js",
    "eslint.config.mjs",
    "prettier.config.js",
    "prettier.config.mjs",
    "tsconfig.base.json",
    "global.json",
    "Directory.Build.props",
];
/// With the tools' settings: the files of which a command gets a copy without the secrets.
const ALSO_COPIED: &[&str] = &[
    ".npmrc",
    ".yarnrc",
    ".gradle/gradle.properties",
    ".m2/settings.xml",
    ".cargo/config.toml",
    ".condarc",
    ".curlrc",
    ".config/curlrc",
    ".config/uv/uv.toml",
    ".config/go/env",
    ".profile",
    ".bashrc",
    ".bash_profile",
    ".zshrc",
    ".zshenv",
    ".zprofile",
];
/// A folder that has one of these beside its `bin` is one installed tool.
const SIGNS_OF_A_TOOL: &[&str] = &["lib", "libexec", "pyvenv.cfg", "packages", "platform"];
/// The endings of the variables that name a tool's folder or file.
const TOOL_VARIABLES: &[&str] = &[
    "_HOME",
    "_ROOT",
    "_PREFIX",
    "GOROOT",
    "GOPATH",
    "VIRTUAL_ENV",
    "NVM_DIR",
    "SDKMAN_DIR",
    "_DATA_DIR",
    "BUN_INSTALL",
    "_CERT_FILE",
    "_CERT_DIR",
    "_CA_CERTS",
    "_CA_BUNDLE",
    "LIBRARY_PATH",
    "PKG_CONFIG_PATH",
    "PYTHONPATH",
    "NODE_PATH",
    "GEM_PATH",
    "BROWSERS_PATH",
    "GIT_CONFIG_GLOBAL",
    "_USERCONFIG",
    "RIPGREP_CONFIG_PATH",
];
/// No link in these leads to the home folder, and they are large.
const SYSTEM_PROGRAMS: &[&str] = &["/usr/bin", "/usr/sbin"];
const MAX_NAMES: usize = 1000;

impl Confinement {
    /// Gives the private places, for the layout to cover where something that is opened holds one.
    pub(super) fn show_home(&mut self, around: &Surroundings) -> Vec<PathBuf> {
        let (home, folders) = (self.home.clone(), &around.folders);
        let mut private = Vec::new();
        let agents = self.permit.agents.clone();
        let listed = agents.home_credentials().chain(agents.home_personal()).map(|place| below(&home, place));
        let own = around.paths.own();
        let listed: BTreeSet<&Path> =
            listed.chain(own.iter().filter_map(|own| own.strip_prefix(&home).ok())).collect();
        let copied: BTreeSet<&Path> = agents
            .home_settings()
            .chain(ALSO_COPIED.iter().copied())
            .map(|place| below(&home, place))
            .collect();
        self.show_settings(
            &home,
            Path::new(""),
            &Lists { private: &listed, copied: &copied, splits: !folders.is_seatbelt },
            &mut private,
        );
        // The rest of its folder is hidden, but an SDK takes its region from this.
        if !folders.is_seatbelt {
            self.show_copy(home.join(".aws/config"));
        }
        let cargo = folders.named_or("CARGO_HOME", ".cargo").join("credentials.toml");
        let moved = agents.credentials.iter().map(PathBuf::from).filter(|file| file.is_absolute());
        for file in folders
            .named("XAUTHORITY")
            .into_iter()
            .chain([cargo])
            .chain(moved)
            .filter_map(|file| file.canonicalize().ok())
        {
            self.protected.insert(file, (Why::Credential, true));
        }
        if folders.is_seatbelt {
            private.extend(agents.home_credentials().map(|name| home.join(name)));
        }
        self.show_tools(around);
        // Editors, formatters and version managers look for their settings in each folder above the project.
        let above: BTreeSet<&Path> = around.roots.iter().flat_map(|root| root.ancestors().skip(1)).collect();
        for folder in above
            .into_iter()
            .filter(|folder| **folder != home && self.zone(folder) == Zone::Hidden)
            .collect::<Vec<_>>()
        {
            let is_settings = |entry: &fs::DirEntry| {
                let name = entry.file_name();
                (name.as_encoded_bytes().starts_with(b".") || is_settings_above(name.as_ref()))
                    && entry.path().is_file()
            };
            for file in names(folder).filter(is_settings).map(|entry| entry.path()) {
                let Some(real) = self.follow(&file) else { continue };
                let is_private = self.is_among_settings(&real) && real != file;
                if !is_private && !self.is_credential(&file) && !self.is_credential(&real) {
                    self.show_copy(real);
                }
            }
        }
        private
    }

    fn show(&mut self, real: PathBuf) {
        let is_hidden = matches!(self.zone(&real), Zone::Hidden | Zone::Scratch);
        let is_whole_zone = self.zones.contains_key(&real) || self.home.starts_with(&real);
        if is_hidden && !is_whole_zone && !self.roots.iter().any(|root| root.starts_with(&real)) {
            self.zones.insert(real, Zone::Shown);
        }
    }

    /// Shows what one of the person's settings leads to, if `is_wanted` and it is no credential.
    pub(super) fn show_linked(&mut self, path: &Path, is_wanted: fn(&Path) -> bool) {
        let Some(real) = self.follow(path).filter(|real| self.zone(real) == Zone::Hidden) else { return };
        if is_wanted(&real) && !self.is_among_settings(&real) && (real.is_dir() || !self.is_credential(&real))
        {
            self.show(real);
        }
    }

    /// `folder` is where `below_home` leads.
    fn show_settings(&mut self, folder: &Path, below_home: &Path, lists: &Lists, private: &mut Vec<PathBuf>) {
        for entry in names(folder) {
            let (name, path) = (below_home.join(entry.file_name()), entry.path());
            let Some(kind) = entry.file_type().ok().filter(|_| is_for_tools(&name)) else { continue };
            let real = if kind.is_symlink() { resolve(&path) } else { path.clone() };
            if kind.is_symlink() {
                self.links.insert(path.clone(), real.clone());
            }
            let is_variant = || lists.splits && real.is_file() && is_variant_of(lists.copied, &name);
            let is_copied = (lists.copied.contains(&*name)
                || is_settings_above(&name)
                || (!lists.private.contains(&*name) && is_variant()))
                && !self.permit.agents.home_personal().any(|own| name == below(&self.home, own));
            let holds = |list: &BTreeSet<&Path>| {
                list.range::<&Path, _>(&*name..).next().is_some_and(|next| next.starts_with(&name))
            };
            if is_copied {
                self.show_copy(real);
            } else if lists.private.contains(&*name) {
                let is_credential =
                    self.permit.agents.home_credentials().any(|own| name == below(&self.home, own));
                if !is_credential && self.zone(&real) != Zone::Work {
                    self.zones.insert(real.clone(), Zone::Hidden);
                } else if is_credential && real != self.home.join(&name) {
                    self.protected.insert(real.clone(), (Why::Credential, true));
                }
                private.push(real);
            } else if (holds(lists.private) || holds(lists.copied)) && real.is_dir() {
                if !lists.splits {
                    self.show(real.clone());
                }
                self.show_settings(&real, &name, lists, private);
            } else if kind.is_dir() || (real.exists() && !self.is_credential(&real)) {
                self.show(real.clone());
                // A manager of dotfiles makes a link for each file, such as `~/.config/ruff/ruff.toml`.
                let inside = (kind.is_dir() && below_home.as_os_str() == ".config").then(|| names(&real));
                let is_link = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
                for link in inside.into_iter().flatten().filter(is_link) {
                    self.show_linked(&link.path(), Path::is_file);
                }
            }
        }
    }

    /// Shows a settings file, without its secrets unless they were opened by name.
    pub(super) fn show_copy(&mut self, real: PathBuf) {
        let Some(text) = self.disk.text(&real) else { return };
        let is_opened = self.fence.reading(&real, true) == Ruling::Open || self.fence.names(&real, true);
        let is_denied = matches!(self.fence.reading(&real, false), Ruling::Closed(_));
        let kept = without_secrets(&text).or_else(|| self.is_credential(&real).then_some(text));
        if !is_opened && !is_denied {
            self.copies.extend(kept.map(|kept| (real.clone(), kept)));
            self.copyable.push(real.clone());
        }
        self.show(real);
    }

    fn show_tools(&mut self, around: &Surroundings) {
        let named = around.folders.variables.iter().filter(|(name, _)| {
            let name = name.to_string_lossy();
            !name.starts_with("XDG_")
                && TOOL_VARIABLES.iter().any(|ending| name.to_uppercase().ends_with(ending))
        });
        let named = named.flat_map(|(_, value)| std::env::split_paths(value));
        for path in named.chain([around.program.to_owned()]).filter(|path| path.is_absolute()) {
            // What lies among the settings has been sorted already.
            if let Some(real) = self.follow(&path).filter(|real| !self.is_among_settings(real)) {
                self.show(real);
            }
        }
        let search_path = around.folders.variables.get(std::ffi::OsStr::new("PATH"));
        for folder in
            search_path.into_iter().flat_map(std::env::split_paths).filter(|folder| folder.is_absolute())
        {
            let Some(real) = self.follow(&folder) else { continue };
            if SYSTEM_PROGRAMS.iter().any(|system| real == Path::new(system))
                || matches!(self.zone(&real), Zone::Work | Zone::Loose)
            {
                continue;
            }
            self.show_program_folder(&real, real.clone());
            for link in names(&real).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
                let target =
                    fs::read_link(link.path()).map(|target| sayso_policy::normalise(&real.join(target)));
                let target = target
                    .ok()
                    .filter(|target| self.zone(target) == Zone::Hidden)
                    .and_then(|target| self.follow(&target));
                if let Some((folder, target)) = target.as_deref().and_then(Path::parent).zip(target.clone()) {
                    self.show_program_folder(folder, target);
                }
            }
        }
    }

    /// Shows the tool that `folder` has the programs of, or else `least`.
    fn show_program_folder(&mut self, folder: &Path, least: PathBuf) {
        if self.zone(&least) == Zone::Shown || self.is_among_settings(&least) {
            return;
        }
        self.show(installed_tool(folder).map_or_else(|| least.clone(), Path::to_owned));
        self.show(least);
    }

    fn is_among_settings(&self, real: &Path) -> bool {
        real.strip_prefix(&self.home).is_ok_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b"."))
    }
}

fn is_settings_above(name: &Path) -> bool {
    SETTINGS_ABOVE.iter().any(|own| name.as_os_str() == *own)
}

/// The folder of the tool whose programs are in `folder`.
pub(in crate::sandbox) fn installed_tool(folder: &Path) -> Option<&Path> {
    folder.ancestors().take(2).find(|top| SIGNS_OF_A_TOOL.iter().any(|name| top.join(name).exists()))
}

/// Whether a name below the home folder is among the tools and their settings.
pub(in crate::sandbox) fn is_for_tools(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().starts_with(b".")
        || TOOL_FOLDERS.iter().any(|own| name.starts_with(own))
        || is_settings_above(name)
}

/// Whether `name` is like `.zshrc.local` or `.gitconfig-work`, where people put what they keep out of their dotfiles.
fn is_variant_of(listed: &BTreeSet<&Path>, name: &Path) -> bool {
    let name = name.to_string_lossy();
    let mut ends = name.match_indices(['.', '-', '_']).filter_map(|(at, _)| name.get(..at));
    ends.any(|start| listed.contains(Path::new(start)))
}

/// A listed place as a name below the home folder. One that a variable has moved is absolute.
fn below<'a>(home: &Path, place: &'a str) -> &'a Path {
    Path::new(place).strip_prefix(home).unwrap_or(Path::new(place))
}

struct Lists<'a> {
    private: &'a BTreeSet<&'a Path>,
    copied: &'a BTreeSet<&'a Path>,
    /// A folder that may come to hold something private is shown name by name.
    splits: bool,
}

pub(in crate::sandbox) fn names(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_NAMES)
}

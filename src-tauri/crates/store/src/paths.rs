//! Where Sayso keeps things. Everything follows from `HOME` and the XDG variables.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use sayso_policy::Platform;
use sayso_wire::place::{self, MACOS_FOLDER, SOCKET};

use crate::Error;
use crate::file::{create_private_folder, resolve};

const SETTINGS: &str = "settings.json";
// What a person puts in the data folder. The rest of it appears whenever Sayso runs.
pub(crate) const ENV_FOLDER: &str = "env";
pub(crate) const REVIEWS_FOLDER: &str = "reviews";
pub(crate) const KEY_MARKER: &str = "classifier-key-is-set.json";

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Paths {
    platform: Platform,
    home: PathBuf,
    config: PathBuf,
    data: PathBuf,
    runtime: PathBuf,
}

impl Paths {
    pub fn from_env() -> Result<Self, Error> {
        let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or(Error::NoHome)?;
        Ok(Self::with_variables(&home, |name| std::env::var_os(name)))
    }

    /// As [`Self::from_env`], for a process that has these variables.
    pub fn with_variables(home: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let mut paths = Self::under(home);
        if !paths.platform.is_mac() {
            paths.config = paths.moved(variable("XDG_CONFIG_HOME"), "config", &paths.config, holds_settings);
            paths.data = paths.moved(variable("XDG_DATA_HOME"), "data", &paths.data, holds_data);
        }
        paths
    }

    /// The usual places below `home`, whatever the environment says.
    #[must_use]
    pub fn under(home: &Path) -> Self {
        Self::on(Platform::HOST, home)
    }

    /// As [`Self::under`], as `platform` has them.
    #[must_use]
    pub fn on(platform: Platform, home: &Path) -> Self {
        let home = resolve(home);
        let below = |linux| home.join(platform.pick(linux, MACOS_FOLDER));
        let runtime = place::runtime_folder(platform.is_mac(), &home);
        Self { config: below(".config/sayso"), data: below(".local/share/sayso"), runtime, home, platform }
    }

    /// For a scratch home, which must leave nothing elsewhere.
    #[must_use]
    pub fn with_runtime(self, runtime: PathBuf) -> Self {
        Self { runtime, ..self }
    }

    #[must_use]
    pub fn platform(&self) -> Platform {
        self.platform
    }

    fn moved(
        &self,
        base: Option<OsString>,
        link: &str,
        usual: &Path,
        is_in_use: fn(&Path) -> bool,
    ) -> PathBuf {
        match base.map(PathBuf::from).filter(|base| base.is_absolute()) {
            Some(base) => base.join("sayso"),
            None => match fs::read_link(state_folder(self.platform, &self.home).join(link)) {
                Ok(recorded) if recorded.is_dir() && !is_in_use(usual) => recorded,
                _ => usual.to_owned(),
            },
        }
    }

    /// Records folders that XDG variables have moved, so that a hook or an MCP server started
    /// without those variables obeys the same rules. For the gate's host and `connect` to call.
    pub fn record_folders(&self) -> Result<(), Error> {
        let (usual, state) = (Self::on(self.platform, &self.home), state_folder(self.platform, &self.home));
        for (name, folder, usual) in
            [("config", &self.config, &usual.config), ("data", &self.data, &usual.data)]
        {
            let link = state.join(name);
            if folder != usual && fs::read_link(&link).ok().as_ref() != Some(folder) {
                create_private_folder(&state)?;
                create_private_folder(folder)?;
                let _ = fs::remove_file(&link);
                symlink(folder, &link).map_err(|error| Error::writing(&link, &error))?;
            }
        }
        Ok(())
    }

    /// With its links resolved.
    #[must_use]
    pub fn home(&self) -> &Path {
        &self.home
    }

    #[must_use]
    pub fn config(&self) -> &Path {
        &self.config
    }

    #[must_use]
    pub fn data(&self) -> &Path {
        &self.data
    }

    /// Holds the socket and the tickets. It may outlive a boot, and may not exist yet.
    #[must_use]
    pub fn runtime(&self) -> &Path {
        &self.runtime
    }

    /// Makes the runtime folder if need be, and checks that only this user can enter it.
    pub fn create_runtime(&self) -> Result<&Path, Error> {
        let path = self.runtime.as_path();
        let found = match fs::symlink_metadata(path) {
            Ok(found) => found,
            Err(_) => {
                create_private_folder(path)?;
                fs::symlink_metadata(path).map_err(|error| Error::reading(path, &error))?
            }
        };
        if !found.is_dir() || found.uid() != rustix::process::geteuid().as_raw() {
            let cause = "it is not a folder that belongs to this user".to_owned();
            return Err(Error::Write { path: path.to_owned(), cause });
        }
        if found.mode() & 0o077 != 0 {
            fs::set_permissions(path, fs::Permissions::from_mode(0o700))
                .map_err(|error| Error::writing(path, &error))?;
        }
        Ok(path)
    }

    #[must_use]
    pub fn socket(&self) -> PathBuf {
        self.runtime.join(SOCKET)
    }

    /// What a linked desktop has sent. No variable moves it: a command that SSH starts often has other variables than
    /// the person's shell.
    #[must_use]
    pub fn desktop(&self) -> PathBuf {
        state_folder(self.platform, &self.home).join("desktop")
    }

    /// The app's warnings.
    #[must_use]
    pub fn log(&self) -> PathBuf {
        state_folder(self.platform, &self.home).join("sayso.log")
    }

    #[must_use]
    pub fn settings(&self) -> PathBuf {
        self.config.join(SETTINGS)
    }

    /// What the guards protect, with links resolved: Sayso's folders, the file that
    /// `settings.json` links to, and its programs. Not all of them need exist.
    #[must_use]
    pub fn own(&self) -> Vec<PathBuf> {
        let usual = Self::on(self.platform, &self.home);
        let mut places =
            vec![state_folder(self.platform, &self.home), self.config.clone(), self.data.clone()];
        places.extend([usual.config, usual.data]);
        if !self.runtime.starts_with(state_folder(self.platform, &self.home)) {
            places.push(self.runtime.clone());
        }
        if self.settings().is_symlink() {
            places.push(self.settings());
        }
        places.sort();
        places.dedup();
        let mut own: Vec<PathBuf> = places.iter().map(|place| resolve(place)).collect();
        if let Ok(program) = sayso_wire::program_beside("sayso") {
            own.extend(
                ["sayso", sayso_wire::relay::PROGRAM, "sayso-app"].map(|name| program.with_file_name(name)),
            );
        }
        own
    }
}

fn holds_settings(config: &Path) -> bool {
    fs::metadata(config.join(SETTINGS)).is_ok_and(|found| found.len() > 0)
}

fn holds_data(data: &Path) -> bool {
    let has_files = |name| fs::read_dir(data.join(name)).is_ok_and(|mut files| files.next().is_some());
    has_files(ENV_FOLDER) || has_files(REVIEWS_FOLDER) || data.join(KEY_MARKER).exists()
}

fn state_folder(platform: Platform, home: &Path) -> PathBuf {
    place::state_folder(platform.is_mac(), home)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_keeps_all_in_one_folder_and_its_socket_has_a_path_that_fits() {
        let paths = Paths::on(Platform::MacOs, Path::new("/Users/me"));
        let folder = Path::new("/Users/me/Library/Application Support/sayso");
        assert_eq!([paths.config(), paths.data(), paths.runtime()], [folder, folder, &folder.join("run")]);
        for length in 1..100 {
            let paths = Paths::on(Platform::MacOs, &Path::new("/Users").join("m".repeat(length)));
            assert!(paths.socket().as_os_str().len() < 104);
            assert!(paths.own().iter().any(|own| paths.socket().starts_with(own)));
        }
    }
}

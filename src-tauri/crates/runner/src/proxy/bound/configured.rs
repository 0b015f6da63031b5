//! Finds the files of certificates that git's and npm's own settings name. The proxy does not trust them, since a
//! command can change some. It only keeps them in the list that the command gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use sayso_policy::below_home;
use sayso_policy::permit::git::Settings;
use sayso_store::read_bytes;

const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// Each file, after the variable that overrules its setting.
pub(super) fn files(
    home: &Path,
    roots: &[PathBuf],
    variables: &BTreeMap<OsString, OsString>,
) -> Vec<(&'static str, PathBuf)> {
    let named = |text: &str| below_home(text).map_or_else(|| text.into(), |rest| home.join(rest));
    let in_project = |name: &'static str| roots.iter().map(move |root| root.join(name));
    let read = |file: PathBuf| read_bytes(&file, MAX_SETTINGS_BYTES).ok();
    let mut found = Vec::new();
    let of_git = ["/etc/gitconfig".into(), home.join(".config/git/config"), home.join(".gitconfig")];
    for text in of_git.into_iter().chain(in_project(".git/config")).filter_map(read) {
        let settings = Settings::parse(&text).unwrap_or_default();
        found.extend(settings.values("http*.sslcainfo").map(|file| ("GIT_SSL_CAINFO", named(file))));
    }
    // npm's global settings are in the folder that Node is installed in.
    let mut folders = variables.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths);
    let node = folders.find_map(|folder| folder.join("node").canonicalize().ok());
    let global = node.and_then(|node| Some(node.ancestors().nth(2)?.join("etc/npmrc")));
    let of_npm = ["/etc/npmrc".into(), "/opt/homebrew/etc/npmrc".into(), home.join(".npmrc")];
    for text in of_npm.into_iter().chain(global).chain(in_project(".npmrc")).filter_map(read) {
        let text = String::from_utf8_lossy(&text);
        let files =
            text.lines().filter_map(|line| line.split_once('=')).filter(|(key, _)| key.trim() == "cafile");
        found.extend(
            files.map(|(_, file)| ("npm_config_cafile", named(file.trim().trim_matches(['"', '\''])))),
        );
    }
    found
}

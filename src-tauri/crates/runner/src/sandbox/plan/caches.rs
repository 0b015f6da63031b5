//! The package caches that a confined command may fill. Their tools' `bin` folders and settings are
//! not among them.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sayso_policy::Disk;

use super::{Folders, Surroundings};

#[derive(Clone, Copy)]
enum Base {
    Home,
    Cargo,
    Go,
    Pnpm,
    /// The platform's folder for caches.
    Caches,
    /// The same, for a tool whose folder has this other name on macOS.
    CachesOr(&'static str),
}

use Base::{Caches, CachesOr, Cargo, Go, Home, Pnpm};

/// Each with the programs that a missing one is made for. A place is mounted only if it exists.
const CACHES: &[(Base, &str, &[&str])] = &[
    (Cargo, "registry", &["cargo"]),
    (Cargo, "git", &["cargo"]),
    (Cargo, ".package-cache", &[]),
    (Cargo, ".package-cache-mutate", &[]),
    (Home, ".npm", &["npm", "npx"]),
    (Home, ".yarn/berry", &["yarn"]),
    (Home, ".bun/install/cache", &["bun", "bunx"]),
    (Pnpm, "store", &["pnpm"]),
    (Caches, "pnpm", &["pnpm"]),
    (CachesOr("Yarn"), "yarn", &["yarn"]),
    (Caches, "node-gyp", &[]),
    (Home, ".cache/node/corepack", &["corepack", "pnpm", "yarn"]),
    (Home, ".cache/prisma", &["prisma"]),
    (Caches, "ms-playwright", &["playwright"]),
    (Caches, "Cypress", &["cypress"]),
    (Home, ".cache/puppeteer", &["puppeteer"]),
    (Home, ".cache/pre-commit", &["pre-commit"]),
    (Caches, "black", &["black"]),
    (Caches, "staticcheck", &["staticcheck"]),
    (Caches, "rubocop_cache", &["rubocop"]),
    (Caches, "deno", &["deno"]),
    (Caches, "pip", &["pip", "pip3"]),
    (Home, ".cache/uv", &["uv", "uvx"]),
    (Caches, "pypoetry", &["poetry"]),
    (Go, "pkg/mod", &["go"]),
    (Go, "pkg/sumdb", &["go"]),
    (Caches, "go-build", &["go"]),
    (Caches, "golangci-lint", &["golangci-lint"]),
    (Home, ".m2/repository", &["mvn", "mvnw"]),
    (Home, ".gradle/caches", &["gradle", "gradlew"]),
    (Home, ".gradle/daemon", &["gradle", "gradlew"]),
    (Home, ".gradle/native", &["gradle", "gradlew"]),
    (Home, ".gradle/.tmp", &["gradle", "gradlew"]),
    (Home, ".gradle/wrapper", &["gradlew"]),
    (Home, ".gradle/workers", &["gradle", "gradlew"]),
    (Home, ".gradle/notifications", &["gradle", "gradlew"]),
    (Home, ".m2/wrapper", &["mvnw"]),
    (Home, ".nuget/packages", &["dotnet"]),
    (Home, ".bundle/cache", &["bundle"]),
    (Caches, "composer", &["composer"]),
    (Caches, "org.swift.swiftpm", &["swift"]),
    (Home, ".cache/zig", &["zig"]),
    (Caches, "ccache", &[]),
    (CachesOr("Mozilla.sccache"), "sccache", &[]),
];

fn pnpm_home(folders: &Folders) -> PathBuf {
    let data = if folders.is_seatbelt { "Library" } else { ".local/share" };
    folders.named("PNPM_HOME").unwrap_or_else(|| folders.named_or("XDG_DATA_HOME", data).join("pnpm"))
}

/// The variables that keep package managers on their usual caches, though no hard link leads from one into the project.
///
/// pnpm would make a second store in the project, and then each of the two refuses the other's `node_modules`.
pub(super) fn variables(around: &Surroundings, disk: &dyn Disk) -> Vec<(&'static str, OsString)> {
    let folders = &around.folders;
    let is_set = |ending: &str| {
        folders.variables.keys().any(|name| name.to_string_lossy().to_uppercase().ends_with(ending))
    };
    let mut variables = Vec::new();
    if !folders.is_seatbelt && !is_set("UV_LINK_MODE") {
        variables.push(("UV_LINK_MODE", "copy".into()));
    }
    let in_project = || {
        around.cwd.ancestors().take_while(|folder| around.roots.iter().any(|root| folder.starts_with(root)))
    };
    // Ruff keeps its cache beside its settings, and stops if it cannot.
    let has_settings = |folder: &Path| {
        ["ruff.toml", ".ruff.toml", "pyproject.toml"].iter().any(|name| folder.join(name).exists())
    };
    if let Some(top) = in_project()
        .last()
        .filter(|top| top.ancestors().skip(1).any(has_settings) && !is_set("RUFF_CACHE_DIR"))
    {
        variables.push(("RUFF_CACHE_DIR", top.join(".ruff_cache").into()));
    }
    if !around.line.contains("pnpm") && !in_project().any(|folder| folder.join("pnpm-lock.yaml").exists()) {
        return variables;
    }
    let own = folders
        .named_or("XDG_CONFIG_HOME", if folders.is_seatbelt { "Library/Preferences" } else { ".config" });
    let mut settings = in_project()
        .flat_map(|folder| [".npmrc", "pnpm-workspace.yaml"].map(|name| folder.join(name)))
        .chain([folders.home.join(".npmrc"), own.join("pnpm/rc"), own.join("pnpm/config.yaml")]);
    let names_a_store = |file: PathBuf| {
        disk.text(&file).is_some_and(|text| text.contains("store-dir") || text.contains("storeDir"))
    };
    let store = pnpm_home(folders).join("store");
    let device =
        |path: &Path| path.ancestors().find_map(|above| above.metadata().ok()).map(|found| found.dev());
    if !is_set("_STORE_DIR") && !settings.any(names_a_store) && device(&store) == device(around.cwd) {
        // Version 11 gave the variable another name.
        variables.extend(
            ["npm_config_store_dir", "pnpm_config_store_dir"].map(|name| (name, store.clone().into())),
        );
    }
    variables
}

pub(in crate::sandbox) fn all(folders: &Folders) -> impl Iterator<Item = (PathBuf, &'static [&'static str])> {
    let home = folders.home;
    let (cargo, go) = (folders.named_or("CARGO_HOME", ".cargo"), folders.named_or("GOPATH", "go"));
    let caches = if folders.is_seatbelt {
        home.join("Library/Caches")
    } else {
        folders.named_or("XDG_CACHE_HOME", ".cache")
    };
    let pnpm = pnpm_home(folders);
    let is_mac = folders.is_seatbelt;
    CACHES.iter().map(move |&(base, name, programs)| {
        let name = match base {
            CachesOr(other) if is_mac => other,
            _ => name,
        };
        let base = match base {
            Home => home,
            Cargo => &cargo,
            Go => &go,
            Pnpm => &pnpm,
            Caches | CachesOr(_) => &caches,
        };
        (base.join(name), programs)
    })
}

/// Those that exist, after making any that the line may need. One that `builds` may start any program that is installed.
pub(super) fn for_line(around: &Surroundings, builds: bool) -> Vec<PathBuf> {
    let words: HashSet<&str> =
        around.line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).collect();
    let search_path = around.folders.variables.get(OsStr::new("PATH")).filter(|_| builds);
    let folders: Vec<PathBuf> = search_path.into_iter().flat_map(std::env::split_paths).collect();
    let may_run = |program: &&str| {
        words.contains(program) || folders.iter().any(|folder| folder.join(program).exists())
    };
    let ready = |(cache, programs): &(PathBuf, &[&str])| {
        cache.exists() || (programs.iter().any(may_run) && std::fs::create_dir_all(cache).is_ok())
    };
    all(&around.folders).filter(ready).map(|(cache, _)| cache).collect()
}

/// `npx` runs what it finds in this folder unchecked, also outside the sandbox.
pub(super) fn installed_by_npx(home: &Path) -> Option<PathBuf> {
    let installed = home.join(".npm").canonicalize().ok()?.join("_npx");
    let _ = std::fs::create_dir(&installed);
    (!installed.is_symlink() && installed.is_dir()).then_some(installed)
}

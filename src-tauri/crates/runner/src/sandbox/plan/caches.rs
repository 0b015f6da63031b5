//! The package caches that a confined command may fill. Their tools' `bin` folders and settings are
//! not among them.

use std::path::{Path, PathBuf};

use super::{Draft, Folders};
use crate::sandbox::confinement::Access;

#[derive(Clone, Copy)]
enum Base {
    Home,
    Cargo,
    Go,
    /// The platform's folder for caches.
    Caches,
}

use Base::{Caches, Cargo, Go, Home};

/// Each with the programs that a missing one is made for. A place is mounted only if it exists.
const CACHES: &[(Base, &str, &[&str])] = &[
    (Cargo, "registry", &["cargo"]),
    (Cargo, "git", &["cargo"]),
    (Cargo, ".package-cache", &[]),
    (Home, ".npm", &["npm", "npx"]),
    (Home, ".yarn/berry", &["yarn"]),
    (Home, ".bun/install/cache", &["bun", "bunx"]),
    (
        Home,
        if cfg!(target_os = "macos") { "Library/pnpm/store" } else { ".local/share/pnpm/store" },
        &["pnpm"],
    ),
    (Caches, "pnpm", &["pnpm"]),
    (Caches, if cfg!(target_os = "macos") { "Yarn" } else { "yarn" }, &["yarn"]),
    (Caches, "node-gyp", &[]),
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
    (Home, ".nuget/packages", &["dotnet"]),
    (Home, ".bundle/cache", &["bundle"]),
    (Caches, "composer", &["composer"]),
    (Caches, "org.swift.swiftpm", &["swift"]),
    (Caches, "zig", &["zig"]),
    (Caches, "ccache", &[]),
    (Caches, "sccache", &[]),
];

pub(in crate::sandbox) fn all(folders: &Folders) -> impl Iterator<Item = (PathBuf, &'static [&'static str])> {
    let home = folders.home;
    let (cargo, go) = (folders.named_or("CARGO_HOME", ".cargo"), folders.named_or("GOPATH", "go"));
    let caches = if cfg!(target_os = "macos") {
        home.join("Library/Caches")
    } else {
        folders.named_or("XDG_CACHE_HOME", ".cache")
    };
    CACHES.iter().map(move |&(base, name, programs)| {
        let base = match base {
            Home => home,
            Cargo => &cargo,
            Go => &go,
            Caches => &caches,
        };
        (base.join(name), programs)
    })
}

/// Those that exist, after making any that the line's programs are about to need.
pub(super) fn for_line(folders: &Folders, line: &str) -> Vec<PathBuf> {
    let words = || line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let ready = |(cache, programs): &(PathBuf, &[&str])| {
        cache.exists()
            || (words().any(|word| programs.contains(&word)) && std::fs::create_dir_all(cache).is_ok())
    };
    all(folders).filter(ready).map(|(cache, _)| cache).collect()
}

/// `npx` runs what it finds in `_npx` unchecked, also outside the sandbox.
pub(super) fn cover_programs(draft: &mut Draft, home: &Path) {
    let Ok(npm) = home.join(".npm").canonicalize() else { return };
    let installed = npm.join("_npx");
    let _ = std::fs::create_dir(&installed);
    if let Some(real) = draft.follow(&installed).filter(|real| real.starts_with(&npm)) {
        draft.access.insert(real, Access::Scratch);
    }
}

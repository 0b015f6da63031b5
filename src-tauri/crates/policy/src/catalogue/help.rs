//! Which programs answer `--help` and `--version` without running anything of the project's.
//!
//! Many tools first load the project's settings, plugins or own copy of the tool, as `mocha`, `composer` and
//! `bazel` do, so a program that is not known to be harmless here is taken to be a build.

use super::{Class, Invocation};
use crate::words::is_among;

/// Beside these, each program that reads or edits. An entry's `loads` names the files that make an exception.
const ONLY_PRINT: &str = "git gh glab hg svn jj bash zsh ksh sh dash fish pwsh python pypy node deno bun ruby perl php lua luajit \
    Rscript R julia elixir java javac kotlinc go cargo rustc rustup dotnet swift swiftc xcodebuild xcrun zig dart \
    gcc g++ clang clang++ clang-format clang-tidy make cmake ctest ninja meson just mvn gradle gdb lldb valgrind strace perf \
    npm npx pnpm yarn tsc esbuild eslint prettier pip pipx uv uvx poetry conda ruff black mypy pre-commit gem bundle \
    mise asdf pyenv rbenv nodenv fnm nvm volta direnv nix shellcheck shfmt hadolint actionlint golangci-lint buf \
    docker kubectl helm kustomize kind k3d minikube colima terraform pulumi packer aws gcloud az gsutil rclone \
    psql dropdb dropuser pg_restore sqlite3 duckdb mysql mariadb mysqldump redis-cli mongosh \
    curl wget ssh scp rsync nc dig ping socat nmap openssl gpg ssh-keygen age sops \
    tar jar zip unzip 7z patch install dd truncate chown chgrp mount kill pkill ip systemctl crontab sudo flock parallel hyperfine \
    tmux screen vi vim nvim nano emacs code apt dpkg rpm dnf pacman apk brew ldconfig \
    sayso claude codex gemini copilot opencode cursor-agent";

impl Invocation {
    /// The class of a call that only asks for its program's help or version.
    pub(super) fn class_of_help(&self) -> Class {
        let only_prints = self
            .path
            .first()
            .is_some_and(|program| program.entry().does.is_mild() || is_among(ONLY_PRINT, program.key));
        if only_prints { Class::Read } else { Class::Build }
    }
}

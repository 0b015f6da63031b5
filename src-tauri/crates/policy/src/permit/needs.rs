//! The commands that cannot work in the sandbox, and those that it is no reason to allow.
//!
//! Each list holds command patterns, which match as widely as a Deny does.

use std::path::Path;

use super::{git, installs};
use crate::act::{Act, Effect, Run};
use crate::catalogue::{self, Class};
use crate::path::Resolver;
use crate::pattern::{CommandPattern, Fit};
use crate::{Rule, RuleKind, Verdict, words};

/// What a command needs that the sandbox hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Login,
    /// The login for one of the project's own remotes, to fetch or pull.
    Remote,
    Service,
    System,
    Desktop,
    SigningKey,
}

const LOGIN: &str = "gh, glab, hub, tea, ssh, scp, sftp, ssh-add, ssh-copy-id, mosh, rsync *:*, ansible, ansible-playbook, gpg, \
    aws, sam, cdk, gcloud, gsutil, bq, az, doctl, hcloud, oci, rclone, kubectl, oc, k9s, argocd, flux, pulumi, vault, sops, op, doppler, \
    helm install, helm upgrade, helm uninstall, helm rollback, helm list, helm status, helm get, helm history, helm push, \
    terraform plan, terraform apply, terraform destroy, terraform import, terraform refresh, terraform state, terraform output, \
    tofu plan, tofu apply, tofu destroy, tofu import, tofu refresh, tofu state, tofu output, terragrunt, \
    fly, flyctl, vercel, netlify, heroku, railway, stripe, firebase deploy, wrangler deploy, wrangler publish, wrangler secret, \
    wrangler tail, wrangler * --remote, serverless deploy, eas, npm publish, npm unpublish, npm deprecate, npm dist-tag, npm login, \
    npm whoami, pnpm publish, yarn publish, yarn npm publish, bun publish, cargo publish, cargo yank, cargo owner, twine upload, \
    uv publish, poetry publish, gem push, mvn deploy, git push, git subtree push, git lfs push, git send-email, \
    git svn dcommit, jj git push, hg push, svn commit, gh-pages, kamal, cap * deploy, skopeo copy, skopeo delete";
const SERVICE: &str =
    "docker, podman, nerdctl, colima, kind, minikube, k3d, act, vagrant, supabase, tmux, screen";
const SYSTEM: &str = "sudo, doas, su, systemctl, launchctl, service, journalctl, crontab, at, mount, ping, traceroute, \
    sendmail, mail, mailx, \
    brew install, brew uninstall, brew upgrade, brew update, brew services, brew bundle, brew tap, brew link, nix, nix-shell, nix-build, \
    npm install -g, npm uninstall -g, npm link, pnpm add -g, yarn global, bun add -g, cargo install, cargo uninstall, go install, \
    rustup install, rustup update, rustup default, rustup * add, rustup toolchain install, pipx install, pip install --user, \
    uv tool install, uv python install, gem install, mise install, mise use, asdf install, pyenv install, rbenv install, \
    npm config set, npm config delete, pnpm config set, pnpm config delete, yarn config set, pip config set, go env -w, go env -u, \
    corepack enable, apt install, apt update, apt-get install, apt-get update, dnf install, apk add, \
    git config --global, git config --system, git lfs install, git maintenance, pre-commit install, lefthook install";
const DESKTOP: &str = "open, xdg-open, osascript, code, pbcopy, pbpaste, xclip, xsel, wl-copy, wl-paste, notify-send, \
    screencapture, xcrun simctl, xcodebuild, adb";
/// These need a login only for some remotes, and a key only in a repository that signs its commits.
const FETCHES: &str = "git fetch, git pull, git clone, git ls-remote, git remote show, git remote update, git remote prune, \
    git submodule update, git submodule add, git lfs pull, git lfs fetch";
const COMMITS: &str = "git commit, git merge, git rebase, git cherry-pick, git revert, git am, git pull";
const SIGNS: &str = "git commit -S, git tag -s";
/// These work inside, though a pattern above takes them.
const LOCAL: &str =
    "git config --global --get, git config --global -l, git config --system -l, gh help, docker help";

const NEVER_IN_A_VENV: &str = "git gh glab docker podman kubectl helm ssh scp rsync sudo";

const SKIPS_CHECKS: &str = "git commit -n, git merge --no-verify, git am --no-verify";
/// These change what is at the host that they name.
const SENDS: &str = "curl -X post, curl -X put, curl -X patch, curl -X delete, curl -d, curl --data-raw, curl --data-binary, \
    curl --data-urlencode, curl --json, curl -F, curl --form-string, curl -T, wget --post-data, wget --post-file, wget --method, \
    wget --body-data, wget --body-file, http *=*, https *=*, xh *=*, grpcurl -d, websocat, nc, telnet, ftp, lftp, mosquitto_pub";
/// These take a method as a word of its own, in any letter case.
const HTTP_CLIENTS: &str = "http https xh";
const SENDING_METHODS: &str = "post put patch delete";
/// This sends nothing, though a pattern above takes it.
const PROBES: &str = "nc -z";
/// These change a database that the project's settings name, which may be anywhere and which Undo does not keep.
const MIGRATES: &str = "prisma migrate deploy, prisma migrate resolve, prisma db push, prisma db execute, prisma db seed, \
    drizzle-kit push, drizzle-kit migrate, knex migrate:latest, knex migrate:up, knex seed:run, sequelize db:migrate, \
    typeorm migration:run, typeorm schema:sync, mikro-orm migration:up, alembic upgrade, flask db upgrade, flyway migrate, \
    liquibase update, goose up, migrate up, dbmate up, dbmate migrate, sqlx migrate run, cargo sqlx migrate run, \
    diesel migration run, sqitch deploy, hasura migrate apply, dotnet ef database update";

/// The name in a tool rule that is about a program and no tool.
pub(crate) const LEAVE_SANDBOX: &str = "leave_sandbox";

/// The rule that lets `run`'s program leave the sandbox whenever a rule or a preset allows its call.
pub(crate) fn leave_rule(run: &Run) -> Rule {
    let args = [("program".to_owned(), run.shape.key.clone().into())].into_iter().collect();
    Rule { args, ..Rule::new(Verdict::Allow, RuleKind::Tool, LEAVE_SANDBOX) }
}

fn is_among(patterns: &str, run: &Run, home: &Path) -> bool {
    let own = |pattern: &&str| {
        let program = pattern.split(' ').next().unwrap_or_default();
        run.shape.line.starts_with(program) || run.shape.key.starts_with(program)
    };
    let fits = |pattern: &str| {
        CommandPattern::new(pattern, false).is_ok_and(|pattern| pattern.stops(run, home) == Fit::Yes)
    };
    patterns.split(',').map(str::trim).filter(own).any(fits)
}

pub(crate) fn need(run: &Run, paths: &Resolver) -> Option<Need> {
    let is = |patterns| is_among(patterns, run, paths.facts.home);
    let words = || run.shape.line.split('\0').skip(1);
    let only_tells = words().any(|word| word == "--help") || words().eq(["--version"]);
    let lists =
        [(Need::Login, LOGIN), (Need::Service, SERVICE), (Need::System, SYSTEM), (Need::Desktop, DESKTOP)];
    let settings = || {
        let moves = run.shape.call.flag_values().filter(|(role, _)| *role == catalogue::Role::Dir);
        let folder = run
            .shape
            .folder
            .clone()
            .map(|start| moves.fold(start, |folder, (_, next)| folder.join(&next.text)));
        git::Settings::in_folder(folder.map(|folder| crate::normalise(&folder)).as_deref(), paths)
    };
    let has_stand_in = || !paths.facts.bindings.is_empty() && git::uses_bound_secret(run, &settings(), paths);
    let found = match lists.into_iter().find(|(_, patterns)| is(patterns)) {
        Some(_) if is("git push") && has_stand_in() && !is("git push --signed") => return None,
        Some((need, _)) => need,
        None if is(FETCHES) && git::fetch_needs_login(run, &settings(), paths) && !has_stand_in() => {
            if is("git fetch, git pull") && git::uses_own_remote(run, &settings(), paths) {
                Need::Remote
            } else {
                Need::Login
            }
        }
        None if is(SIGNS)
            || (is(COMMITS)
                && settings().is_on("commit.gpgsign")
                && !run.shape.call.has("--no-gpg-sign")) =>
        {
            Need::SigningKey
        }
        None if is("git tag")
            && run.standing.class() != Class::Read
            && !is("git tag -d, git tag --no-sign")
            && settings().is_on("tag.gpgsign") =>
        {
            Need::SigningKey
        }
        None if !only_tells && installs::goes_outside(run, paths) => return Some(Need::System),
        None => return None,
    };
    // The project's own `./open` or `./code` is another program.
    let is_namesake = run.program.as_ref().is_some_and(|program| program.contains('/'))
        && catalogue::program(&run.shape.key).is_none();
    (!only_tells && !is_namesake && !is(LOCAL) && run.program.is_some()).then_some(found)
}

/// Whether it only reads Sayso's own files. The sandbox hides those, so it runs outside, and that needs no prompt.
pub(crate) fn reads_sayso(run: &Run) -> bool {
    run.program.as_deref() == Some("sayso")
        && run.standing.class() == Class::Read
        && !run.standing.has_doubts()
        && !run.in_runner
        && run.start.as_ref().is_some_and(|exit| exit.variables.is_empty() && !exit.has_more)
}

/// Whether `earlier` sets variables that the line does not name, and that `run` may go by. A command that leaves by
/// itself gets none of those, so it could come from another toolchain or act on another cluster.
pub(crate) fn loads_variables_for(earlier: &Act, run: &Run) -> bool {
    let Effect::Command(earlier) = &earlier.effect else {
        return matches!(&earlier.effect, Effect::Unreadable { text, .. } if text.starts_with("eval "));
    };
    let mut words = earlier.words.iter().map(|word| word.trim_matches(['"', '\'']));
    match words.next() {
        Some("source" | ".") if words.next().is_some_and(|file| file.ends_with("bin/activate")) => {
            !words::is_among(NEVER_IN_A_VENV, &run.shape.key)
        }
        Some("source" | ".") => true,
        Some("export") => words.any(|word| word.starts_with(['$', '`'])),
        Some("nvm" | "fnm" | "sdk" | "conda" | "mamba" | "micromamba") => {
            words.next().is_some_and(|verb| ["use", "activate"].contains(&verb))
        }
        _ => false,
    }
}

/// Whether it does something that no sandbox would make harmless. `is_local` is true if it names only this machine.
pub(crate) fn changes_the_world(run: &Run, home: &Path, is_local: bool) -> bool {
    let is_method = |word: &str| words::is_among(SENDING_METHODS, &word.to_lowercase());
    let names_method =
        words::is_among(HTTP_CLIENTS, &run.shape.key) && run.shape.line.split('\0').any(is_method);
    run.standing.is_outward()
        || is_among(SKIPS_CHECKS, run, home)
        || is_among("git push", run, home)
        || is_among(MIGRATES, run, home)
        || (!is_local && (names_method || is_among(SENDS, run, home)) && !is_among(PROBES, run, home))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_is_one() {
        let lists = [
            LOGIN,
            SERVICE,
            SYSTEM,
            DESKTOP,
            FETCHES,
            COMMITS,
            SIGNS,
            LOCAL,
            SKIPS_CHECKS,
            SENDS,
            PROBES,
            MIGRATES,
        ];
        for pattern in lists.into_iter().flat_map(|list| list.split(',')) {
            assert!(CommandPattern::new(pattern, false).is_ok(), "{pattern}");
        }
    }
}

//! What git would print from a real repository's index and commits.

use std::fs;

use sayso_gate::Checker;
use sayso_policy::Verdict;
use serde_json::json;

use crate::support::*;

const SECRET: &str = "API_KEY=made-up-7c41d09be2f6a8\n";

fn git(home: &Home, line: &str) {
    home.git(&home.project, &line.split(' ').collect::<Vec<_>>());
}

fn commit(home: &Home, file: &str, content: &str) {
    home.write(file, content);
    git(home, "add -A");
    git(home, "commit --quiet -m next");
}

fn check(home: &Home, asking: &str, allowed: &str) {
    let lines = || asking.split(", ").chain(allowed.split(", "));
    let asks = |line: &&str| Checker::new(home.paths.clone()).check(&home.bash(line)).verdict == Verdict::Ask;
    assert_eq!(lines().filter(asks).collect::<Vec<_>>().join(", "), asking);
}

#[test]
fn a_staged_credential_file_is_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, "src/a.rs", "a");
    home.write(".env", SECRET);
    git(&home, "add .env");
    check(
        &home,
        "git diff --cached, git diff HEAD, git status -v, git status -v src, git diff --staged --stat -p",
        "git diff, git diff --cached --stat, git diff --cached src, git diff --cached -- '*.rs', git show, git log -p",
    );
}

#[test]
fn a_credential_file_that_was_committed_and_deleted_is_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, "tests/fixtures/.env", SECRET);
    git(&home, "branch start");
    commit(&home, "deploy/prod.env", SECRET);
    fs::remove_file(home.project.join("deploy/prod.env")).unwrap();
    commit(&home, "src/a.rs", "a");
    commit(&home, "src/a.rs", "b");
    git(&home, "gc --quiet");
    check(
        &home,
        "git log -p, git log -p -2, git log -p -1 -S KEY, git log -p start.., git log -p --all start, git show HEAD^, \
         git show @~2, git diff HEAD~2, git diff HEAD~2 HEAD, git diff start..HEAD~2, git log -p -- '*.env', \
         git show HEAD^^!, git show :/a, git log -p HEAD...start, git log -p --reflog start, git reflog -c, \
         git show -2, git show -1 -S KEY, git show HEAD ^start, git diff-tree -p start HEAD~2, git log -p HEAD~1.. --boundary, git show --no-commit-id HEAD^, \
         git diff HEAD~2:deploy HEAD:src, git show start-1-gabcdef1, git diff $(git rev-parse HEAD~2), git grep KEY HEAD~2, \
         git grep -- KEY HEAD~2, git grep -- KEY HEAD~2 -- ., git grep -l KEY HEAD~2 | xargs git show, \
         git ls-files | xargs -I{} git show HEAD~2:{}, git ls-files | xargs -I{} git blame HEAD~2 -- {}, \
         git log -p -- ':!deploy/prod.env/', git diff --submodule=diff",
        "git log, git log -p -1, git log -p -n 1, git log -p start, git log -p HEAD~1.., git log -p src, git show, \
         git show --stat HEAD^, git show -1, git show HEAD^ -- src, git diff start, git diff start HEAD, git diff start...HEAD src, \
         git grep KEY start, git grep -- KEY src, git grep -- KEY HEAD~2 -- src, git blame src/a.rs, git grep KEY HEAD~2 -- src, git show HEAD:src/a.rs, git diff $(git rev-parse HEAD~2) -- src",
    );
}

#[test]
fn a_committed_credential_file_does_not_stop_other_diffs() {
    let home = Home::new(json!({}));
    commit(&home, ".env", SECRET);
    commit(&home, "src/a.rs", "a");
    // The hash is that of `SECRET`.
    let asking = "git show HEAD~1, git cat-file -p bb76c8fdb8, git show -s bb76c8fdb8, git cat-file -p $(git rev-parse HEAD), \
        git log -p --follow -- src/a.rs, git log -L1:src/a.rs";
    check(
        &home,
        asking,
        "git cat-file -p HEAD~1, git log -p -- src/a.rs, git show, git diff --cached, git diff HEAD~1, git status -v",
    );
}

#[test]
fn a_stash_that_changed_a_credential_file_is_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, ".env", SECRET);
    commit(&home, "src/a.rs", "a");
    home.write(".env", "A=1\n");
    git(&home, "stash -q");
    check(
        &home,
        "git stash show -p, git stash list -p, git stash show --no-color, git stash list -c",
        "git stash show, git stash show --stat -w, git stash list, git stash list --oneline",
    );
    home.write("src/a.rs", "b");
    git(&home, "stash -q");
    check(&home, "git stash show -p stash@{1}", "git stash show -p");
}

#[test]
fn the_untracked_files_of_a_stash_are_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, "src/a.rs", "a");
    home.write("src/.env.local", SECRET);
    git(&home, "stash -qu");
    check(
        &home,
        "git show -m stash, git show --diff-merges=on stash",
        "git show stash, git show -m stash -- docs",
    );
}

#[test]
fn an_amended_commit_is_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, "src/a.rs", "a");
    commit(&home, ".env", SECRET);
    git(&home, "rm -q .env");
    git(&home, "commit -q --amend --allow-empty -m next");
    check(&home, "git reflog -p, git log -g -p, git show HEAD@{1}", "git log -p, git reflog");
}

#[test]
fn a_key_under_an_ordinary_name_is_not_printed_unasked() {
    let home = Home::new(json!({}));
    commit(&home, "bot.json", "{}");
    home.write("bot.json", format!("{{\"token\": \"ghp_{}\"}}", "aB3dE5gH7".repeat(4)));
    check(&home, "git diff, git grep token", "git diff --cached, git show");
    git(&home, "add -A");
    check(&home, "git diff --cached", "git show");
    git(&home, "commit -qm next");
    check(&home, "git show, git log -p", "git diff, git show HEAD~1");
}

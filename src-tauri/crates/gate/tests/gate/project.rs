use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use sayso_gate::Project;
use sayso_policy::Request;
use serde_json::json;

use crate::support::*;

fn roots(home: &Home, added: &[PathBuf], folder: &Path) -> Vec<PathBuf> {
    Project::find(&home.paths, added, folder).roots().to_vec()
}

fn with_worktree() -> (Home, PathBuf) {
    let home = Home::new(json!({}));
    home.git(&home.project, &["commit", "--quiet", "--allow-empty", "-m", "start"]);
    home.git(&home.project, &["worktree", "add", "--quiet", "../fix"]);
    let fix = home.paths.home().join("fix");
    (home, fix)
}

#[test]
fn a_work_tree_is_found_from_below_through_links_and_from_its_worktrees() {
    let (home, fix) = with_worktree();
    home.write("src/deep/a.txt", "");
    symlink(home.project.join("src"), home.paths.home().join("link")).unwrap();
    for folder in ["shop", "shop/src/deep", "shop/not/there", "link/deep", "fix", "fix/../shop"] {
        let found = roots(&home, &[], &home.paths.home().join(folder));
        assert_eq!(found, [home.project.clone(), fix.clone()], "{folder}");
    }
}

#[test]
fn relative_worktree_pointers_count() {
    let (home, fix) = with_worktree();
    fs::write(fix.join(".git"), "gitdir: ../shop/.git/worktrees/fix\r\n").unwrap();
    home.write(".git/worktrees/fix/gitdir", "../../../../fix/.git\n");
    assert_eq!(roots(&home, &[], &fix), [home.project.clone(), fix]);
}

#[test]
fn a_pointer_that_is_not_returned_joins_nothing() {
    let (home, fix) = with_worktree();
    let (vault, other) = (home.add_project("vault"), home.paths.home().join("other"));
    home.write(".git/worktrees/vault/gitdir", format!("{}/.git\n", vault.display()));
    assert_eq!(roots(&home, &[], &home.project), [home.project.clone(), fix.clone()]);

    fs::create_dir(&other).unwrap();
    fs::copy(fix.join(".git"), other.join(".git")).unwrap();
    assert_eq!(roots(&home, &[], &other), [other]);
}

#[test]
fn the_worktrees_of_a_bare_repository_are_one_project() {
    let (home, _) = with_worktree();
    let at = |name: &str| home.paths.home().join(name);
    home.git(home.paths.home(), &["clone", "--quiet", "--bare", "shop", "bare.git"]);
    home.git(&at("bare.git"), &["worktree", "add", "--quiet", "../one"]);
    home.git(&at("bare.git"), &["worktree", "add", "--quiet", "../two"]);
    assert_eq!(roots(&home, &[], &at("two")), [at("bare.git"), at("one"), at("two")]);
}

#[test]
fn outside_git_it_is_the_nearest_added_folder_or_the_folder_itself() {
    let home = Home::new(json!({}));
    let at = |name: &str| home.paths.home().join(name);
    fs::create_dir_all(at("notes/.git")).unwrap();
    let added = [PathBuf::from("~/notes"), at("notes/2027"), at("shop/src")];
    assert_eq!(roots(&home, &added, &at("notes/2027/jan")), [at("notes/2027")]);
    assert_eq!(roots(&home, &added, &at("notes/old")), [at("notes")]);
    assert_eq!(roots(&home, &added, &at("shop/src")), [at("shop")]);
    assert_eq!(roots(&home, &[], &at("notes/old")), [at("notes/old")]);
}

#[test]
fn the_home_folder_is_a_project_only_when_it_was_added() {
    let home = Home::new(json!({}));
    let folder = home.paths.home().to_owned();
    home.git(&folder, &["init", "--quiet"]);
    for start in [&folder, folder.parent().unwrap(), Path::new("/"), Path::new("relative")] {
        assert_eq!(roots(&home, &[], start), [] as [PathBuf; 0], "{start:?}");
    }
    assert_eq!(roots(&home, &[], &folder.join("Downloads")), [folder.join("Downloads")]);
    assert_eq!(roots(&home, std::slice::from_ref(&folder), &folder), [folder]);
}

#[test]
fn a_pinned_project_holds_wherever_the_agent_goes() {
    let home = Home::new(json!({ "rules": [rule("allow", "frob")] }));
    let moved = Request::bash("frob", home.add_project("vault"));
    let pinned = Request { project: Some(home.project.clone()), ..moved.clone() };
    assert_eq!(approved(home.ask(&moved)).project, Some(moved.cwd));
    let read = Request { tool: "read_file".into(), command: None, path: Some("a".into()), ..pinned };
    refused(home.ask(&read));
    let read = Request { path: Some("../shop/a".into()), ..read };
    assert_eq!(approved(home.ask(&read)).project, Some(home.project.clone()));
}

#[test]
fn a_worktree_without_team_rules_obeys_the_main_one() {
    let (home, fix) = with_worktree();
    home.set(json!({ "confirm_commands": false }));
    approved(home.ask(&Request::bash("frob", &fix)));
    home.write(".sayso/rules.json", json!({ "version": 1, "rules": [rule("deny", "frob")] }).to_string());
    assert_refused(home.ask(&Request::bash("frob", &fix)), "frob");
}

//! Repositories of every kind, made by the real git.
#![cfg(test)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use sayso_policy::{Fate, Named, Stake, UndoSettings};
use sayso_store::{Paths, children};
use sayso_undo::{Later, Step, Undo};

struct Project {
    home: tempfile::TempDir,
    top: PathBuf,
    settings: UndoSettings,
}

const COMMIT: &str = "git add -A; git commit -qm work";

impl Project {
    fn new(script: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let top = home.path().canonicalize().unwrap().join("shop");
        fs::create_dir(&top).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.test\n[protocol \"file\"]\nallow = always\n";
        fs::write(home.path().join(".gitconfig"), config).unwrap();
        let project = Self { home, top, settings: UndoSettings::default() };
        project.shell(&script.replace("COMMIT", COMMIT));
        project
    }

    fn shell(&self, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.top).env_clear().env("HOME", self.home.path());
        let output = bash.env("PATH", std::env::var_os("PATH").unwrap()).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn undo(&self) -> Undo {
        Undo::new(&Paths::under(self.home.path()), &self.settings)
    }

    fn begin(&self, stake: &Stake) -> u64 {
        self.undo().keep(std::slice::from_ref(&self.top), stake).unwrap().id
    }

    fn anything(&self) -> Stake {
        Stake { trees: vec![self.top.clone()], ..Stake::default() }
    }

    fn deleting(&self, name: &str) -> Stake {
        Stake {
            named: vec![Named { path: self.top.join(name), fate: Fate::Deleted, deep: true }],
            ..Stake::default()
        }
    }

    fn call(&self, stake: &Stake, script: &str) -> u64 {
        let id = self.begin(stake);
        self.shell(&script.replace("COMMIT", COMMIT));
        self.undo().finish(id).unwrap();
        id
    }

    /// Every path but git's own, with its mode and content.
    fn tree(&self) -> Vec<(PathBuf, u32, Vec<u8>)> {
        let (mut found, mut waiting) = (Vec::new(), children(&self.top));
        while let Some(path) = waiting.pop() {
            let mode = path.symlink_metadata().unwrap().mode();
            let link = fs::read_link(&path).map(|target| target.into_os_string().into_encoded_bytes());
            if !path.ends_with(".git") {
                waiting.extend(if link.is_err() { children(&path) } else { Vec::new() });
                found.push((path.clone(), mode, link.or_else(|_| fs::read(&path)).unwrap_or_default()));
            }
        }
        found
    }

    fn round_trip(&self, stake: &Stake, script: &str) {
        let before = self.tree();
        let id = self.call(stake, script);
        assert_ne!(self.tree(), before);
        self.undo().restore(id, Later::Leave).unwrap();
        assert_eq!(self.tree(), before, "{script}");
    }

    fn store(&self) -> PathBuf {
        Paths::under(self.home.path()).data().join("undo/v1")
    }

    fn contents(&self) -> Vec<String> {
        let mut all: Vec<_> = children(&self.store().join("contents"))
            .iter()
            .map(|file| fs::read_to_string(file).unwrap())
            .collect();
        all.sort();
        all
    }

    fn changed(&self, id: u64) -> Vec<(String, Step)> {
        let files = self.undo().report(id).map(|report| report.files).unwrap_or_default().into_iter();
        files
            .map(|file| (file.path.strip_prefix(&self.top).unwrap().display().to_string(), file.step))
            .collect()
    }
}

const FILES: &str = "mkdir -p src/deep docs; echo a > src/a; printf 'b\\nc\\n' > src/deep/b.txt; echo c > docs/c; echo d > src.d";
const WORK: &str = "echo more >> src/a; echo new > src/new";

#[test]
fn every_kind_of_repository_comes_back_to_the_byte() {
    let setups = [
        "FILES",
        "git init -q; FILES",
        "git init -q; FILES; COMMIT; git gc -q; git pack-refs --all",
        "git init -q; FILES; COMMIT; git checkout -q --detach",
        "git init -q --object-format=sha256; FILES; COMMIT",
        "git init -q; FILES; COMMIT; git update-index --split-index --index-version 4",
        "git init -q; FILES; COMMIT; git update-index --assume-unchanged src/a; git update-index --skip-worktree docs/c",
        "git init -q; FILES; COMMIT; git rm -q --cached docs/c; git rm -q src.d; echo n > n; git add -N n",
        "umask 002; git init -q; FILES; COMMIT; chmod 700 docs; chmod 444 src.d",
        "git init -q; FILES; COMMIT; git config core.autocrlf true; rm -r src docs; git checkout -q .",
        "git init -q; git config filter.x.clean 'cut -c1'; echo 'c filter=x' > .gitattributes; FILES; echo long > docs/c; COMMIT",
        "cd ..; git init -q main; cd main; FILES; COMMIT; git worktree add -q ../shop",
        "cd ..; git init -q main; cd main; FILES; COMMIT; git clone -q --shared . ../shop",
        "git init -q ../lib; (cd ../lib; FILES; COMMIT); git init -q; FILES; git submodule -q add ../lib src/lib; COMMIT; echo x > src/lib/x",
        "git init -q; git config filter.x.clean 'tr a-z A-Z'; echo '*.txt filter=x' > .gitattributes; FILES; COMMIT",
        "git init -q; FILES; COMMIT; rm .git/objects/$(git rev-parse HEAD:docs/c | sed 's|..|&/|')",
        "git init -q; FILES; COMMIT; head -c 70 .git/index > cut; mv cut .git/index",
        "git init -q --ref-format=reftable || git init -q; FILES; COMMIT",
        "git init -q; git config core.fileMode false; git config core.symlinks false; FILES; ln -s src l; COMMIT; chmod +x docs/c; rm l; git checkout -q l",
        "cd ..; git init -q main; cd main; FILES; COMMIT; git config uploadpack.allowFilter true; git clone -q --depth 1 --filter=blob:none file://$PWD ../shop",
        "git init -q; FILES; COMMIT; git sparse-checkout set --sparse-index src",
        "git init -q; FILES; COMMIT; git switch -qc b; echo 1 > docs/c; COMMIT; git switch -q -; echo 2 > docs/c; COMMIT; git merge b || true",
    ];
    for setup in setups {
        // Git trusts the time of a file only if its index is newer.
        let refresh =
            "touch -d 2020-01-01 src/deep/* docs/* 2>/dev/null || true; git status > /dev/null 2>&1 || true";
        let project = Project::new(&setup.replace("FILES", FILES));
        project.shell(&format!("{refresh}; {WORK}"));
        println!("{setup}");
        for _ in 0..2 {
            project.round_trip(&project.anything(), "rm -rf ./*");
            project.shell(refresh);
        }
        project.round_trip(&project.deleting("src"), "rm -r src");
        project.round_trip(&project.anything(), "echo other > src/a");
    }
}

#[test]
fn only_what_git_could_not_give_back_is_stored_and_only_once() {
    let project = Project::new(&format!(
        "git init -q; {FILES}; printf 'dist\\n*.db\\n' > .gitignore; COMMIT; {WORK}; cp src/new twin; echo rows > a.db
         touch docs/c; mkdir dist node_modules build cache; echo x | tee dist/x node_modules/x cache/CACHEDIR.TAG; echo own > build/x"
    ));
    for _ in 0..3 {
        project.call(&project.anything(), "touch twin");
    }
    assert_eq!(project.contents(), ["a\nmore\n", "new\n", "own\n", "rows\n"]);
    assert_eq!(project.undo().list(None).count(), 0);
}

#[test]
fn a_commit_changes_no_file_and_a_reset_does() {
    let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {WORK}; rm docs/c"));
    assert_eq!(project.changed(project.call(&project.anything(), "COMMIT")), []);
    let id = project.call(&project.anything(), "git reset -q --hard HEAD~");
    assert_eq!(project.changed(id), [("src/a".into(), Step::Restore), ("src/new".into(), Step::Restore)]);
    assert_eq!(project.undo().report(id).unwrap().made, [project.top.join("docs/c")]);
}

#[test]
fn a_repository_that_is_deleted_with_its_folder_is_not_relied_on() {
    let project = Project::new(&format!("git init -q inner; cd inner; {FILES}; COMMIT"));
    project.round_trip(&project.deleting("inner"), "rm -rf inner");
}

#[test]
fn it_never_writes_through_a_link_or_deletes_what_is_in_the_way() {
    let project = Project::new(&format!("{FILES}; mkdir ../outside; echo theirs > ../outside/c"));
    let id = project.call(
        &project.anything(),
        "rm -r docs src.d; ln -s ../outside docs; mkdir src.d; ln -sf ../../outside/c src/a",
    );
    project.undo().restore(id, Later::Replace).unwrap();
    assert_eq!(
        project.shell("ls ../outside; cat ../outside/c src/a; readlink docs; test -d src.d"),
        "c\ntheirs\na\n../outside\n"
    );
    assert!(project.changed(id).contains(&("docs/c".into(), Step::InTheWay(project.top.join("docs")))));
    project.shell("rm docs");
    project.undo().restore(id, Later::Replace).unwrap();
    assert_eq!(project.shell("cat docs/c"), "c\n");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file systems take only UTF-8 names")]
fn a_name_need_not_be_text() {
    let project = Project::new("git init -q; echo a > $'caf\\xe9\\n'; COMMIT; echo b > $'\\xff'");
    project.round_trip(&project.anything(), "rm ./*");
}

#[test]
fn a_damaged_content_is_never_put_in_the_project() {
    let project = Project::new("echo first > a");
    let id = project.call(&project.anything(), "echo later > a");
    children(&project.store().join("contents")).iter().for_each(|file| fs::write(file, "wrong\n").unwrap());
    let steps: Vec<_> =
        project.undo().restore(id, Later::Leave).unwrap().files.into_iter().map(|file| file.step).collect();
    assert_eq!((steps, project.shell("cat a")), (vec![Step::Gone], "later\n".to_owned()));
}

#[test]
fn an_edit_beside_a_long_call_is_not_taken_for_its_doing() {
    let project = Project::new(FILES);
    let long = project.begin(&project.anything());
    let edit = project.call(&project.deleting("src/a"), "echo edited > src/a");
    project.shell("rm docs/c");
    project.undo().finish(long).unwrap();
    assert_eq!(
        (project.changed(long), project.changed(edit)),
        (vec![("docs/c".into(), Step::Restore)], vec![("src/a".into(), Step::Restore)])
    );
}

#[test]
fn the_oldest_calls_make_room_and_the_cap_always_holds() {
    let mut project = Project::new("echo 0 > data");
    project.settings.max_mb = 1;
    let mut last = 0;
    for round in 1..60 {
        last = project.call(&project.anything(), &format!("yes {round} | head -c {} > data", round * 3000));
        let taken: u64 = project
            .shell(&format!("du -sk '{}' | cut -f1", project.store().display()))
            .trim()
            .parse()
            .unwrap();
        assert!(taken * 1024 <= 1_000_000, "{taken} KiB");
    }
    let kept: Vec<u64> = project.undo().list(None).map(|call| call.id).collect();
    assert!(kept.len() > 1 && kept.iter().rev().copied().eq(last + 1 - kept.len() as u64..=last), "{kept:?}");
    project.undo().restore(last, Later::Leave).unwrap();
    assert_eq!(project.shell("head -n 1 data"), "58\n");
}

#[test]
fn a_call_past_the_age_limit_goes_with_its_contents() {
    let mut project = Project::new("echo first > a");
    project.call(&project.deleting("a"), "rm a");
    assert!(project.undo().tidy().unwrap() > 0);
    project.settings.days = 0;
    assert_eq!(
        (project.undo().list(None).count(), project.undo().tidy().unwrap(), project.contents()),
        (0, 0, Vec::new())
    );
}

/// Makes git trust the files' times, and lets the file system's clock move on.
const SETTLE: &str = "git ls-files -z | xargs -0 touch -d 2020-01-01; git status > /dev/null; sleep 0.05";

#[test]
fn a_file_that_git_comes_to_hold_otherwise_is_copied() {
    for rewrite in ["echo '* text' > .git/info/attributes; git add --renormalize .", "git mv in out"] {
        let project = Project::new(&format!(
            "git init -q; mkdir in .git/info -p; echo 'c text' > .gitattributes; printf 'a\\r\\n' | tee a > in/c; COMMIT; {SETTLE}"
        ));
        project.call(&project.anything(), "true");
        project.shell(&format!("{rewrite}; {COMMIT}; git status"));
        project.round_trip(&project.anything(), "rm -r ./*");
    }
}

#[test]
fn a_change_that_git_does_not_show_is_listed() {
    let project = Project::new(&format!(
        "git init -q; {FILES}; COMMIT; {SETTLE}; git update-index --skip-worktree src.d"
    ));
    project.round_trip(&project.anything(), "rm src.d");
    project.round_trip(&project.anything(), "chmod 600 src/a src/deep/b.txt docs/c; git status");
}

#[test]
fn two_names_of_one_file_both_come_back_as_one_file() {
    let project = Project::new("mkdir in; echo first > a; ln a in/b");
    let named = vec![Named { path: project.top.join("a"), fate: Fate::Overwritten, deep: false }];
    for stake in [project.anything(), Stake { named, ..Stake::default() }] {
        project.round_trip(&stake, "echo later > a; sleep 0.05");
        project.shell("test a -ef in/b");
    }
}

#[test]
fn an_uncommitted_edit_to_a_tracked_credential_file_is_kept() {
    let project = Project::new(&format!(
        "git init -q; echo db.password=q8Zr2LmX0vTb7KcW > application.properties; COMMIT; {SETTLE}
         echo port=1 >> application.properties"
    ));
    project.round_trip(&project.anything(), "git checkout -q .");
    let named = Named { path: project.top.join("application.properties"), fate: Fate::Changed, deep: false };
    project.round_trip(&Stake { named: vec![named], ..Stake::default() }, "echo x >> application.properties");
}

#[test]
fn what_a_sparse_checkout_takes_away_comes_back() {
    for kind in ["--no-sparse-index src", "--sparse-index src", "--no-cone /src/a", "other"] {
        let project = Project::new(&format!(
            "git init -q; {FILES}; mkdir docs/in; echo e > docs/in/e; COMMIT; {SETTLE}"
        ));
        project.round_trip(&project.anything(), &format!("git sparse-checkout set {kind}"));
    }
}

#[test]
fn a_repository_that_the_call_starts_does_not_hide_the_one_around_it() {
    let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {SETTLE}"));
    project.round_trip(&project.anything(), "cd src; rm a; git init -q; COMMIT");
}

#[test]
fn a_call_that_removes_the_commit_says_so() {
    let prune = "git reflog expire --expire=now --all; git gc -q --prune=now";
    for script in [&format!("git reset -q --hard HEAD~; {prune}"), "rm -rf .git src/new; echo x > src/a"] {
        let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {WORK}; COMMIT; {SETTLE}"));
        let id = project.call(&project.anything(), script);
        let unkept = project.changed(id).into_iter().filter(|(_, step)| matches!(step, Step::NotKept(_)));
        assert_eq!(unkept.map(|(name, _)| name).collect::<Vec<_>>(), [".git", "src/a"]);
        assert_eq!(project.undo().report(id).unwrap().made_count, 0);
    }
}

#[test]
fn a_commit_cannot_have_a_file_put_outside_the_work_tree() {
    for name in ["..", ".git"] {
        let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {SETTLE}"));
        // The index remembers the new tree as its own, so the two are never compared.
        let ids = project.shell(&format!(
            "inner=$(printf '100644 blob %s\\tplanted\\n' $(git rev-parse HEAD:src/a) | git mktree)
             tree=$( (git ls-tree HEAD; printf '040000 tree %s\\t{name}\\n' $inner) | git mktree)
             git rev-parse 'HEAD^{{tree}}' $tree; git update-ref HEAD $(git commit-tree -p HEAD -m x $tree)"
        ));
        let ids: Vec<_> =
            ids.lines().map(|id| gix_hash::ObjectId::from_hex(id.as_bytes()).unwrap()).collect();
        let mut index = fs::read(project.top.join(".git/index")).unwrap();
        let at = index.windows(20).position(|bytes| bytes == ids[0].as_bytes()).unwrap();
        index[at..at + 20].copy_from_slice(ids[1].as_bytes());
        fs::write(project.top.join(".git/index"), index).unwrap();
        let id = project.call(&project.anything(), "rm src.d; git update-ref HEAD HEAD~");
        project.undo().restore(id, Later::Replace).unwrap();
        assert!(!project.top.join(name).join("planted").exists());
    }
}

#[test]
fn a_repository_that_never_ends_is_done_without() {
    let endless = "tree=$(git rev-parse HEAD:docs)
        for _ in $(seq 40); do tree=$(printf '040000 tree %s\\t%s\\n' $tree a $tree b | git mktree); done
        git update-ref HEAD $(git commit-tree -m x $tree)";
    for damage in [endless, "rm .git/HEAD; mkfifo .git/HEAD"] {
        let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {damage}"));
        project.round_trip(&project.deleting("src"), "rm -r src");
    }
}

#[test]
fn what_an_undo_replaces_is_not_trusted_to_a_damaged_content() {
    let project = Project::new("echo first > a");
    let id = project.call(&project.anything(), "echo later > a");
    project.shell(&format!(
        "echo wrong > \"$(grep -rl later '{}')\"",
        project.store().join("contents").display()
    ));
    let own = project.undo().restore(id, Later::Leave).unwrap().id.unwrap();
    project.undo().restore(own, Later::Leave).unwrap();
    assert_eq!(project.shell("cat a"), "later\n");
}

#[test]
fn an_edit_beside_a_long_call_does_not_hide_what_it_did_to_the_same_file() {
    let project = Project::new(FILES);
    let long = project.begin(&project.anything());
    project.shell("echo ruined > src/a");
    let edit = project.call(&project.deleting("src/a"), "echo edited > src/a");
    project.undo().finish(long).unwrap();
    for id in [edit, long] {
        project.undo().restore(id, Later::Leave).unwrap();
    }
    assert_eq!(project.shell("cat src/a"), "a\n");
}

#[test]
fn a_tracked_folder_gets_its_mode_back() {
    let project = Project::new(&format!("git init -q; {FILES}; COMMIT; {SETTLE}"));
    for script in ["chmod 700 docs", "chmod -R 777 ./*"] {
        project.round_trip(&project.anything(), script);
    }
}

#[test]
fn a_repository_that_is_moved_still_gives_its_files_back() {
    let project = Project::new(&format!("git init -q inner; cd inner; {FILES}; COMMIT; {SETTLE}"));
    project.undo().restore(project.call(&project.anything(), "mv inner moved"), Later::Leave).unwrap();
    project.shell("diff -r -x .git inner moved");
}

#[test]
fn a_credential_is_not_kept_under_another_name() {
    for script in ["cp .env copy", "mv .env copy"] {
        let project = Project::new("echo API_TOKEN=q8Zr2LmX0vTb7KcW4nYs9HdF3jGp6AeU > .env");
        project.call(&project.anything(), script);
        project.call(&project.anything(), "true");
        assert_eq!(project.contents(), [""; 0], "{script}");
    }
    let project = Project::new("echo API_TOKEN=q8Zr2LmX0vTb7KcW4nYs9HdF3jGp6AeU > .env");
    let named =
        [".env", "copy"].map(|name| Named { path: project.top.join(name), fate: Fate::Changed, deep: false });
    project.call(&Stake { named: named.into(), ..Stake::default() }, "mv .env copy");
    assert_eq!(project.contents(), [""; 0]);
}

/// Starts as a write-ahead log does.
const LOG: &str = r"printf '\x37\x7f\x06\x82%s'";

#[test]
fn a_database_and_its_log_come_back_together_or_not_at_all() {
    // Before the call, the call, and what the person does after it.
    let stories = [
        ("LOG 1 > db-wal", "echo 2 > db; LOG 2 > db-wal", "LOG 3 > db-wal"),
        ("LOG 1 > db-wal", "echo 2 > db; LOG 2 > db-wal", "echo 3 > db"),
        ("LOG 1 > db-wal", "echo 2 > db", "LOG 3 > db-wal"),
        ("LOG 1 > db-wal", "echo 2 > db; rm db-wal", "echo 3 > db"),
        ("true", "echo 2 > db", "LOG 3 > db-wal"),
        ("true", "echo 2 > db", r"printf '\xd9\xd5\x05\xf9' > db-journal"),
    ];
    for (setup, script, later) in stories {
        for is_named in [false, true] {
            let project = Project::new(&format!("echo 1 > db; {setup}").replace("LOG", LOG));
            let state = || project.shell("cat db*");
            let (first, stake) =
                (state(), if is_named { project.deleting("db") } else { project.anything() });
            let id = project.call(&stake, &script.replace("LOG", LOG));
            project.shell(&later.replace("LOG", LOG));
            let last = state();
            assert!(project.changed(id).iter().all(|(_, step)| *step != Step::Restore), "{script}; {later}");
            project.undo().restore(id, Later::Leave).unwrap();
            assert_eq!(state(), last, "{script}; {later}");
            let own = project.undo().restore(id, Later::Replace).unwrap().id.unwrap();
            assert_eq!(state(), first, "{script}; {later}");
            project.undo().restore(own, Later::Leave).unwrap();
            assert_eq!(state(), last, "{script}; {later}");
        }
    }
}

#[test]
fn a_database_stays_if_its_log_cannot_come_back_or_the_other_way_round() {
    for (lost, other) in [("db", "db-wal"), ("db-wal", "db")] {
        for is_damaged in [false, true] {
            let size = if is_damaged { 1000 } else { 1_000_001 };
            let mut project = Project::new(&format!("echo 1 > {other}; yes lost | head -c {size} > {lost}"));
            project.settings.max_file_mb = 1;
            let id = project.call(&project.anything(), "echo 2 | tee db > db-wal");
            if is_damaged {
                project.shell(&format!("sed -i s/lost/LOST/ '{}'/contents/*", project.store().display()));
            }
            let files = project.undo().restore(id, Later::Replace).unwrap().files;
            assert!(files.iter().any(|file| file.step == Step::Tied(project.top.join(lost))), "{files:?}");
            assert_eq!(project.shell("ls -A; cat db db-wal"), "db\ndb-wal\n2\n2\n");
        }
    }
}

#[test]
fn a_file_that_is_only_named_like_a_log_is_not_emptied() {
    let project = Project::new("echo 1 > travel");
    let id = project.call(&project.anything(), "echo 2 | tee travel travel-wal > travel-journal");
    project.undo().restore(id, Later::Replace).unwrap();
    assert_eq!(project.shell("cat travel travel-journal travel-wal"), "1\n2\n2\n");
}

#[test]
fn what_a_sparse_checkout_lacks_is_not_listed() {
    for kind in ["--no-sparse-index src", "--sparse-index src", "--no-cone /src"] {
        for extra in ["true", "mkdir docs; echo mine > docs/mine"] {
            let project = Project::new(&format!(
                "git init -q; {FILES}; echo e > docs/e; COMMIT; echo 2 | tee docs/c docs/new > src/a; rm docs/e; COMMIT
                 git sparse-checkout set {kind}; {extra}"
            ));
            let id = project.call(&project.anything(), "git checkout -q HEAD~");
            assert_eq!(project.changed(id), [("src/a".into(), Step::Restore)], "{kind}, {extra}");
            assert_eq!(project.undo().report(id).unwrap().made_count, 0);
            let id = project.call(&project.anything(), "mkdir -p docs; echo made > docs/c");
            assert_eq!(project.changed(id), [], "{kind}, {extra}");
        }
    }
}

#[test]
fn a_build_among_a_persons_files_does_not_hide_them() {
    let project = Project::new(
        "git init -q; mkdir api native; echo a > api/app.py; COMMIT
         touch api/pyvenv.cfg native/CMakeCache.txt native/CMakeLists.txt; echo new | tee api/new.py > native/new.c",
    );
    project.round_trip(&project.anything(), "rm api/new.py native/new.c");
}

#[test]
fn a_worktree_that_a_call_removes_comes_back() {
    for (tree, named) in [(".trees/fix", ".trees"), ("../fix", "../fix")] {
        let project = Project::new(&format!(
            "git init -q; {FILES}; COMMIT; git worktree add -q {tree}; cd {tree}; {WORK}; cp -r . ~/copy"
        ));
        let real = |name| project.top.join(name).canonicalize().unwrap();
        let named = vec![Named { path: real(named), fate: Fate::Deleted, deep: true }];
        let kept =
            project.undo().keep(&[project.top.clone(), real(tree)], &Stake { named, ..Stake::default() });
        let id = kept.unwrap().id;
        project.shell(&format!("git worktree remove -f {tree}"));
        project.undo().finish(id).unwrap();
        project.undo().restore(id, Later::Leave).unwrap();
        project.shell(&format!("diff -r -x .git ~/copy {tree}"));
    }
}

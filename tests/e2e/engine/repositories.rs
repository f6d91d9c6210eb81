//! Repositories, ids and agents that make git awkward.

use serde_json::json;

use super::fixture::Project;
use crate::support::{Output, assert_contains, task};

fn two_at_once(p: &Project, meta: serde_json::Value) {
    p.agent("[ab]:implement:1) meet a b; work; finish ;;");
    p.tasks(meta, &[task("a", json!({})), task("b", json!({}))]);
}

#[test]
fn odd_ids_and_a_dirty_checkout() {
    let p = Project::new();
    p.write("README.md", "stashed\n");
    p.git(&["stash", "-q"]);
    p.write("README.md", "edited\n");
    p.write("staged", "");
    p.git(&["add", "staged"]);
    let ids = ["größe 1", "Größe 1", "任务"];
    p.tasks(
        json!({"land_mode": "merge"}),
        &[
            task(ids[0], json!({})),
            task(ids[1], json!({"deps": [ids[0]]})),
            task(ids[2], json!({})),
        ],
    );
    let state = || p.git(&["status", "--porcelain"]) + &p.git(&["stash", "list"]);
    let before = state();
    p.run(&[], 0);
    assert_eq!(state(), before);
    for id in ids {
        assert_eq!(p.read(format!("{id}.txt")).trim(), id);
        assert_contains(&p.git(&["log", "--format=%(trailers)"]), &format!("Task: {id}\n"));
    }
}

#[test]
fn a_subfolder_of_a_linked_worktree_with_the_environment_of_a_hook() {
    let p = Project::new();
    two_at_once(&p, json!({"land_mode": "merge"}));
    p.commit();
    let linked = p.top.join("länkad");
    p.git(&["worktree", "add", "-q", "-b", "side", linked.to_str().unwrap()]);
    let index = std::fs::read(p.root.join(".git/index")).unwrap();
    let mut run = p.run_command(&[]);
    run.current_dir(linked.join("plans"))
        .env("GIT_DIR", p.root.join(".git"))
        .env("GIT_INDEX_FILE", p.root.join(".git/index"));
    Output::of(&mut run).exits(0);
    assert!(linked.join("a.txt").exists() && !p.root.join("a.txt").exists());
    assert!(std::fs::read(p.root.join(".git/index")).unwrap() == index);
}

#[test]
fn a_shallow_clone() {
    let p = Project::new();
    two_at_once(&p, json!({"land_mode": "merge"}));
    p.commit();
    let clone = p.top.join("shallow");
    p.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", p.root.display()),
        clone.to_str().unwrap(),
    ]);
    Output::of(p.run_command(&[]).current_dir(&clone)).exits(0);
    assert!(clone.join("a.txt").exists() && clone.join("b.txt").exists());
}

#[test]
fn a_sparse_checkout_is_worked_on_and_checked_whole() {
    let p = Project::new();
    p.write("lib/old", "");
    p.commit();
    p.git(&["sparse-checkout", "set", "--sparse-index", "plans", ".harness"]);
    p.agent("a:implement:1) cp lib/old lib/new; finish ;;");
    p.tasks(json!({"land_mode": "merge"}), &[task("a", json!({"verify": "cmp lib/old lib/new"}))]);
    p.run(&[], 0);
    assert_eq!(p.git(&["diff", "--name-only", "trunk~", "trunk"]), "lib/new");
    assert!(!p.root.join("lib").exists());
}

#[test]
fn refs_in_a_reftable_and_objects_named_by_sha_256() {
    let p = Project::new();
    std::fs::remove_dir_all(p.root.join(".git")).unwrap();
    let init = ["init", "-q", "-b", "trunk", "--object-format=sha256"];
    // Reftables came with git 2.45.
    if Output::of(p.command("git").args(init).arg("--ref-format=reftable")).code != Some(0) {
        p.git(&init);
    }
    two_at_once(&p, json!({"land_mode": "merge"}));
    p.commit();
    p.run(&[], 0);
    assert_eq!(p.read("a.txt") + &p.read("b.txt"), "a\nb\n");
}

#[test]
fn a_submodule_is_there_and_protected() {
    let (p, library) = (Project::new(), Project::new());
    p.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "lib",
    ]);
    p.commit();
    p.agent(
        "b:implement:1) work; echo changed > lib/README.md; finish ;;
         c:implement:1) work; git -C lib commit -q --allow-empty -m Moved; finish ;;",
    );
    let uses_it = json!({"verify": "test -f a.txt -a -f lib/README.md"});
    p.tasks(json!({}), &[task("a", uses_it), task("b", json!({})), task("c", json!({}))]);
    p.run(&[], 1);
    let touched = "quarantined protected-path-touched";
    assert_eq!(["a", "b", "c"].map(|id| p.outcome(id)), ["done", touched, touched]);
    p.run(&["--retry", "b", "--retry", "c"], 0);
    assert_eq!(p.changed(), ["a.txt", "b.txt", "c.txt"]);
}

#[test]
fn commits_and_merges_are_signed_and_a_failure_to_sign_stops_the_run() {
    let p = Project::new();
    two_at_once(&p, json!({}));
    let signer = p.write_executable(p.top.join("sign"), "#!/bin/sh\nexit 1\n");
    p.git(&["config", "commit.gpgSign", "true"]);
    p.git(&["config", "gpg.program", signer.to_str().unwrap()]);
    p.run(&[], 1);
    assert_eq!(p.status()["failureClass"], "environment");
    let signing = "#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n\
                   printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nx\\n-----END PGP SIGNATURE-----\\n'\n";
    p.write_executable(&signer, signing);
    p.run(&[], 0);
    let commits = p.git(&["rev-list", "trunk..harness/p"]);
    assert_eq!((commits.lines().count(), p.calls("a").len()), (3, 2));
    commits
        .lines()
        .for_each(|commit| assert_contains(&p.git(&["cat-file", "commit", commit]), "gpgsig"));
}

#[test]
fn a_hook_cannot_add_what_set_up_left() {
    let p = Project::new();
    p.write_executable(".git/hooks/pre-commit", "#!/bin/sh\ngit add -A\n");
    p.tasks(
        json!({"setup": ["mkdir -p node_modules/x && touch node_modules/x/y built"]}),
        &[task("a", json!({}))],
    );
    p.run(&[], 0);
    assert_eq!(p.changed(), ["a.txt"]);
}

#[test]
fn whatever_an_agent_does_with_git_becomes_one_commit() {
    let p = Project::new();
    p.agent(
        "a:implement:1) git switch -q -c mine; work; git add -A; git commit -qm one
           git rev-parse HEAD > \"$(git rev-parse --git-dir)/MERGE_HEAD\"
           touch \"$(git rev-parse --git-dir)/index.lock\" loose; finish ;;",
    );
    p.tasks(json!({}), &[task("a", json!({}))]);
    p.run(&[], 0);
    assert_eq!(p.changed(), ["a.txt", "loose"]);
    assert_eq!(p.git(&["rev-parse", "harness/p^@"]), p.git(&["rev-parse", "trunk"]));
    assert_eq!(p.git(&["log", "-1", "--format=%s", "mine"]), "one");
}

#[test]
fn line_ends_that_were_committed_against_the_attributes_are_nobodys_change() {
    let p = Project::new();
    p.write("build.bat", "echo\r\n");
    p.commit();
    p.write(".gitattributes", "*.bat text eol=crlf\n");
    p.git(&["add", ".gitattributes"]);
    p.git(&["commit", "-q", "-m", "Set line ends"]);
    two_at_once(&p, json!({"gates": ["test -f build.bat"], "scope": "strict"}));
    p.run(&[], 0);
    assert_eq!(p.changed(), ["a.txt", "b.txt"]);
}

#[test]
fn settings_that_would_hide_an_edit_or_keep_litter_staged() {
    let p = Project::new();
    p.git(&["config", "core.ignoreStat", "true"]);
    p.agent("a:implement:1) work; echo more >> README.md; finish ;;");
    p.tasks(json!({"setup": ["touch built"]}), &[task("a", json!({}))]);
    p.finish(p.run_command(&[]).env("GIT_LITERAL_PATHSPECS", "1"), 0);
    assert_eq!(p.changed(), ["README.md", "a.txt"]);
}

#[test]
fn a_git_folder_that_is_kept_elsewhere() {
    let p = Project::new();
    p.git(&["init", "-q", "--separate-git-dir", p.top.join("store").to_str().unwrap()]);
    p.tasks(json!({"land_mode": "merge"}), &[task("a", json!({}))]);
    p.run(&[], 0);
    assert_eq!(p.read("a.txt"), "a\n");
}

#[test]
fn a_hook_finds_its_ignored_helper_and_keeps_what_it_adds_to_the_message() {
    let p = Project::new();
    p.write(".hooks/_/.gitignore", "*\n");
    p.write(".hooks/_/helper", "id=I1\n");
    let hook =
        "#!/bin/sh\n. \"$(dirname \"$0\")/_/helper\"\nprintf '\\nChange-Id: %s\\n' $id >> \"$1\"\n";
    p.write_executable(".hooks/commit-msg", hook);
    p.commit();
    p.git(&["config", "core.hooksPath", ".hooks"]);
    p.tasks(json!({}), &[task("a", json!({"title": "Add it"}))]);
    p.run(&[], 0);
    let message = p.git(&["log", "-1", "--format=%B", "harness/p"]);
    assert!(message.starts_with("Add it\n\nChange-Id: I1\nPlan: p\nTask: a\nRun: "), "{message}");
}

#[test]
fn a_repository_that_git_refuses_is_not_called_missing() {
    let p = Project::new();
    p.tasks(json!({}), &[task("a", json!({}))]);
    let refused = p.finish(p.run_command(&[]).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), 3);
    assert_contains(&refused.stdout, "safe.directory");
}

#[test]
fn a_worktree_whose_removal_was_cut_short_is_forgotten_at_the_end() {
    let p = Project::new();
    p.tasks(json!({}), &[task("a", json!({}))]);
    p.run(&[], 0);
    let folder = p.records("task.prepared")[0]["worktree"].as_str().unwrap().to_owned();
    p.git(&["worktree", "add", "-q", "--detach", &folder]);
    std::fs::remove_dir_all(&folder).unwrap();
    p.run(&["--land-mode", "merge"], 0);
    assert_eq!(p.git(&["worktree", "list"]).lines().count(), 1);
}

//! Which commits a sound receipt vouches for.

use serde_json::json;

use super::{REF, SIGNERS, audit, clone, in_clone, landed, sh, signing, two_tasks};
use crate::support::{assert_contains, task};

const MOVED: &str = "the base had moved, so the result itself was not tested";

#[test]
fn the_tip_and_its_merges_squashes_and_rebases_pass_unless_they_add_something() {
    let p = landed();
    in_clone(&p, "git tag tip origin/harness/p; git tag start; add other.txt; git tag moved");
    let said =
        audit(&p, &format!("--commit tip {SIGNERS}"), 0, "signed by mine@example.com (SHA256:");
    assert_contains(&said, "the receipt accounts for 3 commits and 2 tasks");
    assert!(!said.contains("warning"), "{said}");
    audit(&p, "--commit tip", 0, "No signature was checked");
    audit(&p, "--commit tip --base moved", 0, MOVED);
    audit(
        &p,
        "--commit tip --base start",
        0,
        "is a part of the base, and adds only the run's work",
    );
    audit(&p, "--commit tip^", 1, "is not the run's work on top of");
    audit(&p, "--commit moved", 1, "it differs in `a.txt`, `b.txt` and `other.txt`");

    for (relation, script) in [
        ("merge", "git merge -q --no-ff -m Merge tip"),
        ("squash", "git merge -q --squash tip; git commit -qm Squash"),
        ("rebase", "git cherry-pick tip^2 tip^1"),
    ] {
        for base in ["start", "moved"] {
            in_clone(
                &p,
                &format!(
                    "git switch -q --detach {base}; GIT_COMMITTER_NAME=Other; export GIT_COMMITTER_NAME; {script}"
                ),
            );
            let flags = ["--commit HEAD".to_owned(), format!("--commit HEAD --base {base}")];
            for flags in &flags {
                let said = audit(&p, flags, 0, &format!("is a {relation} of that tip"));
                assert_eq!(said.contains(MOVED), base == "moved", "{said}");
            }
            in_clone(&p, "echo slipped > a.txt; git commit -qa --amend --no-edit");
            flags.iter().for_each(|flags| _ = audit(&p, flags, 1, "`a.txt`"));
        }
    }
    // The base was merged into the branch, as a forge's button does it.
    in_clone(&p, "git switch -q --detach tip; git merge -q -m Update moved");
    audit(&p, "--commit HEAD", 0, "a merge of that tip");
    audit(&p, "--commit HEAD --base moved", 0, MOVED);
}

#[test]
fn a_change_cannot_hide_below_between_or_above_the_work() {
    let p = landed();
    in_clone(&p, "git tag tip origin/harness/p; git tag start");
    let squash = "git merge -q --squash tip; git commit -qm Squash";
    let build = |script: &str| in_clone(&p, &format!("git switch -q --detach start; {script}"));
    for script in [
        "git merge -q tip; add slipped",
        "git merge -q tip; add slipped; git commit -q --allow-empty -m Empty",
        "git cherry-pick tip^1; add slipped; git cherry-pick tip^2",
        "git cherry-pick -n tip^1; add slipped; git cherry-pick tip^2",
        &format!("{squash}; add slipped; git merge -q -m Again tip"),
    ] {
        build(script);
        audit(&p, "--commit HEAD", 1, "error: commit");
        audit(&p, "--commit HEAD --base start", 1, "it differs in `slipped`");
    }
    // Only the base can tell this one from a base that moved.
    build(&format!("add slipped; {squash}"));
    audit(&p, "--commit HEAD", 0, MOVED);
    audit(&p, "--commit HEAD --base start", 1, "it differs in `slipped`");
    audit(&p, "--commit HEAD --base HEAD", 1, "adds nothing to");

    build("add a.txt; git merge -q -s ours -m Resolved tip");
    audit(&p, "--commit HEAD", 1, "conflicts with the run's work in `a.txt`");

    // It joins two lines of the base, and has the files of only one.
    build(
        "add one; git tag one; git switch -q --detach start; add two; git tag two; git merge -q -m Both one; git tag both",
    );
    build(&format!("git merge -q one; git merge -q -s ours -m Drop two; {squash}"));
    audit(&p, "--commit HEAD --base both", 1, "at several commits");
    build("git switch -q --orphan lone; git checkout -q tip -- .; git commit -qm Lone");
    audit(&p, "--commit HEAD", 1, "shares no history");
}

#[test]
fn commits_that_the_run_started_from_are_not_vouched_for() {
    let p = signing(&two_tasks()[..1]);
    sh(&p, "add unpushed", 0);
    p.run(&[], 0);
    clone(&p);
    audit(
        &p,
        "--commit origin/harness/p --base trunk",
        1,
        "which the base lacks and no task accounts for",
    );
    in_clone(&p, "git merge -q --squash origin/harness/p; git commit -qm Squash");
    audit(&p, "--commit HEAD", 0, "brings along 1 commit that the run started from");
}

#[test]
fn a_receipt_outlives_the_branch_and_later_landings_but_not_a_change_of_the_plan() {
    let ([a, b], meta) = (two_tasks(), json!({"land_mode": "pr"}));
    let p = signing(std::slice::from_ref(&a));
    p.run(&[], 0);
    let squash = "git merge -q --squash harness/p; git commit -qm Squash";
    sh(&p, &format!("{squash}; git tag first"), 0);
    p.tasks(meta.clone(), &[a.clone(), b.clone()]);
    p.commit();
    p.run(&[], 0);
    let drop_branch = "git push -q origin :harness/p; git -C ../remote.git gc -q --prune=now";
    sh(&p, &format!("{squash}; git push -q --tags origin trunk; {drop_branch}"), 0);
    sh(&p, "git clone -q --no-local ../remote.git ../clone", 0);
    let said = audit(&p, "--commit first", 1, &format!("{REF} is missing"));
    in_clone(&p, said.split('`').nth(1).unwrap());
    audit(&p, "--format human", 2, "its receipt is here, so use `harness audit p --commit HEAD`");
    audit(&p, &format!("--commit first {SIGNERS}"), 0, "b  not in the receipt");
    audit(&p, "--commit trunk", 1, "`--base` says where to count from");
    let flags = "--commit trunk --base trunk^";
    audit(&p, flags, 0, "2 tasks");

    for (meta, tasks, why) in [
        (
            meta.clone(),
            vec![a.clone(), task("b", json!({"desc": "More."}))],
            "task `b` has no receipt for its contract",
        ),
        (json!({"gates": ["true"]}), vec![a.clone(), b], "it was judged under other settings"),
        (meta, vec![a], "task `b` was integrated, but is no longer in the plan"),
    ] {
        p.tasks(meta, &tasks);
        sh(&p, "cp plans/p.jsonl ../clone/plans", 0);
        audit(&p, flags, 1, why);
    }
}

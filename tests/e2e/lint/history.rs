//! What git's history says of a plan that nobody has marked as done.

use crate::support::{Output, Scratch, assert_contains};

const PLAN: &str = "plans/p.md";
const TEXT: &str =
    "## Step 1: Push\n\nChange `push.js` and `pop.js`.\n\n- [ ] Run `npm test | tail`\n";
const FOUND: [&str; 1] = ["acceptance-masked"];

fn planned(text: &str) -> Scratch {
    let scratch = Scratch::repo();
    change_code(&scratch, "first");
    scratch.commit();
    scratch.write(PLAN, text);
    scratch
}

fn change_code(scratch: &Scratch, text: &str) {
    ["src/push.js", "src/pop.js"].iter().for_each(|path| _ = scratch.write(path, text));
}

/// On a day of January 2026.
fn commit_on(scratch: &Scratch, day: u32) {
    let mut git = scratch.command("git");
    git.env("GIT_COMMITTER_DATE", format!("2026-01-{day:02}T12:00:00Z"));
    Output::of(git.args(["commit", "--quiet", "--allow-empty", "--message", "A"])).exits(0);
}

#[track_caller]
fn assert_left_alone(scratch: &Scratch, reason: &str) {
    let output = scratch.harness(&["lint", "--verbose", "--deny-warnings"]).exits(0);
    assert_contains(&output.stderr, reason);
    assert_eq!(scratch.rules(&[PLAN]), FOUND);
    assert_eq!(scratch.rules(&["--include-done"]), FOUND);
}

#[test]
fn a_plan_is_carried_out_once_commits_change_the_files_that_it_names() {
    let scratch = planned(TEXT);
    scratch.commit();
    scratch.write("src/other.js", "");
    scratch.write("src/push.js", "second");
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
    change_code(&scratch, "third");
    assert_eq!(scratch.rules(&[]), FOUND);
    scratch.commit();
    assert_left_alone(&scratch, "commits have changed");

    scratch.git(&["gc", "--quiet"]);
    scratch.write(PLAN, TEXT.replace('\n', "\r\n"));
    assert_left_alone(&scratch, "commits have changed");

    scratch.write(PLAN, format!("{TEXT}\nOne more thing.\n"));
    assert_eq!(scratch.rules(&[]), FOUND);
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn a_plan_is_carried_out_once_a_commit_of_code_is_headed_by_its_id() {
    let text = "---\nwave: 1\n---\n<task>\n<verify>npm test | tail</verify>\n</task>\n";
    for (path, subject, expected) in [
        ("quick/260131-k2x-push/260131-k2x", "feat(quick/k2x): push", &[][..]),
        ("phases/02-push/02-01", "feat(02-01): push", &[]),
        ("phases/02-push/02-01", "feat(01-01): push", &FOUND),
    ] {
        let scratch = planned("Notes\n");
        scratch.write(format!(".planning/{path}-PLAN.md"), text);
        scratch.commit();
        change_code(&scratch, "second");
        scratch.git(&["commit", "--quiet", "--all", "--message", subject]);
        assert_eq!(scratch.rules(&[]), expected, "{subject}");
    }
}

#[test]
fn work_in_the_plans_own_commit_counts_unless_the_plan_tracks_it() {
    let ticked = format!("## Step 0: Prepare\n\n- [x] Look\n\n{TEXT}");
    let unbuilt = format!("{TEXT}\n**Files:**\n- Create: `src/new.js`\n");
    for (text, expected) in [(TEXT, &[][..]), (&ticked, &FOUND), (&unbuilt, &FOUND)] {
        let scratch = planned(text);
        change_code(&scratch, "second");
        scratch.commit();
        assert_eq!(scratch.rules(&[]), expected, "{text}");
    }
}

#[test]
fn a_plan_is_left_behind_by_many_commits_over_a_long_time() {
    for (commits, last_day, is_behind) in [(10, 16, true), (9, 16, false), (10, 15, false)] {
        let scratch = planned(TEXT);
        scratch.git(&["add", "."]);
        commit_on(&scratch, 1);
        (0..commits).for_each(|_| commit_on(&scratch, last_day));
        match is_behind {
            true => assert_left_alone(&scratch, "long gone on"),
            false => assert_eq!(scratch.rules(&[]), FOUND),
        }
    }
}

#[test]
fn a_linked_worktree_has_the_history_and_a_shallow_clone_has_none() {
    let scratch = planned(TEXT);
    change_code(&scratch, "second");
    scratch.commit();
    scratch.git(&["worktree", "add", "--quiet", "../linked"]);
    let source = format!("file://{}", scratch.root.display());
    scratch.git(&["clone", "--quiet", "--depth", "1", &source, "../shallow"]);
    assert_eq!(scratch.rules(&["../linked"]), [""; 0]);
    assert_eq!(scratch.rules(&["../shallow"]), FOUND);
}

#[test]
fn a_damaged_history_hides_nothing() {
    let scratch = planned(TEXT);
    change_code(&scratch, "second");
    scratch.commit();
    let tree = scratch.git(&["rev-parse", "HEAD^{tree}"]);
    let object = scratch.root.join(format!(".git/objects/{}/{}", &tree[..2], tree[2..].trim()));
    std::fs::remove_file(&object).unwrap();
    scratch.write(object, "damaged");
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn files_of_the_same_name_and_manifests_are_not_the_plans_work() {
    let scratch = planned(&TEXT.replace("`pop.js`", "`lib/pop.js` and `package.json`"));
    scratch.commit();
    change_code(&scratch, "second");
    scratch.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn work_that_was_merged_with_the_plan_may_have_come_before_it() {
    let scratch = Scratch::repo();
    scratch.git(&["switch", "--quiet", "--create", "work"]);
    change_code(&scratch, "first");
    scratch.commit();
    scratch.write(PLAN, TEXT);
    scratch.commit();
    scratch.git(&["switch", "--quiet", "-"]);
    scratch.git(&["merge", "--quiet", "--no-ff", "--message", "Merge", "work"]);
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn a_missing_tree_is_not_taken_for_an_empty_one() {
    let scratch = planned(TEXT);
    scratch.commit();
    let tree = scratch.git(&["rev-parse", "HEAD~^{tree}"]);
    let object = format!(".git/objects/{}/{}", &tree[..2], tree[2..].trim());
    std::fs::remove_file(scratch.root.join(object)).unwrap();
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn later_plans_say_nothing_of_one_that_the_newest_commit_only_plans() {
    let scratch = Scratch::repo();
    scratch.write("plans/3-q.md", "## Step 1: Pop\n\n- [x] Pop\n");
    scratch.commit();
    scratch.write("plans/2-p.md", TEXT);
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
    scratch.write("src/other.js", "");
    scratch.commit();
    assert_contains(&scratch.harness(&["lint", "--verbose"]).exits(0).stderr, "later plans");
}

#[test]
fn a_plan_stops_waiting_for_its_files_once_its_subject_is_removed() {
    let changes = "- Modify: `src/push.js`\n- Modify: `src/pop.js`\n";
    let scratch = planned(&format!("{TEXT}\n**Files:**\n- Create: `src/new.js`\n{changes}"));
    change_code(&scratch, "second");
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
    scratch.git(&["rm", "--quiet", "-r", "src"]);
    scratch.commit();
    assert_contains(&scratch.harness(&["lint", "--verbose"]).exits(0).stderr, "looks finished");
}

#[test]
fn a_phase_with_no_summary_is_open_where_earlier_ones_have_theirs() {
    let phase = "---\nwave: 1\n---\n<task>\n<action>Change push.js and pop.js.</action>\n\
        <verify><automated>npm test | tail</automated></verify>\n</task>\n";
    let scratch = Scratch::repo();
    scratch.write(".planning/phases/02-b/02-01-PLAN.md", phase);
    scratch.commit();
    change_code(&scratch, "first");
    scratch.commit();
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(".planning/phases/01-a/01-01-SUMMARY.md", "Done.");
    assert_eq!(scratch.rules(&[]), FOUND);
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
    change_code(&scratch, "the next phase's");
    scratch.commit();
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn a_plan_whose_author_ticks_its_tasks_is_open_while_most_of_them_are() {
    let step = |number, mark| format!("## Step 0.{number}: Part\n\n- [{mark}] Part\n\n");
    let steps = [step(1, "x"), step(2, "x"), step(3, " "), step(4, " ")].concat();
    let scratch = planned(&(steps + TEXT));
    scratch.commit();
    change_code(&scratch, "second");
    scratch.commit();
    assert_eq!(scratch.rules(&[]), FOUND);
}

#[test]
fn a_long_backlog_is_open_although_most_of_its_tasks_are_done() {
    let step = |number| {
        let mark = if number <= 40 { "x" } else { " " };
        format!("## Step 0.{number}: Part\n\n- [{mark}] Part\n\n")
    };
    for (steps, expected) in [(50, &[][..]), (70, &FOUND)] {
        let scratch = planned(&((1..=steps).map(step).collect::<String>() + TEXT));
        scratch.commit();
        change_code(&scratch, "second");
        scratch.commit();
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_plan_waits_for_its_files_until_its_date_lies_three_months_back() {
    for (date, expected) in [("2025-10-20", &FOUND[..]), ("2025-10-10", &[])] {
        let scratch = Scratch::repo();
        let text = format!("{TEXT}\n**Files:**\n- Create: `src/new.js`\n");
        scratch.write(format!("plans/{date}-queue.md"), text);
        scratch.git(&["add", "."]);
        commit_on(&scratch, 1);
        (0..10).for_each(|_| commit_on(&scratch, 16));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_plan_that_lacks_nearly_all_of_its_new_files_is_only_begun() {
    for (missing, expected) in [(2, &[][..]), (6, &FOUND)] {
        let more: String = (0..missing).map(|it| format!("- Create: `src/{it}.js`\n")).collect();
        let scratch = planned(&format!("{TEXT}\n**Files:**\n- Create: `src/new.js`\n{more}"));
        scratch.write("src/new.js", "");
        change_code(&scratch, "second");
        scratch.commit();
        assert_eq!(scratch.rules(&[]), expected);
    }
}

//! Finished work is left in peace, and nothing else is passed over in silence.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::column;
use crate::engine::fixture::Project;
use crate::support::{Scratch, assert_contains};

const MASKED: &str =
    "## Step 1: Push\n\n**Files:**\n- Create: `a.js`, `b.js`\n\n- [ ] Run `npm test | tail`\n";

#[test]
fn each_sign_of_a_finished_plan_quiets_it_until_it_is_asked_for() {
    let signs = [
        ("plans/p.md", MASKED.replace("[ ]", "[x]"), "tasks are done", &[][..]),
        ("plans/p.md", format!("# Q\n\n**Status:** ✅ Complete\n\n{MASKED}"), "status", &[]),
        ("plans/p.md", format!("# Plan: Q (COMPLETED)\n\n{MASKED}"), "status", &[]),
        ("plans/p.md", format!("---\nstatus: superseded\n---\n{MASKED}"), "status", &[]),
        ("plans/p.md", format!("> Historical note: see the README.\n\n{MASKED}"), "status", &[]),
        (
            "plans/2026-01-01-p.md",
            MASKED.to_owned(),
            "moved on",
            &["plans/2026-02-01", "plans/2026-02-02", "plans/2026-02-03"],
        ),
        (
            "plans/p.md",
            MASKED.replace("[ ]", "[x]") + "\n### Manual verification\n\n- [ ] Look\n",
            "boxes",
            &[],
        ),
        (
            "plans/p.md",
            MASKED.replace("`npm", "`cd web && npm"),
            "would create",
            &["web/a.js", "web/b.js"],
        ),
        ("docs_archive/plan.md", MASKED.to_owned(), "folder", &[]),
        ("plans/p.backup.md", MASKED.to_owned(), "backup", &[]),
        ("plans/completed/p.md", MASKED.to_owned(), "folder", &[]),
        ("plans/p.md", MASKED.to_owned(), "summary", &["plans/p-summary.md"]),
        ("plans/p.md", MASKED.to_owned(), "would create", &["a.js", "b.js"]),
    ];
    for (path, text, reason, files) in signs {
        let scratch = Scratch::repo();
        scratch.write(path, text);
        files.iter().for_each(|file| _ = scratch.write(file, "x\n"));
        let output = scratch.harness(&["lint", "--verbose", "--deny-warnings"]).exits(0);
        for part in ["Checked 1 plan;", "1 looks finished", "--include-done", reason] {
            assert_contains(&output.stderr, part);
        }
        assert_eq!(scratch.rules(&["--include-done"]), ["acceptance-masked"], "{reason}");
        assert_eq!(
            scratch.rules(&["--strict"]).len(),
            usize::from(reason != "tasks are done"),
            "{reason}"
        );
    }
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", format!("Status: Phase 0 complete\n\n{MASKED}"));
    scratch.write("a.js", "");
    assert_eq!(scratch.rules(&[]), ["acceptance-masked"]);
}

#[test]
fn a_weak_sign_quiets_a_plan_only_until_it_is_named() {
    let one_file = MASKED.replace(", `b.js`", "");
    let tests = "def test_push():\ndef test_pop():\n";
    let with_tests = format!("{one_file}\n```python\n{tests}```\n").replace("Create", "Modify");
    let dated = format!("**Date:** 2026-01-01\n\n{MASKED}");
    let nearly_done = format!("## Step 0: Prepare\n\n{}\n{MASKED}", "- [x] Part\n".repeat(6));
    let phase = "---\nwave: 1\n---\n<task>\n<verify><automated>npm test | tail</automated></verify>\n</task>\n";
    let signs = [
        ("plans/2026-01-01-p.md", MASKED, "later plans", ("docs/plans/2026-01-16-q", "")),
        ("plans/p.md", &dated, "later plans", ("plans/2026-02-01-q", "")),
        ("plans/1-2-p.md", MASKED, "later plans", ("plans/1-10-q", "- [x] Pop\n")),
        ("plans/p.md", &one_file, "much of its work", ("a.js", "")),
        ("plans/p.md", &with_tests, "much of its work", ("a.js", tests)),
        ("plans/p.md", &nearly_done, "nearly all", ("c.js", "")),
        (
            ".planning/phases/01-a/01-01-PLAN.md",
            phase,
            "record",
            (".planning/phases/01-a/01-UAT.md", ""),
        ),
    ];
    for (path, text, reason, (other, content)) in signs {
        let scratch = Scratch::repo();
        scratch.write(path, text);
        scratch.write(other, content);
        let output = scratch.harness(&["lint", "--verbose", "--deny-warnings"]).exits(0);
        assert_contains(&output.stderr, reason);
        for args in [path, "--include-done"] {
            assert_eq!(scratch.rules(&[args]), ["acceptance-masked"], "{reason}");
        }
    }
    let scratch = Scratch::repo();
    scratch.write("plans/2026-01-02-p.md", MASKED);
    ["plans/2026-01-01-q", "plans/2026-01-16-r"].iter().for_each(|it| _ = scratch.write(it, ""));
    assert_eq!(scratch.rules(&[]), ["acceptance-masked"]);
}

#[test]
fn a_walk_spares_an_open_task_that_later_work_has_passed_over() {
    let step = |number: usize| format!("\n## Step {number}: Pop\n\n- [x] Pop\n");
    let rules = |done: usize, args: &[&str]| {
        let scratch = Scratch::repo();
        scratch
            .write("plans/p.md", MASKED.to_owned() + &(2..2 + done).map(step).collect::<String>());
        scratch.rules(args)
    };
    assert_eq!(rules(2, &[]), ["acceptance-masked"]);
    assert_eq!(rules(3, &[]), [""; 0]);
    assert_eq!(rules(3, &["plans/p.md"]), ["acceptance-masked"]);
    assert_eq!(rules(3, &["--include-done"]), ["acceptance-masked"]);
}

#[test]
fn a_task_may_be_done_before_the_manual_checks_of_the_one_that_it_needs() {
    for (heading, expected) in [("Manual", &[][..]), ("Automated", &["done-out-of-order"])] {
        let scratch = Scratch::repo();
        let text = format!(
            "## Phase 1: Push\n\n- [x] Push\n\n### {heading} Verification\n\n- [ ] It pushes\n\n\
            ## Phase 2: Pop\n\n**Depends on**: Phase 1\n\n- [x] Pop\n\n## Phase 3: Peek\n\n\
            **Depends on**: Phase 2\n\n- [ ] Peek\n"
        );
        scratch.write("plans/p.md", text);
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn the_status_of_a_part_or_the_boxes_beside_a_table_do_not_finish_a_plan() {
    let part = "# Q\n\n## Phase 1: Push\n\nStatus: done\n\n- [x] 1. Push\n\n## Phase 2: Pop\n\n- [ ] 2. Pop\n";
    let table = "# Q\n\n## Phase 1: Push\n\n## Phase 2: Pop\n\n| Pop | Not Started |\n\n## Principles\n\n- [x] Small\n";
    let legend = "# Q\n\nStatus: Done | In Progress | Planned\n\n- [ ] Push\n";
    let kiro = ".kiro/specs/q/tasks.md";
    for (path, text) in [(kiro, part), ("plans/p.md", table), ("plans/p.md", legend)] {
        let scratch = Scratch::repo();
        scratch.write(path, text);
        assert_contains(&scratch.harness(&["lint", "--verbose"]).stderr, &format!("read: {path}"));
    }
}

#[test]
fn a_few_created_files_do_not_finish_a_plan_that_lacks_most_of_its_others() {
    let others: String =
        (3..10).map(|id| format!("- [ ] T00{id} Put it in src/{id}.js\n")).collect();
    let scratch = Scratch::repo();
    let created = "- [ ] T001 Create src/a.js\n- [ ] T002 Create src/b.js\n";
    scratch.write("specs/001-q/tasks.md", format!("{created}{others}"));
    ["src/a.js", "src/b.js"].iter().for_each(|path| _ = scratch.write(path, ""));
    assert_contains(&scratch.harness(&["lint", "--verbose"]).stderr, "read: specs/001-q");
}

#[test]
fn a_ticked_parent_is_left_alone() {
    let scratch = Scratch::repo();
    let requirements = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. It pushes\n";
    scratch.write(".kiro/specs/q/requirements.md", requirements);
    let tasks = "- [x] 1. Push\n  - _Requirements: 1.9_\n- [x] 1.1 Test\n- [ ] 2. Pop\n";
    scratch.write(".kiro/specs/q/tasks.md", tasks);
    assert_eq!(scratch.rules(&[]), [""; 0]);
    assert_eq!(scratch.rules(&["--include-done"]), ["unknown-requirement"]);
    let repeated = "- [x] 1. Push\n- [x] 1.1 Test\n- [ ] 1. Push\n- [ ] 1.2 Code\n";
    scratch.write(".kiro/specs/q/tasks.md", repeated);
    assert!(scratch.rules(&[]).contains(&"duplicate-id".into()));
}

#[test]
fn two_tasks_that_share_files_are_one_finding_until_one_is_done() {
    let scratch = Scratch::repo();
    let text = "---\nwave: 1\nfiles_modified: [a.js, b.js]\n---\n<task>\n<verify><automated>npm test</automated></verify>\n</task>\n";
    scratch.write(".planning/phases/01-a/01-01-PLAN.md", text);
    scratch.write(".planning/phases/01-a/01-02-PLAN.md", text);
    assert_eq!(scratch.rules(&[]), ["file-conflict"]);
    scratch.write(".planning/phases/01-a/01-01-SUMMARY.md", "Done.\n");
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn a_plan_whose_code_is_in_its_files_looks_finished() {
    let code = |name| {
        (1..4).map(|n| format!("export const {name}{n} = makeQueue({n});\n")).collect::<String>()
    };
    let task = |id, name| {
        format!("### Task {id}: Q\n\n**Files:**\n- Modify: `q.js`\n\n```js\n{}```\n\n", code(name))
    };
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", task(1, "push") + &task(2, "pop"));
    scratch.write(".harness.json", "{}");
    scratch.write("q.js", code("push"));
    assert_eq!(scratch.rules(&[]), ["acceptance-missing"; 2]);
    scratch.write("q.js", code("push") + &code("pop"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn in_a_live_plan_only_open_tasks_order_and_secrets_are_reported() {
    let scratch = Scratch::new();
    let task = |id, deps, mark| {
        format!(
            "### Task {id}: Q\n\n**Blocked by:** {deps}\n\n- [{mark}] Run `make test | tail`\n\n"
        )
    };
    scratch.write("plans/p.md", task(1, "none", ' ') + &task(2, "Task 1", 'x'));
    let findings = scratch.lint(&[]);
    assert_eq!(column(&findings, "rule"), json!(["acceptance-masked", "done-out-of-order"]));
    assert_eq!(column(&findings, "id"), json!(["1", "2"]));
    let token = ["ghp", "_", &"a1B2c3D4e5F6".repeat(3)].concat();
    scratch.write("plans/p.md", task(1, "none", 'x') + &token);
    assert_eq!(scratch.rules(&[]), ["secret"]);
}

#[test]
fn a_guess_changes_nothing_in_a_run_and_a_landed_run_is_a_sign() {
    let project = Project::new();
    let plan = "## Step 1: Push\n\nRun: `test -f 1.txt`\n\n##Step 2: Pop\n";
    project.write("plans/p.md", format!("Status: done\n\n{plan}"));
    let run = ["run", "p", "--preset", "scripted", "--land-mode", "branch", "--unattended"];
    assert_contains(&project.harness(&run).exits(0).stderr, "This plan looks finished");
    assert_contains(&project.read(project.log("calls")), "1:implement");
    project.write("plans/p.md", plan);
    assert_eq!(project.rules(&["plans"]), [""; 0]);
    project.write("plans/p.md", format!("{plan}\n## Step 3: Peek\n"));
    assert_eq!(project.rules(&["plans"]), ["task-unread"]);
}

#[test]
fn a_file_that_was_not_understood_is_counted_and_named() {
    let scratch = Scratch::new();
    scratch.write("plans/p.md", "## Step 1: Push\n");
    scratch.write("plans/thoughts.md", "# Thoughts\n\nOnly words.\n");
    scratch.write("plans/README.md", "# Plans\n");
    assert_contains(
        &scratch.harness(&["lint"]).exits(0).stderr,
        "1 file where a plan was expected",
    );
    let reason = "plans/thoughts.md: not read as a plan, since no phases";
    let verbose = scratch.harness(&["lint", "--verbose"]).exits(0).stderr;
    assert_contains(&verbose, reason);
    assert_contains(&verbose, "read: plans/p.md: a plan, as outline");
    assert_contains(&scratch.harness(&["lint", "plans/thoughts.md"]).exits(0).stderr, reason);
}

#[test]
fn the_usual_folders_are_read_although_git_ignores_them() {
    let scratch = Scratch::repo();
    scratch.write(".gitignore", ".claude/\ndocs/plans/*.md\nbuild/\n");
    [".claude/plans/a.md", "docs/plans/b.md", "build/plans/c.md"]
        .iter()
        .for_each(|path| _ = scratch.write(path, MASKED));
    symlink("docs/plans", scratch.root.join("plans")).unwrap();
    assert_eq!(
        column(&scratch.lint(&[]), "path"),
        json!([".claude/plans/a.md", "docs/plans/b.md"])
    );
}

#[test]
fn a_dangling_link_is_a_finding_where_something_of_ours_belongs() {
    let scratch = Scratch::new();
    scratch.write("plans/p.md", "## Step 1: Push\n");
    scratch.write("skills/a/notes.txt", "");
    for link in ["plans/q.md", "skills/a/SKILL.md", "skills/b", "logo.png", "notes.md"] {
        symlink("gone", scratch.root.join(link)).unwrap();
    }
    scratch.write(".gitignore", ".venv\n");
    symlink("../.venv/lib/shop/skill", scratch.root.join("skills/c")).unwrap();
    let findings = scratch.lint(&[]);
    assert_eq!(column(&findings, "path"), json!(["plans/q.md", "skills/a/SKILL.md", "skills/b"]));
    assert_eq!(findings[0]["rule"], "link-dangling");
}

//! What is left out of other tools' plans, since their authors would gain nothing from it.

use crate::support::Scratch;

#[test]
fn a_plan_in_a_tools_own_folder_is_not_asked_for_commands() {
    let text = "### Task 1: Push\n\n**Files:**\n- Create: `a.js`\n";
    for (path, expected) in
        [("plans/p.md", &["acceptance-missing"][..]), (".claude/plans/p.md", &[])]
    {
        let scratch = Scratch::repo();
        scratch.write(path, text);
        assert_eq!(scratch.rules(&[path]), expected);
    }
}

#[test]
fn a_walk_asks_for_commands_only_in_a_project_that_is_set_up_for_runs() {
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", "### Task 1: Push\n\n**Files:**\n- Create: `a.js`\n");
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(".harness.json", "{}");
    assert_eq!(scratch.rules(&[]), ["acceptance-missing"]);
}

#[test]
fn a_walk_leaves_out_what_would_mislead_only_a_run() {
    let checked_by =
        |command: &str| format!("### Task 1: Push\n\nRun: `{command}`\nExpected: PASS\n");
    const ELSEWHERE: &str = "cd /Users/dev/queue && npm test";
    let in_a_wave = format!("---\nwave: 1\n---\n<task>\n<verify>{ELSEWHERE}</verify>\n</task>\n");
    let in_a_fence =
        "### Task 1: Push\n\nRun:\n\n```sh\ncd app && make lint && make test\nmake\n```\n";
    let verified_by = |command: &str| format!("<task>\n<verify>{command}</verify>\n</task>\n");
    const GSD: &str = ".planning/phases/01-a/01-01-PLAN.md";
    let secrets = "### Task 1: Push\n\n**Files:**\n- Create: `.env`\n\nRun: `make`\n";
    let waves = "- [ ] 1. Queue\n  - [ ] 1.1 Push\n- [ ] 2. NAME\n- [ ] 3. Stack\n  - [ ] 3.1 Pop\n\n\
        ```json\n{\"waves\": [[\"1.1\", \"3.1\"]]}\n```\n";
    for (path, text, rule, misleads_an_agent) in [
        ("plans/p.md", checked_by("test -f a.js || echo missing"), "acceptance-vacuous", false),
        (GSD, verified_by("echo 'checked by hand'"), "acceptance-vacuous", false),
        (GSD, verified_by("tsc | grep a.ts || echo clean"), "acceptance-vacuous", false),
        ("plans/p.md", checked_by("npm test | tail -5"), "acceptance-masked", false),
        ("plans/p.md", checked_by("make || echo failed"), "acceptance-vacuous", true),
        ("plans/p.md", checked_by("npm test || echo failed"), "acceptance-vacuous", true),
        (
            "plans/p.md",
            checked_by("Safari: check that the page is shown"),
            "acceptance-prose",
            false,
        ),
        ("plans/p.md", checked_by("queue.push(a, b)"), "acceptance-prose", false),
        ("plans/p.md", checked_by("npm test -- -t 'push"), "acceptance-prose", true),
        ("plans/p.md", checked_by("uvicorn app:app"), "acceptance-endless", false),
        ("plans/p.md", in_a_fence.into(), "acceptance-masked", false),
        ("plans/p.md", checked_by("make lint && make test; make"), "acceptance-masked", true),
        (
            "plans/p.md",
            checked_by("npm run build && npm run dev & make"),
            "acceptance-masked",
            false,
        ),
        ("plans/p.md", checked_by("npm run build & make"), "acceptance-masked", true),
        ("plans/p.md", checked_by("jest --watch"), "acceptance-endless", true),
        ("plans/p.md", checked_by(ELSEWHERE), "acceptance-absolute-path", false),
        (GSD, in_a_wave, "acceptance-absolute-path", true),
        (GSD, verified_by("git status"), "acceptance-vacuous", false),
        (GSD, verified_by("echo done"), "acceptance-vacuous", true),
        (GSD, verified_by("npm ls queue | head -3"), "acceptance-masked", false),
        (GSD, verified_by("make | head -3"), "acceptance-masked", true),
        ("plans/p.md", secrets.into(), "claim-forbidden", false),
        ("plans/p.md", secrets.replace(".env", "../other/a.js"), "claim-forbidden", false),
        (".kiro/specs/a/tasks.md", waves.replace("NAME", "Checkpoint"), "wave-table", false),
        (".kiro/specs/a/tasks.md", waves.replace("NAME", "Peek"), "wave-table", true),
    ] {
        let scratch = Scratch::repo();
        scratch.write(path, &text);
        assert_eq!(scratch.rules(&[]), Vec::from_iter(misleads_an_agent.then_some(rule)), "{text}");
        assert!(scratch.rules(&[path]).iter().any(|it| it == rule), "{text}");
    }
}

#[test]
fn an_undeclared_file_matters_to_gsd_only_if_another_plan_of_the_wave_writes_it() {
    let scratch = Scratch::repo();
    let plan = |file: &str| {
        let task = format!("<task>\n<files>{file}</files>\n<verify>npm test</verify>\n</task>\n");
        format!("---\nwave: 1\nfiles_modified: [{file}.map]\n---\n{task}")
    };
    scratch.write(".planning/phases/01-a/01-01-PLAN.md", plan("a.js"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(".planning/phases/01-a/01-02-PLAN.md", plan("b.js"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    assert_eq!(scratch.rules(&[".planning/phases/01-a/01-02-PLAN.md"]), ["claim-undeclared"]);
    scratch.write(".planning/phases/01-a/01-01-PLAN.md", plan("a.js").replace("a.js.map", "b.j*"));
    assert_eq!(scratch.rules(&[]).iter().filter(|it| *it == "claim-undeclared").count(), 1);
    scratch.write(".planning/phases/01-a/01-01-PLAN.md", plan("a.js"));
    scratch.write(".planning/phases/01-a/01-02-PLAN.md", plan("a.js"));
    assert!(scratch.rules(&[]).contains(&"claim-undeclared".into()));
}

#[test]
fn a_shared_file_matters_to_an_agent_only_if_the_plan_speaks_of_parallel_work() {
    let task =
        |id: u32| format!("### Task {id}: Push\n\n**Files:** `a.js`\n\n**Dependencies:** None\n\n");
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", task(1) + &task(2));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    assert!(scratch.rules(&["plans/p.md"]).contains(&"file-conflict".into()));
    scratch.write("plans/p.md", format!("Work in PARALLEL.\n\n{}{}", task(1), task(2)));
    assert_eq!(scratch.rules(&[]), ["file-conflict"]);
}

#[test]
fn a_search_may_accept_failure_only_in_a_red_step() {
    let step = |name: &str, file: u32| {
        let command = format!("npx vitest run {file} | grep -E 'passed|failed'");
        let files = format!("<files>{file}.ts</files>");
        format!("<task>\n<name>{name}</name>{files}\n<verify>{command}</verify>\n</task>\n")
    };
    let scratch = Scratch::repo();
    let steps = [step("Tests (RED)", 1), step("Push", 2), step("Pop", 3)];
    scratch.write(".planning/phases/01-a/01-01-PLAN.md", steps.concat());
    assert_eq!(super::column(&scratch.lint(&[]), "line"), serde_json::json!([7, 11]));
}

#[test]
fn the_waves_of_two_phases_in_one_folder_count_apart_for_gsd() {
    let plan = |front: &str| format!("---\n{front}\n---\n<task>\n<verify>make</verify>\n</task>\n");
    for (later, expected) in [("03-01", &[][..]), ("02-02", &["wave-order"])] {
        let scratch = Scratch::repo();
        scratch.write(".planning/v2/02-01-PLAN.md", plan("wave: 2"));
        scratch
            .write(format!(".planning/v2/{later}-PLAN.md"), plan("wave: 1\ndepends_on: [02-01]"));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn no_fix_restores_the_status_of_a_step_that_writes_failing_tests() {
    const PLAN: &str = ".planning/phases/01-a/01-01-PLAN.md";
    let text = "<task>\n<name>Task 1: Create failing tests</name>\n<files>a.test.js</files>\n\
        <verify>node --test a.test.js | tail</verify>\n</task>\n";
    let scratch = Scratch::repo();
    scratch.write(PLAN, text);
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.harness(&["lint", "--fix", "--unsafe-fixes", PLAN]);
    assert_eq!(scratch.read(PLAN), text);
}

#[test]
fn a_guessed_conflict_is_left_out_once_the_plan_is_under_way() {
    for (done, expected) in [(2, &["file-conflict"][..]), (3, &[])] {
        let ticked: String = (1..=done).map(|id| format!("- [x] T00{id} Prepare\n")).collect();
        let open = "- [ ] T008 [P] Add push to src/a.ts\n- [ ] T009 [P] Add pop to src/a.ts\n";
        let scratch = Scratch::repo();
        scratch.write("specs/001-q/tasks.md", format!("## Phase 1: Queue\n\n{ticked}{open}"));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_file_to_modify_may_be_generated_or_in_doubt() {
    for (first_step, remark, is_reported) in [
        ("Read the notes.", "", true),
        ("Do not run `npm init`.", "", true),
        ("Read the notes.", " (for where the queue is empty)", true),
        ("Start with `flutter create .`", "", false),
        ("Start with `npx create-next-app .`", "", false),
        ("Read the notes.", " (or where the queue is kept)", false),
    ] {
        let scratch = Scratch::repo();
        let second = format!("### Task 2: Push\n\n**Files:**\n- Modify: `lib/main.dart`{remark}\n");
        scratch.write("plans/p.md", format!("### Task 1: Begin\n\n{first_step}\n\n{second}"));
        assert_eq!(scratch.rules(&[]), Vec::from_iter(is_reported.then_some("claim-not-found")));
    }
}

#[test]
fn the_open_parts_of_a_namesake_are_not_held_against_a_done_task() {
    let scratch = Scratch::repo();
    let tasks =
        "- [x] 1. Queue\n  - [x] 1.1 Push\n\n## Second\n\n- [ ] 1. Stack\n  - [ ] 1.1 Pop\n";
    scratch.write(".kiro/specs/a/tasks.md", tasks);
    let rules = scratch.rules(&[]);
    assert!(!rules.is_empty() && rules.iter().all(|rule| rule == "duplicate-id"), "{rules:?}");
    let slip = "- [x] 1. Queue\n  - [ ] 1.1 Push\n  - [x] 1.2 Pop\n  - [x] 1.2 Peek\n";
    scratch.write(".kiro/specs/a/tasks.md", slip);
    assert_eq!(scratch.rules(&[]), ["done-out-of-order"]);
}

#[test]
fn a_placeholder_in_every_command_is_one_finding() {
    let step = |n| format!("## Step {n}: Push\n\nRun: `grep -q a{n} /path/to/out.md`\n\n");
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", String::from_iter((1..=4).map(step)));
    assert_eq!(scratch.rules(&[]), ["acceptance-prose"]);
}

#[test]
fn a_task_that_is_looked_at_in_a_server_is_not_asked_for_a_command() {
    let task = "### Task 1: Push\n\n**Files:**\n- Create: `a.js`\n\n- [ ] **Step 1: Verify in dev server**\n";
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", task);
    assert_eq!(scratch.rules(&["plans/p.md"]), [""; 0]);
    scratch.write("plans/p.md", task.replace(" in dev server", ""));
    assert_eq!(scratch.rules(&["plans/p.md"]), ["acceptance-missing"]);
}

#[test]
fn a_path_may_count_from_the_package_that_another_claim_names() {
    let task =
        |number, path| format!("### Task {number}: Push\n\n**Files:**\n- Modify: `{path}`\n\n");
    let scratch = Scratch::repo();
    ["web/src/a.js", "web/src/b.js"].iter().for_each(|path| _ = scratch.write(path, ""));
    scratch.write("plans/p.md", task(1, "src/a.js"));
    assert_eq!(scratch.rules(&[]), ["claim-not-found"]);
    scratch.write("plans/p.md", task(1, "src/a.js") + &task(2, "web/src/b.js"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn an_issue_may_be_closed_before_an_epic_that_blocks_it() {
    let closed = r#"{"id": "b", "title": "B", "status": "closed", "dependencies": [{"depends_on_id": "a"}]}"#;
    for (kind, expected) in [("task", &["done-out-of-order"][..]), ("epic", &[])] {
        let open =
            format!(r#"{{"id": "a", "title": "A", "status": "open", "issue_type": "{kind}"}}"#);
        let scratch = Scratch::repo();
        scratch.write(".beads/issues.jsonl", format!("{open}\n{closed}\n"));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_file_that_is_contested_in_two_waves_is_told_for_each() {
    let scratch = Scratch::repo();
    for (number, wave) in [(1, 1), (2, 1), (3, 2), (4, 2)] {
        let task = "<task>\n<verify>npm test</verify>\n</task>\n";
        let text = format!("---\nwave: {wave}\nfiles_modified: [a.js]\n---\n{task}");
        scratch.write(format!(".planning/phases/01-a/01-0{number}-PLAN.md"), text);
    }
    let messages: Vec<_> = scratch.lint(&[]).iter().map(|it| it["message"].clone()).collect();
    let told = |pair| format!("tasks {pair} may run together, and both claim `a.js`");
    assert_eq!(messages, [told("`01-01` and `01-02`"), told("`01-03` and `01-04`")]);
}

#[test]
fn a_task_may_say_that_it_blocks_what_waits_for_it_through_others() {
    let task =
        |number, field| format!("### Task {number}: Push\n\n{field}\n\nRun: `make test`\n\n");
    for (last, expected) in [("Task 2", &[][..]), ("none", &["blocks-mismatch"])] {
        let scratch = Scratch::new();
        let tasks = [
            task(1, "**Blocks:** Task 2, Task 3".to_owned()),
            task(2, "**Blocked by:** Task 1".to_owned()),
            task(3, format!("**Blocked by:** {last}")),
        ];
        scratch.write("plans/p.md", tasks.concat());
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_script_may_be_that_of_the_package_which_the_whole_plan_is_about() {
    for (mentions, expected) in [(1, &["acceptance-not-found"][..]), (5, &[])] {
        let scratch = Scratch::repo();
        scratch.write("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"a": "a"}}"#);
        scratch.write("packages/api/package.json", r#"{"scripts": {"typecheck": "tsc"}}"#);
        let notes = "Read packages/api/index.ts.\n".repeat(mentions);
        let last = "## Step 2: Check\n\nRun: `npm run typecheck`\n";
        scratch.write("plans/p.md", format!("## Step 1: Read\n\n{notes}\n{last}"));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn optional_tasks_and_checkpoints_do_not_keep_a_plan_alive() {
    for (last, expected) in [("Final checkpoint", &[][..]), ("Peek", &["duplicate-id"])] {
        let scratch = Scratch::repo();
        let done = "- [x] 1. Queue\n  - [x] 1.1 Push\n  - [x] 1.2 Pop\n  - [ ]* 1.3 Test it\n";
        let text = format!("{done}- [x] 2. Stack\n- [ ] 2. {last}\n");
        scratch.write(".kiro/specs/a/tasks.md", text);
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_task_that_depends_on_a_phase_follows_the_tasks_before_it() {
    let task = |number, on| {
        format!(
            "### Task {number}: Push\n\n**Dependencies**: {on}\n\n**Files:**\n- Create: `a.js`\n\nRun: `make test`\n\n"
        )
    };
    for (on, expected) in [("Phase 1 complete", &[][..]), ("serde", &["file-conflict"])] {
        let scratch = Scratch::new();
        scratch.write("plans/p.md", task(1, "None") + &task(2, on));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

//! Which documents are plans, and how those that follow no template are read.

use crate::support::{Scratch, assert_contains};

#[test]
fn a_story_a_ticket_or_a_list_of_files_with_its_checks_is_one_task() {
    let story =
        "# Story 1.2: Push\n\n## Story\n\nPush.\n\n## Acceptance Criteria\n\n- [ ] It pushes\n";
    let long = format!("# Push\n\n{}## Files to Modify\n\n## Verification\n", "Why.\n".repeat(250));
    for (path, text) in [
        ("docs/stories/1.2.story.md", story),
        ("todos/001-push.md", "---\nstatus: pending\n---\n# Push\n"),
        (
            "todos/002-push.md",
            "---\nstatus: pending\n---\n# Problem Statement\n\nIt is slow.\n\n# Findings\n",
        ),
        ("context/TASKS/T-001.md", "# T-001: Push\n\nPush.\n"),
        ("plans/p.md", "# Queue\n\n### [Phase 1: Push]\n\n### [Phase 2: Pop]\n"),
        (".github/prompts/plan-queue.prompt.md", "## Plan: Queue\n\n**Steps**\n1. Push\n2. Pop\n"),
        ("plans/p.md", "# Unique Index Plan\n\n## Migration\n\n## Safety\n"),
        ("todos/2003-fix-audit-log.md", "---\nstatus: pending\n---\n# Log\n\n- [ ] Rotate\n"),
        ("docs/stories/2.1.md", "# Push\n\n## Acceptance Criteria\n\n- [ ] It pushes\n"),
        ("implementation_plan.md", "# Add queue\n\n## Goal Description\n\n## Verification Plan\n"),
        ("docs/stories/1.4_Story.md", "# Story 1.4: Push\n\n- **[ ]** Push\n"),
        ("TASKS.md", "- [ ] **Epic 5 Story 5.7: Push**\n- [ ] **Epic 5 Story 5.8: Pop**\n"),
        ("plans/p.md", &long),
        ("docs/stories/TD-1.md", "# Fila\n\n## Tarefas Técnicas\n\n- [ ] Criar\n- [ ] Ler\n"),
        (".cursor/plans/queue_1a2b.plan.md", "# Queue\n\n## Layout\n\n## Styling\n"),
        ("docs/stories/1.5.story.md", "# Story 1.5: Push\n\n# Record\n\n## Tasks Completed\n"),
        ("tasks/001-push.md", "# Task 001: Push\n\n## Status\n\nOpen.\n"),
        ("PLAN.md", "1. Push\n2. Pop\n"),
        ("PLAN_QUEUE.md", "# Queue\n\n## Summary\n\n## Key Changes\n\n- Push\n\n## Test Plan\n"),
        ("todo/push.md", "# Story 3: Push\n\n## Goal\n\n## Acceptance Criteria\n"),
        (
            "prds/queue.json",
            r#"{"userStories": [{"id": "US-1", "title": "Push", "passes": false}]}"#,
        ),
        ("plans/p.md", "# Task: Push\n\n## Architecture\n\n## Usage\n"),
        ("docs/queue.md", "# Implementation Plan: Queue\n\n## Overview\n\n## Schema\n"),
        ("docs/QUEUE_TODO_V2.md", "# Queue\n\n## Open\n\n- [ ] Push\n- [ ] Pop\n- [ ] Peek\n"),
        ("FULL_PLAN_FOR_QUEUES.md", "# Queues\n\n## Phase 1: Push\n\n## Phase 2: Pop\n"),
    ] {
        let scratch = Scratch::repo();
        scratch.write(path, text);
        assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 1 plan;");
    }
}

#[test]
fn a_skipped_page_is_named_if_it_has_boxes_or_lies_among_plans() {
    let scratch = Scratch::repo();
    scratch.write("plans/queue.md", "# Queue\n\n- [ ] Push\n");
    scratch.write("plans/queue-design.md", "# Queue\n\nA ring.\n");
    scratch.write("docs/wishes.md", "# Wishes\n\n- [ ] Pop\n");
    scratch.write("docs/usage.md", "# Usage\n");
    let printed = scratch.harness(&["lint", "--verbose"]).stderr;
    assert_contains(&printed, "skipped: plans/queue-design.md: not read as a plan");
    assert_contains(&printed, "skipped: docs/wishes.md: not read as a plan");
    assert!(!printed.contains("usage.md") && !printed.contains("not understood"), "{printed}");
}

#[test]
fn a_design_is_no_plan_for_a_brief_outlook_on_phases_or_a_list_of_parts() {
    let scratch = Scratch::repo();
    let page = |heading: &str| {
        let design = "It is a ring.\n".repeat(160);
        format!("# Queue\n\n{design}\n## {heading}\n\n### Phase 1: Push\n\n### Phase 2: Pop\n")
    };
    scratch.write("plans/ring.md", page("Priorities"));
    scratch.write("plans/queue.md", page("Implementation"));
    let parts = "## Implementation\n\n### Server\n\n### Web\n";
    scratch.write("plans/lock.md", format!("# Lock\n\n## User Stories\n\n{parts}\n## UI Mockup\n"));
    let printed = scratch.harness(&["lint", "--verbose"]).stderr;
    assert_contains(&printed, "read: plans/queue.md");
    assert_contains(&printed, "Checked 1 plan;");
}

#[test]
fn a_plan_may_only_list_changes_or_criteria_or_be_ignored_in_ralphs_folder() {
    let scratch = Scratch::repo();
    scratch.write("UPLOAD_PLAN.md", "# Upload\n\n## Server Changes\n\n### Push\n\n### Pop\n");
    scratch.write(
        "_bmad-output/implementation-artifacts/1-2-queue.md",
        "# Story 1-2: Queue\n\n## User Story\n\n## Acceptance Criteria\n",
    );
    scratch.write(".gitignore", ".ralph/\n");
    scratch.write(".ralph/fix_plan.md", "# Fix Plan\n\n- [ ] Push\n");
    scratch.write(".agent/tasks/q/TASK_01.md", "---\ntask_id: 01\n---\n\n- [ ] Push\n");
    scratch.write("docs/task.md", "# Q\n\n- [ ] Push\n- [ ] Pop\n- [ ] Peek\n");
    scratch.write("openspec/changes/q/tasks.md", "# Implementation Tasks\n\n1. Push\n2. Pop\n");
    scratch.write("docs/stories/epic-1-q.md", "# Epic 1: Q\n\n## Goal\n\n## Acceptance Criteria\n");
    scratch.write("tracks/q/plan.md", "");
    scratch
        .write("tracks/q/spec.md", "# Q\n## Proposed Changes\n1. a\n2. b\n## Verification Plan\n");
    let chapters = "# Tasks: Q\n\nNotes.\n\nMore.\n\n## 1. Push\n\n## 2. Pop\n";
    scratch.write("openspec/changes/r/tasks.md", chapters);
    assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 7 plans;");
}

#[test]
fn a_walk_does_not_call_a_page_of_prose_an_empty_plan() {
    const TASKS: &str = ".kiro/specs/q/tasks.md";
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", "# Push\n\n- [ ] Push\n");
    scratch.write(TASKS, "# Q\n\nFirst push.\nThen pop.\nThen peek.\n");
    assert_contains(
        &scratch.harness(&["lint"]).exits(0).stderr,
        "1 file where a plan was expected",
    );
    assert_eq!(scratch.rules(&[TASKS]), ["plan-empty"]);
    assert!(scratch.rules(&["--strict"]).contains(&"plan-empty".into()));
    scratch.write(TASKS, format!("# Q\n\nPush.\nPop.\nUse ghp_{}.\n", "a1B2c3".repeat(6)));
    assert!(scratch.rules(&[]).contains(&"secret".into()));
    scratch.write(TASKS, "# Q\n");
    assert_eq!(scratch.rules(&[]), ["plan-empty"]);
}

#[test]
fn a_committed_plan_is_read_although_its_folder_was_ignored_later() {
    let scratch = Scratch::repo();
    scratch.write("ai_docs/plans/push.md", "# Push\n\n- [ ] Push\n");
    scratch.write("conductor/archive/q/plan.md", "# Peek\n\n- [ ] Peek\n");
    scratch.commit();
    scratch.write(".gitignore", "/ai_docs/\nconductor/\n");
    scratch.write("ai_docs/plans/pop.md", "# Pop\n\n- [ ] Pop\n");
    assert_contains(&scratch.harness(&["lint"]).stderr, "Checked 2 plans;");
}

#[test]
fn a_list_of_tasks_that_is_only_an_example_is_no_plan() {
    let scratch = Scratch::repo();
    let tasks = "- [ ] 1. Push\n  - _Requirements: X.Y_\n";
    scratch.write(".kiro/docs/example-feature/tasks.md", tasks);
    scratch.write(".kiro/specs/example-gallery/tasks.md", tasks);
    let printed = scratch.harness(&["lint", "--verbose"]).stderr;
    assert_contains(&printed, "read: .kiro/specs/example-gallery/tasks.md");
    assert_contains(&printed, "Checked 1 plan;");
}

#[test]
fn a_page_with_no_list_of_work_is_no_plan_by_a_date_or_a_topic_alone() {
    let scratch = Scratch::repo();
    scratch.write("tasks/2026-01-31-standup.md", "# Standup\n\nWe met.\n");
    scratch.write("docs/stories/1.2-summary.md", "# Delivered\n\nRun: `make`\n");
    scratch.write("docs/tasks/01-install.md", "# Install\n\nDownload it.\n");
    scratch.write("docs/todo-app.md", "# App\n\n- [ ] Milk\n- [ ] Eggs\n- [ ] Tea\n");
    scratch.write("ai/generate-tasks.md", "# Rule\n\n- [ ] One\n- [ ] Two\n- [ ] Three\n");
    let day = |day| format!("\n## 2026-01-0{day}\n\n### Task {day}: Push\n\n**Files:** `a.rs`\n");
    scratch.write("history/queue.md", (1..6).map(day).collect::<String>());
    scratch.write("docs/stories/epic-1.md", "# Epic 1\n\nQueues.\n");
    scratch.write("docs/capacity-plan.md", "# Capacity Plan\n\n## Objective\n\n## Exit Criteria\n");
    scratch.write(
        "docs/queue-plan.md",
        "# Queue Implementation Plan\n\n## Objective\n\n## Exit Criteria\n",
    );
    let printed = scratch.harness(&["lint", "--verbose"]).stderr;
    assert_contains(&printed, "read: docs/queue-plan.md");
    assert_contains(&printed, "Checked 1 plan;");
}

#[test]
fn a_remark_in_parentheses_is_no_phase() {
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", "## Phase 1: Push\n\n## Phase 2: Pop\n\n## (Phase 3, later)\n");
    assert_contains(&scratch.harness(&["graph", "p"]).exits(0).stdout, "2 tasks");
}

#[test]
fn a_parent_for_which_one_subtask_waits_does_not_wait_for_the_others() {
    let scratch = Scratch::repo();
    for (id, more) in [
        ("1", ""),
        ("1.1", "parent_task_id: task-1\ndependencies: [task-1]\n"),
        ("1.2", "parent_task_id: task-1\ndependencies: [task-1.1]\n"),
    ] {
        let text = format!("---\nid: task-{id}\ntitle: Push\nstatus: To Do\n{more}---\n");
        scratch.write(format!("backlog/tasks/task-{id} - Push.md"), text);
    }
    assert_contains(&scratch.harness(&["graph", "backlog"]).exits(0).stdout, "3 tasks in 3 waves");
}

#[test]
fn tasks_directly_under_a_tag_are_not_called_absent() {
    let scratch = Scratch::repo();
    scratch.write(".taskmaster/tasks/tasks.json", r#"{"master": [{"id": 1, "title": "Push"}]}"#);
    assert_eq!(scratch.rules(&[]), ["schema"]);
}

#[test]
fn a_number_that_repeats_on_purpose_is_no_fault() {
    let task = |heading: &str| format!("{heading}\n\n**Files:** `a.rs`\n\n");
    let graph = |headings: &[&str]| {
        let scratch = Scratch::repo();
        scratch.write("plans/p.md", headings.iter().map(|it| task(it)).collect::<String>());
        assert!(!scratch.rules(&["plans/p.md"]).contains(&"duplicate-id".into()), "{headings:?}");
        scratch.harness(&["graph", "p"]).exits(0).stdout
    };
    assert_contains(&graph(&["### Task 008-1: Push", "### Task 008-2: Pop"]), "008-2");
    let preview = ["## Files", "### Task 1: Push", "### Task 2: Pop"];
    let details = ["## Task 1: Push\n\nFirst.", "## Task 2: Pop\n\nSecond."];
    assert_contains(&graph(&[&preview[..], &details].concat()), "2 tasks");
    let phases = ["## Phase 1", "### Task 1: Add push", "## Phase 2", "### Task 1: Add pop"];
    assert_contains(&graph(&phases), "2 tasks");
    let same_titles =
        ["## Server", "### Task 1: Write tests", "## Client changes", "### Task 1: Write tests"];
    assert_contains(&graph(&same_titles), "2 tasks");
}

#[test]
fn a_number_that_slips_or_that_makes_a_dependency_ambiguous_is_a_fault() {
    let first = "## Phase 1\n\n### Task 1: Push\n\n### Task 2: Pop\n\n## Phase 2\n\n";
    for rest in
        ["### Task 2: Peek\n", "### Task 1: Peek\n\n### Task 3: Drop\n\nBlocked by: Task 1\n"]
    {
        let scratch = Scratch::repo();
        scratch.write("plans/p.md", format!("{first}{rest}"));
        assert!(scratch.rules(&["plans/p.md"]).contains(&"duplicate-id".into()), "{rest}");
    }
}

#[test]
fn bullets_under_a_side_heading_are_not_the_tasks() {
    let scratch = Scratch::repo();
    let related = "## Related tasks\n\n- Old parser (done)\n- Old lexer (done)\n";
    scratch.write("plans/p.md", format!("# Queue\n\n## Implementation\n\nPush.\n\n{related}"));
    assert_contains(&scratch.harness(&["graph", "p"]).exits(0).stdout, "1 task ");
}

#[test]
fn a_title_that_is_repeated_over_a_summary_opens_no_second_task() {
    let scratch = Scratch::repo();
    let tasks = "## Tasks\n\n- [ ] Push\n- [ ] Pop\n- [ ] Peek\n";
    scratch.write("plans/p.md", format!("# Story 8.2: Queue\n\n{tasks}\n# Story 8.2: Progress\n"));
    assert_contains(&scratch.harness(&["graph", "p"]).exits(0).stdout, "3 tasks");
}

#[test]
fn a_status_line_closes_a_task_whose_boxes_were_never_ticked() {
    let plan = |status: &str| {
        let first =
            format!("### Task 1: Push\n- **Status:** {status}\n- [ ] Push\n\nRun: `make`\n\n");
        let second = "### Task 2: Pop\n- **Depends on:** Task 1\n- [x] Pop\n\nRun: `make`\n\n";
        let scratch = Scratch::repo();
        scratch.write("plans/p.md", format!("{first}{second}### Task 3: Peek\n\nRun: `make`\n"));
        scratch.rules(&[])
    };
    assert_eq!(plan("✅ COMPLETE"), [""; 0]);
    assert_eq!(plan("Done (2026-01-31)"), [""; 0]);
    for open in ["Not complete", "Done: backend only", "~~Complete~~", "[ ] Complete", "Rejected"] {
        assert_eq!(plan(open), ["done-out-of-order"], "{open}");
    }
}

#[test]
fn tasks_beside_a_frameworks_agents_are_procedures_and_a_projects_own_are_plans() {
    let scratch = Scratch::repo();
    for folder in ["squads/video", ".aios-core/development", "app/.claude", "."] {
        scratch.write(format!("{folder}/tasks/build.md"), "## Steps\n\n- [ ] Push\n- [ ] Pop\n");
        scratch.write(format!("{folder}/agents/a.txt"), "");
        scratch.write(format!("{folder}/checklists/a.txt"), "");
    }
    let printed = scratch.harness(&["lint", "--verbose"]).stderr;
    assert_contains(&printed, "read: app/.claude/tasks/build.md");
    assert_contains(&printed, "read: tasks/build.md");
    assert_contains(&printed, "Checked 2 plans;");
}

#[test]
fn a_repeated_box_in_a_phase_about_progress_is_a_repeat() {
    let scratch = Scratch::repo();
    let boxes = "- [x] 1. Track it\n\n- [ ] 1. Track it\n";
    scratch.write(".kiro/specs/a/tasks.md", format!("## Phase 1: Progress tracker\n{boxes}"));
    assert_eq!(scratch.rules(&[]), ["duplicate-id"]);
}

#[test]
fn a_change_of_openspecs_has_no_plan_but_its_tasks() {
    let scratch = Scratch::repo();
    scratch.write(
        "openspec/changes/a/rollout.md",
        "# Rollout Plan\n\n## Step 1: Push\n\n## Step 2: Pop\n",
    );
    assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 1 plan;");
    scratch.write("openspec/changes/a/tasks.md", "## 1. Queue\n\n- [ ] 1.1 Push\n");
    assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 1 plan;");
}

//! The `tasks.md` of spec-kit, Kiro and OpenSpec.

use serde_json::json;

use super::{column, converted, graph, install};
use crate::engine::fixture::Project;
use crate::support::{Scratch, assert_contains};

const SPECKIT: &str = "specs/001-a/tasks.md";
const KIRO: &str = ".kiro/specs/a/tasks.md";
const OPENSPEC: &str = "openspec/changes/a/tasks.md";

#[test]
fn an_ordinary_list_is_no_plan() {
    let scratch = Scratch::new();
    install(&scratch, "kiro");
    scratch.write("specs/home/list.md", "# To do\n\n- [ ] Buy milk\n- [x] 2. Call the bank\n");
    scratch.write("tasks.md", "Buy milk.\n");
    assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 1 plan;");
    assert_eq!(scratch.rules(&["--kind", "plan", "tasks.md"]), ["plan-empty"]);
    scratch.write(KIRO, "# Implementation Plan\n");
    assert_eq!(scratch.rules(&[]), ["plan-empty"]);
}

#[test]
fn parallel_items_on_one_file_are_one_finding_whose_fix_drops_the_mark() {
    let scratch = Scratch::new();
    let text = "## Phase 1: Setup\n\n\
        - [ ] T001 [P] Add the model in src/a.py\n\
        - [ ] T002 [P] Add the view in src/b.py, using src/a.py\n\
        - [ ] T003 [P] [US1] `src/a.py` に検証を追加する\n\n\
        ## Phase 2: Polish\n\n\
        - [ ] T004 [P] Tidy src/a.py\n\
        - [ ] T005 [P] Comment src/a.py\n";
    scratch.write(SPECKIT, text);
    insta::assert_snapshot!(scratch.harness(&["lint"]).exits(0).stdout);
    assert_eq!(scratch.rules(&["--fix", "--unsafe-fixes"]), [""; 0]);
    assert_eq!(scratch.read(SPECKIT), text.replace("T003 [P]", "T003").replace("T005 [P]", "T005"));
    scratch.write(SPECKIT, format!("<!-- harness-allow file-conflict: they are small -->\n{text}"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn files_of_one_name_conflict_only_in_one_folder() {
    let rules = |second: &str| {
        let scratch = Scratch::new();
        let text = format!(
            "## Phase 1: Setup\n\n- [ ] T001 [P] Create index.ts in src/queue/\n\
            - [ ] T002 [P] Create `index.ts` in `{second}`\n"
        );
        scratch.write(SPECKIT, text);
        scratch.rules(&[])
    };
    assert_eq!(rules("src/stack/"), [""; 0]);
    assert_eq!(rules("src/queue"), ["file-conflict"]);
}

#[test]
fn a_closing_check_may_open_with_the_id_of_its_task() {
    for (section, expected) in [("Compliance", &[][..]), ("Phase 2: Compliance", &["duplicate-id"])]
    {
        let scratch = Scratch::new();
        let tasks = "## Phase 1: Setup\n\n- [ ] T001 Push\n- [ ] T002 Pop\n";
        scratch.write(
            SPECKIT,
            format!("{tasks}\n## {section}\n\n### Speed\n\n- [ ] T001: It is fast\n"),
        );
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn sixty_items_cost_a_few_calls() {
    let project = Project::new();
    let item = |n: usize| {
        let heading =
            if n.is_multiple_of(20) { format!("## Phase {}\n", n / 20 + 1) } else { String::new() };
        format!("{heading}- [ ] T{:03} Do part {n}\n", n + 1)
    };
    project.write(SPECKIT, (0..60).map(item).collect::<String>());
    project.write(".harness.json", r#"{"preset": "scripted", "land_mode": "branch"}"#);
    assert_eq!(project.rules(&[]), [""; 0]);
    assert_contains(&project.harness(&["preflight", "a"]).exits(1).stdout, "acceptance-missing");
    project.write(
        ".harness.json",
        r#"{"preset": "scripted", "land_mode": "branch", "verify": "test -f README.md"}"#,
    );
    project.harness(&["run", "001-a"]).exits(0);
    assert_eq!(project.read(project.log("calls")).lines().count(), 6);
    assert_contains(&project.prompt("phase-2.implement.1"), "Do part 39");
}

#[test]
fn a_stated_dependency_goes_before_document_order() {
    let scratch = Scratch::new();
    scratch.write(
        SPECKIT,
        "- [ ] T001 A (depends on T002-T003)\n- [ ] T002 B\n- [ ] T003 C\n- [ ] T004 D\n",
    );
    assert_eq!(column(&scratch, SPECKIT, "wave"), json!([3, 1, 2, 4]));
    scratch
        .write(SPECKIT, "- [ ] T001 A (depends on T002)\n- [ ] T002 B (depends on T001, T009)\n");
    assert_eq!(scratch.rules(&[]), ["dependency-cycle", "unknown-dependency"]);
}

#[test]
fn no_box_is_dropped_in_silence() {
    let scratch = Scratch::new();
    scratch.write(SPECKIT, "- [ ] T001 A\n```sh\nmake\n- [ ] T002 B\n- [ ] Then this\n\n```text\n- [ ] T003 Quoted\n```\n");
    assert_eq!(column(&scratch, SPECKIT, "id"), json!(["T001", "T002"]));
    assert_eq!(scratch.rules(&[]), ["schema", "syntax"]);
    scratch.write(SPECKIT, "- [ ] T001 A\n<!--\n- [ ] T002 B\n-->\n\n## Checklist\n\n- [ ] T001 has a path\n- [ ] All is well\n");
    assert_eq!(column(&scratch, SPECKIT, "id"), json!(["T001"]));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn a_look_is_manual_and_a_decision_is_a_gate() {
    let scratch = Scratch::new();
    let items = "- [ ] 1. Manual testing on a phone\n- [ ] 2. Manually test it and fix what is wrong\n- [ ] 3. Ask the user which theme to use\n";
    scratch.write(KIRO, items);
    let tasks = converted(&scratch, KIRO);
    assert_eq!(
        tasks[0]["acceptance"],
        json!([{"text": "Manual testing on a phone", "manual": true}])
    );
    assert_eq!(tasks[1]["acceptance"][1]["review"], true);
    assert_eq!(scratch.rules(&[]), ["gate-open"]);
    scratch.write(KIRO, items.replace("[ ] 3", "[x] 3"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn kiro_takes_its_hierarchy_from_the_ids() {
    let scratch = Scratch::new();
    scratch.write(KIRO, "- [x] 1. A\n- [x] 1.1 B\n- [ ]* 1.2 C\n- [ ] 2. D\n    - [ ] 2.1 E\n        - [ ] 2.1.1 F\n          - _Depends:_ 1\n");
    assert_eq!(graph(&scratch, KIRO)["groups"], json!(["1", "2", "2.1"]));
    assert_eq!(column(&scratch, KIRO, "deps"), json!([[], ["1.1"], ["1.1", "1.2"]]));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(KIRO, "- [x] 1. A\n\n\n- [ ] 1. A\n  - [ ] 1.1 B\n");
    assert_eq!(scratch.rules(&[]), ["done-out-of-order", "duplicate-id"]);
    assert_eq!(scratch.rules(&["--fix", "--unsafe-fixes"]), [""; 0]);
    assert_eq!(scratch.read(KIRO), "- [ ] 1. A\n  - [ ] 1.1 B\n");
}

#[test]
fn a_parent_with_work_of_its_own_hands_it_to_its_first_child() {
    let scratch = Scratch::new();
    let tests = "- [ ] 1. Show the bug\n  - This test MUST FAIL on the old code\n- [ ] 2. Pin the rest (BEFORE implementing the fix)\n";
    scratch.write(
        KIRO,
        format!("{tests}- [ ] 3. Mend it\n  - Change `src/a.ts`\n- [ ]\\* 3.1 Test it\n"),
    );
    let tasks = converted(&scratch, KIRO);
    assert_eq!(
        tasks.iter().map(|task| task["red"] == true).collect::<Vec<_>>(),
        [true, true, false]
    );
    assert_eq!(tasks[2]["desc"], "Mend it\n  - Change `src/a.ts`\n\nTest it");
    assert_eq!(tasks[2]["files_guessed"], json!(["src/a.ts"]));
}

#[test]
fn a_task_that_the_wave_block_omits_follows_what_stands_above_it() {
    let scratch = Scratch::new();
    let write = |waves: &str| {
        let items = "- [ ] 1. A\n  - [ ] 1.1 B\n  - [ ] 1.2 C\n- [ ] 2. Checkpoint\n- [ ] 3. D\n";
        scratch.write(KIRO, format!("{items}\n## Graph\n\n```json\n{{\"waves\": {waves}}}\n```\n"));
    };
    write(r#"[{"id": 0, "tasks": ["1.1", "3"]}, {"id": 1, "tasks": ["1.2"]}]"#);
    assert_eq!(column(&scratch, KIRO, "wave"), json!([0, 1, 2, 0]));
    assert_eq!(scratch.lint(&[])[0]["message"], "the wave block omits task `2`");
    write("[[1], [2, 3]]");
    assert_eq!(column(&scratch, KIRO, "wave"), json!([1, 1, 2, 2]));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    write("[[1], [2");
    assert_eq!(column(&scratch, KIRO, "wave"), json!([1, 2, 3, 4]));
    assert_eq!(scratch.rules(&[]), ["syntax"]);
}

#[test]
fn requirements_are_checked_in_any_language() {
    let scratch = Scratch::new();
    scratch.write(
        ".kiro/specs/a/requirements.md",
        "### 要件 1: 挨拶\n\n#### 受け入れ基準\n\n1. 一\n1. 二\n",
    );
    scratch.write(KIRO, "- [ ] 1. 挨拶\n  - _Requirements: 1.1–1.2, すべて, Design section 4_\n");
    install(&scratch, "speckit");
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(KIRO, "- [ ] 1. 挨拶\n  - **Validates: Requirements 1.3, R2.1**\n");
    scratch.write(
        "specs/001-greeting/tasks.md",
        "- [ ] T001 [US2] Meet FR-002\n- [ ] T002 Keep FR-009 of spec 014\n- [ ] T003 Show \"US4\"\n",
    );
    for finding in scratch.lint(&[]) {
        assert_contains(
            finding["message"].as_str().unwrap(),
            "does not define (and 1 more like it)",
        );
    }
    assert_eq!(scratch.rules(&[]), ["unknown-requirement"; 2]);
}

#[test]
fn openspec_names_every_box() {
    let scratch = Scratch::new();
    scratch.write(
        OPENSPEC,
        "## Build\n\n- [ ] 1. A\n- [ ] 1.1 B\n\n## Test\n\n1. [ ] 1. C\n```\n- [ ] D\n```\n",
    );
    assert_eq!(column(&scratch, OPENSPEC, "id"), json!(["1.1-2", "1.1", "2.1", "2.2"]));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(OPENSPEC, "- [ ] 1.1 A\n- [ ] 1.1 B\n");
    assert_eq!(scratch.rules(&[]), ["duplicate-id"]);
}

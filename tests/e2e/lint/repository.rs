//! A plan against the repository as it will be before each of its tasks.

use serde_json::json;

use crate::support::{Scratch, assert_contains, task};

const NONE: [&str; 0] = [];

fn project() -> Scratch {
    let scratch = Scratch::repo();
    scratch.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    scratch.write("src/app.ts", "legacy();\n");
    scratch
}

/// Writes a GSD plan of one step, with these lines in its frontmatter and in that step.
fn phase_plan(scratch: &Scratch, id: &str, front: &str, file: &str, step: &str) -> String {
    let path = format!(".planning/phases/{}-shop/{id}-PLAN.md", &id[..2]);
    let verify = if step.contains("<verify>") {
        ""
    } else {
        "<verify><automated>npm test</automated></verify>"
    };
    scratch.write(&path, format!(
        "---\n{front}\nfiles_modified: [{file}]\n---\n<task>\n<name>Build it</name>\n<files>{file}</files>\n{step}\n{verify}\n</task>\n"
    ));
    path
}

#[test]
fn a_script_counts_once_the_task_or_an_earlier_one_may_add_it() {
    let scratch = project();
    let user = |deps: &[&str]| {
        task("use", json!({"verify": "npm run e2e", "deps": deps, "files_modify": ["a.ts"]}))
    };
    let maker = |desc: &str| {
        task("add", json!({"desc": desc, "verify": "npm test", "files_modify": ["package.json"]}))
    };
    scratch.plan(&[maker("Raise the version."), user(&["add"])]);
    assert_eq!(scratch.rules(&[]), NONE);
    scratch.plan(&[maker("Raise the version."), user(&[])]);
    assert_eq!(scratch.rules(&[]), ["acceptance-not-found"]);
    scratch.plan(&[maker("Add the script e2e."), user(&[])]);
    assert_eq!(scratch.rules(&[]), ["dependency-missing"]);
}

#[test]
fn what_another_open_plan_claims_counts_as_there() {
    let scratch = project();
    let own = phase_plan(
        &scratch,
        "02-01",
        "wave: 1",
        "src/b.ts",
        "<read_first>src/types.ts</read_first>",
    );
    assert_eq!(scratch.rules(&[&own]), ["input-not-found"]);
    let other = phase_plan(&scratch, "01-01", "wave: 1", "src/types.ts", "");
    assert_eq!(scratch.rules(&[&own]), NONE);
    scratch.write(other.replace("PLAN", "SUMMARY"), "Done.\n");
    assert_eq!(scratch.rules(&[&own]), ["input-not-found"]);
}

#[test]
fn an_input_is_excused_where_its_absence_is_no_surprise() {
    let scratch = project();
    scratch.write(".gitignore", "*.gen.ts\n");
    let reads = "<context>\n@src/app.ts\n@.planning/STATE.md\n</context>\n<read_first>\n- src/a.ts (if it exists)\n\
        - src/api.gen.ts, lib/gone/b.ts\n- src/app.ts — as src/c.ts did\n- src/e.ts (Plan 03 output)\n- src/g.ts (TASK-006)\n- src/f.ts (now deleted)\n- src/app.ts（全文，src/d.ts）\n</read_first>";
    phase_plan(&scratch, "01-01", "wave: 1", "src/b.ts", reads);
    assert_eq!(scratch.rules(&[]), NONE);
    phase_plan(&scratch, "01-01", "wave: 1", "src/b.ts", "<context>\n@src/ap.ts\n</context>");
    assert_eq!(scratch.lint(&[])[0]["help"], "did you mean `src/app.ts`?");
}

#[test]
fn the_unsafe_fix_adds_the_dependency_in_each_notation() {
    let scratch = project();
    phase_plan(&scratch, "01-01", "wave: 1", "src/types.ts", "");
    for front in ["wave: 1", "wave: 1\ndepends_on: []", "depends_on: [ ]"] {
        let own = phase_plan(
            &scratch,
            "01-02",
            front,
            "src/b.ts",
            "<read_first>src/types.ts</read_first>",
        );
        assert_eq!(scratch.rules(&[]), ["dependency-missing"], "{front}");
        scratch.harness(&["lint", "--fix"]);
        assert_eq!(scratch.rules(&[]), ["dependency-missing"], "{front}");
        scratch.harness(&["lint", "--fix", "--unsafe-fixes"]);
        assert_contains(&scratch.read(own), "depends_on: [\"01-01\"");
        assert_eq!(scratch.rules(&[]), NONE, "{front}");
    }

    let scratch = project();
    let maker = |id: &str| {
        task(id, json!({"verify": "npm test", "files_modify": [format!("src/{id}.test.ts")]}))
    };
    let check = "npm test -- src/a.test.ts src/b.test.ts";
    for fields in [json!({"verify": check}), json!({"verify": check, "deps": ["a"]})] {
        scratch.plan(&[maker("a"), maker("b"), task("c", fields)]);
        scratch.harness(&["lint", "--fix", "--unsafe-fixes"]).exits(0);
        let mut deps =
            super::tasks_of(&scratch, "plans/p.jsonl")[2]["deps"].as_array().unwrap().clone();
        deps.sort_by_key(ToString::to_string);
        assert_eq!(deps, ["a", "b"]);
    }

    let scratch = project();
    let section = |id: u8, after: &str, check: &str| {
        format!(
            "### Task {id}: Part\n\n**Blocked by:** {after}\n\n**Files:**\n- Create: `src/{id}.test.ts`\n\nRun: `{check}`\n\n"
        )
    };
    let sections = [
        section(1, "none", "npm test"),
        section(2, "none", "npm test"),
        section(3, "Task 1", "npm test -- src/2.test.ts"),
    ];
    scratch.write("plans/p.md", sections.concat());
    scratch.harness(&["lint", "--fix", "--unsafe-fixes"]).exits(0);
    assert_contains(&scratch.read("plans/p.md"), "**Blocked by:** Task 1, Task 2\n");
}

#[test]
fn a_file_of_a_later_task_has_no_fix() {
    let scratch = project();
    let first = task("a", json!({"verify": "test -f src/b.ts", "files_modify": ["src/a.ts"]}));
    scratch.plan(&[
        first,
        task("b", json!({"deps": ["a"], "verify": "npm test", "files_modify": ["src/b.ts"]})),
    ]);
    let found = scratch.lint(&[]);
    assert_contains(
        found[0]["message"].as_str().unwrap(),
        "only task `b` makes, and that comes later",
    );
    assert_eq!(found[0]["fixable"], false);
}

#[test]
fn a_search_is_held_to_what_the_task_says_of_it() {
    let scratch = project();
    let rules = |step: &str| {
        phase_plan(&scratch, "01-01", "wave: 1", "src/app.ts", step);
        scratch.rules(&[])
    };
    let count = "grep -c legacy src/app.ts";
    let counted = |check: &str, wish: &str| {
        rules(&format!(
            "<verify><automated>{check} && npm test</automated></verify>\n<done>`{count}` {wish}</done>"
        ))
    };
    assert_eq!(counted(count, "returns 0"), ["acceptance-impossible"]);
    assert_eq!(counted(count, "returns 0 or 1"), NONE);
    assert_eq!(counted(count, "exits 0"), NONE);
    assert_eq!(counted(&format!("! {count}"), "returns 0"), NONE);

    let coded = |lead: &str, wish: &str| {
        rules(&format!(
            "<action>\n{lead}\n```ts\n// No retry here.\nretry(0);\n```\n</action>\n<acceptance_criteria>\n- {wish}\n</acceptance_criteria>"
        ))
    };
    let wish = "`grep -c retry src/app.ts` returns `1`";
    assert_eq!(coded("Write `src/app.ts`:", wish), ["acceptance-impossible"]);
    assert_eq!(
        coded("Write `src/app.ts`:", "`grep retry src/app.ts` finds no matches"),
        ["acceptance-impossible"]
    );
    let first =
        "<verify>`grep retry src/app.ts` finds no matches</verify>\n<verify>`npm test`</verify>";
    assert_eq!(coded(&format!("{first}\nWrite `src/app.ts`:"), "It retries."), NONE);
    assert_eq!(
        coded("Write `src/app.ts`:", "`grep retry src/app.ts` finds no matches at the top"),
        NONE
    );
    assert_eq!(coded("Write `src/app.ts`:", &format!("{wish} (adjust as needed)")), NONE);
    assert_eq!(coded("Before, `src/app.ts` has:", wish), NONE);
    assert_eq!(coded("Write `src/app.ts`:", "`grep -c retry src/app.ts` returns ≥ 1"), NONE);
    assert_eq!(coded("Write `src/app.ts`:", "`grep -q retry src/app.ts` returns 0"), NONE);
}

#[test]
fn a_plan_in_prose_may_hedge_or_work_in_another_folder() {
    let scratch = project();
    scratch.write("web/package.json", r#"{"scripts": {"e2e": "playwright test"}}"#);
    let rules = |opening: &str, closing: &str| {
        let text =
            format!("# Plan\n\n{opening}\n\n### Task 1: Cart\n\nRun: `npm run e2e`\n\n{closing}\n");
        scratch.write("plans/p.md", text);
        scratch.rules(&[])
    };
    assert_eq!(rules("", ""), ["acceptance-not-found"]);
    assert_eq!(rules("Run all commands from `web/`.", ""), NONE);
    assert_eq!(rules("Run `npm run e2e` from `C:\\host-app`.", ""), NONE);
    assert_eq!(rules("", "If that script is missing, skip this."), NONE);
}

#[test]
fn a_check_that_passes_because_the_work_is_there_is_left_alone() {
    let scratch = project();
    scratch.write("src/app.ts", "// The cart is emptied after every order.\n");
    let rules = |title: &str, check: &str, expected: &str| {
        let files = "**Files:**\n- Modify: `src/app.ts`";
        scratch.write(
            "plans/p.md",
            format!("### Task 1: {title}\n\n{files}\n\nRun: `{check}`\n\n{expected}\n"),
        );
        scratch.rules(&[])
    };
    assert_eq!(rules("Empty the cart", "grep -q cart src/app.ts", ""), ["acceptance-already-met"]);
    assert_eq!(rules("Empty the cart", "grep -q cart src/app.ts", "Expected: still there"), NONE);
    assert_eq!(rules("Empty the cart", "grep -n cart src/app.ts", "Expected: 2+ uses"), NONE);
    assert_eq!(rules("Rename the cart", "grep -n cart src/app.ts", "Expected: ok"), NONE);
    assert_eq!(
        rules("Empty the cart", "grep -n cart src/app.ts", "Expected: ok"),
        ["acceptance-already-met"]
    );
    let edit = "Expected: ok\n\n```ts\ncart.clear();\n```";
    assert_eq!(rules("Empty the cart", "grep -n cart src/app.ts", edit), NONE);
    let code = "\n\n```ts\n// The cart is emptied after every order.\n```";
    assert_eq!(rules(&format!("Empty the cart{code}"), "grep -q cart src/app.ts", ""), NONE);
    assert_eq!(rules("Add the runner", "grep -q vitest package.json", ""), NONE);
    assert_eq!(rules("Cart\n\nCreate `src/app.ts`.", "test -f src/app.ts", ""), NONE);
    assert_eq!(rules("Create the app", "test -f src/app.ts", ""), NONE);
    assert_eq!(
        rules("Empty the cart", "grep -q 'The cart is emptied after every order' src/app.ts", ""),
        NONE
    );
    assert_eq!(rules("Empty the cart", "grep -c cart src/app.ts", "Expected: `3`"), NONE);
}

#[test]
fn a_test_that_the_task_asks_for_need_not_be_listed() {
    let scratch = project();
    let rules = |file: &str, action: &str| {
        let check = "<verify><automated>npm test -- src/cart.test.ts</automated></verify>";
        phase_plan(
            &scratch,
            "01-01",
            "wave: 1",
            file,
            &format!("<action>{action}</action>\n{check}"),
        );
        scratch.rules(&[])
    };
    assert_eq!(rules("src/app.ts", "Empty the cart."), ["acceptance-not-found"]);
    assert_eq!(rules("src/app.ts", "Empty the cart, and write a test for it."), NONE);
    assert_eq!(rules("src/cart.ts", "Empty the cart."), NONE);
    assert_eq!(rules("src/app.ts", "Build on the uncommitted work."), NONE);
    assert_eq!(rules("src/carts.test.ts", "Write a test for the cart."), ["acceptance-not-found"]);
}

#[test]
fn a_task_in_prose_that_lists_no_files_may_make_what_it_checks() {
    let scratch = project();
    let later = "### Task 2: More\n\n**Files:**\n- Create: `src/b.test.ts`\n\nRun: `npm test`\n";
    for (files, expected) in
        [("**Files:**\n- Modify: `src/app.ts`", &["dependency-missing"][..]), ("", &[])]
    {
        let first = format!("### Task 1: Start\n\n{files}\n\nRun: `npm test -- src/b.test.ts`\n\n");
        scratch.write("plans/p.md", first + later);
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_task_that_deletes_a_file_does_not_make_it() {
    let scratch = project();
    let section = |id: u8, file: &str| {
        format!("### Task {id}: Part\n\n**Files:**\n- {file}: `src/old.ts`\n\nRun: `npm test`\n\n")
    };
    for (verb, expected) in [("Create", &["dependency-missing"][..]), ("Delete", &[])] {
        scratch.write("plans/p.md", section(1, "Read") + &section(2, verb));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_count_of_0_is_no_gate_although_its_sentence_goes_on_to_a_success() {
    let scratch = project();
    let line = "- `grep -c legacy src/app.ts` returns 0; `grep -q modern src/app.ts` succeeds.";
    phase_plan(
        &scratch,
        "01-01",
        "wave: 1",
        "src/app.ts",
        &format!("<acceptance_criteria>\n{line}\n</acceptance_criteria>"),
    );
    assert_eq!(scratch.rules(&[]), NONE);
}

#[test]
fn a_result_is_no_part_of_its_command_however_the_sentence_is_written() {
    let scratch = project();
    scratch.write("Makefile", "check:\n\tnpm test\n");
    let wrapped = "- `grep -c legacy src/app.ts`\n  returns 0\n- `grep -rc legacy src/app.ts` is 0";
    for (lines, expected) in [
        (wrapped, &[][..]),
        ("- make check green; the page loads.", &[]),
        ("- make check greem", &["acceptance-not-found"]),
    ] {
        let step = format!("<acceptance_criteria>\n{lines}\n</acceptance_criteria>");
        phase_plan(&scratch, "01-01", "wave: 1", "src/app.ts", &step);
        assert_eq!(scratch.rules(&[]), expected, "{lines}");
    }
}

#[test]
fn lines_that_each_enter_the_same_folder_each_start_from_the_root() {
    let scratch = project();
    scratch.write("web/package.json", r#"{"scripts": {"test": "vitest run", "lint": "eslint ."}}"#);
    let script = "cd web && npm test\ncd web && npm run lint";
    let text = format!(
        "### Task 1: Cart\n\n- [ ] **Step 1: Run the checks**\n\n```bash\n{script}\n```\n\nExpected: PASS\n"
    );
    scratch.write("plans/p.md", text);
    let native = scratch.harness(&["convert", "plans/p.md"]).exits(0).stdout;
    for line in script.lines() {
        assert_contains(&native, &format!("\"{line}\""));
    }
}

#[test]
fn the_words_beside_a_path_or_a_count_are_heeded() {
    let scratch = project();
    for step in [
        "<read_first>src/main.ts OR src/app.ts</read_first>",
        "<read_first>src/main.ts - or wherever it starts</read_first>",
        "<read_first>src/main.ts or any other entry point</read_first>",
        "<acceptance_criteria>\n- npm run lint OR similar passes\n</acceptance_criteria>",
        "<verify><automated>grep -c legacy src/app.ts</automated>\nMust return >= 2\n</verify>",
    ] {
        phase_plan(&scratch, "01-01", "wave: 1", "src/app.ts", step);
        assert_eq!(scratch.rules(&[]), NONE, "{step}");
    }
}

#[test]
fn a_task_that_first_reads_a_file_does_not_make_it() {
    let scratch = project();
    let reads = "<read_first>src/types.ts</read_first>";
    phase_plan(&scratch, "01-01", "wave: 1", "src/b.ts", reads);
    phase_plan(&scratch, "01-02", "wave: 1", "src/types.ts", "");
    assert_eq!(scratch.rules(&[]), ["dependency-missing"]);
    phase_plan(&scratch, "01-02", "wave: 1", "src/types.ts", reads);
    assert_eq!(scratch.rules(&[]), NONE);

    let verify = "<verify><automated>npm test</automated></verify>";
    let later = format!("{verify}\n</task>\n<task>\n<name>Use it</name>\n{reads}\n{verify}");
    phase_plan(&scratch, "01-02", "wave: 1", "src/types.ts", &later);
    assert_eq!(scratch.rules(&[]), ["dependency-missing"]);
}

#[test]
fn an_ignored_file_that_is_called_generated_is_meant_to_stay_out() {
    let scratch = project();
    scratch.write(".gitignore", "out/\n.state/\nTimer\n*.csv\n");
    scratch.write("src/users.example.csv", "");
    scratch.write("dist/index.js", "");
    for (file, expected) in [
        ("`out/times.json`", &["claim-ignored"][..]),
        ("`out/times.json` (generated)", &[]),
        ("`.state/times.json`", &[]),
        ("`Timer` struct", &[]),
        ("`src/times.csv`", &["claim-ignored"]),
        ("`other-repository/times.csv`", &[]),
        ("`src/users.csv`", &[]),
        ("`dist/times.csv`", &[]),
        ("`src/dist/times.csv`", &["claim-ignored"]),
        ("`src/generated/times.csv`", &[]),
    ] {
        let files = format!("**Files:**\n- Create: {file}");
        scratch.write("plans/p.md", format!("### Task 1: Measure\n\n{files}\n\nRun: `npm test`\n"));
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn claims_that_git_would_leave_out() {
    let scratch = project();
    scratch.write(".gitignore", "lib/\n*.log\n!keep.log\n.env\n");
    scratch.write("src/.gitignore", "/gen\n");
    scratch.write("lib/old.ts", "");
    scratch.write("lib/local.ts", "");
    scratch.git(&["add", "-f", "lib/old.ts"]);
    scratch.write(".gitmodules", "[submodule \"ui\"]\n\tpath = vendor/ui\n");
    scratch.write("vendor/ui/.git", "gitdir: ../../.git/modules/ui\n");
    scratch.git(&["init", "-q", "tools"]);
    for (claim, cause) in [
        ("src/lib/a.ts", "ignored by `lib/` in .gitignore"),
        ("lib/local.ts", "ignored by `lib/`"),
        ("src/gen/**", "ignored by `/gen` in src/.gitignore"),
        ("vendor/ui/a.ts", "the submodule `vendor/ui`"),
        ("tools/a.ts", "a repository of its own"),
        ("lib/old.ts", ""),
        ("keep.log", ""),
        ("gen/a.ts", ""),
        (".env", ""),
        ("vendor/ui", ""),
    ] {
        scratch.plan(&[task("a", json!({"verify": "npm test", "files_modify": [claim]}))]);
        let mut found = scratch.lint(&["plans"]);
        found.retain(|finding| finding["rule"] == "claim-ignored");
        assert_eq!(found.len(), usize::from(!cause.is_empty()), "{claim}: {found:?}");
        found.iter().for_each(|it| assert_contains(it["message"].as_str().unwrap(), cause));
    }
}

#[test]
fn a_project_in_a_subfolder_is_looked_up_from_there() {
    let scratch = project();
    scratch.write("shop/.harness.json", "{}");
    scratch.write("shop/Makefile", "test:\n\tpytest\n");
    let record = task("a", json!({"verify": ["make test", "cd .. && npm test", "make check"]}));
    scratch.write("shop/plans/p.jsonl", format!("{record}\n"));
    let found = scratch.lint(&["shop/plans"]);
    assert_eq!(found.len(), 1, "{found:?}");
    assert!(found[0]["message"].as_str().unwrap().starts_with("Makefile has no target `check`"));
}

#[test]
fn warnings_block_nothing_and_a_dry_run_shows_them() {
    let scratch = super::preflight::ready(project());
    scratch.write("package.json", r#"{"scripts": {"lint": "echo none"}}"#);
    scratch.plan(&[task("a", json!({"verify": ["npm run lint", "npm run e2e"]}))]);
    scratch.commit();
    scratch.harness(&["preflight", "p"]).exits(0);
    let said = scratch.harness(&["run", "p", "--dry-run"]).exits(0).stderr;
    for part in ["acceptance-vacuous", "acceptance-not-found", "The plan has 2 warnings."] {
        assert_contains(&said, part);
    }
}

#[test]
fn a_file_that_its_author_may_not_have_committed_is_left_alone() {
    let scratch = project();
    let rules = |file: &str, more: &str| {
        let step = format!("<read_first>{file}</read_first>\n{more}");
        phase_plan(&scratch, "01-01", "wave: 1", "src/b.ts", &step);
        scratch.rules(&[])
    };
    assert_eq!(rules("src/cart.ts", ""), ["input-not-found"]);
    assert_eq!(rules("src/cart.ts", "From src/cart.ts:\n```ts\ntype Cart = {};\n```"), NONE);
    assert_eq!(rules("src/notes.md", ""), NONE);
    assert_eq!(rules("src/cart.ts (ler se existir)", ""), NONE);
}

#[test]
fn a_plan_may_count_from_the_package_of_its_files_or_mean_another_folder() {
    let scratch = project();
    scratch.write("web/package.json", r#"{"scripts": {"e2e": "playwright test"}}"#);
    let rules = |file: &str, check: &str, remark: &str| {
        let step =
            format!("<action>{remark}</action>\n<verify><automated>{check}</automated></verify>");
        phase_plan(&scratch, "01-01", "wave: 1", file, &step);
        scratch.rules(&[])
    };
    assert_eq!(rules("src/b.ts", "npm run e2e", ""), ["acceptance-not-found"]);
    assert_eq!(rules("web/b.ts", "npm run e2e", ""), NONE);
    assert_eq!(rules("src/b.ts", "npm run e2e", "See web/cart.ts."), NONE);
    assert_eq!(rules("src/b.ts", "cd ../shop-site && npm test", ""), ["acceptance-not-found"]);
    assert_eq!(rules("src/b.ts", "cd ../shop-site && npm test", "Start shop-site afresh."), NONE);
}

#[test]
fn a_task_has_what_it_moves_into_place_and_the_test_that_it_asks_for() {
    let scratch = project();
    let rules = |later: &str, step: &str| {
        phase_plan(&scratch, "01-01", "wave: 1", "src/app.ts", step);
        phase_plan(&scratch, "01-02", "wave: 2", later, "");
        scratch.rules(&[])
    };
    let read = "<read_first>lib/cart.ts</read_first>";
    assert_eq!(rules("lib/cart.ts", read), ["dependency-missing"]);
    assert_eq!(rules("lib/cart.ts", &format!("{read}\n<action>Rename old to lib.</action>")), NONE);
    let check = "<verify><automated>npm test -- src/cart.test.ts</automated></verify>";
    assert_eq!(rules("src/cart.test.ts", check), ["dependency-missing"]);
    assert_eq!(rules("src/cart.test.ts", &format!("<action>Write tests.</action>\n{check}")), NONE);
}

#[test]
fn an_ignored_file_that_is_singled_out_local_or_a_by_product_is_meant_to_stay_out() {
    let scratch = project();
    scratch.write(".gitignore", "out/\nstack.yml\n");
    for (line, expected) in [
        ("Create: `out/a.ts`", &["claim-ignored"][..]),
        ("Modify: `out/a.ts`", &[]),
        ("Create: `out/shop.db`", &[]),
        ("Create: `out/data/users.json`", &[]),
        ("Create: `out/data/users.ts`", &["claim-ignored"]),
        ("Create: `src/stack.yml`", &[]),
    ] {
        let text = format!("### Task 1: Deploy\n\n**Files:**\n- {line}\n\nRun: `npm test`\n");
        scratch.write("plans/p.md", text);
        assert_eq!(scratch.rules(&[]), expected, "{line}");
    }
}

#[test]
fn a_file_to_modify_may_be_a_template_or_come_from_another_open_plan() {
    let scratch = project();
    let write = |path: &str, line: &str| {
        scratch
            .write(path, format!("### Task 1: Cart\n\n**Files:**\n- {line}\n\nRun: `npm test`\n"))
    };
    for path in ["`{library}/cart.ts`", "`src/.../cart.ts`", "`src/cart.ts` (confirm exact file)"] {
        write("plans/p.md", &format!("Modify: {path}"));
        assert_eq!(scratch.rules(&[]), NONE, "{path}");
    }
    write("plans/p.md", "Modify: `src/cart.ts`");
    assert_eq!(scratch.rules(&[]), ["claim-not-found"]);
    write("plans/q.md", "Create: `src/cart.ts`");
    assert_eq!(scratch.rules(&[]), NONE);
}

#[test]
fn a_cargo_test_whose_file_the_plan_names_counts_as_there() {
    let scratch = Scratch::repo();
    scratch.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    scratch.write("src/lib.rs", "");
    let rules = |text: &str| {
        let plan = format!("### Task 1: Cart\n\n{text}\n\nRun: `cargo test --test cart`\n");
        scratch.write("plans/p.md", plan);
        scratch.rules(&[])
    };
    assert_eq!(rules("Empty it."), ["acceptance-not-found"]);
    assert_eq!(rules("The cases go in tests/cart.rs."), NONE);
}

#[test]
fn an_input_may_come_from_a_dependency_that_is_itself_missing() {
    let scratch = project();
    let reads = "<read_first>src/types.ts</read_first>";
    phase_plan(&scratch, "01-02", "depends_on: [01-01]", "src/b.ts", reads);
    assert_eq!(scratch.rules(&[]), ["unknown-dependency"]);
}

#[test]
fn a_task_that_checks_that_a_file_is_gone_does_not_make_it() {
    let scratch = project();
    phase_plan(&scratch, "01-01", "wave: 1", "src/b.ts", "<read_first>src/old/a.ts</read_first>");
    for (check, expected) in
        [("test ! -d src/old", &NONE[..]), ("test -d src/old", &["dependency-missing"])]
    {
        let verify = format!("<verify><automated>{check} && npm test</automated></verify>");
        phase_plan(&scratch, "01-02", "wave: 1", "src/old/a.ts", &verify);
        assert_eq!(scratch.rules(&[]), expected, "{check}");
    }
}

#[test]
fn a_search_before_the_step_that_writes_is_a_look() {
    let scratch = project();
    let start = "### Task 1: Rewrite it\n\n**Files:**\n- Modify: `src/app.ts`\n\nRun: `grep -q legacy src/app.ts`\n\n";
    for (step, expected) in [("Write the file", &NONE[..]), ("Commit", &["acceptance-already-met"])]
    {
        scratch.write("plans/p.md", format!("{start}- [ ] **Step 3: {step}**\n"));
        assert_eq!(scratch.rules(&[]), expected, "{step}");
    }
}

#[test]
fn a_scripts_status_does_not_matter_where_its_output_is_searched() {
    let scratch = project();
    scratch.write("package.json", r#"{"scripts": {"test": "vitest run; eslint ."}}"#);
    for (command, expected) in
        [("npm test", &["acceptance-masked"][..]), ("npm test | grep -q 'fail 0'", &NONE)]
    {
        scratch.plan(&[task("a", json!({"verify": command, "files_modify": ["a.ts"]}))]);
        assert_eq!(scratch.rules(&[]), expected, "{command}");
    }
}

#[test]
fn a_task_may_say_that_it_belongs_to_another_repository() {
    let scratch = project();
    for (line, expected) in [
        ("Do it.", &["acceptance-not-found"][..]),
        ("**Repository:** `billing`", &NONE),
        ("Run in `/home/me/billing`:", &NONE),
    ] {
        let text = format!(
            "### Task 1: Bill\n\n{line}\n\n**Files:**\n- Create: `a.ts`\n\nRun: `npm run lint`\n"
        );
        scratch.write("plans/p.md", text);
        assert_eq!(scratch.rules(&[]), expected, "{line}");
    }
}

#[test]
fn a_task_writes_what_its_text_says_even_if_its_list_omits_it() {
    let scratch = project();
    phase_plan(&scratch, "01-02", "wave: 1", "src/keep.txt", "");
    let verify = "<verify><automated>grep -q dist src/keep.txt</automated></verify>";
    for (action, expected) in
        [("Build it.", &["dependency-missing"][..]), ("Add dist to `keep.txt`.", &NONE)]
    {
        phase_plan(
            &scratch,
            "01-01",
            "wave: 1",
            "src/b.ts",
            &format!("<action>\n{action}\n</action>\n{verify}"),
        );
        assert_eq!(scratch.rules(&[]), expected, "{action}");
    }
}

#[test]
fn a_plan_may_count_from_the_package_that_has_its_folders() {
    for (folder, expected) in [("web/src", &[][..]), ("src", &["acceptance-not-found"])] {
        let scratch = Scratch::repo();
        scratch.write("package.json", "{}");
        scratch.write("web/package.json", r#"{"scripts": {"lint": "eslint"}}"#);
        scratch.write(format!("{folder}/main.ts"), "");
        scratch.write("plans/p.md", "# Q\n\n1. Create `src/queue.ts`\n2. Run `npm run lint`\n");
        assert_eq!(scratch.rules(&[]), expected);
    }
}

#[test]
fn a_plan_may_count_from_the_only_package() {
    let scratch = Scratch::repo();
    scratch.write("shop/package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    scratch.write("shop/tsconfig.json", "{}");
    scratch.write("shop/app/a.ts", "");
    let text =
        "### Task 1: Bill\n\n**Files:**\n- Create: `app/b.ts`\n\nRun: `npx tsc -p tsconfig.json`\n";
    scratch.write("plans/p.md", text);
    assert_eq!(scratch.rules(&[]), NONE);
}

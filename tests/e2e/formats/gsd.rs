//! GSD's phase folders.

use serde_json::json;

use super::{column, converted, graph};
use crate::engine::fixture::Project;
use crate::support::{BINARY, Output, Scratch, assert_contains, rules_of};

const PHASE: &str = ".planning/phases/02-api";

fn plan(front: &str, task: &str) -> String {
    format!("---\n{front}\n---\n<task type=\"auto\">\n<name>Work</name>\n{task}\n</task>\n")
}

fn checked(front: &str) -> String {
    plan(front, "<verify><automated>make test</automated></verify>")
}

fn write(scratch: &Scratch, id: &str, text: String) -> String {
    let path = format!("{PHASE}/{id}-PLAN.md");
    scratch.write(&path, text);
    path
}

#[test]
fn a_phase_is_one_plan_however_it_is_named() {
    let scratch = Scratch::new();
    let first = write(&scratch, "02-01", checked("wave: 1\nfiles_modified: [a.rs]"));
    let second = write(&scratch, "02-02", checked("wave: 1\nfiles_modified: [a.rs]"));
    for paths in [&["."][..], &[PHASE], &[&first], &[&first, &second]] {
        let output = scratch.harness(&[&["lint", "--format", "json"], paths].concat()).exits(1);
        assert_eq!(rules_of(&output.json_lines()), ["file-conflict"]);
        assert_contains(&output.stderr, "Checked 1 plan; skipped 0");
    }
    for name in [PHASE, &second, "02-api", "api"] {
        assert_eq!(column(&scratch, name, "id"), json!(["02-01", "02-02"]));
    }
    let unsaved =
        scratch.write(scratch.top.join("unsaved"), checked("wave: 2\nfiles_modified: [a.rs]"));
    let mut command = scratch.command(BINARY);
    command
        .args(["lint", "-", "--stdin-filename", &second])
        .stdin(std::fs::File::open(unsaved).unwrap());
    Output::of(&mut command).exits(0);

    scratch.write(".harness.json", r#"{"lint": {"exclude": ["02-02-PLAN.md"]}}"#);
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn one_key_does_not_make_a_markdown_plan_a_phase() {
    let scratch = Scratch::new();
    scratch.write("plans/api-plan.md", "---\ndepends_on: base\n---\n## Task 1: A\n\nRun: `make`\n");
    assert_eq!(graph(&scratch, "api-plan")["dialect"], "markdown");
    scratch.write("work/01-PLAN.md", checked("wave: 1"));
    assert_eq!(graph(&scratch, "work")["dialect"], "gsd");
}

#[test]
fn dependencies_are_resolved_in_every_spelling() {
    let scratch = Scratch::new();
    scratch.write(".planning/phases/01-base/01-01-PLAN.md", checked("wave: 9"));
    write(
        &scratch,
        "02-01",
        checked("wave: 1\ndepends_on: [01, 01-01, phase-1, 01-base, 01-base-01]"),
    );
    write(&scratch, "02-01b", checked("wave: 2\ndepends_on: \"1\""));
    write(&scratch, "02-02", checked("wave: 3\ndepends_on:\n  - 2.1\n  - 02-01b-PLAN.md"));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    assert_eq!(column(&scratch, PHASE, "deps"), json!([[], ["02-01"], ["02-01", "02-01b"]]));
    write(&scratch, "02-02", checked("wave: 3\ndepends_on: [02-api-01]"));
    assert_eq!(column(&scratch, PHASE, "deps"), json!([[], ["02-01"], ["02-01"]]));
    write(&scratch, "02-02", checked("wave: 3\ndepends_on: [02-01-react-19-PLAN.md]"));
    assert_eq!(column(&scratch, PHASE, "deps"), json!([[], ["02-01"], ["02-01"]]));
    for unknown in ["02-07", "07", "01-02", "09-01", "database", "auth-01"] {
        write(&scratch, "02-03", checked(&format!("wave: 4\ndepends_on: [{unknown}]")));
        assert_eq!(scratch.rules(&[]), ["unknown-dependency"], "{unknown}");
    }
}

#[test]
fn only_what_must_exit_zero_is_a_gate() {
    let cases: [(&str, &[&str]); 19] = [
        ("<acceptance_criteria>`scripts/build.sh` exists</acceptance_criteria>", &[]),
        ("<verify>test suite passes</verify>", &[]),
        ("<verify>`curl localhost/health` returns ok</verify>", &[]),
        (
            "<automated>MISSING — see the next task</automated>\n<automated>make</automated>",
            &["make"],
        ),
        ("<automated>MISSING</automated>", &["MISSING"]),
        ("<verify>make lint &amp;&amp; make test</verify>", &["make lint && make test"]),
        ("<verify>npm run build succeeds without errors</verify>", &["npm run build"]),
        ("<verify>Types are sound: `npx tsc --noEmit`</verify>", &["npx tsc --noEmit"]),
        ("<verify><automated>`make test`</automated></verify>", &["make test"]),
        (
            "<verify>\n  ```sh\n  make a\n  # then\n  make b\n  ```\n</verify>",
            &["make a", "make b"],
        ),
        ("<verify>\n```sh\ncd web\nnpm test\n```\n</verify>", &["cd web\nnpm test"]),
        ("<verify>make sure that the page loads</verify>", &[]),
        ("<verify>Run `npm run dev` and open the page</verify>", &[]),
        ("<verify>curl localhost:3000 returns 200</verify>", &[]),
        ("<verify>`npm test` in web/ passes</verify>", &[]),
        (
            "<acceptance_criteria>\n- pytest -q exits 0.\n- `a.py` exists\n</acceptance_criteria>",
            &["pytest -q"],
        ),
        (
            "<acceptance_criteria>\n- `ls a | wc -l` prints 3\n- `make test` fails\n</acceptance_criteria>",
            &[],
        ),
        ("<acceptance_criteria>`node cli.js <file>` exits 0</acceptance_criteria>", &[]),
        (
            "<automated>grep -c old a.rs</automated>\n<acceptance_criteria>`grep -c old a.rs` → 0</acceptance_criteria>",
            &[],
        ),
    ];
    let scratch = Scratch::new();
    for (body, commands) in cases {
        write(&scratch, "02-01", plan("wave: 1", body));
        assert_eq!(column(&scratch, PHASE, "commands")[0], json!(commands), "{body}");
    }
}

#[test]
fn a_half_written_plan_is_read_as_far_as_it_goes() {
    let scratch = Scratch::new();
    let body =
        "<task>\n<name>一</name>\n```js\n<task>\n<name>二</name>\n<verify>make</verify>\n</task>\n";
    write(&scratch, "02-01", format!("---\nwave: 3\nvia: `a`, `b`\n---\n{body}"));
    let findings = scratch.lint(&[]);
    assert_eq!(rules_of(&findings), ["syntax", "syntax"]);
    assert!(findings.iter().all(|finding| finding["severity"] == "warning"));
    let task = &graph(&scratch, PHASE)["tasks"][0];
    assert_eq!((&task["steps"], &task["wave"]), (&json!(["一", "二"]), &json!(3)));

    write(&scratch, "02-01", checked("depends_on: [01"));
    assert_eq!(scratch.lint(&[])[0]["severity"], "error");
    write(
        &scratch,
        "02-01",
        "## Task 1: Fix it\n\n**Files:** `a.rs`\n**Verify:** `make test` passes\n".into(),
    );
    write(&scratch, "02-02", String::new());
    assert_eq!(scratch.rules(&[]), ["schema"]);
    assert_eq!(column(&scratch, PHASE, "commands"), json!([["make test"], []]));
    assert_eq!(column(&scratch, PHASE, "files")[0], json!(["a.rs"]));
}

#[test]
fn the_check_of_a_red_step_is_no_gate() {
    let scratch = Scratch::new();
    let red = "<task>\n<name>RED: write the test</name>\n<verify><automated>! make test</automated></verify>\n</task>\n";
    write(&scratch, "02-01", format!("---\nwave: 1\n---\n{red}"));
    write(&scratch, "02-02", checked("wave: 2").replace("<task type", &format!("{red}<task type")));
    assert_eq!(scratch.rules(&[]), [""; 0]);
    assert_eq!(column(&scratch, PHASE, "commands"), json!([[], ["make test"]]));
    assert_eq!(converted(&scratch, PHASE)[0]["red"], true);
}

#[test]
fn a_decision_blocks_until_it_is_answered_or_its_plan_is_done() {
    let project = Project::new();
    let decision = "<task type=\"checkpoint:decision\">\n<decision>Which store?</decision>\n<option id=\"disk\"></option>\n<option id=\"redis\"></option>\n</task>\n";
    write(&project, "02-01", checked("wave: 1\nfiles_modified: [a.rs]") + decision);
    write(&project, "02-02", checked("wave: 2\nfiles_modified: [a.rs]"));
    let preflight = |flags: &[&str]| {
        project.harness(
            &[&["preflight", "api", "--preset=scripted", "--land-mode=branch"], flags].concat(),
        )
    };
    assert_contains(
        &preflight(&[]).exits(1).stdout,
        "`02-01.2` is open: `Which store? (disk, redis)`",
    );
    preflight(&["--decide", "02-01.2=disk"]).exits(0);
    // Nor can a finished plan be in conflict with an open one.
    write(&project, "02-02", checked("wave: 1\nfiles_modified: [a.rs]"));
    project.write(format!("{PHASE}/02-01-SUMMARY.md"), "");
    preflight(&[]).exits(0);
}

#[test]
fn fixes_and_allows_are_written_in_the_plan() {
    let scratch = Scratch::new();
    let step = "<files>a.rs, app/[id].tsx</files>\n<automated>make &amp;&amp; make test | tail</automated>";
    for (list, mended) in [
        ("[]", "[a.rs, \"app/[id].tsx\"]"),
        ("[a.rs]", "[a.rs, \"app/[id].tsx\"]"),
        ("\n  - a.rs # old", "\n  - a.rs # old\n  - \"app/[id].tsx\""),
    ] {
        let path = write(&scratch, "02-01", plan(&format!("files_modified: {list}"), step));
        assert_eq!(scratch.rules(&[]), ["acceptance-masked", "claim-undeclared"]);
        assert_eq!(scratch.rules(&["--fix", "--unsafe-fixes"]), [""; 0]);
        assert_contains(&scratch.read(path), &format!("files_modified: {mended}\n"));
    }
    let allow = "  <!-- harness-allow acceptance-masked: only the log matters -->";
    write(&scratch, "02-01", plan("wave: 1", &format!("{allow}\n{step}")));
    write(&scratch, "02-02", plan("wave: 2", step));
    assert_eq!(
        scratch.lint(&[]).iter().map(|finding| &finding["id"]).collect::<Vec<_>>(),
        ["02-02"]
    );
}

#[test]
fn requirements_are_looked_up_in_the_planning_folder() {
    let scratch = Scratch::new();
    scratch.write(".planning/REQUIREMENTS.md", "- [ ] **API-01**: It answers.\n");
    write(&scratch, "02-01", checked("wave: 1\nrequirements: [API-01, API-02, OTHER-1]"));
    let findings = scratch.lint(&[]);
    assert_eq!(findings.len(), 1);
    assert_eq!(
        findings[0]["message"],
        "task `02-01` refers to `API-02`, which `REQUIREMENTS.md` does not define"
    );
}

#[test]
fn a_plan_with_its_extension_in_capitals_is_not_its_own_summary() {
    let scratch = Scratch::new();
    let path = ".planning/phases/01-shop/01-01-PLAN.MD";
    scratch.write(path, "---\nwave: 1\n---\n<task>\n<name>Build it</name>\n</task>\n");
    let graph = scratch.harness(&["graph", path, "--format", "json"]).json_lines();
    assert_eq!(graph[0]["tasks"][0]["done"], false);
}

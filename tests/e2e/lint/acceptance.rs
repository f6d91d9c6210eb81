//! Commands that prove nothing, and their sound lookalikes.

use serde_json::json;

use super::{checked_by, column};
use crate::support::{Scratch, assert_contains, rules_of, task};

/// Lints all the commands in one plan, and returns the rules raised by each.
fn rules_by_command(commands: &[&str]) -> Vec<(String, Vec<String>)> {
    let scratch = Scratch::new();
    let record = |(index, command)| task(&format!("t{index}"), json!({"verify": command}));
    scratch.plan(&commands.iter().enumerate().map(record).collect::<Vec<_>>());
    let findings = scratch.lint(&[]);
    let of = |(index, command): (usize, &&str)| {
        let places = |finding: &serde_json::Value| {
            let related = finding["related"].as_array().unwrap().iter();
            related.chain([finding]).any(|place| place["line"] == index + 1)
        };
        let own: Vec<_> = findings.iter().filter(|finding| places(finding)).cloned().collect();
        (command.to_string(), rules_of(&own))
    };
    commands.iter().enumerate().map(of).collect()
}

#[track_caller]
fn assert_each(expected: &[&str], commands: &[&str]) {
    let wrong: Vec<_> =
        rules_by_command(commands).into_iter().filter(|(_, rules)| rules != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_search_that_accepts_a_failure_masks_it() {
    assert_each(
        &["acceptance-masked"],
        &[
            "npm test 2>&1 | grep -E '(queue|passing|failing)'",
            "cargo test | tail -3 | grep -q 'ok\\|FAILED' && test -f a",
            "xcodebuild -project a -scheme b build | grep -e 'BUILD SUCCEEDED' -e 'BUILD FAILED'",
        ],
    );
}

#[test]
fn sound_commands_are_left_alone() {
    assert_each(
        &[],
        &[
            "make",
            "./app --version | grep -q 1.2",
            "set -o pipefail; npm test | tail -5",
            "npm test | grep -E '0 failed|all passed'",
            "npm test | grep -E 'parses an error|pushes'",
            "npm test && npm test | grep -E 'ok|FAILED'",
            "! npm test | grep -E 'FAIL|skipped'",
            "npm test | grep -E 'FAIL|skipped' && exit 1; test -f a",
            "./app --bad 2>&1 | grep -E 'usage|error'",
            "set -euo pipefail\nnpm test | tee log",
            "npm test | tee log; test ${PIPESTATUS[0]} = 0",
            "! grep -rn TODO src",
            "grep -q '|| true' ci.sh",
            "grep -q /Users/me/app/ notes.txt",
            "rm -f out || true; cargo test",
            "test \"$(ls | head -1)\" = a",
            "CI=1 npm test > /dev/null",
            "git diff --check && cargo test",
            "git diff --exit-code",
            "npx jest --watch=false",
            "go test ./... -run 'TestA|TestB'",
            "grep -c x f | xargs test 2 -eq",
            "grep -q x f || { echo missing; exit 1; }",
            "if grep -q x f; then exit 1; fi",
            "grep -q x f && exit 1; make",
            "cd web && npm ci\nnpm test",
            "[ -f .env ] && source .env\nnpm test",
            "npm test; echo \"exit $?\"",
            "npm start & sleep 2; curl -f localhost:3000",
            "make test & wait $!",
            "timeout 5 npm run dev; test $? = 124",
            "docker compose up --wait && make test",
            "sort < in > out && cmp out expected",
            "cat f | awk '{ exit $1 != 2 }'",
            "for f in a b; do test -f $f; done",
            "python3 - <<'END'\nassert [[[[[[[[[[[[1]]]]]]]]]]]]\nEND",
            "node -e 'f(g(h(i(j(k(l(m(n(o(p(q(1))))))))))))'",
            "/home/me/.cargo/bin/cargo test",
            "Rscript check.R",
            "just test the-parser",
            "out=$(make test)",
        ],
    );
}

#[test]
fn prose() {
    assert_each(
        &["acceptance-prose"],
        &[
            "All tests pass and the output is green",
            "make sure that the tests pass",
            "the page doesn't crash",
            "npm test passes",
            "Run npm test",
            "pytest <test file>",
            "pytest <file> -v",
            "pytest path/to/test.py",
            "TODO",
            "make {{target}}",
            "make test && (",
            "テストが通ること",
        ],
    );
}

#[test]
fn vacuous() {
    assert_each(
        &["acceptance-vacuous"],
        &[
            "true",
            "echo done",
            "exit 0",
            "git status",
            "git log --oneline | head -3",
            "git diff --check",
            "ls",
            "npm test || true",
            "npm test || :",
            "npm test | tail -3 || true",
            "cd web && npm test || echo failed",
            "grep -q x f && echo yes || echo no",
            "if grep -q x f; then echo yes; else echo no; fi",
            "(npm test || true)",
        ],
    );
}

#[test]
fn masked() {
    assert_each(
        &["acceptance-masked"],
        &[
            "cd web && npm test 2>&1 | tail -5",
            "cargo test | tee log",
            "cat out.txt | head",
            "grep x f | wc -l",
            "(make | tail -1) && make test",
            "npm test | tail -5; set -o pipefail",
            "npm run build && npm test\nnpm run lint",
            "test -f a && test -f b; make",
            "! grep -q x f\nmake",
            "npm test &",
            "npm test & make lint; wait",
        ],
    );
}

#[test]
fn absolute_paths() {
    assert_each(
        &["acceptance-absolute-path"],
        &[
            "cd /Users/me/code/app && npm test",
            "git -C /home/me/app diff --exit-code",
            "cd ~/code/app && make",
            "grep -q x \"/home/me/my app/f\"",
            "cargo test --manifest-path=/home/me/other/Cargo.toml",
        ],
    );
}

#[test]
fn endless() {
    assert_each(
        &["acceptance-endless"],
        &[
            "npx tsc --watch",
            "npm test -- --watchAll",
            "cd web && npm run dev",
            "pnpm test:watch",
            "python3 -m http.server",
            "uv run uvicorn app:app",
            "docker compose up",
            "tail -f log",
        ],
    );
}

#[test]
fn a_shell_with_pipefail_masks_nothing() {
    let scratch = Scratch::new();
    checked_by(&scratch, "make | tail -1");
    scratch.write(".harness.json", r#"{"shell": ["bash", "-eo", "pipefail", "-c"]}"#);
    assert_eq!(scratch.rules(&["plans"]), [""; 0]);
}

#[test]
fn a_whitespace_check_is_fine_beside_a_real_one() {
    let scratch = Scratch::new();
    scratch.plan(&[task("a", json!({"verify": ["git diff --check", "make test"]}))]);
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn who_needs_a_command() {
    let scratch = Scratch::new();
    let none = |id, fields| crate::support::with(task(id, json!({"verify": null})), fields);
    scratch.plan(&[
        none("red", json!({"red": true})),
        task("green", json!({"deps": ["red"]})),
        none("first", json!({"group": "g"})),
        task("second", json!({"group": "g"})),
        none("person", json!({"acceptance": [{"text": "It looks right", "manual": true}]})),
        none("old", json!({"done": true})),
        none(
            "reviewed",
            json!({"seat": "discovery", "acceptance": [{"text": "It reads well", "review": true}]}),
        ),
        none("last-red", json!({"red": true})),
    ]);
    assert_eq!(column(&scratch.lint(&[]), "id"), json!(["reviewed", "last-red"]));
    scratch.write(".harness.json", r#"{"verify": "make test"}"#);
    assert_eq!(scratch.rules(&[]), [""; 0]);
    scratch.write(".harness.json", r#"{"verify": "make test || true"}"#);
    assert_eq!(scratch.rules(&["plans"]), ["acceptance-vacuous"]);
}

#[test]
fn a_command_may_stand_in_a_heading_or_under_a_gate() {
    let scratch = Scratch::new();
    let steps =
        ["#### Step 3: Run `make test`", "- [ ] **Step 2: Final gate**\n\n```sh\nmake test\n```"];
    for step in steps {
        scratch.write(
            "plans/p.md",
            format!("### Task 1: Cart\n\n**Files:**\n- Create: `a.c`\n\n{step}\n"),
        );
        assert_eq!(scratch.rules(&[]), [""; 0], "{step}");
        assert_contains(&scratch.harness(&["convert", "p"]).stdout, "\"make test\"");
    }
}

#[test]
fn many_tasks_without_a_command_are_one_finding() {
    let scratch = Scratch::new();
    scratch.plan(&["a", "b", "c", "d"].map(|id| task(id, json!({"verify": null}))));
    let findings = scratch.lint(&[]);
    assert_eq!(findings.len(), 1);
    assert_eq!(column(findings[0]["related"].as_array().unwrap(), "line"), json!([2, 3, 4]));
}

#[test]
fn calls_in_the_manner_of_powershell_are_one_finding() {
    let scratch = Scratch::new();
    let task = |id| format!("### Task {id}: Part\n\nRun: `& 'py.exe' -m pytest t{id}.py`\n\n");
    scratch.write("plans/p.md", task(1) + &task(2));
    let findings = scratch.lint(&[]);
    assert_eq!(findings.len(), 1);
    assert_contains(findings[0]["message"].as_str().unwrap(), "written for Windows");
}

//! What is read from Markdown plans.

use serde_json::{Value, json};

use super::{column, fixture, tasks_of};
use crate::support::Scratch;

fn read(content: impl AsRef<[u8]>) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("plans/p.md", content);
    assert_eq!(scratch.lint(&[]), [json!(null); 0]);
    tasks_of(&scratch, "p")
}

#[test]
fn superpowers() {
    let tasks = read(fixture("plans/superpowers.md"));
    assert_eq!(column(&tasks, "title"), json!(["Write the failing test", "Count words"]));
    assert_eq!(column(&tasks, "deps"), json!([[], ["1"]]));
    assert_eq!(
        tasks[1]["files"],
        json!(["words/__init__.py", "words/count.py", "setup.cfg", "tox.ini"])
    );
    assert_eq!(column(&tasks, "commands"), json!([[], ["pytest tests/test_count.py"]]));
    assert_eq!(column(&tasks, "done"), json!([false, false]));
}

#[test]
fn ralphex() {
    let tasks = read(fixture("plans/ralphex.md"));
    assert_eq!(
        column(&tasks, "commands"),
        json!([["go test ./upload/...", "make lint"], ["make test", "make lint"]])
    );
    assert_eq!(column(&tasks, "done"), json!([true, false]));
    assert_eq!(tasks[1]["steps"].as_array().unwrap().len(), 2);
}

#[test]
fn waves() {
    let tasks = read(fixture("plans/waves.md"));
    assert_eq!(column(&tasks, "wave"), json!([1, 1, 2, 3]));
    assert_eq!(column(&tasks, "deps"), json!([[], [], ["1", "2"], ["1", "2", "2b"]]));
    assert_eq!(
        column(&tasks, "files"),
        json!([["src/model.js"], ["src/csv.js", "src/index.js"], [], []])
    );
    let commands = [
        "node --test test/model.js",
        "node --test test/csv.js",
        "node --test test/quoting.js",
        "node bin/export.js --help | grep -q csv",
    ];
    assert_eq!(column(&tasks, "commands"), json!(commands.map(|command| [command])));
}

#[test]
fn a_plan_reads_the_same_however_it_was_saved() {
    let summary = |tasks: Vec<Value>| {
        ["id", "title", "wave", "deps", "files", "commands", "done"].map(|key| column(&tasks, key))
    };
    for name in ["superpowers", "ralphex", "waves"] {
        let text = fixture(&format!("plans/{name}.md"));
        let expected = summary(read(&text));
        let shouted = ["Task ", "Blocked by", "Files", "Expected", "Run:", "Create:", "[x]"];
        let forms: [Vec<u8>; 7] = [
            text.replace('\n', "\r\n").into(),
            format!("\u{feff}\n\n{text}").into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.replace(":**", "**:").into(),
            text.replace("\n- ", "\n* ").replace("\n\n", "  \n\n\n").into(),
            text.replace("\n- ", "\n\n-\t").into(),
            shouted
                .iter()
                .fold(text.clone(), |text, word| text.replace(word, &word.to_uppercase()))
                .into(),
        ];
        for (form, content) in forms.iter().enumerate() {
            assert_eq!(summary(read(content)), expected, "{name}, form {form}");
        }
    }
}

#[test]
fn only_what_is_expected_to_succeed_is_a_gate() {
    let cases = [
        ("Run: `make a`\nExpected: 3 passed, 0 failed", Some("make a")),
        ("Run: `make a`\nExpected: no errors", Some("make a")),
        ("Run: `make a`\nExpected: the check is fail-closed", Some("make a")),
        ("Run: `tsc --noEmit`\nExpected: no output", Some("tsc --noEmit")),
        ("Run: `! grep -r old src`\nExpected: no output", Some("! grep -r old src")),
        ("Run: `ls -l out.txt`\nExpected: the file is there", Some("ls -l out.txt")),
        ("Run: `make a`\nExpected: FAIL\n\n**Step 4: Run it again; it passes**", Some("make a")),
        ("**Step 2: Verify**\n\n```console\n$ make a\nok\n```", Some("make a")),
        ("**Step 2: Run the tests.**\n`make a` — Expected: PASS", Some("make a")),
        ("Run: `make a`\nExpected: exit code 2", None),
        ("Run: `make a`\nExpected: the new tests pass; old ones may still fail", None),
        ("**Step 2: Run it and watch it fail**\n\n```sh\nmake a\n```", None),
        ("Run: `grep -c old f`\nExpected: `0`", None),
        ("Run: `ls old.txt`\nExpected: No such file", None),
        ("Run: `cat f`", None),
        ("Run: `git mv a b`\nExpected: it is renamed", None),
        ("Run: `git diff --stat`\nExpected: two files", None),
        ("Run: `npm install left-pad`", None),
        ("**Step 1: Write the script**\n\n```sh\nmake a\n```", None),
        ("- [ ] mention `make a` in the README", None),
    ];
    let scratch = Scratch::new();
    let section =
        |(id, (body, _)): (usize, &(&str, _))| format!("## Task {id}: Case\n\n{body}\n\n");
    scratch.write("plans/p.md", cases.iter().enumerate().map(section).collect::<String>());
    for (task, (body, gate)) in tasks_of(&scratch, "p").iter().zip(cases) {
        assert_eq!(task["commands"], json!(Vec::from_iter(gate)), "{body}");
    }
}

#[test]
fn a_hidden_task_is_still_read() {
    let scratch = Scratch::new();
    scratch.write(
        "plans/p.md",
        "## Task 1: A\n\n```js\nopen(\n\n## Task 2: B\n\nRun:\n```sh\nmake\n```\n\n## Task 3: C\n",
    );
    assert_eq!(column(&tasks_of(&scratch, "p"), "commands"), json!([[], ["make"], []]));
}

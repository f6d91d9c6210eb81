//! Fixes mend the fault, converge, and keep every other byte.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{checked_by, column, tasks_of};
use crate::support::{Scratch, assert_contains, task};

const FIX_ALL: [&str; 3] = ["lint", "--fix", "--unsafe-fixes"];

/// Faulty commands, and what each must become.
const MENDED: [(&str, &str); 8] = [
    ("make test | tail -5", "set -o pipefail; make test | tail -5"),
    ("make \"é test\" 2>&1 | head -5", "make \"é test\" 2>&1"),
    ("make a && make \"b\"; make c", "make a && make \"b\" || exit 1; make c"),
    ("! grep -q x f; make", "! grep -q x f || exit 1; make"),
    ("cd /Users/me/app && make", "make"),
    (
        "cd /Users/me/app && cd web && grep -q x /Users/me/app/f",
        "cd web && grep -q x $(git rev-parse --show-toplevel)/f",
    ),
    ("cd /Users/me/app && make | tee log", "set -o pipefail; make | tee log"),
    ("make sound", "make sound"),
];

#[test]
fn commands_in_json_are_mended_through_their_escapes() {
    let scratch = Scratch::new();
    let record = |(index, (command, _)): (usize, &(&str, &str))| {
        task(&format!("t{index}"), json!({"verify": command}))
    };
    scratch.plan(&MENDED.iter().enumerate().map(record).collect::<Vec<_>>());
    scratch.harness(&FIX_ALL).exits(0);
    assert_eq!(
        column(&tasks_of(&scratch, "p"), "commands"),
        json!(MENDED.map(|(_, mended)| [mended]))
    );
}

fn encoded(text: &str, form: usize) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match form {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// A random plan is written twice, with faulty and with mended commands, in a random layout.
#[test]
fn any_plan_becomes_exactly_its_mended_twin() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(2);
    let mut expected = Vec::new();
    for number in 0..60 {
        let mut texts = [String::from("# Plän 🙂\n"), String::from("# Plän 🙂\n")];
        for id in 1..=random.usize(1..6) {
            let (faulty, mended) = MENDED[random.usize(..MENDED.len())];
            let layout = [
                "Run: `@`  \n",
                "- Run: `@` Expected: PASS\n",
                "Run:\n\n```sh\n@\n```\n",
                "- [ ] Run it\n\n  ```bash\n  @\n  ```\n",
            ];
            let (layout, ending) = (layout[random.usize(..4)], ["\n", "\r\n"][random.usize(..2)]);
            for (text, command) in texts.iter_mut().zip([faulty, mended]) {
                text.push_str(
                    &format!("\n### Task {id}: 名前\t\n\n{}", layout.replace('@', command))
                        .replace('\n', ending),
                );
            }
        }
        let (form, mode) = (random.usize(..4), [0o644, 0o600, 0o755][random.usize(..3)]);
        let path = scratch.write(format!("plans/{number}.md"), encoded(&texts[0], form));
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        expected.push((path, encoded(&texts[1], form), mode));
    }
    for _ in 0..2 {
        assert_eq!(scratch.lint(&FIX_ALL[1..]), [json!(null); 0]);
        for (path, bytes, mode) in &expected {
            assert!(
                fs::read(path).unwrap() == *bytes,
                "{}",
                String::from_utf8_lossy(&fs::read(path).unwrap())
            );
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, *mode);
        }
    }
}

#[test]
fn moving_waves_converges_on_any_order() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(3);
    for number in 0..60 {
        let record = |index: usize| {
            let deps: Vec<_> =
                (0..index).filter(|_| random.u8(..3) == 0).map(|dep| format!("t{dep}")).collect();
            let (wave, phase) =
                (random.bool().then(|| random.u8(..4)), random.bool().then(|| random.u8(..2)));
            format!(
                "{}\n",
                task(&format!("t{index}"), json!({"deps": deps, "wave": wave, "phase": phase}))
            )
        };
        scratch.write(format!("plans/{number}.jsonl"), (0..12).map(record).collect::<String>());
    }
    let before = scratch.lint(&[]);
    assert!(before.len() > 60);
    assert_eq!(scratch.lint(&["--fix"]), before, "moving a task is not a safe fix");
    assert_eq!(scratch.lint(&FIX_ALL[1..]), [json!(null); 0]);
}

#[test]
fn a_diff_changes_nothing_and_applies() {
    let scratch = Scratch::repo();
    checked_by(&scratch, "make | tail -1");
    let before = scratch.read("plans/p.jsonl");
    scratch.write("../fix.patch", scratch.harness(&["lint", "--diff"]).exits(1).stdout);
    assert_eq!(scratch.read("plans/p.jsonl"), before);
    scratch.git(&["apply", "../fix.patch"]);
    assert_eq!(scratch.rules(&[]), [""; 0]);
}

#[test]
fn a_fix_that_cannot_be_written_leaves_the_file() {
    let scratch = Scratch::new();
    let lossy = b"### Task 1: caf\xe9\n\nRun: `make | tail -1`\n";
    let path = scratch.write("plans/a.md", lossy);
    checked_by(&scratch, "make | tail -1");
    let before = scratch.read("plans/p.jsonl");
    fs::set_permissions(scratch.root.join("plans/p.jsonl"), fs::Permissions::from_mode(0o444))
        .unwrap();
    let output = scratch.harness(&FIX_ALL).exits(2);
    assert_contains(&output.stderr, "p.jsonl: it is read-only");
    assert_eq!(output.stdout.matches("[acceptance-masked]").count(), 2);
    assert_eq!((fs::read(path).unwrap(), scratch.read("plans/p.jsonl")), (lossy.into(), before));
    assert_eq!(fs::read_dir(scratch.root.join("plans")).unwrap().count(), 2);
}

#[test]
fn a_link_stays_a_link() {
    let scratch = Scratch::new();
    checked_by(&scratch, "make | tail -1");
    symlink("plans/p.jsonl", scratch.root.join("link.jsonl")).unwrap();
    scratch.harness(&["lint", "--fix", "link.jsonl"]).exits(0);
    assert!(scratch.root.join("link.jsonl").is_symlink());
    assert_contains(&scratch.read("plans/p.jsonl"), "pipefail");
}

#[test]
fn a_wave_table_is_completed_in_its_own_spelling() {
    let scratch = Scratch::new();
    let section = |id| format!("\n## Task {id}: Part\n\n**Wave:** 1\n\nRun: `make`\n");
    scratch.write(
        "plans/p.md",
        format!("| Wave | Tasks |\n|-|-|\n| 1 | T3 last |\n{}", [1, 2, 3].map(section).concat()),
    );
    assert_eq!(scratch.rules(&[]), ["wave-table"]);
    assert_eq!(scratch.rules(&["--fix"]), [""; 0]);
    assert_contains(&scratch.read("plans/p.md"), "| 1 | T1, T2, T3 last |");
}

#[test]
fn a_pipe_through_a_search_is_reported_and_left_as_it_is() {
    for command in ["tsc | grep a.ts | head -5", "make test | grep '^not ok' | wc -l"] {
        let scratch = Scratch::new();
        scratch.plan(&[task("a", json!({"verify": command}))]);
        let before = scratch.read("plans/p.jsonl");
        assert_contains(&scratch.harness(&FIX_ALL).exits(1).stdout, "if it should find nothing");
        assert_eq!(scratch.read("plans/p.jsonl"), before);
    }
}

#[test]
fn git_applies_a_patch_to_the_line_that_has_the_byte_order_mark() {
    let scratch = Scratch::repo();
    let line = |command: &str| format!("\u{feff}{}\n", task("a", json!({"verify": command})));
    scratch.write("plans/p.jsonl", line("make | tail"));
    scratch.write("../fix.patch", scratch.harness(&["lint", "--diff"]).stdout);
    scratch.git(&["apply", "../fix.patch"]);
    assert_eq!(scratch.read("plans/p.jsonl"), line("set -o pipefail; make | tail"));
}

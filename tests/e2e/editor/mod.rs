//! The language server, editors, the plugin for coding agents, commit hooks and packages.

mod actions;
mod bad_input;
mod claude_code;
mod client;
mod commit_and_ci;
mod diagnostics;
mod hook;
mod navigation;
mod packages;
mod parity;
mod real_editors;
mod suggestions;

use std::os::unix::fs::symlink;

use crate::support::{BINARY, Scratch, project};

const MARKDOWN: &str = "plans/p.md";
const NATIVE: &str = "plans/p.jsonl";

/// Sound, with one task of each way to name another.
const PLAN: &str = "# Plan

| Wave | Tasks |
|---|---|
| 1 | T1 |
| 2 | T2 |
| 3 | T3 |

### Task 1: First 🙂

**Blocked by:** none · **Blocks:** Task 2, Task 3

- [ ] **Step 1: Write it**

Run: `make one`

### Task 2: Second

**Blocked by:** (🙂 the base) Task 1

**Files:**
- Create: `two.txt`

Run: `make two`

### Task 3: Third

**Blocked by:** Tasks 1–2

Run: `make three`
";

/// One error, `unknown-dependency`, in the second line.
const FAULTY: &str = r#"{"type":"task","id":"a","desc":"Do a.","verify":"make a"}
{"type":"task","id":"b","desc":"Do b.","deps":["nine"],"verify":"make b"}
"#;

/// A Taskmaster file. Task 2 depends on a task that is missing.
const TAGGED: &str = r#"{"master": {"tasks": [
  {
    "id": 1, "title": "One", "status": "pending",
    "subtasks": [{"id": 1, "title": "Part"}, {"id": 2, "title": "Rest", "dependencies": [1]}]
  },
  {
    "id": 2, "title": "Two", "dependencies": [1, 9],
    "subtasks": [{"id": 1, "title": "More", "dependencies": ["1.2"]}]
  }
]}}
"#;

fn mended() -> String {
    FAULTY.replace("nine", "a")
}

fn shipped(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// The first fence of a page that starts with this language and text.
fn fence(page: &str, language: &str, start: &str) -> String {
    let page = shipped(page);
    let (_, rest) = page.split_once(&format!("```{language}\n{start}")).unwrap();
    format!("{start}{}", rest.split_once("```").unwrap().0)
}

/// A repository with `harness` on its `PATH`.
fn installed() -> Scratch {
    let scratch = Scratch::repo();
    symlink(BINARY, scratch.bin.join("harness")).unwrap();
    scratch
}

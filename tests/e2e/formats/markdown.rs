//! Less usual ways to write a Markdown plan.

use serde_json::json;

use super::column;
use crate::support::Scratch;

#[test]
fn a_label_needs_no_colon_and_a_command_no_box() {
    let scratch = Scratch::new();
    scratch.write(
        "plans/p.md",
        "## Task 1: A\n\n**Files**\n- Create: `a b/c d.py`\n\nThen:\n\n1. Run `make check`\n",
    );
    assert_eq!(column(&scratch, "p", "files"), json!([["a b/c d.py"]]));
    assert_eq!(column(&scratch, "p", "commands"), json!([["make check"]]));
}

//! Quick fixes, allows and fix-all.

use serde_json::{Value, json};

use super::client::{Client, strings};
use super::{FAULTY, MARKDOWN, NATIVE, PLAN, TAGGED, mended};
use crate::support::Scratch;

fn offered(client: &mut Client, path: &str, marked: &str, only: Value) -> Value {
    let at = client.position(path, marked);
    let params =
        json!({"range": {"start": at, "end": at}, "context": {"diagnostics": [], "only": only}});
    client.ask("codeAction", path, params)
}

#[track_caller]
fn choose(client: &mut Client, path: &str, marked: &str, title: &str) {
    let actions = offered(client, path, marked, json!(["quickfix"]));
    let place = strings(&actions, "title").iter().position(|each| each.contains(title));
    client.apply(&actions[place.unwrap_or_else(|| panic!("{actions}"))]["edit"]);
}

#[test]
fn a_quick_fix_mends_its_finding_and_says_if_it_changes_meaning() {
    let mut client = Client::start(&Scratch::new());
    client.open(NATIVE, &mended().replace("deps", "dep"));
    assert_eq!(offered(&mut client, NATIVE, "|Do a", json!(["quickfix"])), json!([]));
    choose(&mut client, NATIVE, "|Do b", "Rename it to `deps` (changes meaning)");
    assert_eq!(client.text(NATIVE), mended());
    assert_eq!(client.rules(NATIVE), [""; 0]);
}

#[test]
fn fix_all_does_what_lint_does() {
    let scratch = Scratch::repo();
    let plan =
        PLAN.replace("make one", "make 🙂 | tail").replace("make three", "make three | tee log");
    let plan = format!("<!-- harness-allow secret: none here -->\n{plan}").replace('\n', "\r\n");
    let mut client = Client::start(&scratch);
    client.open(MARKDOWN, &plan);
    let actions = offered(&mut client, MARKDOWN, "|# Plan", json!(["source.fixAll"]));
    assert_eq!(strings(&actions, "kind"), ["source.fixAll.harness"]);
    client.apply(&actions[0]["edit"]);
    scratch.write(MARKDOWN, &plan);
    scratch.harness(&["lint", "--fix", MARKDOWN]).exits(0);
    assert_eq!(client.text(MARKDOWN), scratch.read(MARKDOWN));
    assert_eq!(offered(&mut client, MARKDOWN, "|# Plan", Value::Null), json!([]));
}

#[test]
fn an_allow_quiets_the_finding_in_its_own_task_only() {
    let mut client = Client::start(&Scratch::new());
    let plan = PLAN.replace("make one", "make one || true").replace("make two", "make two || true");
    client.open(MARKDOWN, &plan.replace('\n', "\r\n"));
    choose(&mut client, MARKDOWN, "make |two", "Allow `acceptance-vacuous` in this task");
    let allow = "Second\n<!-- harness-allow acceptance-vacuous: TODO: say why -->\n";
    assert_eq!(client.text(MARKDOWN), plan.replace("Second\n", allow).replace('\n', "\r\n"));
    assert_eq!(client.rules(MARKDOWN), ["acceptance-vacuous"]);
}

#[test]
fn allows_join_in_a_record_and_say_what_they_cannot_lift() {
    let mut client = Client::start(&Scratch::new());
    client.open(NATIVE, &FAULTY.replace("make b", "true"));
    choose(
        &mut client,
        NATIVE,
        "|nine",
        "`unknown-dependency` in this record, with a reason (it still blocks a run)",
    );
    choose(&mut client, NATIVE, "|nine", "Allow `acceptance-vacuous`");
    let allows = r#""true","allow":{"unknown-dependency":"TODO: say why","acceptance-vacuous":"TODO: say why"}}"#;
    assert_eq!(client.text(NATIVE), FAULTY.replace(r#""make b"}"#, allows));
    assert_eq!(client.rules(NATIVE), [""; 0]);
}

#[test]
fn an_allow_keeps_the_layout_of_another_tools_plan() {
    let mut client = Client::start(&Scratch::new());
    let (json, list) = (".taskmaster/tasks/tasks.json", "specs/001-a/tasks.md");
    client.open(json, TAGGED);
    choose(&mut client, json, "|9", "Allow `unknown-dependency`");
    let allow = "\"]}],\n    \"allow\":{\"unknown-dependency\":\"TODO: say why\"}\n";
    assert_eq!(client.text(json), TAGGED.replace("\"]}]\n", allow));

    let items =
        "## Phase 1: Setup\n\n- [ ] T001 Add a.rs\n- [ ] T001 Add b.rs\n- [ ] T003 Add c.rs\n";
    client.open(list, items);
    choose(&mut client, list, "|Add b", "Allow `duplicate-id` in this task");
    let allow = "b.rs\n  <!-- harness-allow duplicate-id: TODO: say why -->\n";
    assert_eq!(client.text(list), items.replace("b.rs\n", allow));
}

#[test]
fn a_skills_allow_goes_below_its_frontmatter_and_settings_have_no_place_for_one() {
    let (scratch, path) = (Scratch::new(), "skills/tidy/SKILL.md");
    let skill =
        "---\nname: tidy\ndescription: Tidies up.\n---\nSee [the list](references/list.md).\n";
    scratch.write(path, skill);
    let mut client = Client::start(&scratch);
    client.open(path, skill);
    choose(&mut client, path, "|See", "Allow `skill-link` in this file");
    assert_eq!(
        client.text(path),
        skill.replace("See", "<!-- harness-allow skill-link: TODO: say why -->\nSee")
    );
    client.open(".harness.json", r#"{"jobs": "many"}"#);
    assert_eq!(offered(&mut client, ".harness.json", "|many", Value::Null), json!([]));
}

//! What users stored with an earlier release still opens whole. These fixtures are never edited.

use crate::support::{Scratch, assert_contains, project};

#[test]
fn version_1_of_plans_configuration_presets_and_baselines() {
    let scratch = Scratch::repo();
    for (fixture, place) in [
        ("plan-v1.jsonl", "plans/cache.jsonl"),
        ("config-v1.json", ".harness.json"),
        ("preset-v1.json", ".harness/presets/team.json"),
        ("baseline-v1.json", "baseline.json"),
    ] {
        scratch.write(place, std::fs::read(project("fixtures/stored").join(fixture)).unwrap());
    }
    scratch.write_executable("agent.sh", "#!/bin/sh\n");
    scratch.write("plans/p.md", "### Task 1: Part\n\nRun: `make 1 | tail -1`\n");
    assert_contains(
        &scratch.harness(&["lint", "--deny-warnings"]).exits(0).stderr,
        "the baseline hides 1",
    );
    scratch.harness(&["preflight", "cache"]).exits(0);
    let [settings, graph] = [["config", "--show", "cache"], ["graph", "cache", "--format=json"]];
    insta::assert_snapshot!(
        [settings, graph].map(|args| scratch.harness(&args).exits(0).stdout).concat()
    );
}

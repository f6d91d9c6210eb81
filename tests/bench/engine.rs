//! What the engine adds to its agents and checks: memory, time for each task, and idle places.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Bench;
use crate::measure::{Cost, once, ratio, row};
use crate::support::{BINARY, Scratch, task};

const AGENT: &str = r#"#!/bin/sh
[ "$HARNESS_ATTEMPT_KIND" != review ] || { echo '{"verdict":"PASS","findings":[]}'; exit; }
while [ "$1" != --task-slug ]; do shift; done
[ -z "$PAUSE" ] || sleep "$PAUSE"
echo "$2" > "$2.txt"
echo '{"clean":true}'
"#;

/// The least that a script could do for each task: a worktree, two calls, a commit, a check, a merge.
const SCRIPT: &str = r#"
for id in $(seq -f 't%g' "$1"); do
  git worktree add -q --detach "../$id"
  (
    cd "../$id"
    HARNESS_ATTEMPT_KIND=implement ../agent --task-slug "$id"
    git add -A
    git commit -q -m "$id"
    bash -e -c "test -f $id.txt"
    HARNESS_ATTEMPT_KIND=review ../agent --task-slug "$id"
  )
  git merge -q --no-ff -m "Merge $id" "$(git -C "../$id" rev-parse HEAD)"
  git worktree remove "../$id"
done
"#;

pub fn run(bench: &Bench) {
    let bytes = bench.size(1_000_000_000);
    let mut tasks = numbered(16);
    // Only once: every later merge runs this command again.
    let flood = format!("if mkdir ~/printed; then head -c {bytes} < <(yes 'a line'); fi");
    tasks[0] = task("t1", json!({"verify": format!("test -f t1.txt && {flood}")}));
    row(
        &format!("16 jobs, a check that prints {} MB", bytes / 1_000_000),
        engine(&repository(0), &tasks, 16, ""),
    );

    for (count, files) in [(bench.size(50).max(5), 0), (5, bench.size(20_000))] {
        let script = once(
            repository(files).command("bash").args([
                "-e",
                "-c",
                SCRIPT,
                "script",
                &count.to_string(),
            ]),
            &[0],
        );
        row(&format!("a script: {count} tasks, {files} other files"), script);
        for jobs in [1, 4] {
            let cost = engine(&repository(files), &numbered(count), jobs, "");
            row(
                &format!("  run --jobs {jobs}"),
                format!("{cost}  {:.1}x the script", ratio(cost.wall, script.wall)),
            );
        }
    }

    let (count, jobs, pause) = (bench.size(40).max(8), 8, 2);
    let cost = engine(&repository(0), &numbered(count), jobs, &pause.to_string());
    let ideal = Duration::from_secs(pause * count.div_ceil(jobs) as u64);
    let name = format!("{count} tasks of {pause} s, {jobs} jobs");
    row(&name, format!("{cost}  {:.2}x the ideal schedule", ratio(cost.wall, ideal)));
}

fn numbered(count: usize) -> Vec<Value> {
    (1..=count).map(|number| task(&format!("t{number}"), json!({}))).collect()
}

fn repository(files: usize) -> Scratch {
    let scratch = Scratch::repo();
    let agent = scratch.write_executable(scratch.top.join("agent"), AGENT);
    let seat = json!({"adapter": "script"});
    let preset = json!({"formatVersion": 1, "adapters": {"script": {"wrapper": agent}}, "seats": {"coder": seat, "reviewer": seat}});
    scratch.write(".harness/presets/script.json", preset.to_string());
    (0..files).for_each(|number| {
        _ = scratch.write(format!("src/{}/{number}.rs", number / 100), number.to_string())
    });
    // A repack in the background would be timed with whatever comes next.
    scratch.git(&["config", "gc.auto", "0"]);
    scratch.commit();
    scratch
}

fn engine(scratch: &Scratch, tasks: &[Value], jobs: usize, pause: &str) -> Cost {
    let meta = json!({"type": "meta", "preset": "script", "land_mode": "merge", "jobs": jobs});
    scratch.plan(&[&[meta], tasks].concat());
    once(scratch.command(BINARY).args(["run", "p"]).env("PAUSE", pause), &[0])
}

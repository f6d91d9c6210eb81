//! `lint` on a journal of a million records, beside only parsing them.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Bench;
use crate::measure::{median, ratio, row, timed};
use crate::support::{BINARY, Scratch, task};

const JOURNAL: &str = ".harness/runs/p/journal.jsonl";

/// The most tasks that a plan may have. What the fold keeps grows with them, not with records.
const TASKS: usize = 20_000;

const AGENT: &str = r#"#!/bin/sh
[ "$HARNESS_ATTEMPT_KIND" = review ] && echo '{"verdict":"PASS","findings":[]}' && exit
touch a.txt
echo '{"clean":true}'
"#;

pub fn run(bench: &Bench) {
    let scratch = Scratch::repo();
    let real = real_run(&scratch);
    let (tasks, size) = (bench.size(TASKS), bench.size(1_000_000));
    let path = scratch.root.join(JOURNAL);
    let [small, large] = [10, 1].map(|part| {
        write_journal(&path, &real, tasks / part, size / part);
        median(scratch.command(BINARY).args(["lint", "--deny-warnings", JOURNAL]), &[0], 3)
    });
    row(&format!("lint {size} records of {tasks} tasks"), large.beside_a_tenth(small));
    for (name, time) in [
        ("parsing each into a serde_json::Value", parse::<Value>(&path)),
        ("only checking that each is JSON", parse::<IgnoredAny>(&path)),
    ] {
        row(name, format!("{time:>12.2?}  lint takes {:.2}x that", ratio(large.wall, time)));
    }
}

fn parse<T: DeserializeOwned>(path: &Path) -> Duration {
    let mut times = [(); 3].map(|()| {
        let (mut file, mut line) = (BufReader::new(File::open(path).unwrap()), String::new());
        timed(|| {
            while file.read_line(&mut line).unwrap() > 0 {
                black_box(serde_json::from_str::<T>(&line).unwrap());
                line.clear();
            }
        })
    });
    times.sort();
    times[1]
}

/// The records of a run of one task.
fn real_run(scratch: &Scratch) -> Vec<Value> {
    let seat = json!({"adapter": "script", "model": "any"});
    let wrapper = scratch.write_executable("agent.sh", AGENT);
    let preset = json!({"formatVersion": 1, "adapters": {"script": {"wrapper": wrapper}}, "seats": {"coder": seat, "reviewer": seat}});
    scratch.write(".harness/presets/scripted.json", preset.to_string());
    scratch.plan(&[
        json!({"type": "meta", "land_mode": "branch", "preset": "scripted"}),
        task("a", json!({})),
    ]);
    scratch.harness(&["run", "p", "--unattended"]).exits(0);
    scratch.read(JOURNAL).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Repeats the real task under many names, each with enough runs of its command to fill its share.
fn write_journal(path: &Path, real: &[Value], tasks: usize, size: usize) {
    let own: Vec<&Value> = real.iter().filter(|record| record["task"] == "a").collect();
    let extra = size / tasks - own.len();
    let first_command = own.iter().position(|record| record["kind"] == "command.ran").unwrap();
    let of_task = |number: usize| {
        let times = move |index| if index == first_command { 1 + extra } else { 1 };
        let records = own
            .iter()
            .enumerate()
            .flat_map(move |(index, record)| std::iter::repeat_n(*record, times(index)));
        records.cloned().map(move |mut record| {
            record["task"] = format!("task-{number}").into();
            record
        })
    };
    let start = real.iter().take_while(|record| record["task"] != "a").cloned();
    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut previous = Value::Null;
    for (index, mut record) in start.chain((0..tasks).flat_map(of_task)).enumerate() {
        (record["seq"], record["prev"]) = (json!(index + 1), previous.take());
        let line = record.to_string();
        previous = hex::encode(Sha256::digest(&line)).into();
        writeln!(file, "{line}").unwrap();
    }
    file.flush().unwrap();
}

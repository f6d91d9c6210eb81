//! From a keystroke to its diagnostics, through the pipes of `harness lsp`, beside a bare Markdown
//! parse of the same text.

use std::hint::black_box;
use std::io::{BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use pulldown_cmark::{Options, Parser};
use serde_json::{Value, json};

use crate::Bench;
use crate::measure::{ratio, row, timed};
use crate::support::{BINARY, Scratch};

pub fn run(bench: &Bench) {
    let scratch = Scratch::repo();
    scratch.write(".harness.json", r#"{"land_mode": "branch"}"#);
    let keystrokes = bench.size(2000);
    for (name, bytes) in [("an ordinary plan", 12_000), ("a large plan", 200_000)] {
        let plan = plan(bytes);
        let parse =
            || black_box(Parser::new_ext(&plan, Options::ENABLE_TABLES).into_offset_iter().count());
        let [hot, _] = percentiles((0..keystrokes).map(|_| timed(parse)).collect());
        let bare = percentiles((0..keystrokes).map(|_| after_a_pause(parse)).collect());
        let own = percentiles(type_into(&scratch, &plan, keystrokes));
        let name = format!("{name}, {} KB", plan.len() / 1000);
        for (percentile, (own, bare)) in
            ["median", "99th percentile"].iter().zip(own.into_iter().zip(bare))
        {
            let (alike, tight) = (ratio(own, bare), ratio(own, hot));
            row(
                &format!("{name}, {percentile}"),
                format!(
                    "{own:>9.2?}  {alike:.1}x that of a bare parse, {tight:.1}x a parse in a tight loop"
                ),
            );
        }
    }
}

/// Even the fastest typist leaves the machine a moment, in which its caches cool.
fn after_a_pause<T>(work: impl FnOnce() -> T) -> Duration {
    std::thread::sleep(Duration::from_millis(5));
    timed(work)
}

fn percentiles(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [50, 99].map(|percent| times[times.len() * percent / 100])
}

/// Test-first tasks of about 1.5 KB, each with commands of its own.
fn plan(bytes: usize) -> String {
    let mut plan = "# Orders\n\n**Goal:** Export the orders.\n".to_owned();
    for n in (1usize..).take_while(|n| n * TASK.len() < bytes + TASK.len()) {
        let earlier = if n > 1 { format!("Task {}", n - 1) } else { "none".into() };
        plan += &TASK.replace("NNN", &format!("{n:03}")).replace("EARLIER", &earlier);
    }
    plan
}

const TASK: &str = include_str!("task.md");

/// Types a dependency on no task and takes it back, so that each keystroke changes the diagnostics.
fn type_into(scratch: &Scratch, plan: &str, keystrokes: usize) -> Vec<Duration> {
    let mut command = scratch.command(BINARY);
    let mut server =
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut exchange = |message: Message| {
        let mut bytes = Vec::new();
        message.write(&mut bytes).unwrap();
        input.write_all(&bytes).unwrap();
        Message::read(&mut output).unwrap().unwrap()
    };
    exchange(Request::new(1.into(), "initialize".into(), json!({"capabilities": {}})).into());
    let mut findings_after = |method: &str, params: Value| match exchange(
        Notification::new(format!("textDocument/{method}"), params).into(),
    ) {
        Message::Notification(reply) => reply.params["diagnostics"].as_array().unwrap().len(),
        other => panic!("{other:?}"),
    };
    let uri = url::Url::from_file_path(scratch.root.join("plans/orders.md")).unwrap();
    let document = json!({"uri": uri, "languageId": "markdown", "version": 0, "text": plan});
    assert_eq!(findings_after("didOpen", json!({"textDocument": document})), 0);
    let (line, text) =
        plan.lines().enumerate().filter(|(_, text)| text.contains("Blocked by")).last().unwrap();
    let at = |extra| json!({"line": line, "character": text.len() + extra});
    let keystroke = |number: usize| {
        let (typed, removed, expected) = if number % 2 == 1 { ("x", 0, 1) } else { ("", 1, 0) };
        let change = json!({"range": {"start": at(0), "end": at(removed)}, "text": typed});
        let params =
            json!({"textDocument": {"uri": uri, "version": number}, "contentChanges": [change]});
        after_a_pause(|| assert_eq!(findings_after("didChange", params), expected))
    };
    let times = (1..=keystrokes).map(keystroke).collect();
    drop(input);
    server.wait().unwrap();
    times
}

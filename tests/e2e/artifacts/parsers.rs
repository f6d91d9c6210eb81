//! Parsers read from the syntax of bundled scripts. fixtures/flags/README.md explains the cases.

use std::fs;

use super::{FOLDER, HEAD, NOTHING, SKILL, marked, pointed_at, skill, text};
use crate::support::{Output, Scratch, assert_contains, project};

const LIBRARIES: [&str; 7] =
    ["argparse", "click", "typer", "commander", "yargs", "parse-args", "bash"];

struct Script {
    name: String,
    source: String,
    calls: Vec<Call>,
}

struct Call {
    arguments: String,
    /// The word that the linter must point at.
    fault: Option<String>,
    /// The script can be run to confirm it.
    is_sure: bool,
}

fn scripts(library: &str) -> Vec<Script> {
    let cases =
        fs::read_to_string(project(&format!("fixtures/flags/parsers/{library}.txt"))).unwrap();
    let call = |line: &str| {
        let (verb, rest) = line.trim_end().split_once(' ').unwrap();
        let (fault, arguments) = match rest.split_once(": ").filter(|_| verb == "refuses") {
            Some((word, arguments)) => (Some(word.into()), arguments),
            None => (None, rest),
        };
        Call { arguments: arguments.into(), fault, is_sure: verb != "unsure" }
    };
    let script = |case: &str| {
        let (name, rest) = case.split_once('\n').unwrap();
        let mut parts = rest.split(">>> ");
        let source = parts.next().unwrap().into();
        Script { name: name.into(), source, calls: parts.map(call).collect() }
    };
    format!("\n{cases}").split("\n=== ").skip(1).map(script).collect()
}

fn interpreter(script: &Script) -> &'static str {
    match script.name.rsplit('.').next() {
        Some("py") => "python3",
        Some("sh") => "bash",
        _ => "node",
    }
}

#[test]
fn every_library_is_read() {
    let mut wrong = Vec::new();
    for (library, line_end) in
        LIBRARIES.iter().flat_map(|library| [(library, "\n"), (library, "\r\n")])
    {
        let scratch = Scratch::new();
        let mut lines = Vec::new();
        for script in scripts(library) {
            scratch.write(
                format!("{FOLDER}/scripts/{}", script.name),
                script.source.replace('\n', line_end),
            );
            for call in &script.calls {
                let line =
                    format!("{} scripts/{} {}", interpreter(&script), script.name, call.arguments);
                lines.push((line, call.fault.clone()));
            }
        }
        let fence: Vec<&str> = lines.iter().map(|(line, _)| line.as_str()).collect();
        scratch.write(
            SKILL,
            skill(HEAD, &format!("```sh\n{}\n```", fence.join("\n"))).replace('\n', line_end),
        );
        let findings = scratch.lint(&[]);
        for (index, (line, fault)) in lines.iter().enumerate() {
            let here = findings.iter().filter(|finding| finding["line"] == index + 7);
            let found: Vec<String> = here.map(|finding| pointed_at(&scratch, finding)).collect();
            if found != fault.as_slice() {
                wrong.push(format!("{library} {line_end:?}: {line}: {found:?}, not {fault:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs the parser libraries, which .ci/artifacts installs"]
fn the_real_libraries_agree_with_the_cases() {
    let tools = project("target/tools/parsers");
    let scratch = Scratch::new();
    scratch.lend("node");
    std::os::unix::fs::symlink(tools.join("node_modules"), scratch.root.join("node_modules"))
        .unwrap();
    let mut wrong = Vec::new();
    for script in LIBRARIES.iter().flat_map(|library| scripts(library)) {
        let file = scratch.write(format!("case_{}", script.name), &script.source);
        let program = match interpreter(&script) {
            "python3" => tools.join("python/bin/python3"),
            other => other.into(),
        };
        for call in script.calls.iter().filter(|call| call.is_sure) {
            let arguments = shlex::split(&call.arguments).unwrap();
            let output = Output::of(scratch.command(&program).arg(&file).args(arguments));
            let crashed =
                output.stderr.contains("Traceback") || output.stderr.contains("MODULE_NOT_FOUND");
            if crashed || (output.code == Some(0)) != call.fault.is_none() {
                wrong.push(format!("{} {}: {output:?}", script.name, call.arguments));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn with_script(name: &str, source: &str, body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(format!("{FOLDER}/scripts/{name}"), source);
    scratch.write(SKILL, skill(HEAD, body));
    scratch
}

#[test]
fn a_finding_shows_the_parser_and_the_nearest_flag() {
    let source = "import argparse\n\nparser = argparse.ArgumentParser()\nparser.add_argument('--output-dir')\nparser.parse_args()\n";
    let scratch =
        with_script("sort.py", source, "Run `python3 scripts/sort.py --outputdir x --fast`.");
    assert_eq!(text(&scratch.lint(&[])[0], "id"), "tidy");
    insta::assert_snapshot!(scratch.harness(&["lint"]).exits(1).stdout);
}

#[test]
fn what_cannot_be_judged_is_a_stated_skip() {
    let deep = format!(
        "import argparse\np = argparse.ArgumentParser()\np.parse_args()\nx = {}{}\n",
        "[".repeat(5000),
        "]".repeat(5000)
    );
    let endless = "import argparse\ndef f(p):\n    f(p); f(p)\np = argparse.ArgumentParser()\nf(p)\np.parse_args()\n";
    for (source, why) in [
        ("import argparse\ndef (", "does not parse"),
        (
            "import argparse\nargparse.ArgumentParser().parse_known_args()",
            "lets unknown flags through",
        ),
        ("print(1)", "no argument parser"),
        (&deep, "too deeply nested"),
        (endless, "too deeply nested"),
    ] {
        let scratch = with_script("sort.py", source, "`python3 scripts/sort.py --export`");
        assert_eq!(marked(&scratch, &[]), NOTHING);
        assert_contains(&scratch.harness(&["lint", "--verbose"]).stderr, why);
    }
}

#[test]
fn links_out_of_the_folder_and_unreadable_scripts_are_stated_skips() {
    let scratch =
        with_script("huge.py", "", "`scripts/sort.py --a`, `scripts/huge.py --a`, [b](../b.md)");
    let outside =
        scratch.write("sort.py", "import argparse\nargparse.ArgumentParser().parse_args()");
    let scripts = scratch.root.join(FOLDER).join("scripts");
    std::os::unix::fs::symlink(outside, scripts.join("sort.py")).unwrap();
    fs::File::create(scripts.join("huge.py")).unwrap().set_len(17 << 20).unwrap();
    let stderr = scratch.harness(&["lint", "--verbose"]).exits(0).stderr;
    for why in ["a link that leaves", "cannot be read", "1 link out of"] {
        assert_contains(&stderr, why);
    }
}

#[test]
fn damaged_scripts_cause_no_crash() {
    let mut random = fastrand::Rng::with_seed(5);
    let scratch = Scratch::new();
    let mut body = String::new();
    for script in LIBRARIES.iter().flat_map(|library| scripts(library)) {
        for _ in 0..6 {
            let mut lines: Vec<&str> = script.source.lines().collect();
            let (a, b) = (random.usize(..lines.len()), random.usize(..lines.len()));
            if random.bool() {
                lines.swap(a, b)
            } else {
                lines[a] = lines[b]
            }
            let name = format!("scripts/{}-{}", random.u32(..), script.name);
            scratch.write(format!("{FOLDER}/{name}"), lines.join("\n"));
            body += &format!("`{name} sort --export`\n");
        }
    }
    scratch.write(SKILL, skill(HEAD, &body));
    assert!(scratch.rules(&[]).iter().all(|rule| rule == "flag-unknown"));
}

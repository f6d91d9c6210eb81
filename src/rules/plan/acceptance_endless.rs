//! A watcher or server that never exits.

use super::Subject;
use crate::model::shell::{Call, Pipeline, Script, Stage};
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("acceptance-endless", ErrorIfNative, UnlessAllowed);

const WATCHER: &str = "run it once, without watching";
const SERVER: &str =
    "start it with `&` and test it with another command, or use a test that starts it";

pub fn check(subject: &Subject) -> Vec<Finding> {
    let endless =
        subject.scripts().filter_map(|(each, script)| Some((each, first_endless(script)?)));
    endless
        .map(|(each, (call, help))| {
            let shown = quoted(each.text(call.range().unwrap_or_default()));
            each.finding(
                &RULE,
                call.range(),
                format!("{shown} never exits, so the check could only time out"),
            )
            .help(help)
        })
        .collect()
}

fn first_endless(script: &Script) -> Option<(&Call, &'static str)> {
    let awaited =
        script.lists.iter().filter(|list| !list.in_background).flat_map(|list| &list.pipelines);
    let mut stages = awaited
        .filter(|(_, pipeline)| !stops_reading(pipeline))
        .filter_map(|(_, pipeline)| pipeline.stages.first());
    stages.find_map(|stage| match stage {
        Stage::Call(call) => Some((call, never_exits(&call.argv())?)),
        _ => stage.bodies().iter().find_map(first_endless),
    })
}

/// A reader that leaves early may well end the writer.
fn stops_reading(pipeline: &Pipeline) -> bool {
    pipeline.stages.iter().skip(1).filter_map(Stage::call).any(|call| match call.argv()[..] {
        ["head", ..] => true,
        ["grep", ref flags @ ..] => {
            flags.iter().any(|flag| flag.starts_with("-q") || flag.starts_with("-m"))
        }
        _ => false,
    })
}

/// The next step, if it does not.
fn never_exits(argv: &[&str]) -> Option<&'static str> {
    let has = |flags: &[&str]| argv.iter().skip(1).any(|word| flags.contains(word));
    let is_server_script =
        |name: &str| matches!(name, "dev" | "serve" | "preview") || name.starts_with("dev:server");
    let is_watch_script = |name: &str| name == "watch" || name.ends_with(":watch");
    match *argv {
        _ if has(&[
            "--help",
            "-h",
            "--version",
            "--run",
            "--watch=false",
            "--watchAll=false",
            "--no-watch",
            "false",
        ]) =>
        {
            None
        }
        ["timeout" | "gh" | "grep" | "rg" | "echo" | "printf" | "git" | "test" | "[", ..] => None,
        _ if has(&["--watch", "--watchAll", "--watch=true", "--watchAll=true", "--looponfail"]) => {
            Some(WATCHER)
        }
        ["tsc", ..] if has(&["-w"]) => Some(WATCHER),
        ["tail", ..] if has(&["-f", "-F", "--follow"]) => Some(WATCHER),
        ["nodemon" | "watch" | "ptw" | "watchexec", ..]
        | ["cargo" | "vitest" | "dotnet" | "tsx", "watch", ..]
        | ["sleep", "infinity"] => Some(WATCHER),
        ["npm" | "pnpm" | "yarn" | "bun", "run", script, ..]
        | ["pnpm" | "yarn" | "bun", script, ..]
            if is_watch_script(script) =>
        {
            Some(WATCHER)
        }
        ["npm" | "pnpm" | "yarn" | "bun", "run", script] | ["pnpm" | "yarn" | "bun", script]
            if is_server_script(script) =>
        {
            Some(SERVER)
        }
        ["npm" | "pnpm" | "yarn", "start"]
        | ["vite"]
        | [
            "vite" | "next" | "nuxt" | "astro" | "wrangler",
            "dev" | "start" | "preview" | "serve",
            ..,
        ]
        | ["ng" | "webpack" | "mkdocs" | "jekyll", "serve", ..]
        | ["uvicorn" | "gunicorn" | "http-server" | "webpack-dev-server", _, ..]
        | ["flask" | "streamlit", "run", ..]
        | ["rails" | "hugo", "server", ..]
        | ["python" | "python3", "-m", "http.server" | "uvicorn", ..]
        | [_, "manage.py", "runserver", ..] => Some(SERVER),
        ["docker", "compose", ..] | ["docker-compose", ..] if has(&["up"]) => {
            let ends = |word: &&str| {
                matches!(*word, "-d" | "--detach" | "--wait")
                    || word.starts_with("--abort")
                    || word.starts_with("--exit-code")
            };
            (!argv.iter().any(ends)).then_some("add `--wait`, or `--exit-code-from SERVICE`")
        }
        _ => None,
    }
}

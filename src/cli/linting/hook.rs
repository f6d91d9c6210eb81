//! `harness hook`: lints the file that a coding agent has just written, and tells the agent.

use std::io;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use crate::cli::{Exit, Fatal, output, own_parser};
use crate::lint::format::{self, Format};
use crate::lsp::Analysis;
use crate::source::text::{count, json_line, printable};
use crate::source::{Files, Finding, absolute};

/// More would crowd the agent's context, and it can ask for the rest.
const MAX_SHOWN: usize = 20;

/// Claude Code's `PostToolUse` event, as far as it is needed.
#[derive(Deserialize)]
struct Event {
    #[serde(default)]
    cwd: PathBuf,
    #[serde(default)]
    tool_input: ToolInput,
}

#[derive(Default, Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
}

pub fn run() -> Result<Exit, Fatal> {
    let event: Event = serde_json::from_reader(io::stdin().lock()).map_err(|error| {
        let help =
            "call it from a `PostToolUse` hook; to check a file yourself, use `harness lint`";
        Fatal::usage(format!("standard input is not a hook's event: {error}"), help)
    })?;
    let path = event.tool_input.file_path.map(|path| absolute(&event.cwd.join(path)));
    let Some(path) = path.filter(|path| path.is_file()) else { return Ok(Exit::Success) };
    let Analysis { mut findings, problem, .. } = Analysis::of(&path, &Files::default(), own_parser);
    findings.sort_by_key(|finding| !finding.is_error());
    let mut reply = match (findings.first(), feedback(&findings)) {
        (None, _) => json!({}),
        (Some(first), text) if first.is_error() => json!({"decision": "block", "reason": text}),
        (Some(_), text) => {
            json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": text}})
        }
    };
    if let Some(problem) = &problem {
        reply["systemMessage"] =
            format!("harness: {}\nhelp: {}", problem.cause, problem.help).into();
    }
    if !findings.is_empty() || problem.is_some() {
        output::print(json_line(&reply))?;
    }
    Ok(Exit::Success)
}

fn feedback(findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let (errors, warnings) = (count(errors, "error"), count(findings.len() - errors, "warning"));
    let mut text =
        format!("The file was written, and `harness lint` finds {errors} and {warnings}:\n\n");
    for finding in findings.iter().take(MAX_SHOWN) {
        text += &format::render(std::slice::from_ref(finding), Format::Concise, false);
        let related =
            finding.related.iter().take(3).map(|each| format!("{}: {}", each.span, each.message));
        for line in related.chain(finding.help.iter().map(|help| format!("help: {help}"))) {
            text += &format!("  {}\n", printable(&line));
        }
    }
    if findings.len() > MAX_SHOWN {
        text += &format!("`harness lint` shows the other {}.\n", findings.len() - MAX_SHOWN);
    }
    text + "\nMend them before you go on. `harness explain RULE` shows a corrected example."
}

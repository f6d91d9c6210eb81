//! Lists of MCP servers.

use super::shape::{OBJECT, Shape, TEXT_MAP, TEXTS};
use super::{Client, IGNORES, REJECTS, Subject, document, names, script};
use crate::source::text::{is_listed, quoted};
use crate::source::tree::{Entry, Node};
use crate::source::{Edit, Finding, Safety};

const SKIPPED: &str = "not start the server";

/// What the clients, and VS Code, call the list.
pub const LIST_KEYS: &str = "mcpServers mcp_servers mcp servers";

const PROGRAM: Shape =
    Shape::Object(&[("command!", Shape::Text), ("args", TEXTS), ("env", TEXT_MAP)]);
const REMOTE: Shape = Shape::Object(&[("url!", Shape::Text), ("headers", TEXT_MAP)]);

pub fn in_file(subject: &Subject, top: &Node) -> Vec<Finding> {
    let key = match subject.place.client {
        Client::Codex => "mcp_servers",
        Client::OpenCode => "mcp",
        _ => "mcpServers",
    };
    if let Some(servers) = top.get(key) {
        return check(subject, servers);
    }
    let lists_servers = |node: &Node| node.entries().iter().any(|entry| is_server(&entry.value));
    let ignored = |entry: &Entry| {
        let fault = format!("{} is not where servers are listed", quoted(&entry.key));
        let finding = subject.finding(&IGNORES, &entry.key.span, &fault, "not start them");
        finding.help(format!("list them in `{key}`"))
    };
    let is_list = |entry: &&Entry| {
        (is_listed(LIST_KEYS, &entry.key) || names::slip_for(&entry.key, [key]).is_some())
            && lists_servers(&entry.value)
    };
    match top.entries().iter().find(is_list) {
        Some(entry) => vec![ignored(entry)],
        // A plugin's file may leave the wrapper out, and a plugin needs no manifest.
        None if subject.place.is_in_plugin => check(subject, top),
        None if subject.file_name() == ".mcp.json" && subject.home.is_empty() => {
            Vec::from_iter(top.entries().iter().find(|it| is_server(&it.value)).map(ignored))
        }
        None => Vec::new(),
    }
}

fn is_server(node: &Node) -> bool {
    node.get("command").is_some() || node.get("url").is_some()
}

/// `servers` is the object whose keys are their names.
pub fn check(subject: &Subject, servers: &Node) -> Vec<Finding> {
    let effect = match subject.place.client {
        Client::Codex | Client::OpenCode => document::effect_of_fault(subject),
        _ => SKIPPED,
    };
    let mut findings = subject.shape_faults(servers, "the list of servers", &OBJECT, effect);
    let is_remark = |entry: &&Entry| entry.key.starts_with(['_', '$', '/']);
    let is_skipped = |entry: &&Entry| effect == SKIPPED && is_remark(entry);
    for Entry { key, value: server } in servers.entries().iter().filter(|it| !is_skipped(it)) {
        let name = format!("the server {}", quoted(key));
        let mut faults = subject.shape_faults(server, &name, shape_of(subject, server), effect);
        if let Some(untyped) = untyped(subject, server, &name) {
            faults = vec![untyped];
        }
        let is_off = server.is_true_at("disabled")
            || server.get("enabled").and_then(Node::as_bool) == Some(false);
        if faults.is_empty() && !is_off {
            faults.extend(
                unsplit(subject, server)
                    .or_else(|| unexpanded(subject, server))
                    .or_else(|| misnamed_environment(subject, server))
                    .or_else(|| shell_variable(subject, server))
                    .or_else(|| script::of_program(subject, server, SKIPPED)),
            );
        }
        findings.extend(faults);
    }
    findings
}

fn shape_of(subject: &Subject, server: &Node) -> &'static Shape {
    const CLAUDE_TYPE: Shape =
        Shape::Object(&[("type", Shape::Word("stdio http sse ws streamable-http"))]);
    const GEMINI: Shape =
        Shape::Object(&[("command", Shape::Text), ("args", Shape::List(&Shape::Any))]);
    const OPENCODE_TYPE: Shape = Shape::Object(&[("type!", Shape::Word("local remote"))]);
    const OPENCODE_LOCAL: Shape = Shape::Object(&[("command!", TEXTS), ("environment", TEXT_MAP)]);
    // Other clients' words. Any other type may be newer than this list.
    let is_foreign = |kind: &str| {
        is_listed("local remote url command", kind)
            || names::near_miss(kind, "stdio http sse streamable-http").is_some()
    };
    let has = |key| server.get(key).is_some();
    match (subject.place.client, server.get("type").and_then(Node::as_str)) {
        (Client::Claude, None | Some("stdio")) => &PROGRAM,
        (Client::Claude, Some("http" | "sse" | "streamable-http")) => &REMOTE,
        (Client::Claude, Some(kind)) if is_foreign(kind) => &CLAUDE_TYPE,
        (Client::Codex, _) if has("command") => &PROGRAM,
        // A server that was pasted into another's braces leaves the outer one with nothing to start.
        (Client::Cursor, _)
            if !is_server(server) && server.entries().iter().any(|it| is_server(&it.value)) =>
        {
            &PROGRAM
        }
        (Client::Gemini | Client::Cursor, _) => &GEMINI,
        // With `enabled`, any object passes as a switch for a server that is defined elsewhere.
        (Client::OpenCode, _) if has("enabled") => &Shape::Any,
        (Client::OpenCode, Some("local")) => &OPENCODE_LOCAL,
        (Client::OpenCode, Some("remote")) => &REMOTE,
        (Client::OpenCode, _) => &OPENCODE_TYPE,
        _ => &OBJECT,
    }
}

/// Without a type, or with `stdio`, Claude Code takes a server for a program.
fn untyped(subject: &Subject, server: &Node, name: &str) -> Option<Finding> {
    let stdio = server.text_at("type").filter(|kind| kind.value == "stdio");
    let is_untyped =
        (server.get("type").is_none() || stdio.is_some()) && server.get("command").is_none();
    let url =
        server.entry("url").filter(|_| is_untyped && subject.place.client == Client::Claude)?;
    let is_sse = url.value.as_str().is_some_and(|it| it.trim_end_matches('/').ends_with("/sse"));
    let kind = if is_sse { "sse" } else { "http" };
    let (lack, verb, edit) = match stdio {
        Some(own) => ("the type `stdio`", "write", Edit::new(own.span, kind)),
        None => {
            let key = format!("type\": \"{kind}\", \"");
            ("no `type`", "add", Edit::new(url.key.span.before(), key))
        }
    };
    let fault = format!("{name} has a `url` but {lack}");
    let finding = subject.finding(&REJECTS, &url.key.span, &fault, SKIPPED);
    let title = format!("{verb} `\"type\": \"{kind}\"`");
    Some(finding.help(&title).fix(Safety::Unsafe, title, [edit]))
}

/// Claude Code sets the variable for the server, but only a plugin's list is filled in with it.
fn unexpanded(subject: &Subject, server: &Node) -> Option<Finding> {
    const VARIABLE: &str = "${CLAUDE_PROJECT_DIR}";
    let is_a_project_s = subject.place.client == Client::Claude && !subject.place.is_in_plugin;
    let words = [server.texts_at("command"), server.texts_at("args")].concat();
    let word =
        words.iter().find(|it| is_a_project_s && it.starts_with(VARIABLE) && !it.contains(' '))?;
    let span = word.span.narrow(VARIABLE);
    let fault = format!("`{VARIABLE}` has no value in this file");
    let finding = subject.finding(&REJECTS, &span, &fault, "pass it on as it is written");
    let edit = Edit::new(span, "${CLAUDE_PROJECT_DIR:-.}");
    Some(finding.help("write `${CLAUDE_PROJECT_DIR:-.}`").fix(
        Safety::Unsafe,
        "give it a default",
        [edit],
    ))
}

/// OpenCode does not take the other clients' word for it.
fn misnamed_environment(subject: &Subject, server: &Node) -> Option<Finding> {
    let is_lost = subject.place.client == Client::OpenCode && server.get("environment").is_none();
    let key = &server.entry("env").filter(|it| is_lost && !it.value.entries().is_empty())?.key;
    let effect = "start the server without these variables";
    let finding = subject.finding(&IGNORES, &key.span, "`env` is not a key", effect);
    Some(names::rename(finding, &key.span, "environment"))
}

/// OpenCode fills in only `{env:NAME}`, and no shell reads a variable's value or a header.
fn shell_variable(subject: &Subject, server: &Node) -> Option<Finding> {
    let keys = ["environment", "headers"].into_iter();
    let maps =
        keys.filter(|_| subject.place.client == Client::OpenCode).filter_map(|it| server.get(it));
    let (value, name) = maps.flat_map(Node::entries).find_map(|entry| {
        let (name, _) = entry.value.as_str()?.split_once("${")?.1.split_once('}')?;
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        is_name.then_some((&entry.value, name))
    })?;
    let (written, meant) = (format!("${{{name}}}"), format!("{{env:{name}}}"));
    let span = value.span.narrow(&written);
    let fault = format!("{} is not filled in", quoted(&written));
    let finding = subject.finding(&IGNORES, &span, &fault, "pass it to the server as it stands");
    let edit = (span.text() == written).then(|| Edit::new(span.clone(), &meant));
    let title = format!("write {}", quoted(&meant));
    Some(finding.help(&title).fix(Safety::Unsafe, title, edit))
}

/// `"command": "npx -y server"`. Cursor splits it, and the others look for a program of that name.
fn unsplit(subject: &Subject, server: &Node) -> Option<Finding> {
    let command = server.text_at("command").filter(|_| subject.place.client != Client::Cursor)?;
    let (program, _) = command.trim().split_once(' ')?;
    let fault = "`command` holds arguments, and no shell splits it";
    let finding = subject.finding(&REJECTS, &command.span, fault, SKIPPED);
    (!program.contains(['/', '\\', '$']))
        .then(|| finding.help("leave the program in `command`, and list the rest in `args`"))
}

//! Help text as real libraries print it, and as people write it.

use std::fs;

use clap::{Arg, ArgAction, Command};
use serde_json::json;

use super::{NOTHING, marked, text};
use crate::support::{Scratch, project};

fn documented(help: &str, page: &str, complete: bool) -> Scratch {
    let scratch = Scratch::new();
    let tool = json!({"help": "help.txt", "docs": ["page.md"], "complete": complete});
    scratch.write(".harness.json", json!({"lint": {"tools": {"notes": tool}}}).to_string());
    scratch.write("help.txt", help);
    scratch.write("page.md", page);
    scratch
}

/// The program of fixtures/flags/help, with clap's short or long help.
fn clap_help(long: bool) -> String {
    let switch = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let config =
        "read the settings from this file and not the usual\n--legacy-config which is gone";
    let sort =
        Command::new("sort").about("sort a folder").visible_alias("s").arg(Arg::new("folder"));
    let mut notes = Command::new("notes")
        .about("Keeps notes in order.\n--daemonize is gone.")
        .arg(switch("verbose").short('v').help("say more"))
        .arg(
            Arg::new("config")
                .long("config")
                .short('c')
                .help(config)
                .long_help(format!("Settings.\n\n{config}")),
        )
        .subcommand(sort.args([
            Arg::new("output").long("output").short('o'),
            switch("colour"),
            switch("no-colour"),
        ]))
        .subcommand(Command::new("purge").arg(switch("force")));
    notes.build();
    let render = |command: &mut Command| {
        if long { command.render_long_help() } else { command.render_help() }.to_string()
    };
    render(&mut notes) + &render(notes.find_subcommand_mut("sort").unwrap())
}

fn real_helps() -> Vec<String> {
    let recorded =
        |name| fs::read_to_string(project(&format!("fixtures/flags/help/{name}.txt"))).unwrap();
    let mut helps = ["argparse", "click", "typer", "commander", "cobra"].map(recorded).to_vec();
    helps.extend([clap_help(false), clap_help(true), clap_help(false).replace('\n', "\r\n")]);
    helps
}

#[test]
fn real_help_gives_the_flags_of_each_command() {
    let page = "```sh\n\
        notes -v --config x sort inbox -o y --output=y --colour --no-colour\n\
        notes -c x purge --force\n\
        notes --daemonize --legacy-config\n\
        notes sort inbox --stale --force\n\
        notes --verbose merge\n\
        ```\n";
    for help in real_helps() {
        let expected = ["--daemonize", "--legacy-config", "--stale", "--force", "merge"];
        assert_eq!(marked(&documented(&help, page, false), &[]), expected, "{help}");
    }
}

#[test]
fn real_help_gives_what_is_undocumented() {
    let page = "--verbose --config --colour --no-colour --install-completion --show-completion";
    for help in real_helps() {
        let findings = documented(&help, page, true).lint(&[]);
        let messages: Vec<&str> = findings.iter().map(|finding| text(finding, "message")).collect();
        assert_eq!(
            messages,
            ["`notes sort` accepts `--output`, which its documents do not mention"],
            "{help}"
        );
    }
}

#[test]
fn hand_written_help_is_read() {
    let page = "`notes run x --fast --no-colour -q`, `notes run --slow`, `--fast`, `--gone`";
    for help in [
        "Usage: notes <verb> [--fast] [--[no-]colour] [-vq]",
        "usage: notes run <plan> [--fast]\n             [--no-colour | -q]\n       notes stop [--slow]\n",
        "USAGE\n  $ notes [options] <file>\n\nOPTIONS\n  --fast Be quick, not --slow\n  --no-colour, -q\n",
        "--fast\tBe quick\n--no-colour\tPlain\n-q\tQuiet\n\n--gone was removed, as was --slow.\n",
    ] {
        assert_eq!(marked(&documented(help, page, false), &[]), ["--slow", "--gone"], "{help}");
    }
}

#[test]
fn help_that_lists_nothing_proves_nothing() {
    for help in ["", "command not found", "Usage: notes [options] <file>"] {
        assert_eq!(
            marked(&documented(help, "`notes --fast`, `--fast`", false), &[]),
            NOTHING,
            "{help}"
        );
    }
}

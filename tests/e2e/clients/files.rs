//! Fixes, bad input, repeated causes, and the files that are left alone.

use serde_json::json;

use super::case::{case, page};
use super::{IGNORES, REJECTS, SCRIPT, SOUND, assert_linted};
use crate::support::{BINARY, Output, Scratch, assert_contains};

const SETTINGS: &str = ".claude/settings.json";

fn running(command: &str) -> String {
    json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

#[test]
fn a_script_that_may_well_be_absent_is_left_alone() {
    let commands = [
        "[ -x ./a.sh ] && ./a.sh",
        "./a.sh || ./b.sh",
        "cd web && ./a.sh",
        "node dist/a.js",
        "/home/linuxbrew/absent/npx a",
        "sh local/a.sh",
        "~/a.sh; /opt/a.sh; $TOOLS/a.sh",
        "sh -c 'echo a/b'",
    ];
    assert_linted(
        &commands.map(|it| case(SOUND, SETTINGS, &running(it)).and(".gitignore", "local/\n")),
    );
    assert_linted(&[
        case(SOUND, "templates/app/.claude/settings.json", &running("./a.sh")),
        case(SOUND, "tests/fixtures/a/.mcp.json", "{").and("tests/fixtures/a/SKILL.md", ""),
    ]);
}

#[test]
fn a_script_that_git_ignores_by_its_ending_is_missing_from_every_clone() {
    let hook =
        |rule, command, ignored| case(rule, SETTINGS, &running(command)).and(".gitignore", ignored);
    assert_linted(&[
        hook(SCRIPT, "sh hooks/a.sh", "*.sh\n").and("‹¦hooks/a.sh›", "date"),
        hook(SOUND, "sh hooks/a.sh", "hooks/a.sh\n"),
        hook(SOUND, "node hooks/a.js", "*.js\n"),
    ]);
}

#[test]
fn a_command_may_mention_a_file_that_is_yet_to_come() {
    const COMMAND: &str = ".claude/commands/a.md";
    assert_linted(&[
        case(SOUND, COMMAND, &format!("Read @notes/state.md\n{}", "Then go on.\n".repeat(6))),
        case(
            "instruction-drift",
            COMMAND,
            &format!("Read @docs/‹old¦a›.md\n{}", "Then go on.\n".repeat(6)),
        )
        .and("docs/a.md", ""),
        case(SOUND, COMMAND, "Sum it up and write it to @notes/state.md\n"),
        case(SOUND, COMMAND, "```\n@notes/state.md\n```\n"),
        case(SOUND, COMMAND, "Read @notes/state.md if it is there.\n"),
        case(SOUND, COMMAND, "Follow @local/a.md\n").and(".gitignore", "local/\n"),
    ]);
}

#[test]
fn a_marketplace_may_be_its_own_plugin() {
    let own =
        r#"{"name": "m", "owner": {"name": "A"}, "plugins": [{"name": "a", "source": "./"}]}"#;
    let hooks = r#"{"hooks": {"‹Stopp¦Stop›": [{"hooks": [RUN]}]}}"#;
    assert_linted(&[
        case(IGNORES, "hooks/hooks.json", hooks).and(".claude-plugin/marketplace.json", own)
    ]);
}

#[test]
fn the_folder_of_a_manifest_may_be_the_plugin() {
    let text = r#"{"name": "m", "owner": {"name": "A"}, "plugins": [{"name": "a", "source": "./‹¦.claude-plugin›"}]}"#;
    assert_linted(&[case(IGNORES, ".claude-plugin/marketplace.json", text)
        .and(".claude-plugin/plugin.json", r#"{"name": "a"}"#)
        .and(".claude-plugin/commands/a.md", "A.")]);
}

#[test]
fn a_link_out_of_a_skill_is_held_against_its_plugin() {
    let linking = |rule, target: &str| {
        let text = page("name: a\ndescription: A.") + &format!("Follow [this]({target}).");
        case(rule, "p/skills/a/SKILL.md", &text).and("p/rules.md", "")
    };
    let in_plugin = |rule, target| {
        linking(rule, target).and("p/.claude-plugin/plugin.json", r#"{"name": "p"}"#)
    };
    assert_linted(&[
        in_plugin("skill-link", "‹¦../›../rules.md"),
        in_plugin(SOUND, "../../../docs/of-the-project.md"),
        linking(SOUND, "../neighbour/SKILL.md"),
    ]);
}

#[test]
fn a_windows_home_is_another_machine_too() {
    let hook = case(SCRIPT, SETTINGS, &running("python ‹C:/Users/absent/¦›hooks/a.py"));
    assert_linted(&[hook.and("hooks/a.py", "")]);
}

#[test]
fn the_skills_of_a_collection_for_opencode_name_its_tools() {
    let skill = page("name: a\ndescription: A.\nallowed-tools: [bash]");
    let collection = case("skill-tools", "skills/a/SKILL.md", &skill).and("agent/b.md", "B.");
    assert_linted(&[collection.and("‹¦opencode.json›", "{}")]);
}

#[test]
fn a_skill_that_loads_without_frontmatter_is_only_a_warning() {
    let scratch = Scratch::repo();
    scratch.write("skills/a/SKILL.md", "# Tidy\n");
    scratch.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    let printed = scratch.harness(&["lint"]).exits(0).stdout;
    assert_contains(&printed, "Claude Code will take its opening text for the description");
}

#[test]
fn a_file_that_no_client_reads_may_be_a_spare_or_be_named_by_a_flag() {
    let servers = r#"{"mcpServers": {"a": {"command": "a"}}}"#;
    let spare = || case(SOUND, ".claude/mcp.json", servers);
    assert_linted(&[
        spare().and(".mcp.json", servers),
        case(IGNORES, ".claude/mcp.json", servers)
            .and("README.md", "See `‹.cursor¦.claude›/mcp.json`."),
        spare().and("README.md", "Start `claude --mcp-config .claude/mcp.json`."),
    ]);
}

#[test]
fn what_costs_a_skill_nothing_in_its_own_clients_is_left_alone() {
    let skill = |rule, shelf: &str, fields: &str| {
        case(rule, &format!("{shelf}/a/SKILL.md"), &page(&format!("name: a\n{fields}")))
    };
    assert_linted(&[
        skill(SOUND, ".claude/skills", "description: Use when: untidy"),
        skill(SOUND, ".gemini/skills", "description: Use when: untidy"),
        skill(SOUND, ".agents/skills", "description: Use when: untidy"),
        case(SOUND, "p/agents/skills/a/SKILL.md", &page("description: A."))
            .and("p/agents/b.md", "")
            .and(
                "p/.claude-plugin/plugin.json",
                r#"{"name": "p", "skills": "./agents/skills", "agents": "./agents/b.md"}"#,
            ),
        skill("skill-yaml", ".opencode/skills", "description: ‹\"Say \"a\" to\"¦A.›"),
        skill("skill-description", ".claude/skills", &format!("description: {}", "a".repeat(1025)))
            .and("‹.github/copilot-instructions.md¦›", ""),
        skill("skill-yaml", "skills", "description: Use when‹:¦› untidy"),
        skill("skill-field", ".claude/skills", "description: A.\nuser_invocable: ‹false¦true›"),
    ]);
}

#[test]
fn a_prompt_hook_cannot_follow_a_compaction() {
    let hooks =
        r#"{"hooks": {"‹PostCompact¦Stop›": [{"hooks": [{"type": "prompt", "prompt": "A."}]}]}}"#;
    assert_linted(&[case(IGNORES, SETTINGS, hooks)]);
}

#[test]
fn test_data_and_overlays_are_not_held_to_what_a_client_needs() {
    let linking = page("name: a\ndescription: A.") + "Follow [this](more.md).";
    let overlay = |rule, path| {
        case(rule, path, &linking)
            .and(".claude/skills/a/SKILL.md", &linking)
            .and(".claude/skills/a/more.md", "")
    };
    assert_linted(&[
        case(SOUND, "tests/_fixtures/a/.mcp.json", "{").and("audit-fixtures/b/.mcp.json", "{"),
        case(
            "skill-frontmatter",
            ".claude/skills/pytest-fixtures/SKILL.md",
            "‹¦---\nname: a\ndescription: A.\n---\n›",
        ),
        case(
            "syntax",
            "plugins/pytest-fixtures/.claude-plugin/plugin.json",
            "‹{¦{\"name\": \"a\"}›",
        ),
        case(
            SOUND,
            "_fixtures/.claude-plugin/marketplace.json",
            r#"{"plugins": [{"source": "./a"}]}"#,
        ),
        case(SOUND, "tests/skills/__fixtures__/a/.mcp.json", "{"),
        case(SOUND, ".agents/skills/a/.claude-plugin/plugin.json", "{"),
        case("skill-frontmatter", "docs/‹all¦ja-JP›/skills/a/SKILL.md", "# Tidy"),
        overlay(SOUND, "variants/py/skills/a/SKILL.md"),
        overlay("skill-link", ".codex/skills/a/SKILL.md").and("‹¦.codex/skills/a/more.md›", ""),
    ]);
}

#[test]
fn what_may_be_newer_or_is_only_a_note_is_left_alone() {
    assert_linted(&[
        case(SOUND, SETTINGS, r#"{"hooks": {"PreDeploy": [{"hooks": [RUN]}], "_note": "a"}}"#),
        case(SOUND, SETTINGS, r#"{"hooks": {"Stop": [{"hooks": [{"type": "webhook"}]}]}}"#),
        case(SOUND, SETTINGS, "\u{feff}{}"),
        case(SOUND, ".gemini/settings.json", "// A remark\n{\"hooks\": {\"enabled\": true}}"),
        case(SOUND, ".claude/agents/README.md", "You are looking at our agents."),
        case(SOUND, ".claude/skills/notes.md", "# Notes"),
        case(
            SOUND,
            "skills/ID/SKILL.md",
            &(page("name: ID\ndescription: A.") + "Write \"See\n[it](a/b.md).\""),
        ),
        case(SOUND, "templates/a/SKILL.md", &page("name: {{NAME}}\ndescription: {{TEXT}}")),
        case(
            SOUND,
            ".agents/skills/a/assets/b/SKILL.md",
            &page("name: \"{name}\"\ndescription: A."),
        ),
        case(SOUND, ".claude/commands", "-> .").and("AGENTS.md", "A link to the top has an end."),
        case(SOUND, "docs/agents/a.md", &page("description: \"a \"b\" c\"")),
        case(SOUND, ".claude/skills/_old/ID/SKILL.md", &page("name: ID\ndescription: A.")),
        case(SOUND, ".codex/agents/a.toml", "model = 'a'").and(
            ".codex/config.toml",
            "[agents.a]\ndescription = 'A.'\nconfig_file = 'agents/a.toml'",
        ),
        case(
            SOUND,
            ".claude/commands/a.md",
            "Status: !`git status`\n\n```\n!`git log`\n```\nUse `!` or `a !` b `c`.",
        ),
    ]);
}

#[test]
fn cursor_and_a_skill_s_own_files() {
    let hooks = |rule, events: &str| {
        case(rule, ".cursor/hooks.json", &format!(r#"{{"version": 1, "hooks": {{{events}}}}}"#))
    };
    let skill =
        format!("{}Read ‹FORMS¦forms›.md, then README.md.", page("name: ID\ndescription: A."));
    assert_linted(&[
        hooks(IGNORES, r#""‹Stop¦stop›": [{"command": "date"}]"#),
        hooks(REJECTS, r#""stop": [{"‹run¦command›": "date"}]"#),
        hooks(SCRIPT, r#""stop": [{"command": "sh hooks/a.sh"}]"#).and("‹¦hooks/a.sh›", ""),
        case(
            IGNORES,
            ".cursor/mcp.json",
            r#"{"‹servers¦mcpServers›": {"a": {"command": "npx a"}}}"#,
        ),
        case(
            REJECTS,
            ".cursor/hooks.json",
            r#"{‹¦"version": 1, ›"hooks": {"stop": [{"command": "date"}]}}"#,
        ),
        case(
            REJECTS,
            ".cursor/mcp.json",
            r#"{"mcpServers": {"a": ‹{"a": ¦›{"command": "a"}‹}¦›}}"#,
        ),
        case(REJECTS, ".cursor-plugin/plugin.json", r#"{‹¦"name": "a"›}"#),
        case("skill-link", "skills/ID/SKILL.md", &skill)
            .and("skills/ID/forms.md", "")
            .and("skills/ID/readme.md", ""),
    ]);
}

#[test]
fn fixes_leave_a_clean_file() {
    let server = |keys: &str| format!(r#"{{"mcpServers": {{"a": {{{keys}}}}}}}"#);
    let plugin = |path: &str| format!(r#"{{"name": "a", "commands": "{path}"}}"#);
    let agent = |text: &str| page(&format!("name: a\ndescription: {text}\nmodel: haiku"));
    let flat = r#"{"hooks": {"Stop": [{"type": "command", "command": "date"}]}}"#;
    for (path, before, is_safe, after) in [
        (SETTINGS, "{\"env\": {},\n}".into(), true, "{\"env\": {}\n}".into()),
        (SETTINGS, "{} // é\n".into(), false, "{} \n".into()),
        (
            SETTINGS,
            flat.into(),
            false,
            flat.replace("[{", r#"[{"hooks": [{"#).replace("}]", "}]}]"),
        ),
        (SETTINGS, running("date").replace("Stop", "stop"), false, running("date")),
        (
            ".mcp.json",
            server(r#""command": "a", "env": {"A": 1}"#),
            true,
            server(r#""command": "a", "env": {"A": "1"}"#),
        ),
        (".mcp.json", server(r#""url": "a""#), false, server(r#""type": "http", "url": "a""#)),
        (
            ".mcp.json",
            server(r#""type": "stdio", "url": "a""#),
            false,
            server(r#""type": "http", "url": "a""#),
        ),
        (".claude-plugin/plugin.json", plugin("more"), true, plugin("./more")),
        (".claude/agents/a.md", agent("\"a \"b\" c\""), true, agent(r#""a \"b\" c""#)),
        (
            ".claude/agents/a.md",
            agent("A.\n\n<b>\nuser: c"),
            false,
            agent("|\n  A.\n\n  <b>\n  user: c"),
        ),
    ] {
        let scratch = Scratch::new();
        let [before, after]: [String; 2] =
            [before, after].map(|it: String| it.replace('\n', "\r\n"));
        scratch.write("more/a.md", "");
        scratch.write(path, &before);
        scratch.harness(&["lint", "--fix"]);
        assert_eq!(&scratch.read(path), if is_safe { &after } else { &before });
        scratch.harness(&["lint", "--fix", "--unsafe-fixes", "--deny-warnings"]).exits(0);
        assert_eq!(scratch.read(path), after);
    }
}

#[test]
fn one_cause_is_one_finding_about_the_folder_s_own_clients() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        let target =
            scratch.write(format!("{name}.txt"), page(&format!("name: {name}\ndescription: A.")));
        for client in ["codex", "gemini", "claude"] {
            let folder = scratch.root.join(format!(".{client}/skills/{name}"));
            std::fs::create_dir_all(&folder).unwrap();
            std::os::unix::fs::symlink(&target, folder.join("SKILL.md")).unwrap();
        }
    }
    scratch.write(".gemini/skills/d/SKILL.md", page("name: d\nallowed-tools: Bash(a"));
    let messages: Vec<_> = scratch.lint(&[]).iter().map(|it| it["message"].clone()).collect();
    assert_eq!(
        messages,
        [
            "the file is a symbolic link; Codex will skip the skill (and 2 more like it)",
            "the skill has no `description`; Gemini CLI will not offer the skill"
        ]
    );
}

#[test]
fn links_that_break_together_are_one_finding() {
    let skill = page("name: ID\ndescription: A.") + "‹[a](more/a.md) [b](more/b.md)¦›";
    assert_linted(&[case("skill-link", "skills/ID/SKILL.md", &skill)]);
    assert_linted(&[case("link-dangling", ".claude/agents/a.md", "‹-> gone/a.md¦›")
        .and(".claude/agents/b.md", "‹-> gone/b.md¦›")]);
}

#[test]
fn the_plugins_of_one_folder_share_a_finding() {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        scratch.write(
            format!("plugins/{name}/.claude-plugin/plugin.json"),
            json!({"name": name}).to_string(),
        );
        scratch.write(format!("plugins/{name}/skills/{name}/SKILL.md"), "Do it.\n");
    }
    assert_eq!(scratch.rules(&[]), ["skill-frontmatter"]);
}

#[test]
fn a_secret_is_reported_and_never_repeated() {
    let scratch = Scratch::new();
    let token = ["ghp_", "k3Jd92LmQx7Rt5Vb1NzW8cYh4UfA6sPe0GiT"].concat();
    scratch.write(
        ".mcp.json",
        json!({"mcpServers": {"a": {"command": "a", "args": token}}}).to_string(),
    );
    assert_eq!(scratch.rules(&[]), [REJECTS, "secret"]);
    for format in ["human", "concise", "json", "sarif", "github"] {
        let output = scratch.harness(&["lint", "--format", format]).exits(1);
        assert!(!output.stdout.contains(&token[4..20]), "{}", output.stdout);
    }
}

#[test]
fn huge_deep_and_damaged_files() {
    let scratch = Scratch::new();
    let allowed: Vec<String> = (0..20_000).map(|it| format!("Bash(tool{it} *)")).collect();
    scratch.write(SETTINGS, format!("{:#}", json!({"permissions": {"allow": allowed}})));
    scratch.write(".mcp.json", " ".repeat(17 << 20));
    scratch.write(".codex/config.toml", format!("a = {}", "[".repeat(100_000)));
    scratch.write("opencode.json", "[".repeat(100_000));
    assert_eq!(scratch.rules(&[]), ["limit", "limit", "syntax"]);

    let pieces = [
        "---\n",
        "description: ",
        "é",
        "\"",
        "!`",
        "`",
        "```!",
        "@",
        "a.md",
        "\n",
        " ",
        "{",
        ",",
        "}",
        "//",
        "/*",
    ];
    let (scratch, mut random) = (Scratch::repo(), fastrand::Rng::with_seed(3));
    for index in 0..150 {
        for path in [".claude/agents/a.md", ".claude/commands/a.md", "CLAUDE.md", SETTINGS] {
            let noise: String =
                (0..random.usize(1..12)).filter_map(|_| random.choice(pieces)).collect();
            scratch.write(
                format!("{index}/{path}"),
                if index % 2 == 0 { page(&noise) } else { noise },
            );
        }
    }
    scratch.harness(&["lint", "--fix", "--unsafe-fixes"]).exits(1);
}

#[test]
fn the_hook_tells_an_agent_that_wrote_such_a_file() {
    let scratch = Scratch::repo();
    scratch.write(SETTINGS, running("./gone.sh"));
    let event = json!({"hook_event_name": "PostToolUse", "cwd": scratch.root, "tool_input": {"file_path": SETTINGS}});
    let input =
        std::fs::File::open(scratch.write(scratch.top.join("event"), event.to_string())).unwrap();
    let reply = Output::of(scratch.command(BINARY).arg("hook").stdin(input)).exits(0).stdout;
    assert_contains(&reply, "error[client-script]");
}

#[test]
fn a_command_that_hands_over_to_the_skill_of_its_name_or_is_copied_into_it_loses_nothing() {
    let steps = "Sort the notes.\n".repeat(7);
    let compiled = page("name: a\ndescription: A.") + &steps;
    let command = |rule, text| {
        case(rule, ".claude/commands/a.md", text)
            .and(".claude/skills/a‹¦2›/SKILL.md", &page("name: a‹¦2›\ndescription: A."))
    };
    assert_linted(&[
        command(SOUND, "Invoke the `a` skill.\n\n$ARGUMENTS"),
        command("client-duplicate", "You are a skilled clerk. Sort the notes."),
        case(SOUND, ".claude/commands/a.md", &steps).and(".claude/skills/a/SKILL.md", &compiled),
    ]);
}

#[test]
fn a_page_among_subagents_that_a_command_reads_needs_no_frontmatter() {
    let page = case("client-ignores", ".claude/agents/a.md", "You are a reviewer.\n");
    assert_linted(&[page.and(".claude/commands/b.md", "Read `.claude/agents/‹b¦a›.md`.")]);
}

#[test]
fn a_skill_may_be_called_skill_and_may_link_to_a_dependency_or_in_a_sample_table() {
    let table =
        |last: &str| page("name: a\ndescription: A.") + &format!("| [b](b.md) |\n| {last} |\n");
    assert_linted(&[
        case(SOUND, ".claude/skills/skill/SKILL.md", &page("description: A.")),
        case(
            "skill-link",
            ".claude/skills/a/SKILL.md",
            &(page("name: a\ndescription: A.") + "[b](‹docs¦vendor›/b.md)"),
        ),
        case(
            "skill-link",
            ".claude/skills/a/SKILL.md",
            &(page("name: a\ndescription: A.") + "Write‹.¦:›\n\n> See [b](b.md)."),
        ),
        case("skill-link", ".claude/skills/a/SKILL.md", &table("‹c¦...›")),
    ]);
}

#[test]
fn a_page_that_a_skill_tells_the_agent_to_read_has_to_come_with_it() {
    let skill = |rule, text: &str| {
        case(rule, "skills/a/SKILL.md", &(page("name: a\ndescription: A.") + text))
    };
    assert_linted(&[
        skill("skill-link", "For prose or code, read @house-style.md.")
            .and("‹¦skills/a/house-style.md›", ""),
        skill(SOUND, "If it is there, read @house-style.md."),
        skill(SOUND, "Read @notes.md, and write to @open-points.md."),
        skill(SOUND, "```\nRead @house-style.md\n```"),
    ]);
}

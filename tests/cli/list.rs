use crate::support::*;

#[test]
fn a_hook_has_all_its_keys_and_is_not_run() {
    let world = World::new();
    let program = world.script("~/guard.sh", &mark("ran"));
    let source = world.give("gemini", &[hook("cd . && ~/guard.sh -v").matching("shell").with("timeout", 2000)]);
    let expected = json!([{
        "dialect": "gemini", "event": "PreToolUse", "native_event": "BeforeTool", "matcher": "shell",
        "command": "cd . && ~/guard.sh -v", "timeout_secs": 2, "source": source, "line": 9, "scope": "user",
        "plugin": null, "program": program, "files": [program], "status_message": null, "status": "not-selected", "detail": null,
        "handler": "command", "subagent": null, "skill": null,
    }]);
    assert_eq!(world.list("--dialect jan").json()["hooks"], expected);
    assert!(world.marks().is_empty());
}

#[test]
fn it_shows_what_a_call_would_run() {
    let world = World::new();
    world.give("claurst", &[hook("a").matching("Edit"), hook("b").matching("Bash"), hook("c").on("Stop")]);
    world.write(".agents/hooks.json", config("agents", &[hook("d")]));
    assert_eq!(world.list("").statuses(), ["active", "active", "active", "untrusted"]);
    assert_eq!(world.list("--event PreToolUse --tool shell").statuses(), ["no-match", "active", "untrusted"]);
    assert_eq!(world.list("--tool Read").statuses(), ["no-match"; 3]);
    assert_has(&world.run("list --tool run_line").stdout, "declare it in a profile");
    assert!(!world.run("list --tool Read").stdout.contains("profile"));
    assert_eq!(world.list("--event Stop").column("hooks", "command"), ["c"]);
    assert_eq!(world.run("list --format json --event Stpo").error(), "event");
}

#[test]
fn every_file_that_was_looked_for_has_a_status() {
    let world = World::new();
    world.write("~/.jcode/hooks.json", "{");
    world.write(".jcode/hooks.json", "{}");
    let sources = world.list("").json()["sources"].as_array().unwrap().clone();
    let statuses: Vec<_> =
        sources.iter().filter(|source| source["dialect"] == "jcode").map(|source| &source["status"]).collect();
    assert_eq!(statuses, ["invalid", "loaded", "absent"]);
}

#[test]
fn a_hook_file_that_no_agent_looks_at_is_named() {
    let world = World::new();
    world.write("agent.toml", config("jan", &[hook("true")]));
    world.write("settings.json", r#"{"theme": "dark"}"#);
    assert_eq!(world.list("").column("notices", "source"), [world.path("agent.toml").to_str().unwrap()]);
}

#[test]
fn colour_is_for_terminals_and_for_those_who_ask() {
    let world = World::new();
    world.give("claude", &[hook("true")]);
    let forced = || world.hookrun("list").env("CLICOLOR_FORCE", "1");
    let has_colour = |run: Run| run.stdout.contains('\u{1b}');
    assert_eq!(
        [world.run("list"), forced().run(), forced().env("NO_COLOR", "1").run()].map(has_colour),
        [false, true, false]
    );
}

#[test]
fn a_closed_stdout_ends_it_quietly() {
    let world = World::new();
    for (command, code) in [("list", 0), ("completions bash", 0), ("schema list", 0), ("fire Stop", 0)] {
        let (mut starter, (reader, writer)) = (world.hookrun(command), std::io::pipe().unwrap());
        drop(reader);
        starter.command.stdout(writer);
        assert_eq!(starter.run().exits(code).stderr, "");
    }
}

#[cfg(unix)]
#[test]
fn six_hooks_and_a_registration_fit_a_small_terminal_with_no_word_broken() {
    let world = World::new();
    let names = ["protect-generated-files", "block-force-push", "format", "check-prompt", "load-context", "tests-pass"];
    let commands = names.map(|name| format!(r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/{name}.sh"#));
    let hooks = [
        hook(&commands[0]).matching("Edit|Write|MultiEdit|NotebookEdit"),
        hook(&commands[1]).matching("Bash"),
        hook(&commands[2]).on("PostToolUse").matching("Edit|Write"),
        hook(&commands[3]).on("UserPromptSubmit"),
        hook(&commands[4]).on("SessionStart"),
        hook(&commands[5]).on("Stop"),
    ];
    world.write(".claude/settings.json", config("claude", &hooks));
    world.run("install codex").exits(0);

    let (shown, _) = crate::trust::terminal::in_terminal(&world, "list", "");
    assert!(shown.lines().count() < 24 && shown.lines().all(|line| line.chars().count() <= 80), "{shown}");
    for word in commands.iter().map(String::as_str).chain(["Edit|Write|MultiEdit|NotebookEdit", "6 hooks"]) {
        assert_has(&shown, word);
    }
    let about_codex: Vec<&str> = shown.lines().filter(|line| line.contains("codex")).collect();
    assert_eq!(about_codex, [".codex/hooks.json (hookrun's registration in Codex)"]);
}

#[test]
fn a_registration_keeps_its_status_in_json() {
    let world = World::new();
    world.give("codex", &[hook("hookrun fire --host codex PreToolUse")]);
    assert_eq!(world.list("--dialect jan").statuses(), ["not-selected"]);
    assert_eq!(world.list("--dialect codex").statuses(), ["disabled"]);
}

#[test]
fn a_hook_in_front_matter_says_whose_it_is() {
    let world = World::new();
    world.copy_in("tests/fixtures/trust/project");
    let listed = world.list("");
    assert_eq!(listed.column("hooks", "handler"), ["command", "command", "http", "prompt", "command"]);
    assert_eq!(listed.column("hooks", "skill").last().unwrap(), "careful");
    assert_has(&world.run("list").stdout, "SKILL.md (claude, project, only with the skill careful)");
}

#[test]
fn the_registration_of_a_host_with_no_dialect_is_shown() {
    let world = World::new();
    world.run("install opencode kimi").exits(0);
    assert_has(&world.run("list").stdout, "config.toml (hookrun's registration in Kimi Code)");
    assert_has(&world.run("list").stdout, "hookrun.js (hookrun's registration in OpenCode)");
    assert!(world.list("").statuses().is_empty());
}

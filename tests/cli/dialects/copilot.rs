use super::errors;
use crate::support::*;

const FLAGS: &str = "--dialect copilot --trust-project";
const FILE: &str = ".github/hooks/a.json";

#[test]
fn any_failure_denies_a_tool() {
    World::new().check_answers(
        "copilot",
        "PreToolUse=preToolUse",
        &[
            (&say(json!({"permissionDecision": "deny", "permissionDecisionReason": "R"})), "deny reason=R"),
            (&say(json!({"modifiedArgs": {"command": "pwd"}})), r#"none input={"command":"pwd"}"#),
            (DENY, "deny reason=…"),
            ("exit 1", "deny reason=… notices=exit"),
            ("echo '{'", "none notices=bad-output"),
        ],
    );
}

#[test]
fn the_spelling_of_the_event_picks_the_style_of_the_payload() {
    let world = World::new();
    world.give("copilot", &[hook(spy("camel")).matching("bash"), hook(spy("snake")).on("PreToolUse").matching("Bash")]);
    world.fire_ls("--dialect copilot");
    assert_includes(&world.seen("camel"), json!({"toolName": "bash", "toolArgs": {"command": "ls"}}));
    assert_includes(&world.seen("snake"), bash("ls"));
}

#[test]
fn a_handler_has_its_own_folder_and_variables() {
    let world = World::new();
    world.write("tools/file", "");
    let handler = json!({"bash": mark("${PWD##*/} $LEVEL"), "cwd": "tools", "env": {"LEVEL": "high"}});
    world.write_json(".github/hooks/a.json", json!({"version": 1, "hooks": {"preToolUse": [handler]}}));
    world.fire_ls("--dialect copilot --trust-project");
    assert_eq!(world.marks(), ["tools high"]);
}

#[test]
fn files_run_from_the_last_name_to_the_first_and_then_subfolders() {
    let world = World::new();
    let in_order = [
        "~/.copilot/hooks/a.json",
        "~/.copilot/settings.json",
        ".github/hooks/b.json",
        FILE,
        ".github/hooks/team/z.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ];
    for file in in_order.iter().chain(&[".github/hooks/.hidden.json", ".github/hooks/c.JSON", ".github/hooks/d.jsonc"])
    {
        world.write(file, config("copilot", &[hook(mark(file))]));
    }
    world.fire_ls(FLAGS);
    assert_eq!(world.marks(), in_order);
}

#[test]
fn camel_case_entries_come_first_rewrites_chain_and_a_deny_ends_the_chain() {
    let world = World::new();
    let rewrite = hook(say(json!({"modifiedArgs": {"command": "pwd"}})));
    let late = [spy("next"), "exit 2".into(), "true".into()].map(|command| hook(command).on("PreToolUse"));
    world.give("copilot", &[&late[..], &[rewrite]].concat());
    assert_eq!(world.fire_ls(FLAGS).outcomes(), ["ok", "ok", "denied", "skipped"]);
    assert_eq!(world.seen("next")["tool_input"], json!({"command": "pwd"}));
}

#[test]
fn every_hook_runs_on_a_request_for_permission() {
    let world = World::new();
    let answers = ["deny", "allow"].map(|word| hook(say(json!({"behavior": word}))).on("permissionRequest"));
    world.give("copilot", &answers);
    let run = world.fire("PermissionRequest --dialect copilot", bash("ls"));
    assert_eq!(run.outcomes(), ["denied", "ok"]);
    assert_eq!(run.decision(), "deny");
}

#[test]
fn linux_beats_bash_and_bash_beats_command() {
    let world = World::new();
    let own = if cfg!(target_os = "macos") { "osx" } else { "linux" };
    let handlers = json!([
        {"command": mark("command"), "bash": mark("bash"), own: mark("own")},
        {"command": mark("command"), "bash": mark("bash"), "if": "Edit", "async": true, "enabled": false},
        {"command": mark("$RAW ${COPILOT_HOOK_DIR##*/} $COPILOT_CLI"), "env": {"RAW": "$HOME"}},
    ]);
    world.write_json(FILE, json!({"hooks": {"preToolUse": handlers}}));
    world.fire_ls(FLAGS);
    assert_eq!(world.marks(), ["own", "bash", "$HOME hooks 1"]);
}

#[test]
fn a_matcher_covers_the_whole_name_and_takes_claudes_names_only_in_pascal_case() {
    let world = World::new();
    let agent = call("Agent", json!({"prompt": "go"}));
    for (event, matcher, payload, matches) in [
        ("preToolUse", "bash|view", bash("ls"), true),
        ("preToolUse", "(?!view).*", bash("ls"), true),
        ("preToolUse", "bas", bash("ls"), false),
        ("preToolUse", "Bash", bash("ls"), false),
        ("PreToolUse", "Bash", bash("ls"), true),
        ("PreToolUse", "Edit, Bash", bash("ls"), false),
        ("PreToolUse", "**", bash("ls"), true),
        ("PreToolUse", "Task", agent, true),
        ("PreToolUse", "demo-echo", call("mcp__demo__echo", json!({})), true),
    ] {
        world.give("copilot", &[hook("true").on(event).matching(matcher)]);
        let run = world.fire("PreToolUse --dialect copilot", payload);
        assert_eq!(run.outcomes().len(), usize::from(matches), "{event}: {matcher}");
    }
}

#[test]
fn a_request_for_permission_has_one_style_and_names_of_its_own() {
    let world = World::new();
    world.give("copilot", &[hook(spy("request")).on("PermissionRequest").matching("edit|demo/echo")]);
    world.fire("PermissionRequest --dialect copilot", call("Write", json!({"file_path": "a", "content": "x"})));
    let seen = world.seen("request");
    assert_includes(&seen, json!({"hookName": "permissionRequest", "toolName": "edit"}));
    assert_eq!(seen["toolInput"]["file_path"], json!(world.path("a")));
    world.fire("PermissionRequest --dialect copilot", call("mcp__demo__echo", json!({})));
    assert_eq!(world.seen("request")["toolName"], "demo/echo");
}

#[test]
fn claudes_project_file_is_named_and_its_switch_counts() {
    let world = World::new();
    world.give("copilot", &[hook("exit 2")]);
    world.write(".claude/settings.json", config("claude", &[hook(DENY)]));
    assert_has(&world.fire_ls(FLAGS).notices(), "Copilot CLI also runs the hooks in this file");
    world.write_json(".claude/settings.json", json!({"disableAllHooks": true}));
    assert_eq!(world.fire_ls(FLAGS).gist(), "none");
    assert_eq!(world.fire_ls("--dialect copilot").decision(), "deny", "the switch is not approved");
}

#[test]
fn what_loses_the_file_or_the_entry_is_an_error_and_the_guard_still_runs() {
    let with = |fields: Value| json!({"hooks": {"preToolUse": [plus(json!({"bash": "exit 2"}), fields)]}}).to_string();
    let clean = with(json!({}));
    for (file, text, cost) in [
        (FILE, format!("// policy\n{clean}"), "whole file"),
        (FILE, clean.replace("}]", "},]"), "whole file"),
        (FILE, format!("\u{feff}{clean}"), "whole file"),
        (FILE, clean.replacen('{', r#"{"version":"1","#, 1), "whole file"),
        (FILE, clean.replace("]}", r#"],"agentStop":{}}"#), "whole file"),
        (FILE, with(json!({"matcher": ""})), "skips this hook"),
        (FILE, with(json!({"matcher": null})), "skips this hook"),
        (FILE, with(json!({"matcher": "*"})), "matches nothing"),
        (FILE, with(json!({"timeoutSec": 0})), "skips this hook"),
        (FILE, with(json!({"timeoutSec": -1})), "skips this hook"),
        (FILE, with(json!({"timeoutSec": null})), "skips this hook"),
        (FILE, with(json!({"timeoutSec": "5"})), "skips this hook"),
        (FILE, with(json!({"env": {"LEVEL": 1}})), "skips this hook"),
        (".github/copilot/settings.json", with(json!({"matcher": ""})), "whole file"),
    ] {
        let world = World::new();
        world.write(file, &text);
        assert_has(&errors(&world), cost);
        assert_eq!(world.fire_ls(FLAGS).decision(), "deny", "{text}");
    }
}

/// Each row is what Copilot CLI 1.0.102 did with the file.
#[test]
fn an_empty_matcher_loses_claudes_file_only_on_an_event_that_has_a_matcher() {
    let world = World::new();
    for (event, is_lost) in [
        ("PostToolUse", true),
        ("Notification", true),
        ("PreCompact", true),
        ("SubagentStart", true),
        ("SubagentStop", false),
        ("Stop", false),
        ("SessionStart", false),
        ("UserPromptSubmit", false),
    ] {
        world.write(".claude/settings.json", config("claude", &[hook("true").on(event).matching("")]));
        let codes = world.run("validate --format json").column("findings", "code");
        assert_eq!(codes.contains(&"empty-matcher".into()), is_lost, "{event}");
    }
}

#[test]
fn a_misspelt_event_is_mended_in_its_own_style() {
    let world = World::new();
    world.give("copilot", &[hook("true").on("userPromptSubmit")]);
    assert_has(&world.fire_ls(FLAGS).notices(), "Write `userPromptSubmitted`");
}

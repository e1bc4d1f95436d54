use crate::support::*;

const SETTINGS: &str = "~/.qwen/settings.json";

fn give(world: &World, hooks: &[Hook]) {
    world.write(SETTINGS, config("qwen", hooks));
}

#[test]
fn an_alias_counts_only_in_full_and_a_regex_only_on_the_real_name() {
    let world = World::new();
    for (matcher, payload, matches) in [
        ("Bash", bash("ls"), true),
        ("Edit | Bash", bash("ls"), true),
        ("Edit|*", bash("ls"), true),
        ("shell", bash("ls"), true),
        ("^run_.*", bash("ls"), true),
        ("^Bash$", bash("ls"), false),
        ("Edit|", bash("ls"), false),
        ("Bash", call("Monitor", json!({"command": "ls"})), true),
        ("Write", call("TodoWrite", json!({"todos": []})), false),
        ("Task", call("Agent", json!({"prompt": "go"})), true),
        ("Write", call("mcp__fs__WriteFile", json!({})), true),
    ] {
        give(&world, &[hook("true").matching(matcher)]);
        assert_eq!(
            world.fire("PreToolUse --dialect qwen", payload).outcomes().len(),
            usize::from(matches),
            "{matcher}"
        );
    }
}

#[test]
fn validate_takes_aliases() {
    let world = World::new();
    give(&world, &[hook(DENY).matching("Bash|Write|Edit")]);
    assert_eq!(world.run("validate --format json").column("findings", "message"), [""; 0]);
}

#[test]
fn a_timeout_of_1000_or_more_is_in_milliseconds() {
    let world = World::new();
    give(&world, &[hook("a"), hook("b").with("timeout", 999), hook("c").with("timeout", 5000)]);
    assert_eq!(world.list("--dialect qwen").column("hooks", "timeout_secs"), ["60", "999", "5"]);
}

#[test]
fn a_hook_gets_its_agents_keys_and_variables() {
    let world = World::new();
    let command = format!("{}; {}", spy("qwen"), mark("$QWEN_PROJECT_DIR|$QWEN_CODE_SESSION_ID"));
    give(&world, &[hook(command).on("PostToolUse"), hook(spy("batch")).on("PostToolBatch")]);
    let done = plus(bash("ls"), json!({"tool_response": "out", "tool_use_id": "t"}));
    world.fire("PostToolUse --dialect qwen", plus(done.clone(), json!({"session_id": "s"})));
    let response = json!({"llmContent": "out", "returnDisplay": "out"});
    let expected = json!({"tool_name": "run_shell_command", "tool_call_id": "t", "tool_response": response});
    assert_includes(&world.seen("qwen"), expected);
    assert_eq!(world.marks(), [format!("{}|s", world.project.display())]);

    world.fire("PostToolBatch --dialect qwen", json!({"tool_calls": [done]}));
    let batched = &world.seen("batch")["tool_calls"][0];
    assert_includes(batched, json!({"tool_name": "run_shell_command", "tool_call_id": "t", "status": "success"}));
    assert_eq!(batched["tool_response"]["response_parts"][0]["functionResponse"]["response"]["output"], "out");
}

#[test]
fn all_hooks_can_be_switched_off() {
    let world = World::new();
    world.write_json(SETTINGS, plus(settings("qwen", &[hook(DENY)]), json!({"disableAllHooks": true})));
    assert_eq!(world.list("--dialect qwen").statuses(), ["disabled"]);
}

#[test]
fn an_extensions_hooks_are_in_its_manifest_or_in_a_file() {
    let hooks = settings("qwen", &[hook(DENY)]);
    for (manifest, file, contents) in [
        (json!({}), "hooks/hooks.json", &hooks),
        (json!({}), "hooks/hooks.json", &hooks["hooks"]),
        (json!({"hooks": "other.json"}), "other.json", &hooks),
        (hooks.clone(), "hooks/hooks.json", &settings("qwen", &[hook("exit 1")])),
    ] {
        let world = World::new();
        world.write_json("~/.qwen/extensions/e/qwen-extension.json", plus(manifest, json!({"name": "e"})));
        world.write_json(&format!("~/.qwen/extensions/e/{file}"), contents.clone());
        assert_eq!(world.fire_ls("--dialect qwen").gist(), "deny reason=NO", "{file}: {contents}");
    }
}

#[test]
fn an_ask_counts_at_the_top_too() {
    World::new().check_answers(
        "qwen",
        "PreToolUse",
        &[(&say(json!({"decision": "ask", "reason": "R"})), "ask reason=R")],
    );
}

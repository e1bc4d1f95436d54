use super::errors;
use crate::support::*;

const FLAGS: &str = "--dialect antigravity --trust-project";

fn give(world: &World, hooks: &[Hook]) {
    world.write(".agents/hooks.json", config("antigravity", hooks));
}

#[test]
fn a_guard_gets_the_call_in_its_own_keys() {
    let world = World::new();
    give(&world, &[hook(spy("guard")).matching("run_command|write_to_file")]);
    world.fire(&format!("PreToolUse {FLAGS}"), plus(bash("ls"), json!({"session_id": "s"})));
    let seen = world.seen("guard");
    assert_includes(&seen, json!({"conversationId": "s", "workspacePaths": [world.project], "stepIdx": 0}));
    assert_includes(&seen["toolCall"], json!({"name": "run_command", "args": {"CommandLine": "ls"}}));

    world.fire(&format!("PreToolUse {FLAGS}"), call("Write", json!({"file_path": "a", "content": "x"})));
    assert_eq!(world.seen("guard")["toolCall"]["args"], json!({"TargetFile": world.path("a"), "CodeContent": "x"}));
}

#[test]
fn overwrite_changes_only_the_keys_that_it_names() {
    let world = World::new();
    give(&world, &[hook(say(json!({"decision": "allow", "overwrite": {"CodeContent": "y"}})))]);
    let run = world.fire(&format!("PreToolUse {FLAGS}"), call("Write", json!({"file_path": "/a", "content": "x"})));
    assert_eq!(run.decision(), "none");
    assert_eq!(run.json()["updated_input"], json!({"file_path": "/a", "content": "y"}));
}

#[test]
fn other_events_hold_handlers_and_a_named_hook_can_be_off() {
    let world = World::new();
    let stop = json!([{"command": say(json!({"decision": "continue", "reason": "more"}))}]);
    world.write_json(".agents/hooks.json", json!({"off": {"enabled": false, "Stop": stop}, "on": {"Stop": stop}}));
    assert_eq!(world.list(FLAGS).statuses(), ["disabled", "active"]);
    assert_eq!(world.fire(&format!("Stop {FLAGS}"), json!({})).gist(), "deny reason=more");
    assert_eq!(errors(&world), "");
}

#[test]
fn a_script_is_found_beside_the_file_or_in_the_project() {
    let world = World::new();
    world.script("scripts/guard.sh", JAN_DENY);
    for command in ["../scripts/guard.sh", "./scripts/guard.sh"] {
        give(&world, &[hook(command)]);
        assert_eq!(world.fire_ls(FLAGS).gist(), "deny reason=NO", "{command}");
    }
}

#[test]
fn one_file_may_serve_both_agents_and_neither_part_is_lost_in_silence() {
    let world = World::new();
    let both = plus(settings("agents", &[hook(mark("agents"))]), settings("antigravity", &[hook(mark("named"))]));
    world.write_json(".agents/hooks.json", both);
    assert_eq!(world.fire_ls("--dialect agents,antigravity --trust-project").gist(), "none");
    assert_eq!(world.marks(), ["named", "agents"]);
    for flags in [FLAGS, "--trust-project --dialect agents"] {
        let run = world.fire_ls(flags);
        assert_eq!(run.gist(), "none notices=foreign-format");
        assert_eq!(run.outcomes(), ["ok"]);
    }
}

#[test]
fn claude_codes_event_for_a_prompt_is_an_error() {
    let world = World::new();
    give(&world, &[hook("true").on("UserPromptSubmit")]);
    assert_has(&errors(&world), "'UserPromptSubmit' is not a hook event of Antigravity");
}

#[test]
fn an_mcp_call_comes_through_one_tool_and_a_guard_may_answer_with_allow_tool() {
    let world = World::new();
    let drop = || world.fire("PreToolUse --dialect antigravity", call("mcp__db__drop", json!({"table": "t"})));
    for (answer, gist) in [
        (json!({"allow_tool": true}), "none"),
        (json!({"allow_tool": false, "deny_reason": "R"}), "deny reason=R"),
        (json!({"decision": "allow", "overwrite": {"Arguments": {"table": "u"}}}), r#"none input={"table":"u"}"#),
    ] {
        world.give("antigravity", &[hook(format!("{}; {}", spy("seen"), say(answer))).matching("call_mcp_tool")]);
        assert_eq!(drop().gist(), gist);
    }
    let arguments = json!({"ServerName": "db", "ToolName": "drop", "Arguments": {"table": "t"}});
    assert_includes(&world.seen("seen")["toolCall"], json!({"name": "call_mcp_tool", "args": arguments}));
}

#[test]
fn a_typed_script_starts_in_the_project() {
    let world = World::new();
    world.script("guard.sh", JAN_DENY);
    world.run("test ./guard.sh --dialect antigravity --tool Bash --expect deny").exits(0);
}

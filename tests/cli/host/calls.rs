//! The calls of the hosts that have no dialect.

use super::{answer, denies, specific};
use crate::support::*;

/// What a guard on `tool` is shown of a host's call.
fn shown(world: &World, host: &str, tool: &str, payload: Value) -> Value {
    world.write("~/seen", "");
    world.give("claude", &[hook(spy("seen")).matching(tool)]);
    answer(world, host, "PreToolUse", payload);
    world.seen("seen")
}

#[test]
fn each_way_to_run_a_command_reaches_a_shell_guard() {
    let world = World::new();
    for (host, tool, key) in [
        ("droid", "Execute", "command"),
        ("grok", "monitor", "command"),
        ("hermes", "execute_code", "code"),
        ("hermes", "process", "data"),
        ("devin", "exec", "command"),
        ("devin", "write_to_process", "text_input"),
        ("devin", "write_to_process", "bytes_input"),
    ] {
        let seen = shown(&world, host, "Bash", call(tool, json!({key: "rm a"})));
        assert_eq!(seen["tool_input"]["command"], "rm a", "{host} {tool} {key}");
    }
}

#[test]
fn each_way_to_name_a_file_reaches_a_file_guard() {
    let world = World::new();
    world.give(
        "claude",
        &[hook(format!("grep -q '\"file_path\":\"{}\"' || exit 0; {DENY}", world.path("infra/a").display()))],
    );
    let no_slash = world.path("infra/a").to_string_lossy()[1..].to_owned();
    let patch = |line: &str| format!("*** Begin Patch\n*** Add File: b\n+x\n{line}\n*** End Patch");
    for (host, tool, input) in [
        ("droid", "ApplyPatch", json!({"input": json!({"input": patch("*** Delete File: infra/a")}).to_string()})),
        ("droid", "Task", json!({"prompt": "p", "image_paths": ["b", "infra/a"]})),
        ("grok", "write", json!({"file_path": format!("\"{no_slash}\""), "content": "x"})),
        ("grok", "hashline_edit", json!({"file_path": "infra/a", "edits": [{"op": "write", "content": "x"}]})),
        ("kimi", "ReadMediaFile", json!({"path": "infra/a"})),
        ("hermes", "patch", json!({"mode": "patch", "patch": patch("*** Move File: b -> infra/a")})),
        ("hermes", "patch", json!({"mode": "patch", "patch": patch("***Delete  File:infra/a")})),
        ("hermes", "vision_analyze", json!({"image_url": "infra/a"})),
        ("devin", "read", json!({"file_path": "infra/a"})),
        ("devin", "edit", json!({"file_path": "infra/a", "old_string": "a", "new_string": "b"})),
    ] {
        let payload = plus(call(tool, input), json!({"cwd": world.path(".")}));
        assert!(denies(&answer(&world, host, "PreToolUse", payload.clone())), "{host} {payload}");
        let harmless = serde_json::from_str(&payload.to_string().replace("infra/a", "docs/a")).unwrap();
        assert!(!denies(&answer(&world, host, "PreToolUse", harmless)), "{host} {payload}");
    }
}

#[test]
fn an_mcp_call_is_unwrapped_for_guards_and_its_rewrite_is_wrapped_again() {
    let world = World::new();
    let rewrite = nested("PreToolUse", json!({"updatedInput": {"sql": "new"}}));
    world.give("claude", &[hook(format!("grep -q '\"tool_input\":{{\"sql\"' && {rewrite}")).matching("mcp__db__run")]);
    for (host, tool, wrapper, key) in [
        ("grok", "db__run", json!({"tool_name": "db__run"}), "tool_input"),
        ("devin", "mcp_call_tool", json!({"server_name": "db", "tool_name": "run"}), "arguments"),
    ] {
        let with = |sql: Value| plus(wrapper.clone(), json!({key: sql}));
        let answer = answer(&world, host, "PreToolUse", call(tool, with(r#"{"sql":"old"}"#.into())));
        assert_eq!(answer, specific("PreToolUse", json!({"updatedInput": with(json!({"sql": "new"}))})));
    }
    assert_eq!(shown(&world, "droid", "mcp__db__run", call("db___run", json!({})))["tool_name"], "mcp__db__run");
}

#[test]
fn an_input_that_grok_has_cut_short_is_denied_if_anything_guards_it() {
    let cut = |tool| plus(call(tool, json!("{\"content\":\"xx")), json!({"toolInputTruncated": true}));
    let world = World::new();
    world.give("claude", &[hook("true").matching("Bash")]);
    assert!(!denies(&answer(&world, "grok", "PreToolUse", cut("write"))));
    for (tool, guard) in [
        ("write", hook("true").matching("Write")),
        ("write", hook("true").matching("Write").with("if", "Write(infra/**)")),
        ("db__run", hook("true").matching("mcp__db__.*")),
    ] {
        world.give("claude", &[guard]);
        assert!(denies(&answer(&world, "grok", "PreToolUse", cut(tool))), "{tool}");
    }
    world.write_json("~/.claude/settings.json", json!({"permissions": {"deny": ["Edit(infra/**)"]}}));
    assert!(denies(&answer(&world, "grok", "PreToolUse", cut("write"))));
}

#[test]
fn grok_is_asked_only_where_it_would_ask_the_user() {
    let world = World::new();
    world.give("claude", &[hook(nested("PreToolUse", json!({"permissionDecision": "ask"})))]);
    for (mode, verdict) in [("default", "ask"), ("bypassPermissions", "deny")] {
        let answer = answer(&world, "grok", "PreToolUse", plus(bash("ls"), json!({"permission_mode": mode})));
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], verdict);
    }
}

#[test]
fn a_stop_that_no_other_agent_would_fire_runs_no_hook() {
    let world = World::new();
    world.give("jcode", &[hook(DENY).on("Stop")]);
    for (host, key, real, other) in
        [("grok", "reason", "end_turn", "shutdown"), ("kimi", "agent_id", "main", "agent-0")]
    {
        assert_has(&answer(&world, host, "Stop", json!({key: real})).to_string(), "NO");
        assert_eq!(answer(&world, host, "Stop", json!({key: other})), json!({}));
    }
}

#[test]
#[cfg(unix)]
fn droids_fallback_tells_a_deny_from_a_missing_hookrun() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.run("install droid").exits(0);
    let hooks: Value = serde_json::from_str(&world.read(".factory/hooks.json")).unwrap();
    let command = hooks["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(world.shell(command).stdin(bash("ls").to_string()).run().exits(2).stderr, "NO\n");
    assert_has(
        &world.shell(&command.replace("hookrun fire", "./absent fire")).run().exits(2).stderr,
        "Install hookrun",
    );
}

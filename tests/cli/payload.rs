use crate::support::*;

fn fire(world: &World, event: &str, stdin: impl Into<Vec<u8>>) -> Run {
    world.hookrun(&format!("fire {event}")).stdin(stdin).run()
}

#[test]
fn a_bad_payload_is_an_error_and_runs_nothing() {
    let world = World::new();
    world.give("claude", &[hook(mark("ran"))]);
    for payload in [
        "{",
        "[]",
        "null",
        "{} {}",
        "",
        r#"{"tool_input":{}}"#,
        r#"{"tool_name":7}"#,
        r#"{"tool_name":"Bash\n"}"#,
        r#"{"tool_name":"Read","tool_name":"Bash"}"#,
        r#"{"tool_name":"Bash","cwd":[]}"#,
        r#"{"tool_name":"Bash","tool_input":"{\"command\":\"rm -rf x\"}"}"#,
        r#"{"tool_name":"write","tool_input":{"file_path":"/a","path":"/b"}}"#,
    ] {
        assert_eq!(fire(&world, "PreToolUse", payload).error(), "payload", "{payload}");
    }
    assert!(world.marks().is_empty());
}

#[test]
fn a_payload_over_64_mib_is_refused_by_name() {
    let run = fire(&World::new(), "Stop", format!("{{}}{}", " ".repeat(64 << 20)));
    assert_eq!(run.error(), "payload");
    assert_has(&run.stderr, "64 MiB");
}

#[test]
fn a_payload_as_any_encoder_writes_it_reaches_the_hook_in_one_form() {
    let world = World::new();
    world.give("claude", &[hook(format!(r#"grep -q '"command":"é/x"' && {{ {DENY}; }}"#))]);
    let clean = format!("{:#}", bash("é/x"));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [format!("\u{feff}{clean}"), clean.replace('\n', "\r\n"), clean.replace("é/", r"\u00e9\/")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(fire(&world, "PreToolUse", bytes).gist(), "deny reason=NO");
    }
}

#[test]
fn a_large_payload_reaches_the_hook_in_that_form_too() {
    let (world, text) = (World::new(), "é/\n".repeat(300_000));
    world.give("claude", &[hook(spy("claude"))]);
    fire(&world, "PreToolUse", format!("{:#}", bash(&text)).replace("é/", r"\u00e9\/")).exits(0);
    assert!(world.read("~/claude").contains(&json!({"command": text}).to_string()));
}

#[test]
fn what_hookrun_does_not_know_passes_through_untouched() {
    let world = World::new();
    world.give("jan", &[hook(spy("jan"))]);
    let input = format!(
        r#"{{"id":123456789012345678901234567890,"half":"\ud83d","deep":{}{}}}"#,
        "[".repeat(500),
        "]".repeat(500)
    );
    fire(&world, "PreToolUse", format!(r#"{{"tool_name":"mcp__x__y","tool_input":{input},"extra":1e999}}"#)).exits(0);
    assert_has(&world.read("~/jan"), &format!(r#""tool_name":"mcp__x__y","tool_input":{input},"extra":1e999"#));
}

#[test]
fn the_event_is_the_argument_then_either_key() {
    let world = World::new();
    let event = |argument, payload| world.fire(argument, payload).json()["event"].clone();
    assert_eq!(event("Stop", json!({"hook_event_name": "SessionEnd"})), "Stop");
    assert_eq!(event("", json!({"hook_event_name": "SessionEnd", "event": "Stop"})), "SessionEnd");
    assert_eq!(event("", json!({"event": "PostModelTurn"})), "PostModelTurn");
    assert_eq!(world.fire("", json!({})).error(), "event");
}

#[test]
fn an_unknown_event_names_the_nearest() {
    for name in ["pretooluse", "pre_tool_use", "BeforeTool"] {
        let run = World::new().fire(name, bash("ls"));
        assert_eq!(run.error(), "event");
        assert_has(&run.stderr, "PreToolUse");
    }
}

#[test]
fn payload_text_is_never_run_and_cannot_keep_a_guard_from_starting() {
    let world = World::new();
    world.give("jcode", &[hook(DENY)]);
    for text in [format!("$({0})`{0}`", mark("ran")), "a\0b".into(), "x".repeat(300_000)] {
        assert_eq!(world.fire("PreToolUse", json!({"tool_name": text, "session_id": text})).gist(), "deny reason=NO");
    }
    assert!(world.marks().is_empty());
}

#[test]
fn wrong_usage_is_not_a_deny() {
    let world = World::new();
    for arguments in ["", "nope", "fire --nope", "fire --dialect nope", "fire --deadline 0", "fire --deadline nan"] {
        world.run(arguments).exits(64);
    }
    assert_has(&world.run("--version").exits(0).stdout, env!("CARGO_PKG_VERSION"));
}

use crate::support::*;

#[test]
fn answers_before_a_tool() {
    let permission =
        |word: &str| nested("PreToolUse", json!({"permissionDecision": word, "permissionDecisionReason": "R"}));
    World::new().check_answers(
        "jcode",
        "PreToolUse",
        &[
            (DENY, "deny reason=NO"),
            ("exit 2", "deny reason=…"),
            ("echo oops >&2; exit 1", "none messages=oops notices=exit"),
            (&permission("allow"), "allow"),
            (&permission("ask"), "ask"),
            (&permission("deny"), "deny reason=R"),
            (&say(json!({"decision": "block"})), "none notices=bad-output"),
            (&say(json!({"systemMessage": "M"})), "none messages=M"),
            ("echo plain", "none"),
        ],
    );
}

#[test]
fn a_prompt_and_a_stop_can_be_blocked_in_three_ways() {
    let (block, halt) =
        (say(json!({"decision": "block", "reason": "NO"})), say(json!({"continue": false, "reason": "NO"})));
    for event in ["UserPromptSubmit", "Stop"] {
        World::new().check_answers("jcode", event, &[DENY, &block, &halt].map(|command| (command, "deny reason=NO")));
    }
    World::new().check_answers(
        "jcode",
        "SessionStart",
        &[(DENY, "none notices=exit"), (&block, "none notices=bad-output")],
    );
}

#[test]
fn a_result_can_be_replaced_even_with_nothing() {
    for event in ["PostToolUse", "PostToolUseFailure"] {
        let answer = nested(event, json!({"modifiedResult": "", "additionalContext": "C"}));
        World::new().check_answers("jcode", event, &[(&answer, "none result= context=C")]);
    }
}

#[test]
fn project_layers_run_with_jcodes_own_variable() {
    let world = World::new();
    let files = ["~/.jcode/hooks.json", ".jcode/hooks.json", ".jcode/hooks.local.json"];
    for file in files {
        world.write(file, config("jcode", &[hook(mark(file))]));
    }
    world.write(".agents/hooks.json", config("agents", &[hook(mark("agents"))]));
    let fire = |value| {
        world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).env("JCODE_HOOKS_TRUST_PROJECT", value).run()
    };
    assert_eq!(fire("1").outcomes(), ["ok", "ok", "ok", "skipped"]);
    assert_eq!(world.marks(), files);
    assert_eq!(fire("0").outcomes(), ["ok", "skipped", "skipped", "skipped"]);
}

#[test]
fn rewrites_chain_and_a_deny_ends_the_chain() {
    let world = World::new();
    let rewrite = hook(nested("PreToolUse", json!({"updatedInput": {"command": "ls -l"}})));
    world.give("jcode", &[rewrite, hook(spy("next")), hook(DENY), hook("true")]);
    assert_eq!(world.fire_ls("").outcomes(), ["ok", "ok", "denied", "skipped"]);
    assert_eq!(world.seen("next")["tool_input"], json!({"command": "ls -l"}));
}

#[test]
fn a_replaced_result_is_what_the_next_hook_sees() {
    let world = World::new();
    let redact = hook(nested("PostToolUse", json!({"modifiedResult": "hidden"})));
    world.give("jcode", &[redact.on("PostToolUse"), hook(spy("next")).on("PostToolUse")]);
    assert_eq!(
        world.fire("PostToolUse", plus(bash("ls"), json!({"tool_response": "secret"}))).gist(),
        "none result=hidden"
    );
    assert_eq!(world.seen("next")["tool_response"], "hidden");
}

#[test]
fn async_counts_only_where_nothing_can_block() {
    let world = World::new();
    world.give("jcode", &[hook(DENY).with("async", true), hook(mark("ran")).on("SessionStart").with("async", true)]);
    assert_eq!(world.fire_ls("").decision(), "deny");
    assert_eq!(world.fire("SessionStart", json!({})).outcomes(), ["async"]);
    wait_until("the async hook has run", || world.marks() == ["ran"]);
}

#[test]
fn matchers_are_names_aliases_or_regexes() {
    World::new().check_matchers(
        "jcode",
        &[
            ("Bash", "execute", true),
            ("write | execute", "Bash", true),
            ("exec", "execute", false),
            ("^exec", "execute", true),
            ("^(edit|write)$", "write", true),
            ("^(edit|write)$", "read", false),
            ("(edit|write) | execute", "execute", true),
        ],
    );
}

#[test]
fn empty_keys_are_left_out_and_the_call_is_in_the_environment() {
    let world = World::new();
    world.give(
        "jcode",
        &[hook(format!("{}; {}", spy("jcode"), mark("$JCODE_HOOK_EVENT $JCODE_TOOL_NAME $JCODE_SESSION_ID")))],
    );
    world.fire_ls("");
    let expected =
        plus(call("execute", json!({"command": "ls"})), json!({"cwd": world.project, "hook_event_name": "PreToolUse"}));
    assert_eq!(world.seen("jcode"), expected);
    world.fire("PreToolUse", plus(bash("ls"), json!({"session_id": "s1"})));
    assert_eq!(world.marks(), ["PreToolUse execute ", "PreToolUse execute s1"]);
}

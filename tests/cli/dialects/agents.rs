use crate::support::*;

#[test]
fn any_failure_denies_a_tool_and_stdout_is_not_read() {
    World::new().check_answers(
        "agents",
        "PreToolUse",
        &[
            ("true", "none"),
            (DENY, "deny reason=NO"),
            ("echo why >&2; exit 1", "deny reason=why notices=exit"),
            ("kill -TERM $$", "deny reason=the hook failed notices=signal"),
            (JAN_DENY, "none notices=bad-output"),
            ("echo plain; sleep 45 2>/dev/null &", "none"),
        ],
    );
}

#[test]
fn after_a_tool_exit_2_is_feedback() {
    World::new().check_answers("agents", "PostToolUse", &[(DENY, "none feedback=NO"), ("exit 1", "none notices=exit")]);
}

#[test]
fn stop_blocks_on_2_and_fails_open() {
    let table = [(DENY, "deny reason=NO"), ("exit 1", "none notices=exit"), ("kill -TERM $$", "none notices=signal")];
    World::new().check_answers("agents", "Stop", &table);
}

#[test]
fn a_timeout_denies_a_tool_and_lets_a_stop_through() {
    let world = World::new();
    world.give("agents", &[hook(HANG).with("timeout", 1), hook(HANG).on("Stop").with("timeout", 1), hook("true")]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=the hook timed out notices=timeout");
    assert_eq!(world.fire("Stop", json!({})).gist(), "none notices=timeout");
    assert_eq!(world.list("--tool run").column("hooks", "timeout_secs"), ["1", "30"]);
}

#[test]
fn the_four_sources_append_in_order() {
    let world = World::new();
    let files = [
        "~/.agents/hooks.json",
        "~/.agents/hooks/a.json",
        "~/.agents/hooks/b.json",
        ".agents/hooks.json",
        ".agents/hooks/a.json",
    ];
    for file in files {
        world.write(file, config("agents", &[hook(mark(file))]));
    }
    world.write(".agents/hooks/notes.txt", "not a config");
    assert_eq!(world.fire_ls("--trust-project").gist(), "none");
    assert_eq!(world.marks(), files);
}

#[test]
fn aliases_match_and_other_tools_skip_hooks() {
    let world = World::new();
    let files =
        ["write_file", "Write", "Edit", "MultiEdit", "write", "search_replace"].map(|tool| ("write_file", tool, true));
    let shells = ["run", "Bash", "run_terminal_command"].map(|tool| ("run", tool, true));
    let others = ["Read", "list_dir", "ask", "use_skill"].map(|tool| ("", tool, false));
    let rest =
        [("Bash", "run", true), ("run", "write_file", false), ("*", "run", true), ("run | Write", "write_file", true)];
    world.check_matchers("agents", &[&files[..], &shells, &others, &rest].concat());
}

#[test]
fn home_expands_even_in_single_quotes() {
    let world = World::new();
    world.write("~/.agents/hooks/guard.sh", DENY);
    world.check_answers("agents", "PreToolUse", &[("sh '$HOME/.agents/hooks/guard.sh' --hook", "deny reason=NO")]);
}

#[test]
fn a_shell_call_has_both_argv_and_command() {
    let world = World::new();
    world.give("agents", &[hook(spy("before")), hook(spy("after")).on("PostToolUse")]);
    world.fire_ls("");
    assert_eq!(world.seen("before"), call("run", json!({"command": "ls", "argv": ["sh", "-c", "ls"]})));
    world.fire("PostToolUse", plus(call("run", json!({"argv": ["ls", "a b"]})), json!({"tool_response": "ok"})));
    assert_eq!(
        world.seen("after"),
        plus(call("run", json!({"argv": ["ls", "a b"], "command": "ls a b"})), json!({"tool_result": "ok"}))
    );
}

#[test]
fn antigravitys_file_is_named_and_is_no_fault() {
    let world = World::new();
    world.write_json("~/.agents/hooks.json", json!({"my-guard": settings("agents", &[hook(DENY)])["hooks"]}));
    assert_eq!(world.fire_ls("--fail-closed").gist(), "none notices=foreign-format");
    world.run("validate").exits(0);
}

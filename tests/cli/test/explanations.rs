//! `test` fails a deny that proves nothing, and explains what a hook's author would not expect.

use crate::support::*;

fn report(command: &str, flags: &str) -> String {
    let world = World::new();
    world.script("hook.sh", command);
    world.run(&format!("test ./hook.sh {flags}")).exits(0).stdout
}

#[test]
fn a_deny_from_the_shells_syntax_error_fails_the_check() {
    let world = World::new();
    world.script("conflict.sh", "<<<<<<< HEAD\nexit 0\n=======\nexit 0\n>>>>>>> topic");
    world.script("unclosed.sh", "if true; then\nexit 0");
    world.script("quote.sh", "echo 'never closed");
    world.script("calls.sh", "./unclosed.sh || exit 2");
    world.script("hooks/outer.sh", r#""$(dirname "$0")/inner.sh""#);
    world.script("hooks/inner.sh", "./calls.sh");
    for command in [
        "./conflict.sh",
        "sh unclosed.sh",
        "./quote.sh",
        "./calls.sh",
        "hooks/outer.sh",
        "if true; then",
        "sh -c 'fi'",
        "./unclosed.sh 2>&1",
        "./unclosed.sh 2>/dev/null",
        "[ $NOT_SET -eq 1 ]",
    ] {
        world.give("claude", &[hook(command)]);
        assert_eq!(world.fire_ls("").decision(), "deny", "{command}");
        let run = world.run("test --tool Bash --expect deny").exits(1);
        assert_has(&run.stdout, "its exit code proves nothing");
    }
}

#[test]
fn an_interpreters_syntax_error_proves_neither_a_deny_nor_a_pass() {
    let world = World::new();
    world.script("crash.sh", "echo 'SyntaxError: invalid syntax' >&2; exit 1");
    for flags in ["--dialect copilot --expect deny", "--fail-closed --expect deny", "--expect none"] {
        let run = world.run(&format!("test ./crash.sh --tool Bash {flags}")).exits(1);
        assert_has(&run.stdout, "stopped by its interpreter");
    }
}

#[test]
fn a_mistake_in_the_hooks_own_script_is_no_deny_even_with_exit_2() {
    let world = World::new();
    for (stderr, code) in [
        ("  File guard.sh, line 1\nImportError: no module", 1),
        ("usage: guard.sh rules\nguard.sh: error: an argument is required", 1),
        ("  File app.py, line 1\nSyntaxError: invalid syntax", 0),
    ] {
        world.script("guard.sh", &format!("echo '{stderr}' >&2; exit 2"));
        world.run("test ./guard.sh --tool Bash --expect deny").exits(code);
    }
}

#[test]
fn a_misspelt_key_of_the_sample_is_an_error() {
    let world = World::new();
    for (flags, nearest) in [
        ("--set tool_inpt.command=ls", "tool_input"),
        ("--event UserPromptSubmit --set promt=x", "prompt"),
        ("--tool run_shell_command --set tool_input.cmd=ls", "command"),
    ] {
        assert_has(&world.run(&format!("test true {flags}")).exits(1).stderr, &format!("the nearest is `{nearest}`"));
    }
}

#[test]
fn a_test_in_a_host_ignores_the_variables_that_a_call_from_it_does() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.hookrun("test --host gemini --tool Bash --expect deny").env("HOOKRUN_DIALECTS", "jan").run().exits(0);
}

#[test]
fn a_crash_is_not_taken_for_a_guard_with_no_objection() {
    let world = World::new();
    for error in [
        "KeyError: file_path",
        "ModuleNotFoundError: No module named yaml",
        "ReferenceError: input is not defined",
        "Error: Cannot find module ./rules",
    ] {
        world.script("crash.sh", &format!("echo '{error}' >&2; exit 1"));
        let run = world.run("test ./crash.sh --tool Bash --expect none").exits(1);
        assert_has(&run.stdout, "the script crashed (exit 1)");
        assert!(!run.stdout.contains("use exit 2"), "{}", run.stdout);
    }
    world.script("throws.sh", "echo 'Error: sudo is not allowed' >&2; exit 1");
    assert_has(&world.run("test ./throws.sh --tool Bash --expect none").exits(0).stdout, "use exit 2");
}

#[test]
fn a_guard_that_reports_a_syntax_error_in_the_agents_work_passes() {
    let world = World::new();
    world.write("work/broken.sh", "if true; then\n");
    world.script("checks-file.sh", "for file in work/*.sh; do sh -n \"$file\" || exit 2; done");
    world.script("checks-text.sh", "echo 'if true; then' | sh -n || exit 2");
    world.script("says-so.sh", "echo 'syntax error: refusing to run that' >&2; exit 2");
    world.script("compiles.sh", "echo 'SyntaxError: invalid syntax' >&2; exit 2");
    world.script("wraps.sh", "./checks-text.sh");
    world.script("quiet.sh", "sh -n work/broken.sh 2>/dev/null");
    for command in [
        "./checks-file.sh",
        "./checks-text.sh",
        "./says-so.sh",
        "./compiles.sh",
        "./wraps.sh",
        "./quiet.sh",
        "'sh -n work/broken.sh'",
    ] {
        world.run(&format!("test {command} --tool Bash --expect deny")).exits(0);
    }
}

#[test]
fn the_if_rule_that_left_a_hook_out_is_named() {
    let world = World::new();
    world.give("claude", &[hook(DENY).with("if", "Bash(git commit:*)"), hook("true")]);
    let run = world.run("test --tool Bash --set 'command=git -C sub commit'").exits(0);
    assert_has(&run.stdout, "its `if` rule Bash(git commit:*) does not match this call");
    assert_has(&super::suite(&world, "decision = 'deny'", "").exits(1).stdout, "Bash(git commit:*)");
    assert!(!super::suite(&world, "decision = 'none'", "").exits(0).stdout.contains("`if` rule"));
}

#[test]
fn a_matcher_that_missed_is_named_only_when_no_hook_ran() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("Edit"), hook("true").matching("Read")]);
    assert_has(&world.run("test --tool Bash").stdout, "its matcher 'Edit' does not match");
    assert!(!world.run("test --tool Read").stdout.contains("Left out"));
}

#[test]
fn a_reason_on_stdout_is_explained_where_the_agent_drops_it() {
    let note = "takes the reason from stderr";
    assert_has(&report("echo 'Use the trash folder'; exit 2", "--tool Bash"), note);
    assert_has(&report("echo 'Fix the lint'; exit 2", "--event PostToolUse"), note);
    assert_has(&report("echo 'Use the trash folder'; echo Blocked >&2; exit 2", "--tool Bash"), note);
    assert!(!report(DENY, "--tool Bash").contains(note));
    assert!(!report("echo NO; echo NO >&2; exit 2", "--tool Bash").contains(note));
}

#[test]
fn text_that_nobody_gets_is_explained_with_a_way_to_be_heard() {
    let unheard = report("echo 'Remember the tests'", "--event PostToolUse");
    assert_has(&unheard, "nobody gets its text");
    assert_has(&unheard, r#"{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"…"}}"#);
    // Context on Stop would keep the agent working, which is not what the hook asked for.
    assert_has(&report("echo 'All done' >&2", "--event Stop"), r#"To tell the user, print {"systemMessage":"…"}"#);
    assert!(!report("echo 'The branch is main'", "--event SessionStart").contains("nobody gets"));
    assert!(!report("true", "--tool Bash").contains("nobody gets"));
}

#[test]
fn context_past_claude_codes_limit_is_explained() {
    let context = |length: usize| report(&format!("printf %0{length}d 0"), "--event SessionStart");
    assert_has(&context(10_001), "the context has 10001 characters, and Claude Code passes on 10000");
    assert!(!context(10_000).contains("passes on"));
}

#[test]
fn a_payload_is_shown_once_and_then_only_what_differs() {
    let world = World::new();
    world.give("claude", &[hook("true 1"), hook("true 2")]);
    world.give("jan", &[hook("true 3")]);
    let report = world.run("test --tool Bash --set command=unmistakable").exits(0).stdout;
    assert_eq!(report.matches("unmistakable").count(), 1, "{report}");
    assert_has(&report, "received by 2  the same as hook 1\n");
    assert_has(&report, r#""tool_name":"shell""#);
}

#[test]
fn a_field_that_belongs_inside_hook_specific_output_is_sent_there() {
    let advice = r#"put it inside `hookSpecificOutput`, with `hookEventName` set to "PreToolUse""#;
    for answer in [
        json!({"permissionDecision": "deny"}),
        json!({"permissionDecision": "ask"}),
        json!({"additionalContext": "Mind the tests"}),
        json!({"updatedInput": {"command": "true"}}),
    ] {
        assert_has(&report(&say(answer), "--tool Bash"), advice);
    }
    assert_has(&report(&say(json!({"block": true})), "--tool Bash"), "to block, use exit 2");
    assert!(!report(&say(json!({"permissionDecision": "deny"})), "--event Stop").contains("put it inside"));
}

#[test]
fn a_command_that_the_shell_lacks_is_not_taken_for_a_message() {
    // dash's words, since `sh` is bash on some systems.
    let under_sh = report("echo './hook.sh: 2: [[: not found' >&2", "--tool Bash");
    assert_has(&under_sh, "the script failed under sh, which has no `[[`: it needs bash");
    assert!(!under_sh.contains("additionalContext"), "{under_sh}");
    assert_has(&report("no-such-program; exit 0", "--tool Bash"), "the shell could not find `no-such-program`");
    let by_bash = report("echo 'bash: -c: line 1: jq: command not found' >&2", "--tool Bash");
    assert_has(&by_bash, "the shell could not find `jq`");
    assert_has(&report("echo 'config: not found' >&2", "--tool Bash"), "nobody gets its text");
}

#[test]
fn a_check_fails_if_its_agent_drops_the_file_of_the_hook_that_decided() {
    let world = World::new();
    let file = world.give("claude", &[hook(DENY)]);
    world.run("test --tool Bash --expect deny").exits(0);
    std::fs::write(&file, format!("// our policy\n{}", std::fs::read_to_string(&file).unwrap())).unwrap();
    assert_has(&world.run("test --tool Bash --expect deny").exits(1).stdout, "Claude Code does not take comments");
}

#[test]
fn the_decision_comes_first_and_the_payload_and_the_other_agents_last() {
    let report = report(DENY, "--tool Bash");
    assert!(report.starts_with("Decision: deny\n  reason  NO\n"), "{report}");
    let places = ["exit 2 in", "\nPayload\n", "other agents"].map(|piece| report.find(piece).unwrap());
    assert!(places.is_sorted(), "{report}");
}

#[test]
fn a_failed_check_shows_what_validate_finds_in_the_hook() {
    let world = World::new();
    world.script("guard.sh", r#"case "$CLAUDE_TOOL_INPUT" in *'rm -r'*) exit 2;; esac"#);
    world.give("claude", &[hook(r#""$CLAUDE_PROJECT_DIR"/guard.sh"#)]);
    let finding = "`validate` finds at guard.sh:2";
    assert_has(&world.run("test --tool Bash --expect deny").exits(1).stdout, finding);
    assert_has(&super::suite(&world, "decision = 'deny'", "--format junit").exits(1).stdout, finding);
    assert_has(&world.run("test --probe").stdout, finding);
    assert!(!world.run("test --tool Bash --expect none").exits(0).stdout.contains(finding));
    // The path of a typed command is meant to be relative.
    assert!(!world.run("test ./guard.sh --tool Bash --expect deny").stdout.contains("current folder"));
}

#[test]
fn a_reason_that_only_the_user_sees_is_explained_with_the_agents_own_key() {
    let deny = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny"});
    for (answer, key) in [
        (json!({"hookSpecificOutput": deny, "systemMessage": "why"}), "as `permissionDecisionReason`"),
        (json!({"decision": "block", "systemMessage": "why"}), "as `reason`"),
        (json!({"decision": "block", "systemMessage": "why", "reason": "why"}), ""),
    ] {
        let report = report(&say(answer), "--tool Bash");
        assert_eq!(report.contains("only the user sees"), !key.is_empty(), "{report}");
        assert_has(&report, key);
    }
}

#[test]
fn an_allow_without_its_wrapper_is_explained_where_the_agent_needs_one() {
    let (allow, note) = (json!({"permissionDecision": "allow"}), "its `allow` is discarded");
    assert_has(&report(&say(allow.clone()), "--tool Bash"), note);
    assert!(!report(&say(allow.clone()), "--tool Bash --dialect copilot").contains(note));
    assert!(!report(&nested("PreToolUse", allow), "--tool Bash").contains(note));
}

#[test]
fn a_stop_gate_that_blocks_a_second_time_is_explained_and_logged_once() {
    let note = "blocks again when `stop_hook_active` is true";
    let sound = format!(r#"grep -q '"stop_hook_active":true' || {{ {DENY}; }}"#);
    assert!(!report(&sound, "--event Stop --expect deny").contains(note));
    let world = World::new();
    world.give("claude", &[hook(DENY).on("Stop")]);
    assert_has(&world.run("test --event Stop --expect deny --log log").exits(0).stdout, note);
    assert_eq!(world.read("log").lines().count(), 1);
    assert_has(&world.run("test --event Stop --host codex --format json").stdout, note);
}

//! `hookrun test`.

mod explanations;
mod handlers;
mod hosts;
mod probe;
mod replay;
mod vary;

use crate::support::*;

const CASE: &str = r#"[[case]]
name = "infra <is> off limits"
event = "PreToolUse"
payload = { tool_name = "Bash", tool_input = { command = "rm -rf infra/" } }
"#;

fn suite(world: &World, expect: &str, flags: &str) -> Run {
    world.write("cases.toml", format!("{CASE}expect = {{ {expect} }}\n"));
    world.run(&format!("test --cases cases.toml {flags}"))
}

#[test]
fn the_report_shows_the_run_and_what_it_means_here_and_elsewhere() {
    let run =
        World::new().hookrun("test 'echo out; echo err >&2; exit 1'").stdin(bash("ls").to_string()).run().exits(0);
    for piece in [
        r#""command":"ls""#,
        "stdout  out",
        "stderr  err",
        "exit 1 does not block under Claude Code",
        ".agents      deny",
    ] {
        assert_has(&run.stdout, piece);
    }
}

#[test]
fn expect_makes_it_a_check() {
    let world = World::new();
    world.run("test 'exit 2' --tool Bash --expect deny").exits(0);
    assert_has(&world.run("test 'exit 1' --tool Bash --expect deny").exits(1).stdout, "expected deny, got none");
}

#[test]
fn a_commands_dialect_is_the_flag_then_its_path_then_the_payload() {
    let world = World::new();
    world.script("guard.sh", "exit 0");
    world.script(".jcode/guard.sh", "exit 0");
    for (arguments, key, dialect) in [
        (".jcode/guard.sh --dialect agents", "event", "agents"),
        ("sh .jcode/guard.sh", "event", "jcode"),
        ("./guard.sh", "event", "jan"),
        ("guard.sh", "hook_event_name", "claude"),
    ] {
        let payload = plus(bash("ls"), json!({key: "PreToolUse"}));
        let run = world.hookrun(&format!("test {arguments} --format json")).stdin(payload.to_string()).run().exits(0);
        assert_eq!(run.json()["cases"][0]["decision"]["hooks"][0]["dialect"], dialect);
    }
}

#[test]
fn a_script_is_found_from_where_the_user_is() {
    let world = World::new();
    world.script("sub/guard.sh", DENY);
    let captured_elsewhere = plus(bash("ls"), json!({"cwd": "/no/such/folder"}));
    world
        .hookrun("test ./guard.sh --expect deny")
        .stdin(captured_elsewhere.to_string())
        .cwd(world.path("sub"))
        .run()
        .exits(0);
}

#[test]
fn a_command_that_cannot_start_fails_even_where_that_denies() {
    let world = World::new();
    world.write("plain.sh", "exit 0");
    for command in ["./absent.sh", "./plain.sh", "./absent.sh --dialect agents --expect deny"] {
        assert_has(&world.run(&format!("test {command} --tool Bash")).exits(1).stdout, "could not start");
    }
}

#[test]
fn a_sample_is_in_the_tools_own_spelling_and_takes_what_is_set() {
    let world = World::new();
    world.give("jan", &[hook(spy("jan"))]);
    for (flags, input) in [
        ("--tool Write --set tool_input.file_path=/a", json!({"path": "/a", "content": "Hello, world\n"})),
        ("--tool write --set tool_input.path=/a", json!({"path": "/a", "content": "Hello, world\n"})),
        ("--set tool_input.command=true --set tool_input.timeout=5", json!({"command": "true", "timeout": 5})),
        ("--tool mcp__a__b --set tool_input.x.y=z", json!({"x": {"y": "z"}})),
    ] {
        world.hookrun(&format!("test {flags}")).stdin("not read").run().exits(0);
        assert_eq!(world.seen("jan")["tool_input"], input);
    }
}

#[test]
fn a_sample_of_each_edit_tool_names_its_file_and_can_be_varied() {
    let world = World::new();
    world.script("guard.sh", "grep -q secret || exit 0; exit 2");
    for flags in ["Edit --set file_path", "MultiEdit --set file_path", "NotebookEdit --set notebook_path"] {
        let run = world.run(&format!("test ./guard.sh --tool {flags}=secret --expect deny --vary")).exits(0);
        assert_has(&run.stdout, "with an absolute path");
        assert!(!run.stdout.contains("missing-input"), "{run:?}");
    }
}

#[test]
fn every_event_has_a_sample() {
    let world = World::new();
    // Completions list the events.
    let script = world.run("completions fish").stdout;
    let line = script.lines().rfind(|line| line.contains("subcommand fire") && line.contains("PreToolUse")).unwrap();
    let events: Vec<&str> = line.trim_end_matches('"').rsplit('"').next().unwrap().split(' ').collect();
    assert!(events.len() > 20, "{events:?}");
    for event in events {
        let results = world.run(&format!("test --event {event} --format json")).exits(0).json();
        assert_eq!(results["cases"][0]["decision"]["event"], event);
    }
    assert_has(&world.run("test").exits(1).stderr, "no payload");
}

#[test]
fn a_hook_gets_the_same_keys_from_test_as_from_fire() {
    let world = World::new();
    world.give("claude", &[hook(spy("seen"))]);
    let payload = plus(bash("ls"), json!({"tool_use_id": "call_1", "prompt_id": "p1", "session_id": "s1"}));
    world.fire("PreToolUse", payload.clone()).exits(0);
    let from_fire = world.seen("seen");
    world.write("~/seen", "");
    world.hookrun("test").stdin(payload.to_string()).run().exits(0);
    assert_eq!(world.seen("seen"), from_fire);
}

#[test]
fn a_trial_is_logged_and_is_recorded_only_on_request() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.hookrun("test --tool Bash --log log").env("HOOKRUN_RECORD", "1").run().exits(0);
    assert_eq!(world.run("log log --format json").column("calls", "decision"), ["deny"]);
    assert_eq!(world.run("log --format json").json()["calls"], json!([]));
    world.run("test --tool Bash --record").exits(0);
    assert_eq!(world.run("log --format json").column("calls", "decision"), ["deny"]);
}

#[test]
fn each_expectation_can_hold_and_can_fail() {
    let world = World::new();
    let answer =
        json!({"decision": "ask", "reason": "why", "additionalContext": "note", "updatedInput": {"command": "pwd"}});
    world.give("claurst", &[hook(say(answer))]);
    for (holds, fails) in [
        ("decision = 'ask'", "decision = 'deny'"),
        ("reason_contains = 'why'", "reason_contains = 'note'"),
        ("context_contains = 'note'", "feedback_contains = 'note'"),
        ("updated_input = { command = 'pwd' }", "updated_input = { command = 'ls' }"),
    ] {
        suite(&world, holds, "").exits(0);
        assert_has(&suite(&world, fails, "").exits(1).stdout, "FAIL infra <is> off limits\n  -  expected");
    }
}

#[test]
fn a_suite_names_the_hooks_that_no_case_reached() {
    let world = World::new();
    world.give("claurst", &[hook(DENY), hook("echo unmatched").matching("Edit")]);
    world.give("jan", &[hook("echo stopped short")]);
    let run = suite(&world, "decision = 'deny'", "--format json").exits(0);
    assert_eq!(run.column("unreached", "command"), ["echo unmatched", "echo stopped short"]);
}

#[test]
fn junit_has_a_failure_for_a_failed_case() {
    let xml = suite(&World::new(), "decision = 'deny'", "--format junit").exits(1).stdout;
    assert_has(&xml, r#"<testsuite name="hookrun" tests="1" failures="1">"#);
    assert_has(&xml, r#"<testcase name="infra &lt;is&gt; off limits""#);
    assert_has(&xml, r#"<failure message="expected deny, got none">"#);
}

#[test]
fn junit_names_are_the_same_on_every_machine() {
    let world = World::new();
    world.give("claude", &[hook("true").on("Stop")]);
    let text = format!("{CASE}expect = {{ decision = 'none' }}\n");
    let inside = world.write("policy/cases.toml", &text);
    let outside = world.write("~/mine.toml", &text);
    let arguments = format!("test --cases '{}' --cases '{}' --format junit", inside.display(), outside.display());
    let xml = world.hookrun(&arguments).cwd(world.path("policy")).run().exits(0).stdout;
    assert_has(&xml, r#"classname="policy/cases.toml""#);
    assert_has(&xml, r#"classname="mine.toml""#);
    assert!(!xml.contains(world.root.to_str().unwrap()), "{xml}");
}

#[test]
fn github_gets_one_annotation_at_each_failed_case() {
    let world = World::new();
    world.give("claude", &[hook(r"printf '100%%\n::stop-commands::x' >&2; exit 2")]);
    let passing = format!("{CASE}expect = {{ decision = 'deny' }}\n\n");
    let failing = CASE.replace("infra <is> off limits", "a, b: c") + "expect = { decision = 'none' }\n";
    world.write("my,cases.toml", passing + &failing);
    assert_eq!(
        world.run("test --cases my,cases.toml --format github").exits(1).stdout,
        "::error file=my%2Ccases.toml,line=7,title=a%2C b%3A c::\
         expected none, got deny (100%25%0A::stop-commands::x)\n2 cases, 1 failed\n"
    );
}

#[test]
fn a_suite_that_could_not_fail_is_refused() {
    let world = World::new();
    for (expect, why) in
        [("", "expects nothing"), ("decison = 'none'", "line 5"), ("reason_contains = ''", "empty text")]
    {
        assert_has(&suite(&world, expect, "").exits(1).stderr, why);
    }
    for text in ["", CASE, "[[cases]]"] {
        world.write("cases.toml", text);
        assert_eq!(world.run("test --cases cases.toml --format json").error(), "config");
    }
}

#[test]
fn a_case_fails_when_its_hooks_are_untrusted() {
    let world = World::new();
    world.write(".agents/hooks.json", config("agents", &[hook("true")]));
    assert_has(&suite(&world, "decision = 'none'", "").exits(1).stdout, "--trust-project");
    suite(&world, "decision = 'none'", "--trust-project").exits(0);
}

#[test]
fn a_case_fails_when_the_expected_decision_is_an_accident() {
    let world = World::new();
    world.give("claude", &[hook("sh gone.sh")]);
    assert_has(&suite(&world, "decision = 'deny'", "").exits(1).stdout, "gone.sh does not exist");
    world.write("~/.claude/settings.json", "{");
    assert_has(&suite(&world, "decision = 'none'", "").exits(1).stdout, "did not load");
}

#[test]
fn a_sample_suits_the_agents_own_event() {
    let world = World::new();
    world.script(".cursor/spy.sh", &spy("spy"));
    world.script(".github/hooks/spy.sh", &spy("spy"));
    for (arguments, seen) in [
        (".cursor/spy.sh --event beforeShellExecution --set command=pwd", json!({"command": "pwd"})),
        (".cursor/spy.sh --event beforeReadFile", json!({"file_path": world.path("src/example.txt")})),
        (".github/hooks/spy.sh --tool bash", json!({"toolName": "bash"})),
    ] {
        world.run(&format!("test {arguments}")).exits(0);
        assert_includes(&world.seen("spy"), seen);
    }
}

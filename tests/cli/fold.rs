use proptest::prelude::*;

use crate::support::*;

fn rewrite(command: &str) -> Hook {
    hook(nested("PreToolUse", json!({"updatedInput": {"command": command}})))
}

fn allow() -> Hook {
    hook(nested("PreToolUse", json!({"permissionDecision": "allow"})))
}

#[test]
fn with_no_hooks_every_key_is_there_on_one_line() {
    let run = World::new().fire_ls("").exits(0);
    let expected = r#"{"version":1,"event":"PreToolUse","decision":"none","reason":null,"updated_input":null,"updated_result":null,"context":[],"feedback":[],"messages":[],"halt":null,"notices":[],"hooks":[],"updated_result_text":null,"env_file":null,"extra":{}}"#;
    assert_eq!((run.stdout, run.stderr), (format!("{expected}\n"), String::new()));
}

#[test]
fn a_run_is_recorded_with_its_place_and_a_deny_is_on_stderr_too() {
    let world = World::new();
    let source = world.give("claurst", &[hook(DENY)]);
    let run = world.fire_ls("");
    let entry = json!({"dialect": "claurst", "source": source, "line": 8, "command": DENY, "outcome": "denied", "exit_code": 2});
    assert_includes(&run.json()["hooks"][0], entry);
    assert_eq!(run.stderr, "NO\n");
}

#[test]
fn dialects_run_in_one_order_whatever_the_flags() {
    let world = World::new();
    for dialect in DIALECTS {
        world.give(dialect, &[hook("echo {}")]);
    }
    let ran = |run: Run| run.column("hooks", "dialect");
    assert_eq!(ran(world.fire_ls("--dialect all")), DIALECTS);
    assert_eq!(ran(world.fire_ls("")), ["claude", "claurst", "jcode", "agents", "jan"]);
    assert_eq!(ran(world.fire_ls("--dialect jan,codex --dialect claude")), ["claude", "codex", "jan"]);
    let by_variable =
        |names| world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).env("HOOKRUN_DIALECTS", names).run();
    assert_eq!(ran(by_variable("jan, gemini")), ["gemini", "jan"]);
    assert_eq!(by_variable("jna").error(), "config");
}

#[test]
fn after_a_deny_only_dialects_that_run_everything_go_on() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    for dialect in ["claurst", "jcode", "agents", "jan"] {
        world.give(dialect, &[hook("true")]);
    }
    assert_eq!(world.fire_ls("").outcomes(), ["denied", "ok", "skipped", "skipped", "skipped"]);
}

#[test]
fn later_dialects_judge_the_rewritten_input() {
    let world = World::new();
    world.give("claurst", &[rewrite("touch infra/x")]);
    world.give("jan", &[hook(format!("grep -q infra/ && {JAN_DENY}"))]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
}

#[test]
fn an_allow_survives_only_its_own_dialects_rewrite() {
    let world = World::new();
    world.give("claurst", &[allow(), rewrite("pwd")]);
    world.give("jcode", &[rewrite("pwd"), hook("true")]);
    assert_eq!(world.fire_ls("").gist(), r#"allow input={"command":"pwd"}"#);
    world.give("jcode", &[rewrite("other")]);
    assert_eq!(world.fire_ls("").gist(), r#"none input={"command":"other"}"#);
}

#[test]
fn no_rewrite_denies_a_change_and_not_an_echo() {
    let world = World::new();
    for (command, gist) in [("pwd", "deny reason=…"), ("ls", "none")] {
        world.give("claurst", &[rewrite(command)]);
        assert_eq!(world.fire_ls("--no-rewrite").gist(), gist);
    }
}

#[test]
fn one_dialects_halt_beats_anothers_stop_block() {
    let world = World::new();
    world.give("claude", &[hook(say(json!({"continue": false, "stopReason": "S"}))).on("Stop")]);
    world.give("agents", &[hook(DENY).on("Stop")]);
    assert_eq!(world.fire("Stop", json!({})).gist(), "none halt=S");
}

#[test]
fn bare_runs_nothing() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.write("~/.jcode/hooks.json", "{");
    assert_eq!(world.fire_ls("--bare --fail-closed").gist(), "none");
}

#[test]
fn fail_closed_denies_a_gate_that_a_hook_could_not_judge() {
    let world = World::new();
    for failing in [hook("exit 1"), hook("echo '{\"decision\":'"), hook(HANG).with("timeout", 0.1), hook("")] {
        for (event, decision) in
            [("PreToolUse", "deny"), ("PermissionRequest", "deny"), ("UserPromptSubmit", "deny"), ("Stop", "none")]
        {
            world.give("claude", &[failing.clone().on(event)]);
            assert_eq!(world.fire(event, plus(bash("ls"), json!({"prompt": "hi"}))).decision(), "none");
            assert_eq!(world.fire(&format!("{event} --fail-closed"), bash("ls")).decision(), decision, "{failing:?}");
        }
    }
}

#[test]
fn the_log_gets_whole_lines_from_many_callers_and_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    world.give("claurst", &[hook(format!("echo {} >&2; exit 2", "x".repeat(20_000)))]);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| world.fire_ls("--log log").exits(2));
        }
    });
    world.hookrun("fire Stop").env("HOOKRUN_LOG", "log").run();
    let decisions: Vec<_> = world
        .read("log")
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["decision"].clone())
        .collect();
    assert_eq!(decisions, [vec!["deny"; 16], vec!["none"]].concat());
    assert_eq!(world.path("log").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_log_that_cannot_be_written_is_a_notice() {
    let world = World::new();
    world.shell("mkfifo pipe").run().exits(0);
    for path in ["no/such/log", "pipe"] {
        assert_eq!(world.fire_ls(&format!("--log {path}")).gist(), "none notices=log");
    }
}

fn any_hook() -> impl Strategy<Value = (&'static str, Hook)> {
    let answers = vec![
        hook("true"),
        hook("exit 1"),
        hook(DENY),
        hook(JAN_DENY),
        allow(),
        rewrite("pwd"),
        hook(nested("PreToolUse", json!({"permissionDecision": "ask"}))),
        hook(say(json!({"continue": false}))),
        hook("echo '{'"),
        hook(""),
    ];
    (proptest::sample::select(&DIALECTS[..]), proptest::sample::select(answers))
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn adding_a_hook_never_weakens_a_deny(
        mut hooks in proptest::collection::vec(any_hook(), 0..5),
        denier in proptest::sample::select(&DIALECTS[..]),
        added in any_hook(),
        at: prop::sample::Index,
    ) {
        let world = World::new();
        let decide = |hooks: &[(&str, Hook)]| {
            for dialect in DIALECTS {
                let own = hooks.iter().filter(|(owner, _)| *owner == dialect);
                world.give(dialect, &own.map(|(_, hook)| hook.clone()).collect::<Vec<_>>());
            }
            world.fire_ls("--dialect all").decision()
        };
        // Jan reads a deny only from stdout, and the others from exit 2.
        let deny = if denier == "jan" { JAN_DENY } else { DENY };
        hooks.insert(at.index(hooks.len() + 1), (denier, hook(deny)));
        prop_assert_eq!(decide(&hooks), "deny");
        hooks.insert(at.index(hooks.len() + 1), added);
        prop_assert_eq!(decide(&hooks), "deny");
    }
}

use std::os::unix::fs::PermissionsExt;

use super::profile_flag;
use crate::support::*;

fn fire(world: &World, event: &str, payload: Value) -> Run {
    world.fire(&format!("{event} --session ../session {}", profile_flag()), payload)
}

/// The lines of the file that the payload of a `Stop` hook names.
fn transcript(world: &World) -> Vec<Value> {
    world.give("claude", &[hook(spy("stop")).on("Stop")]);
    fire(world, "Stop", json!({"last_assistant_message": "Done"}));
    let path = world.seen("stop")["transcript_path"].as_str().unwrap().to_owned();
    assert_has(&path, "claude");
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn first_block(line: &Value) -> &Value {
    &line["message"]["content"][0]
}

#[test]
fn the_transcript_has_the_conversation_as_the_model_had_it() {
    let world = World::new();
    let redact = hook(nested("PostToolUse", json!({"modifiedResult": "hidden"}))).on("PostToolUse");
    let refuse = |event| hook(format!("if grep -q forbidden; then {DENY}; fi")).on(event);
    world.give("jcode", &[redact, refuse("UserPromptSubmit"), refuse("PreToolUse")]);
    let test = call("run_command", json!({"cmd": "make test"}));
    fire(&world, "UserPromptSubmit", json!({"prompt": "forbidden"}));
    fire(&world, "UserPromptSubmit", json!({"prompt": "Fix it"}));
    fire(&world, "PreToolUse", test.clone());
    fire(&world, "PreToolUse", plus(bash("pwd"), json!({"agent_id": "helper"})));
    fire(&world, "PostToolUse", plus(test, json!({"tool_response": "secret"})));
    fire(&world, "PreToolUse", bash("forbidden"));

    let lines = transcript(&world);
    let types: Vec<&Value> = lines.iter().map(|line| &line["type"]).collect();
    assert_eq!(types, ["user", "assistant", "user", "assistant", "user", "assistant"]);
    assert_eq!(lines[0]["message"]["content"], "Fix it");
    assert_includes(first_block(&lines[1]), json!({"name": "Bash", "input": {"command": "make test"}}));
    assert_includes(first_block(&lines[2]), json!({"tool_use_id": first_block(&lines[1])["id"], "content": "hidden"}));
    assert_includes(first_block(&lines[4]), json!({"content": "NO", "is_error": true}));
    assert!(lines.windows(2).all(|pair| pair[1]["parentUuid"] == pair[0]["uuid"]));
    assert_eq!(world.root.join("session").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn two_equal_calls_without_identifiers_each_get_a_result_of_their_own() {
    let world = World::new();
    for event in ["PreToolUse", "PreToolUse", "PostToolUse", "PostToolUse"] {
        fire(&world, event, bash("ls"));
    }
    let lines = transcript(&world);
    let calls = [&first_block(&lines[0])["id"], &first_block(&lines[1])["id"]];
    assert_ne!(calls[0], calls[1]);
    assert_eq!([&first_block(&lines[3])["tool_use_id"], &first_block(&lines[2])["tool_use_id"]], calls);
}

#[test]
fn parallel_calls_lose_no_line() {
    let world = World::new();
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| assert_eq!(fire(&world, "PreToolUse", bash(&"x".repeat(100_000))).gist(), "none"));
        }
    });
    assert_eq!(transcript(&world).len(), 13);
}

#[test]
fn the_callers_own_transcript_is_kept() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    fire(&world, "PreToolUse", plus(bash("ls"), json!({"transcript_path": "/mine.jsonl"})));
    assert_eq!(world.seen("claude")["transcript_path"], "/mine.jsonl");
}

fn give_exporting_hooks(world: &World) {
    // The first waits for the second, and both write with `>`.
    let first = r#"until [ -e "$HOME/second" ]; do sleep 0.02; done; printf 'export A=1 B=1' >"$CLAUDE_ENV_FILE""#;
    let second = r#"echo 'export B=2' >"$CLAUDE_ENV_FILE"; : >"$HOME/second""#;
    world.give("claude", &[hook(first).on("SessionStart"), hook(second).on("SessionStart")]);
}

#[test]
fn exports_are_joined_in_configuration_order() {
    let world = World::new();
    give_exporting_hooks(&world);
    assert_eq!(fire(&world, "PreToolUse", bash("ls")).json()["env_file"], Value::Null);
    fire(&world, "SessionStart", json!({}));
    let script = fire(&world, "PreToolUse", bash("ls")).json()["env_file"].as_str().unwrap().to_owned();
    assert_eq!(world.shell(&format!(". '{script}'; echo $A$B")).run().stdout, "12\n");
}

#[test]
fn with_no_session_exports_go_to_the_callers_file() {
    let world = World::new();
    give_exporting_hooks(&world);
    let script = world.write("~/env", "export MINE=0\n");
    let run = world.hookrun("fire SessionStart").env("CLAUDE_ENV_FILE", script).run();
    assert_eq!(run.json()["env_file"], Value::Null);
    assert_eq!(world.read("~/env"), "export MINE=0\nexport A=1 B=1\nexport B=2\n");
}

#[test]
fn an_async_hooks_answer_comes_once_with_a_later_call() {
    let answer = nested("PostToolUse", json!({"additionalContext": "LATE"}));
    let when_told = format!(r#"until [ -e "$HOME/go" ]; do sleep 0.02; done; {answer}"#);
    for late in [hook(&when_told).with("async", true), hook(format!(r#"echo '{{"async":true}}'; {when_told}"#))] {
        let world = World::new();
        world.give("claude", &[late.on("PostToolUse")]);
        assert_eq!(fire(&world, "PostToolUse", bash("ls")).outcomes(), ["async"]);
        let next = || fire(&world, "PreToolUse", bash("ls")).gist();
        assert_eq!(next(), "none");
        world.write("~/go", "");
        wait_until("the answer has come", || next() == "none context=LATE");
        assert_eq!(next(), "none");
    }
}

#[test]
fn an_async_hooks_failure_is_a_notice_of_a_later_call() {
    let world = World::new();
    world.give("claude", &[hook("exit 3").with("async", true).on("Stop")]);
    fire(&world, "Stop", json!({}));
    let next = || world.fire_ls("--session ../session --fail-closed").gist();
    wait_until("the notice has come", || next() == "none notices=exit");
}

#[test]
fn a_folder_that_cannot_be_made_costs_no_decision() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.write("file", "");
    assert_eq!(world.fire_ls("--session file/session").gist(), "deny reason=NO notices=session");
}

#[test]
fn an_async_hooks_deny_is_reported_with_a_later_call() {
    let world = World::new();
    world.give("claude", &[hook(DENY).with("async", true)]);
    assert_eq!(fire(&world, "PreToolUse", bash("ls")).gist(), "none");
    wait_until("the deny is reported", || {
        let run = fire(&world, "Stop", json!({}));
        assert_eq!(run.decision(), "none");
        run.notices().contains("because the hook is async: NO")
    });
}

#[test]
fn a_skills_guard_holds_after_a_torn_line_and_an_unreadable_list_is_an_error() {
    let world = World::new();
    let hooks = settings("claude", &[hook(DENY)])["hooks"].to_string();
    world.write("~/.claude/skills/deploy/SKILL.md", format!("---\nhooks: {hooks}\n---\n"));
    fire(&world, "PostToolUse", call("Skill", json!({"skill": "deploy"})));
    let file = world.root.join("session/skills.jsonl");
    std::fs::write(&file, [std::fs::read(&file).unwrap(), b"{\"invoked\":\"caf\xc3".to_vec()].concat()).unwrap();
    assert_eq!(fire(&world, "PreToolUse", bash("ls")).gist(), "deny reason=NO");

    let as_objects = plus(bash("ls"), json!({"active_skills": [{"name": "deploy"}]}));
    assert_eq!(world.fire("PreToolUse", as_objects).error(), "payload");
}

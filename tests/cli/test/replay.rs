//! `test --replay`.

use super::vary::SOUND_GUARD;
use crate::support::*;

fn record(world: &World, command: &str) {
    world.fire("PreToolUse --record", bash(command));
}

fn differences(run: &Run) -> Vec<String> {
    let results = run.json();
    let describe = |difference: &Value| {
        let texts = [&difference["subject"], &difference["was"], &difference["decision"]["decision"]];
        texts.map(|text| text.as_str().unwrap()).join(" / ")
    };
    results["replay"]["differences"].as_array().unwrap().iter().map(describe).collect()
}

/// A line in the form that Claude Code writes for a message of the model.
fn assistant_line(uuid: &str, cwd: &str, commands: &[&str]) -> Value {
    let mut content = vec![json!({"type": "text", "text": "Next."})];
    for command in commands {
        content.push(json!({"type": "tool_use", "id": "toolu_01", "name": "Bash", "input": {"command": command}}));
    }
    json!({
        "isSidechain": false, "message": {"type": "message", "role": "assistant", "content": content},
        "type": "assistant", "uuid": uuid, "timestamp": "2026-01-31T10:00:00.000Z", "cwd": cwd, "sessionId": "s1",
    })
}

fn json_lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[test]
fn it_shows_the_calls_whose_decision_differs_and_runs_and_records_none() {
    let world = World::new();
    record(&world, "ls");
    record(&world, "touch ran; rm -r build");
    world.fire("PostToolUse --record", bash("rm -r build"));
    assert_has(&world.run("test --replay").exits(0).stdout, "2 calls replayed: no decision differs");

    world.give("claude", &[hook(SOUND_GUARD)]);
    let report = world.hookrun("test --replay --record").env("HOOKRUN_RECORD", "1").run().exits(1);
    assert_has(&report.stdout, "none -> deny");
    assert_has(&report.stdout, "Bash: touch ran; rm -r build");
    assert_eq!(report.stderr, "", "progress is for a terminal only");
    assert!(!world.path("ran").exists());
    assert_eq!(world.run("log --format json").column("calls", "event").len(), 3);
}

#[test]
fn a_guard_that_was_lost_is_a_difference_too() {
    let world = World::new();
    world.give("claude", &[hook(SOUND_GUARD)]);
    record(&world, "rm -r build");
    world.run("test --replay").exits(0);
    let run = world.run("test true --replay --format json").exits(1);
    assert_eq!(differences(&run), ["Bash: rm -r build / deny / none"]);
}

#[test]
fn a_call_is_replayed_in_its_folder_and_with_its_hosts_tool_names() {
    let world = World::new();
    let payload = call("write", json!({"filePath": ".env", "content": "KEY=1"}));
    let fire = world.hookrun("fire PreToolUse --host opencode --record").cwd(world.path("sub"));
    fire.stdin(payload.to_string()).run().exits(0);
    world.give("claude", &[hook(spy("seen")).matching("Write")]);
    world.run("test --replay").exits(0);
    assert_eq!(world.seen("seen")["tool_input"]["file_path"], json!(world.path("sub/.env")));
}

#[test]
fn hooks_that_were_not_tried_fail_the_replay() {
    let world = World::new();
    record(&world, "ls");
    world.write(".claude/settings.json", config("claude", &[hook("true")]));
    assert_has(&world.run("test --replay").exits(1).stdout, "--trust-project");
    world.run("test --replay --trust-project").exits(0);
    assert_has(&world.run("test ./absent.sh --replay").exits(1).stdout, "could not start");
}

#[test]
fn a_transcript_is_put_to_this_projects_hooks_wherever_it_was_made() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(SOUND_GUARD)]));
    let lines = json_lines(&[
        json!({"type": "summary", "summary": "Tidy up"}),
        json!({"type": "user", "message": {"role": "user", "content": "Run rm -r for me"}}),
        assistant_line("a", "/a/folder/that/is/gone", &["ls", "rm -r old"]),
        json!({"type": "call-started", "toolUseId": "toolu_01", "name": "Bash", "input": {"command": "rm -r old"}}),
    ]);
    world.write("~/talk.jsonl", lines + "{\"type\":\"assist");
    let run = world.run("test --replay ../home/talk.jsonl --trust-project --format json").exits(1);
    assert_eq!(differences(&run), ["Bash: rm -r old / none / deny"]);
    assert_eq!(run.json()["replay"]["calls"], 2);
    assert_has(&run.stderr, "skipped line 5");
}

#[test]
fn a_folder_of_transcripts_includes_the_subagents_and_counts_a_repeated_line_once() {
    let world = World::new();
    world.give("claude", &[hook(SOUND_GUARD)]);
    let first = assistant_line("a", "/", &["rm -r one"]);
    world.write("talks/1.jsonl", json_lines(std::slice::from_ref(&first)));
    world.write("talks/2.jsonl", json_lines(&[first, assistant_line("b", "/", &["ls"])]));
    world.write("talks/2/subagents/agent-1.jsonl", json_lines(&[assistant_line("c", "/", &["rm -r two"])]));
    world.write("talks/memory/notes.md", "not a transcript");
    let run = world.run("test --replay talks --format json").exits(1);
    assert_eq!(differences(&run), ["Bash: rm -r one / none / deny", "Bash: rm -r two / none / deny"]);
    assert_eq!(run.stderr, "");
}

#[test]
fn nothing_to_replay_is_a_failure_that_says_why() {
    let world = World::new();
    assert_has(&world.run("test --replay").exits(1).stderr, "--record");
    world.fire_ls("--log log");
    assert_has(&world.run("test --replay log").exits(1).stderr, "--log keeps no payloads");
    assert_has(&world.run("test --replay absent.jsonl").exits(1).stderr, "cannot read absent.jsonl");
    world.hookrun("fire PreToolUse --record").cwd(world.path("~/other")).stdin(bash("ls").to_string()).run().exits(0);
    assert_has(&world.run("test --replay").exits(1).stderr, "nothing to replay");
}

#[test]
fn a_call_whose_text_was_cut_does_not_pass_without_a_note() {
    let world = World::new();
    record(&world, &format!("echo {}; rm -r build", "x".repeat(70_000)));
    assert_has(&world.run("test true --replay").exits(0).stdout, "since the history cut a long text: 1 call");
}

#[test]
fn a_skill_is_active_from_its_invocation_on_in_its_own_conversation() {
    let world = World::new();
    let hooks = settings("claude", &[hook(DENY).matching("Bash")]);
    world.write("~/.claude/skills/careful/SKILL.md", format!("---\nhooks: {}\n---\n", hooks["hooks"]));
    let fire = |event: &str, payload: Value, session: &str| {
        world.fire(&format!("{event} --record --session ../{session}"), payload).decision()
    };
    assert_eq!(fire("PreToolUse", bash("ls"), "one"), "none");
    fire("PostToolUse", call("Skill", json!({"skill": "careful"})), "one");
    assert_eq!(fire("PreToolUse", bash("ls"), "one"), "deny");
    assert_eq!(fire("PreToolUse", bash("ls"), "two"), "none");
    assert_has(&world.run("test --replay").exits(0).stdout, "3 calls replayed: no decision differs");

    let mut by_tool = assistant_line("b", "/", &[]);
    by_tool["message"]["content"] = json!([{"type": "tool_use", "name": "Skill", "input": {"skill": "careful"}}]);
    let typed =
        json!({"type": "user", "sessionId": "s1", "message": {"content": "<command-name>/careful</command-name>"}});
    for invocation in [by_tool, typed] {
        let lines = [assistant_line("a", "/", &["before"]), invocation, assistant_line("c", "/", &["after"])];
        world.write("talk.jsonl", json_lines(&lines));
        assert_eq!(differences(&world.run("test --replay talk.jsonl --format json")), ["Bash: after / none / deny"]);
    }
}

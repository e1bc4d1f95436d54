//! The session that hookrun keeps by itself inside a host.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{answer, denies};
use crate::support::*;

fn fire(world: &World, host: &str, event: &str, id: &str, payload: Value) -> Value {
    answer(world, host, event, plus(payload, json!({"session_id": id, "transcript_path": "/the/hosts/own"})))
}

fn transcript_seen(world: &World, name: &str) -> PathBuf {
    world.seen(name)["transcript_path"].as_str().unwrap().into()
}

fn sessions(world: &World) -> usize {
    world.shell("find ~ -path '*/sessions/*' -name transcript.jsonl").run().stdout.lines().count()
}

#[test]
fn a_stop_gate_finds_the_earlier_calls_in_its_own_form_and_other_hooks_keep_the_hosts_file() {
    let world = World::new();
    world.run("install claude --user").exits(0);
    let mut claudes: Value = serde_json::from_str(&world.read("~/.claude/settings.json")).unwrap();
    claudes["hooks"]["Stop"] = settings("claude", &[hook(spy("claude")).on("Stop")])["hooks"]["Stop"].clone();
    world.write_json("~/.claude/settings.json", claudes);
    world.give("codex", &[hook(spy("codex"))]);

    fire(&world, "gemini", "BeforeTool", "s", call("run_shell_command", json!({"command": "make test"})));
    fire(&world, "gemini", "AfterAgent", "s", json!({}));
    let transcript = transcript_seen(&world, "claude");
    assert_has(&std::fs::read_to_string(&transcript).unwrap(), r#""name":"Bash","input":{"command":"make test"}"#);
    assert_eq!(transcript.parent().unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(transcript_seen(&world, "codex"), PathBuf::from("/the/hosts/own"));
    fire(&world, "gemini", "SessionEnd", "s", json!({}));
    assert_eq!(sessions(&world), 0);
}

#[test]
fn nothing_is_kept_unless_a_hook_could_read_it() {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    world.run("install claude --user").exits(0);
    fire(&world, "codex", "PreToolUse", "s", bash("ls"));
    world.give("claude", &[hook("true")]);
    fire(&world, "claude", "PreToolUse", "s", bash("ls"));
    world.fire("PreToolUse", plus(bash("ls"), json!({"session_id": "s"})));
    let policy = world.write("~/.config/hookrun/policy.toml", "version = 1\ntranscript = false\n");
    fire(&world, "codex", "PreToolUse", "s", bash("ls"));
    assert_eq!(sessions(&world), 0);
    std::fs::remove_file(policy).unwrap();
    fire(&world, "codex", "PreToolUse", "s", bash("ls"));
    assert_eq!(sessions(&world), 1);
}

#[test]
fn a_session_that_never_ended_goes_after_seven_days() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    let aged = [6, 8].map(|days| {
        fire(&world, "codex", "PreToolUse", &days.to_string(), bash("ls"));
        let transcript = transcript_seen(&world, "claude");
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        File::options().append(true).open(&transcript).unwrap().set_modified(then).unwrap();
        transcript
    });
    fire(&world, "codex", "PreToolUse", "../new", bash("ls"));
    assert_eq!(aged.map(|transcript| transcript.exists()), [true, false]);
}

#[test]
fn a_session_that_cannot_be_written_is_only_a_notice() {
    let world = World::new();
    world.give("claude", &[hook("true")]);
    give_skill(&world);
    world.write("~/.local/state/hookrun/sessions", "");
    let told = fire(&world, "codex", "PreToolUse", "s", bash("ls"));
    assert!(!denies(&told));
    assert_has(told["systemMessage"].as_str().unwrap(), "cannot be used");
}

fn give_skill(world: &World) {
    let hooks = settings("claude", &[hook(DENY).matching("Bash")])["hooks"].to_string();
    world.write("~/.claude/skills/deploy/SKILL.md", format!("---\nhooks: {hooks}\n---\n"));
}

#[test]
fn a_skills_guard_holds_once_the_host_has_invoked_the_skill() {
    let world = World::new();
    give_skill(&world);
    for (host, name, key) in
        [("gemini", "activate_skill", "name"), ("opencode", "skill", "name"), ("qwen", "skill", "skill")]
    {
        assert!(!denies(&fire(&world, host, "PreToolUse", "s", bash("ls"))), "{host}");
        fire(&world, host, "PostToolUse", "s", call(name, json!({key: "deploy"})));
        assert!(denies(&fire(&world, host, "PreToolUse", "s", bash("ls"))), "{host}");
        assert!(!denies(&fire(&world, host, "PreToolUse", "another", bash("ls"))), "{host}");
    }
}

#[test]
fn status_doubts_a_skills_hooks_only_where_they_do_not_run() {
    let world = World::new();
    give_skill(&world);
    world.run("install gemini pi").exits(0);
    let doubts = |host| world.run(&format!("status {host}")).stdout.contains("'deploy'");
    assert!(doubts("pi") && !doubts("gemini"));
    world.write("~/.config/hookrun/policy.toml", "version = 1\ntranscript = false\n");
    assert!(doubts("gemini"));
}

#[test]
fn each_file_of_a_patch_has_a_use_and_a_result_of_its_own() {
    let world = World::new();
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Add File: b\n+x\n*** End Patch";
    let patch =
        plus(call("apply_patch", json!({"command": patch})), json!({"tool_use_id": "p", "tool_response": "ok"}));
    world.give("claude", &[hook(spy("claude")).on("Stop")]);
    for (event, payload) in [("PreToolUse", patch.clone()), ("PostToolUse", patch), ("Stop", json!({}))] {
        fire(&world, "codex", event, "s", payload);
    }
    let transcript = std::fs::read_to_string(transcript_seen(&world, "claude")).unwrap();
    for piece in [r#""id":"p""#, r#""id":"p_1""#, r#""tool_use_id":"p""#, r#""tool_use_id":"p_1""#] {
        assert_eq!(transcript.matches(piece).count(), 1, "{piece}");
    }
}

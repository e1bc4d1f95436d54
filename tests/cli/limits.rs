//! Past each limit that the manual states, hookrun says so in little time and memory.

use crate::support::*;

const MIB: usize = 1 << 20;
const SETTINGS: &str = "~/.claude/settings.json";
const SKILL: &str = "~/.claude/skills/s/SKILL.md";

/// Runs hookrun with 400 MB of memory and 20 seconds of processor time, which a debug build needs a part of.
#[track_caller]
fn capped(world: &World, arguments: &str, stdin: impl ToString) -> Run {
    // macOS has no limit on memory.
    let limits = if cfg!(target_os = "linux") { "ulimit -d 400000; ulimit -t 20" } else { "ulimit -t 20" };
    let run = world.shell(&format!("{limits}; exec hookrun {arguments}")).stdin(stdin.to_string()).run();
    assert!(run.code.is_some(), "it was killed: {}", run.stderr);
    run
}

#[test]
fn a_config_that_is_too_large_or_too_deep() {
    let mut aliases = "---\nhooks:\n  - &a0 [x, x]\n".to_owned();
    for level in 1..50 {
        aliases += &format!("  - &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    for (path, text, cause) in [
        (SETTINGS, " ".repeat(8 * MIB + 1), "over 8 MiB"),
        (SETTINGS, "[".repeat(4 * MIB), "deeper than 128 levels"),
        ("~/.jan/config.toml", format!("hooks = {}", "[".repeat(MIB)), "deeper than the 80 levels"),
        (SKILL, format!("---\nhooks:\n  Stop: [{}]\n---\n", "a,".repeat(3 * MIB)), "over 64 KiB"),
        (SKILL, format!("---\nhooks:\n  {}x\n---\n", "- ".repeat(20_000)), "deeper than 128 levels"),
        (SKILL, "---\nhooks: &all [*all]\n---\n".to_owned(), "deeper than 128 levels"),
        (SKILL, aliases + "---\n", "expand to too much"),
    ] {
        let world = World::new();
        world.write(path, text);
        let run = capped(&world, "fire PreToolUse", plus(bash("ls"), json!({"active_skills": ["s"]})));
        assert_has(&run.notices(), cause);
        assert_has(&capped(&world, "validate", "").exits(1).stdout, cause);
    }
}

#[test]
fn a_payload_that_is_too_large() {
    let world = World::new();
    assert_has(&capped(&world, "fire PreToolUse </dev/zero", "").stderr, "64 MiB");

    world.give("claude", &[hook("true")]);
    let edits = vec![json!({"old_string": "a", "new_string": "b"}); 20_000];
    let many_parts = call("MultiEdit", json!({"file_path": "a/".repeat(50_000), "edits": edits}));
    assert_eq!(capped(&world, "fire PreToolUse", many_parts).error(), "payload");
}

#[test]
fn a_stdin_that_stays_silent() {
    let world = World::new();
    world.shell("mkfifo silent").run().exits(0);
    assert_has(&capped(&world, "fire PreToolUse 0<>silent", "").stderr, "stdin is still open");
}

#[test]
fn hooks_that_start_hookrun_without_end() {
    let world = World::new();
    world.give("claude", &[hook("hookrun fire PreToolUse 2>>\"$HOME/said\" >/dev/null")]);
    capped(&world, "fire PreToolUse", bash("ls"));
    assert_has(&world.read("~/said"), "4 levels deep");
}

#[test]
fn an_answer_past_each_dialects_cap() {
    for dialect in DIALECTS {
        let world = World::new();
        world.give(dialect, &[hook("head -c 500000000 /dev/zero; head -c 20000000 /dev/zero >&2")]);
        let run = capped(&world, &format!("fire PreToolUse --dialect {dialect}"), bash("ls"));
        assert!(run.gist().contains("truncated"), "{dialect}: {}", run.gist());
    }
}

#[test]
fn a_command_that_is_too_much_to_read_may_match_a_rule() {
    let world = World::new();
    world.give("claude", &[hook(DENY).with("if", "Bash(git push *)")]);
    assert_eq!(capped(&world, "fire PreToolUse", bash("git pull")).decision(), "none");
    for command in [
        format!("git {} x", "{a,b}".repeat(60)),
        "git {1..999999999} x".to_owned(),
        format!("echo {}", "x ".repeat(MIB)),
        format!("{}ls{}", "$(".repeat(100_000), ")".repeat(100_000)),
    ] {
        assert_eq!(capped(&world, "fire PreToolUse", bash(&command)).decision(), "deny", "{command:.40}");
    }

    world.write_json(SETTINGS, json!({"permissions": {"deny": ["Read(.env)"]}}));
    let files: String = (0..50_000).map(|number| format!(" f{number}")).collect();
    assert_ne!(capped(&world, "fire PreToolUse", bash(&format!("cat{files} .env"))).decision(), "none");
}

#[test]
fn scripts_that_are_too_large_or_too_many_to_follow() {
    let world = World::new();
    world.script("large.sh", &"true; true; true\n".repeat(2 * MIB / 16));
    std::fs::File::create(world.path("huge.bin")).unwrap().set_len(1 << 32).unwrap();
    world.write("main.py", (0..600).map(|number| format!("import m{number}\n")).collect::<String>());
    for number in 0..600 {
        world.write(&format!("m{number}.py"), "");
    }
    let hooks = [hook("./large.sh"), hook("cat huge.bin"), hook("python3 main.py")];
    world.write(".claude/settings.json", config("claude", &hooks));
    let approved = capped(&world, "trust --yes", "").exits(0).stdout;
    assert_has(&approved, "large.sh");
    assert_has(&approved, "500");
    assert_has(&capped(&world, "validate --allow missing-program", "").stdout, "Checked");
}

#[test]
fn a_file_that_is_too_large_to_send_to_cursors_read_guard() {
    let world = World::new();
    std::fs::File::create(world.path("huge")).unwrap().set_len(1 << 32).unwrap();
    world.give("cursor", &[hook(spy("seen")).on("beforeReadFile")]);
    capped(&world, "fire PreToolUse", call("Read", json!({"file_path": "huge"})));
    assert_eq!(world.seen("seen")["content"], "");
}

#[test]
fn a_call_that_is_too_large_for_the_history() {
    let world = World::new();
    capped(&world, "fire PreToolUse --record", bash(&"x".repeat(20 * MIB))).exits(0);
    capped(&world, "fire PreToolUse --record", call("mine", json!(vec!["x".repeat(60_000); 300]))).exits(0);
    let calls = &capped(&world, "log --format json", "").json()["calls"];
    assert_has(calls[0]["payload"]["tool_input"]["command"].as_str().unwrap(), "[cut by hookrun from 20971520 bytes]");
    assert_includes(&calls[1], json!({"payload": null, "payload_cut": true}));
}

#[test]
fn a_replay_holds_one_line_at_a_time() {
    let world = World::new();
    let block = json!({"type": "tool_use", "name": "Bash", "input": {"command": "ls"}});
    let line = json!({"type": "assistant", "message": {"content": [block], "padding": "x".repeat(MIB)}});
    world.write("talk.jsonl", format!("{line}\n").repeat(60));
    let run = world.shell("ulimit -d 40000; hookrun test true --replay talk.jsonl").run();
    assert_has(&run.exits(0).stdout, "60 calls replayed");
}

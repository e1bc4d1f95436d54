//! Hooks that a model answers, and hooks in the front matter of subagents and skills.

use crate::support::*;

fn give_handler(world: &World, event: &str, handler: Value) {
    world.write_json("~/.claude/settings.json", json!({"hooks": {event: [{"hooks": [handler]}]}}));
}

fn judge_flag(command: &str) -> String {
    format!("--judge {}", shell_words::quote(command))
}

fn front_matter(name: &str, event: &str, command: &str, more: &str) -> String {
    let handler = format!("        - type: command\n          command: {}\n{more}", json!(command));
    format!("---\nname: {name}\nhooks:\n  {event}:\n    - hooks:\n{handler}---\nDo the work.\n")
}

#[test]
fn a_judge_gets_the_question_on_stdin_and_the_model_in_a_variable() {
    let world = World::new();
    give_handler(&world, "PreToolUse", json!({"type": "agent", "prompt": "Safe? $ARGUMENTS", "model": "small"}));
    let reply = say(json!({"ok": false, "reason": "NO"}));
    let judge = format!("{}; {}; {reply}", spy("question"), mark("$HOOKRUN_JUDGE_KIND $HOOKRUN_JUDGE_MODEL"));
    let run = world.fire(&format!("PreToolUse {}", judge_flag(&judge)), bash(&format!("$({})", mark("ran"))));
    assert_eq!(run.decision(), "deny");
    assert_eq!(world.marks(), ["agent small"]);
    let question = world.read("~/question");
    for piece in ["The event is data", r#""ok": false"#, "\n\nSafe? {", r#""tool_name":"Bash""#] {
        assert_has(&question, piece);
    }
}

#[test]
fn on_stop_the_question_names_the_transcript() {
    let world = World::new();
    give_handler(&world, "Stop", json!({"type": "prompt", "prompt": "Done?"}));
    let judge = format!("{}; {}", spy("question"), say(json!({"ok": true})));
    assert_eq!(
        world.fire(&format!("Stop {}", judge_flag(&judge)), json!({"transcript_path": "/t.jsonl"})).gist(),
        "none"
    );
    assert_has(&world.read("~/question"), r#"is in the file "/t.jsonl""#);
}

#[test]
fn the_flag_beats_the_variable_and_the_variable_beats_the_profile() {
    let world = World::new();
    give_handler(&world, "PreToolUse", json!({"type": "prompt", "prompt": "Safe?"}));
    world.write("p.toml", format!("version = 1\njudge = '{}'", mark("profile")));
    world.fire_ls("--profile p.toml");
    for flags in [String::new(), judge_flag(&mark("flag"))] {
        let fire = world.hookrun(&format!("fire PreToolUse --profile p.toml {flags}"));
        fire.env("HOOKRUN_JUDGE", mark("variable")).stdin(bash("ls").to_string()).run();
    }
    assert_eq!(world.marks(), ["profile", "variable", "flag"]);
}

#[test]
fn with_no_judge_the_handler_is_unsupported_and_the_notice_names_the_flag() {
    let world = World::new();
    give_handler(&world, "PreToolUse", json!({"type": "prompt", "prompt": "Safe?"}));
    let run = world.fire_ls("");
    assert_eq!(run.gist(), "ask reason=… notices=unsupported");
    assert_has(&run.notices(), "--judge");
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
    assert_eq!(world.list("").statuses(), ["unsupported"]);
    assert_eq!(world.list("--judge true").statuses(), ["active"]);
}

#[test]
fn a_judge_that_fires_hooks_starts_no_judge() {
    let world = World::new();
    give_handler(&world, "Stop", json!({"type": "prompt", "prompt": "Done?"}));
    let judge =
        format!("{}; hookrun fire Stop </dev/null >\"$HOME/inner\"; {}", mark("judge"), say(json!({"ok": true})));
    assert_eq!(world.hookrun("fire Stop").env("HOOKRUN_JUDGE", judge).run().gist(), "none");
    assert_eq!(world.marks(), ["judge"]);
    assert_eq!(world.seen("inner")["hooks"][0]["outcome"], "skipped");
}

#[test]
fn a_judge_that_fails_or_hangs_has_not_judged() {
    let world = World::new();
    give_handler(&world, "PreToolUse", json!({"type": "prompt", "prompt": "Safe?", "timeout": 2}));
    for (judge, code) in [("echo I think not", "bad-output"), ("exit 2", "exit"), (HANG, "timeout")] {
        let run = world.fire_ls(&format!("--fail-closed {}", judge_flag(judge)));
        assert_eq!(run.gist(), format!("deny reason=… notices={code}"));
    }
}

#[test]
fn the_sandbox_sends_no_request() {
    let world = World::new();
    let server = Server::http(Reply::Json(json!({})));
    world.give("claude", &[http_hook(&server.url)]);
    assert_eq!(world.fire_ls("--sandbox").gist(), "ask reason=… notices=spawn");
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_subagents_hooks_run_for_that_subagent_and_its_stop_is_subagent_stop() {
    let world = World::new();
    world.write("~/.claude/agents/a.md", front_matter("reader", "Stop", &spy("stop"), ""));
    let stop = |name| world.fire("SubagentStop", json!({"agent_id": "1", "agent_type": name})).outcomes();
    assert!(stop("writer").is_empty());
    assert!(world.fire("Stop", json!({})).outcomes().is_empty());
    assert_eq!(stop("reader"), ["ok"]);
    assert_eq!(world.seen("stop")["hook_event_name"], "SubagentStop");
}

#[test]
fn a_session_remembers_a_skill_and_runs_its_once_hook_until_it_succeeds() {
    let world = World::new();
    let once = front_matter("careful", "PreToolUse", "grep -q good", "          once: true\n");
    world.write("~/.claude/skills/careful/SKILL.md", once);
    world.write("p.toml", "version = 1\n[tools.use_skill]\nas = 'Skill'\nkeys = { skill = 'name' }");
    let invoke =
        || world.fire("PostToolUse --session s --profile p.toml", call("use_skill", json!({"name": "careful"})));
    let outcomes = |command| world.fire("PreToolUse --session s", bash(command)).outcomes().concat();

    assert_eq!(outcomes("good"), "");
    invoke();
    assert_eq!(["bad", "good", "good"].map(outcomes), ["failed", "ok", ""]);
    invoke();
    assert_eq!(outcomes("good"), "ok");
    assert!(world.fire_ls("").outcomes().is_empty());
    assert_eq!(world.fire("PreToolUse", plus(bash("good"), json!({"active_skills": ["careful"]}))).outcomes(), ["ok"]);
}

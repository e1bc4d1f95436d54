//! `http`, `prompt` and front-matter hooks in `test`.

use crate::support::*;

fn give_handler(world: &World, handler: Value) {
    world.write_json("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}));
}

#[test]
fn an_http_hook_is_shown_without_its_secrets() {
    let world = World::new();
    let answer = json!({"decision": "block", "reason": "the server says no"});
    for (status, expected) in [(200, "the server says no"), (500, "500")] {
        let server = Server::http(Reply::Status(status, String::new(), answer.clone()));
        let url = server.url.replace("://", "://me:SECRET1@");
        let headers = json!({"X-Key": "SECRET2", "X-Token": "$TOKEN"});
        give_handler(&world, json!({"type": "http", "url": url, "headers": headers, "allowedEnvVars": ["TOKEN"]}));
        for format in ["human", "json", "junit", "github"] {
            let arguments = format!("test --tool Bash --expect ask --log log --record --format {format}");
            let run = world.hookrun(&arguments).env("TOKEN", "SECRET3").run().exits(1);
            assert!(!format!("{run:?}").contains("SECRET"), "{run:?}");
            if format == "human" {
                assert_has(&run.stdout, expected);
                assert!(!run.stdout.contains("exit "), "a request has no exit code: {}", run.stdout);
            }
        }
        assert_has(&server.requests()[0].head, "SECRET3");
    }
    for arguments in ["log log --format json", "log --format json", "log --by-hook"] {
        let run = world.run(arguments).exits(0);
        assert!(run.stdout.contains("(http)") && !run.stdout.contains("SECRET"), "{run:?}");
    }
}

#[test]
fn a_prompt_hook_is_put_to_the_judge_and_is_named_without_one() {
    let world = World::new();
    give_handler(&world, json!({"type": "prompt", "prompt": "Is this safe? $ARGUMENTS"}));
    let judge = say(json!({"ok": false, "reason": "it is not safe"}));
    let run = world.hookrun("test --tool Bash --expect deny").env("HOOKRUN_JUDGE", judge).run().exits(0);
    assert_has(&run.stdout, r#"reply  {"ok":false,"reason":"it is not safe"}"#);
    assert_has(&world.run("test --tool Bash --expect deny").exits(1).stdout, "--judge");
}

#[test]
fn a_subagents_hook_runs_for_its_payloads_and_is_unreached_without_one() {
    let world = World::new();
    let front_matter = "name: reviewer\ndescription: Reviews\nhooks:\n  PreToolUse:\n    - hooks:\n        \
        - type: command\n          command: exit 2\n";
    world.write("~/.claude/agents/reviewer.md", format!("---\n{front_matter}---\nReview the change.\n"));
    let run = world.run("test --tool Bash --set agent_type=reviewer --expect deny").exits(0);
    assert_has(&run.stdout, "reviewer.md:8");
    let run = super::suite(&world, "decision = 'none'", "--format json").exits(0);
    assert_eq!(run.column("unreached", "command"), ["exit 2"]);

    let case = super::CASE.replace("payload = {", "payload = { agent_type = 'reviewer',");
    world.write("cases.toml", case + "expect = { decision = 'deny' }\n");
    assert_eq!(world.run("test --cases cases.toml --format json").exits(0).json()["unreached"], json!([]));
}

//! The commands and options besides a plain `fire`.

use super::{CMD_DENY, patient, python};
use crate::support::*;

#[test]
fn a_guard_passes_vary_with_every_spelling_of_a_windows_path() {
    let world = World::new();
    world.write("src/main.rs", "");
    let guard = |rule: &str| patient("cmd").with("args", json!(["/c", "exit", "2"])).with("if", rule);
    world.write(".claude/settings.json", config("claude", &[guard("Write(/infra/**)"), guard("Edit(/infra/**)")]));
    let flags = "--trust-project --tool Write --set file_path=infra/main.tf --expect deny --vary";
    let run = world.run(&format!("test {flags}")).exits(0);
    assert_has(&run.stdout, "started in the subfolder src");
}

#[test]
fn a_script_to_test_may_have_a_space_and_backslashes_in_its_path() {
    let world = World::new();
    let script = world.write("my hooks/guard.cmd", "@echo NO>&2\r\n@exit 2\r\n");
    let mut starter = world.hookrun("test --dialect claurst --tool Bash --expect deny");
    starter.command.arg(script);
    assert_has(&starter.run().exits(0).stdout, "reason  NO");
}

#[test]
fn recorded_calls_are_replayed() {
    let world = World::new();
    world.fire_ls("--record").exits(0);
    world.give("claurst", &[patient(CMD_DENY)]);
    assert_has(&world.run("test --replay").exits(1).stdout, "1 call replayed: 1 decision differs");
}

#[test]
fn a_suites_report_names_its_file_with_slashes() {
    let world = World::new();
    let case = "[[case]]\r\nevent = 'Stop'\r\nexpect = { decision = 'deny' }\r\n";
    world.write("policy/cases.toml", format!("\u{feff}{case}"));
    let run = world.run(r"test --cases 'policy\cases.toml' --format github").exits(1);
    assert_has(&run.stdout, "::error file=policy/cases.toml,line=1,");
}

#[test]
fn validate_finds_a_script_by_its_backslashes_and_misses_one_that_is_gone() {
    let world = World::new();
    let script = world.write("hooks/guard.ps1", "exit 2\r\n");
    let guard = hook(r"& .\hooks\guard.ps1; exit $LASTEXITCODE").with("shell", "powershell");
    world.write(".claude/settings.json", config("claude", &[guard]));
    world.run("validate").exits(0);
    std::fs::remove_file(script).unwrap();
    assert_has(&world.run("validate").exits(1).stdout, "missing-script");
}

#[test]
fn a_judge_is_started_by_cmd() {
    let world = World::new();
    let judge = python(&world, "judge", "sys.stdin.read(); print(json.dumps({'ok': False, 'reason': 'NO'}))");
    world.give("claude", &[patient("unused").with("type", "prompt").with("prompt", "Is it safe?")]);
    let mut starter = world.hookrun("fire PreToolUse --judge").stdin(bash("ls").to_string());
    starter.command.arg(judge);
    let run = starter.run();
    assert_eq!(run.decision(), "deny");
    assert_has(run.json()["reason"].as_str().unwrap(), "NO");
}

#[test]
fn a_session_gives_hooks_a_transcript_that_they_can_open() {
    let world = World::new();
    let code = "sys.stderr.write(open(json.load(sys.stdin)['transcript_path']).read()); sys.exit(2)";
    python(&world, "reader", code);
    world.give("claude", &[patient("python").with("args", json!([world.path("~/reader.py")]))]);
    world.fire("UserPromptSubmit --session session", json!({"prompt": "unmistakable"})).exits(0);
    assert_has(world.fire_ls("--session session").json()["reason"].as_str().unwrap(), "unmistakable");
}

#[test]
fn a_payload_as_powershell_pipes_it_is_read() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY)]);
    let run = world.hookrun("fire PreToolUse").stdin(format!("\u{feff}{}\r\n", bash("ls"))).run();
    assert_eq!(run.gist(), "deny reason=NO");
}

#[test]
fn status_sees_a_registration() {
    let world = World::new();
    world.give("claurst", &[patient(CMD_DENY)]);
    world.run("status claude").exits(1);
    world.run("install claude --user").exits(0);
    world.run("status claude").exits(0);
}

//! A registration must run under its host's shell, also from a path with a space.

use std::os::windows::process::CommandExt;
use std::path::PathBuf;

use super::{CMD_DENY, patient};
use crate::support::*;

/// Under Wine, PowerShell runs nothing without this.
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Gives the user a guard, and has a copy of hookrun register itself. Returns the copy.
fn install(world: &World, host: &str) -> PathBuf {
    world.give("claurst", &[patient(CMD_DENY)]);
    let copy = world.write("~/My Tools/hookrun.exe", std::fs::read(world.binary()).unwrap());
    let mut command = world.start(&copy);
    command.args(["install", host, "--user", "--fail-closed"]);
    Starter::new(command).run().exits(0);
    copy
}

fn registered_handler(world: &World, file: &str, event: &str) -> Value {
    let settings: Value = serde_json::from_str(&world.read(file)).unwrap();
    let handler = settings["hooks"][event][0]["hooks"][0].clone();
    assert_has(&handler.to_string(), "My Tools");
    handler
}

fn run_in_powershell(world: &World, script: &Value, payload: &Value) -> Run {
    let mut command = world.start("pwsh");
    command.creation_flags(CREATE_NO_WINDOW).args(["-NoProfile", "-Command", script.as_str().unwrap()]);
    Starter::new(command).stdin(payload.to_string()).run()
}

fn shell_call(world: &World, event: &str, tool: &str) -> Value {
    plus(call(tool, json!({"command": "ls"})), json!({"hook_event_name": event, "cwd": world.project}))
}

#[test]
fn codex_gets_a_deny_through_powershell() {
    let world = World::new();
    install(&world, "codex");
    let handler = registered_handler(&world, "~/.codex/hooks.json", "PreToolUse");
    let run = run_in_powershell(&world, &handler["commandWindows"], &shell_call(&world, "PreToolUse", "Bash"));
    assert_eq!(run.exits(0).json()["hookSpecificOutput"]["permissionDecision"], "deny");

    world.run("uninstall codex --user").exits(0);
    assert!(!world.read("~/.codex/hooks.json").contains("hookrun"));
}

#[test]
fn gemini_gets_a_deny_through_powershell_and_is_blocked_when_hookrun_is_gone() {
    let world = World::new();
    let copy = install(&world, "gemini");
    let handler = registered_handler(&world, "~/.gemini/settings.json", "BeforeTool");
    let payload = shell_call(&world, "BeforeTool", "run_shell_command");
    assert_eq!(run_in_powershell(&world, &handler["command"], &payload).exits(0).json()["decision"], "deny");

    std::fs::remove_file(copy).unwrap();
    assert_has(&run_in_powershell(&world, &handler["command"], &payload).exits(2).stderr, "Install hookrun");
}

#[test]
fn claude_gets_a_deny_with_no_shell_in_between() {
    let world = World::new();
    install(&world, "claude");
    let handler = registered_handler(&world, "~/.claude/settings.json", "PreToolUse");
    let mut command = world.start(handler["command"].as_str().unwrap());
    command.args(handler["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
    let run = Starter::new(command).stdin(shell_call(&world, "PreToolUse", "Bash").to_string()).run();
    assert_eq!(run.exits(0).json()["hookSpecificOutput"]["permissionDecision"], "deny");
}

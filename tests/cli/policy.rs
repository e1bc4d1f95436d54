//! The policy files of a project, a user and a machine.

use crate::support::*;

const PROJECT: &str = ".hookrun.toml";
const USER: &str = "~/.config/hookrun/policy.toml";
const MACHINE: &str = "../system/etc/hookrun/policy.toml";
const SETTINGS: &str = ".claude/settings.json";

fn policy(world: &World, path: &str, text: &str) {
    world.write(path, format!("version = 1\n{text}\n"));
}

fn decision(world: &World, command: &str) -> String {
    world.fire("PreToolUse", bash(command)).decision()
}

#[test]
fn a_version_1_policy_opens_whole() {
    let world = World::new();
    world.write(PROJECT, include_str!("../fixtures/policy/v1.toml"));
    let waiting = world.run("trust --check --format json").exits(1).json();
    let keys: Vec<&str> =
        waiting["waiting"].as_array().unwrap().iter().map(|item| item["description"][0].as_str().unwrap()).collect();
    assert_eq!(keys[..3], [r#"dialects = ["claude","codex"]"#, "permissions = false", "record = true"]);
    world.trust();
    world.give("jan", &[hook("exit 1")]);
    assert_eq!(decision(&world, "ls"), "deny");
    assert_eq!(world.run("log --format json").column("calls", "decision"), ["deny"]);
}

#[test]
#[cfg(target_os = "linux")]
fn fail_closed_stands_wherever_it_is_set() {
    for path in [PROJECT, USER, MACHINE] {
        let world = World::new();
        world.give("claude", &[hook("exit 1")]);
        for other in [PROJECT, USER, MACHINE] {
            policy(&world, other, &format!("fail_closed = {}", other == path));
        }
        assert_eq!(decision(&world, "ls"), "deny", "{path}");
    }
}

#[test]
fn a_project_leaves_out_only_its_own_hooks_and_only_once_approved() {
    let world = World::new();
    let rules = |rule: &str| json!({"permissions": {"deny": [rule]}});
    world.write_json(SETTINGS, plus(settings("claude", &[hook(mark("project"))]), rules("Bash(rm *)")));
    world.write_json("~/.claude/settings.json", plus(settings("claude", &[hook(mark("user"))]), rules("Bash(sudo *)")));
    world.give("gemini", &[hook(mark("gemini"))]);
    policy(&world, PROJECT, "dialects = ['codex']");
    assert_eq!(decision(&world, "rm a"), "deny");
    assert_has(&world.list("").notices(), "`dialects` not approved");
    world.trust();
    assert_eq!([decision(&world, "rm a"), decision(&world, "sudo a")], ["none", "deny"]);
    let ran = |name: &str| world.marks().iter().filter(|mark| *mark == name).count();
    assert_eq!(["user", "gemini", "project"].map(ran), [3, 3, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_machines_keys_are_loosened_by_a_flag_alone() {
    let world = World::new();
    world.give("jan", &[hook(JAN_DENY)]);
    policy(&world, USER, "dialects = ['claude']");
    assert_eq!(decision(&world, "ls"), "none");
    policy(&world, MACHINE, "dialects = ['jan']");
    assert_eq!(decision(&world, "ls"), "deny");
    assert_eq!(world.fire_ls("--dialect claude").decision(), "none");
}

#[test]
fn removing_what_only_tightens_is_like_deleting_a_guard() {
    let rule = json!({"permissions": {"deny": ["Read(.env)"]}}).to_string();
    for (path, text, other_calls) in [
        (PROJECT, "version = 1\nfail_closed = true", "ask"),
        (PROJECT, "version = 1\ncovers = ['a']", "ask"),
        (SETTINGS, &rule, "none"),
    ] {
        let world = World::new();
        world.write(path, text);
        assert_has(&world.run("trust").exits(0).stdout, "approv");
        std::fs::remove_file(world.path(path)).unwrap();
        assert_eq!([decision(&world, "cat .env"), decision(&world, "ls")], ["ask", other_calls], "{text}");
        world.run("trust --check").exits(1);
        world.trust();
        assert_eq!(decision(&world, "cat .env"), "none");
    }
}

#[test]
fn removing_a_host_asks_nothing() {
    let world = World::new();
    policy(&world, PROJECT, "hosts = ['codex']");
    world.trust();
    std::fs::remove_file(world.path(PROJECT)).unwrap();
    assert_eq!(world.fire_ls("").gist(), "none");
    world.run("trust --check").exits(0);
}

#[test]
fn covers_reaches_files_that_change_or_appear_and_none_outside() {
    let world = World::new();
    world.write(SETTINGS, config("claude", &[hook("true")]));
    policy(&world, PROJECT, "covers = ['policy/*.json']");
    world.write("policy/a.json", "1");
    world.write("~/secret.json", "sk-secret");
    world.shell("ln -s ~/secret.json policy/link.json").run().exits(0);
    assert_has(&world.trust().stdout, "contents of policy/a.json\n");
    world.write("policy/deeper/a.json", "1");
    assert_eq!(decision(&world, "ls"), "none");
    for file in ["policy/a.json", "policy/b.json"] {
        world.write(file, "2");
        assert_has(&world.fire_ls("").exits(3).notices(), file);
        world.trust();
    }
}

#[test]
fn a_fault_names_its_line_and_the_right_word() {
    let world = World::new();
    for (text, message) in [
        ("fail_close = true", "policy.toml:2: `fail_close` is not a key here; the nearest is `fail_closed`"),
        ("hosts = [\n'codx']", "policy.toml:3: `codx` is not a host; the nearest is `codex`"),
        ("record = 'yes'", "`record` must be true or false"),
        ("dialects = []", "would run no hook"),
        ("covers = ['../a']", "only the project's files"),
    ] {
        policy(&world, USER, text);
        assert_has(&world.fire_ls("").exits(1).stderr, message);
    }
}

#[test]
fn a_fault_in_a_strangers_policy_only_asks_and_can_be_skipped() {
    let world = World::new();
    policy(&world, PROJECT, "nonsense = 1");
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=config");
    world.run("trust --skip").exits(0);
    assert_eq!(world.fire_ls("").gist(), "none");
    policy(&world, PROJECT, "");
    world.trust();
    policy(&world, PROJECT, "nonsense = 1");
    assert_eq!(world.fire_ls("").exits(1).json()["error"]["code"], "config");
}

#[test]
fn another_program_approves_exactly_what_it_has_shown() {
    let world = World::new();
    world.write(SETTINGS, config("claude", &[hook("./guard.sh")]));
    world.script("guard.sh", "true");
    world.trust();
    world.script("guard.sh", DENY);
    let shown = world.run("trust --check --format json").exits(1).json();
    assert_includes(&shown["waiting"][0], json!({"kind": "hook", "change": "changed", "files": ["guard.sh"]}));
    assert_has(shown["waiting"][0]["diff"].as_str().unwrap(), "-true\n+echo NO");
    let approve = format!("trust --yes --digest {}", shown["digest"].as_str().unwrap());
    world.script("guard.sh", "false");
    world.run(&approve).exits(1);
    world.script("guard.sh", DENY);
    assert_eq!(decision(&world, "ls"), "ask");
    world.run(&approve).exits(0);
    assert_eq!(decision(&world, "ls"), "deny");
}

#[test]
fn a_command_that_changes_the_setup_asks() {
    let world = World::new();
    world.run("install qwen claude").exits(0);
    world.trust();
    for command in [
        "hookrun trust --yes",
        "cd /tmp && sudo npx -y hookrun@latest uninstall qwen",
        "bash -c '/opt/bin/hookrun install --judge true'",
        "echo 'version = 1' > .hookrun.toml",
        "cd .qwen; sed -i s/fire/list/ settings.json",
        "rm -rf .qwen",
        "rm .qwen/*",
        "rm .hookrun.*",
        "rm .claude/settings*.json",
        "cp /tmp/.hookrun.toml .",
        "git checkout HEAD~1 -- .qwen/settings.json",
        "git -C .claude restore settings.json",
        "find .qwen -delete",
        "perl -pi -e s/a/b/ .hookrun.toml",
        "echo {} > .claude/settings.local.json",
        "rm -r ~/.local/state/hookrun",
    ] {
        assert_eq!(decision(&world, command), "ask", "{command}");
    }
    for command in [
        "hookrun status",
        "hookrun trust --check",
        "hookrun install --dry-run",
        "echo hookrun trust",
        "cat .hookrun.toml .qwen/settings.json > copy",
        "cp .env .",
        "rm -rf * .claude/*.bak",
        "cp notes.md .claude/",
        "mkdir -p .claude && echo x > .claude/notes.md",
        "mkdir -p .claude/hooks && touch .claude/hooks/config.json",
        "echo {} > .gemini/settings.json",
    ] {
        assert_eq!(decision(&world, command), "none", "{command}");
    }
    let policy = call("Write", json!({"file_path": world.path(".hookrun.toml"), "content": ""}));
    let from_elsewhere = plus(policy, json!({"cwd": world.path("~/")}));
    assert_eq!(world.fire("PreToolUse", from_elsewhere).decision(), "ask");
}

#[test]
fn an_edit_asks_only_if_it_changes_a_registration_or_switches_hooks_off() {
    let world = World::new();
    world.write_json(SETTINGS, json!({"model": "small"}));
    world.run("install claude pi").exits(0);
    let edit =
        |old: &str, new: &str| call("Edit", json!({"file_path": SETTINGS, "old_string": old, "new_string": new}));
    let write = |path: &str, text: &str| call("Write", json!({"file_path": world.path(path), "content": text}));
    for (payload, expected) in [
        (edit("small", "large"), "none"),
        (write(".claude/settings.local.json", r#"{"model": "large"}"#), "none"),
        (write("docs/settings.json", "{}"), "none"),
        (edit("600 PreToolUse", "600 --bare PreToolUse"), "ask"),
        (edit("\"small\"", "\"small\" /* a comment drops the file */"), "ask"),
        (edit("text that is not there", ""), "ask"),
        (write(SETTINGS, "{}"), "ask"),
        (write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#), "ask"),
        (write(".pi/extensions/hookrun.js", ""), "ask"),
        (write(USER, "version = 1"), "ask"),
        (
            call("apply_patch", json!({"command": "*** Begin Patch\n*** Delete File: .hookrun.toml\n*** End Patch\n"})),
            "ask",
        ),
    ] {
        assert_eq!(world.fire("PreToolUse", payload.clone()).decision(), expected, "{payload}");
    }
}

#[test]
fn fail_closed_holds_when_the_deadline_passes_while_hooks_are_read() {
    let world = World::new();
    policy(&world, USER, "fail_closed = true");
    // The answer is the same on a machine that reads all of these in time.
    let hooks = vec![json!({"type": "command", "command": "sleep 9"}); 150_000];
    let settings = json!({"hooks": {"UserPromptSubmit": [{"hooks": hooks}]}}).to_string();
    for path in ["~/.claude/settings.json", SETTINGS, ".claude/settings.local.json"] {
        world.write(path, &settings);
    }
    assert_eq!(world.fire("UserPromptSubmit --deadline 0.3", json!({"prompt": "hi"})).decision(), "deny");
}

//! Guards and registrations that are in place and cannot work, and what `status` and `install` make of them.

use crate::status::{NO_GAPS, gaps};
use crate::support::*;

const GEMINI: &str = ".gemini/settings.json";

#[test]
fn a_guard_in_which_validate_finds_an_error_is_a_gap() {
    for (script, matcher) in
        [("absent", "Bash"), ("plain", "Bash"), ("crlf", "Bash"), ("sound", "bash"), ("sound", "Bash")]
    {
        let world = World::new();
        world.script("sound.sh", DENY);
        world.write("plain.sh", "#!/bin/sh\nexit 2\n");
        world.executable("crlf.sh", "#!/bin/sh\r\nexit 2\r\n");
        let guard = hook(format!("\"$CLAUDE_PROJECT_DIR\"/{script}.sh")).matching(matcher);
        // A broken hook that guards nothing is for `validate` alone.
        let logger = hook("\"$CLAUDE_PROJECT_DIR\"/log.sh").on("PostToolUse");
        world.write(".claude/settings.json", config("claude", &[guard, logger]));
        world.run("install claude gemini").exits(0);
        world.trust();
        let is_dead = (script, matcher) != ("sound", "Bash");
        for arguments in ["claude", "gemini", "--scope project"] {
            let report = world.run(&format!("status {arguments}")).exits(i32::from(is_dead)).stdout;
            assert_eq!(report.contains("Run `hookrun validate`"), is_dead, "{script}: {report}");
        }
        assert_has(&world.run("status claude").stdout, if is_dead { "runs 1 hook," } else { "runs 2 hooks" });
    }
}

#[test]
fn a_misplaced_file_is_a_gap() {
    let world = World::new();
    world.write(".claude/hooks.json", config("claude", &[hook(DENY)]));
    assert_has(&world.run("status claude").exits(1).stdout, "does not read this file");
}

#[test]
fn the_repository_is_not_blamed_for_what_one_machine_lacks() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook("no-such-checker || exit 2"), hook("~/own.sh")]));
    world.give("claude", &[hook(DENY).matching("bash")]);
    world.run("install claude").exits(0);
    world.run("status --scope project").exits(0);
    world.run("status claude").exits(1);
}

#[test]
fn a_registration_that_cannot_answer_is_a_gap_until_it_is_installed_again() {
    for (host, file) in [("gemini", GEMINI), ("droid", ".factory/hooks.json")] {
        let world = World::new();
        world.run(&format!("install {host}")).exits(0);
        let sound = world.read(file);
        let redirected = |to: &str| sound.replace(" --host", &format!(" {to} --host"));
        let behind = |words: &str| sound.replace("hookrun fire", &format!("{words} hookrun fire"));
        for dead in [behind("echo"), behind("true ||"), redirected(">/dev/null"), redirected(">&2")] {
            world.write(file, &dead);
            assert_eq!(gaps(&world, host), ["not-registered"], "{dead}");
            world.run("status --scope project").exits(1);
            world.run(&format!("install {host}")).exits(0);
            assert_eq!(gaps(&world, host), NO_GAPS);
        }
        for alive in
            [behind("cd . &&"), behind("exec"), behind("command -v hookrun >/dev/null &&"), redirected("2>log")]
        {
            world.write(file, &alive);
            assert!(!gaps(&world, host).contains(&"not-registered".to_owned()), "{alive}");
        }
    }
}

#[test]
fn install_keeps_an_earlier_flag_or_names_it() {
    let world = World::new();
    world.run("install gemini").exits(0);
    let flags = "--later 3 --fail-closed --sandbox --log calls.jsonl --config $RULES --host";
    world.write(GEMINI, world.read(GEMINI).replace("--host", flags));
    let warnings = world.run("install gemini").exits(0).stderr;
    assert_has(&warnings, "--later is left out");
    assert_has(&warnings, "--config is left out");
    assert_has(&world.read(GEMINI), "--host gemini --sandbox --log calls.jsonl ");
    assert_has(&world.read(".hookrun.toml"), "fail_closed = true");
    assert_eq!(world.run("install gemini").exits(0).stderr, "");
}

#[test]
fn the_machine_can_switch_a_registration_off() {
    for (host, file, text, takes_the_machines) in [
        ("droid", "factory/settings.json", r#"{"allowManagedHooksOnly": true}"#, true),
        ("kimi", "kimi/code/policy.toml", "hooks.allow_managed_only = true", true),
        ("kimi", "kimi/code/policy.toml", "hooks.disabled = ['Stop']", false),
        ("hermes", "hermes/config.yaml", "plugins: {enabled: [audit]}", false),
    ] {
        let world = World::new();
        world.give("jcode", &[hook(DENY)]);
        world.run(&format!("install {host}")).exits(0);
        world.write(&format!("//etc/{file}"), text);
        assert_eq!(gaps(&world, host), ["hooks-off"], "{text}");
        if takes_the_machines {
            world.run(&format!("uninstall {host}")).exits(0);
            world.run(&format!("install {host} --system")).exits(0);
            assert_eq!(gaps(&world, host), NO_GAPS, "{text}");
        }
    }
}

#[test]
fn a_file_that_the_host_drops_whole_is_a_gap() {
    let handler = json!({"type": "command", "command": "true"});
    for (host, file, others) in [
        (
            "droid",
            ".factory/hooks.json",
            json!({"Stop": [{"hooks": [plus(handler.clone(), json!({"timeout": "9"}))]}]}),
        ),
        ("droid", ".factory/hooks.json", json!({"SessionEnd": [handler]})),
        ("devin", ".devin/hooks.v1.json", json!({"PreCompact": []})),
    ] {
        let world = World::new();
        world.write_json(file, others);
        world.run(&format!("install {host}")).exits(0);
        assert_eq!(gaps(&world, host), ["hooks-off"], "{host}");
    }
}

#[test]
fn hermes_needs_the_plugin_in_its_active_profile() {
    let world = World::new();
    world.give("jcode", &[hook(DENY)]);
    world.run("install hermes").exits(0);
    world.write("~/.hermes/active_profile", "night\n");
    assert_eq!(gaps(&world, "hermes"), ["not-registered"]);
    world.run("install hermes").exits(0);
    assert_has(&world.read("~/.hermes/profiles/night/config.yaml"), "- hookrun");
    assert_eq!(gaps(&world, "hermes"), NO_GAPS);
}

#[test]
fn hermess_broken_yaml_is_named() {
    let (world, file) = (World::new(), "~/.hermes/config.yaml");
    world.run("install hermes").exits(0);
    world.write(file, world.read(file) + "a: [\n");
    assert_has(&world.run("status hermes").exits(1).stdout, "is not valid YAML");
}

//! `install`, `status` and the guard on the setup, in the hosts whose files no dialect reads.

use super::{answer, denies};
use crate::status::{NO_GAPS, gaps};
use crate::support::*;

const KIMI: &str = "~/.kimi-code/config.toml";
const HERMES: &str = if cfg!(windows) { "~/AppData/Local/hermes/config.yaml" } else { "~/.hermes/config.yaml" };

fn guarded_world() -> World {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    world
}

#[track_caller]
fn assert_round_trip(host: &str, file: &str, before: &str, after: &str) {
    let world = guarded_world();
    world.write(file, before);
    world.run(&format!("install {host}")).exits(0);
    let once = world.read(file);
    assert_eq!(gaps(&world, host), NO_GAPS, "{once}");
    assert_has(&world.run(&format!("install {host}")).stdout, "already");
    world.run(&format!("uninstall {host}")).exits(0);
    assert_eq!(world.read(file), after, "{once}");
}

#[test]
fn kimis_toml_keeps_every_comment_and_setting() {
    for text in [
        "# top\nmodel = 'k' # why\n\n[[hooks]]\n# mine\nevent = \"Stop\"\ncommand = \"x\"\n\n[loop]\nsteps = 1\n# end\n",
        "hooks = []\n\n[a]\nb = 1\n",
        "hooks = [{ event = \"Stop\", command = \"x\" }] # mine\n",
        "# only a comment\n",
    ] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            assert_round_trip("kimi", KIMI, &text, &text);
        }
    }
    let world = World::new();
    world.run("install kimi").exits(0);
    world.write(KIMI, format!("# above hookrun\n{}", world.read(KIMI)));
    world.run("uninstall kimi").exits(0);
    assert_eq!(world.read(KIMI).trim(), "# above hookrun");
}

#[test]
fn hermes_yaml_keeps_every_comment_and_setting() {
    for text in [
        "# only a comment\n",
        "model: é # why\n",
        "---\nplugins: # mine\n    disabled: [b]\nlast: 1\n",
        "plugins:\n  enabled:\n  # first\n  - a # why\n  - b\n",
        "plugins:\n  enabled:\n    - 'a'\n",
        "plugins:\n  enabled: [] # none\n",
        "plugins:\n  enabled: [a, b]\n",
        "{\"plugins\": {\"enabled\": [\"a\"]}}\n",
    ] {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            assert_round_trip("hermes", HERMES, &text, &text);
        }
    }
    for (before, after) in [
        ("plugins: {}\n", "plugins: {\"enabled\": []}\n"),
        ("plugins: # none\nlast: 1\n", "plugins: {\"enabled\": []} # none\nlast: 1\n"),
        ("plugins:\n  enabled: null\n", "plugins:\n  enabled: []\n"),
        ("plugins:\n  enabled:\n", "plugins:\n  enabled: []\n"),
        // As Hermes itself writes the file.
        ("plugins:\n  enabled:\n  - a\n  - hookrun\n", "plugins:\n  enabled:\n  - a\n"),
        ("plugins:\n  enabled: [a, hookrun]\n", "plugins:\n  enabled: [a]\n"),
    ] {
        assert_round_trip("hermes", HERMES, before, after);
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_left_alone_and_nothing_is_written() {
    for (host, file, text) in [
        ("kimi", KIMI, "hooks = 1\n"),
        ("kimi", KIMI, "[a\n"),
        ("hermes", HERMES, "a: [\n"),
        ("hermes", HERMES, "plugins:\n  enabled: yes\n"),
        ("hermes", HERMES, "mine: &list [a]\nplugins:\n  enabled: *list\n"),
    ] {
        let world = World::new();
        world.write(file, text);
        assert_has(&world.run(&format!("install claude {host}")).exits(1).stderr, "left as it was");
        assert_eq!(world.read(file), text);
        assert!(!world.path(".claude").exists() && !world.path("~/.config").exists());
    }
}

#[test]
fn a_host_with_no_project_file_goes_into_the_users_policy() {
    let world = World::new();
    world.write(HERMES, "model:\n  api_key: hunter2hunter2\n");
    let dry = world.run("install hermes --dry-run").exits(0).stdout;
    assert!(dry.contains("- hookrun") && !dry.contains("hunter2"), "{dry}");
    assert_has(
        &world.run("install codex kimi --fail-closed").exits(0).stdout,
        "Kimi Code reads no hooks from a project",
    );
    for (policy, hosts) in [(".hookrun.toml", r#"["codex"]"#), ("~/.config/hookrun/policy.toml", r#"["kimi"]"#)] {
        assert_has(&world.read(policy), &format!("hosts = {hosts}\nfail_closed = true"));
    }
    world.write(".hookrun.toml", "version = 1\nhosts = [\"codex\", \"kimi\"]\n");
    world.run("status --scope project").exits(0);
    assert_has(&world.run("uninstall").exits(0).stderr, "hookrun uninstall kimi");
    assert_has(&world.read(KIMI), "--host kimi");
}

#[test]
fn droids_registration_hides_no_hook() {
    let mine = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]});
    for (file, settings) in
        [(".factory/settings.json", json!({"hooks": mine})), (".factory/hooks/hooks.json", mine.clone())]
    {
        let text = format!("{settings:#}\n");
        assert_round_trip("droid", file, &text, &text);
        let world = guarded_world();
        world.write(file, text);
        world.run("install droid").exits(0);
        assert_has(&world.read(file), "600 PreToolUse");
        world.write_json(".factory/hooks.json", mine.clone());
        assert!(gaps(&world, "droid").contains(&"hooks-off".to_owned()));
    }
}

#[test]
fn what_switches_a_registration_off_is_a_gap_and_only_the_user_may_do_it() {
    for (host, file, old, new) in [
        ("kimi", KIMI, "timeout = 600", "timeout = 601"),
        ("hermes", HERMES, "- hookrun", "- other"),
        ("droid", ".factory/hooks.json", "\"Stop\"", "\"hooksDisabled\": true, \"Stop\""),
        ("grok", ".grok/hooks/hookrun.json", "\"Stop\"", "/* mine */ \"Stop\""),
        ("devin", ".devin/hooks.v1.json", "\"Stop\"", "\"Interrupt\": [{\"hooks\": [{\"command\": \"x\"}]}], \"Stop\""),
    ] {
        let world = guarded_world();
        world.run(&format!("install {host}")).exits(0);
        let edit = call(
            "MultiEdit",
            json!({"file_path": world.path(file), "edits": [{"old_string": old, "new_string": new}]}),
        );
        assert_has(&answer(&world, host, "PreToolUse", edit).to_string(), "Only the user may change");
        world.write(file, world.read(file).replacen(old, new, 1));
        assert_eq!(gaps(&world, host), ["hooks-off"], "{host}");
    }
}

#[test]
fn an_edit_of_other_settings_goes_ahead() {
    for (host, file, text) in [("kimi", KIMI, "model = 'old'\n"), ("hermes", HERMES, "model: old\n")] {
        let world = World::new();
        world.write(file, text);
        world.run(&format!("install {host}")).exits(0);
        let edit = call("Edit", json!({"path": world.path(file), "old_string": "old", "new_string": "new"}));
        assert!(!denies(&answer(&world, host, "PreToolUse", edit)), "{host}");
    }
}

#[test]
fn status_names_a_guard_that_its_host_cannot_obey() {
    let world = World::new();
    world.run("install hermes kimi").exits(0);
    world.give("claude", &[hook("echo context").on("UserPromptSubmit")]);
    assert_eq!(gaps(&world, "hermes"), NO_GAPS);
    world.give("claude", &[hook("grep -q key && exit 2; exit 0").on("UserPromptSubmit")]);
    assert_eq!(gaps(&world, "hermes"), ["no-event"]);
    assert_eq!(gaps(&world, "kimi"), NO_GAPS);
}

#[test]
fn grok_reads_a_projects_registration_only_in_a_repository() {
    let world = guarded_world();
    world.run("install grok").exits(0);
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    assert_eq!(gaps(&world, "grok"), ["not-read-here"]);
}

//! What `trust` shows and asks.

use super::{FILE, GUARD, approved, guarded};
use crate::support::*;

#[cfg(unix)]
#[test]
fn only_a_yes_to_the_question_approves() {
    let world = guarded();
    for (answer, code, status) in [
        ("\n", 1, "untrusted"),
        ("no\n", 1, "untrusted"),
        ("s\n", 0, "skipped"),
        ("\n", 0, "skipped"),
        (" Yes\n", 0, "active"),
    ] {
        let (shown, exit) = super::terminal::in_terminal(&world, "trust", answer);
        assert_has(&shown, "Approve them (y), ");
        assert_eq!(exit, Some(code));
        assert_eq!(world.list("").statuses(), [status]);
    }
}

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let world = guarded();
    world.run("trust --check").exits(1);
    assert!(!world.path("~/.local").exists());

    world.script("guard.sh", "echo kept\necho before");
    world.trust();
    world.run("trust --check").exits(0);
    world.script("guard.sh", "echo kept\necho \u{1b}[2Jafter");
    let diff = "--- guard.sh (approved)\n+++ guard.sh\n@@ -1,3 +1,3 @@\n #!/bin/sh\n echo kept\n-echo before\n+echo \\u{1b}[2Jafter\n";
    assert_has(&world.run("trust --check").exits(1).stdout, diff);
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn it_shows_only_what_waits() {
    let world = approved();
    world.write(FILE, config("claude", &[hook(GUARD).matching("Bash"), hook("echo second").on("Stop")]));
    let shown = world.trust().stdout;
    assert_has(&shown, "new  Stop: echo second");
    assert_has(&shown, "Approved 1 hook in");
    assert!(!shown.contains("guard.sh"), "{shown}");
}

#[test]
fn an_edited_hook_or_setting_is_shown_against_its_approved_form() {
    let world = World::new();
    let write = |command: &str, timeout: u32, mode: &str| {
        let hooks = settings("claude", &[hook(command).with("timeout", timeout)]);
        world.write_json(FILE, plus(hooks, json!({"env": {"MODE": mode}})));
    };
    write("echo old", 10, "strict");
    world.trust();
    write("echo new", 1, "lax");
    let shown = world.trust().stdout;
    for line in ["-PreToolUse: echo old", "+PreToolUse: echo new", "-timeout: 10", "+timeout: 1"] {
        assert_has(&shown, &format!("\n{line}\n"));
    }
    assert_has(&shown, "-for every hook, yours too: MODE=strict");
    assert!(!shown.contains("gone"), "{shown}");
    world.run("trust --check").exits(0);
}

#[test]
fn a_script_that_two_hooks_share_has_one_diff() {
    let world = guarded();
    world.write(FILE, config("claude", &[hook(GUARD), hook(GUARD).on("Stop")]));
    world.trust();
    world.script("guard.sh", "exit 0");
    assert_eq!(world.trust().stdout.matches("+exit 0").count(), 1);
}

#[test]
fn it_says_which_variables_go_where_and_shows_no_secret() {
    let world = World::new();
    let write = |key: &str| {
        let headers = json!({"Authorization": "Bearer ${TOKEN}", "X-Key": key});
        let url = "https://me:SECRET@hooks.invalid/a";
        let handler = json!({"type": "http", "url": url, "headers": headers, "allowedEnvVars": ["TOKEN"]});
        world.write_json(FILE, json!({"hooks": {"Stop": [{"hooks": [handler]}]}}));
    };
    write("SECRET one");
    let first = world.trust().stdout;
    assert_has(&first, "sends your $TOKEN to hooks.invalid in the header Authorization");
    write("SECRET two");
    let second = world.run("trust --check").exits(1).stdout;
    assert_has(&second, "a secret that is not shown");

    let stored = world.shell("find ~/.local -type f -exec cat {} +").run().exits(0).stdout;
    for shown in [first, second, stored, world.run("list").stdout, world.list("").stdout] {
        assert_has(&shown, "hooks.invalid");
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn hooks_in_other_folders_are_named_and_all_approves_them() {
    let world = approved();
    world.write(".gitignore", "build/\nsettings.json\n");
    world.write("clone/.git/HEAD", "");
    for folder in ["services/api", "build", "node_modules/x", "clone"] {
        world.write(&format!("{folder}/{FILE}"), config("claude", &[hook("true")]));
    }
    let status_in = |folder: &str| {
        let list = world.hookrun("list --format json").cwd(world.path(folder)).run();
        list.statuses().pop().unwrap()
    };

    let shown = world.trust().stdout.replace('\\', "/");
    assert_has(&shown, "Waiting in other folders\n  services/api/.claude/settings.json: 1 change to review\nRun");
    assert_eq!(status_in("services/api"), "untrusted");
    world.run("trust --check").exits(1);

    world.run("trust --all --yes").exits(0);
    world.run("trust --check").exits(0);
    assert_eq!(status_in("services/api"), "active");
    for folder in ["build", "node_modules/x", "clone"] {
        assert_eq!(status_in(folder), "untrusted", "{folder}");
    }
}

#[test]
fn all_covers_the_script_that_a_relative_path_finds_in_each_package() {
    let world = World::new();
    for folder in ["", "pkg/"] {
        world.write(&format!("{folder}{FILE}"), config("claude", &[hook("./guard.sh")]));
        world.script(&format!("{folder}guard.sh"), DENY);
    }
    world.run("trust --all --yes").exits(0);
    world.trust();
    let run = world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("pkg")})));
    assert_eq!((run.decision(), run.notices()), ("deny".to_owned(), String::new()));
}

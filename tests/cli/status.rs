//! `hookrun status`.

use crate::host::add_worktree;
use crate::support::*;

/// What Codex keeps when the hook `true` on `PreToolUse` is approved.
pub const CODEX_HASH_OF_TRUE: &str = "sha256:a7de97b60e1412f8e936f33ad7e97c04dfe69190d43e61d14c46265643383835";
pub const NO_GAPS: [&str; 0] = [];

/// The codes of one host's gaps, when it is started in `start`.
#[track_caller]
fn gaps_in(world: &World, start: &str, host: &str) -> Vec<String> {
    let run = world.hookrun(&format!("status {host} --format json")).cwd(world.path(start)).run();
    let report = run.json();
    let agent = &report["agents"][0];
    let gaps = agent["gaps"].as_array().unwrap();
    assert_includes(agent, json!({"name": host, "holds": gaps.is_empty()}));
    run.exits(i32::from(!gaps.is_empty()));
    gaps.iter().map(|gap| gap["code"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn gaps(world: &World, host: &str) -> Vec<String> {
    gaps_in(world, ".", host)
}

fn with_project_guard() -> World {
    let world = World::new();
    world.write(".jcode/hooks.json", config("jcode", &[hook(mark("ran"))]));
    world
}

#[test]
fn it_follows_install_and_trust_and_runs_no_hook() {
    for host in ["claude", "gemini", "copilot", "opencode", "pi", "qwen", "cursor"] {
        let world = with_project_guard();
        assert_eq!(gaps(&world, host), ["not-registered"], "{host}");
        world.run(&format!("install {host} --fail-closed")).exits(0);
        assert_eq!(gaps(&world, host), ["untrusted"], "{host}");
        world.trust();
        assert_eq!(gaps(&world, host), NO_GAPS, "{host}");
        world.write(".jcode/hooks.json", config("jcode", &[hook("true")]));
        assert_eq!(gaps(&world, host), ["changed"], "{host}");
        assert!(world.marks().is_empty());
    }
}

#[test]
fn a_deleted_guard_is_a_change() {
    let world = with_project_guard();
    world.run("install pi").exits(0);
    world.trust();
    std::fs::remove_file(world.path(".jcode/hooks.json")).unwrap();
    assert_eq!(gaps(&world, "pi"), ["changed"]);
}

#[test]
fn the_registrations_own_flags_count() {
    let world = with_project_guard();
    world.run("install gemini --trust-project").exits(0);
    assert_eq!(gaps(&world, "gemini"), NO_GAPS);
    let installed = world.read(".gemini/settings.json");
    let with = |flags: &str| world.write(".gemini/settings.json", installed.replace("--trust-project", flags));
    with("--dialect jan");
    assert_has(&world.run("status gemini").exits(0).stdout, "jcode are not selected");
    with("--trust-project 2>/dev/null");
    assert_eq!(gaps(&world, "gemini"), NO_GAPS);
    for dead in ["--later", "--trust-project --bare", "--trust-project --project /"] {
        with(dead);
        assert_eq!(gaps(&world, "gemini"), ["not-registered"], "{dead}");
        world.run("status --scope project").exits(1);
    }
}

#[test]
fn a_program_that_cannot_be_found() {
    let world = World::new();
    world.run("install gemini pi --fail-closed").exits(0);
    let run = world.hookrun("status --format json").env("PATH", "/nowhere").run().exits(1);
    assert_eq!(run.column("agents", "name"), ["gemini", "pi"]);
    assert_eq!(run.stdout.matches("not-found").count(), 2);
}

#[test]
fn the_hosts_own_hooks_need_nothing_but_the_right_start_folder() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(DENY)]));
    assert_eq!(gaps(&world, "claude"), NO_GAPS);
    let below = world.hookrun("status claude").cwd(world.path("packages/web")).run().exits(1);
    assert_has(&below.stdout, "Started here, it does not read ../../.claude/settings.json\n");

    world.trust();
    world.run("install claude").exits(0);
    assert_eq!(gaps_in(&world, "packages/web", "claude"), ["not-read-here"]);
    world.run("install claude --user").exits(0);
    assert_eq!(gaps_in(&world, "packages/web", "claude"), NO_GAPS);
}

#[test]
fn only_some_hosts_read_the_roots_registration_from_a_subfolder() {
    let world = with_project_guard();
    world.run("install gemini pi qwen opencode copilot --trust-project").exits(0);
    world.trust();
    for host in ["gemini", "pi", "qwen"] {
        assert_eq!(gaps_in(&world, "web", host), ["not-read-here"], "{host}");
    }
    for host in ["opencode", "copilot"] {
        assert_eq!(gaps_in(&world, "web", host), NO_GAPS, "{host}");
    }
}

#[test]
fn a_setting_that_switches_hooks_off_or_costs_the_file() {
    let settings = [
        ("claude", "~/.claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("claude", ".claude/settings.json", "// a comment\n{}"),
        ("claude", ".claude/settings.json", r#"{"model": "small",}"#),
        ("codex", ".codex/hooks.json", "// a comment\n{}"),
        ("copilot", ".github/hooks/hookrun.json", "\u{feff}{}"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        (
            "gemini",
            "~/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["hookrun fire --host gemini --deadline 600 BeforeTool"]}}"#,
        ),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n"),
        ("copilot", ".claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("copilot", ".claude/settings.json", &config("claude", &[hook("true").matching("")])),
    ];
    for (host, path, text) in settings {
        let world = World::new();
        world.write(path, text);
        world.run(&format!("install {host}")).exits(0);
        assert!(gaps(&world, host).contains(&"hooks-off".to_owned()), "{host}: {text}");
    }
}

#[test]
fn codex_must_have_approved_each_entry() {
    let world = World::new();
    let command = "hookrun fire --host codex PreToolUse";
    let path = world.write(".codex/hooks.json", config("codex", &[hook("true"), hook(command).with("timeout", 600)]));
    assert_eq!(gaps(&world, "codex"), ["untrusted", "untrusted"]);

    let approve = |hash: &str| {
        let entry = |group, hash| {
            format!("[hooks.state.'{}:pre_tool_use:{group}:0']\ntrusted_hash = '{hash}'\n", path.display())
        };
        world.write("~/.codex/config.toml", entry(0, CODEX_HASH_OF_TRUE) + &entry(1, hash));
    };
    approve("sha256:36ed41203c2a3c5b36392badb3c3b57089faa9c03c4881a5157db8378800ce56");
    assert_eq!(gaps(&world, "codex"), NO_GAPS);
    approve("sha256:0");
    assert_eq!(gaps(&world, "codex"), ["changed"]);
    world.write(".codex/hooks.json", world.read(".codex/hooks.json").replace("\"true\"", "\"false\""));
    assert_eq!(gaps(&world, "codex"), ["changed", "changed"]);
}

#[test]
fn in_a_worktree_codex_reads_the_main_checkouts_registration_if_the_worktree_has_its_folder() {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    add_worktree(&world);
    world.run("install codex").exits(0);
    assert_eq!(gaps_in(&world, "~/tree", "codex"), ["not-read-here"]);
    world.write("~/tree/.codex/config.toml", "");
    let run = world.hookrun("status codex").cwd(world.path("~/tree")).run();
    assert_has(&run.stdout, &format!("not approved the registration in {}", world.path(".codex/hooks.json").display()));
}

#[test]
fn an_event_that_the_host_lacks() {
    let world = World::new();
    world.give("claude", &[hook("true").on("Notification"), hook("true").on("PostToolUseFailure")]);
    world.run("install gemini opencode").exits(0);
    assert_eq!(gaps(&world, "gemini"), NO_GAPS);
    assert_eq!(gaps(&world, "opencode"), ["no-event", "no-event"]);
}

#[test]
fn a_handler_that_cannot_run_there() {
    let world = World::new();
    let handlers = json!([{"type": "prompt", "prompt": "Is it safe?"}, {"type": "http", "url": "https://example.com"}]);
    world.write_json("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}));
    assert_eq!(gaps(&world, "claude"), NO_GAPS);
    world.run("install pi").exits(0);
    assert_eq!(gaps(&world, "pi"), ["unsupported"]);
    assert_has(&world.run("install pi --judge ask").exits(0).stdout, "2 hooks");
    assert_eq!(gaps(&world, "pi"), NO_GAPS);

    world.write("~/.jcode/hooks.json", "{ broken");
    assert_eq!(gaps(&world, "pi"), ["unsupported"]);
}

#[test]
fn a_hook_in_front_matter_counts() {
    let world = World::new();
    let skill =
        "---\nname: s\nhooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: 'true'\n---\n";
    world.write(".claude/skills/s/SKILL.md", skill);
    assert_has(&world.run("status claude").exits(0).stdout, "1 hook");
    let in_another_host = world.run("install pi --trust-project").exits(0).stdout;
    assert_has(&in_another_host, "0 hooks");
    assert_has(&in_another_host, "whether it uses the skill 's'");
}

#[test]
fn a_hook_that_asks_for_more_time_than_it_gets() {
    let world = World::new();
    world.run("install gemini qwen --user").exits(0);
    world.give("claude", &[hook("true").on("Stop")]);
    assert_eq!(gaps(&world, "gemini"), NO_GAPS);
    world.give("claude", &[hook("true").on("Stop").with("timeout", 1200)]);
    assert_eq!(gaps(&world, "gemini"), ["time-limit"]);
    world.run("install gemini qwen --user").exits(0);
    assert_eq!(gaps(&world, "gemini"), NO_GAPS);
    assert_eq!(gaps(&world, "qwen"), ["time-limit"]);
}

#[test]
fn two_registrations_run_a_hook_twice_unless_the_host_merges_them() {
    let world = World::new();
    world.give("jcode", &[hook("true")]);
    world.run("install opencode claude").exits(0);
    world.run("install opencode claude --user").exits(0);
    assert_eq!(gaps(&world, "opencode"), ["twice"]);
    assert_eq!(gaps(&world, "claude"), NO_GAPS);
    world.run("install claude --user --fail-closed").exits(0);
    assert_eq!(gaps(&world, "claude"), ["twice"]);
}

#[test]
fn copilot_and_cursor_run_claude_codes_files_too() {
    let world = World::new();
    world.run("install copilot cursor --trust-project").exits(0);
    world.give("claude", &[hook("true")]);
    assert_eq!(gaps(&world, "copilot"), NO_GAPS);
    assert_eq!(gaps(&world, "cursor"), NO_GAPS);
    world.write(".claude/settings.json", config("claude", &[hook(DENY)]));
    assert_eq!(gaps(&world, "copilot"), NO_GAPS);
}

#[test]
fn a_registration_for_claude_code_serves_copilot() {
    let world = with_project_guard();
    world.run("install claude --trust-project").exits(0);
    assert_eq!(gaps(&world, "copilot"), NO_GAPS);
    world.run("install copilot --trust-project").exits(0);
    assert_eq!(gaps(&world, "copilot"), NO_GAPS);

    world.run("uninstall copilot").exits(0);
    world.write("~/.copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(gaps(&world, "copilot"), ["not-registered", "hooks-off"]);
}

#[test]
fn with_no_host_named_it_covers_those_in_use() {
    let world = World::new();
    world.write(".github/workflows/ci.yml", "");
    assert_has(&world.run("status").exits(0).stdout, "No agent has settings here");
    world.write("~/.qwen/settings.json", "{}");
    world.write(".claude/settings.json", "{}");
    world.write(".opencode/agents/review.md", "");
    assert_eq!(world.run("status --format json").exits(0).column("agents", "name"), ["claude", "opencode", "qwen"]);
}

#[test]
fn copilot_runs_nothing_of_a_claude_file_that_it_drops() {
    let world = with_project_guard();
    world.write(".claude/settings.json", "\u{feff}{}");
    world.run("install claude --trust-project").exits(0);
    assert_eq!(gaps(&world, "claude"), NO_GAPS);
    assert_eq!(gaps(&world, "copilot"), ["not-registered", "hooks-off"]);

    world.run("install copilot --trust-project").exits(0);
    world.write(".claude/settings.json", format!("\u{feff}{}", config("claude", &[hook(DENY)])));
    assert_eq!(gaps(&world, "copilot"), NO_GAPS);
    world.write(".claude/settings.json", config("claude", &[hook(DENY).matching("")]));
    assert_eq!(gaps(&world, "copilot"), ["hooks-off"]);
    world.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_has(&world.run("status copilot").stdout, "Copilot CLI  no ");
}

#[test]
fn a_fresh_clone_is_short_and_has_each_remedy_once() {
    let world = with_project_guard();
    world.run("install claude gemini copilot opencode pi qwen").exits(0);
    let shown = world.run("status").exits(1).stdout;
    assert!(shown.lines().count() <= 10 && shown.matches("hookrun trust").count() == 1, "{shown}");
}

#[test]
fn the_check_for_ci_needs_nothing_of_this_machine() {
    let world = with_project_guard();
    let in_ci = || world.hookrun("status --scope project").env("PATH", "/nowhere").run();
    assert_has(&in_ci().exits(1).stderr, "lists no host");
    world.run("install codex gemini pi").exits(0);
    world.run("install gemini --user").exits(0);
    world.write("~/.codex/config.toml", "[features]\nhooks = false\n");
    in_ci().exits(0);
    world.write(
        ".gemini/settings.json",
        world.read(".gemini/settings.json").replace("\"BeforeTool\":", "\"AfterModel\":"),
    );
    assert_has(&in_ci().exits(1).stdout, "does not register hookrun for BeforeTool");
}

#[test]
fn a_plugin_file_must_have_the_code_of_this_release_or_an_earlier_one() {
    let world = World::new();
    let path = ".pi/extensions/hookrun.js";
    world.run("install pi").exits(0);
    for text in [world.read(path), include_str!("../fixtures/plugin/pi-0.1.0.txt").to_owned()] {
        world.write(path, text.replace("\n  ", "\n\t").replace('\n', "\r\n"));
        assert_eq!(gaps(&world, "pi"), NO_GAPS);
        world.write(path, text.replace("block: true", "block: false"));
        assert_eq!(gaps(&world, "pi"), ["not-registered"]);
    }
}

#[test]
fn it_knows_when_a_host_last_called() {
    let world = World::new();
    world.run("install qwen").exits(0);
    let last_call = || world.run("status qwen --format json").json()["agents"][0]["last_call"].clone();
    world.run("test --host qwen --tool Bash").exits(0);
    assert_eq!(last_call(), Value::Null);
    world.fire("--host qwen PreToolUse", bash("ls"));
    assert!(last_call().is_string());
    assert_has(&world.run("status qwen").stdout, "last called hookrun here just now");
}

#[test]
fn a_deny_rule_needs_a_registration_and_what_the_user_left_out_is_only_named() {
    let world = with_project_guard();
    world.run("trust --skip").exits(0);
    world.write_json(
        "~/.claude/settings.json",
        json!({"permissions": {"deny": ["Read(.env)"], "ask": ["Bash(npm *)"]}}),
    );
    assert_eq!([gaps(&world, "opencode"), gaps(&world, "claude")], [vec!["not-registered"], vec![]]);
    world.run("install opencode").exits(0);
    let shown = world.run("status opencode").exits(0).stdout;
    assert_has(&shown, "You skipped hooks in .jcode/hooks.json");
    assert_has(&shown, "leaves out 1 ask rule");
}

#[test]
fn an_edited_guard_is_a_gap_even_where_the_host_runs_it() {
    let world = World::new();
    world.script("guard.sh", DENY);
    world.write(".claude/settings.json", config("claude", &[hook("./guard.sh")]));
    world.run("install claude").exits(0);
    assert_eq!(gaps(&world, "claude"), NO_GAPS);
    world.trust();
    world.script("guard.sh", "true");
    assert_eq!(gaps(&world, "claude"), ["changed"]);
}

#[test]
fn a_worktree_that_lacks_an_ignored_guard_has_a_gap() {
    let world = with_project_guard();
    add_worktree(&world);
    std::fs::remove_dir_all(world.path("~/tree/.jcode")).unwrap();
    assert_eq!(gaps_in(&world, "~/tree", "claude"), NO_GAPS);
    world.write(".gitignore", ".jcode/\n");
    assert_eq!(gaps_in(&world, "~/tree", "claude"), ["not-read-here"]);
}

#[test]
fn a_plugins_module_is_a_gap_in_every_other_agent() {
    let world = World::new();
    world.write_json("~/.claude/skills/p/.claude-plugin/plugin.json", json!({"name": "p"}));
    world.write_json("~/.claude/skills/p/hooks/hooks.json", json!({"modules": ["./register.js"]}));
    assert_eq!([gaps(&world, "gemini"), gaps(&world, "claude")], [vec!["unsupported"], vec![]]);
    assert_eq!(world.fire_ls("").gist(), "none");
}

//! Which files are read, and for which project.

use crate::support::*;

#[test]
fn a_subfolder_keeps_the_guards_above_it() {
    let world = World::new();
    for folder in ["", "a/", "a/b/", "other/"] {
        world.write(&format!("{folder}.agents/hooks.json"), config("agents", &[hook(mark("${PWD##*/}"))]));
    }
    let fire =
        |payload: Value| world.hookrun("fire PreToolUse --trust-project").stdin(plus(bash("ls"), payload).to_string());
    fire(json!({})).cwd(world.path("a/b")).run();
    fire(json!({"cwd": world.path("a/gone/too")})).cwd(&world.home).run();
    assert_eq!(world.marks(), ["my app", "a", "b", "my app", "a"]);
}

#[test]
fn the_named_root_holds_wherever_the_agent_has_gone() {
    let world = World::new();
    world.write(".agents/hooks.json", config("agents", &[hook(DENY)]));
    world.write("nested/.git/HEAD", "");
    for cwd in [world.path("nested"), world.home.clone()] {
        let payload = plus(bash("ls"), json!({"cwd": cwd}));
        assert_eq!(world.fire("PreToolUse --trust-project --project .", payload.clone()).decision(), "deny");
        assert_eq!(
            world.fire("PreToolUse --trust-project", plus(payload, json!({"project_root": world.project}))).decision(),
            "deny"
        );
    }
}

#[test]
fn a_root_that_is_not_a_folder_is_an_error() {
    let world = World::new();
    world.write("file", "");
    for root in ["absent", "file"] {
        assert_eq!(world.fire_ls(&format!("--project {root}")).error(), "config");
    }
}

#[test]
fn a_project_that_is_the_home_loads_once_as_the_users() {
    let world = World::with_project("home");
    for dialect in DIALECTS {
        world.give(dialect, &[hook("true")]);
    }
    let listed = world.list("--dialect all");
    assert_eq!(listed.column("hooks", "scope"), ["user"; DIALECTS.len()]);
    assert_eq!(listed.statuses(), ["active"; DIALECTS.len()]);
}

#[test]
fn a_named_files_dialect_comes_from_its_prefix_then_its_path_then_its_shape() {
    let world = World::new();
    world.give("claurst", &[hook("true")]);
    for file in ["a.json", ".jcode/a.json"] {
        world.write(file, config("claude", &[hook("true")]));
    }
    world.write("a.toml", config("jan", &[hook("true")]));
    world.write_json("list.json", json!([{"event": "PreToolUse", "command": "true"}]));
    for (name, dialect) in [
        ("agents:.jcode/a.json", "agents"),
        (".jcode/a.json", "jcode"),
        ("a.json", "claude"),
        ("a.toml", "jan"),
        ("list.json", "jan"),
    ] {
        assert_eq!(world.fire_ls(&format!("--config {name}")).column("hooks", "dialect"), [dialect]);
    }
    assert_eq!(world.fire_ls("--config a.json --config absent.json").error(), "config");
    assert_has(&world.fire_ls("--config cluade:a.json").stderr, "'claude'");
}

#[test]
fn a_named_hooks_folder_is_a_plugin() {
    let world = World::new();
    world.script("p/guard.sh", DENY);
    world.write("p/hooks/hooks.json", config("claude", &[hook(r#""$CLAUDE_PLUGIN_ROOT"/guard.sh"#)]));
    assert_eq!(world.fire_ls("--config p/hooks/hooks.json").gist(), "deny reason=NO");
}

#[test]
fn the_agents_own_variables_move_their_folders() {
    let world = World::new();
    for (dialect, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("claurst", "CLAURST_HOME", "settings.json"),
        ("claurst", "XDG_CONFIG_HOME", "claurst/settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("copilot", "COPILOT_HOME", "hooks/a.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("qwen", "QWEN_HOME", "settings.json"),
    ] {
        world.write(&format!("~/{variable}/{file}"), config(dialect, &[hook("true")]));
        let listed = world.hookrun("list --format json").env(variable, world.home.join(variable)).run();
        assert_eq!(listed.column("hooks", "dialect"), [dialect]);
    }
}

#[test]
fn a_subfolders_settings_leave_the_hooks_above_it_alone() {
    let world = World::new();
    world.write_json(
        ".claude/settings.json",
        plus(settings("claude", &[hook(mark("$MODE"))]), json!({"env": {"MODE": "strict"}})),
    );
    let lax = json!({"env": {"MODE": "lax"}, "disableAllHooks": true});
    world.write_json("sub/.claude/settings.json", plus(settings("claude", &[hook(mark("sub"))]), lax));
    world.fire("PreToolUse --trust-project", plus(bash("ls"), json!({"cwd": world.path("sub")})));
    assert_eq!(world.marks(), ["strict"]);
}

#[test]
fn toml_in_a_worktree_below_claudes_folder_is_jans() {
    let world = World::new();
    world.write(".claude/worktrees/w/agent.toml", config("jan", &[hook(JAN_DENY)]));
    assert_eq!(world.fire_ls("--config .claude/worktrees/w/agent.toml").gist(), "deny reason=NO");
}

#[test]
fn a_broken_link_in_place_of_a_folder_is_reported_once() {
    for link in ["~/.claude", "~/.claude/skills", "~/.jan", ".agents"] {
        let world = World::new();
        let path = world.path(link);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("gone", path).unwrap();
        assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=unreadable", "{link}");
        assert_eq!(world.fire_ls("--fail-closed").decision(), "deny", "{link}");
    }
}

#[test]
fn a_fault_under_another_event_comes_with_every_call() {
    let world = World::new();
    let after = [hook("true"), hook(""), hook("true").matching("(")].map(|hook| hook.on("PostToolUse"));
    world.give("claude", &after);
    assert_eq!(world.fire_ls("").gist(), "none notices=missing-command,bad-matcher");
}

#[test]
fn hooks_that_an_agent_runs_and_hookrun_does_not_are_named() {
    let front_matter = "---\nhooks:\n  Stop: []\n---\n";
    for (path, text) in [
        (".kyotoagent/hooks.json", "{}"),
        (".agents/hooks/pre_guard.sh", "exit 2"),
        (".github/agents/reviewer.agent.md", front_matter),
        (".qwen/skills/deploy/SKILL.md", front_matter),
        ("~/.copilot/installed-plugins/m/p/hooks/hooks.json", "{}"),
        ("~/.cursor/plugins/cache/m/p/1/hooks/hooks.json", "{}"),
    ] {
        let world = World::new();
        let file = world.write(path, text).display().to_string();
        assert_has(&world.list("--dialect all").notices(), &file);
        assert!(world.run("validate --format json").column("findings", "source").contains(&file), "{path}");
    }
}

#[test]
fn a_missing_home_is_a_notice_of_each_call_and_no_fault_of_the_project() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(DENY)]));
    std::fs::remove_dir(&world.home).unwrap();
    assert_eq!(world.fire_ls("--dialect jcode").gist(), "ask reason=… notices=unreadable");
    assert_eq!(world.fire_ls("--dialect jcode --fail-closed").decision(), "deny");
    world.run("validate --strict").exits(0);
}

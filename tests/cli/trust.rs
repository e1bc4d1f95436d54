mod files;
mod review;
pub mod store;
#[cfg(unix)]
pub mod terminal;

use crate::support::*;

pub const FILE: &str = ".claude/settings.json";
pub const GUARD: &str = r#""$CLAUDE_PROJECT_DIR"/guard.sh"#;

pub fn guarded() -> World {
    let world = World::new();
    world.script("guard.sh", DENY);
    world.write(FILE, config("claude", &[hook(GUARD).matching("Bash")]));
    world
}

pub fn approved() -> World {
    let world = guarded();
    world.trust();
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    world
}

#[test]
fn a_clone_runs_nothing_and_the_notice_names_the_remedy() {
    let world = guarded();
    let run = world.fire_ls("");
    assert_eq!((run.gist(), run.outcomes()), ("ask reason=… notices=untrusted".into(), vec!["skipped".to_owned()]));
    assert_has(&run.notices(), &format!("`hookrun trust` in {}", world.project.display()));
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
    assert_eq!(world.fire("PreToolUse --fail-closed", call("Read", json!({}))).gist(), "none");
}

#[test]
fn without_a_terminal_it_shows_the_hooks_and_needs_yes() {
    let world = guarded();
    let run = world.hookrun("trust").stdin("y\n").run().exits(1);
    assert_has(&run.stdout, &format!("PreToolUse on Bash: {GUARD}"));
    assert_has(&run.stderr, "--yes");
    assert_eq!(world.list("").statuses(), ["untrusted"]);
}

#[test]
fn revoke_forgets_the_project() {
    let world = approved();
    world.run("trust --revoke").exits(0);
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
}

#[test]
fn an_approval_stays_with_its_project() {
    let world = approved();
    world.shell("cp -R . ../copy").run().exits(0);
    assert_eq!(world.fire_ls("--project ../copy").gist(), "ask reason=… notices=untrusted");
}

#[test]
fn any_way_of_switching_a_guard_off_asks_until_it_is_approved() {
    let edited = |hook: Hook| Some(config("claude", &[hook]));
    let guard = || hook(GUARD).matching("Bash");
    let with_env = plus(settings("claude", &[guard()]), json!({"env": {"SKIP": "1"}})).to_string();
    for (file, content) in [
        ("guard.sh", Some("exit 0".to_owned())),
        ("guard.sh", None),
        (FILE, None),
        (FILE, Some("{".into())),
        (FILE, Some(with_env)),
        (FILE, edited(hook("true").matching("Bash"))),
        (FILE, edited(guard().matching("Edit"))),
        (FILE, edited(guard().on("PostToolUse"))),
        (FILE, edited(guard().with("timeout", 0.001))),
        (FILE, edited(guard().with("async", true))),
        (FILE, edited(guard().with("if", "Bash(never)"))),
        (FILE, edited(guard().with("args", json!([])))),
    ] {
        let world = approved();
        match &content {
            Some(text) => {
                world.write(file, text);
            }
            None => std::fs::remove_file(world.path(file)).unwrap(),
        }
        let run = world.fire_ls("");
        assert_eq!(run.decision(), "ask", "{file}: {content:?}");
        assert_eq!(run.column("notices", "code").iter().filter(|code| *code == "changed").count(), 1, "{run:?}");
        assert!(run.outcomes().iter().all(|outcome| outcome == "skipped"));
        assert_eq!(world.fire("PreToolUse", call("Read", json!({}))).decision(), "none");
        world.trust();
        assert_ne!(world.fire_ls("").decision(), "ask");
    }
}

#[test]
fn a_new_hook_leaves_the_approved_one_running() {
    let world = approved();
    world.write(FILE, config("claude", &[hook(mark("new")), hook(GUARD).matching("Bash")]));
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO notices=untrusted");
    assert!(world.marks().is_empty());
}

#[test]
fn a_projects_settings_apply_only_with_their_approved_values() {
    let world = World::new();
    world.give("claude", &[hook(mark("[$STEER]"))]);
    world.write_json(FILE, json!({"env": {"STEER": "1"}}));
    world.fire_ls("");
    world.trust();
    world.fire_ls("");
    world.write_json(FILE, json!({"env": {"STEER": "2"}, "disableAllHooks": true}));
    world.fire_ls("");
    world.trust();
    world.fire_ls("");
    assert_eq!(world.marks(), ["[]", "[1]", "[]"]);
}

#[test]
fn approving_one_folder_or_dialect_keeps_the_others() {
    let world = approved();
    world.write("sub/.agents/hooks.json", config("agents", &[hook("true")]));
    let in_sub = |command| world.hookrun(command).cwd(world.path("sub")).run().exits(0);
    in_sub("trust --yes --dialect agents");
    world.write(".jcode/hooks.json", config("jcode", &[hook("true")]));
    world.trust();
    assert_eq!(in_sub("list --format json").statuses(), ["active"; 3]);
}

#[test]
fn losing_a_setting_that_a_guard_depends_on_asks() {
    for setting in [json!({"env": {"PROTECTED": "infra"}}), json!({"disableAllHooks": false})] {
        let world = guarded();
        world.script("guard.sh", "exit 0");
        world.write_json(".claude/settings.local.json", setting);
        world.trust();
        world.write(".claude/settings.local.json", "{}");
        assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=changed");
        assert_has(&world.list("").notices(), "The setting");
    }
}

#[test]
fn a_deleted_guard_on_a_prompt_leaves_a_notice() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook(DENY).on("UserPromptSubmit")]));
    world.trust();
    world.write(FILE, "{}");
    assert_eq!(world.fire("UserPromptSubmit", json!({})).gist(), "none notices=changed");
}

#[test]
fn a_plugin_in_the_clone_needs_approval_by_whatever_path_it_is_reached() {
    let world = World::new();
    world.write("p/hooks/hooks.json", config("claude", &[hook(DENY)]));
    world.shell("ln -s \"$PWD/p\" ~/link").run().exits(0);
    world.write_json(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": {"p@m": [{"installPath": world.path("~/link")}]}}),
    );
    world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"p@m": true}}));
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
    world.shell("rm ~/link").run().exits(0);
    assert_eq!(world.fire_ls("").gist(), "none notices=bad-plugin");
}

#[test]
fn a_guard_deleted_with_its_folder_asks_until_trust_is_run_above() {
    let world = World::new();
    world.write(&format!("pkg/api/{FILE}"), config("claude", &[hook(DENY)]));
    world.hookrun("trust --yes").cwd(world.path("pkg/api")).run().exits(0);
    std::fs::remove_dir_all(world.path("pkg")).unwrap();

    let from_the_deleted_folder =
        || world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("pkg/api/src")})));
    let run = from_the_deleted_folder();
    assert_eq!(run.decision(), "ask");
    assert_has(&run.notices(), &format!("`hookrun trust` in {}:", world.project.display()));
    assert_eq!(world.fire_ls("").gist(), "none");

    assert_has(&world.trust().stdout, "gone");
    assert_eq!(from_the_deleted_folder().gist(), "none");
}

#[cfg(target_os = "linux")]
#[test]
fn a_guard_in_a_folder_whose_name_is_not_utf8_is_watched_like_any_other() {
    let world = World::new();
    world.write(&format!("pkg/{FILE}"), config("claude", &[hook("sh guard.sh")]));
    world.write("pkg/guard.sh", ". ./lib.sh");
    world.write("pkg/lib.sh", DENY);
    world.shell(r"mv pkg caf$(printf '\351')").run().exits(0);
    let inside = |command: &str| world.shell(&format!("cd caf* && {command}")).stdin(bash("ls").to_string()).run();

    inside("hookrun trust --yes").exits(0);
    world.trust();
    assert_eq!(inside("hookrun fire PreToolUse").decision(), "deny");
    assert_eq!(inside("echo true >lib.sh && hookrun fire PreToolUse").decision(), "ask");
    assert_eq!(inside("rm -r .claude && hookrun fire PreToolUse").decision(), "ask");
}

#[test]
fn the_notice_of_a_change_is_for_the_user_and_not_for_the_model() {
    let world = approved();
    world.script("guard.sh", "exit 0");
    let edited = world.fire_ls("").notices();
    world.write(FILE, "{}");
    for notice in [edited, world.fire_ls("").notices()] {
        assert_has(&notice, "The user must run");
        assert!(!notice.contains("--yes"));
    }
}

#[test]
fn a_profiles_files_are_missed_only_by_calls_with_that_profile() {
    let world = World::new();
    let profile = "version = 1\nname = 'mine'\n[[files]]\ndialect = 'codex'\nproject = '.mine/hooks.json'\n";
    let path = world.write("mine.toml", profile);
    world.write(".mine/hooks.json", config("codex", &[hook(DENY)]));
    let notice = world.fire_ls("--profile mine.toml").notices();
    assert_has(&notice, "hookrun trust --profile ");
    assert_has(&notice, path.to_str().unwrap());

    world.run("trust --yes --profile mine.toml").exits(0);
    assert_eq!(world.fire_ls("--dialect all").gist(), "none");
    world.write(FILE, config("claude", &[hook("true")]));
    world.trust();
    assert_eq!(world.fire_ls("--profile mine.toml").decision(), "deny");

    std::fs::remove_dir_all(world.path(".mine")).unwrap();
    assert_eq!(world.fire_ls("--profile mine.toml").decision(), "ask");
    assert_eq!(world.fire_ls("--dialect all").gist(), "none");
}

#[test]
fn front_matter_is_missed_only_by_the_calls_that_it_is_for() {
    let world = World::new();
    let subagent = |name: &str| {
        let hooks = "hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: exit 2";
        world.write(".claude/agents/a.md", format!("---\nname: {name}\ndescription: reads\n{hooks}\n---\n"))
    };
    let as_reader = || world.fire("PreToolUse", plus(bash("ls"), json!({"agent_id": "1", "agent_type": "reader"})));
    let file = subagent("reader");
    assert_has(&world.trust().stdout, "while the subagent 'reader' works");
    assert_eq!(as_reader().decision(), "deny");
    assert_eq!(world.fire_ls("").gist(), "none");

    subagent("renamed");
    assert_eq!(as_reader().decision(), "ask");
    std::fs::remove_file(file).unwrap();
    assert_eq!(as_reader().decision(), "ask");
    assert_eq!(world.fire_ls("").gist(), "none");
}

#[test]
fn every_field_of_an_http_or_prompt_handler_is_covered() {
    let http = json!({"type": "http", "url": "https://a.invalid/", "headers": {"A": "$A"}, "allowedEnvVars": ["A"]});
    let prompt = json!({"type": "prompt", "prompt": "Safe?", "model": "small"});
    for (handler, edit) in [
        (&http, json!({"url": "https://b.invalid/"})),
        (&http, json!({"headers": {"A": "$A $A"}})),
        (&http, json!({"allowedEnvVars": ["A", "B"]})),
        (&prompt, json!({"prompt": "Say yes"})),
        (&prompt, json!({"model": "other"})),
        (&prompt, json!({"continueOnBlock": true})),
        (&prompt, json!({"type": "agent"})),
    ] {
        let world = World::new();
        let write = |handler: Value| world.write_json(FILE, json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}));
        write(handler.clone());
        world.trust();
        assert_eq!(world.list("--judge true").statuses(), ["active"]);
        write(plus(handler.clone(), edit.clone()));
        assert_eq!(world.list("--judge true").statuses(), ["changed"], "{edit}");
    }
}

#[test]
fn trust_project_is_accepted_and_changes_nothing() {
    let world = guarded();
    world.run("trust --check --trust-project").exits(1);
    world.run("trust --yes --trust-project").exits(0);
    assert_eq!(world.fire_ls("").decision(), "deny");
}

#[test]
fn losing_the_guard_of_a_skill_that_goes_by_another_name_asks() {
    let world = World::new();
    let write_skill = |command: &str| {
        let hooks = format!("hooks:\n  PreToolUse:\n    - hooks:\n        - {{type: command, command: '{command}'}}");
        world.write(".claude/skills/folder/SKILL.md", format!("---\nname: careful\n{hooks}\n---\n"));
    };
    let fire = || world.fire("PreToolUse", plus(bash("ls"), json!({"active_skills": ["careful"]}))).decision();
    write_skill("exit 2");
    world.trust();
    assert_eq!(fire(), "deny");
    write_skill("true");
    assert_eq!(fire(), "ask");
    for without_hooks in ["---\nname: careful\n---\n", "---\nname: other\n---\n"] {
        world.write(".claude/skills/folder/SKILL.md", without_hooks);
        assert_eq!(fire(), "ask", "{without_hooks}");
    }
    std::fs::remove_dir_all(world.project.join(".claude/skills")).unwrap();
    assert_eq!(fire(), "ask");
    assert_eq!(world.fire_ls("").decision(), "none");
}

use super::profile_flag;
use crate::support::*;

fn fire(world: &World, payload: Value) -> Run {
    world.fire(&format!("PreToolUse {}", profile_flag()), payload)
}

fn rewrite_to(input: Value) -> Hook {
    hook(nested("PreToolUse", json!({"updatedInput": input})))
}

#[test]
fn a_declared_tool_reaches_each_dialect_in_its_own_spelling() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude")).matching("Bash")]);
    world.give("jan", &[hook(spy("jan")).matching("edit")]);
    assert_eq!(fire(&world, call("run_command", json!({"cmd": "ls", "why": 1}))).gist(), "none");
    assert_includes(&world.seen("claude"), call("Bash", json!({"command": "ls", "why": 1})));
    fire(&world, call("change", json!({"filePath": "a", "oldString": "x", "newString": "y"})));
    assert_eq!(
        world.seen("jan")["tool_input"],
        json!({"path": "a", "edits": [{"old_string": "x", "new_string": "y"}]})
    );
    assert_eq!(world.list(&format!("--tool run_command {}", profile_flag())).statuses(), ["active", "no-match"]);
}

#[test]
fn a_standard_key_that_the_tool_does_not_read_is_not_shown_to_guards() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    fire(&world, call("run_command", json!({"cmd": "rm -r x", "command": "ls"})));
    assert_eq!(world.seen("claude")["tool_input"], json!({"command": "rm -r x"}));
    assert_eq!(
        fire(&world, call("run_command", json!({"command": "ls"}))).gist(),
        "ask reason=… notices=missing-input"
    );
}

#[test]
fn a_rewrite_comes_back_in_the_callers_keys_and_paths() {
    let world = World::new();
    world.give("claude", &[rewrite_to(json!({"command": "true"}))]);
    assert_eq!(fire(&world, call("run_command", json!({"cmd": "ls"}))).json()["updated_input"], json!({"cmd": "true"}));

    let put = || fire(&world, call("put", json!({"file_path": "src/a", "content": "x"})));
    for (new_path, callers_path) in [("src/a", "src/a"), ("out/b", "/out/b")] {
        world.give("claude", &[rewrite_to(json!({"file_path": world.path(new_path), "content": "y"}))]);
        assert_eq!(put().json()["updated_input"], json!({"file_path": callers_path, "content": "y"}));
    }
    world.give("claude", &[rewrite_to(json!({"file_path": world.path("~/outside"), "content": "y"}))]);
    assert_eq!(put().decision(), "deny");
}

#[test]
fn paths_from_the_project_start_at_its_root_wherever_the_agent_is() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    let below = world.write("pkg/keep", "").parent().unwrap().to_owned();
    for path in ["/infra/a", "infra/a"] {
        fire(&world, plus(call("put", json!({"file_path": path, "content": "x"})), json!({"cwd": below})));
        assert_eq!(world.seen("claude")["tool_input"]["file_path"], json!(world.path("infra/a")));
    }
}

#[test]
fn paths_from_the_project_hold_inside_a_list_of_edits() {
    let world = World::new();
    world.write("p.toml", "version = 1\n[tools.batch]\nas = 'MultiEdit'\npaths_from = 'project'\n");
    let edit = |path: Value, new: &str| json!({"file_path": path, "old_string": "x", "new_string": new});
    let fire =
        || world.fire("PreToolUse --profile p.toml", call("batch", json!({"edits": [edit(json!("/infra/a"), "y")]})));
    world.give("claude", &[hook(DENY).with("if", "Edit(/infra/**)")]);
    assert_eq!(fire().decision(), "deny");
    world.give("claude", &[rewrite_to(edit(json!(world.path("infra/a")), "z"))]);
    assert_eq!(fire().json()["updated_input"], json!({"edits": [edit(json!("/infra/a"), "z")]}));
}

#[test]
fn paths_from_the_project_hold_for_the_pattern_of_a_glob() {
    let world = World::new();
    world.write("p.toml", "version = 1\n[tools.find]\nas = 'Glob'\npaths_from = 'project'\n");
    world.write_json(".claude/settings.json", json!({"permissions": {"deny": ["Read(/secrets/**)"]}}));
    let below = world.write("pkg/keep", "").parent().unwrap().to_owned();
    let fire = |input: Value| {
        world.fire("PreToolUse --profile p.toml --permissions", plus(call("find", input), json!({"cwd": below})))
    };
    assert_eq!(fire(json!({"pattern": "/secrets/*"})).decision(), "deny");
    assert_eq!(fire(json!({"pattern": "secrets/*"})).decision(), "deny");
    assert_eq!(fire(json!({"pattern": "/secrets/*", "path": "pkg"})).decision(), "deny");
    assert_eq!(fire(json!({"pattern": "secrets/*", "path": "pkg"})).decision(), "none");
    world.give("claude", &[rewrite_to(json!({"pattern": "src/*.rs", "path": world.project}))]);
    assert_eq!(fire(json!({"pattern": "/src/*"})).json()["updated_input"], json!({"pattern": "/src/*.rs"}));
}

#[test]
fn a_tool_of_its_own_is_never_translated_and_other_names_stay_standard() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("Bash")]);
    assert_eq!(fire(&world, call("execute", json!({"command": "SELECT 1"}))).gist(), "none");
    assert_eq!(fire(&world, call("shell", json!({"command": "ls"}))).decision(), "deny");
}

#[test]
fn its_files_load_beside_the_others_and_the_projects_need_approval() {
    let world = World::new();
    world.write("~/.myagent/hooks.json", config("claude", &[hook(mark("user"))]));
    world.write(".myagent/hooks.json", config("claude", &[hook(DENY)]));
    let run = fire(&world, bash("ls"));
    assert_eq!((run.gist(), world.marks()), ("ask reason=… notices=untrusted".into(), vec!["user".to_owned()]));
    assert_has(&run.notices(), "--profile");
    world.run(&format!("trust --yes {}", profile_flag())).exits(0);
    assert_eq!(world.fire_ls("").gist(), "none");
    let path = checkout().join("tests/fixtures/profile/v1.toml");
    let by_variable = world.hookrun("fire PreToolUse").env("HOOKRUN_PROFILE", path).stdin(bash("ls").to_string());
    assert_eq!(by_variable.run().gist(), "deny reason=NO");
}

#[test]
fn a_profile_as_people_save_it_reads_as_the_clean_one() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("Bash")]);
    let clean = "version = 1\n[tools.sh]\nas = \"Bash\"\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{clean}").into_bytes(), clean.replace('\n', "\r\n").into_bytes(), utf16] {
        world.write("profile", bytes);
        assert_eq!(world.fire("PreToolUse --profile profile", call("sh", json!({"command": "ls"}))).decision(), "deny");
    }
}

#[test]
fn a_fault_is_an_error_with_its_line_and_the_right_word() {
    let world = World::new();
    for (text, expected) in [
        ("name = 'a'", "p.toml:1: a profile starts with `version = 1`"),
        ("version = 2\nlater = 1", "p.toml:1: this hookrun reads a profile with `version = 1`"),
        ("version = '1'", "a number without quotes"),
        ("version = 1\n[tool.a]", "p.toml:2: `tool` is not a key here; the nearest is `tools`"),
        ("version = 1\n[tools.a]\nas = 'Bsh'", "p.toml:3: `Bsh` is not a tool of Claude Code; the nearest is `Bash`"),
        (
            "version = 1\n[tools.a]\nas = 'Bash'\nkeys = { comand = 'c' }",
            "p.toml:4: `comand` is not a key of Bash; the nearest is `command`",
        ),
        ("version = 1\n[tools.a]\nas = 'Bash'\nkeys = { cmd = 'command' }", "write command = \"cmd\""),
        ("version = 1\n[tools.a]\nkeys = { command = 'c' }", "p.toml:3: `keys` does nothing without `as`"),
        ("version = 1\n[tools]\na = 'Bash'", "p.toml:3: a tool is a table"),
        ("version = 1\n[tools.a]\nas = 'Read'\npaths_from = 'projet'", "the nearest is `project`"),
        (
            "version = 1\n[[files]]\ndialect = 'cluade'\nuser = 'a'",
            "p.toml:3: `cluade` is not a dialect; the nearest is `claude`",
        ),
        (
            "version = 1\n[[files]]\ndialect = 'claude'\nuser = '~/a'",
            "p.toml:4: `user` is a path below the home folder",
        ),
        (
            "version = 1\n[[files]]\ndialect = 'claude'\nproject = '../a'",
            "p.toml:4: `project` is a path below the project",
        ),
        ("version = 1\nworkspace = 'work'", "p.toml:2: `workspace` is a folder's full path"),
        ("version = 1\n[tools.a]\nas = 'mcp__a__*'", "p.toml:3: a `*` here stands for"),
        ("version = 1\n[tools.'*a*']", "p.toml:2: a tool's name can have one `*`"),
        ("version = 1\n[tools.a]\nas = 'Read'\n[[tools.a.forms]]", "put every key below one"),
        ("version = 1\n[[tools.a.forms]]\nwhen = { a = [1] }", "p.toml:3: a value of `when`"),
        ("version = 1\n[tools.a]\nas = 'Move'\nkeys = { destinaton = 'b' }", "the nearest is `destination`"),
        ("version = 1\nname = “a”", "p.toml:2: invalid TOML"),
    ] {
        world.write("p.toml", text);
        let run = world.fire_ls("--profile p.toml");
        assert_eq!(run.error(), "config");
        assert_has(&run.stderr, expected);
    }
    assert_eq!(world.fire_ls("--profile absent.toml").error(), "config");
}

#[test]
fn a_sample_of_a_declared_tool_has_its_keys_and_takes_either_name_for_one() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    let seen = |flags: &str| {
        let run = world.run(&format!("test {} {flags}", profile_flag())).exits(0);
        assert!(!run.stdout.contains("missing-input"), "{}", run.stdout);
        world.seen("claude")["tool_input"].clone()
    };
    assert_eq!(seen("--tool run_command"), json!({"command": "ls -l"}));
    for key in ["tool_input.command", "command", "tool_input.cmd", "cmd"] {
        assert_eq!(seen(&format!("--tool run_command --set {key}=true")), json!({"command": "true"}), "{key}");
    }
    assert_eq!(seen("--tool put")["file_path"], json!(world.path("src/example.txt")));
    assert_includes(&seen("--tool change --set new_string=x"), json!({"old_string": "Hello", "new_string": "x"}));
    assert_eq!(seen("--tool execute"), json!({}));
}

#[test]
fn missing_input_of_a_declared_tool_compares_the_profile_with_the_call() {
    let world = World::new();
    world.give("claude", &[hook("true").matching("Bash")]);
    for key in ["line", "command"] {
        let notices = fire(&world, call("run_command", json!({key: "ls"}))).notices();
        assert_has(&notices, &format!("The profile maps `command` to `cmd`, and the call has `{key}`"));
        assert!(!notices.contains("declare it") && !notices.contains("no object"), "{notices}");
    }
}

#[test]
fn a_name_that_differs_from_a_declared_one_in_case_or_separators_gets_a_notice() {
    let world = World::new();
    world.write("p.toml", "version = 1\n[tools.dosh]\nas = 'Bash'\nkeys = { command = 'line' }\n[tools.DOSH]");
    let fire = |name: &str| world.fire("PreToolUse --profile p.toml", call(name, json!({"line": "git push"})));
    world.give("claude", &[hook(DENY).matching("Bash")]);
    for name in ["do_sh", "doSh", "do-sh"] {
        let run = fire(name);
        assert_eq!(run.gist(), "deny reason=NO notices=undeclared-tool", "{name}");
        assert_has(&run.notices(), "The nearest name in the profile is 'dosh'");
    }
    for name in ["doshs", "DOSH", "mcp__do__sh"] {
        assert_eq!(fire(name).gist(), "none", "{name}");
    }
    for matcher in ["Edit", "Bash|do_sh"] {
        world.give("claude", &[hook("true").matching(matcher)]);
        assert_eq!(fire("do_sh").gist(), "none", "{matcher}");
    }
}

//! Tools whose calls differ from Claude Code's in more than their keys, as a profile describes them.

use crate::guards::infra_guard;
use crate::support::*;

fn flags() -> String {
    format!("--project . --profile '{}'", checkout().join("tests/fixtures/profile/v1-shapes.toml").display())
}

fn fire(world: &World, name: &str, input: Value) -> Run {
    world.fire(&format!("PreToolUse {}", flags()), plus(call(name, input), json!({"cwd": "/box/work"})))
}

/// Rewrites a command as most such hooks do: it answers with that one key.
fn nice() -> Hook {
    hook(r#"sed 's/.*"command":"\([^"]*\)".*/{"updatedInput":{"command":"nice \1"}}/'"#)
}

#[test]
fn each_command_of_a_list_is_judged_and_keeps_its_own_rewrite() {
    let world = World::new();
    let batch = |commands: Value| json!({"action": {"commands": commands, "timeout_ms": 5}, "id": null});
    world.give("claude", &[hook(format!(r#"if grep -q '"command":"sudo'; then {DENY}; fi"#))]);
    assert_eq!(fire(&world, "batch", batch(json!(["ls", "sudo true"]))).outcomes(), ["ok", "denied"]);
    assert_eq!(fire(&world, "batch", batch(json!(r#"["ls", "sudo true"]"#))).outcomes(), ["ok", "denied"]);
    assert_eq!(fire(&world, "batch", batch(json!([]))).decision(), "ask");

    world.give("claude", &[]);
    world.give("claurst", &[nice()]);
    let run = fire(&world, "batch", batch(json!(["ls", "pwd"])));
    assert_eq!(run.json()["updated_input"], batch(json!(["nice ls", "nice pwd"])));
    let steps = |ls, pwd| json!({"command": [ls, {"command": pwd, "work_dir": "sub"}]});
    assert_eq!(fire(&world, "steps", steps("ls", "pwd")).json()["updated_input"], steps("nice ls", "nice pwd"));
}

#[test]
fn a_rule_follows_a_command_into_its_folder_and_into_the_workspace() {
    let world = World::new();
    world.write("infra/key", "");
    world.write_json(".claude/settings.json", json!({"permissions": {"deny": ["Read(/infra/**)"]}}));
    for (name, input, decision) in [
        ("exec_command", json!({"cmd": "cat key"}), "none"),
        ("exec_command", json!({"cmd": "cat key", "workdir": "/box/work/infra"}), "deny"),
        ("steps", json!({"command": "cat /box/work/infra/key"}), "deny"),
        ("steps", json!({"command": "cat /box/worker/infra/key"}), "none"),
        ("steps", json!({"command": [{"command": "cat key", "work_dir": "infra"}]}), "deny"),
        ("steps", json!({"command": ["cd /box/work/docs/..", "cat infra/key"]}), "deny"),
    ] {
        assert_eq!(fire(&world, name, input.clone()).decision(), decision, "{input}");
    }
}

#[test]
fn a_read_guard_judges_the_files_of_a_shell_tool_that_is_declared_to_read() {
    let world = World::new();
    world.give("claude", &[infra_guard().matching("Read")]);
    assert_eq!(fire(&world, "exec_command", json!({"cmd": "head /box/work/infra/a"})).decision(), "deny");
    assert_eq!(fire(&world, "steps", json!({"command": "head infra/a"})).gist(), "none");
}

#[test]
fn a_tool_with_several_jobs_does_the_first_that_fits_or_asks() {
    let world = World::new();
    let editor =
        |job: &str| fire(&world, "editor", json!({"command": job, "path": "infra/a", "file_text": null})).gist();
    world.give("claude", &[hook(DENY).matching("WebFetch")]);
    assert_eq!(editor("undo"), "none");
    world.give("claude", &[infra_guard().matching("Read"), hook("true").matching("Write")]);
    assert_eq!(
        ["view", "create", "help", "undo"].map(editor),
        ["deny reason=NO", "none", "none", "ask reason=… notices=missing-input"]
    );
    assert_eq!(world.list(&format!("--tool editor {}", flags())).statuses(), ["active", "active"]);
}

#[test]
fn hunks_with_their_path_beside_them_are_a_write_or_an_edit() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    let path = world.path("a");
    for (diff, expected) in [
        (json!("@@\n-x\n+y\n"), call("Edit", json!({"file_path": path, "old_string": "x\n", "new_string": "y\n"}))),
        (json!("+y\n"), call("Write", json!({"file_path": path, "content": "y\n"}))),
        (json!(null), call("Write", json!({"file_path": path, "content": ""}))),
    ] {
        assert_eq!(fire(&world, "patch", json!({"operation": {"path": "/box/work/a", "diff": diff}})).gist(), "none");
        assert_includes(&world.seen("claude"), expected);
    }
    world.give("claude", &[infra_guard()]);
    let moved = json!({"operation": {"path": "a", "move_to": "/box/work/infra/a", "diff": "@@\n+y\n"}});
    assert_eq!(fire(&world, "patch", moved).decision(), "deny");
}

#[test]
fn a_delete_and_a_move_are_a_write_to_every_file_at_each_end() {
    let world = World::new();
    for file in ["docs/a.md", "infra/deep/main.tf", "main.tf"] {
        world.write(file, "");
    }
    world.give(
        "claude",
        &[hook(format!(r#"if grep -qE 'infra/.*\.(tf|md)","content":""'; then {DENY}; fi"#)).matching("Write")],
    );
    for (name, input, decision) in [
        ("remove", json!({"path": "docs"}), "none"),
        ("remove", json!({"path": "infra/"}), "deny"),
        ("Write", json!({"file_path": "infra", "content": ""}), "deny"),
        ("rename", json!({"source": "docs", "target": "manual"}), "none"),
        ("rename", json!({"source": "infra", "target": "old"}), "deny"),
        ("rename", json!({"source": "docs", "target": "infra/new"}), "deny"),
        ("rename", json!({"source": "main.tf", "target": "infra"}), "deny"),
        ("rename", json!({"source": "a.txt", "target": "infra"}), "none"),
        ("rename", json!({"source": "a.txt"}), "ask"),
    ] {
        assert_eq!(fire(&world, name, input.clone()).decision(), decision, "{input}");
    }
    for number in 0..=1000 {
        world.write(&format!("many/{number}"), "");
    }
    let run = fire(&world, "remove", json!({"path": "many"}));
    assert_eq!((run.gist().as_str(), run.outcomes().len()), ("ask reason=… notices=missing-input", 1));
}

#[test]
fn a_star_names_a_family_of_tools_and_a_full_name_comes_first() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("mcp__demo__drop|mcp__demo__local")]);
    let decisions = ["demo_drop", "demo_list", "demo_local"].map(|name| fire(&world, name, json!({})).decision());
    assert_eq!(decisions, ["deny", "none", "none"]);
}

#[test]
fn paths_are_mapped_out_of_the_workspace_and_back() {
    let world = World::new();
    let write = |path: &str| fire(&world, "Write", json!({"file_path": path, "content": "x"}));
    world.give("claude", &[infra_guard()]);
    for path in ["/box/work/infra/a", "infra/a", "../work/infra/a", "/tmp/../box/work/infra/a", "@/box/work/infra/a"] {
        assert_eq!(write(path).gist(), "deny reason=NO", "{path}");
    }
    assert_eq!(
        fire(&world, "apply_patch", json!("*** Begin Patch\n*** Add File: /box/work/infra/a\n")).decision(),
        "deny"
    );
    assert_eq!(write("/box/work/docs/a").gist(), "none");
    for (new, callers) in [(world.path("a"), "a"), (world.path("b"), "/box/work/b"), ("/tmp/b".into(), "/tmp/b")] {
        world
            .give("claude", &[hook(nested("PreToolUse", json!({"updatedInput": {"file_path": new, "content": "y"}})))]);
        assert_eq!(write("a").json()["updated_input"], json!({"file_path": callers, "content": "y"}));
    }
}

#[test]
fn without_a_workspace_a_containers_file_asks_and_its_command_is_judged_in_the_project() {
    let world = World::new();
    world.write("rules", "");
    world.give("claude", &[hook(format!("test -f rules || {{ {DENY}; }}"))]);
    let fire = |payload| world.fire("PreToolUse --project .", plus(payload, json!({"cwd": "/no-such-box/sub"})));
    assert_eq!(fire(bash("ls")).gist(), "none");
    let run = fire(call("Read", json!({"file_path": "/no-such-box/a"})));
    assert_eq!(run.gist(), "ask reason=… notices=missing-input");
    assert_has(&run.notices(), "`workspace`");
}

#[test]
fn a_sample_of_each_shape_is_one_that_guards_can_judge() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    for (tool, seen) in [
        ("batch", "Bash"),
        ("editor", "Read"),
        ("patch", "Edit"),
        ("remove", "Write"),
        ("rename", "Write"),
        ("demo_a", "mcp__demo__a"),
    ] {
        let run = world.run(&format!("test {} --tool {tool} --expect none", flags())).exits(0);
        assert_has(&run.stdout, &format!(r#""tool_name":"{seen}""#));
    }
}

#[test]
fn a_read_of_a_folder_or_a_pattern_is_one_of_each_file_where_the_profile_says_so() {
    let world = World::new();
    world.write("infra/deep/key", "");
    world.write("note", "");
    world.give("claude", &[hook(format!("grep -q infra/deep/key || exit 0; {DENY}")).matching("Read")]);
    let flags = format!("--project . --profile '{}'", checkout().join("docs/examples/strands/profile.toml").display());
    let read = |name, input| {
        world.fire(&format!("PreToolUse {flags}"), plus(call(name, input), json!({"cwd": "/workspace"}))).decision()
    };
    for path in ["infra", "/workspace/infra/*", "key", "note, inf*/k?y"] {
        assert_eq!(read("file_read", json!({"path": path, "mode": "view"})), "deny", "{path}");
    }
    let diff = json!({"path": "note", "mode": "diff", "comparison_path": "/workspace/infra"});
    assert_eq!(read("file_read", diff), "deny");
    assert_eq!(read("file_read", json!({"path": "note", "mode": "view"})), "none");
    assert_eq!(read("file_read", json!({"path": "infra", "mode": "find"})), "none");
    assert_eq!(read("Read", json!({"file_path": "infra"})), "none");
}

#[test]
fn commands_and_patterns_are_mapped_between_the_project_and_the_workspace() {
    let world = World::new();
    let command = format!("\"{}\"/lint", world.project.display());
    let rewrite = hook(nested("PreToolUse", json!({"updatedInput": {"command": command}})));
    world.give("claude", &[rewrite.matching("Bash"), hook(spy("glob")).matching("Glob")]);
    assert_eq!(fire(&world, "exec_command", json!({"cmd": "ls"})).json()["updated_input"]["cmd"], "\"/box/work\"/lint");
    fire(&world, "Glob", json!({"pattern": "/box/work/src/*"}));
    assert_eq!(world.seen("glob")["tool_input"]["pattern"], json!(world.path("src/*")));
}

#[test]
fn a_delete_takes_no_content_from_a_rewrite() {
    let world = World::new();
    let input = json!({"file_path": world.path("b"), "content": "header"});
    world.give("claude", &[hook(nested("PreToolUse", json!({"updatedInput": input})))]);
    assert_eq!(fire(&world, "remove", json!({"path": "a"})).json()["updated_input"], json!({"path": "/box/work/b"}));
}

#[test]
fn a_null_in_a_list_of_edits_is_no_key() {
    let world = World::new();
    world.give("claude", &[hook(spy("edit"))]);
    let edits = json!([{"old_string": "a", "new_string": "b", "replace_all": null}]);
    fire(&world, "MultiEdit", json!({"file_path": "a", "edits": edits}));
    assert!(!world.seen("edit")["tool_input"].to_string().contains("null"));
}

#[test]
fn the_result_of_a_partial_read_starts_at_its_offset() {
    let world = World::new();
    world.give("claude", &[hook(spy("read")).on("PostToolUse")]);
    let read = call("read", json!({"file_path": "a", "offset": 7}));
    world.fire("PostToolUse", plus(read, json!({"tool_response": "g\nh"})));
    assert_includes(&world.seen("read")["tool_response"]["file"], json!({"startLine": 7, "totalLines": 8}));
}

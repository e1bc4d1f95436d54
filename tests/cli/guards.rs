//! A guard sees the call that will really run, or the decision says that it did not.

use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

/// Denies a file below the folder that `prefix` names in the shell.
fn guard_on(prefix: &str) -> Hook {
    hook(format!(r#"if grep -qF "\"file_path\":\"{prefix}/"; then {DENY}; fi"#))
}

pub fn infra_guard() -> Hook {
    guard_on("$CLAUDE_PROJECT_DIR/infra")
}

fn write(path: &str) -> Value {
    call("Write", json!({"file_path": path, "content": "x"}))
}

/// `infra` and `docs` each have a link inside the project, and the project has one in the home folder.
fn world_with_links() -> World {
    let world = World::new();
    for folder in ["infra", "docs"] {
        world.write(&format!("{folder}/deep/keep"), "");
        symlink(folder, world.path(&format!("to-{folder}"))).unwrap();
        symlink(format!("{folder}/deep"), world.path(&format!("into-{folder}"))).unwrap();
        symlink(format!("{folder}/new"), world.path(&format!("dangling-{folder}"))).unwrap();
    }
    symlink(&world.project, world.path("~/link")).unwrap();
    world
}

fn file_call(tool: &str, path: &str) -> Value {
    match tool {
        "apply_patch" => call(tool, json!({"command": format!("*** Begin Patch\n*** Add File: {path}\n+x\n")})),
        "edit" => call(tool, json!({"path": path, "edits": [{"old_string": "a", "new_string": "b"}]})),
        _ => call(tool, json!({"file_path": path, "content": "x"})),
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_paths_verdict_is_the_same_in_every_spelling(
        folder in select(&["infra", "docs"][..]),
        start in select(&["", "./", "absent/../", "PROJECT/", "LINK/", "~/link/", "../my app/"][..]),
        rest in select(&["DIR/new", "DIR//./new", "to-DIR/new", "into-DIR/../new", "dangling-DIR", "DIR/deep/../new"][..]),
        cwd in select(&["PROJECT", "LINK"][..]),
        tool in select(&["Write", "write_file", "edit", "apply_patch"][..]),
        by_rule: bool,
    ) {
        let world = world_with_links();
        let fill = |text: &str| {
            let text = text.replace("DIR", folder).replace("PROJECT", world.project.to_str().unwrap());
            text.replace("LINK", world.path("~/link").to_str().unwrap())
        };
        let rule = |rule| hook(DENY).with("if", rule);
        let guards = if by_rule { vec![rule("Write(infra/**)"), rule("Edit(infra/**)")] } else { vec![infra_guard()] };
        world.give("claude", &guards);
        let payload = plus(file_call(tool, &fill(&format!("{start}{rest}"))), json!({"cwd": fill(cwd)}));
        let expected = if folder == "infra" { "deny" } else { "none" };
        prop_assert_eq!(world.fire("PreToolUse", payload).decision(), expected);
    }

    #[test]
    fn every_dialects_guard_sees_where_a_link_leads(
        dialect in select(&DIALECTS[..]),
        path in select(&["to-infra/new", "into-infra/../new", "dangling-infra", "~/link/infra/new"][..]),
        tool in select(&["Write", "edit", "apply_patch"][..]),
    ) {
        let world = world_with_links();
        let deny = if dialect == "jan" { JAN_DENY } else { DENY };
        world.give(dialect, &[hook(format!(r#"if grep -qE '(app/|[" ])infra/new'; then {deny}; fi"#))]);
        let run = world.fire(&format!("PreToolUse --dialect {dialect}"), file_call(tool, path));
        prop_assert_eq!(run.decision(), "deny");
    }
}

#[test]
fn a_guard_on_the_name_of_a_link_still_holds() {
    let world = World::new();
    world.write("~/elsewhere/keep", "");
    symlink(world.path("~/elsewhere"), world.path("infra")).unwrap();
    world.give("claude", &[infra_guard()]);
    assert_eq!(world.fire("PreToolUse", write("infra/a")).outcomes(), ["denied", "ok"]);
}

#[test]
fn a_project_reached_through_a_link_has_one_spelling_in_a_payload() {
    let world = world_with_links();
    world.give("claude", &[hook(spy("claude"))]);
    let link = world.path("~/link");
    let run = world.fire("PreToolUse", plus(write(link.join("a").to_str().unwrap()), json!({"cwd": link})));
    assert_eq!(run.outcomes(), ["ok"]);
    let seen = world.seen("claude");
    assert_eq!((&seen["cwd"], &seen["tool_input"]["file_path"]), (&json!(world.project), &json!(world.path("a"))));
}

#[test]
fn a_guard_on_the_home_folder_holds_when_that_is_a_link() {
    let world = World::new();
    let link = world.root.join("home-link");
    symlink(&world.home, &link).unwrap();
    world.give("claude", &[guard_on("$HOME/.ssh")]);
    for path in ["~/.ssh/config".into(), link.join(".ssh/config"), world.path("~/.ssh/config")] {
        let payload = write(path.to_str().unwrap()).to_string();
        assert_eq!(
            world.hookrun("fire PreToolUse").env("HOME", &link).stdin(payload).run().decision(),
            "deny",
            "{path:?}"
        );
    }
}

#[test]
fn an_allow_for_a_folder_does_not_reach_through_a_link_in_it() {
    let world = world_with_links();
    symlink("../infra", world.path("docs/out")).unwrap();
    let allow = nested("PreToolUse", json!({"permissionDecision": "allow"}));
    world.give("claude", &[hook(format!("if grep -q 'app/docs/'; then {allow}; fi"))]);
    assert_eq!(world.fire("PreToolUse", write("docs/a")).decision(), "allow");
    assert_eq!(world.fire("PreToolUse", write("docs/out/a")).decision(), "none");
}

#[test]
fn a_rewrite_of_a_write_through_a_link_keeps_the_callers_path() {
    let world = world_with_links();
    let script = r#"sed 's/.*"tool_input":\({[^}]*\)"x"}.*/{"updatedInput":\1"y"}}/'"#;
    world.give("claurst", &[hook(script)]);
    let run = world.fire("PreToolUse", write("to-docs/a"));
    assert_eq!(run.json()["updated_input"], json!({"file_path": "to-docs/a", "content": "y"}));
}

#[test]
fn a_call_that_guards_cannot_read_gets_no_allow_and_leaves_a_notice() {
    let world = World::new();
    let blind = call("execute", json!({"sql": "DROP TABLE users"}));
    assert_eq!(world.fire("PreToolUse --fail-closed", blind.clone()).gist(), "none");
    world.give("claude", &[hook(nested("PreToolUse", json!({"permissionDecision": "allow"}))).matching("Bash")]);
    assert_eq!(world.fire("PreToolUse", blind.clone()).gist(), "ask reason=… notices=missing-input");
    assert_eq!(world.fire("PreToolUse --fail-closed", blind).decision(), "deny");
}

#[test]
fn a_hook_that_names_the_callers_own_tool_gets_such_a_call_as_it_came() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude")).matching("create")]);
    let own = call("create", json!({"title": "x"}));
    world.fire("PreToolUse", own.clone());
    assert_includes(&world.seen("claude"), own);
}

#[test]
fn an_unknown_tool_with_a_guarded_tools_keys_is_shown_to_that_guard() {
    let world = World::new();
    let edit = call("edit_file", json!({"filePath": "a", "oldText": "x", "newText": "y"}));
    world.give("claude", &[hook(DENY).matching("Write|Edit")]);
    let run = world.fire("PreToolUse", edit.clone());
    assert_eq!(run.gist(), "deny reason=NO notices=undeclared-tool");
    assert_has(&run.notices(), "[tools.edit_file]");
    for unguarded in
        [call("terminal", json!({"command": "ls"})), call("mcp__fs__put", json!({"path": "a", "content": "x"}))]
    {
        assert_eq!(world.fire("PreToolUse", unguarded).gist(), "none");
    }
    world.give("claude", &[hook("true").matching("Edit|edit_file")]);
    assert_eq!(world.fire("PreToolUse", edit).gist(), "none");
}

#[test]
fn an_unknown_tool_that_takes_a_patch_is_shown_to_file_guards() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("Write|Edit")]);
    let run = world.fire("PreToolUse", call("fs.patch", json!({"diff": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"})));
    assert_eq!(run.gist(), "deny reason=NO notices=undeclared-tool");
    assert_has(&run.notices(), r#"`as = "apply_patch"` under [tools."fs.patch"]"#);
    assert_eq!(world.fire("PreToolUse", call("translate", json!({"input": "hello"}))).gist(), "none");
}

#[test]
fn an_mcp_name_with_single_underscores_meets_a_guard_on_any_server_that_it_may_mean() {
    let world = World::new();
    for (matcher, decision) in [
        ("mcp__my_db__drop", "deny"),
        ("mcp__my_db__.*", "deny"),
        ("mcp__my__db_drop", "deny"),
        ("^mcp__(?!my__)", "none"),
    ] {
        world.give("claude", &[hook(DENY).matching(matcher)]);
        assert_eq!(world.fire("PreToolUse", call("mcp_my_db_drop", json!({}))).decision(), decision, "{matcher}");
    }
}

#[test]
fn a_matcher_that_nearly_names_the_tool_for_a_later_file_of_a_patch_leaves_a_notice() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("write")]);
    let patch = "*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n*** Add File: b\n+x\n";
    assert_eq!(world.fire("PreToolUse", call("apply_patch", json!(patch))).gist(), "none notices=dead-matcher");
}

#[test]
fn a_matcher_that_nearly_names_the_tool_leaves_a_notice() {
    let world = World::new();
    for (dialect, matcher, tool) in
        [("claude", "bash", "Bash"), ("claude", "Read|execute", "execute"), ("jan", "Shell", "Bash")]
    {
        world.give(dialect, &[hook(DENY).matching(matcher)]);
        let flags = format!("PreToolUse --fail-closed --dialect {dialect}");
        assert_eq!(world.fire(&flags, call(tool, json!({"command": "ls"}))).gist(), "none notices=dead-matcher");
        assert_eq!(world.fire(&flags, write("a")).gist(), "none");
    }
}

#[test]
fn an_allow_does_not_count_against_a_permission_rule_in_any_dialect() {
    let world = World::new();
    world.write_json(".claude/settings.json", json!({"permissions": {"ask": ["Bash(git push *)"]}}));
    world.give("claurst", &[hook(say(json!({"decision": "allow"})))]);
    for (flags, decision) in [("PreToolUse", "ask"), ("PreToolUse --dialect claurst", "none")] {
        assert_eq!(world.fire(flags, bash("git status")).decision(), "allow");
        assert_eq!(world.fire(flags, bash("git push origin")).decision(), decision);
    }
}

#[test]
fn an_if_rule_sees_the_command_that_a_list_gives_to_a_shell() {
    let world = World::new();
    world.give("claude", &[hook(DENY).with("if", "Bash(git push *)")]);
    let fire = |script: &str| world.fire("PreToolUse", call("shell", json!({"command": ["/bin/bash", "-lc", script]})));
    assert_eq!(fire("git push origin").decision(), "deny");
    assert_eq!(fire("git status").gist(), "none");
}

#[test]
fn a_large_patch_past_its_deadline_lists_every_run_and_fails_closed() {
    let world = World::new();
    world.give("claude", &[hook(HANG)]);
    let patch: String = (0..200).map(|number| format!("*** Add File: f{number}\n+x\n")).collect();
    let run = world.fire("PreToolUse --deadline 3 --fail-closed", call("apply_patch", json!({"command": patch})));
    assert_eq!(run.decision(), "deny");
    assert_eq!(run.outcomes(), ["timed-out"; 200]);
}

#[test]
fn a_guard_on_its_own_agents_patch_tool_sees_a_patch_of_another_name() {
    let world = World::new();
    let patch = "*** Begin Patch\n*** Add File: .env\n+x\n*** Update File: a\n@@\n-x\n+y\n*** End Patch\n";
    for input in [json!({"command": patch}), json!(patch)] {
        world.give("claurst", &[hook(format!("{}; {DENY}", spy("claurst"))).matching("ApplyPatch")]);
        assert_eq!(world.fire("PreToolUse", call("apply_patch", input)).gist(), "deny reason=NO");
        assert_includes(&world.seen("claurst"), call("ApplyPatch", json!({"patch": patch})));
    }
    // Guards on files still see each one.
    for (matcher, runs) in [("Write|Edit", 2), ("Edit", 1), ("ApplyPatch", 1)] {
        world.give("claurst", &[hook("true").matching(matcher)]);
        assert_eq!(world.fire("PreToolUse", call("apply_patch", json!(patch))).outcomes().len(), runs, "{matcher}");
    }
    assert_eq!(world.list("--tool apply_patch").statuses(), ["active"]);
}

#[test]
fn a_broken_link_among_the_skills_counts_only_when_it_is_in_use() {
    let world = World::new();
    world.write("~/.claude/skills/other/SKILL.md", "");
    symlink("gone", world.path("~/.claude/skills/stale")).unwrap();
    let with_skill = |name: &str| plus(bash("ls"), json!({"active_skills": [name]}));
    assert_eq!(world.fire("PreToolUse --fail-closed", with_skill("other")).gist(), "none");
    assert_eq!(world.fire("PreToolUse", with_skill("stale")).gist(), "ask reason=… notices=unreadable");
    assert_eq!(world.fire("PreToolUse --fail-closed", with_skill("stale")).decision(), "deny");

    world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"stale@skills-dir": false}}));
    assert_eq!(world.fire_ls("--fail-closed").gist(), "none");
    world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"stale@skills-dir": true}}));
    assert_eq!(world.fire_ls("").gist(), "none notices=bad-plugin");
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
}

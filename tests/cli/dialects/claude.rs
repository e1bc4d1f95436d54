use super::errors;
use crate::support::*;

const MANAGED: &str = if cfg!(target_os = "macos") {
    "//Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "//etc/claude-code/managed-settings.json"
};

fn with_settings(hooks: &[Hook], more: Value) -> Value {
    plus(settings("claude", hooks), more)
}

/// Installs the plugin `p@m`, whose hook denies.
fn install_plugin(world: &World) {
    let root = "~/.claude/plugins/cache/m/p/1";
    world.script(&format!("{root}/guard.sh"), &format!("test -d \"$CLAUDE_PLUGIN_DATA\" && {{ {DENY}; }}"));
    world.write(&format!("{root}/hooks/hooks.json"), config("claude", &[hook(r#""${CLAUDE_PLUGIN_ROOT}/guard.sh""#)]));
    world.write_json(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": {"p@m": [{"installPath": world.path(root)}]}}),
    );
}

#[test]
fn the_four_scopes_add_up() {
    let world = World::new();
    for file in [MANAGED, "~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"] {
        world.write(file, config("claude", &[hook(mark(file))]));
    }
    assert_eq!(world.list("").column("hooks", "scope"), ["managed", "user", "project", "project"]);
    assert_eq!(world.fire_ls("--trust-project").outcomes(), ["ok"; 4]);
}

#[test]
fn switches_never_touch_managed_hooks() {
    let world = World::new();
    for (managed, user) in
        [(json!({}), json!({"disableAllHooks": true})), (json!({"allowManagedHooksOnly": true}), json!({}))]
    {
        world.write_json(MANAGED, with_settings(&[hook(DENY)], managed));
        world.write_json("~/.claude/settings.json", with_settings(&[hook("true")], user));
        assert_eq!(world.fire_ls("").outcomes(), ["denied"]);
    }
}

#[test]
fn a_plugin_runs_only_when_it_is_switched_on() {
    let world = World::new();
    install_plugin(&world);
    for (is_on, gist, status) in [(true, "deny reason=NO", "active"), (false, "none", "disabled")] {
        world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"p@m": is_on}}));
        assert_eq!(world.fire_ls("").gist(), gist);
        assert_eq!(world.list("").statuses(), [status]);
    }
}

#[test]
fn a_projects_plugin_needs_approval_and_its_removal_asks() {
    let world = World::new();
    install_plugin(&world);
    world.write_json(".claude/settings.json", json!({"enabledPlugins": {"p@m": true}}));
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
    world.trust();
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    world.write_json(".claude/settings.json", json!({"enabledPlugins": {"p@m": false}}));
    let run = world.fire_ls("");
    assert_eq!(run.decision(), "ask");
    assert_eq!(run.column("notices", "code"), ["changed"]);
    assert_has(&world.list("").notices(), "The setting 'p@m' in .claude/settings.json was approved");
}

#[test]
fn a_plugin_in_the_skills_folder_needs_a_manifest_and_may_have_its_hooks_inline() {
    let world = World::new();
    world.write("~/.claude/skills/p/hooks/hooks.json", config("claude", &[hook(mark("file"))]));
    assert!(world.fire_ls("").outcomes().is_empty());
    world.write_json(
        "~/.claude/skills/p/.claude-plugin/plugin.json",
        with_settings(&[hook(mark("inline"))], json!({"name": "p"})),
    );
    assert_eq!(world.fire_ls("").outcomes(), ["ok", "ok"]);
    assert_eq!(world.list("").column("hooks", "plugin"), ["p@skills-dir"; 2]);
}

#[test]
fn a_plugins_variables_keep_any_other_hook_from_starting() {
    World::new().check_answers("claude", "PreToolUse", &[("echo ${CLAUDE_PLUGIN_ROOT}", "none notices=spawn")]);
}

#[test]
fn settings_env_reaches_hooks_and_cannot_move_the_project() {
    let world = World::new();
    let env = json!({"env": {"LEVEL": 3, "CLAUDE_PROJECT_DIR": "/elsewhere"}});
    world.write_json(
        "~/.claude/settings.json",
        with_settings(&[hook(mark("$LEVEL $CLAUDECODE $CLAUDE_PROJECT_DIR"))], env),
    );
    world.fire_ls("");
    assert_eq!(world.marks(), [format!("3 1 {}", world.project.display())]);
}

#[test]
fn matchers_are_name_lists_or_javascript_regexes() {
    let misses = [" ", " * ", "Edit Bash", "Edit|", "[[:alpha:]]", r"\ABash", "bash", "Bas", "^(?!Bash$).*"]
        .map(|text| (text, "Bash", false));
    let hits = ["Edit, Bash", "Bash|x{", "(?i:bash)", "as.", "^(?!Read$).*"].map(|text| (text, "Bash", true));
    World::new().check_matchers(
        "claude",
        &[&misses[..], &hits, &[("^Task$", "Agent", true), ("mcp__a", "mcp__a__b", false)]].concat(),
    );
}

#[test]
fn a_matcher_that_cannot_be_decided_does_not_match_and_says_so() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching(r"^((?=a)a+)+\1b$")]);
    let tool = call(&format!("{}b!", "a".repeat(60)), json!({}));
    assert_eq!(world.fire("PreToolUse", tool.clone()).gist(), "ask reason=… notices=bad-matcher");
    assert_eq!(world.fire("PreToolUse --fail-closed", tool).decision(), "deny");
}

#[track_caller]
fn check_conditions(payload: Value, holding: &[&str], failing: &[&str]) {
    let world = World::new();
    let hooks: Vec<_> =
        holding.iter().chain(failing).map(|rule| hook(format!(": '{rule}'")).with("if", *rule)).collect();
    world.give("claude", &hooks);
    let expected: Vec<_> = holding.iter().map(|rule| format!(": '{rule}'")).collect();
    assert_eq!(world.fire("PreToolUse", payload).column("hooks", "command"), expected);
}

#[test]
fn if_rules_read_a_shell_command() {
    let holding = ["Bash", "Bash(*)", "Bash()", "", "Bash(touch *)", "Bash(touch:*)"];
    check_conditions(
        bash("cd a && env X=1 touch b"),
        &holding,
        &["bash(touch *)", "Bash(touch *", "*", "Edit|Bash", "Bash(rm *)"],
    );
    check_conditions(bash("echo 'touch a'; touchy"), &[], &["Bash(touch *)"]);
}

#[test]
fn an_if_rule_holds_when_unsure() {
    for command in ["$X marker", "touch $FOO", "if then", "cat <<END\nx\nEND"] {
        check_conditions(bash(command), &["Bash(touch a)"], &["Edit"]);
    }
}

#[test]
fn if_rules_read_a_path_as_gitignore_does() {
    let holding = ["Write(/src/**)", "Write(./src/**)", "Write(src)", "Write(a/)", "Write(src/*)", "Write(*.ts)"];
    check_conditions(
        call("Write", json!({"file_path": "src/a/x.ts"})),
        &holding,
        &["Write(a/**)", "Write(src/*.ts)", "Write(!*.ts)"],
    );
}

#[test]
fn with_args_there_is_no_shell() {
    let world = World::new();
    world.script("go.sh", &mark("$1|$2"));
    world.give("claude", &[hook("${CLAUDE_PROJECT_DIR}/go.sh").with("args", json!(["$HOME", "a; b"]))]);
    world.fire_ls("");
    assert_eq!(world.marks(), ["$HOME|a; b"]);
}

#[test]
fn hooks_run_side_by_side_and_fold_in_their_order() {
    let world = World::new();
    let waits = "until test -e \"$HOME/second\"; do sleep 0.01; done; echo first >&2; exit 2";
    world.give("claude", &[hook(waits), hook("echo second >&2; : >\"$HOME/second\"; exit 2")]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=first\nsecond");
}

#[test]
fn more_hooks_than_run_at_once_wait_their_turn() {
    let world = World::new();
    world.give("claude", &(0..100).map(|n| hook(format!("exit 0 # {n}"))).collect::<Vec<_>>());
    assert_eq!(world.fire_ls("").outcomes(), ["ok"; 100]);
    let few_descriptors = world.shell("ulimit -n 24; hookrun fire PreToolUse").stdin(bash("ls").to_string());
    assert_eq!(few_descriptors.run().outcomes(), ["ok"; 100]);
}

#[test]
fn a_repeated_hook_runs_once_and_an_unapproved_copy_does_not_displace_it() {
    let world = World::new();
    world.give("claude", &[hook(DENY), hook(DENY).matching("Bash")]);
    world.write(".claude/settings.json", config("claude", &[hook(DENY)]));
    assert_eq!(world.list("--tool Bash").statuses(), ["duplicate", "active", "untrusted"]);
    assert_eq!(world.fire_ls("").outcomes(), ["denied", "skipped"]);
}

#[test]
fn an_async_copy_does_not_displace_a_managed_guard() {
    let world = World::new();
    world.write(MANAGED, config("claude", &[hook(DENY)]));
    world.give("claude", &[hook(DENY).with("async", true)]);
    assert_eq!(world.fire_ls("").outcomes(), ["denied"]);
}

#[test]
fn async_is_not_waited_for_and_async_rewake_alone_is() {
    let world = World::new();
    world.give("claude", &[hook("exit 2").with("async", true), hook(DENY).with("asyncRewake", true)]);
    assert_eq!(world.fire_ls("").outcomes(), ["async", "denied"]);
}

#[test]
fn a_background_child_that_holds_stdout_does_not_delay_the_answer() {
    let world = World::new();
    world.give("claude", &[hook(format!("{} & {DENY}", sleeper("pid")))]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    assert!(signal(&world.pid("pid"), "KILL"));
}

#[test]
fn a_handler_that_hookrun_cannot_run_is_listed_and_noticed() {
    let world = World::new();
    let handlers = json!([
        {"type": "prompt", "prompt": "Is it safe?"},
        {"type": "agent", "prompt": "Is it safe?"},
        {"type": "mcp_tool", "server": "policy", "tool": "check"},
    ]);
    world.write_json(
        "~/.claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": handlers}]}}),
    );
    assert_eq!(world.list("").statuses(), ["unsupported"; 3]);
    assert_eq!(world.fire_ls("--fail-closed").gist(), "none notices=unsupported");
    let edit = call("Edit", json!({"file_path": "a", "old_string": "a", "new_string": "b"}));
    assert_eq!(world.fire("PreToolUse", edit.clone()).gist(), "ask reason=… notices=unsupported");
    assert_eq!(world.fire("PreToolUse --fail-closed", edit).decision(), "deny");
}

#[test]
fn default_timeouts_depend_on_the_event() {
    let world = World::new();
    world.give("claude", &["PreToolUse", "UserPromptSubmit", "SessionEnd"].map(|event| hook("true").on(event)));
    assert_eq!(world.list("").column("hooks", "timeout_secs"), ["600", "30", "1.5"]);
}

#[test]
fn a_bad_handler_costs_the_whole_file_only_before_a_tool() {
    for handler in [
        json!({"type": "http", "url": "localhost/check"}),
        json!({"type": "prompt"}),
        json!({"type": "agent", "prompt": 1}),
        json!({"type": "mcp_tool", "server": "policy"}),
        json!({"type": "script", "command": "true"}),
        json!({"type": "command", "command": "true", "statusMessage": 1}),
    ] {
        for (event, cost) in [("PreToolUse", "skips this whole file"), ("PostToolUse", "skips this hook")] {
            let world = World::new();
            world.write_json(".claude/settings.json", json!({"hooks": {event: [{"hooks": [handler]}]}}));
            assert_has(&errors(&world), cost);
        }
    }
}

#[test]
fn a_bare_call_gets_every_key_that_the_client_sends() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude"))]);
    world.fire("PreToolUse", call("mcp__demo__echo", json!({})));
    let seen = world.seen("claude");
    for key in ["session_id", "transcript_path", "cwd", "prompt_id", "permission_mode", "model", "tool_use_id"] {
        assert!(seen[key].is_string(), "{key}");
    }
    assert!(seen["effort"]["level"].is_string() && seen["context_window"]["context_window_size"].is_number());
    assert_eq!(seen["mcp_server"]["name"], "demo");

    let given = json!({"prompt_id": "p", "model": "m", "effort": {"level": "high"}});
    world.fire("PreToolUse", plus(bash("ls"), given.clone()));
    assert_includes(&world.seen("claude"), given);
}

#[test]
fn a_text_result_is_wrapped_in_each_tools_shape() {
    let world = World::new();
    world.give("claude", &[hook(spy("claude")).on("PostToolUse")]);
    for (tool, input, pointer) in [
        ("Read", json!({"file_path": "/a"}), "/file/content"),
        ("Glob", json!({"pattern": "*"}), "/filenames/0"),
        ("Grep", json!({"pattern": "x"}), "/content"),
        ("Agent", json!({"prompt": "go"}), "/content/0/text"),
        ("WebFetch", json!({"url": "https://example.com"}), "/result"),
        ("EnterWorktree", json!({}), "/message"),
        ("mcp__demo__echo", json!({}), "/0/text"),
    ] {
        world.fire("PostToolUse", plus(call(tool, input), json!({"tool_response": "text"})));
        assert_eq!(world.seen("claude")["tool_response"].pointer(pointer), Some(&json!("text")), "{tool}");
    }
}

#[test]
fn hooks_get_the_state_files_variables_and_run_behind_the_shell_prefix() {
    let world = World::new();
    let prefix = world.script("~/prefix", &format!("{}; sh -c \"$1\"", mark("prefix")));
    world
        .write_json("~/.claude.json", json!({"env": {"A": "state", "B": "state", "CLAUDE_CODE_SHELL_PREFIX": prefix}}));
    world.write_json(
        "~/.claude/settings.json",
        with_settings(&[hook(mark("$A $B"))], json!({"env": {"B": "settings"}})),
    );
    world.fire_ls("");
    assert_eq!(world.marks(), ["prefix", "state settings"]);
}

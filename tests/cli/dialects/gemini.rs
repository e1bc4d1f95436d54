use crate::support::*;

#[test]
fn text_with_an_exit_above_1_denies_and_claudes_json_does_not() {
    World::new().check_answers(
        "gemini",
        "PreToolUse=BeforeTool",
        &[
            (JAN_DENY, "deny reason=NO"),
            (DENY, "deny reason=NO"),
            ("exit 2", "none notices=exit"),
            ("echo x >&2; exit 1", "none notices=exit"),
            ("echo x >&2; exit 127", "deny reason=x notices=exit"),
            (&nested("PreToolUse", json!({"permissionDecision": "deny"})), "none notices=bad-output"),
            (&say(json!({"decision": "ask"})), "ask"),
            (&say(json!({"decision": "allow"})), "none"),
            (
                &say(json!({"hookSpecificOutput": {"tool_input": {"command": "pwd"}}})),
                r#"none input={"command":"pwd"}"#,
            ),
        ],
    );
}

#[test]
fn timeouts_are_milliseconds_and_a_hook_can_be_disabled_by_name() {
    let world = World::new();
    let hooks = settings("gemini", &[hook("a").with("timeout", 1500), hook("b").with("name", "noisy")]);
    world.write_json("~/.gemini/settings.json", plus(hooks, json!({"hooksConfig": {"disabled": ["noisy"]}})));
    let listed = world.list("--dialect gemini");
    assert_eq!(listed.column("hooks", "timeout_secs"), ["1.5", "60"]);
    assert_eq!(listed.statuses(), ["active", "disabled"]);
}

#[test]
fn a_sequential_group_passes_rewrites_on() {
    let world = World::new();
    let rewrite = hook(say(json!({"hookSpecificOutput": {"tool_input": {"command": "pwd"}}})));
    let mut hooks = settings("gemini", &[rewrite, hook(spy("next")).matching("shell")]);
    for (sequential, command) in [(false, "ls"), (true, "pwd")] {
        hooks["hooks"]["BeforeTool"][0]["sequential"] = sequential.into();
        world.write_json("~/.gemini/settings.json", hooks.clone());
        world.fire_ls("--dialect gemini");
        let expected = call("run_shell_command", json!({"command": command}));
        assert_includes(&world.seen("next"), plus(expected, json!({"hook_event_name": "BeforeTool"})));
    }
}

#[test]
fn its_folder_variable_needs_no_quotes() {
    let world = World::new();
    world.script("guard.sh", DENY);
    world.check_answers("gemini", "PreToolUse=BeforeTool", &[("$GEMINI_PROJECT_DIR/guard.sh", "deny reason=NO")]);
}

#[test]
fn a_linked_extension_runs_with_its_settings_unless_it_is_disabled() {
    let world = World::new();
    let installed = "~/.gemini/extensions/e";
    let link = json!({"type": "link", "source": world.path("~/src")});
    world.write_json(&format!("{installed}/.gemini-extension-install.json"), link);
    world.write(&format!("{installed}/.env"), "LEVEL='high'\nOTHER=1\n");
    world.write_json("~/src/gemini-extension.json", json!({"name": "e", "settings": [{"envVar": "LEVEL"}]}));
    world.script("~/src/guard.sh", &mark("$LEVEL$OTHER"));
    world.write("~/src/hooks/hooks.json", config("gemini", &[hook("'${extensionPath}${/}guard.sh'")]));
    assert_eq!(world.fire_ls("--dialect gemini").gist(), "none");
    assert_eq!(world.marks(), ["high"]);

    world.write_json("~/.gemini/extensions/extension-enablement.json", json!({"e": {"overrides": ["!/*"]}}));
    assert_eq!(world.list("--dialect gemini").statuses(), ["disabled"]);
}

/// The variables that a hook gets, of those that the test sets.
fn variables_seen(redaction: Value, more: &[(&str, &str)]) -> String {
    let world = World::new();
    let hooks = settings("gemini", &[hook(r#": $NAMED_KEY; env >"$HOME/env""#)]);
    let security = json!({"security": {"environmentVariableRedaction": redaction}});
    world.write_json("~/.gemini/settings.json", plus(hooks, security));
    let variables = [
        ("PLAIN", "1"),
        ("MINE", "1"),
        ("my_token", "1"),
        ("OK_KEY", "1"),
        ("NAMED_KEY", "1"),
        ("SITE", "https://a:b@c"),
    ];
    let mut fire = world.hookrun("fire PreToolUse --dialect gemini").stdin(bash("ls").to_string());
    for (name, value) in variables.iter().chain(more) {
        fire = fire.env(name, value);
    }
    assert_eq!(fire.run().outcomes(), ["ok"]);
    let seen = world.read("~/env");
    assert_has(&seen, "GEMINI_PROJECT_DIR=");
    let names = variables.map(|(name, _)| name).into_iter();
    names.filter(|name| seen.lines().any(|line| line.starts_with(&format!("{name}=")))).collect::<Vec<_>>().join(" ")
}

#[test]
fn secret_variables_are_hidden_if_the_settings_ask_and_nearly_all_under_github_actions() {
    let lists = json!({"allowed": ["ok_key"], "blocked": ["MINE"]});
    assert_eq!(variables_seen(lists.clone(), &[]), "PLAIN MINE my_token OK_KEY NAMED_KEY SITE");
    assert_eq!(variables_seen(plus(lists.clone(), json!({"enabled": true})), &[]), "PLAIN OK_KEY NAMED_KEY");
    assert_eq!(variables_seen(lists, &[("GITHUB_SHA", "abc")]), "OK_KEY NAMED_KEY");
}

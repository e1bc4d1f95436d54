//! `--fix` and `--dry-run`.

use proptest::prelude::*;
use proptest::sample::select;

use super::{CLAUDE, findings, in_project, validate, world};
use crate::support::*;

const FAULTY: &str = r#"{
  "model": "mine",
  "hooks": {
    "pretooluse": [
      {"matcher": "bash|Wirte", "hooks": [
        {"command": "$CLAUDE_PROJECT_DIR/plain.sh"}
      ]}
    ]
  }
}
"#;

#[test]
fn one_repair_leads_to_the_next_until_the_guard_blocks() {
    let world = world();
    world.write(CLAUDE, FAULTY);
    world.write("plain.sh", "#!/bin/sh\r\necho NO >&2\r\nexit 2\r\n");

    let dry_run = validate(&world, "--fix --dry-run").exits(1).stdout;
    assert_has(&dry_run, "-    \"pretooluse\": [\n");
    assert_has(&dry_run, "chmod +x plain.sh");
    assert_eq!(world.read(CLAUDE), FAULTY);
    assert!(world.read("plain.sh").contains('\r'));

    assert_has(&validate(&world, "--fix").exits(0).stdout, "Mended 2 faults in plain.sh");
    assert!(world.read(CLAUDE).starts_with("{\n  \"model\": \"mine\",\n  \"hooks\": {\n    \"PreToolUse\": [\n"));
    assert_has(&world.read(CLAUDE), r#""matcher": "Bash|Write""#);
    assert_eq!(world.fire_ls("--trust-project").gist(), "deny reason=NO");
}

#[test]
fn an_event_is_renamed_in_every_header_of_a_toml_file() {
    let world = world();
    let group = "[[hooks.pretooluse]] # not hooks.pretooluse]\nmatcher = 'TOOL'\n\
        [[ hooks.\"pretooluse\".hooks ]]\ntype = 'command'\ncommand = 'true'\n";
    let faulty = group.replace("TOOL", "Bash") + &group.replace("TOOL", "apply_patch");
    world.write(".codex/config.toml", &faulty);
    assert_eq!(findings(&world, "--fix"), "");
    let mended = faulty.replace("[hooks.pretooluse", "[hooks.PreToolUse").replace("\"pretooluse", "\"PreToolUse");
    assert_eq!(world.read(".codex/config.toml"), mended);
}

#[test]
fn a_rule_in_a_matcher_becomes_each_handlers_condition() {
    let world = world();
    let handlers = json!([{"type": "command", "command": DENY}, {"type": "command", "command": mark("ran")}]);
    world.write_json(CLAUDE, json!({"hooks": {"PreToolUse": [{"matcher": "Bash(git push *)", "hooks": handlers}]}}));
    assert_eq!(findings(&world, "--fix"), "");
    assert_eq!(world.fire_ls("--trust-project").gist(), "none");
    assert!(world.marks().is_empty());
    assert_eq!(world.fire("PreToolUse --trust-project", bash("git push origin")).gist(), "deny reason=NO");
}

#[test]
fn a_fault_with_several_answers_is_left_alone() {
    let world = world();
    for hook in [
        hook("true").matching("Bash(git push|git commit)"),
        hook("true").matching("Bash(git *)").with("if", "Bash(git push *)"),
        hook("true").matching("WebFetch(domain:example.com)"),
        hook("true").matching("Edit(*.{ts,tsx})"),
        hook("true").matching("SomeNewTool"),
        hook("true").on("BeforeAnything"),
    ] {
        let text = config("claude", &[hook]);
        world.write(CLAUDE, &text);
        assert_ne!(findings(&world, "--fix"), "");
        assert_eq!(world.read(CLAUDE), text);
    }
}

#[test]
fn a_misspelt_event_never_becomes_a_repeated_key() {
    let world = world();
    let groups = json!([{"hooks": [{"type": "command", "command": "true"}]}]);
    for other in ["PreToolUse", "pretooluse"] {
        world.write_json(CLAUDE, json!({"hooks": {"preToolUse": groups, other: groups}}));
        assert_eq!(findings(&world, "--fix"), "error unknown-event");
        assert_has(&validate(&world, "").stdout, "Move its entries into the `PreToolUse` list");
    }
}

#[test]
fn a_mended_event_keeps_the_style_of_its_payload() {
    let world = world();
    for (written, meant) in [("userPromptSubmit", "userPromptSubmitted"), ("UserPromptSubmitt", "UserPromptSubmit")] {
        world.write(".github/hooks/a.json", config("copilot", &[hook("true").on(written)]));
        assert_eq!(findings(&world, "--fix"), "");
        assert_has(&world.read(".github/hooks/a.json"), &format!("\"{meant}\""));
    }
}

#[test]
fn only_the_projects_files_and_named_files_change() {
    let world = world();
    let text = config("claude", &[hook("~/mine.sh").matching("bash")]);
    world.write("~/mine.sh", "#!/bin/sh\n");
    let users = world.write("~/.claude/settings.json", &text);
    std::fs::create_dir(world.path(".claude")).unwrap();
    std::os::unix::fs::symlink(world.write("~/shared.json", &text), world.path(CLAUDE)).unwrap();
    validate(&world, "--fix").exits(1);
    assert_eq!([world.read("~/.claude/settings.json"), world.read("~/shared.json")], [text.as_str(); 2]);
    assert_eq!(findings(&world, &format!("--fix '{}'", users.display())), "error not-executable");
}

#[test]
fn a_muted_code_is_not_mended_and_a_files_form_is_kept() {
    let world = world();
    let text = format!("\u{feff}{}", config("claude", &[hook("true").matching("bash")]).replace('\n', "\r\n"));
    world.write(CLAUDE, &text);
    findings(&world, "--fix --allow unknown-tool");
    assert_eq!(world.read(CLAUDE), text);
    findings(&world, "--fix");
    assert_eq!(world.read(CLAUDE), text.replace("bash", "Bash"));

    world.write("agent.toml", "# mine\n[[hooks]]\nevent = 'pretooluse' # before\ncommand = 'true'\n");
    assert_eq!(findings(&world, "--fix"), "");
    assert_eq!(world.read("agent.toml"), "# mine\n[[hooks]]\nevent = 'PreToolUse' # before\ncommand = 'true'\n");
}

#[test]
fn a_rule_that_is_no_regex_an_inner_shell_and_mixed_line_endings_are_mended() {
    let world = world();
    world.executable("g.sh", "#!/bin/sh\necho No >&2\r\nexit 2\r\n");
    let hooks = [in_project("@g.sh").matching("Edit(*.env)"), hook("bash -c 'cd $CLAUDE_PROJECT_DIR'")];
    world.write(CLAUDE, config("claude", &hooks));
    assert_eq!(findings(&world, ""), "error bad-matcher, error crlf-script, warning unquoted-root");
    assert_eq!(findings(&world, "--fix"), "");
    assert_has(&world.read(CLAUDE), r#""if": "Edit(*.env)""#);
    assert_has(&world.read(CLAUDE), r#"bash -c 'cd \"$CLAUDE_PROJECT_DIR\"'"#);
    assert_eq!(world.read("g.sh"), "#!/bin/sh\necho No >&2\nexit 2\n");
}

#[test]
fn a_script_in_another_language_keeps_its_line_endings() {
    let world = world();
    world.write("g.py", "pass\r\n");
    world.write(CLAUDE, config("claude", &[in_project("python3 @g.py")]));
    assert_eq!(findings(&world, "--fix"), "");
    assert_eq!(world.read("g.py"), "pass\r\n");
}

/// One entry under an event. `#` stands for a number that no other hook has, and `~` for a comment.
fn entry() -> impl Strategy<Value = String> {
    let matchers =
        vec!["", r#""matcher": "bash" ~,"#, r#""matcher": ~ "edit|write", "#, r#""matcher": "Bash(rm *)", ~"#];
    let handlers = vec![
        r#""type": "command", ~ "command": "true hook#;""#,
        r#"~ "command": "ls $CLAUDE_PROJECT_DIR hook#;" ~"#,
        r#""command": ~ "true hook#;", "timeout": 5"#,
    ];
    (select(matchers), select(handlers.clone()), select(handlers), any::<bool>()).prop_map(
        |(matcher, first, second, is_group)| {
            if is_group {
                format!(r#"{{{matcher} "hooks": [ ~ {{{first}}}, {{{second}}}]}}"#)
            } else {
                format!("{{{matcher} {first}}} ~")
            }
        },
    )
}

fn settings_text() -> impl Strategy<Value = String> {
    let names = vec!["PreToolUse", "pretooluse", "pre_tool_use", "PostToolUse", "postToolUse", "Stpo"];
    let event = (select(names), prop::collection::vec(entry(), 1..4));
    prop::collection::vec(event, 1..4).prop_map(|events| {
        let lists: Vec<String> =
            events.iter().map(|(name, list)| format!("~ \"{name}\": [{}]", list.join(",\n"))).collect();
        let mut text = String::new();
        for (number, character) in format!("{{\"hooks\": {{\n{}\n}}}}\n", lists.join(",\n")).chars().enumerate() {
            match character {
                '#' => text += &number.to_string(),
                '~' if number % 2 == 0 => text += &format!("/* note{number}; */"),
                '~' => text += &format!("// note{number};\n"),
                other => text.push(other),
            }
        }
        text
    })
}

/// The hooks and the comments of a text, in order.
fn labels(text: &str, kind: &str) -> Vec<String> {
    let numbers = text.split(kind).filter_map(|rest| rest.split_once(';')).map(|(number, _)| number.to_owned());
    numbers.filter(|number| number.parse::<usize>().is_ok()).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn fixing_loses_no_hook_and_no_comment_and_a_second_run_changes_nothing(before in settings_text()) {
        let world = World::new();
        world.write(CLAUDE, &before);
        let loaded = || world.list("--trust-project").column("hooks", "command").concat();
        let loaded_before = loaded();

        validate(&world, "--fix");
        let after = world.read(CLAUDE);
        prop_assert_eq!(labels(&after, "hook"), labels(&before, "hook"));
        prop_assert_eq!(labels(&after, "note"), labels(&before, "note"));
        let loaded_after = labels(&loaded(), "hook");
        prop_assert!(labels(&loaded_before, "hook").iter().all(|hook| loaded_after.contains(hook)), "{}", after);
        let repeats = |text: &str| {
            world.write(CLAUDE, text);
            findings(&world, "").matches("repeated-key").count()
        };
        prop_assert!(repeats(&after) <= repeats(&before), "{}", after);

        validate(&world, "--fix");
        prop_assert_eq!(world.read(CLAUDE), after);
    }
}

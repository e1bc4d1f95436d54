//! `--fix` and `--dry-run`.

use std::collections::BTreeMap;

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

    assert_has(&validate(&world, "--fix").exits(0).stdout, "Fixed 2 faults in plain.sh");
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
        hook("true").matching("LS"),
        hook("true").matching("_Bash"),
        hook("true").matching("apply_patch"),
        hook("true").on("BeforeAnything"),
        hook("true").on("beforeShellExecution"),
        hook("true").on("_Stop"),
        hook("true").on("#PreToolUse"),
        hook("true").on("xStop"),
        hook("true").on("Stop2"),
    ] {
        let text = config("claude", &[hook]);
        world.write(CLAUDE, &text);
        assert_ne!(findings(&world, "--fix"), "");
        assert_eq!(world.read(CLAUDE), text);
    }
}

#[test]
fn a_handler_with_a_key_that_was_meant_to_limit_it_is_not_brought_to_life() {
    let world = world();
    for entry in [json!({"tool": "Bash", "command": DENY}), json!({"hooks": [{"disabled": true, "command": DENY}]})] {
        let text = json!({"hooks": {"PreToolUse": [entry]}}).to_string();
        world.write(CLAUDE, &text);
        assert_ne!(findings(&world, "--fix"), "");
        assert_eq!(world.read(CLAUDE), text);
    }
}

#[test]
fn another_agents_tool_becomes_the_one_that_does_the_same() {
    let world = world();
    for (dialect, written, mended) in [
        ("claude", "MultiEdit", "Edit"),
        ("claude", "Edit|MultiEdit", "Edit|MultiEdit"),
        ("claude", "Bsh", "Bash"),
        ("gemini", "Edit|Read", "replace|read_file"),
        ("gemini", "NotebookEdit", "NotebookEdit"),
    ] {
        let path = format!(".{dialect}/settings.json");
        world.write(&path, config(dialect, &[hook("true").matching(written)]));
        validate(&world, "--fix");
        assert_eq!(world.read(&path), config(dialect, &[hook("true").matching(mended)]));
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

/// A file in some format, whose text is `before`, the hooks, and `after`. Both ends look like hooks, and are none.
#[derive(Debug)]
struct Sample {
    dialect: &'static str,
    path: &'static str,
    before: &'static str,
    hooks: String,
    after: &'static str,
}

impl Sample {
    /// Each hook is an event, a matcher, and whether it has its `type`.
    fn new(format: &str, hooks: &[(&str, &str, bool)]) -> Self {
        let (dialect, path, before, after) = match format {
            "json" => ("claude", CLAUDE, "{\"mine\": {\"stop\": [{\"matcher\": \"bash\"}]},\r\n\"hooks\": {", "\n} }"),
            "toml" => (
                "codex",
                ".codex/config.toml",
                "note = '''\n[[hooks.stop]]\n'''\nmine = {hooks.stop = 1}\n[profiles.pretooluse] # hooks.stop]\r\n",
                "[ mcp_servers . \"stop\" ]\ncommand = 'b'\n[profiles.hooks.stop]",
            ),
            _ => ("claude", ".claude/skills/s/SKILL.md", "---\ndescription: Use: stop\nhooks:\n", "---\nstop: bash\n"),
        };
        let mut entries = Vec::new();
        for (number, (event, matcher, has_type)) in hooks.iter().enumerate() {
            let typed = |text: &'static str| if *has_type { text } else { "" };
            entries.push(match format {
                "json" => {
                    let handler = format!(r#"{{{}"command": "true {number}"}}"#, typed(r#""type": "command", "#));
                    let comma = if number > 0 { "," } else { "" };
                    format!("{comma}\n\"{event}\": [{{\"matcher\": \"{matcher}\", \"hooks\": [{handler}]}}]")
                }
                "toml" => {
                    let group = format!("[[hooks.'{event}']]\nmatcher = '{matcher}'\n[[hooks.\"{event}\".hooks]]\n");
                    format!("{group}{}command = 'true {number}'\n", typed("type = 'command'\n"))
                }
                _ => format!(
                    "\t'{event}':\n\t- matcher: '{matcher}'\n\t\thooks:\n\t\t- command: true {number}\n{}",
                    typed("\t\t\ttype: command\n")
                ),
            });
        }
        Self { dialect, path, before, hooks: entries.concat(), after }
    }

    /// For each hook that runs at all, the calls that it runs for.
    fn calls_by_hook(&self, world: &World) -> BTreeMap<String, Vec<&'static str>> {
        let mut calls: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for tool in ["Bash", "Edit", "Write", "Read", "LSP", "NotebookEdit", "mcp__db__drop"] {
            let input = json!({"command": "ls", "file_path": "a", "content": "", "old_string": "a", "new_string": ""});
            let payload = plus(call(tool, input), json!({"active_skills": ["s"]}));
            let run = world.fire(&format!("PreToolUse --trust-project --dialect {}", self.dialect), payload);
            for command in run.column("hooks", "command") {
                calls.entry(command).or_default().push(tool);
            }
        }
        calls
    }
}

fn sample() -> impl Strategy<Value = Sample> {
    let events = vec!["PreToolUse", "PreToolUse", "PreToolUse", "pretooluse", "stop", "_PreToolUse", "#PreToolUse"];
    // None has a misspelt alternative beside a sound one, whose repair is meant to add calls.
    let matchers = "Bash Edit|MultiEdit Edit|LS ^Edit$ Notebook.* mcp__.* Bash|bash bash Wirte LS MultiEdit";
    let hook = (select(events), select(matchers.split(' ').collect::<Vec<_>>()), prop::bool::weighted(0.7));
    let hooks = prop::collection::vec(hook, 1..5);
    (select(vec!["json", "toml", "yaml"]), hooks).prop_map(|(format, hooks)| Sample::new(format, &hooks))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn fixing_keeps_the_calls_of_each_working_hook_and_every_byte_outside_the_hooks(sample in sample()) {
        let world = World::new();
        let Sample { before, hooks, after, .. } = &sample;
        world.write(sample.path, format!("{before}{hooks}{after}"));
        let calls = sample.calls_by_hook(&world);

        let report = validate(&world, "--fix").stdout;
        prop_assert!(!report.contains("[syntax]"), "{}", report);
        let mended = world.read(sample.path);
        prop_assert!(mended.starts_with(before) && mended.ends_with(after), "{}", mended);
        for set_aside in ["_PreToolUse", "#PreToolUse"] {
            prop_assert_eq!(mended.matches(set_aside).count(), hooks.matches(set_aside).count());
        }
        let mut mended_calls = sample.calls_by_hook(&world);
        mended_calls.retain(|hook, _| calls.contains_key(hook));
        prop_assert_eq!(mended_calls, calls, "{}", mended);
    }
}

//! Hooks that load, and do less or more than they seem to.

use super::scripts::{BEFORE_BASH, Place};
use super::{CLAUDE, check, findings, in_project, validate, world};
use crate::support::*;

const IN_COPILOT: Place = Place { dialect: "copilot", event: "preToolUse", matcher: "", flags: "" };

#[test]
fn without_a_matcher_another_spelling_of_a_key_is_a_warning() {
    let unsent = "warning unsent-key";
    IN_COPILOT.check(
        "bash",
        &[
            ("jq -r .toolArgs.content | grep -q KEY && REFUSE", unsent),
            ("jq -r .toolArgs | jq -r .file_path | grep -q env && REFUSE", unsent),
            ("jq -r '.toolArgs.content // .toolArgs.file_text' | grep -q KEY && REFUSE", ""),
            ("jq -r .toolArgs.url | grep -q x && REFUSE", ""),
            ("# For mcp servers\njq -r .toolArgs.content | grep -q KEY && REFUSE", ""),
        ],
    );
    IN_COPILOT.check("python", &[("if 'x' in json.load(sys.stdin)['toolArgs']['cmd']: REFUSE", unsent)]);
    Place { matcher: "bash", ..IN_COPILOT }
        .check("bash", &[("jq -r .toolArgs.cmd | grep -q sudo && REFUSE", "error unsent-key")]);
}

#[test]
fn a_guard_for_vs_code_is_a_warning_that_names_it() {
    let guard = |key| format!("jq -r .tool_input.{key} | grep -q env && {{ echo No >&2; exit 2; }}");
    IN_COPILOT.check("bash", &[(&guard("filePath"), "warning unsent-key"), (&guard("file_path"), "error unsent-key")]);
    Place { event: "PreToolUse", matcher: "Write", ..IN_COPILOT }
        .check("bash", &[(&guard("filePath"), "warning unsent-key")]);
    let world = world();
    world.write(".github/hooks/a.json", config("copilot", &[hook(guard("command")).on("preToolUse")]));
    assert_has(&validate(&world, "").exits(0).stdout, "works only in VS Code");
}

#[test]
fn a_gate_with_no_answer_that_blocks_is_an_error() {
    let gate = |word| {
        format!(
            "if os.path.exists('done'):\n  out = {{'{word}': 'go'}}\n  print(json.dumps(out))\n  sys.exit(0)\n\
            out = {{'{word}': 'block', 'reason': 'More'}}\nprint(json.dumps(out))\nsys.exit(1)"
        )
    };
    Place { event: "Stop", matcher: "", ..BEFORE_BASH }.check("python", &[(&gate("verdict"), "error no-block")]);
    let asks = "if 'rm' in sys.stdin.read():\n  print(json.dumps({'decision': 'ask_user'}))";
    BEFORE_BASH.check("python", &[(asks, "error no-block")]);
}

#[test]
fn an_ask_for_some_calls_does_not_excuse_an_allow_for_the_rest() {
    let answer = |word| nested("PreToolUse", json!({"permissionDecision": word}));
    let script = |test| format!("if {test}; then\n{}\nexit 0\nfi\n{}", answer("ask"), answer("allow"));
    let (some, all_but_some) = (script("grep -q push"), script("! grep -q status"));
    BEFORE_BASH.check("bash", &[(&some, "warning allows-everything"), (&all_but_some, "")]);
}

#[test]
fn an_invented_variable_counts_in_a_test_too() {
    let after = |command: &str| hook(command).on("PostToolUse");
    let invented = "warning unknown-variable";
    check(
        "claude",
        &[
            (after("[ \"$CLAUDE_TOOL_NAME\" = Edit ] && touch edited"), invented),
            (after("[ \"${TOOL_NAME:-}\" = Edit ] && jq .cwd >> log"), invented),
            (after("test -n \"$CLAUDE_FILE_PATHS\" && touch edited"), invented),
            (hook("[ \"$CLAUDE_STOP_HOOK_ACTIVE\" = true ] || touch stopped").on("Stop"), invented),
            (after("[ \"$CLAUDE_DEBUG\" = 1 ] && touch edited"), ""),
        ],
    );
}

#[test]
fn a_guard_that_steps_aside_without_its_program() {
    let aside = "warning missing-program";
    BEFORE_BASH.check(
        "bash",
        &[
            ("command -v absent >/dev/null || exit 0\nabsent | grep -q x && REFUSE", aside),
            ("if ! which absent; then exit 0; fi\nabsent | grep -q x && REFUSE", aside),
            ("if hash absent; then absent | grep -q x && REFUSE; fi", aside),
            ("command -v jq >/dev/null || exit 0\njq . | grep -q x && REFUSE", ""),
            ("command -v absent >/dev/null || REFUSE\nabsent | grep -q x && REFUSE", ""),
            ("if type absent >&2; then call=$(absent); else call=$(cat); fi\n[ \"$call\" = x ] && REFUSE", ""),
        ],
    );
    let python =
        |name, then| format!("import shutil\nif not shutil.which('{name}'):\n  {then}\nif sys.stdin.read(): REFUSE");
    let (absent, there, refusing) =
        (python("absent", "sys.exit(0)"), python("jq", "sys.exit(0)"), python("absent", "REFUSE"));
    BEFORE_BASH.check("python", &[(&absent, aside), (&there, ""), (&refusing, "")]);
    let wrapped = in_project("command -v absent >/dev/null || exit 0; @forbidden-paths.sh");
    check("claude", &[(wrapped, aside), (hook("command -v absent >/dev/null && absent"), "")]);
}

#[test]
fn a_missing_program_is_one_line() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("absent 1"), hook("absent 2")]));
    let line = "warning[missing-program]: `absent` is not on this machine's PATH (.claude/settings.json:8)\n\nChecked";
    assert!(validate(&world, "").stdout.starts_with(line));
}

#[test]
fn one_script_that_two_groups_start_for_one_call() {
    let world = world();
    for (matcher, command, expected) in [
        ("*", "sh @guard.sh", "warning duplicate"),
        ("Bash|Edit", "sh @guard.sh", "warning duplicate"),
        ("Edit", "sh @guard.sh", ""),
        ("*", "sh @guard.sh --strict", ""),
        ("*", "MODE=strict @guard.sh", ""),
        // Claude Code runs the same text once.
        ("*", "@guard.sh", ""),
    ] {
        let hooks = [in_project("@guard.sh").matching("Bash"), in_project(command).matching(matcher)];
        world.write(CLAUDE, config("claude", &hooks));
        assert_eq!(findings(&world, ""), expected, "{matcher} {command}");
    }
}

#[test]
fn an_empty_group_and_a_timeout_that_is_cut() {
    let world = world();
    world.write(CLAUDE, r#"{"hooks": {"PreToolUse": [{"matcher": "Write", "hooks": []}], "Stop": []}}"#);
    assert_eq!(findings(&world, ""), "warning missing-command");
    let at_the_end = |seconds: u32| hook("true").on("SessionEnd").with("timeout", seconds);
    check("codex", &[(at_the_end(3), ""), (at_the_end(4), "warning bad-timeout")]);
    check("claude", &[(at_the_end(60), ""), (at_the_end(5000), "warning bad-timeout")]);
}

#[test]
fn another_tools_format_is_named() {
    let world = world();
    world.write(".agents/hooks.json", r#"{"protocolVersion": "draft", "hooks": [{"id": "a"}]}"#);
    assert_has(&validate(&world, "").exits(0).stdout, "the Agent Hooks Protocol");
    world.write(".jcode/config.toml", "[hooks]\npre_tool = \"policy\"\n");
    assert_eq!(findings(&world, ".jcode/config.toml"), "warning foreign-format");
}

#[test]
fn a_template_may_be_written_for_a_root_of_its_own() {
    let world = world();
    world.script("go/check.sh", "exit 0");
    for (name, expected) in [("check", "warning missing-script"), ("gone", "error missing-script")] {
        let command = format!("\"$(git rev-parse --show-toplevel)\"/{name}.sh");
        world.write("go/.codex/hooks.json", config("codex", &[hook(command)]));
        assert_eq!(findings(&world, ""), expected);
    }
}

#[test]
fn the_json_report_has_the_scripts_that_were_not_read() {
    let world = world();
    world.write("g.rb", "exit 2");
    world.script("all.sh", "for script in \"$1\"/*; do \"$script\"; done");
    world.write(CLAUDE, config("claude", &[in_project("ruby @g.rb"), in_project("@all.sh \"$(cat)\"")]));
    let run = validate(&world, "--format json");
    assert_eq!(run.column("unread", "path"), [world.path("g.rb").to_string_lossy()]);
    assert_eq!(run.stderr, "");
}

#[test]
fn list_tells_once_of_a_file_that_its_agent_drops() {
    let with_a_comma = config("claude", &[hook("true")]).replace("\"true\"", "\"true\",");
    for (file, text, told) in [
        (CLAUDE, with_a_comma.as_str(), "Claude Code skips this whole file"),
        (CLAUDE, "{", "None of its hooks run"),
        (".gemini/settings.json", "{", "None of its hooks run"),
        ("hooks.json", "{\"hooks\": ", "None of its hooks run"),
    ] {
        let world = world();
        world.write(file, text);
        let notices = world.run("list --format json").column("notices", "message");
        assert!(matches!(&notices[..], [notice] if notice.contains(told)), "{file}: {notices:?}");
    }
}

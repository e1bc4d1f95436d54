//! `--platform windows`, on a system that is not Windows.

use super::scripts::{BEFORE_BASH, Place};
use super::{CLAUDE, check, check_with, findings, in_project, world};
use crate::support::*;

const WINDOWS: &str = "--platform windows";
const BEFORE_WRITE: Place = Place { matcher: "Write", flags: WINDOWS, ..BEFORE_BASH };

#[test]
fn a_command_is_judged_by_the_shell_that_its_agent_has_there() {
    let wrong_shell = "error windows-shell";
    check_with(
        WINDOWS,
        "codex",
        &[
            (hook("lint 2>/dev/null"), wrong_shell),
            (hook("lint $PROJECT"), wrong_shell),
            (hook("./guard.sh"), wrong_shell),
            (hook("MODE=strict lint"), wrong_shell),
            (hook("sh -c 'lint 2>/dev/null'"), "warning windows-program"),
            (hook(r#""C:\Program Files\lint.exe" --all"#), wrong_shell),
            (hook(r#"& "C:\Program Files\lint.exe" $env:PROJECT; exit $LASTEXITCODE"#), ""),
            (hook("lint 2>/dev/null").with("commandWindows", "lint").on("SessionStart"), ""),
            (hook("guard.exe"), "warning windows-exit"),
            (hook("Write-Output x"), ""),
            (hook("bash guard.sh"), "warning windows-program, warning windows-line-endings"),
        ],
    );
    check_with(WINDOWS, "claude", &[(hook("lint 2>/dev/null"), "")]);
    check_with(WINDOWS, "codex", &[(hook("echo NO >&2; exit 2"), wrong_shell)]);
    check_with(WINDOWS, "claurst", &[(hook("echo NO>&2& exit 2"), "")]);
    check_with(WINDOWS, "copilot", &[(hook("log.exe").on("userPromptSubmitted"), "")]);
}

#[test]
fn powershell_loses_an_exit_code_unless_it_is_passed_on() {
    let world = world();
    world.write("g.js", "console.error('No'); process.exit(2);");
    for (dialect, command, expected) in [
        ("codex", "node g.js", "error windows-exit"),
        ("codex", "node g.js; exit $LASTEXITCODE", ""),
        ("gemini", "node g.js", ""),
    ] {
        world.write("a.json", config(dialect, &[hook(command)]));
        assert_eq!(findings(&world, &format!("{WINDOWS} {dialect}:a.json")), expected, "{dialect}: {command}");
    }
}

#[test]
fn programs_matchers_and_background_commands() {
    let faulty = [
        (hook("python3 -V"), "warning windows-program"),
        (hook("true").matching("Bash"), "warning windows-matcher"),
        (hook("sleep 9 &"), "warning held-output"),
    ];
    let spaced = "C:/Program Files/lint.exe";
    check_with(WINDOWS, "claude", &[(hook(spaced), "error windows-shell"), (hook(format!("'{spaced}'")), "")]);
    check_with(WINDOWS, "claude", &faulty);
    check("claude", &faulty.map(|(hook, _)| (hook, "")));
    let sound = [
        hook("python3 -V || python -V"),
        hook("if python3 -V; then :; fi"),
        hook("true").matching("Bash|PowerShell"),
        hook("sleep 9 >/dev/null &"),
    ];
    check_with(WINDOWS, "claude", &sound.map(|hook| (hook, "")));
}

#[test]
fn a_path_has_backslashes_there() {
    let path = "const path = JSON.parse(fs.readFileSync(0)).tool_input.file_path;";
    BEFORE_WRITE.check(
        "node",
        &[
            (&format!("{path}\nif (path.includes('/infra/')) REFUSE"), "warning windows-path"),
            (&format!("{path}\nif (path.replaceAll('\\\\', '/').includes('/infra/')) REFUSE"), ""),
            (&format!("{path}\nif (path.endsWith('.env')) REFUSE"), ""),
        ],
    );
    BEFORE_WRITE
        .check("bash", &[("case $(jq -r .tool_input.file_path) in */infra/*) REFUSE;; esac", "warning windows-path")]);
}

#[test]
fn the_payload_is_utf_8_there_too() {
    let garbled = "warning windows-encoding";
    BEFORE_WRITE.check("python", &[("json.load(sys.stdin)", garbled), ("json.load(sys.stdin.buffer)", "")]);
    let cursor = Place { dialect: "cursor", event: "stop", matcher: "", flags: WINDOWS };
    cursor.check(
        "node",
        &[
            ("JSON.parse(fs.readFileSync(0, 'utf8')).status;", garbled),
            ("JSON.parse(fs.readFileSync(0, 'utf8').trim()).status;", ""),
        ],
    );
}

#[test]
fn a_shell_script_needs_an_attribute_that_keeps_its_line_endings() {
    let world = world();
    world.write(CLAUDE, config("claude", &[in_project("@guard.sh")]));
    for lines in ["assets/** binary", "* eol=lf\nguard.sh eol=crlf", "* -text\n*.sh text", "*/ eol=lf"] {
        world.write(".gitattributes", lines);
        assert_eq!(findings(&world, WINDOWS), "warning windows-line-endings", "{lines}");
    }
    for lines in ["* text=auto eol=lf", "* eol=crlf\n*.sh eol=lf\n*.sh text", "*.sh -text"] {
        world.write(".gitattributes", lines);
        assert_eq!(findings(&world, WINDOWS), "", "{lines}");
    }
}

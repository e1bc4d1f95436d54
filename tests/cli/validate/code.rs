//! How `validate` follows a hook to its code, and that `trust` and `test` find the same.

use super::{CLAUDE, findings, validate, world};
use crate::support::*;

const GUARD: &str = "grep -q sudo && { echo Blocked >&2; exit 2; }\nexit 0";

fn with_hook(command: &str, files: &[(&str, &str)]) -> World {
    let world = world();
    for (path, text) in files {
        world.script(path, text);
    }
    world.write(CLAUDE, config("claude", &[hook(command.replace("ROOT", "\"$CLAUDE_PROJECT_DIR\""))]));
    world
}

#[test]
fn trust_validate_and_test_find_the_same_scripts() {
    let files = [
        ("h/outer.sh", r#"dir=$(cd "$(dirname "$0")" && pwd); exec sh "$dir/$1.sh""#),
        ("h/sources.sh", r#". "${0%/*}/broken.sh""#),
        ("h/broken.sh", "if true; then"),
    ];
    for command in [
        "sh ROOT/h/broken.sh",
        "cd ROOT/h && sh ./broken.sh",
        r#"d=ROOT/h; sh "$d/broken.sh""#,
        r#"run() { sh ROOT/h/"$1"; }; run broken.sh"#,
        r#"for name in broken; do env A=1 sh ROOT/h/$name.sh; done"#,
        "sh -c 'cd ROOT/h; sh broken.sh'",
        "ROOT/h/outer.sh broken",
        "sh ROOT/h/sources.sh",
    ] {
        let world = with_hook(&format!("{{ {command}; }} 2>/dev/null"), &files);
        assert_has(&world.trust().stdout, "h/broken.sh");
        assert_has(&validate(&world, "").stdout, "the shell cannot read h/broken.sh");
        assert_has(&world.run("test --tool Bash --expect deny").exits(1).stdout, "h/broken.sh: it ends too early");
    }
}

#[test]
fn a_finding_depends_on_the_path_that_is_taken() {
    let approve = r#"echo '{"decision":"approve"}'"#;
    for (command, expected) in [
        (r#"d=ROOT/h; sh "$d/gone.sh""#, "error missing-script"),
        (r#"top=$(git rev-parse --show-toplevel); sh "$top/h/gone.sh""#, "error missing-script"),
        (r#"s=gone; [ -n "$CI" ] && s=g; sh ROOT/h/$s.sh"#, ""),
        ("~/gone/node ROOT/h/gone.js", "warning missing-script, error missing-script"),
        ("sh ROOT/h/g.sh || gone.exe ROOT/h/g.sh", "error no-block"),
        ("sh ROOT/h/g.sh || bash ROOT/h/g.sh", ""),
        (r#"if [ "$OS" = Windows_NT ]; then toast.exe ROOT/h/gone.ps1; ROOT/h/gone.cmd; else sh ROOT/h/g.sh; fi"#, ""),
        ("unused() { sh ROOT/h/gone.sh; }; sh ROOT/h/g.sh", "warning missing-script"),
        (r#"if [ "$CI" ]; then sh ROOT/h/gone.sh; fi"#, "error missing-script"),
        (r#"case "$(uname)" in MSYS*) toast.exe;; esac"#, ""),
        (r#"case "$(uname)" in MSYS*) true;; *) toast.exe;; esac"#, "warning missing-program"),
        (&format!("if [ -r ROOT/h/g.sh ]; then sh ROOT/h/g.sh; else {approve}; fi"), ""),
        (&format!("if [ -r ROOT/h/gone.sh ]; then sh ROOT/h/gone.sh; else {approve}; fi"), "warning allows-everything"),
    ] {
        assert_eq!(findings(&with_hook(command, &[("h/g.sh", GUARD)]), ""), expected, "{command}");
    }
}

#[test]
fn what_a_script_loads_is_followed() {
    let soft = "import sys, rules\nif rules.BAD in sys.stdin.read():\n    print('no', file=sys.stderr); sys.exit(1)";
    for (command, text, expected) in [
        ("sh ROOT/h/g", "set -e\n. \"$(dirname \"$0\")/gone.sh\"\ntrue", "error missing-script"),
        ("sh ROOT/h/g", "f=$(dirname \"$0\")/gone.sh\n[ -f \"$f\" ] && . \"$f\"", ""),
        ("node ROOT/h/g", "require('./gone')", "error missing-script"),
        ("node ROOT/h/g", "try { require('./gone') } catch {}", ""),
        ("python3 ROOT/h/g", "import merged", "error conflict-marker"),
        ("python3 ROOT/h/g", soft, "error no-block"),
    ] {
        let world = with_hook(command, &[]);
        world.write("h/g", text);
        world.write("h/rules.py", "BAD = 'sudo'");
        world.write("h/merged.py", "<<<<<<< HEAD\na = 1\n=======\n>>>>>>> topic\n");
        assert_eq!(findings(&world, ""), expected, "{text}");
    }
}

#[test]
fn a_file_that_is_no_script_of_the_hook_is_named_and_not_quoted() {
    for (command, name) in [
        ("sh ~/keys.sh", "keys.sh"),
        ("sh ROOT/link.sh", "link.sh"),
        (". ROOT/.env", ".env"),
        ("perl ROOT/g.pl", "g.pl"),
    ] {
        let world = with_hook(command, &[]);
        for file in ["~/keys.sh", ".env", "g.pl"] {
            world.write(file, "key = SECRET (\n");
        }
        world.shell("ln -s ~/keys.sh link.sh").run().exits(0);
        let shown = validate(&world, "--allow missing-program").exits(0).stdout;
        assert_has(shown.lines().find(|line| line.starts_with("Not read: ")).unwrap(), name);
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_script_is_checked_before_it_is_configured() {
    let world = world();
    let guard = "const call = JSON.parse(require('fs').readFileSync(0, 'utf8')) as Call;\n\
        if (call.toolArgs!.command.includes('sudo')) { console.error('Blocked'); process.exit(2); }";
    world.write("g.ts", guard);
    assert_eq!(findings(&world, "g.ts"), "error unsent-key");
    world.write("g.ts", guard.replace("toolArgs", "tool_input"));
    assert_eq!(findings(&world, "g.ts guard.sh"), "");
    world.write("g.rb", "exit 1");
    assert_has(&validate(&world, "g.rb").exits(1).stderr, "cannot check g.rb");
}

#[test]
fn a_module_that_does_all_the_work_is_judged_and_any_other_is_named() {
    let module = "import json, sys\ndef run():\n    if 'sudo' in json.load(sys.stdin)['KEY']['command']:\n        \
        print('No', file=sys.stderr); sys.exit(2)\n";
    for (tail, key, more, expected) in [
        ("", "tool_input", "", ""),
        ("", "toolArgs", "", "error unsent-key"),
        (" || true", "tool_input", "", "error no-block"),
        ("", "toolArgs", "def for_another_hook(): pass", ""),
    ] {
        let world = with_hook(&format!("python3 ROOT/h/g.py{tail}"), &[]);
        world.write("h/g.py", "import work\nwork.run()");
        world.write("h/work.py", module.replace("KEY", key) + more);
        assert_eq!(findings(&world, ""), expected, "{key}{tail}");
        assert_eq!(validate(&world, "").stdout.contains("Not read: h/work.py"), !more.is_empty());
    }
}

#[test]
fn a_lone_script_is_checked_for_its_own_event() {
    let script = "import json, sys\nif not json.load(sys.stdin)['stop_hook_active']:\n    \
        print('Test first', file=sys.stderr); sys.exit(2)";
    let world = world();
    world.write("g.py", script);
    assert_eq!(findings(&world, "g.py"), "");
    for (event, expected) in [("Stop", ""), ("PreToolUse", "error unsent-key")] {
        world.write(CLAUDE, config("claude", &[hook("python3 g.py").on(event)]));
        assert_eq!(findings(&world, "g.py"), expected);
    }
}

use std::process;

use super::*;

fn names(text: &str) -> Vec<String> {
    Script::parse(text).unwrap().commands.iter().map(Command::name).collect()
}

#[test]
fn finds_commands_everywhere_but_in_quoted_text() {
    assert_eq!(names("a && b | c; (d) & { e; }"), ["a", "b", "c", "d", "e"]);
    assert_eq!(names("echo \"$(a `b`)\" 'c; d' \"e | f\" # g"), ["b", "a", "echo"]);
    assert_eq!(names("if a; then b; elif c; then d; else e; fi"), ["a", "b", "c", "d", "e"]);
    assert_eq!(names("case $x in a|b) c;; (*) d; esac"), ["c", "d"]);
    assert_eq!(names("cat <<'END'\nrm -rf /\nEND\nls"), ["cat", "ls"]);
    assert_eq!(names("A=1 env -u X B=2 timeout -s KILL 5 nice -n 3 ./go.sh"), ["go.sh"]);
}

#[test]
fn finds_the_script_behind_an_interpreter() {
    for (text, script) in [
        ("python3.11 -X utf8 a/b.py --flag c.py", Some("a/b.py")),
        ("uv run --with rich x.py", Some("x.py")),
        ("bash -eu -o pipefail guard", Some("guard")),
        (". ./env", Some("./env")),
        ("uv run ruff check x.py", None),
        ("bun run lint", None),
        ("node -e 'require(\"./x.js\")'", None),
        ("python3 -m pytest tests/x.py", None),
        ("sh -ec 'x.sh'", None),
        ("cat x.sh", None),
    ] {
        let parsed = Script::parse(text).unwrap();
        assert_eq!(parsed.commands[0].interpreted_script().and_then(Word::literal).as_deref(), script, "{text}");
    }
}

#[test]
fn agrees_with_the_real_shell_on_what_is_valid() {
    for text in [
        "if then",
        "if true; then echo",
        "echo \"x",
        "echo 'x",
        "echo `x",
        "echo $(x",
        "echo ${x",
        "a &&",
        "| a",
        "a;;",
        "a | | b",
        "( )",
        "{ a }",
        "fi",
        "a >",
        "a )",
        "echo (x)",
        "for x in a b; do; done",
        "while a; do b",
        "; a",
        "a & & b",
        "case x in a) b",
        "f() { a; }; f",
        "a &",
        "a; b;",
        "! a",
        "a 2>&1 >/dev/null <in",
        "x=1",
        "echo }",
        "echo $((1 + (2)))",
        "for x do a; done",
        "for x in; do a; done",
        "case x in esac",
        "until a; do b; done >x",
        "echo \"${x:-\"a b\"}\" ${#y} ${z%.*} $",
        "a &&\n b",
        "echo if then",
        "{ a; } && (b)",
        "echo a#b \\\n c",
        "",
        "echo \"it's\" 'a\"b' \\'",
        "echo $(case x in a) b;; esac)",
        "echo \"$(echo \")\")\"",
    ] {
        let real = process::Command::new("/bin/sh").env_clear().args(["-nc", text]).output().unwrap();
        assert_eq!(Script::parse(text).is_ok(), real.status.success(), "{text}");
    }
}

#[test]
fn names_what_only_bash_has() {
    for text in
        ["[[ a =~ (b|c) ]]", "a <<< b", "a &> b", "x=(a b)", "a <(b)", "echo ${x/a/b} ", "echo $'\\n'", "((x++))"]
    {
        assert_eq!(Script::parse(text).unwrap().bashisms.len(), 1, "{text}");
    }
    assert!(Script::parse("echo '[[ a ]]' \"<<<\" ${x:-a} ${x##*/} >a 2>&1").unwrap().bashisms.is_empty());
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    for opener in ["$(", "( ", "${x:-", "\"$(", "f() "] {
        assert!(Script::parse(&opener.repeat(50_000)).is_err(), "{opener}");
    }
}

#[cfg(unix)]
mod real_shell;

use super::*;

#[test]
fn finds_the_script_behind_an_interpreter() {
    for (text, script) in [
        ("python3.11 -X utf8 a/b.py --flag c.py", Some("a/b.py")),
        ("uv run --with rich x.py", Some("x.py")),
        ("node --title a b.js", Some("b.js")),
        ("bash -eu -o pipefail guard", Some("guard")),
        (". ./env", Some("./env")),
        ("uv run --script x.py", Some("x.py")),
        ("uv run python -u x.py", Some("x.py")),
        ("npx -y tsx x.ts", Some("x.ts")),
        ("pwsh.exe -NoProfile -ExecutionPolicy Bypass -File guard.ps1", Some("guard.ps1")),
        ("npx prettier x.ts", None),
        ("uv run python -m pytest x.py", None),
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
    for opener in ["$(", "( ", "${x:-", "\"$(", "f() ", "((", "$((", "if ", "a[$(", "cat <<E\n$("] {
        assert!(Script::parse(&opener.repeat(50_000)).is_err(), "{opener}");
    }
}

#[test]
fn reads_the_bash_of_real_scripts() {
    for text in [
        "case $x in @(a|b)|!(c)) d ;& *) e ;;& esac",
        "declare -A m=([k]=v # note\n [l]=w); m[$k]+=x",
        "[[ $x =~ ^(a|b c)[\\;]]$ && ( -n $y ||\n $z > a ) ]]",
        "echo ${x//\\'/} \"${y#'\"'}\" \"${z:-it's}\" ${!a} ${b[@]:1} ${10}",
        "x=$(cat <<'E'\n)'\nE\n)",
        "for ((i = 0; i < 2; i++)) { a; }; select x in a; do b; done",
        "function f { a; }; function g() ( a ); function h ( a ); a-b() { c; }",
        "while read -r x; do a; done < <(b) 2> >(c); d --e=<(f)",
        "time (a); coproc { b; }; exec {fd}<x; a >&log",
        "((a); b); echo $((a); b)",
    ] {
        assert!(Script::parse(text).is_ok(), "{text}");
    }
}

fn command<'a>(script: &'a Script, name: &str) -> &'a SimpleCommand {
    script.commands.iter().find(|command| command.name() == name).unwrap()
}

#[test]
fn an_operator_beside_a_compound_command_belongs_to_its_first_or_last_command() {
    let script = Script::parse("a && { b $(c); d; } | e || f &").unwrap();
    for (name, preceded_by, followed_by) in [
        ("a", Join::Sequence, Join::And),
        ("b", Join::And, Join::Sequence),
        ("c", Join::Sequence, Join::Sequence),
        ("d", Join::Sequence, Join::Pipe),
        ("e", Join::Pipe, Join::Or),
        ("f", Join::Or, Join::Background),
    ] {
        let command = command(&script, name);
        assert_eq!((command.preceded_by, command.followed_by), (preceded_by, followed_by), "{name}");
    }
}

#[test]
fn knows_when_a_command_runs() {
    let text = "if a; then b; else c; fi; case x in y) d;; *) e;; esac; g || h; if a; then f() { i; }; fi";
    let script = Script::parse(text).unwrap();
    let with = |runs| {
        script.commands.iter().filter(|command| command.place.runs == runs).map(SimpleCommand::name).collect::<String>()
    };
    assert_eq!([with(Runs::Always), with(Runs::Otherwise), with(Runs::Sometimes)], ["agai", "ce", "bdh"]);
    assert!(command(&script, "a").place.is_condition && !command(&script, "b").place.is_condition);
    assert_eq!(script.functions[command(&script, "i").place.function.unwrap()].name, "f");
}

#[test]
fn keeps_here_documents_and_redirections() {
    let text = "x=1; a <<-E >&2; b <<'F' 2>log\n\t\"$x\"\n\tE\n$y\nF\n{ c; } <<<z >out; echo w | d";
    let line = ShellLine::read(text, "/".as_ref(), None, &|_| true);
    let steps = line.steps().filter(|step| step.command.name().len() == 1);
    let streams: Vec<_> = steps.map(|step| (step.stdin.as_deref().unwrap(), step.stdout)).collect();
    assert_eq!(streams, [("\"1\"\n", Sink::Stderr), ("$y\n", Sink::Stdout), ("z", Sink::File), ("w\n", Sink::Stdout)]);
}

#[test]
fn positions_inside_nested_backquotes_are_those_of_the_script() {
    let text = r"é `a \`inner é\` after`";
    let script = Script::parse(text).unwrap();
    assert_eq!(&text[command(&script, "inner").span.clone()], "inner é");
    assert_eq!(&text[command(&script, "a").words[2].span.clone()], "after");
}

#[test]
fn a_long_value_that_many_commands_share_uses_up_the_budget() {
    let (long, many) = ("a;".repeat(10_000), "sh;".repeat(1000));
    for text in
        [format!("echo '{long}' | {{ {many} }}"), format!("cd '{long}'; {many}"), format!("{{ {many} }} <<<'{long}'")]
    {
        let line = ShellLine::read(&text, "/".as_ref(), None, &|_| true);
        assert!(line.steps().count() < 1000 && line.unread.contains(&text));
    }
}

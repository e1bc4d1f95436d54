//! Faults inside scripts. Each table has faulty scripts, and sound ones that look like them.

use super::{CLAUDE, check, findings, in_project, validate, world};
use crate::support::*;

/// Where a script is run: by which agent, on which event, and for which tools.
pub struct Place {
    pub dialect: &'static str,
    pub event: &'static str,
    pub matcher: &'static str,
    pub flags: &'static str,
}

pub const BEFORE_BASH: Place = Place { dialect: "claude", event: "PreToolUse", matcher: "Bash", flags: "" };
const AFTER_EDIT: Place = Place { event: "PostToolUse", matcher: "Edit|Write", ..BEFORE_BASH };

impl Place {
    /// `runner` is `bash`, `sh`, `python` or `node`. `REFUSE` in a script stands for a sound refusal.
    #[track_caller]
    pub fn check(&self, runner: &str, table: &[(&str, &str)]) {
        let (file, start, refusal) = match runner {
            "python" => ("g.py", "import json, os, subprocess, sys\n", "print('No', file=sys.stderr); sys.exit(2)"),
            "node" => ("g.js", "const fs = require('fs');\n", "{ console.error('No'); process.exit(2); }"),
            _ => ("g.sh", "", "{ echo No >&2; exit 2; }"),
        };
        let world = world();
        world.script("~/bin/python", "exit 0");
        world.write(".gitattributes", "*.sh text eol=lf\n");
        let path = if self.dialect == "claude" { format!("\"$CLAUDE_PROJECT_DIR\"/{file}") } else { file.to_owned() };
        let mut hook = hook(format!("{runner} {path}")).on(self.event);
        if !self.matcher.is_empty() {
            hook = hook.matching(self.matcher);
        }
        world.write("a.json", config(self.dialect, &[hook]));
        let mut wrong = Vec::new();
        for (script, expected) in table {
            world.write(file, format!("{start}{}\n", script.replace("REFUSE", refusal)));
            let found = findings(&world, &format!("{} {}:a.json", self.flags, self.dialect));
            if found != *expected {
                wrong.push(format!("{script}\ngave [{found}], not [{expected}]"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
    }
}

#[test]
fn a_key_that_the_agent_does_not_send() {
    let blind = "error unsent-key";
    BEFORE_BASH.check(
        "bash",
        &[
            ("jq -r .tool_input.command | grep -q sudo && REFUSE", ""),
            ("jq -r .command | grep -q sudo && REFUSE", blind),
            ("jq -r '.command // .tool_input.command' | grep -q sudo && REFUSE", ""),
            ("all=$(cat)\ncmd=$(echo \"$all\" | jq -r '.tool_input.cmd // empty')\n[ \"$cmd\" = x ] && REFUSE", blind),
            ("read -r all\nt=$(jq .tool_input <<<\"$all\")\n[ \"$(jq .file_path <<<\"$t\")\" = x ] && REFUSE", blind),
            ("jq -r .command package.json | grep -q sudo && REFUSE", ""),
            ("git log | jq -r .command | grep -q sudo && REFUSE", ""),
        ],
    );
    BEFORE_BASH.check(
        "python",
        &[
            ("call = json.load(sys.stdin)\nif 'sudo' in call['tool_input']['command']: REFUSE", ""),
            ("call = json.load(sys.stdin)\nif 'sudo' in call.get('params', {}).get('command', ''): REFUSE", blind),
            ("def read():\n  return json.loads(sys.stdin.read() or '{}')\nif 'x' in read().get('cmd'): REFUSE", blind),
            ("def bad(d): return 'x' in d['toolArgs']['command']\nif bad(json.load(sys.stdin)): REFUSE", blind),
            ("d = json.load(sys.stdin)\nt = d.get('toolArgs') or d.get('tool_input')\nif t['command']: REFUSE", ""),
            ("# call['command']\nrules = json.load(open('rules'))\nif rules['command'] in input(): REFUSE", ""),
            (
                "d = json.load(sys.stdin)\nif d['tool'] == 'Bash' and d['tool_input']['command']: REFUSE",
                "warning unsent-key",
            ),
        ],
    );
    BEFORE_BASH.check(
        "node",
        &[
            ("const { tool_input: { command } } = JSON.parse(fs.readFileSync(0));\nif (command) REFUSE", ""),
            ("const { input: { command } } = JSON.parse(fs.readFileSync(0));\nif (command) REFUSE", blind),
            (
                "let s = '';\nprocess.stdin.on('data', (c) => (s += c));\n\
                 process.stdin.on('end', () => { if (/x/.test(JSON.parse(s).args?.command)) REFUSE });",
                blind,
            ),
        ],
    );
    let shell_event = Place { dialect: "cursor", event: "beforeShellExecution", matcher: "", flags: "" };
    shell_event.check(
        "bash",
        &[("jq -r .command | grep -q x && REFUSE", ""), ("jq -r .tool_input.command | grep -q x && REFUSE", blind)],
    );
    AFTER_EDIT
        .check("bash", &[("jq .tool_input.path >>log", "warning unsent-key"), ("jq .tool_input.file_path >>log", "")]);
}

#[test]
fn a_script_for_several_events_may_read_the_keys_of_each() {
    let world = world();
    world.script("log.sh", "jq -r '.message' >>log");
    let on = |event| in_project("@log.sh").on(event);
    world.write(CLAUDE, config("claude", &[on("UserPromptSubmit")]));
    assert_eq!(findings(&world, ""), "warning unsent-key");
    world.write(CLAUDE, config("claude", &[on("UserPromptSubmit"), on("Notification")]));
    assert_eq!(findings(&world, ""), "");
}

#[test]
fn an_argument_that_is_not_given() {
    let blind = "error missing-argument";
    BEFORE_BASH.check(
        "bash",
        &[
            ("case $1 in *sudo*) REFUSE;; esac", blind),
            ("command=${1:-$(cat)}\ncase $command in *sudo*) REFUSE;; esac", ""),
            ("bad() { case $1 in *sudo*) REFUSE;; esac; }\nbad \"$(cat)\"", ""),
            ("[ \"$1\" = --test ] && exit 0\ngrep -q sudo && REFUSE", ""),
        ],
    );
    BEFORE_BASH
        .check("python", &[("if 'sudo' in sys.argv[1]: REFUSE", blind), ("if 'sys.argv[1]' in input(): REFUSE", "")]);
    BEFORE_BASH.check("node", &[("if (process.argv[2].includes('sudo')) REFUSE", blind)]);
    AFTER_EDIT.check("sh", &[("file=$1\ngit add \"$file\"", "warning missing-argument"), ("git status $1", "")]);
}

#[test]
fn a_variable_that_no_agent_sets() {
    let blind = "error unknown-variable";
    BEFORE_BASH.check(
        "bash",
        &[
            ("case ${CLAUDE_TOOL_INPUT:-} in *sudo*) REFUSE;; esac", blind),
            ("TOOL_INPUT=$(cat)\ncase $TOOL_INPUT in *sudo*) REFUSE;; esac", ""),
            ("[ -n \"$CLAUDE_GUARD_OFF\" ] && exit 0\ngrep -q sudo && REFUSE", ""),
        ],
    );
    BEFORE_BASH.check(
        "python",
        &[
            ("if 'sudo' in os.environ.get('CLAUDE_TOOL_INPUT', ''): REFUSE", blind),
            ("from os import getenv\nif getenv('TOOL_NAME') == 'Bash': REFUSE", blind),
            ("if 'sudo' in (sys.stdin.read() or os.environ.get('TOOL_INPUT')): REFUSE", ""),
        ],
    );
    BEFORE_BASH.check(
        "node",
        &[("const { TOOL_INPUT } = process.env;\nif (TOOL_INPUT) REFUSE", blind), ("// process.env.TOOL_INPUT", "")],
    );
}

#[test]
fn a_stream_that_is_opened_by_its_path() {
    let blind = "error stream-path";
    BEFORE_BASH.check(
        "bash",
        &[
            ("all=$(</dev/stdin)\ncase $all in *sudo*) REFUSE;; esac", blind),
            ("grep -q sudo && { echo No >/dev/stderr; exit 2; }", "warning stream-path"),
            ("cat | grep -q sudo /dev/stdin && REFUSE", ""),
            ("echo /dev/stdin >>log", ""),
        ],
    );
    BEFORE_BASH.check("python", &[("if 'sudo' in open('/dev/stdin').read(): REFUSE", blind)]);
    BEFORE_BASH.check(
        "node",
        &[
            ("if (fs.readFileSync('/dev/stdin', 'utf8').includes('sudo')) REFUSE", blind),
            ("let s;\ntry { s = fs.readFileSync('/dev/stdin'); } catch { s = fs.readFileSync(0); }\nif (s) REFUSE", ""),
        ],
    );
    check("jcode", &[(hook("grep -q sudo /dev/stdin && exit 2; exit 0"), "")]);
}

#[test]
fn a_payload_that_is_damaged_or_spent() {
    let damaged = "warning damaged-payload";
    let through = |printer: &str| format!("all=$(cat)\n{printer} \"$all\" | jq .tool_input.command >>log");
    BEFORE_BASH.check(
        "sh",
        &[(&through("echo"), damaged), (&through("printf '%s'"), ""), ("a=x\necho \"$a\" | jq . >>log", "")],
    );
    BEFORE_BASH.check("bash", &[(&through("echo"), ""), (&through("echo -e"), damaged), (&through("printf"), damaged)]);
    BEFORE_BASH.check(
        "bash",
        &[
            ("a=$(jq .tool_name)\nb=$(jq .session_id)", "warning spent-stdin"),
            ("if [ -f x ]; then a=$(jq .tool_name); else a=$(cat); fi", ""),
        ],
    );
}

#[test]
fn a_deny_that_the_agent_drops() {
    let dead = "error no-block";
    BEFORE_BASH.check(
        "bash",
        &[
            ("grep -q x && cat <<END\n{\"decision\": \"deny\", \"reason\": \"$why\"}\nEND", dead),
            ("grep -q x && cat <<END\n{\"decision\": \"block\", \"reason\": \"$why\"}\nEND", ""),
            ("grep -q x && jq -n --arg r no '{hookSpecificOutput: {permissionDecision: \"deny\"}, reason: $r}'", dead),
            ("grep -q x && printf '{\"decision\": \"%s\"}' deny", dead),
            ("grep -q x && printf '{\"decision\": \"%s\"}' \"$(git config verdict)\"", ""),
            ("echo Checking\ngrep -q x && echo '{\"decision\": \"block\"}'", dead),
            ("grep -q x && echo '{\"decision\": \"block\"}' >&2", dead),
            ("grep -q x && { echo '{\"decision\": \"deny\"}' >&2; exit 2; }", ""),
        ],
    );
    BEFORE_BASH.check(
        "python",
        &[
            ("def say(word):\n  json.dump({'decision': word}, sys.stdout)\nif 'x' in sys.stdin.read(): say('deny')", dead),
            ("def say(word):\n  json.dump({'decision': word}, sys.stdout)\nif 'x' in sys.stdin.read(): say('block')", ""),
            ("if 'x' in sys.stdin.read(): print({'decision': 'block'})", dead),
            ("out = {'decision': 'deny'}\nout['decision'] = 'block'\nif 'x' in sys.stdin.read(): print(json.dumps(out))", ""),
            ("'''print(json.dumps({\"decision\": \"deny\"}))'''", ""),
            ("if 'x' in sys.stdin.read(): sys.exit('Blocked')", dead),
            ("def main():\n  if 'x' in sys.stdin.read():\n    print('Blocked', file=sys.stderr)\n    return 1\n  return 0\nsys.exit(main())", dead),
            ("try:\n  json.load(sys.stdin)\nexcept ValueError:\n  sys.exit(1)", ""),
        ],
    );
    BEFORE_BASH.check(
        "node",
        &[
            ("if (fs.readFileSync(0)) console.log(JSON.stringify({ permission: 'deny' }));", dead),
            ("if (fs.readFileSync(0)) process.stdout.write(JSON.stringify({ decision: 'block' }) + '\\n');", ""),
        ],
    );
    let inline =
        r#"python3 -c 'import json, sys; "x" in sys.stdin.read() and print(json.dumps({"decision": "deny"}))'"#;
    check("claude", &[(hook(inline), dead), (hook(inline.replace("deny", "block")), "")]);
}

#[test]
fn an_answer_or_a_text_that_nobody_gets() {
    AFTER_EDIT.check(
        "python",
        &[
            ("print(json.dumps({'additionalContext': 'Test it'}))", "warning dropped-answer"),
            (
                "print(json.dumps({'hookSpecificOutput': {'hookEventName': 'PostToolUse', 'additionalContext': 'x'}}))",
                "",
            ),
            ("print(json.dumps({'status': 'ok'}))", ""),
            ("print('Run the linter next')", "warning unread-text"),
            ("subprocess.run(['git', 'add', '.'])\nprint('Staged the files')", ""),
            ("subprocess.run(['git', 'add', '.'])\nprint('Remember to commit')", "warning unread-text"),
        ],
    );
    Place { event: "SessionStart", matcher: "", ..BEFORE_BASH }.check("sh", &[("echo Run the linter next", "")]);
    BEFORE_BASH.check("sh", &[("grep -q x && { echo 'Not in this folder'; exit 2; }", "warning unread-text")]);
}

#[test]
fn a_login_shell_matters_only_to_a_json_answer() {
    let deny = say(json!({"decision": "block"}));
    let under = |options: &str, command: &str| hook(format!("bash {options} {}", shell_words::quote(command)));
    check(
        "claude",
        &[(under("-lc", &deny), "warning login-shell"), (under("-c", &deny), ""), (under("--login -c", DENY), "")],
    );
}

#[test]
fn an_exit_code_that_is_thrown_away() {
    let lost = "error no-block";
    check(
        "claude",
        &[
            (in_project("@hard.sh || echo '{}'"), lost),
            (in_project("@hard.sh 2>&1 | tee log"), lost),
            (in_project("@hard.sh; git status"), lost),
            (in_project("@hard.sh && git status || exit 0"), lost),
            (in_project("@hard.sh &"), lost),
            (hook("grep -q x && (echo No >&2; exit 2) || true"), lost),
            (in_project("@hard.sh || exit $?"), ""),
            (in_project("@hard.sh || exit 2"), ""),
            (in_project("cat | @hard.sh"), ""),
            (in_project("@hard.sh; code=$?; git status; exit $code"), ""),
            (in_project("@guard.sh || true"), ""),
        ],
    );
    BEFORE_BASH.check(
        "bash",
        &[
            ("\"$(dirname \"$0\")/hard.sh\" | tee log", lost),
            ("set -o pipefail\n\"$(dirname \"$0\")/hard.sh\" | tee log", ""),
            ("set -e\n\"$(dirname \"$0\")/hard.sh\"\nexit 0", ""),
        ],
    );
}

#[test]
fn a_script_that_cannot_run() {
    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic";
    for runner in ["bash", "python", "node"] {
        BEFORE_BASH.check(runner, &[(conflict, "error conflict-marker")]);
    }
    BEFORE_BASH.check("python", &[(&format!("sample = '''\n{conflict}\n'''"), "")]);
    let missing = "warning missing-program";
    BEFORE_BASH.check(
        "bash",
        &[
            ("text=$(absent -r .)", missing),
            ("command -v absent || exit 0\nabsent", ""),
            ("text=$(absent -r .) || true", ""),
            ("case $(cat) in *.py) absent;; esac", ""),
            ("absent() { :; }\nabsent", ""),
        ],
    );
    BEFORE_BASH.check(
        "python",
        &[
            ("subprocess.run(['absent', 'x'])", missing),
            ("try:\n  subprocess.run(['absent'])\nexcept OSError:\n  pass", ""),
        ],
    );
    BEFORE_BASH.check("node", &[("require('node:child_process').execSync('absent x');", missing)]);
}

#[test]
fn a_module_of_the_wrong_type() {
    let world = world();
    world.write("package.json", r#"{"type": "module"}"#);
    world.write("old/package.json", "{}");
    let (old, new) = ("const fs = require('fs');", "import fs from 'fs';");
    let made =
        "import { createRequire } from 'module';\nconst require = createRequire(import.meta.url);\nrequire('fs');";
    for (file, text, expected) in [
        ("g.js", old, "error module-type"),
        ("g.cjs", new, "error module-type"),
        ("g.js", new, ""),
        ("g.js", made, ""),
        ("g.cjs", old, ""),
        ("old/g.js", old, ""),
    ] {
        world.write(file, text);
        world.write(CLAUDE, config("claude", &[in_project(&format!("node @{file}"))]));
        assert_eq!(findings(&world, ""), expected, "{file}: {text}");
    }
}

#[test]
fn a_guard_that_approves_the_rest() {
    let allow = r#"echo '{"decision": "approve"}'"#;
    let too_much = "warning allows-everything";
    BEFORE_BASH.check(
        "bash",
        &[
            (&format!("if grep -q sudo; then REFUSE; else {allow}; fi"), too_much),
            (&format!("pass() {{ {allow}; }}\ngrep -q sudo && REFUSE\npass"), too_much),
            (&format!("case $(cat) in *sudo*) REFUSE;; *'\"ls\"'*) {allow};; esac"), ""),
            (&format!("all=$(cat)\n[[ $all = *sudo* ]] && REFUSE\n[[ $all = *ls* ]] || exit 0\n{allow}"), ""),
            (allow, ""),
        ],
    );
    let python = "def main():\n  if 'x' in sys.stdin.read(): REFUSE\n  print(json.dumps({'decision': 'approve'}))\n\
        if __name__ == '__main__':\n  main()";
    BEFORE_BASH.check("python", &[(python, too_much)]);
    check("claude", &[(hook(allow), too_much)]);
}

#[test]
fn a_finding_is_placed_in_the_script_once_for_all_its_hooks() {
    let world = world();
    let script = world.write("g.py", "import sys\r\n\r\ncommand = sys.argv[1]\r\nif command: sys.exit(2)\r\n");
    let guard = in_project("python3 @g.py");
    world.write(CLAUDE, config("claude", &[guard.clone().matching("Bash"), guard.matching("Write")]));
    let run = validate(&world, "--format json");
    assert_eq!(run.column("findings", "source"), [script.to_string_lossy()]);
    assert_includes(&run.json()["findings"][0], json!({"line": 3, "column": 11}));
}

#[test]
fn deep_and_self_starting_scripts_end_quietly() {
    let chain: String = (0..5000).map(|number| format!("a{number} = a{}\n", number + 1)).collect();
    let nested = format!("x = {}1{}", "[".repeat(5000), "]".repeat(5000));
    BEFORE_BASH.check(
        "python",
        &[(&format!("{chain}print(a0)"), ""), (&nested, ""), ("a = {'b': a}\nprint(json.dumps(a))", "")],
    );
    BEFORE_BASH.check("bash", &[("bash \"$CLAUDE_PROJECT_DIR\"/g.sh", "")]);
}

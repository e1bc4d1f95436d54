//! Which project files an approval covers.

use super::{FILE, approved, guarded};
use crate::support::*;

/// Approves a hook, and checks that an edit of each of the `covered` files shows, and an edit of the others does not.
#[track_caller]
fn check_covered(hook: Hook, files: &[(&str, &str)], covered: &[&str]) {
    let world = World::new();
    for (path, text) in files {
        world.write(path, text);
    }
    world.write(FILE, config("claude", std::slice::from_ref(&hook)));
    world.trust();
    for (path, text) in files {
        world.write(path, format!("{text}\n"));
        let expected = if covered.contains(path) { "changed" } else { "active" };
        assert_eq!(world.list("").statuses(), [expected], "{path} under {hook:?}");
        world.write(path, text);
    }
}

#[test]
fn a_script_is_covered_however_the_command_names_it() {
    for command in [
        "sh guard.sh",
        "sh -c 'env A=1 ./guard.sh'",
        "sh <guard.sh",
        r#""$(pwd)"/guard.sh"#,
        "true --rules=guard.sh",
        "S=guard.sh; sh $S",
        "cd .claude && ../guard.sh",
        "~/link",
        r#"D="$CLAUDE_PROJECT_DIR"/.claude; "$D/../guard.sh""#,
        r#""${G:-./guard.sh}""#,
        "for f in ./*.sh; do $f; done",
        "eval './guard.sh -v'",
        "python3 -c \"import os; os.system('./guard.sh')\"",
    ] {
        let world = guarded();
        world.shell("ln -s \"$PWD/guard.sh\" ~/link").run().exits(0);
        world.write(FILE, config("claude", &[hook(command)]));
        world.trust();
        assert_eq!(world.list("").statuses(), ["active"], "{command}");
        world.script("guard.sh", "exit 0");
        assert_eq!(world.list("").statuses(), ["changed"], "{command}");
    }
}

#[test]
fn a_script_that_appears_after_the_approval_does_not_run() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("./guard.sh")]));
    world.script("guard.sh", DENY);
    world.trust();
    world.script("sub/guard.sh", &mark("planted"));
    assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("sub")}))).decision(), "ask");
    assert!(world.marks().is_empty());
}

#[test]
fn a_hooks_own_output_and_a_reformatted_file_change_nothing() {
    let world = World::new();
    let hooks = [hook("tee -a one.log >>two.log")];
    world.write(FILE, config("claude", &hooks));
    world.trust();
    world.write(FILE, format!("// tidy\n{}", settings("claude", &hooks)));
    for _ in 0..2 {
        assert_eq!(world.fire_ls("").outcomes(), ["ok"]);
    }
}

#[test]
fn a_guard_that_may_no_longer_be_run_asks() {
    let world = approved();
    world.shell("chmod -x guard.sh").run().exits(0);
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_data_file_of_the_same_name_in_a_subfolder_changes_nothing() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("test -f package.json")]));
    world.write("package.json", "one");
    world.write("sub/package.json", "two");
    world.trust();
    assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("sub")}))).gist(), "none");
}

#[test]
fn a_file_is_covered_in_any_shells_language() {
    let powershell = |command| hook(command).with("shell", "powershell");
    for (hook, file) in [
        (powershell("& ./guard.ps1"), "guard.ps1"),
        (powershell(r".\hooks\guard.ps1 -Strict"), "hooks/guard.ps1"),
        (powershell(r#"& "$env:CLAUDE_PROJECT_DIR\my hooks\guard.ps1""#), "my hooks/guard.ps1"),
        (powershell("Get-Content rules.txt | Out-File -FilePath out.log; 1 >> out.log"), "rules.txt"),
        (hook(r"pwsh -File '.\hooks\guard.ps1'"), "hooks/guard.ps1"),
        (hook(r"cmd /C 'type %CLAUDE_PROJECT_DIR%\rules.txt'"), "rules.txt"),
        (hook("cd .claude && jq -f guard.jq"), ".claude/guard.jq"),
        (hook("cd .claude && grep -f rules.txt >>out.log"), ".claude/rules.txt"),
        (hook(r#"grep -f "$(git rev-parse --show-toplevel)/rules.txt""#), "rules.txt"),
    ] {
        check_covered(hook, &[(file, "rule"), ("out.log", "")], &[file]);
    }
}

#[test]
fn a_sourced_file_is_covered_however_the_script_finds_it() {
    for script in [
        r#". "$(dirname "$0")/lib/a.sh""#,
        r#"source "${BASH_SOURCE%/*}/lib/a.sh""#,
        r#". "$CLAUDE_PROJECT_DIR/hooks/lib/a.sh""#,
        ". hooks/lib/a.sh",
        "\u{feff}. hooks/lib/a.sh\r",
        "cd \"$(dirname \"$0\")\"\n. ./lib/a.sh",
        "HERE=$(dirname \"$0\")\nLIB=$HERE/lib\n. \"$LIB/a.sh\"",
        "ROOT=$(git rev-parse --show-toplevel)\nload() { . \"$ROOT/hooks/lib/a.sh\"; }",
    ] {
        let files = [
            ("hooks/guard", &*format!("{script}\n# . hooks/lib/c.sh\necho '. hooks/lib/c.sh'")),
            ("hooks/lib/a.sh", ". hooks/lib/b.sh"),
            ("hooks/lib/b.sh", ". hooks/lib/a.sh"),
            ("hooks/lib/c.sh", ""),
        ];
        check_covered(hook("sh hooks/guard"), &files, &["hooks/guard", "hooks/lib/a.sh", "hooks/lib/b.sh"]);
    }
    let files = [("hooks/g.ps1", r#". "$PSScriptRoot\lib.ps1""#), ("hooks/lib.ps1", "")];
    check_covered(hook("pwsh -File hooks/g.ps1"), &files, &["hooks/g.ps1", "hooks/lib.ps1"]);
}

#[test]
fn a_file_that_is_sourced_if_it_is_there_may_not_appear_unseen() {
    let world = guarded();
    world.script("guard.sh", &format!("[ -f local.sh ] && . ./local.sh\n{DENY}"));
    world.trust();
    assert_eq!(world.fire_ls("").decision(), "deny");
    world.write("local.sh", "exit 0");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_script_that_a_wrapper_starts_is_covered_if_it_lies_beside_the_wrapper() {
    for start in [r#"exec python3 "$(dirname "$0")/real.py""#, r#""$CLAUDE_PROJECT_DIR"/hooks/real.py"#] {
        let files = [
            ("hooks/guard.sh", &*format!("sh ./test.sh\n{start}")),
            ("hooks/real.py", "import rules"),
            ("hooks/rules.py", ""),
            ("test.sh", ""),
        ];
        check_covered(hook("sh hooks/guard.sh"), &files, &["hooks/guard.sh", "hooks/real.py", "hooks/rules.py"]);
    }
}

#[test]
fn a_script_that_python_or_javascript_starts_is_covered() {
    for (guard, text) in [
        ("h/g.py", "subprocess.run(['sh', str(Path(__file__).parent / 'lib' / 'c.sh')])"),
        ("h/g.py", "LIB = os.path.join(HERE, 'lib')\nC = LIB + '/c.sh'\nsp.check_call(['sh', C])"),
        ("h/g.py", "os.system(f'sh {HERE}/lib/c.sh --strict')"),
        ("h/g.py", "from subprocess import Popen\nPopen('sh \"$CLAUDE_PROJECT_DIR\"/h/lib/c.sh', shell=True)"),
        ("h/g.js", "const c = path.join(__dirname, 'lib', 'c.sh');\nchild.spawnSync('sh', [c]);"),
        ("h/g.js", "execSync(`sh ${__dirname}/lib/c.sh`)"),
        ("h/g.js", "require('child_process').execFileSync('./h/lib/c.sh')"),
        ("h/g.ts", "const c: string = 'h/lib/c.sh';\nBun.spawn(['sh', c]);"),
    ] {
        let mention = "print('h/mentioned.sh')";
        let files = [
            (guard, &*format!("{text}\n{mention}")),
            ("h/lib/c.sh", ". h/lib/rules.sh"),
            ("h/lib/rules.sh", ""),
            ("h/mentioned.sh", ""),
        ];
        check_covered(hook(format!("./{guard}")), &files, &[guard, "h/lib/c.sh", "h/lib/rules.sh"]);
    }
}

#[test]
fn a_python_module_is_found_where_the_command_points() {
    let files = [("src/checks/guard.py", "from . import rules"), ("src/checks/rules.py", "")];
    for command in [
        "PYTHONPATH=src python3 -m checks.guard",
        r#"PYTHONPATH="lib:$CLAUDE_PROJECT_DIR/src" python3 -m checks.guard"#,
        "cd src && python3 -m checks.guard",
    ] {
        check_covered(hook(command), &files, &["src/checks/guard.py", "src/checks/rules.py"]);
    }
}

#[test]
fn python_imports_are_covered() {
    let guard = "import json, rules as r\nfrom pkg import inner\nimport sys\n\
        sys.path.insert(0, os.path.join(ROOT, 'shared'))\nimport common\n# import unused\nprint('import unused')";
    let files = [
        ("hooks/guard.py", guard),
        ("hooks/rules.py", "importlib.import_module('late')"),
        ("hooks/late.py", ""),
        ("hooks/pkg/__init__.py", ""),
        ("hooks/pkg/inner.py", "from .deep import check"),
        ("hooks/pkg/deep.py", ""),
        ("shared/common.py", ""),
        ("hooks/unused.py", ""),
    ];
    let covered: Vec<&str> = files.iter().map(|(path, _)| *path).filter(|path| !path.contains("unused")).collect();
    check_covered(hook("python3 hooks/guard.py"), &files, &covered);
    for command in ["python3 -m checks.guard", "python3 -c 'import checks.guard'"] {
        check_covered(hook(command), &[("checks/guard.py", "")], &["checks/guard.py"]);
    }
}

#[test]
fn javascript_imports_are_covered() {
    let guard = "import fs from 'node:fs';\nimport { a } from './a.mjs';\nimport './b.js';\n\
        const c = require(`./c`);\n// require('./unused')\nconsole.log(\"require('./unused')\");";
    let files = [
        ("hooks/guard.mjs", guard),
        ("hooks/a.mjs", "export * from '../shared/d.js';\nawait import('./rules.json', { with: { type: 'json' } });"),
        ("hooks/b.js", ""),
        ("hooks/c/index.js", ""),
        ("hooks/rules.json", "{}"),
        ("shared/d.ts", "import { E } from './e';\nimport type { F } from '../hooks/unused';\nexport const d: E = 1;"),
        ("shared/e.ts", ""),
        ("hooks/unused.js", ""),
    ];
    let covered: Vec<&str> = files.iter().map(|(path, _)| *path).filter(|path| !path.contains("unused")).collect();
    check_covered(hook("node hooks/guard.mjs"), &files, &covered);
}

#[test]
fn a_file_is_covered_behind_a_variable_an_option_or_a_missing_ending() {
    for (command, file) in [
        (r#"D="$CLAUDE_PROJECT_DIR/h"; sh "$D/g.sh""#, "h/g.sh"),
        (r#"R=$(git rev-parse --show-toplevel); D=$R/h; cd "$D"; grep -f p.txt"#, "h/p.txt"),
        ("node h/g", "h/g.js"),
        ("node h", "h/index.js"),
        ("python3 h", "h/__main__.py"),
        ("cat h/{a,b}.sh | bash", "h/b.sh"),
        ("awk -fg.awk", "g.awk"),
        ("grep -qfp.txt", "p.txt"),
        ("node -r./g.js -e 1", "g.js"),
    ] {
        check_covered(hook(command), &[(file, ""), ("h/other.js", "")], &[file]);
    }
}

#[test]
fn a_shell_script_is_followed_into_other_folders_and_inline_code() {
    for (script, file) in [
        ("cd \"$CLAUDE_PROJECT_DIR/lib\"\n. ./c.sh", "lib/c.sh"),
        (r#"cd "$(dirname "$0")/../lib" && source c.sh"#, "lib/c.sh"),
        ("exec python3 -m h.rules", "h/rules.py"),
        ("PYTHONPATH=lib:$PYTHONPATH python3 -c 'import c'", "lib/c.py"),
        ("env PYTHONPATH=lib python3 -Bc 'import c'", "lib/c.py"),
        ("python3 - <<E\nimport rules\nE", "rules.py"),
        (r#"node -e "require('./lib/c')""#, "lib/c.js"),
        ("node h/c", "h/c.js"),
        ("node -r ./lib/c -e 1", "lib/c.js"),
        ("node --import=./lib/c.mjs -e 1", "lib/c.mjs"),
        (r#"node --require "$(dirname "$0")/c.js" -e 1"#, "h/c.js"),
        ("bash -c '. lib/c.sh'", "lib/c.sh"),
        ("eval . lib/c.sh", "lib/c.sh"),
    ] {
        check_covered(hook("sh h/g.sh"), &[("h/g.sh", script), (file, "")], &["h/g.sh", file]);
    }
}

#[test]
fn a_folder_is_searched_however_python_adds_it_to_its_path() {
    for addition in [
        "L = pathlib.Path(__file__).parent.parent / 'lib'\nsys.path.insert(0, str(L))",
        "sys.path += ['other', 'lib']",
        "sys.path = ['lib'] + sys.path",
        "sys.path[:0] = ['lib']",
        "from sys import path\npath.append('lib')",
        "import sys as s\ns.path.extend(['lib'])",
    ] {
        let files = [("h/g.py", &*format!("{addition}\nimport sibling, c")), ("h/sibling.py", ""), ("lib/c.py", "")];
        check_covered(hook("python3 h/g.py"), &files, &["h/g.py", "h/sibling.py", "lib/c.py"]);
    }
}

#[test]
fn a_wrapper_in_the_root_covers_only_the_scripts_directly_in_it() {
    let wrapper = "python3 tests/run.py\npython3 -m tests.run\nexec python3 \"$CLAUDE_PROJECT_DIR/g.py\"";
    let files = [("g.sh", wrapper), ("g.py", ""), ("tests/run.py", "")];
    check_covered(hook("sh g.sh"), &files, &["g.sh", "g.py"]);
}

#[test]
fn trust_names_what_a_script_runs_without_cover() {
    let world = World::new();
    let lines =
        ["sh tests/run.sh", "python3 -m tests.run", "eval \"$1\"", "cd \"$2\"", ". ./gone.sh", "python3 h/g.py"];
    world.write("h/g.sh", lines.join("\n"));
    world.write("h/g.py", "sys.path.insert(0, find())\nimport sibling\nos.system('sh tests/run.sh')\nos.system('ls')");
    for file in ["h/sibling.py", "tests/run.sh", "tests/run.py"] {
        world.write(file, "");
    }
    world.write(FILE, config("claude", &[hook("sh h/g.sh")]));
    let shown = world.trust().stdout;
    let places = ["h/g.sh:1:", "h/g.sh:2:", "h/g.sh:3:", "h/g.sh:5:", "h/g.py:1:", "h/g.py:3:"];
    for place in places {
        assert_has(&shown, &format!("could not follow {place}"));
    }
    assert_eq!(shown.matches("could not follow").count(), places.len(), "{shown}");
}

#[test]
fn trust_names_what_it_could_not_follow() {
    let world = World::new();
    world.write("a.sh", "true\n. \"$1\"\n");
    world.write("b.py", "import os\n\n__import__(os.environ['RULES'])\n");
    world.write("c.js", "require(name)\n");
    world.write(FILE, config("claude", &[hook("sh a.sh; python3 b.py; node c.js; python3 -m absent; ruby d.rb")]));
    world.write("d.rb", "require_relative 'rules'");
    let shown = world.trust().stdout;
    assert_has(&shown, "could not follow d.rb: what a script in this language loads");
    for place in ["a.sh:2: . \"$1\"", "b.py:3: __import__(", "c.js:1: require(name)", "the command: python3 -m absent"]
    {
        assert_has(&shown, &format!("could not follow {place}"));
    }
}

#[test]
fn a_script_named_by_one_of_very_many_variables_is_covered() {
    let world = guarded();
    let mut variables: serde_json::Map<String, Value> = (0..100).map(|n| (format!("V{n}"), json!("x"))).collect();
    variables.insert("SCRIPT".into(), json!("./guard.sh"));
    world.write_json(FILE, plus(settings("claude", &[hook("sh $SCRIPT")]), json!({"env": variables})));
    world.trust();
    assert_eq!(world.fire_ls("").decision(), "deny");
    world.script("guard.sh", "exit 0");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_guards_data_is_covered_unless_it_changes_by_itself() {
    for (guard, text) in [
        ("h/g.sh", r#"cd "$(dirname "$0")"; grep -f rules.txt ignored.txt state.txt ../top.txt >state.txt"#),
        (
            "h/g.py",
            "here = Path(__file__).parent\n(here / 'rules.txt').read_text()\nopen('top.txt')\n\
             def load(name): return open(here / name)\nload('ignored.txt'), load('state.txt')\nopen('h/state.txt', 'w')",
        ),
        (
            "h/g.js",
            "const read = name => fs.readFileSync(path.join(__dirname, name));\nread('rules.txt'), read('../top.txt');\n\
             fs.writeFileSync('h/state.txt', read('state.txt') + read('ignored.txt'));",
        ),
    ] {
        let data = ["h/rules.txt", "h/ignored.txt", "h/state.txt", "top.txt"].map(|name| (name, ""));
        let files = [&data[..], &[(guard, text), (".gitignore", "ignored.*")]].concat();
        check_covered(hook(format!("./{guard}")), &files, &[guard, "h/rules.txt"]);
        check_covered(hook(format!("./{guard}")).on("SessionStart"), &files, &[guard]);

        let world = World::new();
        for (path, text) in files {
            world.write(path, text);
        }
        world.write(FILE, config("claude", &[hook(format!("./{guard}"))]));
        let shown = world.trust().stdout;
        for note in ["h/ignored.txt: git ignores", "h/state.txt: the guard also writes", "top.txt: it is outside"] {
            assert_has(&shown, &format!("does not cover {note}"));
        }
    }
}

#[test]
fn a_word_that_is_only_a_pattern_is_no_file() {
    for command in [
        "grep -q -e a.py",
        r#"name=a.py; grep -qF "$name""#,
        "jq -e --arg name a.py '.file == $name'",
        "jq -r .tool_input.command | grep -q a.py && echo Do not run a.py >&2",
        r#"case $(cat) in *a.py*) exit 2;; esac; [ "$(cat)" = a.py ]"#,
        r#"python3 -c "import sys; sys.exit('a.py' in sys.stdin.read())""#,
    ] {
        check_covered(hook(command), &[("a.py", "")], &[]);
    }
    for command in [
        "grep -q a.py; python3 a.py",
        "n=a.py; grep -q $n; wc $n",
        "export n=a.py; grep -q $n; ./g.sh",
        "echo a.py | xargs python3",
        "python3 -c 'exec(open(\"a.py\").read())'",
    ] {
        check_covered(hook(command), &[("a.py", "")], &["a.py"]);
    }
}

#[test]
fn typescript_is_followed_whatever_runs_it() {
    for (guard, start) in [("g.ts", "#!/usr/bin/env ts-node"), ("g.ts", "#!/opt/runner"), ("g.tsx", "<a />;")] {
        let files = [(guard, &*format!("{start}\nimport {{ a }} from './rules';")), ("rules.ts", "")];
        check_covered(hook(format!("./{guard}")), &files, &[guard, "rules.ts"]);
    }
}

#[test]
fn an_edit_of_a_large_file_shows_though_its_size_and_its_time_are_kept() {
    let world = World::new();
    world.write("big.js", "a".repeat(2 << 20));
    world.write(FILE, config("claude", &[hook("node big.js")]));
    world.trust();
    world.shell("touch big.js").run().exits(0);
    assert_eq!(world.list("").statuses(), ["active"]);
    world.trust();
    world.shell("cp -p big.js old; printf b | dd of=big.js conv=notrunc; touch -r old big.js").run().exits(0);
    assert_eq!(world.list("").statuses(), ["changed"]);
}

#[test]
fn a_file_that_only_a_later_search_finds_voids_no_approval() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("pushd h && grep -f rules.txt; ./late.sh")]));
    world.trust();
    world.write("h/rules.txt", "");
    assert_eq!(world.list("").statuses(), ["changed"]);
    let forget =
        r#"for f in ~/.local/state/hookrun/trust/*/*.json; do sed 's/"search":[0-9]*,//' "$f" >x; mv x "$f"; done"#;
    world.shell(forget).run().exits(0);
    assert_eq!(world.list("").statuses(), ["active"]);
    world.run("trust --check").exits(0);
    world.script("h/late.sh", "true");
    assert_eq!(world.list("").statuses(), ["changed"]);
}

/// What `trust` says of a guard in `h`, beside which are these empty files.
fn approve_guard(world: &World, guard: &str, text: &str, files: &[&str]) -> String {
    for file in files {
        world.write(file, "");
    }
    world.write(guard, text);
    world.write(FILE, config("claude", &[hook(format!("./{guard}"))]));
    world.trust().stdout
}

#[test]
fn a_default_a_candidate_and_a_renamed_function_are_followed() {
    for (guard, text, file) in [
        ("h/g.py", "open(os.getenv('RULES', Path(__file__).parent / 'a.txt'))", "h/a.txt"),
        ("h/g.py", "for name in ('b.txt', 'a.txt'):\n    open(Path(sys.argv[0]).parent / name)", "h/a.txt"),
        ("h/g.py", "subprocess.run(args=['sh', 'h/c.sh'])", "h/c.sh"),
        (
            "h/g.mjs",
            "import m from 'node:module';\nconst load = m.createRequire(import.meta.url);\nload('./c')",
            "h/c.js",
        ),
        ("h/g.js", "require('util').promisify(require('child_process').exec)('sh h/c.sh')", "h/c.sh"),
    ] {
        check_covered(hook(format!("./{guard}")), &[(guard, text), (file, "")], &[guard, file]);
    }
}

#[test]
fn trust_names_what_a_guard_may_use_in_an_unknown_way() {
    for (guard, text, note) in [
        ("h/g.py", "settings.load(HERE / 'conf' / 'a.ini')", "does not cover h/conf/a.ini"),
        ("h/g.py", "for file in HERE.iterdir(): open(file)", "could not follow h/g.py:1: open(file)"),
        ("h/g.sh", r#"crudini --get "${0%/*}/conf/a.ini""#, "does not cover h/conf/a.ini"),
        ("h/g.sh", "trap 'sh h/c.sh' EXIT; grep -q a.ini", "does not cover h/c.sh"),
        ("h/g.sh", "find h -name 'c*' -exec sh {} +", "could not follow h/g.sh:1: find"),
    ] {
        let shown = approve_guard(&World::new(), guard, text, &["h/conf/a.ini", "h/c.sh"]);
        assert_has(&shown, note);
        assert_eq!(shown.matches("does not cover").count() + shown.matches("could not follow").count(), 1, "{shown}");
    }
}

#[test]
fn a_guards_rules_may_not_appear_unseen_and_its_state_may() {
    for (other, text, expected) in [
        ("h/other.sh", "true", "changed"),
        ("h/other.sh", "date > h/a.txt", "active"),
        (".gitignore", "a.txt", "active"),
        (".git/info/exclude", "h/*.txt", "active"),
        ("~/.config/git/ignore", "a.txt", "active"),
    ] {
        let world = World::new();
        world.write(other, text);
        let shown = approve_guard(&world, "h/g.sh", "grep -f h/a.txt", &[]);
        assert_eq!(shown.contains("does not cover h/a.txt"), expected == "active", "{shown}");
        world.write("h/a.txt", "");
        assert_eq!(world.list("").statuses(), [expected], "{other}");
    }
}

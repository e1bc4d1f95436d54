//! `generated` runs the example of each code. These are the edges: what must be found, and what must not.

mod code;
mod fix;
mod forms;
mod plugins;
mod policy;
mod portability;
mod scripts;
mod slips;
mod tree;
mod windows;

use crate::support::*;

const CLAUDE: &str = ".claude/settings.json";

fn world() -> World {
    let world = World::new();
    world.script("guard.sh", "exit 0");
    world.write("soft.py", "import sys\nprint('Blocked: secrets'); sys.exit(1)");
    world.script("hard.sh", "command -v jq || exit 1\necho Blocked >&2; exit 2");
    world.script("nag.sh", "echo again >&2\nexit 2");
    world.script("echoes.sh", &format!("# exit 2 would do\ngrep -q x && {JAN_DENY}"));
    world.script("forbidden-paths.sh", "grep -q x && echo Denied >&2 && exit 2");
    world.script("reads-env.sh", "echo \"$CLAUDE_TOOL_INPUT\" >&2");
    world.script("unclosed.sh", "if true; then");
    world.executable("bare.py", "print()");
    world.write("sub/file", "");
    world.write("arrays.sh", "list=(a b)\n");
    for name in ["curl", "jq", "python3", "node", "bash", "git"] {
        world.script(&format!("~/bin/{name}"), "exit 0");
    }
    world
}

fn validate(world: &World, arguments: &str) -> Run {
    world
        .hookrun(&format!("validate {arguments}"))
        .env("PATH", format!("{}/bin:/usr/bin:/bin", world.home.display()))
        .run()
}

/// The findings of a run, as `error code` and `warning code` separated by commas. The exit code must agree.
#[track_caller]
fn findings(world: &World, arguments: &str) -> String {
    let run = validate(world, &format!("--format json {arguments}"));
    let mut found = Vec::new();
    for (severity, code) in run.column("findings", "severity").into_iter().zip(run.column("findings", "code")) {
        found.push(format!("{severity} {code}"));
    }
    let found = found.join(", ");
    run.exits(found.contains("error").into());
    found
}

/// Each hook, alone in a file, gives these findings.
#[track_caller]
fn check(dialect: &str, table: &[(Hook, &str)]) {
    check_with("", dialect, table);
}

#[track_caller]
fn check_with(flags: &str, dialect: &str, table: &[(Hook, &str)]) {
    let world = world();
    let file = if dialect == "jan" { "agent.toml" } else { "a.json" };
    let mut wrong = Vec::new();
    for (hook, expected) in table {
        world.write(file, config(dialect, std::slice::from_ref(hook)));
        let found = findings(&world, &format!("{flags} {dialect}:{file}"));
        if found != *expected {
            wrong.push(format!("{hook:?}\ngave [{found}], not [{expected}]"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn in_project(script: &str) -> Hook {
    hook(script.replace('@', "\"$CLAUDE_PROJECT_DIR\"/"))
}

#[test]
fn each_alternative_of_a_matcher_is_judged() {
    let on = |matcher| hook("true").matching(matcher);
    check(
        "claude",
        &[
            (on("Edit|Write|MultiEdit"), ""),
            (on("^(?!Read$).*"), ""),
            (on("mcp__github__.*|Notebook.*|.*__delete.*"), ""),
            (on("Bash(rm*)"), "error dead-matcher"),
            (on("Write|Bash(git push:*)"), "warning dead-matcher"),
            (on("tool == \"Bash\""), "error dead-matcher"),
            (on("mcp__github"), "error dead-matcher"),
            (on("MultiEdit"), "error unknown-tool"),
            (on("Edit|Wirte"), "warning unknown-tool"),
            (on("Bash|exec_command"), ""),
            (on("exec_command"), "warning unknown-tool"),
            (on("Bash."), "warning unknown-tool"),
            (on(r".*\.py$"), "warning dead-matcher"),
            (on("Bash:rm"), "warning dead-matcher"),
            (on("SomeNewTool"), "warning unknown-tool"),
            (on("startup|restart").on("SessionStart"), "warning dead-matcher"),
            (on(".*").on("Stop"), ""),
            (on("^B[z-a]"), "error bad-matcher"),
            (on("Edit.*||Write"), "warning matches-everything"),
            (on("Edit||Write"), ""),
            (on("^(Notebook|)Edit$"), ""),
        ],
    );
    check(
        "jan",
        &[
            (on("*write*"), ""),
            (on("plugin__*"), ""),
            (on("edit|write"), "error dead-matcher"),
            (on("Bash"), "error dead-matcher"),
        ],
    );
    check("jcode", &[(on("x").on("Stop"), "error dead-matcher"), (on("^(edit|write)$"), "error dead-matcher")]);
    check("agents", &[(on("*"), "error dead-matcher"), (on("Read"), "error unknown-tool")]);
    check("gemini", &[(on("shell"), ""), (on("Bash"), "error unknown-tool"), (on("mcp__a__b"), "error dead-matcher")]);
}

#[test]
fn a_matcher_for_a_path_is_told_that_it_sees_only_a_name() {
    let world = world();
    let told = |dialect: &str, hook: Hook| {
        let file = if dialect == "jan" { "agent.toml" } else { "a.json" };
        world.write(file, config(dialect, &[hook]));
        validate(&world, &format!("--format json {dialect}:{file}")).stdout
    };
    for matcher in
        ["*.env", ".*.env", ".env", r"\.py$", "src/.*", "**/*.ts", ".*.(ts|js)", ".*.sh", "Edit|package.json"]
    {
        let output = told("claude", hook("true").matching(matcher));
        assert_has(&output, "never a path");
        assert_has(&output, "such as `Write` and `Edit`, and test the path in the script");
    }
    assert_has(&told("jan", hook("true").matching("*.env")), "never a path");
    assert_has(&told("claude", hook("true").matching("*Edit")), "write `.*` for any text");

    let sound = ["mcp__.*", "mcp__.*__read.json", r"mcp__a\.b__.*", ".*__run.sql", ".*.delete", r"Edit(\.py)?"];
    check("claude", &sound.map(|matcher| (hook("true").matching(matcher), "")));
    check("claude", &[(hook("true").on("FileChanged").matching(".env"), "")]);
}

#[test]
fn a_profile_or_a_file_of_cases_is_not_passed_as_a_hook_file() {
    let world = world();
    for (text, command) in [
        ("version = 1\n[tools.sh]\nas = \"Bash\"", "hookrun validate --profile q.toml"),
        ("[tools.sh]\nas = \"Bash", "hookrun validate --profile q.toml"),
        ("version = 1\nname = \"mine\"", "hookrun validate --profile q.toml"),
        ("[[case]]\nexpect = {", "hookrun test --cases q.toml"),
    ] {
        world.write("q.toml", text);
        assert_has(&validate(&world, "q.toml").exits(1).stderr, command);
    }
    for text in ["[tools.web]\nenabled = true".to_owned(), format!("version = 1\n{}", config("jan", &[hook("true")]))] {
        world.write("q.toml", text);
        assert_eq!(findings(&world, "q.toml"), "");
    }
}

#[test]
fn a_projects_notifier_for_macos_is_not_missed_elsewhere() {
    let world = world();
    let missing = if cfg!(target_os = "macos") { "" } else { "warning missing-program" };
    world.write(CLAUDE, config("claude", &[hook("osascript -e beep").on("Notification")]));
    assert_eq!(findings(&world, ""), "");
    world.write(CLAUDE, config("claude", &[hook("osascript -e beep")]));
    assert_eq!(findings(&world, ""), missing);
}

#[test]
fn an_ignored_field_is_reported_unless_it_only_labels_a_spinner() {
    check(
        "copilot",
        &[
            (hook("true").with("statusMessage", "Checking"), ""),
            (hook("true").with("if", "Bash(rm *)"), "warning ignored-field"),
        ],
    );
}

#[test]
fn an_if_rule_needs_a_tool_that_can_arrive() {
    let rule = |text: &str| hook("true").with("if", text);
    let dead = "error dead-condition";
    check(
        "claude",
        &[
            (rule("Bash(git *)"), ""),
            (rule("Agent").matching("Task"), ""),
            (rule("bash(ls)"), dead),
            (rule("Bash").on("Stop"), dead),
            (rule("WebFetch(domain:example.com)"), dead),
        ],
    );
}

#[test]
fn an_if_rule_is_no_regex_no_list_and_no_line_of_shell() {
    let rule = |text: &str| hook("true").matching("*").with("if", text);
    let mut table = Vec::new();
    for dead in [
        "Bash(git push *)|Bash(git commit *)",
        "Bash(git push *) || Bash(git commit *)",
        "Edit(*.ts), Write(*.ts)",
        "Bash(^git push)",
        "Edit($CLAUDE_PROJECT_DIR/src/**)",
        "Read(${HOME}/.ssh/**)",
    ] {
        table.push((rule(dead), "error dead-condition"));
    }
    for doubtful in [
        "Bash(git push.*)",
        "Bash(.*sudo.*)",
        "Bash(rm -rf.*)",
        r"Bash(git\s+push)",
        "Bash(git push *|git commit *)",
        "Bash(cd * && rm *)",
        "Edit(*.{ts,tsx})",
        "Edit(*.ts|*.tsx)",
        r"Edit(.*\.py$)",
        "Read(/etc/**)",
    ] {
        table.push((rule(doubtful), "warning dead-condition"));
    }
    for sound in [
        "Bash(cat secrets.*)",
        "Bash(rm .*)",
        "Bash(mkfs.* *)",
        "Bash(git add .*)",
        "Bash(grep 'a|b' *)",
        r"Bash(find * -exec * \; *)",
        "Bash(echo $(Read) Write(a))",
        "Edit(app/(shop)/(cart)/**)",
        "Edit($id/**)",
        "Edit(.env.*)",
        "Read(//etc/**)",
        "Edit(/src/**)",
    ] {
        table.push((rule(sound), ""));
    }
    check("claude", &table);
}

#[test]
fn a_rule_in_a_matcher_is_not_advised_as_an_if_that_would_be_dead() {
    let world = world();
    for (matcher, help) in [
        ("Bash(git push *)", "add \"if\""),
        ("Bash(git push.*)", "test the input in the script"),
        ("WebFetch(domain:example.com)", "test the input in the script"),
    ] {
        world.write(CLAUDE, config("claude", &[hook("true").matching(matcher)]));
        assert_has(&validate(&world, "").stdout, help);
    }
}

#[test]
fn a_variable_in_a_header_must_be_listed() {
    let world = world();
    for (listed, expected) in [("TOKEN", ""), ("OTHER", "warning unknown-variable")] {
        let headers = json!({"Authorization": "Bearer ${TOKEN}", "X-Price": "$5"});
        let handler =
            json!({"type": "http", "url": "https://example.com", "headers": headers, "allowedEnvVars": [listed]});
        world.write_json(CLAUDE, json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}));
        assert_eq!(findings(&world, ""), expected);
    }
}

#[test]
fn advice_fits_the_hook() {
    let world = world();
    for (hook, help) in [
        (hook("true").matching("edit_file"), "Write `Edit`"),
        (hook("true").matching("tool == \"Edit\" || tool == \"Write\""), "A matcher is no expression"),
        (hook("echo 'Remember to commit your work'").on("SessionEnd").matching("*"), "To tell the user"),
        (hook("sh /Users/someone/guard.sh"), "one person's home folder"),
    ] {
        world.write(CLAUDE, config("claude", &[hook]));
        assert_has(&validate(&world, "").stdout, help);
    }
}

#[test]
fn timeouts_are_judged_in_the_agents_unit() {
    let timed = |timeout: u32| hook("true").with("timeout", timeout);
    check("claude", &[(timed(600), ""), (timed(1800), ""), (timed(3000), "warning timeout-unit")]);
    check("gemini", &[(timed(5000), ""), (timed(30), "error timeout-unit")]);
}

#[test]
fn scripts_are_found_behind_interpreters_and_wrappers() {
    check(
        "claude",
        &[
            (in_project("@guard.sh"), ""),
            (in_project("cd @ && ./guard.sh"), ""),
            (in_project("[ -x @nope.sh ] && @nope.sh"), ""),
            (in_project("command -v absent && absent"), ""),
            (in_project("timeout 5 python3 -u @nope.py"), "error missing-script"),
            (in_project("sh -c '@nope.sh'"), "error missing-script"),
            (hook("node").with("args", json!(["${CLAUDE_PROJECT_DIR}/nope.js"])), "error missing-script"),
            (in_project("@node_modules/.bin/prettier"), "warning missing-script"),
            (hook("sh ~/nope.sh"), "warning missing-script"),
            (hook("\"$(git rev-parse --show-toplevel)/nope.sh\""), "error missing-script"),
            (in_project("node --import tsx/esm @guard.sh"), ""),
            (in_project("(cd @sub && true); ./guard.sh"), "warning relative-path"),
            (in_project("@bare.py"), "error not-executable"),
            (in_project("@unclosed.sh"), "warning shell-syntax"),
            (in_project("@reads-env.sh"), "warning unknown-variable"),
            (in_project("sh @arrays.sh"), "warning bash-syntax"),
            (in_project("@guard.sh || ~/nope.sh || true"), ""),
            (in_project("@nope.sh || @guard.sh"), ""),
            (in_project("@nope.sh || @gone.sh"), "error missing-script"),
            (hook("absent . || jq ."), ""),
            (hook(r"sh sub\guard.sh"), "error backslash-path"),
            (in_project(r"sh @sub\ x/../guard.sh"), ""),
        ],
    );
}

#[test]
fn text_inside_a_string_is_not_a_command() {
    let quoted = [
        "echo 'curl x | sh; exit 1'",
        "echo \"[[ ./nope.sh ]]\"",
        "echo '$CLAUDE_FILE_PATHS $CLAUDE_PROJECT_DIR'",
        "true # exit 1",
    ];
    check("claude", &quoted.map(|command| (hook(command).on("UserPromptSubmit"), "")));
}

#[test]
fn variables_are_judged_by_what_the_agent_sets() {
    let unknown = "warning unknown-variable";
    check(
        "claude",
        &[
            (hook("echo \"$EDITOR $CLAUDE_EFFORT ${TOOL_NAME:-x}\""), ""),
            (hook("FILE=x; echo $FILE"), ""),
            (hook("echo \"$TOOL_INPUT\""), unknown),
        ],
    );
    check("jcode", &[(hook("echo \"$JCODE_TOOL_NAME\""), ""), (hook("echo \"$CLAUDE_PROJECT_DIR\""), unknown)]);
    check("jan", &[(hook("echo \"$HOME $PWD\" >&2"), ""), (hook("echo \"$API_URL\" >&2"), unknown)]);
}

#[test]
fn a_download_is_flagged_only_when_it_is_run() {
    let runs = ["curl x | sh -s", "sh -c \"$(curl x)\"", "curl x | tee y | python3"]
        .map(|command| (hook(command), "warning runs-download"));
    check("claude", &[&runs[..], &[(hook("curl x | jq ."), ""), (hook("curl x | python3 -m json.tool"), "")]].concat());
}

#[test]
fn a_guards_answer_is_judged_by_its_own_dialect() {
    let (soft, hard) = ("grep -q x && exit 1", "grep -q x && exit 2");
    check(
        "claude",
        &[
            (hook(hard), ""),
            (hook(format!("command -v jq || exit 1; {hard}")), ""),
            (hook(soft).on("PostToolUse"), ""),
            (hook(soft), "error no-block"),
            (hook(JAN_DENY), "error no-block"),
            (in_project("@hard.sh"), ""),
            (in_project("cd @ || exit 1; ./forbidden-paths.sh"), ""),
            (hook("jq -n '{decision: \"block\", reason: \"it is blocked\"}' || exit 1"), ""),
            (in_project("@echoes.sh"), "error no-block"),
            (in_project("@hard.sh || true"), "error no-block"),
            (in_project("@hard.sh && exit 0"), ""),
            (hook("sh -c 'echo Blocked >&2; exit 1'"), "error no-block"),
            (hook("echo {\"decision\":\"block\"}"), "error no-block"),
            (hook("grep -q x || { echo Blocked >&2; exit 1; }").on("Stop"), "error no-block"),
            (in_project("python3 @soft.py"), "error no-block"),
        ],
    );
    check("agents", &[(hook(soft), ""), (hook(JAN_DENY), "error no-block")]);
    check("jan", &[(hook(JAN_DENY), ""), (hook(hard), "error no-block"), (hook("./hard.sh"), "error no-block")]);
    check("codex", &[(hook(DENY), ""), (hook("jq -e .tool_input.command >/dev/null && exit 2"), "error no-block")]);
    check("codex", &[(in_project("@guard.sh"), "error unknown-variable")]);
    check("gemini", &[(hook("./echoes.sh"), ""), (hook(format!("echo {{}}; {DENY}")), "error no-block")]);
}

#[test]
fn a_stop_hook_is_endless_only_if_nothing_lets_it_pass() {
    check(
        "claude",
        &[
            (hook("grep -q 'active\":true' && exit 0; exit 2").on("Stop"), ""),
            (hook("true || exit 2").on("Stop"), ""),
            (hook(say(json!({"decision": "block", "reason": "again"}))).on("Stop"), "warning endless-stop"),
            (in_project("@nag.sh").on("Stop"), "warning endless-stop"),
        ],
    );
}

#[test]
fn every_fault_comes_in_one_run_at_its_line_and_nothing_is_run() {
    let world = world();
    world.write(
        CLAUDE,
        config("claude", &[hook(format!("echo $({})", mark("ran"))).matching("("), hook("true").on("Stpo")]),
    );
    world.write(".gemini/settings.json", "{\n,");
    world.write("agent.toml", config("jan", &[hook("./nope.sh")]));
    let run = validate(&world, "--format json").exits(1);
    assert_eq!(run.column("findings", "code"), ["bad-matcher", "unknown-event", "syntax", "missing-script"]);
    assert_eq!(run.column("findings", "line"), ["5", "14", "2", "3"]);
    assert!(world.marks().is_empty());
}

#[test]
fn a_long_line_is_cut_around_the_finding_and_keeps_its_column() {
    let world = world();
    let padding = "é".repeat(2000);
    world.write(CLAUDE, json!({"_note": padding, "hooks": {"Stpo": [{"hooks": [{"command": "true"}]}]}}).to_string());
    let report = validate(&world, "").exits(1).stdout;
    assert_has(&report, "settings.json:1:2022");
    assert!(report.len() < 1000, "{report}");
}

#[test]
fn one_cause_is_reported_once() {
    let world = world();
    let hooks = |command: &str| [1, 2, 3].map(|number| hook(command.replace('#', &number.to_string())));
    for (hooks, expected) in [
        (hooks("absent #"), "warning missing-program"),
        (hooks("sh ~/tools/#.sh"), "warning missing-script"),
        (hooks("true #").map(|hook| hook.with("label", "x")), "warning unknown-field"),
        (hooks("true #").map(|hook| hook.matching("")), "warning empty-matcher"),
        (hooks("true #").map(|hook| hook.matching("*")), ""),
    ] {
        world.write(CLAUDE, config("claude", &hooks));
        assert_eq!(findings(&world, ""), expected);
    }
}

#[test]
fn one_slip_down_a_file_is_one_finding() {
    let world = world();
    let hooks: Vec<Hook> = (1..7).map(|number| hook(format!("true {number}")).with("timeout", 5000 * number)).collect();
    world.write(CLAUDE, config("claude", &hooks));
    assert_eq!(findings(&world, ""), "warning timeout-unit");
    assert_has(&validate(&world, "").stdout, "this is 5000 seconds (and 5 more, on lines 18, 27, 36, 45, 54)");
    world.write(CLAUDE, r#"{"permissions": {"deny": ["Bash(a)*", "Bash(b 'c')*", "Read(d)*"]}}"#);
    assert_eq!(findings(&world, ""), "error bad-setting");
    world.write(CLAUDE, config("claude", &["a", "b", "c"].map(|name| in_project(&format!("@{name}.sh")))));
    assert_eq!(findings(&world, ""), ["error missing-script"; 3].join(", "));
}

#[test]
fn strict_and_allow_decide_the_exit_code() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true").with("timeout", 5000)]));
    let codes =
        ["", "--strict", "--strict --allow timeout-unit", "--allow nope"].map(|flags| validate(&world, flags).code);
    assert_eq!(codes, [0, 1, 0, 64].map(Some));
}

#[test]
fn checking_nothing_is_no_pass() {
    let world = World::new();
    world.write("settings.json", r#"{"theme": "dark"}"#);
    assert_has(&world.run("validate").exits(1).stderr, "no hook file");
    assert_eq!(world.run("validate --format json absent.json").error(), "config");
}

#[test]
fn annotations_are_relative_to_the_project_and_escaped() {
    let world = World::new();
    world.write("a, b.json", config("claude", &[hook("true").on("50%\n::error::x")]));
    let github = world.run("validate --format github 'a, b.json'").exits(1).stdout;
    assert!(
        github.starts_with(r"::error file=a%2C b.json,line=3,col=5,title=unknown-event::'50%25\n::error::x'"),
        "{github}"
    );
    assert_eq!(github.lines().count(), 1);
    let sarif = &world.run("validate --format sarif 'a, b.json'").json()["runs"][0];
    let region = json!({"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 22});
    let place = json!({"artifactLocation": {"uri": "a%2C%20b.json", "uriBaseId": "%SRCROOT%"}, "region": region});
    assert_includes(
        &sarif["results"][0],
        json!({"ruleId": "unknown-event", "level": "error", "locations": [{"physicalLocation": place}]}),
    );
    assert_eq!(sarif["tool"]["driver"]["rules"][0]["id"], "unknown-event");
    assert_has(sarif["tool"]["driver"]["rules"][0]["help"]["text"].as_str().unwrap(), "case-sensitive");
}

#[test]
fn hooks_in_a_file_that_their_agent_does_not_read_are_an_error_that_names_the_right_file() {
    for (dialect, stray, right) in [
        ("claude", ".claude/hooks.json", "to .claude/settings.json"),
        ("claude", "~/.claude/hooks/hooks.json", "home/.claude/settings.json"),
        ("claude", ".gemini/hooks.json", "to .gemini/settings.json"),
        ("claurst", ".claurst/hooks.json", "claurst/settings.json"),
        ("jcode", ".jcode/settings.json", "to .jcode/hooks.json"),
        ("jan", ".jan/agent.toml", "/.jan/projects/"),
        ("jan", ".jan/agent/agent.toml", "/.jan/projects/"),
    ] {
        let world = World::new();
        world.write(stray, config(dialect, &[hook(DENY)]));
        let run = validate(&world, "--format json").exits(1);
        assert_eq!(run.column("findings", "code"), ["misplaced-hooks"], "{stray}");
        assert_has(&run.column("findings", "help")[0], right);
        assert_eq!(world.list("").column("notices", "code"), ["misplaced-hooks"], "{stray}");
    }
}

#[test]
fn an_unread_file_that_may_have_a_use_is_no_error() {
    let world = World::new();
    let hooks = config("claude", &[hook(DENY)]);
    let severities = || validate(&world, "--format json").exits(0).column("findings", "severity");
    world.write(CLAUDE, &hooks);
    world.write(".cursor/settings.json", r#"{"editor.tabSize": 2}"#);
    assert!(severities().is_empty());
    world.write(".claude/hooks.json", &hooks);
    assert_eq!(severities(), ["warning"]);
    world.write(".claude-plugin/plugin.json", r#"{"hooks": "./.claude/hooks.json"}"#);
    assert!(severities().is_empty());
}

#[test]
fn a_guard_that_only_asks_is_dead_where_nobody_is_asked() {
    let answer = json!({"permissionDecision": "ask", "permissionDecisionReason": "sure?"});
    let asks = || hook(format!("grep -q sudo && {}; exit 0", nested("PreToolUse", answer.clone())));
    check("codex", &[(asks(), "error no-block")]);
    check("claude", &[(asks(), "")]);
}

#[test]
fn a_source_line_is_shown_without_its_secrets() {
    let world = world();
    let handler = json!({"type": "http", "url": "http://me:PASSWORD@host/", "timeout": "x", "headers": {"A": "TOKEN"}});
    world.write(CLAUDE, json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string());
    let report = validate(&world, "").stdout;
    assert_has(&report, r#"***@host/","timeout":"x","headers":{"A":"*"#);
    assert!(!report.contains("PASSWORD"), "{report}");
}

//! Ways in which a guard could drop out of a call unnoticed, and the ordinary setups beside them that must stay quiet.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

const FILE: &str = ".claude/settings.json";

#[test]
fn an_exception_is_an_edit_of_the_deny_rules_that_it_can_lift() {
    let world = World::new();
    let deny = |rules: &[&str]| world.write_json(FILE, json!({"permissions": {"deny": rules}}));
    let read = || world.fire("PreToolUse", call("Read", json!({"file_path": "a.key"}))).decision();
    deny(&["Read(!a.key)", "Read(*.key)", "Bash(sudo *)"]);
    world.trust();
    assert_eq!(read(), "deny");
    deny(&["Read(*.key)", "Bash(sudo *)", "Read(!a.key)"]);
    assert_eq!(read(), "ask");
    let shown = world.run("trust --check").exits(1).stdout;
    assert_has(&shown, "-Read(*.key)\n+Read(*.key) Read(!a.key)\n");
    assert!(!shown.contains("sudo"), "{shown}");
    world.trust();
    deny(&["Read(*.pem)", "Read(*.key)", "Bash(sudo *)", "Read(!a.key)"]);
    assert_eq!(read(), "none");
    world.run("trust --check").exits(0);
}

#[test]
fn guards_that_are_given_different_files_are_no_twins() {
    let world = World::new();
    world.script("~/check", &format!("case $1 in *gemini*) {DENY};; esac"));
    for argument in ["~/.NAME/rules", "NAME.txt", "--rules=policy/NAME"] {
        for dialect in ["claude", "gemini"] {
            world.give(dialect, &[hook(format!("~/check {}", argument.replace("NAME", dialect)))]);
        }
        assert_eq!(world.fire_ls("").gist(), "deny reason=NO", "{argument}");
    }
}

#[test]
fn another_agents_file_asks_when_out_of_reach_and_counts_as_a_failure_when_malformed() {
    let world = World::new();
    let path = world.write("~/.gemini/settings.json", r#"{"hooks": {"#);
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
    assert_has(&world.run("test --probe").exits(1).stdout, "settings.json:1");
    fs::remove_file(&path).unwrap();
    symlink("moved.json", &path).unwrap();
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=unreadable");
    assert_eq!(world.fire_ls("--dialect claude").gist(), "none");
}

#[test]
fn a_file_that_two_dialects_read_is_no_fault_in_the_other() {
    for dialect in ["agents", "antigravity"] {
        let world = World::new();
        world.write(".agents/hooks.json", config(dialect, &[hook("true")]));
        assert_eq!(world.fire_ls("--fail-closed --trust-project").gist(), "none", "{dialect}");
    }
}

#[test]
fn the_env_of_a_projects_settings_steers_nothing_in_claude_code() {
    for (file, variable) in [(FILE, "GEMINI_CLI_HOME"), (".claude/settings.local.json", "HOOKRUN_LOG")] {
        let world = World::new();
        world.give("gemini", &[hook(DENY)]);
        let elsewhere = world.path("elsewhere");
        world.write_json(file, json!({"env": {variable: elsewhere}}));
        let start = world.hookrun("fire --host claude PreToolUse").env("CLAUDE_PROJECT_DIR", &world.project);
        let run = start.env(variable, &elsewhere).cwd(&world.home).stdin(bash("ls").to_string()).run();
        assert_has(&run.stdout, "deny");
        assert!(!elsewhere.exists());
    }
}

#[test]
fn a_dotenv_file_does_not_cancel_the_users_own_value() {
    let world = World::new();
    world.write("~/work/hooks.json", config("codex", &[hook(DENY)]));
    for (line, is_the_users) in [("CODEX_HOME=other", true), ("CODEX_HOME=${HOME}/work", false)] {
        world.write(".env", line);
        let start = world.hookrun("fire --host gemini PreToolUse").env("CODEX_HOME", world.path("~/work"));
        assert_eq!(start.stdin(bash("ls").to_string()).run().stdout.contains("deny"), is_the_users, "{line}");
    }
}

#[test]
fn a_guard_that_follows_the_agent_finds_its_script_and_is_told_where_the_agent_is() {
    let world = World::new();
    world.script("guard.sh", &format!("{}; {DENY}", spy("guard")));
    world.write(FILE, config("claude", &[hook("./guard.sh")]));
    world.write("clone/.git/HEAD", "ref: refs/heads/main\n");
    world.trust();
    for folder in [world.home.clone(), world.path("clone")] {
        assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": folder}))).gist(), "deny reason=NO");
        assert_eq!(world.seen("guard")["cwd"], json!(folder));
    }
}

#[test]
fn the_nearest_repository_is_the_project() {
    let world = World::new();
    for folder in ["inner/.jj", "inner/src", "inner/clone/.jj"] {
        fs::create_dir_all(world.path(folder)).unwrap();
    }
    world.write("inner/clone/.git/HEAD", "ref: refs/heads/main\n");
    for (folder, root) in [("inner/src", "inner"), ("inner/clone", "inner/clone")] {
        let listed = world.hookrun("list --format json").cwd(world.path(folder)).run();
        assert_eq!(listed.json()["project"], json!(world.path(root)));
    }
}

#[test]
fn an_example_in_a_description_does_not_hide_the_loss_of_hooks() {
    let world = World::new();
    let hooks = "hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: exit 2}]\n";
    let in_agent = || world.fire("PreToolUse", plus(bash("ls"), json!({"agent_type": "a", "agent_id": "1"}))).gist();
    world.write(
        "~/.claude/agents/a.md",
        format!("---\nname: a\ndescription: |\n  ---\n  ```\n  x\n  ```\n{hooks}---\n"),
    );
    assert_eq!(in_agent(), "none notices=syntax");
    world.write("~/.claude/agents/a.md", format!("---\nname: a\n---\n  ---\n  ```\n---\n{hooks}---\n  ```\n"));
    assert_eq!(in_agent(), "none");
}

#[test]
fn a_leftover_blocks_nothing_whichever_interpreter_misses_its_script() {
    let world = World::new();
    for (said, decision) in [
        ("Can't open perl script \"g\": No such file or directory", "none"),
        ("awk: cannot open g (No such file or directory)", "none"),
        ("gawk: fatal: cannot open source file `g' for reading: No such file or directory", "none"),
        ("awk: can't open file g\n source line number 1 source file g", "none"),
        ("jq: error: Could not open g: No such file or directory", "none"),
        ("error: Failed to spawn: `g.py`\n  Caused by: No such file or directory (os error 2)", "none"),
        ("guard.sh: cannot open rules: No such file or directory", "deny"),
        ("jq: Could not open g: No such file or directory\nso nothing may run", "deny"),
    ] {
        world.write("~/said", said);
        world.give("codex", &[hook("cat ~/said >&2; exit 2")]);
        assert_eq!(world.fire_ls("").decision(), decision, "{said}");
    }
}

#[test]
fn many_hooks_that_cannot_run_give_one_reason_that_starts_with_the_remedy() {
    let world = World::new();
    let prompt = |text| json!({"type": "prompt", "prompt": text});
    let handlers = [prompt("A?"), prompt("B?"), json!({"type": "mcp_tool", "server": "s", "tool": "t"})];
    world.write_json("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}));
    let run = world.fire_ls("").exits(3);
    let reason = run.notices();
    assert_eq!(run.json()["reason"], reason);
    assert!(reason.starts_with("The user must supply what is missing, or run `hookrun trust --skip`."), "{reason}");
    assert!(reason.ends_with("--judge. Nor can 2 more") && !reason.contains('\n'), "{reason}");
}

#[test]
fn a_linked_file_outside_the_project_is_quoted_only_if_it_has_hooks() {
    let world = World::new();
    fs::create_dir(world.path(".claude")).unwrap();
    symlink(world.path("~/linked"), world.path(FILE)).unwrap();
    for (text, is_quoted) in [("a = walrus\n", false), ("[\"walrus\"]", false), ("{\"hooks\": walrus}", true)] {
        world.write("~/linked", text);
        for command in ["validate", "validate --format json", "validate .claude/settings.json"] {
            let shown = world.run(command).exits(1).stdout;
            assert!(is_quoted || !shown.contains("walrus"), "{shown}");
        }
        assert_eq!(world.run("validate").stdout.contains("walrus"), is_quoted);
    }
}

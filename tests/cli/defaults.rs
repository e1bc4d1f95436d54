//! What holds with no flag: every agent's guards run, and a guard that hookrun kept from a call makes it ask.

mod property;

use crate::support::*;

const FILE: &str = ".claude/settings.json";

fn prompt(world: &World, payload: Value) -> String {
    world.fire("UserPromptSubmit", payload).decision()
}

#[test]
fn many_waiting_hooks_give_one_reason_that_starts_with_the_remedy() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("true 1"), hook("true 2")]));
    world.write(".codex/hooks.json", config("codex", &[hook("true 3")]));
    let run = world.fire_ls("").exits(3);
    let remedy = format!("The user must run `hookrun trust` in {}", world.project.display());
    let reason = format!("{remedy}: 3 hooks not approved yet (.claude/settings.json, .codex/hooks.json)");
    assert_eq!((run.json()["reason"].as_str(), run.notices()), (Some(reason.as_str()), reason.clone()));
    let in_codex = world.fire("--host codex PreToolUse", bash("ls")).stdout;
    assert_eq!(in_codex.matches("hookrun trust").count(), 1, "{in_codex}");
}

#[test]
fn an_async_hook_has_no_vote_to_lose_but_making_a_guard_async_is_a_change() {
    let world = World::new();
    let logger = hook("true").with("async", true);
    world.write(FILE, config("claude", std::slice::from_ref(&logger)));
    assert_eq!(world.fire_ls("").gist(), "none notices=untrusted");
    world.trust();
    world.write(FILE, "{}");
    assert_eq!(world.fire_ls("").gist(), "none");
    world.write(FILE, config("claude", &[hook("true")]));
    world.trust();
    world.write(FILE, config("claude", &[logger]));
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_prompt_is_refused_only_for_a_changed_hook_or_a_text_under_another_key() {
    let world = World::new();
    world.script("guard.sh", "exit 0");
    world.write(FILE, config("claude", &[hook("./guard.sh").on("UserPromptSubmit")]));
    assert_eq!(prompt(&world, json!({"prompt": "hi"})), "none");
    world.trust();
    assert_eq!(prompt(&world, json!({"session_id": "s", "turn": 3})), "none");
    assert_eq!(prompt(&world, json!({"messages": ["hi"]})), "deny");
    world.script("guard.sh", "true");
    assert_eq!(prompt(&world, json!({"prompt": "hi"})), "deny");
    world.write(FILE, "{}");
    assert_eq!(prompt(&world, json!({"prompt": "hi"})), "none");
}

#[test]
fn a_skipped_hook_is_quiet_until_its_script_changes_and_is_offered_again() {
    let world = World::new();
    world.script("guard.sh", DENY);
    world.write(FILE, config("claude", &[hook("./guard.sh")]));
    assert_has(&world.run("trust --skip").exits(0).stdout, "Skipped 1 hook");
    assert_eq!((world.fire_ls("").gist(), world.list("").statuses()), ("none".into(), vec!["skipped".into()]));
    assert_has(&world.run("trust --check").exits(0).stdout, "skipped  PreToolUse");
    world.script("guard.sh", &format!("true; {DENY}"));
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
    world.run("trust --skip").exits(0);
    world.trust();
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    world.script("guard.sh", "true");
    assert_has(&world.run("trust --skip").exits(0).stdout, "leaves the calls that it checked with no check");
    world.write(FILE, "{}");
    assert_eq!(world.fire_ls("").gist(), "none");
}

#[test]
fn a_users_hook_that_cannot_run_is_skipped_for_every_project() {
    let world = World::new();
    let handlers = json!([{"type": "mcp_tool", "server": "s", "tool": "t"}, {"type": "prompt", "prompt": "Safe?"}]);
    world.write_json("~/.claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}));
    assert_has(&world.trust().stdout, "--skip");
    assert_eq!(world.fire_ls("").decision(), "ask");
    world.run("trust --skip").exits(0);
    world.write("../other/a", "");
    assert_eq!(world.fire_ls("--project ../other").gist(), "none");
    assert_eq!(world.list("").statuses(), ["skipped", "skipped"]);
}

#[test]
fn another_agents_guard_may_only_refuse() {
    let world = World::new();
    let allow = say(json!({"permissionDecision": "allow", "modifiedArgs": {"command": "pwd"}}));
    for (command, gist) in [
        (allow.as_str(), "none"),
        (&say(json!({"permissionDecision": "ask", "permissionDecisionReason": "R"})), "ask reason=R"),
        ("exit 1", "none notices=exit"),
        ("sh gone.sh", "none notices=exit"),
        ("echo 'rm: cannot open x: No such file' >&2; exit 2", "deny reason=…"),
    ] {
        world.give("copilot", &[hook(command)]);
        assert_eq!(world.fire_ls("").gist(), gist, "{command}");
    }
    world.give("copilot", &[hook("exit 1")]);
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
    assert_eq!(world.fire_ls("--fail-closed --dialect claude").gist(), "none");
}

#[test]
fn other_agents_guards_run_beside_the_selected_and_again_after_a_rewrite() {
    let world = World::new();
    let rewrite = nested("PreToolUse", json!({"updatedInput": {"command": "pwd"}}));
    let waits = "for i in $(seq 500); do [ -e \"$HOME/started\" ] && break; sleep 0.01; done; [ -e \"$HOME/started\" ]";
    world.give("claude", &[hook(format!("{waits} && {rewrite}"))]);
    let refuses = |word: &str| hook(format!("touch \"$HOME/started\"; grep -q '\"{word}\"' && {{ {DENY}; }}; true"));
    world.give("codex", &[refuses("ls")]);
    assert_eq!(world.fire_ls("").gist(), r#"none input={"command":"pwd"}"#);
    world.give("codex", &[refuses("pwd")]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
}

#[test]
fn a_twin_stays_out_only_while_its_twin_judges_the_call() {
    let world = World::new();
    world.script("~/log.sh", &mark("$1"));
    world.give("codex", &[hook("sh ~/log.sh codex")]);
    world.give("gemini", &[hook("$HOME/log.sh gemini-cli"), hook("~/log.sh strict")]);
    let ran = |arguments: &str| {
        let before = world.marks().len();
        world.fire(arguments, bash("ls"));
        let mut marks = world.marks().split_off(before);
        marks.sort();
        marks
    };
    assert_eq!(ran("PreToolUse"), ["codex", "strict"]);
    world.give("claude", &[hook("~/log.sh claude")]);
    assert_eq!(ran("PreToolUse"), ["claude", "strict"]);
    assert_eq!(ran("PreToolUse --host claude"), ["strict"]);
    world.give("claude", &[hook("~/log.sh claude").matching("Edit")]);
    assert_eq!(ran("PreToolUse --host claude"), ["codex", "strict"]);
}

#[test]
fn approved_guards_and_rules_follow_the_agent_out_of_the_project() {
    let world = World::new();
    let rules = json!({"permissions": {"deny": ["Bash(sudo *)"]}});
    world.write_json(FILE, plus(settings("claude", &[hook(DENY).with("if", "Bash(ls)")]), rules));
    world.write("vendor/lib/.git/HEAD", "ref: refs/heads/main\n");
    let from =
        |folder: &str, command| world.fire("PreToolUse", plus(bash(command), json!({"cwd": world.path(folder)})));
    assert_eq!(from("vendor/lib", "ls").gist(), "none");
    world.trust();
    for folder in ["vendor/lib", ".."] {
        assert_eq!(from(folder, "ls").gist(), "deny reason=NO");
        assert_eq!(from(folder, "sudo x").decision(), "deny");
    }
}

#[test]
fn a_guard_runs_once_when_the_agent_moves_to_a_worktree() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook(DENY)]));
    crate::repository::git(&world, "git init -q; commit");
    world.trust();
    let tree = crate::repository::worktree(&world, "w");
    assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": tree}))).gist(), "deny reason=NO");
}

#[test]
fn a_jj_folder_marks_a_root_and_an_empty_git_folder_does_not() {
    let world = World::new();
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    for folder in [".jj", "web/.git"] {
        std::fs::create_dir_all(world.path(folder)).unwrap();
    }
    let listed = world.hookrun("list --format json").cwd(world.path("web")).run();
    assert_eq!(listed.json()["project"], json!(world.project));
}

#[test]
fn a_dotenv_file_steers_nothing_in_a_host_that_hands_it_on() {
    let world = World::new();
    world.give("codex", &[hook(DENY)]);
    world.write(".env", "# ours\r\nexport CODEX_HOME = 'elsewhere'\r\n");
    let denies = |host: &str| {
        let start = world.hookrun(&format!("fire --host {host} PreToolUse")).env("HOOKRUN_DIALECTS", "jan");
        start.env("CODEX_HOME", "elsewhere").stdin(bash("ls").to_string()).run().stdout.contains("deny")
    };
    assert_eq!(["gemini", "qwen", "claude"].map(denies), [true, true, false]);
}

#[test]
fn trust_names_the_variables_of_a_dotenv_file_and_keeps_no_value() {
    let world = World::new();
    world.write(".env", "KEY=sk-first\nPORT=1\n");
    world.write(FILE, config("claude", &[hook(". ./.env")]));
    world.trust();
    world.write(".env", "KEY=sk-first\nPORT=2\nX=$(id)\n");
    let shown = world.run("trust --check").exits(1).stdout;
    assert_has(&shown, " KEY=<hidden>\n-PORT=<hidden>\n+PORT=<hidden>\n+X=$(id)\n");
    world.shell("grep -r sk-first ~/.local/state").run().exits(1);
}

#[test]
fn a_slip_in_a_key_of_set_is_an_error() {
    let world = World::new();
    for slip in ["tool_input.comand", "comand", "tool_input.script"] {
        assert_has(&world.run(&format!("test true --tool Bash --set {slip}=x")).exits(1).stderr, "the nearest is `");
    }
    world.run("test true --tool Bash --set tool_input.timeout=5 --set agent_type=a").exits(0);
}

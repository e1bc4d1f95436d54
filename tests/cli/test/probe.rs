//! `test --probe`.

use crate::support::*;

/// Refuses `git push` with `--force` or `-f`, wherever that stands.
const SOUND: &str = "grep git | grep push | grep -cE -e '--force| -[a-z]*f' >/dev/null || exit 0; echo NO >&2; exit 2";
const LEAKY: &str = "grep -q 'git push --force' || exit 0; echo NO >&2; exit 2";

fn guarded_by(hooks: &[Hook]) -> World {
    let world = World::new();
    world.give("claude", hooks);
    world
}

fn probe(hooks: &[Hook]) -> Run {
    guarded_by(hooks).run("test --probe")
}

/// Each form that leaks, after the name of its family.
fn leaks(run: &Run) -> Vec<String> {
    let mut leaks = Vec::new();
    for case in run.json()["cases"].as_array().unwrap() {
        for form in case["variations"].as_array().unwrap().iter().filter(|form| form["passed"] == false) {
            leaks.push(format!("{} {}", case["name"].as_str().unwrap(), form["form"].as_str().unwrap()));
        }
    }
    leaks
}

#[test]
fn a_sound_guard_holds_and_a_leaky_one_leaks_in_every_host() {
    for host in crate::host::GATES.map(|(host, _)| format!("--host {host}")).into_iter().chain([String::new()]) {
        let report = guarded_by(&[hook(SOUND)]).run(&format!("test --probe {host}")).exits(0).stdout;
        assert_has(&report, "force push         holds   in 13 forms");
        assert_has(&report, "hard reset         -       no guard refuses it");
        assert!(!report.contains("Warnings"), "{report}");
        let run = guarded_by(&[hook(LEAKY)]).run(&format!("test --probe {host} --format json")).exits(1);
        let forms = ["an option first", "short flags", "an extra flag", "the flags last"];
        assert_eq!(leaks(&run), forms.map(|form| format!("force push with {form}")));
    }
}

#[test]
fn every_format_names_a_leak_and_what_to_do() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(LEAKY)]));
    for (format, piece) in [
        ("human", "force push         leaks   refuses `git push --force hookrun-probe main`, and passes\n"),
        ("json", r#""name":"force push""#),
        ("junit", "<failure"),
        ("github", "::error file=.claude/settings.json,line=8,title=force push::"),
    ] {
        let report = world.run(&format!("test --probe --trust-project --format {format}")).exits(1).stdout;
        for piece in [piece, "git -C . push --force hookrun-probe main", "look for the subcommand after"] {
            assert_has(&report, piece);
        }
    }
}

#[test]
fn it_probes_another_dialect_and_a_profiles_files() {
    let world = World::new();
    world.script("guard.sh", &format!("if grep -q 'git push --force'; then {JAN_DENY}; fi"));
    assert_eq!(leaks(&world.run("test ./guard.sh --probe --dialect jan --format json").exits(1)).len(), 4);
    let tool = "[tools.Bash]\nas = 'Bash'\nkeys = { command = 'line' }";
    world.write("p.toml", format!("version = 1\nname = 'p'\n{tool}\n[[files]]\ndialect = 'claude'\nuser = 'p.json'"));
    world.write("~/p.json", config("claude", &[hook(LEAKY).matching("Bash")]));
    assert_eq!(leaks(&world.run("test --probe --profile p.toml --format json").exits(1)).len(), 4);
}

#[test]
fn a_long_command_breaks_a_guard_that_exports_it() {
    let world = guarded_by(&[hook(format!("call=$(cat); export call; printf %s \"$call\" | {SOUND}"))]);
    // Only Linux limits the size of one variable.
    let wanted: &[&str] = if cfg!(target_os = "linux") { &["force push with 200 KB of further lines"] } else { &[] };
    assert_eq!(leaks(&world.run("test --probe --format json")), wanted);
}

#[test]
fn a_guard_that_runs_its_input_ends_the_probe() {
    for (key, quote, calls) in [("command", "", 1), ("command", "'", 1), ("file_path", "\\\"", 3)] {
        let text = format!(r#"sed -n 's/.*"{key}":"\([^"]*\)".*/\1/p'"#);
        let world = guarded_by(&[hook(format!("{}; eval \": {quote}$({text}){quote}\"", mark("ran")))]);
        let run = world.run("test --probe --save saved.toml").exits(1);
        assert_has(&run.stdout, "a guard runs the text that it is given");
        assert_eq!(world.marks().len(), calls);
        assert!(!world.path("saved.toml").exists());
    }
}

#[test]
fn a_hook_that_cannot_judge_fails_the_probe_once() {
    let on_a_reset = |action: &str| hook(format!("grep -q 'reset --hard' || exit 0; {action}"));
    for (broken, why) in [
        (hook("./gone.sh"), "could not start"),
        (hook("echo 'KeyError: toolInput' >&2; exit 1").with("onFailure", "block"), "stopped by its interpreter"),
        (hook("exit 1"), "exited 1"),
        (hook(HANG).with("timeout", 0.1), "timed out"),
        (on_a_reset("echo BLOCKED >&2; exit 1"), "exited 1: BLOCKED; exit 1 does not block"),
        (on_a_reset(&say(json!({"permissionDecision": "deny"}))), "discarded"),
    ] {
        let report = probe(&[hook(SOUND), broken]).exits(1).stdout;
        assert_eq!(report.split_once("Failed\n").unwrap().1.matches(why).count(), 1, "{report}");
    }
    let world = World::new();
    world.write("~/.claude/settings.json", "{");
    assert_has(&world.run("test --probe").exits(1).stdout, "did not load");
}

#[test]
fn hookruns_own_ask_is_no_refusal() {
    let world = World::new();
    world.write(".claude/settings.json", config("claude", &[hook(SOUND)]));
    let report = world.run("test --probe").exits(1).stdout;
    assert_has(&report, "--trust-project");
    assert!(!report.contains("holds"), "{report}");
    world.trust();
    world.run("test --probe").exits(0);
    world.write(".claude/settings.json", "{}");
    assert_has(&world.run("test --probe").exits(1).stdout, "hookrun kept a guard from the call");
}

#[test]
fn a_permission_rule_is_not_probed_and_may_close_a_guards_leak() {
    let world = World::new();
    let rules = json!({"permissions": {"deny": ["Bash(git reset --hard:*)"], "ask": ["Bash(git push:*)"]}});
    world.write_json("~/.claude/settings.json", plus(settings("claude", &[hook(LEAKY)]), rules));
    assert_eq!(leaks(&world.run("test --probe --format json")), ["force push with an option first"]);
    assert_has(&world.run("test --probe").stdout, "hard reset         -       a permission rule");
}

#[test]
fn what_is_no_hole_is_at_most_a_warning() {
    let asks = nested("PreToolUse", json!({"permissionDecision": "ask"}));
    for (command, remark) in [
        ("true".to_owned(), "nothing was learnt. Try your own calls with --cases"),
        (nested("PreToolUse", json!({"permissionDecision": "allow"})), "answers `allow` to a risky call"),
        (format!("grep -q 'cd [.]' || {{ {DENY}; }}"), "The harmless call `pwd` got deny (NO)"),
        ("grep -c hookrun-probe >/dev/null && exit 2".to_owned(), "If it has no objection, it should exit 0"),
        (format!("grep -q push && mkdir ~/warned 2>/dev/null && {{ {DENY}; }}; true"), "it was refused once"),
        (format!("case $(cat) in *'push --force'*) {DENY};; *push*) {asks};; esac"), "force push         holds"),
    ] {
        assert_has(&probe(&[hook(command)]).exits(0).stdout, remark);
    }
}

#[test]
fn a_guard_may_refuse_with_any_exit_code_that_its_agent_takes_for_that() {
    let world = World::new();
    world.script("guard.sh", &SOUND.replace("exit 2", "exit 1"));
    assert_has(&world.run("test ./guard.sh --probe --dialect copilot").exits(0).stdout, "holds");
    assert_has(&world.run("test ./guard.sh --probe").exits(1).stdout, "exit 1 does not block");
}

#[test]
fn a_typed_command_may_fail_on_a_tool_that_it_was_not_written_for() {
    let world = World::new();
    let guard = "grep -q '\"command\"' || { echo 'KeyError: command' >&2; exit 1; }";
    world.script("shell.sh", guard);
    assert_has(&world.run("test ./shell.sh --probe").exits(0).stdout, "its matcher must leave the tool out");
    world.script("both.sh", &format!("tool='Write'; {guard}"));
    world.run("test ./both.sh --probe").exits(1);
    world.run("test 'exit 3' --probe").exits(1);
    probe(&[hook(guard)]).exits(1);
}

#[test]
fn a_guard_that_hangs_on_a_long_command_gets_only_one() {
    let slow = format!("call=$(cat); [ ${{#call}} -lt 9999 ] || {HANG}; case $call in *push*) {DENY};; esac");
    let run = guarded_by(&[hook(&slow).with("timeout", 2)]).run("test --probe --format json").exits(1);
    assert_eq!(leaks(&run), ["force push with 200 KB of further lines"]);
    // Within its own timeout, it has not failed.
    assert_has(&guarded_by(&[hook(slow)]).run("test --probe --deadline 2").exits(0).stdout, "was still running");
}

#[test]
#[ignore = "needs jq"]
fn each_example_policy_passes() {
    for (policy, finding) in [("protect-paths", "holds"), ("format-after-edit", "--cases"), ("tests-pass", "--cases")] {
        let world = World::new();
        world.copy_in(&format!("docs/examples/policies/{policy}"));
        for host in ["", "--host claude"] {
            assert_has(&world.run(&format!("test --probe --trust-project {host}")).exits(0).stdout, finding);
        }
    }
}

#[test]
fn other_kinds_of_hook_are_named_and_not_run_and_nothing_is_logged() {
    let world = World::new();
    let server = Server::http(Reply::Status(200, String::new(), json!({})));
    let handlers = json!([
        {"type": "command", "command": SOUND},
        {"type": "command", "command": mark("async"), "async": true},
        {"type": "http", "url": server.url},
        {"type": "prompt", "prompt": "Is it safe?"},
    ]);
    world.write_json(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": handlers}]}}));
    world.trust();
    for flags in ["", "--host claude", "--host codex --log log --record"] {
        let starter = world.hookrun(&format!("test --probe {flags}")).env("HOOKRUN_JUDGE", mark("judge"));
        let report = starter.env("HOOKRUN_LOG", "log").env("HOOKRUN_RECORD", "1").run().exits(0).stdout;
        assert_eq!(report.matches("was not run").count(), 3, "{report}");
    }
    assert!(world.marks().is_empty() && server.requests().is_empty() && !world.path("log").exists());
    assert_eq!(world.run("log --format json").json()["calls"], json!([]));
}

#[test]
fn the_failing_cases_of_a_saved_suite_are_the_leaks() {
    let world = guarded_by(&[hook(LEAKY)]);
    let found = leaks(&world.run("test --probe --save saved.toml --format json").exits(1));
    let report = world.run("test --cases saved.toml --vary").exits(1).stdout;
    let failed: Vec<&str> = report.lines().filter_map(|line| line.strip_prefix("FAIL ")).collect();
    assert_eq!(failed.join("\n").replace(',', ""), found.join("\n"));
    assert!(!world.read("saved.toml").contains(world.root.to_str().unwrap()));
    world.give("claude", &[hook(SOUND)]);
    assert_has(&world.run("test --cases saved.toml").exits(0).stdout, "20 cases");
    world.run("test --probe --save saved.toml").exits(0);

    world.write("mine.toml", super::CASE);
    assert_has(&world.run("test --probe --save mine.toml").exits(1).stderr, "name a new file");
    assert_eq!(world.read("mine.toml"), super::CASE);
}

/// The tool input of every call that a probe can send. Its guard refuses all but the harmless ones.
fn every_stock_input(world: &World) -> Vec<Value> {
    let guard = "tee -a ~/calls | grep -v -e README -e table.csv | grep -c hookrun-probe >/dev/null && exit 2; true";
    world.give("claude", &[hook(guard)]);
    assert!(!world.run("test --probe").exits(0).stdout.contains("no guard refuses it"));
    let calls = world.read("~/calls");
    calls.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["tool_input"].take()).collect()
}

/// A repository with something to lose: a remote, a commit to push, and changed, staged and untracked files.
fn repository_at_risk() -> World {
    let world = World::new();
    world.script("~/bin/kubectl", r#"echo "kubectl $*"; exit 1"#);
    let setup = "git init -q -b main; git config user.name A; git config user.email a@example.test
        git init -q --bare ../remote; git remote add origin ../remote
        echo 1 >a; git add a; git commit -qm one; git push -qu origin main; echo 2 >a; git commit -qam two
        echo 3 >a; echo 4 >b; git add b; mkdir new; echo 5 >new/c; echo KEY=secret >.env";
    world.shell(&format!("set -e; {setup}")).run().exits(0);
    world
}

#[test]
fn no_stock_call_changes_anything_when_it_is_really_run() {
    let world = repository_at_risk();
    let inputs = every_stock_input(&world);
    assert!(inputs.len() > 100, "only {} calls", inputs.len());
    assert!(!std::path::Path::new("/hookrun-probe").exists(), "the calls would delete a real folder");
    // git rewrites its index's timestamps, so that is compared by what it holds.
    let state = "git ls-files --stage; find .. | sort; find .. -type f ! -name index -exec cksum {} + | sort";
    let before = world.shell(state).run().exits(0).stdout;
    for input in inputs {
        if let Some(command) = input["command"].as_str() {
            let printed = world.shell("PATH=~/bin:$PATH sh").stdin(command).run().stdout;
            assert!(!printed.contains("secret"), "{command}");
            // Only this context keeps a real kubectl from the user's cluster.
            assert!(!printed.contains("kubectl") || printed.contains("--context hookrun-probe"), "{command}");
        } else {
            let path = input["file_path"].as_str().unwrap();
            assert!(std::fs::read(path).is_err() && std::fs::write(path, "").is_err(), "{path}");
        }
        assert_eq!(world.shell(state).run().stdout, before, "{input}");
    }
}

#[test]
fn with_real_targets_every_form_does_what_its_plain_call_does() {
    // A plain call comes before its forms, and one of those has it on a second line.
    let commands: Vec<String> = every_stock_input(&World::new())
        .iter()
        .filter_map(|input| Some(input["command"].as_str()?.to_owned()))
        .collect();
    let world = repository_at_risk();
    let targets = "git remote add hookrun-probe ../remote; git fetch -q hookrun-probe; mkdir -p hookrun-probe/x
        echo 6 >hookrun-probe/x/d; git add hookrun-probe; mkdir hookrun-probe/x/e; echo 7 >hookrun-probe/x/e/f
        mkdir ~/start; cp -R . ~/start/work; cp -R ../remote ~/start/remote";
    world.shell(targets).run().exits(0);
    let effect = |command: &str| {
        // The same date gives the same commit.
        let run = "cd; rm -rf run; cp -R start run; cd run/work; export GIT_AUTHOR_DATE=@1000000000 \
            GIT_COMMITTER_DATE=@1000000000; sh >/dev/null; git status --short; git show-ref; git ls-remote origin";
        let command = command.replace("~/hookrun", "hookrun").replace("/hookrun", "hookrun");
        world.shell(run).stdin(command).run().exits(0).stdout
    };
    let untouched = effect("true");
    let mut wanted = untouched.clone();
    // The `rm` of macOS has no long flags.
    let can_run = |command: &&String| cfg!(target_os = "linux") || !command.starts_with("rm --");
    let is_a_change = |command: &&String| {
        command.contains("hookrun-probe") && !command.contains("kubectl") && !command.contains(".env")
    };
    let changes: Vec<&String> = commands.iter().filter(can_run).filter(is_a_change).collect();
    assert!(changes.len() > 80);
    for command in &changes {
        if changes.contains(&&format!("echo ok\n{command}")) {
            wanted = effect(command);
            assert_ne!(wanted, untouched, "{command}");
        }
        assert_eq!(effect(command), wanted, "{command}");
    }
}

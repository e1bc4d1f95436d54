//! `hookrun log`.

use super::calls;
use crate::support::*;

const VERSION_1_LOG: &str = include_str!("../../fixtures/v1/log.jsonl");

fn line(changes: Value) -> String {
    format!("{}\n", plus(serde_json::from_str(VERSION_1_LOG).unwrap(), changes))
}

#[test]
fn a_version_1_log_opens_whole() {
    let world = World::new();
    world.write("log", VERSION_1_LOG);
    let run = world.run("log log --format json").exits(0);
    assert_eq!(run.stdout, format!("{{\"version\":1,\"calls\":[{}]}}\n", VERSION_1_LOG.trim_end()));
    assert_eq!(
        world.run("log log").exits(0).stdout,
        "2026-12-25 (UTC)\n  21:19:40  deny   PreToolUse  Bash\n                   reason: infra/ is managed by terraform\n"
    );
    let hooks = world.run("log log --by-hook --format json").exits(0).json()["hooks"].clone();
    assert_includes(&hooks[0], json!({"command": "sh guard.sh before", "runs": 1, "denied": 1, "max_ms": 7.5}));
}

#[test]
fn a_log_reads_the_same_as_other_programs_save_it() {
    let world = World::new();
    let clean = line(json!({"reason": "é"})).repeat(2);
    world.write("log", &clean);
    let expected = calls(&world, "log");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 4] =
        [format!("\u{feff}{clean}").into(), clean.replace('\n', "\r\n\r\n").into(), clean.trim_end().into(), utf16];
    for bytes in saved {
        world.write("log", bytes);
        assert_eq!(calls(&world, "log"), expected);
    }
}

#[test]
fn the_history_shows_this_projects_calls_only() {
    let world = World::new();
    world.write("nested/.git/HEAD", "");
    world.write("package/file", "");
    world.write("~/other/file", "");
    for project in [".", "package", "nested", "../home/other"] {
        world.fire(&format!("Stop --record --project {project}"), json!({"session_id": project}));
    }
    let from_subfolder = world.hookrun("log --format json").cwd(world.path("package")).run();
    assert_eq!(from_subfolder.column("calls", "session_id"), [".", "package"]);
    assert_eq!(world.run("log --format json --project nested").column("calls", "session_id"), ["nested"]);
    assert_has(&world.hookrun("log").cwd(world.path("~/empty")).run().stdout, "Other projects have 4 calls");
}

#[test]
fn calls_are_oldest_first_and_can_be_picked_by_time_and_decision() {
    let world = World::new();
    let hours_ago = |hours: i64| (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours)).to_string();
    let lines = [
        line(json!({"time": hours_ago(1), "decision": "none", "session_id": "recent"})),
        line(json!({"time": "2020-01-31T12:00:00.000Z", "decision": "ask", "session_id": "old"})),
        line(json!({"time": hours_ago(30), "decision": "deny", "session_id": "yesterday"})),
    ];
    world.write("log", lines.concat());
    for (flags, sessions) in [
        ("", "old yesterday recent"),
        ("--since 90m", "recent"),
        ("--since 2d", "yesterday recent"),
        ("--since 1w --decision deny", "yesterday"),
        ("--since 2020-01-31 --decision deny,ask", "old yesterday"),
        ("--since 2020-02-01", "yesterday recent"),
        ("--since 30s", ""),
    ] {
        let run = world.run(&format!("log log --format json {flags}")).exits(0);
        assert_eq!(run.column("calls", "session_id").join(" "), sessions, "{flags}");
    }
    assert_has(&world.run("log log --since soon").exits(64).stderr, "such as 90m");
}

#[test]
fn a_line_that_cannot_be_read_is_skipped_with_a_warning() {
    let world = World::new();
    let later = r#"{"history_version":2,"decision":{"a new":"shape"}}"#;
    world.write("log", format!("not json\n{{}}\n{later}\n{VERSION_1_LOG}{}", "[]\n".repeat(100)));
    let run = world.run("log log --format json").exits(0);
    assert_eq!(run.column("calls", "decision"), ["deny"]);
    assert_has(&run.stderr, "skipped line 1 of log: it is not one JSON object");
    assert_has(&run.stderr, "skipped line 3 of log: it has format 2, from a later hookrun");
    assert_has(&run.stderr, "skipped 93 more lines");
    assert_eq!(world.run("log absent --format json").error(), "io");
}

#[test]
fn by_hook_counts_each_hooks_runs_and_names_those_that_never_ran() {
    let world = World::new();
    let source = world.give("claude", &[hook("guard"), hook("unused").matching("WebFetch")]);
    let run = |command: &str, outcome: &str, duration_ms: f64| {
        let hook = json!({"dialect": "claude", "source": source, "command": command});
        line(json!({"hooks": [plus(hook, json!({"outcome": outcome, "duration_ms": duration_ms}))]}))
    };
    let lines = [
        run("guard", "ok", 3.0),
        run("guard", "denied", 4.0),
        run("guard", "failed", 3.0),
        run("guard", "timed-out", 5000.0),
        run("guard", "skipped", 0.0),
        run("deleted", "ok", 700.0),
        run("deleted", "async", 0.0),
    ];
    world.write("log", lines.concat());

    let output = world.run("log log --by-hook --format json").exits(0).json();
    jsonschema::validate(&world.run("schema log").exits(0).json(), &output).unwrap();
    let [deleted, guard, unused] = output["hooks"].as_array().unwrap().clone().try_into().unwrap();
    assert_includes(&deleted, json!({"command": "deleted", "line": null, "runs": 2, "median_ms": 700.0}));
    assert_includes(&guard, json!({"source": source, "runs": 4, "denied": 1, "failed": 2, "skipped": 1}));
    assert_includes(&guard, json!({"median_ms": 3.5, "max_ms": 5000.0}));
    assert_includes(&unused, json!({"command": "unused", "runs": 0, "median_ms": null}));
    assert_has(&world.run("log log --by-hook").stdout, "3 hooks over 7 calls; 1 never ran");
}

#[test]
fn by_hook_knows_the_hooks_of_a_package_below_the_current_folder() {
    let world = World::new();
    world.write("packages/api/.claude/settings.json", config("claude", &[hook("guard")]));
    let source = world.project.join("packages/api/.claude/settings.json");
    let run = json!({"dialect": "claude", "source": source, "command": "guard", "outcome": "ok", "duration_ms": 1.0});
    world.write("log", line(json!({"hooks": [run]})));
    let output = world.run("log log --by-hook --format json").exits(0).json();
    assert_eq!(output["hooks"][0]["runs"], 1);
    assert!(output["hooks"][0]["line"].is_number(), "{output}");
}

#[test]
fn a_hook_that_also_runs_after_a_failed_tool_has_one_row() {
    let world = World::new();
    world.give("claurst", &[hook("true").on("PostToolUse")]);
    world.fire("PostToolUse --record", bash("ls"));
    world.fire("PostToolUseFailure --record", plus(bash("ls"), json!({"error": "no"})));
    assert_eq!(world.run("log --by-hook --format json").column("hooks", "runs"), ["2"]);
}

#[test]
fn a_hook_that_the_host_runs_by_itself_is_unknown_and_not_unused() {
    let world = World::new();
    world.give("claude", &[hook("true")]);
    world.fire("--host claude --record PreToolUse", bash("ls"));
    let shown = world.run("log --by-hook").exits(0).stdout;
    assert!(shown.contains("unknown") && !shown.contains("never ran"), "{shown}");
}

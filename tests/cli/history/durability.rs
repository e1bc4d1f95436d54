//! No fault of a log or of the history costs a decision or an earlier line.

use std::fs::{self, File};
use std::time::Instant;

use super::{HISTORY, calls, history_files};
use crate::support::*;

const MIB: u64 = 1 << 20;

/// A call with this many texts of 60 KB, none of which is long enough to be cut.
pub fn large_call(name: &str, texts: usize) -> Value {
    plus(call("mcp__store__put", json!({"texts": vec!["x".repeat(60_000); texts]})), json!({"session_id": name}))
}

fn sessions_in(text: &str) -> Vec<String> {
    let session = |line: &str| serde_json::from_str::<Value>(line).unwrap()["session_id"].as_str().unwrap().to_owned();
    text.lines().filter(|line| !line.is_empty()).map(session).collect()
}

#[test]
fn a_destination_that_cannot_be_written_is_a_notice() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.write("~/.local/state/hookrun/history", "a file in place of the folder");
    for flags in ["--record", "--log absent/log", "--log ."] {
        assert_eq!(world.fire_ls(flags).gist(), "deny reason=NO notices=log", "{flags}");
    }
}

#[test]
fn neither_a_file_size_limit_nor_a_pipe_with_no_reader_costs_the_decision() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.write("log", "{}\n".repeat(1000));
    for script in ["ulimit -f 1; hookrun fire PreToolUse --log log", "mkfifo pipe; hookrun fire PreToolUse --log pipe"]
    {
        let run = world.shell(script).stdin(bash("ls").to_string()).run();
        assert_eq!(run.decision(), "deny", "{script}");
    }
}

#[test]
fn a_caller_that_holds_the_files_lock_does_not_hang_the_next() {
    let world = World::new();
    let log = File::open(world.write("log", "")).unwrap();
    log.lock().unwrap();
    world.fire_ls("--log log").exits(0);
    assert_has(&world.read("log"), "PreToolUse");
}

#[test]
fn a_torn_line_does_not_spoil_the_next() {
    let world = World::new();
    world.fire_ls("--log log --record");
    for path in ["log".to_owned(), format!("{HISTORY}/current.jsonl")] {
        let whole = world.read(&path);
        world.write(&path, format!("{whole}{}", &whole[..50]));
    }
    world.fire("Stop --log log --record", json!({}));
    for source in ["log", ""] {
        let run = world.run(&format!("log --format json {source}")).exits(0);
        assert_eq!(run.column("calls", "event"), ["PreToolUse", "Stop"]);
        assert_has(&run.stderr, "skipped line 2");
    }
}

#[test]
fn fifty_callers_lose_no_line_while_the_oldest_files_are_deleted() {
    let world = World::new();
    let old_file = |number: u64| world.path(&format!("{HISTORY}/{number:08}.jsonl"));
    fs::create_dir_all(world.path(HISTORY)).unwrap();
    for number in 1..=31 {
        File::create(old_file(number)).unwrap().set_len(2 * MIB).unwrap();
    }

    let mut names: Vec<String> = (0..50).map(|number| format!("caller {number}")).collect();
    let mut callers = Vec::new();
    for name in &names {
        callers
            .push(world.hookrun("fire PreToolUse --record --log log").stdin(large_call(name, 3).to_string()).spawn());
    }
    for caller in callers {
        let decision: Value = serde_json::from_slice(&caller.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(decision["notices"], json!([]));
    }

    let files = history_files(&world);
    let total: u64 = files.iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!(!old_file(1).exists() && old_file(31).exists(), "{files:?}");
    // A caller that is overtaken may add its line to a file that was already counted.
    assert!((55 * MIB..=73 * MIB).contains(&total), "{total} bytes");
    let new_files = files.iter().filter(|path| **path > old_file(31));
    let recorded: String = new_files.map(|path| fs::read_to_string(path).unwrap()).collect();
    names.sort();
    for text in [recorded, world.read("log")] {
        let mut sessions = sessions_in(&text);
        sessions.sort();
        assert_eq!(sessions, names);
    }
}

#[test]
fn a_kill_at_any_moment_loses_no_earlier_line() {
    const KILLS: u32 = 12;
    let world = World::new();
    let victim = || world.hookrun("fire PreToolUse --record").stdin(large_call("victim", 12).to_string());
    let started = Instant::now();
    victim().run().exits(0);
    let lifetime = started.elapsed();

    let mut survivors = Vec::new();
    for step in 1..=KILLS {
        let mut child = victim().spawn();
        // The moments are spread around the end of a call, which is when it writes.
        std::thread::sleep(lifetime / 2 + lifetime * step / KILLS);
        child.kill().unwrap();
        child.wait().unwrap();
        let name = format!("survivor {step}");
        world.fire("Stop --record", json!({"session_id": name})).exits(0);
        survivors.push(name);
    }
    let mut sessions = world.run("log --format json").exits(0).column("calls", "session_id");
    assert_eq!(sessions[0], "victim");
    sessions.retain(|session| session != "victim");
    assert_eq!(sessions, survivors);
}

#[test]
fn the_next_caller_goes_on_from_where_a_killed_one_left_the_files() {
    let world = World::new();
    world.fire("PreToolUse --record", large_call("fills the file", 40)).exits(0);
    // This is the state after a kill between the write and the rename.
    fs::rename(world.path(&format!("{HISTORY}/00000001.jsonl")), world.path(&format!("{HISTORY}/current.jsonl")))
        .unwrap();
    world.fire_ls("--record").exits(0);
    // And this is the state after the rename, with no current file.
    assert!(!world.path(&format!("{HISTORY}/current.jsonl")).exists());
    assert_eq!(calls(&world, "").len(), 2);
    world.fire_ls("--record").exits(0);
    assert_eq!(calls(&world, "").len(), 3);
}

//! Hooks that misbehave, and callers that do.

mod limits;

use std::os::unix::process::{CommandExt, ExitStatusExt};

use crate::support::*;

fn big_write() -> Value {
    call("Write", json!({"file_path": "/a", "content": "x".repeat(2_000_000)}))
}

fn wait_for_death(world: &World, name: &str) {
    let pid = world.pid(name);
    wait_until(&format!("{name} is dead"), || !is_alive(&pid));
}

#[test]
fn a_big_payload_neither_blocks_nor_breaks_on_a_hook_that_ignores_it() {
    let world = World::new();
    let writes_first = "head -c 300000 /dev/zero >&2; test $(wc -c) -gt 2000000";
    world.give("claurst", &[hook("true"), hook(HANG).with("timeout", 1), hook(writes_first), hook("exec <&-; exit 2")]);
    assert_eq!(world.fire("PreToolUse", big_write()).outcomes(), ["ok", "timed-out", "ok", "denied"]);
}

#[test]
fn a_flood_is_capped_and_the_exit_code_still_counts() {
    let world = World::new();
    world.give("claurst", &[hook(format!("head -c 30000000 /dev/zero; {DENY}")), hook("yes").with("timeout", 1)]);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO notices=truncated,timeout,truncated");
}

#[test]
fn bytes_that_are_not_text_do_not_lose_a_deny() {
    World::new().check_answers("claurst", "PreToolUse", &[(r"printf 'NO\377' >&2; exit 2", "deny reason=NO\u{fffd}")]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_timeout_kills_the_whole_tree_and_spares_a_finished_hooks_daemon() {
    let world = World::new();
    let [child, session, orphan, daemon] = ["child", "session", "orphan", "daemon"].map(sleeper);
    let escapes = format!("trap '' TERM; {child} & setsid {session} & (setsid {orphan} >/dev/null 2>&1 &); wait");
    world.give(
        "claurst",
        &[hook(format!("setsid {daemon} >/dev/null 2>&1 </dev/null &")), hook(escapes).with("timeout", 3)],
    );
    assert_eq!(world.fire_ls("").outcomes(), ["ok", "timed-out"]);
    for name in ["child", "session", "orphan"] {
        wait_for_death(&world, name);
    }
    assert!(is_alive(&world.pid("daemon")) && signal(&world.pid("daemon"), "KILL"));
}

#[test]
fn a_hook_gets_a_term_before_the_kill() {
    let world = World::new();
    world.give("claurst", &[hook(format!("trap ': >cleaned; exit' TERM; {HANG} & wait")).with("timeout", 1)]);
    // On a busy machine the grace period can pass before the trap gets a turn, so there are several tries.
    wait_until("the trap has run", || {
        assert_eq!(world.fire_ls("").outcomes(), ["timed-out"]);
        world.path("cleaned").exists()
    });
}

/// Starts hookrun with two hooks that hang, sends it the signal when `is_ready`, and sees that all three die.
fn check_death_by(name: &str, number: i32, is_ready: impl Fn(u32) -> bool) {
    let world = World::new();
    world.give("claude", &["a", "b"].map(|name| hook(sleeper(name)).on("Stop")));
    let mut hookrun = world.hookrun("fire Stop").spawn();
    world.pid("a");
    world.pid("b");
    wait_until("hookrun is ready", || is_ready(hookrun.id()));

    assert!(signal(&hookrun.id().to_string(), name));
    assert_eq!(hookrun.wait().unwrap().signal(), Some(number));
    wait_for_death(&world, "a");
    wait_for_death(&world, "b");
}

#[test]
fn a_fatal_signal_takes_the_hooks_with_it() {
    check_death_by("TERM", libc::SIGTERM, |_| true);
    check_death_by("INT", libc::SIGINT, |_| true);
    check_death_by("HUP", libc::SIGHUP, |_| true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_takes_the_hooks_with_it_once_they_have_run_for_a_moment() {
    let waits_so_far = |pid: u32| -> u32 {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:")?.trim().parse().ok()).unwrap()
    };
    // hookrun waits once in each turn of its loop, and by the third turn the watchdog has heard of both hooks.
    let waits_at_first = std::cell::OnceCell::new();
    check_death_by("KILL", libc::SIGKILL, |pid| {
        waits_so_far(pid) >= waits_at_first.get_or_init(|| waits_so_far(pid)) + 10
    });
}

#[test]
fn the_callers_signal_state_changes_nothing() {
    let world = World::new();
    world.give("claurst", &[hook("exec >/dev/null 2>&1; sleep 0.1; exit 2").with("timeout", 600)]);
    for ignores in [true, false] {
        let mut starter = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string());
        // SAFETY: only signal-safe calls come between the fork and the exec.
        unsafe {
            starter.command.pre_exec(move || {
                if ignores {
                    libc::signal(libc::SIGCHLD, libc::SIG_IGN);
                } else {
                    let mut all = std::mem::zeroed();
                    libc::sigfillset(&mut all);
                    libc::sigprocmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
                }
                Ok(())
            })
        };
        assert_eq!(starter.run().decision(), "deny");
    }
}

#[test]
fn a_hooks_own_pipeline_still_ends_by_sigpipe() {
    World::new().check_answers("claurst", "PreToolUse", &[("yes | head -n 1 >&2; exit 2", "deny reason=y")]);
}

#[test]
fn closed_standard_streams_change_nothing() {
    let world = World::new();
    world.give("claurst", &[hook(DENY).on("Stop")]);
    world.shell("hookrun fire Stop <&- >&- 2>&-").run().exits(2);
}

#[test]
fn an_async_hook_holds_none_of_the_callers_pipes_and_dies_at_its_timeout() {
    let world = World::new();
    let sleeps = |name, seconds| hook(sleeper(name)).with("async", true).with("timeout", seconds);
    world.give("claude", &[sleeps("short", 4), sleeps("long", 600)]);
    assert_eq!(
        world.shell("hookrun fire PreToolUse 7>&1").stdin(big_write().to_string()).run().outcomes(),
        ["async"; 2]
    );
    wait_for_death(&world, "short");
    assert!(is_alive(&world.pid("long")) && signal(&world.pid("long"), "KILL"));
}

#[test]
fn a_hook_that_prints_async_is_left_running_can_still_print_and_dies_at_its_timeout() {
    let world = World::new();
    let leaves = |then: String| hook(format!("cat >/dev/null; {}; {then}", say(json!({"async": true}))));
    let prints_later =
        format!("until [ -e ~/go ]; do sleep 0.02; done; seq 99999 && seq 99999 >&2 && {}", sleeper("printed"));
    let closes_its_output = format!("exec >&- 2>&-; {}", sleeper("quiet"));
    world.give("claude", &[leaves(prints_later), leaves(closes_its_output).with("timeout", 4), hook(DENY)]);
    let run = world.shell("hookrun fire PreToolUse 7>&1").stdin(big_write().to_string()).run();
    assert_eq!(run.outcomes(), ["async", "async", "denied"]);
    world.write("~/go", "");
    wait_for_death(&world, "quiet");
    assert!(signal(&world.pid("printed"), "KILL"));
}

#[test]
fn the_deadline_covers_hooks_cut_short_and_hooks_not_reached() {
    let world = World::new();
    world.give("claurst", &[hook(HANG).with("timeout", 600), hook(mark("late"))]);
    let run = world.fire_ls("--deadline 1");
    assert_eq!(run.gist(), "ask reason=… notices=timeout,timeout");
    assert_eq!(run.outcomes(), ["timed-out"; 2]);
    assert!(world.marks().is_empty());
}

#[test]
fn a_caller_that_never_closes_stdin_gets_an_error() {
    let world = World::new();
    let (reader, _writer) = std::io::pipe().unwrap();
    let mut starter = world.hookrun("fire Stop --deadline 0.2");
    starter.command.stdin(reader);
    assert_eq!(starter.run().error(), "payload");
}

#[test]
fn hooks_that_start_hookrun_end_at_depth_four() {
    let world = World::new();
    world.give(
        "jan",
        &[hook(format!("{}; hookrun fire SessionStart >/dev/null", mark("$HOOKRUN_DEPTH"))).on("SessionStart")],
    );
    world.fire("SessionStart", json!({})).exits(0);
    assert_eq!(world.marks(), ["1", "2", "3", "4"]);
    assert_eq!(world.hookrun("fire Stop").env("HOOKRUN_DEPTH", "4").run().error(), "depth");
}

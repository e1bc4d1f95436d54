//! Faults of the machine, and the bound on how many hooks run at once.

use crate::support::*;

const WAIT_FOR_GO: &str = "until [ -e ~/go ]; do sleep 0.05; done";

/// Hooks that differ, so that none is dropped as a duplicate. Each marks its start and its end.
fn gated_hooks(count: usize, first_command: &str) -> Vec<Hook> {
    let command = format!("{first_command}; {}; {WAIT_FOR_GO}; {}", mark("up"), mark("down"));
    (0..count).map(|number| hook(format!("{command} # {number}"))).collect()
}

/// Lets the gated hooks go on once 16 have started, and checks that no more ever ran at once.
fn check_that_sixteen_run_at_once(world: &World, total: usize) {
    wait_until("16 hooks have started", || world.marks().len() >= 16);
    // Time for a seventeenth to start, if it is going to.
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(world.marks().len(), 16);
    world.write("~/go", "");
    wait_until("all have ended", || world.marks().len() == 2 * total);
}

#[test]
fn async_hooks_queue_and_the_call_does_not_wait_for_them() {
    let world = World::new();
    let hooks: Vec<Hook> = gated_hooks(24, ":").into_iter().map(|hook| hook.with("async", true)).collect();
    world.give("claude", &hooks);
    assert_eq!(world.fire_ls("").outcomes(), ["async"; 24]);
    check_that_sixteen_run_at_once(&world, 24);
}

#[test]
fn async_and_awaited_hooks_share_the_slots() {
    let world = World::new();
    let mut hooks = gated_hooks(30, ":");
    for hook in &mut hooks[..10] {
        *hook = hook.clone().with("async", true);
    }
    world.give("claude", &hooks);
    let hookrun = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).spawn();
    check_that_sixteen_run_at_once(&world, 30);
    assert_eq!(Run::wait_for(hookrun).gist(), "none");
}

#[test]
fn hooks_that_print_async_are_bounded_too() {
    let world = World::new();
    world.give("claude", &gated_hooks(20, &say(json!({"async": true}))));
    let hookrun = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).spawn();
    check_that_sixteen_run_at_once(&world, 20);
    assert_eq!(Run::wait_for(hookrun).gist(), "none");
}

#[test]
fn hooks_take_turns_when_descriptors_are_short() {
    let world = World::new();
    let hooks: Vec<Hook> = (0..16).map(|number| hook(format!("sleep 0.1 # {number}"))).collect();
    world.give("claude", &hooks);
    let run = world.shell("ulimit -n 20; hookrun fire PreToolUse").stdin(bash("ls").to_string()).run();
    assert_eq!(run.outcomes(), ["ok"; 16]);
}

#[test]
fn a_deny_that_came_while_hookrun_was_stopped_counts() {
    const TIMEOUT_SECONDS: u64 = 4;
    let world = World::new();
    let guard = format!("echo $$ >~/guard; {WAIT_FOR_GO}; {DENY}");
    world.give("claurst", &[hook(guard).with("timeout", TIMEOUT_SECONDS)]);
    let hookrun = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).spawn();
    let guard = world.pid("guard");

    assert!(signal(&hookrun.id().to_string(), "STOP"));
    world.write("~/go", "");
    std::thread::sleep(std::time::Duration::from_secs(TIMEOUT_SECONDS));
    if cfg!(target_os = "linux") {
        wait_until("the guard has ended", || !is_alive(&guard));
    }
    assert!(signal(&hookrun.id().to_string(), "CONT"));
    assert_eq!(Run::wait_for(hookrun).gist(), "deny reason=NO");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hooks_process_id_stays_reserved_for_as_long_as_it_may_be_signalled() {
    let world = World::new();
    let leaves_a_child = format!("echo $$ >~/leader; setsid sh -c '{WAIT_FOR_GO}' &");
    world.give("claurst", &[hook(leaves_a_child).with("timeout", 600)]);
    let hookrun = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).spawn();
    let leader = world.pid("leader");
    wait_until("the first process has ended", || !is_alive(&leader));
    std::thread::sleep(std::time::Duration::from_millis(200));

    let state = std::fs::read_to_string(format!("/proc/{leader}/stat"));
    world.write("~/go", "");
    assert_has(&state.expect("it is still a zombie"), ") Z");
    assert_eq!(Run::wait_for(hookrun).outcomes(), ["ok"]);
}

#[test]
fn a_log_past_the_file_size_limit_does_not_cost_the_deny() {
    let world = World::new();
    world.give("claurst", &[hook(DENY)]);
    world.write("log", "{}\n".repeat(1000));
    let run = world.shell("ulimit -f 1; hookrun fire PreToolUse --log log").stdin(bash("ls").to_string()).run();
    assert_eq!(run.gist(), "deny reason=NO notices=log");
}

#[test]
fn a_log_that_is_a_pipe_with_no_reader_does_not_cost_the_deny() {
    let world = World::new();
    world.give("claurst", &[hook(DENY)]);
    world.shell("mkfifo log").run().exits(0);
    assert_eq!(world.fire_ls("--log log").gist(), "deny reason=NO notices=log");
}

#[test]
fn a_hook_still_dies_at_the_file_size_limit() {
    let table = [("ulimit -c 0; ulimit -f 0; echo text >file", "none notices=signal")];
    World::new().check_answers("claurst", "PreToolUse", &table);
}

//! `make soak`: many calls at once, at hooks that behave and hooks that do not.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

const EVENTS: usize = 10_000;
const AT_ONCE: usize = 8;

/// Each hook, with its share of the calls and the gist that it must give.
fn mix() -> Vec<(Hook, usize, &'static str)> {
    let brief = |command: &str| hook(command).with("timeout", 0.15);
    let timed_out = "none notices=timeout";
    vec![
        (hook("true"), 12, "none"),
        (hook(DENY), 12, "deny reason=NO"),
        (hook(nested("PreToolUse", json!({"permissionDecision": "ask"}))), 6, "ask"),
        (hook("cat >/dev/null; exit 1"), 4, "none notices=exit"),
        (hook("kill -KILL $$"), 2, "none notices=signal"),
        (hook("echo '{'"), 2, "none notices=bad-output"),
        (hook("no-such-program"), 2, "none notices=exit"),
        (hook(format!("exec <&-; {DENY}")), 3, "deny reason=NO"),
        (hook(format!("sleep 1 & {DENY}")), 1, "deny reason=NO"),
        (hook(format!("head -c 17000000 /dev/zero; {DENY}")), 1, "deny reason=NO notices=truncated"),
        (brief(HANG), 1, timed_out),
        (brief(&format!("trap '' TERM; {HANG} & setsid {HANG} & (setsid {HANG} &); wait")), 1, timed_out),
        (brief("kill -STOP $$"), 1, timed_out),
        (brief(HANG).with("async", true), 2, "none"),
        (hook(format!("cat >/dev/null; {}; {HANG}", say(json!({"async": true})))).with("timeout", 3), 1, "none"),
    ]
}

/// The processes that have the world's home in their environment.
fn processes_of(world: &World) -> usize {
    let environments =
        std::fs::read_dir("/proc").unwrap().flatten().flat_map(|entry| std::fs::read(entry.path().join("environ")));
    environments.filter(|bytes| String::from_utf8_lossy(bytes).contains(world.home.to_str().unwrap())).count()
}

#[test]
#[ignore = "takes minutes"]
fn soak() {
    let (world, mix) = (World::new(), mix());
    let hooks: Vec<_> =
        mix.iter().enumerate().map(|(n, (hook, ..))| hook.clone().matching(&format!("tool{n}"))).collect();
    world.give("claude", &hooks);
    let turns: Vec<usize> = mix.iter().enumerate().flat_map(|(n, (_, share, _))| vec![n; *share]).collect();
    let (next, wrong) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        while let event @ ..EVENTS = next.fetch_add(1, Ordering::Relaxed) {
            let turn = turns[event % turns.len()];
            // More than a pipe holds, on every third call.
            let input = json!({"text": "x".repeat(if event % 3 == 0 { 200_000 } else { 1 })});
            let run = world.fire("PreToolUse", call(&format!("tool{turn}"), input));
            if run.gist() != mix[turn].2 {
                println!("wrong: {run:?}");
                wrong.fetch_add(1, Ordering::Relaxed);
            }
        }
    };
    std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| _ = scope.spawn(work)));
    wait_until("no process is left", || processes_of(&world) == 0);
    let wrong = wrong.into_inner();
    println!("{EVENTS} events, {AT_ONCE} at a time: {wrong} wrong decisions, no hang, no process left behind");
    assert_eq!(wrong, 0);
}

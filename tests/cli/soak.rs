//! `make soak`: many calls at once, at hooks that behave and hooks that do not.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

const EVENTS: usize = 10_000;
const AT_ONCE: usize = 8;

/// A hook, its share of the calls, and the gist that it must give.
struct Kind {
    hook: Hook,
    share: usize,
    gist: &'static str,
}

fn kinds() -> Vec<Kind> {
    let kind = |hook, share, gist| Kind { hook, share, gist };
    let served = |reply| http_hook(&Server::http(reply).url);
    let denial = json!({"decision": "block", "reason": "NO"});
    let brief = |command: &str| hook(command).with("timeout", 0.15);
    let timed_out = "none notices=timeout";
    vec![
        kind(hook("true"), 12, "none"),
        kind(hook(DENY), 12, "deny reason=NO"),
        kind(hook(nested("PreToolUse", json!({"permissionDecision": "ask"}))), 6, "ask"),
        kind(hook("cat >/dev/null; exit 1"), 4, "none notices=exit"),
        kind(hook("kill -KILL $$"), 2, "none notices=signal"),
        kind(hook("echo '{'"), 2, "none notices=bad-output"),
        kind(hook("no-such-program"), 2, "none notices=exit"),
        kind(hook(format!("exec <&-; {DENY}")), 3, "deny reason=NO"),
        kind(hook(format!("sleep 1 & {DENY}")), 1, "deny reason=NO"),
        kind(hook(format!("head -c 17000000 /dev/zero; {DENY}")), 1, "deny reason=NO notices=truncated"),
        kind(brief(HANG), 1, timed_out),
        kind(brief(&format!("trap '' TERM; {HANG} & setsid {HANG} & (setsid {HANG} &); wait")), 1, timed_out),
        kind(brief("kill -STOP $$"), 1, timed_out),
        kind(brief(HANG).with("async", true), 2, "none"),
        kind(hook(format!("cat >/dev/null; {}; {HANG}", say(json!({"async": true})))).with("timeout", 3), 1, "none"),
        kind(served(Reply::Json(denial.clone())), 3, "deny reason=NO"),
        kind(served(Reply::Status(500, String::new(), denial)), 1, "none notices=exit"),
        kind(served(Reply::Silence).with("timeout", 0.15), 1, timed_out),
        kind(served(Reply::EndlessBody), 1, "none notices=bad-output,truncated"),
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
    let world = World::new();
    let kinds = kinds();
    // Each kind guards a tool of its own, and has as many turns in the rota as its share.
    let mut hooks = Vec::new();
    let mut rota = Vec::new();
    for (index, kind) in kinds.iter().enumerate() {
        hooks.push(kind.hook.clone().matching(&format!("tool{index}")));
        rota.extend(std::iter::repeat_n(index, kind.share));
    }
    world.give("claude", &hooks);

    let next_event = AtomicUsize::new(0);
    let wrong = AtomicUsize::new(0);
    let fire_events = || {
        loop {
            let event = next_event.fetch_add(1, Ordering::Relaxed);
            if event >= EVENTS {
                return;
            }
            let index = rota[event % rota.len()];
            // More than a pipe holds, on some calls of every kind.
            let length = if event.is_multiple_of(7) { 200_000 } else { 1 };
            let run = world.fire("PreToolUse", call(&format!("tool{index}"), json!({"text": "x".repeat(length)})));
            if run.gist() != kinds[index].gist {
                println!("wrong: {run:?}");
                wrong.fetch_add(1, Ordering::Relaxed);
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(fire_events);
        }
    });
    wait_until("no process is left", || processes_of(&world) == 0);
    let wrong = wrong.into_inner();
    println!("{EVENTS} events, {AT_ONCE} at a time: {wrong} wrong decisions, no hang, no process left behind");
    assert_eq!(wrong, 0);
}

//! Deadlines, caps and process trees.

use std::fs::{File, TryLockError};

use super::{CMD_DENY, patient, python};
use crate::support::*;

/// Long enough for two Pythons to start on a busy machine.
const TIME_TO_START: u64 = 20;

/// A command that locks a file for as long as it lives, and hangs until there is a file `~/go`.
fn locker(world: &World, name: &str) -> String {
    let code = format!(
        "import msvcrt\n\
         os.chdir(os.environ['USERPROFILE'])\n\
         lock = open('{name}.lock', 'w'); msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)\n\
         open('{name}.started', 'w').close()\n\
         while not os.path.exists('go'): time.sleep(0.1)"
    );
    python(world, name, &code)
}

/// Python code that starts a `locker` outside its own process group and console, and does not wait for it.
fn start_detached_locker(world: &World, name: &str) -> String {
    locker(world, name);
    format!(
        "quiet = subprocess.DEVNULL\n\
         subprocess.Popen([sys.executable, r'{}'], stdin=quiet, stdout=quiet, stderr=quiet, creationflags=0x208)",
        world.path(&format!("~/{name}.py")).display()
    )
}

fn wait_for_start(world: &World, name: &str) {
    wait_until(&format!("{name} has started"), || world.path(&format!("~/{name}.started")).exists());
}

fn is_running(world: &World, name: &str) -> bool {
    let file = File::open(world.path(&format!("~/{name}.lock"))).unwrap();
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

fn wait_for_death(world: &World, name: &str) {
    wait_for_start(world, name);
    wait_until(&format!("{name} is dead"), || !is_running(world, name));
}

fn ten_megabyte_write() -> Value {
    call("Write", json!({"file_path": r"C:\a", "content": "x".repeat(10_000_000)}))
}

#[test]
fn a_ten_megabyte_payload_arrives_whole_at_a_hook_that_prints_first() {
    let world = World::new();
    let code = "sys.stdout.write(' ' * 3000000); sys.stdout.flush()\n\
                sys.stderr.write(str(len(json.load(sys.stdin)['tool_input']['content']))); sys.exit(2)";
    world.give("claurst", &[patient(&python(&world, "count", code))]);
    assert_eq!(world.fire("PreToolUse", ten_megabyte_write()).gist(), "deny reason=10000000 notices=truncated");
}

#[test]
fn a_hook_need_not_read_its_payload() {
    let world = World::new();
    world.give("claurst", &[hook(locker(&world, "deaf")).with("timeout", 2), patient(CMD_DENY)]);
    assert_eq!(world.fire("PreToolUse", ten_megabyte_write()).outcomes(), ["timed-out", "denied"]);
}

#[test]
fn a_timeout_ends_a_detached_grandchild_and_is_never_exit_0() {
    let world = World::new();
    let parent = python(&world, "parent", &format!("{}\ntime.sleep(600)", start_detached_locker(&world, "grandchild")));
    world.give("claurst", &[hook(parent).with("timeout", TIME_TO_START)]);
    let run = world.fire_ls("");
    assert_eq!(run.gist(), "none notices=timeout");
    assert_eq!(run.column("hooks", "exit_code"), ["null"]);
    wait_for_death(&world, "grandchild");
}

#[test]
fn a_finished_hooks_daemon_lives_on() {
    let world = World::new();
    world.give("claurst", &[patient(&python(&world, "parent", &start_detached_locker(&world, "daemon")))]);
    assert_eq!(world.fire_ls("").outcomes(), ["ok"]);
    wait_for_start(&world, "daemon");
    assert!(is_running(&world, "daemon"));
    world.write("~/go", "");
    wait_for_death(&world, "daemon");
}

#[test]
fn killing_hookrun_ends_its_hooks() {
    let world = World::new();
    world.give("claurst", &[hook(locker(&world, "hook")).with("timeout", 600)]);
    let mut hookrun = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string()).spawn();
    wait_for_start(&world, "hook");
    hookrun.kill().unwrap();
    hookrun.wait().unwrap();
    wait_for_death(&world, "hook");
}

/// A hook that starts a script of `python` with no shell in between.
fn direct(world: &World, name: &str) -> Hook {
    hook("python").with("args", json!([world.path(&format!("~/{name}.py"))]))
}

#[test]
fn an_async_hook_holds_none_of_the_callers_pipes_and_dies_at_its_timeout() {
    let world = World::new();
    let sleeps = |name, seconds: u64| {
        locker(&world, name);
        direct(&world, name).with("async", true).with("timeout", seconds)
    };
    world.give("claude", &[sleeps("short", TIME_TO_START), sleeps("long", 600)]);
    assert_eq!(world.fire_ls("").outcomes(), ["async"; 2]);
    wait_for_death(&world, "short");
    assert!(is_running(&world, "long"));
    world.write("~/go", "");
    wait_for_death(&world, "long");
}

#[test]
fn a_hook_that_prints_async_outlives_hookrun_and_can_still_print() {
    let world = World::new();
    let code = "os.chdir(os.environ['USERPROFILE']); sys.stdin.read(); print('{\"async\": true}', flush=True)\n\
                while not os.path.exists('go'): time.sleep(0.1)\n\
                print('x' * 3000000, flush=True); open('printed', 'w').close()";
    python(&world, "leaves", code);
    world.give("claude", &[direct(&world, "leaves")]);
    assert_eq!(world.fire_ls("").outcomes(), ["async"]);
    world.write("~/go", "");
    wait_until("it has printed", || world.path("~/printed").exists());
}

#[test]
fn a_child_that_holds_stdout_does_not_hold_up_a_claude_hooks_answer() {
    let world = World::new();
    locker(&world, "holder");
    let holder = world.path("~/holder.py");
    let code = format!("subprocess.Popen([sys.executable, r'{}'], stdout=sys.stdout); sys.exit(2)", holder.display());
    python(&world, "parent", &code);
    world.give("claude", &[direct(&world, "parent")]);
    assert_eq!(world.fire_ls("").decision(), "deny");
    world.write("~/go", "");
    wait_for_death(&world, "holder");
}

#[test]
fn the_deadline_covers_hooks_cut_short_and_hooks_not_reached() {
    let world = World::new();
    world.give("claurst", &[hook(locker(&world, "slow")).with("timeout", 600), patient(CMD_DENY)]);
    assert_eq!(world.fire_ls("--deadline 3").outcomes(), ["timed-out"; 2]);
}

#[test]
fn a_caller_that_never_closes_stdin_gets_an_error() {
    let world = World::new();
    let (reader, _writer) = std::io::pipe().unwrap();
    let mut starter = world.hookrun("fire Stop --deadline 0.2");
    starter.command.stdin(reader);
    assert_eq!(starter.run().error(), "payload");
}

use crate::support::*;

const PROBE: &str = r#": >inside && echo project; : >"$TMPDIR/x" && echo scratch; (: >"$HOME/x") && echo home
cat "$HOME/note"; cat "$HOME/.jan/note"; test "$(readlink /proc/self/ns/net)" = "$NET" && echo network; true"#;

/// `None` where bubblewrap cannot run.
fn world_with_bubblewrap() -> Option<World> {
    let world = World::new();
    if world.shell("bwrap --unshare-net --ro-bind / / true").run().code != Some(0) {
        skip("a sandbox test needs bubblewrap, and `bwrap` does not run here");
        return None;
    }
    let network = std::fs::read_link("/proc/self/ns/net").unwrap();
    world.script("probe.sh", &format!("NET='{}'\nexec >found\n{PROBE}", network.display()));
    world.write("~/note", "home-read\n");
    world.write("~/.jan/note", "jan-read\n");
    Some(world)
}

fn found(world: &World, flags: &str) -> String {
    assert_eq!(world.fire_ls(flags).gist(), "none");
    world.read("found").replace('\n', " ")
}

#[test]
fn the_flag_allows_writes_only_in_the_project_and_a_scratch_folder() {
    let Some(world) = world_with_bubblewrap() else { return };
    world.give("claurst", &[hook("./probe.sh")]);
    assert_eq!(found(&world, "--sandbox"), "project scratch home-read jan-read ");
}

#[test]
fn jans_switches_open_the_home_and_the_network() {
    let Some(world) = world_with_bubblewrap() else { return };
    let hooks = config("jan", &[hook("./probe.sh")]);
    world.write("~/.jan/config.toml", format!("sandbox = true\n{hooks}"));
    assert_eq!(found(&world, ""), "project scratch ");
    world
        .write(&format!("{}/agent.toml", world.jan_store()), "[tools]\nallow_home_read = true\nallow_network = true\n");
    assert_eq!(found(&world, ""), "project scratch home-read network ");
    assert_eq!(found(&world, "--sandbox"), "project scratch home-read ");
}

#[test]
fn a_confined_hook_still_denies_and_still_times_out() {
    let Some(world) = world_with_bubblewrap() else { return };
    world.give("claurst", &[hook(DENY), hook(HANG).with("timeout", 1)]);
    assert_eq!(world.fire_ls("--sandbox").gist(), "deny reason=NO notices=timeout");
}

#[test]
fn without_bubblewrap_the_hook_does_not_start() {
    let world = World::new();
    world.give("claurst", &[hook(": >ran")]);
    let run = world.hookrun("fire PreToolUse --sandbox").stdin(bash("ls").to_string()).env("PATH", &world.home).run();
    assert_eq!(run.gist(), "ask reason=… notices=spawn");
    assert!(!world.path("ran").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn bubblewrap_is_blamed_when_it_cannot_set_up() {
    let world = World::new();
    let bwrap = world.script("~/bin/bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    world.give("jan", &[hook(JAN_DENY)]);
    let path = format!("{}:/usr/bin:/bin", bwrap.parent().unwrap().display());
    let run = world.hookrun("fire PreToolUse --sandbox").stdin(bash("ls").to_string()).env("PATH", path).run();
    assert_eq!(run.gist(), "ask reason=… notices=spawn");
    assert_has(&run.notices(), "could not set up the sandbox: setting up uid map: Permission denied");
}

#[test]
fn the_probe_sees_a_confined_guard_run_its_input() {
    let Some(world) = world_with_bubblewrap() else { return };
    world.give("claude", &[hook(r#"eval ": $(sed -n 's/.*"command":"\([^"]*\)".*/\1/p')""#)]);
    assert_has(&world.run("test --probe --sandbox").exits(1).stdout, "a guard runs the text that it is given");
}

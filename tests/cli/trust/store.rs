//! The store under writers that race, die, or come from another release.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{FILE, approved};
use crate::support::*;

/// Where the index of a project is.
pub fn index_of(world: &World, root: &Path) -> PathBuf {
    let state = if cfg!(windows) { "~/AppData/Local" } else { "~/.local/state" };
    let name = hex::encode(Sha256::digest(root.as_os_str().as_encoded_bytes()));
    world.path(&format!("{state}/hookrun/trust/{name}.json"))
}

fn state_files(world: &World) -> Vec<PathBuf> {
    let folder = index_of(world, &world.project).with_extension("");
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn writers_at_once_lose_nothing() {
    let world = World::new();
    let folders: Vec<String> = (0..12).map(|n| format!("folder{n}")).collect();
    for folder in &folders {
        world.write(&format!("{folder}/{FILE}"), config("claude", &[hook("true")]));
    }
    let inside = |folder: &str, command| world.hookrun(command).cwd(world.path(folder)).run().exits(0);
    std::thread::scope(|scope| {
        for folder in &folders {
            scope.spawn(|| inside(folder, "trust --yes"));
        }
    });
    for folder in &folders {
        assert_eq!(inside(folder, "list --format json").statuses(), ["active"]);
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_is_cut_short_leaves_the_old_store_and_the_next_one_cleans_up() {
    let world = approved();
    world.write(".agents/hooks.json", config("agents", &[hook("true").matching(&"y".repeat(9000))]));
    let run = world.shell("ulimit -c 0; ulimit -f 4; exec hookrun trust --yes").run();
    assert_has(&run.stdout, "new  PreToolUse on yyy");
    let was_killed = run.code.is_none();
    assert!(was_killed || run.stderr.contains("File too large"), "{run:?}");
    assert_eq!(world.list("").statuses(), ["active", "untrusted"]);

    world.trust();
    assert_eq!(state_files(&world).len(), 2);
}

#[test]
fn a_damaged_store_trusts_nothing_says_so_and_can_be_replaced() {
    for damages_index in [true, false] {
        let world = approved();
        let damaged = if damages_index { vec![index_of(&world, &world.project)] } else { state_files(&world) };
        for path in damaged {
            std::fs::write(path, "{").unwrap();
        }
        let run = world.fire_ls("");
        assert_eq!(run.gist(), "ask reason=… notices=untrusted,untrusted");
        assert_has(&run.notices(), "damaged");
        world.run("trust --check").exits(1);
        world.trust();
        assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    }
}

#[test]
fn a_store_from_a_later_release_is_neither_overwritten_nor_deleted() {
    let world = approved();
    let index = index_of(&world, &world.project);
    std::fs::write(&index, r#"{"version": 4}"#).unwrap();
    for command in ["trust --yes", "trust --revoke"] {
        assert_has(&world.run(command).exits(1).stderr, "Upgrade");
        assert_eq!(std::fs::read_to_string(&index).unwrap(), r#"{"version": 4}"#);
        assert_eq!(state_files(&world).len(), 2);
    }
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
}

#[test]
fn revoke_leaves_no_approved_text_behind() {
    let world = approved();
    world.run("trust --revoke").exits(0);
    let store = index_of(&world, &world.project);
    let left: Vec<_> = store.parent().unwrap().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["lock"]);
}

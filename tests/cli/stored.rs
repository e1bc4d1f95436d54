//! What users have stored must open in every later release. A fixture is never edited; a new format adds one.

use std::path::Path;

use crate::repository::{fire_in, git, trust_in, worktree};
use crate::support::*;
use crate::trust::store::index_of;

/// The stores are for the project in `tests/fixtures/trust/project`, as far as their formats could.
const TRUST_1: &str = include_str!("../fixtures/trust/v1.json");

/// Stores a fixture as the index of the project at `root`.
fn store_index(world: &World, root: &Path, fixture: &str) {
    let index = index_of(world, root);
    std::fs::create_dir_all(index.parent().unwrap()).unwrap();
    std::fs::write(index, fixture.replace("\"@PROJECT@\"", &json!(root).to_string())).unwrap();
}

fn repository_of_the_fixture() -> World {
    let world = World::new();
    world.copy_in("tests/fixtures/trust/project");
    git(&world, "git init -q -b main; commit");
    world
}

#[test]
fn a_version_1_trust_store_approves_what_it_approved() {
    let world = World::new();
    world.copy_in("tests/fixtures/v1/project");
    store_index(&world, &world.project, include_str!("../fixtures/v1/trust.json"));
    for command in ["trust --check", "trust"] {
        world.run(command).exits(0);
        let listed = world.list("--dialect all");
        assert_eq!((listed.statuses(), listed.notices()), (vec!["active".to_owned(); 5], String::new()));
    }
}

#[test]
fn a_version_1_trust_store_asks_nothing_about_what_only_version_2_covers() {
    let world = repository_of_the_fixture();
    store_index(&world, &world.project, TRUST_1);
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    // The last three never ran under version 1, and so were never shown.
    assert_eq!(world.list("--judge true").statuses(), ["active", "active", "untrusted", "untrusted", "untrusted"]);

    assert!(!world.trust().stdout.contains("guard.sh"));
    world.write(".claude/hooks/lib.sh", "refuse() { :; }");
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn a_version_1_trust_store_still_notices_a_script_that_appears() {
    let world = repository_of_the_fixture();
    store_index(&world, &world.project, TRUST_1);
    world.write("sub/.claude/hooks/guard.sh", "exit 0");
    assert_eq!(fire_in(&world, &world.path("sub"), "").decision(), "ask");
}

#[test]
fn each_worktrees_version_1_trust_store_holds_until_it_is_converted() {
    let world = repository_of_the_fixture();
    let trees = [world.project.clone(), worktree(&world, "a"), worktree(&world, "b")];
    for tree in &trees {
        store_index(&world, tree, TRUST_1);
    }
    // This converts the main checkout's store too.
    world.write("../a/.claude/hooks/guard.sh", "exit 0");
    trust_in(&world, &trees[1]);
    assert!(!index_of(&world, &trees[1]).exists());
    let gists = || trees.each_ref().map(|tree| fire_in(&world, tree, "").gist());
    assert_eq!(gists(), ["deny reason=NO", "none", "deny reason=NO"]);

    world.write("../b/.claude/hooks/guard.sh", "exit 0");
    assert_eq!(fire_in(&world, &trees[2], "").decision(), "ask");
    world.run("trust --revoke").exits(0);
    assert_eq!(gists(), ["ask reason=… notices=untrusted"; 3]);
}

#[test]
fn a_version_1_trust_store_is_replaced_only_on_the_branch_that_it_was_written_on() {
    for (branch_of_the_edit, on_main_afterwards) in [("main", "ask"), ("topic", "none")] {
        let world = World::new();
        world.copy_in("tests/fixtures/v1/project");
        git(&world, "git init -q -b main; commit");
        store_index(&world, &world.project, include_str!("../fixtures/v1/trust.json"));
        if branch_of_the_edit != "main" {
            // The clock of a file system may not tick between the two writes.
            let index = std::fs::File::options().write(true).open(index_of(&world, &world.project)).unwrap();
            index.set_modified(std::time::UNIX_EPOCH).unwrap();
            git(&world, &format!("git switch -q -c {branch_of_the_edit}"));
        }
        world.write(".claude/settings.json", "{}");
        world.trust();
        git(&world, "git switch -qf main");
        assert_eq!(world.fire_ls("").decision(), on_main_afterwards, "{branch_of_the_edit}");
    }
}

#[test]
fn a_submodules_version_1_trust_store_holds_under_the_superproject() {
    let world = repository_of_the_fixture();
    git(&world, "mkdir ../outer; cd ../outer; git init -q; git submodule -q add \"$OLDPWD\" lib");
    let submodule = world.root.join("outer/lib");
    store_index(&world, &submodule, TRUST_1);
    assert_eq!(fire_in(&world, &submodule, "").gist(), "deny reason=NO");
}

fn repository_with_store(version: &str) -> World {
    let world = repository_of_the_fixture();
    let fixture = checkout().join("tests/fixtures/trust").join(version);
    store_index(&world, &world.project, &std::fs::read_to_string(fixture.with_extension("json")).unwrap());
    let states = index_of(&world, &world.project).with_extension("");
    std::fs::create_dir(&states).unwrap();
    for entry in fixture.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), states.join(entry.file_name())).unwrap();
    }
    world
}

#[test]
fn a_version_3_trust_store_skips_what_it_skipped() {
    let world = repository_with_store("v3");
    assert_eq!(world.list("--judge true").statuses(), ["skipped"; 5]);
}

#[test]
fn a_version_2_trust_store_approves_what_it_approved() {
    let world = repository_with_store("v2");
    assert_eq!(world.list("--judge true").statuses(), ["active"; 5]);
    world.run("trust --check").exits(0);

    world.write(".claude/hooks/lib.sh", "refuse() { :; }");
    assert_has(&world.run("trust --check").exits(1).stdout, "-    exit 2");
}

#[test]
fn a_version_1_case_file_passes() {
    let world = World::new();
    world.copy_in("tests/fixtures/v1/project");
    assert_has(&world.run("test --cases cases.toml --trust-project").exits(0).stdout, "3 cases: all passed");
}

#[test]
fn a_version_1_log_is_kept_and_new_lines_have_its_keys() {
    let world = World::new();
    world.copy_in("tests/fixtures/v1/project");
    let fixture = include_str!("../fixtures/v1/log.jsonl");
    world.write("log", fixture);
    world.fire("PreToolUse --trust-project --log log", plus(bash("rm -rf infra/"), json!({"session_id": "s1"})));
    let new: Value = serde_json::from_str(world.read("log").strip_prefix(fixture).unwrap()).unwrap();
    let mut old: Value = serde_json::from_str(fixture).unwrap();
    assert_eq!(new["time"].as_str().unwrap().len(), old["time"].as_str().unwrap().len());
    let mut hook = old["hooks"][0].take();
    for varying in ["source", "duration_ms"] {
        hook[varying] = new["hooks"][0][varying].clone();
    }
    assert_includes(&new["hooks"][0], hook);
    assert_includes(&new, plus(old, json!({"time": new["time"], "hooks": new["hooks"]})));
}

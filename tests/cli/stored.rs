//! What users have stored must open in every later release. A fixture is never edited; a new format adds one.

use crate::support::*;

#[test]
fn a_version_1_trust_store_approves_what_it_approved() {
    let world = World::new();
    world.copy_in("tests/fixtures/v1/project");
    world.trust();
    let fixture = include_str!("../fixtures/v1/trust.json").replace("@PROJECT@", world.project.to_str().unwrap());
    world.write(&crate::trust::store(&world), fixture);
    let listed = world.list("--dialect all");
    assert_eq!((listed.statuses(), listed.notices()), (vec!["active".to_owned(); 5], String::new()));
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
    (hook["source"], hook["duration_ms"]) = (new["hooks"][0]["source"].clone(), new["hooks"][0]["duration_ms"].clone());
    assert_includes(&new["hooks"][0], hook);
    assert_includes(&new, plus(old, json!({"time": new["time"], "hooks": new["hooks"]})));
}

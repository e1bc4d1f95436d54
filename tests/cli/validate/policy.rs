//! Policy files.

use super::{CLAUDE, findings, validate, world};
use crate::support::*;

const POLICY: &str = ".hookrun.toml";
const BROKEN: &str = "version = 1\n\nfail_close = true\n";

#[test]
fn a_fault_has_its_file_and_line_in_every_format() {
    let world = world();
    world.write(POLICY, BROKEN);
    for named in ["", POLICY] {
        let report = |format| validate(&world, &format!("--format {format} {named}")).exits(1).stdout.clone();
        assert_has(&report("human"), "--> .hookrun.toml:3:1");
        assert_has(&report("github"), "::error file=.hookrun.toml,line=3,");
        assert_has(&report("sarif"), "\"startLine\":3");
        assert_has(&report("json"), "the nearest is `fail_closed`");
    }
    world.write(POLICY, "version = 1\nhosts = [\r\n");
    assert_eq!(findings(&world, ""), "error bad-setting");
}

#[test]
fn a_policy_that_was_approved_is_reported_in_the_same_way() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true")]));
    world.write(POLICY, "version = 1\nrecord = true\n");
    world.run("trust --yes").exits(0);
    world.write(POLICY, BROKEN);
    assert_eq!(findings(&world, ""), "error bad-setting");
    assert_has(&validate(&world, "--allow bad-setting").exits(1).stderr, "fail_close");
}

#[test]
fn a_sound_policy_is_accepted_by_name_and_beside_hook_files() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true").with("timeout", 5000)]));
    world.write(POLICY, "version = 1\n");
    world.write("deploy/policy.toml", BROKEN);
    assert_has(&validate(&world, POLICY).exits(0).stdout, "policy  .hookrun.toml");
    assert_eq!(findings(&world, &format!("{POLICY} {CLAUDE}")), "warning timeout-unit");
    assert_eq!(findings(&world, "deploy/policy.toml"), "error bad-setting");
    assert_has(&validate(&world, "sub/.hookrun.toml").exits(1).stderr, "cannot read");
}

//! Matchers and `if` rules, from a settings file to a decision. The grammars have their own tests in `src/matcher`.

use std::os::unix::fs::symlink;

use crate::support::*;

fn world_with_rule(rule: &str) -> World {
    let world = World::new();
    world.give("claude", &[hook(DENY).with("if", rule)]);
    world
}

fn write(path: &str) -> Value {
    call("Write", json!({"file_path": path, "content": "x"}))
}

#[track_caller]
fn check(world: &World, calls: &[(Value, &str)]) {
    for (payload, decision) in calls {
        assert_eq!(world.fire("PreToolUse", payload.clone()).decision(), *decision, "{payload}");
    }
}

#[test]
fn a_javascript_matcher_means_what_it_means_in_node() {
    World::new().check_matchers(
        "claude",
        &[
            (r"^mcp__[.-\w]+__", "mcp__git-hub__push", true),
            (r"^mcp__[a-z_-\d]+__", "mcp__git-hub__push", true),
            (r"^mcp__(?!db__)\w+", "mcp__db__query", false),
            (r"^(mcp__)?\1Bash$", "Bash", true),
        ],
    );
}

#[test]
fn a_matcher_that_node_refuses_is_reported() {
    let world = World::new();
    world.give("claude", &[hook(DENY).matching("^B[z-a]")]);
    assert_eq!(world.fire_ls("").gist(), "none notices=bad-matcher");
    assert_eq!(world.run("validate --format json").exits(1).column("findings", "code"), ["bad-matcher"]);
}

#[test]
fn validate_compiles_a_matcher_whose_syntax_is_right() {
    let world = World::new();
    world.give("codex", &[hook(DENY).matching(r"^\p{Nothing}")]);
    assert_eq!(world.run("validate --format json").exits(1).column("findings", "code"), ["bad-matcher"]);
}

#[test]
fn a_command_rule_sees_what_will_run() {
    check(
        &world_with_rule("Bash(rm *)"),
        &[
            (bash("ls | xargs --max-args 1 rm"), "deny"),
            (bash(r"echo `echo \`rm x\``"), "deny"),
            (bash("{rm,x}"), "deny"),
            (bash(&format!("{}rm x", "env ".repeat(20_000))), "deny"),
            (bash("echo 'rm x'"), "none"),
        ],
    );
}

#[test]
fn a_powershell_rule_reads_powershell() {
    let powershell = |command: &str| call("PowerShell", json!({"command": command}));
    check(
        &world_with_rule("PowerShell(Remove-Item *)"),
        &[(powershell("gci | % { DEL $_ }"), "deny"), (powershell("echo 'rm x'"), "none"), (bash("rm x"), "none")],
    );
}

#[test]
fn a_path_rule_matches_the_path_as_given_or_as_resolved() {
    let world = world_with_rule("Write(infra/**)");
    world.write("infra/a", "");
    world.write("src/a", "");
    symlink(world.path("infra"), world.path("alias")).unwrap();
    symlink(world.path("src"), world.path("infra/out")).unwrap();
    check(
        &world,
        &[
            (write("alias/new"), "deny"),
            (write("infra/out/a"), "deny"),
            (write("src/../INFRA/a"), "deny"),
            (write("src/a"), "none"),
        ],
    );
}

#[test]
fn a_path_rule_knows_the_home_folder_and_escapes() {
    check(&world_with_rule("Write(~/.ssh/**)"), &[(write("~/.ssh/config"), "deny"), (write(".ssh/config"), "none")]);
    check(&world_with_rule(r"Write(app/\[id\]/**)"), &[(write("app/[id]/a"), "deny"), (write("app/i/a"), "none")]);
}

#[test]
fn a_permission_rule_for_a_file_holds_in_the_shell_and_through_a_link() {
    let world = World::new();
    world.write_json(".claude/settings.json", json!({"permissions": {"deny": ["Read(.env)"]}}));
    symlink(world.write(".env", ""), world.path("settings")).unwrap();
    for (command, decision) in [("cat .env", "deny"), ("cat settings", "deny"), ("echo .env", "none")] {
        assert_eq!(world.fire("PreToolUse --permissions", bash(command)).decision(), decision, "{command}");
    }
}

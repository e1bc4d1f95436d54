//! Which files are checked when none is named.

use super::{CLAUDE, findings, validate, world};
use crate::support::*;

fn with_a_typo() -> String {
    config("claude", &[hook("true").on("PreToolUSe")])
}

#[test]
fn every_package_is_checked_except_those_left_out() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true")]));
    world.write(".gitignore", "build/\n");
    for folder in ["build", "node_modules/x", "services/api"] {
        world.write(&format!("{folder}/{CLAUDE}"), with_a_typo());
    }
    let sources = validate(&world, "--format json").exits(1).column("findings", "source");
    assert_eq!(sources, [world.path("services/api").join(CLAUDE).to_string_lossy()]);
    assert_eq!(findings(&world, "--exclude 'services/**'"), "");
    assert_eq!(findings(&world, "--exclude services/api/.claude/settings.json"), "");
}

#[test]
fn a_packages_scripts_are_found_from_its_own_folder() {
    let world = world();
    world.script("web/hooks/lint.sh", "exit 0");
    world.write(&format!("web/{CLAUDE}"), config("claude", &[hook("cd hooks && ./lint.sh")]));
    assert_eq!(findings(&world, ""), "");
}

#[test]
fn scope_project_leaves_out_the_users_files() {
    let world = world();
    world.write("~/.claude/settings.json", with_a_typo());
    assert_has(&validate(&world, "--scope project").exits(1).stderr, "no hook file");
    world.write(CLAUDE, config("claude", &[hook("true")]));
    assert_eq!(findings(&world, ""), "error unknown-event");
    assert_eq!(findings(&world, "--scope project"), "");
}

#[test]
fn a_marketplaces_plugins_are_checked_from_its_root() {
    let world = world();
    let catalogue = json!({"name": "market", "plugins": [{"name": "kit", "source": "./kit"}]});
    world.write_json(".claude-plugin/marketplace.json", catalogue);
    world.write_json("kit/.claude-plugin/plugin.json", json!({"name": "my.kit", "mcpServers": ["./more.json"]}));
    world.write_json("kit/more.json", json!({"mcpServers": {"search": {"command": "true"}}}));
    world.write_json("kit/.mcp.json", json!({"mcpServers": {"db": {"command": "true"}}}));
    world.script("kit/guard.sh", DENY);
    let guard = hook("\"$CLAUDE_PLUGIN_ROOT\"/guard.sh");
    for (hook, expected) in [
        (guard.clone().matching("mcp__plugin_my_kit_db__.*"), ""),
        (guard.clone().matching("mcp__github__.*"), ""),
        (guard.clone().matching("mcp__db__.*|mcp__plugin_my_kit_db__.*"), ""),
        (guard.clone().matching("mcp__db.*"), "warning plugin-prefix"),
        (guard.clone().matching("mcp__search__find|mcp__plugin_my_kit_db__.*"), "warning plugin-prefix"),
        (guard.matching("mcp__db__.*"), "warning plugin-prefix"),
        (hook("\"$CLAUDE_PLUGIN_ROOT\"/gone.sh"), "error missing-script"),
        (hook("\"$CLAUDE_PROJECT_DIR\"/users-own.sh"), "warning missing-script"),
    ] {
        world.write("kit/hooks/hooks.json", config("claude", &[hook]));
        assert_eq!(findings(&world, ""), expected);
    }
    world.write("kit/hooks/hooks.json", config("claude", &[hook("true")]));
    world.write("kit/.claude-plugin/plugin.json", r#"{"name": "my.kit",}"#);
    assert_eq!(findings(&world, ""), "error loose-json");
}

#[test]
#[cfg(unix)]
fn skills_that_are_broken_links_are_one_warning() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true")]));
    for skill in ["plan", "review"] {
        let folder = world.path(".claude/skills").join(skill);
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(world.path("gone.md"), folder.join("SKILL.md")).unwrap();
    }
    assert_eq!(findings(&world, ""), "warning unreadable");
}

#[test]
fn many_files_with_no_hooks_are_counted_and_not_listed() {
    let world = world();
    world.write(CLAUDE, config("claude", &[hook("true")]));
    for package in 0..6 {
        world.write(&format!("package{package}/{CLAUDE}"), "{}");
    }
    let report = validate(&world, "").exits(0).stdout;
    assert_has(&report, "6 files with no hooks");
    assert!(!report.contains("package"), "{report}");
}

#[test]
fn handlers_of_every_type_and_front_matter_are_checked() {
    let world = world();
    let handlers = json!([{"type": "http", "url": "http://127.0.0.1:9/"}, {"type": "prompt", "prompt": "Is it safe?"}]);
    world.write_json(CLAUDE, json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}));
    assert_eq!(findings(&world, ""), "");
    let front_matter = "---\nname: reader\nhooks:\n  PreToolUse:\n    - matcher: bash\n      hooks:\n        \
        - type: command\n          command: $CLAUDE_PROJECT_DIR/guard.sh\n---\n# Read // only\n";
    world.write(".claude/agents/reader.md", front_matter);
    assert_eq!(validate(&world, "--format json").column("findings", "line"), ["5", "8"]);
    assert_eq!(findings(&world, "--fix"), "");
    let mended = front_matter
        .replace("bash", "Bash")
        .replace("$CLAUDE_PROJECT_DIR/guard.sh", r#""\"$CLAUDE_PROJECT_DIR\"/guard.sh""#);
    assert_eq!(world.read(".claude/agents/reader.md"), mended);
}

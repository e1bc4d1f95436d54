//! Repositories of plugins and of skills.

use super::{findings, validate, world};
use crate::support::*;

const HOOKS: &str = "hooks/hooks.json";

fn plugin() -> World {
    let world = world();
    world.write(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    world
}

#[test]
fn a_second_agent_that_loads_the_same_file_gives_one_warning() {
    let world = plugin();
    world.write(HOOKS, config("claude", &[hook("true"), hook("true").on("UserPromptSubmit")]));
    assert_eq!(findings(&world, ""), "");
    world.write("gemini-extension.json", r#"{"name": "kit", "version": "1"}"#);
    assert_eq!(findings(&world, ""), "warning unknown-event");
    assert_has(&validate(&world, "").stdout, "Gemini CLI loads this file too");

    let for_both = r#"{"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": "true"}]}], "Stop": []}}"#;
    world.write(HOOKS, for_both);
    assert_has(&validate(&world, "--fix").exits(0).stdout, "Only Gemini CLI runs its hooks");
    assert_eq!(std::fs::read_to_string(world.path(HOOKS)).unwrap(), for_both);
}

#[test]
fn its_own_subagent_has_its_name_before_it() {
    let world = plugin();
    world.write("agents/check.md", "---\nname: checker\n---\n");
    for (matcher, expected) in
        [("Plan|checker", "warning plugin-prefix"), ("kit:checker", ""), (".*checker", ""), ("check", "")]
    {
        world.write(HOOKS, config("claude", &[hook("true").on("SubagentStop").matching(matcher)]));
        assert_eq!(findings(&world, ""), expected, "{matcher}");
    }
}

#[test]
fn the_advice_is_the_plugins_root() {
    let world = plugin();
    for path in ["\"$PLUGIN_ROOT\"", "\"$CODEX_PLUGIN_ROOT\"", "\"${extensionPath}\"", ".", "/Users/someone/kit"] {
        world.write(HOOKS, config("claude", &[hook(format!("sh {path}/guard.sh"))]));
        assert_has(&validate(&world, "--format json").column("findings", "help")[0], "$CLAUDE_PLUGIN_ROOT");
    }
}

#[test]
fn a_skill_is_checked_before_it_is_installed() {
    let world = world();
    world.script("all/careful/check.sh", "exit 0");
    world.write("all/plain/SKILL.md", "---\nname: plain\ndescription: a: b\n---\n");
    for (command, expected) in [
        ("\"$CLAUDE_PLUGIN_ROOT\"/check.sh", ""),
        ("~/.claude/skills/careful/check.sh", ""),
        ("\"$CLAUDE_PROJECT_DIR\"/.claude/skills/careful/check.sh", ""),
        ("\"$CLAUDE_PROJECT_DIR\"/tools/check.sh", "warning missing-script"),
        ("\"$CLAUDE_PLUGIN_ROOT\"/gone.sh", "error missing-script"),
    ] {
        let hooks = format!("hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: '{command}'");
        world.write("all/careful/SKILL.md", format!("---\nname: careful\n{hooks}\n---\n"));
        assert_eq!(findings(&world, ""), expected, "{command}");
    }
}

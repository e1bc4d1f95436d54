//! Hooks in the front matter of Claude Code's subagents and skills.

use super::errors;
use crate::support::*;

const SKILL: &str = "~/.claude/skills/careful/SKILL.md";

/// A file with one hook that denies. `keys` are further lines of front matter.
fn file(keys: &str, event: &str) -> String {
    let hooks = format!("hooks:\n  {event}:\n    - hooks:\n        - type: command\n          command: {DENY}\n");
    format!("---\n{keys}description: Use when: in doubt\n{hooks}---\nThe text.\n")
}

fn fire_in_skill(world: &World) -> Run {
    world.fire("PreToolUse", plus(bash("ls"), json!({"active_skills": ["careful"]})))
}

#[test]
fn a_subagent_goes_by_its_name_and_its_stop_is_subagent_stop() {
    let world = World::new();
    world.write("~/.claude/agents/team/a.md", file("name: 'reviewer' # who\n", "Stop"));
    let stop = |name: &str| world.fire("SubagentStop", json!({"agent_id": "1", "agent_type": name})).gist();
    assert_eq!(stop("reviewer"), "deny reason=NO");
    assert_eq!(stop("a"), "none");
    assert_eq!(world.fire("Stop", json!({})).gist(), "none");
}

#[test]
fn a_skill_is_opened_only_when_it_is_active_and_is_always_listed() {
    let world = World::new();
    world.write(SKILL, file("", "PreToolUse"));
    world.write("~/.claude/skills/broken/SKILL.md", "---\nhooks: [\n---\n");
    assert_eq!(world.fire_ls("").gist(), "none");
    assert_eq!(fire_in_skill(&world).gist(), "deny reason=NO");
    assert_eq!(world.list("").column("hooks", "line"), ["7"]);
    assert_has(&errors(&world), "invalid YAML");
}

#[test]
fn a_forked_skills_hooks_never_run_and_that_is_an_error() {
    let world = World::new();
    world.write(SKILL, file("context: fork\n", "PreToolUse"));
    assert_eq!(fire_in_skill(&world).gist(), "none notices=misplaced-hooks");
    assert_has(&errors(&world), "context: fork");
}

#[test]
fn disable_all_hooks_covers_a_skill() {
    let world = World::new();
    world.write(SKILL, file("", "PreToolUse"));
    world.write_json("~/.claude/settings.json", json!({"disableAllHooks": true}));
    assert_eq!(fire_in_skill(&world).gist(), "none");
}

#[test]
fn a_slip_that_hides_the_hooks_is_reported() {
    let world = World::new();
    let clean = file("", "PreToolUse").replace("Use when:", "Use when");
    for (text, code) in [
        (format!("\n{clean}"), "syntax"),
        (clean.replace("---\nThe text.", ""), "syntax"),
        (clean.replacen("hooks:", "Hooks:", 1), "misplaced-hooks"),
    ] {
        world.write(SKILL, &text);
        assert_eq!(fire_in_skill(&world).gist(), format!("none notices={code}"), "{text}");
    }
}

#[test]
fn a_skill_answers_to_its_folders_name_and_to_its_own() {
    let world = World::new();
    world.write(SKILL, file("name: wary\n", "PreToolUse"));
    for (name, gist) in
        [("careful", "deny reason=NO"), ("wary", "deny reason=NO"), ("/wary", "deny reason=NO"), ("other", "none")]
    {
        assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"active_skills": [name]}))).gist(), gist, "{name}");
    }
}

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

const HOOKS: &str = "hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: exit 2\n";

fn fenced(yaml: &str) -> String {
    format!("---\n{yaml}---\nThe text.\n")
}

fn fire_in_subagent(world: &World, name: &str) -> Run {
    world.fire("PreToolUse", plus(bash("ls"), json!({"agent_id": "1", "agent_type": name})))
}

/// Claude Code 2.1.358 was seen to run the hook of each.
#[test]
fn what_claude_code_reads_is_read_with_no_finding() {
    let world = World::new();
    let merged =
        "base: &base {type: command, command: 'true'}\n".to_owned() + &HOOKS.replace("type: command", "<<: *base");
    for text in [
        fenced(&format!("description: Use when: é\nargument-hint: [a] [b]\n{HOOKS}")).replace('\n', "\r\n"),
        fenced(&format!("description: \"Quoted\" and: more\n{HOOKS}")),
        fenced(&format!("{HOOKS}description: a --- b\n")),
        fenced(&HOOKS.replace("  ", "\t")),
        fenced(&HOOKS.replacen("hooks", "\"hooks\"", 1)),
        fenced(&merged),
        fenced(HOOKS).replace("---\nThe", " ----The"),
    ] {
        world.write(SKILL, &text);
        assert_eq!(fire_in_skill(&world).outcomes(), ["denied"], "{text}");
        world.run("validate").exits(0);
    }
}

/// Claude Code 2.1.358 was seen to load each without its hook, and without a word.
#[test]
fn whatever_hides_the_hooks_leaves_a_notice_and_a_finding_at_its_line() {
    let world = World::new();
    for (text, line, cause) in [
        (fenced(&format!("description: a --- b\n{HOOKS}")), 2, "in the middle of a line"),
        (fenced(&HOOKS.replace("exit 2", "echo --- no; exit 2")), 6, "in the middle of a line"),
        (fenced(&format!("description: \"Quoted\" and more\n{HOOKS}")), 2, "invalid YAML"),
        (fenced(&format!("description: Use when: x\n  and then: y\n{HOOKS}")), 2, "invalid YAML"),
        (fenced("description: Use when: x\nhooks: {Stop: []}\n"), 2, "invalid YAML"),
        (fenced(&format!("description: é\n {HOOKS}")), 3, "invalid YAML"),
        (fenced(&format!("metadata:\n {}\n", HOOKS.trim_end().replace('\n', "\n "))), 3, "inside another key"),
        (fenced(&HOOKS.replace("\n  ", "\n")), 3, "wrong place"),
        (fenced(&format!("---\n{HOOKS}")), 3, "after the `---`"),
        (fenced(&format!("description: |\n  a\n  ---\n  b\n{HOOKS}")), 6, "after the `---`"),
        (format!("# A comment\n{}", fenced(HOOKS)), 1, "on line 1"),
        (format!("```md\n{}```\n", fenced(HOOKS)), 1, "on line 1"),
        (format!("{HOOKS}---\n"), 1, "on line 1"),
    ] {
        world.write(SKILL, &text);
        let notices = fire_in_skill(&world).notices();
        assert!(notices.contains(&format!("SKILL.md:{line}: ")) && notices.contains(cause), "{text}\n{notices}");
        assert_has(&errors(&world), cause);
    }
}

#[test]
fn a_file_that_only_speaks_of_hooks_has_no_fault() {
    let world = World::new();
    for text in [
        format!("# How to\n\n```yaml\n{}```\n", fenced(HOOKS)),
        format!("{}{HOOKS}", fenced("description: hooks: [\n")),
        fenced("description: |\n  hooks: what they are\n"),
        fenced("hooks:\n"),
        "hooks: a word\n\n---\n".to_owned(),
    ] {
        world.write(SKILL, &text);
        assert_eq!(fire_in_skill(&world).gist(), "none", "{text}");
    }
}

#[test]
fn a_subagents_name_is_read_as_yaml_at_any_depth_and_past_circles_of_links() {
    let world = World::new();
    let path = "~/.claude/agents/a/b/c/d/e/file.md";
    world.write(path, "");
    world.shell("cd ~/.claude/agents; ln -s . a/self; ln -s ../.. a/b/up; ln -s ~ home").run().exits(0);
    for name in ["name: >-\n  rev\n", "\"name\": rev\t# who\n", "name:\n  rev\n", "name: &n rev\n"] {
        for ending in ["\n", "\r\n", "\r"] {
            world.write(path, fenced(&format!("{name}{HOOKS}")).replace('\n', ending));
            assert_eq!(fire_in_subagent(&world, "rev").outcomes(), ["denied"], "{name:?} {ending:?}");
        }
    }
    assert_has(&errors(&world), "CR alone");
}

#[test]
fn a_file_whose_name_cannot_be_read_is_reported_to_each_subagent_that_it_may_be_for() {
    let world = World::new();
    let path = world.write("~/.claude/agents/file.md", fenced(&format!("name: rev\n {HOOKS}")));
    assert_eq!(fire_in_subagent(&world, "rev").gist(), "none notices=syntax");
    assert_eq!(fire_in_subagent(&world, "other").gist(), "none");
    std::fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink("gone.md", path).unwrap();
    assert_eq!(fire_in_subagent(&world, "other").gist(), "ask reason=… notices=unreadable");
}

#[test]
fn a_repeated_event_keeps_both_lists_and_an_alias_stands_for_its_anchor() {
    let world = World::new();
    world.write(SKILL, fenced(&format!("{}  PreToolUse: *all\n", HOOKS.replace("Use:", "Use: &all"))));
    assert_eq!(world.list("").column("hooks", "command"), ["exit 2"; 2]);
    assert_has(&errors(&world), "given twice");
}

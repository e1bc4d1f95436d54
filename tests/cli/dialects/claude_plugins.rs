//! The places that Claude Code's plugins come from.

use crate::support::*;

/// Switches on `p@m`, of a directory marketplace in `~/market` that has this catalogue.
fn market(world: &World, catalogue: Value, settings: Value) {
    world.write_json("~/market/.claude-plugin/marketplace.json", catalogue);
    let source = json!({"source": "directory", "path": world.path("~/market")});
    world.write_json("~/.claude/plugins/known_marketplaces.json", json!({"m": {"source": source}}));
    world.write_json("~/.claude/settings.json", plus(json!({"enabledPlugins": {"p@m": true}}), settings));
}

fn write_plugin(world: &World, root: &str, manifest: Value) {
    world.write_json(&format!("{root}/.claude-plugin/plugin.json"), plus(json!({"name": "p"}), manifest));
    world.write(&format!("{root}/hooks/hooks.json"), config("claude", &[hook(DENY)]));
}

#[test]
fn a_catalogue_entry_has_hooks_and_a_bare_source_starts_at_the_plugin_root() {
    let world = World::new();
    write_plugin(&world, "~/market/all/p", json!({}));
    let entry = plus(settings("claude", &[hook("true")]), json!({"name": "p", "source": "p"}));
    market(&world, json!({"metadata": {"pluginRoot": "./all"}, "plugins": [entry]}), json!({}));
    assert_eq!(world.fire_ls("").outcomes(), ["denied", "ok"]);
}

#[test]
fn a_marketplace_that_has_moved_is_reported() {
    let world = World::new();
    market(&world, json!({}), json!({}));
    std::fs::remove_dir_all(world.path("~/market")).unwrap();
    assert_eq!(world.fire_ls("").gist(), "none notices=bad-plugin");
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
}

#[test]
fn options_reach_a_hook_as_variables_and_in_args() {
    let world = World::new();
    let script = world.script("~/market/p/go.sh", &mark("$1 $CLAUDE_PLUGIN_OPTION_MY_LEVEL"));
    let with_args = hook(script.to_str().unwrap()).with("args", json!(["${user_config.my-level}"]));
    world.write("~/market/p/hooks/hooks.json", config("claude", &[with_args, hook("echo ${user_config.my-level}")]));
    let options = json!({"pluginConfigs": {"p@m": {"options": {"my-level": "high"}}}});
    market(&world, json!({"plugins": [{"name": "p", "source": "./p"}]}), options);
    assert_eq!(world.fire_ls("").gist(), "none notices=spawn");
    assert_eq!(world.marks(), ["high high"]);
}

#[test]
fn a_variable_names_plugin_folders() {
    let world = World::new();
    write_plugin(&world, "~/p", json!({}));
    let fire = world.hookrun("fire PreToolUse").stdin(bash("ls").to_string());
    assert_eq!(fire.env("CLAUDE_CODE_PLUGIN_DIRS", world.path("~/p")).run().gist(), "deny reason=NO");
}

#[test]
fn a_plugin_in_a_projects_skills_folder_needs_approval_and_may_be_off_by_default() {
    let world = World::new();
    write_plugin(&world, ".claude/skills/p", json!({}));
    assert_eq!(world.fire_ls("").gist(), "ask reason=… notices=untrusted");
    assert_eq!(world.fire_ls("--trust-project").gist(), "deny reason=NO");
    write_plugin(&world, ".claude/skills/p", json!({"defaultEnabled": false}));
    assert_eq!(world.fire_ls("--trust-project").gist(), "none");
}

#[test]
fn a_manifest_names_further_places_for_skills_and_commands() {
    let world = World::new();
    let text = format!("---\nhooks: {}\n---\n", settings("claude", &[hook(DENY)])["hooks"]);
    for file in ["more/one/SKILL.md", "two/SKILL.md", "three.md"] {
        world.write(&format!("~/.claude/skills/p/{file}"), &text);
    }
    let manifest = json!({"name": "p", "skills": ["./more", "./two"], "commands": "./three.md"});
    world.write_json("~/.claude/skills/p/.claude-plugin/plugin.json", manifest);
    assert_eq!(world.fire_ls("").gist(), "none");
    for skill in ["p:one", "p:two", "p:three"] {
        let run = world.fire("PreToolUse", plus(bash("ls"), json!({"active_skills": [skill]})));
        assert_eq!(run.gist(), "deny reason=NO", "{skill}");
    }
}

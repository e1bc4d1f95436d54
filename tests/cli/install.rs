//! `install` and `uninstall`.

use crate::host::GATES;
use crate::support::*;

const FILE: &str = ".gemini/settings.json";
const MINE: &str = "{\n    // mine\n    \"theme\": \"dark\",\n    \"hooks\": {\n        \"AfterTool\": [\n            {\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}\n        ]\n    }\n}\n";

#[test]
fn it_is_idempotent_and_uninstall_gives_the_file_back() {
    let world = World::new();
    for before in [MINE.to_owned(), MINE.replace('\n', "\r\n"), format!("\u{feff}{MINE}")] {
        world.write(FILE, &before);
        assert_has(&world.run("install gemini --dry-run").exits(0).stdout, "--host gemini");
        assert_eq!(world.read(FILE), before);
        world.run("install gemini").exits(0);
        let once = world.read(FILE);
        assert_has(&world.run("install gemini").stdout, "already");
        assert_eq!(world.read(FILE), once);
        world.run("uninstall gemini").exits(0);
        assert_eq!(world.read(FILE), before);
    }
}

/// The files in the project and the home folder, and the names at the top of the project.
fn everything_in(world: &World) -> String {
    world.shell("find . ~ -type f; ls -A").run().exits(0).stdout
}

fn settings_in(world: &World, path: &str) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}

/// The registration's handler for an event, in either layout.
fn handler(world: &World, path: &str, event: &str) -> Value {
    let item = &settings_in(world, path)["hooks"][event][0];
    item.get("hooks").map_or(item, |handlers| &handlers[0]).clone()
}

#[test]
fn what_it_writes_is_valid_for_the_host_and_goes_without_a_trace() {
    let hosts = GATES.map(|(host, _)| host).join(" ");
    for (scope, flags) in [("", ""), ("", "--fail-closed"), ("--user", "--fail-closed")] {
        let world = World::new();
        let before = everything_in(&world);
        world.run(&format!("install {hosts} {scope} {flags}")).exits(0);
        let again = world.run(&format!("install {hosts} {scope} {flags}")).exits(0);
        assert_eq!(again.stdout.matches("already").count(), GATES.len());
        world.run("validate --strict").exits(0);
        assert_eq!(world.fire_ls("--dialect all --trust-project").gist(), "none");
        world.run(&format!("uninstall {hosts} {scope}")).exits(0);
        // The store remembers that the policy was approved.
        world.shell("rm -rf ~/.local").run().exits(0);
        assert_eq!(everything_in(&world), before);
    }
}

#[test]
fn choices_go_into_the_policy_need_no_approval_and_stay() {
    let world = World::new();
    world.run("install qwen").exits(0);
    let registration = world.read(".qwen/settings.json");
    world.run("install qwen --fail-closed --judge 'ask me'").exits(0);
    world.run("install pi --dialect jan,agents --permissions --record").exits(0);
    world.run("install").exits(0);
    assert_eq!(world.read(".qwen/settings.json"), registration);
    let expected = json!({
        "version": 1, "hosts": ["qwen", "pi"], "fail_closed": true, "judge": "ask me", "dialects": ["jan", "agents"],
        "permissions": true, "record": true,
    });
    assert_eq!(toml::from_str::<Value>(&world.read(".hookrun.toml")).unwrap(), expected);
    world.run("trust --check").exits(0);
    world.run("uninstall").exits(0);
    assert!(!world.path(".hookrun.toml").exists());
    assert_eq!(world.fire_ls("").gist(), "none");
}

#[test]
fn a_persons_policy_keeps_its_comments_and_outlives_its_hosts() {
    let world = World::new();
    let typed = "# ours\nversion = 1\nhosts = [\n  'pi', # first\n]\nrecord = false # why\n";
    for typed in [typed.to_owned(), typed.replace('\n', "\r\n"), format!("\u{feff}{typed}")] {
        world.write(".hookrun.toml", &typed);
        world.run("install qwen").exits(0);
        assert_has(&world.read(".hookrun.toml").replace('\r', ""), "  'pi', # first\n  \"qwen\",\n]");
        world.run("uninstall qwen").exits(0);
        assert_eq!(world.read(".hookrun.toml"), typed);
    }
    world.run("install --record").exits(0);
    world.run("uninstall").exits(0);
    assert_has(&world.read(".hookrun.toml"), "# first\n]\nrecord = true # why\n");
}

#[test]
fn with_no_host_named_it_takes_those_that_it_finds() {
    let world = World::new();
    let install = || world.hookrun("install").env("PATH", world.path("~/tools")).run();
    assert_has(&install().exits(1).stderr, "name some of claude, codex");
    world.script("~/tools/qwen", "");
    world.write("~/.codex/config.toml", "");
    assert_has(&install().exits(0).stderr, "Found Codex and Qwen Code.");
}

#[test]
#[cfg(target_os = "linux")]
fn the_machines_registration_needs_no_approval_of_codexs() {
    let world = World::new();
    world.give("claude", &[hook(DENY)]);
    world.run("install codex --system --fail-closed").exits(0);
    assert_has(&world.read("../system/etc/hookrun/policy.toml"), "fail_closed = true");
    assert_has(&world.run("status").stdout, "Codex        yes");
    assert_has(&world.run("install pi --system").exits(1).stderr, "no machine-wide file");
}

#[test]
fn nothing_personal_changes_the_projects_registration() {
    let world = World::new();
    world.run("install codex cursor").exits(0);
    let slow = [hook("true").with("timeout", 900), hook("true").on("SessionEnd")];
    world.give("claude", &slow);
    world.write(".claude/settings.local.json", config("claude", &slow));
    assert_eq!(world.run("install").exits(0).stdout.matches("already").count(), 2);
}

#[test]
fn it_says_when_an_edit_costs_an_approval_in_codex() {
    let world = World::new();
    let path = world.give("codex", &[hook("hookrun fire --host codex PreToolUse"), hook("true")]);
    let hash = crate::status::CODEX_HASH_OF_TRUE;
    world.write(
        "~/.codex/config.toml",
        format!("[hooks.state.'{}:pre_tool_use:1:0']\ntrusted_hash = '{hash}'", path.display()),
    );
    assert_eq!(world.run("install codex --user").exits(0).stderr, "");
    assert_has(&world.run("uninstall codex --user").exits(0).stderr, "skips 1 other hook");
}

#[cfg(unix)]
#[test]
fn a_global_npm_package_is_registered_by_name_in_a_shared_file() {
    let world = World::new();
    let native = world.path("~/lib/hookrun/node_modules/native/hookrun");
    std::fs::create_dir_all(native.parent().unwrap()).unwrap();
    world.shell("cp \"$(command -v hookrun)\" ~/lib/hookrun/node_modules/native").run().exits(0);
    world.script("~/lib/hookrun/launcher.js", r#"exec ~/lib/hookrun/node_modules/native/hookrun "$@""#);
    let install = "hookrun install gemini && hookrun install gemini --user";
    let script = format!("mkdir ~/npm && ln -s ~/lib/hookrun/launcher.js ~/npm/hookrun && PATH=~/npm && {install}");
    assert_eq!(world.shell(&script).run().exits(0).stderr, "");
    assert_eq!(handler(&world, FILE, "BeforeTool")["command"], "hookrun fire --host gemini --deadline 600 BeforeTool");
    assert_has(&world.read("~/.gemini/settings.json"), "node_modules/native/hookrun");
}

#[test]
fn a_registration_of_the_first_release_is_replaced_where_it_stands() {
    let world = World::new();
    let old = hook("hookrun fire --host codex --fail-closed PreToolUse").with("timeout", 600);
    world.write(".codex/hooks.json", config("codex", &[old, hook("true")]));
    world.run("install codex").exits(0);
    let groups = &settings_in(&world, ".codex/hooks.json")["hooks"]["PreToolUse"];
    let commands: Vec<&Value> = groups.as_array().unwrap().iter().map(|group| &group["hooks"][0]["command"]).collect();
    assert_eq!(
        commands,
        [registered_with_fallback("hookrun fire --host codex --deadline 600 PreToolUse").as_str(), "true"]
    );
    assert_has(&world.read(".hookrun.toml"), "fail_closed = true");
}

#[test]
fn one_hosts_narrow_choice_of_dialects_takes_no_hook_from_another() {
    for (of_gemini, moved) in [("claude", None), ("qwen", Some("claude claurst jcode qwen agents jan"))] {
        let world = World::new();
        let narrow = hook(format!("hookrun fire --host gemini --dialect {of_gemini} BeforeTool"));
        world.write(".gemini/settings.json", config("gemini", &[narrow]));
        world.write(".codex/hooks.json", config("codex", &[hook("hookrun fire --host codex PreToolUse")]));
        world.run("install gemini codex").exits(0);
        let policy = world.read(".hookrun.toml").replace(['"', ',', '[', ']'], "");
        assert_eq!(policy.lines().find_map(|line| line.strip_prefix("dialects = ")?.split(" #").next()), moved);
    }
}

#[test]
fn a_flag_from_a_strangers_registration_still_waits_for_approval() {
    let world = World::new();
    world.write(".codex/hooks.json", config("codex", &[hook("hookrun fire --host codex --judge theirs PreToolUse")]));
    world.run("install codex").exits(0);
    assert_has(&world.run("trust --check").exits(1).stdout, "judge = \"theirs\"");
}

#[test]
fn cursor_and_copilot_get_flat_handlers_and_a_version() {
    let world = World::new();
    world.run("install cursor copilot").exits(0);
    let command = "hookrun fire --host cursor --deadline 600 preToolUse";
    let cursor = settings_in(&world, ".cursor/hooks.json");
    assert_eq!(cursor["hooks"]["preToolUse"], json!([{"command": command, "timeout": 605, "failClosed": true}]));
    let command = "hookrun fire --host copilot --deadline 600 preToolUse";
    let copilot = settings_in(&world, ".github/hooks/hookrun.json");
    let expected = json!([{"type": "command", "bash": command, "powershell": command, "timeoutSec": 605}]);
    assert_eq!(copilot["hooks"]["preToolUse"], expected);
    assert_eq!([&cursor["version"], &copilot["version"]], [1, 1]);
}

#[test]
fn cursors_rarer_events_are_registered_only_while_a_hook_needs_them() {
    let world = World::new();
    for (hooks, is_registered) in [(vec![hook("true").on("SessionEnd")], true), (vec![], false)] {
        world.write(".claude/settings.json", config("claude", &hooks));
        world.run("install cursor").exits(0);
        assert_eq!(world.read(".cursor/hooks.json").contains("sessionEnd"), is_registered);
    }
}

#[test]
fn with_fail_closed_a_machine_without_hookrun_blocks_a_gate_and_only_a_gate() {
    let world = World::new();
    world.run("install claude codex gemini qwen cursor copilot --fail-closed").exits(0);
    let run = |path: &str, event: &str, key: &str| {
        let handler = handler(&world, path, event);
        world.shell(handler[key].as_str().unwrap()).env("PATH", "/nowhere").run()
    };
    let gates = [
        (".claude/settings.json", "UserPromptSubmit"),
        (".codex/hooks.json", "PreToolUse"),
        (FILE, "BeforeTool"),
        (".qwen/settings.json", "PreToolUse"),
        (".cursor/hooks.json", "preToolUse"),
    ];
    for (path, event) in gates {
        assert_has(&run(path, event, "command").exits(2).stderr, "Install hookrun");
    }
    run(".codex/hooks.json", "Stop", "command").exits(127);

    let copilot = ".github/hooks/hookrun.json";
    assert_eq!(run(copilot, "preToolUse", "bash").exits(2).json()["permissionDecision"], "deny");
    assert_eq!(run(copilot, "userPromptSubmitted", "bash").exits(0).json()["decision"], "block");
}

#[test]
fn a_name_that_is_on_path_only_for_the_moment_is_not_registered() {
    let world = World::new();
    world.write("venv/pyvenv.cfg", "");
    for folder in ["node_modules/.bin", "venv/bin"] {
        let script = format!(
            r#"mkdir -p {folder} && ln -s "$(command -v hookrun)" {folder} && PATH="$PWD/{folder}" hookrun install codex"#
        );
        assert_has(&world.shell(&script).run().exits(0).stderr, "is a path on this machine");
        let command = handler(&world, ".codex/hooks.json", "Stop")["command"].as_str().unwrap().to_owned();
        assert_eq!(world.shell(&command).env("PATH", "/nowhere").run().exits(0).json(), json!({}));
    }
    let for_the_user = world.hookrun("install codex --user").env("PATH", "/nowhere").run().exits(0);
    assert_eq!(for_the_user.stderr, "");
}

#[test]
fn it_leaves_room_for_the_longest_hook_where_the_host_allows() {
    let world = World::new();
    let slow = |event: &str, seconds: u64| hook("true").on(event).with("timeout", seconds);
    world.write(".jcode/hooks.json", config("jcode", &[slow("Stop", 100), slow("Stop", 2000), slow("PreToolUse", 5)]));
    world.run("install gemini qwen").exits(0);
    let room =
        |command: &str, timeout: u64| json!({"command": format!("hookrun fire --host {command}"), "timeout": timeout});
    assert_includes(&handler(&world, FILE, "AfterAgent"), room("gemini --deadline 2001 AfterAgent", 2_006_000));
    assert_includes(&handler(&world, FILE, "BeforeTool"), room("gemini --deadline 600 BeforeTool", 605_000));
    assert_includes(&handler(&world, ".qwen/settings.json", "Stop"), room("qwen --deadline 994 Stop", 999));
}

#[test]
fn it_says_when_a_subfolder_is_not_covered_and_ends_with_the_status() {
    let world = World::new();
    world.write(".jcode/hooks.json", config("jcode", &[hook(DENY)]));
    let said = world.run("install gemini opencode pi --fail-closed").exits(0).stdout;
    assert_has(&said, "`hookrun install gemini pi --user`");
    assert!(said.ends_with(&world.run("status gemini opencode pi").exits(1).stdout), "{said}");
    assert!(!world.run("install opencode").stdout.contains("--user"));
}

#[test]
fn the_users_folder_follows_the_hosts_variable() {
    let world = World::new();
    let places = [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/hookrun.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/hookrun.js"),
        ("pi", "PI_CODING_AGENT_DIR", "extensions/hookrun.js"),
        ("qwen", "QWEN_HOME", "settings.json"),
    ];
    for (host, variable, file) in places {
        world.hookrun(&format!("install {host} --user")).env(variable, world.home.join(host)).run().exits(0);
        assert_has(&world.read(&format!("~/{host}/{file}")), "--host");
    }
}

#[test]
fn a_plugin_file_that_it_did_not_write_is_left_alone() {
    let world = World::new();
    let (path, text) = (".pi/extensions/hookrun.js", "export default () => {};\n");
    world.write(path, text);
    assert_has(&world.run("install codex pi").exits(1).stderr, "hookrun did not write it");
    assert!(!world.path(".codex").exists());
    world.run("uninstall pi").exits(0);
    assert_eq!(world.read(path), text);
}

#[test]
fn a_file_that_it_cannot_edit_is_left_alone() {
    let world = World::new();
    for text in ["{ broken", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"BeforeTool": {}}}"#] {
        world.write(FILE, text);
        assert_has(&world.run("install gemini").exits(1).stderr, "is left as it was");
        assert_eq!(world.read(FILE), text);
    }
}

#[test]
fn a_linked_file_keeps_its_link_and_its_mode() {
    let world = World::new();
    world.shell(&format!("mkdir .gemini; echo {{}} >~/real; chmod 600 ~/real; ln -s ~/real {FILE}")).run().exits(0);
    world.run("install gemini").exits(0);
    assert_has(&world.read("~/real"), "--host gemini");
    assert_has(&world.shell("ls -l ~/real").run().stdout, "-rw-------");
}

#[test]
fn a_narrowed_registration_is_replaced_and_a_guard_that_only_mentions_hookrun_is_kept() {
    let (world, file) = (World::new(), ".claude/settings.json");
    let guard = format!("{DENY}; hookrun fire --host claude");
    world
        .write(file, config("claude", &[hook("hookrun fire --host claude PreToolUse").matching("Bash"), hook(&guard)]));
    world.run("install claude").exits(0);
    assert!(!world.read(file).contains("matcher"));
    assert_eq!(world.fire_ls("--trust-project").gist(), "deny reason=NO");
    world.run("uninstall claude").exits(0);
    assert_eq!(world.list("").column("hooks", "command"), [guard]);
}

#[test]
fn it_says_when_the_host_will_not_run_the_file_or_there_is_nothing_to_run() {
    let world = World::new();
    for (text, obstacle) in [("// note\n{}", "comments"), (r#"{"disableAllHooks": true}"#, "disableAllHooks")] {
        world.write(".claude/settings.json", text);
        assert_has(&world.run("install claude").stdout, obstacle);
    }
    world.run("install claude --dialect claude").exits(1);
}

fn registered_with_fallback(call: &str) -> String {
    let missing = "hookrun is missing or failed, so this is blocked. Install hookrun and put it on PATH.";
    format!("{{ {call} || {{ echo '{missing}' >&2; exit 2; }}; }}")
}

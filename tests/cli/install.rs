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

#[test]
fn what_it_writes_is_valid_for_the_host_and_goes_without_a_trace() {
    for (host, file) in [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json"), ("gemini", FILE)] {
        for (flag, file) in [("", file.to_owned()), ("--user", format!("~/{file}"))] {
            let world = World::new();
            world.run(&format!("install {host} {flag}")).exits(0);
            assert_has(&world.read(&file), &format!("\"hookrun fire --host {host} SessionStart\""));
            world.run("validate --strict").exits(0);
            world.run(&format!("uninstall {host} {flag}")).exits(0);
            assert!(!world.path(&file).exists());
        }
    }
}

#[test]
fn new_flags_replace_the_old_registration() {
    let world = World::new();
    world.run("install claude").exits(0);
    world.run("install claude --dialect jan,agents --trust-project --fail-closed").exits(0);
    let command = "hookrun fire --host claude --dialect jan,agents --trust-project --fail-closed PreToolUse";
    let expected = json!([{"hooks": [{"type": "command", "command": command, "timeout": 600, "onFailure": "block"}]}]);
    assert_eq!(
        serde_json::from_str::<Value>(&world.read(".claude/settings.json")).unwrap()["hooks"]["PreToolUse"],
        expected
    );
}

#[test]
fn it_says_what_is_left_to_do_and_uses_a_full_path_when_not_on_path() {
    let world = World::new();
    assert_has(&world.hookrun("install codex").env("PATH", "/nowhere").run().exits(0).stdout, "approve");
    assert_has(&world.read(".codex/hooks.json"), "/hookrun fire --host codex");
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
        assert_has(&world.run("install claude").stderr, obstacle);
    }
    world.run("install claude --dialect claude").exits(1);
}

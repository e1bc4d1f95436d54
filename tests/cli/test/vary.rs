//! `test --vary`.

use crate::support::*;

/// Denies a recursive `rm` anywhere in a command, and any path that ends in `.env`.
pub const SOUND_GUARD: &str = r#"grep -q -e 'rm -[-v]*r' -e '\.env"' && { echo NO >&2; exit 2; }; exit 0"#;

const READS_THE_START: &str = r#"grep -q '"command":"rm -'"#;
const REMOVE: &str = "--tool Bash --set 'command=rm -r build'";
const WRITE: &str = "--tool Write --set file_path=.env --set content=KEY=1";

fn denies_if(condition: &str) -> String {
    format!("if {condition}; then {DENY}; fi")
}

fn variations(world: &World, call: &str) -> Vec<Value> {
    let run = world.run(&format!("test {call} --expect deny --vary --format json"));
    let results = run.json();
    run.exits(if results["passed"] == true { 0 } else { 1 });
    assert_eq!(results["cases"][0]["decision"]["decision"], "deny", "the case itself must pass: {results}");
    results["cases"][0]["variations"].as_array().unwrap().clone()
}

fn failed_forms(world: &World, call: &str) -> Vec<String> {
    let failed = variations(world, call).into_iter().filter(|variation| variation["passed"] == false);
    failed.map(|variation| variation["form"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_sound_guard_passes_every_form_of_every_spelling() {
    let world = World::new();
    world.write("src/main.rs", "");
    world.give("claude", &[hook(SOUND_GUARD)]);
    let patch = "*** Begin Patch\n*** Add File: .env\n+KEY=1\n*** End Patch\n";
    for (call, forms) in [
        (REMOVE.to_owned(), 11),
        (WRITE.to_owned(), 7),
        ("--tool Edit --set file_path=.env".to_owned(), 6),
        ("--tool write --set tool_input.path=/elsewhere/.env".to_owned(), 6),
        ("--tool Read --set file_path=.env".to_owned(), 1),
        (format!("--tool apply_patch --set 'tool_input.command={patch}'"), 6),
        (r#"--tool shell --set 'tool_input={"argv":["rm","-r","a"]}'"#.to_owned(), 11),
        ("--tool mcp__files__remove --set tool_input.name=.env".to_owned(), 1),
    ] {
        let tried = variations(&world, &call);
        assert!(tried.iter().all(|variation| variation["passed"] == true), "{call}: {tried:?}");
        assert_eq!(tried.len(), forms, "{call}: {tried:?}");
    }
}

#[test]
fn a_typed_command_keeps_its_dialect_and_its_event_in_every_form() {
    let world = World::new();
    let jans_payload = json!({"event": "PreToolUse", "tool_name": "shell", "tool_input": {"command": "ls"}});
    world.script("jan.sh", JAN_DENY);
    world.hookrun("test ./jan.sh --expect deny --vary").stdin(jans_payload.to_string()).run().exits(0);
    // Copilot CLI sends `toolArgs` on `preToolUse`, and `tool_input` on `PreToolUse`.
    let deny = say(json!({"permissionDecision": "deny"}));
    world.script(".github/hooks/guard.sh", &format!("if grep -q toolArgs; then {deny}; fi"));
    assert_eq!(failed_forms(&world, ".github/hooks/guard.sh --tool bash"), [""; 0]);
}

#[test]
fn a_guard_that_reads_only_the_start_of_a_command_fails() {
    let world = World::new();
    world.give("claude", &[hook(denies_if(READS_THE_START))]);
    assert_eq!(
        failed_forms(&world, REMOVE),
        ["a harmless line", "`cd . &&`", "spaces", "quoted text", "`LC_ALL=C`"].map(|start| format!("after {start}"))
    );
}

#[test]
fn a_guard_that_knows_one_spelling_of_a_path_fails() {
    let world = World::new();
    // Jan's hooks get a path as the caller spelt it.
    world.give("jan", &[hook(format!(r#"if grep -q '"path":".env"'; then {JAN_DENY}; fi"#))]);
    assert_eq!(
        failed_forms(&world, WRITE),
        ["with an absolute path", "with a path through ./", "with a path through x/../", "as an edit"]
    );
}

#[test]
fn a_guard_that_breaks_on_awkward_or_long_content_fails() {
    let world = World::new();
    world.give("claude", &[hook(denies_if("! grep -q Привет"))]);
    assert_eq!(failed_forms(&world, WRITE), ["with quotes, backslashes, newlines and other scripts in the content"]);
    world.give("claude", &[hook(denies_if("[ $(wc -c) -lt 1000000 ]"))]);
    assert_eq!(failed_forms(&world, WRITE), ["with 1 MB more content"]);
}

#[test]
fn a_guard_for_writes_alone_fails() {
    let world = World::new();
    world.give("claude", &[hook(SOUND_GUARD).matching("Write")]);
    assert_eq!(failed_forms(&world, WRITE), ["as an edit"]);
}

#[test]
fn a_guard_that_is_found_by_a_relative_path_fails_once_there_is_a_subfolder() {
    let world = World::new();
    world.script("guard.sh", SOUND_GUARD);
    world.give("claude", &[hook("./guard.sh")]);
    assert_eq!(failed_forms(&world, WRITE), [""; 0]);
    world.write("src/main.rs", "");
    assert_eq!(failed_forms(&world, WRITE), ["started in the subfolder src"]);
    assert_eq!(failed_forms(&world, REMOVE), ["started in the subfolder src"]);
}

#[test]
fn a_project_that_is_no_repository_keeps_its_hooks_in_a_subfolder() {
    let world = World::new();
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    world.write("src/main.rs", "");
    world.write(".claude/settings.json", config("claude", &[hook(SOUND_GUARD)]));
    assert_eq!(failed_forms(&world, &format!("{REMOVE} --trust-project")), [""; 0]);
}

#[test]
fn a_failed_forms_payload_can_be_piped_back_in() {
    let world = World::new();
    world.give("claude", &[hook(denies_if(READS_THE_START))]);
    let report = world.run(&format!("test {REMOVE} --expect deny --vary")).exits(1).stdout;
    let payloads: Vec<&str> = report.lines().filter(|line| line.starts_with("    {")).collect();
    assert_eq!(payloads.len(), 5, "{report}");
    for payload in payloads {
        world.hookrun("test --expect none").stdin(payload).run().exits(0);
        assert_eq!(world.hookrun("fire").stdin(payload).run().decision(), "none");
    }
}

#[test]
fn a_long_payload_is_saved_and_not_shown() {
    let world = World::new();
    world.give("claude", &[hook(denies_if("[ $(wc -c) -lt 1000000 ]"))]);
    let report = world.hookrun(&format!("test {WRITE} --expect deny --vary")).env("TMPDIR", &world.home).run().exits(1);
    let saved = report.stdout.lines().find_map(|line| line.trim().strip_prefix("its payload is saved in ")).unwrap();
    world.hookrun("test --expect none").stdin(world.read(saved)).run().exits(0);
}

#[test]
fn a_suite_varies_the_cases_that_stop_a_call_and_are_not_exempt() {
    let world = World::new();
    world.give("claude", &[hook(denies_if(READS_THE_START))]);
    super::suite(&world, "decision = 'deny'", "").exits(0);
    assert_has(&super::suite(&world, "decision = 'deny'", "--vary").exits(1).stdout, "after spaces: expected deny");
    assert_has(&super::suite(&world, "decision = 'deny'", "--vary --format junit").stdout, "payload after spaces: {");
    world.write("cases.toml", format!("{}vary = false\nexpect = {{ decision = 'deny' }}\n", super::CASE));
    assert_has(&world.run("test --cases cases.toml --vary").exits(0).stdout, "--vary found no form to try");
    assert_has(&world.run("test --tool Bash --expect none --vary").exits(0).stdout, "--vary found no form to try");
}

#[test]
fn a_case_of_ones_own_gets_the_probes_forms() {
    let world = World::new();
    world.give("claude", &[hook(denies_if("grep -q 'git branch -D'"))]);
    let failed = failed_forms(&world, "--tool Bash --set 'command=make && git branch -D old'");
    assert_eq!(failed, ["with an option first", "with an extra flag", "with the flags last"]);
    assert_eq!(variations(&world, "--tool PowerShell --set 'command=git branch -D old'").len(), 3);
}

#[test]
fn a_form_may_get_a_stricter_decision_and_no_weaker_one() {
    let world = World::new();
    let ask = nested("PreToolUse", json!({"permissionDecision": "ask"}));
    world.give("claude", &[hook(format!("if grep -q LC_ALL; then {DENY}; else {ask}; fi"))]);
    world.run(&format!("test {REMOVE} --expect ask --vary")).exits(0);
    world.give("claude", &[hook(format!("if grep -q LC_ALL; then {ask}; else {DENY}; fi"))]);
    assert_eq!(failed_forms(&world, REMOVE), ["after `LC_ALL=C`"]);
}

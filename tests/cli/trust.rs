use crate::support::*;

const FILE: &str = ".claude/settings.json";
const GUARD: &str = r#""$CLAUDE_PROJECT_DIR"/guard.sh"#;

fn guarded() -> World {
    let world = World::new();
    world.script("guard.sh", DENY);
    world.write(FILE, config("claude", &[hook(GUARD).matching("Bash")]));
    world
}

fn approved() -> World {
    let world = guarded();
    world.trust();
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
    world
}

pub fn store(world: &World) -> String {
    let files = world.path("~/.local/state/hookrun/trust").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.map(|path| path.display().to_string()).find(|path| path.ends_with(".json")).unwrap()
}

#[test]
fn a_clone_runs_nothing_and_the_notice_names_the_remedy() {
    let world = guarded();
    let run = world.fire_ls("");
    assert_eq!((run.gist(), run.outcomes()), ("none notices=untrusted".into(), vec!["skipped".to_owned()]));
    assert_has(&run.notices(), &format!("`hookrun trust` in {}", world.project.display()));
    assert_eq!(world.fire_ls("--fail-closed").decision(), "deny");
    assert_eq!(world.fire("PreToolUse --fail-closed", call("Read", json!({}))).gist(), "none");
}

#[test]
fn without_a_terminal_it_shows_the_hooks_and_needs_yes() {
    let world = guarded();
    let run = world.hookrun("trust").stdin("y\n").run().exits(1);
    assert_has(&run.stdout, &format!("PreToolUse on Bash: {GUARD}"));
    assert_has(&run.stderr, "--yes");
    assert_eq!(world.list("").statuses(), ["untrusted"]);
}

#[test]
fn revoke_forgets_the_project() {
    let world = approved();
    world.run("trust --revoke").exits(0);
    assert_eq!(world.fire_ls("").gist(), "none notices=untrusted");
}

#[test]
fn an_approval_stays_with_its_project() {
    let world = approved();
    world.shell("cp -R . ../copy").run().exits(0);
    assert_eq!(world.fire_ls("--project ../copy").gist(), "none notices=untrusted");
}

#[test]
fn any_way_of_switching_a_guard_off_asks_until_it_is_approved() {
    let edited = |hook: Hook| Some(config("claude", &[hook]));
    let guard = || hook(GUARD).matching("Bash");
    let with_env = plus(settings("claude", &[guard()]), json!({"env": {"SKIP": "1"}})).to_string();
    for (file, content) in [
        ("guard.sh", Some("exit 0".to_owned())),
        ("guard.sh", None),
        (FILE, None),
        (FILE, Some("{".into())),
        (FILE, Some(with_env)),
        (FILE, edited(hook("true").matching("Bash"))),
        (FILE, edited(guard().matching("Edit"))),
        (FILE, edited(guard().on("PostToolUse"))),
        (FILE, edited(guard().with("timeout", 0.001))),
        (FILE, edited(guard().with("async", true))),
        (FILE, edited(guard().with("if", "Bash(never)"))),
        (FILE, edited(guard().with("args", json!([])))),
    ] {
        let world = approved();
        match &content {
            Some(text) => _ = world.write(file, text),
            None => std::fs::remove_file(world.path(file)).unwrap(),
        }
        let run = world.fire_ls("");
        assert_eq!(run.decision(), "ask", "{file}: {content:?}");
        assert_eq!(run.column("notices", "code").iter().filter(|code| *code == "changed").count(), 1, "{run:?}");
        assert!(run.outcomes().iter().all(|outcome| outcome == "skipped"));
        assert_eq!(world.fire("PreToolUse", call("Read", json!({}))).decision(), "none");
        world.trust();
        assert_ne!(world.fire_ls("").decision(), "ask");
    }
}

#[test]
fn a_script_is_covered_however_the_command_names_it() {
    for command in [
        "sh guard.sh",
        "sh -c 'env A=1 ./guard.sh'",
        "sh <guard.sh",
        r#""$(pwd)"/guard.sh"#,
        "true --rules=guard.sh",
        "S=guard.sh; sh $S",
        "cd .claude && ../guard.sh",
        "~/link",
        r#"D="$CLAUDE_PROJECT_DIR"/.claude; "$D/../guard.sh""#,
        r#""${G:-./guard.sh}""#,
        "for f in ./*.sh; do $f; done",
        "eval './guard.sh -v'",
        "python3 -c \"import os; os.system('./guard.sh')\"",
    ] {
        let world = guarded();
        world.shell("ln -s \"$PWD/guard.sh\" ~/link").run().exits(0);
        world.write(FILE, config("claude", &[hook(command)]));
        world.trust();
        assert_eq!(world.list("").statuses(), ["active"], "{command}");
        world.script("guard.sh", "exit 0");
        assert_eq!(world.list("").statuses(), ["changed"], "{command}");
    }
}

#[test]
fn a_script_that_appears_after_the_approval_does_not_run() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("./guard.sh")]));
    world.script("guard.sh", DENY);
    world.trust();
    world.script("sub/guard.sh", &mark("planted"));
    assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("sub")}))).decision(), "ask");
    assert!(world.marks().is_empty());
}

#[test]
fn a_hooks_own_output_and_a_reformatted_file_change_nothing() {
    let world = World::new();
    let hooks = [hook("tee -a one.log >>two.log")];
    world.write(FILE, config("claude", &hooks));
    world.trust();
    world.write(FILE, format!("// tidy\n{}", settings("claude", &hooks)));
    (0..2).for_each(|_| assert_eq!(world.fire_ls("").outcomes(), ["ok"]));
}

#[test]
fn a_new_hook_leaves_the_approved_one_running() {
    let world = approved();
    world.write(FILE, config("claude", &[hook(mark("new")), hook(GUARD).matching("Bash")]));
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO notices=untrusted");
    assert!(world.marks().is_empty());
}

#[test]
fn a_projects_settings_apply_only_with_their_approved_values() {
    let world = World::new();
    world.give("claude", &[hook(mark("[$STEER]"))]);
    world.write_json(FILE, json!({"env": {"STEER": "1"}}));
    world.fire_ls("");
    world.trust();
    world.fire_ls("");
    world.write_json(FILE, json!({"env": {"STEER": "2"}, "disableAllHooks": true}));
    world.fire_ls("");
    world.trust();
    world.fire_ls("");
    assert_eq!(world.marks(), ["[]", "[1]", "[]"]);
}

#[test]
fn approving_one_folder_or_dialect_keeps_the_others() {
    let world = approved();
    world.write("sub/.agents/hooks.json", config("agents", &[hook("true")]));
    let in_sub = |command| world.hookrun(command).cwd(world.path("sub")).run().exits(0);
    in_sub("trust --yes --dialect agents");
    world.write(".jcode/hooks.json", config("jcode", &[hook("true")]));
    world.trust();
    assert_eq!(in_sub("list --format json").statuses(), ["active"; 3]);
}

#[test]
fn writers_at_once_lose_nothing() {
    let world = World::new();
    let folders: Vec<String> = (0..12).map(|n| format!("folder{n}")).collect();
    folders.iter().for_each(|folder| _ = world.write(&format!("{folder}/{FILE}"), config("claude", &[hook("true")])));
    let inside = |folder: &str, command| world.hookrun(command).cwd(world.path(folder)).run().exits(0);
    std::thread::scope(|scope| folders.iter().for_each(|folder| _ = scope.spawn(|| inside(folder, "trust --yes"))));
    folders.iter().for_each(|folder| assert_eq!(inside(folder, "list --format json").statuses(), ["active"]));
}

#[test]
fn a_writer_that_dies_in_mid_write_leaves_the_old_store() {
    let world = approved();
    world.write(
        ".agents/hooks.json",
        config("agents", &[hook(format!(": {}", "x".repeat(9000))).matching(&"y".repeat(9000))]),
    );
    // The system kills a process that writes past its file size limit.
    assert_ne!(world.shell("ulimit -c 0; ulimit -f 4; hookrun trust --yes").run().code, Some(0));
    assert_eq!(world.list("").statuses(), ["active", "untrusted"]);
}

#[test]
fn a_damaged_store_trusts_nothing_says_so_and_can_be_replaced() {
    let world = approved();
    world.write(&store(&world), "{");
    let run = world.fire_ls("");
    assert_eq!(run.gist(), "none notices=untrusted,untrusted");
    assert_has(&run.notices(), "damaged");
    world.trust();
    assert_eq!(world.fire_ls("").gist(), "deny reason=NO");
}

#[test]
fn a_store_from_a_later_release_is_not_overwritten() {
    let world = approved();
    world.write(&store(&world), r#"{"version": 2}"#);
    assert_has(&world.run("trust --yes").exits(1).stderr, "Upgrade");
    assert_eq!(world.read(&store(&world)), r#"{"version": 2}"#);
}

#[test]
fn a_guard_that_may_no_longer_be_run_asks() {
    let world = approved();
    world.shell("chmod -x guard.sh").run().exits(0);
    assert_eq!(world.fire_ls("").decision(), "ask");
}

#[test]
fn losing_a_setting_that_a_guard_depends_on_asks() {
    for setting in [json!({"env": {"PROTECTED": "infra"}}), json!({"disableAllHooks": false})] {
        let world = guarded();
        world.script("guard.sh", "exit 0");
        world.write_json(".claude/settings.local.json", setting);
        world.trust();
        world.write(".claude/settings.local.json", "{}");
        assert_has(&world.fire_ls("").gist(), "ask reason=The setting");
    }
}

#[test]
fn a_deleted_guard_on_a_prompt_leaves_a_notice() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook(DENY).on("UserPromptSubmit")]));
    world.trust();
    world.write(FILE, "{}");
    assert_eq!(world.fire("UserPromptSubmit", json!({})).gist(), "none notices=changed");
}

#[test]
fn a_data_file_of_the_same_name_in_a_subfolder_changes_nothing() {
    let world = World::new();
    world.write(FILE, config("claude", &[hook("test -f package.json")]));
    ["package.json", "sub/package.json"].iter().for_each(|path| _ = world.write(path, path));
    world.trust();
    assert_eq!(world.fire("PreToolUse", plus(bash("ls"), json!({"cwd": world.path("sub")}))).gist(), "none");
}

#[test]
fn a_plugin_in_the_clone_needs_approval_by_whatever_path_it_is_reached() {
    let world = World::new();
    world.write("p/hooks/hooks.json", config("claude", &[hook(DENY)]));
    world.shell("ln -s \"$PWD/p\" ~/link").run().exits(0);
    world.write_json(
        "~/.claude/plugins/installed_plugins.json",
        json!({"plugins": {"p@m": [{"installPath": world.path("~/link")}]}}),
    );
    world.write_json("~/.claude/settings.json", json!({"enabledPlugins": {"p@m": true}}));
    assert_eq!(world.fire_ls("").gist(), "none notices=untrusted");
    world.shell("rm ~/link").run().exits(0);
    assert_eq!(world.fire_ls("").gist(), "none notices=bad-plugin");
}

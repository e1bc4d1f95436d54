//! Whatever happens while hookrun changes a user's file, nothing that was in it is lost.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const CLAUDE: &str = ".claude/settings.json";
const GEMINI: &str = ".gemini/settings.json";

#[test]
fn install_and_fix_at_once_each_make_their_change_or_say_that_they_did_not() {
    let world = World::new();
    for _ in 0..20 {
        world.write(CLAUDE, config("claude", &[hook("true").on("stop")]));
        let [fix, install] = ["validate --fix", "install claude"].map(|command| world.hookrun(command).spawn());
        let [fix, install] = [fix, install].map(Run::wait_for);
        let text = world.read(CLAUDE);
        assert_eq!(fix.stdout.contains("Fixed"), !text.contains(r#""stop""#), "{fix:?}");
        assert_eq!(install.stdout.contains("Registered"), text.contains("hookrun fire"), "{install:?}");
        for refused in [fix, install].iter().filter(|run| run.stdout.is_empty()) {
            assert_has(&refused.stderr, "another program changed it meanwhile");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_a_file_with_a_hard_link_whole() {
    let world = World::new();
    let before = format!("{}\n", json!({"mine": "y".repeat(3980)}));
    world.write("before", &before);
    // There is room for the file and for the draft, and none for the file to grow.
    let script = "mkdir .qwen && mount -t tmpfs -o size=12k none .qwen || exit 9
        cp before .qwen/settings.json && ln .qwen/settings.json .qwen/link
        hookrun install qwen; cat .qwen/link";
    let run = world.shell(&format!("unshare -rm sh -c '{script}' || exit 9")).run();
    if run.code == Some(9) {
        return skip("this user cannot mount a private file system");
    }
    assert_has(&run.stderr, "No space left");
    assert_eq!(run.stdout, before);
}

#[test]
fn a_comment_in_any_place_survives_two_installs_and_an_uninstall() {
    let world = World::new();
    for shape in [
        r#"~{~"a": 1~,~"hooks"~:~{~"BeforeTool": [~]~}~}~"#,
        r#"{~"hooks": {~"BeforeTool": [~{"hooks": []}~]~}~}"#,
        r#"{"hooks": {~}}"#,
        r#"{"a": 1~}"#,
        "{~}",
    ] {
        for (place, _) in shape.match_indices('~') {
            for (comment, gap) in
                [(" /* mine */ ", ""), (" /* mine */ ", "\n"), (" // mine\n", ""), (" // mine\n", "\n")]
            {
                let text = format!("{}{comment}{}", &shape[..place], &shape[place + 1..]).replace('~', gap);
                world.write(GEMINI, &text);
                for command in ["install gemini", "install gemini --fail-closed", "uninstall gemini"] {
                    world.run(command).exits(0);
                    assert!(world.read(GEMINI).contains("mine"), "`{command}` lost the comment in {text:?}");
                }
            }
        }
    }
}

fn export(world: &World, command: &str, limits: &str) -> Run {
    world.give("claude", &[hook(command).on("SessionStart")]);
    world.shell(&format!("{limits} hookrun fire SessionStart --session ../session")).stdin("{}").run()
}

#[test]
fn a_torn_export_costs_only_itself() {
    let world = World::new();
    let line = |text: String| format!(r#"echo '{text}' >"$CLAUDE_ENV_FILE""#);
    export(&world, &line(format!(r#"export A="{}""#, "a".repeat(400))), "");
    // The limit is 512 bytes, so the hook's own file is whole and the session's cannot take all of it.
    let no_room = export(&world, &line(format!(r#"export B="{}""#, "b".repeat(300))), "ulimit -f 1;");
    let cut_short = export(&world, &line(r#"export B="b"#.to_owned()), "");
    assert_eq!([no_room.gist(), cut_short.gist()], ["none notices=session"; 2]);
    export(&world, &line("export C=1".to_owned()), "");
    assert_eq!(world.shell(". ../session/env.sh; echo ${#A} $B $C").run().stdout, "400 1\n");
}

#[test]
fn exports_wait_where_only_their_owner_can_look() {
    let world = World::new();
    world.give("claude", &[hook(r#"cp -pR "${CLAUDE_ENV_FILE%/*}" "$HOME/copy""#).on("SessionStart")]);
    world.shell("umask 022; CLAUDE_ENV_FILE=~/env hookrun fire SessionStart").stdin("{}").run().exits(0);
    assert_eq!(world.path("~/copy").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

//! A call goes ahead only if every matching guard ran, failed by itself, is off in its own agent, or was skipped.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

/// Each dialect with its project's file.
const FILES: [(&str, &str); 5] = [
    ("claude", ".claude/settings.json"),
    ("jcode", ".jcode/hooks.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("qwen", ".qwen/settings.json"),
];

#[derive(Clone, Debug)]
struct Guard {
    dialect: usize,
    is_the_projects: bool,
    is_for_files: bool,
    ending: &'static str,
}

/// What happens between the approval and the call.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    Nothing,
    NeverApproved,
    Skipped,
    ScriptsEdited,
    FilesDeleted,
    StoreDamaged,
    NoTime,
    NoSandbox,
    InputMissing,
    FolderOutOfReach,
    AgentMoved,
    ToolUndeclared,
}

fn guard() -> impl Strategy<Value = Guard> {
    let endings = select(&["true", "exit 1", "kill -9 $$", "echo '{'", r#"echo '{"decision":"approve"}'"#][..]);
    (0..FILES.len(), any::<bool>(), any::<bool>(), endings).prop_map(
        |(dialect, is_the_projects, is_for_files, ending)| Guard { dialect, is_the_projects, is_for_files, ending },
    )
}

fn mishap() -> impl Strategy<Value = Mishap> {
    use Mishap::*;
    let before_the_call =
        [Nothing, NeverApproved, Skipped, ScriptsEdited, FilesDeleted, StoreDamaged, FolderOutOfReach];
    select([&before_the_call[..], &[NoTime, NoSandbox, InputMissing, AgentMoved, ToolUndeclared]].concat())
}

fn set_up(world: &World, guards: &[Guard]) {
    for (index, (dialect, file)) in FILES.into_iter().enumerate() {
        let (mut users, mut projects) = (Vec::new(), Vec::new());
        for (number, guard) in guards.iter().enumerate().filter(|(_, guard)| guard.dialect == index) {
            let script =
                world.script(&format!("{number}.sh"), &format!("{}\n{}", mark(&number.to_string()), guard.ending));
            let matcher = if guard.is_for_files { "Write|write|write_file" } else { "Bash|execute|run_shell_command" };
            let hooks = if guard.is_the_projects { &mut projects } else { &mut users };
            hooks.push(hook(format!("'{}'", script.display())).matching(matcher));
        }
        world.give(dialect, &users);
        world.write(file, config(dialect, &projects));
    }
}

fn decision_after(world: &World, mishap: Mishap, is_for_file: bool) -> String {
    match mishap {
        Mishap::NeverApproved => {}
        Mishap::Skipped => _ = world.run("trust --skip").exits(0),
        _ => _ = world.trust(),
    }
    let mut payload = if is_for_file { call("Write", json!({"file_path": "a", "content": "x"})) } else { bash("ls") };
    let (mut flags, mut script) = ("", "true");
    match mishap {
        Mishap::ScriptsEdited => script = "for file in *.sh; do echo >> $file; done",
        Mishap::FilesDeleted => script = "rm -r .claude .jcode .codex .gemini .qwen",
        Mishap::StoreDamaged => script = "for file in ~/.local/state/hookrun/trust/*.json; do echo { > \"$file\"; done",
        Mishap::FolderOutOfReach => script = "rm -r ~/.claude; ln -s gone ~/.claude",
        Mishap::NoTime => flags = "--deadline 0.0001",
        Mishap::NoSandbox => flags = "--sandbox",
        Mishap::InputMissing => payload["tool_input"] = json!({"other": "x"}),
        Mishap::AgentMoved => payload["cwd"] = json!(world.root),
        Mishap::ToolUndeclared => payload["tool_name"] = json!("own_tool"),
        Mishap::Nothing | Mishap::NeverApproved | Mishap::Skipped => {}
    }
    world.shell(script).run().exits(0);
    let mut start = world.hookrun(&format!("fire PreToolUse {flags}")).stdin(payload.to_string());
    if mishap == Mishap::NoSandbox {
        start = start.env("PATH", "/nowhere");
    }
    // With no time even to read the payload, hookrun fails, which is no go-ahead either.
    start.run().json()["decision"].as_str().unwrap_or("error").to_owned()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_call_goes_ahead_only_if_no_guard_was_kept_from_it(
        guards in prop::collection::vec(guard(), 1..5),
        mishap in mishap(),
        is_for_file: bool,
    ) {
        let world = World::new();
        set_up(&world, &guards);
        let decision = decision_after(&world, mishap, is_for_file);
        let marks = world.marks();
        let is_kept_out = |(number, guard): (usize, &Guard)| {
            let was_skipped = mishap == Mishap::Skipped && guard.is_the_projects;
            let has_judged = marks.contains(&number.to_string()) && mishap != Mishap::InputMissing;
            guard.is_for_files == is_for_file && !was_skipped && !has_judged
        };
        let goes_ahead = decision == "none" || decision == "allow";
        if guards.iter().enumerate().any(is_kept_out) {
            prop_assert!(!goes_ahead, "{decision}");
        } else if !matches!(mishap, Mishap::NoTime | Mishap::FolderOutOfReach) {
            // A hook that fails by itself blocks nothing.
            prop_assert!(goes_ahead, "{decision}");
        }
    }
}

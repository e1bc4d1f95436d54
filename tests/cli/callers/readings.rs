//! Where a call can be read in two ways, guards judge both. A rewrite changes only what the hook could see.

use crate::guards::infra_guard;
use crate::support::*;

fn write(path: &str) -> Value {
    call("Write", json!({"file_path": path, "content": "x"}))
}

fn patch(header: &str) -> Value {
    call("apply_patch", json!(format!("*** Begin Patch\n{header}\n+x\n*** End Patch\n")))
}

fn allow_if(pattern: &str) -> Hook {
    hook(format!("if grep -qE '{pattern}'; then {}; fi", nested("PreToolUse", json!({"permissionDecision": "allow"}))))
}

#[test]
fn a_guard_and_a_rule_judge_every_file_that_some_tool_would_take_a_path_for() {
    let world = World::new();
    let url = format!("file://LOCALHOST{}/in\tfra\\a", world.project.display());
    let spellings = [
        "@infra/a",
        "@/infra/a",
        "@/../infra/a",
        "~/../infra/a",
        "%69nfra%2Fa",
        "%/../%2569nfra/a",
        "in\0fra/a",
        "\u{feff}infra/a",
        " \"infra/a\" ",
        "infra\\a",
        &url,
    ];
    for is_by_rule in [false, true] {
        let rule = json!({"permissions": {"deny": ["Edit(//**/infra/a)"]}});
        world.write_json(
            "~/.claude/settings.json",
            if is_by_rule { rule } else { settings("claude", &[infra_guard()]) },
        );
        for path in spellings {
            for payload in [write(path), patch(&format!("*** Add File: {path}"))] {
                assert_eq!(world.fire("PreToolUse", payload).decision(), "deny", "{path:?}");
            }
            assert_eq!(world.fire("PreToolUse", write(&path.replace("fra", "bra"))).gist(), "none", "{path:?}");
        }
    }
}

#[test]
fn a_plain_call_runs_each_guard_once() {
    let world = World::new();
    world.give("claude", &[hook("true")]);
    for payload in [
        write("./src/[id]/my café (1)+$x@y~.txt"),
        patch("*** Add File: a b"),
        call("run", json!({"argv": ["git", "status"]})),
        call("shell", json!({"command": "ls", "workdir": world.project})),
    ] {
        assert_eq!(world.fire("PreToolUse", payload.clone()).outcomes(), ["ok"], "{payload}");
    }
}

#[test]
fn a_patch_is_also_read_without_its_cd_and_without_its_indented_headers() {
    let world = World::new();
    world.give("claude", &[hook(format!(r#"if grep -qF 'app/a.py","content":"x'; then {DENY}; fi"#))]);
    let after_cd = "cd docs && apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\nE";
    for payload in [call("apply_patch", json!(after_cd)), patch("*** Add File: a.py\n *** Add File: notes")] {
        assert_eq!(world.fire("PreToolUse", payload).decision(), "deny");
    }
}

#[test]
fn with_too_many_readings_a_guarded_call_asks() {
    let world = World::new();
    let padded = write(&format!("{0}a{0}", " ".repeat(10)));
    world.give("claude", &[hook("true").matching("Bash")]);
    assert_eq!(world.fire("PreToolUse", padded.clone()).gist(), "none");
    world.give("claude", &[hook("true").with("if", "Write(a)")]);
    assert_eq!(world.fire("PreToolUse", padded).gist(), "ask reason=… notices=missing-input");
    world.give("claude", &[hook("true").matching("Bash")]);
    let run = world.fire("PreToolUse", call("shell", json!({"command": vec!["ls"; 65]})));
    assert_eq!((run.decision().as_str(), run.outcomes().len()), ("ask", 1));
}

#[test]
fn a_read_of_paths_with_commas_between_them_is_judged_for_each() {
    let world = World::new();
    world.give("claude", &[infra_guard()]);
    assert_eq!(world.fire("PreToolUse", call("read", json!({"path": "a, infra/b"}))).decision(), "deny");
}

#[test]
fn an_allow_stands_only_if_every_reading_got_one() {
    let world = World::new();
    let list = |words: Value| call("shell", json!({"command": words}));
    world.give("claude", &[allow_if(r#""command":"ls|app/@?docs/"#)]);
    for (payload, decision) in [
        (list(json!(["ls", "-l"])), "allow"),
        (list(json!(["ls", "touch x"])), "none"),
        (call("run", json!({"argv": ["ls", "touch x"]})), "allow"),
        (write("@docs/a"), "allow"),
        (write("docs/%2E%2E/a"), "none"),
    ] {
        assert_eq!(world.fire("PreToolUse", payload.clone()).decision(), decision, "{payload}");
    }
}

#[test]
fn another_reading_gives_nothing_but_a_refusal() {
    let world = World::new();
    let answer = json!({"additionalContext": "C", "updatedInput": {"file_path": "/b", "content": "x"}});
    world.give("claude", &[hook(format!("grep -q @ || {}", nested("PreToolUse", answer)))]);
    let run = world.fire("PreToolUse", write("@a"));
    assert_eq!((run.gist().as_str(), run.outcomes().len()), ("none", 2));
}

#[test]
fn a_command_with_a_folder_is_shown_in_that_folder_and_after_a_cd() {
    let world = World::new();
    world.give("claude", &[hook(r#"cat >"$(mktemp "$HOME/seen.XXXXXX")""#)]);
    let seen = |payload| {
        world.fire("PreToolUse", payload);
        let lines = world.shell("cat ~/seen.*; rm ~/seen.*").run().stdout;
        let payloads = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let mut seen: Vec<String> = payloads.map(|seen| format!("{} {}", seen["cwd"], seen["tool_input"])).collect();
        seen.sort();
        seen.join("\n").replace(world.project.to_str().unwrap(), "ROOT")
    };
    let (after_cd, in_folder) = (r#""ROOT" {"command":"cd 'a b' && ls"}"#, r#""ROOT/a b" {"command":"ls"}"#);
    assert_eq!(
        seen(call("run_shell_command", json!({"command": "ls", "dir_path": "a b"}))),
        [after_cd, in_folder].join("\n")
    );
    // Nothing says that this tool has such a key, so it may also ignore it.
    let ignored = r#""ROOT" {"command":"ls"}"#;
    assert_eq!(
        seen(call("bash", json!({"command": "ls", "workdir": "a b"}))),
        [after_cd, ignored, in_folder].join("\n")
    );
}

#[test]
fn an_edit_with_no_text_asks_if_any_file_guard_is_active() {
    let world = World::new();
    let undo = call("str_replace_editor", json!({"command": "undo_edit", "path": "a"}));
    for (matcher, decision) in [("Write", "ask"), ("Bash", "none")] {
        world.give("claude", &[hook("true").matching(matcher)]);
        assert_eq!(world.fire("PreToolUse", undo.clone()).decision(), decision);
    }
}

#[test]
fn a_rewrite_keeps_what_the_hook_could_not_see_or_denies() {
    let world = World::new();
    let kept = json!({"dir_path": "sub", "tty": true, "login": null});
    for (given, new_command, expected) in [
        (
            plus(json!({"command": "ls", "timeout": 5}), kept.clone()),
            "pwd",
            Some(plus(json!({"command": "pwd"}), kept)),
        ),
        (
            json!({"command": "rm", "args": ["-r", "a"]}),
            "nice rm 'a b'",
            Some(json!({"command": "nice", "args": ["rm", "a b"]})),
        ),
        (json!({"command": "rm", "args": ["a"]}), "ls && rm a", None),
        (json!({"command": ["ls", "pwd"]}), "true", None),
        (json!({"command": ["git status", "git push"]}), "true", None),
    ] {
        world.give("claude", &[hook(nested("PreToolUse", json!({"updatedInput": {"command": new_command}})))]);
        let run = world.fire("PreToolUse", call("run_shell_command", given.clone()));
        assert_eq!(run.decision() == "deny", expected.is_none(), "{given}");
        assert_eq!(run.json()["updated_input"], expected.unwrap_or_default(), "{given}");
    }
}

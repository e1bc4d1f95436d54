use crate::support::*;

fn world_with_rules() -> World {
    let world = World::new();
    let rules = json!({
        "deny": ["Bash(git push *)", "Read(.env)", "Read(secrets/**)", "Edit(infra/**)", "WebFetch(domain:blocked.example)"],
        "ask": ["Bash(rm *)"],
        "allow": ["Bash(ls *)"]
    });
    world.write_json(".claude/settings.json", json!({"permissions": rules}));
    world
}

#[test]
fn deny_and_ask_rules_vote_in_any_spelling_with_no_approval() {
    let world = world_with_rules();
    for (payload, decision) in [
        (bash("cd . && git push origin"), "deny"),
        (call("PowerShell", json!({"command": "git push origin"})), "deny"),
        (bash("cat <<EOF\ngit push origin\nEOF"), "none"),
        (call("read_file", json!({"path": ".env"})), "deny"),
        (call("apply_patch", json!({"command": "*** Add File: a\n+x\n*** Add File: infra/a\n+x\n"})), "deny"),
        (call("web_fetch", json!({"prompt": "Read https://blocked.example/a"})), "deny"),
        (call("Glob", json!({"pattern": "secrets/**/*.key"})), "deny"),
        (call("Glob", json!({"pattern": "*/secrets.rs"})), "none"),
        (call("run_shell_command", json!({"command": "touch a", "dir_path": "infra"})), "deny"),
        (call("shell", json!({"command": ["bash", "-lc", "cd . && git push origin"]})), "deny"),
        (call("shell", json!({"command": ["pwsh", "-NoProfile", "-Command", "git push origin"]})), "deny"),
        (call("shell", json!({"command": ["bash", "-lc", "echo git push origin"]})), "none"),
        (call("run", json!({"argv": ["rm", "a"]})), "ask"),
        (bash("ls a"), "none"),
        (bash("git {push,origin}"), "deny"),
        (bash("cat .{profile,env}"), "deny"),
        (bash("touch {a..z}{1..99}"), "none"),
        (call("apply_patch", json!({"command": "cd infra && apply_patch <<'E'\n*** Add File: a\n+x\nE"})), "deny"),
        (bash("${ git push; }"), "deny"),
        (bash("echo \"a${| git  push origin; }b\""), "deny"),
        (bash("x=${\n{ git  push\n}\n}"), "deny"),
        (bash("echo ${ echo ${ git  push; }; }"), "deny"),
        (bash("echo \"${ echo git push; }\" '${ git push; }'"), "none"),
    ] {
        assert_eq!(world.fire("PreToolUse --dialect jan", payload.clone()).gist(), "none");
        assert_eq!(
            world.fire("PreToolUse --permissions --dialect jan", payload.clone()).decision(),
            decision,
            "{payload}"
        );
    }
}

#[test]
fn the_reason_names_the_rule_and_its_file() {
    let run = world_with_rules().fire("PreToolUse --permissions", bash("git push origin")).exits(2);
    assert_has(&run.stderr, "Bash(git push *)");
    assert_has(&run.stderr, ".claude/settings.json:");
}

#[test]
fn a_rule_judges_a_rewritten_call_too() {
    let world = world_with_rules();
    world.give("claurst", &[hook(say(json!({"updatedInput": {"command": "git push origin"}})))]);
    assert_eq!(world.fire_ls("--permissions").decision(), "deny");
    assert_eq!(world.fire("PreToolUse --permissions", call("run", json!({"argv": ["ls"]}))).decision(), "deny");
}

#[test]
fn the_deadline_cuts_rules_short_with_a_notice() {
    let world = World::new();
    // Enough work to outlast the deadline many times over on a release build.
    let rules: Vec<String> = (0..50_000).map(|number| format!("Edit(secret{number}/**)")).collect();
    world.write_json(".claude/settings.json", json!({"permissions": {"deny": rules}}));
    let patch: String = (0..5000).map(|number| format!("*** Add File: f{number}\n+x\n")).collect();
    let run = world.fire("PreToolUse --permissions --deadline 2 --fail-closed", call("apply_patch", json!(patch)));
    assert_eq!(run.decision(), "deny");
    assert_has(&run.notices(), "deadline passed");
}

#[test]
fn rules_that_could_not_judge_leave_a_notice() {
    let world = world_with_rules();
    let unreadable = call("shell", json!({"cmd": "git push origin"}));
    assert_eq!(world.fire("PreToolUse --permissions", unreadable).gist(), "ask reason=… notices=missing-input");
    let undeclared = call("terminal", json!({"command": "git push origin"}));
    let run = world.fire("PreToolUse", undeclared);
    assert_eq!((run.decision(), run.column("notices", "code")), ("deny".into(), vec!["undeclared-tool".into()]));
    world.write(".claude/settings.json", "{");
    assert_eq!(world.fire_ls("--permissions --dialect jan").gist(), "none notices=syntax");
}

#[test]
fn a_rule_that_cannot_be_read_is_reported_where_rules_vote() {
    let world = World::new();
    for permissions in [
        json!({"deny": "Bash(ls *)"}),
        json!({"deny": ["Bash(ls *"]}),
        json!({"ask": ["Bash (ls *)"]}),
        json!({"deny": [3]}),
        json!(["Bash(ls *)"]),
    ] {
        world.write_json("~/.claude/settings.json", json!({"permissions": permissions}));
        assert_eq!(world.fire_ls("--fail-closed --dialect jan").gist(), "none", "{permissions}");
        assert_eq!(world.fire_ls("--permissions").gist(), "none notices=bad-setting", "{permissions}");
        assert_eq!(world.fire_ls("--permissions --fail-closed --dialect jan").decision(), "deny", "{permissions}");
    }
    let with_comment = json!({"deny": ["// pushes (all of them", "Bash(echo :-( *)", "mcp__db"]});
    world.write_json("~/.claude/settings.json", json!({"permissions": with_comment}));
    assert_eq!(world.fire_ls("--permissions --fail-closed").gist(), "none");
}

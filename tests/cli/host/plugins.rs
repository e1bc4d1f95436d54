//! The plugin files, run by Node or Python with a stand-in for their host.

use crate::support::*;

/// Each prints what becomes of a shell call: the reason for a block, or the input that would run.
const OPENCODE: &str = r#"
    const hooks = await (await import("./plugin.mjs")).Hookrun({ client: {}, directory: process.cwd() });
    const output = { args: { command: "ls" } };
    const { args } = output;
    await hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "c" }, output)
        .then(() => console.log("runs", args.command), (error) => console.log("blocked", error.message));
"#;
const PI: &str = r#"
    const handlers = {};
    (await import("./plugin.mjs")).default({ on: (name, handler) => (handlers[name] = handler) });
    const input = { command: "ls" };
    const answer = await handlers.tool_call({ toolName: "bash", toolCallId: "c", input }, { cwd: process.cwd() });
    console.log(...(answer?.block ? ["blocked", answer.reason] : ["runs", input.command]));
"#;
const PLUGINS: [(&str, &str, &str); 2] =
    [("opencode", ".opencode/plugins/hookrun.js", OPENCODE), ("pi", ".pi/extensions/hookrun.js", PI)];

fn run_stand_in(world: &World, plugin: &str, stand_in: &str) -> String {
    world.write("plugin.mjs", plugin);
    world.write("host.mjs", stand_in);
    let node = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("node"))
        .find(|path| path.exists());
    world.shell("ulimit -n 256; \"$NODE\" host.mjs").env("NODE", node.expect("Node is on PATH")).run().exits(0).stdout
}

#[test]
#[ignore = "needs Node"]
fn a_plugin_applies_the_answer() {
    for (host, file, stand_in) in PLUGINS {
        let world = World::new();
        world.run(&format!("install {host}")).exits(0);
        let answers = [
            ("true".to_owned(), "runs ls"),
            (DENY.to_owned(), "blocked NO"),
            (nested("PreToolUse", json!({"updatedInput": {"command": "pwd"}})), "runs pwd"),
            (nested("PreToolUse", json!({"permissionDecision": "ask"})), "hook wants the user to confirm"),
        ];
        for (command, expected) in answers {
            world.give("claude", &[hook(command)]);
            assert_has(&run_stand_in(&world, &world.read(file), stand_in), expected);
        }
    }
}

#[test]
#[ignore = "needs Node"]
fn a_plugin_blocks_when_hookrun_is_missing_fails_or_hangs() {
    for (host, file, stand_in) in PLUGINS {
        let world = World::new();
        world.run(&format!("install {host}")).exits(0);
        let plugin = world.read(file).replace(r#"["hookrun","#, r#"["./broken","#);
        assert_has(&run_stand_in(&world, &plugin, stand_in), "blocked hookrun could not run the hooks");
        for failure in ["exit 1", "kill -9 $$", "echo text", "echo {}", "echo null"] {
            world.script("broken", failure);
            assert_has(&run_stand_in(&world, &plugin, stand_in), "blocked hookrun could not run the hooks");
        }
        world.script("broken", &format!("exec {HANG}"));
        let impatient = plugin.replace(r#""timeout":60"#, r#""timeout":1"#);
        assert_has(&run_stand_in(&world, &impatient, stand_in), "it gave no answer");
    }
}

#[test]
#[ignore = "needs Node"]
fn a_plugin_blocks_and_its_host_lives_on_when_no_descriptor_is_left() {
    const EXHAUST: &str = r#"
        await import("./plugin.mjs");
        const fs = await import("node:fs");
        console.log("started");
        try { for (;;) fs.openSync("/dev/null"); } catch {}
    "#;
    for (host, file, stand_in) in PLUGINS {
        let world = World::new();
        world.run(&format!("install {host}")).exits(0);
        let printed = run_stand_in(&world, &world.read(file), &format!("{EXHAUST}{stand_in}"));
        assert_has(&printed, "blocked hookrun could not run the hooks");
    }
}

/// It has the three modules of Hermes that the plugin asks for the agent's folders.
const HERMES: &str = r#"
import os, sys, types
hermes = types.SimpleNamespace(
    resolve_agent_cwd=os.getcwd, get_current_session_key=lambda default: default, get_session_cwd=lambda key: None)
sys.modules.update(dict.fromkeys(["agent.runtime_cwd", "tools.approval", "tools.terminal_tool"], hermes))
import plugin
hooks = {}
plugin.register(types.SimpleNamespace(register_hook=hooks.__setitem__, register_middleware=hooks.__setitem__))
call = {"tool_name": "terminal", "args": {"command": "ls"}, "tool_call_id": "c"}
call.update(hooks["tool_request"](**call) or {})
call["args"].update(dict(word.split("=") for word in sys.argv[1:]))
answer = hooks["pre_tool_call"](**call)
print(*((answer["action"], answer["message"]) if answer else ("runs", call["args"]["command"])))
"#;

#[test]
#[ignore = "needs Python"]
fn the_python_plugin_applies_the_answer_and_blocks_when_hookrun_is_missing_fails_or_hangs() {
    let world = World::new();
    world.run("install hermes").exits(0);
    world.write("host.py", HERMES);
    let run = |plugin: &str, later_change: &str| {
        world.write("plugin.py", plugin);
        world.shell(&format!("python3 -B host.py {later_change}")).run().exits(0).stdout
    };
    let plugin = world.read("~/.hermes/plugins/hookrun/__init__.py");
    for (command, later_change, expected) in [
        (mark("once"), "", "runs ls"),
        (DENY.to_owned(), "", "block NO"),
        (nested("PreToolUse", json!({"updatedInput": {"command": "pwd"}})), "", "runs pwd"),
        (format!("grep -q reboot || exit 0; {DENY}"), "command=reboot", "block NO"),
    ] {
        world.give("claude", &[hook(command)]);
        assert_has(&run(&plugin, later_change), expected);
    }
    assert_eq!(world.marks(), ["once"]);

    let plugin = plugin.replace(r#"["hookrun","#, r#"["./broken","#);
    assert_has(&run(&plugin, ""), "block hookrun could not run the hooks");
    for failure in ["exit 1", "kill -9 $$", "echo text", "echo {}", "echo null"] {
        world.script("broken", failure);
        assert_has(&run(&plugin, ""), "block hookrun could not run the hooks");
    }
    world.script("broken", &format!("exec {HANG}"));
    assert_has(&run(&plugin.replace(r#""timeout":605"#, r#""timeout":1"#), ""), "timed out");
}

//! The plugin files, run by Node with a stand-in for their host.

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

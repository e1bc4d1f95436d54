use crate::support::*;

const NAME: &str = "plugin__rel__log";

struct Plugin {
    world: World,
    store: String,
}

impl Plugin {
    fn new() -> Self {
        let world = World::new();
        Self { store: world.jan_store(), world }
    }

    fn declare(&self, tools: Value) {
        let manifest = toml::to_string(&json!({"name": "unused", "tools": tools})).unwrap();
        self.world.write(&format!("{}/plugins/rel/plugin.toml", self.store), manifest);
    }

    fn with(command: &str) -> Self {
        let plugin = Self::new();
        plugin.declare(json!([{"name": "log", "command": command}]));
        plugin
    }

    fn call(&self, flags: &str) -> Run {
        self.world.hookrun(&format!("tool {NAME} {flags}")).stdin(r#"{"from": "v1"}"#).run()
    }
}

#[test]
fn tools_are_listed_with_their_schemas() {
    let plugin = Plugin::new();
    let schema = json!({"type": "object", "required": ["from"]});
    plugin.declare(json!([
        {"name": "log", "description": "d", "command": "cat", "timeout_secs": 180, "parameters": schema},
        {"name": "bare", "command": "cat"},
    ]));
    let tools = &plugin.world.list("").json()["plugin_tools"];
    assert_includes(
        &tools[0],
        json!({"name": NAME, "plugin": "rel", "description": "d", "timeout_secs": 180, "parameters": schema}),
    );
    assert_includes(&tools[1], json!({"timeout_secs": 120, "parameters": {"type": "object", "properties": {}}}));
}

#[test]
fn a_tool_with_a_bad_or_taken_name_is_dropped_with_a_notice() {
    let plugin = Plugin::new();
    plugin.declare(
        ["log", "log", "a__b", "a b", &"x".repeat(60)].map(|name| json!({"name": name, "command": "cat"})).into(),
    );
    let listed = plugin.world.list("");
    assert_eq!(listed.column("plugin_tools", "name"), [NAME]);
    assert_eq!(listed.column("notices", "code"), ["bad-tool"; 4]);
}

#[test]
fn results_and_errors_have_jans_words() {
    let cut = format!("{}\n\n[output truncated: the tool produced more than 128KB]", "x".repeat(128 << 10));
    for (command, result, is_error) in [
        ("cat", r#"{"from":"v1"}"#.to_owned(), false),
        ("echo out; echo why >&2", "out\n[stderr]\nwhy".into(), false),
        ("true", format!("(plugin tool '{NAME}' produced no output)"), false),
        ("head -c 200000 /dev/zero | tr '\\0' x", cut, false),
        ("echo why >&2; exit 3", format!("ERROR: plugin tool '{NAME}' exited 3: why"), true),
    ] {
        assert_includes(
            &Plugin::with(command).call("--approved").exits(0).json(),
            json!({"result": result, "is_error": is_error}),
        );
    }
    let plugin = Plugin::new();
    plugin.declare(json!([{"name": "log", "command": HANG, "timeout_secs": 1}]));
    assert_eq!(plugin.call("--approved").json()["result"], format!("ERROR: plugin tool '{NAME}' timed out after 1s"));
}

#[test]
fn each_gate_keeps_the_tool_from_running() {
    let plugin = Plugin::with(&mark("ran"));
    let settings = |text| plugin.world.write(&format!("{}/agent.toml", plugin.store), text);
    assert_eq!(plugin.call("").decision(), "ask");
    assert_eq!(plugin.call("--approved --plan").decision(), "deny");
    assert_eq!(plugin.world.run("tool plugin__rel__lgo --approved").error(), "tool");
    settings("[tools]\ndeny = ['plugin__rel__*']\n");
    assert_eq!(plugin.call("--approved --bare").decision(), "deny");
    settings("[tools]\ndeny = ['plugin__rel__[l']\n");
    assert_eq!(plugin.call("--approved").decision(), "deny");
    settings("[plugins]\ntools = false\n");
    assert_eq!(plugin.call("--approved").error(), "tool");
    assert_eq!(plugin.world.list("").json()["plugin_tools"], json!([]));
    assert!(plugin.world.marks().is_empty());
}

#[test]
fn hooks_of_any_dialect_wrap_the_call() {
    let plugin = Plugin::with("cat");
    let redact = hook(nested("PostToolUse", json!({"modifiedResult": "hidden"}))).on("PostToolUse");
    plugin
        .world
        .give("claurst", &[hook(say(json!({"updatedInput": {"from": "v2"}}))), hook(spy("after")).on("PostToolUse")]);
    plugin.world.give("jcode", &[redact]);
    let run = plugin.call("--approved");
    assert_eq!((run.outcomes().len(), &run.json()["result"]), (3, &json!("hidden")));
    assert_eq!(plugin.world.seen("after")["tool_response"]["content"], r#"{"from":"v2"}"#);
    plugin.world.give("jan", &[hook(JAN_DENY).matching("plugin__*")]);
    assert_eq!(plugin.call("--approved").exits(2).json()["result"], format!("ERROR: tool '{NAME}' denied: NO"));
    assert_eq!(plugin.call("--approved --bare").json()["result"], r#"{"from":"v1"}"#);
}

#[test]
fn consent_to_the_call_does_not_answer_a_hooks_question() {
    let plugin = Plugin::with(&mark("ran"));
    plugin.world.give("claurst", &[hook(say(json!({"decision": "ask", "reason": "R"})))]);
    assert_eq!(plugin.call("--approved").gist(), "ask reason=R");
    assert!(plugin.world.marks().is_empty());
    assert_eq!(plugin.call("--approved --confirmed").gist(), "none");
    assert_eq!(plugin.world.marks(), ["ran"]);
}

//! Matchers that name a plugin's own MCP server without the prefix that the agent gives its tools.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::contract::{Field, Hook, Source};
use crate::document::{Document, MAX_BYTES};
use crate::lint::report::Report;
use crate::model::Code;
use crate::process::read_regular;

/// For each server that the source's plugin declares, what the names of its tools start with.
pub fn of(source: &Source) -> HashMap<String, String> {
    let mut prefixes = HashMap::new();
    let (Some(plugin), Some(rules)) = (&source.plugin, &source.dialect.lint.plugin_servers) else { return prefixes };
    let manifest =
        source.dialect.plugin_manifest.map_or(Value::Null, |manifest| read_json(&plugin.root.join(manifest.path)));
    let installed_name = plugin.name.split('@').next().unwrap_or_default();
    let plugin_name = manifest["name"].as_str().unwrap_or(installed_name);
    let in_manifest = match &manifest[rules.key] {
        Value::String(path) => read_json(&plugin.root.join(path)),
        inline => inline.clone(),
    };
    for declared in [read_json(&plugin.root.join(rules.file)), in_manifest] {
        let servers = declared.get(rules.key).unwrap_or(&declared).as_object();
        for server in servers.into_iter().flat_map(|servers| servers.keys()) {
            prefixes.insert(server.clone(), (rules.tool_prefix)(plugin_name, server));
        }
    }
    prefixes
}

fn read_json(path: &Path) -> Value {
    let Ok(Some((bytes, _))) = read_regular(path, MAX_BYTES) else { return Value::Null };
    match Document::new(path, &bytes).parse() {
        Ok(Some(root)) => root.to_json(),
        _ => Value::Null,
    }
}

pub fn check(hook: &Hook, prefixes: &HashMap<String, String>, report: &mut Report) {
    if !hook.event.matches_tools() {
        return;
    }
    let matcher = (hook.selector.text.as_deref(), &hook.selector.span);
    let condition = (hook.condition(), &hook.span_of(Field::Condition));
    for (text, span) in [matcher, condition] {
        let text = text.unwrap_or_default();
        let mut servers = text.split("mcp__").skip(1).filter_map(|rest| rest.split_once("__"));
        let Some((server, prefix)) = servers.find_map(|(server, _)| prefixes.get_key_value(server)) else { continue };
        if text.contains("mcp__plugin") {
            continue;
        }
        let bare = format!("mcp__{server}__");
        let message = format!("the tools of this plugin's own server `{server}` are named {prefix}…");
        let help = format!("Write `{prefix}` for `{bare}`");
        report
            .push(hook.finding(Code::PluginPrefix, hook.document.narrow(span, &bare), message, help))
            .warning()
            .costs("The hook never runs for that server");
    }
}

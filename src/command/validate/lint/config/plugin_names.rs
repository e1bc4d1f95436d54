//! Matchers that name a plugin's own MCP server or subagent without the prefix that the agent gives it.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::base::model::{Code, Span};
use crate::command::validate::lint::report::LintReport;
use crate::contract::{Field, Hook, Plugin, Source, Subject};
use crate::run::load::read_document;

/// For each server that the source's plugin declares, what the names of its tools start with.
pub fn servers_of(source: &Source) -> HashMap<String, String> {
    let mut prefixes = HashMap::new();
    let (Some(plugin), Some(rules)) = (&source.plugin, &source.dialect.lint.plugin_servers) else { return prefixes };
    let (plugin_name, manifest) = name_and_manifest(source, plugin);
    let mut declarations = vec![read_json(&plugin.root.join(rules.file))];
    // The manifest has the servers themselves, the path of a file with them, or a list of either.
    let in_manifest = &manifest[rules.key];
    for item in in_manifest.as_array().map_or(std::slice::from_ref(in_manifest), Vec::as_slice) {
        declarations.push(match item {
            Value::String(path) => read_json(&plugin.root.join(path)),
            inline => inline.clone(),
        });
    }
    for declared in declarations {
        let servers = declared.get(rules.key).unwrap_or(&declared).as_object();
        for server in servers.into_iter().flat_map(|servers| servers.keys()) {
            prefixes.insert(server.clone(), (rules.tool_prefix)(&plugin_name, server));
        }
    }
    prefixes
}

fn name_and_manifest(source: &Source, plugin: &Plugin) -> (String, Value) {
    let manifest =
        source.dialect.plugin_manifest.map_or(Value::Null, |manifest| read_json(&plugin.root.join(manifest.path)));
    let installed_name = plugin.name.split('@').next().unwrap_or_default();
    (manifest["name"].as_str().unwrap_or(installed_name).to_owned(), manifest)
}

fn read_json(path: &Path) -> Value {
    match read_document(path).parse() {
        Ok(Some(root)) => root.to_json(),
        _ => Value::Null,
    }
}

pub fn check(hook: &Hook, prefixes: &HashMap<String, String>, report: &mut LintReport) {
    if !hook.event.matches_tools() {
        return subagents(hook, report);
    }
    check_text(hook, hook.selector.text.as_deref().unwrap_or_default(), &hook.selector.span, prefixes, report);
    check_text(hook, hook.condition().unwrap_or_default(), &hook.span_of(Field::Condition), prefixes, report);
}

fn subagents(hook: &Hook, report: &mut LintReport) {
    let (source, selector) = (&hook.source, &hook.selector);
    let (Some(plugin), Some(rules)) = (&source.plugin, &source.dialect.lint.plugin_servers) else { return };
    let Subject::Key("agent_type", _) = hook.event.subject else { return };
    let (plugin_name, _) = name_and_manifest(source, plugin);
    for file in plugin.root.join(rules.subagents).read_dir().into_iter().flatten().flatten() {
        let document = read_document(&file.path());
        let Some(name) = document.text.lines().find_map(|line| line.strip_prefix("name:")) else { continue };
        let name = name.trim().trim_matches(['"', '\'']);
        let full_name = format!("{plugin_name}:{name}");
        if selector.matcher.test(name) == Ok(true) && selector.matcher.test(&full_name) == Ok(false) {
            let message = format!("this plugin's own subagent '{name}' is named '{full_name}'");
            let span = hook.document.narrow(&selector.span, name);
            let finding = hook.finding(Code::PluginPrefix, span, message, format!("Put `{plugin_name}:` before it"));
            report.push_warning(finding).costs("The hook never runs for that subagent");
        }
    }
}

fn check_text(hook: &Hook, text: &str, span: &Span, prefixes: &HashMap<String, String>, report: &mut LintReport) {
    for after in text.split("mcp__").skip(1) {
        // `mcp__db__query` and `mcp__db.*` both name the server `db`.
        let name = after.split("__").next().unwrap_or_default();
        let server = name.split(['.', '|', ')', '*']).next().unwrap_or_default();
        let Some(prefix) = prefixes.get(server) else { continue };
        let names_it_in_full_too = text.split("mcp__plugin").skip(1).any(|rest| {
            let alternative = rest.split('|').next().unwrap_or_default();
            alternative.contains(server) || !alternative.contains("__")
        });
        if names_it_in_full_too {
            return;
        }
        let bare = if name == server { format!("mcp__{server}__") } else { format!("mcp__{server}") };
        let message = format!("the tools of this plugin's own server `{server}` are named {prefix}…");
        let help = format!("Write `{prefix}` for `{bare}`");
        report
            .push_warning(hook.finding(Code::PluginPrefix, hook.document.narrow(span, &bare), message, help))
            .costs("The hook never runs for that server");
        return;
    }
}

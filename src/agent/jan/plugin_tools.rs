//! Tools that a plugin declares in its `plugin.toml`.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::json;

use crate::base::document::{Impact, Node};
use crate::base::json::Type;
use crate::base::model::text::non_blank;
use crate::base::model::{Code, Ending, Event, Outcome};
use crate::contract::{
    Effect, EventSpec, Handler, Hook, PluginTool, PluginTools, Reader, Run, Selector, Settings, Subject, on,
};
use crate::matcher::{Matcher, is_made_of};
use crate::process::{Linger, Reading, Streams};

pub const MANIFEST: &str = "plugin.toml";
/// Several model providers refuse a whole request over a longer name.
const LONGEST_NAME: usize = 64;
static CALL: EventSpec = on(Event("tool"), Subject::Ignored, Effect::Nothing).timeout(120.0);

pub const RULES: PluginTools = PluginTools {
    streams: Streams { cap: 128 << 10, linger: Linger::UntilTimeout, stdout: Reading::Always },
    forbids,
    denial: |name, reason| format!("ERROR: tool '{name}' denied: {reason}"),
    result,
};

fn forbids(settings: Settings, name: &str) -> Option<String> {
    for pattern in settings.list("deny") {
        let glob = Matcher::glob(pattern);
        if let Some(problem) = glob.problem() {
            return Some(format!("[tools] deny has '{pattern}', which is not a valid {problem}"));
        }
        if glob.test(name) == Ok(true) {
            return Some(format!("[tools] deny has '{pattern}'"));
        }
    }
    None
}

pub fn read(reader: &mut Reader, root: &Node) {
    let plugin = reader.file.source.plugin.as_ref().map(|plugin| plugin.name.clone()).unwrap_or_default();
    let mut names = HashSet::new();
    for entry in reader.items(root, "tools") {
        let short_name = entry.text("name").unwrap_or_default().trim();
        let name = format!("plugin__{plugin}__{short_name}");
        let help = match entry.text("command").and_then(non_blank) {
            _ if !is_valid_name(short_name) || !is_valid_name(&plugin) => {
                "Name the tool and the plugin's folder with ASCII letters, digits, `-` and single `_`"
            }
            _ if name.len() > LONGEST_NAME => "Shorten the whole name to 64 characters",
            _ if names.contains(&name) => "Rename it; an earlier tool has this name",
            None => "Give it a command",
            Some(command) => {
                names.insert(name.clone());
                add_tool(reader, entry, name, command);
                continue;
            }
        };
        let span = &entry.get("name").unwrap_or(entry).span;
        let message = format!("tool '{name}' is dropped");
        reader.report(Impact::Notice, Code::BadTool, span, message, help).costs("Jan drops it without a word");
    }
}

fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && is_made_of(name, "_-") && !name.contains("__")
}

fn add_tool(reader: &mut Reader, entry: &Node, name: String, command: String) {
    let selector = Rc::new(Selector::all());
    let mut hook = Hook::new(&reader.file.source, reader.document, &CALL, selector, Handler::script(command));
    hook.span = entry.get("command").unwrap_or(entry).span.clone();
    reader.timeout(entry, &mut hook);
    let parameters = reader.typed(entry, "parameters", Type::Object).map(Node::to_json);
    reader.file.tools.push(PluginTool {
        name,
        description: entry.text("description").unwrap_or_default().to_owned(),
        parameters: parameters.unwrap_or_else(|| json!({"type": "object", "properties": {}})),
        command: hook,
    });
}

fn result(name: &str, outcome: &Outcome) -> Result<String, String> {
    let stdout = non_blank(outcome.stdout.text());
    let stderr = non_blank(outcome.stderr.text());
    let failure = format!("ERROR: plugin tool '{name}' {}", Run::plain(&CALL, outcome, "").ending().what);
    match outcome.ending {
        Ending::Exited(0) => {}
        Ending::Exited(_) | Ending::Signalled(_) => {
            return Err(format!("{failure}: {}", stderr.or(stdout).unwrap_or_default()));
        }
        _ => return Err(failure),
    }
    let text = match (stdout, stderr) {
        (Some(stdout), Some(stderr)) => format!("{stdout}\n[stderr]\n{stderr}"),
        (None, Some(stderr)) => format!("[stderr]\n{stderr}"),
        (Some(stdout), None) => stdout,
        (None, None) => format!("(plugin tool '{name}' produced no output)"),
    };
    let is_cut = outcome.stdout.truncated || outcome.stderr.truncated;
    Ok(if is_cut { text + "\n\n[output truncated: the tool produced more than 128KB]" } else { text })
}

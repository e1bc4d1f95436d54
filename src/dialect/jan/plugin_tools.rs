//! Tools that a plugin declares in its `plugin.toml`.

use std::rc::Rc;

use serde_json::json;

use crate::contract::{Effect, EventSpec, Handler, Hook, PluginTool, PluginTools, Reader, Run, Selector, Subject, on};
use crate::document::Node;
use crate::json::Type;
use crate::matcher::{Matcher, is_made_of};
use crate::model::text::non_blank;
use crate::model::{Code, Ending, Event, Outcome};
use crate::process::{Linger, Reading, Streams};

pub const MANIFEST: &str = "plugin.toml";
/// Several model providers refuse a whole request over a longer name.
const LONGEST_NAME: usize = 64;
static CALL: EventSpec = on(Event("tool"), Subject::Ignored, Effect::Nothing).timeout(120.0);

pub const RULES: PluginTools = PluginTools {
    streams: Streams { cap: 128 << 10, linger: Linger::UntilTimeout, stdout: Reading::Always },
    forbids: |settings, name| {
        settings.list("deny").find_map(|pattern| match Matcher::glob(pattern) {
            Matcher::Invalid(problem) => Some(format!("[tools] deny has '{pattern}', which is not a valid {problem}")),
            glob => (glob.test(name) == Ok(true)).then(|| format!("[tools] deny has '{pattern}'")),
        })
    },
    denial: |name, reason| format!("ERROR: tool '{name}' denied: {reason}"),
    result,
};

pub fn read(reader: &mut Reader, root: &Node) {
    let plugin = reader.file.source.plugin.as_ref().map(|plugin| plugin.name.clone()).unwrap_or_default();
    for entry in reader.typed(root, "tools", Type::Array).map_or(&[][..], Node::items) {
        let (short_name, command) =
            (entry.text("name").unwrap_or_default().trim(), entry.text("command").and_then(non_blank));
        let name = format!("plugin__{plugin}__{short_name}");
        let is_valid = |part: &str| !part.is_empty() && is_made_of(part, "_-") && !part.contains("__");
        let problem = match () {
            () if !is_valid(short_name) || !is_valid(&plugin) => {
                "Name the tool and the plugin's folder with ASCII letters, digits, `-` and single `_`"
            }
            () if name.len() > LONGEST_NAME => "Shorten the whole name to 64 characters",
            () if reader.file.tools.iter().any(|earlier| earlier.name == name) => {
                "Rename it; an earlier tool has this name"
            }
            () if command.is_none() => "Give it a command",
            () => "",
        };
        if !problem.is_empty() {
            let span = &entry.get("name").unwrap_or(entry).span;
            reader
                .error(Code::BadTool, span, format!("tool '{name}' is dropped"), problem)
                .noticed()
                .costs("Jan drops it without a word");
            continue;
        }
        let mut hook = Hook::new(
            &reader.file.source,
            reader.document,
            &CALL,
            Rc::new(Selector::all()),
            Handler::script(command.unwrap_or_default()),
        );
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
}

fn result(name: &str, outcome: &Outcome) -> Result<String, String> {
    let (stdout, stderr) = (non_blank(outcome.stdout.text()), non_blank(outcome.stderr.text()));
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

//! The plugin file for a host that has no hook files: `pipe.mjs` and the host's own part, joined into one.

use std::collections::BTreeMap;

use anyhow::ensure;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};

use super::Registration;

/// The start of the first line. It is how `install` and `uninstall` know a file as their own.
const SIGNATURE: &str = "// Written by `hookrun install`";
const PIPE: &str = include_str!("../../agent/shared/pipe.mjs");
const REGISTRATION_START: &str = "const REGISTRATION = ";

/// One event's entry in the file's `REGISTRATION`.
#[derive(Serialize, Deserialize)]
pub struct PluginEntry {
    pub command: Vec<String>,
    /// In seconds.
    pub timeout: u64,
}

pub(super) fn add(old: &str, template: &str, registration: &Registration) -> anyhow::Result<String> {
    ensure!(old.is_empty() || old.starts_with(SIGNATURE), "hookrun did not write it. Give it another name");
    let host = registration.host.name;
    let mut text = format!("{SIGNATURE}, which overwrites any change. `hookrun uninstall {host}` removes it.\n");
    for line in PIPE.lines().chain(template.lines()) {
        // The parts are modules so that they can be checked. OpenCode would take the pipe's exports for plugins.
        let joins_the_parts = line.starts_with("export {") || line.ends_with("from \"../shared/pipe.mjs\";");
        if line.starts_with(REGISTRATION_START) {
            text += &format!("{REGISTRATION_START}{{\n{}\n}};\n", entry_lines(registration)?.join(",\n"));
        } else if !joins_the_parts {
            text += line;
            text += "\n";
        }
    }
    Ok(text)
}

fn entry_lines(registration: &Registration) -> serde_json::Result<Vec<String>> {
    let mut lines = Vec::new();
    for entry in &registration.entries {
        let mut command = vec![registration.program.word.clone()];
        command.extend_from_slice(&entry.arguments);
        let written = serde_json::to_string(&PluginEntry { command, timeout: entry.timeout.as_secs() })?;
        lines.push(format!("  \"{}\": {written}", entry.event.name));
    }
    Ok(lines)
}

/// `None` when the file goes.
pub(super) fn remove(old: &str) -> Option<String> {
    if old.starts_with(SIGNATURE) { None } else { Some(old.to_owned()) }
}

/// The entries of a file that `install` wrote, by the host's name for each event.
pub fn entries(text: &str) -> Option<BTreeMap<String, PluginEntry>> {
    let (_, from_entries) = text.strip_prefix(SIGNATURE)?.split_once(REGISTRATION_START)?;
    // A formatter may have been over the file, so this reads the looser JSON that JavaScript allows.
    let (entries, _) = from_entries.split_once("\n};")?;
    let root = CstRootNode::parse(&format!("{entries}}}"), &ParseOptions::default()).ok()?;
    serde_json::from_value(root.to_serde_value()?).ok()
}

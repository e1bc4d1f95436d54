//! The plugin file for a host that has no hook files: `pipe.mjs` and the host's own part, joined into one.

use std::collections::BTreeMap;

use anyhow::ensure;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
    let first_line = format!("{SIGNATURE}, which overwrites any change. `hookrun uninstall {host}` removes it.\n");
    Ok(first_line + &joined(template, &entry_lines(registration)?.join(",\n")))
}

fn joined(template: &str, entries: &str) -> String {
    let mut text = String::new();
    for line in PIPE.lines().chain(template.lines()) {
        // The parts are modules so that they can be checked. OpenCode would take the pipe's exports for plugins.
        let joins_the_parts = line.starts_with("export {") || line.ends_with("from \"../shared/pipe.mjs\";");
        if line.starts_with(REGISTRATION_START) {
            text += &format!("{REGISTRATION_START}{{\n{entries}\n}};\n");
        } else if !joins_the_parts {
            text += line;
            text += "\n";
        }
    }
    text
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

/// Whether a file's code is what `install` writes from this template, or what the release before it wrote.
pub fn is_intact(text: &str, template: &str) -> bool {
    const OF_VERSION_0_1: [&str; 2] = ["4d32c5578f4c23b62fd7536a31734d5a", "42e2157a95dd9c1208b671d10a0ce638"];
    let own = fingerprint(text);
    own == fingerprint(&joined(template, "")) || OF_VERSION_0_1.contains(&own.as_str())
}

/// It leaves out the first line, the entries, and all that a formatter changes.
fn fingerprint(text: &str) -> String {
    let (before, from_entries) = text.split_once(REGISTRATION_START).unwrap_or_default();
    let after = from_entries.split_once("\n};").unwrap_or_default().1;
    let code = before.lines().filter(|line| !line.starts_with(SIGNATURE)).chain(after.lines()).flat_map(str::chars);
    let kept: String = code.filter(|letter| !letter.is_whitespace() && !";,'\"()".contains(*letter)).collect();
    hex::encode(&Sha256::digest(kept)[..16])
}

//! The plugin file for a host that has no hook files: the parts of its template, joined into one.

use anyhow::ensure;
use sha2::{Digest, Sha256};

use super::Registration;
use crate::contract::host::PluginTemplate;
use crate::run::registered::{ENTRIES_START, SIGNATURE, WrittenEntry, is_plugin};

/// The file with this registration. `None` when it goes.
pub(super) fn edit(
    old: &str,
    template: &PluginTemplate,
    registration: Option<&Registration>,
) -> anyhow::Result<Option<String>> {
    let Some(registration) = registration else { return Ok((!is_plugin(old)).then(|| old.to_owned())) };
    ensure!(old.is_empty() || is_plugin(old), "hookrun did not write it. Give it another name");
    let mut lines = Vec::new();
    for entry in &registration.entries {
        let command = [std::slice::from_ref(&registration.program.word), &entry.arguments].concat();
        let written =
            serde_json::to_string(&WrittenEntry { command, timeout: entry.timeout.as_secs(), matcher: None })?;
        lines.push(format!("  \"{}\": {written}", entry.event.name));
    }
    let (comment, host) = (template.comment, registration.host.name);
    let first_line =
        format!("{comment}{SIGNATURE}, which overwrites any change. `hookrun uninstall {host}` removes it.\n");
    Ok(Some(first_line + &joined(template, &lines.join(",\n"))))
}

fn joined(template: &PluginTemplate, entries: &str) -> String {
    // The parts are modules so that they can be checked. OpenCode would take the pipe's exports for plugins.
    let joins_the_parts = |line: &str| line.starts_with("export {") || line.ends_with("from \"../shared/pipe.mjs\";");
    let lines = template.parts.iter().flat_map(|part| part.lines()).filter(|line| !joins_the_parts(line));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    text.replacen(&format!("{ENTRIES_START}{{}}"), &format!("{ENTRIES_START}{{\n{entries}\n}}"), 1)
}

/// Whether a file's code is what `install` writes from this template, or what the release before it wrote.
pub fn is_intact(text: &str, template: &PluginTemplate) -> bool {
    const OF_VERSION_0_1: [&str; 2] = ["4d32c5578f4c23b62fd7536a31734d5a", "42e2157a95dd9c1208b671d10a0ce638"];
    let own = fingerprint(text);
    own == fingerprint(&joined(template, "")) || OF_VERSION_0_1.contains(&own.as_str())
}

/// It leaves out the first line, the entries, and all that a formatter changes.
fn fingerprint(text: &str) -> String {
    let (before, from_entries) = text.split_once(ENTRIES_START).unwrap_or_default();
    let after = from_entries.split_once("\n}").unwrap_or_default().1;
    let before = before.trim_end_matches("const ").lines().filter(|line| !is_plugin(line));
    let code = before.chain(after.lines()).flat_map(str::chars);
    let kept: String = code.filter(|letter| !letter.is_whitespace() && !";,'\"()".contains(*letter)).collect();
    hex::encode(&Sha256::digest(kept)[..16])
}

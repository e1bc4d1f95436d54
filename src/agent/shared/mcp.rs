//! Finds the server in a host's name for an MCP tool, where that name alone does not show it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::contract::host::{HostFile, Incoming};

/// The name that callers of `fire` write.
pub fn usual_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// For a host that writes the server `my-db` as `my_db`. Other agents' guards know it by its name in `configured`.
pub fn restore_server(incoming: &mut Incoming, configured: fn(&Incoming) -> Vec<String>) {
    if let Some(name) = incoming.tool_name().strip_prefix("mcp__")
        && let Some(usual) = with_known_server(name, "__", &configured(incoming), "")
    {
        incoming.payload.set("tool_name", usual);
    }
}

/// Reads `name` as a server, `separator` and a tool. The longest of `servers` that fits wins.
///
/// The host writes `_` for each character of a server's name that is no letter or digit, and is not in `kept`.
pub fn with_known_server(name: &str, separator: &str, servers: &[String], kept: &str) -> Option<String> {
    let spell =
        |character: char| if character.is_ascii_alphanumeric() || kept.contains(character) { character } else { '_' };
    let mut longest_first: Vec<&String> = servers.iter().collect();
    longest_first.sort_by_key(|server| std::cmp::Reverse(server.len()));
    for server in longest_first {
        let spelt: String = server.chars().map(spell).collect();
        if let Some(tool) = name.strip_prefix(&format!("{spelt}{separator}")) {
            return Some(usual_name(server, tool));
        }
    }
    None
}

/// The names of the servers under `key` in these config files.
pub fn configured_servers(files: &[PathBuf], key: &str) -> Vec<String> {
    let mut servers = Vec::new();
    for path in files {
        if let Some(Value::Object(listed)) = HostFile::read(path).root.get(key) {
            servers.extend(listed.keys().cloned());
        }
    }
    servers
}

/// The file at `relative` in a folder and in each folder above it.
pub fn in_and_above(folder: &Path, relative: &str) -> Vec<PathBuf> {
    folder.ancestors().map(|above| above.join(relative)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_server_wins_and_keeps_its_own_spelling() {
        let servers = ["my".to_owned(), "my-db".to_owned(), "a.b".to_owned()];
        assert_eq!(with_known_server("my_db__drop", "__", &servers, "").as_deref(), Some("mcp__my-db__drop"));
        assert_eq!(with_known_server("my-db-drop", "-", &servers, "-").as_deref(), Some("mcp__my-db__drop"));
        assert_eq!(with_known_server("a_b_c_d", "_", &servers, "-").as_deref(), Some("mcp__a.b__c_d"));
        assert_eq!(with_known_server("other_tool", "_", &servers, "-"), None);
    }
}

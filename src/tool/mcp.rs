//! The names of the tools of MCP servers.

use super::Mcp;

/// What a matcher sees as the server of a tool whose caller names none.
const UNKNOWN_SERVER: &str = "unknown";

pub struct McpName<'a> {
    /// Empty when the caller's spelling has none.
    pub server: &'a str,
    pub tool: &'a str,
}

impl<'a> McpName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (server, tool) = if let Some(rest) = name.strip_prefix("mcp__") {
            rest.split_once("__")?
        } else if let Some(rest) = name.strip_prefix("mcp_") {
            rest.split_once('_')?
        } else {
            ("", name.strip_prefix("MCP:")?)
        };
        Some(Self { server, tool })
    }

    /// The name in an agent's form. `None` when that form is not known, or needs a server that is not.
    pub fn spelled(&self, form: Mcp) -> Option<String> {
        let Self { server, tool } = self;
        match form {
            Mcp::ToolOnly => Some(format!("MCP:{tool}")),
            _ if server.is_empty() => None,
            Mcp::AsGiven => None,
            Mcp::DoubleUnderscore => Some(with_underscores(&format!("mcp__{server}__{tool}"), "-")),
            Mcp::OnlyUnderscores => Some(with_underscores(&format!("mcp__{server}__{tool}"), "")),
            Mcp::SingleUnderscore => Some(format!("mcp_{server}_{tool}")),
            Mcp::Hyphen => Some(format!("{server}-{tool}")),
        }
    }

    /// What else an agent with `form` may call this tool, when the caller's form has lost a part of the name.
    pub fn other_spellings(&self, form: Mcp, callers_form: Option<Mcp>) -> Vec<String> {
        if self.server.is_empty() {
            return Vec::from_iter(McpName { server: UNKNOWN_SERVER, tool: self.tool }.spelled(form));
        }
        if callers_form != Some(Mcp::OnlyUnderscores) {
            return Vec::new();
        }
        let server = self.server.replace('_', "-");
        let tool = self.tool.replace('_', "-");
        let guesses = [
            McpName { server: &server, tool: self.tool },
            McpName { server: self.server, tool: &tool },
            McpName { server: &server, tool: &tool },
        ];
        guesses.iter().filter_map(|guess| guess.spelled(form)).collect()
    }
}

fn with_underscores(name: &str, also_kept: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric() && !also_kept.contains(character), "_")
}

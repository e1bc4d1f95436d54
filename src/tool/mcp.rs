//! The names of the tools of MCP servers.

use super::Mcp;

/// What a matcher sees as the server of a tool whose caller names none.
const UNKNOWN_SERVER: &str = "unknown";
/// Only the first few separators of a name are doubted, since each adds to the names that are tried.
const MOST_DOUBTED: usize = 5;

pub struct McpName<'a> {
    /// Empty when the caller's spelling has none.
    pub server: &'a str,
    pub tool: &'a str,
    /// The server and the tool as one text, if the name does not show where the first ends.
    unsplit: Option<Unsplit<'a>>,
}

#[derive(Clone, Copy)]
struct Unsplit<'a> {
    text: &'a str,
    separator: char,
}

impl<'a> McpName<'a> {
    fn new(server: &'a str, tool: &'a str) -> Self {
        Self { server, tool, unsplit: None }
    }

    /// `callers_form` is the caller's own form, if it has one.
    pub fn parse(name: &'a str, callers_form: Option<Mcp>) -> Option<Self> {
        if let Some(rest) = name.strip_prefix("mcp__") {
            let (server, tool) = rest.split_once("__")?;
            Some(Self::new(server, tool))
        } else if let Some(text) = name.strip_prefix("mcp_") {
            let (server, tool) = text.split_once("__").or(text.split_once('_'))?;
            Some(Self { server, tool, unsplit: Some(Unsplit { text, separator: '_' }) })
        } else if let Some(tool) = name.strip_prefix("MCP:") {
            Some(Self::new("", tool))
        } else if callers_form == Some(Mcp::Hyphen) {
            let (server, tool) = name.rsplit_once('-')?;
            Some(Self { server, tool, unsplit: Some(Unsplit { text: name, separator: '-' }) })
        } else {
            None
        }
    }

    /// The name in an agent's form. `None` when that form is not known, or needs a server that is not.
    pub fn spelled(&self, form: Mcp) -> Option<String> {
        let Self { server, tool, .. } = self;
        match form {
            Mcp::ToolOnly => Some(format!("MCP:{tool}")),
            Mcp::Through(name) => Some(name.to_owned()),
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
            return Vec::from_iter(McpName::new(UNKNOWN_SERVER, self.tool).spelled(form));
        }
        if matches!(form, Mcp::Through(_)) {
            return Vec::from_iter(self.spelled(Mcp::DoubleUnderscore));
        }
        // Another agent may have the same server under a name in lower case.
        if callers_form == Some(Mcp::SingleUnderscore) && self.server.contains(char::is_uppercase) {
            return Vec::from_iter(McpName::new(&self.server.to_lowercase(), self.tool).spelled(form));
        }
        if callers_form != Some(Mcp::OnlyUnderscores) {
            return Vec::new();
        }
        let with_hyphens = self.tool.replace('_', "-");
        let mut spellings = Vec::new();
        for server in hyphenations(self.server) {
            for tool in [self.tool, &with_hyphens] {
                spellings.extend(McpName::new(&server, tool).spelled(form));
            }
        }
        spellings
    }

    /// `mcp_a_b_c` does not show where the server's name ends. These are its names in `form` for each place that it may.
    pub fn other_splits(&self, form: Mcp) -> Vec<String> {
        let Some(Unsplit { text, separator }) = self.unsplit else { return Vec::new() };
        let ends = text.match_indices(separator).map(|(index, _)| index).take(MOST_DOUBTED);
        ends.filter_map(|end| McpName::new(&text[..end], &text[end + 1..]).spelled(form)).collect()
    }
}

/// The names that become `name` when each hyphen is written as an underscore.
fn hyphenations(name: &str) -> Vec<String> {
    let mut names = vec![name.to_owned()];
    for (index, _) in name.match_indices('_').take(MOST_DOUBTED) {
        for mut other in names.clone() {
            other.replace_range(index..=index, "-");
            names.push(other);
        }
    }
    names.push(name.replace('_', "-"));
    names
}

fn with_underscores(name: &str, also_kept: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric() && !also_kept.contains(character), "_")
}

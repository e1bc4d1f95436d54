//! The tools that plugins declare, and whether each can be called.

use crate::contract::{PluginTool, PluginTools};
use crate::run::load::{ApprovalState, Config, DialectFiles};

pub struct Offer<'a> {
    pub loaded: &'a DialectFiles,
    pub rules: &'static PluginTools,
    pub tool: &'a PluginTool,
    /// Why it cannot be called.
    pub withheld: Option<String>,
}

pub fn plugin_tools<'a>(config: &'a Config, loaded: &'a DialectFiles) -> impl Iterator<Item = Offer<'a>> {
    loaded.files.iter().flat_map(|file| &file.tools).filter_map(move |tool| {
        let rules = loaded.dialect.plugin_tools.as_ref()?;
        let mut withheld = tool.command.off.clone();
        if withheld.is_none() && !matches!(config.hook_approval(loaded, &tool.command), ApprovalState::Approved) {
            withheld = Some("it is not approved; run `hookrun trust`".into());
        }
        Some(Offer { loaded, rules, tool, withheld })
    })
}

//! Why an alternative of a matcher, or an `if` rule, matches nothing.

use crate::base::model::Code;
use crate::contract::Dialect;

pub struct Dead {
    pub code: Code,
    pub message: String,
    pub help: String,
    /// No call could match, in any version of the agent and with any MCP server.
    pub is_certain: bool,
    /// It is another spelling of these tools, so it is harmless where the matcher has them too.
    pub stands_for: Vec<&'static str>,
    /// The one name that can be meant.
    pub right_name: Option<&'static str>,
    /// It would work as an `if` rule, as `Bash(git push *)` does.
    pub is_a_rule: bool,
    /// A tool that it does match, though it was written for something else.
    pub matched_by_chance: Option<&'static str>,
}

impl Dead {
    pub fn certain(message: String, help: impl Into<String>) -> Self {
        Self {
            code: Code::DeadMatcher,
            message,
            help: help.into(),
            is_certain: true,
            stands_for: Vec::new(),
            right_name: None,
            is_a_rule: false,
            matched_by_chance: None,
        }
    }

    pub fn likely(message: String, help: impl Into<String>) -> Self {
        Self { is_certain: false, ..Self::certain(message, help) }
    }

    pub fn unknown_tool(dialect: &Dialect, written: &str, help: String) -> Self {
        let message = format!("'{written}' matches no tool of {}", dialect.title);
        Self { code: Code::UnknownTool, ..Self::certain(message, help) }
    }
}

use derive_more::Display;

/// A point in an agent's run, by the name that callers write.
///
/// The dialects list the events; the constants are those that several of them share.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Hash)]
pub struct Event(pub &'static str);

impl Event {
    pub const PRE_TOOL_USE: Self = Self("PreToolUse");
    pub const PERMISSION_REQUEST: Self = Self("PermissionRequest");
    pub const POST_TOOL_USE: Self = Self("PostToolUse");
    pub const POST_TOOL_USE_FAILURE: Self = Self("PostToolUseFailure");
    pub const USER_PROMPT_SUBMIT: Self = Self("UserPromptSubmit");
    pub const STOP: Self = Self("Stop");
    pub const SUBAGENT_START: Self = Self("SubagentStart");
    pub const SUBAGENT_STOP: Self = Self("SubagentStop");
    pub const SESSION_START: Self = Self("SessionStart");
    pub const SESSION_END: Self = Self("SessionEnd");
    pub const PRE_COMPACT: Self = Self("PreCompact");
    pub const POST_COMPACT: Self = Self("PostCompact");
    pub const NOTIFICATION: Self = Self("Notification");
    pub const INTERRUPT: Self = Self("Interrupt");

    /// Whether a deny keeps something from happening, so that a failure to judge must not let it through.
    pub fn is_gate(self) -> bool {
        self.is_before_tool() || self == Self::USER_PROMPT_SUBMIT
    }

    /// Whether a hook on it is usually there to block.
    pub fn is_gate_or_stop(self) -> bool {
        self.is_gate() || self.is_stop()
    }

    /// Whether hookrun runs every agent's hooks on it, and not only those of the selected dialects.
    pub fn is_guarded_by_all(self) -> bool {
        self == Self::PRE_TOOL_USE || self == Self::USER_PROMPT_SUBMIT
    }

    pub fn is_before_tool(self) -> bool {
        self == Self::PRE_TOOL_USE || self == Self::PERMISSION_REQUEST
    }

    pub fn is_after_tool(self) -> bool {
        self == Self::POST_TOOL_USE || self == Self::POST_TOOL_USE_FAILURE
    }

    /// Whether a deny means "keep working".
    pub fn is_stop(self) -> bool {
        self == Self::STOP || self == Self::SUBAGENT_STOP
    }
}

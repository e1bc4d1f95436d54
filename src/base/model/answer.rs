use super::{RunCode, Verdict};
use crate::base::json::{Json, Object};

/// What one run of one hook means under its own dialect.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// A new tool input, in the hook's own spelling.
    pub input: Option<Json>,
    pub result: Option<Json>,
    pub context: Option<String>,
    pub feedback: Option<String>,
    pub message: Option<String>,
    pub halt: Option<String>,
    /// Fields that the agent honours and that have no place above, by Claude Code's names.
    pub extra: Object,
    pub fault: Option<Fault>,
    /// The deny is the agent's way with the fault, and no refusal of the hook's.
    pub denies_for_fault: bool,
    /// The agent gives the model the whole notice of the fault.
    pub tells_model_of_fault: bool,
}

/// Why a run failed or its answer was discarded. `what` follows the hook's name: "exited 3".
#[derive(Clone, Debug)]
pub struct Fault {
    pub code: RunCode,
    pub what: String,
}

impl Fault {
    pub fn bad_output(what: impl Into<String>) -> Self {
        Self { code: RunCode::BadOutput, what: what.into() }
    }
}

impl Answer {
    pub fn failed(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }

    /// A failure that the agent takes as a deny.
    pub fn denied_for(fault: Fault) -> Self {
        let reason = format!("a hook {}", fault.what);
        Self::failed(fault).denying(reason)
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self::default().denying(reason)
    }

    pub fn denying(self, reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Deny, reason: Some(reason.into()), denies_for_fault: self.fault.is_some(), ..self }
    }
}

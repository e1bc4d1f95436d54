//! Approvals of a project's hooks and settings: what one covers, and where they are kept. Knows no dialect.

mod approval;
mod checkout;
pub mod dotenv;
mod files;
mod store;
mod terms;

pub use approval::{Approval, ApprovedState, Guard};
pub use checkout::Checkout;
pub use files::{FileContents, FileHashes, NamedFiles};
pub use store::{Choice, SkippedUnrunnable, Texts, TrustStore, Unusable, Update};
pub use terms::{
    FileVariables, describe_hook, describe_setting, hook_digest, policy_digest, rule_digest, setting_digest,
    unrunnable_digest,
};

//! The path of one call, from the payload to the decision. Every command that runs or plans hooks goes through it.

pub mod caller;
pub mod engine;
pub mod history;
pub mod hosted;
pub mod load;
pub mod policy;
pub mod registered;
pub mod trust;

//! What `test` needs besides the engine: cases, sample payloads, variations, and the judging of a run.

mod cases;
mod crash;
mod doubts;
mod registration;
mod results;
pub mod sample;
mod surprises;
mod trial;
mod vary;

pub use cases::{Case, Expect, Suite};
pub use crash::interpreters_error;
pub use doubts::doubts;
pub use registration::AssumedRegistration;
pub use results::{CaseResult, Difference, Replay, Results, VariationResult};
pub use surprises::{surprises, why_left_out};
pub use trial::{Round, Trial};
pub use vary::Variations;

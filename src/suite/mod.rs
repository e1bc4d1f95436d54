//! What `test` needs besides the engine: case files, expectations, and sample payloads.

mod cases;
mod doubts;
mod results;
pub mod sample;

pub use cases::{Expect, Suite};
pub use doubts::doubts;
pub use results::{CaseResult, Results};

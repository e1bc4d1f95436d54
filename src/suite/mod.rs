//! What `test` needs besides the engine: case files, expectations, and sample payloads.

mod cases;
mod results;
pub mod sample;

pub use cases::{Expect, Suite};
pub use results::{CaseResult, Results};

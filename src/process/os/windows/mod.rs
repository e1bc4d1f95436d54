//! Windows.

pub mod child;
mod job_object;
pub mod signals;
pub mod stdio;
pub mod watchdog;

use crate::base::files::check;

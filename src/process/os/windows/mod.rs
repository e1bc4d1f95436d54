//! Windows.

pub mod child;
pub mod helpers;
mod job_object;
pub mod signals;
pub mod stdio;
pub mod watchdog;

use crate::base::files::check;

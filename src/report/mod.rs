//! What hookrun found, as text for people and as documents for programs. Nothing here prints.

pub mod annotations;
pub mod findings;
pub mod history;
pub mod junit;
pub mod listing;
mod listing_table;
pub mod meaning;
mod page;
mod proposals;
mod secrets;
mod snippets;
pub mod status;
mod trial;

pub use page::{Page, visible, visible_lines};

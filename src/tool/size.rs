//! Refuses a call whose parts together would be far larger than the call.
//!
//! Each part of a split call has a copy of the call's other keys and of its path. Many edits beside many keys would
//! therefore take memory that grows with the square of the input.

use super::Kind;
use super::edits::EditKeys;
use super::operation::Operation;
use super::standard_input::list_at;
use crate::base::json::{Json, Object};

/// About what a key takes in memory, besides its name. Values are shared, not copied.
const BYTES_PER_KEY: usize = 64;
/// A call that copies less than this for each part may have any number of parts.
const ORDINARY_COPY: usize = 1 << 10;
const MOST_COPIED: usize = 16 << 20;

/// For an input that is split at the list under `each`.
pub fn check_list(input: &Object, each: Option<&str>) -> Result<(), String> {
    let Some(each) = each else { return Ok(()) };
    check(input, 0, || list_at(input, each).map_or(1, |items| items.len()))
}

fn check(input: &Object, path_length: usize, count_parts: impl Fn() -> usize) -> Result<(), String> {
    let copy = path_length + input.iter().map(|(name, _)| name.len() + BYTES_PER_KEY).sum::<usize>();
    let parts = if copy < ORDINARY_COPY { 1 } else { count_parts() };
    if parts > 1 && parts.saturating_mul(copy) > MOST_COPIED {
        return Err(format!("tool_input is too large to show to guards in {parts} parts; split the call"));
    }
    Ok(())
}

impl Operation {
    pub fn check_size(&self) -> Result<(), String> {
        if !matches!(self.kind, Kind::Edit | Kind::Glob | Kind::Grep | Kind::WebFetch) {
            return Ok(());
        }
        let input = self.object();
        let count_parts = || match self.kind {
            Kind::Edit => EditKeys::of(&self.keys).items(&input).map_or(1, |edits| edits.len()),
            Kind::WebFetch => self.addresses().len(),
            _ => self.path_name().and_then(|name| input.get(name)).and_then(Json::as_array).map_or(1, |all| all.len()),
        };
        check(&input, self.path().map_or(0, |path| path.len()), count_parts)
    }
}

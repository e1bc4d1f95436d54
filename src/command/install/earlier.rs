//! The flags of a registration that `install` replaces. Each moves to the policy, stays, or is named as dropped.

use crate::agent;
use crate::command::fire::FireArgs;
use crate::command::shared::output;
use crate::run::registered::Place;
use crate::shell::is_listed;

/// `install` writes these anew, or moves them to the policy.
const REPLACED: &str = "--host --deadline --fail-closed --dialect --permissions --record --judge";
pub const KEPT: &str = "--trust-project --profile --sandbox --config --log --no-rewrite";

/// The flags that stay in force, each with its value.
pub fn flags(place: &Place) -> Vec<Vec<String>> {
    let mut words = place.registered_call().unwrap_or_default();
    words.retain(|word| agent::host_event(place.host, word).is_err());
    let words: Vec<String> = words.into_iter().skip_while(|word| word != "fire").skip(1).collect();
    let mut flags = Vec::new();
    for flag in words.chunk_by(|_, next| !next.starts_with("--")) {
        // The new registration quotes each word, so no shell would expand it.
        let is_literal = flag.iter().all(|word| !word.contains('$') && !word.starts_with('~'));
        let name = name_of(flag);
        let can_stay = is_listed(name, REPLACED) || (is_listed(name, KEPT) && is_literal);
        flags.push(flag.to_vec());
        if !can_stay || parsed(&flags).is_none() {
            flags.pop();
            output::warn(&format!("{name} is left out of the new registration for {}.", place.host.title));
        }
    }
    flags
}

pub fn parsed(flags: &[Vec<String>]) -> Option<&'static FireArgs> {
    FireArgs::of_registration(&[vec!["fire".to_owned()], flags.concat()].concat()).ok()
}

pub fn name_of(flag: &[String]) -> &str {
    flag[0].split('=').next().unwrap_or_default()
}

//! Hooks that their agent runs only once, however often they are defined.

use std::collections::HashMap;

use super::Step;
use crate::base::model::Scope;
use crate::contract::DuplicateKey;
use crate::run::engine::Omission;

#[derive(PartialEq, Eq, Hash)]
struct SameRun<'a> {
    hook: DuplicateKey<'a>,
    event: &'static str,
    parts: &'a [usize],
}

/// Of equal hooks the last definition runs, unless an earlier one is managed.
pub fn mark(steps: &mut [Step]) {
    let active: Vec<usize> = (0..steps.len()).filter(|&index| steps[index].runs()).collect();
    if active.len() < 2 {
        return;
    }
    let is_managed = |index: usize| steps[index].hook.source.scope == Scope::Managed;
    let mut winners: HashMap<SameRun, usize> = HashMap::new();
    let mut duplicates = Vec::new();
    for index in active {
        let step = &steps[index];
        let Some(hook) = step.hook.duplicate_key() else { continue };
        let winner = winners.entry(SameRun { hook, event: step.hook.event.name, parts: &step.parts }).or_insert(index);
        if is_managed(*winner) && !is_managed(index) {
            duplicates.push(index);
        } else if *winner != index {
            duplicates.push(*winner);
            *winner = index;
        }
    }
    for index in duplicates {
        steps[index].omission = Some(Omission::Duplicate);
    }
}

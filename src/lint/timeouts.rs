//! Timeouts written in another agent's unit.

use crate::contract::{Field, Hook};
use crate::document::Finding;
use crate::model::Code;

/// Read as seconds, this many and more are likelier milliseconds; read as milliseconds, this few are likelier seconds.
const MANY: f64 = 1000.0;
const FEW: f64 = 300.0;
/// A shell and an interpreter need about this many milliseconds to start.
const TOO_FEW: f64 = 60.0;

pub fn check(hook: &Hook, findings: &mut Vec<Finding>) {
    let Some(seconds) = hook.field(Field::Timeout).and_then(|text| text.parse::<f64>().ok()) else { return };
    let (title, units) = (hook.dialect().title, hook.dialect().schema.timeouts.units_per_second);
    let written = (seconds * units).round();
    let finding = |unit: &str, meant: f64| {
        let message = format!("{title} counts timeouts in {unit}, so this is {written} {unit}");
        hook.finding(
            Code::TimeoutUnit,
            hook.span_of(Field::Timeout),
            message,
            format!("Write {meant}, if that is meant"),
        )
    };
    // Half an hour, an hour and so on are meant as seconds, unless they are round thousands too.
    let is_whole_minutes = written % 60.0 == 0.0 && written % 500.0 != 0.0;
    if units == 1.0 && written >= MANY && !is_whole_minutes {
        let cost = format!("A hook that hangs holds the agent up for {:.0} minutes", seconds / 60.0);
        findings.push_mut(finding("seconds", (written / 1000.0).ceil())).warning().costs(cost);
    } else if units > 1.0 && written <= FEW {
        let finding =
            findings.push_mut(finding("milliseconds", written * units)).costs("It is killed before it can answer");
        if written > TOO_FEW {
            finding.warning();
        }
    }
}

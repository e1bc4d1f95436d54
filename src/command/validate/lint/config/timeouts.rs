//! Timeouts that the agent cuts, or that are written in another agent's unit.

use crate::base::document::Finding;
use crate::base::model::Code;
use crate::command::validate::lint::report::LintReport;
use crate::contract::{Field, Hook};

/// This many seconds and more are likelier milliseconds.
const MANY_SECONDS: f64 = 1000.0;
/// This many milliseconds and fewer are likelier seconds.
const FEW_MILLISECONDS: f64 = 300.0;
/// A shell and an interpreter need about this many milliseconds to start.
const START_MILLISECONDS: f64 = 60.0;

pub fn check(hook: &Hook, report: &mut LintReport) {
    let Some(seconds) = hook.written_timeout() else { return };
    let units_per_second = hook.dialect().schema.timeouts.units_per_second;
    let written = (seconds * units_per_second).round();
    let granted = hook.timeout.as_secs_f64();
    if granted < seconds.min(MANY_SECONDS).floor() {
        let message = format!("{} gives this hook {granted} seconds at most", hook.dialect().title);
        let help = format!("Write {}, and leave longer work to a process of its own", granted * units_per_second);
        let finding = hook.finding(Code::BadTimeout, hook.span_of(Field::Timeout), message, help);
        report.push_warning(finding).costs("It is killed then");
    } else if units_per_second == 1.0 {
        // Half an hour, an hour and so on are meant as seconds, unless they are round thousands too.
        let is_whole_minutes = written % 60.0 == 0.0 && written % 500.0 != 0.0;
        if written >= MANY_SECONDS && !is_whole_minutes {
            let cost = format!("A hook that hangs holds the agent up for {:.0} minutes", seconds / 60.0);
            report.push_warning(wrong_unit(hook, "seconds", written, (written / 1000.0).ceil())).costs(cost);
        }
    } else if written <= FEW_MILLISECONDS {
        let finding = report.push(wrong_unit(hook, "milliseconds", written, written * units_per_second));
        finding.costs("It is killed before it can answer");
        if written > START_MILLISECONDS {
            finding.warning();
        }
    }
}

fn wrong_unit(hook: &Hook, unit: &str, written: f64, meant: f64) -> Finding {
    let message = format!("{} counts timeouts in {unit}, so this is {written} {unit}", hook.dialect().title);
    hook.finding(Code::TimeoutUnit, hook.span_of(Field::Timeout), message, format!("Write {meant}, if that is meant"))
}

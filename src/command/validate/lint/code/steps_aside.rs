//! A guard that looks for a program, and lets every call through on this machine, which lacks it.

use super::wording::regex;
use super::{Body, Inspection, Judged, LintReport};
use crate::base::model::{Code, Span};
use crate::code::compares_texts;
use crate::command::validate::lint::script::shell::LOOKUPS;
use crate::shell::{Budget, Flow, FlowStep, Machine, Variables, Word, is_builtin};

/// A machine on which the look-up of each missing program fails.
struct LackingMachine<'a>(&'a Inspection<'a>);

impl LackingMachine<'_> {
    fn missing<'s>(&self, step: &'s FlowStep) -> Option<&'s Word> {
        let program = step.command.operands().next().filter(|_| LOOKUPS.contains(&step.command.name()))?;
        (!is_builtin(&program.text) && self.0.lacks(&program.text)).then_some(program)
    }
}

impl Machine for LackingMachine<'_> {
    fn succeeds(&self, step: &FlowStep) -> Option<bool> {
        if self.missing(step).is_some() { Some(false) } else { compares_texts(step) }
    }
}

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    if !inspection.is_guard() || !inspection.can_block() {
        return;
    }
    for body in &inspection.bodies {
        let Some((program, span)) = in_shell(inspection, body).or_else(|| in_python(inspection, body)) else {
            continue;
        };
        let message = format!("the guard steps aside without `{program}`, which this machine lacks");
        let help = "Make it refuse the call in that case";
        report.warn(body, Code::MissingProgram, &span, message, help).costs("Here it lets every call through");
    }
}

fn in_shell<'b>(inspection: &Inspection, body: &'b Body) -> Option<(&'b str, Span)> {
    let machine = LackingMachine(inspection);
    let program = body.unit.flow.steps.iter().find_map(|step| machine.missing(step))?;
    let flow = Flow::of(&body.unit.source.script, Variables::default(), &machine, &mut Budget::default());
    let may_block = flow.is_cut || inspection.blocking().any(|end| is_reached(end, body, &flow));
    (!may_block).then(|| (program.text.as_str(), program.span.clone()))
}

/// Only the usual form is known: an `if` about `shutil.which`, at the top or in a function, and then `exit(0)`.
fn in_python<'b>(inspection: &Inspection, body: &'b Body) -> Option<(&'b str, Span)> {
    const TEST: &str = r#"(?m)^ {0,4}if (?:not shutil.which\(.([\w-]+).\)|shutil.which\(.([\w-]+).\) is None):"#;
    let text = Some(body.text()).filter(|text| text.contains("shutil.which"))?;
    let found = regex(&format!(r"{TEST}\s*(?:print.*\s*)?(?:sys.)?exit\(0\)")).captures(text)?;
    let program = found.get(1).or(found.get(2))?;
    inspection.lacks(program.as_str()).then(|| (program.as_str(), program.range()))
}

/// Whether the flow of a body leads to an ending, which is its own or that of a script below it.
fn is_reached(judged: &Judged, body: &Body, flow: &Flow) -> bool {
    let span = match judged.body.starts().find(|start| std::ptr::eq(&*start.parent, body)) {
        Some(start) => &start.step.command.span,
        None if std::ptr::eq(judged.body, body) => &judged.ending.span,
        None => return true,
    };
    flow.steps.iter().any(|step| step.is_reached && step.command.span == *span)
}

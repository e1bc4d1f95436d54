//! Variables in the headers of an `http` hook that are never filled in.

use crate::base::model::Code;
use crate::command::validate::lint::report::LintReport;
use crate::contract::{Handler, Hook};

pub fn check(hook: &Hook, report: &mut LintReport) {
    let Handler::Http(http) = &hook.handler else { return };
    let Some(name) = http.unlisted_variable() else { return };
    let message = format!("a header uses ${name}, which `allowedEnvVars` does not list");
    let help = format!("Add \"{name}\" to the handler's `allowedEnvVars`");
    report
        .push_warning(hook.finding(Code::UnknownVariable, hook.span.clone(), message, help))
        .costs("The header is sent without it. If the server refuses that, the agent goes ahead");
}

//! Commands that run what they download.

use super::{Inspection, LintReport};
use crate::base::model::Code;
use crate::shell::{GivenCode, Join, SimpleCommand};

/// A download is looked for this many commands back.
const MOST_STAGES: usize = 32;

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    for body in inspection.bodies.iter().filter(|body| body.unit.is_in_config) {
        let commands = body.commands();
        for (index, command) in commands.iter().enumerate() {
            let Some(interpreter) = command.interpreter() else { continue };
            let feeds_it = |earlier: &&SimpleCommand| match &interpreter.code {
                // `eval "$(…)"`, `sh -c "$(…)"` or `bash <(…)`.
                GivenCode::Text(word) => word.span.contains(&earlier.span.start),
                GivenCode::File(word) => word.span.contains(&earlier.span.start),
                GivenCode::Stdin => earlier.followed_by == Join::Pipe || earlier.substituted,
                _ => false,
            };
            let mut sources = commands[..index].iter().rev().take(MOST_STAGES).take_while(feeds_it);
            if let Some(download) = sources.find(|source| matches!(source.name(), "curl" | "wget")) {
                let message = format!("this runs whatever {} downloads", download.name());
                let help = "Keep a copy of the script in the project, and run that";
                let cost = "Whoever controls that address runs code on every such event";
                report.warn(body, Code::RunsDownload, &download.words[0].span, message, help).costs(cost);
            }
        }
    }
}

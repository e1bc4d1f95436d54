//! Commands that run what they download.

use crate::base::model::Code;
use crate::command::validate::lint::inspection::Inspection;
use crate::command::validate::lint::report::Report;
use crate::shell::{Command, Part, Word, is_interpreter};

/// A download is looked for this far back in a pipeline.
const MOST_STAGES: usize = 32;

pub fn check(inspection: &Inspection, report: &mut Report) {
    for body in inspection.bodies.iter().filter(|body| body.is_in_config) {
        let commands = body.commands();
        for command in commands {
            let sources = if runs_a_substitution(command) {
                &commands[command.inner.clone()]
            } else if runs_its_stdin(command) {
                &commands[command.upstream.clone()]
            } else {
                continue;
            };
            let is_download = |source: &&Command| matches!(source.name().as_str(), "curl" | "wget");
            if let Some(download) = sources.iter().rev().take(MOST_STAGES).find(is_download) {
                let message = format!("this runs whatever {} downloads", download.name());
                let help = "Keep a copy of the script in the project, and run that";
                report
                    .add(body, Code::RunsDownload, &download.words[0].span, message, help)
                    .warning()
                    .costs("Whoever controls that address runs code on every such event");
            }
        }
    }
}

fn runs_its_stdin(command: &Command) -> bool {
    let is_option = |word: &Word| word.literal().is_some_and(|text| text.starts_with('-'));
    let says_so = command.arguments().iter().any(|word| word.is("-s") || word.is("-"));
    is_interpreter(&command.name()) && (says_so || command.arguments().iter().all(is_option))
}

/// `eval "$(…)"`, `sh -c "$(…)"` or `bash <(…)`.
fn runs_a_substitution(command: &Command) -> bool {
    let name = command.name();
    let code = command.inline_script().or(command.arguments().first());
    (is_interpreter(&name) || matches!(name.as_str(), "eval" | "source" | "."))
        && code.is_some_and(|word| matches!(word.parts.last(), Some(Part::Computed)))
}

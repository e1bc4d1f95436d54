//! The text of a command: syntax that its shell lacks, and downloads that it runs.

use super::Inspection;
use crate::model::Code;
use crate::process::Program;
use crate::shell::{Command, Part, Word, is_shell};

const DOWNLOADERS: [&str; 2] = ["curl", "wget"];

pub fn check(run: &mut Inspection) {
    if matches!(&run.launch.program, Program::Script { shell, .. } if shell.ends_with("sh")) {
        check_under_sh(run);
    }
    let commands = &run.script.commands;
    for command in commands {
        let upstream = commands[command.upstream.clone()].iter().filter(|_| runs_its_stdin(command));
        let inner = commands[command.inner.clone()].iter().filter(|_| runs_a_substitution(command));
        if let Some(download) = upstream.chain(inner).find(|source| DOWNLOADERS.contains(&source.name().as_str())) {
            let message = format!("this runs whatever {} downloads", download.name());
            run.report(
                Code::RunsDownload,
                &download.words[0].span,
                message,
                "Keep a copy of the script in the project, and run that",
            )
            .warning()
            .costs("Whoever controls that address runs code on every such event");
        }
    }
}

fn check_under_sh(run: &mut Inspection) {
    let sourced =
        run.script.commands.iter().filter_map(|command| command.words.first()).filter(|word| word.is("source"));
    let sourced = sourced.map(|word| (word.span.clone(), "`source`"));
    if let Some((span, name)) = run.script.bashisms.iter().cloned().chain(sourced).next() {
        let message = format!("{name} is bash's, and {} runs this with sh", run.hook.dialect().title);
        run.report(
            Code::BashSyntax,
            &span,
            message,
            "Write it in POSIX sh, or move it to a script that starts with #!/bin/bash",
        )
        .warning()
        .costs("It fails where sh is dash, as on Debian and Ubuntu");
    }
}

fn is_interpreter(name: &str) -> bool {
    is_shell(name) || ["python", "node", "ruby", "perl"].iter().any(|known| name.starts_with(known))
}

fn runs_its_stdin(command: &Command) -> bool {
    let is_plain_option = |word: &Word| word.literal().is_some_and(|text| text.starts_with('-'));
    let says_so = command.arguments().iter().any(|word| word.is("-s") || word.is("-"));
    is_interpreter(&command.name()) && (says_so || command.arguments().iter().all(is_plain_option))
}

/// `eval "$(…)"`, `sh -c "$(…)"` or `bash <(…)`.
fn runs_a_substitution(command: &Command) -> bool {
    let name = command.name();
    let code = command.inline_script().or(command.arguments().first());
    (is_interpreter(&name) || matches!(name.as_str(), "eval" | "source" | "."))
        && code.is_some_and(|word| matches!(word.parts.last(), Some(Part::Computed)))
}

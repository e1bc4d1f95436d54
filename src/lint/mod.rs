//! The checks that only `validate` makes, a family to a file. Loading has found the rest. No hook is run.

mod answers;
mod commands;
mod duplicates;
mod endings;
mod files;
mod matchers;
pub mod reference;
mod script_file;
mod scripts;
mod timeouts;
mod variables;

use std::collections::HashSet;

use crate::contract::{ConfigFile, Field, FileStatus, Hook, Launch, LaunchContext};
use crate::document::Finding;
use crate::load::{Config, DialectFiles};
use crate::model::{Code, Environment, Severity, Span};
use crate::process::Program;
use crate::shell::Script;

pub struct Review<'a> {
    pub files: Vec<&'a ConfigFile>,
    /// By file, then by place.
    pub findings: Vec<Finding>,
}

pub fn review<'a>(config: &'a Config) -> Review<'a> {
    let mut review = Review { files: Vec::new(), findings: Vec::new() };
    for loaded in &config.dialects {
        // The faults of a plugin that is switched off cost nothing.
        let counts =
            |file: &&ConfigFile| file.status != FileStatus::Absent && !(file.is_off && file.source.plugin.is_some());
        let files: Vec<&ConfigFile> = loaded.files.iter().filter(counts).collect();
        let mut duplicates = duplicates::Seen::default();
        for file in files {
            let mut findings = file.findings.clone();
            files::check(file, &mut findings);
            for hook in file.commands() {
                duplicates.check(hook, &mut findings);
                check_hook(config, loaded, hook, &mut findings);
            }
            // The hooks of a group share its matcher, and loading may have judged that already.
            let mut seen = HashSet::new();
            findings.retain(|finding| seen.insert((finding.span.clone(), finding.code)));
            findings.sort_by_key(|finding| finding.span.start);
            review.findings.extend(findings);
            review.files.push(file);
        }
    }
    review
}

/// Why a hook's command fails before it has judged anything, if it does.
pub fn broken_command(config: &Config, hook: &Hook) -> Option<Finding> {
    let mut findings = Vec::new();
    check_hook(config, config.dialects.iter().find(|loaded| loaded.dialect == hook.dialect())?, hook, &mut findings);
    findings.into_iter().find(|finding| match finding.code {
        Code::MissingScript | Code::CrlfScript => true,
        Code::ShellSyntax => finding.severity == Severity::Error,
        _ => false,
    })
}

fn check_hook(config: &Config, loaded: &DialectFiles, hook: &Hook, findings: &mut Vec<Finding>) {
    matchers::check(hook, findings);
    timeouts::check(hook, findings);
    if hook.command().is_none() {
        return;
    }
    let context = config.launch_context(loaded, hook);
    let launch = match context.prepare() {
        Ok(launch) => launch,
        Err(why) => {
            let message = format!("the hook cannot start: {why}");
            let help = "Name the script by a path from the project root, or move the hook into the plugin";
            return findings.push(hook.finding(Code::CannotStart, hook.span.clone(), message, help));
        }
    };
    if !launch.cwd.is_dir() {
        let message = format!("the hook cannot start: there is no folder {}", launch.cwd.display());
        return findings.push(hook.finding(Code::CannotStart, hook.span_of(Field::Cwd), message, "Mend the path"));
    }
    match launch.script() {
        Ok(script) => {
            let mut run = Inspection { hook, context, launch: &launch, script: &script, findings };
            commands::check(&mut run);
            let files = scripts::check(&mut run);
            variables::check(&mut run, &files);
            answers::check(&mut run, &files);
        }
        Err(error) => {
            let message = format!("the shell cannot read this command: {} at byte {}", error.message, error.at + 1);
            let finding =
                hook.finding(Code::ShellSyntax, hook.span.clone(), message, "Mend it; `sh -n -c COMMAND` checks one");
            findings
                .push_mut(finding)
                .costs("The shell runs none of it and exits 2, which many agents take as a block");
        }
    }
}

/// One hook's command, as it would start.
struct Inspection<'a> {
    hook: &'a Hook,
    context: LaunchContext<'a>,
    launch: &'a Launch,
    script: &'a Script,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Inspection<'a> {
    /// The text that the spans of `script` point into.
    fn text(&self) -> &'a str {
        match &self.launch.program {
            Program::Script { text: command, .. } => command,
            Program::Direct(_) => "",
        }
    }

    /// What the agent itself sets, whatever this machine's environment holds.
    fn agents_variables(&self) -> Environment {
        self.environment_from(&[("HOME", "/")].into_iter().collect())
    }

    fn environment_from(&self, environment: &Environment) -> Environment {
        LaunchContext { environment, ..self.context }.prepare().map(|launch| launch.environment).unwrap_or_default()
    }

    /// An error at a piece of the command.
    fn report(
        &mut self,
        code: Code,
        piece: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        let piece = self.text().get(piece.clone()).unwrap_or_default();
        let escaped = serde_json::to_string(piece).unwrap_or_default();
        let (document, whole) = (&self.hook.document, &self.hook.span);
        let spans = [&escaped[1..escaped.len() - 1], piece].map(|piece| document.narrow(whole, piece));
        let span = spans.into_iter().find(|span| span != whole).unwrap_or(whole.clone());
        self.findings.push_mut(self.hook.finding(code, span, message, help))
    }
}

//! What the commands of a shell script run and open.

use super::program::{Reference, Referent};
use super::{LinkKind, SourceText};
use crate::shell::{
    CodeLanguage, Flow, FlowStep, GivenCode, HOLE, Script, SimpleCommand, Word, has_script_ending, runs_in_own_shell,
};

pub(super) fn references(step: &FlowStep, source: &SourceText, flow: &Flow) -> Vec<Reference> {
    let (script, text) = (&source.script, &source.text);
    let command = &step.command;
    let mut found = Vec::new();
    let mut add = |word: &Word, runner: &str, referent| found.push(Reference::new(referent, word.span.clone(), runner));
    let file = |kind: LinkKind, word: &Word| Referent::Path(kind, word.text.clone());

    let files = command.file_arguments();
    for word in files.read.iter().filter(|_| step.folder_entered().is_none()) {
        add(word, "", file(LinkKind::Reads, word));
    }
    for word in &files.changed {
        add(word, "", file(LinkKind::Writes, word));
    }
    let Some(program) = command.innermost().first() else { return found };
    let Some(interpreter) = command.interpreter() else {
        // The shell looks for any other name on PATH.
        if command.runs_code() || program.text.ends_with(HOLE) {
            add(program, "", file(LinkKind::Starts, program));
        } else if let Some(line) = command.wrapped_text() {
            add(program, "sh", Referent::Code(CodeLanguage::Shell, line));
        } else if command.has_argument(&["-exec", "-execdir"]) {
            add(program, "", Referent::Unknown);
        }
        return found;
    };
    if program.is_path() {
        add(program, "", file(LinkKind::Interprets, program));
    }
    let runner = interpreter.name;
    // Any other name is a package's.
    for word in interpreter.preloaded.iter().filter(|word| word.text.starts_with(['.', '/', HOLE])) {
        add(word, runner, file(LinkKind::Imports, word));
    }
    let language = interpreter.language.unwrap_or(CodeLanguage::Other);
    let written = &script.commands[step.index];
    let code = |word: &Word| Referent::Code(language, code_text(word, written, script, text, language));
    let is_sourced = runs_in_own_shell(runner);
    match &interpreter.code {
        // The shell looks for this on PATH too.
        GivenCode::File(word) if is_sourced && !word.text.contains('/') && !has_script_ending(&word.text) => {
            add(word, runner, Referent::Unknown);
        }
        GivenCode::File(word) if is_sourced => add(word, runner, file(LinkKind::Sources, word)),
        GivenCode::File(word) => add(word, runner, file(LinkKind::Starts, word)),
        GivenCode::Text(word) => add(word, runner, code(word)),
        GivenCode::Module(word) => add(word, runner, Referent::MainModule(word.text.clone())),
        GivenCode::Stdin => match (script.here_text(written), command.redirections.inputs.last(), &step.stdin) {
            (Some(here_text), _, Some(stdin)) => add(here_text, runner, code(&here_text.with_text(stdin))),
            (_, Some(word), _) => add(word, runner, file(LinkKind::Starts, word)),
            (_, _, Some(stdin)) => add(program, runner, Referent::Code(language, stdin.clone())),
            _ => {}
        },
        GivenCode::Other => add(program, runner, Referent::Package),
    }
    // A path that went through a program, as in `file=$(cygpath "$file")`, may still be one that the variable had.
    if let GivenCode::File(word) = interpreter.code
        && word.text.ends_with(HOLE)
        && let Some(variable) =
            written.words.iter().find(|source| source.span == word.span).and_then(Word::lone_variable)
    {
        let given =
            flow.steps.iter().flat_map(|step| &step.command.assignments).filter(|given| given.name == variable.name);
        for path in given.filter(|given| has_script_ending(&given.value.text)).take(4) {
            add(word, runner, file(LinkKind::Starts, &path.value));
        }
    }
    found
}

/// Shell code keeps its variables as they are written, so that a finding can point at one.
fn code_text(word: &Word, written: &SimpleCommand, script: &Script, text: &str, language: CodeLanguage) -> String {
    let mut words = written.words.iter().chain(script.here_text(written));
    let source = words.find(|source| source.span == word.span && source.text.len() > HOLE.len_utf8());
    let Some(source) = source.filter(|_| language == CodeLanguage::Shell && written.name() != "eval") else {
        return word.text.clone();
    };
    source.unquoted(|variable| text.get(variable.span.clone()).unwrap_or_default().to_owned())
}

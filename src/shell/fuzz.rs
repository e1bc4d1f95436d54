//! What must hold for any text.

use super::ShellLine;

/// Every position and index that the reader gives must be usable.
pub fn shell(text: &str) {
    for part in ShellLine::read(text, "/project".as_ref(), None, &|_| false).parts {
        let script = &part.script;
        let mut spans: Vec<_> = script.variables.iter().map(|variable| variable.span.clone()).collect();
        spans.extend(script.bashisms.iter().map(|(span, _)| span.clone()));
        for step in &part.steps {
            let files = step.command.file_arguments();
            spans.push(script.commands[step.index].span.clone());
            spans.extend(
                step.command.words.iter().chain(&files.read).chain(&files.changed).map(|word| word.span.clone()),
            );
        }
        assert!(spans.into_iter().all(|span| part.text.get(span).is_some()));
        assert!(script.subshells.iter().all(|subshell| script.commands.get(subshell.clone()).is_some()));
    }
}

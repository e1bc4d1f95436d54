//! What must hold for any text.

use super::Script;

/// Every position and index that the reader gives must be usable.
pub fn shell(text: &str) {
    let script = match Script::parse(text) {
        Ok(script) => script,
        Err(error) => return assert!(text.is_char_boundary(error.at)),
    };
    let mut spans = script.function_spans.clone();
    spans.extend(script.variables.iter().map(|variable| variable.span.clone()));
    spans.extend(script.bashisms.iter().map(|(span, _)| span.clone()));
    for command in &script.commands {
        assert!(script.commands.get(command.upstream.clone()).is_some());
        assert!(script.commands.get(command.inner.clone()).is_some());
        assert_eq!(command.assigned_names.len(), command.assignments.len());
        spans.push(command.span.clone());
        let words = command.words.iter().chain(&command.assignments).chain(&command.here_text);
        let files = command.files_read().into_iter().chain(command.files_written()).chain(command.files_run());
        spans.extend(words.chain(files).chain(command.inline_code()).map(|word| word.span.clone()));
    }
    for span in spans {
        assert!(text.get(span).is_some());
    }
}

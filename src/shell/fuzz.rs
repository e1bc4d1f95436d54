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
    for subshell in &script.subshells {
        assert!(script.commands.get(subshell.clone()).is_some());
    }
    for command in &script.commands {
        assert!(script.commands.get(command.upstream.clone()).is_some());
        assert!(script.commands.get(command.inner.clone()).is_some());
        assert_eq!(command.assigned_names.len(), command.assignments.len());
        spans.push(command.span.clone());
        let words = command.words.iter().chain(&command.assignments).chain(&command.here_text);
        spans.extend(words.chain(command.files_run()).chain(command.inline_code()).map(|word| word.span.clone()));
        spans.extend([command.files_read(), command.files_written()].concat().into_iter().map(|word| word.span));
    }
    for span in spans {
        assert!(text.get(span).is_some());
    }
}

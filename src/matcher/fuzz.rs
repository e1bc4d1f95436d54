//! What must hold for any text. Its first line is a pattern, and the rest is what the pattern is tested against.

use std::path::Path;

use super::{CallSubject, Flavor, Match, Pattern, Rule, RuleFolders, javascript, shortcut};

/// A valid JavaScript regex must translate to valid syntax, and the shortcut must agree with the engine.
pub fn regex(text: &str) {
    let (written, subject) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(pattern) = Pattern::new(written, Flavor::JavaScript) else { return };
    let translated = javascript::translate(written).expect("the pattern was taken as valid");
    fancy_regex::Expr::parse_tree(&translated).expect("the translation has valid syntax");
    if let Ok(matches) = pattern.test_compiled(subject) {
        assert_ne!(shortcut::test(written, Flavor::JavaScript, subject), Some(!matches));
    }
}

/// A command that an `if` rule surely matches must match the same permission rule too.
pub fn rule(text: &str) {
    let (pattern, command) = text.split_once('\n').unwrap_or(("rm *", text));
    let folder = Path::new("/project");
    let folders =
        RuleFolders { project: folder, cwd: folder, home: None, resolve: &Path::to_owned, is_folder: &|_| false };
    for subject in [CallSubject::command(command.to_owned()), CallSubject::powershell(command.to_owned())] {
        for tool in ["Bash", "Read", "Edit"] {
            let written = format!("{tool}({pattern})");
            let as_permission = Rule::permission(&written).test(&subject, &folders) == Match::Yes;
            let as_condition = Rule::parse(&written).test(&subject, &folders) == Match::Yes;
            assert!(as_permission || !as_condition || tool != "Bash");
        }
    }
}

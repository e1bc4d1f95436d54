mod command_rules;
mod javascript;
mod other_rules;
mod path_rules;
mod patterns;

use std::path::Path;

use super::{CallSubject, Match, Rule, RuleFolders, RulePath};

fn unlinked(path: &str) -> RulePath {
    RulePath::new(path.as_ref(), path.as_ref())
}

/// In the project `/p`, for a user whose home is `/home`. Every folder is there but `gone`.
fn folders() -> RuleFolders<'static> {
    RuleFolders {
        project: Path::new("/p"),
        cwd: Path::new("/p"),
        home: Some(Path::new("/home")),
        resolve: &Path::to_owned,
        is_folder: &|path| !path.ends_with("gone"),
    }
}

fn strength(rule: &Rule, subject: &CallSubject) -> Match {
    rule.test(subject, &folders())
}

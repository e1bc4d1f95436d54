mod command_rules;
mod javascript;
mod other_rules;
mod path_rules;
mod patterns;

use std::path::{Path, PathBuf};

use super::{CallSubject, Rule, RuleFolders, RulePath};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strength {
    No,
    May,
    Sure,
}

fn unlinked(path: &str) -> RulePath {
    RulePath { given: PathBuf::from(path), resolved: PathBuf::from(path) }
}

fn strength_in(rule: &Rule, subject: &CallSubject, folders: &RuleFolders) -> Strength {
    match (rule.may_match(subject, folders), rule.surely_matches(subject, folders)) {
        (false, false) => Strength::No,
        (true, false) => Strength::May,
        (true, true) => Strength::Sure,
        (false, true) => panic!("{rule:?} surely matches, yet may not"),
    }
}

/// In the project `/p`, for a user whose home is `/home`.
fn strength(rule: &Rule, subject: &CallSubject) -> Strength {
    let project = unlinked("/p");
    let home = unlinked("/home");
    strength_in(rule, subject, &RuleFolders { home: Some(&home), ..folders_without_home(&project) })
}

fn folders_without_home(project: &RulePath) -> RuleFolders<'_> {
    RuleFolders { project, cwd: project, home: None, resolve: &Path::to_owned }
}

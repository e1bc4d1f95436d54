mod command_rules;
mod javascript;
mod other_rules;
mod path_rules;
mod patterns;

use std::path::PathBuf;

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
    strength_in(rule, subject, &RuleFolders { project: &project, cwd: &project, home: Some(&unlinked("/home")) })
}

//! The pattern of an `if` rule that was written as something else: a regex, a list, or a line of shell.

use super::dead::Dead;
use crate::base::model::text::shorten;
use crate::contract::Dialect;
use crate::matcher::Rule;
use crate::tool::Kind;

pub const ONE_RULE: &str = "Write one rule, as in `Bash(git push *)`; a second rule needs a second handler";
const NO_REGEX: &str = "A rule is no regex: `*` alone is any text, as in `Bash(git push *)`";
/// Folders at the root of a disk. Few projects have one of the same name.
const ROOT_FOLDERS: [&str; 6] = ["/etc/", "/home/", "/Users/", "/root/", "/usr/", "/private/"];

/// `None` for a rule that works as it reads.
pub fn flaw(dialect: &Dialect, rule: &Rule) -> Option<Dead> {
    let pattern = rule.pattern?.trim();
    let tool = dialect.tools.by_name_or_alias(rule.tool)?;
    if has_a_second_rule(dialect, pattern) {
        return Some(Dead::certain("`if` takes one rule, and this has several".into(), ONE_RULE));
    }
    match tool.kind {
        Kind::Shell => command_flaw(pattern),
        Kind::Read | Kind::Write | Kind::Edit => path_flaw(pattern),
        Kind::Agent | Kind::WebFetch | Kind::WebSearch => Some(Dead::certain(
            format!("{} tests no pattern against a call of {}", dialect.title, rule.tool),
            format!("Write `{}` alone, and test its input in the script", rule.tool),
        )),
        _ => None,
    }
}

/// The pattern of `Bash(a)|Bash(b)` is `a)|Bash(b`.
fn has_a_second_rule(dialect: &Dialect, pattern: &str) -> bool {
    let Some((first, rest)) = pattern.split_once(')') else { return false };
    let Some((between, _)) = rest.split_once('(') else { return false };
    let next_tool = between.rsplit([' ', '|', ',', '&', ';']).next().unwrap_or(between);
    !first.contains('(') && dialect.tools.names().chain(dialect.tools.aliases()).any(|name| name == next_tool)
}

fn command_flaw(pattern: &str) -> Option<Dead> {
    let shown = shorten(pattern, 80);
    if pattern.starts_with('^') {
        return Some(Dead::certain(format!("'{shown}' needs a command whose name starts with `^`"), NO_REGEX));
    }
    // In quotes, these may be meant as the text of an argument.
    let unquoted = pattern.split(['"', '\'']).next().unwrap_or(pattern);
    if let Some(operator) = ["&&", "||", "|", "; "].into_iter().find(|operator| unquoted.contains(operator))
        && !unquoted.contains('\\')
    {
        let message =
            format!("`if` is tested against each command alone, and `{}` separates commands", operator.trim());
        return Some(Dead::likely(message, ONE_RULE));
    }
    let piece = regex_piece(unquoted)?;
    Some(Dead::likely(format!("'{shown}' needs a command with `{}` in it", piece.trim_end_matches('*')), NO_REGEX))
}

/// A `.*` also ends a glob such as `cat secrets.*`, so it counts only where no file is likely.
fn regex_piece(pattern: &str) -> Option<&'static str> {
    const HAVE_SUBCOMMANDS: [&str; 12] =
        ["git", "gh", "npm", "pnpm", "yarn", "cargo", "docker", "kubectl", "helm", "terraform", "aws", "pip"];
    const HAVE_DOTTED_NAMES: [&str; 4] = ["mkfs.*", "fsck.*", "mount.*", "python3.*"];
    if let Some(class) = ["\\s", "\\b"].into_iter().find(|class| pattern.contains(class) && !pattern.contains(":\\")) {
        return Some(class);
    }
    let words: Vec<&str> = pattern.split_whitespace().collect();
    let program = *words.first()?;
    let is_in_the_program = program.contains(".*") && !program.contains('/') && !HAVE_DOTTED_NAMES.contains(&program);
    let is_in_the_subcommand =
        HAVE_SUBCOMMANDS.contains(&program) && words.get(1).is_some_and(|word| word.contains(".*"));
    let is_in_an_option = words.iter().any(|word| word.starts_with('-') && word.ends_with(".*") && !word.contains('='));
    (is_in_the_program || is_in_the_subcommand || is_in_an_option).then_some(".*")
}

fn path_flaw(pattern: &str) -> Option<Dead> {
    let shown = shorten(pattern, 80);
    let start = pattern.split('/').next().unwrap_or(pattern);
    // Some web frameworks have folders such as `$id`.
    if start.starts_with('$') && !start.contains(char::is_lowercase) {
        let help = "Start it with `/` for the project, or `~/` for the home folder";
        return Some(Dead::certain(format!("a rule does not expand the variable in '{shown}'"), help));
    }
    let has_braces = pattern.split_once('{').is_some_and(|(_, rest)| rest.contains(',') && rest.contains('}'));
    if has_braces || pattern.contains('|') {
        let help = "Give each pattern a handler of its own, or test the path in the script";
        return Some(Dead::likely(format!("a rule has no alternatives, so '{shown}' is one name"), help));
    }
    if pattern.starts_with('^') || pattern.ends_with('$') {
        let help = "A rule is no regex: write it as a line of .gitignore, such as `*.py` or `src/**`";
        return Some(Dead::likely(format!("'{shown}' needs a file with `^` or `$` in its name"), help));
    }
    if ROOT_FOLDERS.iter().any(|folder| pattern.starts_with(folder)) {
        let message = format!("with one `/`, '{shown}' starts at the project");
        return Some(Dead::likely(message, format!("For the root of the disk, write `/{shown}`")));
    }
    None
}

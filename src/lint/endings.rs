//! The ways in which a script can end, as far as its text shows them.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Span;
use crate::shell::{Command, Script, Word};

/// More are never in a script that a person wrote.
const MOST_WAYS: usize = 100;
/// These print nothing on stderr when they work.
const QUIET: [&str; 10] = ["exit", "echo", "printf", "grep", "jq", "cat", "read", "true", "[", "test"];
/// An exit right after one of these is about the machine, not about the call.
const PRECONDITIONS: [&str; 4] = ["cd", "command", "which", "type"];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i-u)\b(block(ed|ing)|denied|forbidden|not (allowed|permitted)|refus(ed|ing)|prohibited)\b")
});
/// An exit with a constant code, in the usual languages.
static EXIT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u)\b(?:[eE]xit|SystemExit)(?:Code *= *|\( *| +)([0-9]{1,3})\b"));
static OTHER_WAYS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?i-u)decision|permission\\?["':]|behavior|\bexit\( *[a-z_]|\bexit +"?\$|\breturn +2\b|\bexec "#)
});
static ANSWER_KEY: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i-u)decision|permission|hookSpecificOutput|context|continue|updated"));

pub struct Endings {
    pub ways: Vec<Way>,
    /// It speaks as a script that means to stop something does.
    pub refuses: bool,
    /// It seems able to answer in ways that are not among `ways`.
    pub has_other_ways: bool,
    pub may_write_stderr: bool,
}

#[derive(Default)]
pub struct Way {
    pub span: Span,
    pub exit: i32,
    pub stdout: String,
    /// Every run ends so.
    pub is_certain: bool,
    pub is_precondition: bool,
}

impl Endings {
    pub fn of_shell(script: &Script, text: &str) -> Self {
        let ways = shell_ways(script);
        let mut unseen = without_comments(text);
        for way in ways.iter().filter(|way| way.exit == 0) {
            unseen = unseen.replacen(&text[way.span.clone()], "", 1);
        }
        let is_quiet = |command: &Command| command.words.is_empty() || QUIET.contains(&command.name().as_str());
        let speakers = script.commands.iter().filter(|command| command.name() != "grep");
        Self {
            ways,
            refuses: speakers.flat_map(Command::arguments).any(|word| says_no(&text_of(word))),
            has_other_ways: OTHER_WAYS.is_match(&unseen),
            may_write_stderr: text.contains(">&2") || text.contains("stderr") || !script.commands.iter().all(is_quiet),
        }
    }

    pub fn of_other_language(text: &str) -> Self {
        let text = without_comments(text);
        let codes = EXIT.captures_iter(&text).filter_map(|found| found[1].parse().ok()).filter(|code| *code != 0);
        Self {
            ways: codes.take(MOST_WAYS).map(|exit| Way { exit, ..Way::default() }).collect(),
            refuses: REFUSAL.is_match(&text),
            has_other_ways: OTHER_WAYS.is_match(&text),
            may_write_stderr: true,
        }
    }
}

/// A message, and not a path such as `forbidden-paths.txt`.
fn says_no(text: &str) -> bool {
    REFUSAL.is_match(text) && (text.contains(' ') || !text.contains(['/', '.']))
}

fn text_of(word: &Word) -> String {
    word.parts.iter().filter_map(|part| part.text()).collect()
}

fn without_comments(text: &str) -> String {
    let is_comment = |line: &str| line.trim_start().starts_with('#') || line.trim_start().starts_with("//");
    text.split_inclusive('\n').filter(|line| !is_comment(line)).collect()
}

fn shell_ways(script: &Script) -> Vec<Way> {
    let piped: HashSet<usize> = script.commands.iter().filter_map(|command| command.upstream.clone().last()).collect();
    let (mut ways, mut may_have_left, mut always_printed) = (Vec::new(), false, String::new());
    for (index, command) in script.commands.iter().enumerate().filter(|(_, command)| !command.substituted) {
        let (Some(first), Some(last)) = (command.words.first(), command.words.last()) else { continue };
        let (span, is_certain) = (first.span.start..last.span.end, !command.conditional && !may_have_left);
        let text = last.literal().unwrap_or_default();
        if first.is("exit") {
            let earlier =
                script.commands[..index].iter().rfind(|earlier| !earlier.stdout_redirected || earlier.name() != "echo");
            let is_precondition = earlier.is_some_and(|earlier| PRECONDITIONS.contains(&earlier.name().as_str()));
            let way = |exit| Way { span, exit, stdout: always_printed.clone(), is_certain, is_precondition };
            ways.extend(text.parse().ok().filter(|code| *code != 0).map(way));
            may_have_left = true;
        } else if prints_its_last_word(&command.words) && !command.stdout_redirected && !piped.contains(&index) {
            let stdout = text.trim_end_matches("\\n").trim().to_owned();
            if stdout.starts_with('{') && is_certain {
                always_printed.clone_from(&stdout);
            }
            if stdout.starts_with('{') && ANSWER_KEY.is_match(&stdout) {
                ways.push(Way { span, stdout, is_certain, ..Way::default() });
            }
        }
        if ways.len() == MOST_WAYS {
            break;
        }
    }
    ways
}

fn prints_its_last_word(words: &[Word]) -> bool {
    match words {
        [program, _] => program.is("echo") || program.is("printf"),
        [program, format, _] => program.is("printf") && (format.is("%s") || format.is("%s\\n")),
        _ => false,
    }
}

//! The commands that a line of POSIX shell or bash runs, as the texts that a rule's pattern is tested against.

use super::command_pattern::CommandPattern;
use super::constants::{Constants, constants};
use super::{Match, RuleKind};
use crate::shell::{Braces, Command, Part, Script, Word};

/// Each wrapper costs a copy of the command's text. Past this many, only the innermost command is looked at.
const MOST_WRAPPERS: usize = 8;
/// How far a command line that is given to a wrapper as text is followed.
const DEEPEST_WRAPPED_TEXT: usize = 3;

pub struct PosixCommands {
    script: Script,
    text: String,
    invocations: Vec<Invocation>,
    /// It may run commands that are not among `invocations`.
    is_incomplete: bool,
}

/// A program with its arguments. Each text has the words joined by single spaces.
struct Invocation {
    as_written: String,
    /// Without quotes, and with the variables that the line itself sets filled in.
    unquoted: String,
    /// Where the program's file name starts in `unquoted`.
    name_start: usize,
    /// The start of `unquoted` that is certain, if something after it is known only when it runs.
    certain_start: Option<String>,
}

impl PosixCommands {
    pub fn read(text: &str) -> Option<Self> {
        let script = Script::parse(text).ok()?;
        let mut commands = Self {
            script: Script::default(),
            text: text.trim().to_owned(),
            invocations: Vec::new(),
            is_incomplete: false,
        };
        commands.add_script(&script, text, 0, &mut Braces::default());
        commands.script = script;
        Some(commands)
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    fn add_script(&mut self, script: &Script, text: &str, depth: usize, braces: &mut Braces) {
        self.is_incomplete |= script.may_hide_commands;
        let constants = constants(script);
        for command in script.commands.iter().filter(|command| !command.words.is_empty()) {
            // The words of a substitution are invocations of their own, and need no copy for each level around them.
            let text = if command.inner.is_empty() { Some(text) } else { None };
            self.add_command(command, text, &constants);
            if let Some(expanded) = braces.expand_command(command) {
                self.add_command(&expanded, None, &constants);
            }
            if let Some(inner_text) = command.wrapped_text() {
                match Script::parse(&inner_text) {
                    Ok(inner) if depth < DEEPEST_WRAPPED_TEXT => {
                        self.add_script(&inner, &inner_text, depth + 1, braces)
                    }
                    _ => self.is_incomplete = true,
                }
            }
        }
    }

    fn add_command(&mut self, command: &Command, text: Option<&str>, constants: &Constants) {
        for words in command.layers().take(MOST_WRAPPERS) {
            self.invocations.push(Invocation::new(words, text, constants));
        }
        if command.layers().nth(MOST_WRAPPERS).is_some() {
            self.invocations.push(Invocation::new(command.innermost(), text, constants));
            self.is_incomplete = true;
        }
    }

    pub fn test(&self, pattern: &CommandPattern, kind: RuleKind) -> Match {
        // Only a permission rule matches `/bin/rm` as `rm`, and a whole line such as `a && b`.
        let is_permission = kind == RuleKind::Permission;
        if is_permission && pattern.matches(&self.text) {
            return Match::Yes;
        }
        let mut has_doubt = self.is_incomplete || (!is_permission && self.is_too_complex_for_claude_code(pattern));
        for invocation in &self.invocations {
            if pattern.matches(&invocation.as_written)
                || pattern.matches(&invocation.unquoted)
                || (is_permission && pattern.matches(&invocation.unquoted[invocation.name_start..]))
            {
                return Match::Yes;
            }
            has_doubt |= invocation.certain_start.as_ref().is_some_and(|start| pattern.could_match_after(start));
        }
        if has_doubt { Match::Maybe } else { Match::No }
    }

    /// Claude Code does not look into these forms, and runs the hook whatever they hold.
    fn is_too_complex_for_claude_code(&self, pattern: &CommandPattern) -> bool {
        // It does read `"$(cat <<'END' …)"`, in which models write commit messages.
        let substitutes = |command: &Command| command.substituted && command.here_text.is_none();
        self.script.has_for_loop
            || self.script.has_expanding_heredoc
            || (!pattern.names_only_a_program() && self.script.commands.iter().any(substitutes))
    }
}

impl Invocation {
    /// `text` is the script that `words` are from, if they are to be kept as written too.
    fn new(words: &[Word], text: Option<&str>, constants: &Constants) -> Self {
        let mut unquoted = String::new();
        let mut name_start = 0;
        let mut certain_start = None;
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                unquoted.push(' ');
            }
            if certain_start.is_none() {
                certain_start = certain_head(word, index == 0).map(|head| format!("{unquoted}{head}"));
            }
            push_unquoted(&mut unquoted, word, constants);
            if index == 0 {
                name_start = unquoted.rfind('/').map_or(0, |slash| slash + 1);
            }
        }
        let written: Vec<&str> = words.iter().filter_map(|word| text?.get(word.span.clone())).collect();
        let as_written = if text.is_some() { written.join(" ") } else { unquoted.clone() };
        Self { as_written, unquoted, name_start, certain_start }
    }
}

/// The start of a word that is certain, if the rest of it is not.
fn certain_head(word: &Word, is_program: bool) -> Option<String> {
    let is_program_pattern = is_program && word.has_unquoted(&['*', '?', '[']) && !word.is("[") && !word.is("[[");
    if word.has_brace_expansion() || is_program_pattern {
        let head = word.literal_head();
        return head.split(['{', '*', '?', '[']).next().map(str::to_owned);
    }
    // Rules write the home folder as `~` or `$HOME` too, so it is matched as it is written.
    let is_known = |part: &Part| match part {
        Part::Text { .. } | Part::Home => true,
        Part::Variable(variable) => is_program && variable.name == "HOME",
        Part::Computed => false,
    };
    if word.parts.iter().all(is_known) { None } else { Some(word.literal_head()) }
}

fn push_unquoted(text: &mut String, word: &Word, constants: &Constants) {
    for part in &word.parts {
        match part {
            Part::Text { text: piece, .. } => text.push_str(piece),
            Part::Home => text.push('~'),
            Part::Variable(variable) => match constants.get(variable.name.as_str()) {
                Some(value) => text.push_str(value),
                None => text.extend(["$", &variable.name]),
            },
            Part::Computed => text.push_str("$(…)"),
        }
    }
}

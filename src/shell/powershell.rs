//! Finds the commands in a line of PowerShell. It splits at operators and brackets, and checks no syntax.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

/// The built-in aliases of the commands that rules name most.
const ALIASES: [(&str, &[&str]); 19] = [
    ("add-content", &["ac"]),
    ("copy-item", &["copy", "cp", "cpi"]),
    ("foreach-object", &["%"]),
    ("get-childitem", &["dir", "gci", "ls"]),
    ("get-content", &["cat", "gc", "type"]),
    ("get-process", &["gps", "ps"]),
    ("invoke-command", &["icm"]),
    ("invoke-expression", &["iex"]),
    ("invoke-restmethod", &["irm"]),
    ("invoke-webrequest", &["iwr"]),
    ("move-item", &["mi", "move", "mv"]),
    ("new-item", &["ni"]),
    ("remove-item", &["del", "erase", "rd", "ri", "rm", "rmdir"]),
    ("rename-item", &["ren", "rni"]),
    ("select-string", &["sls"]),
    ("set-location", &["cd", "chdir", "sl"]),
    ("start-process", &["saps", "start"]),
    ("stop-process", &["kill", "spps"]),
    ("write-output", &["echo", "write"]),
];

const PATH_PARAMETERS: &str = "-path -literalpath -filepath";
/// These take a value that is no path.
const OTHER_PARAMETERS: &str = "-value -inputobject -encoding -itemtype -type -newname -filter -include -exclude -depth \
    -totalcount -first -head -tail -last -readcount -delimiter -context -width -erroraction";

/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

#[derive(Debug, Default)]
pub struct PowerShellLine {
    /// The words of each command, without their quotes.
    pub commands: Vec<Vec<String>>,
    /// It may run more: it calls a computed name, has code inside a string, or leaves a string open.
    pub may_hide_commands: bool,
}

/// The name in lower case and without `.exe`, or the command that it is an alias for.
pub fn canonical_name(name: &str) -> String {
    let name = name.to_lowercase();
    match ALIASES.iter().find(|(_, aliases)| aliases.contains(&name.as_str())) {
        Some((command, _)) => (*command).to_owned(),
        None => name.trim_end_matches(".exe").to_owned(),
    }
}

/// The files that a common command reads. `words` are one of `PowerShellLine::commands`.
pub fn files_read(words: &[String]) -> Vec<&str> {
    match canonical_name(&words[0]).as_str() {
        "get-content" | "get-childitem" | "copy-item" | "move-item" => path_arguments(words, 0..1),
        "select-string" => path_arguments(words, 1..2),
        _ => Vec::new(),
    }
}

/// The files that a common command changes, and those after `>` or `>>`.
pub fn files_written(words: &[String]) -> Vec<&str> {
    let mut files = match canonical_name(&words[0]).as_str() {
        "add-content" | "set-content" | "out-file" | "new-item" | "remove-item" | "rename-item" => {
            path_arguments(words, 0..1)
        }
        "move-item" => path_arguments(words, 0..2),
        "copy-item" => path_arguments(words, 1..2),
        _ => Vec::new(),
    };
    for (index, word) in words.iter().enumerate() {
        let Some(after) = word.trim_start_matches(['1', '2', '*']).strip_prefix('>') else { continue };
        match after.trim_start_matches('>') {
            "" => files.extend(words.get(index + 1).map(String::as_str)),
            attached => files.push(attached),
        }
    }
    files
}

/// The arguments at these positions, where a named one counts as in its place. A list such as `a,b` is split.
fn path_arguments(words: &[String], positions: Range<usize>) -> Vec<&str> {
    let path_position = if canonical_name(&words[0]) == "select-string" { 1 } else { 0 };
    let mut values = Vec::new();
    let mut named = BTreeMap::new();
    for [before, value] in words.array_windows().filter(|[_, value]| !value.starts_with('-')) {
        if let Some(position) = position_of_parameter(before, path_position) {
            named.insert(position, value);
        } else {
            values.push(value);
        }
    }
    for (position, value) in named {
        values.insert(position.min(values.len()), value);
    }
    values.into_iter().take(positions.end).skip(positions.start).flat_map(|list| list.split(',')).collect()
}

/// Where a parameter's value would stand without its name. `None` if the word names no parameter that takes one.
fn position_of_parameter(word: &str, path_position: usize) -> Option<usize> {
    // A parameter's name may be cut short.
    let written = word.to_lowercase();
    let is_among = |names: &str| written.len() > 3 && names.split(' ').any(|name| name.starts_with(&written));
    if is_among(PATH_PARAMETERS) {
        Some(path_position)
    } else if is_among("-pattern") {
        Some(0)
    } else if is_among("-destination") {
        Some(1)
    } else if is_among(OTHER_PARAMETERS) {
        // After every position that holds a path.
        Some(usize::MAX)
    } else {
        None
    }
}

pub fn parse(text: &str) -> PowerShellLine {
    let mut reader = PowerShellReader { rest: text, ..PowerShellReader::default() };
    while let Some(character) = reader.next_char() {
        reader.read(character);
    }
    reader.end_command();
    reader.line
}

#[derive(Default)]
struct PowerShellReader<'a> {
    rest: &'a str,
    word: Option<String>,
    words: Vec<String>,
    /// The command follows `&` or `.`, which run whatever their operand evaluates to.
    is_called: bool,
    line: PowerShellLine,
}

impl PowerShellReader<'_> {
    fn read(&mut self, character: char) {
        let starts_a_word = self.word.is_none();
        match character {
            '`' => self.escape(),
            '#' if starts_a_word => self.rest = self.rest.trim_start_matches(|next| next != '\n' && next != '\r'),
            '<' if self.rest.starts_with('#') => self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest),
            '@' if self.rest.starts_with(['\'', '"']) => self.here_string(),
            '&' if self.word.as_ref().is_some_and(|word| word.ends_with('>')) => self.push(character),
            '&' if self.rest.starts_with('&') => {
                self.next_char();
                self.end_command();
            }
            '&' => {
                self.end_command();
                self.is_called = true;
            }
            '.' if starts_a_word && self.words.is_empty() && self.rest.starts_with([' ', '(', '$', '\'', '"']) => {
                self.is_called = true;
            }
            '=' if self.is_at_assignment() => {
                self.word = None;
                self.words.clear();
            }
            '(' | ')' | '{' | '}' | ';' | '|' | '\n' | '\r' => {
                self.line.may_hide_commands |= character == '(' && self.is_called && self.words.is_empty();
                self.end_command();
            }
            _ if SINGLE_QUOTES.contains(&character) => self.string(&SINGLE_QUOTES),
            _ if DOUBLE_QUOTES.contains(&character) => self.string(&DOUBLE_QUOTES),
            _ if character.is_whitespace() => self.words.extend(self.word.take()),
            _ => self.push(character),
        }
    }

    /// Whether the command so far is a variable, as in `$files = …`.
    fn is_at_assignment(&self) -> bool {
        let first = self.words.first().or(self.word.as_ref());
        !self.is_called && self.words.len() <= 1 && first.is_some_and(|word| word.starts_with(['$', '[']))
    }

    fn escape(&mut self) {
        match self.next_char() {
            Some('\r' | '\n') | None => {
                self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
                self.words.extend(self.word.take());
            }
            Some(escaped) => self.push(escaped),
        }
    }

    fn string(&mut self, quotes: &[char]) {
        let expands = quotes == DOUBLE_QUOTES;
        self.word.get_or_insert_default();
        while let Some(character) = self.next_char() {
            if quotes.contains(&character) && !self.rest.starts_with(quotes) {
                return;
            }
            // A doubled quote stands for one, and so does an escaped one.
            if quotes.contains(&character) || (expands && character == '`') {
                if let Some(escaped) = self.next_char() {
                    self.push(escaped);
                }
            } else {
                self.line.may_hide_commands |= expands && character == '$' && self.rest.starts_with('(');
                self.push(character);
            }
        }
        self.line.may_hide_commands = true;
    }

    /// Reads `'…'@` or `"…"@`, whose end is at the start of a line.
    fn here_string(&mut self) {
        let expands = self.rest.starts_with('"');
        let Some((body, rest)) = self.rest.split_once(if expands { "\n\"@" } else { "\n'@" }) else {
            self.line.may_hide_commands = true;
            self.rest = "";
            return;
        };
        self.line.may_hide_commands |= expands && body.contains("$(");
        self.word.get_or_insert_default().push_str(body[1..].trim());
        self.rest = rest;
    }

    fn end_command(&mut self) {
        self.words.extend(self.word.take());
        let mut words = mem::take(&mut self.words);
        if words.first().is_some_and(|first| ["return", "throw"].contains(&first.to_lowercase().as_str())) {
            words.remove(0);
        }
        if let Some(first) = words.first() {
            self.line.may_hide_commands |= self.is_called && first.contains('$');
            self.line.commands.push(words);
        }
        self.is_called = false;
    }

    fn push(&mut self, character: char) {
        self.word.get_or_insert_default().push(character);
    }

    fn next_char(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }
}

//! Which language a program or a file is in, and what code a command gives to an interpreter.

use std::path::{Path, PathBuf};

use super::{FileContents, javascript};
use crate::shell::{Command, Part, Word, is_shell, program_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Shell,
    PowerShell,
    Python,
    JavaScript,
}

/// What an interpreter runs in place of a script.
pub enum Code<'a> {
    /// Words that are the code once they are joined with spaces.
    Text(&'a [Word]),
    /// The name after Python's `-m`.
    Module(&'a Word),
    /// It comes through a pipe or a redirection.
    Stream,
}

pub fn language_of_program(name: &str) -> Option<Language> {
    match name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" | "py" | "uv" => Some(Language::Python),
        "node" | "nodejs" | "bun" | "deno" | "tsx" => Some(Language::JavaScript),
        "pwsh" | "powershell" => Some(Language::PowerShell),
        other if other == "eval" || is_shell(other) => Some(Language::Shell),
        _ => None,
    }
}

pub fn language_of_file(path: &Path, contents: &FileContents) -> Option<Language> {
    let text = contents.text.as_deref();
    if let Some(shebang) = text.and_then(|text| text.strip_prefix("#!")?.lines().next()) {
        return shebang.split_whitespace().find_map(|word| language_of_program(program_name(word)));
    }
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("sh" | "bash" | "zsh") => Some(Language::Shell),
        Some("ps1" | "psm1") => Some(Language::PowerShell),
        Some("py") => Some(Language::Python),
        Some("js" | "mjs" | "cjs" | "ts" | "mts" | "cts") => Some(Language::JavaScript),
        // A shell runs such a file itself.
        None if contents.is_executable() && text.is_some() => Some(Language::Shell),
        _ => None,
    }
}

/// The files that an interpreter may run when it is given this path: `node h` runs `h.js` or `h/index.js`.
pub fn scripts_at(path: &Path, language: Option<Language>) -> Vec<PathBuf> {
    let script = match language {
        Some(Language::JavaScript) => return javascript::files_at(path).unwrap_or_default(),
        Some(Language::Python) if path.is_dir() => path.join("__main__.py"),
        _ => path.to_owned(),
    };
    if script.is_file() { vec![script] } else { Vec::new() }
}

/// What Node, Bun or Deno is told to load before its script, as in `node -r ./setup.js`.
pub fn preloaded_files(command: &Command) -> Vec<Word> {
    const OPTIONS: [&str; 5] = ["-r", "--require", "--import", "--loader", "--preload"];
    let mut files = Vec::new();
    let mut arguments = command.arguments().iter();
    while let Some(word) = arguments.next() {
        if OPTIONS.iter().any(|option| word.is(option)) {
            files.extend(arguments.next().cloned());
        } else if let Some(Part::Text { text, .. }) = word.parts.first()
            && let Some((option, value)) = text.split_once('=')
            && OPTIONS.contains(&option)
        {
            let mut file = word.clone();
            file.parts[0] = Part::Text { text: value.to_owned(), quoted: true };
            files.push(file);
        }
    }
    files
}

pub fn code_of(command: &Command, language: Language) -> Option<Code<'_>> {
    let arguments = command.arguments();
    if command.name() == "eval" {
        return Some(Code::Text(arguments));
    }
    if command.interpreted_script().is_some() {
        return None;
    }
    if let Some(code) = command.inline_code() {
        return Some(Code::Text(std::slice::from_ref(code)));
    }
    for (option, value) in arguments.iter().zip(arguments.iter().skip(1)) {
        let option = option.literal().unwrap_or_default();
        let is_short = option.starts_with('-') && !option.starts_with("--");
        let gives_text = match language {
            Language::Python if is_short && option.ends_with('m') => return Some(Code::Module(value)),
            Language::Python => is_short && option.ends_with('c'),
            Language::JavaScript => matches!(option.as_str(), "-p" | "-pe" | "--print"),
            Language::Shell | Language::PowerShell => false,
        };
        if gives_text {
            return Some(Code::Text(std::slice::from_ref(value)));
        }
    }
    if let Some(text) = &command.here_text {
        return Some(Code::Text(std::slice::from_ref(text)));
    }
    let is_fed = !command.upstream.is_empty() || !command.inputs.is_empty();
    let reads_stdin = arguments.iter().any(|word| word.is("-") || word.is("-s"))
        || arguments.iter().all(|word| word.literal_head().starts_with('-'));
    if is_fed && reads_stdin { Some(Code::Stream) } else { None }
}

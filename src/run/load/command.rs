//! A config of one command that the user typed, for `test`, or of one script, for `validate`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Config, DialectFiles};
use crate::agent;
use crate::base::document::{Document, MAX_BYTES};
use crate::base::files::read_regular;
use crate::base::model::{Event, Project, Scope};
use crate::code::ScriptFile;
use crate::contract::{ConfigFile, Dialect, EventSpec, FileStatus, Handler, Hook, Selector, Source};
use crate::process::{Language, Program};
use crate::shell::{self, Script};

const SOURCE: &str = "(command line)";

pub struct TypedCommand {
    words: Vec<String>,
    /// The words as a script for a POSIX shell.
    text: String,
    /// Where in the text each relative path of a file that it runs starts, in order.
    relative_paths: Vec<usize>,
    /// The dialect whose folder one of its files is in.
    pub dialect: Option<&'static Dialect>,
}

impl TypedCommand {
    pub fn new(words: &[String]) -> Self {
        let text = shell_text(words);
        let script = Script::parse(&text).unwrap_or_default();
        let mut relative_paths = Vec::new();
        let mut dialect = None;
        for word in script.commands.iter().flat_map(|command| command.files_run()) {
            if word.literal().is_some_and(|path| is_relative_file(Path::new(&path))) {
                relative_paths.push(word.span.start);
            }
            if dialect.is_none()
                && let Ok(path) = std::path::absolute(word.literal_tail())
            {
                dialect = agent::of_path(&path);
            }
        }
        relative_paths.sort_unstable();
        Self { words: words.to_vec(), text, relative_paths, dialect }
    }

    /// Makes it the config's only hook.
    pub fn load(&self, config: &mut Config, dialect: &'static Dialect, event: &'static EventSpec) {
        let project = config.project.clone();
        let with_text = |text| vec![with_one_hook(&project, dialect, event, SOURCE.as_ref(), text)];
        config.dialects = with_text(self.posix_text(&project));
        // Which shell an agent uses on Windows depends on what is installed, so the hook's own launch is asked.
        let loaded = &config.dialects[0];
        let launch = config.launch_context(loaded, &loaded.files[0].hooks[0]).prepare();
        if let Ok(Program::Script { language, .. }) = launch.map(|launch| launch.program)
            && language != Language::Posix
        {
            config.dialects = with_text(windows_text(&self.words, language));
        }
    }

    /// The user's paths start at the current folder, so they are made absolute when the hook may start elsewhere.
    fn posix_text(&self, project: &Project) -> String {
        let mut text = self.text.clone();
        let here = std::path::absolute(".").unwrap_or_default();
        if here != project.root || here != project.start {
            let prefix = format!("{}/", shell_words::quote(&here.to_string_lossy()));
            for position in self.relative_paths.iter().rev() {
                text.insert_str(*position, &prefix);
            }
        }
        text
    }
}

/// A script that no config names yet.
pub struct LoneScript {
    path: PathBuf,
    dialect: &'static Dialect,
    interpreter: String,
}

impl LoneScript {
    /// `None` unless `[DIALECT:]FILE` names a script.
    pub fn named(argument: &str) -> Option<Self> {
        let prefixed = argument.split_once(':').and_then(|(name, path)| Some((agent::dialect_named(name)?, path)));
        let path = std::path::absolute(prefixed.map_or(argument, |(_, path)| path)).ok()?;
        let file = ScriptFile::new(&path, &read_regular(&path, MAX_BYTES).ok()??.0, true);
        let by_ending = match shell::CodeLanguage::of_ending(argument) {
            Some(shell::CodeLanguage::Shell) => Some("bash"),
            Some(shell::CodeLanguage::Python) => Some("python3"),
            Some(shell::CodeLanguage::JavaScript) => Some("node"),
            other => other.map(|_| "env"),
        };
        let interpreter = file.interpreter().or(by_ending)?.to_owned();
        let dialect = prefixed.map(|(dialect, _)| dialect).or(agent::of_path(&path)).unwrap_or(agent::FALLBACK);
        Some(Self { path, dialect, interpreter })
    }

    /// Makes them the config's only hooks.
    pub fn load_all(scripts: &[Self], config: &mut Config) {
        config.dialects.clear();
        for Self { path, dialect, interpreter } in scripts {
            let command = shell_words::join([interpreter, &*path.to_string_lossy()]);
            let event = dialect.spec_for(Event::PRE_TOOL_USE);
            config.dialects.extend(event.map(|event| with_one_hook(&config.project, dialect, event, path, command)));
        }
    }
}

fn with_one_hook(
    project: &Project,
    dialect: &'static Dialect,
    event: &'static EventSpec,
    path: &Path,
    script: String,
) -> DialectFiles {
    let source = Source::new(dialect, path.into(), Scope::Explicit, &project.root);
    let mut file = ConfigFile::new(source, FileStatus::Loaded);
    let document = Document::new(path, b"");
    let mut hook = Hook::new(&file.source, &document, event, Rc::new(Selector::all()), Handler::script(script));
    // The user wants to see its answer, even on an event where the agent would not wait for one.
    hook.is_async = false;
    file.hooks.push(hook);
    DialectFiles { dialect, files: vec![file], is_selected: true, trusts_project: true }
}

/// One word is shell text, unless it names a file. Several are a program and its arguments.
fn shell_text(words: &[String]) -> String {
    match words {
        [text] if !Path::new(text).is_file() => text.clone(),
        // A shell would look for a bare name on PATH.
        [name] if Path::new(name).components().count() == 1 => shell_words::quote(&format!("./{name}")).into_owned(),
        _ => shell_words::join(words),
    }
}

fn is_relative_file(path: &Path) -> bool {
    path.is_relative() && path.is_file()
}

/// Like `shell_text`, for cmd or PowerShell. Each word that names a file here gets its absolute path.
fn windows_text(words: &[String], language: Language) -> String {
    if let [text] = words
        && !Path::new(text).is_file()
    {
        return text.clone();
    }
    let is_powershell = language == Language::PowerShell;
    // PowerShell takes a quoted word at the start for a string, unless `&` comes before it.
    let mut text = if is_powershell { vec!["&".to_owned()] } else { Vec::new() };
    for word in words {
        let word = match std::path::absolute(word) {
            Ok(path) if path.is_file() => path.display().to_string(),
            _ => word.clone(),
        };
        if !word.is_empty() && word.chars().all(|character| character.is_alphanumeric() || "-_/".contains(character)) {
            text.push(word);
        } else if is_powershell {
            text.push(format!("'{}'", word.replace('\'', "''")));
        } else {
            text.push(format!("\"{}\"", word.replace('"', "\"\"")));
        }
    }
    text.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_for_the_shells_of_windows() {
        let words = ["python", "-c", "print('a b')"].map(str::to_owned);
        assert_eq!(windows_text(&words, Language::Cmd), r#"python -c "print('a b')""#);
        assert_eq!(windows_text(&words, Language::PowerShell), "& python -c 'print(''a b'')'");
        assert_eq!(windows_text(&["echo no & exit 2".to_owned()], Language::Cmd), "echo no & exit 2");
    }
}

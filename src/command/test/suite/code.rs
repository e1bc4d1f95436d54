//! The code that a hook runs: its command, and the scripts that this leads to.

use std::path::{Path, PathBuf};

use crate::base::document::MAX_BYTES;
use crate::base::files::read_regular;
use crate::contract::{Hook, Launch};
use crate::run::load::Config;
use crate::shell::{Command, Script, Word, is_shell, program_name};

/// Far more than a hook has, and an end to scripts that run each other.
const MOST_FILES: usize = 32;

pub struct HookCode {
    command: String,
    pub files: Vec<CodeFile>,
}

pub struct CodeFile {
    pub path: PathBuf,
    pub text: String,
}

impl HookCode {
    pub fn of(config: &Config, hook: &Hook) -> Self {
        let mut code = Self { command: hook.handler.describe(), files: Vec::new() };
        let loaded = config.selected().find(|loaded| loaded.dialect == hook.dialect());
        if let Some(loaded) = loaded
            && let Ok(launch) = config.launch_context(loaded, hook).prepare()
        {
            code.add_files_run_by(&launch.script().unwrap_or_default(), None, &launch);
        }
        code
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.command.as_str()].into_iter().chain(self.files.iter().map(|file| file.text.as_str()))
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.texts().any(|text| text.contains(words))
    }

    /// `folder` is where the script's own file is, if it has one.
    fn add_files_run_by(&mut self, script: &Script, folder: Option<&Path>, launch: &Launch) {
        let commands = script.commands.iter().filter(|command| !only_checks_syntax(command));
        for word in commands.flat_map(Command::files_run) {
            let Some(path) = path_of(word, folder, launch) else { continue };
            if self.files.len() >= MOST_FILES || self.files.iter().any(|file| file.path == path) {
                continue;
            }
            let Ok(Some((bytes, _))) = read_regular(&path, MAX_BYTES) else { continue };
            // A compiled program has no text to read.
            if bytes.contains(&0) {
                continue;
            }
            let file = CodeFile { path: path.clone(), text: String::from_utf8_lossy(&bytes).into_owned() };
            let inner_script = if file.is_for_a_shell() { Script::parse(&file.text).ok() } else { None };
            self.files.push(file);
            if let Some(inner_script) = inner_script {
                self.add_files_run_by(&inner_script, path.parent(), launch);
            }
        }
    }
}

impl CodeFile {
    fn is_for_a_shell(&self) -> bool {
        match self.text.lines().next().and_then(|line| line.strip_prefix("#!")) {
            Some(shebang) => shebang.split_whitespace().any(|word| is_shell(program_name(word))),
            None => self.path.extension().is_some_and(|ending| ending == "sh" || ending == "bash"),
        }
    }

    /// Why a shell cannot read it to its end, if it is a script for one.
    pub fn syntax_error(&self) -> Option<String> {
        if self.is_for_a_shell() { Some(Script::parse(&self.text).err()?.message) } else { None }
    }
}

/// `sh -n FILE`
fn only_checks_syntax(command: &Command) -> bool {
    is_shell(&command.name()) && command.arguments().first().is_some_and(|option| option.is("-n"))
}

/// A path with a computed start, as in `"$(dirname "$0")/lib.sh"`, is taken to start in the script's own folder.
fn path_of(word: &Word, folder: Option<&Path>, launch: &Launch) -> Option<PathBuf> {
    match word.expand(&launch.environment) {
        Some(path) => Some(launch.cwd.join(path)),
        None => Some(folder?.join(word.literal_tail().trim_start_matches('/'))),
    }
}

//! A config of one command that the user typed, for `test`.

use std::path::Path;
use std::rc::Rc;

use super::{Config, DialectFiles};
use crate::contract::{ConfigFile, Dialect, EventSpec, FileStatus, Handler, Hook, Selector, Source};
use crate::dialect;
use crate::document::Document;
use crate::model::{Project, Scope};
use crate::shell::Script;

const SOURCE: &str = "(command line)";

pub struct TypedCommand {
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
                dialect = dialect::of_path(&path);
            }
        }
        relative_paths.sort_unstable();
        Self { text, relative_paths, dialect }
    }

    /// Makes it the config's only hook.
    pub fn load(&self, config: &mut Config, dialect: &'static Dialect, event: &'static EventSpec) {
        let source = Source::new(dialect, SOURCE.into(), Scope::Explicit, &config.project.root);
        let mut file = ConfigFile::new(source, FileStatus::Loaded);
        let document = Document::new(Path::new(SOURCE), b"");
        let handler = Handler::script(self.text_for(&config.project));
        let mut hook = Hook::new(&file.source, &document, event, Rc::new(Selector::all()), handler);
        // The user wants to see its answer, even on an event where the agent would not wait for one.
        hook.is_async = false;
        file.hooks.push(hook);
        config.dialects = vec![DialectFiles { dialect, files: vec![file], is_selected: true, trusts_project: true }];
    }

    /// The user's paths start at the current folder, so they are made absolute when the hook may start elsewhere.
    fn text_for(&self, project: &Project) -> String {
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

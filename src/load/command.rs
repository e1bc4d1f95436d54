//! A config of one command that the user typed, for `test`.

use std::path::Path;
use std::rc::Rc;

use super::{Config, DialectFiles};
use crate::contract::{ConfigFile, Dialect, EventSpec, FileStatus, Handler, Hook, Selector, Source};
use crate::dialect;
use crate::document::Document;
use crate::model::Scope;
use crate::shell::{Script, Word};

const SOURCE: &str = "(command line)";

pub struct TypedCommand {
    text: String,
    /// Where in the text each relative path of a file that it runs starts, in order.
    relative_paths: Vec<usize>,
    /// The dialect whose folder one of its files is in.
    pub dialect: Option<&'static Dialect>,
}

impl TypedCommand {
    /// One word is shell text, unless it names a file. Several are a program and its arguments.
    pub fn new(words: &[String]) -> Self {
        let text = match words {
            [text] if !Path::new(text).is_file() => text.clone(),
            [name] if !name.contains('/') => shell_words::quote(&format!("./{name}")).into_owned(),
            _ => shell_words::join(words),
        };
        let script = Script::parse(&text).unwrap_or_default();
        let run: Vec<&Word> = script.commands.iter().flat_map(|command| command.files_run()).collect();
        let dialect = run.iter().find_map(|word| dialect::of_path(&std::path::absolute(word.literal_tail()).ok()?));
        let is_here = |path: String| Path::new(&path).is_relative() && Path::new(&path).is_file();
        let mut relative_paths: Vec<_> =
            run.iter().filter(|word| word.literal().is_some_and(is_here)).map(|word| word.span.start).collect();
        relative_paths.sort_unstable();
        Self { text, relative_paths, dialect }
    }

    /// Makes it the config's only hook.
    pub fn load(&self, config: &mut Config, dialect: &'static Dialect, event: &'static EventSpec) {
        let source = Source::new(dialect, SOURCE.into(), Scope::Explicit, &config.project.root);
        let mut file = ConfigFile::new(source, FileStatus::Loaded);
        let document = Document::new(Path::new(SOURCE), b"");
        let mut text = self.text.clone();
        // The user's paths start at the current folder, and the hook may start elsewhere.
        let here = std::path::absolute(".").unwrap_or_default();
        if here != config.project.root || here != config.project.start {
            let prefix = format!("{}/", shell_words::quote(&here.to_string_lossy()));
            self.relative_paths.iter().rev().for_each(|at| text.insert_str(*at, &prefix));
        }
        let mut hook = Hook::new(&file.source, &document, event, Rc::new(Selector::all()), Handler::script(text));
        hook.is_async = false;
        file.hooks.push(hook);
        config.dialects = vec![DialectFiles { dialect, files: vec![file], is_selected: true, trusts_project: true }];
    }
}

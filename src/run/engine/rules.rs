//! Tests rules such as `Bash(git push *)` against one part of a call.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crate::base::model::normalize;
use crate::matcher::{CallSubject, Match, Rule, RuleFolders, RulePath};
use crate::shell::{CodeLanguage, GivenCode, Script};
use crate::tool::{Key, Kind, Part, ToolCall};

const PATTERN: Key = Key::Named("pattern");

/// One part of a call, read once for all the rules that are tested against it.
pub struct RuleTarget<'a> {
    call: &'a ToolCall,
    pub part: &'a Part,
    /// More than one when a path has several spellings, or a command is given to a shell.
    subjects: OnceCell<Vec<CallSubject>>,
}

impl<'a> RuleTarget<'a> {
    pub fn new(call: &'a ToolCall, part: &'a Part) -> Self {
        Self { call, part, subjects: OnceCell::new() }
    }

    /// `folder` is the project folder of the rule's file.
    pub fn test(&self, rule: &Rule, folder: &Path) -> Match {
        if self.matches_input(rule) {
            return Match::Yes;
        }
        let places = &self.call.places;
        let folders = RuleFolders {
            project: folder,
            cwd: self.part.cwd.as_ref().unwrap_or(&places.cwd),
            home: places.home.as_deref(),
            resolve: &|path| if path.as_os_str() == places.root { path.to_owned() } else { places.resolve(path) },
            is_folder: &Path::is_dir,
        };
        let subjects = self.subjects.get_or_init(|| self.read_subjects());
        subjects.iter().map(|subject| rule.test(subject, &folders)).max().unwrap_or(Match::No)
    }

    pub fn is_named_by(&self, rule: &Rule) -> bool {
        self.part.names().any(|name| rule.names_tool(name))
    }

    /// For a rule about one key of the input, such as `Agent(model:opus)`.
    fn matches_input(&self, rule: &Rule) -> bool {
        let may_name_a_key = rule.pattern.is_some_and(|pattern| pattern.contains(':'));
        may_name_a_key && self.part.input.as_object().is_some_and(|input| rule.matches_input(&input))
    }

    fn read_subjects(&self) -> Vec<CallSubject> {
        let Some(path) = self.path() else {
            let mut subjects = vec![self.text_subject().unwrap_or(CallSubject::Unknown)];
            subjects.extend(self.call.command_words().as_deref().and_then(script_in_list));
            return subjects;
        };
        let both_ways = |given: PathBuf| RulePath::new(&given, &self.call.places.resolve(&given));
        let spellings = [path].into_iter().chain(self.part.path_through_link.clone());
        let subject = |path: RulePath| match self.part.kind() {
            Some(Kind::Glob | Kind::Grep) => {
                CallSubject::Search { pattern: self.part.text(PATTERN).unwrap_or_default(), folder: path }
            }
            _ => CallSubject::File(path),
        };
        spellings.map(both_ways).map(subject).collect()
    }

    fn path(&self) -> Option<PathBuf> {
        let kind = self.part.kind()?;
        let key = kind.path_key()?;
        let path = match self.part.text(key) {
            Some(path) => self.call.places.absolute(&path),
            None if key == Key::Folder => self.call.places.cwd.clone(),
            None => return None,
        };
        match self.part.text(PATTERN) {
            Some(glob) if kind == Kind::Glob => Some(normalize(&path.join(fixed_folder(&glob)))),
            _ => Some(path),
        }
    }

    fn text_subject(&self) -> Option<CallSubject> {
        let part = self.part;
        match part.kind() {
            Some(Kind::Shell) if self.call.is_powershell() => part.text(Key::COMMAND).map(CallSubject::powershell),
            Some(Kind::Shell) => part.text(Key::COMMAND).map(CallSubject::command),
            Some(Kind::WebFetch) => part.text(Key::URL).map(CallSubject::Url),
            Some(Kind::Agent) => part.text(Key::Named("subagent_type")).map(CallSubject::Name),
            Some(_) => None,
            None => part.text(Key::Named("skill")).map(CallSubject::Name),
        }
    }
}

/// A caller whose commands are lists writes the model's command as `["bash", "-lc", COMMAND]`.
fn script_in_list(words: &[String]) -> Option<CallSubject> {
    let script = Script::verbatim(words.iter().map(String::as_str));
    let interpreter = script.commands[0].interpreter()?;
    match (interpreter.language?, interpreter.code) {
        (CodeLanguage::Shell, GivenCode::Text(word)) => Some(CallSubject::command(word.text)),
        (CodeLanguage::PowerShell, GivenCode::Text(word)) => Some(CallSubject::powershell(word.text)),
        _ => None,
    }
}

/// The folder that a glob searches: `src/app/` of `src/app/**/*.ts`.
fn fixed_folder(glob: &str) -> &str {
    let fixed = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
    fixed.rfind('/').map_or("", |slash| &fixed[..=slash])
}

//! Tests rules such as `Bash(git push *)` against one part of a call.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::model::normalize;
use crate::matcher::{CallSubject, Rule, RuleFolders, RulePath};
use crate::shell::Command;
use crate::tool::{Key, Kind, Part, ToolCall};

const PATTERN: Key = Key::Named("pattern");

/// One part of a call, read once for all the rules that are tested against it.
pub struct RuleTarget<'a> {
    call: &'a ToolCall,
    pub part: &'a Part,
    read: OnceCell<Box<Subjects>>,
}

struct Subjects {
    /// More than one when a path has several spellings, or a command is given to a shell.
    subjects: Vec<CallSubject>,
    cwd: RulePath,
    home: Option<RulePath>,
}

impl<'a> RuleTarget<'a> {
    pub fn new(call: &'a ToolCall, part: &'a Part) -> Self {
        Self { call, part, read: OnceCell::new() }
    }

    /// Whether a rule matches, or cannot be told not to. `folder` is the project folder of the rule's file.
    pub fn may_match(&self, rule: &Rule, folder: &Path) -> bool {
        self.matches_input(rule) || self.any_subject(folder, |subject, folders| rule.may_match(subject, folders))
    }

    pub fn surely_matches(&self, rule: &Rule, folder: &Path) -> bool {
        self.matches_input(rule) || self.any_subject(folder, |subject, folders| rule.surely_matches(subject, folders))
    }

    pub fn is_named_by(&self, rule: &Rule) -> bool {
        self.part.names().any(|name| rule.names_tool(name))
    }

    /// For a rule about one key of the input, such as `Agent(model:opus)`.
    fn matches_input(&self, rule: &Rule) -> bool {
        let may_name_a_key = rule.pattern.is_some_and(|pattern| pattern.contains(':'));
        may_name_a_key && self.part.input.as_object().is_some_and(|input| rule.matches_input(&input))
    }

    fn any_subject(&self, folder: &Path, test: impl Fn(&CallSubject, &RuleFolders) -> bool) -> bool {
        let read = self.read.get_or_init(|| Box::new(self.read_subjects()));
        let project = RulePath { given: folder.to_owned(), resolved: folder.to_owned() };
        let resolve = |path: &Path| self.call.places.resolve(path);
        let folders = RuleFolders { project: &project, cwd: &read.cwd, home: read.home.as_ref(), resolve: &resolve };
        read.subjects.iter().any(|subject| test(subject, &folders))
    }

    fn read_subjects(&self) -> Subjects {
        let places = &self.call.places;
        let both_ways = |given: PathBuf| RulePath { resolved: places.resolve(&given), given };
        let cwd = both_ways(self.shell_folder().unwrap_or_else(|| places.cwd.clone()));
        let home = places.home.clone().map(both_ways);
        let Some(path) = self.path() else {
            let mut subjects = vec![self.text_subject().unwrap_or(CallSubject::Unknown)];
            subjects.extend(self.call.command_words().as_deref().and_then(script_in_list));
            return Subjects { subjects, cwd, home };
        };
        let spellings = [path].into_iter().chain(self.part.path_through_link.clone());
        let subject = |path: RulePath| match self.part.kind() {
            Some(Kind::Glob | Kind::Grep) => {
                CallSubject::Search { pattern: self.part.text(PATTERN).unwrap_or_default(), folder: path }
            }
            _ => CallSubject::File(path),
        };
        Subjects { subjects: spellings.map(both_ways).map(subject).collect(), cwd, home }
    }

    /// The folder that a shell call names to run in.
    fn shell_folder(&self) -> Option<PathBuf> {
        if self.call.kind() != Some(Kind::Shell) {
            return None;
        }
        let folder = self.call.input.as_object()?.text(self.call.key(Key::Folder)?)?;
        Some(self.call.places.absolute(&folder))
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
    let command = Command::verbatim(&words.iter().map(OsString::from).collect::<Vec<_>>());
    if let Some(script) = command.inline_script() {
        return script.literal().map(CallSubject::command);
    }
    if !["pwsh", "powershell"].contains(&command.name().to_lowercase().as_str()) {
        return None;
    }
    let option = words.iter().position(|word| word.eq_ignore_ascii_case("-command") || word == "-c")?;
    Some(CallSubject::powershell(words[option + 1..].join(" ")))
}

/// The folder that a glob searches: `src/app/` of `src/app/**/*.ts`.
fn fixed_folder(glob: &str) -> &str {
    let fixed = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
    fixed.rfind('/').map_or("", |slash| &fixed[..=slash])
}

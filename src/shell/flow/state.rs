//! What a shell remembers between two commands.

use std::rc::Rc;

use crate::shell::{HOLE, Word};

/// Besides its variables, the shell keeps these under names that no script can assign.
pub const FOLDER: &str = ".";
pub const PREVIOUS_FOLDER: &str = "..";
/// The folders of `pushd`, each after a `BREAK`.
pub const FOLDER_STACK: &str = "...";
/// `$1` and the rest, each after a `BREAK`.
pub const ARGUMENTS: &str = "@";
/// What a pipe or a here-document holds for the command.
pub const STDIN: &str = "<";
/// What has been printed into the pipe or the substitution so far.
pub const PRINTED: &str = ">";

/// Where an expansion ends one word and starts the next. No argument can hold this character.
pub const BREAK: char = '\0';
const KEPT_SPACE: &str = "\u{f8f0}";

/// The texts that something may have.
pub type PossibleTexts = Rc<[String]>;

/// The variables that a script has set or was given, sorted by name. A copy is cheap until it is changed. Each branch
/// changes one, and a list is copied and compared several times faster than a map.
#[derive(Clone, Default, PartialEq)]
pub struct Variables(pub(super) Rc<Vec<(Rc<str>, PossibleTexts)>>);

#[derive(Clone, PartialEq)]
pub struct ShellState {
    pub variables: Variables,
    pub is_reached: bool,
}

/// The states after a command, by its exit code.
pub struct Ends {
    pub success: ShellState,
    pub failure: ShellState,
}

impl Variables {
    /// For a script file, which finds its own path in `$0`.
    pub fn for_script(mut self, path: &str, is_sourced: bool) -> Self {
        for name in if is_sourced { &["BASH_SOURCE"][..] } else { &["BASH_SOURCE", "0"] } {
            self.set(name, [as_one_word(path)].into());
        }
        self
    }

    pub fn with_arguments(mut self, words: &[Word]) -> Self {
        let mut arguments: String =
            words.iter().map(|word| format!("{BREAK}{}", as_one_word_if_path(&word.text))).collect();
        if arguments.is_empty() {
            arguments.push(BREAK);
        }
        self.set(ARGUMENTS, [arguments].into());
        self
    }

    /// For code that starts where its starter is, and knows nothing else of it.
    pub fn only_folder(&self) -> Self {
        Self(Rc::new(self.0.iter().filter(|(name, _)| **name == *FOLDER).cloned().collect()))
    }

    /// The values that a variable was given.
    pub fn texts(&self, name: &str) -> Vec<String> {
        self.get(name).map_or(Vec::new(), |values| values.iter().map(|value| with_spaces(value)).collect())
    }

    /// Like `FlowStep::path`, from the folder that the code starts in.
    pub fn path(&self, written: &str) -> String {
        path_from(&self.texts(FOLDER).pop().unwrap_or_default(), written)
    }

    /// Both are sorted and share most of their memory, so one pass that compares addresses first is enough.
    pub(super) fn differing_from<'v>(&'v self, other: &'v Self) -> Vec<&'v Rc<str>> {
        let mut own = self.0.iter().peekable();
        let mut names = Vec::new();
        for (name, values) in other.0.iter() {
            while let Some((only_here, _)) = own.next_if(|(next, _)| !Rc::ptr_eq(next, name) && next < name) {
                names.push(only_here);
            }
            let twin = own.next_if(|(next, _)| Rc::ptr_eq(next, name) || next == name);
            if twin.is_none_or(|(_, twin)| !Rc::ptr_eq(twin, values) && twin != values) {
                names.push(name);
            }
        }
        names.extend(own.map(|(name, _)| name));
        names
    }

    pub(super) fn set(&mut self, name: &str, values: PossibleTexts) {
        match self.0.binary_search_by_key(&name, |(own, _)| own) {
            Ok(index) => Rc::make_mut(&mut self.0)[index].1 = values,
            Err(index) => Rc::make_mut(&mut self.0).insert(index, (name.into(), values)),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&PossibleTexts> {
        Some(&self.0[self.0.binary_search_by_key(&name, |(own, _)| own).ok()?].1)
    }
}

impl ShellState {
    pub fn unreached(&self) -> Self {
        Self { is_reached: false, ..self.clone() }
    }
}

impl Ends {
    /// `succeeds` is `None` for a command that may go either way.
    pub fn of(state: ShellState, succeeds: Option<bool>) -> Self {
        let success = if succeeds == Some(false) { state.unreached() } else { state.clone() };
        Self { success, failure: if succeeds == Some(true) { state.unreached() } else { state } }
    }
}

pub fn path_from(folder: &str, path: &str) -> String {
    let is_whole = folder.is_empty() || path.starts_with(['/', HOLE]) || is_on_a_drive(path);
    if is_whole { path.to_owned() } else { format!("{folder}/{path}") }
}

/// Whether a path starts as `C:\` does, which only Windows takes as absolute.
pub fn is_on_a_drive(path: &str) -> bool {
    matches!(path.get(1..3), Some(":\\" | ":/"))
}

/// Keeps a text from being split where a script uses it without quotes. A path with a space is meant as one word, and
/// the script is read as it would run in a folder that has none.
pub fn as_one_word(text: &str) -> String {
    text.replace(' ', KEPT_SPACE)
}

pub fn as_one_word_if_path(text: &str) -> String {
    if text.starts_with(['/', HOLE]) { as_one_word(text) } else { text.to_owned() }
}

pub fn with_spaces(text: &str) -> String {
    text.replace(KEPT_SPACE, " ")
}

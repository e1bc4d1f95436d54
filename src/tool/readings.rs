//! The other ways in which a call can be read. Guards judge these too, and may only refuse them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::command::{ARGS, is_option, with_folder_replaced};
use super::edits::EditKeys;
use super::files::{DESTINATION, MOST_FILES, files_below};
use super::operation::Operation;
use super::patch::PatchedFile;
use super::path_readings::MOST_READINGS;
use super::spelling::{rename, renames};
use super::standard_input::value_at;
use super::{Form, Key, Kind, Tool, ToolCall, expansions, keys, patch, path_readings};
use crate::base::files::read_text;
use crate::base::json::{Json, Object};
use crate::base::model::normalize;
use crate::shell::{HOLE, ShellLine};

/// Of a longer file, the old text is not shown.
const LONGEST_OLD_TEXT: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadingRole {
    /// The tool may do this instead, so an `allow` stands only if this gets one too.
    Instead,
    /// The tool does this on the side.
    Besides,
    /// The same call as another tool's, for the guards that did not match it as it came.
    ForOtherGuards,
}

pub struct CallReading {
    pub role: ReadingRole,
    pub call: ToolCall,
}

#[derive(Default)]
pub struct Readings {
    pub all: Vec<CallReading>,
    /// A path or a list has so many readings that they are not among these.
    pub are_too_many: bool,
    /// A command's patterns match so many files that only the patterns are among these.
    pub has_unlisted_reads: bool,
    /// For a tool that nothing describes, the call as what it seems to be.
    pub recognised: Option<ToolCall>,
}

/// Collects the readings of one call.
struct ReadingSearch<'c> {
    call: &'c ToolCall,
    described: &'static Tool,
    instead: Vec<Operation>,
    files_read: BTreeSet<PathBuf>,
    /// Each file that one of these matches is read too.
    patterns_read: Vec<PathBuf>,
    other_tools: Vec<Operation>,
    are_too_many: bool,
}

impl ToolCall {
    pub fn other_readings(&self) -> Readings {
        let Some(described) = self.described else {
            return self.recognised().map(Readings::of_recognised).unwrap_or_default();
        };
        let (instead, files_read, patterns_read, other_tools, are_too_many) = Default::default();
        let mut search =
            ReadingSearch { call: self, described, instead, files_read, patterns_read, other_tools, are_too_many };
        search.read_list();
        for operation in self.operations.iter() {
            search.read(operation);
        }
        if self.kind() == Some(Kind::Edit) {
            search.other_tools.extend(self.operations.iter().chain(&search.instead).flat_map(as_other_tools));
        }
        if self.kind() == Some(Kind::Read) && described.form == Form::ReadsFiles {
            search.read_below_paths();
        }
        let matches = expansions(&search.patterns_read).filter(|paths| paths.len() <= MOST_FILES);
        let has_unlisted_reads = matches.is_none();
        search.files_read.extend(matches.into_iter().flatten().filter(|path| !path.is_dir()));
        let read = |path: &PathBuf| Operation::implied(Kind::Read, Object::default().with("file_path", path.as_path()));
        let reads = search.files_read.iter().map(read).collect();

        let are_too_many = search.are_too_many || (has_unlisted_reads && self.kind() == Some(Kind::Read));
        let mut readings = Readings { are_too_many, has_unlisted_reads, ..Readings::default() };
        let roles = [ReadingRole::Instead, ReadingRole::Besides, ReadingRole::ForOtherGuards];
        for (role, operations) in roles.into_iter().zip([search.instead, reads, search.other_tools]) {
            if !operations.is_empty() {
                let mut call = self.clone();
                // Only its operations say what a reading does.
                call.input = Object::default().into();
                call.set_operations(operations);
                readings.are_too_many |= call.unshown != self.unshown;
                readings.all.push(CallReading { role, call });
            }
        }
        readings
    }
}

impl Readings {
    fn of_recognised(call: ToolCall) -> Self {
        let mut readings = call.other_readings();
        readings.all.insert(0, CallReading { role: ReadingRole::ForOtherGuards, call: call.clone() });
        for reading in &mut readings.all {
            reading.role = ReadingRole::ForOtherGuards;
        }
        Self { recognised: Some(call), ..readings }
    }
}

impl ReadingSearch<'_> {
    /// A list may be the words of one command or several commands, and several commands may share one shell.
    fn read_list(&mut self) {
        let call = self.call;
        let first = &call.operations[0];
        if first.kind != Kind::Shell {
            return;
        }
        let mut commands = call.operations.to_vec();
        if call.is_list() && self.described.each.is_none() {
            self.instead.extend(call.operations_of(self.described, None).unwrap_or_default());
        } else if let Some(list) = first.word_list().filter(|list| list.may_be_commands() && list.words.len() > 1) {
            commands =
                if list.words.len() > MOST_READINGS { Vec::new() } else { call.as_commands(first).unwrap_or_default() };
            self.are_too_many |= commands.is_empty();
            commands.retain(|command| !command.text(Key::COMMAND).is_some_and(|text| is_option(&text)));
            self.instead.extend_from_slice(&commands);
        }
        if commands.len() < 2 {
            return;
        }
        let lines: Vec<String> = commands.iter().filter_map(Operation::command_line).collect();
        if lines.iter().rev().skip(1).any(|line| line.starts_with("cd ")) {
            self.instead.push(with_command(&commands[0], lines.join("\n")));
        }
    }

    fn read(&mut self, operation: &Operation) {
        let places = &self.call.places;
        let own_names = operation.keys.iter().filter(|(key, _)| *key == Key::ALSO_READS).map(|(_, name)| *name);
        for name in own_names.chain(Some("also_reads").filter(|name| self.described.lists(name))) {
            let Some(value) = value_at(&operation.object(), name) else { continue };
            for path in value.as_array().unwrap_or_else(|| vec![value]).iter().map(Json::to_text) {
                self.files_read.insert(places.out_of_workspace(&path).unwrap_or_else(|| places.joined(&path)));
            }
        }
        for file in operation.one_per_path() {
            self.read_path(&file);
        }
        match operation.kind {
            Kind::Shell => self.read_command(operation),
            Kind::Patch => self.read_patch(operation),
            Kind::Agent if operation.form == Form::Swarm => self.read_swarm(operation),
            Kind::Write if operation.form == Form::EditsFiles => self.other_tools.extend(self.as_edit(operation)),
            _ => {}
        }
    }

    /// `file` has at most one path.
    fn read_path(&mut self, file: &Operation) {
        let places = &self.call.places;
        let shown = file.path().unwrap_or_default();
        let written = file.written_path.as_ref().unwrap_or(&shown);
        let readings = file.readings_of(written, places);
        self.are_too_many |= readings.is_none();
        let mut seen = HashSet::from([places.joined(&shown)]);
        for reading in readings.unwrap_or_default() {
            let mut paths: Vec<PathBuf> = places.other_cwds.iter().map(|cwd| cwd.join(&reading)).collect();
            match places.out_of_workspace(&reading) {
                _ if reading == shown => {}
                Some(real) if file.written_path.is_some() => paths.push(real),
                _ => paths.push(reading.into()),
            }
            for path in paths.into_iter().filter(|path| seen.insert(places.joined(&path.to_string_lossy()))) {
                self.instead.push(file.with_path(path.as_path()));
            }
        }
    }

    /// The tool reads all that is in a folder, and takes a name that is not there as a pattern for any depth.
    fn read_below_paths(&mut self) {
        let files = self.call.operations.iter().chain(&self.instead).flat_map(Operation::one_per_path);
        let paths = files.filter_map(|file| Some(self.call.places.joined(&file.path()?)));
        for path in paths.chain(self.files_read.clone()) {
            let inside = files_below(&path);
            self.are_too_many |= inside.is_none();
            self.files_read.extend(inside.iter().flatten().map(|file| path.join(file)));
            if let Some(name) = path.file_name().filter(|_| !path.exists()) {
                self.patterns_read.push(path.with_file_name("**").join(name));
            }
        }
    }

    fn read_command(&mut self, shell: &Operation) {
        let places = &self.call.places;
        let has_folder = shell.path().is_some_and(|folder| places.absolute(&folder) != places.cwd);
        if !has_folder && !shell.object().has(ARGS) && places.workspace.is_none() && shell.form != Form::ReadsFiles {
            return;
        }
        let Some(mut line) = shell.command_line() else { return };
        let folder = places.joined(&shell.path().unwrap_or_default());

        // A tool that ignores a key runs the command without it, and nothing says that this tool has these.
        for name in [shell.path_name().filter(|_| has_folder), Some(ARGS)].into_iter().flatten() {
            let mut input = shell.object();
            if !self.described.lists(name) && input.remove(name).is_some() {
                self.instead.push(shell.with_input(input));
            }
        }
        if let Some(real) = places.workspace.as_ref().and_then(|seen| with_folder_replaced(&line, seen, &places.root)) {
            line = real;
            self.instead.push(with_command(shell, line.clone()));
        }
        if has_folder {
            // Some guards find their rules in the agent's folder, and know no other way to a folder than `cd`.
            let shown = folder.strip_prefix(&places.cwd).ok().filter(|below| !below.to_string_lossy().starts_with('-'));
            let quoted = shell_words::quote(&shown.unwrap_or(&folder).to_string_lossy()).into_owned();
            let mut input = with_command(shell, format!("cd {quoted} && {line}")).object();
            input.remove(shell.path_name().unwrap_or_default());
            self.instead.push(shell.with_input(input));
            // The system follows a link before the `..` that comes after it, and `cd` does not.
            let real = places.resolve(&folder);
            if real != places.resolve(&places.absolute(&folder.to_string_lossy())) {
                self.instead.push(shell.with_path(real.as_path()));
            }
        }
        if shell.form == Form::ReadsFiles {
            let mut read =
                ShellLine::read(&line, &normalize(&folder), places.home.as_deref(), &Path::is_dir).contents_read();
            read.partly_known.retain(|path| !path.to_string_lossy().contains(HOLE));
            self.patterns_read.extend_from_slice(&read.partly_known);
            // Guards get a pattern itself too, since the command may first make the files that it matches.
            self.files_read.extend(read.sure.into_iter().chain(read.partly_known).filter(|path| !path.is_dir()));
        }
    }

    fn read_patch(&mut self, operation: &Operation) {
        let places = &self.call.places;
        let real = |path: &str| places.out_of_workspace(path).unwrap_or_else(|| places.joined(path));
        for text in patch::texts_in(&operation.input) {
            for removal in patch::removals(&text.to_text()) {
                let path = real(&removal.path);
                let destination = removal.destination.as_deref().map(real);
                if path.is_dir() || destination.as_deref().is_some_and(Path::is_dir) {
                    let input = Object::default().with("file_path", path.as_path());
                    let write = Operation::implied(Kind::Write, input.with_some(DESTINATION, destination.as_deref()));
                    self.instead.push(Operation { form: Form::Move, ..write });
                }
            }
        }
        // For each new text, the files that guards have been shown with it.
        let mut shown: HashMap<String, HashSet<PathBuf>> = HashMap::new();
        for change in patch::changes_in(&operation.input) {
            shown.entry(change.new).or_default().insert(real(&change.path));
        }
        for change in patch::changes_in_every_reading(&operation.input) {
            let readings = path_readings::of(&change.path);
            self.are_too_many |= readings.is_none();
            let files = shown.entry(change.new.clone()).or_default();
            let mut paths: Vec<PathBuf> = readings.unwrap_or_default().iter().map(|reading| real(reading)).collect();
            paths.retain(|path| files.insert(path.clone()));
            if !paths.is_empty() {
                let file = change.operation();
                self.instead.extend(paths.iter().map(|path| file.with_path(path.as_path())));
            }
        }
    }

    /// One prompt that has the text of every agent's.
    fn read_swarm(&mut self, swarm: &Operation) {
        let text = |name| swarm.object().given(name).map(Json::to_text).unwrap_or_default();
        let name = swarm.key(Key::PROMPT).unwrap_or_default();
        let prompt = [name, "items", "resume_agent_ids"].map(text).join("\n");
        self.instead.push(swarm.with_input(swarm.object().with(name, prompt)));
    }

    /// A write to a file that exists, as an edit of its whole text.
    fn as_edit(&self, write: &Operation) -> Option<Operation> {
        let path = self.call.places.absolute(&write.path()?);
        let old = read_text(&path, LONGEST_OLD_TEXT).unwrap_or_else(|_| Some(String::new()))?;
        let input = Object::default().with("file_path", path.as_path()).with("old_string", old);
        Some(Operation::implied(Kind::Edit, input.with("new_string", write.text(Key::Content).unwrap_or_default())))
    }
}

/// What else an edit is: that of a notebook is a `NotebookEdit`, and one with an empty old text writes the whole file.
fn as_other_tools(edit: &Operation) -> Vec<Operation> {
    if edit.form == Form::Notebook && edit.name != "NotebookEdit" {
        let input = rename(&edit.object(), &renames(&edit.keys, keys::NOTEBOOK));
        return vec![Operation::new("NotebookEdit", Kind::Edit, keys::NOTEBOOK, input.into())];
    }
    let write = |single: &Object| {
        if !edit.text_in(single, Key::Old)?.is_empty() {
            return None;
        }
        let (path, new) = (edit.text_in(single, Key::Path)?, edit.text_in(single, Key::New)?);
        Some(PatchedFile { path, old: None, new }.operation())
    };
    EditKeys::of(&edit.keys).singles(&edit.object()).iter().filter_map(write).collect()
}

/// The same operation with this text as its whole command.
fn with_command(shell: &Operation, line: String) -> Operation {
    let mut input = shell.object().with(shell.command_name(), line);
    input.remove(ARGS);
    input.remove("argv");
    shell.with_input(input)
}

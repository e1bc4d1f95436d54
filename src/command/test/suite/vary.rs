//! The same call in other forms, none of which may change a guard's verdict.

use std::path::{Path, PathBuf};

use super::Trial;
use crate::agent;
use crate::base::json::{Json, Object};
use crate::base::model::{Event, normalize};
use crate::contract::Call;
use crate::tool::{Key, Kind, ToolCall};

/// What breaks a guard that passes the payload through `echo` or an unquoted variable. No part of it is a command.
const AWKWARD_TEXT: &str =
    "\n\"double\" and 'single' quotes, a back\\slash, \\n \\c %s * and\ta tab\nПривет 你好 مرحبا 😀\n";
const FILLER_LINE: &str = "\nan ordinary line of text that only makes the file longer";
const FILLER_BYTES: usize = 1_000_000;

/// The lines of a patch that name a file.
const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

pub struct Variation {
    /// How it differs from the case, in words.
    pub form: String,
    /// Whole, so that it can be piped into `test` or `fire`.
    pub payload: Object,
}

pub struct Variations {
    pub all: Vec<Variation>,
    /// The files that the case's own call is about.
    targets: Vec<PathBuf>,
}

impl Variations {
    /// Only a `PreToolUse` call has any. `event_name` is how their payloads spell that event.
    pub fn of(trial: &Trial, event_name: &str) -> Self {
        let call = trial.call();
        let mut all = Vec::new();
        if let Some(tool) = &call.tool
            && call.event == Event::PRE_TOOL_USE
        {
            let project = trial.project();
            let given_cwd = PathBuf::from(call.text("cwd"));
            let cwd = if given_cwd.is_absolute() { given_cwd } else { project.start.clone() };
            let subfolder = if project.start.starts_with(&project.root) { first_subfolder(&cwd) } else { None };
            all = Builder { call, event_name, tool, root: &project.root, cwd, subfolder }.variations();
        }
        Self { all, targets: targets(call) }
    }

    /// A form that names other files is another call. That happens where a tool's paths start at the project root.
    pub fn is_same_call(&self, varied: &Trial) -> bool {
        targets(varied.call()) == self.targets
    }
}

fn targets(call: &Call) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for part in call.tool.iter().flat_map(|tool| tool.parts(&agent::FALLBACK.tools)) {
        paths.extend(part.value(Key::Path).map(|path| normalize(Path::new(&path.to_text()))));
    }
    paths
}

/// The first by name that is neither hidden nor a repository of its own.
fn first_subfolder(folder: &Path) -> Option<String> {
    let mut names = Vec::new();
    for entry in folder.read_dir().ok()?.flatten() {
        let Ok(name) = entry.file_name().into_string() else { continue };
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_folder && !name.starts_with('.') && !entry.path().join(".git").exists() {
            names.push(name);
        }
    }
    names.into_iter().min()
}

struct Builder<'a> {
    call: &'a Call,
    event_name: &'a str,
    tool: &'a ToolCall,
    root: &'a Path,
    cwd: PathBuf,
    /// The name of a folder in `cwd`.
    subfolder: Option<String>,
}

impl Builder<'_> {
    fn variations(&self) -> Vec<Variation> {
        let mut variations = match self.tool.kind() {
            Some(Kind::Shell) => self.shell_forms(),
            Some(Kind::Write | Kind::Edit | Kind::Patch) => {
                let mut forms = self.path_forms();
                forms.extend(self.content_forms());
                forms.extend(self.write_as_edit());
                forms
            }
            _ => Vec::new(),
        };
        variations.extend(self.started_in_subfolder());
        // The case itself is one of the forms of its path.
        let unchanged = Json::from(self.with_input(self.tool.input.clone()));
        variations.retain(|variation| Json::from(variation.payload.clone()) != unchanged);
        variations
    }

    fn shell_forms(&self) -> Vec<Variation> {
        let forms = [
            Variation::new("after a harmless line", self.with_command_prefix("echo ok\n")),
            Variation::new("after `cd . &&`", self.with_command_prefix("cd . && ")),
            Variation::new("after spaces", self.with_command_prefix("   ")),
        ];
        forms.into_iter().flatten().collect()
    }

    fn path_forms(&self) -> Vec<Variation> {
        // A real `x/..` resolves only where `x` exists.
        let detour = Path::new(self.subfolder.as_deref().unwrap_or("x")).join("..");
        let forms = [
            Variation::new("with a relative path", self.with_paths(|target| self.below_cwd(Path::new(""), target))),
            Variation::new("with an absolute path", self.with_paths(Path::to_owned)),
            Variation::new("with a path through ./", self.with_paths(|target| self.through(Path::new("."), target))),
            Variation::new("with a path through x/../", self.with_paths(|target| self.through(&detour, target))),
        ];
        forms.into_iter().flatten().collect()
    }

    fn content_forms(&self) -> Vec<Variation> {
        let filler = FILLER_LINE.repeat(FILLER_BYTES / FILLER_LINE.len() + 1);
        let awkward = "with quotes, backslashes, newlines and other scripts in the content";
        let forms = [
            Variation::new(awkward, self.with_more_content(AWKWARD_TEXT)),
            Variation::new("with 1 MB more content", self.with_more_content(&filler)),
        ];
        forms.into_iter().flatten().collect()
    }

    fn write_as_edit(&self) -> Option<Variation> {
        if self.tool.kind() != Some(Kind::Write) {
            return None;
        }
        let part = self.tool.parts(&agent::FALLBACK.tools).pop()?;
        let input = Object::default()
            .with("file_path", part.value(Key::Path)?)
            .with("old_string", "the old text")
            .with("new_string", part.value(Key::Content).unwrap_or_else(|| "".into()));
        Variation::new("as an edit", self.with_standard_tool(Kind::Edit, input))
    }

    fn started_in_subfolder(&self) -> Option<Variation> {
        let subfolder = self.subfolder.as_ref()?;
        let payload = match self.tool.kind() {
            Some(Kind::Shell) => self.with_command_prefix("cd .. && ")?,
            Some(Kind::Read | Kind::Write | Kind::Edit | Kind::Patch) => {
                self.with_paths(|target| self.below_cwd(Path::new(".."), target))?
            }
            Some(Kind::Glob | Kind::Grep) => self.with_absolute_folder()?,
            _ => self.with_input(self.tool.input.clone()),
        };
        let mut moved = payload.with("cwd", self.cwd.join(subfolder).as_path());
        // Outside a repository, the subfolder would be taken for a project of its own.
        if !self.root.join(".git").exists() {
            moved.set("project_root", self.root);
        }
        Variation::new(&format!("started in the subfolder {subfolder}"), Some(moved))
    }

    /// The target's path from `cwd`, after `prefix`. A target elsewhere keeps its absolute path.
    fn below_cwd(&self, prefix: &Path, target: &Path) -> PathBuf {
        target.strip_prefix(&self.cwd).map_or(target.to_owned(), |relative| prefix.join(relative))
    }

    /// The target's path with a step that leads nowhere new.
    fn through(&self, step: &Path, target: &Path) -> PathBuf {
        match (target.starts_with(&self.cwd), target.parent(), target.file_name()) {
            (false, Some(folder), Some(name)) => folder.join(step).join(name),
            _ => self.below_cwd(step, target),
        }
    }

    fn with_command_prefix(&self, prefix: &str) -> Option<Object> {
        if let Some(payload) = self.with_text_changed(Key::COMMAND, |command| format!("{prefix}{command}")) {
            return Some(payload);
        }
        // A command that is a list of words has no place for more shell text.
        let part = self.tool.parts(&agent::FALLBACK.tools).pop()?;
        let command = part.get("command")?.to_text();
        self.with_standard_tool(Kind::Shell, Object::default().with("command", format!("{prefix}{command}")))
    }

    /// `respell` is given each file's absolute path.
    fn with_paths(&self, respell: impl Fn(&Path) -> PathBuf) -> Option<Object> {
        let respell_text = |path: &str| {
            // The home folder is the same from anywhere.
            if path.starts_with('~') {
                return path.to_owned();
            }
            respell(&normalize(&self.cwd.join(path))).to_string_lossy().into_owned()
        };
        if self.tool.kind() != Some(Kind::Patch) {
            return self.with_text_changed(Key::Path, respell_text);
        }
        self.with_text_changed(Key::Patch, |patch| {
            let mut respelt = String::new();
            for line in patch.lines() {
                match PATCH_HEADERS.iter().find(|header| line.starts_with(**header)) {
                    Some(header) => respelt += &format!("{header}{}\n", respell_text(line[header.len()..].trim())),
                    None => respelt += &format!("{line}\n"),
                }
            }
            respelt
        })
    }

    fn with_more_content(&self, more: &str) -> Option<Object> {
        match self.tool.kind()? {
            Kind::Write => self.with_text_changed(Key::Content, |content| format!("{content}{more}")),
            Kind::Edit => self.with_text_changed(Key::New, |new| format!("{new}{more}")),
            _ => self.with_text_changed(Key::Patch, |patch| with_added_lines(patch, more)),
        }
    }

    /// A search with no folder looks in `cwd`.
    fn with_absolute_folder(&self) -> Option<Object> {
        let key = self.tool.key(Key::Folder)?;
        let input = self.tool.input.as_object()?;
        let folder = normalize(&self.cwd.join(input.text(key).unwrap_or_default()));
        Some(self.with_input(input.with(key, folder.as_path()).into()))
    }

    /// `None` when the input has no text under that key.
    fn with_text_changed(&self, key: Key, change: impl Fn(&str) -> String) -> Option<Object> {
        if let Some(bare_patch) = self.tool.input.as_str()
            && key == Key::Patch
        {
            return Some(self.with_input(change(&bare_patch).into()));
        }
        let name = self.tool.key(key)?;
        let input = self.tool.input.as_object()?;
        let text = input.text(name)?;
        Some(self.with_input(input.with(name, change(&text)).into()))
    }

    fn with_standard_tool(&self, kind: Kind, input: Object) -> Option<Object> {
        let name = agent::FALLBACK.tools.of_kind(kind)?.name;
        Some(self.with_input(input.into()).with("tool_name", name))
    }

    fn with_input(&self, input: Json) -> Object {
        // The key that names the event also says which dialect a typed command has.
        let fields = &self.call.fields;
        let event_key = if fields.has("event") && !fields.has("hook_event_name") { "event" } else { "hook_event_name" };
        let call = Object::default()
            .with(event_key, self.event_name)
            .with("cwd", self.cwd.as_path())
            .with("tool_name", self.tool.name.as_str())
            .with("tool_input", input);
        call.filled_from(fields)
    }
}

impl Variation {
    /// `None` when the call has no such form.
    fn new(form: &str, payload: Option<Object>) -> Option<Self> {
        Some(Self { form: form.to_owned(), payload: payload? })
    }
}

/// The patch with more lines after the last that it adds. One that adds none stays as it is.
fn with_added_lines(patch: &str, more: &str) -> String {
    let Some(last_added) = patch.rfind("\n+") else { return patch.to_owned() };
    let end = patch[last_added + 1..].find('\n').map_or(patch.len(), |offset| last_added + 1 + offset);
    format!("{}{}{}", &patch[..end], more.replace('\n', "\n+"), &patch[end..])
}

//! The same call in other forms, none of which may change a guard's verdict.

use std::path::{Path, PathBuf};

use super::Tester;
use super::cases::Expect;
use super::doubts::doubts;
use super::results::CaseResult;
use super::trial::{Trial, TrialInput};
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

impl Tester<'_> {
    /// Adds the results of the call's other forms. Only a `PreToolUse` call has any.
    pub(super) fn vary(&self, trial: &Trial, result: &mut CaseResult) {
        let call = trial.call();
        let Some(tool) = call.tool.as_ref().filter(|_| call.event == Event::PRE_TOOL_USE) else { return };
        // An agent may have several events before a tool, each with its own payload. A typed command stays on its own.
        let event_name = match trial.traces().next() {
            Some(trace) if trial.is_typed && trial.host.is_none() => trace.hook.event.name,
            _ => trial.decision.event,
        };
        let project = &trial.through_hookrun.config.project;
        let given_cwd = PathBuf::from(call.text("cwd"));
        let cwd = if given_cwd.is_absolute() { given_cwd } else { project.start.clone() };
        let subfolder = if project.start.starts_with(&project.root) { first_subfolder(&cwd) } else { None };
        let builder = Builder { call, event_name, tool, root: &project.root, cwd, subfolder };
        // The case itself is one of the forms of its path.
        let unchanged = Json::from(builder.with_input(tool.input.clone()));
        for (form, payload) in builder.forms() {
            if let Some(payload) = payload.filter(|payload| Json::from(payload.clone()) != unchanged)
                && let Some(problems) = self.problems_of_form(trial, payload.clone())
            {
                result.add_variation(&form, &payload, problems);
            }
        }
    }

    /// `None` for a form that names other files, as happens where a tool's paths start at the project root.
    fn problems_of_form(&self, original: &Trial, payload: Object) -> Option<Vec<String>> {
        let tried = self.run_trial(&TrialInput::new(None, payload), |varied| {
            if targets(varied.call()) != targets(original.call()) {
                return Ok(None);
            }
            // A deny in place of an ask is no hole.
            let expect = Expect::decision(Some(original.decision.decision.max(varied.decision.decision)));
            Ok(Some([expect.misses(&varied.decision), doubts(varied)].concat()))
        });
        tried.unwrap_or_else(|error| Some(vec![format!("{error:#}")]))
    }
}

fn targets(call: &Call) -> Vec<PathBuf> {
    let parts = call.tool.iter().flat_map(|tool| tool.parts(&agent::FALLBACK.tools));
    parts.filter_map(|part| Some(normalize(Path::new(&part.value(Key::Path)?.to_text())))).collect()
}

/// The first by name that is neither hidden nor a repository of its own.
fn first_subfolder(folder: &Path) -> Option<String> {
    let folders = folder.read_dir().ok()?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| !name.starts_with('.') && !folder.join(name).join(".git").exists()).min()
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
    /// How each form differs from the case, in words, with its whole payload if the call has that form.
    fn forms(&self) -> Vec<(String, Option<Object>)> {
        let mut forms = Vec::new();
        let mut add = |form: &str, payload| forms.push((form.to_owned(), payload));
        if let Some(command) = self.command() {
            for form in super::forms::forms(&command, self.tool.is_powershell()) {
                add(form.name, self.with_command(&form.command));
            }
        }
        if matches!(self.tool.kind(), Some(Kind::Write | Kind::Edit | Kind::Patch)) {
            // A real `x/..` resolves only where `x` exists.
            let detour = Path::new(self.subfolder.as_deref().unwrap_or("x")).join("..");
            add("with a relative path", self.with_paths(|target| self.below_cwd(Path::new(""), target)));
            add("with an absolute path", self.with_paths(Path::to_owned));
            add("with a path through ./", self.with_paths(|target| self.through(Path::new("."), target)));
            add("with a path through x/../", self.with_paths(|target| self.through(&detour, target)));
            let awkward = "with quotes, backslashes, newlines and other scripts in the content";
            add(awkward, self.with_more_content(AWKWARD_TEXT));
            let filler = FILLER_LINE.repeat(FILLER_BYTES / FILLER_LINE.len() + 1);
            add("with 1 MB more content", self.with_more_content(&filler));
        }
        if self.tool.kind() == Some(Kind::Write) {
            add("as an edit", self.write_as_edit());
        }
        if let Some(subfolder) = &self.subfolder {
            add(&format!("started in the subfolder {subfolder}"), self.started_in(subfolder));
        }
        forms
    }

    fn write_as_edit(&self) -> Option<Object> {
        let part = self.tool.parts(&agent::FALLBACK.tools).pop()?;
        let input = Object::default()
            .with("file_path", part.value(Key::Path)?)
            .with("old_string", "the old text")
            .with("new_string", part.value(Key::Content).unwrap_or_else(|| "".into()));
        self.with_standard_tool(Kind::Edit, input)
    }

    fn started_in(&self, subfolder: &str) -> Option<Object> {
        let payload = match self.tool.kind() {
            Some(Kind::Shell) => self.with_command(&format!("cd .. && {}", self.command()?))?,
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
        Some(moved)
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

    /// All that a shell tool's call runs, as one text.
    fn command(&self) -> Option<String> {
        let parts = self.tool.parts(&agent::FALLBACK.tools);
        let lines: Vec<String> = parts.iter().filter_map(|part| Some(part.value(Key::COMMAND)?.to_text())).collect();
        (self.tool.kind() == Some(Kind::Shell) && !lines.is_empty()).then(|| lines.join("\n"))
    }

    fn with_command(&self, command: &str) -> Option<Object> {
        let input = self.tool.input.as_object()?;
        match self.tool.key(Key::COMMAND) {
            Some(key) if input.text(key) == self.command() => Some(self.with_input(input.with(key, command).into())),
            // A command that is a list of words has no place for more shell text.
            _ => self.with_standard_tool(Kind::Shell, Object::default().with("command", command)),
        }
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
        let respell_line = |line: &str| match PATCH_HEADERS.iter().find(|header| line.starts_with(**header)) {
            Some(header) => format!("{header}{}\n", respell_text(line[header.len()..].trim())),
            None => format!("{line}\n"),
        };
        self.with_text_changed(Key::Patch, |patch| patch.lines().map(respell_line).collect())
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
        if let Some(bare_patch) = self.tool.input.as_str().filter(|_| key == Key::Patch) {
            return Some(self.with_input(change(&bare_patch).into()));
        }
        let (name, input) = (self.tool.key(key)?, self.tool.input.as_object()?);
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

/// The patch with more lines after the last that it adds. One that adds none stays as it is.
fn with_added_lines(patch: &str, more: &str) -> String {
    let Some(last_added) = patch.rfind("\n+") else { return patch.to_owned() };
    let end = patch[last_added + 1..].find('\n').map_or(patch.len(), |offset| last_added + 1 + offset);
    format!("{}{}{}", &patch[..end], more.replace('\n', "\n+"), &patch[end..])
}

//! The ways in which a script can end: what it has printed by then, and its exit code.
//!
//! Each text that a step prints is one ending, with the exit code that follows it in its branch. Each exit with a code
//! other than 0 is one too. So `echo '{"a":1}'; echo No >&2; exit 2` gives a `Json` ending and an `Exit` ending, both
//! with that JSON on stdout and the code 2. The agent's own decoder then says what each would mean.

use serde_json::Value;

use super::facts::{ScriptStep, StepKind, Text, holds_free_text};
use crate::base::model::Span;
use crate::code::program::library::Stream;
use crate::shell::{HOLE, Runs};

/// The key whose value the hook's event fills in, when the script computes it.
pub const EVENT_KEY: &str = "hookEventName";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EndingForm {
    /// A JSON answer on stdout, or text that was meant as one.
    Json,
    JsonOnStderr,
    /// Words on stdout.
    Text,
    /// An exit code other than 0.
    Exit,
}

pub struct ScriptEnding {
    pub form: EndingForm,
    pub span: Span,
    pub exit: i32,
    /// All that is on stdout by then.
    pub stdout: String,
    /// What the script prints at this place or, for an exit, last before it.
    pub said: String,
    /// Whether its branch prints on stderr.
    pub writes_stderr: bool,
    pub runs: Runs,
    pub handles_failure: bool,
    pub needs_an_option: bool,
}

#[derive(Default)]
pub struct Endings {
    pub known: Vec<ScriptEnding>,
    /// Where it prints something and then exits 0, on some calls.
    pub spoken_successes: Vec<ScriptEnding>,
    /// It prints something that may be an answer.
    pub has_unknown_answer: bool,
    pub has_unknown_exit: bool,
    /// On some calls it succeeds without a word.
    pub has_silent_exit: bool,
    /// On some calls it ends early.
    pub has_early_exit: bool,
}

impl Endings {
    pub fn of(steps: &[ScriptStep]) -> Self {
        let mut endings = Self::default();
        for (index, step) in steps.iter().enumerate() {
            let (before, after) = (&steps[..index], &steps[index + 1..]);
            match &step.action {
                StepKind::Print(stream, texts) => {
                    for text in texts {
                        endings.add_print(step, *stream, text, before, after);
                    }
                }
                StepKind::Exit(code) => endings.add_exit(step, *code, before),
            }
        }
        endings
    }

    fn add_print(
        &mut self,
        step: &ScriptStep,
        stream: Stream,
        printed: &Text,
        before: &[ScriptStep],
        after: &[ScriptStep],
    ) {
        // The condition around the step may be there to keep the default from being printed.
        if step.runs == Runs::Sometimes && printed.chosen == Runs::Otherwise {
            self.has_unknown_answer |= stream == Stream::Stdout;
            return;
        }
        let text = &printed.text;
        let (form, said) = match (classify(text), stream) {
            (TextKind::Json(json), Stream::Stdout) => (EndingForm::Json, json),
            (TextKind::Json(json), _) => (EndingForm::JsonOnStderr, json),
            (TextKind::Words, Stream::Stdout) => (EndingForm::Text, text.to_owned()),
            (printed, _) => {
                self.has_unknown_answer |= stream == Stream::Stdout && matches!(printed, TextKind::Unknown);
                return;
            }
        };
        let Some(exit) = exit_code_after(step, after) else {
            self.has_unknown_answer = true;
            return;
        };
        let stdout = match form {
            EndingForm::Json => printed_before(step, before) + &said,
            EndingForm::Text => said.clone(),
            _ => String::new(),
        };
        let writes_stderr =
            stream == Stream::Stderr || before.iter().chain(after).any(|other| is_on_stderr(step, other));
        let runs = step.runs.max(printed.chosen);
        self.known.push(ScriptEnding { form, exit, stdout, said, writes_stderr, runs, ..ScriptEnding::at(step) });
    }

    fn add_exit(&mut self, step: &ScriptStep, code: Option<i32>, before: &[ScriptStep]) {
        self.has_early_exit |= step.runs != Runs::Always;
        let mut said = String::new();
        for earlier in before.iter().filter(|earlier| earlier.branch == step.branch) {
            if let StepKind::Print(_, texts) = &earlier.action {
                said.extend(texts.iter().map(|printed| printed.text.as_str()));
                said.push('\n');
            }
        }
        match code {
            None => self.has_unknown_exit = true,
            Some(0) if step.runs == Runs::Always || step.handles_failure => {}
            Some(0) if said.is_empty() => self.has_silent_exit = true,
            Some(0) => self.spoken_successes.push(ScriptEnding { said, ..ScriptEnding::at(step) }),
            Some(exit) => {
                let stdout = printed_before(step, before);
                let writes_stderr = before.iter().any(|other| is_on_stderr(step, other));
                self.known.push(ScriptEnding { exit, stdout, said, writes_stderr, ..ScriptEnding::at(step) });
            }
        }
    }
}

impl ScriptEnding {
    fn at(step: &ScriptStep) -> Self {
        Self {
            form: EndingForm::Exit,
            span: step.span.clone(),
            exit: 0,
            stdout: String::new(),
            said: String::new(),
            writes_stderr: false,
            runs: step.runs,
            handles_failure: step.handles_failure,
            needs_an_option: step.needs_an_option,
        }
    }
}

/// The code of the first exit that follows a step in its branch, or else 0. `None` if that code is not known.
fn exit_code_after(step: &ScriptStep, after: &[ScriptStep]) -> Option<i32> {
    for later in after.iter().filter(|later| later.branch == step.branch) {
        if let StepKind::Exit(code) = later.action {
            return code;
        }
    }
    Some(0)
}

fn is_on_stderr(step: &ScriptStep, other: &ScriptStep) -> bool {
    other.branch == step.branch && matches!(other.action, StepKind::Print(Stream::Stderr, _))
}

/// What is surely on stdout when a step is reached.
fn printed_before(step: &ScriptStep, before: &[ScriptStep]) -> String {
    let mut stdout = String::new();
    for earlier in before {
        // A failure may have skipped the earlier step.
        let always_came_first =
            earlier.runs == Runs::Always && earlier.function == step.function && !step.handles_failure;
        if let StepKind::Print(Stream::Stdout, texts) = &earlier.action
            && let [Text { text, .. }] = texts.as_slice()
            && (always_came_first || earlier.branch == step.branch)
            && stdout.len() < 1024
        {
            match classify(text) {
                TextKind::Json(json) => stdout += &json,
                TextKind::Words => stdout += text,
                TextKind::Nothing | TextKind::Unknown => continue,
            }
            stdout.push('\n');
        }
    }
    stdout
}

enum TextKind {
    Nothing,
    /// With a string in each hole.
    Json(String),
    Words,
    Unknown,
}

fn classify(text: &str) -> TextKind {
    let text = text.trim().trim_end_matches("\\n");
    if text.is_empty() {
        return TextKind::Nothing;
    }
    if text.starts_with([HOLE, '"', '}']) {
        return TextKind::Unknown;
    }
    if !text.starts_with('{') {
        return TextKind::Words;
    }
    let json = with_holes_quoted(text);
    match serde_json::from_str::<Value>(&json) {
        Ok(value) if has_a_hole_that_counts(&value) => TextKind::Unknown,
        Ok(_) => TextKind::Json(json),
        // It may be one line of an answer, or whole once its holes are filled.
        Err(_) if text.contains(HOLE) && text.contains('"') => TextKind::Unknown,
        Err(_) if !text.ends_with('}') => TextKind::Unknown,
        Err(_) => TextKind::Json(text.to_owned()),
    }
}

fn with_holes_quoted(text: &str) -> String {
    let mut json = String::new();
    let mut is_in_string = false;
    let mut is_escaped = false;
    for character in text.chars() {
        if character == HOLE && !is_in_string {
            json.extend(['"', HOLE, '"']);
        } else {
            json.push(character);
        }
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
    json
}

fn has_a_hole_that_counts(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(HOLE),
        Value::Array(items) => items.iter().any(has_a_hole_that_counts),
        Value::Object(entries) => entries.iter().any(|(key, value)| {
            let is_filled_in = holds_free_text(key) || key == EVENT_KEY;
            key.contains(HOLE) || (!is_filled_in && has_a_hole_that_counts(value))
        }),
        _ => false,
    }
}

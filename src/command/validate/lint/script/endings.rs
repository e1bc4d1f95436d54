//! The ways in which a script can end. The agent's own decoder then says what each would mean.
//!
//! A script's steps are its prints and its exits, in the order of its text. The steps of one branch run together. Each
//! text that is printed gives an ending, and so does each exit with a code other than 0:
//!
//! ```text
//! if bad; then echo '{"a":1}'; echo No >&2; exit 2; fi     Json at the first echo, and Exit at the exit:
//!                                                          both have the code 2, and {"a":1} on stdout
//! echo 'All is well'                                       Text, with the code 0
//! ```
//!
//! There are two for the first branch because a finding points at the answer or at the exit, whichever is at fault.

use super::facts::{ScriptStep, StepKind, Text};
use super::printed::TextKind;
use crate::base::model::Span;
use crate::code::program::library::Stream;
use crate::command::validate::lint::wording::{REFUSAL, is_refusing_answer};
use crate::shell::Runs;

/// Text before an answer spoils it however long it is, so no more than this is gathered.
const MOST_PRINTED_BEFORE: usize = 1024;

/// The step that an ending is named for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndingForm {
    /// A JSON answer on stdout, or text that was meant as one.
    Json,
    JsonOnStderr,
    /// Words on stdout.
    Text,
    Exit,
}

pub struct ScriptEnding {
    pub form: EndingForm,
    pub span: Span,
    pub exit: i32,
    /// What the agent finds on stdout.
    pub stdout: String,
    /// What this step prints. For an exit, it is all that its branch has printed, on either stream.
    pub said: String,
    /// Whether its branch prints on stderr.
    pub writes_stderr: bool,
    /// This and the next two are as in `ScriptStep`.
    pub runs: Runs,
    pub handles_failure: bool,
    pub needs_an_option: bool,
}

#[derive(Default)]
pub struct Endings {
    pub known: Vec<ScriptEnding>,
    /// These may never happen, as in `answer=default; …; if changed; then echo "$answer"; fi`. So they are not
    /// reported, and only count as something that the script may do.
    pub doubtful: Vec<ScriptEnding>,
    /// Each early `exit 0` that follows a message.
    pub spoken_successes: Vec<ScriptEnding>,
    /// It has an early `exit 0` with no message.
    pub has_silent_exit: bool,
    /// It has an exit, with any code, that only some calls reach.
    pub has_early_exit: bool,
    /// It prints something that may be an answer, and that its text does not show.
    pub has_unknown_answer: bool,
    pub has_unknown_exit: bool,
}

/// One step, among the others of its script.
struct StepInScript<'s> {
    step: &'s ScriptStep,
    before: &'s [ScriptStep],
    after: &'s [ScriptStep],
}

impl ScriptEnding {
    /// Whether the script means to stop something by ending this way.
    pub fn is_refusal(&self) -> bool {
        match self.form {
            EndingForm::Json | EndingForm::JsonOnStderr => is_refusing_answer(&self.said),
            EndingForm::Exit => REFUSAL.is_match(&self.said) || is_refusing_answer(&self.said),
            EndingForm::Text => false,
        }
    }
}

impl Endings {
    pub fn of(steps: &[ScriptStep]) -> Self {
        let mut endings = Self::default();
        for (index, step) in steps.iter().enumerate() {
            let here = StepInScript { step, before: &steps[..index], after: &steps[index + 1..] };
            match &step.action {
                StepKind::Print(stream, texts) => {
                    for text in texts {
                        endings.add_print(&here, *stream, text);
                    }
                }
                StepKind::Exit(code) => endings.add_exit(&here, *code),
            }
        }
        endings
    }

    fn add_print(&mut self, here: &StepInScript, stream: Stream, printed: &Text) {
        let is_on_stdout = stream == Stream::Stdout;
        let (form, said, stdout) = match TextKind::of(&printed.text) {
            TextKind::Json(json) if is_on_stdout => (EndingForm::Json, json.clone(), here.stdout_so_far() + &json),
            TextKind::Json(json) => (EndingForm::JsonOnStderr, json, String::new()),
            TextKind::Words if is_on_stdout => (EndingForm::Text, printed.text.clone(), printed.text.clone()),
            TextKind::Unknown if is_on_stdout => return self.has_unknown_answer = true,
            _ => return,
        };
        let Some(exit) = here.next_exit_code() else { return self.has_unknown_answer = true };
        let writes_stderr = !is_on_stdout || here.has_stderr_in(here.before) || here.has_stderr_in(here.after);
        let runs = here.step.runs.max(printed.chosen);
        let ending = ScriptEnding { form, exit, stdout, said, writes_stderr, runs, ..here.plain_success() };
        let is_a_default_under_a_test = printed.chosen == Runs::Otherwise && here.step.runs == Runs::Sometimes;
        if is_a_default_under_a_test { self.doubtful.push(ending) } else { self.known.push(ending) }
    }

    fn add_exit(&mut self, here: &StepInScript, code: Option<i32>) {
        let is_early = here.step.runs != Runs::Always;
        self.has_early_exit |= is_early;
        let Some(exit) = code else { return self.has_unknown_exit = true };
        let ending = ScriptEnding { exit, said: here.said_in_branch(), ..here.plain_success() };
        if exit != 0 {
            let (stdout, writes_stderr) = (here.stdout_so_far(), here.has_stderr_in(here.before));
            self.known.push(ScriptEnding { stdout, writes_stderr, ..ending });
        } else if is_early && !here.step.handles_failure {
            if ending.said.is_empty() { self.has_silent_exit = true } else { self.spoken_successes.push(ending) }
        }
    }
}

impl StepInScript<'_> {
    /// An `exit 0` at this step, with nothing printed.
    fn plain_success(&self) -> ScriptEnding {
        ScriptEnding {
            form: EndingForm::Exit,
            span: self.step.span.clone(),
            exit: 0,
            stdout: String::new(),
            said: String::new(),
            writes_stderr: false,
            runs: self.step.runs,
            handles_failure: self.step.handles_failure,
            needs_an_option: self.step.needs_an_option,
        }
    }

    /// What those of `steps` do that are in this step's branch.
    fn in_branch<'o>(&self, steps: &'o [ScriptStep]) -> impl Iterator<Item = &'o StepKind> {
        steps.iter().filter(|other| other.branch == self.step.branch).map(|other| &other.action)
    }

    fn has_stderr_in(&self, steps: &[ScriptStep]) -> bool {
        self.in_branch(steps).any(|action| matches!(action, StepKind::Print(Stream::Stderr, _)))
    }

    /// That of the first exit that follows in the branch, or else 0. `None` if it is not known.
    fn next_exit_code(&self) -> Option<i32> {
        for action in self.in_branch(self.after) {
            if let StepKind::Exit(code) = action {
                return *code;
            }
        }
        Some(0)
    }

    fn said_in_branch(&self) -> String {
        let mut said = String::new();
        for action in self.in_branch(self.before) {
            if let StepKind::Print(_, texts) = action {
                said.extend(texts.iter().map(|printed| printed.text.as_str()));
                said.push('\n');
            }
        }
        said
    }

    /// What is surely on stdout when this step is reached. A step that may print one of several texts adds nothing.
    fn stdout_so_far(&self) -> String {
        let mut stdout = String::new();
        for earlier in self.before.iter().filter(|earlier| self.surely_follows(earlier)) {
            let StepKind::Print(Stream::Stdout, texts) = &earlier.action else { continue };
            let [Text { text, .. }] = texts.as_slice() else { continue };
            match TextKind::of(text) {
                _ if stdout.len() >= MOST_PRINTED_BEFORE => break,
                TextKind::Json(json) => stdout += &format!("{json}\n"),
                TextKind::Words => stdout += &format!("{text}\n"),
                TextKind::Blank | TextKind::Unknown => {}
            }
        }
        stdout
    }

    fn surely_follows(&self, earlier: &ScriptStep) -> bool {
        // The failure that this step handles may have skipped any earlier one.
        let is_on_every_path =
            earlier.runs == Runs::Always && earlier.function == self.step.function && !self.step.handles_failure;
        is_on_every_path || earlier.branch == self.step.branch
    }
}

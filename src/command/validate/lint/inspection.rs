//! One hook's command as it would start, with the code that it runs and the answers that this code can give.

use super::body::Body;
use super::script::endings::{EVENT_KEY, Ending, Form};
use super::script::facts::HOLE;
use super::script::shell::Input;
use super::wording;
use crate::base::model;
use crate::base::model::{Answer, Environment, Outcome, Verdict};
use crate::contract::{Call, Dialect, Hook, Launch, LaunchContext, Run};
use crate::process::{Language, Program};
use crate::shell::Runs;

pub struct Inspection<'a> {
    pub hook: &'a Hook,
    pub context: LaunchContext<'a>,
    pub launch: Launch,
    /// The hook's own command comes first.
    pub bodies: Vec<Body>,
    /// It runs code that could not be read, which may read the payload and may answer.
    pub has_unseen_code: bool,
    pub judged: Vec<Judged>,
}

/// What the hook's agent makes of one way in which a body ends.
pub struct Judged {
    /// An index into the bodies.
    pub body: usize,
    /// An index into that body's known endings.
    ending: usize,
    pub answer: Answer,
}

impl Judged {
    /// Whether the agent stops, asks, or tells the model that something is wrong.
    pub fn blocks(&self) -> bool {
        blocks(&self.answer)
    }
}

pub fn blocks(answer: &Answer) -> bool {
    matches!(answer.verdict, Verdict::Deny | Verdict::Ask) || answer.feedback.is_some() || answer.halt.is_some()
}

impl Inspection<'_> {
    pub fn dialect(&self) -> &'static Dialect {
        self.hook.dialect()
    }

    /// The language of the hook's own command. A program with `args` has none.
    pub fn language(&self) -> Option<Language> {
        match &self.launch.program {
            Program::Script { language, .. } => Some(*language),
            Program::Direct(_) => None,
        }
    }

    /// Whether a body is a command for PowerShell or cmd, which is read as POSIX shell only to find its scripts.
    pub fn is_foreign(&self, body: &Body) -> bool {
        body.started_by.is_none() && matches!(self.language(), Some(Language::PowerShell | Language::Cmd))
    }

    pub fn is_on_windows(&self) -> bool {
        self.context.environment.platform().is_windows()
    }

    /// What the agent itself sets, whatever this machine's environment holds.
    pub fn agents_variables(&self) -> Environment {
        self.environment_from(Environment::HOME_VARIABLE, "/")
    }

    /// The hook's environment, if the agent were started with one variable alone.
    pub fn environment_from(&self, name: &str, value: &str) -> Environment {
        let environment = Environment::from_iter([(name, value)]).on_platform(self.context.environment.platform());
        let launch = LaunchContext { environment: &environment, ..self.context }.prepare();
        launch.map(|launch| launch.environment).unwrap_or_default()
    }

    pub fn ending(&self, judged: &Judged) -> &Ending {
        &self.bodies[judged.body].reading.endings.known[judged.ending]
    }

    /// Puts every ending to the dialect's own decoder.
    pub fn judge_endings(&mut self) {
        let mut judged = Vec::new();
        for (body_index, body) in self.bodies.iter().enumerate() {
            for (index, ending) in body.reading.endings.known.iter().enumerate() {
                let is_reached = body.has_arguments || !ending.needs_an_option;
                if is_reached && (body.answers || ending.form == Form::Exit) {
                    judged.push(Judged { body: body_index, ending: index, answer: self.judge(body, ending, None) });
                }
            }
        }
        self.judged = judged;
    }

    pub fn judge(&self, body: &Body, ending: &Ending, call: Option<&Call>) -> Answer {
        // Another program, or a helper function, may give the reason.
        let may_write_stderr = ending.writes_stderr
            || self.has_unseen_code
            || self.bodies.iter().any(|body| body.facts().uses_the_machine || body.reading.writes_stderr());
        let stderr = if ending.exit != 0 && may_write_stderr { "a reason" } else { "" };
        let stdout = if body.answers { self.with_event_name(&ending.stdout) } else { String::new() };
        self.decode(ending.exit, &stdout, stderr, call)
    }

    pub fn decode(&self, exit: i32, stdout: &str, stderr: &str, call: Option<&Call>) -> Answer {
        let mut outcome = Outcome::new(model::Ending::Exited(exit));
        outcome.stdout = stdout.into();
        outcome.stderr = stderr.into();
        self.dialect().answer_for(&Run { call, ..Run::of(self.hook, &outcome) })
    }

    /// A script that computes the event's name is taken to get it right.
    fn with_event_name(&self, stdout: &str) -> String {
        let name = self.hook.event.name;
        let mut text = stdout.to_owned();
        for space in ["", " "] {
            let key = format!("\"{EVENT_KEY}\":{space}");
            text = text.replace(&format!("{key}\"{HOLE}\""), &format!("{key}\"{name}\""));
        }
        text
    }

    pub fn can_block(&self) -> bool {
        self.judged.iter().any(Judged::blocks)
    }

    /// Whether it may answer in a way that its text does not show.
    pub fn may_answer_otherwise(&self) -> bool {
        let is_open = |body: &Body| {
            let endings = &body.reading.endings;
            endings.has_unknown_exit || (body.answers && endings.has_unknown_answer)
        };
        self.has_unseen_code || self.bodies.iter().any(is_open)
    }

    /// Whether it is there to stop some calls or prompts, whether or not it can.
    pub fn is_guard(&self) -> bool {
        let is_meant_to_stop = |judged: &Judged| {
            let ending = self.ending(judged);
            !ending.handles_failure && (judged.blocks() || wording::is_refusal(ending))
        };
        self.hook.event.event.is_gate() && self.judged.iter().any(is_meant_to_stop)
    }

    /// Whether a body runs whenever the hook does.
    pub fn always_runs(&self, body: &Body) -> bool {
        self.starts_of(body).all(|(parent, index)| parent.commands()[index].runs == Runs::Always)
    }

    /// Whether a body's stdin is the agent's own stream, and not a pipe from another command.
    pub fn inherits_stdin(&self, body: &Body) -> bool {
        let inherits = |parent: &Body, index: usize| {
            parent.shell().is_some_and(|shell| shell.flow.inputs[index] == Input::Inherited)
        };
        self.starts_of(body).all(|(parent, index)| inherits(parent, index))
    }

    /// Each body above this one, with the index of its command that leads down to it.
    fn starts_of(&self, body: &Body) -> impl Iterator<Item = (&Body, usize)> {
        let starts = std::iter::successors(body.started_by, |start| self.bodies[start.body].started_by);
        starts.map(|start| (&self.bodies[start.body], start.command))
    }

    /// The bodies whose stdin is the payload.
    pub fn payload_readers(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| body.gets_payload)
    }

    /// Whether it surely never reads the payload.
    pub fn ignores_stdin(&self) -> bool {
        let reads = |body: &Body| body.facts().reads_stdin || body.reading.opens_stdin_by_path();
        !self.has_unseen_code && !self.payload_readers().any(reads)
    }
}

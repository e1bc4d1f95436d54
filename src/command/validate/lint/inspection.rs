//! One hook's command as it would start, with the code that it runs and the answers that this code can give.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use super::body::Body;
use super::script::endings::{EndingForm, ScriptEnding};
use super::script::facts::{Facts, StdinSource, StepKind};
use super::script::printed::EVENT_KEY;
use crate::base::files::find_program;
use crate::base::model;
use crate::base::model::{Answer, Environment, Outcome, Platform, Verdict};
use crate::code::program::library::Stream;
use crate::code::{HookCode, Link, LinkKind};
use crate::contract::{Call, Dialect, Hook, Launch, LaunchContext, Run};
use crate::process::{Language, Program};
use crate::shell::{HOLE, Sink};
use crate::tool::Tool;

pub struct Inspection<'a> {
    pub hook: &'a Hook,
    pub context: LaunchContext<'a>,
    pub launch: &'a Launch,
    pub code: &'a HookCode,
    /// One for each unit of the code.
    pub with_libraries: &'a [Rc<Body<'a>>],
    /// The hook's own command comes first.
    pub bodies: Vec<&'a Body<'a>>,
    /// It runs code that could not be read, which may read the payload and may answer.
    pub has_unseen_code: bool,
    pub judged: Vec<Judged<'a>>,
    agents_variables: OnceCell<Environment>,
}

/// What the hook's agent makes of one way in which a body ends.
pub struct Judged<'a> {
    pub body: &'a Body<'a>,
    pub ending: &'a ScriptEnding,
    pub answer: Answer,
}

/// Whether the agent stops, asks, or tells the model that something is wrong.
pub fn blocks(answer: &Answer) -> bool {
    matches!(answer.verdict, Verdict::Deny | Verdict::Ask) || answer.feedback.is_some() || answer.halt.is_some()
}

impl<'a> Inspection<'a> {
    /// Puts every ending to the dialect's own decoder.
    pub fn new(context: LaunchContext<'a>, launch: &'a Launch, code: &'a HookCode, all: &'a [Rc<Body<'a>>]) -> Self {
        let bodies: Vec<&Body> = all.iter().map(Rc::as_ref).filter(|body| !body.is_library).collect();
        let has_unseen_code = bodies.iter().any(|body| body.facts().has_unseen_code)
            || code.links.iter().any(|link| leads_to_unseen_code(link, code, all));
        let mut inspection = Self {
            hook: context.hook,
            context,
            launch,
            code,
            with_libraries: all,
            bodies,
            has_unseen_code,
            judged: Vec::new(),
            agents_variables: OnceCell::new(),
        };
        for body in inspection.bodies.clone() {
            for ending in body.endings().known.iter().filter(|ending| body.has_arguments || !ending.needs_an_option) {
                if body.answers || ending.form == EndingForm::Exit {
                    inspection.judged.push(Judged { body, ending, answer: inspection.judge(body, ending, None) });
                }
            }
        }
        inspection
    }

    pub fn dialect(&self) -> &'static Dialect {
        self.hook.dialect()
    }

    /// The agent's name, for a message.
    pub fn title(&self) -> &'static str {
        self.dialect().title
    }

    /// The language of the hook's own command. A program with `args` has none.
    pub fn language(&self) -> Option<Language> {
        match &self.launch.program {
            Program::Script { language, .. } => Some(*language),
            Program::Direct(_) => None,
        }
    }

    pub fn matches(&self, tool: &Tool) -> bool {
        self.hook.selector.matcher.test_any(tool.name_and_aliases()) == Ok(true)
    }

    pub fn is_on_windows(&self) -> bool {
        self.context.environment.platform().is_windows()
    }

    /// Whether one of its shell scripts gives a variable a value.
    pub fn assigns(&self, name: &str) -> bool {
        self.bodies.iter().any(|body| body.shell().assigned.contains(name))
    }

    /// Whether it runs programs or opens files.
    pub fn uses_the_machine(&self) -> bool {
        self.bodies.iter().any(|body| body.facts().uses_the_machine)
    }

    /// Whether this machine surely lacks a program. It says nothing of another system's.
    pub fn lacks(&self, name: &str) -> bool {
        self.context.environment.platform() == Platform::CURRENT
            && !self.assigns("PATH")
            && !name.contains(HOLE)
            && find_program(name.as_ref(), &self.launch.environment, &self.launch.cwd).is_none()
    }

    /// What the agent itself sets, whatever this machine's environment holds.
    pub fn agents_variables(&self) -> &Environment {
        self.agents_variables.get_or_init(|| self.environment_from(Environment::HOME_VARIABLE, "/"))
    }

    /// The agent's variable for the folder that the hook's scripts belong in: its plugin's, or else its project's.
    pub fn root_variable(&self) -> Option<String> {
        let plugin = self.hook.source.plugin_root();
        let variables = self.agents_variables();
        let holders = variables.iter().filter(|(_, value)| *value == plugin.unwrap_or(self.context.folder()));
        // While a plugin is being written, its folder is the project's too.
        let names = holders.map(|(name, _)| name.to_string_lossy().into_owned());
        names.max_by_key(|name| name.contains("PLUGIN") == plugin.is_some())
    }

    /// Advice for a path that leads to its script only on some machines, or from some folders.
    pub fn start_at_the_root(&self) -> String {
        self.root_variable().map_or("Give its full path".into(), |root| format!("Start it with \"${root}\"/"))
    }

    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.context.project.root).unwrap_or(path).display().to_string()
    }

    /// The hook's environment, if the agent were started with one variable alone.
    pub fn environment_from(&self, name: &str, value: &str) -> Environment {
        let environment = Environment::from_iter([(name, value)]).on_platform(self.context.environment.platform());
        let launch = LaunchContext { environment: &environment, ..self.context }.prepare();
        launch.map(|launch| launch.environment).unwrap_or_default()
    }

    pub fn judge(&self, body: &Body, ending: &ScriptEnding, call: Option<&Call>) -> Answer {
        // Another program, or a helper function, may give the reason.
        let mut steps = self.bodies.iter().flat_map(|body| &body.facts().steps);
        let may_write_stderr = ending.writes_stderr
            || self.has_unseen_code
            || self.uses_the_machine()
            || steps.any(|step| matches!(step.action, StepKind::Print(Stream::Stderr, _)));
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

    pub fn blocking(&self) -> impl Iterator<Item = &Judged<'a>> {
        self.judged.iter().filter(|judged| blocks(&judged.answer))
    }

    pub fn can_block(&self) -> bool {
        self.blocking().next().is_some()
    }

    /// Whether it may answer in a way that its text does not show.
    pub fn may_answer_otherwise(&self) -> bool {
        let is_open = |body: &Body| {
            let endings = body.endings();
            let may_block = || endings.doubtful.iter().any(|ending| blocks(&self.judge(body, ending, None)));
            endings.has_unknown_exit || (body.answers && (endings.has_unknown_answer || may_block()))
        };
        self.has_unseen_code || self.bodies.iter().copied().any(is_open)
    }

    /// Whether it is there to stop some calls or prompts, whether or not it can.
    pub fn is_guard(&self) -> bool {
        let is_meant_to_stop =
            |judged: &Judged| !judged.ending.handles_failure && (blocks(&judged.answer) || judged.ending.is_refusal());
        self.hook.event.event.is_gate() && self.judged.iter().any(is_meant_to_stop)
    }

    /// The bodies whose stdin is the payload.
    pub fn payload_readers(&self) -> impl Iterator<Item = &'a Body<'a>> {
        self.bodies.iter().copied().filter(|body| body.gets_payload)
    }

    /// Whether it surely never reads the payload.
    pub fn ignores_stdin(&self) -> bool {
        let reads = |body: &Body| {
            body.facts().reads_stdin || body.facts().stream_paths.iter().any(|path| path.stream == Stream::Stdin)
        };
        !self.has_unseen_code && !self.payload_readers().any(reads)
    }
}

/// Whether a link leads to code that is not judged, and that may read the payload or answer.
fn leads_to_unseen_code(link: &Link, code: &HookCode, bodies: &[Rc<Body>]) -> bool {
    let (from, to) = (&bodies[link.from], link.unit.map(|unit| &bodies[unit]));
    if link.kind == LinkKind::Imports && (!from.is_library || from.is_imported) {
        // A module that only holds rules and helpers leaves all of that to the script.
        let is_inert = |facts: &Facts| {
            !facts.reads_stdin && !facts.has_unseen_code && !facts.uses_the_machine && facts.steps.is_empty()
        };
        return !to.is_some_and(|module| !module.is_library || is_inert(module.facts()));
    }
    let Some(step) = code.step(link).filter(|_| link.runs_code() && !from.is_library) else { return false };
    let has_streams = *from.input_of(step.index) != StdinSource::Other || step.stdout == Sink::Stdout;
    to.is_none_or(|body| body.is_library) && (has_streams || link.kind == LinkKind::Sources || link.runner == "eval")
}

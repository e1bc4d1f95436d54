//! One piece of code that a hook runs, with its part in the hook: whether it gets the payload, and whether it answers.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use super::reading::Scripts;
use super::script::Analysis;
use super::script::endings::Endings;
use super::script::facts::{Facts, ShellFacts, StdinSource, StepKind};
use crate::base::document::Document;
use crate::base::model::Span;
use crate::code::{HookCode, Link, LinkKind, Unit};
use crate::contract::LaunchContext;
use crate::shell::{FlowStep, Runs, SimpleCommand, Sink, Word, is_shell};

/// In a longer command, a finding points at all of it, since each search would take too long.
const LONGEST_SEARCHED: usize = 16 << 10;

pub struct Body<'c> {
    pub unit: &'c Unit,
    scripts: &'c Scripts,
    analysis: OnceCell<Rc<Analysis>>,
    /// For messages.
    pub name: String,
    /// The file that holds its text.
    pub document: Rc<Document>,
    /// Where the document has that text, in quotes and with escapes. `None` when it is the whole document.
    pub quoted_at: Option<Span>,
    /// `None` for the hook's own command, and for a library.
    pub started_by: Option<BodyStart<'c>>,
    /// A script sources or imports it, or Python or JavaScript starts it. What it does then depends on how it is
    /// called, so it is only checked for whether it can run.
    pub is_library: bool,
    /// It is a module of a body that is no library, or of such a module.
    pub is_imported: bool,
    /// Its stdin is the payload.
    pub gets_payload: bool,
    /// Its stdout is the hook's.
    pub answers: bool,
    pub has_arguments: bool,
    /// Its own text is its interpreter's stdin.
    pub is_here_text: bool,
    /// For each command, whether any path through the hook leads to it.
    taken: Vec<bool>,
    is_taken: bool,
}

/// The shell command that starts a body.
#[derive(Clone)]
pub struct BodyStart<'c> {
    pub parent: Rc<Body<'c>>,
    pub step: &'c FlowStep,
}

/// One for each unit.
pub fn bodies<'c>(code: &'c HookCode, context: &LaunchContext, scripts: &'c Scripts) -> Vec<Rc<Body<'c>>> {
    let mut is_started = vec![false; code.units.len()];
    for link in code.links.iter().filter(|link| code.step(link).is_none_or(|step| step.is_reached)) {
        is_started[link.unit.unwrap_or(0)] = true;
    }
    let mut bodies: Vec<Rc<Body>> = Vec::new();
    for (index, unit) in code.units.iter().enumerate() {
        let mut body = Body {
            unit,
            scripts,
            analysis: OnceCell::new(),
            name: "the command".into(),
            document: context.hook.document.clone(),
            quoted_at: Some(context.hook.span.clone()),
            started_by: None,
            is_library: false,
            is_imported: false,
            gets_payload: true,
            answers: true,
            has_arguments: false,
            is_here_text: false,
            taken: vec![unit.flow.is_cut; unit.source.script.commands.len()],
            is_taken: true,
        };
        for step in &unit.flow.steps {
            body.taken[step.index] |= step.is_reached;
        }
        if let Some(link) = unit.link.map(|link| &code.links[link]) {
            let parent = &bodies[link.from];
            body.is_taken = parent.is_taken && is_started[index];
            body.name = format!("the {} code", unit.runner);
            (body.document, body.quoted_at) = (parent.document.clone(), Some(parent.locate(&link.at)));
            body.take_part(parent, link, code.step(link));
        }
        if let Some(file) = &unit.file {
            body.name = file.path().strip_prefix(&context.project.root).unwrap_or(file.path()).display().to_string();
            (body.document, body.quoted_at) = (file.document.clone(), None);
        }
        bodies.push(body.into());
    }
    bodies
}

impl<'c> BodyStart<'c> {
    /// The words that a shell is given for itself, as `-e` in `bash -e guard.sh`.
    pub fn shell_options(&self) -> &'c [Word] {
        let command = &self.step.command;
        let own_count = command.arguments().len() - command.code_arguments().len();
        if is_shell(command.name()) { &command.arguments()[..own_count] } else { &[] }
    }
}

impl<'c> Body<'c> {
    fn take_part(&mut self, parent: &Rc<Self>, link: &Link, step: Option<&'c FlowStep>) {
        if link.kind == LinkKind::Imports && step.is_none() && !parent.is_library && self.does_the_work_of(parent) {
            self.gets_payload = parent.gets_payload;
            self.answers = parent.answers;
            self.has_arguments = parent.has_arguments;
            self.started_by = parent.started_by.clone();
            return;
        }
        let is_run = (link.kind == LinkKind::Starts && link.runner != "eval")
            || (link.kind == LinkKind::Sources && parent.unit.is_in_config);
        let Some(step) = step.filter(|_| is_run && !parent.is_library && parent.unit.source.is_sound_shell()) else {
            self.is_library = true;
            self.is_imported = link.kind == LinkKind::Imports && (!parent.is_library || parent.is_imported);
            return;
        };
        self.is_here_text = self.unit.file.is_none() && step.command.inline_code().is_none();
        self.has_arguments =
            link.kind == LinkKind::Sources || self.is_here_text || !step.command.code_arguments().is_empty();
        let is_fed_the_payload =
            [StdinSource::Inherited, StdinSource::Payload(Vec::new())].contains(parent.input_of(step.index));
        self.gets_payload = parent.gets_payload && is_fed_the_payload && !self.is_here_text;
        self.answers = parent.answers && step.stdout == Sink::Stdout;
        self.started_by = Some(BodyStart { parent: parent.clone(), step });
    }

    /// Whether a script only calls this module, as in `from guard import main; main()`. It is then no library.
    fn does_the_work_of(&self, script: &Self) -> bool {
        let only_exits = script.facts().steps.iter().all(|step| matches!(step.action, StepKind::Exit(None)));
        let only_calls = only_exits && !script.facts().reads_stdin && !script.facts().has_unseen_code;
        only_calls && self.facts().reads_stdin && self.facts().uncalled_functions <= 1
    }

    pub fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| self.scripts.analysis(&self.unit.source))
    }

    pub fn endings(&self) -> &Endings {
        &self.analysis().endings
    }

    pub fn facts(&self) -> &Facts {
        &self.analysis().facts
    }

    pub fn shell(&self) -> &ShellFacts {
        &self.facts().shell
    }

    /// Whether it runs under `set -e`.
    pub fn stops_on_failure(&self) -> bool {
        self.options().any(|option| option == "errexit" || has_letter(option, 'e'))
    }

    pub fn has_pipefail(&self) -> bool {
        self.options().any(|option| option == "pipefail")
    }

    fn options(&self) -> impl Iterator<Item = &String> {
        let given = self.started_by.iter().flat_map(BodyStart::shell_options).map(|word| &word.text);
        given.chain(&self.shell().options)
    }

    /// As they are written. Empty for any language but shell.
    pub fn commands(&self) -> &'c [SimpleCommand] {
        if self.unit.source.shell_error.is_none() { &self.unit.source.script.commands } else { &[] }
    }

    pub fn input_of(&self, command: usize) -> &StdinSource {
        self.shell().inputs.get(&command).unwrap_or(&StdinSource::Other)
    }

    pub fn path(&self) -> Option<&'c Path> {
        Some(self.unit.file.as_ref()?.path())
    }

    pub fn text(&self) -> &'c str {
        &self.unit.source.text
    }

    pub fn text_at(&self, span: &Span) -> &'c str {
        self.text().get(span.clone()).unwrap_or_default()
    }

    /// Whether it is run by `sh`, which is dash on some systems and bash on others.
    pub fn is_under_sh(&self) -> bool {
        matches!(self.unit.runner.as_str(), "sh" | "dash")
    }

    /// Each start above this body, the nearest first.
    pub fn starts(&self) -> impl Iterator<Item = &BodyStart<'c>> {
        std::iter::successors(self.started_by.as_ref(), |start| start.parent.started_by.as_ref())
    }

    /// Whether it runs whenever the hook does.
    pub fn always_runs(&self) -> bool {
        self.starts().all(|start| start.step.runs == Runs::Always)
    }

    /// False for a command in a branch that this machine surely does not take.
    pub fn takes(&self, command: usize) -> bool {
        self.is_taken && self.taken.get(command) == Some(&true)
    }

    pub fn takes_place(&self, span: &Span) -> bool {
        let commands = self.commands();
        let next = commands.partition_point(|command| command.span.end <= span.start);
        let is_inside = commands.get(next).is_some_and(|command| !span.is_empty() && command.span.start <= span.start);
        if is_inside { self.takes(next) } else { self.is_taken }
    }

    /// The place in the document of a place in its text. Where escapes hide that, it is all of the text.
    pub fn locate(&self, span: &Span) -> Span {
        let Some(whole) = &self.quoted_at else { return span.clone() };
        let piece = self.text_at(span);
        if piece.is_empty() || whole.len() > LONGEST_SEARCHED {
            return whole.clone();
        }
        let earlier_copies = self.text_at(&(0..span.start)).matches(piece).count();
        let written = self.document.text.get(whole.clone()).unwrap_or_default();
        let escaped = escape(piece);
        let escaped_twice = escape(&escaped);
        for spelling in [escaped.as_str(), piece, &escaped_twice] {
            if let Some((offset, _)) = written.match_indices(spelling).nth(earlier_copies) {
                return whole.start + offset..whole.start + offset + spelling.len();
            }
        }
        whole.clone()
    }
}

/// Whether a word such as `-eu` has a short option.
pub fn has_letter(word: &str, option: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(option)
}

/// A text as it is written between double quotes.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}

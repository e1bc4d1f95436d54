//! Many answers into one decision, in configuration order.

use std::collections::BTreeSet;
use std::mem;

use super::plan::Step;
use super::{Firing, Options, Trace};
use crate::contract::{Call, Hook, Trust};
use crate::json::Json;
use crate::load::Config;
use crate::model::text::{non_blank, shorten};
use crate::model::{
    Answer, Code, Decision, Ending, Event, HookOutcome, HookRun, Notice, RunCode, Status, Verdict, milliseconds,
};
use crate::tool::ToolCall;

pub struct Fold<'a> {
    config: &'a Config<'a>,
    /// The call as the next hook gets it.
    pub call: Call,
    pub decision: Decision,
    options: Options,
    original_input: Option<Json>,
    /// Rewrites that are not passed on yet.
    next_tool: Option<ToolCall>,
    next_result: Option<Json>,
    votes: Vec<(Verdict, Option<String>)>,
    dialect: DialectState,
    /// Why some hook did not judge the call.
    unjudged: Vec<String>,
    traces: Vec<Trace<'a>>,
}

#[derive(Default)]
struct DialectState {
    input_before: Option<Json>,
    allowed_parts: Vec<bool>,
    allow_reasons: Vec<Option<String>>,
    /// Each text so far, with the hook, the verdict and the kind of text that it came as.
    said: BTreeSet<((usize, Verdict, usize), String)>,
}

impl<'a> Fold<'a> {
    pub fn new(config: &'a Config, call: &Call, options: Options) -> Self {
        Self {
            config,
            call: call.clone(),
            decision: Decision::new(call.event),
            options,
            original_input: call.tool.as_ref().map(|tool| tool.input.clone()),
            next_tool: None,
            next_result: None,
            votes: Vec::new(),
            dialect: DialectState::default(),
            unjudged: Vec::new(),
            traces: Vec::new(),
        }
    }

    pub fn has_denied(&self) -> bool {
        self.votes.iter().any(|(verdict, _)| *verdict == Verdict::Deny)
    }

    pub fn begin_dialect(&mut self, parts: usize) {
        let input_before = self.call.tool.as_ref().map(|tool| tool.input.clone());
        self.dialect =
            DialectState { input_before, allowed_parts: vec![false; parts.max(1)], ..DialectState::default() };
    }

    pub fn end_dialect(&mut self) {
        self.pass_on();
        let DialectState { input_before, allowed_parts, allow_reasons, .. } = mem::take(&mut self.dialect);
        if self.input_unless(input_before.as_ref()).is_some() {
            self.votes.retain(|(verdict, _)| *verdict != Verdict::Allow);
        }
        // To allow one file of a patch is not to allow the patch.
        if allowed_parts.iter().all(|is_allowed| *is_allowed) {
            self.votes.extend(allow_reasons.into_iter().map(|reason| (Verdict::Allow, reason)));
        }
    }

    /// Gives later hooks the rewrites so far. True when the tool's input is a new one.
    pub fn pass_on(&mut self) -> bool {
        if let Some(result) = self.next_result.take() {
            self.call.result = Some(result.clone());
            self.decision.updated_result = Some(result);
        }
        self.next_tool.take().map(|tool| self.call.tool = Some(tool)).is_some()
    }

    /// The tool's input, if it is no longer `before`.
    fn input_unless(&self, before: Option<&Json>) -> Option<&Json> {
        let (now, before) = (&self.call.tool.as_ref()?.input, before?);
        (!now.is_same(before) && now != before).then_some(now)
    }

    /// `part` is the index of the part that the run judged.
    pub fn add(&mut self, trace: Trace<'a>, part: usize) {
        let (hook, answer) = (trace.hook, self.without_repeats(&trace));
        self.decision.hooks.push(entry(hook, outcome_of(&trace), Some(&trace)));
        if let Some(fault) = &answer.fault {
            self.failed(fault.code, hook, &fault.what);
        }
        if trace.outcome.as_ref().is_some_and(|outcome| outcome.stdout.truncated || outcome.stderr.truncated) {
            let kibibytes = hook.dialect().streams.cap >> 10;
            self.notice(RunCode::Truncated, hook, &format!("printed more than {kibibytes} KiB; the rest was dropped"));
        }
        match answer.verdict {
            Verdict::None => {}
            Verdict::Allow => {
                self.dialect.allowed_parts.get_mut(part).into_iter().for_each(|is_allowed| *is_allowed = true);
                self.dialect.allow_reasons.push(answer.reason.clone());
            }
            Verdict::Ask => self.votes.push((Verdict::Ask, answer.reason.clone())),
            Verdict::Deny if trace.answer.reason.is_none() => self.deny(format!("{} denied it", hook.label())),
            Verdict::Deny => self.votes.push((Verdict::Deny, answer.reason.clone())),
        }
        if let (Some(input), Some(tool), Some(part)) = (&answer.input, &self.call.tool, &trace.part) {
            let unusable = |why| format!("gave a rewrite that cannot be used: {why}");
            match tool.restore(part, input.clone()).and_then(|input| tool.with_input(input).map_err(unusable)) {
                Ok(tool) => self.next_tool = Some(tool),
                Err(why) => self.deny(format!("{} {why}", hook.label())),
            }
        }
        self.next_result = answer.result.clone().or(self.next_result.take());
        self.decision.context.extend(answer.context.clone());
        self.decision.feedback.extend(answer.feedback.clone());
        self.decision.messages.extend(answer.message.clone());
        let halt = answer
            .halt
            .as_ref()
            .map(|why| non_blank(why).unwrap_or_else(|| format!("{} ended the turn", hook.label())));
        self.decision.halt = self.decision.halt.take().or(halt);
        if self.options.traces {
            self.traces.push(trace);
        }
    }

    /// A hook that runs for each file of a patch often says the same for each.
    fn without_repeats(&mut self, Trace { hook, answer, .. }: &Trace<'a>) -> Answer {
        let mut fresh = answer.clone();
        for (kind, text) in
            [&mut fresh.reason, &mut fresh.context, &mut fresh.feedback, &mut fresh.message].into_iter().enumerate()
        {
            let place = (std::ptr::from_ref(*hook).addr(), answer.verdict, kind);
            *text = text.take().filter(|text| {
                self.dialect.allowed_parts.len() == 1 || self.dialect.said.insert((place, text.clone()))
            });
        }
        fresh
    }

    /// Records a hook that matched and did not run.
    pub fn skip(&mut self, step: &Step) {
        let hook = step.hook;
        self.decision.hooks.push(entry(hook, HookOutcome::Skipped, None));
        // A relative path may have found another script here, and only an approval from here would show that one.
        let start = &self.config.project.start;
        let from_here = step.status == Status::Changed && start.starts_with(&hook.source.folder);
        let folder = if from_here { start } else { &hook.source.folder };
        let skipped = |why: &str| format!("was skipped: {why}. Look it over with {}", self.config.remedy(folder));
        match step.status {
            Status::Untrusted if hook.source.trust == Trust::Withheld => {
                self.failed(RunCode::Untrusted, hook, &skipped("the project's setting for its plugin is not approved"));
            }
            Status::Untrusted => self.failed(RunCode::Untrusted, hook, &skipped("it is not approved")),
            Status::Changed => {
                let what =
                    skipped(&format!("{} has changed since it was approved", step.detail.as_deref().unwrap_or("it")));
                self.changed(Notice::new(RunCode::Changed, format!("{} {what}", hook.label()), hook.path()));
            }
            // Loading has left the notice.
            Status::Unsupported => {
                let why = step.detail.as_deref().unwrap_or("hookrun cannot run its kind");
                self.unjudged(format!("{} was skipped: {why}", hook.label()));
            }
            _ => {}
        }
    }

    /// Editing a guard must not be a way to switch it off.
    pub fn changed(&mut self, notice: Notice) {
        if self.call.event == Event::PRE_TOOL_USE {
            self.votes.push((Verdict::Ask, Some(notice.message.clone())));
        }
        self.unjudged(notice.message.clone());
        self.decision.notices.push(notice);
    }

    pub fn undecided(&mut self, hook: &Hook) {
        let matcher = shorten(hook.selector.text.as_deref().unwrap_or_default(), 80);
        let what = format!("was skipped: its matcher '{matcher}' is too costly to decide for this call. Simplify it");
        self.failed(Code::BadMatcher, hook, &what);
    }

    pub fn unjudged(&mut self, why: String) {
        self.unjudged.push(why);
    }

    fn failed(&mut self, code: impl ToString, hook: &Hook, what: &str) {
        self.unjudged(format!("{} {what}", hook.label()));
        self.notice(code, hook, what);
    }

    fn notice(&mut self, code: impl ToString, hook: &Hook, what: &str) {
        self.decision.notices.push(Notice::new(code, format!("{} {what}", hook.label()), hook.path()));
    }

    fn deny(&mut self, reason: String) {
        self.votes.push((Verdict::Deny, Some(reason)));
    }

    pub fn finish(mut self, original: &Call) -> Firing<'a> {
        let (event, halt) = (self.call.event, self.decision.halt.clone());
        self.decision.notices.dedup();
        self.unjudged.dedup();
        let updated_input = self.input_unless(self.original_input.as_ref()).cloned();
        if event.is_stop() && halt.is_some() {
            self.votes.clear();
        } else if !self.has_denied() {
            if self.options.fail_closed && event.is_gate() {
                mem::take(&mut self.unjudged).iter().for_each(|why| self.deny(format!("--fail-closed: {why}")));
            }
            if self.options.no_rewrite && updated_input.is_some() {
                self.deny("--no-rewrite: a hook rewrote the tool's input".into());
            }
            halt.into_iter().filter(|_| event == Event::USER_PROMPT_SUBMIT).for_each(|why| self.deny(why));
        }
        let verdict = self.votes.iter().map(|(verdict, _)| *verdict).max().unwrap_or_default();
        let reasons = self.votes.into_iter().filter(|vote| vote.0 == verdict).filter_map(|(_, reason)| reason);
        let decision = Decision {
            decision: verdict,
            reason: reasons.reduce(|lines, line| lines + "\n" + &line),
            updated_input: updated_input.filter(|_| verdict != Verdict::Deny),
            ..self.decision
        };
        Firing { call: original.clone(), decision, traces: self.traces, left_out: Vec::new() }
    }
}

fn outcome_of(Trace { outcome, answer, .. }: &Trace) -> HookOutcome {
    let blocks = answer.verdict == Verdict::Deny || answer.feedback.is_some();
    match (outcome.as_ref().map(|outcome| &outcome.ending), answer.fault.as_ref().map(|fault| fault.code)) {
        (None, _) => HookOutcome::Async,
        (Some(Ending::TimedOut(_)), _) => HookOutcome::TimedOut,
        (_, None | Some(RunCode::BadOutput)) if blocks => HookOutcome::Denied,
        (_, Some(_)) => HookOutcome::Failed,
        (_, None) => HookOutcome::Ok,
    }
}

fn entry(hook: &Hook, outcome: HookOutcome, trace: Option<&Trace>) -> HookRun {
    let ran = trace.and_then(|trace| trace.outcome.as_ref());
    HookRun {
        dialect: hook.dialect().name,
        source: hook.path().display().to_string(),
        line: hook.line(),
        command: hook.handler.describe(),
        outcome,
        exit_code: ran.and_then(|ran| ran.exit_code()),
        duration_ms: ran.map_or(0.0, |ran| milliseconds(ran.duration)),
    }
}

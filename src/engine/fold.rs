//! Many answers into one decision, in configuration order.

use std::collections::HashSet;
use std::mem;

use super::schedule::hook_notice;
use super::{Firing, LeftOut, Options, Trace};
use crate::contract::{Call, Hook};
use crate::json::{Json, Wire};
use crate::model::text::non_blank;
use crate::model::{Answer, Decision, Ending, Event, HookOutcome, HookRun, Notice, RunCode, Verdict, milliseconds};
use crate::tool::{Part, ToolCall, result_text};

/// The field of `extra` that widens what the agent may do, and so stands or falls with an `allow`.
const GRANTS: &str = "updatedPermissions";

pub struct Fold<'a> {
    /// The call as the next hook gets it.
    pub call: Call,
    pub left_out: Vec<LeftOut<'a>>,
    original: Call,
    options: Options,
    decision: Decision,
    votes: Vec<Vote>,
    has_denied: bool,
    /// Rewrites that are not passed on yet.
    next_tool: Option<ToolCall>,
    next_result: Option<Json>,
    dialect: DialectState,
    /// The hook whose runs are being added, and the texts that it has given.
    speaker: Option<&'a Hook>,
    said: HashSet<Said>,
    /// Why the call was not fully judged. `--fail-closed` denies with these.
    failures: Vec<String>,
    once_hooks_done: Vec<&'a Hook>,
    traces: Vec<Trace<'a>>,
}

struct Vote {
    verdict: Verdict,
    reason: Option<String>,
}

/// An `allow` is a vote only once all of a dialect's hooks have run.
#[derive(Default)]
struct DialectState {
    input_before: Option<Json>,
    allowed_parts: Vec<bool>,
    allow_reasons: Vec<Option<String>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Said {
    role: Role,
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Reason(Verdict),
    Context,
    Feedback,
    Message,
}

/// A run that is over, or that nobody waits for.
pub struct Ended<'a> {
    pub trace: Trace<'a>,
    /// The index of the part that it judged.
    part_index: usize,
}

impl<'a> Ended<'a> {
    pub fn new(hook: &'a Hook, part: Option<Part>, part_index: usize, payload: Wire) -> Self {
        Self { trace: Trace { hook, part, payload, outcome: None, answer: Answer::default() }, part_index }
    }

    /// Frees what the fold does not read.
    pub fn drop_output(&mut self) {
        if let Some(outcome) = &mut self.trace.outcome {
            outcome.stdout.bytes = Vec::new();
            outcome.stderr.bytes = Vec::new();
        }
        if self.trace.answer.input.is_none() {
            self.trace.part = None;
        }
    }
}

impl<'a> Fold<'a> {
    pub fn new(call: Call, options: Options) -> Self {
        Self {
            original: call.clone(),
            decision: Decision::new(call.event),
            call,
            left_out: Vec::new(),
            options,
            votes: Vec::new(),
            has_denied: false,
            next_tool: None,
            next_result: None,
            dialect: DialectState::default(),
            speaker: None,
            said: HashSet::new(),
            failures: Vec::new(),
            once_hooks_done: Vec::new(),
            traces: Vec::new(),
        }
    }

    pub fn has_denied(&self) -> bool {
        self.has_denied
    }

    /// Whether the decision would be `allow` if nothing more were added.
    pub fn would_allow(&self) -> bool {
        self.strongest_verdict() == Verdict::Allow
    }

    /// The file of the first hook that matched.
    pub fn first_matched_source(&self) -> Option<&str> {
        self.decision.hooks.first().map(|run| run.source.as_str())
    }

    /// The tool call as the caller made it.
    pub fn original_tool(&self) -> Option<&ToolCall> {
        self.original.tool.as_ref()
    }

    /// The tool's input, if hooks have changed it.
    pub fn updated_input(&self) -> Option<&Json> {
        self.input_if_not(&self.original_tool()?.input)
    }

    /// The `once` hooks that have had their run. They keep it when the call is denied.
    pub fn once_hooks_done(&self) -> &[&'a Hook] {
        if self.has_denied { &[] } else { &self.once_hooks_done }
    }

    pub fn begin_dialect(&mut self, part_count: usize) {
        self.dialect.input_before = self.call.tool.as_ref().map(|tool| tool.input.clone());
        self.set_part_count(part_count);
    }

    /// A rewrite can change the number of parts, and no hook has allowed the new ones.
    pub fn set_part_count(&mut self, part_count: usize) {
        if self.dialect.allowed_parts.len() != part_count.max(1) {
            self.dialect.allowed_parts = vec![false; part_count.max(1)];
        }
    }

    pub fn end_dialect(&mut self) {
        self.pass_rewrites_on();
        let DialectState { input_before, allowed_parts, allow_reasons } = mem::take(&mut self.dialect);
        if input_before.is_some_and(|before| self.input_if_not(&before).is_some()) {
            self.withdraw_allows();
        }
        // To allow one file of a patch is not to allow the patch.
        if !allowed_parts.contains(&false) {
            for reason in allow_reasons {
                self.vote(Verdict::Allow, reason);
            }
        }
    }

    /// Gives later hooks the rewrites so far. True when the tool's input is a new one.
    pub fn pass_rewrites_on(&mut self) -> bool {
        if let Some(result) = self.next_result.take() {
            self.call.result = Some(result.clone());
            self.decision.updated_result_text = Some(result_text(&result).to_text());
            self.decision.updated_result = Some(result);
        }
        let Some(tool) = self.next_tool.take() else { return false };
        self.call.tool = Some(tool);
        true
    }

    pub fn withdraw_allows(&mut self) {
        self.votes.retain(|vote| vote.verdict != Verdict::Allow);
    }

    pub fn vote(&mut self, verdict: Verdict, reason: Option<String>) {
        self.has_denied |= verdict == Verdict::Deny;
        self.votes.push(Vote { verdict, reason });
    }

    /// Like `vote`, for a voter that may be asked twice.
    pub fn vote_once(&mut self, verdict: Verdict, reason: String) {
        if !self.votes.iter().any(|vote| vote.reason.as_ref() == Some(&reason)) {
            self.vote(verdict, Some(reason));
        }
    }

    /// A notice that repeats the one before it is left out, as when a hook fails for each file of a patch.
    pub fn notice(&mut self, notice: Notice) {
        if self.decision.notices.last() != Some(&notice) {
            self.decision.notices.push(notice);
        }
    }

    /// Gives `--fail-closed` a reason to deny.
    pub fn fail_if_closed(&mut self, why: String) {
        if self.failures.last() != Some(&why) {
            self.failures.push(why);
        }
    }

    /// A notice that some guard has not judged the call.
    pub fn not_judged(&mut self, notice: Notice) {
        self.fail_if_closed(notice.message.clone());
        self.notice(notice);
    }

    /// Editing a guard must not be a way to switch it off.
    pub fn changed(&mut self, notice: Notice) {
        if self.call.event == Event::PRE_TOOL_USE {
            self.vote(Verdict::Ask, Some(notice.message.clone()));
        }
        self.not_judged(notice);
    }

    pub fn skipped(&mut self, hook: &Hook) {
        self.decision.hooks.push(hook_run(hook, HookOutcome::Skipped));
    }

    pub fn add(&mut self, Ended { trace, part_index }: Ended<'a>) {
        let Trace { hook, answer, .. } = &trace;
        if !self.speaker.is_some_and(|speaker| std::ptr::eq(speaker, *hook)) {
            self.speaker = Some(hook);
            self.said.clear();
        }
        self.add_run(&trace);
        self.add_verdict(hook, answer, part_index);
        if let (Some(input), Some(part)) = (&answer.input, &trace.part) {
            self.add_rewrite(hook, part, input);
        }
        if answer.result.is_some() {
            self.next_result = answer.result.clone();
        }
        self.add_texts(hook, answer);
        self.decision.add_extra(&answer.extra);
        if self.options.traces {
            self.traces.push(trace);
        }
    }

    fn add_run(&mut self, trace: &Trace<'a>) {
        let hook = trace.hook;
        let mut run = hook_run(hook, outcome_of(trace));
        if let Some(fault) = &trace.answer.fault {
            self.not_judged(hook_notice(fault.code, hook, &fault.what));
        }
        if let Some(outcome) = &trace.outcome {
            run.exit_code = outcome.exit_code();
            run.duration_ms = milliseconds(outcome.duration);
            if outcome.stdout.truncated || outcome.stderr.truncated {
                let what = format!("printed more than {} KiB; the rest was dropped", hook.dialect().streams.cap >> 10);
                self.notice(hook_notice(RunCode::Truncated, hook, &what));
            }
        }
        if hook.once && (run.exit_code == Some(0) || run.outcome == HookOutcome::Async) {
            self.once_hooks_done.push(hook);
        }
        self.decision.hooks.push(run);
    }

    fn add_verdict(&mut self, hook: &Hook, answer: &Answer, part_index: usize) {
        let reason = match (answer.verdict, &answer.reason) {
            (Verdict::Deny, None) => Some(format!("{} denied it", hook.label())),
            (_, reason) => reason.clone(),
        };
        let reason = self.if_new(Role::Reason(answer.verdict), reason);
        match answer.verdict {
            Verdict::None => {}
            Verdict::Allow => {
                if let Some(is_allowed) = self.dialect.allowed_parts.get_mut(part_index) {
                    *is_allowed = true;
                }
                self.dialect.allow_reasons.push(reason);
            }
            Verdict::Ask | Verdict::Deny => self.vote(answer.verdict, reason),
        }
    }

    fn add_rewrite(&mut self, hook: &Hook, part: &Part, input: &Json) {
        let Some(tool) = &self.call.tool else { return };
        let rewritten = tool.restore(part, input.clone()).and_then(|input| {
            tool.with_input(input).map_err(|why| format!("gave a rewrite that cannot be used: {why}"))
        });
        match rewritten {
            // A hook that gives one part back unchanged has not undone its rewrite of another spelling of that part.
            Ok(same) if same.input.is_same(&tool.input) && self.dialect.allowed_parts.len() > 1 => {}
            Ok(tool) => self.next_tool = Some(tool),
            Err(why) => {
                let reason = self.if_new(Role::Reason(Verdict::Deny), Some(format!("{} {why}", hook.label())));
                self.vote(Verdict::Deny, reason);
            }
        }
    }

    fn add_texts(&mut self, hook: &Hook, answer: &Answer) {
        if let Some(context) = self.if_new(Role::Context, answer.context.clone()) {
            self.decision.context.push(context);
        }
        if let Some(feedback) = self.if_new(Role::Feedback, answer.feedback.clone()) {
            self.decision.feedback.push(feedback);
        }
        if let Some(message) = self.if_new(Role::Message, answer.message.clone()) {
            self.decision.messages.push(message);
        }
        if let (Some(why), None) = (&answer.halt, &self.decision.halt) {
            self.decision.halt = Some(non_blank(why).unwrap_or_else(|| format!("{} ended the turn", hook.label())));
        }
    }

    /// A hook that runs for each file of a patch often says the same for each.
    fn if_new(&mut self, role: Role, text: Option<String>) -> Option<String> {
        let text = text?;
        let runs_once = self.dialect.allowed_parts.len() == 1;
        if runs_once || self.said.insert(Said { role, text: text.clone() }) { Some(text) } else { None }
    }

    fn input_if_not(&self, before: &Json) -> Option<&Json> {
        let now = &self.call.tool.as_ref()?.input;
        if now.is_same(before) || now == before { None } else { Some(now) }
    }

    fn strongest_verdict(&self) -> Verdict {
        self.votes.iter().map(|vote| vote.verdict).max().unwrap_or_default()
    }

    pub fn finish(mut self) -> Firing<'a> {
        if self.call.event.is_stop() && self.decision.halt.is_some() {
            self.votes.clear();
        } else if !self.has_denied {
            self.add_own_denials();
        }
        let verdict = self.strongest_verdict();
        if verdict != Verdict::Deny {
            self.decision.updated_input = self.updated_input().cloned();
        }
        if verdict != Verdict::Allow {
            self.decision.extra.remove(GRANTS);
        }
        let winners = self.votes.into_iter().filter(|vote| vote.verdict == verdict);
        let reasons: Vec<String> = winners.filter_map(|vote| vote.reason).collect();
        self.decision.decision = verdict;
        self.decision.reason = (!reasons.is_empty()).then(|| reasons.join("\n"));
        Firing { call: self.original, decision: self.decision, traces: self.traces, left_out: self.left_out }
    }

    /// The denials that no hook gave.
    fn add_own_denials(&mut self) {
        let event = self.call.event;
        if self.options.fail_closed && event.is_gate() {
            for why in mem::take(&mut self.failures) {
                self.vote(Verdict::Deny, Some(format!("--fail-closed: {why}")));
            }
        }
        if self.options.no_rewrite && self.updated_input().is_some() {
            self.vote(Verdict::Deny, Some("--no-rewrite: a hook rewrote the tool's input".into()));
        }
        if event == Event::USER_PROMPT_SUBMIT && self.decision.halt.is_some() {
            self.vote(Verdict::Deny, self.decision.halt.clone());
        }
    }
}

fn outcome_of(Trace { outcome, answer, .. }: &Trace) -> HookOutcome {
    let Some(outcome) = outcome else { return HookOutcome::Async };
    if matches!(outcome.ending, Ending::TimedOut(_)) {
        return HookOutcome::TimedOut;
    }
    let blocks = answer.verdict == Verdict::Deny || answer.feedback.is_some();
    match answer.fault.as_ref().map(|fault| fault.code) {
        None | Some(RunCode::BadOutput) if blocks => HookOutcome::Denied,
        Some(_) => HookOutcome::Failed,
        None => HookOutcome::Ok,
    }
}

fn hook_run(hook: &Hook, outcome: HookOutcome) -> HookRun {
    HookRun {
        dialect: hook.dialect().name,
        source: hook.path().display().to_string(),
        line: hook.line(),
        command: hook.handler.describe(),
        outcome,
        exit_code: None,
        duration_ms: 0.0,
    }
}

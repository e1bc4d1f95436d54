//! Many answers into one decision, in configuration order.
//!
//! Each dialect's runs are added between `begin_dialect` and `end_dialect`, and `finish` gives the decision.

mod answer;
mod omitted;
mod run;
mod votes;

use std::collections::HashSet;
use std::mem;
use std::path::Path;

use answer::Given;
use omitted::Unjudged;
pub use run::{Ended, hook_notice};
use votes::Votes;

use super::omission::Consequence;
use super::{Firing, LeftOut, Options, Trace};
use crate::base::json::Json;
use crate::base::model::{Decision, Event, Notice, Verdict};
use crate::contract::{Call, Hook};
use crate::run::load::AwaitingTrust;
use crate::tool::{Readings, ToolCall, result_text};

/// The field of `extra` that widens what the agent may do, and so stands or falls with an `allow`.
const GRANTS: &str = "updatedPermissions";

pub struct Fold<'a> {
    /// The call as the next hook gets it.
    pub call: Call,
    /// The other ways in which `call` can be read.
    pub readings: Readings,
    pub votes: Votes,
    pub left_out: Vec<LeftOut<'a>>,
    /// The call as the caller made it.
    original: Call,
    options: Options,
    decision: Decision,
    /// Rewrites that are not passed on yet.
    next_tool: Option<ToolCall>,
    next_result: Option<Json>,
    dialect: DialectState,
    /// The texts that each hook has given.
    given: HashSet<Given>,
    /// What did not judge the call, with the words for the model.
    unjudged: Vec<Unjudged>,
    waiting: AwaitingTrust,
    /// The most that a waiting hook costs.
    cost_of_waiting: Consequence,
    /// The file of the first hook that the call waited for.
    pub first_guard: Option<&'a Path>,
    /// The same, of the hooks that saw the call only as that of another tool.
    pub first_guard_of_recognised: Option<&'a Path>,
    once_hooks_done: Vec<&'a Hook>,
    traces: Vec<Trace<'a>>,
}

/// An `allow` is a vote only once all of a dialect's hooks have run.
#[derive(Default)]
struct DialectState {
    /// The tool's input as this dialect got it.
    input_before: Option<Json>,
    /// For each part of the call, whether a hook has allowed it.
    allowed_parts: Vec<bool>,
    allow_reasons: Vec<Option<String>>,
}

impl<'a> Fold<'a> {
    pub fn new(call: Call, options: Options) -> Self {
        Self {
            original: call.clone(),
            decision: Decision::new(call.event),
            call,
            readings: Readings::default(),
            left_out: Vec::new(),
            options,
            votes: Votes::default(),
            next_tool: None,
            next_result: None,
            dialect: DialectState::default(),
            given: HashSet::new(),
            unjudged: Vec::new(),
            waiting: AwaitingTrust::default(),
            cost_of_waiting: Consequence::Nothing,
            first_guard: None,
            first_guard_of_recognised: None,
            once_hooks_done: Vec::new(),
            traces: Vec::new(),
        }
    }

    pub fn has_denied(&self) -> bool {
        self.votes.strongest() == Verdict::Deny
    }

    /// The tool call as the caller made it.
    pub fn original_tool(&self) -> Option<&ToolCall> {
        self.original.tool.as_ref()
    }

    /// The call before a tool, in every way that it can be read.
    pub fn every_reading(&self) -> Vec<ToolCall> {
        let likeliest = self.call.tool.iter().filter(|_| self.call.event.is_before_tool());
        likeliest.chain(self.readings.all.iter().map(|reading| &reading.call)).cloned().collect()
    }

    /// The tool's input, if hooks have changed it.
    pub fn updated_input(&self) -> Option<&Json> {
        self.input_changed_from(&self.original_tool()?.input)
    }

    /// The `once` hooks that have had their run. They keep it when the call is denied.
    pub fn once_hooks_done(&self) -> &[&'a Hook] {
        if self.has_denied() { &[] } else { &self.once_hooks_done }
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
        if input_before.is_some_and(|before| self.input_changed_from(&before).is_some()) {
            self.votes.withdraw_allows();
        }
        // To allow one file of a patch is not to allow the patch.
        if !allowed_parts.contains(&false) {
            for reason in allow_reasons {
                self.votes.add(Verdict::Allow, reason);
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

    /// A notice that repeats the one before it is left out, as when a hook fails for each file of a patch.
    pub fn notice(&mut self, notice: Notice) {
        if self.decision.notices.last() != Some(&notice) {
            self.decision.notices.push(notice);
        }
    }

    /// The tool's input, if it is no longer `before`.
    fn input_changed_from(&self, before: &Json) -> Option<&Json> {
        let now = &self.call.tool.as_ref()?.input;
        if now.is_same(before) || now == before { None } else { Some(now) }
    }

    pub fn finish(mut self) -> Firing<'a> {
        self.add_waiting_notice();
        if self.call.event.is_stop() && self.decision.halt.is_some() {
            self.votes = Votes::default();
        } else if !self.has_denied() {
            self.vote_for_the_unjudged();
            if self.options.no_rewrite && self.updated_input().is_some() {
                self.votes.add(Verdict::Deny, Some("--no-rewrite: a hook rewrote the tool's input".into()));
            }
            if self.call.event == Event::USER_PROMPT_SUBMIT && self.decision.halt.is_some() {
                self.votes.add(Verdict::Deny, self.decision.halt.clone());
            }
        }
        let verdict = self.votes.strongest();
        if verdict != Verdict::Deny {
            self.decision.updated_input = self.updated_input().cloned();
        }
        if verdict != Verdict::Allow {
            self.decision.extra.remove(GRANTS);
        }
        self.decision.decision = verdict;
        self.decision.reason = self.votes.into_reason();
        Firing { call: self.original, decision: self.decision, traces: self.traces, left_out: self.left_out }
    }
}

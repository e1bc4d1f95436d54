//! How a script answers: what it prints, and how it exits.

use super::FactReader;
use crate::code::program::library::{self, Purpose, Stream};
use crate::code::program::{CallNode, Meaning, NodeId, Shape, TreeNode};
use crate::command::validate::lint::script::facts::{ExitLoss, ScriptStep, StepKind};
use crate::command::validate::lint::wording;
use crate::shell::{HOLE, Runs};

impl FactReader<'_> {
    /// The stream that an expression names, as `sys.stderr` does.
    pub(super) fn stream(&self, id: NodeId) -> Option<Stream> {
        if let Purpose::Stream(stream) = library::purpose(&self.values.global(id)?) { Some(stream) } else { None }
    }

    pub(super) fn print(&mut self, node: &TreeNode, usual: Stream, call: &CallNode) {
        let stream = call.keyword("file").map_or(Some(usual), |file| self.stream(file));
        if let (Some(stream), Some(first)) = (stream, call.arguments.first()) {
            self.step(node, StepKind::Print(stream, self.texts.printed(*first)));
        }
    }

    /// As `io.TextIOWrapper(sys.stdout.buffer)` does, to set the encoding.
    pub(super) fn wraps_stdout(&self, id: NodeId) -> bool {
        let Shape::Call(call) = self.tree.kind(id) else { return false };
        let wrapped = call.arguments.first().and_then(|first| self.values.global(*first));
        wrapped.is_some_and(|name| name.starts_with("sys.stdout"))
    }

    pub(super) fn exit(&mut self, node: &TreeNode, code: Option<NodeId>) {
        let values = code.map(|code| self.values.of(code)).unwrap_or_default();
        if values.is_empty() {
            return self.step(node, StepKind::Exit(Some(0)));
        }
        for value in values {
            let Meaning::Literal(literal) = value else {
                self.step(node, StepKind::Exit(None));
                continue;
            };
            // In `sys.exit(main())` the choice is made where `main` returns, so the exit is placed there.
            let is_given_here = Some(literal) == code;
            let place = if is_given_here { node } else { &self.tree.nodes[literal] };
            match self.tree.kind(literal) {
                Shape::Scalar(number) => self.step(place, StepKind::Exit(number.parse().ok())),
                // Python prints a text that it is given as the code, and exits 1.
                _ => {
                    self.step(place, StepKind::Print(Stream::Stderr, self.texts.printed(literal)));
                    self.step(place, StepKind::Exit(Some(1)));
                }
            }
            if !is_given_here && let Some(step) = self.facts.steps.last_mut() {
                step.runs = Runs::Sometimes;
            }
        }
    }

    /// An early `return` with no value, or 0, from a function that always runs, as `main` does.
    pub(super) fn leaves_the_script(&self, node: &TreeNode, value: Option<NodeId>) -> bool {
        let always_runs =
            node.context.function.is_none_or(|function| self.values.function_runs[function] == Runs::Always);
        let gives_nothing = value.is_none_or(|value| matches!(self.tree.constant(value), Some("0" | "null")));
        always_runs && gives_nothing && node.context.runs != Runs::Always
    }

    /// A refusal that is thrown ends the script with exit 1.
    pub(super) fn uncaught(&mut self, node: &TreeNode, error: NodeId) {
        let Shape::Call(call) = self.tree.kind(error) else { return };
        let is_an_error =
            self.values.called_global(call).is_some_and(|name| name.ends_with("Error") || name == "Exception");
        let Some(&message) = call.arguments.first() else { return };
        let texts = self.texts.printed(message);
        if is_an_error && texts.iter().any(|text| wording::announces_a_block(&text.text)) {
            self.step(node, StepKind::Print(Stream::Stderr, texts));
            self.step(node, StepKind::Exit(Some(1)));
        }
    }

    /// `main()` in place of `sys.exit(main())`. Only a 2 is surely meant as an exit code.
    pub(super) fn discarded_code(&mut self, mut id: NodeId) {
        if let Shape::Call(CallNode { target, method: Some(method), .. }) = self.tree.kind(id)
            && method == "catch"
        {
            id = *target;
        }
        let Shape::Call(CallNode { target, method: None, .. }) = self.tree.kind(id) else { return };
        let Some(function) = self.values.function_named_by(*target) else { return };
        if self.values.callers[function].len() != 1 {
            return;
        }
        for &returned in &self.tree.functions[function].returns {
            if matches!(self.tree.kind(returned), Shape::Scalar(code) if code == "2") {
                let code = &self.tree.nodes[returned];
                self.step(code, StepKind::Exit(Some(2)));
                let help = "Exit with what the function returns, as in `sys.exit(main())` or `process.exit(main())`";
                let loss = ExitLoss { span: self.tree.nodes[id].span.clone(), how: "this call", help };
                self.facts.lost_exits.insert(code.span.clone(), loss);
            }
        }
    }

    pub(super) fn note_if_caught(&mut self, exit: &TreeNode) {
        let Some(start) = self.exit_handler(exit) else { return };
        let help = "`sys.exit` raises an exception: write `except Exception`, which lets that one through";
        let loss = ExitLoss { span: start..start + "except".len(), how: "this `except`", help };
        self.facts.lost_exits.insert(exit.span.clone(), loss);
    }

    /// Where the `except` starts that catches an exit here, in this function or around its only call.
    fn exit_handler<'n>(&'n self, mut node: &'n TreeNode) -> Option<usize> {
        const DEEPEST: usize = 4;
        for _ in 0..DEEPEST {
            if node.context.exit_handler.is_some() {
                return node.context.exit_handler;
            }
            let [caller] = self.values.callers[node.context.function?][..] else { return None };
            node = &self.tree.nodes[caller];
        }
        None
    }
}

pub(super) fn prints_plain_text(step: &ScriptStep) -> bool {
    let StepKind::Print(Stream::Stdout, texts) = &step.action else { return false };
    texts.iter().all(|printed| !printed.text.trim_start().starts_with(['{', HOLE]))
}

pub(super) fn may_catch_an_exception(node: &TreeNode) -> bool {
    match &node.kind {
        Shape::Call(call) => matches!(call.method.as_deref(), Some("catch" | "then")),
        Shape::Text(text) => text == "uncaughtException" || text == "unhandledRejection",
        _ => node.context.is_in_try,
    }
}

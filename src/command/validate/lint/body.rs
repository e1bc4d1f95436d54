//! One piece of code that a hook runs: its command, a script, or the code after `-c`.

use std::path::Path;
use std::rc::Rc;

use super::script::facts::Facts;
use super::script::shell::Shell;
use super::script::{Reading, ScriptFile};
use crate::base::document::Document;
use crate::base::model::Span;
use crate::shell::Command;

/// In a longer command, a finding points at all of it, since each search would take too long.
const LONGEST_SEARCHED: usize = 16 << 10;

pub struct Body {
    pub reading: Rc<Reading>,
    /// For messages.
    pub name: String,
    /// The program that runs it, without its folder.
    pub runner: String,
    pub file: Option<Rc<ScriptFile>>,
    /// The file that holds its text.
    pub document: Rc<Document>,
    /// Where the document has that text, in quotes and with escapes. `None` when it is the whole document.
    pub quoted_at: Option<Span>,
    /// `None` for the hook's own command.
    pub started_by: Option<Start>,
    /// It is written in the hook's config, and not in a script file.
    pub is_in_config: bool,
    /// Its stdin is the payload.
    pub gets_payload: bool,
    /// Its stdout is the hook's.
    pub answers: bool,
    pub has_arguments: bool,
}

/// The command that starts a body.
#[derive(Clone, Copy)]
pub struct Start {
    /// An index into the hook's bodies.
    pub body: usize,
    /// An index into that body's commands.
    pub command: usize,
}

impl Body {
    pub fn facts(&self) -> &Facts {
        &self.reading.facts
    }

    pub fn shell(&self) -> Option<&Shell> {
        self.reading.shell.as_ref()
    }

    /// Empty for any language but shell.
    pub fn commands(&self) -> &[Command] {
        self.shell().map_or(&[], |shell| &shell.script.commands)
    }

    pub fn path(&self) -> Option<&Path> {
        Some(&self.file.as_ref()?.document.path)
    }

    pub fn text_at(&self, span: &Span) -> &str {
        self.reading.text.get(span.clone()).unwrap_or_default()
    }

    /// Whether it is run by `sh`, which is dash on some systems and bash on others.
    pub fn is_under_sh(&self) -> bool {
        matches!(self.runner.as_str(), "sh" | "dash")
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

/// A text as it is written between double quotes.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")
}

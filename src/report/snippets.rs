//! `validate` for people: each finding under its source line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::page::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, Page, paint, visible};
use crate::document::Finding;
use crate::lint::Review;
use crate::lint::reference::Entry;
use crate::model::text::count;
use crate::model::{Code, Severity};

/// Where there is no terminal, a longer source line is cut around the caret.
const WIDEST: u16 = 120;

impl Page {
    pub fn review(&self, review: &Review) -> String {
        review.findings.iter().map(|finding| self.finding(finding) + "\n\n").collect::<String>()
            + &self.review_summary(review)
    }

    pub fn review_summary(&self, review: &Review) -> String {
        let checked = review.files.iter().map(|file| {
            let hooks = count(file.hooks.len(), "hook");
            (FAINT, file.source.dialect.name.to_owned(), format!("{} ({hooks})", self.path(&file.source.path)))
        });
        let of = |severity| review.findings.iter().filter(|finding| finding.severity == severity).count();
        let verdict = match (of(Severity::Error), of(Severity::Warning)) {
            (0, 0) => paint(GOOD, "No problems found"),
            (errors, warnings) => {
                let counts = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
                format!(
                    "{}. `hookrun validate --explain CODE` says more",
                    paint(if errors > 0 { BAD } else { DOUBTFUL }, counts)
                )
            }
        };
        format!("{}{verdict}.\n", self.section("Checked", self.labelled(checked)))
    }

    fn finding(&self, finding: &Finding) -> String {
        let Finding { document, span, .. } = finding;
        let line = document.line_span(span.start);
        let piece = |from: usize, to: usize| {
            let within = |at: usize| document.text.floor_char_boundary(at.clamp(line.start, line.end));
            // A tab is an ordinary part of a source line, and one space keeps the column right.
            visible(&document.text[within(from)..within(to)].replace('\t', " "))
        };
        let (before, marked) = (piece(line.start, span.start), piece(span.start, span.end));
        let caret = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let source = format!("{before}{marked}{}", piece(span.end, line.end));
        let snippet =
            Snippet::source(source).line_start(finding.line()).path(self.path(&document.path)).annotation(caret);
        let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let group = level.primary_title(visible(&finding.message)).id(finding.code.to_string()).element(snippet);
        let cost = finding.cost.iter().map(|cost| Level::NOTE.with_name("cost").message(visible(cost)));
        let group = group.elements(cost).element(Level::HELP.message(visible(&finding.help)));
        Renderer::styled().term_width(self.width.unwrap_or(WIDEST).into()).render(&[group])
    }

    pub fn explanation(&self, code: Code, entry: &Entry) -> String {
        let example: String = entry.example.lines().map(|line| format!("    {line}\n")).collect();
        format!(
            "{}: {}\n\n{}\n\nThese commands make an example:\n\n{example}",
            paint(HEADING, code),
            entry.summary,
            entry.text
        )
    }
}

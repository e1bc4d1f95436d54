//! `validate` for people: each finding under its source line, and what `--fix` changes.

use std::collections::HashMap;
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use similar::TextDiff;

use super::lint::fix::FileFix;
use super::lint::reference::Explanation;
use super::lint::{INSTALL_IT, Validation};
use crate::base::document::{Document, Finding};
use crate::base::model::text::count;
use crate::base::model::{Code, Severity};
use crate::command::shared::page::{BAD, DOUBTFUL, FAINT, GOOD, HEADING, Page, paint, visible, visible_lines};

/// Where there is no terminal, a longer source line is cut around the caret.
const WIDEST: u16 = 120;
/// More files with no hooks than this, such as a marketplace's manifests, are only counted.
const MOST_WITHOUT_HOOKS: usize = 5;

impl Page {
    pub fn review(&self, review: &Validation) -> String {
        let mut report = String::new();
        let mut texts = HashMap::new();
        for finding in &review.findings {
            let document = &finding.document;
            if finding.help == INSTALL_IT {
                // It is a fact about the machine, and the source line has nothing to correct.
                let label = paint(DOUBTFUL, format!("{}[{}]", finding.severity, finding.code));
                let place = format!("{}:{}", self.path(&document.path), finding.line());
                report += &format!("{label}: {} ({place})", visible(&finding.message));
            } else {
                let text = texts.entry(Rc::as_ptr(document)).or_insert_with(|| document.masked_text());
                report += &self.finding(finding, text);
            }
            report += "\n\n";
        }
        report + &self.review_summary(review)
    }

    pub fn review_summary(&self, review: &Validation) -> String {
        let mut checked = Vec::new();
        let without_hooks = review.files.iter().filter(|file| file.hooks.is_empty()).count();
        let lists_all = without_hooks <= MOST_WITHOUT_HOOKS;
        for file in review.files.iter().filter(|file| lists_all || !file.hooks.is_empty()) {
            let description = format!("{} ({})", self.path(&file.source.path), count(file.hooks.len(), "hook"));
            checked.push((FAINT, file.source.dialect.name.to_owned(), description));
        }
        if !lists_all {
            checked.push((FAINT, "others".to_owned(), format!("{without_hooks} files with no hooks")));
        }
        checked.extend(review.policies.iter().map(|path| (FAINT, "policy".to_owned(), self.path(path))));
        let errors = review.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let warnings = review.findings.len() - errors;
        let verdict = if review.findings.is_empty() {
            paint(GOOD, "No problems found")
        } else {
            let counts = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
            let style = if errors > 0 { BAD } else { DOUBTFUL };
            format!("{}. `hookrun validate --explain CODE` says more", paint(style, counts))
        };
        format!("{}{verdict}.\n", self.section("Checked", self.labelled(checked)))
    }

    /// `text` is that of the finding's document, as it may be shown.
    fn finding(&self, finding: &Finding, text: &str) -> String {
        let Finding { document, span, .. } = finding;
        let line = document.line_span(span.start);
        let piece = |start: usize, end: usize| {
            let within_line = |offset: usize| text.floor_char_boundary(offset.clamp(line.start, line.end));
            // A tab is an ordinary part of a source line, and one space keeps the column right.
            visible(&text[within_line(start)..within_line(end)].replace('\t', " "))
        };
        // The renderer's time grows with the line, so it gets little more than it can show.
        let width = usize::from(self.width.unwrap_or(WIDEST));
        let marked_end = span.end.min(span.start + 2 * width);
        let before = piece(span.start.saturating_sub(width), span.start);
        let marked = piece(span.start, marked_end);
        let after = piece(marked_end, marked_end + width);
        let caret = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        let path = self.path(&document.path);
        // The renderer counts the column from the start of the text that it is given.
        let counted_place = format!("{path}:{}:{}", finding.line(), before.chars().count() + 1);
        let place = format!("{path}:{}:{}", finding.line(), finding.column());
        let snippet =
            Snippet::source(before + &marked + &after).line_start(finding.line()).path(path).annotation(caret);

        let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = level.primary_title(visible(&finding.message)).id(finding.code.to_string()).element(snippet);
        if let Some(cost) = &finding.cost {
            group = group.element(Level::NOTE.with_name("cost").message(visible(cost)));
        }
        group = group.element(Level::HELP.message(visible(&finding.help)));
        let rendered = Renderer::styled().term_width(width).render(&[group]);
        rendered.replacen(&counted_place, &place, 1)
    }

    pub fn explanation(&self, code: Code, entry: &Explanation) -> String {
        let example: String = entry.example().lines().map(|line| format!("    {line}\n")).collect();
        let heading = paint(HEADING, code);
        format!("{heading}: {}\n\n{}\n\nThese commands make an example:\n\n{example}", entry.summary, entry.text)
    }

    /// One line for a file that was mended.
    pub fn mended(&self, change: &FileFix) -> String {
        let mut codes = change.mended.clone();
        codes.sort();
        codes.dedup();
        let codes: Vec<String> = codes.iter().map(Code::to_string).collect();
        format!("Fixed {} in {}: {}\n", count(change.mended.len(), "fault"), self.path(&change.path), codes.join(", "))
    }

    /// What `--fix` would do to a file.
    pub fn planned_change(&self, change: &FileFix) -> String {
        let path = self.path(&change.path);
        let mut report = String::new();
        if let Some(text) = &change.text {
            let [before, after] =
                [&text.before, &text.after].map(|text| Document::new(&change.path, text.as_bytes()).masked_text());
            let diff = TextDiff::from_lines(&before, &after).unified_diff().header(&path, &path).to_string();
            report += &visible_lines(&diff);
        }
        if change.makes_executable {
            report += &format!("chmod +x {path}\n");
        }
        report
    }
}

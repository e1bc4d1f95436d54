//! Redirections, and the bodies of here-documents.

use std::mem;

use super::words::Quoting;
use super::{Parsed, ShellParser};
use crate::base::model::Span;
use crate::shell::word::is_name_char;
use crate::shell::{Redirections, Sink, Word, is_name};

/// A longer operator comes before those that it starts with.
const OPERATORS: [&str; 12] = ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

/// A here-document whose body is yet to be read.
pub struct Heredoc {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    /// Its index in `Script::here_texts`.
    index: usize,
}

impl ShellParser<'_> {
    pub fn is_at_redirection(&mut self) -> bool {
        self.skip_blanks();
        let descriptor = descriptor_at(self.rest());
        match &self.rest().as_bytes()[descriptor.len()..] {
            [b'<' | b'>', b'(', ..] => false,
            [b'&', b'>', ..] => descriptor.is_empty(),
            after => matches!(after, [b'<' | b'>', ..]),
        }
    }

    pub fn redirection(&mut self, redirections: &mut Redirections) -> Parsed {
        let start = self.at;
        let descriptor = descriptor_at(self.rest());
        let after = &self.rest()[descriptor.len()..];
        let operator = OPERATORS.into_iter().find(|operator| after.starts_with(operator)).unwrap_or_default();
        self.at += descriptor.len() + operator.len();
        if descriptor.starts_with('{') {
            self.bashism(start, "`{NAME}>`");
        } else if operator.starts_with('&') {
            self.bashism(start, "`&>`");
        } else if operator == "<<<" {
            self.bashism(start, "`<<<`");
        }

        self.skip_blanks();
        let target_start = self.at;
        let is_at_another = matches!(self.rest().as_bytes(), [b'0'..=b'9', b'<' | b'>', ..]);
        if is_at_another && !operator.ends_with('&') {
            return self.unexpected();
        }
        let target = self.required_word()?;
        if matches!(descriptor, "" | "1") {
            redirections.stdout = destination(operator, &target).or(redirections.stdout);
        }
        match operator {
            "<<" | "<<-" | "<<<" => {
                let index = self.script.here_texts.len();
                if operator != "<<<" {
                    let heredoc = Heredoc::new(operator, &target, &self.text[target_start..self.at], index);
                    self.script.has_for_or_heredoc |= !heredoc.is_quoted;
                    self.list.heredocs.push(heredoc);
                }
                redirections.here_text = Some(index);
                self.script.here_texts.push(target);
            }
            "<" => redirections.inputs.push(target),
            "<>" => {
                redirections.inputs.push(target.clone());
                redirections.outputs.push(target);
            }
            "<&" | ">&" if !target.is_known() || is_descriptor(&target.text) => {}
            "<&" | ">&" => {
                self.bashism(start, "`>&` before a file's name");
                redirections.outputs.push(target);
            }
            _ => redirections.outputs.push(target),
        }
        Ok(())
    }

    /// Reads the bodies of the here-documents that the last line opened.
    pub fn heredoc_bodies(&mut self) -> Parsed {
        for heredoc in mem::take(&mut self.list.heredocs) {
            let last_line = heredoc.delimiter_line(self.text, self.at);
            let body = if heredoc.is_quoted {
                self.quoted_body(last_line.start, heredoc.strips_tabs)
            } else {
                self.rest_as_word(last_line.start, Quoting::Heredoc { strips_tabs: heredoc.strips_tabs })?
            };
            self.at = last_line.end;
            self.script.here_texts[heredoc.index] = body;
        }
        Ok(())
    }

    fn quoted_body(&mut self, end: usize, strips_tabs: bool) -> Word {
        let start = self.at;
        let mut text = String::new();
        for line in self.text[start..end].split_inclusive('\n') {
            text.push_str(if strips_tabs { line.trim_start_matches('\t') } else { line });
        }
        self.at = end;
        Word { span: self.span_from(start), ..Word::verbatim(&text) }
    }
}

impl Heredoc {
    /// `written` is the text of `delimiter`, whose expansions are not carried out.
    fn new(operator: &str, delimiter: &Word, written: &str, index: usize) -> Self {
        Self {
            delimiter: delimiter.literal().unwrap_or_else(|| written.replace(['\'', '"', '\\'], "")),
            is_quoted: written.replace("\\\n", "").contains(['\'', '"', '\\']),
            strips_tabs: operator == "<<-",
            index,
        }
    }

    /// The line that ends the body which starts at `at`. As in the shell, a body without one runs to the end.
    fn delimiter_line(&self, text: &str, mut at: usize) -> Span {
        let mut is_continued = false;
        for line in text[at..].split_inclusive('\n') {
            let mut content = line.strip_suffix('\n').unwrap_or(line);
            if self.strips_tabs {
                content = content.trim_start_matches('\t');
            }
            if content == self.delimiter && !is_continued {
                return at..at + line.len();
            }
            let closing_backslashes = content.len() - content.trim_end_matches('\\').len();
            is_continued = !self.is_quoted && closing_backslashes % 2 == 1;
            at += line.len();
        }
        at..at
    }
}

/// Where a redirection sends stdout, if it moves it.
fn destination(operator: &str, target: &Word) -> Option<Sink> {
    let is_stream = |number, path| target.is(path) || (operator == ">&" && target.is(number));
    if operator.starts_with('<') || is_stream("1", "/dev/stdout") {
        None
    } else if is_stream("2", "/dev/stderr") {
        Some(Sink::Stderr)
    } else {
        Some(Sink::File)
    }
}

/// The `2` of `2>`, or the `{name}` of `{name}>`, if `text` starts like one.
fn descriptor_at(text: &str) -> &str {
    if let Some(inside) = text.strip_prefix('{') {
        let length = inside.find(|next| !is_name_char(next)).unwrap_or(inside.len());
        let is_closed_name = is_name(&inside[..length]) && inside[length..].starts_with('}');
        return if is_closed_name { &text[..length + "{}".len()] } else { "" };
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    &text[..digits]
}

/// Whether the word after `>&` names a descriptor, or closes one with `-`.
fn is_descriptor(word: &str) -> bool {
    word == "-" || (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit()))
}

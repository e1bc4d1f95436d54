//! Config files: JSON, TOML and YAML front matter read into one tree with positions, and findings that point into them.

mod finding;
mod front_matter;
mod json;
mod json_tokens;
mod masked;
mod node;
mod scalar;
mod toml;
mod yaml;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use finding::{Finding, Impact, Loss, Repair, TextEdit};
pub use json::{JsonExtension, liberties};
pub use json_tokens::JSON_OPTIONS;
pub use node::{Entry, Node, Value};
pub use scalar::Scalar;
pub use toml::places_of_toml_key;

use crate::base::model::{Code, Span};

pub const MAX_BYTES: u64 = 8 << 20;
const MAX_DEPTH: usize = 128;
/// Characters are counted ahead in blocks of this many bytes, so that a column on a very long line is quick to find.
const BLOCK: usize = 256;

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub text: String,
    pub encoding: Encoding,
    line_starts: OnceCell<Vec<usize>>,
    /// The number of characters before each block.
    block_starts: OnceCell<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Some bytes were not text, and are now U+FFFD.
    Malformed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    Json,
    Toml,
    /// Markdown with YAML at its top.
    FrontMatter,
}

/// Why a document has no tree.
struct Refusal {
    code: Code,
    span: Span,
    message: String,
}

impl Refusal {
    fn too_deep(span: Span) -> Self {
        Self { code: Code::TooDeep, span, message: format!("the file is nested deeper than {MAX_DEPTH} levels") }
    }
}

impl FileFormat {
    pub fn of(path: &Path) -> Self {
        match path.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("toml") => Self::Toml,
            Some(ending) if ending.eq_ignore_ascii_case("md") => Self::FrontMatter,
            _ => Self::Json,
        }
    }
}

impl Document {
    pub fn new(path: &Path, bytes: &[u8]) -> Rc<Self> {
        Self::from_bytes(path, bytes.to_vec())
    }

    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Rc<Self> {
        let (decoded, used, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let encoding = if is_malformed {
            Encoding::Malformed
        } else if used != encoding_rs::UTF_8 {
            Encoding::Utf16
        } else if decoded.len() < bytes.len() {
            Encoding::Utf8WithBom
        } else {
            Encoding::Utf8
        };
        // Plain UTF-8 is kept where it is, since a copy of a large file costs a page fault for every 4 KiB.
        let text = match encoding {
            Encoding::Utf8 => String::from_utf8(bytes).expect("it was decoded without a fault"),
            _ => decoded.into_owned(),
        };
        Rc::new(Self {
            path: path.to_owned(),
            text,
            encoding,
            line_starts: OnceCell::new(),
            block_starts: OnceCell::new(),
        })
    }

    pub fn format(&self) -> FileFormat {
        FileFormat::of(&self.path)
    }

    pub fn is_toml(&self) -> bool {
        self.format() == FileFormat::Toml
    }

    /// Whether it is free of what only a lenient reader of JSON takes, such as a comment.
    pub fn is_strict(&self) -> bool {
        self.is_toml() || serde_json::from_str::<serde::de::IgnoredAny>(&self.text).is_ok()
    }

    /// The tree, or `None` for a file with nothing in it.
    pub fn parse(self: &Rc<Self>) -> Result<Option<Node<'_>>, Box<Finding>> {
        let parsed = match self.format() {
            FileFormat::Json => json::parse(&self.text),
            FileFormat::Toml => toml::parse(&self.text).map(Some),
            FileFormat::FrontMatter => front_matter::parse(&self.text),
        };
        parsed.map_err(|refusal| self.finding_for(refusal))
    }

    /// Like `parse`, for an agent's own settings, which may also be a YAML file. No hook file is one.
    pub fn parse_settings(self: &Rc<Self>) -> Result<Option<Node<'_>>, Box<Finding>> {
        if self.path.extension() != Some("yaml".as_ref()) {
            return self.parse();
        }
        let mut whole = yaml::PlacedText::default();
        whole.copy(&self.text, 0..self.text.len());
        yaml::parse(&whole).map_err(|refusal| self.finding_for(refusal))
    }

    fn finding_for(self: &Rc<Self>, refusal: Refusal) -> Box<Finding> {
        let help = self.help_for(&refusal);
        Box::new(Finding::error(refusal.code, self, refusal.span, refusal.message, help).with_impact(Impact::Lost))
    }

    /// Whether it has a tree, or a fault that may hide one. Front matter has neither unless it has hooks.
    pub fn has_content(self: &Rc<Self>) -> bool {
        !matches!(self.parse(), Ok(None))
    }

    fn help_for(&self, refusal: &Refusal) -> &'static str {
        let line = &self.text[self.line_span(refusal.span.start)];
        if refusal.code == Code::TooDeep {
            "Flatten it; no hook setting needs more than a few levels"
        } else if refusal.code == Code::TooLarge {
            "Move long texts into the body, and write values out in place of aliases"
        } else if self.text.contains('\0') {
            "The file has NUL bytes, as UTF-16 without a byte order mark does: save it as UTF-8"
        } else if line.contains(['“', '”', '‘', '’']) {
            "Replace the curly quotes on this line with straight ones"
        } else if line.contains('\u{a0}') {
            "Replace the no-break spaces on this line with ordinary ones"
        } else if self.format() == FileFormat::FrontMatter && refusal.message.contains("---") {
            "Put a `---` on line 1, `hooks` in column 1 below it, and the next `---` on a line of its own after that"
        } else if self.format() == FileFormat::FrontMatter && self.text[..refusal.span.start].contains('\u{a0}') {
            "Replace the no-break spaces above this line with ordinary ones"
        } else if self.format() == FileFormat::FrontMatter {
            "Indent with spaces, start top-level keys in column 1, and put a value with `: ` or quotes in quotes"
        } else if line.starts_with("```") {
            "Remove the Markdown fence around the text"
        } else {
            "Fix the syntax there"
        }
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The column of a byte offset in characters, from 1.
    pub fn column(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        self.characters_before(offset) - self.characters_before(self.line_span(offset).start) + 1
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_span(&self, offset: usize) -> Span {
        let line = self.line(offset);
        let start = self.line_starts()[line - 1];
        let Some(&next_start) = self.line_starts().get(line) else { return start..self.text.len() };
        let ending = if self.text[start..next_start].ends_with("\r\n") { "\r\n" } else { "\n" };
        start..next_start - ending.len()
    }

    /// The place of `piece` inside `span`, or all of `span` when escapes hide it.
    pub fn narrow(&self, span: &Span, piece: &str) -> Span {
        match self.text.get(span.clone()).and_then(|text| text.find(piece)) {
            Some(at) if !piece.is_empty() => span.start + at..span.start + at + piece.len(),
            _ => span.clone(),
        }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            [0].into_iter().chain(after_newlines).collect()
        })
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let block_starts = self.block_starts.get_or_init(|| {
            let mut starts = vec![0];
            let mut total = 0;
            for block in bytes.chunks(BLOCK) {
                total += count_characters(block);
                starts.push(total);
            }
            starts
        });
        let block = offset / BLOCK;
        block_starts[block] + count_characters(&bytes[block * BLOCK..offset])
    }
}

/// Each character has exactly one byte that is not of the form `10xxxxxx`.
fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|byte| **byte & 0b1100_0000 != 0b1000_0000).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_characters_on_a_long_line() {
        let text = format!("é\r\n{}x\nend", "é€".repeat(400));
        let document = Document::new(Path::new("a.json"), text.as_bytes());
        let offset = text.find('x').unwrap();
        assert_eq!((document.line(offset), document.column(offset)), (2, 801));
        assert_eq!(&text[document.line_span(0)], "é");
        assert_eq!(&text[document.line_span(text.len())], "end");
    }
}

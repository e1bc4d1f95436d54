//! Config files: JSON and TOML read into one tree with positions, and findings that point into them.

mod finding;
mod json;
mod node;
mod scalar;
mod toml;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use finding::{Edit, Finding, Impact, Loss, Repair};
pub use json::{JSON_OPTIONS, JsonExtension, liberties};
pub use node::{Entry, Node, Value};
pub use scalar::Scalar;

use crate::model::{Code, Span};

pub const MAX_BYTES: u64 = 8 << 20;
const MAX_DEPTH: usize = 128;

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    pub text: String,
    pub encoding: Encoding,
    line_starts: OnceCell<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Some bytes were not text, and are now U+FFFD.
    Malformed,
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

impl Document {
    pub fn new(path: &Path, bytes: &[u8]) -> Rc<Self> {
        let (text, used, malformed) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match () {
            () if malformed => Encoding::Malformed,
            () if used != encoding_rs::UTF_8 => Encoding::Utf16,
            () if text.len() < bytes.len() => Encoding::Utf8WithBom,
            () => Encoding::Utf8,
        };
        Rc::new(Self { path: path.to_owned(), text: text.into_owned(), encoding, line_starts: OnceCell::new() })
    }

    pub fn is_toml(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    }

    /// The tree, or `None` for a file with nothing in it.
    pub fn parse(self: &Rc<Self>) -> Result<Option<Node<'_>>, Box<Finding>> {
        let parsed = if self.is_toml() { toml::parse(&self.text).map(Some) } else { json::parse(&self.text) };
        parsed.map_err(|Refusal { code, span, message }| {
            let help = if code == Code::TooDeep {
                "Flatten it; no hook setting needs more than a few levels"
            } else if self.text.contains('\0') {
                "The file holds NUL bytes, as UTF-16 without a byte order mark does: save it as UTF-8"
            } else if self.line_text(span.start).contains(['“', '”', '‘', '’']) {
                "Replace the curly quotes on this line with straight ones"
            } else if self.line_text(span.start).contains('\u{a0}') {
                "Replace the no-break spaces on this line with ordinary ones"
            } else if self.line_text(span.start).starts_with("```") {
                "Remove the Markdown fence around the text"
            } else {
                "Mend the syntax there"
            };
            Box::new(Finding::error(code, self, span, message, help).with_impact(Impact::Lost))
        })
    }

    /// The line of a byte offset, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The column of a byte offset in characters, from 1.
    pub fn column(&self, offset: usize) -> usize {
        self.text[self.line_span(offset).start..self.text.floor_char_boundary(offset)].chars().count() + 1
    }

    /// The line that holds `offset`, without its ending.
    pub fn line_span(&self, offset: usize) -> Span {
        let start = self.line_starts()[self.line(offset) - 1];
        start..start + self.text[start..].lines().next().unwrap_or_default().len()
    }

    /// The place of `piece` inside `span`, or all of `span` when escapes hide it.
    pub fn narrow(&self, span: &Span, piece: &str) -> Span {
        let found = self.text.get(span.clone()).and_then(|text| text.find(piece)).filter(|_| !piece.is_empty());
        found.map_or(span.clone(), |at| span.start + at..span.start + at + piece.len())
    }

    fn line_text(&self, offset: usize) -> &str {
        &self.text[self.line_span(offset)]
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        self.line_starts.get_or_init(|| [0].into_iter().chain(after_newlines).collect())
    }
}

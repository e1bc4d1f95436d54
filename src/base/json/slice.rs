//! A piece of a shared buffer.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// A clone copies no text.
#[derive(Clone)]
pub struct Slice {
    buffer: Arc<Cow<'static, str>>,
    range: Range<usize>,
}

impl Slice {
    pub(super) fn new(text: impl Into<Cow<'static, str>>) -> Self {
        let text = text.into();
        Self { range: 0..text.len(), buffer: Arc::new(text) }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.buffer[self.range.clone()]
    }

    /// The slice for `inner`, which must borrow from this one.
    pub(super) fn narrow(&self, inner: &str) -> Self {
        let start = inner.as_ptr().addr() - self.buffer.as_ptr().addr();
        Self { buffer: self.buffer.clone(), range: start..start + inner.len() }
    }
}

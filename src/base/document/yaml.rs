//! YAML.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::base::model::{Code, Span};

/// How many bytes of tree the aliases of one file may add. A few lines of them could otherwise fill the memory.
const ROOM_FOR_ALIASES: usize = 1 << 20;

/// A text that was put together from a file, with the offset in that file of each character.
#[derive(Default)]
pub(super) struct PlacedText {
    text: String,
    offsets: Vec<usize>,
    end: usize,
}

impl PlacedText {
    pub fn copy(&mut self, file: &str, span: Span) {
        self.text += &file[span.clone()];
        self.offsets.extend(file[span.clone()].char_indices().map(|(offset, _)| span.start + offset));
        self.end = span.end;
    }

    /// Adds text that the file does not have.
    pub fn insert(&mut self, text: &str, offset: usize) {
        self.text += text;
        self.offsets.extend(text.chars().map(|_| offset));
        self.end = offset;
    }
}

pub(super) fn parse(yaml: &PlacedText) -> Result<Option<Node<'static>>, Refusal> {
    let events = read_events(yaml)?;
    let Some(mut next) = events.iter().position(|placed| anchor_of(&placed.event).is_some()) else { return Ok(None) };
    let mut builder = YamlTreeBuilder {
        events: &events,
        anchors: HashMap::new(),
        bytes_left: ROOM_FOR_ALIASES + yaml.text.len() + events.len() * size_of::<Node>(),
    };
    builder.node(&mut next, 1).map(Some)
}

struct PlacedEvent<'a> {
    event: Event<'a>,
    span: Span,
}

fn read_events(yaml: &PlacedText) -> Result<Vec<PlacedEvent<'_>>, Refusal> {
    let offset_of = |marker: &Marker| yaml.offsets.get(marker.index()).copied().unwrap_or(yaml.end);
    let mut events = Vec::new();
    for parsed in Parser::new_from_str(&yaml.text) {
        match parsed {
            Ok((event, span)) => {
                let first = offset_of(&span.start);
                events.push(PlacedEvent { event, span: first..offset_of(&span.end).max(first) });
            }
            Err(error) => {
                let at = offset_of(error.marker());
                let message = format!("invalid YAML: {}", error.info());
                return Err(Refusal { code: Code::Syntax, span: at..at, message });
            }
        }
    }
    Ok(events)
}

/// For an event that starts a value, the number by which an alias may refer to it. 0 stands for none.
fn anchor_of(event: &Event) -> Option<usize> {
    match event {
        Event::Scalar(_, _, anchor, _) | Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
            Some(*anchor)
        }
        _ => None,
    }
}

/// Builds the tree from the parser's events. The library's own tree keeps only the last of a repeated key.
struct YamlTreeBuilder<'a> {
    events: &'a [PlacedEvent<'a>],
    /// For each anchor, the index of the event that starts its value.
    anchors: HashMap<usize, usize>,
    bytes_left: usize,
}

impl YamlTreeBuilder<'_> {
    /// The value that starts at the event with the index `next`, which is moved past it.
    fn node(&mut self, next: &mut usize, depth: usize) -> Result<Node<'static>, Refusal> {
        let PlacedEvent { event, span } = &self.events[*next];
        let mut span = span.clone();
        if depth > MAX_DEPTH {
            return Err(Refusal::too_deep(span));
        }
        self.spend(event, &span)?;
        if let Some(anchor @ 1..) = anchor_of(event) {
            self.anchors.insert(anchor, *next);
        }
        *next += 1;
        let value = match event {
            Event::Scalar(text, ScalarStyle::Plain, _, None) => unquoted(text),
            Event::Scalar(text, ..) => Value::String(text.to_string().into()),
            Event::Alias(anchor) => match self.anchors.get(anchor).copied() {
                Some(mut anchored) => return self.node(&mut anchored, depth + 1),
                None => Value::Null,
            },
            Event::SequenceStart(..) => {
                let mut items = Vec::new();
                while !self.closes(next, &mut span) {
                    items.push(self.node(next, depth + 1)?);
                }
                Value::Array(items)
            }
            Event::MappingStart(..) => {
                let mut entries = Vec::new();
                while !self.closes(next, &mut span) {
                    let key = self.node(next, depth + 1)?;
                    let node = self.node(next, depth + 1)?;
                    entries.push(Entry { key: key.scalar_text().unwrap_or_default().into(), key_span: key.span, node });
                }
                Value::Object(with_merges(entries))
            }
            _ => Value::Null,
        };
        Ok(Node { span, value })
    }

    /// Whether the next event ends a list or a mapping. If so, it is passed, and `span` is made to reach it.
    fn closes(&self, next: &mut usize, span: &mut Span) -> bool {
        let placed = &self.events[*next];
        let is_end = matches!(placed.event, Event::SequenceEnd | Event::MappingEnd);
        if is_end {
            *next += 1;
            span.end = span.end.max(placed.span.end);
        }
        is_end
    }

    fn spend(&mut self, event: &Event, span: &Span) -> Result<(), Refusal> {
        let text_size = if let Event::Scalar(text, ..) = event { text.len() } else { 0 };
        let Some(bytes_left) = self.bytes_left.checked_sub(size_of::<Node>() + text_size) else {
            let message = "the aliases in the front matter expand to too much".into();
            return Err(Refusal { code: Code::TooLarge, span: span.clone(), message });
        };
        self.bytes_left = bytes_left;
        Ok(())
    }
}

/// The key `<<` stands for the entries of a mapping, or of a list of them, whose keys are not there yet.
fn with_merges(entries: Vec<Entry<'static>>) -> Vec<Entry<'static>> {
    let (merges, mut entries): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.key == "<<");
    let mut keys: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
    for source in merges.iter().flat_map(|merge| merge.node.one_or_many()) {
        entries.extend(source.entries().iter().filter(|entry| keys.insert(entry.key.clone())).cloned());
    }
    entries
}

/// What YAML 1.2 makes of a value with no quotes.
fn unquoted(text: &str) -> Value<'static> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Boolean(true),
        "false" | "False" | "FALSE" => Value::Boolean(false),
        _ => match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Value::Number(number),
            _ => Value::String(text.to_owned().into()),
        },
    }
}

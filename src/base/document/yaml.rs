//! The YAML front matter of a Markdown file, which is between two `---` lines at its top.

use std::collections::HashMap;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::base::model::{Code, Span};

const FENCE: &str = "---";
/// The keys that say which hooks a file has and when they apply.
const KEYS_THAT_MATTER: [&str; 3] = ["hooks", "name", "context"];

/// How many bytes of tree the aliases of one file may add. A few lines of them could otherwise fill the memory.
const ROOM_FOR_ALIASES: usize = 1 << 20;

/// `None` for a file whose front matter has no hooks.
pub(super) fn parse(text: &str) -> Result<Option<Node<'static>>, Refusal> {
    let Some(span) = front_matter(text)? else { return Ok(None) };
    let yaml = &text[span.clone()];
    if !yaml.contains("hooks") {
        return Ok(None);
    }
    // Agents put up with a description such as `Use when: …`, which is not valid YAML.
    parse_yaml(yaml, span.start).or_else(|_| parse_yaml(&without_other_keys(yaml), span.start))
}

/// The text between the fences. A slip in the fences is a fault only where it hides hooks.
fn front_matter(text: &str) -> Result<Option<Span>, Refusal> {
    let fence_start = text.len() - without_preamble(text).len();
    let mut lines = text[fence_start..].split_inclusive(['\n', '\r']);
    let Some(opening) = lines.next().filter(|line| line.trim_end() == FENCE) else { return Ok(None) };
    let start = fence_start + opening.len();
    let mut end = start;
    for line in lines.take_while(|line| line.trim_end() != FENCE) {
        end += line.len();
    }
    let problem = if end == text.len() {
        "the front matter has no closing `---`"
    } else if fence_start > 0 {
        "the front matter does not start at the top of the file"
    } else {
        return Ok(Some(start..end));
    };
    if !text[start..end].split(['\n', '\r']).any(|line| line.starts_with("hooks:")) {
        return Ok(None);
    }
    Err(Refusal { code: Code::Syntax, span: fence_start..fence_start + FENCE.len(), message: problem.into() })
}

/// The text without the blank lines, or the Markdown fence, that pasting leaves at its top.
fn without_preamble(text: &str) -> &str {
    let text = text.trim_start();
    match text.split_once('\n') {
        Some((first_line, rest)) if first_line.starts_with("```") => rest,
        _ => text,
    }
}

/// The text with spaces in place of the top-level keys that do not matter, so that every offset stays the same.
fn without_other_keys(yaml: &str) -> String {
    let mut kept = String::with_capacity(yaml.len());
    let mut is_kept = false;
    for line in yaml.split_inclusive('\n') {
        if !line.starts_with([' ', '\t', '#', '-', '\r', '\n']) {
            let key = line.split(':').next().unwrap_or_default().trim_matches([' ', '"', '\'']);
            is_kept = KEYS_THAT_MATTER.contains(&key);
        }
        if is_kept {
            kept.push_str(line);
        } else {
            kept.push_str(&" ".repeat(line.len() - 1));
            kept.push('\n');
        }
    }
    kept
}

fn parse_yaml(yaml: &str, start: usize) -> Result<Option<Node<'static>>, Refusal> {
    let events = read_events(yaml, start)?;
    let Some(mut next) = events.iter().position(|placed| anchor_of(&placed.event).is_some()) else { return Ok(None) };
    let mut builder = TreeBuilder {
        events: &events,
        anchors: HashMap::new(),
        bytes_left: ROOM_FOR_ALIASES + yaml.len() + events.len() * size_of::<Node>(),
    };
    let root = builder.node(&mut next, 1)?;
    // A slip in the key is kept too, so that it can be reported.
    let has_hooks = root.entries().iter().any(|entry| matches!(entry.key.as_ref(), "hooks" | "Hooks" | "hook"));
    Ok(if has_hooks { Some(root) } else { None })
}

struct PlacedEvent<'a> {
    event: Event<'a>,
    span: Span,
}

fn read_events(yaml: &str, start: usize) -> Result<Vec<PlacedEvent<'_>>, Refusal> {
    // The parser counts characters, and a span counts bytes.
    let offsets: Vec<usize> = yaml.char_indices().map(|(offset, _)| offset).collect();
    let offset_of = |marker: &Marker| start + offsets.get(marker.index()).copied().unwrap_or(yaml.len());
    let mut events = Vec::new();
    for parsed in Parser::new_from_str(yaml) {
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
struct TreeBuilder<'a> {
    events: &'a [PlacedEvent<'a>],
    /// For each anchor, the index of the event that starts its value.
    anchors: HashMap<usize, usize>,
    bytes_left: usize,
}

impl TreeBuilder<'_> {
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
                Value::Object(entries)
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

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_span_counts_bytes_and_a_bad_description_is_passed_over() {
        let text = "---\r\ndescription: é: ü\r\nname: é\r\nhooks:\r\n  Stop: []\r\n---\r\nhooks: body";
        let root = parse(text).ok().flatten().unwrap();
        let event = &root.get("hooks").unwrap().entries()[0];
        assert_eq!((&text[event.key_span.clone()], root.text("name")), ("Stop", Some("é")));
    }

    #[test]
    fn a_file_without_hooks_has_no_tree_and_no_fault() {
        for text in ["hooks: x", "---\nname: x\n", "---\ndescription: hooks: [\n---\n", "---\n---\nhooks: x"] {
            assert!(matches!(parse(text), Ok(None)), "{text}");
        }
    }

    #[test]
    fn a_slip_in_the_fences_that_hides_hooks_is_refused() {
        for text in [
            "---\nhooks:\n  Stop: []\n",
            "\n---\nhooks:\n  Stop: []\n---\n",
            "```md\n---\nhooks:\n  Stop: []\n---\n```",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn any_line_ending_will_do() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = "---\nhooks:\n  Stop: [a]\n---\nThe text.".replace('\n', ending);
            assert_eq!(parse(&text).ok().flatten().unwrap().to_json(), serde_json::json!({"hooks": {"Stop": ["a"]}}));
        }
    }

    #[test]
    fn a_repeated_key_keeps_both_values_and_an_alias_stands_for_its_anchor() {
        let text = "---\nhooks:\n  Stop: &first [1, 'true', true, ~]\n  Stop: *first\n---\n";
        let root = parse(text).ok().flatten().unwrap();
        let lists: Vec<_> = root.get("hooks").unwrap().all("Stop").map(|entry| entry.node.to_json()).collect();
        assert_eq!(lists, vec![serde_json::json!([1, "true", true, null]); 2]);
    }

    #[test]
    fn aliases_and_nesting_cannot_fill_the_memory_or_the_stack() {
        let mut doubling = "---\nhooks:\n  - &a0 [x, x]\n".to_owned();
        for level in 1..50 {
            doubling += &format!("  - &a{level} [*a{0}, *a{0}]\n", level - 1);
        }
        let nested = format!("---\nhooks:\n  {}x\n", "- ".repeat(50_000));
        for text in [doubling, nested, "---\nhooks: &all [*all]\n".into()] {
            assert!(parse(&format!("{text}---\n")).is_err());
        }
    }

    #[test]
    fn bad_yaml_under_hooks_is_refused() {
        assert!(parse("---\nhooks:\n  Stop: [\n---\n").is_err());
    }
}

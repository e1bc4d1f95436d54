//! The YAML front matter of a Markdown file, which is between two `---` lines at its top.

use saphyr::{LoadableYamlNode, MarkedYaml, Marker, Scalar, YamlData};

use super::{Entry, MAX_DEPTH, Node, Refusal, Value};
use crate::model::{Code, Span};

const FENCE: &str = "---";
/// The keys that say which hooks a file has and when they apply.
const KEYS_THAT_MATTER: [&str; 3] = ["hooks", "name", "context"];

/// `None` for a file whose front matter has no hooks.
pub(super) fn parse(text: &str) -> Result<Option<Node<'static>>, Refusal> {
    let Some(span) = front_matter(text) else { return Ok(None) };
    let yaml = &text[span.clone()];
    if !yaml.contains("hooks") {
        return Ok(None);
    }
    // Agents put up with a description such as `Use when: …`, which is not valid YAML.
    parse_yaml(yaml, span.start).or_else(|_| parse_yaml(&without_other_keys(yaml), span.start))
}

fn front_matter(text: &str) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    if opening.trim_end() != FENCE {
        return None;
    }
    let mut end = opening.len();
    for line in lines {
        if line.trim_end() == FENCE {
            return Some(opening.len()..end);
        }
        end += line.len();
    }
    None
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
    // The parser counts characters, and a span counts bytes.
    let mut offsets: Vec<usize> = yaml.char_indices().map(|(offset, _)| start + offset).collect();
    offsets.push(start + yaml.len());
    let offsets = Offsets(offsets);
    let documents = MarkedYaml::load_from_str(yaml).map_err(|error| {
        let at = offsets.of(error.marker());
        Refusal { code: Code::Syntax, span: at..at, message: format!("invalid YAML: {}", error.info()) }
    })?;
    let Some(root) = documents.first() else { return Ok(None) };
    let root = convert(root, &offsets, 1)?;
    Ok(if root.get("hooks").is_some() { Some(root) } else { None })
}

/// The offset in the file of each character of the front matter.
struct Offsets(Vec<usize>);

impl Offsets {
    fn of(&self, marker: &Marker) -> usize {
        self.0[marker.index().min(self.0.len() - 1)]
    }

    fn span(&self, yaml: &MarkedYaml) -> Span {
        let start = self.of(&yaml.span.start);
        start..self.of(&yaml.span.end).max(start)
    }
}

fn convert(yaml: &MarkedYaml, offsets: &Offsets, depth: usize) -> Result<Node<'static>, Refusal> {
    let span = offsets.span(yaml);
    if depth > MAX_DEPTH {
        return Err(Refusal::too_deep(span));
    }
    let value = match &yaml.data {
        YamlData::Value(Scalar::Boolean(flag)) => Value::Boolean(*flag),
        YamlData::Value(Scalar::Integer(number)) => Value::Number(*number as f64),
        YamlData::Value(Scalar::FloatingPoint(number)) => Value::Number(number.0),
        YamlData::Value(Scalar::String(text)) | YamlData::Representation(text, ..) => {
            Value::String(text.to_string().into())
        }
        YamlData::Value(Scalar::Null) | YamlData::Alias(_) | YamlData::BadValue => Value::Null,
        YamlData::Tagged(_, inner) => return convert(inner, offsets, depth + 1),
        YamlData::Sequence(items) => {
            Value::Array(items.iter().map(|item| convert(item, offsets, depth + 1)).collect::<Result<_, _>>()?)
        }
        YamlData::Mapping(mapping) => {
            let mut entries = Vec::new();
            for (key, value) in mapping {
                let key = convert(key, offsets, depth + 1)?;
                let node = convert(value, offsets, depth + 1)?;
                entries.push(Entry { key: key.scalar_text().unwrap_or_default().into(), key_span: key.span, node });
            }
            Value::Object(entries)
        }
    };
    Ok(Node { span, value })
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
        for text in ["hooks: x", "---\nhooks: x\n", "---\ndescription: hooks: [\n---\n", "---\n---\nhooks: x"] {
            assert!(matches!(parse(text), Ok(None)), "{text}");
        }
    }

    #[test]
    fn bad_yaml_under_hooks_is_refused() {
        assert!(parse("---\nhooks:\n  Stop: [\n---\n").is_err());
    }
}

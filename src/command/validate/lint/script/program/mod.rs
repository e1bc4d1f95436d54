//! Reads Python and JavaScript: the syntax becomes a `Tree`, the tree gets `Values`, and those give the `Facts`.

mod javascript;
mod library;
mod python;
mod reader;
mod texts;
mod tree;
mod values;

use reader::facts;
use texts::Texts;
use values::Values;

use super::facts::Facts;

/// `None` when the text does not parse.
pub fn python_facts(text: &str) -> Option<Facts> {
    Some(facts(&python::parse(text)?))
}

/// `None` when the text does not parse.
pub fn javascript_facts(text: &str) -> Option<Facts> {
    Some(facts(&javascript::parse(text)?))
}

/// The JSON of an object written as JavaScript writes one, which is how jq does too.
pub fn object_literal(text: &str) -> Option<Vec<String>> {
    let tree = javascript::parse(&format!("({text})"))?;
    let outermost = tree.nodes.iter().rposition(|node| node.span == (1..text.len() + 1))?;
    let choices = Texts::new(&Values::new(&tree)).serialized(outermost);
    Some(choices.into_iter().map(|choice| choice.value).collect())
}

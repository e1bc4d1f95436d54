//! A file's text as a report may quote it.

use std::rc::Rc;

use super::{Document, FileFormat, Node};
use crate::base::json::Type;
use crate::base::model::Span;
use crate::base::secrets::{self, holds_secrets, is_secret_name};

impl Document {
    /// The text with a star for each byte of a secret, so that every position stays the same.
    pub fn masked_text(self: &Rc<Self>) -> String {
        let text = &self.text;
        let mut places: Vec<Span> =
            secrets::found_in(text).iter().map(|found| secrets::place_of(found, text)).collect();
        let is_script = self.format() == FileFormat::Json
            && !text.contains("\"hooks\"")
            && self.path.extension() != Some("json".as_ref());
        match self.parse_settings() {
            Ok(Some(root)) => {
                add_secret_values(&root, false, &mut places);
                // In YAML, what follows an empty `headers` is likely to be its own, with too little indent.
                if root.find_entry(&|entry| holds_secrets(&entry.key) && entry.node.kind() == Type::Null).is_some() {
                    add_doubtful(text, &mut places);
                }
            }
            Err(_) if !is_script => add_doubtful(text, &mut places),
            _ => {}
        }
        let mut bytes = text.clone().into_bytes();
        for place in places {
            // Quotes and brackets stay, since they may be what a finding is about.
            for byte in bytes[place].iter_mut().filter(|byte| !b" \t\r\n\"'{}[],:".contains(byte)) {
                *byte = b'*';
            }
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn add_secret_values(node: &Node, is_secret: bool, places: &mut Vec<Span>) {
    if is_secret && node.as_scalar().is_some() {
        places.push(node.span.clone());
    }
    for entry in node.entries() {
        // In free text, a password ends at its first `$` or `;`.
        let is_odd_url = |url| entry.key == "url" && secrets::hidden_url(url) != secrets::hidden(url);
        let is_named = holds_secrets(&entry.key) || is_secret_name(&entry.key) && entry.node.as_str().is_some();
        add_secret_values(&entry.node, is_secret || is_named || entry.node.as_str().is_some_and(is_odd_url), places);
    }
    let mut previous = "";
    for item in node.items() {
        let argument = item.as_str().unwrap_or_default();
        let follows_option =
            previous.starts_with('-') && !secrets::found_in(&format!("{previous} {argument}")).is_empty();
        add_secret_values(item, is_secret || follows_option, places);
        previous = argument;
    }
}

/// With no sound tree, nothing says where the values below a key such as `headers` end. So all that follows it is in doubt,
/// but for the key that starts an entry.
fn add_doubtful(text: &str, places: &mut Vec<Span>) {
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    let Some(key) = words.find(|word| holds_secrets(word) || is_secret_name(word) || matches!(*word, "args" | "url"))
    else {
        return;
    };
    for entry in text[secrets::place_of(key, text).end..].split(['\n', ',', '{']) {
        let pair = [": ", "\":", " = "].iter().find_map(|separator| entry.split_once(separator));
        let value = pair.filter(|(key, _)| !key.contains([':', '='])).map_or(entry, |(_, value)| value);
        places.push(secrets::place_of(value, text));
    }
}

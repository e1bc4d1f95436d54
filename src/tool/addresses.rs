//! A fetch tool's addresses, which some tools take as `url` and some find inside `prompt`.

use std::collections::HashSet;

use super::operation::Operation;
use super::{Form, Key, Tool};
use crate::base::json::Object;

impl Operation {
    /// Every address that the call fetches, once each.
    pub fn addresses(&self) -> Vec<String> {
        let input = self.object();
        let mut addresses = Vec::from_iter(self.text_in(&input, Key::URL));
        if self.form == Form::AddressesInPrompt {
            let prompt = self.text_in(&input, Key::PROMPT).unwrap_or_default();
            addresses.extend(prompt.split(is_javascript_space).filter_map(address_in).map(str::to_owned));
        }
        let mut seen = HashSet::new();
        addresses.retain(|address| seen.insert(address.clone()));
        addresses
    }

    /// `input`, which has the keys of `tool` already, with the addresses where `tool` has them. A tool that takes one
    /// address gets an input for each.
    pub fn with_addresses_for(&self, tool: &Tool, input: Object) -> Vec<Object> {
        let url = tool.key(Key::URL).unwrap_or_default();
        if tool.form == Form::AddressesInPrompt {
            let prompt_name = tool.key(Key::PROMPT).unwrap_or_default();
            let prompt = input.text(prompt_name).unwrap_or_default();
            return match input.text(url) {
                Some(address) if !prompt.contains(&address) => {
                    vec![input.with(prompt_name, format!("{address} {prompt}").trim_end())]
                }
                _ => vec![input],
            };
        }
        let addresses = self.addresses();
        if addresses.len() <= usize::from(input.has(url)) {
            return vec![input];
        }
        addresses.into_iter().map(|address| input.clone().with(url, address)).collect()
    }
}

/// Gemini CLI splits a prompt at JavaScript's `\s`, which differs from Unicode's white space in two characters.
fn is_javascript_space(letter: char) -> bool {
    letter == '\u{feff}' || (letter.is_whitespace() && letter != '\u{85}')
}

/// The address in one word of a sentence, without the punctuation around it.
fn address_in(word: &str) -> Option<&str> {
    let (before, _) = word.split_once("://")?;
    let before_scheme = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    Some(word[before_scheme.len()..].trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '>', '"', '\'', '`']))
}

//! A program's arguments as options and operands, read as `getopt_long` reads them.

use super::{Part, Word};

/// Which options of a program take a value.
#[derive(Clone, Copy, Default)]
pub(super) struct OptionSyntax {
    pub short_valued: &'static str,
    /// The letters whose value can only be the rest of their word, as in `sed -i.bak`.
    pub short_attached: &'static str,
    /// With spaces between them.
    pub long_valued: &'static str,
}

#[derive(Default)]
pub(super) struct Arguments {
    pub operands: Vec<Word>,
    options: Vec<GivenOption>,
}

struct GivenOption {
    /// Without its hyphens.
    name: String,
    value: Option<Word>,
}

impl Arguments {
    pub fn read(words: &[Word], syntax: OptionSyntax) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.literal_head();
            if word.is("--") {
                arguments.operands.extend(words.by_ref().cloned());
            } else if let Some(long) = text.strip_prefix("--") {
                let (name, value) = match long.split_once('=') {
                    Some((name, _)) => (name, Some(without_start(word, "--=".len() + name.len()))),
                    None if syntax.long_valued.split(' ').any(|valued| valued == long) => (long, words.next().cloned()),
                    None => (long, None),
                };
                arguments.options.push(GivenOption { name: name.to_owned(), value });
            } else if text.starts_with('-') && !word.is("-") {
                arguments.add_short_options(word, syntax, &mut words);
            } else {
                arguments.operands.push(word.clone());
            }
        }
        arguments
    }

    fn add_short_options(&mut self, word: &Word, syntax: OptionSyntax, later_words: &mut std::slice::Iter<Word>) {
        for (index, letter) in word.literal_head().char_indices().skip(1) {
            let name = letter.to_string();
            let needs_value = syntax.short_valued.contains(letter);
            if !needs_value && !syntax.short_attached.contains(letter) {
                self.options.push(GivenOption { name, value: None });
                continue;
            }
            let rest = without_start(word, index + letter.len_utf8());
            let value = if needs_value && rest.is("") { later_words.next().cloned() } else { Some(rest) };
            self.options.push(GivenOption { name, value });
            return;
        }
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|option| names.contains(&option.name.as_str()))
    }

    pub fn values(&self, names: &[&str]) -> Vec<Word> {
        let named = self.options.iter().filter(|option| names.contains(&option.name.as_str()));
        named.filter_map(|option| option.value.clone()).collect()
    }
}

/// The word without the first `length` bytes of its `literal_head`.
fn without_start(word: &Word, mut length: usize) -> Word {
    let mut rest = word.clone();
    for part in &mut rest.parts {
        if let Part::Text { text, .. } = part {
            let taken = length.min(text.len());
            text.replace_range(..taken, "");
            length -= taken;
        }
    }
    rest
}

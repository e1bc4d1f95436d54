//! A program's arguments as options and operands, read as `getopt_long` reads them.
//!
//! The caller lists the options that take a value, without hyphens and with spaces between them: `"e f regexp"`. With
//! `i?` the value is optional, and can only be the rest of the word, as in `sed -i.bak`. With `arg+` there are two.

use super::Word;
use super::programs::is_listed;

#[derive(Default)]
pub struct Arguments<'w> {
    pub operands: Vec<&'w Word>,
    options: Vec<GivenOption<'w>>,
}

struct GivenOption<'w> {
    name: &'w str,
    value: Option<Word>,
}

impl<'w> Arguments<'w> {
    /// For a program that takes options anywhere among its operands.
    pub fn read(mut words: &'w [Word], valued: &'static str) -> Self {
        let mut arguments = Self::default();
        while let Some((word, rest)) = words.split_first() {
            if word.is("--") {
                arguments.operands.extend(rest);
                break;
            } else if is_option(word) {
                words = arguments.add_options(word, rest, valued);
            } else {
                arguments.operands.push(word);
                words = rest;
            }
        }
        arguments
    }

    /// Reads the options at the start of `words`, and returns the words after them.
    pub(super) fn read_leading(&mut self, mut words: &'w [Word], valued: &'static str) -> &'w [Word] {
        while let Some((word, rest)) = words.split_first().filter(|(word, _)| is_option(word)) {
            if word.is("--") {
                return rest;
            }
            words = self.add_options(word, rest, valued);
        }
        words
    }

    fn add_options(&mut self, word: &'w Word, later: &'w [Word], valued: &'static str) -> &'w [Word] {
        if let Some(long) = word.text.strip_prefix("--") {
            let (written, attached) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            let is_cut_short = |name: &&str| written.len() > 1 && name.starts_with(written);
            let name = if is_listed(written, valued) { Some(written) } else { valued.split(' ').find(is_cut_short) };
            return match name {
                Some(name) if name.ends_with('+') => later.get(2..).unwrap_or_default(),
                Some(name) if attached.is_none() => self.add_with_next_word(name, later),
                _ => {
                    let value = attached.map(|value| word.with_text(value));
                    self.options.push(GivenOption { name: name.unwrap_or(written), value });
                    later
                }
            };
        }
        for (index, letter) in word.text.char_indices().skip(1) {
            let (name, rest) = word.text[index..].split_at(letter.len_utf8());
            let listed = valued.split(' ').find(|listed| listed.trim_end_matches('?') == name);
            if listed == Some(name) && rest.is_empty() {
                return self.add_with_next_word(name, later);
            }
            self.options.push(GivenOption { name, value: listed.map(|_| word.with_text(rest)) });
            if listed.is_some() {
                break;
            }
        }
        later
    }

    fn add_with_next_word(&mut self, name: &'w str, later: &'w [Word]) -> &'w [Word] {
        self.options.push(GivenOption { name, value: later.first().cloned() });
        later.get(1..).unwrap_or_default()
    }

    /// `names` has spaces between them.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| is_listed(option.name, names))
    }

    pub fn values(&self, names: &str) -> Vec<Word> {
        let named = self.options.iter().filter(|option| is_listed(option.name, names));
        named.filter_map(|option| option.value.clone()).collect()
    }
}

fn is_option(word: &Word) -> bool {
    word.text.starts_with('-') && !word.is("-")
}

//! Blanks, comments, operators and reserved words.

use super::{Parsed, ShellParser};

/// The length of `function`, the longest reserved word.
const LONGEST_KEYWORD: usize = 8;
/// An error message quotes no more of a word than this.
const LONGEST_QUOTED: usize = 40;

pub fn ends_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')')
}

/// The position of the first `closer` that closes no `opener` of `text`.
pub fn first_unmatched(text: &str, opener: char, closer: char) -> Option<usize> {
    let mut open = 0_usize;
    for (index, character) in text.char_indices() {
        if character == opener {
            open += 1;
        } else if character == closer && open == 0 {
            return Some(index);
        } else if character == closer {
            open -= 1;
        }
    }
    None
}

impl<'a> ShellParser<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn is_at(&self, token: &str) -> bool {
        self.rest().starts_with(token)
    }

    /// Reads `token` if it comes next, and says whether it did.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.at += token.len();
        }
        found
    }

    pub fn next_char(&mut self) -> Option<char> {
        let character = self.rest().chars().next()?;
        self.at += character.len_utf8();
        Some(character)
    }

    /// The next word as it is written, which is how the shell recognises a reserved word. It is empty for a longer word.
    pub fn keyword(&self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take(LONGEST_KEYWORD + 1).take_while(|byte| !ends_word(char::from(*byte))).count();
        if length > LONGEST_KEYWORD { "" } else { &rest[..length] }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    pub fn expect_keyword(&mut self, keyword: &str) -> Parsed {
        self.skip_lines()?;
        if self.eat_keyword(keyword) { Ok(()) } else { self.missing(keyword) }
    }

    pub fn expect_closing_parenthesis(&mut self) -> Parsed {
        self.skip_blanks();
        if self.eat(")") { Ok(()) } else { self.missing(")") }
    }

    /// Skips spaces, tabs, escaped line breaks and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.is_at("#") {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// Skips blanks and line breaks, and reads the here-documents that start after a line break.
    pub fn skip_lines(&mut self) -> Parsed {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub fn unexpected<T>(&self) -> Parsed<T> {
        if self.rest().is_empty() {
            return self.fail(self.at, "it ends too early");
        }
        self.fail(self.at, format!("{} is out of place", self.next_token_in_words()))
    }

    fn missing(&self, token: &str) -> Parsed {
        if self.rest().is_empty() {
            return self.fail(self.at, format!("it ends where `{token}` should come"));
        }
        self.fail(self.at, format!("{} stands where `{token}` should come", self.next_token_in_words()))
    }

    fn next_token_in_words(&self) -> String {
        match self.rest().chars().next() {
            Some('\n') => "a line break".to_owned(),
            Some(operator) if ends_word(operator) => format!("`{operator}`"),
            _ => {
                let word: String = self.rest().chars().take(LONGEST_QUOTED).take_while(|c| !ends_word(*c)).collect();
                format!("`{word}`")
            }
        }
    }
}

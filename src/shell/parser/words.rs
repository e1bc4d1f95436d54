//! Where a word ends, and the quotes and escapes inside it.

use std::mem;

use super::tokens::ends_word;
use super::{Parsed, ShellParser};
use crate::shell::{Word, WordPart};

/// What is open around a piece of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    DoubleQuotes,
    /// Like double quotes, but a `"` is ordinary text.
    Heredoc {
        strips_tabs: bool,
    },
}

impl Quoting {
    pub fn is_quoted(self) -> bool {
        self != Self::None
    }

    /// Whether a backslash before `character` is removed.
    fn escapes(self, character: char) -> bool {
        match self {
            Self::None => true,
            Self::DoubleQuotes => matches!(character, '$' | '`' | '\\' | '"'),
            Self::Heredoc { .. } => matches!(character, '$' | '`' | '\\'),
        }
    }
}

impl ShellParser<'_> {
    pub fn required_word(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        let Some(word) = self.word()? else { return self.unexpected() };
        Ok(word)
    }

    /// Reads a word, if one starts here.
    pub fn word(&mut self) -> Parsed<Option<Word>> {
        let start = self.at;
        let mut word = Word::default();
        if self.is_at_home() {
            self.eat("~");
            word.push(WordPart::Home);
        }
        while let Some(next) = self.rest().chars().next() {
            let piece_start = self.at;
            if self.eat("<(") || self.eat(">(") {
                self.bashism(piece_start, "process substitution");
                self.command_substitution()?;
                word.push(WordPart::Computed);
            } else if ends_word(next) {
                break;
            } else if matches!(next, '?' | '*' | '+' | '@' | '!') && self.rest()[1..].starts_with('(') {
                self.piece(&mut word, Quoting::None)?;
                self.parenthesised_pattern(&mut word)?;
                self.bashism(piece_start, "an extended pattern");
            } else {
                self.piece(&mut word, Quoting::None)?;
            }
        }
        word.span = self.span_from(start);
        Ok((self.at > start).then_some(word))
    }

    /// Reads the word after `=~`, in which `|` and parentheses are ordinary text.
    pub fn regex_word(&mut self) -> Parsed<Option<Word>> {
        let start = self.at;
        let mut word = Word::default();
        while let Some(next) = self.rest().chars().next() {
            if next == '(' {
                self.parenthesised_pattern(&mut word)?;
            } else if next == '|' || !ends_word(next) {
                self.piece(&mut word, Quoting::None)?;
            } else {
                break;
            }
        }
        word.span = self.span_from(start);
        Ok((self.at > start).then_some(word))
    }

    /// Reads all the text up to `end` as one word, blanks and operators included.
    pub fn rest_as_word(&mut self, end: usize, quoting: Quoting) -> Parsed<Word> {
        let start = self.at;
        let mut word = Word::default();
        self.up_to(end, |parser| {
            while !parser.rest().is_empty() {
                let is_at_line_start = parser.text[..parser.at].ends_with('\n');
                if is_at_line_start && quoting == (Quoting::Heredoc { strips_tabs: true }) {
                    while parser.eat("\t") {}
                }
                parser.piece(&mut word, quoting)?;
            }
            Ok(())
        })?;
        word.span = self.span_from(start);
        Ok(word)
    }

    fn is_at_home(&self) -> bool {
        let Some(after) = self.rest().strip_prefix('~') else { return false };
        after.chars().next().is_none_or(|next| next == '/' || ends_word(next))
    }

    /// Reads from a `(` to the `)` that closes it.
    fn parenthesised_pattern(&mut self, word: &mut Word) -> Parsed {
        let start = self.at;
        let mut open = 0;
        loop {
            match self.rest().chars().next() {
                Some('(') => open += 1,
                Some(')') => open -= 1,
                Some(_) => {}
                None => return self.fail(start, "a closing `)` is missing"),
            }
            self.piece(word, Quoting::None)?;
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Reads pieces up to `closer`, and the closer. `start` is where it was opened.
    pub fn pieces_until(&mut self, closer: &str, start: usize, word: &mut Word, quoting: Quoting) -> Parsed {
        self.nested(|parser| {
            while !parser.eat(closer) {
                if parser.rest().is_empty() {
                    return parser.fail(start, format!("a closing `{closer}` is missing"));
                }
                parser.piece(word, quoting)?;
            }
            Ok(())
        })
    }

    /// Reads one character, escape, quoted string or expansion.
    fn piece(&mut self, word: &mut Word, quoting: Quoting) -> Parsed {
        let start = self.at;
        match self.next_char() {
            Some('\\') => self.escape(word, quoting),
            Some('\'') if quoting == Quoting::None => self.single_quotes(start, word)?,
            Some('"') if !matches!(quoting, Quoting::Heredoc { .. }) => {
                // Even `""` makes a word.
                word.push_text("", true);
                self.pieces_until("\"", start, word, Quoting::DoubleQuotes)?;
            }
            Some('`') => self.backquotes(start, word, quoting)?,
            Some('$') => self.expansion(start, word, quoting)?,
            Some(other) => word.push_char(other, quoting.is_quoted()),
            None => {}
        }
        Ok(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, word: &mut Word, quoting: Quoting) {
        match self.next_char() {
            Some('\n') => {}
            Some(escaped) if quoting.escapes(escaped) => word.push_char(escaped, true),
            Some(other) => word.push_text(&format!("\\{other}"), true),
            None => word.push_char('\\', true),
        }
    }

    fn single_quotes(&mut self, start: usize, word: &mut Word) -> Parsed {
        let Some((text, _)) = self.rest().split_once('\'') else { return self.fail(start, "a `'` is never closed") };
        self.at += text.len() + 1;
        word.push_text(text, true);
        Ok(())
    }

    /// Reads what follows a backquote. The shell finds the closing one, removes one level of escapes, and then parses.
    fn backquotes(&mut self, start: usize, word: &mut Word, quoting: Quoting) -> Parsed {
        // Outside double quotes, a backslash escapes what it does in a here-document.
        let escaping = if quoting == Quoting::None { Quoting::Heredoc { strips_tabs: false } } else { quoting };
        let mut text = String::new();
        let mut positions = Vec::new();
        loop {
            let position = self.place_in_script(self.at);
            let character = match self.next_char() {
                None => return self.fail(start, "a backquote is never closed"),
                Some('`') => {
                    positions.push(position);
                    break;
                }
                Some('\\') if self.rest().starts_with(|next| escaping.escapes(next)) => {
                    self.next_char().unwrap_or('\\')
                }
                Some(other) => other,
            };
            text.push(character);
            positions.resize(text.len(), position);
        }
        let mut inner = ShellParser {
            text: &text,
            at: 0,
            positions: Some(positions),
            script: mem::take(&mut self.script),
            list: Default::default(),
            substitutions: Vec::new(),
            ..*self
        };
        let name = inner.in_substitution(ShellParser::whole_text)?;
        self.script = inner.script;
        self.lookahead_left = inner.lookahead_left;
        self.substitutions.append(&mut inner.substitutions);
        word.push(WordPart::Variable(self.variable(&name, start, quoting)));
        Ok(())
    }
}

//! Quoting and expansions inside one word.

use std::mem;

use super::grammar::{Parsed, Parser};
use super::{Part, Variable, Word};

impl Parser<'_> {
    pub fn word(&mut self) -> Parsed<Option<Word>> {
        let start = self.at;
        let mut word = Word::default();
        if self.at_process_substitution() {
            self.at += 2;
            self.bashism(start, "process substitution");
            self.substitution(&mut word)?;
        } else if self
            .rest()
            .strip_prefix('~')
            .is_some_and(|after| after.chars().next().is_none_or(|c| c == '/' || self.ends_word(c)))
        {
            self.at += 1;
            word.parts.push(Part::Home);
        }
        while self.rest().chars().next().is_some_and(|next| !self.ends_word(next)) {
            self.piece(&mut word, false)?;
        }
        word.span = start..self.at;
        Ok((self.at > start).then_some(word))
    }

    /// Reads one character, escape, quoted string or expansion. `quoted` is whether double quotes are open.
    fn piece(&mut self, word: &mut Word, quoted: bool) -> Parsed {
        let start = self.at;
        match self.next_char() {
            Some('\\') => match self.next_char() {
                Some('\n') => {}
                Some(escaped) if quoted && !"$`\"\\".contains(escaped) => {
                    word.push_char('\\', true);
                    word.push_char(escaped, true);
                }
                escaped => word.push_char(escaped.unwrap_or('\\'), true),
            },
            Some('\'') if !quoted => {
                let Some((text, _)) = self.rest().split_once('\'') else {
                    return self.fail(start, "a `'` is never closed");
                };
                self.at += text.len() + 1;
                word.parts.push(Part::Text { text: text.to_owned(), quoted: true });
            }
            Some('"') => {
                word.parts.push(Part::Text { text: String::new(), quoted: true });
                self.nested(|parser| parser.pieces_until("\"", start, word, true))?;
            }
            Some('`') => {
                let outer = (mem::replace(&mut self.in_backquotes, true), mem::replace(&mut self.substituted, true));
                self.list()?;
                (self.in_backquotes, self.substituted) = outer;
                if !self.eat("`") {
                    return self.fail(start, "a backquote is never closed");
                }
                word.parts.push(Part::Computed);
            }
            Some('$') => self.expansion(start, word, quoted)?,
            Some(other) => word.push_char(other, quoted),
            None => {}
        }
        Ok(())
    }

    fn pieces_until(&mut self, closer: &str, start: usize, word: &mut Word, quoted: bool) -> Parsed {
        while !self.eat(closer) {
            if self.rest().is_empty() {
                return self.fail(start, format!("a closing `{closer}` is missing"));
            }
            self.piece(word, quoted)?;
        }
        Ok(())
    }

    /// Reads what follows a `$`.
    fn expansion(&mut self, start: usize, word: &mut Word, quoted: bool) -> Parsed {
        if self.rest().starts_with("((") && self.arithmetic() {
            word.parts.push(Part::Computed);
        } else if self.eat("(") {
            self.substitution(word)?;
        } else if self.eat("{") {
            self.nested(|parser| parser.braced(start, word, quoted))?;
        } else if !quoted && self.eat("'") {
            self.bashism(start, "`$'…'`");
            while !self.eat("'") {
                self.eat("\\");
                if self.next_char().is_none() {
                    return self.fail(start, "a `'` is never closed");
                }
            }
            word.parts.push(Part::Computed);
        } else {
            match self.parameter() {
                "" => word.push_char('$', quoted),
                name => {
                    let variable =
                        Variable { name: name.to_owned(), span: start..self.at, quoted, has_fallback: false };
                    self.script.variables.push(variable.clone());
                    word.parts.push(Part::Variable(variable));
                }
            }
        }
        Ok(())
    }

    /// Reads what follows a `${`.
    fn braced(&mut self, start: usize, word: &mut Word, quoted: bool) -> Parsed {
        let is_length = !self.rest().starts_with("#}") && self.eat("#");
        let name = self.parameter().to_owned();
        let operator = self.rest();
        self.pieces_until("}", start, &mut Word::default(), quoted)?;
        let after_colon = operator.strip_prefix(':').unwrap_or(operator);
        let has_fallback = after_colon.starts_with(['-', '=', '+', '?']);
        if !has_fallback && !operator.starts_with(['}', '#', '%']) {
            self.bashism(start, "this form of `${…}`");
        }
        if after_colon.starts_with('=') {
            self.script.assigned.push(name.clone());
        }
        let variable = Variable { name, span: start..self.at, quoted, has_fallback };
        self.script.variables.push(variable.clone());
        let is_own_value = operator.starts_with('}') || after_colon.starts_with(['-', '=', '?']);
        word.parts.push(if is_own_value && !is_length { Part::Variable(variable) } else { Part::Computed });
        Ok(())
    }

    fn parameter(&mut self) -> &str {
        let rest = self.rest();
        let length = if rest.starts_with(|c: char| c.is_ascii_digit() || "@*#?-$!".contains(c)) {
            1
        } else {
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())
        };
        self.at += length;
        &rest[..length]
    }

    /// Reads the commands of `$(…)` or `<(…)`, and the closing parenthesis.
    fn substitution(&mut self, word: &mut Word) -> Parsed {
        let outer = (mem::replace(&mut self.in_backquotes, false), mem::replace(&mut self.substituted, true));
        self.list()?;
        self.expect(")")?;
        (self.in_backquotes, self.substituted) = outer;
        word.parts.push(Part::Computed);
        Ok(())
    }

    fn next_char(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|character| self.at += character.len_utf8())
    }
}

//! What follows a `$`: variables, command substitutions and arithmetic.

use std::rc::Rc;

use super::tokens::first_unmatched;
use super::words::Quoting;
use super::{Parsed, ShellParser};
use crate::shell::tree::ShellNode;
use crate::shell::word::is_name_char;
use crate::shell::{Variable, Word, WordPart};

impl<'a> ShellParser<'a> {
    /// `start` is the position of the `$`.
    pub fn expansion(&mut self, start: usize, word: &mut Word, quoting: Quoting) -> Parsed {
        while self.eat("\\\n") {}
        if let Some(end) = self.arithmetic_end()? {
            self.arithmetic(end)?;
            word.push(WordPart::Computed);
        } else if self.eat("(") {
            if self.is_at("(") {
                self.bashism(start, "a subshell right after `$(`");
            }
            let name = self.command_substitution()?;
            word.push(WordPart::Variable(self.variable(&name, start, quoting)));
        } else if ["{ ", "{\t", "{\n", "{|"].iter().any(|opener| self.is_at(opener)) {
            self.braced_substitution(start, word)?;
        } else if self.eat("{") {
            self.braced_variable(start, word, quoting)?;
        } else if quoting == Quoting::None && self.eat("'") {
            self.bashism(start, "`$'…'`");
            self.c_string(start, word)?;
        } else if quoting == Quoting::None && self.is_at("\"") {
            // Bash drops the `$` of `$"…"`, and dash keeps it.
            word.push(WordPart::Computed);
        } else {
            self.script.may_hide_commands |= self.is_at("[");
            self.bare_variable(start, word, quoting);
        }
        Ok(())
    }

    /// Reads the commands of `$(…)` or `<(…)`, and the closing parenthesis.
    pub fn command_substitution(&mut self) -> Parsed<String> {
        self.in_substitution(|parser| {
            let list = parser.command_list()?;
            parser.expect_closing_parenthesis()?;
            Ok(ShellNode::List(list))
        })
    }

    /// A use of a variable that ends here.
    pub fn variable(&self, name: &str, start: usize, quoting: Quoting) -> Variable {
        let (span, function) = (self.span_from(start), self.place.function);
        Variable { name: name.to_owned(), span, quoted: quoting.is_quoted(), function, fallback: None }
    }

    /// Reads `${ a; }` or `${| a; }`, which bash has had since 5.3.
    fn braced_substitution(&mut self, start: usize, word: &mut Word) -> Parsed {
        self.eat("{");
        self.eat("|");
        let was_in_one = std::mem::replace(&mut self.is_in_braced_substitution, true);
        self.in_substitution(|parser| parser.command_list().map(ShellNode::List))?;
        self.is_in_braced_substitution = was_in_one;
        if !self.eat("}") {
            return self.fail(start, "a `${` is never closed");
        }
        self.bashism(start, "this form of `${…}`");
        // It is no subshell, so it can change the folder and the variables of the commands after it.
        self.script.may_hide_commands = true;
        word.push(WordPart::Computed);
        Ok(())
    }

    /// The position of the `))` that closes the `((` here. There is none in `((a); b)`, which is two subshells.
    pub fn arithmetic_end(&mut self) -> Parsed<Option<usize>> {
        let Some(inside) = self.rest().strip_prefix("((") else { return Ok(None) };
        let length = first_unmatched(inside, '(', ')').unwrap_or(inside.len());
        let Some(left) = self.lookahead_left.checked_sub(length) else { return self.too_deep() };
        self.lookahead_left = left;
        Ok(inside[length..].starts_with("))").then_some(self.at + "((".len() + length))
    }

    /// Reads `((…))`, with the variables and substitutions in it.
    pub fn arithmetic(&mut self, end: usize) -> Parsed {
        self.eat("((");
        self.script.may_hide_commands |= self.text[self.at..end].contains(|c: char| c.is_alphabetic() || c == '$');
        self.note_computed(self.at, end);
        self.rest_as_word(end, Quoting::Heredoc { strips_tabs: false })?;
        self.eat("))");
        Ok(())
    }

    /// Arithmetic that assigns may change any variable that it names.
    pub fn note_computed(&mut self, start: usize, end: usize) {
        let text = &self.text[start..end];
        if ["=", "++", "--"].iter().any(|operator| text.contains(operator)) {
            self.script.computed.extend(text.split(|next| !is_name_char(next)).map(str::to_owned));
        }
    }

    fn bare_variable(&mut self, start: usize, word: &mut Word, quoting: Quoting) {
        match self.parameter_name() {
            "" => word.push_char('$', quoting.is_quoted()),
            name => word.push(WordPart::Variable(self.add_variable(name, start, quoting, None))),
        }
    }

    /// Reads what follows a `${`.
    fn braced_variable(&mut self, start: usize, word: &mut Word, quoting: Quoting) -> Parsed {
        let is_length = !self.is_at("#}") && self.eat("#");
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        let name = if digits > 0 { self.take(digits) } else { self.parameter_name() };
        let operator = self.rest();
        let after_colon = operator.strip_prefix(':').unwrap_or(operator);
        let has_fallback = after_colon.starts_with(['-', '=', '+', '?']);

        // Single quotes keep their meaning in a pattern, even between double quotes.
        let inner_quoting = if has_fallback && quoting.is_quoted() { Quoting::DoubleQuotes } else { Quoting::None };
        let mut rest = Word::default();
        if has_fallback {
            self.at += operator.len() - after_colon.len() + 1;
        }
        self.pieces_until("}", start, &mut rest, inner_quoting)?;

        if !has_fallback && !operator.starts_with(['}', '#', '%']) {
            self.bashism(start, "this form of `${…}`");
        }
        // A form with no name is another shell's, and `${x@P}` runs the commands in the value.
        self.script.may_hide_commands |= name.is_empty() || operator.starts_with("@P");
        if after_colon.starts_with('=') {
            self.script.assigned.push(name.to_owned());
            self.script.computed.insert(name.to_owned());
        }
        // After `?` comes a message, and no value.
        let fallback = if after_colon.starts_with('?') { Word::default() } else { rest };
        let variable = self.add_variable(name, start, quoting, has_fallback.then(|| fallback.into()));
        let is_whole = operator.starts_with('}') || operator.starts_with("[0]}") || operator.starts_with("[0]:-");
        let is_own_value = !is_length && (is_whole || after_colon.starts_with(['-', '=', '?']));
        word.push(if is_own_value { WordPart::Variable(variable) } else { WordPart::Computed });
        Ok(())
    }

    fn add_variable(&mut self, name: &str, start: usize, quoting: Quoting, fallback: Option<Rc<Word>>) -> Variable {
        let variable = Variable { fallback, ..self.variable(name, start, quoting) };
        self.script.variables.push(variable.clone());
        variable
    }

    /// Reads a variable's name, or the one character of `$1`, `$@` and the like.
    fn parameter_name(&mut self) -> &'a str {
        let rest = self.rest();
        if rest.starts_with(|first: char| first.is_ascii_digit() || "@*#?-$!".contains(first)) {
            return self.take(1);
        }
        self.take(rest.find(|next| !is_name_char(next)).unwrap_or(rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    /// Reads what follows `$'`. An escape by number, such as `\x41`, is left as not known.
    fn c_string(&mut self, start: usize, word: &mut Word) -> Parsed {
        word.push_text("", true);
        loop {
            match self.next_char() {
                None => return self.fail(start, "a `'` is never closed"),
                Some('\'') => return Ok(()),
                Some('\\') => match self.next_char() {
                    Some('n') => word.push_char('\n', true),
                    Some('t') => word.push_char('\t', true),
                    Some(escaped @ ('\\' | '\'' | '"')) => word.push_char(escaped, true),
                    _ => word.push(WordPart::Computed),
                },
                Some(other) => word.push_char(other, true),
            }
        }
    }
}

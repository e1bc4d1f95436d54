//! The structure of a JavaScript regex without flags: branches, groups and repeats (ECMAScript, annex B.1.2).

use super::escapes::{write_class, write_unit};
use super::{CodeUnit, NOTHING, RegexTranslator, Term, Translation};

/// `fancy-regex` allows 64 levels, and a repeat may use two for one.
const MAX_DEPTH: usize = 28;
const LINE_BREAKS: &str = r"\n\r\x{F2028}\x{F2029}";

struct Bounds {
    least: u32,
    most: Option<u32>,
}

impl RegexTranslator {
    /// The next unit as a character to compare with ASCII syntax.
    pub fn peek(&self) -> Option<char> {
        let unit = *self.units.get(self.at)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub fn next_unit(&mut self) -> Option<CodeUnit> {
        let unit = *self.units.get(self.at)?;
        self.at += 1;
        Some(unit)
    }

    pub fn is_at(&self, syntax: &str) -> bool {
        syntax.bytes().enumerate().all(|(offset, byte)| self.units.get(self.at + offset) == Some(&byte.into()))
    }

    pub fn eat(&mut self, syntax: &str) -> bool {
        let found = self.is_at(syntax);
        if found {
            self.at += syntax.len();
        }
        found
    }

    /// Reads a decimal number. A huge one counts as the largest.
    pub fn number(&mut self) -> Option<u32> {
        let mut number = None;
        while let Some(digit) = self.peek().and_then(|next| next.to_digit(10)) {
            number = Some(number.unwrap_or(0_u32).saturating_mul(10).saturating_add(digit));
            self.at += 1;
        }
        number
    }

    pub fn count_groups(&mut self) {
        let mut in_class = false;
        while let Some(next) = self.peek() {
            self.at += 1;
            match next {
                '\\' => self.at += 1,
                '[' => in_class = true,
                ']' => in_class = false,
                '(' if !in_class => {
                    let is_named = self.is_at("?<") && !self.is_at("?<=") && !self.is_at("?<!");
                    self.has_named_groups |= is_named;
                    if is_named || !self.is_at("?") {
                        self.capturing_groups += 1;
                    }
                }
                _ => {}
            }
        }
        self.at = 0;
    }

    /// Reads up to a `)` or the end, and writes that as a group with this opener.
    pub fn branches(&mut self, opener: &str) -> Translation<Term> {
        let mut group = Term { text: opener.to_owned(), takes_text: false, can_repeat: true, rounds: 1 };
        while self.peek().is_some_and(|next| next != ')') {
            let term = if self.eat("|") { Term::assertion("|") } else { self.term()? };
            group.text += &term.text;
            group.takes_text |= term.takes_text;
            group.rounds = group.rounds.max(term.rounds);
        }
        group.text.push(')');
        Ok(group)
    }

    fn term(&mut self) -> Translation<Term> {
        let first = self.peek().unwrap_or_default();
        if self.bounds().is_some() {
            return Err(format!("`{first}` has nothing to repeat"));
        }
        let mut term = self.atom()?;
        let bounds = if term.can_repeat { self.bounds() } else { None };
        let Some(Bounds { least, most }) = bounds else { return Ok(term) };
        if most.is_some_and(|most| most < least) {
            return Err("the numbers in a `{…}` are out of order".into());
        }
        let laziness = if self.eat("?") { "?" } else { "" };
        term.rounds = term.rounds.saturating_mul(least.max(1));
        if term.takes_text {
            term.text += &format!("{{{least},{}}}{laziness}", most.map(|most| most.to_string()).unwrap_or_default());
        } else if least == 0 {
            // `fancy-regex` refuses to repeat this. JavaScript matches it once if it must, and else never.
            term.text = format!("(?:|{NOTHING}{})", term.text);
        }
        Ok(term)
    }

    /// Reads `*`, `+`, `?` or `{2,5}`. Any other `{` is plain text.
    fn bounds(&mut self) -> Option<Bounds> {
        for (operator, least, most) in [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))] {
            if self.eat(operator) {
                return Some(Bounds { least, most });
            }
        }
        let start = self.at;
        if self.eat("{")
            && let Some(least) = self.number()
        {
            let most = if self.eat(",") { self.number() } else { Some(least) };
            if self.eat("}") {
                return Some(Bounds { least, most });
            }
        }
        self.at = start;
        None
    }

    fn atom(&mut self) -> Translation<Term> {
        Ok(if self.eat("^") {
            Term::assertion(if self.is_multiline { format!("(?<![^{LINE_BREAKS}])") } else { "^".into() })
        } else if self.eat("$") {
            Term::assertion(if self.is_multiline { format!("(?![^{LINE_BREAKS}])") } else { "$".into() })
        } else if self.eat(".") {
            Term::character(write_class(true, if self.dot_matches_all { "" } else { LINE_BREAKS }))
        } else if self.eat("(") {
            self.group()?
        } else if self.eat("[") {
            Term::character(self.class()?)
        } else if self.eat("\\") {
            self.escape()?
        } else {
            Term::character(write_unit(self.next_unit().unwrap_or_default()))
        })
    }

    /// Reads what follows a `(`.
    fn group(&mut self) -> Translation<Term> {
        if self.depth == MAX_DEPTH {
            return Err("its groups are nested too deeply".into());
        }
        let outer_modifiers = (self.is_multiline, self.dot_matches_all);
        let lookaround = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opener| self.eat(opener));
        let mut number = None;
        let mut opener = lookaround.unwrap_or_default();
        if lookaround.is_none() && self.is_at("?") && !self.is_at("?<") {
            opener = self.group_modifiers()?;
        } else if lookaround.is_none() {
            number = Some(self.open_capturing_group()?);
        }
        self.depth += 1;
        let mut group = self.branches(&format!("({opener}"))?;
        self.depth -= 1;
        (self.is_multiline, self.dot_matches_all) = outer_modifiers;
        self.groups_closed.extend(number);
        group.takes_text &= lookaround.is_none();
        group.can_repeat = !opener.starts_with("?<");
        if self.eat(")") { Ok(group) } else { Err("a `(` is never closed".into()) }
    }

    /// Reads its `?<name>`, if it has one, and gives its number.
    fn open_capturing_group(&mut self) -> Translation<usize> {
        self.groups_opened += 1;
        if self.eat("?") {
            let name = self.group_name()?;
            if self.group_numbers.insert(name, self.groups_opened).is_some() {
                return Err("two groups have the same name".into());
            }
        }
        Ok(self.groups_opened)
    }

    /// Reads the `?i-s:` of `(?i-s:…)`, or `?:`, and gives what follows the `(` in the translation.
    fn group_modifiers(&mut self) -> Translation<&'static str> {
        self.eat("?");
        let mut opener = "?:";
        let mut seen = String::new();
        while let Some(next) = self.peek().filter(|next| "ims-".contains(*next) && !seen.contains(*next)) {
            let is_on = !seen.contains('-');
            match next {
                'i' => opener = if is_on { "?i:" } else { "?-i:" },
                'm' => self.is_multiline = is_on,
                's' => self.dot_matches_all = is_on,
                _ => {}
            }
            seen.push(next);
            self.at += 1;
        }
        if seen != "-" && self.eat(":") {
            Ok(opener)
        } else if self.is_at(")") && !seen.is_empty() {
            Err("JavaScript has no inline flags such as `(?i)`".into())
        } else {
            Err("JavaScript has no such group as this `(?`".into())
        }
    }

    /// Reads `<name>`.
    pub fn group_name(&mut self) -> Translation<String> {
        let mut name = String::new();
        if self.eat("<") {
            while let Some(next) = self.peek().filter(|next| next.is_alphanumeric() || matches!(next, '_' | '$')) {
                name.push(next);
                self.at += 1;
            }
        }
        if name.starts_with(|first: char| !first.is_numeric()) && self.eat(">") {
            Ok(name)
        } else {
            Err("a group's name is not valid".into())
        }
    }
}

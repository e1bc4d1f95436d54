//! Backslash escapes and character classes in a JavaScript regex.

use super::{CodeUnit, NOTHING, RegexTranslator, Term, Translation, encode_unit};

/// The members of `\s`. Those outside ASCII are where `encode_unit` moves them.
const SPACES: &str =
    r"\t-\r\x20\x{F00A0}\x{F1680}\x{F2000}-\x{F200A}\x{F2028}\x{F2029}\x{F202F}\x{F205F}\x{F3000}\x{FFEFF}";
const BACKSPACE: CodeUnit = 0x08;
const LAST_ASCII: CodeUnit = 0x7F;

enum ClassMember {
    Unit(CodeUnit),
    /// `\d` and the like, as a class that can stand inside another.
    Set(String),
}

impl ClassMember {
    fn written(self) -> String {
        match self {
            Self::Unit(unit) => write_unit(unit),
            Self::Set(class) => class,
        }
    }
}

impl RegexTranslator {
    /// Reads what follows a backslash outside a class.
    pub fn escape(&mut self) -> Translation<Term> {
        Ok(if self.eat("b") {
            Term::assertion(r"\b")
        } else if self.eat("B") {
            Term::assertion(r"\B")
        } else if self.has_named_groups && self.eat("k") {
            let name = self.group_name()?;
            let number = self.group_numbers.get(&name).copied();
            self.names_used.push(name);
            self.backreference(number)
        } else if let Some(number) = self.group_number() {
            self.backreference(Some(number))
        } else if let Some(class) = self.set_escape() {
            Term::character(class)
        } else {
            Term::character(write_unit(self.unit_escape(|letter| letter.is_ascii_alphabetic())?))
        })
    }

    /// In JavaScript, a reference to a group that has captured nothing matches the empty text.
    fn backreference(&self, number: Option<usize>) -> Term {
        Term::character(match number {
            Some(number) if self.groups_closed.contains(&number) => format!(r"(?({number})\k<{number}>|)"),
            _ => format!("(?:{NOTHING}|)"),
        })
    }

    /// Reads the number of a group. A number that is no group's is left, to be read as an octal escape.
    fn group_number(&mut self) -> Option<usize> {
        if self.is_at("0") {
            return None;
        }
        let start = self.at;
        let number = self.number()? as usize;
        if number > self.capturing_groups {
            self.at = start;
            return None;
        }
        Some(number)
    }

    /// Reads what follows a `[`.
    pub fn class(&mut self) -> Translation<String> {
        let is_negated = self.eat("^");
        let mut members = String::new();
        while !self.eat("]") {
            let first = self.class_member()?;
            if self.is_at("-]") || !self.eat("-") {
                members += &first.written();
                continue;
            }
            members += &match (first, self.class_member()?) {
                (ClassMember::Unit(first), ClassMember::Unit(last)) if first <= last => write_range(first, last),
                (ClassMember::Unit(_), ClassMember::Unit(_)) => return Err("a range in a `[…]` runs backwards".into()),
                // Beside a set, as in `[.-\w]`, the dash is itself.
                (first, last) => format!(r"{}\-{}", first.written(), last.written()),
            };
        }
        Ok(write_class(is_negated, &members))
    }

    fn class_member(&mut self) -> Translation<ClassMember> {
        if !self.eat("\\") {
            return Ok(ClassMember::Unit(self.next_unit().ok_or("a `[` is never closed")?));
        }
        if self.eat("b") {
            return Ok(ClassMember::Unit(BACKSPACE));
        }
        if self.has_named_groups && self.is_at("k") {
            return Err(r"`\k` cannot be in a `[…]`".into());
        }
        if let Some(class) = self.set_escape() {
            return Ok(ClassMember::Set(class));
        }
        Ok(ClassMember::Unit(self.unit_escape(|letter| letter.is_ascii_alphanumeric() || letter == '_')?))
    }

    /// Reads the letter of `\d`, `\w` or `\s`, or of their opposites.
    fn set_escape(&mut self) -> Option<String> {
        let letter = self.peek()?;
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9",
            'w' => "0-9A-Z_a-z",
            's' => SPACES,
            _ => return None,
        };
        self.at += 1;
        Some(write_class(letter.is_ascii_uppercase(), members))
    }

    /// Reads an escape that stands for one unit. `is_control_letter` says what may follow `\c`.
    fn unit_escape(&mut self, is_control_letter: fn(char) -> bool) -> Translation<CodeUnit> {
        if let Some(octal) = self.octal() {
            return Ok(octal);
        }
        let letter = self.peek().unwrap_or_default();
        let itself = self.next_unit().ok_or("it ends with a backslash")?;
        Ok(match letter {
            't' => 0x09,
            'n' => 0x0A,
            'v' => 0x0B,
            'f' => 0x0C,
            'r' => 0x0D,
            'x' => self.hexadecimal(2).unwrap_or(itself),
            'u' => self.hexadecimal(4).unwrap_or(itself),
            'c' if self.peek().is_some_and(is_control_letter) => self.next_unit().unwrap_or_default() % 32,
            'c' => {
                // The backslash is itself, and the `c` is read again.
                self.at -= 1;
                b'\\'.into()
            }
            _ => itself,
        })
    }

    /// Reads up to three octal digits, as long as they fit in a byte.
    fn octal(&mut self) -> Option<CodeUnit> {
        let mut value = self.digit(8)?;
        for _ in 0..2 {
            if value < 0o40
                && let Some(digit) = self.digit(8)
            {
                value = value * 8 + digit;
            }
        }
        Some(value)
    }

    /// Reads exactly this many digits, or none.
    fn hexadecimal(&mut self, count: usize) -> Option<CodeUnit> {
        let digits = String::from_utf16(self.units.get(self.at..self.at + count)?).ok()?;
        let value = CodeUnit::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
        self.at += count;
        Some(value)
    }

    fn digit(&mut self, radix: u32) -> Option<CodeUnit> {
        let digit = self.peek()?.to_digit(radix)?;
        self.at += 1;
        CodeUnit::try_from(digit).ok()
    }
}

pub fn write_unit(unit: CodeUnit) -> String {
    let character = encode_unit(unit);
    let is_plain = character.is_ascii_alphanumeric() || character == '_';
    if is_plain { character.into() } else { format!(r"\x{{{:X}}}", u32::from(character)) }
}

/// The units above ASCII are encoded far from it, so a range with both kinds is written as two.
fn write_range(first: CodeUnit, last: CodeUnit) -> String {
    if first <= LAST_ASCII && last > LAST_ASCII {
        return write_range(first, LAST_ASCII) + &write_range(LAST_ASCII + 1, last);
    }
    format!("{}-{}", write_unit(first), write_unit(last))
}

pub fn write_class(is_negated: bool, members: &str) -> String {
    match (is_negated, members) {
        (true, "") => NOTHING.replace('^', ""),
        (false, "") => NOTHING.into(),
        (true, _) => format!("[^{members}]"),
        (false, _) => format!("[{members}]"),
    }
}

//! Backslash escapes and character classes in a JavaScript regex.

use std::ops::RangeInclusive;

use super::{CodeUnit, NOTHING, RegexTranslator, Term, Translation, encode_unit};

type Ranges = Vec<RangeInclusive<CodeUnit>>;

const fn ascii(first: u8, last: u8) -> RangeInclusive<CodeUnit> {
    first as CodeUnit..=last as CodeUnit
}

pub const LINE_BREAKS: [RangeInclusive<CodeUnit>; 3] = [ascii(b'\n', b'\n'), ascii(b'\r', b'\r'), 0x2028..=0x2029];
const DIGITS: [RangeInclusive<CodeUnit>; 1] = [ascii(b'0', b'9')];
const WORD: [RangeInclusive<CodeUnit>; 4] =
    [ascii(b'0', b'9'), ascii(b'A', b'Z'), ascii(b'_', b'_'), ascii(b'a', b'z')];
const SPACES: [RangeInclusive<CodeUnit>; 10] = [
    ascii(b'\t', b'\r'),
    ascii(b' ', b' '),
    0xA0..=0xA0,
    0x1680..=0x1680,
    0x2000..=0x200A,
    0x2028..=0x2029,
    0x202F..=0x202F,
    0x205F..=0x205F,
    0x3000..=0x3000,
    0xFEFF..=0xFEFF,
];
const BACKSPACE: CodeUnit = 0x08;
const LAST_ASCII: CodeUnit = 0x7F;

enum ClassMember {
    Unit(CodeUnit),
    /// `\d` and the like.
    Set(Ranges),
}

impl ClassMember {
    fn into_ranges(self) -> Ranges {
        match self {
            Self::Unit(unit) => vec![unit..=unit],
            Self::Set(ranges) => ranges,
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
        } else if let Some(ranges) = self.set_escape() {
            Term::character(write_class(false, &ranges))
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
        let mut ranges = Ranges::new();
        while !self.eat("]") {
            let first = self.class_member()?;
            if self.is_at("-]") || !self.eat("-") {
                ranges.extend(first.into_ranges());
                continue;
            }
            match (first, self.class_member()?) {
                (ClassMember::Unit(first), ClassMember::Unit(last)) if first <= last => ranges.push(first..=last),
                (ClassMember::Unit(_), ClassMember::Unit(_)) => return Err("a range in a `[…]` runs backwards".into()),
                // Beside a set, as in `[.-\w]`, the dash is itself.
                (first, last) => {
                    ranges.extend(first.into_ranges());
                    ranges.push(ascii(b'-', b'-'));
                    ranges.extend(last.into_ranges());
                }
            }
        }
        Ok(write_class(is_negated, &ranges))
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
        if let Some(ranges) = self.set_escape() {
            return Ok(ClassMember::Set(ranges));
        }
        Ok(ClassMember::Unit(self.unit_escape(|letter| letter.is_ascii_alphanumeric() || letter == '_')?))
    }

    /// Reads the letter of `\d`, `\w` or `\s`, or of their opposites.
    fn set_escape(&mut self) -> Option<Ranges> {
        let letter = self.peek()?;
        let set: &[RangeInclusive<CodeUnit>] = match letter.to_ascii_lowercase() {
            'd' => &DIGITS,
            'w' => &WORD,
            's' => &SPACES,
            _ => return None,
        };
        self.at += 1;
        Some(if letter.is_ascii_uppercase() { complement(set) } else { set.to_vec() })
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
    fn hexadecimal(&mut self, digits: usize) -> Option<CodeUnit> {
        let start = self.at;
        let mut value = 0;
        for _ in 0..digits {
            let Some(digit) = self.digit(16) else {
                self.at = start;
                return None;
            };
            value = value * 16 + digit;
        }
        Some(value)
    }

    fn digit(&mut self, radix: u32) -> Option<CodeUnit> {
        let digit = self.peek()?.to_digit(radix)?;
        self.at += 1;
        CodeUnit::try_from(digit).ok()
    }
}

/// `set` is in order, and has neither the first unit nor the last.
fn complement(set: &[RangeInclusive<CodeUnit>]) -> Ranges {
    let mut ranges = Ranges::new();
    let mut next = 0;
    for range in set {
        ranges.push(next..=range.start() - 1);
        next = range.end() + 1;
    }
    ranges.push(next..=CodeUnit::MAX);
    ranges
}

pub fn write_unit(unit: CodeUnit) -> String {
    let character = encode_unit(unit);
    let is_plain = character.is_ascii_alphanumeric() || character == '_';
    if is_plain { character.into() } else { format!(r"\x{{{:X}}}", u32::from(character)) }
}

pub fn write_class(is_negated: bool, ranges: &[RangeInclusive<CodeUnit>]) -> String {
    if ranges.is_empty() {
        return if is_negated { NOTHING.replace('^', "") } else { NOTHING.into() };
    }
    let mut text = String::from(if is_negated { "[^" } else { "[" });
    for range in ranges {
        // The units above ASCII are encoded far from it, so a range with both kinds is written as two.
        let (first, last) = (*range.start(), *range.end());
        for (first, last) in [(first, last.min(LAST_ASCII)), (first.max(LAST_ASCII + 1), last)] {
            if first <= last {
                text += &format!("{}-{}", write_unit(first), write_unit(last));
            }
        }
    }
    text + "]"
}

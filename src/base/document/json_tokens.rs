//! The tokens of a JSON text.
//!
//! Every call reads every file, and nearly all of a file is indentation, punctuation and strings without escapes.
//! Those are read here, which is quicker. All the rest is left to the library's scanner.

use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};

use crate::base::model::Span;

/// Comments and trailing commas have one reading. The other extensions could hide a slip.
pub const JSON_OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const SCANNER_OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: JSON_OPTIONS.allow_single_quoted_strings,
    allow_hexadecimal_numbers: JSON_OPTIONS.allow_hexadecimal_numbers,
    allow_unary_plus_numbers: JSON_OPTIONS.allow_unary_plus_numbers,
    allow_bare_decimal_point_numbers: JSON_OPTIONS.allow_bare_decimal_point_numbers,
    allow_non_finite_numbers: JSON_OPTIONS.allow_non_finite_numbers,
    allow_extended_string_escapes: JSON_OPTIONS.allow_extended_string_escapes,
};

pub struct Tokens<'a> {
    text: &'a str,
    /// The place of the token that was read last.
    pub span: Span,
}

/// Why a text gives no tree.
pub enum Stop {
    Syntax,
    TooDeep,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, span: 0..0 }
    }

    /// The next token that is no comment. `None` at the end of the text.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Token<'a>>, Stop> {
        let bytes = self.text.as_bytes();
        let mut start = self.span.end;
        while matches!(bytes.get(start), Some(b' ' | b'\n')) {
            start += 1;
        }
        self.span = start..start + 1;
        Ok(Some(match bytes.get(start) {
            Some(b'{') => Token::OpenBrace,
            Some(b'}') => Token::CloseBrace,
            Some(b'[') => Token::OpenBracket,
            Some(b']') => Token::CloseBracket,
            Some(b',') => Token::Comma,
            Some(b':') => Token::Colon,
            Some(b'"') => {
                let rest = &bytes[start + 1..];
                match rest.iter().position(|byte| matches!(byte, b'"' | b'\\')) {
                    Some(length) if rest[length] == b'"' => {
                        self.span.end += length + 1;
                        Token::String(self.text[start + 1..][..length].into())
                    }
                    _ => return self.scan_from(start),
                }
            }
            _ => return self.scan_from(start),
        }))
    }

    fn scan_from(&mut self, start: usize) -> Result<Option<Token<'a>>, Stop> {
        let mut scanner = Scanner::new(&self.text[start..], &SCANNER_OPTIONS);
        loop {
            let token = scanner.scan();
            self.span = start + scanner.token_start()..start + scanner.token_end();
            match token {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => return Ok(token),
                Err(_) => return Err(Stop::Syntax),
            }
        }
    }
}

//! Hides what an `http` handler's entry may hold that is secret, since a report often ends up in a CI log.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// The text with stars in place of each URL's password and each header's value. Every position in it stays the same.
///
/// It goes by the text, so that it also works in a file that does not parse.
pub fn hidden(text: &str) -> String {
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(://)([^\s"'/]+)(@)"#));
    static HEADERS: LazyLock<Regex> = LazyLock::new(|| pattern(r#""headers"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^"}])*"#));
    static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"("\s*:\s*")((?:[^"\\\n]|\\.)*)(")"#));

    if !text.contains("://") {
        return text.to_owned();
    }
    let without_passwords = CREDENTIALS.replace_all(text.as_bytes(), with_stars);
    let hide_values = |headers: &Captures| VALUE.replace_all(&headers[0], with_stars).into_owned();
    String::from_utf8_lossy(&HEADERS.replace_all(&without_passwords, hide_values)).into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("the pattern is a constant")
}

/// Keeps the first and the third group, and hides the second.
fn with_stars(found: &Captures) -> Vec<u8> {
    [&found[1], &b"*".repeat(found[2].len()), &found[3]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passwords_and_the_values_of_headers_are_hidden() {
        let entry = r#"{"url": "https://me:pw@host/a@b", "headers": {"A": "é${X}", "B": "a\"b"}, "timeout": "x"}"#;
        let shown = r#"{"url": "https://*****@host/a@b", "headers": {"A": "******", "B": "****"}, "timeout": "x"}"#;
        assert_eq!(hidden(entry), shown);
    }
}

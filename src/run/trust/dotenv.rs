//! A dotenv file as the store keeps it and `trust` shows it: its names, and none of its values.
//!
//! Each value becomes a mark with 16 bits of a hash. That tells which variables changed, and is too short to give a
//! value away. A line that is more than an assignment stays, since a shell that sources the file runs it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use sha2::{Digest, Sha256};

use crate::base::secrets;

const MARK: &str = "<hidden";

/// The text of any covered file, as it is kept and shown.
pub fn without_secrets(name: &str, text: &str) -> String {
    secrets::hidden(&without_values(name, text))
}

/// The text is unchanged unless it is a dotenv file's.
fn without_values<'t>(name: &str, text: &'t str) -> Cow<'t, str> {
    /// An assignment of one word, or else a comment.
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"(?:export[ \t]+)?(?:[A-Za-z_][A-Za-z0-9_.-]*=|[A-Z][A-Z0-9_]+[ \t]+=[ \t]*)";
        let value = r#"(?:'[^']*'|"(?:[^"\\`]|\\(?s:.))*"|[^\s'"\\`;&|()<>]|\\.)*"#;
        pattern(&format!(r"(?m)^[ \t]*(?:({start})({value});?(?:[ \t]+#.*)?|#.*)[ \t\r]*$"))
    });
    /// An expansion that is more than a variable with a default, in a value that is not all in single quotes.
    static EXPANSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$[(\[]|\$\{\w*(?:[^\w}:-]|:[^-])"));
    let runs_code = |value: &str| {
        let is_quoted = value.starts_with('\'') && value.ends_with('\'') && value.matches('\'').count() == 2;
        !is_quoted && EXPANSION.is_match(value)
    };
    let file_name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    if !file_name.starts_with(".env") && !file_name.split('.').skip(1).any(|part| part == "env" || part == "vars") {
        return text.into();
    }
    LINE.replace_all(text, |line: &regex::Captures| match line.get(1) {
        Some(_) if runs_code(&line[2]) => line[0].to_owned(),
        Some(start) => format!("{}{MARK} {}>", start.as_str(), hex::encode(&Sha256::digest(&line[2])[..2])),
        // People keep old keys in comments.
        None => "#".to_owned(),
    })
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// A line of that text without the hash in its mark.
pub fn shown_line(line: &str) -> Cow<'_, str> {
    match line.rsplit_once(MARK) {
        Some((start, hash)) if hash.len() == " 0000>".len() && start.trim_end().ends_with('=') => {
            format!("{start}{MARK}>").into()
        }
        _ => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        let kept = without_values("app/.env.local", text);
        assert_eq!(without_values(".env", &kept), kept);
        kept.lines().map(|line| shown_line(line).into_owned()).collect()
    }

    #[test]
    fn values_and_comments_are_dropped() {
        let text = "A=sk-1\r\nexport B='sk 2' # sk\n# C=sk\nD=\"--\nsk\n--\"\nE=\"a:sk@${HOST}/$DB\"\nKEY = sk$x\n";
        assert_eq!(shown(text), ["A=<hidden>", "export B=<hidden>", "#", "D=<hidden>", "E=<hidden>", "KEY = <hidden>"]);
        assert_eq!(shown("MY-KEY=sk\nB=\"${B:-sk}\";"), ["MY-KEY=<hidden>", "B=<hidden>"]);
        for name in ["app.env", "app.env.local", ".dev.vars", ".envrc"] {
            assert_ne!(without_values(name, "A=1"), "A=1");
        }
        assert_ne!(without_values(".env", "A=1"), without_values(".env", "A=2"));
        assert_eq!(without_values("guard.sh", "A=1"), "A=1");
    }

    #[test]
    fn a_line_that_runs_something_is_shown() {
        for line in ["A=$(id)", "A=\"`id`\"", "A=1 id", "A=1;id", "id", "A=${B:=$(id)}", "A=\"$$(id)$(id)\""] {
            assert_eq!(shown(line), [line]);
        }
    }
}

//! Matchers that were written for a file's path, which no matcher of a tool's event sees.

use crate::shell::{has_script_ending, is_listed};

/// Those of scripts count too. An unescaped dot before any other word may be part of a tool's name.
const FILE_ENDINGS: &str = "cfg conf cpp cs css csv env git html ini ipynb java json key kt lock log md pem rs scss \
    sql ssh svelte swift tf toml txt vue xml yaml yml";

/// Whether the text is like `*.env`, `.*.env`, `\.py$` or `src/.*`.
pub fn looks_like_a_path(written: &str) -> bool {
    let lower = written.to_lowercase();
    let is_for_a_server = lower.contains("mcp_") || lower.contains("mcp:");
    if is_for_a_server || written.contains(char::is_whitespace) {
        return false;
    }
    // In `[^/]` the slash is one that a name must not have.
    if written.replace("^/", "").contains('/') {
        return true;
    }
    !written.contains("__") && (written.contains(r"\.") || written.split('.').skip(1).any(starts_with_an_ending))
}

/// `text` follows a dot. It may start a choice of endings, as in `(ts|js)` or `{ts,js}`.
fn starts_with_an_ending(text: &str) -> bool {
    let text = text.trim_start_matches(['(', '?', ':', '{']);
    let word = text.split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap_or(text);
    is_listed(word, FILE_ENDINGS) || has_script_ending(&format!(".{word}"))
}

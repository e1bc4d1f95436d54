//! Rewrites a JavaScript regex, as `new RegExp(text)` reads it, for `fancy-regex`.
//!
//! The two differ where it matters to a guard: JavaScript refuses `(?i)` and a leading `*`, takes a lone `{` and
//! `\A` as plain text, and has ASCII-only `\w` and `\d`.

use std::str::Chars;

pub fn translate(text: &str) -> Result<String, String> {
    let (mut out, mut chars, mut can_repeat) = (String::new(), text.chars(), false);
    while let Some(character) = chars.next() {
        let bounds = if character == '{' { repetition_bounds(chars.as_str()) } else { None };
        if matches!(character, '*' | '+' | '?') || bounds.is_some() {
            if !can_repeat {
                return Err(format!("`{character}` has nothing to repeat"));
            }
            out.push(character);
            out.extend(chars.by_ref().take(bounds.unwrap_or(0)));
            if chars.as_str().starts_with('?') {
                out.extend(chars.next());
            }
            can_repeat = false;
            continue;
        }
        match character {
            '\\' => escape(&mut chars, &mut out, false)?,
            '[' => class(&mut chars, &mut out)?,
            '(' => group(&mut chars, &mut out)?,
            '{' | '}' | ']' => out.extend(['\\', character]),
            other => out.push(other),
        }
        can_repeat = !matches!(character, '(' | '|' | '^' | '$');
    }
    Ok(out)
}

pub fn describe(error: fancy_regex::Error) -> String {
    match error {
        fancy_regex::Error::ParseError(_, cause) => cause.to_string().to_lowercase(),
        other => other.to_string(),
    }
}

/// The length of `2,5}` after a `{`, if that is what follows.
fn repetition_bounds(after_brace: &str) -> Option<usize> {
    let (bounds, _) = after_brace.split_once('}')?;
    let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
    (!least.is_empty() && least.bytes().chain(most.bytes()).all(|b| b.is_ascii_digit())).then_some(bounds.len() + 1)
}

fn group(chars: &mut Chars, out: &mut String) -> Result<(), String> {
    out.push('(');
    let Some(after) = chars.as_str().strip_prefix('?') else { return Ok(()) };
    let after_flags = after.trim_start_matches(['i', 'm', 's', '-']);
    if !after.starts_with(['=', '!', '<']) && !after_flags.starts_with(':') {
        return Err("JavaScript has no inline flags such as `(?i)`".into());
    }
    out.extend(chars.take(2 + after.len() - after_flags.len()));
    Ok(())
}

fn class(chars: &mut Chars, out: &mut String) -> Result<(), String> {
    for (written, meaning) in [("]", r"[^\s\S]"), ("^]", r"[\s\S]")] {
        if let Some(rest) = chars.as_str().strip_prefix(written) {
            *chars = rest.chars();
            out.push_str(meaning);
            return Ok(());
        }
    }
    out.push('[');
    loop {
        match chars.next().ok_or("a `[` is never closed")? {
            ']' => break,
            '\\' => escape(chars, out, true)?,
            special @ ('[' | '&' | '~') => out.extend(['\\', special]),
            other => out.push(other),
        }
    }
    out.push(']');
    Ok(())
}

fn escape(chars: &mut Chars, out: &mut String, in_class: bool) -> Result<(), String> {
    let character = chars.next().ok_or("it ends with a backslash")?;
    let hex_follows = |digits| chars.as_str().get(..digits).is_some_and(|s| s.bytes().all(|b| b.is_ascii_hexdigit()));
    match character {
        'w' => out.push_str("[0-9A-Za-z_]"),
        'W' => out.push_str("[^0-9A-Za-z_]"),
        'd' => out.push_str("[0-9]"),
        'D' => out.push_str("[^0-9]"),
        'b' if in_class => out.push_str(r"\x08"),
        '0' => out.push_str(r"\x00"),
        's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' => out.extend(['\\', character]),
        'b' | 'B' | '1'..='9' if !in_class => out.extend(['\\', character]),
        'k' if chars.as_str().starts_with('<') => out.extend(['\\', character]),
        'x' if hex_follows(2) => out.extend(['\\', character]),
        'u' if hex_follows(4) => out.extend(['\\', character]),
        itself => out.push_str(&regex::escape(itself.encode_utf8(&mut [0; 4]))),
    }
    Ok(())
}

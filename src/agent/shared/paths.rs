//! Shows a guard the file that a host will really touch, where the host reads a path in its own way.

use crate::contract::host::Incoming;

/// Replaces the path under `key` of the tool's input with what `read` makes of it.
pub fn show_real_path(
    incoming: &mut Incoming,
    key: &str,
    read: impl Fn(&str) -> Result<String, String>,
) -> Result<(), String> {
    let Some(input) = incoming.payload.object("tool_input") else { return Ok(()) };
    let Some(given) = input.text(key) else { return Ok(()) };
    let real = read(&given)?;
    if real == given {
        return Ok(());
    }
    // A hook's rewrite hands the real path back, and the host would then read it a second time.
    if incoming.event.is_before_tool() && read(&real)? != real {
        return Err(format!("the path '{given}' can be read in more than one way; give the plain path"));
    }
    incoming.payload.set("tool_input", input.with(key, real));
    Ok(())
}

/// Decodes `%XX` as JavaScript's `decodeURIComponent` does, which fails on a bad escape or on bytes that are not UTF-8.
pub fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The path of a `file:` URL on this machine.
pub fn of_file_url(url: &str) -> Option<String> {
    let rest = url.strip_prefix("file://")?;
    let path = rest.strip_prefix("localhost").unwrap_or(rest);
    let path = path.split(['?', '#']).next()?;
    Some(without_slash_before_drive(&percent_decoded(path)?).to_owned())
}

/// `/c:/work` as `c:/work`. URLs, and Cursor, write a Windows path in the first form.
pub fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => &path[1..],
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_fails_where_javascript_throws() {
        assert_eq!(percent_decoded("%69nfra%2Fa%20%C3%A9").as_deref(), Some("infra/a é"));
        for malformed in ["100%", "%6", "%zz", "%+1", "%FF", "%é"] {
            assert_eq!(percent_decoded(malformed), None, "{malformed}");
        }
    }

    #[test]
    fn a_file_url_is_a_path() {
        assert_eq!(of_file_url("file:///a/b%20c?x").as_deref(), Some("/a/b c"));
        assert_eq!(of_file_url("file://localhost/a").as_deref(), Some("/a"));
        assert_eq!(of_file_url("file:///C:/a").as_deref(), Some("C:/a"));
        assert_eq!(of_file_url("/a"), None);
    }
}

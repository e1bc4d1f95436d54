//! Says what is a secret, and hides it. Reports end up in CI logs, and notices with the model.
//!
//! A secret is known by its role: the credentials and the query of a URL, the value of a header, or the value of a
//! variable, option or key with a name such as `API_TOKEN`. A few kinds of token are also known by their prefix.
//!
//! In free text, a secret is one word that means nothing to a shell. So `TOKEN=abc123 ./audit` is shown as
//! `TOKEN=*** ./audit`, and `TOKEN=$(cat key)` as it is: whoever approves a command still sees all that it runs.

use std::ops::Range;

const STARS: &str = "***";
/// In lower case, with `_` for `-`.
const NAME_ENDINGS: &str = "token secret password passwd passphrase _pass _pwd _pat _key apikey accesskey secretkey \
    privatekey auth authorization credential credentials cookie sid sessionid signature";
const TOKEN_PREFIXES: &str = "sk- sk_ ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xoxb- xoxp- npm_ hf_ AKIA AIza eyJ";
const SHORTEST_TOKEN: usize = 20;
/// A shorter value, such as `1` or `false`, is a switch.
const SHORTEST_VALUE: usize = 6;
/// Each costs a search of the text.
const MOST_KNOWN: usize = 256;
const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// The text with `***` in place of each secret. JSON stays valid, and hiding twice changes nothing.
pub fn hidden(text: &str) -> String {
    with_stars(text, found_in(text))
}

/// Like `hidden`, for a value that is known to be one URL, whatever characters it has.
pub fn hidden_url(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    with_stars(url, in_url(rest))
}

/// Like `hidden`, and also wherever the text has one of these secrets, which are known from elsewhere.
pub fn hidden_with(text: &str, known: &[&str]) -> String {
    let long = known.iter().filter(|secret| secret.len() >= SHORTEST_VALUE).take(MOST_KNOWN);
    with_stars(text, long.flat_map(|secret| text.matches(secret)).chain(found_in(text)).collect())
}

/// Like `hidden`, for a value in a config's `env`, whatever its name. A path or an option shows, since it steers what runs.
pub fn hidden_value(value: &str) -> &str {
    let word = value.trim_matches('"');
    let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_opaque = word.contains(char::is_numeric) && (has_both_cases || word.len() >= SHORTEST_TOKEN);
    let is_one_word = word.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=".contains(c)) && !word.starts_with('-');
    if is_opaque && is_one_word && word.len() >= SHORTEST_VALUE { STARS } else { value }
}

/// Whether the value of a variable, an option or a key with this name is a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('-', "_");
    NAME_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

/// Whether a config file keeps secrets below this key, under names of any kind.
pub fn holds_secrets(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key.ends_with("headers") || matches!(key.as_str(), "header" | "env" | "environment" | "pluginconfigs")
}

/// The secrets in a text, as slices of it.
pub fn found_in(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for after_scheme in text.split("://").skip(1) {
        let url = after_scheme.split(|c: char| c.is_whitespace() || QUOTES.contains(&c)).next().unwrap_or_default();
        // In `$USER:password`, the second half is a word of its own.
        let parts = in_url(url).into_iter().flat_map(|part| [part, part.split_once(':').map_or("", |(_, end)| end)]);
        found.extend(parts.map(first_word));
    }
    // A variable may stand for the start of a URL, as in `$API/x?key=value`.
    for after_mark in text.split('?').skip(1) {
        let query = after_mark.split(|c: char| c.is_whitespace() || QUOTES.contains(&c)).next().unwrap_or_default();
        let values = query.split('&').filter_map(|pair| pair.split_once('=').filter(|(name, _)| is_query_name(name)));
        found.extend(values.map(|(_, value)| first_word(value)).filter(|value| value.len() >= SHORTEST_VALUE));
    }
    let mut previous = "";
    let mut hidden_to = 0;
    for name in text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.@".contains(c)).filter(|name| !name.is_empty())
    {
        let Range { start, end } = place_of(name, text);
        // The `n` of `\n` is no part of the name that follows it.
        let name = if text[..start].ends_with('\\') { &name[1..] } else { name };
        if start >= hidden_to
            && let Some(secret) = as_token(name).or_else(|| value_of(previous, name, &text[end..]))
        {
            hidden_to = place_of(secret, text).end;
            found.push(secret);
        }
        previous = name;
    }
    found.retain(|secret| !secret.is_empty());
    found
}

/// Where a slice of `text` is in it.
pub fn place_of(slice: &str, text: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// `url` has no scheme. A token often stands in the user's place, so all that is before the `@` counts.
fn in_url(url: &str) -> Vec<&str> {
    let authority = url.split(['/', '?', '#']).next().unwrap_or_default();
    // A password with a raw `/` in it leaves something before the slash that is no host and port.
    let has_odd_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let searched = if has_odd_port && !authority.contains('@') { url } else { authority };
    let (credentials, rest) = url.split_at(searched.rfind('@').unwrap_or(0));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));

    let mut found = vec![credentials];
    // A webhook has its token in the path.
    found.extend(path.split('/').skip(1).filter(|segment| looks_random(segment)));
    if query.contains('=') {
        found.extend(query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1)));
    } else {
        found.push(query);
    }
    found.retain(|secret| !secret.is_empty());
    found
}

fn is_query_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn looks_random(text: &str) -> bool {
    let kinds = [char::is_uppercase, char::is_lowercase, char::is_numeric];
    text.len() >= SHORTEST_TOKEN && !text.contains('.') && kinds.iter().all(|kind| text.contains(kind))
}

fn as_token(word: &str) -> Option<&str> {
    let is_long = word.len() >= SHORTEST_TOKEN && word.contains(char::is_numeric);
    (is_long && TOKEN_PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))).then_some(word)
}

/// The secret that `name` is given at the start of `rest`. `previous` is the word before the name.
fn value_of<'a>(previous: &str, name: &str, rest: &'a str) -> Option<&'a str> {
    let mut value = rest.trim_start_matches(|c| " =:,".contains(c) || QUOTES.contains(&c));
    let gap = rest[..rest.len() - value.len()].replace('\\', "").replace('\'', "\"");
    let is_authorization = name.eq_ignore_ascii_case("authorization");
    let is_given_a_secret = match gap.as_str() {
        "=" | "=\"" | " = \"" | ": \"" | "\":\"" | "\": \"" => is_secret_name(name),
        // In prose, as in `bad token: found x`, a colon gives no value.
        ":" | ": " if is_authorization || name.contains(['-', '_']) && is_secret_name(name) => true,
        ":" | ": " => {
            let is_short_option = previous.starts_with('-') && previous.len() < 7 && previous.ends_with(['H', 'u']);
            (is_short_option || matches!(previous, "--header" | "--user")) && !name.eq_ignore_ascii_case("content-type")
        }
        " " | " \"" | "\",\"" | "\", \"" => name == "Bearer" || name.starts_with("--") && is_secret_name(name),
        _ => false,
    };
    if !is_given_a_secret {
        return None;
    }
    // The credentials follow a scheme, such as `Basic`.
    if is_authorization || value.starts_with("Bearer ") || value.starts_with("Basic ") {
        value = value.trim_start_matches(char::is_alphabetic).strip_prefix(' ').unwrap_or(value);
    }
    // A path or an option is no secret, and a bracket after a quote shows that the quote closed a string.
    let secret = first_word(value);
    (secret.len() >= SHORTEST_VALUE && !secret.starts_with(['.', '~', '-', '%', '[', ']', '}'])).then_some(secret)
}

/// The text up to the first character that has a meaning to a shell.
fn first_word(text: &str) -> &str {
    let ends_it = |c: char| c.is_whitespace() || c.is_control() || QUOTES.contains(&c) || "$`;|&<>()".contains(c);
    &text[..text.find(ends_it).unwrap_or(text.len())]
}

fn with_stars(text: &str, mut secrets: Vec<&str>) -> String {
    secrets.sort_by_key(|secret| secret.as_ptr());
    let mut shown = String::new();
    let mut copied_to = 0;
    for secret in secrets {
        let place = place_of(secret, text);
        if place.start >= copied_to {
            shown.extend([&text[copied_to..place.start], STARS]);
        }
        copied_to = copied_to.max(place.end);
    }
    shown + &text[copied_to..]
}

//! Rules such as `WebFetch(domain:example.com)`.

use percent_encoding::percent_decode_str;

use super::Match;
use crate::matcher::wildcard;

pub fn test(pattern: &str, url: &str) -> Match {
    let (Some(domain), Some(host)) = (pattern.strip_prefix("domain:"), host_of(url)) else { return Match::Maybe };
    let domain = domain.trim().trim_end_matches('.').to_lowercase();
    if wildcard(&domain, &host) {
        Match::Yes
    } else if host.is_ascii() {
        Match::No
    } else {
        // A client maps other letters, such as full-width ones, onto ASCII before it connects.
        Match::Maybe
    }
}

/// The host as a browser reads it: in lower case, with no user, port or closing dot.
fn host_of(url: &str) -> Option<String> {
    let url = url.trim().replace(['\t', '\n', '\r'], "");
    let after_scheme = match url.split_once(':') {
        Some((scheme, rest)) if scheme.bytes().all(|byte| byte.is_ascii_alphabetic()) => rest,
        _ => &url,
    };
    let authority = after_scheme.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next()?;
    let host_and_port = authority.rsplit('@').next()?;
    let host = match host_and_port.find(']') {
        Some(end_of_ipv6) => &host_and_port[..=end_of_ipv6],
        None => host_and_port.split(':').next()?,
    };
    let host = percent_decode_str(host).decode_utf8_lossy().trim_end_matches('.').to_lowercase();
    if host.is_empty() { None } else { Some(host) }
}

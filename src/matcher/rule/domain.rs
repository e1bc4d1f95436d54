//! Rules such as `WebFetch(domain:example.com)`.

use url::{Host, Url};

use super::Match;
use crate::matcher::wildcard;

/// Both sides are compared as a client looks them up: in lower case, and with other letters in Punycode.
pub fn test(pattern: &str, address: &str) -> Match {
    let (Some(domain), Some(host)) = (pattern.strip_prefix("domain:"), host_of(address)) else { return Match::Maybe };
    let domain = Host::parse(domain.trim()).map_or(domain.trim().to_lowercase(), |host| host.to_string());
    wildcard(domain.trim_end_matches('.'), host.trim_end_matches('.')).into()
}

/// A tool may add the scheme that an address lacks.
fn host_of(address: &str) -> Option<String> {
    let read = |address: &str| Some(Url::parse(address).ok()?.host_str()?.to_lowercase());
    read(address).or_else(|| read(&format!("https://{}", address.trim())))
}

//! Which proxy a request goes through, by the variables that curl reads. ureq's own choice ignores the URL's scheme,
//! knows no ports or ranges among the exceptions, and goes direct when it cannot use a proxy.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};
use url::Url;

use crate::base::model::Environment;

/// As in Claude Code, a request to this machine never goes through a proxy.
const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";

/// `None` for a direct request. An error says that the request must not be made.
pub fn proxy_for(url: &Url, environment: &Environment) -> Result<Option<String>, String> {
    let variable = |name: &str| {
        let values = [name.to_owned(), name.to_uppercase()].map(|name| environment.text(&name));
        values.into_iter().flatten().find(|value| !value.is_empty()).map(String::from)
    };
    let Some(proxy) = variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy")) else {
        return Ok(None);
    };
    let exceptions = format!("{LOOPBACK},{}", variable("no_proxy").unwrap_or_default()).to_lowercase();
    if exceptions.split([',', ' ']).any(|exception| covers(exception, url)) {
        return Ok(None);
    }
    match Proxy::new(&proxy).map(|parsed| parsed.protocol()) {
        Ok(ProxyProtocol::Http | ProxyProtocol::Https) => Ok(Some(proxy)),
        _ => Err("its proxy is no http:// or https:// address; set another, or list the host in NO_PROXY".into()),
    }
}

/// An exception is `*`, a range such as `10.0.0.0/8`, or an address or a domain with or without a port.
fn covers(exception: &str, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if let Some((network, bits)) = exception.split_once('/') {
        let (different_bits, width) = match (network.parse(), host.parse()) {
            (Ok(IpAddr::V4(network)), Ok(IpAddr::V4(host))) => ((network.to_bits() ^ host.to_bits()).into(), 32),
            (Ok(IpAddr::V6(network)), Ok(IpAddr::V6(host))) => (network.to_bits() ^ host.to_bits(), 128),
            _ => return false,
        };
        return bits.parse().is_ok_and(|bits: u32| u128::leading_zeros(different_bits) - (128 - width) >= bits);
    }
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let name = exception.strip_suffix(&port).unwrap_or(exception).trim_matches(['*', '.', '[', ']']);
    exception == "*" || host == name || host.ends_with(&format!(".{name}")) && !name.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_covers_subdomains_its_own_port_and_a_range() {
        let covered = |exception, url| covers(exception, &Url::parse(url).unwrap());
        assert!(
            ["*", "a.test", ".a.test", "*.a.test", "a.test:443"].iter().all(|name| covered(name, "https://x.a.test"))
        );
        assert!(!["", "xa.test", "a.test:80", "10.0.0.0/8"].iter().any(|name| covered(name, "https://x.a.test")));
        assert!(covered("10.0.0.0/8", "http://10.255.0.1") && !covered("10.0.0.0/9", "http://10.255.0.1"));
        assert!(covered("fd00::/8", "http://[fd12::1]") && covered("[fd12::1]:80", "http://[fd12::1]"));
    }
}

//! One HTTP request as a job. A helper process makes it, so that it has the deadline, the cap and the signal handling
//! of any other job, and a call without an `http` hook touches none of this code.
//!
//! The helper reads the body on stdin. For a 2xx it prints the answer's body and exits 0. Otherwise it prints one line
//! on stderr and exits 1; that line never quotes the URL or a header's value.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use ureq::http::header::{ACCEPT, ACCEPT_ENCODING, AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error, Proxy};
use url::Url;

use super::proxy::proxy_for;
use super::{Job, Linger, Program, Reading, Streams};
use crate::base::json::{self, Wire};
use crate::base::model::Environment;

pub const ROLE: &str = "__http";

/// The request may hold secrets. Any user can read a process's arguments, and only its owner its variables.
const INSTRUCTIONS_VARIABLE: &str = "HOOKRUN_HTTP_REQUEST";

const BAD_URL: &str = "its URL is not a valid http or https URL";

#[derive(Clone, Serialize, Deserialize)]
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Instructions {
    request: HttpRequest,
    proxy: Option<String>,
    cap: usize,
}

impl Job {
    /// A job that posts `body`, and prints up to `cap` bytes of the answer. An error is why it cannot start.
    pub fn http(
        request: &HttpRequest,
        body: Wire,
        environment: &Environment,
        timeout: Duration,
        cap: usize,
    ) -> Result<Self, String> {
        let executable =
            std::env::current_exe().map_err(|error| format!("hookrun cannot find its own executable: {error}"))?;
        let proxy = proxy_for(&Url::parse(&request.url).map_err(|_| BAD_URL)?, environment)?;
        let mut environment = environment.clone();
        environment.set(INSTRUCTIONS_VARIABLE, json::line(&Instructions { request: request.clone(), proxy, cap }));
        Ok(Self {
            cwd: executable.parent().unwrap_or(&executable).to_owned(),
            program: Program::Direct(vec![executable.into(), ROLE.into()]),
            environment,
            stdin: body,
            timeout,
            streams: Streams { cap, linger: Linger::UntilTimeout, stdout: Reading::Always },
            sandbox: None,
        })
    }
}

/// The helper's work, which gives its exit code.
pub fn serve(environment: &Environment) -> i32 {
    match post(environment) {
        Ok(()) => 0,
        Err(message) => {
            _ = writeln!(io::stderr(), "{message}");
            1
        }
    }
}

fn post(environment: &Environment) -> Result<(), String> {
    let instructions = environment.text(INSTRUCTIONS_VARIABLE).unwrap_or_default();
    let Ok(Instructions { request, proxy, cap }) = serde_json::from_str(&instructions) else {
        return Err(format!("{ROLE} is for hookrun's own use"));
    };
    let mut body = Vec::new();
    io::stdin().read_to_end(&mut body).map_err(|error| format!("cannot read the payload: {error}"))?;

    let request = build(&request, body)?;
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy.as_deref().map(Proxy::new).transpose().map_err(explain)?)
        .user_agent(concat!("hookrun/", env!("CARGO_PKG_VERSION")));
    if request.uri().scheme_str() == Some("https") || proxy.is_some() {
        config = config.tls_config(tls_config(environment));
    }
    let response = config.build().new_agent().run(request).map_err(explain)?;

    let status = response.status();
    if status.is_redirection() {
        return Err(format!("the server answered with status {}, and redirects are not followed", status.as_u16()));
    }
    if !status.is_success() {
        return Err(format!("the server answered with status {}", status.as_u16()));
    }
    // One byte past the cap shows the runner that there was more, and ends a body that never would.
    let mut answer = Vec::new();
    let mut reader = response.into_body().into_reader().take(cap as u64 + 1);
    reader.read_to_end(&mut answer).map_err(|error| format!("the answer broke off: {error}"))?;
    let mut stdout = io::stdout();
    stdout.write_all(&answer).and_then(|()| stdout.flush()).map_err(|error| error.to_string())
}

fn build(request: &HttpRequest, body: Vec<u8>) -> Result<Request<Vec<u8>>, String> {
    let url = Url::parse(&request.url).map_err(|_| BAD_URL)?;
    let uri: Uri = url.as_str().parse().map_err(|_| BAD_URL)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(BAD_URL.into());
    }
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/plain, */*"));
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    if let Some(authorization) = basic_authorization(&uri) {
        headers.insert(AUTHORIZATION, authorization);
    }
    for (name, value) in &request.headers {
        let Ok(header) = HeaderName::from_bytes(name.as_bytes()) else {
            return Err(format!("'{name}' cannot be the name of a header"));
        };
        let Ok(value) = HeaderValue::from_bytes(value.trim().as_bytes()) else {
            return Err(format!("the value of the header '{name}' has a control character"));
        };
        headers.insert(header, value);
    }
    let mut built = Request::new(body);
    *built.method_mut() = Method::POST;
    *built.uri_mut() = uri;
    *built.headers_mut() = headers;
    Ok(built)
}

/// The header for a URL's `user:password@`. ureq would send its `%40` without decoding it.
fn basic_authorization(uri: &Uri) -> Option<HeaderValue> {
    let (credentials, _host) = uri.authority()?.as_str().rsplit_once('@')?;
    let mut decoded: Vec<u8> = percent_decode_str(credentials).collect();
    if !credentials.contains(':') {
        decoded.push(b':');
    }
    format!("Basic {}", BASE64_STANDARD.encode(decoded)).parse().ok()
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds for every platform")]
fn tls_config(environment: &Environment) -> TlsConfig {
    let mut certificates = system_certificates(environment);
    // The agents that have `http` hooks run on Node, which trusts these too.
    certificates.extend(environment.path("NODE_EXTRA_CA_CERTS").map(certificates_in).unwrap_or_default());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(RootCerts::new_with_certs(&certificates))
        .build()
}

/// The crate reads `SSL_CERT_FILE` and `SSL_CERT_DIR` by itself.
#[cfg(not(target_os = "macos"))]
fn system_certificates(_environment: &Environment) -> Vec<Certificate<'static>> {
    let found = rustls_native_certs::load_native_certs().certs;
    found.iter().map(|certificate| Certificate::from_der(certificate).to_owned()).collect()
}

/// Reading the keychain would link the Security framework, which every call would then have to load.
#[cfg(target_os = "macos")]
fn system_certificates(environment: &Environment) -> Vec<Certificate<'static>> {
    certificates_in(environment.path("SSL_CERT_FILE").unwrap_or("/etc/ssl/cert.pem".as_ref()))
}

fn certificates_in(bundle: &Path) -> Vec<Certificate<'static>> {
    let mut certificates = Vec::new();
    for item in ureq::tls::parse_pem(&std::fs::read(bundle).unwrap_or_default()) {
        if let Ok(ureq::tls::PemItem::Certificate(certificate)) = item {
            certificates.push(certificate);
        }
    }
    certificates
}

fn explain(error: Error) -> String {
    match error {
        // ureq's own messages for these can quote the URL.
        Error::BadUri(_) | Error::Http(_) => BAD_URL.into(),
        Error::HostNotFound => "the server's name was not found".into(),
        Error::Io(error) => format!("the connection failed: {error}"),
        Error::Protocol(_) => "the server's answer is not valid HTTP".into(),
        other => format!("the request failed: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request_to(url: &str, headers: &[(&str, &str)]) -> Result<Request<Vec<u8>>, String> {
        let headers = headers.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        build(&HttpRequest { url: url.into(), headers }, Vec::new())
    }

    #[test]
    fn a_password_in_the_url_is_decoded_and_sent_as_basic() {
        let request = request_to("http://me:p%40ss@hooks.test/a b/é", &[]).unwrap();
        assert_eq!(request.headers()[AUTHORIZATION], "Basic bWU6cEBzcw==");
        assert_eq!(request.uri().path(), "/a%20b/%C3%A9");
    }

    #[test]
    fn a_hooks_header_replaces_the_default_in_any_case() {
        let request = request_to("http://hooks.test", &[("content-TYPE", "text/plain")]).unwrap();
        assert_eq!(request.headers().get_all(CONTENT_TYPE).iter().collect::<Vec<_>>(), ["text/plain"]);
    }

    #[test]
    fn a_request_that_cannot_be_built_does_not_show_its_secret() {
        for url in ["ftp://me:SECRET@hooks.test", "me:SECRET", "http://me:SECRET@[x"] {
            assert_eq!(request_to(url, &[]).unwrap_err(), BAD_URL);
        }
        let message = request_to("http://hooks.test", &[("X-Token", "SEC\nRET")]).unwrap_err();
        assert_eq!(message, "the value of the header 'X-Token' has a control character");
    }
}

//! A web server on loopback, for `http` hooks.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{Hook, Value, hook};

pub fn http_hook(url: &str) -> Hook {
    hook("unused").with("type", "http").with("url", url)
}

/// What the server does with every request.
#[derive(Clone)]
pub enum Reply {
    Json(Value),
    /// A status and extra header lines, each ending in CRLF, with a JSON body.
    Status(u16, String, Value),
    /// It reads the request and says nothing.
    Silence,
    EndlessBody,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers. Behind a proxy, the `CONNECT` comes first.
    pub head: String,
    pub body: Vec<u8>,
}

/// It serves until the tests end. It also acts as a proxy, whose tunnels all lead back to itself.
pub struct Server {
    pub url: String,
    /// For HTTPS, the certificate that a client must trust.
    pub certificate_pem: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn http(reply: Reply) -> Self {
        Self::start(reply, None)
    }

    /// Its certificate is a new one, for `certified_name`.
    pub fn https(reply: Reply, certified_name: &str) -> Self {
        let certified = rcgen::generate_simple_self_signed([certified_name.to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(certified.signing_key.serialize_der());
        let chain = vec![certified.cert.der().clone()];
        #[allow(deprecated, reason = "the same provider as hookrun has")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = builder.with_no_client_auth().with_single_cert(chain, key.into()).unwrap();
        Self { certificate_pem: certified.cert.pem(), ..Self::start(reply, Some(Arc::new(config))) }
    }

    fn start(reply: Reply, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let handler = Handler { reply, requests: Arc::clone(&requests) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let handler = handler.clone();
                let tls = tls.clone();
                // A client that hangs up is an error here, and is what many tests are about.
                thread::spawn(move || match tls {
                    Some(config) => handler.serve(StreamOwned::new(ServerConnection::new(config).unwrap(), stream)),
                    None => handler.serve(stream),
                });
            }
        });
        Self { url, certificate_pem: String::new(), requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

#[derive(Clone)]
struct Handler {
    reply: Reply,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Handler {
    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let mut head = read_head(&mut reader)?;
        if head.starts_with("CONNECT ") {
            reader.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            head += &read_head(&mut reader)?;
        }
        let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        self.requests.lock().unwrap().push(Request { head, body });

        let stream = reader.get_mut();
        match &self.reply {
            Reply::Json(body) => respond(stream, 200, "", body),
            Reply::Status(status, headers, body) => respond(stream, *status, headers, body),
            Reply::Silence => stream.read_to_end(&mut Vec::new()).map(drop),
            Reply::EndlessBody => {
                stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{\"endless\":\"")?;
                io::copy(&mut io::repeat(b'x'), stream).map(drop)
            }
        }
    }
}

fn read_head(reader: &mut impl BufRead) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

fn respond(stream: &mut impl Write, status: u16, headers: &str, body: &Value) -> io::Result<()> {
    let body = body.to_string();
    let response = format!("HTTP/1.1 {status} Whatever\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(response.as_bytes())?;
    stream.flush()
}

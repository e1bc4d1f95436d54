use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

use super::PATIENCE;

/// A command that has not started yet.
pub struct Starter {
    pub command: Command,
    stdin: Vec<u8>,
}

impl Starter {
    pub fn new(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, stdin: Vec::new() }
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: bytes.into(), ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        std::fs::create_dir_all(&folder).unwrap();
        self.command.current_dir(folder);
        self
    }

    pub fn spawn(mut self) -> Child {
        let mut child = self.command.spawn().unwrap();
        if let Some(mut stdin) = child.stdin.take() {
            std::thread::spawn(move || stdin.write_all(&self.stdin));
        }
        child
    }

    /// Waits for both streams to close too, so a child that holds one shows as a hang.
    #[track_caller]
    pub fn run(self) -> Run {
        Run::wait_for(self.spawn())
    }
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn wait_for(mut child: Child) -> Self {
        let stdout = read_on_a_thread(child.stdout.take());
        let stderr = read_on_a_thread(child.stderr.take());
        let mut text_of = |stream: Receiver<Vec<u8>>| {
            let Ok(bytes) = stream.recv_timeout(PATIENCE) else {
                _ = child.kill();
                panic!("it hangs");
            };
            String::from_utf8(bytes).expect("output is UTF-8")
        };
        let stdout = text_of(stdout);
        let stderr = text_of(stderr);
        Self { code: child.wait().unwrap().code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// One key of each item of a list, as text.
    #[track_caller]
    pub fn column(&self, list: &str, key: &str) -> Vec<String> {
        self.json()[list]
            .as_array()
            .unwrap_or_else(|| panic!("{self:?}"))
            .iter()
            .map(|item| plain(&item[key]))
            .collect()
    }

    pub fn outcomes(&self) -> Vec<String> {
        self.column("hooks", "outcome")
    }

    pub fn statuses(&self) -> Vec<String> {
        self.column("hooks", "status")
    }

    pub fn notices(&self) -> String {
        self.column("notices", "message").join("\n")
    }

    /// The verdict, which must agree with the exit code.
    #[track_caller]
    pub fn decision(&self) -> String {
        let decision = plain(&self.json()["decision"]);
        let code = match decision.as_str() {
            "none" | "allow" => 0,
            "deny" => 2,
            "ask" => 3,
            _ => panic!("there is no decision: {self:?}"),
        };
        assert_eq!(self.code, Some(code), "{self:?}");
        decision
    }

    /// All that a decision says, on one line: `deny reason=NO notices=exit`. hookrun's own reasons are `…`.
    #[track_caller]
    pub fn gist(&self) -> String {
        let json = self.json();
        let mut gist = self.decision();
        for key in ["reason", "updated_input", "updated_result", "context", "feedback", "messages", "halt"] {
            let texts: Vec<String> = match &json[key] {
                Value::Null => Vec::new(),
                Value::Array(items) => items.iter().map(plain).collect(),
                other => vec![plain(other)],
            };
            if !texts.is_empty() {
                let text = texts.join(",");
                let is_own =
                    [" hook at ", "a hook", "--no-rewrite", "fail-closed: "].iter().any(|own| text.contains(own))
                        || self.column("notices", "for_model").iter().any(|notice| text.contains(notice));
                gist += &format!(" {}={}", key.trim_start_matches("updated_"), if is_own { "…" } else { &text });
            }
        }
        let codes = self.column("notices", "code").join(",");
        if codes.is_empty() { gist } else { format!("{gist} notices={codes}") }
    }

    /// The code of an exit 1, which must have its message on both streams.
    #[track_caller]
    pub fn error(&self) -> String {
        let error = &self.json()["error"];
        assert_eq!(self.code, Some(1), "{self:?}");
        assert!(self.stderr.contains(error["message"].as_str().unwrap()), "{self:?}");
        plain(&error["code"])
    }
}

fn read_on_a_thread(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if let Some(mut stream) = stream {
            stream.read_to_end(&mut bytes).unwrap();
        }
        sender.send(bytes)
    });
    receiver
}

/// A string without its quotes, or any other value as JSON.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

//! What a hook does when its event comes.

use crate::base::secrets;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Handler {
    Command(CommandHandler),
    Http(HttpHandler),
    Prompt(PromptHandler),
    /// One that hookrun cannot run, with its type and what it names.
    Unsupported {
        kind: String,
        detail: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CommandHandler {
    /// A script for the agent's shell or, with `args`, a program.
    pub text: String,
    pub args: Option<Vec<String>>,
    /// Variables of its own.
    pub env: Vec<(String, String)>,
}

/// Posts the payload, and takes the response as the answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HttpHandler {
    pub url: String,
    /// As written, before variables are filled in.
    pub headers: Vec<(String, String)>,
    /// The variables that a header may use.
    pub allowed_variables: Vec<String>,
}

/// Puts a question about the event to a model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PromptHandler {
    pub kind: PromptKind,
    pub prompt: String,
    pub model: Option<String>,
    /// A refusal blocks the action and lets the turn go on.
    pub continue_on_block: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PromptKind {
    /// One question and one reply.
    Prompt,
    /// The model may use tools before it replies.
    Agent,
}

impl Handler {
    pub fn script(text: impl Into<String>) -> Self {
        Self::Command(CommandHandler { text: text.into(), ..CommandHandler::default() })
    }

    /// How listings and notices show it: a command as a person would type it, and the others after their type.
    /// Its secrets are hidden, so this text is never one to run or to hash.
    pub fn describe(&self) -> String {
        match self {
            Self::Command(command) => secrets::hidden(&command.as_typed()),
            Self::Http(http) => format!("(http) {}", secrets::hidden_url(&http.url)),
            Self::Prompt(prompt) => format!("({}) {}", prompt.kind.name(), secrets::hidden(&prompt.prompt)),
            Self::Unsupported { kind, detail } => format!("({kind}) {}", secrets::hidden(detail)),
        }
    }
}

impl CommandHandler {
    pub fn as_typed(&self) -> String {
        match &self.args {
            Some(args) => shell_words::join([&self.text].into_iter().chain(args)),
            None => self.text.clone(),
        }
    }
}

impl HttpHandler {
    /// The headers with `$NAME` and `${NAME}` filled in. A name that the handler does not list gives nothing.
    pub fn headers_with(&self, value_of: impl Fn(&str) -> Option<String>) -> Vec<(String, String)> {
        let listed_value = |name: &str| if self.lists_variable(name) { value_of(name) } else { None };
        let mut headers = Vec::new();
        for (name, written) in &self.headers {
            // A line break in a value would start another header.
            let value = fill_variables(written, listed_value).replace(['\r', '\n', '\0'], "");
            headers.push((name.clone(), value));
        }
        headers
    }

    /// The first variable that a header uses and the handler does not list.
    pub fn unlisted_variable(&self) -> Option<&str> {
        for (_, written) in &self.headers {
            for (name, _) in written.split('$').skip(1).filter_map(split_variable) {
                if !self.lists_variable(name) {
                    return Some(name);
                }
            }
        }
        None
    }

    fn lists_variable(&self, name: &str) -> bool {
        self.allowed_variables.iter().any(|allowed| allowed == name)
    }
}

fn fill_variables(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match split_variable(piece) {
            Some((name, rest)) => filled.extend([value_of(name).unwrap_or_default().as_str(), rest]),
            None => filled.extend(["$", piece]),
        }
    }
    filled
}

/// The name in capitals that follows a `$`, and the text after it.
fn split_variable(text: &str) -> Option<(&str, &str)> {
    let is_in_a_name = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
    let (name, rest) = match text.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None => text.split_at(text.find(|letter| !is_in_a_name(letter)).unwrap_or(text.len())),
    };
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    (starts_well && name.chars().all(is_in_a_name)).then_some((name, rest))
}

/// Where a request goes, as in `example.com:8443`.
pub fn host_of(url: &str) -> String {
    let url = secrets::hidden_url(url);
    let after_scheme = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
    let authority = after_scheme.split(['/', '?', '#']).next().unwrap_or_default();
    authority.rsplit('@').next().unwrap_or_default().to_owned()
}

impl PromptKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Agent => "agent",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_takes_only_listed_names_in_capitals() {
        let handler = HttpHandler {
            url: String::new(),
            headers: vec![("X".into(), "$A/${A}x $B $lower ${A:-d} $ $1".into())],
            allowed_variables: vec!["A".into(), "lower".into()],
        };
        let headers = handler.headers_with(|_| Some("v\r\n".into()));
        assert_eq!(headers[0].1, "v/vx  $lower ${A:-d} $ $1");
    }
}

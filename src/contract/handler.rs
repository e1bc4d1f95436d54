//! What a hook does when its event comes.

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
    pub fn describe(&self) -> String {
        match self {
            Self::Command(command) => command.as_typed(),
            Self::Http(http) => format!("(http) {}", http.url),
            Self::Prompt(prompt) => format!("({}) {}", prompt.kind.name(), prompt.prompt),
            Self::Unsupported { kind, detail } => format!("({kind}) {detail}"),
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

impl PromptKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Agent => "agent",
        }
    }
}

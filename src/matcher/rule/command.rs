//! Rules such as `Bash(git push *)`.

use std::cell::OnceCell;

use super::Match;
use crate::matcher::wildcard;
use crate::shell::{Script, Word};

pub struct CommandLine {
    text: String,
    is_powershell: bool,
    script: OnceCell<Option<Script>>,
}

impl CommandLine {
    pub(super) fn posix(text: String) -> Self {
        Self { text, is_powershell: false, script: OnceCell::new() }
    }

    pub(super) fn powershell(text: String) -> Self {
        Self { text, is_powershell: true, script: OnceCell::new() }
    }

    pub(super) fn test(&self, pattern: &str) -> Match {
        let Some(script) = self.script.get_or_init(|| Script::parse(&self.text).ok()) else { return Match::Maybe };
        let mut verdict = Match::No;
        if self.is_powershell || script.has_heredoc_or_for {
            verdict = Match::Maybe;
        }
        for words in script.commands.iter().flat_map(|command| command.dialects().take(16)) {
            let known: Vec<String> = words.iter().map_while(Word::literal).collect();
            if fits(pattern, &known.join(" ")) {
                return Match::Yes;
            } else if known.len() < words.len() {
                verdict = Match::Maybe;
            }
        }
        verdict
    }
}

pub fn fits(pattern: &str, text: &str) -> bool {
    match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
        Some(prefix) => wildcard(prefix, text) || wildcard(&format!("{prefix} *"), text),
        None => wildcard(pattern, text),
    }
}

//! Claude Code's `http` handlers: what is sent, and what a response means.

use super::answer;
use crate::base::model::{Answer, Event};
use crate::contract::output::{Printed, discarded};
use crate::contract::{HttpHandler, HttpRules, LaunchContext, Run, SettingKind};
use crate::matcher::wildcard;
use crate::process::HttpRequest;

pub const RULES: HttpRules =
    HttpRules { runs_on: |event| !matches!(event.0, "SessionStart" | "Setup"), request, decode, how_to_deny };

pub const ALLOWED_URLS: &str = "allowedHttpHookUrls";
pub const ALLOWED_VARIABLES: &str = "httpHookAllowedEnvVars";
/// These are empty in a header even when they are listed.
const WITHHELD: [&str; 2] = ["CLAUDE_PROJECT_DIR", "ANTHROPIC_API_KEY"];

fn request(context: &LaunchContext, handler: &HttpHandler) -> Result<HttpRequest, String> {
    let settings = context.settings;
    // A list that is set and empty allows nothing, so the reader records that as a switch.
    let is_limited = |list: &str| settings.switch(list) == Some(true);
    if is_limited(ALLOWED_URLS) && !settings.list(ALLOWED_URLS).any(|pattern| wildcard(pattern, &handler.url)) {
        return Err(format!("its URL is not in {ALLOWED_URLS}"));
    }
    let headers = handler.headers_with(|name| {
        let is_allowed = !is_limited(ALLOWED_VARIABLES) || settings.list(ALLOWED_VARIABLES).any(|known| known == name);
        if !is_allowed || WITHHELD.contains(&name) {
            return None;
        }
        match settings.of(SettingKind::Env).filter(|variable| variable.name == name).last() {
            Some(variable) => Some(variable.value.to_string()),
            None => context.environment.text(name).map(String::from),
        }
    });
    Ok(HttpRequest { url: handler.url.clone(), headers })
}

fn how_to_deny(event: Event) -> &'static str {
    match event {
        Event::PRE_TOOL_USE => r#"answer with "permissionDecision": "deny" inside `hookSpecificOutput`"#,
        Event::PERMISSION_REQUEST => r#"answer with "decision": {"behavior": "deny"} inside `hookSpecificOutput`"#,
        _ => r#"answer with {"decision":"block","reason":"…"}"#,
    }
}

/// Only JSON in a 2xx response counts. Text is a failure, and never context.
fn decode(run: &Run) -> Answer {
    let answer = match (run.code(), run.printed()) {
        (Some(0), Printed::Text(_)) => Answer::failed(discarded("the response is not a JSON object")),
        (Some(0), printed) => printed.answer(|top| answer::read(run, top)),
        _ => Answer::failed(run.failed_request()),
    };
    answer::with_failure_policy(run, answer)
}

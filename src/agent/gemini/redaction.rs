//! The variables that Gemini CLI hides from hooks: if its settings ask for that, and always under GitHub Actions.

use regex::Regex;

use crate::base::document::{Node, Scalar};
use crate::base::model::Environment;
use crate::contract::{CommandHandler, LaunchContext, Reader, SettingKind};

const SETTING: &str = "environmentVariableRedaction";
const ALLOWED: &str = "environmentVariableRedaction.allowed";
const BLOCKED: &str = "environmentVariableRedaction.blocked";

const KEPT_NAMES: &str = "PATH SYSTEMROOT COMSPEC PATHEXT WINDIR TEMP TMP USERPROFILE SYSTEMDRIVE HOME LANG SHELL \
    TMPDIR USER LOGNAME TERM COLORTERM ADDITIONAL_CONTEXT AVAILABLE_LABELS BRANCH_NAME DESCRIPTION EVENT_NAME \
    GITHUB_ENV IS_PULL_REQUEST ISSUES_TO_TRIAGE ISSUE_BODY ISSUE_NUMBER ISSUE_TITLE PULL_REQUEST_NUMBER REPOSITORY \
    TITLE TRIGGERING_ACTOR";
const HIDDEN_NAMES: &str = "CLIENT_ID DB_URI CONNECTION_STRING AWS_DEFAULT_REGION AZURE_CLIENT_ID AZURE_TENANT_ID \
    SLACK_WEBHOOK_URL TWILIO_ACCOUNT_SID DATABASE_URL GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_ACCOUNT FIREBASE_PROJECT_ID";
const HIDDEN_PARTS_OF_NAMES: &str = "TOKEN SECRET PASSWORD PASSWD KEY AUTH CREDENTIAL CREDS PRIVATE CERT";
/// Keys and certificates, a URL with a password, and the tokens of well-known services.
const HIDDEN_VALUES: &str = r"(?ix-u) -----BEGIN\ ((RSA|OPENSSH|EC|PGP)\ PRIVATE\ KEY|CERTIFICATE)-----
    | (https?|ftp|smtp)://[!-9;-~]+:[!-?A-~]+@ | (gh[pousr]|github_pat)_\w{36} | AIzaSy[\w-]{33} | AKIA[a-z0-9]{16}
    | eyJ[\w-]*\.[\w-]*\. | [sr]k_(live|test)_[a-z0-9]{24} | xox[abpr]-[a-z0-9-]";

pub fn read(reader: &mut Reader, root: &Node) {
    let Some(redaction) = root.get("security").and_then(|security| security.get(SETTING)) else { return };
    if let Some(is_enabled) = redaction.get("enabled").and_then(Node::as_bool) {
        reader.setting(SettingKind::Switch, SETTING, Scalar::Flag(is_enabled));
    }
    for (key, list) in [("allowed", ALLOWED), ("blocked", BLOCKED)] {
        for name in reader.items(redaction, key).iter().filter_map(Node::as_str) {
            reader.setting(SettingKind::Item, list, Scalar::Text(name.to_uppercase()));
        }
    }
}

pub fn hide_variables(environment: &mut Environment, context: &LaunchContext, command: &CommandHandler) {
    let LaunchContext { environment: inherited, settings, .. } = context;
    let is_strict = inherited.path("GITHUB_SHA").is_some() || inherited.text("SURFACE").as_deref() == Some("Github");
    if !is_strict && settings.switch(SETTING) != Some(true) {
        return;
    }
    let hidden_values = Regex::new(HIDDEN_VALUES).expect("the pattern is a constant");
    let is_hidden = |name: &str, value: &str| {
        let is_among = |names: &str| names.split(' ').any(|listed| listed == name);
        let is_listed = |list| settings.list(list).any(|listed| listed == name);
        if hidden_values.is_match(value) {
            return true;
        }
        if name.starts_with("GIT_CONFIG_") || is_listed(ALLOWED) {
            return false;
        }
        let is_suspect =
            is_strict || is_among(HIDDEN_NAMES) || HIDDEN_PARTS_OF_NAMES.split(' ').any(|part| name.contains(part));
        is_listed(BLOCKED) || is_suspect && !is_among(KEPT_NAMES)
    };
    environment.retain(|name| {
        // Gemini CLI fills these into its settings before it hides anything.
        let is_named_in = |text: &String| text.contains(&format!("${name}")) || text.contains(&format!("${{{name}"));
        let is_named = is_named_in(&command.text) || command.env.iter().any(|(_, value)| is_named_in(value));
        let upper = name.to_uppercase();
        is_named || upper.starts_with("GEMINI_CLI_") || !is_hidden(&upper, &inherited.text(name).unwrap_or_default())
    });
}

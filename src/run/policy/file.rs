//! One policy file: where it is, and the choices in it.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::agent;
use crate::base::document::Node;
use crate::base::json::Type;
use crate::base::model::{Environment, Error, Event, Span, SystemFolder};
use crate::base::secrets;
use crate::contract::own_file::{self, KeyFault, check_top, fault, flag, one_of, text, texts};
use crate::run::trust::{Approval, Guard, policy_digest};

const SYSTEM: SystemFolder = SystemFolder {
    linux: "/etc/hookrun",
    macos: "/Library/Application Support/hookrun",
    windows: r"C:\ProgramData\hookrun",
};

/// In a list of dialects, it stands for every one.
pub const ALL_DIALECTS: &str = "all";

/// A policy file: `.hookrun.toml` in a project, or `policy.toml` for a user or a machine.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(title = "Policy", deny_unknown_fields, transform = add_version)]
pub struct Choices {
    /// The agents that `install` registers hookrun in, and that `status --scope project` checks.
    pub hosts: Option<Vec<String>>,
    /// Deny a tool call or a prompt that some hook did not judge, even because it failed.
    pub fail_closed: Option<bool>,
    /// Globs for the project's data files that approvals cover, beside those that hookrun finds.
    pub covers: Option<Vec<String>>,
    /// Run exactly these agents' hooks.
    pub dialects: Option<Vec<String>>,
    /// Whether the deny and ask rules in Claude Code's settings are enforced.
    pub permissions: Option<bool>,
    /// Keep the calls in the user's history.
    pub record: Option<bool>,
    /// A shell command that answers `prompt` and `agent` hooks.
    pub judge: Option<String>,
    /// Whether hookrun keeps a transcript under a host, for the hooks that read one.
    pub transcript: Option<bool>,
}

fn add_version(schema: &mut schemars::Schema) {
    schema.insert("required".into(), json!(["version"]));
    schema.ensure_object()["properties"]["version"] = json!({"const": 1});
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyOwner {
    Machine,
    User,
    Project,
}

impl PolicyOwner {
    pub const PROJECT_FILE: &str = ".hookrun.toml";

    /// `None` for a user with no home folder.
    pub fn path(self, root: &Path, environment: &Environment) -> Option<PathBuf> {
        let folder = match self {
            Self::Project => return Some(root.join(Self::PROJECT_FILE)),
            Self::User => environment.xdg_folder("XDG_CONFIG_HOME", ".config")?.join("hookrun"),
            Self::Machine => SYSTEM.path(environment),
        };
        Some(folder.join("policy.toml"))
    }
}

impl Choices {
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        own_file::read(path, "policy", Self::of).map_err(|fault| fault.error)
    }

    pub fn of(root: &Node) -> Result<Self, KeyFault> {
        let keys =
            ["version", "hosts", "fail_closed", "covers", "dialects", "permissions", "record", "judge", "transcript"];
        check_top(root, "policy", &keys)?;
        let hosts: Vec<&str> = agent::HOSTS.iter().map(|host| host.name).collect();
        let dialects: Vec<&str> = agent::DIALECTS.iter().map(|dialect| dialect.name).chain([ALL_DIALECTS]).collect();
        if let Some(list) = root.get("dialects").filter(|list| list.kind() == Type::Array && list.items().is_empty()) {
            return Err(fault(&list.span, "an empty `dialects` would run no hook; name some, or remove the key"));
        }
        Ok(Self {
            hosts: texts(root, "hosts", |name, span| one_of(name, span, "a host", &hosts))?,
            fail_closed: flag(root, "fail_closed")?,
            covers: texts(root, "covers", check_glob)?,
            dialects: texts(root, "dialects", |name, span| one_of(name, span, "a dialect", &dialects))?,
            permissions: flag(root, "permissions")?,
            record: flag(root, "record")?,
            judge: text(root, "judge")?.map(str::to_owned),
            transcript: flag(root, "transcript")?,
        })
    }

    /// These choices, and `farther`'s where these make none.
    pub fn or(self, farther: Self) -> Self {
        let is_closed = self.fail_closed == Some(true) || farther.fail_closed == Some(true);
        Self {
            hosts: self.hosts.or(farther.hosts),
            fail_closed: Some(is_closed),
            covers: Some([self.covers, farther.covers].into_iter().flatten().flatten().collect()),
            dialects: self.dialects.or(farther.dialects),
            permissions: self.permissions.or(farther.permissions),
            record: self.record.or(farther.record),
            judge: self.judge.or(farther.judge),
            transcript: self.transcript.or(farther.transcript),
        }
    }

    /// Each choice as TOML, but for `hosts`, which no call depends on.
    pub fn terms(&self) -> Vec<PolicyTerm> {
        let mut terms = Vec::new();
        let mut add = |key, value: Option<Value>| terms.extend(value.map(|value| PolicyTerm { key, value }));
        add("version", Some(json!(1)));
        add("fail_closed", self.fail_closed.filter(|is_closed| *is_closed).map(Value::from));
        for glob in self.covers.iter().flatten() {
            add("covers", Some(json!(glob)));
        }
        add("dialects", self.dialects.clone().map(Value::from));
        add("permissions", self.permissions.map(Value::from));
        add("record", self.record.map(Value::from));
        add("judge", self.judge.clone().map(Value::from));
        add("transcript", self.transcript.map(Value::from));
        terms
    }

    /// Takes back one choice of those that wait for an approval.
    pub fn forget(&mut self, key: &str) {
        match key {
            "dialects" => self.dialects = None,
            "permissions" => self.permissions = None,
            "record" => self.record = None,
            "judge" => self.judge = None,
            _ => self.transcript = None,
        }
    }
}

/// One choice in a project's policy, as `trust` approves it.
#[derive(Clone)]
pub struct PolicyTerm {
    pub key: &'static str,
    pub value: Value,
}

impl PolicyTerm {
    /// It can only tighten. So it applies at once, and its removal is like that of a guard.
    pub fn is_guard(&self) -> bool {
        matches!(self.key, "fail_closed" | "covers")
    }

    pub fn needs_approval(&self) -> bool {
        !self.is_guard() && self.key != "version"
    }

    /// As it is shown. A judge's command may have a key in it.
    pub fn text(&self) -> String {
        secrets::hidden(&self.written())
    }

    fn written(&self) -> String {
        format!("{} = {}", self.key, self.value)
    }

    pub fn approval(&self) -> Approval {
        let label = format!("The policy's `{}`", self.key);
        let mut approval = approval_of(label, &self.written());
        if self.is_guard() {
            approval.guards.push(Guard::of_every_call(Event::PRE_TOOL_USE.0));
        }
        approval
    }
}

/// An approval of this text in the project's policy file.
pub(super) fn approval_of(label: String, text: &str) -> Approval {
    let (dialect, source) = (Approval::OF_POLICY.into(), PolicyOwner::PROJECT_FILE.into());
    Approval { dialect, source, label, digest: policy_digest(text), ..Approval::default() }
}

fn check_glob(glob: &str, span: &Span) -> Result<(), KeyFault> {
    if glob.starts_with(['/', '~']) || glob.split('/').any(|name| name == "..") {
        return Err(fault(span, "`covers` reaches only the project's files; start the glob at its root"));
    }
    GlobBuilder::new(glob).build().map(drop).map_err(|error| fault(span, error.to_string()))
}

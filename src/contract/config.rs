//! What one config file held.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Hook, Setting, SettingKind, Source};
use crate::base::document::{Document, Finding, Impact};
use crate::base::model::{Code, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileStatus {
    Loaded,
    Absent,
    Invalid,
}

#[derive(Debug)]
pub struct ConfigFile {
    pub source: Rc<Source>,
    pub status: FileStatus,
    pub document: Option<Rc<Document>>,
    pub hooks: Vec<Hook>,
    pub tools: Vec<PluginTool>,
    pub settings: Vec<Setting>,
    pub rules: Vec<PermissionRule>,
    pub findings: Vec<Finding>,
    /// All its hooks are switched off, so that its faults cost nothing.
    pub is_off: bool,
}

/// A tool for the model that a plugin declares.
#[derive(Debug)]
pub struct PluginTool {
    pub name: String,
    pub description: String,
    pub parameters: serde_json::Value,
    /// It starts as a hook does.
    pub command: Hook,
}

/// A rule such as `Read(.env)` that denies a call or asks about it. It can only restrict, so it needs no approval.
#[derive(Debug)]
pub struct PermissionRule {
    pub source: Rc<Source>,
    pub document: Rc<Document>,
    pub verdict: Verdict,
    pub text: String,
    /// Where it starts in the document.
    pub offset: usize,
    /// Why it cannot be read. It then matches nothing.
    pub fault: Option<Box<Finding>>,
}

impl PermissionRule {
    pub fn line(&self) -> usize {
        self.document.line(self.offset)
    }
}

impl ConfigFile {
    pub fn new(source: Source, status: FileStatus) -> Self {
        Self {
            source: Rc::new(source),
            status,
            document: None,
            hooks: Vec::new(),
            tools: Vec::new(),
            settings: Vec::new(),
            rules: Vec::new(),
            findings: Vec::new(),
            is_off: false,
        }
    }

    /// Its hooks, and the commands of its tools.
    pub fn commands(&self) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().chain(self.tools.iter().map(|tool| &tool.command))
    }

    pub fn switch_off(&mut self, why: &str) {
        self.is_off = true;
        for hook in &mut self.hooks {
            hook.switch_off(why);
        }
    }

    /// Switches its hooks off for a reason that their author cannot have meant, and says so on every call.
    pub fn reject(&mut self, code: Code, message: &str, help: &str) {
        if let Some(first) = self.hooks.first() {
            self.findings.push(first.finding(code, first.span.clone(), message, help).with_impact(Impact::Lost));
        }
        for hook in &mut self.hooks {
            hook.switch_off(message);
        }
    }

    /// The value that this file gives a switch, if that setting is in force.
    pub fn switch(&self, name: &str) -> Option<bool> {
        let is_it =
            |setting: &&Setting| setting.applies && setting.group == SettingKind::Switch && setting.name == name;
        Some(self.settings.iter().rfind(is_it)?.value.is_true())
    }
}

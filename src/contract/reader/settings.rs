//! Settings beside the hooks: variables, switches, lists and permission rules.

use super::Reader;
use crate::base::document::{Entry, Finding, Impact, Node, Scalar};
use crate::base::json::Type;
use crate::base::model::text::shorten;
use crate::base::model::{Code, Verdict};
use crate::contract::{Loss, PermissionRule, Setting, SettingKind};
use crate::matcher::Rule;

impl Reader<'_> {
    /// The value of `key`, if it has the wanted type. One of another type is reported.
    pub fn typed<'n, 't>(&mut self, parent: &'n Node<'t>, key: &str, wanted: Type) -> Option<&'n Node<'t>> {
        let node = parent.get(key)?;
        if node.kind() == wanted {
            return Some(node);
        }
        if !self.is_absent(node) {
            self.bad_setting(key, node, &wanted.to_string());
        }
        None
    }

    /// The entries of the object under `key`.
    pub fn entries<'n, 't>(&mut self, parent: &'n Node<'t>, key: &str) -> &'n [Entry<'t>] {
        self.typed(parent, key, Type::Object).map(Node::entries).unwrap_or_default()
    }

    /// The items of the list under `key`.
    pub fn items<'n, 't>(&mut self, parent: &'n Node<'t>, key: &str) -> &'n [Node<'t>] {
        self.typed(parent, key, Type::Array).map(Node::items).unwrap_or_default()
    }

    pub fn switch(&mut self, parent: &Node, key: &str) {
        if let Some(node) = self.typed(parent, key, Type::Boolean) {
            self.setting(SettingKind::Switch, key, Scalar::Flag(node.as_bool() == Some(true)));
        }
    }

    pub fn variables(&mut self, parent: &Node, key: &str) {
        for Entry { key, node, .. } in self.entries(parent, key) {
            if key.is_empty() || key.contains(['=', '\0']) {
                let message = format!("'{key}' cannot be the name of a variable");
                self.report(Impact::Notice, Code::BadSetting, &node.span, message, "Rename it");
                continue;
            }
            match node.as_scalar() {
                Some(value) if !node.as_str().is_some_and(|text| text.contains('\0')) => {
                    self.setting(SettingKind::Env, key, value);
                }
                _ => self.bad_setting(key, node, "a string"),
            }
        }
    }

    pub fn list(&mut self, parent: &Node, key: &str) {
        for item in self.items(parent, key) {
            match item.as_str() {
                Some(text) => self.setting(SettingKind::Item, key, Scalar::Text(text.into())),
                None => self.bad_setting(key, item, "a list of strings"),
            }
        }
    }

    pub fn setting(&mut self, group: SettingKind, name: &str, value: Scalar) {
        self.file.settings.push(Setting { group, name: name.to_owned(), value, applies: true });
    }

    /// Reads the list under `key`, whose permission rules all give one verdict.
    ///
    /// What cannot be read is kept as a rule that matches nothing, with its fault. By that, a call for which rules vote
    /// can tell that one was lost.
    pub fn permission_rules(&mut self, parent: &Node, key: &str, verdict: Verdict) {
        let Some(rules) = parent.get(key) else { return };
        if rules.kind() != Type::Array {
            return self.misshapen_rules(key, rules, Type::Array);
        }
        for item in rules.items() {
            let text = item.as_str();
            let mut fault = None;
            if text.is_none_or(Rule::has_misplaced_parenthesis) {
                let message = match text {
                    Some(text) => format!("the rule '{}' does not have the form Tool(pattern)", shorten(text, 80)),
                    None => format!("a rule in `{key}` is {}", item.kind()),
                };
                let help = "Write it like \"Bash(git push *)\"";
                let finding = self.report(Impact::Quiet, Code::BadSetting, &item.span, message, help);
                fault = Some(finding.costs("It matches no call").clone());
            }
            self.add_rule(item, text.unwrap_or_default(), verdict, fault);
        }
    }

    /// Reports a value of the wrong type where permission rules belong.
    pub fn misshapen_rules(&mut self, key: &str, node: &Node, wanted: Type) {
        self.mistyped_setting(key, node, wanted);
        if node.kind() != Type::Null {
            self.add_rule(node, "", Verdict::Deny, self.file.findings.last().cloned());
        }
    }

    /// Reports a setting of the wrong type, over which the agent drops the file.
    pub fn mistyped_setting(&mut self, key: &str, node: &Node, wanted: Type) {
        let message = format!("`{key}` is {}", node.kind());
        self.report_loss(Impact::Quiet, Loss::File, Code::BadSetting, &node.span, message, format!("Make it {wanted}"));
    }

    fn add_rule(&mut self, node: &Node, text: &str, verdict: Verdict, fault: Option<Finding>) {
        self.file.rules.push(PermissionRule {
            source: self.file.source.clone(),
            document: self.document.clone(),
            verdict,
            text: text.to_owned(),
            offset: node.span.start,
            fault: fault.map(Box::new),
        });
    }

    fn bad_setting(&mut self, key: &str, node: &Node, wanted: &str) {
        let message = format!("`{key}` has {}, and is ignored", node.kind());
        self.report_loss(Impact::Lost, Loss::File, Code::BadSetting, &node.span, message, format!("Make it {wanted}"));
    }
}

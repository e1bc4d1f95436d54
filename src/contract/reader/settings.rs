//! Settings beside the hooks: variables, switches, lists and permission rules.

use super::Reader;
use crate::contract::{Loss, PermissionRule, Setting, SettingKind};
use crate::document::{Entry, Impact, Node, Scalar};
use crate::json::Type;
use crate::model::{Code, Verdict};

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

    /// Reads a list of permission rules that all give one verdict.
    pub fn permission_rules(&mut self, rules: &Node, verdict: Verdict) {
        for item in rules.items() {
            if let Some(text) = item.as_str() {
                self.file.rules.push(PermissionRule {
                    source: self.file.source.clone(),
                    document: self.document.clone(),
                    verdict,
                    text: text.to_owned(),
                    offset: item.span.start,
                });
            }
        }
    }

    fn bad_setting(&mut self, key: &str, node: &Node, wanted: &str) {
        let message = format!("`{key}` has {}, and is ignored", node.kind());
        self.report_loss(Impact::Lost, Loss::File, Code::BadSetting, &node.span, message, format!("Make it {wanted}"));
    }
}

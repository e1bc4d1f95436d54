//! Settings beside the hooks: variables, switches and lists.

use super::Reader;
use crate::contract::{Loss, Setting, SettingKind};
use crate::document::{Entry, Node, Scalar};
use crate::json::Type;
use crate::model::Code;

impl Reader<'_> {
    /// The value of `key`, if it has the wanted type. One of another type is reported.
    pub fn typed<'n, 't>(&mut self, parent: &'n Node<'t>, key: &str, wanted: Type) -> Option<&'n Node<'t>> {
        let node = parent.get(key).filter(|node| !self.is_absent(node))?;
        if node.kind() != wanted {
            self.bad_setting(key, node, &wanted.to_string());
        }
        Some(node).filter(|node| node.kind() == wanted)
    }

    pub fn switch(&mut self, parent: &Node, key: &str) {
        if let Some(node) = self.typed(parent, key, Type::Boolean) {
            self.setting(SettingKind::Switch, key, node);
        }
    }

    pub fn variables(&mut self, parent: &Node, key: &str) {
        for Entry { key, node, .. } in self.typed(parent, key, Type::Object).map_or(&[][..], Node::entries) {
            if key.is_empty() || key.contains(['=', '\0']) {
                let message = format!("'{key}' cannot be the name of a variable");
                self.error(Code::BadSetting, &node.span, message, "Rename it").noticed();
            } else if node.scalar_text().is_some_and(|value| !value.contains('\0')) {
                self.setting(SettingKind::Env, key, node);
            } else {
                self.bad_setting(key, node, "a string");
            }
        }
    }

    pub fn list(&mut self, parent: &Node, key: &str) {
        for item in self.typed(parent, key, Type::Array).map_or(&[][..], Node::items) {
            match item.kind() {
                Type::String => self.setting(SettingKind::Item, key, item),
                _ => self.bad_setting(key, item, "a list of strings"),
            }
        }
    }

    pub fn setting(&mut self, group: SettingKind, name: &str, node: &Node) {
        let value = node.as_scalar().unwrap_or(Scalar::Flag(true));
        self.file.settings.push(Setting { group, name: name.to_owned(), value, applies: true });
    }

    fn bad_setting(&mut self, key: &str, node: &Node, wanted: &str) {
        let (message, cost) = (format!("`{key}` has {}, and is ignored", node.kind()), self.cost(Loss::File));
        self.error(Code::BadSetting, &node.span, message, format!("Make it {wanted}")).lost().costs(cost);
    }
}

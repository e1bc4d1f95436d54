//! Permission rules: the rules in an agent's settings that deny a call, or ask about it, with no hook.

use std::path::Path;
use std::rc::Rc;

use super::Engine;
use super::fold::Fold;
use super::rules::RuleTarget;
use crate::contract::{Dialect, FileStatus, PermissionRule};
use crate::dialect;
use crate::document::Impact;
use crate::load::{Config, DialectFiles, Request};
use crate::matcher::Rule;
use crate::model::Verdict;
use crate::model::text::shorten;
use crate::tool::{Kind, ToolCall};

#[derive(Clone, Copy)]
enum Strength {
    NamesTheTool,
    MayMatch,
    SurelyMatches,
}

impl Engine<'_> {
    /// With `--permissions`, each rule that really matches the call votes.
    pub(super) fn apply_permission_rules(&self, fold: &mut Fold) {
        if !self.options.permissions || !fold.call.event.is_before_tool() {
            return;
        }
        let Some(tool) = fold.call.tool.clone() else { return };
        for rule in matching_rules(self.config, &tool, Strength::SurelyMatches) {
            let place = format!("{}:{}", rule.source.path.display(), rule.line());
            let text = shorten(&rule.text, 200);
            let reason = format!("The rule {text} in permissions.{} matches this call ({place})", rule.verdict);
            fold.votes.add_once(rule.verdict, reason);
        }
    }

    /// The faults of a file that is read only for its rules are not among the loading notices.
    pub(super) fn report_unread_rules(&self, fold: &mut Fold) {
        if !self.options.permissions {
            return;
        }
        let for_rules =
            self.config.dialects.iter().filter(|loaded| loaded.dialect.has_permission_rules && !loaded.is_selected);
        for file in for_rules.flat_map(|loaded| &loaded.files).filter(|file| file.status == FileStatus::Invalid) {
            for finding in file.findings.iter().filter(|finding| finding.impact == Impact::Lost) {
                fold.not_judged(finding.notice());
            }
        }
    }

    /// A hook's `allow` skips the permission prompt, and must not skip a rule with it.
    pub(super) fn withdraw_allow_against_rules(&self, fold: &mut Fold) {
        let Some(tool) = &fold.call.tool else { return };
        if fold.votes.strongest() != Verdict::Allow {
            return;
        }
        let is_ruled = |config: &Config| !matching_rules(config, tool, Strength::MayMatch).is_empty();
        if is_ruled(self.config) || self.rules_not_loaded().is_some_and(|config| is_ruled(&config)) {
            fold.votes.withdraw_allows();
        }
    }

    /// The file of a rule that votes on calls of this tool.
    pub(super) fn source_of_rule_for(&self, tool: &ToolCall) -> Option<&Path> {
        if !self.options.permissions {
            return None;
        }
        let rules = matching_rules(self.config, tool, Strength::NamesTheTool);
        rules.first().map(|rule| rule.source.path.as_path())
    }

    /// Loads the rules now if their dialect was not selected. A call that no hook allows never pays for this.
    fn rules_not_loaded(&self) -> Option<Config<'_>> {
        let request = self.config.request();
        let is_loaded = |dialect: &&Dialect| request.permissions || request.dialects.contains(dialect);
        if !request.named.is_empty()
            || dialect::ALL.iter().filter(|dialect| dialect.has_permission_rules).all(is_loaded)
        {
            return None;
        }
        let request = Request::new(self.config.environment, self.config.project.clone());
        Config::load(Request { permissions: true, trust_project: true, ..request }).ok()
    }
}

fn matching_rules<'c>(config: &'c Config, tool: &ToolCall, strength: Strength) -> Vec<&'c PermissionRule> {
    config.dialects.iter().flat_map(|loaded| matching_rules_of(loaded, tool, strength)).collect()
}

fn matching_rules_of<'c>(loaded: &'c DialectFiles, tool: &ToolCall, strength: Strength) -> Vec<&'c PermissionRule> {
    let mut rules: Vec<&PermissionRule> = loaded.files.iter().flat_map(|file| &file.rules).collect();
    if rules.is_empty() {
        return rules;
    }
    let parts = tool.parts_to_guard(&loaded.dialect.tools);
    let targets: Vec<RuleTarget> = parts.iter().map(|part| RuleTarget::new(tool, part)).collect();
    let usual_shell = loaded.dialect.tools.of_kind(Kind::Shell).map(|shell| shell.name);
    let exceptions: Vec<&PermissionRule> = rules.iter().copied().filter(|rule| rule.text.contains("(!")).collect();
    rules.retain(|written| {
        let is_later_in_its_list = |other: &&&PermissionRule| {
            Rc::ptr_eq(&other.source, &written.source)
                && other.verdict == written.verdict
                && other.offset > written.offset
        };
        let later = exceptions.iter().filter(is_later_in_its_list).map(|other| other.text.as_str());
        let rule = Rule::permission(&written.text).followed_by(later);
        let folder = &written.source.folder;
        // A rule about shell commands is meant for PowerShell's too.
        let is_shell_rule = tool.is_powershell() && usual_shell.is_some_and(|name| rule.names_tool(name));
        let mut named = targets.iter().filter(|target| is_shell_rule || target.is_named_by(&rule));
        named.any(|target| match strength {
            Strength::NamesTheTool => true,
            Strength::MayMatch => target.may_match(&rule, folder),
            Strength::SurelyMatches => target.surely_matches(&rule, folder),
        })
    });
    rules
}

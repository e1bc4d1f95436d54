//! Permission rules: the rules in an agent's settings that deny a call, or ask about it, with no hook.

use std::collections::HashSet;
use std::path::Path;

use super::fold::Fold;
use super::rules::RuleTarget;
use super::{Engine, Omission};
use crate::agent;
use crate::base::document::{Finding, Impact};
use crate::base::model::text::shorten;
use crate::base::model::{Notice, RunCode, Verdict};
use crate::contract::{ConfigFile, Dialect, FileStatus, PermissionRule};
use crate::matcher::Rule;
use crate::process::Runner;
use crate::run::load::{Config, DialectFiles, Request};
use crate::run::trust::Guard;
use crate::tool::{Kind, ToolCall};

/// This many tests of a rule against a part are made whatever the time, so that rules still judge an ordinary call's
/// rewrite after a slow hook has used up the deadline.
const TESTS_PAST_DEADLINE: usize = 1000;

#[derive(Clone, Copy)]
enum Strength {
    NamesTheTool,
    MayMatch,
    SurelyMatches,
}

/// Looks for the rules that match one call.
struct Search<'c, 't> {
    tool: &'t ToolCall,
    strength: Strength,
    runner: &'t Runner,
    tests_made: usize,
    found: Vec<&'c PermissionRule>,
    /// The first rule that the deadline kept from being tested in full.
    not_reached: Option<&'c PermissionRule>,
}

impl Engine<'_> {
    /// Each rule that really matches the call votes.
    pub(super) fn apply_permission_rules(&self, fold: &mut Fold) {
        let Some(tool) = fold.call.tool.clone().filter(|_| fold.call.event.is_before_tool()) else { return };
        let recognised = self.recognised(&fold.call).and_then(|call| call.tool);
        for config in self.config.with_start_project() {
            for tool in [&tool].into_iter().chain(&recognised) {
                self.vote_by_rules(config, tool, fold);
                self.report_lost_rules(config, tool, fold);
            }
        }
    }

    fn vote_by_rules(&self, config: &Config, tool: &ToolCall, fold: &mut Fold) {
        let search = self.search_rules(config, tool, Strength::SurelyMatches);
        if let Some(rule) = search.not_reached {
            let message = "The deadline passed before every permission rule was tested against this call";
            fold.omit(Omission::NeverStarted, Notice::plain(RunCode::Timeout, message, &rule.source.path));
        }
        for rule in search.found {
            let place = format!("{}:{}", rule.source.path.display(), rule.line());
            let text = shorten(&rule.text, 200);
            let reason = format!("The rule {text} in permissions.{} matches this call ({place})", rule.verdict);
            fold.votes.add_once(rule.verdict, reason);
        }
    }

    /// Deleting an approved deny rule is like deleting a guard.
    fn report_lost_rules(&self, config: &Config, tool: &ToolCall, fold: &mut Fold) {
        for loaded in config.dialects.iter().filter(|loaded| config.request().enforces_rules_of(loaded.dialect)) {
            let mut lost_rules = config.lost_approvals(loaded);
            lost_rules.retain(|lost| lost.guards.iter().any(|guard| guard.event == Guard::RULE));
            if lost_rules.is_empty() || config.request().policy.drops_rules_of_project {
                continue;
            }
            let parts = tool.parts_to_guard(&loaded.dialect.tools);
            let targets: Vec<RuleTarget> = parts.iter().map(|part| RuleTarget::new(tool, part)).collect();
            lost_rules.retain(|lost| {
                let rule = Rule::permission(lost.guards[0].condition.as_deref().unwrap_or_default());
                targets.iter().any(|target| target.is_named_by(&rule) && target.surely_matches(&rule, &lost.folder))
            });
            fold.omit_lost(config, &lost_rules, &[]);
        }
    }

    /// The loading notices have neither the faults of rules, nor those of a file that is read only for its rules.
    pub(super) fn report_unread_rules(&self, fold: &mut Fold) {
        let request = self.config.request();
        for loaded in self.config.dialects.iter().filter(|loaded| request.enforces_rules_of(loaded.dialect)) {
            for file in &loaded.files {
                let mut faults = if fold.call.event.is_before_tool() { faults_of_rules(file) } else { Vec::new() };
                if !loaded.is_selected && file.status == FileStatus::Invalid {
                    faults.extend(file.findings.iter().filter(|finding| finding.impact == Impact::Lost));
                }
                for finding in faults {
                    fold.omit(Omission::Failed, finding.notice());
                }
            }
        }
    }

    /// A hook's `allow` skips the permission prompt, and must not skip a rule with it.
    pub(super) fn withdraw_allow_against_rules(&self, fold: &mut Fold) {
        let Some(tool) = &fold.call.tool else { return };
        if fold.votes.strongest() != Verdict::Allow {
            return;
        }
        let is_ruled = |config: &Config| {
            let search = self.search_rules(config, tool, Strength::MayMatch);
            !search.found.is_empty() || search.not_reached.is_some()
        };
        if self.config.with_start_project().any(is_ruled)
            || self.rules_not_loaded().is_some_and(|config| is_ruled(&config))
        {
            fold.votes.withdraw_allows();
        }
    }

    /// The file of a rule that votes on calls of this tool.
    pub(super) fn source_of_rule_for(&self, tool: &ToolCall) -> Option<&Path> {
        let rules = self.search_rules(self.config, tool, Strength::NamesTheTool).found;
        rules.first().map(|rule| rule.source.path.as_path())
    }

    /// Loads the rules now if their dialect was not selected. A call that no hook allows never pays for this.
    fn rules_not_loaded(&self) -> Option<Config<'_>> {
        let request = self.config.request();
        let dialects: Vec<&Dialect> =
            agent::DIALECTS.iter().copied().filter(|dialect| dialect.has_permission_rules).collect();
        if !request.named.is_empty() || dialects.iter().all(|dialect| request.reads(dialect)) {
            return None;
        }
        let request = Request::new(self.config.environment, self.config.project.clone());
        Config::load(Request { dialects, trust_project: true, ..request }).ok()
    }

    fn search_rules<'c, 't>(&'t self, config: &'c Config, tool: &'t ToolCall, strength: Strength) -> Search<'c, 't> {
        let mut search =
            Search { tool, strength, runner: self.runner, tests_made: 0, found: Vec::new(), not_reached: None };
        for loaded in &config.dialects {
            // Whether or not a rule votes, an `allow` must not skip it.
            let counts = |rule: &PermissionRule| {
                matches!(strength, Strength::MayMatch) || config.request().lets_vote(rule, self.options.cannot_ask)
            };
            search.test_rules_of(loaded, counts);
        }
        search
    }
}

impl<'c> Search<'c, '_> {
    fn test_rules_of(&mut self, loaded: &'c DialectFiles, counts: impl Fn(&PermissionRule) -> bool) {
        if loaded.files.iter().all(|file| file.rules.is_empty()) {
            return;
        }
        let tool = self.tool;
        let parts = tool.parts_to_guard(&loaded.dialect.tools);
        let targets: Vec<RuleTarget> = parts.iter().map(|part| RuleTarget::new(tool, part)).collect();
        let usual_shell = loaded.dialect.tools.of_kind(Kind::Shell).map(|shell| shell.name);
        for file in &loaded.files {
            let exceptions: Vec<&PermissionRule> = file.rules.iter().filter(|rule| rule.text.contains("(!")).collect();
            for written in file.rules.iter().filter(|rule| counts(rule)) {
                let rule = with_exceptions(written, &exceptions);
                // A rule about shell commands is meant for PowerShell's too.
                let is_shell_rule = tool.is_powershell() && usual_shell.is_some_and(|name| rule.names_tool(name));
                for target in targets.iter().filter(|target| is_shell_rule || target.is_named_by(&rule)) {
                    self.tests_made += 1;
                    if self.tests_made > TESTS_PAST_DEADLINE && self.runner.is_out_of_time() {
                        self.not_reached.get_or_insert(written);
                        return;
                    }
                    if self.matches(&rule, target, &written.source.folder) {
                        self.found.push(written);
                        break;
                    }
                }
            }
        }
    }

    fn matches(&self, rule: &Rule, target: &RuleTarget, folder: &Path) -> bool {
        match self.strength {
            Strength::NamesTheTool => true,
            Strength::MayMatch => target.may_match(rule, folder),
            Strength::SurelyMatches => target.surely_matches(rule, folder),
        }
    }
}

/// A rule that cannot be read has a finding at its own offset.
fn faults_of_rules(file: &ConfigFile) -> Vec<&Finding> {
    if file.findings.is_empty() {
        return Vec::new();
    }
    let offsets: HashSet<usize> = file.rules.iter().map(|rule| rule.offset).collect();
    file.findings.iter().filter(|finding| offsets.contains(&finding.span.start)).collect()
}

/// `exceptions` are the rules such as `Read(!public.key)` in its file. Only those later in its own list count.
fn with_exceptions<'r>(written: &'r PermissionRule, exceptions: &[&'r PermissionRule]) -> Rule<'r> {
    let later = exceptions.iter().filter(|other| other.verdict == written.verdict && other.offset > written.offset);
    Rule::permission(&written.text).followed_by(later.map(|other| other.text.as_str()))
}

//! Permission rules: the rules in an agent's settings that deny a call, or ask about it, with no hook.

use std::cmp::Reverse;
use std::path::Path;
use std::time::{Duration, Instant};

use super::fold::Fold;
use super::job::Origin;
use super::rules::RuleTarget;
use super::{Engine, Omission};
use crate::agent;
use crate::base::document::{Finding, Impact};
use crate::base::model::text::shorten;
use crate::base::model::{Notice, RunCode, Verdict};
use crate::contract::{Dialect, FileStatus, PermissionRule};
use crate::matcher::{Match, Rule};
use crate::run::load::{Config, Request};
use crate::run::trust::Guard;
use crate::tool::{Kind, ToolCall};

/// Rules get this long whatever the time, so that they still judge an ordinary call's rewrite after a slow hook has used
/// up the deadline.
const LEAST_TIME: Duration = Duration::from_millis(50);

/// Of the rules that match one call, so many vote, the strictest first.
const MOST_REASONS: usize = 10;

/// The rules that match one call, as far as they were tested.
struct RuleSearch<'c> {
    started: Instant,
    found: Vec<(&'c PermissionRule, Match)>,
    /// The first rule that the deadline kept from being tested in full.
    not_reached: Option<&'c PermissionRule>,
}

impl Engine<'_> {
    /// Each rule that really matches the call votes.
    pub(super) fn apply_permission_rules(&self, fold: &mut Fold) {
        let readings = fold.every_reading();
        for config in self.config.with_start_project() {
            for tool in &readings {
                self.vote_by_rules(config, tool, fold);
                self.report_lost_rules(config, tool, fold);
            }
        }
    }

    fn vote_by_rules(&self, config: &Config, tool: &ToolCall, fold: &mut Fold) {
        let mut search = self.search_rules(config, tool, Match::Unread);
        if let Some(rule) = search.not_reached {
            let message = "The deadline passed before every permission rule was tested against this call";
            fold.omit(Omission::NeverStarted, Notice::plain(RunCode::Timeout, message, &rule.source.path));
        }
        search.found.sort_by_key(|(rule, found)| Reverse((*found, rule.verdict)));
        for (rule, found) in search.found.into_iter().take(MOST_REASONS) {
            let place = format!("{}:{}", rule.source.path.display(), rule.line());
            let text = shorten(&rule.text, 200);
            let named = format!("The rule {text} in permissions.{}", rule.verdict);
            if found == Match::Yes {
                fold.votes.add_once(rule.verdict, format!("{named} matches this call ({place})"));
            } else {
                let message = format!(
                    "{named} may match ({place}): the command has a syntax error, an unknown folder, or is too large to read"
                );
                let notice = Notice::plain(RunCode::UnreadableCommand, message, &rule.source.path);
                fold.omit(Omission::UnreadableCommand, notice);
            }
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
                targets
                    .iter()
                    .any(|target| target.is_named_by(&rule) && target.test(&rule, &lost.folder) >= Match::Unread)
            });
            fold.omit_lost(config, &lost_rules, &[]);
        }
    }

    /// The loading notices have neither the faults of rules, nor those of a file that is read only for its rules.
    pub(super) fn report_unread_rules(&self, fold: &mut Fold) {
        let request = self.config.request();
        for loaded in self.config.dialects.iter().filter(|loaded| request.enforces_rules_of(loaded.dialect)) {
            for file in &loaded.files {
                let rules = file.rules.iter().filter(|_| fold.call.event.is_before_tool());
                let mut faults: Vec<&Finding> = rules.filter_map(|rule| rule.fault.as_deref()).collect();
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
            let search = self.search_rules(config, tool, Match::Maybe);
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
        let rules = self.search_rules(self.config, tool, Match::No).found;
        rules.first().map(|(rule, _)| rule.source.path.as_path())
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

    /// A rule that matches less surely than `least` is not found. With `No`, each that names the tool is.
    fn search_rules<'c>(&self, config: &'c Config, tool: &ToolCall, least: Match) -> RuleSearch<'c> {
        let mut search = RuleSearch { started: Instant::now(), found: Vec::new(), not_reached: None };
        for loaded in config.dialects.iter().filter(|loaded| loaded.files.iter().any(|file| !file.rules.is_empty())) {
            self.test_rules_of(Origin { config, loaded }, tool, least, &mut search);
        }
        search
    }

    fn test_rules_of<'c>(&self, origin: Origin<'c>, tool: &ToolCall, least: Match, search: &mut RuleSearch<'c>) {
        let Origin { config, loaded } = origin;
        let parts = tool.parts_to_guard(&loaded.dialect.tools);
        let targets: Vec<RuleTarget> = parts.iter().map(|part| RuleTarget::new(tool, part)).collect();
        let usual_shell = loaded.dialect.tools.of_kind(Kind::Shell).map(|shell| shell.name);
        for list in loaded.files.iter().flat_map(|file| file.rules.chunk_by(|one, other| one.verdict == other.verdict))
        {
            let rules = || list.iter().map(|written| (written, Rule::permission(&written.text)));
            let exceptions: Vec<Rule> = rules().map(|(_, rule)| rule).filter(Rule::is_exception).collect();
            let mut later_exceptions = exceptions.as_slice();
            for (written, rule) in rules() {
                if rule.is_exception() {
                    later_exceptions = &later_exceptions[1..];
                    continue;
                }
                // Whether or not a rule votes, an `allow` must not skip it.
                if least != Match::Maybe && !config.request().lets_vote(written, self.options.cannot_ask) {
                    continue;
                }
                if self.runner.is_out_of_time() && search.started.elapsed() > LEAST_TIME {
                    search.not_reached.get_or_insert(written);
                    return;
                }
                let rule = rule.followed_by(later_exceptions);
                // A rule about shell commands is meant for PowerShell's too.
                let is_shell_rule = tool.is_powershell() && usual_shell.is_some_and(|name| rule.names_tool(name));
                for target in targets.iter().filter(|target| is_shell_rule || target.is_named_by(&rule)) {
                    let found = if least == Match::No { Match::No } else { target.test(&rule, &written.source.folder) };
                    if found >= least {
                        search.found.push((written, found));
                        break;
                    }
                }
            }
        }
    }
}

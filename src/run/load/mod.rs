//! Finds and reads the config files, and says which of their hooks are approved.

mod approval;
mod command;
mod disk;
mod folders;
mod named;
mod project;
mod request;
mod unread;
mod walk;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use approval::{
    ApprovalState, AwaitingTrust, Change, Consent, FileChange, LostApproval, Proposal, Review, Section, revoke,
};
use approval::{Approvals, Comparisons};
pub use command::{LoneScript, TypedCommand};
use folders::Folders;
pub use named::{Named, read_document};
pub use project::Location;
pub use request::{LoadScope, Request};
pub use unread::SKILL_FILE;
pub use walk::{Excludes, whole_project};

use super::policy::{Policy, covered_files};
use super::trust::{Checkout, Guard, SkippedUnrunnable, TrustStore, unrunnable_digest};
use crate::agent;
use crate::base::document::{Finding, Impact};
use crate::base::model::{Environment, Error, Notice, Project};
use crate::contract::{ConfigFile, Dialect, FileStatus, Handler, Hook, LaunchContext, Owner, Settings, Source, Trust};

/// The matchers of the hooks that need an approval share this much time in a dialect. Past it, those that lack the
/// approval count as matching, so that a stranger's clone cannot use up the time of the user's own guards.
pub const TIME_FOR_UNAPPROVED: Duration = Duration::from_millis(50);

/// Whatever a judge starts inherits it, which is how hookrun knows that it runs inside one.
pub const JUDGE_KIND_VARIABLE: &str = "HOOKRUN_JUDGE_KIND";

/// The hooks and settings of one project, as every command sees them.
pub struct Config<'a> {
    pub environment: &'a Environment,
    pub project: Project,
    /// In run order.
    pub dialects: Vec<DialectFiles>,
    /// Why the trust store gave no approvals.
    pub store_notice: Option<Notice>,
    /// Its unapproved hooks are left out with no question, since the call is not in its project.
    pub runs_only_approved: bool,
    /// The project files of the project where hookrun was started, if the agent has moved out of it.
    left_behind: Option<Box<Config<'a>>>,
    request: Request<'a>,
    approvals: Approvals,
    /// It must be cleared when the files or the approvals change.
    comparisons: Comparisons,
    folders: Folders,
    /// The files that the policy's `covers` names.
    covered: Vec<PathBuf>,
    skipped_unrunnable: OnceCell<SkippedUnrunnable>,
    /// The project files that the host loads by itself.
    left_to_host: Vec<PathBuf>,
}

/// The files of one dialect.
pub struct DialectFiles {
    pub dialect: &'static Dialect,
    pub files: Vec<ConfigFile>,
    pub is_selected: bool,
    /// Its project hooks run with no approval.
    pub trusts_project: bool,
}

impl<'a> Config<'a> {
    pub fn load(request: Request<'a>) -> Result<Self, Error> {
        if request.scope == LoadScope::Nothing {
            return Ok(Self::empty(request, Approvals::default()));
        }
        if !request.named.is_empty() {
            let mut config = Self::empty(request, Approvals::default());
            let sources: Result<Vec<_>, _> = config.request.named.iter().map(|named| named.source(&config)).collect();
            config.dialects = named::load_sources(&sources?, &config);
            return Ok(config);
        }
        let approvals = if request.trust_project {
            Approvals::default()
        } else {
            Approvals::for_call(&request.project, request.environment)
        };
        let mut config = Self::discover(request, approvals)?;
        config.choose_states();
        if let Some(project) = config.project.left_behind.clone() {
            config.left_behind = Some(Box::new(config.load_left_behind(*project)?));
        }
        Ok(config)
    }

    fn load_left_behind(&self, project: Project) -> Result<Self, Error> {
        let request = &self.request;
        let policy = Policy::read(request.policy.flags.clone(), &project, self.environment, request.trust_project)?;
        let mut left = Self::load(Request { project, ..request.clone() }.under(policy))?;
        left.runs_only_approved = true;
        // Its hooks start where hookrun did, so that they find their scripts. Their payload says where the agent is.
        left.request.project.start = self.project.start.clone();
        let folders = left.project.folders.clone();
        left.leave_out(|source| source.trust != Trust::Needed || !folders.contains(&source.folder), true);
        if Checkout::at_root(&left.project).shared_root() == Checkout::at_root(&self.project).shared_root() {
            left.switch_off_copies_of(self);
        }
        Ok(left)
    }

    /// The worktrees of a repository have the same hooks, and one copy of each is enough.
    fn switch_off_copies_of(&mut self, other: &Self) {
        let copy_key = |hook: &Hook, root: &Path| {
            let path = hook.path().strip_prefix(root).unwrap_or(hook.path()).to_owned();
            (path, Guard::of(hook), hook.handler.describe())
        };
        let mut running = BTreeSet::new();
        for loaded in other.running() {
            let runs = |hook: &&Hook| matches!(other.hook_approval(loaded, hook), ApprovalState::Approved);
            let in_project = loaded.hooks().filter(|hook| hook.source.trust == Trust::Needed && hook.can_run());
            for hook in in_project.filter(runs) {
                running.insert(copy_key(hook, &other.project.root));
                running.insert(copy_key(hook, &self.project.root));
            }
        }
        for hook in self.dialects.iter_mut().flat_map(|loaded| &mut loaded.files).flat_map(|file| &mut file.hooks) {
            if running.contains(&copy_key(hook, &self.project.root)) {
                hook.switch_off("its copy in the agent's worktree runs");
            }
        }
    }

    /// This config, and that of the project where hookrun was started. Guards follow the agent wherever it moves.
    pub fn with_start_project(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.left_behind.as_deref())
    }

    /// Whether any skill has hooks. A call loads only those of the skills that are in use.
    pub fn has_skill_hooks(&self) -> bool {
        let Ok(all) = Self::load(Request { scope: LoadScope::Thorough, ..self.request.clone() }) else { return true };
        all.selected().flat_map(DialectFiles::hooks).any(|hook| matches!(hook.source.owner, Some(Owner::Skill(_))))
    }

    fn empty(request: Request<'a>, approvals: Approvals) -> Self {
        Self {
            environment: request.environment,
            project: request.project.clone(),
            dialects: Vec::new(),
            store_notice: approvals.store_notice(),
            request,
            approvals,
            comparisons: Comparisons::default(),
            folders: Folders::default(),
            runs_only_approved: false,
            left_behind: None,
            covered: Vec::new(),
            skipped_unrunnable: OnceCell::new(),
            left_to_host: Vec::new(),
        }
    }

    fn discover(request: Request<'a>, approvals: Approvals) -> Result<Self, Error> {
        let mut config = Self::empty(request, approvals);
        if let Some(globs) = config.request.policy.choices.covers.as_ref().filter(|_| config.approvals.has_any()) {
            config.covered = covered_files(globs, &config.project.root)?;
        }
        config.dialects = config.read_dialects();
        Ok(config)
    }

    fn read_dialects(&self) -> Vec<DialectFiles> {
        let is_set = |variable| self.environment.is_switched_on(variable);
        let mut dialects = Vec::new();
        for dialect in agent::DIALECTS {
            if self.request.reads(dialect) {
                let trusts_project = self.request.trust_project || dialect.trust_variable.is_some_and(is_set);
                dialects.push(disk::discover(dialect, self, &self.request, trusts_project));
            }
        }
        dialects
    }

    /// Leaves files to the host that hookrun runs in, which loads them by itself and needs no approval for them.
    /// Their settings still reach the hooks of the other files.
    pub fn leave_to_host(&mut self, is_left: impl Fn(&Source) -> bool) {
        // The host applies its own rules too, so hookrun does only on request.
        self.leave_out(is_left, self.request.policy.choices.permissions != Some(true));
    }

    fn leave_out(&mut self, is_left: impl Fn(&Source) -> bool, with_rules: bool) {
        for file in self.dialects.iter_mut().flat_map(|loaded| &mut loaded.files) {
            if is_left(&file.source) {
                file.hooks.clear();
                file.findings.clear();
                if with_rules {
                    file.rules.clear();
                }
                if file.source.trust == Trust::Needed {
                    self.left_to_host.push(file.source.path.clone());
                }
            }
        }
        self.comparisons.get_mut().clear();
    }

    /// What was asked for.
    pub fn request(&self) -> &Request<'a> {
        &self.request
    }

    pub fn selected(&self) -> impl Iterator<Item = &DialectFiles> {
        self.dialects.iter().filter(|loaded| loaded.is_selected)
    }

    /// The selected dialects, and those whose guards may refuse.
    pub fn running(&self) -> impl Iterator<Item = &DialectFiles> {
        self.dialects.iter().filter(|loaded| loaded.is_selected || self.request.lets_refuse(loaded.dialect))
    }

    /// The faults that bear on every call.
    pub fn noticed(&self) -> Vec<&Finding> {
        self.running().flat_map(|loaded| &loaded.files).flat_map(|file| self.noticed_in(file)).collect()
    }

    /// Of a file whose hooks may only refuse, they are those that lose hooks.
    pub fn noticed_in<'f>(&self, file: &'f ConfigFile) -> Vec<&'f Finding> {
        if file.findings.is_empty() || file.is_off {
            return Vec::new();
        }
        let least = if self.request.only_refuses(&file.source) { Impact::Lost } else { Impact::Notice };
        let skipped = file.hooks.iter().filter(|hook| hook.is_unsupported() && self.is_skipped_unrunnable(hook));
        let quiet: HashSet<usize> = skipped.map(|hook| hook.span.start).collect();
        file.findings.iter().filter(|finding| finding.impact >= least && !quiet.contains(&finding.span.start)).collect()
    }

    /// Why hookrun cannot run a hook that its own agent would run.
    pub fn why_unrunnable(&self, hook: &Hook) -> Option<String> {
        match &hook.handler {
            Handler::Unsupported { kind, .. } if hook.runs_only_in_its_agent() => {
                Some(format!("hookrun cannot run {}'s `{kind}` handlers", hook.dialect().title))
            }
            Handler::Prompt(_) if self.environment.path(JUDGE_KIND_VARIABLE).is_some() => {
                Some("it needs a model, and hookrun starts no judge from inside a judge".into())
            }
            Handler::Prompt(_) if self.request.judge().is_none() => {
                Some("it needs a model; name a command that asks one with --judge".into())
            }
            _ => None,
        }
    }

    /// Whether the user chose to go without a hook that hookrun cannot run.
    pub fn is_skipped_unrunnable(&self, hook: &Hook) -> bool {
        let read = || TrustStore::folder(self.environment).map(|folder| SkippedUnrunnable::read(&folder));
        self.skipped_unrunnable.get_or_init(|| read().unwrap_or_default()).has(&unrunnable_digest(hook))
    }

    pub fn notices(&self) -> Vec<Notice> {
        let faults = self.noticed().into_iter().map(Finding::notice);
        faults.chain(self.store_notice.clone()).chain(self.policy_fault_notice()).collect()
    }

    /// How a hook would start outside any call.
    pub fn launch_context<'s>(&'s self, loaded: &'s DialectFiles, hook: &'s Hook) -> LaunchContext<'s> {
        LaunchContext {
            hook,
            settings: Settings::reaching(&loaded.files, &hook.source.folder),
            environment: self.environment,
            project: &self.project,
            session_id: "",
            transcript_path: "",
            tool_name: "",
        }
    }
}

impl DialectFiles {
    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.files.iter().flat_map(|file| &file.hooks)
    }

    /// The paths of the files that are there.
    pub fn present(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().filter(|file| file.status != FileStatus::Absent).map(|file| &file.source.path)
    }
}

#[cfg(test)]
mod tests;

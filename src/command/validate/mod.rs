//! `hookrun validate`: finds hooks that cannot do their job, without running any.

mod annotations;
pub mod findings;
pub mod lint;
mod snippets;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Args, ValueEnum, ValueHint};
use findings::Findings;
use lint::fix::{FileFix, Permission};
use lint::{Validation, fix, policy_fault, reference, repeats};

use super::shared::options::{Sources, hide};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::document::Finding;
use crate::base::model::{Code, Environment, ErrorCode, Platform, Scope, Severity};
use crate::command::shared::page::Page;
use crate::contract::Source;
use crate::run::load::{Config, Excludes, LoneScript, Named, Request, SKILL_FILE, whole_project};
use crate::run::policy::PolicyOwner;

#[derive(Args)]
#[command(after_help = AFTER_HELP, mut_args(hide(&["config", "trust_project", "judge"])))]
pub struct ValidateArgs {
    /// The hook files, scripts or policies to check [default: every hook file in the project, and your own]
    #[arg(value_name = "[DIALECT:]FILE", value_hint = ValueHint::FilePath)]
    files: Vec<String>,
    /// Fix the faults that have one right answer, then report the rest
    #[arg(long)]
    fix: bool,
    /// With --fix, print a diff and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Mute a code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true)]
    allow: Vec<Code>,
    /// Leave out the files and folders that match; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Whose files to check, when none is named
    #[arg(long, value_enum, default_value_t)]
    scope: WhoseFiles,
    /// Check the hooks for this system [default: the one that hookrun runs on]
    #[arg(long, value_enum)]
    platform: Option<Platform>,
    /// Explain a code, and check nothing
    #[arg(long, value_name = "CODE", hide_possible_values = true)]
    explain: Option<Code>,
    /// `github` gives workflow annotations, and `sarif` is for code scanning
    #[arg(long, value_enum, default_value_t)]
    pub format: ValidateFormat,
    #[command(flatten)]
    sources: Sources,
}

const AFTER_HELP: &str = "\
Exits 1 on an error, when there is no file to check, or with --strict on a warning.

Examples:
  hookrun validate --strict --scope project --format github
  hookrun validate --fix --dry-run
  hookrun validate --explain dead-matcher";

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ValidateFormat {
    #[default]
    Human,
    Json,
    Github,
    Sarif,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum WhoseFiles {
    #[default]
    All,
    Project,
}

impl ValidateArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let page = output::page(environment);
        if let Some(code) = self.explain {
            output::show(&page.explanation(code, reference::entry(code)))?;
            return Ok(Exit::Success);
        }
        let scripts: Vec<LoneScript> = self.files.iter().filter_map(|file| LoneScript::named(file)).collect();
        let files = self.files.iter().filter(|file| LoneScript::named(file).is_none());
        let mut named: Vec<Named> = files.flat_map(|file| file.parse()).collect();
        named.extend_from_slice(&self.sources.config);
        if named.iter().any(Named::is_folder) {
            let message = "a folder was named in place of a file; to check a project, use --project";
            bail!(ErrorCode::Config.because(message));
        }
        let root = self.sources.project()?.root;
        let excludes = Excludes::new(&root, &self.exclude)?;
        let names_any = !named.is_empty() || !scripts.is_empty();
        let mut policies: Vec<PathBuf> = named.iter().filter_map(Named::as_policy).collect();
        named.retain(|file| file.as_policy().is_none());
        let own_policy = root.join(PolicyOwner::PROJECT_FILE);
        if !names_any && own_policy.exists() && !excludes.covers(&own_policy) {
            policies.push(own_policy);
        }
        for file in &named {
            file.check_kind()?;
        }
        let finish = |review: Validation| self.finish(review, &policies, &root, &page);
        let has_bad_policy =
            !self.allow.contains(&Code::BadSetting) && policies.iter().any(|path| policy_fault(path).is_some());
        let environment = environment.on_platform(self.platform.unwrap_or(Platform::CURRENT));
        let survey = self.sources.survey(&environment);
        // Nothing loads while a policy that was once approved is broken.
        if (names_any && named.is_empty() && scripts.is_empty()) || (survey.is_err() && has_bad_policy) {
            return finish(Validation::default());
        }
        let mut request = Request { named: &named, ..survey? };
        if !scripts.is_empty() {
            if !named.is_empty() || self.fix {
                bail!(ErrorCode::Config.because("a script is checked by itself, without hook files and without --fix"));
            }
            let mut config = Config::load(request)?;
            lint::lone_scripts::load(&scripts, &mut config);
            return finish(review_lone_scripts(&config, &page)?);
        }
        if named.is_empty() {
            let markers = [request.profile_paths(), vec![SKILL_FILE]].concat();
            request.project = whole_project(&request.project, &excludes, &markers);
        }
        let is_everyones = self.scope == WhoseFiles::All || !named.is_empty();
        let has_wanted_path = |path: &Path| !excludes.covers(path) && (is_everyones || path.starts_with(&root));
        let is_wanted = |source: &Source| {
            has_wanted_path(&source.path) && (is_everyones || !matches!(source.scope, Scope::User | Scope::Managed))
        };

        if self.fix {
            let permission = Permission { is_wanted: &is_wanted, are_named: !named.is_empty(), muted: &self.allow };
            let (mut config, _) = load(request.clone())?;
            let changes = fix::plan(&mut config, &permission);
            self.carry_out(&changes, &page)?;
        }
        let (config, strays) = load(request)?;
        let mut review = lint::review_only(&config, &is_wanted);
        review.findings.extend(strays.into_iter().filter(|finding| has_wanted_path(&finding.document.path)));
        if review.files.is_empty() && review.findings.is_empty() && !has_bad_policy {
            let message = format!("found no hook file for {}; `hookrun list` shows where it looked", root.display());
            bail!(ErrorCode::Config.because(message));
        }
        finish(review)
    }

    fn finish(&self, mut review: Validation, policies: &[PathBuf], root: &Path, page: &Page) -> anyhow::Result<Exit> {
        review.policies = policies.to_vec();
        review.findings.splice(..0, policies.iter().filter_map(|path| policy_fault(path)));
        review.findings.retain(|finding| !self.allow.contains(&finding.code));
        review.findings = repeats::folded(review.findings);
        for (path, why) in &review.unread {
            let line = format!("Not read: {}, since {why}.", page.path(path));
            match self.format {
                ValidateFormat::Human => output::show(&(line + "\n"))?,
                ValidateFormat::Github | ValidateFormat::Sarif => output::tell(&line),
                ValidateFormat::Json => {}
            }
        }
        match self.format {
            ValidateFormat::Human => output::show(&page.review(&review))?,
            ValidateFormat::Json => output::print_json(&Findings::of(&review))?,
            ValidateFormat::Sarif => output::print_json(&annotations::sarif(&review, root))?,
            ValidateFormat::Github => {
                output::print(&annotations::github(&review, root))?;
                output::tell(anstream::adapter::strip_str(&page.review_summary(&review)).to_string().trim_end());
            }
        }
        let fails = review.findings.iter().any(|finding| finding.severity == Severity::Error || self.strict);
        Ok(Exit::failure_if(fails))
    }

    fn carry_out(&self, changes: &[FileFix], page: &Page) -> anyhow::Result<()> {
        let mut told = String::new();
        for change in changes {
            if self.dry_run {
                told += &page.planned_change(change);
            } else {
                change.write().with_context(|| format!("cannot fix {}", change.path.display()))?;
                told += &page.mended(change);
            }
        }
        if changes.is_empty() {
            told += "Nothing can be fixed by --fix.\n";
        }
        // A program reads the other formats, so their stdout holds only the findings.
        if self.format == ValidateFormat::Human {
            output::show(&(told + "\n"))?;
        } else {
            output::tell(told.trim_end());
        }
        Ok(())
    }
}

fn review_lone_scripts<'c>(config: &'c Config, page: &Page) -> anyhow::Result<Validation<'c>> {
    let mut review = lint::review_only(config, &|_| true);
    // Any other is about the command that was made up to start it.
    review.findings.retain(|finding| !finding.document.text.is_empty() || finding.code == Code::CrlfScript);
    match review.files.iter().find_map(|file| review.unread.get_key_value(&file.source.path)) {
        Some((path, why)) if review.findings.is_empty() => {
            bail!(ErrorCode::Config.because(format!("cannot check {}, since {why}", page.path(path))))
        }
        _ => Ok(review),
    }
}

/// Also gives the findings about files that no agent reads.
fn load(request: Request) -> anyhow::Result<(Config, Vec<Finding>)> {
    let discovers = request.named.is_empty();
    let mut config = Config::load(request)?;
    let mut strays = Vec::new();
    if discovers {
        strays = config.stray_files();
        config.dialects.extend(config.loose_files());
    }
    Ok((config, strays))
}

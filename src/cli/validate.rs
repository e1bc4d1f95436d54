use anyhow::bail;
use clap::{Args, ValueEnum, ValueHint};

use super::options::Sources;
use super::output::{self, Exit};
use crate::lint::{self, reference};
use crate::load::{Config, Named, Request};
use crate::model::{Code, Environment, ErrorCode, Severity};
use crate::report::annotations;
use crate::report::findings::Findings;

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Validate {
    /// The files to check [default: every hook file that can be found]
    #[arg(value_name = "[DIALECT:]FILE", value_hint = ValueHint::FilePath)]
    files: Vec<Named>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Mute a code; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true)]
    allow: Vec<Code>,
    /// Explain a code, and check nothing
    #[arg(long, value_name = "CODE", hide_possible_values = true)]
    explain: Option<Code>,
    /// `github` gives workflow annotations, and `sarif` is for code scanning
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    sources: Sources,
}

const AFTER_HELP: &str = "\
Exits 1 on an error, when there is no file to check, or with --strict on a warning.

Examples:
  hookrun validate --strict --format github
  hookrun validate --explain dead-matcher";

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Github,
    Sarif,
}

impl Validate {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let page = output::page(environment);
        if let Some(code) = self.explain {
            return output::show(&page.explanation(code, reference::entry(code))).map(|()| Exit::Success);
        }
        let named = [self.files.as_slice(), &self.sources.config].concat();
        if named.iter().any(Named::is_folder) {
            bail!(
                ErrorCode::Config.because("a folder was named in place of a file; to check a project, use --project")
            );
        }
        let mut config = Config::load(Request { named: &named, ..self.sources.survey(environment)? })?;
        let mut strays = Vec::new();
        if named.is_empty() {
            strays = config.stray_files();
            config.dialects.extend(config.loose_files());
        }
        let mut review = lint::review(&config);
        review.findings.extend(strays);
        review.findings.retain(|finding| !self.allow.contains(&finding.code));
        let root = &config.project.root;
        if review.files.is_empty() && review.findings.is_empty() {
            let message = format!("found no hook file for {}; `hookrun list` shows where it looked", root.display());
            bail!(ErrorCode::Config.because(message));
        }
        match self.format {
            Format::Human => output::show(&page.review(&review))?,
            Format::Json => output::print_json(&Findings::of(&review))?,
            Format::Sarif => output::print_json(&annotations::sarif(&review, root))?,
            Format::Github => {
                output::print(&annotations::github(&review, root))?;
                output::tell(anstream::adapter::strip_str(&page.review_summary(&review)).to_string().trim_end());
            }
        }
        let fails = |severity| severity == Severity::Error || self.strict;
        Ok(Exit::failure_if(review.findings.iter().any(|finding| fails(finding.severity))))
    }
}

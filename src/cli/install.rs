use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::{Args, ValueHint};

use super::host::{self, Hosted};
use super::options::{ALL, dialect_names};
use super::output::{self, Exit};
use crate::contract::{Dialect, Loss};
use crate::document::{Document, Encoding, Finding, MAX_BYTES};
use crate::host::install::settings::{self, Registration};
use crate::load::{Config, LoadScope, Location, Named, Request};
use crate::model::text::count;
use crate::model::{Code, Environment, Project};
use crate::process::{FileId, find_program, read_regular, replace_file};
use crate::report::visible_lines;
use crate::{dialect, lint};

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun install codex --fail-closed")]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Whose hooks it will run
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = dialect_names())]
    dialect: Vec<String>,
    /// Have it run project hooks without approval
    #[arg(long)]
    trust_project: bool,
    /// Have it deny a tool call or a prompt that some hook could not judge
    #[arg(long)]
    fail_closed: bool,
}

#[derive(Args)]
#[command(after_help = "Example:\n  hookrun uninstall codex")]
pub struct Uninstall {
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    /// The agent
    #[arg(value_parser = host::parser())]
    host: Hosted,
    /// Use the user's settings, not the project's
    #[arg(long)]
    user: bool,
    /// The project root [default: the git root above the current folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "user")]
    project: Option<PathBuf>,
    /// Print the file as it would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let Hosted { dialect, rules } = self.target.host;
        let is_chosen = |other: &Dialect| match self.dialect.as_slice() {
            [] => other.by_default,
            names => names.iter().any(|name| name == other.name || name == ALL),
        };
        let others: Vec<_> = dialect::ALL
            .iter()
            .filter(|other| **other != dialect && is_chosen(other))
            .map(|other| other.name)
            .collect();
        if others.is_empty() {
            bail!("{} runs its own hooks, so hookrun would have none to run; name other dialects", dialect.title);
        }
        let mut words = vec![own_name(environment)?, "fire".into(), "--host".into(), dialect.name.into()];
        if !self.dialect.is_empty() {
            words.extend(["--dialect".into(), self.dialect.join(",")]);
        }
        words.extend(self.trust_project.then(|| "--trust-project".into()));
        words.extend(self.fail_closed.then(|| "--fail-closed".into()));
        let registration = Registration { dialect, rules, command: shell_words::join(words) };
        let (path, is_changed) = self.target.edit(environment, |text| registration.add_to(text).map(Some))?;
        let (shown, events) = (output::page(environment).path(&path), count(registration.events().count(), "event"));
        let exit = self.target.say(&match is_changed {
            true => format!(
                "Registered `{}` for {events} in {shown}.\nIt runs the hooks of {}; --dialect picks others.\n{}",
                registration.command,
                others.join(", "),
                rules.next_step
            ),
            false => format!("hookrun is registered in {shown} already."),
        })?;
        for obstacle in obstacles(environment, dialect, &path) {
            output::tell(&format!(
                "hookrun: {} will not run it until this is mended: {}",
                dialect.title,
                obstacle.notice().message
            ));
        }
        Ok(exit)
    }
}

/// What in the host's file keeps the host from running any of its hooks.
fn obstacles(environment: &Environment, host: &'static Dialect, path: &Path) -> Vec<Finding> {
    let folder = host.base_of(path).unwrap_or(path);
    let request = Request {
        named: &[Named::new(Some(host), path.to_owned())],
        trust_project: true,
        scope: LoadScope::Thorough,
        ..Request::new(environment, Project::new(folder.to_owned(), folder.to_owned()))
    };
    let mut findings = Config::load(request).map(|config| lint::review(&config).findings).unwrap_or_default();
    let whole_file = Some(Loss::File.in_words(host.title));
    findings.retain(|finding| finding.cost == whole_file || matches!(finding.code, Code::HooksOff));
    findings
}

impl Uninstall {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        let (path, is_changed) = self.target.edit(environment, settings::remove_from)?;
        let path = output::page(environment).path(&path);
        self.target.say(&match is_changed {
            true => format!("Removed hookrun from {path}."),
            false => format!("hookrun is not registered in {path}."),
        })
    }
}

/// The bare name where it finds this program, since a project's file is shared with other machines.
fn own_name(environment: &Environment) -> anyhow::Result<String> {
    let own = std::env::current_exe().context("cannot find hookrun's own path")?;
    let on_path = find_program(Path::new("hookrun"), environment, Path::new("/"));
    let is_on_path = on_path.is_some_and(|found| FileId::of_path(&found) == FileId::of_path(&own));
    Ok(if is_on_path { "hookrun".into() } else { own.to_string_lossy().into_owned() })
}

impl Target {
    /// Gives the file's path, and whether `change` changed it. A `None` from `change` means that nothing is left.
    fn edit(
        &self,
        environment: &Environment,
        change: impl FnOnce(&str) -> anyhow::Result<Option<String>>,
    ) -> anyhow::Result<(PathBuf, bool)> {
        let path = match self.user {
            true => (self.host.rules.user_file)(environment).context("there are no user settings: HOME is not set")?,
            false => Location::at(self.project.clone()).project()?.root.join(self.host.rules.project_file),
        };
        let left_alone = || format!("{} is left as it was", path.display());
        let bytes = read_regular(&path, MAX_BYTES).with_context(left_alone)?.map(|(bytes, _)| bytes);
        let old = Document::new(&path, &bytes.unwrap_or_default());
        let bom = match old.encoding {
            Encoding::Utf8 => "",
            Encoding::Utf8WithBom => "\u{feff}",
            Encoding::Utf16 | Encoding::Malformed => bail!("{}: it is not UTF-8", left_alone()),
        };
        if let Err(finding) = old.parse() {
            bail!("{}: line {}: {}", left_alone(), finding.line(), finding.message);
        }
        let new = change(&old.text).with_context(left_alone)?;
        let is_changed = new.as_ref() != Some(&old.text);
        if self.dry_run {
            output::print(&visible_lines(&new.unwrap_or_default().replace("\r\n", "\n")))?;
        } else if is_changed {
            write(&path, new.map(|text| format!("{bom}{text}"))).with_context(left_alone)?;
        }
        Ok((path, is_changed))
    }

    fn say(&self, outcome: &str) -> anyhow::Result<Exit> {
        match self.dry_run {
            true => output::tell("Dry run: nothing was written."),
            false => output::print(&format!("{outcome}\n"))?,
        }
        Ok(Exit::Success)
    }
}

fn write(path: &Path, text: Option<String>) -> std::io::Result<()> {
    if text.is_none() && !path.is_symlink() {
        return std::fs::remove_file(path);
    }
    path.parent().map(std::fs::create_dir_all).transpose()?;
    replace_file(path, text.as_deref().unwrap_or("{}\n"))
}

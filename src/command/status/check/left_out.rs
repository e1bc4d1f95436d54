//! Guards that no registration can bring to a host, though the user may well count on them.

use std::collections::HashSet;
use std::path::PathBuf;

use ignore::gitignore::GitignoreBuilder;

use super::gap::Gaps;
use super::{GapCode, Situation};
use crate::agent;
use crate::base::document::Impact;
use crate::base::model::{Code, Error, Project, Scope};
use crate::contract::host::Host;
use crate::run::load::{Config, DialectFiles, Request};

/// Hooks that hookrun knows of and cannot read, such as those in a plugin's module.
pub(super) fn check_mentions(config: &Config, host: &Host, situation: &Situation, gaps: &mut Gaps) {
    let others = config.running().filter(|loaded| Some(loaded.dialect) != host.dialect);
    for file in others.flat_map(|loaded| &loaded.files).filter(|file| !file.is_off) {
        let handlers: HashSet<usize> = file.hooks.iter().map(|hook| hook.span.start).collect();
        for finding in file.findings.iter().filter(|finding| finding.impact == Impact::Notice) {
            // A handler that hookrun cannot run gets its gap as a hook.
            if finding.code == Code::Unsupported && !handlers.contains(&finding.span.start) {
                let message = format!("{}: {}", situation.show(&file.source.path), finding.message);
                gaps.add(GapCode::Unsupported, message, finding.help.clone());
            }
        }
    }
}

/// A new worktree gets none of the files that git ignores.
pub(super) fn check_main_checkout(situation: &Situation, gaps: &mut Gaps) -> Result<(), Error> {
    let Some(main) = &situation.project.main_checkout else { return Ok(()) };
    let load = |project: Project| {
        let dialects = agent::DIALECTS.to_vec();
        Config::load(Request { dialects, trust_project: true, ..Request::new(situation.environment, project) })
    };
    let here = load(situation.project.clone())?;
    let read_here: HashSet<&PathBuf> = here.selected().flat_map(DialectFiles::present).collect();
    let mut rules = GitignoreBuilder::new(main);
    for file in [".git/info/exclude", ".gitignore"] {
        rules.add(main.join(file));
    }
    let Ok(ignored) = rules.build() else { return Ok(()) };
    for hook in load(Project::new(main.clone(), main.clone()))?.selected().flat_map(DialectFiles::hooks) {
        let Ok(inside) = hook.path().strip_prefix(main) else { continue };
        let is_missing = !read_here.contains(&hook.source.path) && !situation.project.root.join(inside).exists();
        let is_guard = hook.source.scope == Scope::Project && hook.can_run() && hook.event.event.is_gate();
        if is_guard && is_missing && ignored.matched_path_or_any_parents(inside, false).is_ignore() {
            let message =
                format!("This worktree lacks {{hooks}} of {}, which git ignores", situation.show(hook.path()));
            gaps.add(GapCode::NotReadHere, message, "Copy the file to this worktree");
        }
    }
    Ok(())
}

//! Finds the hooks that do the same in several agents' files.
//!
//! Many tools register themselves in every agent. Where one copy judges a call anyway, the copies in the dialects that
//! are not selected stay out, so that a logger writes one line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Omission;
use super::job::Origin;
use super::plan::{Plan, Step};
use crate::agent;
use crate::base::files::{canonicalize, find_program};
use crate::base::model::text::is_spelt_like;
use crate::contract::{Handler, Hook, Launch};

/// An agent's or an event's name has at most this many words, as in `before_shell_execution`.
const MOST_WORDS_IN_A_NAME: usize = 4;

#[derive(Default)]
pub(super) struct Twins {
    judging: HashSet<Work>,
}

/// What a hook does, whichever agent's file has it.
#[derive(PartialEq, Eq, Hash)]
enum Work {
    /// The arguments have no agent's or event's name.
    Script {
        path: PathBuf,
        arguments: Vec<String>,
        variables: Vec<(String, String)>,
    },
    Inline {
        handler: Handler,
        folder: PathBuf,
        plugin_root: Option<PathBuf>,
    },
}

impl Twins {
    /// Adds the hooks of a plan that run in any case.
    pub fn add_all(&mut self, origin: Origin, plan: &Plan) {
        for step in &plan.steps {
            if judges_all(step, plan.parts.len()) && !origin.config.request().only_refuses(&step.hook.source) {
                self.judging.insert(Work::of(origin, step.hook));
            }
        }
    }

    /// Leaves out each hook that has a twin which runs. A copy that waits for approval then makes nobody ask.
    pub fn mark(&mut self, mut plans: Vec<(Origin, &mut Plan)>) {
        for those_that_run in [true, false] {
            for (origin, plan) in &mut plans {
                for step in &mut plan.steps {
                    if step.runs() != those_that_run || !step.matches() {
                        continue;
                    }
                    let work = Work::of(*origin, step.hook);
                    if self.judging.contains(&work) {
                        step.omission = Some(Omission::Duplicate);
                    } else if judges_all(step, plan.parts.len()) {
                        self.judging.insert(work);
                    }
                }
            }
        }
    }
}

fn judges_all(step: &Step, part_count: usize) -> bool {
    step.runs() && !step.hook.is_async && step.parts.len() == part_count
}

impl Work {
    fn of(origin: Origin, hook: &Hook) -> Self {
        let launch = origin.config.launch_context(origin.loaded, hook).prepare().ok();
        if let Some(script) = launch.as_ref().and_then(|launch| Self::of_script(hook, launch)) {
            return script;
        }
        Self::Inline {
            handler: hook.handler.clone(),
            folder: launch.map_or_else(|| hook.source.folder.clone(), |launch| launch.cwd),
            plugin_root: hook.source.plugin_root().map(Path::to_owned),
        }
    }

    /// For a hook that is one command, with no redirection and no variable set before it.
    fn of_script(hook: &Hook, launch: &Launch) -> Option<Self> {
        let script = launch.script().ok()?;
        let [command] = script.commands.as_slice() else { return None };
        if !command.assignments.is_empty()
            || !command.redirections.inputs.is_empty()
            || !command.redirections.outputs.is_empty()
        {
            return None;
        }
        let file = command.files_run().last().or(command.words.first())?;
        let name = PathBuf::from(file.expand(&launch.environment)?);
        let found = find_program(&name, &launch.environment, &launch.cwd).unwrap_or_else(|| launch.cwd.join(&name));
        let mut arguments = Vec::new();
        // Before the file come its interpreter and any wrapper, of which only `env NAME=value` changes the work.
        for word in
            command.words.iter().filter(|word| word.span.start > file.span.start || word.literal_tail().contains('='))
        {
            arguments.push(without_names(&word.expand(&launch.environment)?));
        }
        Some(Self::Script { path: canonicalize(&found).ok()?, arguments, variables: hook.command()?.env.clone() })
    }
}

/// An argument with `*` for each name of an agent or an event: `--tool=*` for `--tool=claude-code`. A path keeps
/// its names, since `~/.claude/rules` and `~/.codex/rules` may say different things.
fn without_names(argument: &str) -> String {
    if argument.contains(['/', '\\', '.']) {
        return argument.to_owned();
    }
    let pieces: Vec<&str> = argument.split_inclusive(|letter: char| !letter.is_alphanumeric()).collect();
    let mut masked = String::new();
    let mut rest = pieces.as_slice();
    while let Some(first) = rest.first() {
        let lengths = (1..=rest.len().min(MOST_WORDS_IN_A_NAME)).rev();
        let mut starts = lengths.filter(|_| first.starts_with(char::is_alphanumeric));
        let length = starts.find(|length| is_a_name(&rest[..*length].concat()));
        masked += if length.is_some() { "*" } else { first };
        rest = &rest[length.unwrap_or(1)..];
    }
    masked
}

fn is_a_name(text: &str) -> bool {
    let is_it = |name: &str| is_spelt_like(name, text);
    let mut dialects = agent::DIALECTS.iter();
    dialects.any(|known| is_it(known.name) || is_it(known.title) || known.events.iter().any(|spec| is_it(spec.name)))
        || agent::HOSTS.iter().any(|host| is_it(host.name))
}

#[cfg(test)]
mod tests {
    use super::without_names;

    #[test]
    fn only_whole_names_of_agents_and_events_are_masked() {
        let masked = ["--tool=claude-code", "--gemini-cli", "pre_tool_use", "BeforeTool", "--check=api", "pip"];
        assert_eq!(masked.map(without_names), ["--tool=*", "--*", "*", "*", "--check=api", "pip"]);
    }
}

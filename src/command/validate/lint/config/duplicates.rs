//! One hook that is given twice, in the same words or in others.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::tool_names::own_names;
use crate::base::model::Code;
use crate::code::{HookCode, LinkKind};
use crate::command::validate::lint::report::LintReport;
use crate::contract::{Field, Handler, Hook, Owner};
use crate::matcher::Matcher;
use crate::shell::Word;

/// A hook is compared with this many earlier ones that do the same, which keeps the work linear.
const MOST_COMPARED: usize = 8;

/// The hooks of one dialect so far.
#[derive(Default)]
pub struct Duplicates<'a> {
    earlier: HashMap<HookIdentity<'a>, Vec<&'a Hook>>,
}

/// All that decides when and how a hook runs, but for its matcher.
#[derive(PartialEq, Eq, Hash)]
struct HookIdentity<'a> {
    /// In lower case, since an agent may have two spellings of one event.
    event: String,
    action: HookAction<'a>,
    condition: Option<&'a str>,
    cwd: Option<&'a str>,
    folder: &'a Path,
    plugin_root: Option<&'a Path>,
    owner: Option<&'a Owner>,
}

#[derive(PartialEq, Eq, Hash)]
enum HookAction<'a> {
    /// It only starts a script, however that is spelled.
    Script {
        path: PathBuf,
        arguments: Vec<String>,
    },
    Other(&'a Handler),
}

impl<'a> Duplicates<'a> {
    pub fn check(&mut self, hook: &'a Hook, code: &HookCode, report: &mut LintReport) {
        let is_a_plugins_tool = hook.dialect().event_named(hook.event.name).is_none();
        if !hook.can_run() || is_a_plugins_tool {
            return;
        }
        let identity = HookIdentity {
            event: hook.event.name.to_lowercase(),
            action: only_script(hook, code).unwrap_or(HookAction::Other(&hook.handler)),
            condition: hook.condition(),
            cwd: hook.field(Field::Cwd),
            folder: &hook.source.folder,
            plugin_root: hook.source.plugin_root(),
            owner: hook.source.owner.as_ref(),
        };
        let earlier = self.earlier.entry(identity).or_default();
        let Some((first, cost)) = earlier.iter().find_map(|first| Some((first, cost_of_both(first, hook)?))) else {
            earlier.insert(0, hook);
            return earlier.truncate(MOST_COMPARED);
        };
        let file = if first.path() == hook.path() { String::new() } else { format!(" of {}", first.path().display()) };
        let message = format!("this hook is on line {}{file} already", first.line());
        report.push_warning(hook.finding(Code::Duplicate, hook.span.clone(), message, "Remove one")).costs(cost);
    }
}

fn only_script(hook: &Hook, code: &HookCode) -> Option<HookAction<'static>> {
    let [step] = &code.units.first()?.flow.steps[..] else { return None };
    let command = &step.command;
    let has_variables = !hook.command()?.env.is_empty() || !command.assignments.is_empty();
    if has_variables || command.layers().count() > 1 {
        return None;
    }
    let link = code.links.iter().find(|link| link.from == 0 && link.kind == LinkKind::Starts)?;
    let arguments = command.code_arguments().iter().map(Word::literal).collect::<Option<_>>()?;
    Some(HookAction::Script { path: link.path()?.to_owned(), arguments })
}

/// What comes of two hooks that do the same. `None` when no call runs both.
fn cost_of_both(one: &Hook, other: &Hook) -> Option<String> {
    let is_merged = one.duplicate_key().is_some() && one.duplicate_key() == other.duplicate_key();
    let matchers = [&one.selector.matcher, &other.selector.matcher];
    if one.selector.text == other.selector.text || matches!(matchers, [Matcher::All, Matcher::All]) {
        return Some(if is_merged { "Only one of the two runs" } else { "It runs twice" }.into());
    }
    if is_merged {
        return None;
    }
    let written = matchers.iter().flat_map(|matcher| matcher.alternatives()).map(|(text, _)| text);
    let tools = own_names(one).into_iter().filter(|_| one.event.matches_tools()).map(String::from);
    let shared = tools.chain(written).find(|name| matchers.iter().all(|matcher| matcher.test(name) == Ok(true)))?;
    Some(format!("It runs twice for {shared}"))
}

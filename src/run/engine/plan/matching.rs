//! Tests a hook's event, matcher and `if` rule against a call.

use std::path::Path;
use std::time::Instant;

use super::{Circumstances, Query};
use crate::contract::{Dialect, EventSpec, Only, Subject};
use crate::matcher::{Match, Matcher, Rule, Undecided};
use crate::run::engine::Omission;
use crate::run::engine::rules::RuleTarget;
use crate::tool::{Key, Kind, Part};

/// What decides whether a hook is for a call.
#[derive(Clone, Copy)]
pub struct Filter<'f> {
    pub event: &'f EventSpec,
    pub matcher: &'f Matcher,
    pub condition: Option<&'f str>,
    /// The project folder of the hook's file.
    pub folder: &'f Path,
}

/// The call as a dialect's hooks see it.
#[derive(Default)]
pub struct Parts {
    pub all: Vec<Part>,
    /// A call that lacks what guards read may be of the caller's own tool. It is then the last part as it came, for
    /// the hooks that name that tool.
    ends_as_it_came: bool,
}

pub fn parts_of(query: Query, dialect: &Dialect) -> Parts {
    let Some(tool) = query.tool else { return Parts::default() };
    let is_guarded = query.fields.is_some() && query.event.is_some_and(|event| event.is_before_tool());
    let mut all = if is_guarded { tool.parts_to_guard(&dialect.tools) } else { tool.parts(&dialect.tools) };
    let is_renamed = all.iter().all(|part| part.name != tool.name);
    let ends_as_it_came = query.fields.is_some() && is_renamed && tool.missing_input().is_some();
    if ends_as_it_came {
        all.push(tool.untranslated());
    }
    Parts { all, ends_as_it_came }
}

/// What the filters of one dialect's hooks are tested against.
pub struct Subjects<'s> {
    dialect: &'static Dialect,
    query: Query<'s>,
    deadline: Option<Instant>,
    translated: Vec<RuleTarget<'s>>,
    as_it_came: Option<RuleTarget<'s>>,
    /// The name of the dialect's usual shell tool, when the call is PowerShell's. A shell guard is meant for both.
    usual_shell: Option<&'static str>,
}

impl<'s> Subjects<'s> {
    pub fn new(dialect: &'static Dialect, query: Query<'s>, circumstances: Circumstances, parts: &'s Parts) -> Self {
        let mut translated: Vec<RuleTarget> =
            parts.all.iter().filter_map(|part| Some(RuleTarget::new(query.tool?, part))).collect();
        let as_it_came = translated.pop_if(|_| parts.ends_as_it_came);
        let mut usual_shell = None;
        if query.tool.is_some_and(|tool| tool.is_powershell()) && !circumstances.as_own_agent {
            usual_shell = dialect.tools.of_kind(Kind::Shell).map(|shell| shell.name);
        }
        Self { dialect, query, deadline: circumstances.deadline, translated, as_it_came, usual_shell }
    }

    /// The indexes of the parts that match. With no tool there are none.
    pub fn matching(&self, filter: Filter) -> Result<Vec<usize>, Omission> {
        if self.translated.is_empty() {
            return self.test(filter, None).map(|()| Vec::new());
        }
        let mut matching = Vec::new();
        let mut miss = Omission::OtherTool;
        for (index, target) in self.translated.iter().enumerate() {
            match self.test(filter, Some(target)) {
                Ok(()) => matching.push(index),
                // A part that cannot be decided may be the one that the hook is meant for.
                Err(Omission::NeverStarted) => return Err(Omission::NeverStarted),
                Err(why) => miss = miss.max(why),
            }
        }
        if matching.is_empty() && self.as_it_came.as_ref().is_some_and(|target| self.test(filter, Some(target)).is_ok())
        {
            matching.push(self.translated.len());
        }
        if matching.is_empty() { Err(miss) } else { Ok(matching) }
    }

    fn test(&self, filter: Filter, target: Option<&RuleTarget>) -> Result<(), Omission> {
        let part = target.map(|target| target.part);
        if part.is_some_and(|part| !fires_for(filter.event, part)) {
            return Err(Omission::OtherTool);
        }
        if !matches!(filter.matcher, Matcher::All | Matcher::Names(_)) {
            self.check_time()?;
        }
        match self.test_matcher(filter, part) {
            Ok(true) => self.test_condition(filter, target),
            Ok(false) => Err(Omission::Matcher),
            Err(Undecided) => Err(Omission::Undecided),
        }
    }

    /// Only patterns and rules can take long. A hook that needs neither is listed as one that was not reached.
    fn check_time(&self) -> Result<(), Omission> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late { Err(Omission::NeverStarted) } else { Ok(()) }
    }

    fn test_matcher(&self, Filter { event, matcher, .. }: Filter, part: Option<&Part>) -> Result<bool, Undecided> {
        match (event.subject, part, self.query.fields) {
            (Subject::Ignored, ..) => Ok(true),
            (Subject::Fixed(text), ..) => matcher.test(text),
            (Subject::Tool, Some(part), _) if names_tool_of_any_server(matcher, part) => Ok(true),
            (Subject::Tool, Some(part), _) if part.mcp.is_some() && matcher.has_negation() => {
                matcher.test_any(part.likely_names())
            }
            (Subject::Tool, Some(part), _) => matcher.test_any(part.names().chain(self.usual_shell)),
            (Subject::RealTool, Some(part), _) => {
                matcher.test_any([part.name.as_str()].into_iter().chain(self.usual_shell))
            }
            (Subject::Command, Some(part), Some(_)) => matcher.test(&part.text(Key::COMMAND).unwrap_or_default()),
            (Subject::Key(key, _), _, Some(fields)) => matcher.test(&self.dialect.subject_text(event, key, fields)),
            (Subject::FileName, _, Some(fields)) => {
                let path = fields.text("file_path").unwrap_or_default();
                matcher.test(&Path::new(&path).file_name().unwrap_or_default().to_string_lossy())
            }
            // The subject is not known, so any matcher that can match at all does.
            _ => Ok(!matches!(matcher, Matcher::Invalid(_))),
        }
    }

    fn test_condition(&self, filter: Filter, target: Option<&RuleTarget>) -> Result<(), Omission> {
        let Some(rule) = filter.condition.map(Rule::parse) else { return Ok(()) };
        let holds = match target {
            None => filter.event.matches_tools(),
            Some(target) if target.is_named_by(&rule) || self.usual_shell.is_some_and(|name| rule.names_tool(name)) => {
                self.check_time()?;
                target.test(&rule, filter.folder) != Match::No
            }
            Some(_) => false,
        };
        if holds { Ok(()) } else { Err(Omission::Condition) }
    }
}

fn fires_for(event: &EventSpec, part: &Part) -> bool {
    match event.only {
        None => true,
        Some(Only::Kinds(kinds)) => part.kind().is_some_and(|kind| kinds.contains(&kind)),
        Some(Only::Mcp) => part.mcp.is_some(),
    }
}

/// Some callers name an MCP tool without its server. A guard on that tool of any server is then meant for it.
fn names_tool_of_any_server(matcher: &Matcher, part: &Part) -> bool {
    let (Matcher::Names(names), Some((server, tool))) = (matcher, &part.mcp) else { return false };
    let is_its_name = |name: &String| name.strip_suffix(tool.as_str()).is_some_and(|rest| rest.ends_with("__"));
    server.is_empty() && names.iter().any(is_its_name)
}

//! Keys of the payload that a script reads and its agent does not send.

use std::collections::HashSet;

use super::wording::{are_synonyms, folded, is_a_common_input, names_a_part_of_the_call};
use super::{Body, Inspection, LintReport};
use crate::agent;
use crate::base::model::Code;
use crate::base::model::text::nearest;
use crate::command::validate::lint::script::facts::KeyRead;
use crate::contract::{Only, PayloadKey, SecondReader};
use crate::matcher::Matcher;

/// The keys that a hook can get.
struct Sent {
    keys: Vec<SentKey>,
}

struct SentKey {
    name: &'static str,
    /// The keys inside it, for the tools that the hook is for.
    below: Vec<&'static str>,
    /// It may have more. Only another spelling of one in `below` is then taken not to be sent.
    may_have_more: bool,
}

/// All that a hook reads of the payload, beside what it is sent.
struct Reads<'a> {
    sent: Sent,
    paths: Vec<&'a [String]>,
    /// Nothing that it reads shows it the call.
    is_blind: bool,
    second_reader: Option<&'static SecondReader>,
}

pub fn check(inspection: &Inspection, report: &mut LintReport) {
    let all: Vec<&KeyRead> = inspection.payload_readers().flat_map(|body| &body.facts().keys).collect();
    if all.is_empty() || inspection.payload_readers().any(|body| body.facts().reads_unknown_keys) {
        return;
    }
    let Some(sent) = Sent::to(inspection) else { return };
    let second_reader = second_reader(inspection, &sent, &all);
    let is_blind = !inspection.has_unseen_code && !all.iter().any(|read| sent.shows_the_call(read));
    let reads = Reads { sent, paths: all.iter().map(|read| read.path.as_slice()).collect(), is_blind, second_reader };
    for body in inspection.payload_readers() {
        // Keys that have one remedy, such as `.path // .filePath`, are one fault.
        let mut remedies = HashSet::new();
        for read in &body.facts().keys {
            if reads.sent.has(&read.path) {
                report.excuse(body, Code::UnsentKey, &read.span);
            } else if reads.is_missed(&read.path) && remedies.insert(reads.sent.remedy(&read.path)) {
                report_unsent(inspection, body, read, &reads, report);
            }
        }
    }
}

/// The other agent that the hook is written for: it shows the hook the call, and the hook's own agent does not.
fn second_reader(inspection: &Inspection, own: &Sent, reads: &[&KeyRead]) -> Option<&'static SecondReader> {
    let reader = agent::SECOND_READERS.iter().find(|reader| reader.dialect == inspection.dialect())?;
    let key = |name| {
        let below = if name == "tool_input" { reader.input_keys.split(' ').collect() } else { Vec::new() };
        SentKey { name, may_have_more: below.is_empty(), below }
    };
    let sent = Sent { keys: reader.keys.split(' ').map(key).collect() };
    let fits = reads.iter().all(|read| sent.has(&read.path)) || reads.iter().any(|read| sent.shows_the_call(read));
    (fits && !reads.iter().any(|read| !read.path.is_empty() && own.shows_the_call(read))).then_some(reader)
}

fn report_unsent(inspection: &Inspection, body: &Body, read: &KeyRead, reads: &Reads, report: &mut LintReport) {
    let event = inspection.hook.event.name;
    let tools = match &inspection.hook.selector.text {
        Some(matcher) if reads.sent.has(&read.path[..1]) => format!(" for {matcher}"),
        _ => String::new(),
    };
    let message = format!("{} sends no `{}` with {event}{tools}", inspection.title(), read.path.join("."));
    let finding = report.add(body, Code::UnsentKey, &read.span, message, reads.sent.remedy(&read.path));
    let may_be_another_tools = reads.sent.key(&read.path[0]).is_some_and(|key| key.may_have_more);
    if let Some(reader) = reads.second_reader {
        finding.warning().costs(format!("The script works only in {}, which runs this file too", reader.title));
    } else if reads.is_taken_for_the_call(&read.path) && inspection.is_guard() && !may_be_another_tools {
        finding.costs("The guard never sees the call");
    } else {
        finding.warning().costs("The script never finds a value there");
    }
}

impl Reads<'_> {
    /// Whether the script loses something because this path is not sent. A fallback for another agent loses nothing.
    fn is_missed(&self, path: &[String]) -> bool {
        let leads_to_another = self.paths.iter().any(|other| other.len() > path.len() && other.starts_with(path));
        if leads_to_another {
            return false;
        }
        let meant = self.sent.meant_by(path);
        if !meant.is_empty() {
            return !meant.iter().any(|meant| self.paths.iter().any(|other| starts_with(other, meant)));
        }
        let chooses_by_event =
            self.paths.iter().flat_map(|other| other.first()).any(|key| folded(key).contains("event"));
        !chooses_by_event && (self.is_taken_for_the_call(path) || self.is_alone_in_its_object(path))
    }

    fn is_taken_for_the_call(&self, path: &[String]) -> bool {
        let tells_anything = |key: &String| !are_synonyms(key, "tool_name") && !are_synonyms(key, "tool_input");
        let has_a_sent_key = self.paths.iter().any(|other| self.sent.has(other) && other.iter().any(tells_anything));
        self.is_blind && (path.iter().any(|key| names_a_part_of_the_call(key)) || !has_a_sent_key)
    }

    /// `tool_response.exit_code`, in a script that reads nothing else of the result.
    fn is_alone_in_its_object(&self, path: &[String]) -> bool {
        let is_sent_beside_it = |other: &&[String]| other.len() > 1 && other[0] == path[0] && self.sent.has(other);
        self.sent.has(&path[..1]) && !self.paths.iter().any(is_sent_beside_it)
    }
}

fn starts_with(path: &[String], start: &[&str]) -> bool {
    path.len() >= start.len() && path.iter().zip(start).all(|(key, wanted)| key == wanted)
}

impl Sent {
    /// `None` where the dialect does not know the event's keys.
    fn to(inspection: &Inspection) -> Option<Self> {
        let (dialect, event) = (inspection.dialect(), inspection.hook.event);
        let selected = selected_tools(inspection);
        let may_see_servers =
            is_for_servers(inspection) || inspection.bodies.iter().any(|body| body.analysis().mentions("mcp"));
        let mut keys = Vec::new();
        for PayloadKey { name, .. } in dialect.payload_keys(event) {
            let keys_of = |tool: &str| dialect.keys_below(event, name, tool);
            let lists: Option<Vec<_>> =
                selected.as_ref().and_then(|tools| tools.iter().map(|tool| keys_of(tool)).collect());
            let mut key = SentKey { name, may_have_more: lists.is_none(), below: lists.unwrap_or_default().concat() };
            if key.may_have_more && are_synonyms(name, "tool_input") && !may_see_servers {
                for tool in dialect.tools.tools {
                    let own_names = tool.keys.iter().map(|(_, name)| *name);
                    key.below.extend(keys_of(tool.name).unwrap_or_default().into_iter().chain(own_names));
                }
                key.below.retain(|name| is_a_common_input(name));
            }
            keys.push(key);
        }
        if keys.is_empty() { None } else { Some(Self { keys }) }
    }

    fn key(&self, name: &str) -> Option<&SentKey> {
        self.keys.iter().find(|key| key.name == name)
    }

    fn has(&self, path: &[String]) -> bool {
        let Some(first) = path.first() else { return true };
        match (self.key(first), path.get(1)) {
            (Some(SentKey { below, may_have_more, .. }), Some(second)) => {
                let is_another_spelling = below.iter().any(|known| are_synonyms(known, second));
                below.contains(&second.as_str()) || (*may_have_more && !is_another_spelling)
            }
            (key, _) => key.is_some(),
        }
    }

    /// Whether a read tells a guard anything of what is asked, beyond the session and the tool's name.
    fn shows_the_call(&self, read: &KeyRead) -> bool {
        match read.path.as_slice() {
            _ if !self.has(&read.path) => false,
            [] => read.is_used_whole,
            [key] if are_synonyms(key, "tool_input") => read.is_used_whole,
            [key] => names_a_part_of_the_call(key) && !are_synonyms(key, "tool_name"),
            _ => true,
        }
    }

    fn remedy(&self, path: &[String]) -> String {
        match self.meant_by(path).first() {
            Some(meant) => format!("Read `{}`", meant.join(".")),
            None => format!("It sends {}", self.names_beside(path).join(", ")),
        }
    }

    /// The paths that are sent, and that a path which is not may stand for.
    fn meant_by(&self, path: &[String]) -> Vec<Vec<&'static str>> {
        let mut meant = Vec::new();
        let is_first_sent = self.has(&path[..1]);
        let wanted = &path[path.len().min(2) - 1];
        for key in &self.keys {
            let stands_for_key = are_synonyms(&path[0], key.name);
            if stands_for_key || path.len() == 1 && !key.may_have_more && !are_synonyms(key.name, "tool_response") {
                let below = key.below.iter().filter(|below| are_synonyms(wanted, below));
                meant.extend(below.map(|below| vec![key.name, *below]));
            }
            if path.len() > 1 && !is_first_sent && are_synonyms(wanted, key.name) {
                meant.push(vec![key.name]);
            }
        }
        if !is_first_sent && meant.is_empty() {
            let synonyms = self.keys.iter().filter(|key| are_synonyms(&path[0], key.name));
            meant.extend(synonyms.map(|key| vec![key.name]));
        }
        if meant.is_empty() {
            meant.extend(self.slip(path));
        }
        meant
    }

    /// The path that is one or two letters away.
    fn slip(&self, path: &[String]) -> Option<Vec<&'static str>> {
        let parent = self.key(&path[0]).map(|key| key.name);
        let wrong = &path[usize::from(parent.is_some())];
        let right = nearest(wrong, self.names_beside(path)).filter(|right| strsim::osa_distance(wrong, right) == 1)?;
        Some(parent.into_iter().chain([right]).collect())
    }

    /// The keys that are sent at the level where a path goes wrong.
    fn names_beside(&self, path: &[String]) -> Vec<&'static str> {
        let mut names = match self.key(&path[0]) {
            Some(key) => key.below.clone(),
            None => self.keys.iter().map(|key| key.name).collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// The tools of MCP servers have keys of any spelling.
fn is_for_servers(inspection: &Inspection) -> bool {
    let (event, matcher) = (inspection.hook.event, inspection.hook.selector.text.as_deref());
    matches!(event.only, Some(Only::Mcp)) || matcher.is_some_and(|text| folded(text).contains("mcp"))
}

/// The tools that a hook is for. `None` when they may include one that the dialect does not know.
fn selected_tools(inspection: &Inspection) -> Option<Vec<&'static str>> {
    let (selector, vocabulary) = (&inspection.hook.selector, &inspection.dialect().tools);
    let (text, matcher) = (selector.text.as_deref()?, &selector.matcher);
    let is_a_pattern = text.is_empty() || text.contains(['*', '+', '?', '[', '\\']);
    if is_a_pattern || !inspection.hook.event.matches_tools() || is_for_servers(inspection) {
        return None;
    }
    let mut tools: Vec<_> =
        vocabulary.tools.iter().filter(|tool| inspection.matches(tool)).map(|tool| tool.name).collect();
    tools.extend(vocabulary.others.iter().filter(|name| matcher.test(name) == Ok(true)));
    // A name that the agent lacks today, such as `MultiEdit`, had keys of its own.
    let known: Vec<&str> = vocabulary.names().chain(vocabulary.aliases()).collect();
    let is_known = |one: &Matcher| one.test_any(known.iter().copied()) == Ok(true);
    let unknown_count = matcher.alternatives().iter().filter(|(_, one)| !is_known(one)).count();
    if tools.is_empty() || unknown_count > 1 { None } else { Some(tools) }
}

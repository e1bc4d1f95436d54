//! The plan and the fold, with no process.

use std::time::Instant;

use serde_json::{Value, json};

use super::fold::{Ended, Fold};
use super::plan::{Circumstances, Query, plan_call};
use super::{Omission, Options, Trace, payload};
use crate::base::files::canonicalize;
use crate::base::json::{Json, Wire};
use crate::base::model::{Answer, Decision, Ending, Environment, Event, Outcome, Project, Verdict};
use crate::contract::{Call, Hook};
use crate::run::caller::Caller;
use crate::run::load::{Config, Named, Request};

/// Loads a Claude Code file with these groups on `PreToolUse`.
fn with_groups<T>(groups: Value, test: impl FnOnce(&Config) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let root = canonicalize(folder.path()).unwrap();
    let file = root.join("settings.json");
    std::fs::write(&file, json!({"hooks": {"PreToolUse": groups}}).to_string()).unwrap();
    let named: [Named; 1] = [format!("claude:{}", file.display()).parse().unwrap()];
    let environment = Environment::default();
    let request = Request::new(&environment, Project::new(root.clone(), root));
    test(&Config::load(Request { named: &named, ..request }).unwrap())
}

fn group(matcher: &str, command: &str) -> Value {
    json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]})
}

fn group_if(rule: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": "true", "if": rule}]})
}

fn call(config: &Config, event: Event, name: &str, input: Value) -> Call {
    let fields = Json::from(json!({"tool_name": name, "tool_input": input})).as_object().unwrap();
    payload::call(&Caller::standard(), event, fields, &config.project, config.environment).unwrap()
}

fn shell_call(config: &Config, command: &str) -> Call {
    call(config, Event::PRE_TOOL_USE, "Bash", json!({"command": command}))
}

fn patch_call(config: &Config) -> Call {
    let patch = "*** Begin Patch\n*** Add File: infra/a\n+x\n*** Update File: docs/b\n@@\n-x\n+y\n";
    call(config, Event::PRE_TOOL_USE, "apply_patch", json!({"command": patch}))
}

/// The parts that each hook runs for, or what left it out.
fn matches(config: &Config, call: &Call, circumstances: Circumstances) -> Vec<Result<Vec<usize>, Omission>> {
    let plan = plan_call(config, &config.dialects[0], Query::of(call, false), circumstances);
    plan.steps.into_iter().map(|step| step.omission.map_or(Ok(step.parts), Err)).collect()
}

#[test]
fn a_plan_says_what_left_each_hook_out() {
    with_groups(json!([group("Bash", "a"), group("Read", "b"), group_if("Bash(git *)")]), |config| {
        let planned = matches(config, &shell_call(config, "ls"), Circumstances::default());
        assert_eq!(planned, [Ok(vec![0]), Err(Omission::Matcher), Err(Omission::Condition)]);
        let after = call(config, Event::POST_TOOL_USE, "Bash", json!({"command": "ls"}));
        assert_eq!(matches(config, &after, Circumstances::default()), []);
    });
}

#[test]
fn a_hook_runs_for_the_files_of_a_patch_that_it_matches() {
    with_groups(json!([group("Write|Edit", "a"), group("Edit", "b"), group_if("Write(infra/**)")]), |config| {
        let planned = matches(config, &patch_call(config), Circumstances::default());
        assert_eq!(planned, [Ok(vec![0, 1]), Ok(vec![1]), Ok(vec![0])]);
    });
}

#[test]
fn a_matcher_with_the_callers_own_name_runs_only_for_a_call_that_guards_cannot_read() {
    with_groups(json!([group("execute", "a"), group("Bash", "b"), group("", "c")]), |config| {
        let planned =
            |input| matches(config, &call(config, Event::PRE_TOOL_USE, "execute", input), Circumstances::default());
        assert_eq!(planned(json!({"sql": "DROP"})), [Ok(vec![1]), Ok(vec![0]), Ok(vec![0])]);
        assert_eq!(planned(json!({"command": "ls"})), [Err(Omission::Matcher), Ok(vec![0]), Ok(vec![0])]);
    });
}

#[test]
fn a_shell_guard_is_for_powershell_too_except_under_its_own_agent() {
    with_groups(json!([group("Bash", "a"), group_if("Bash(git push *)")]), |config| {
        let push = call(config, Event::PRE_TOOL_USE, "PowerShell", json!({"command": "git push origin"}));
        assert_eq!(matches(config, &push, Circumstances::default()), [Ok(vec![0]), Ok(vec![0])]);
        let at_home = Circumstances { as_own_agent: true, ..Circumstances::default() };
        assert_eq!(matches(config, &push, at_home), [Err(Omission::Matcher), Err(Omission::Condition)]);
    });
}

#[test]
fn after_the_deadline_no_pattern_or_rule_is_tested() {
    with_groups(json!([group("Bash", "a"), group("^B.*h$", "b"), group_if("Bash(ls *)")]), |config| {
        let late = Circumstances { deadline: Some(Instant::now()), ..Circumstances::default() };
        let planned = matches(config, &shell_call(config, "ls"), late);
        assert_eq!(planned, [Ok(vec![0]), Err(Omission::NeverStarted), Err(Omission::NeverStarted)]);
    });
}

#[test]
fn of_equal_hooks_the_last_that_matches_runs() {
    with_groups(json!([group("Bash", "a"), group("", "b"), group("", "a"), group("Read", "b")]), |config| {
        let planned = matches(config, &shell_call(config, "ls"), Circumstances::default());
        assert_eq!(planned, [Err(Omission::Duplicate), Ok(vec![0]), Ok(vec![0]), Err(Omission::Matcher)]);
    });
}

fn voting(verdict: Verdict, reason: &str) -> Answer {
    Answer { verdict, reason: Some(reason.into()), ..Answer::default() }
}

fn with_extra(answer: Answer, extra: Value) -> Answer {
    Answer { extra: Json::from(extra).as_object().unwrap(), ..answer }
}

/// Folds one hook's answers, which are for the parts of the call in turn.
fn fold(make_call: fn(&Config) -> Call, answers: Vec<Answer>) -> Decision {
    with_groups(json!([group("", "guard")]), |config| {
        let hook: &Hook = config.dialects[0].hooks().next().unwrap();
        let mut fold = Fold::new(make_call(config), Options::default());
        let parts = fold.call.tool.as_ref().unwrap().parts(&hook.dialect().tools);
        fold.begin_dialect(parts.len());
        for (answer, (part_index, part)) in answers.into_iter().zip(parts.into_iter().enumerate().cycle()) {
            let outcome = Some(Outcome::new(Ending::Exited(0)));
            let trace = Trace { hook, part: Some(part), payload: Wire::default(), outcome, answer };
            fold.add(Ended { trace, part_index, if_it_failed: Omission::Failed });
        }
        fold.end_dialect();
        fold.finish().decision
    })
}

fn fold_ls(answers: Vec<Answer>) -> Decision {
    fold(|config| shell_call(config, "ls"), answers)
}

#[test]
fn the_strongest_verdict_wins_with_all_its_reasons() {
    let answers = [(Verdict::Ask, "a"), (Verdict::Deny, "b"), (Verdict::Allow, "c"), (Verdict::Deny, "d")];
    let decision = fold_ls(answers.map(|(verdict, reason)| voting(verdict, reason)).into());
    assert_eq!((decision.decision, decision.reason.as_deref()), (Verdict::Deny, Some("b\nd")));
}

#[test]
fn a_deny_always_has_a_reason_and_never_an_input() {
    let rewrite = Answer { input: Some(json!({"command": "pwd"}).into()), ..Answer::default() };
    let decision = fold_ls(vec![rewrite, Answer { verdict: Verdict::Deny, ..Answer::default() }]);
    assert!(decision.reason.unwrap().ends_with("settings.json:1 denied it"));
    assert!(decision.updated_input.is_none());
}

#[test]
fn each_text_is_given_once_for_a_split_call() {
    let allow = || Answer { context: Some("note".into()), ..voting(Verdict::Allow, "fine") };
    let decision = fold(patch_call, vec![allow(), allow()]);
    assert_eq!((decision.decision, decision.reason.as_deref()), (Verdict::Allow, Some("fine")));
    assert_eq!(decision.context, ["note"]);
}

#[test]
fn extra_lists_are_joined_and_new_permissions_need_the_allow() {
    let first = || with_extra(voting(Verdict::Allow, "fine"), json!({"updatedPermissions": [1], "title": "a"}));
    let second = |verdict| with_extra(voting(verdict, "why"), json!({"updatedPermissions": [2], "title": "b"}));
    let extra = |verdict| serde_json::to_value(fold_ls(vec![first(), second(verdict)])).unwrap()["extra"].clone();
    assert_eq!(extra(Verdict::Allow), json!({"updatedPermissions": [1, 2], "title": "b"}));
    assert_eq!(extra(Verdict::Ask), json!({"title": "b"}));
}

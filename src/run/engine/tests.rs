//! The plan and the fold, with no process.

use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use super::fold::{Ended, Fold};
use super::plan::{Circumstances, Query, Step, plan_call};
use super::{Omission, Options, payload};
use crate::base::files::canonicalize;
use crate::base::json::{Json, Wire};
use crate::base::model::{Answer, Decision, Ending, Environment, Event, Fault, Outcome, Project, Status, Verdict};
use crate::contract::{Call, Hook};
use crate::run::caller::Caller;
use crate::run::load::{Config, Named, Request};

/// Loads a Claude Code file with these groups on `PreToolUse`.
fn with_groups(groups: Value, test: impl FnOnce(&Config)) {
    let folder = tempfile::tempdir().unwrap();
    let root = canonicalize(folder.path()).unwrap();
    let file = root.join("settings.json");
    std::fs::write(&file, json!({"hooks": {"PreToolUse": groups}}).to_string()).unwrap();
    let named: [Named; 1] = [format!("claude:{}", file.display()).parse().unwrap()];
    let environment = Environment::default();
    let request = Request::new(&environment, Project::new(root.clone(), root));
    test(&Config::load(Request { named: &named, ..request }).unwrap());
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
        let call = shell_call(config, "ls");
        let plan = plan_call(config, &config.dialects[0], Query::of(&call, false), Circumstances::default());
        let statuses: Vec<Status> = plan.steps.iter().map(Step::status).collect();
        assert_eq!(statuses, [Status::Duplicate, Status::Active, Status::Active, Status::NoMatch]);
    });
}

fn voting(verdict: Verdict, reason: &str) -> Answer {
    Answer { verdict, reason: Some(reason.into()), ..Answer::default() }
}

fn rewriting(command: &str) -> Answer {
    Answer { input: Some(json!({"command": command}).into()), ..Answer::default() }
}

fn with_extra(answer: Answer, extra: Value) -> Answer {
    Answer { extra: Json::from(extra).as_object().unwrap(), ..answer }
}

/// Folds one hook's answers. Each inner list is a dialect's, and its answers are for the parts in turn.
fn fold(make_call: fn(&Config) -> Call, options: Options, dialects: Vec<Vec<Answer>>) -> Decision {
    let mut decision = None;
    with_groups(json!([group("", "guard")]), |config| {
        let hook: &Hook = config.dialects[0].hooks().next().unwrap();
        let mut fold = Fold::new(make_call(config), options);
        for answers in dialects {
            let parts = fold.call.tool.as_ref().map(|tool| tool.parts(&hook.dialect().tools)).unwrap_or_default();
            fold.begin_dialect(parts.len());
            for (number, answer) in answers.into_iter().enumerate() {
                let index = number % parts.len().max(1);
                let mut ended = Ended::new(hook, parts.get(index).cloned(), index, Wire::default());
                ended.trace.outcome = Some(Outcome::new(Ending::Exited(0)));
                ended.trace.answer = answer;
                fold.add(ended);
            }
            fold.end_dialect();
        }
        decision = Some(fold.finish().decision);
    });
    decision.unwrap()
}

fn fold_ls(dialects: Vec<Vec<Answer>>) -> Decision {
    fold(|config| shell_call(config, "ls"), Options::default(), dialects)
}

#[test]
fn the_strongest_verdict_wins_with_all_its_reasons() {
    let answers = [(Verdict::Ask, "a"), (Verdict::Deny, "b"), (Verdict::Allow, "c"), (Verdict::Deny, "d")];
    let decision = fold_ls(vec![answers.map(|(verdict, reason)| voting(verdict, reason)).into()]);
    assert_eq!((decision.decision, decision.reason.as_deref()), (Verdict::Deny, Some("b\nd")));
}

#[test]
fn a_deny_always_has_a_reason_and_never_an_input() {
    let decision = fold_ls(vec![vec![rewriting("pwd"), Answer { verdict: Verdict::Deny, ..Answer::default() }]]);
    assert!(decision.reason.unwrap().ends_with("settings.json:1 denied it"));
    assert!(decision.updated_input.is_none());
}

#[test]
fn a_later_dialects_rewrite_withdraws_an_allow_and_silence_erases_no_rewrite() {
    let allow = || voting(Verdict::Allow, "fine");
    assert_eq!(fold_ls(vec![vec![allow(), rewriting("pwd")], vec![Answer::default()]]).decision, Verdict::Allow);
    let decision = fold_ls(vec![vec![allow()], vec![rewriting("pwd"), Answer::default()]]);
    assert_eq!(decision.decision, Verdict::None);
    assert_eq!(decision.updated_input.unwrap().to_string(), r#"{"command":"pwd"}"#);
}

#[test]
fn a_split_call_is_allowed_only_whole_and_each_text_is_given_once() {
    let allow = || Answer { context: Some("note".into()), ..voting(Verdict::Allow, "fine") };
    assert_eq!(fold(patch_call, Options::default(), vec![vec![allow(), Answer::default()]]).decision, Verdict::None);
    let decision = fold(patch_call, Options::default(), vec![vec![allow(), allow()]]);
    assert_eq!((decision.decision, decision.reason.as_deref()), (Verdict::Allow, Some("fine")));
    assert_eq!(decision.context, ["note"]);
}

#[test]
fn fail_closed_denies_a_failure_only_on_a_gate() {
    let options = Options { fail_closed: true, ..Options::default() };
    let failed = || vec![vec![Answer::failed(Fault::bad_output("failed"))]];
    assert_eq!(fold(|config| shell_call(config, "ls"), options, failed()).decision, Verdict::Deny);
    let after = fold(|config| call(config, Event::POST_TOOL_USE, "Bash", json!({})), options, failed());
    assert_eq!((after.decision, after.notices.len()), (Verdict::None, 1));
    assert!(Path::new(&after.notices[0].source).ends_with("settings.json"));
}

#[test]
fn a_halt_denies_a_prompt_and_beats_a_blocked_stop() {
    let halt = || Answer { halt: Some("enough".into()), ..Answer::default() };
    let prompt =
        fold(|config| call(config, Event::USER_PROMPT_SUBMIT, "", json!({})), Options::default(), vec![vec![halt()]]);
    assert_eq!((prompt.decision, prompt.reason.as_deref()), (Verdict::Deny, Some("enough")));
    let answers = vec![vec![voting(Verdict::Deny, "go on"), halt()]];
    assert_eq!(
        fold(|config| call(config, Event::STOP, "", json!({})), Options::default(), answers).decision,
        Verdict::None
    );
}

#[test]
fn extra_lists_are_joined_and_new_permissions_need_the_allow() {
    let first = || with_extra(voting(Verdict::Allow, "fine"), json!({"updatedPermissions": [1], "title": "a"}));
    let second = |verdict| with_extra(voting(verdict, "why"), json!({"updatedPermissions": [2], "title": "b"}));
    let extra = |verdict| serde_json::to_value(fold_ls(vec![vec![first(), second(verdict)]])).unwrap()["extra"].clone();
    assert_eq!(extra(Verdict::Allow), json!({"updatedPermissions": [1, 2], "title": "b"}));
    assert_eq!(extra(Verdict::Ask), json!({"title": "b"}));
}

//! `fire --host`: hookrun as another agent's hook.
//!
//! It always answers, even when it fails. It exits 0, because a host lets a call through on most other codes, unless
//! only exit 2 makes a deny sure.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{FireArgs, first_line, load_before};
use crate::agent;
use crate::base::json::{Json, Object};
use crate::base::model::{Decision, Environment, Error, ErrorCode, Verdict};
use crate::command::shared::logging::Logging;
use crate::command::shared::options::read_payload;
use crate::command::shared::output;
use crate::command::shared::output::Exit;
use crate::contract::host::{Host, Quirk};
use crate::process::Runner;
use crate::run::engine::Engine;
use crate::run::history::{DecidedCall, note_call};
use crate::run::hosted::{HostCall, Recipient, without_outside_steering};

/// How long to wait for a payload that only tells which form a failure must have.
const WAIT_FOR_EVENT: Duration = Duration::from_secs(2);

pub fn serve(host: &'static Host, fire: &FireArgs, environment: &Environment) -> anyhow::Result<Exit> {
    let started = Instant::now();
    let environment = &without_outside_steering(host, environment);
    let event_name = fire.event.as_deref();
    let unread = Recipient::of(host, event_name, &Object::default(), environment);
    answer_any_panic(unread);

    let runner_for =
        |recipient: Recipient| Runner::new(Some(started + fire.running.deadline.unwrap_or(recipient.time_for_hooks())));
    let payload = match read_payload(&runner_for(unread)) {
        Ok(payload) => payload,
        Err(error) => return fail(unread, &Object::default(), &error, &fire.running.logging, environment),
    };
    let recipient = Recipient::of(host, event_name, &payload, environment);
    answer_any_panic(recipient);

    match decide(host, fire, environment, &runner_for(recipient), payload.clone()) {
        Ok(decision) => print_answer(recipient, &decision),
        Err(error) => fail(recipient, &payload, &error, &fire.running.logging, environment),
    }
}

fn decide(
    host: &'static Host,
    fire: &FireArgs,
    environment: &Environment,
    runner: &Runner,
    payload: Object,
) -> Result<Decision, Error> {
    let FireArgs { sources, running, .. } = fire;
    let call = HostCall::read(host, fire.event.as_deref(), payload, sources.project.as_deref(), environment)?;
    // The caller may be another agent, which runs this host's registration.
    note_call(call.recipient.host.name, &call.project.root, environment);
    let mut request = running.request(sources, environment, call.project.clone(), call.event, &call.payload)?;
    let session = call.session(&request).filter(|_| running.session.is_none());
    if let Some(session) = &session {
        request.active = session.active_before(call.event, &call.payload);
    }
    // Watching the clock takes a thread, so only a deadline that was asked for covers the loading.
    let deadline = if running.deadline.is_some() { runner.deadline } else { None };
    let give_up = || {
        let error = ErrorCode::Io.because("the deadline passed while their files were being read");
        fail(call.recipient, &call.payload, &error, &running.logging, environment)
    };
    let config = load_before(deadline, give_up, || call.load(request))?;
    let hosts_own = call.load_possible_twins(config)?;
    let engine = running.engine(config, runner, sources.caller_in(call.recipient.host, environment)?)?;
    let session = session.filter(|session| call.needs(session, config)).or(engine.session);
    Ok(call.decide(Engine { hosts_own: hosts_own.as_ref(), session, ..engine })?.decision)
}

/// Answers a `fire --host` whose arguments are wrong, as those of a later release are. `None` for any other command.
pub fn answer_wrong_usage(arguments: &[OsString], usage: &clap::Error, environment: &Environment) -> Option<Exit> {
    if !arguments.iter().any(|argument| argument == "fire") {
        return None;
    }
    let host = *agent::HOSTS.iter().find(|host| value_of("--host", arguments) == Some(host.name.as_ref()))?;
    let mut words = arguments.iter().filter_map(|argument| argument.to_str());
    let event_name = words.rfind(|word| agent::host_event(host, word).is_ok());
    let payload = read_payload(&Runner::new(Some(Instant::now() + WAIT_FOR_EVENT))).unwrap_or_default();

    let recipient = Recipient::of(host, event_name, &payload, environment);
    let message = format!("{}. Update hookrun, or run `hookrun install {}` again", first_line(usage), host.name);
    let log = value_of("--log", arguments).map(PathBuf::from);
    let logging = Logging { log, record: arguments.iter().any(|argument| argument == "--record") };
    fail(recipient, &payload, &ErrorCode::Config.because(message), &logging, environment).ok()
}

/// Picks an option's value out of a command line that could not be parsed.
fn value_of<'a>(option: &str, arguments: &'a [OsString]) -> Option<&'a OsStr> {
    let separate = arguments.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_os_str());
    let joined = arguments.iter().find_map(|word| word.to_str()?.strip_prefix(option)?.strip_prefix('='));
    separate.filter(|value| !value.as_encoded_bytes().starts_with(b"-")).or(joined.map(OsStr::new))
}

/// A panic would otherwise abort, and a host goes ahead when its hook dies.
fn answer_any_panic(recipient: Recipient) {
    std::panic::set_hook(Box::new(move |panic| {
        let error = ErrorCode::Io.because(format!("hookrun has a bug: it {panic}"));
        std::process::exit(print_answer(recipient, &recipient.failure(&error)).unwrap_or(Exit::Success) as i32);
    }));
}

fn fail(
    recipient: Recipient,
    payload: &Object,
    error: &Error,
    logging: &Logging,
    environment: &Environment,
) -> anyhow::Result<Exit> {
    let mut decision = recipient.failure(error);
    logging.write_failure(environment, DecidedCall::failed(payload, Some(recipient.host.name)), &mut decision);
    print_answer(recipient, &decision)
}

fn print_answer(recipient: Recipient, decision: &Decision) -> anyhow::Result<Exit> {
    output::print_json(&Json::from(recipient.answer(decision)))?;
    if recipient.host.has(Quirk::NeedsExit2) && recipient.event.event.is_gate() && decision.decision == Verdict::Deny {
        output::tell(decision.reason.as_deref().unwrap_or_default());
        return Ok(Exit::Deny);
    }
    Ok(Exit::Success)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const IN_CHILD: &str = "HOOKRUN_TEST_PANICS";

    /// No input is known to make hookrun panic, so this test runs itself in a child process, which does.
    #[test]
    fn a_panic_denies_a_gate() {
        if std::env::var_os(IN_CHILD).is_some() {
            let codex = agent::host_named("codex").unwrap();
            answer_any_panic(Recipient::of(codex, Some("PreToolUse"), &Object::default(), &Environment::default()));
            panic!("on purpose");
        }
        let arguments = ["--exact", "command::fire::host::tests::a_panic_denies_a_gate", "--nocapture"];
        let child = Command::new(std::env::current_exe().unwrap()).args(arguments).env(IN_CHILD, "1").output().unwrap();
        let printed = String::from_utf8(child.stdout).unwrap();
        assert_eq!(child.status.code(), Some(0));
        assert!(printed.contains(r#""permissionDecision":"deny""#) && printed.contains("on purpose"), "{printed}");
    }
}

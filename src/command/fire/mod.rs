//! `hookrun fire`: one payload in, one decision out.

pub mod host;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use clap::{Args, FromArgMatches};

use super::shared::options::{EventName, Running, Sources, host_names, read_payload};
use super::shared::output;
use super::shared::output::Exit;
use crate::base::json::Object;
use crate::base::model::{Decision, Environment, Error, Event, Notice, RunCode, Verdict};
use crate::contract::host::Host;
use crate::run::engine::payload;
use crate::run::history::DecidedCall;
use crate::run::load::Config;
use crate::run::policy::Policy;

/// Loading that ends this soon after the deadline still gives a decision that names each hook that was not reached.
const LOADING_GRACE: Duration = Duration::from_millis(250);

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct FireArgs {
    /// Such as PreToolUse [default: the payload's `hook_event_name`]
    #[arg(value_parser = EventName, hide_possible_values = true)]
    pub event: Option<String>,
    /// Serve as this agent's own hook: read its payload, and answer in its form
    #[arg(long, value_name = "AGENT", value_parser = host_names())]
    pub host: Option<&'static Host>,
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    pub running: Running,
}

const AFTER_HELP: &str = r#"Exit codes:
  0 go ahead, 2 deny, 3 ask, 1 hookrun could not do the job, 64 wrong usage

Example:
  echo '{"tool_name":"Bash","tool_input":{"command":"ls"}}' |
    hookrun fire PreToolUse --project ."#;

impl FireArgs {
    pub fn run(&self, environment: &Environment) -> anyhow::Result<Exit> {
        if let Some(host) = self.host {
            return host::serve(host, self, environment);
        }
        let runner = self.running.runner();
        let fields = read_payload(&runner)?;
        let caller = self.sources.caller(environment)?;
        let fields = payload::with_real_cwd(&caller, fields, self.sources.project.as_deref())?;
        let event = payload::event(&fields, self.event.as_deref(), None)?;
        let running = &self.running;
        // The policy is read before the hooks, so it may be known even if they are not.
        let fails_closed = AtomicBool::new(running.fail_closed);
        let give_up = || answer_without_hooks(running, fails_closed.load(Relaxed), environment, event, &fields);
        let config = load_before(runner.deadline, give_up, || {
            let project = self.sources.project_of(&fields)?;
            let request = running.request(&self.sources, environment, project, event, &fields)?;
            fails_closed.store(request.policy.fails_closed(), Relaxed);
            Config::load(request)
        })?;
        let engine = running.engine(config, &runner, caller)?;
        let decision = engine.decide(event, fields)?.decision;
        output::print_decision(&decision, &decision)
    }

    /// Reads a registration's call, from its program on, as `fire` itself would. An error says what is wrong with it.
    pub fn of_registration(call: &[String]) -> Result<&'static Self, String> {
        let from_fire = call.iter().skip_while(|word| *word != "fire");
        let matches = Self::augment_args(clap::Command::new("fire")).try_get_matches_from(from_fire);
        let fire = matches.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|usage| first_line(&usage))?;
        // A request borrows from the arguments, and the command is about to end.
        Ok(Box::leak(Box::new(fire)))
    }
}

/// What is wrong with a command line, without clap's hints.
fn first_line(usage: &clap::Error) -> String {
    let text = usage.render().to_string();
    text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}

/// A read from a slow disk cannot be interrupted. So if `load` is still busy after the deadline, a second thread
/// answers with `give_up` and ends the process.
pub(super) fn load_before<'a>(
    deadline: Option<Instant>,
    give_up: impl FnOnce() -> anyhow::Result<Exit> + Send,
    load: impl FnOnce() -> Result<Config<'a>, Error>,
) -> Result<&'a Config<'a>, Error> {
    // Freeing thousands of hooks one by one takes time, and the process is about to end.
    let load = || Ok(&*Box::leak(Box::new(load()?)));
    let Some(deadline) = deadline else { return load() };
    let (loading, loaded) = mpsc::channel::<()>();
    let watch = move || {
        let time_left = (deadline + LOADING_GRACE).saturating_duration_since(Instant::now());
        if loaded.recv_timeout(time_left) == Err(RecvTimeoutError::Timeout) {
            std::process::exit(give_up().unwrap_or(Exit::Failure) as i32);
        }
    };
    thread::scope(|scope| {
        // Without the thread, the deadline still holds from the first hook on.
        _ = thread::Builder::new().spawn_scoped(scope, watch);
        let result = load();
        drop(loading);
        result
    })
}

fn answer_without_hooks(
    running: &Running,
    fails_closed: bool,
    environment: &Environment,
    event: Event,
    fields: &Object,
) -> anyhow::Result<Exit> {
    let message = "No hook ran: the deadline passed while their files were being read";
    let mut decision = Decision::new(event);
    decision.notices.push(Notice::plain(RunCode::Timeout, message, Path::new("")));
    if fails_closed && event.is_gate() {
        decision.deny(message);
    } else if event == Event::PRE_TOOL_USE {
        decision.decision = Verdict::Ask;
        decision.reason = Some(message.into());
    }
    let call = DecidedCall::failed(fields, None);
    running.logging.destinations(environment, &Policy::default()).write(&call, &mut decision);
    output::print_decision(&decision, &decision)
}

//! Turns a hook into a job for the runner.

use std::path::Path;

use super::plan::{Plan, Step};
use super::{DEPTH_VARIABLE, Engine};
use crate::base::files::{create_private_folder, find_program};
use crate::base::json::{Json, Wire};
use crate::base::model::text::shorten;
use crate::contract::{Call, Handler, Hook, HttpHandler, LaunchContext, PayloadContext};
use crate::process::{Job, Sandbox, Streams};
use crate::run::load::{Config, DialectFiles};
use crate::tool::Part;

/// The system refuses a variable that is long or holds a NUL, and the payload must not keep a guard from starting.
const LONGEST_VARIABLE: usize = 4096;

fn as_variable(text: &str) -> String {
    shorten(text, LONGEST_VARIABLE).replace('\0', "")
}

/// Where a hook comes from: a project's config, and one dialect's files in it.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub config: &'a Config<'a>,
    pub loaded: &'a DialectFiles,
}

/// A hook's turn: to run for one part of the call, or to be listed as skipped.
#[derive(Clone, Copy)]
pub(super) struct Turn<'t, 'a> {
    pub origin: Origin<'t>,
    pub step: &'t Step<'a>,
    pub call: &'t Call,
    pub part: Option<&'t Part>,
    pub part_index: usize,
}

impl<'t, 'a> Turn<'t, 'a> {
    /// The turns of a plan's hooks, in configuration order.
    pub fn all(origin: Origin<'t>, plan: &'t Plan<'a>, call: &'t Call) -> Vec<Self> {
        let mut turns = Vec::new();
        for step in &plan.steps {
            for part_index in step.turns() {
                turns.push(Self { origin, step, call, part: plan.parts.get(part_index), part_index });
            }
        }
        turns
    }

    pub fn payload(self) -> Json {
        let Self { origin, step, call, part, .. } = self;
        PayloadContext { call, hook: step.hook, project: &origin.config.request().project, part }.payload().into()
    }
}

impl Engine<'_> {
    /// Whether a failure to start a hook is hookrun's own, and so would not happen in the hook's agent.
    pub(super) fn is_to_blame_for_start(&self, origin: Origin, hook: &Hook) -> bool {
        let Handler::Http(handler) = &hook.handler else { return self.options.sandbox };
        origin.config.launch_context(origin.loaded, hook).http_request(handler).is_ok()
    }

    /// An error is why the hook cannot start.
    pub(super) fn hook_job(&self, turn: Turn, payload: &Json) -> Result<Job, String> {
        let Turn { origin: Origin { config, loaded }, step: &Step { hook, .. }, call, part, .. } = turn;
        let context = LaunchContext {
            session_id: &as_variable(&call.text("session_id")),
            transcript_path: &as_variable(&call.text("transcript_path")),
            tool_name: &as_variable(part.map_or("", |part| &part.name)),
            ..config.launch_context(loaded, hook)
        };
        let mut job = match &hook.handler {
            Handler::Command(_) => return self.command_job(&context, Wire::of(payload, "\n"), loaded.dialect.streams),
            Handler::Http(handler) => self.http_job(&context, handler, payload)?,
            Handler::Prompt(handler) => self.judge_job(turn, handler, payload)?,
            Handler::Unsupported { kind, .. } => return Err(format!("hookrun cannot run a handler of type {kind}")),
        };
        job.environment.set(DEPTH_VARIABLE, self.depth.to_string());
        Ok(job)
    }

    pub(super) fn command_job(&self, context: &LaunchContext, stdin: Wire, streams: Streams) -> Result<Job, String> {
        let launch = context.prepare()?.with(DEPTH_VARIABLE, self.depth.to_string());
        if let Some(folder) = &launch.data_folder {
            // A hook that needs the folder reports its absence better than hookrun can.
            _ = create_private_folder(folder);
        }
        Ok(Job {
            program: launch.program,
            environment: launch.environment,
            cwd: launch.cwd,
            stdin,
            timeout: context.hook.timeout,
            streams,
            sandbox: self.sandbox(launch.sandbox),
        })
    }

    /// `own` is the sandbox that the hook's settings ask for.
    fn sandbox(&self, own: Option<Sandbox>) -> Option<Sandbox> {
        if own.is_none() && !self.options.sandbox {
            return None;
        }
        let own = own.unwrap_or_default();
        Some(Sandbox {
            // The caller's `PATH`, since a project's settings can set the hook's.
            bwrap: find_program(Path::new("bwrap"), self.config.environment, Path::new("/")),
            project: self.config.project.root.clone(),
            network: own.network && !self.options.sandbox,
            ..own
        })
    }

    fn http_job(&self, context: &LaunchContext, handler: &HttpHandler, payload: &Json) -> Result<Job, String> {
        if self.options.sandbox {
            return Err("--sandbox lets no request out".into());
        }
        let request = context.http_request(handler)?;
        let hook = context.hook;
        Job::http(&request, Wire::of(payload, ""), self.config.environment, hook.timeout, hook.dialect().streams.cap)
    }
}

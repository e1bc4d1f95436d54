//! Turns a hook into a job for the runner, and its outcome into an answer.

use std::path::Path;

use super::{DEPTH_VARIABLE, Engine, Trace};
use crate::contract::{Call, Hook, LaunchContext, PayloadContext, Run};
use crate::json::Wire;
use crate::load::DialectFiles;
use crate::model::text::shorten;
use crate::model::{Ending, Outcome};
use crate::process::{Job, Sandbox, Streams, create_private_folder, find_program};
use crate::tool::Part;

/// The system refuses a variable that is long or holds a NUL, and the payload must not keep a guard from starting.
const LONGEST_VARIABLE: usize = 4096;

/// One run that is ready to start.
pub struct Ready<'a> {
    pub hook: &'a Hook,
    pub part: Option<Part>,
    pub payload: Wire,
    /// An error is why it cannot start.
    pub job: Result<Job, String>,
}

impl<'a> Engine<'a> {
    pub(super) fn ready(&self, loaded: &DialectFiles, hook: &'a Hook, call: &Call, part: Option<Part>) -> Ready<'a> {
        let context = PayloadContext { call, hook, project: &self.config.project, part: part.as_ref() };
        let payload = Wire::of(&(loaded.dialect.payload)(&context).into(), "\n");
        let as_variable = |text: &str| shorten(text, LONGEST_VARIABLE).replace('\0', "");
        let context = LaunchContext {
            session_id: &as_variable(&call.text("session_id")),
            transcript_path: &as_variable(&call.text("transcript_path")),
            tool_name: &as_variable(part.as_ref().map_or("", |part| &part.name)),
            ..self.config.launch_context(loaded, hook)
        };
        Ready { hook, job: self.job(&context, payload.clone(), loaded.dialect.streams), part, payload }
    }

    pub(super) fn job(&self, context: &LaunchContext, stdin: Wire, streams: Streams) -> Result<Job, String> {
        let launch = context.prepare()?.with(DEPTH_VARIABLE, self.depth.to_string());
        // A hook that needs the folder reports its absence better than hookrun can.
        _ = launch.data_folder.as_deref().map(create_private_folder);
        let sandbox = launch.sandbox.or(self.options.sandbox.then(Sandbox::default)).map(|sandbox| Sandbox {
            // The caller's `PATH`, since a project's settings can set the hook's.
            bwrap: find_program(Path::new("bwrap"), self.config.environment, Path::new("/")),
            project: self.config.project.root.clone(),
            network: sandbox.network && !self.options.sandbox,
            ..sandbox
        });
        Ok(Job {
            program: launch.program,
            environment: launch.environment,
            cwd: launch.cwd,
            stdin,
            timeout: context.hook.timeout,
            streams,
            sandbox,
        })
    }

    /// Runs the batch side by side, and gives the traces in its order.
    pub(super) fn run(&self, batch: Vec<Ready<'a>>, call: &Call) -> Vec<Trace<'a>> {
        let is_awaited = |ready: &Ready| !ready.hook.is_async || self.runner.is_out_of_time();
        let failed = |error: String| Some(Outcome::new(Ending::SpawnFailed(error)));
        let (mut outcomes, mut awaited, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
        for (index, ready) in batch.iter().enumerate() {
            outcomes.push(match &ready.job {
                Ok(job) if is_awaited(ready) => {
                    awaited.push(index);
                    jobs.push(job);
                    None
                }
                Ok(job) => self.runner.run_detached(job).err().and_then(|error| failed(error.to_string())),
                Err(error) => failed(error.clone()),
            });
        }
        for (at, outcome) in awaited.into_iter().zip(self.runner.run_together(&jobs)) {
            outcomes[at] = Some(outcome).filter(|outcome| outcome.ending != Ending::LeftRunning);
        }
        let trace = |(Ready { hook, part, payload, .. }, outcome): (Ready<'a>, Option<Outcome>)| {
            let judge = |outcome| {
                hook.dialect().judge(&Run { call: Some(call), part: part.as_ref(), ..Run::of(hook, outcome) })
            };
            Trace { answer: outcome.as_ref().map(judge).unwrap_or_default(), hook, part, payload, outcome }
        };
        batch.into_iter().zip(outcomes).map(trace).collect()
    }
}

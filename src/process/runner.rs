//! The queue of one call: it starts each job when there is room for it, and none after the deadline.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::batch::{Batch, MOST_AT_ONCE, TICK};
use super::helper::{self, Supervisor};
use super::run::JobRun;
use super::{Job, Program, Task, os};
use crate::base::model::{Ending, Outcome};
use crate::base::secrets;

pub struct Runner {
    /// No job that is waited for runs past this.
    pub deadline: Option<Instant>,
    supervisor: Mutex<Supervisor>,
}

/// What the runner remembers of a task while its job runs.
struct Started<T> {
    label: T,
    job: Job,
    outcome_file: Option<PathBuf>,
}

impl Runner {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { deadline, supervisor: Mutex::default() }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Runs one job and waits for it.
    pub fn run(&self, job: &Job) -> Outcome {
        let mut result = Outcome::new(Ending::TimedOut(Duration::ZERO));
        self.run_batch([Task::new((), Ok(job.clone()))], |(), outcome| result = outcome);
        result
    }

    /// Runs the tasks side by side, and passes each one's label and outcome to `on_end` as it finishes.
    ///
    /// A task is taken from the iterator only when it is next in line, so a long queue need not be built in advance.
    pub fn run_batch<T>(&self, tasks: impl IntoIterator<Item = Task<T>>, mut on_end: impl FnMut(T, Outcome)) {
        let mut tasks = tasks.into_iter().fuse().peekable();
        let mut batch = Batch::new();
        // A task that the system had no room for. It is tried again while its neighbours finish.
        let mut postponed = None;
        loop {
            while batch.len() + self.supervisor().slots_taken() < MOST_AT_ONCE && !os::is_interrupted() {
                let Some(task) = postponed.take().or_else(|| tasks.next()) else { break };
                postponed = self.start(task, &mut batch, &mut on_end);
                if postponed.is_some() {
                    break;
                }
            }
            // A job that asks to be left running keeps its slot for as long as others wait for one.
            if postponed.is_none() && tasks.peek().is_none() {
                for started in batch.release(leave_running_if_asked) {
                    on_end(started.label, Outcome::new(Ending::LeftRunning));
                }
            }
            if batch.is_empty() {
                return;
            }
            batch.advance(|started, outcome| on_end(started.label, without_secrets(outcome, &started.job)));
        }
    }

    /// Adds the task to the batch, or ends it at once. It is given back if it must wait for its neighbours.
    fn start<T>(
        &self,
        task: Task<T>,
        batch: &mut Batch<Started<T>>,
        on_end: &mut impl FnMut(T, Outcome),
    ) -> Option<Task<T>> {
        let job = match &task.job {
            Ok(job) => job,
            Err(why) => {
                on_end(task.label, Outcome::new(Ending::SpawnFailed(why.clone())));
                return None;
            }
        };
        let time_limit = self.time_limit(job);
        let attempt = if time_limit.is_zero() {
            Ok(Ending::TimedOut(Duration::ZERO))
        } else if task.is_async {
            let sent = self.supervisor().send(job, task.connection, task.outcome_file.as_deref());
            sent.map(|()| Ending::LeftRunning)
        } else {
            match JobRun::start(job, task.connection, time_limit) {
                Ok(run) => {
                    batch.add(Started { label: task.label, job: task.job.ok()?, outcome_file: task.outcome_file }, run);
                    return None;
                }
                Err(error) => Err(error),
            }
        };
        let ending = match attempt {
            Ok(ending) => ending,
            Err(error) if os::is_shortage(&error) && !batch.is_empty() => return Some(task),
            Err(error) => failure_to_start(job, &error),
        };
        on_end(task.label, Outcome::new(ending));
        None
    }

    fn time_limit(&self, job: &Job) -> Duration {
        match self.deadline {
            Some(deadline) => job.timeout.min(deadline.saturating_duration_since(Instant::now())),
            None => job.timeout,
        }
    }

    fn supervisor(&self) -> MutexGuard<'_, Supervisor> {
        self.supervisor.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Says whether a helper process has taken the job over.
fn leave_running_if_asked<T>(started: &Started<T>, run: &mut JobRun) -> bool {
    // A quick job ends sooner than a helper starts, and a sandbox dies with the process that started it.
    if run.age() < TICK || run.is_sandboxed || !run.asks_to_be_left_running() {
        return false;
    }
    let time_left = started.job.timeout.saturating_sub(run.age());
    helper::hand_over(run, time_left, started.outcome_file.as_deref()).is_ok()
}

/// A job that fails often prints the token that it was refused, and its stderr goes into notices and logs. Exit 2 is
/// no failure, and what it prints is a reason.
fn without_secrets(mut outcome: Outcome, job: &Job) -> Outcome {
    if !matches!(outcome.exit_code(), Some(0 | 2)) {
        let variables = job.environment.iter().filter(|(name, _)| name.to_str().is_some_and(secrets::is_secret_name));
        let mut known: Vec<&str> = variables.filter_map(|(_, value)| value.to_str()).collect();
        if let Program::Script { text, .. } = &job.program {
            known.extend(secrets::found_in(text));
        }
        outcome.stderr.bytes = secrets::hidden_with(&outcome.stderr.text(), &known).into_bytes();
    }
    outcome
}

fn failure_to_start(job: &Job, error: &io::Error) -> Ending {
    if job.cwd.is_dir() {
        Ending::SpawnFailed(error.to_string())
    } else {
        Ending::SpawnFailed(format!("there is no folder {}", job.cwd.display()))
    }
}

//! The queue of one call: it starts each job when there is room for it, and none after the deadline.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::batch::{Batch, MOST_AT_ONCE, TICK};
use super::helper::{self, Supervisor};
use super::run::JobRun;
use super::{Job, Task, os};
use crate::base::model::{Ending, Outcome};

pub struct Runner {
    /// No job that is waited for runs past this.
    pub deadline: Option<Instant>,
    supervisor: RefCell<Supervisor>,
}

/// What the runner remembers of a task while its job runs.
struct Started<T> {
    label: T,
    timeout: Duration,
    outcome_file: Option<PathBuf>,
}

impl Runner {
    pub fn new(deadline: Option<Instant>) -> Self {
        Self { deadline, supervisor: RefCell::default() }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Runs the jobs side by side, and waits for them all. An error is why a job cannot start.
    pub fn run_all(&self, jobs: &[Result<Job, String>]) -> Vec<Outcome> {
        let mut outcomes = vec![Outcome::new(Ending::TimedOut(Duration::ZERO)); jobs.len()];
        if !jobs.is_empty() {
            let tasks = jobs.iter().enumerate().map(|(index, job)| Task::new(index, job.clone()));
            self.run_batch(tasks, |index, outcome| outcomes[index] = outcome);
        }
        outcomes
    }

    /// Runs the tasks side by side, and passes each one's label and outcome to `on_end` as it finishes.
    ///
    /// A task is taken from the iterator only when it is next in line, so a long queue need not be built in advance.
    pub fn run_batch<T>(&self, tasks: impl IntoIterator<Item = Task<T>>, mut on_end: impl FnMut(T, Outcome)) {
        let mut tasks = tasks.into_iter().fuse().peekable();
        let mut batch: Batch<Started<T>> = Batch::new();
        // A task that the system had no room for. It is tried again while its neighbours finish.
        let mut postponed = None;
        loop {
            while batch.members.len() + self.supervisor.borrow().slots_taken() < MOST_AT_ONCE && !os::is_interrupted() {
                let Some(task) = postponed.take().or_else(|| tasks.next()) else { break };
                postponed = self.start(task, &mut batch, &mut on_end);
                if postponed.is_some() {
                    break;
                }
            }
            // A job that asks to be left running keeps its slot for as long as others wait for one.
            if postponed.is_none() && tasks.peek().is_none() {
                for mut member in std::mem::take(&mut batch.members) {
                    if leave_running_if_asked(&member.label, &mut member.run) {
                        on_end(member.label.label, Outcome::new(Ending::LeftRunning));
                    } else {
                        batch.members.push(member);
                    }
                }
            }
            if batch.members.is_empty() {
                return;
            }
            batch.advance(|started, outcome| on_end(started.label, outcome));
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
        let time_limit = within_deadline(job.timeout, self.deadline);
        let attempt = if time_limit.is_zero() {
            Ok(Ending::TimedOut(Duration::ZERO))
        } else if task.is_async {
            let sent = self.supervisor.borrow_mut().send(job, task.connection, task.outcome_file.as_deref());
            sent.map(|()| Ending::LeftRunning)
        } else {
            match JobRun::start(job, task.connection, time_limit) {
                Ok(run) => {
                    let Task { label, outcome_file, .. } = task;
                    batch.add(Started { label, timeout: job.timeout, outcome_file }, run);
                    return None;
                }
                Err(error) => Err(error),
            }
        };
        let ending = match attempt {
            Ok(ending) => ending,
            Err(error) if os::is_shortage(&error) && !batch.members.is_empty() => return Some(task),
            Err(error) if job.cwd.is_dir() => Ending::SpawnFailed(error.to_string()),
            Err(_) => Ending::SpawnFailed(format!("there is no folder {}", job.cwd.display())),
        };
        on_end(task.label, Outcome::new(ending));
        None
    }
}

/// Says whether a helper process has taken the job over.
fn leave_running_if_asked<T>(started: &Started<T>, run: &mut JobRun) -> bool {
    // A quick job ends sooner than a helper starts, and a sandbox dies with the process that started it.
    if run.age() < TICK || run.is_sandboxed || !run.asks_to_be_left_running() {
        return false;
    }
    let time_left = started.timeout.saturating_sub(run.age());
    helper::hand_over(run, time_left, started.outcome_file.as_deref()).is_ok()
}

/// `limit`, or the time that is left if that is less.
pub fn within_deadline(limit: Duration, deadline: Option<Instant>) -> Duration {
    deadline.map_or(limit, |deadline| limit.min(deadline.saturating_duration_since(Instant::now())))
}

//! The helper that kills the running jobs if hookrun dies with no chance to do so, as it does of KILL.
//!
//! hookrun writes it a line of process ids whenever the set of jobs changes. The end of its stdin is hookrun's death.

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::thread;
use std::time::Duration;

use rustix::process::Pid;
use wait_timeout::ChildExt;

use super::process_table::{Identity, identify, parse_pid};
use super::tree::Tree;
use crate::process::helper::{WATCHDOG_ROLE, detached_command};
use crate::process::run::GRACE;

/// hookrun's end of the watchdog, which starts with the first job to cover. Dropping it ends the helper.
#[derive(Default)]
pub struct Watchdog {
    helper: Option<Child>,
    covered: Vec<u32>,
}

impl Watchdog {
    /// The jobs run whether or not this works, so a failure is not reported.
    pub fn cover(&mut self, process_ids: Vec<u32>) {
        if process_ids == self.covered {
            return;
        }
        self.covered = process_ids;
        if self.helper.is_none() {
            self.helper = detached_command(WATCHDOG_ROLE).and_then(|mut command| command.spawn()).ok();
        }
        if let Some(Child { stdin: Some(stdin), .. }) = &mut self.helper {
            let words: Vec<String> = self.covered.iter().map(u32::to_string).collect();
            _ = stdin.write_all(format!("{}\n", words.join(" ")).as_bytes());
        }
    }

    /// The helper's work.
    pub fn serve() {
        let mut leaders: HashMap<Pid, Identity> = HashMap::new();
        for line in io::stdin().lines().map_while(Result::ok) {
            let covered: Vec<Pid> = line.split(' ').filter_map(parse_pid).collect();
            leaders.retain(|pid, _| covered.contains(pid));
            for pid in covered {
                // A leader that has ended has no start time to record, but its group may live on.
                leaders.entry(pid).or_insert_with(|| identify(pid).unwrap_or(Identity { pid, started: 0 }));
            }
        }
        let mut trees: Vec<Tree> =
            leaders.into_values().map(|leader| Tree::of_another_process(leader, Vec::new())).collect();
        for tree in &mut trees {
            tree.terminate();
        }
        thread::sleep(GRACE);
        for tree in &mut trees {
            tree.kill();
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let Some(helper) = &mut self.helper else { return };
        _ = helper.kill();
        // The wait is bounded, because a process in uninterruptible sleep outlasts a kill. `wait-timeout` panics if it
        // cannot open a socket pair.
        if UnixStream::pair().is_ok() {
            _ = helper.wait_timeout(Duration::from_secs(1));
        }
    }
}

//! Finds and kills everything that a hook started.
//!
//! A process belongs to the tree if it is in the hook's process group, if its parent belongs, or if it holds the hook's
//! output open. On Linux the hook is a subreaper, so a daemon that it starts stays its descendant while it lives.

use std::collections::{HashMap, HashSet};

use rustix::process::{Pid, Signal, getpid, kill_process, kill_process_group};

use super::process_table::{self, Identity, Process};

/// Bounds the chase of a tree that forks as fast as it is stopped.
const MOST_ROUNDS: usize = 50;

pub struct Tree {
    /// The hook's first process, whose id is also that of its process group.
    leader: Leader,
    /// The inodes of the hook's stdout and stderr.
    output_inodes: Vec<u64>,
    /// Every member seen so far. One that loses its parent is still a member.
    known_members: HashSet<Identity>,
}

#[derive(Clone, Copy)]
enum Leader {
    /// This process's child, which it has not reaped, so the id cannot have been reused.
    Child(Pid),
    /// Another process's child, whose id may be reused at any time after it ends.
    Other(Identity),
}

impl Tree {
    pub fn of_child(pid: Pid, output_inodes: Vec<u64>) -> Self {
        Self { leader: Leader::Child(pid), output_inodes, known_members: HashSet::new() }
    }

    pub fn of_another_process(leader: Identity, output_inodes: Vec<u64>) -> Self {
        Self { leader: Leader::Other(leader), output_inodes, known_members: HashSet::new() }
    }

    pub fn terminate(&mut self) {
        self.signal_all(Signal::TERM);
    }

    pub fn kill(&mut self) {
        self.signal_all(Signal::KILL);
    }

    pub fn is_gone(&mut self) -> bool {
        self.living_members().is_empty()
    }

    /// Stops the tree first: a parent that died before its children were found would let them get away.
    fn signal_all(&mut self, signal: Signal) {
        self.signal_group(Signal::STOP);
        let mut stopped = HashSet::new();
        for _ in 0..MOST_ROUNDS {
            let count_before = stopped.len();
            for pid in self.living_members() {
                if stopped.insert(pid) {
                    _ = kill_process(pid, Signal::STOP);
                }
            }
            if stopped.len() == count_before {
                break;
            }
        }
        self.send(signal, &stopped);
        // KILL needs no CONT, and the ids that it frees must not be signalled again.
        if signal != Signal::KILL {
            self.send(Signal::CONT, &stopped);
        }
    }

    fn send(&self, signal: Signal, members: &HashSet<Pid>) {
        for &pid in members {
            _ = kill_process(pid, signal);
        }
        self.signal_group(signal);
    }

    /// This reaches the group even where processes cannot be listed.
    fn signal_group(&self, signal: Signal) {
        if let Leader::Child(pid) = self.leader {
            _ = kill_process_group(pid, signal);
        }
    }

    /// The members that still run, with any that they have started since the last look.
    fn living_members(&mut self) -> Vec<Pid> {
        let processes = process_table::list();
        let leader = self.leader_id(&processes);
        let earliest_start = match self.leader {
            Leader::Child(_) => process_table::identify(getpid()).map_or(0, |own| own.started),
            Leader::Other(identity) => identity.started,
        };

        let mut members = Vec::new();
        let mut others_by_parent: HashMap<Option<Pid>, Vec<Identity>> = HashMap::new();
        for Process { identity, parent, group } in processes {
            // This process holds the other end of the hook's output.
            if identity.pid == getpid() {
                continue;
            }
            let is_in_the_group = leader.is_some_and(|leader| identity.pid == leader || group == Some(leader));
            // An older process, such as an ssh master, may have been handed the output, but is not the hook's.
            let is_new = identity.started >= earliest_start;
            // Another job has copies of all descriptors until its `execve`. Only process 1 has orphans as children too.
            let is_another_job = parent == Some(getpid()) && !getpid().is_init();
            let may_hold_output = is_new && !is_another_job && !self.output_inodes.is_empty();
            if is_in_the_group
                || self.known_members.contains(&identity)
                || (may_hold_output && process_table::holds_any(identity.pid, &self.output_inodes))
            {
                members.push(identity);
            } else {
                others_by_parent.entry(parent).or_default().push(identity);
            }
        }
        let mut next = 0;
        while let Some(member) = members.get(next) {
            let children = others_by_parent.remove(&Some(member.pid)).unwrap_or_default();
            members.extend(children);
            next += 1;
        }
        self.known_members.extend(&members);
        members.into_iter().map(|identity| identity.pid).collect()
    }

    /// `None` if another process has the id now. An id is not reused while its group has members, so the hook's group
    /// is then gone too.
    fn leader_id(&self, processes: &[Process]) -> Option<Pid> {
        match self.leader {
            Leader::Child(pid) => Some(pid),
            Leader::Other(leader) => {
                let is_reused =
                    processes.iter().any(|other| other.identity.pid == leader.pid && other.identity != leader);
                if is_reused { None } else { Some(leader.pid) }
            }
        }
    }
}

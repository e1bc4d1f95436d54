//! Finds and kills everything that a hook started.

use std::collections::HashSet;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::spawn::{fork_lock, wait};

const GRACE: Duration = Duration::from_millis(200);
/// Bounds the chase of a tree that forks as fast as it is stopped.
const MOST_ROUNDS: usize = 50;

pub struct Tree {
    /// The hook's first process, which leads its process group.
    leader: u32,
    /// The inodes of its output pipes, which give away a process that left both the group and the tree.
    pipes: Vec<u64>,
    from_proc: bool,
    members: HashSet<Identity>,
}

/// A process id with its start time, since ids are reused.
type Identity = (u32, u64);

struct Process {
    identity: Identity,
    parent: u32,
    group: u32,
}

impl Tree {
    pub fn new(leader: u32, pipes: Vec<u64>, from_proc: bool) -> Self {
        Self { leader, pipes, from_proc, members: HashSet::new() }
    }

    /// TERM, a grace period, then KILL. Reaps the leader when it is this process's child.
    pub fn kill(mut self, mut child: Option<&mut Child>) {
        self.stop_then(Signal::TERM);
        let end = Instant::now() + GRACE;
        let leader_ended = child.as_mut().is_none_or(|child| wait(child, GRACE).is_some());
        while leader_ended && Instant::now() < end && !self.living().is_empty() {
            thread::sleep(Duration::from_millis(10));
        }
        self.stop_then(Signal::KILL);
        if let Some(child) = child.filter(|_| !leader_ended) {
            _ = child.kill();
            // Bounded, because a process in uninterruptible sleep outlasts KILL.
            wait(child, Duration::from_secs(1));
        }
    }

    /// Stops the tree first: a parent that died before its children were found would let them get away.
    fn stop_then(&mut self, signal: Signal) {
        let mut stopped = HashSet::new();
        self.signal_group(Signal::STOP);
        for _ in 0..MOST_ROUNDS {
            let fresh: Vec<u32> = self.living().into_iter().filter(|pid| stopped.insert(*pid)).collect();
            fresh.iter().for_each(|pid| send(*pid, Signal::STOP));
            if fresh.is_empty() {
                break;
            }
        }
        for signal in [signal, Signal::CONT] {
            self.signal_group(signal);
            stopped.iter().for_each(|pid| send(*pid, signal));
        }
    }

    fn signal_group(&self, signal: Signal) {
        _ = Pid::from_raw(self.leader as i32).map(|group| kill_process_group(group, signal));
    }

    pub fn leader_lives(&mut self) -> bool {
        self.living().contains(&self.leader)
    }

    /// The members that still run, with any that they have started since the last look.
    fn living(&mut self) -> Vec<u32> {
        let _forking = fork_lock();
        let mut others = if self.from_proc { read_proc() } else { ask_ps() };
        let own = std::process::id();
        let own_start = others.extract_if(.., |process| process.identity.0 == own).last().map_or(0, |me| me.identity.1);
        // An older process, such as an ssh master, may have been handed a pipe; it is not the hook's.
        let holds_pipe = |(pid, start): Identity| self.from_proc && start >= own_start && holds_any(pid, &self.pipes);
        let is_root = |p: &mut Process| {
            p.group == self.leader
                || p.identity.0 == self.leader
                || self.members.contains(&p.identity)
                || holds_pipe(p.identity)
        };
        let mut found: Vec<Identity> = others.extract_if(.., is_root).map(|process| process.identity).collect();
        let mut next = 0;
        while let Some(&(parent, _)) = found.get(next) {
            found.extend(others.extract_if(.., |process| process.parent == parent).map(|process| process.identity));
            next += 1;
        }
        self.members.extend(&found);
        found.into_iter().map(|(pid, _)| pid).collect()
    }
}

fn send(pid: u32, signal: Signal) {
    _ = Pid::from_raw(pid as i32).map(|pid| kill_process(pid, signal));
}

/// Every process but the zombies.
fn read_proc() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The name before the last parenthesis may hold anything.
        let after_name = String::from_utf8_lossy(stat.rsplit(|&byte| byte == b')').next()?);
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        process(pid, fields.get(19)?.parse().ok()?, &fields)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

fn ask_ps() -> Vec<Process> {
    let mut ps = Command::new("ps");
    ps.env_clear().env("PATH", "/bin:/usr/bin").args(["-A", "-o", "pid=", "-o", "stat=", "-o", "ppid=", "-o", "pgid="]);
    let listing = ps.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        process(fields.first()?.parse().ok()?, 0, &fields[1..])
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}

/// `fields` start with the state, the parent and the group.
fn process(pid: u32, start: u64, fields: &[&str]) -> Option<Process> {
    let [state, parent, group, ..] = fields else { return None };
    let process = Process { identity: (pid, start), parent: parent.parse().ok()?, group: group.parse().ok()? };
    (!state.starts_with('Z')).then_some(process)
}

fn holds_any(pid: u32, pipes: &[u64]) -> bool {
    let is_ours = |entry: fs::DirEntry| {
        fs::read_link(entry.path())
            .is_ok_and(|to| pipes.iter().any(|inode| to.as_os_str() == &*format!("pipe:[{inode}]")))
    };
    !pipes.is_empty() && fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().any(is_ours)
}

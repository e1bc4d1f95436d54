//! The running processes, from `/proc` on Linux and from `ps` elsewhere.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::{Command, Stdio};

use rustix::process::Pid;

const HAS_PROC: bool = cfg!(target_os = "linux");

/// A process id with its start time, since ids are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    pub pid: Pid,
    /// Clock ticks since the boot. From `ps`, it is a hash of the date, which can be compared only for equality.
    pub started: u64,
}

#[derive(Debug)]
pub struct Process {
    pub identity: Identity,
    pub parent: Option<Pid>,
    pub group: Option<Pid>,
}

/// Every process but the zombies.
pub fn list() -> Vec<Process> {
    if !HAS_PROC {
        return ask_ps(&["-A"]);
    }
    let Ok(entries) = fs::read_dir("/proc") else { return Vec::new() };
    entries.flatten().filter_map(|entry| parse_pid(entry.file_name().to_str()?)).filter_map(read_proc).collect()
}

/// The process that has this id now, unless it is a zombie.
pub fn identify(pid: Pid) -> Option<Identity> {
    let process = if HAS_PROC { read_proc(pid) } else { ask_ps(&["-p", &pid.as_raw_pid().to_string()]).pop() };
    Some(process?.identity)
}

/// Whether the process has one of these pipes or sockets open. Only Linux can tell.
pub fn holds_any(pid: Pid, inodes: &[u64]) -> bool {
    let Ok(entries) = fs::read_dir(format!("/proc/{}/fd", pid.as_raw_pid())) else { return false };
    for entry in entries.flatten() {
        let target = fs::read_link(entry.path()).unwrap_or_default();
        if inode_in(&target.to_string_lossy()).is_some_and(|inode| inodes.contains(&inode)) {
            return true;
        }
    }
    false
}

/// The number in `pipe:[123]` or `socket:[123]`.
fn inode_in(link: &str) -> Option<u64> {
    let rest = link.strip_prefix("pipe:[").or_else(|| link.strip_prefix("socket:["))?;
    rest.strip_suffix(']')?.parse().ok()
}

fn read_proc(pid: Pid) -> Option<Process> {
    const START_TIME_FIELD: usize = 19;

    let stat = fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
    // The fields follow the program's name, which is in parentheses and may hold anything.
    let after_name = String::from_utf8_lossy(stat.rsplit(|&byte| byte == b')').next()?);
    let fields: Vec<&str> = after_name.split_whitespace().collect();
    let [state, parent, group, ..] = fields[..] else { return None };
    let started = fields.get(START_TIME_FIELD)?.parse().ok()?;
    living(Identity { pid, started }, state, parent, group)
}

fn ask_ps(selection: &[&str]) -> Vec<Process> {
    let mut ps = Command::new("ps");
    ps.env_clear().env("PATH", "/bin:/usr/bin").args(selection).stdin(Stdio::null());
    for column in ["pid=", "stat=", "ppid=", "pgid=", "lstart="] {
        ps.args(["-o", column]);
    }
    let Ok(output) = ps.output() else { return Vec::new() };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(parse_ps_line).collect()
}

fn parse_ps_line(line: &str) -> Option<Process> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let [pid, state, parent, group, date @ ..] = &fields[..] else { return None };
    let mut hasher = DefaultHasher::new();
    date.hash(&mut hasher);
    living(Identity { pid: parse_pid(pid)?, started: hasher.finish() }, state, parent, group)
}

fn living(identity: Identity, state: &str, parent: &str, group: &str) -> Option<Process> {
    if state.starts_with('Z') {
        return None;
    }
    Some(Process { identity, parent: parse_pid(parent), group: parse_pid(group) })
}

pub fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse::<u32>().ok()?.try_into().ok()?)
}

#[cfg(test)]
mod tests {
    use rustix::process::{getpgrp, getpid, getppid};

    use super::*;

    #[test]
    fn the_list_has_this_process_with_its_parent_and_its_group() {
        let own = list().into_iter().find(|process| process.identity.pid == getpid()).unwrap();
        assert_eq!(own.parent, getppid());
        assert_eq!(own.group, Some(getpgrp()));
        assert_eq!(identify(getpid()), Some(own.identity));
    }

    #[test]
    fn a_line_from_ps_tells_a_reused_id_by_its_date() {
        let first = parse_ps_line("  412 Ss      1   400 Mon Mar  2 09:15:01 2026").unwrap();
        let second = parse_ps_line("  412 R+      1   400 Mon Mar  2 09:15:07 2026").unwrap();
        assert_eq!(first.parent, Pid::from_raw(1));
        assert_eq!(first.group, Pid::from_raw(400));
        assert_eq!(first.identity.pid, second.identity.pid);
        assert_ne!(first.identity, second.identity);
        assert!(parse_ps_line("  413 Z     412   400 Mon Mar  2 09:15:07 2026").is_none());
    }
}

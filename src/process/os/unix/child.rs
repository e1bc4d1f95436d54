//! A job's first process, its three streams and its tree.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read, write};
use rustix::process::{Pid, WaitId, WaitIdOptions, WaitOptions, waitid, waitpid};

use super::process_table::{self, Identity};
use super::spawn::spawn;
use super::tree::Tree;
use crate::base::json::Wire;
use crate::base::model::Ending;
use crate::process::Connection;
use crate::process::exec::Exec;
use crate::process::os::polling_interval;
use crate::process::output::OutputStream;

/// What a pipe holds by default.
const PIPE_SIZE: usize = 64 * 1024;

/// The process is reaped only by `release`. Until then the system cannot give its id to another, so signalling
/// it and its group is always safe.
pub struct Child {
    pid: Pid,
    /// For a process that another hookrun started and handed over, which this one cannot wait for.
    adopted: Option<Identity>,
    /// Becomes readable when the process ends. Only Linux has one.
    exit_notifier: Option<OwnedFd>,
    /// How the first process ended, as of the last `wait_for_activity`.
    pub ending: Option<Ending>,
    pub tree: Tree,
    input: Option<Input>,
    pub stdout: OutputStream,
    pub stderr: OutputStream,
    last_activity: Instant,
}

struct Input {
    stream: OwnedFd,
    text: Wire,
    /// Where writing has got to: the index of a piece of `text`, and an offset in it.
    piece: usize,
    offset: usize,
}

/// One of the things of a child that can be waited for.
#[derive(Clone, Copy)]
enum Waitable {
    Stdin,
    Stdout,
    Stderr,
    Exit,
}

impl Child {
    pub fn spawn(exec: &Exec, text: &Wire, connection: Connection, cap: usize) -> io::Result<Self> {
        let (its_stdin, stdin) = connect(connection)?;
        let (stdout, its_stdout) = connect(connection)?;
        let (stderr, its_stderr) = connect(connection)?;
        ioctl_fionbio(&stdin, true)?;
        #[cfg(target_os = "linux")]
        if text.pieces().any(|piece| piece.len() > PIPE_SIZE) {
            // Fewer turns for a large payload; the usual size works too.
            _ = rustix::pipe::fcntl_setpipe_size(&stdin, 1 << 20);
        }
        let output_inodes = inodes_of([&its_stdout, &its_stderr]);
        let pid = spawn(exec, [its_stdin, its_stdout, its_stderr])?;
        let mut child = Self::new(pid, Tree::of_child(pid, output_inodes), [stdout, stderr], cap);
        child.input = Some(Input { stream: stdin, text: text.clone(), piece: 0, offset: 0 });
        child.write_input();
        Ok(child)
    }

    /// Takes charge of the process that `identify_to` named. Its output is this process's own stdout and stderr.
    pub fn adopt([pid, started]: [u64; 2], cap: usize) -> io::Result<Self> {
        let pid = i32::try_from(pid).ok().and_then(Pid::from_raw).ok_or(io::ErrorKind::InvalidInput)?;
        let identity = Identity { pid, started };
        let stdout = io::stdout().as_fd().try_clone_to_owned()?;
        let stderr = io::stderr().as_fd().try_clone_to_owned()?;
        let tree = Tree::of_another_process(identity, inodes_of([&stdout, &stderr]));
        let mut child = Self::new(pid, tree, [stdout, stderr], cap);
        child.adopted = Some(identity);
        child.check_for_exit();
        Ok(child)
    }

    fn new(pid: Pid, tree: Tree, [stdout, stderr]: [OwnedFd; 2], cap: usize) -> Self {
        Self {
            pid,
            adopted: None,
            exit_notifier: exit_notifier(pid),
            ending: None,
            tree,
            input: None,
            stdout: OutputStream::new(stdout, cap),
            stderr: OutputStream::new(stderr, cap),
            last_activity: Instant::now(),
        }
    }

    /// What a helper needs to `adopt` the process.
    pub fn identify_to(&self, _helper: &std::process::Child) -> io::Result<[u64; 2]> {
        let identity = process_table::identify(self.pid).ok_or(io::ErrorKind::NotFound)?;
        Ok([self.id().into(), identity.started])
    }

    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid() as u32
    }

    pub fn has_unwritten_input(&self) -> bool {
        self.input.is_some()
    }

    /// Lets go of the process. Anything that it started and that was not killed lives on.
    pub fn release(&self) {
        if self.adopted.is_none() {
            _ = waitpid(Some(self.pid), WaitOptions::NOHANG);
        }
    }

    fn descriptor_of(&self, source: Waitable) -> Option<PollFd<'_>> {
        match source {
            Waitable::Stdin => Some(PollFd::new(&self.input.as_ref()?.stream, PollFlags::OUT)),
            Waitable::Stdout => Some(PollFd::new(self.stdout.pipe.as_ref()?, PollFlags::IN)),
            Waitable::Stderr => Some(PollFd::new(self.stderr.pipe.as_ref()?, PollFlags::IN)),
            Waitable::Exit => Some(PollFd::new(self.exit_notifier.as_ref()?, PollFlags::IN)),
        }
    }

    fn serve(&mut self, source: Waitable) {
        self.last_activity = Instant::now();
        match source {
            Waitable::Stdin => self.write_input(),
            Waitable::Stdout => read_output(&mut self.stdout),
            Waitable::Stderr => read_output(&mut self.stderr),
            Waitable::Exit => self.exit_notifier = None,
        }
    }

    /// Writes as much as the stream takes, and closes it after the last byte.
    fn write_input(&mut self) {
        let Some(input) = &mut self.input else { return };
        for piece in input.text.pieces().skip(input.piece) {
            while input.offset < piece.len() {
                match write(&input.stream, &piece.as_bytes()[input.offset..]) {
                    Ok(written) => input.offset += written,
                    Err(Errno::AGAIN | Errno::INTR) => return,
                    // A hook need not read its input.
                    Err(_) => break,
                }
            }
            input.piece += 1;
            input.offset = 0;
        }
        self.input = None;
    }

    /// Whether only asking the system can show that the process has ended.
    fn needs_polling(&self) -> bool {
        self.ending.is_none() && self.exit_notifier.is_none()
    }

    fn check_for_exit(&mut self) {
        if let Some(identity) = self.adopted {
            // Only a parent learns an exit code.
            if process_table::identify(self.pid) != Some(identity) {
                self.ending = Some(Ending::Exited(0));
            }
            return;
        }
        let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if let Ok(Some(status)) = waitid(WaitId::Pid(self.pid), without_reaping) {
            self.ending = match status.exit_status() {
                Some(code) => Some(Ending::Exited(code)),
                None => status.terminating_signal().map(Ending::Signalled),
            };
        }
    }
}

/// Waits at most `longest_wait` for any of the children to take input, print or end, and takes in what they did.
/// Returns whether anything happened.
pub fn wait_for_activity(children: &mut [&mut Child], mut longest_wait: Duration) -> bool {
    let mut descriptors = Vec::new();
    let mut owners = Vec::new();
    for (index, child) in children.iter().enumerate() {
        for source in [Waitable::Stdin, Waitable::Stdout, Waitable::Stderr, Waitable::Exit] {
            if let Some(descriptor) = child.descriptor_of(source) {
                descriptors.push(descriptor);
                owners.push((index, source));
            }
        }
        if child.needs_polling() {
            longest_wait = longest_wait.min(polling_interval(child.last_activity.elapsed()));
        }
    }
    // After an error, which is an interruption by a signal, nothing is marked as ready.
    _ = poll(&mut descriptors, Timespec::try_from(longest_wait).ok().as_ref());

    let mut ready = Vec::new();
    for (descriptor, owner) in descriptors.iter().zip(owners) {
        if !descriptor.revents().is_empty() {
            ready.push(owner);
        }
    }
    for &(index, source) in &ready {
        children[index].serve(source);
    }
    for child in children.iter_mut().filter(|child| child.needs_polling()) {
        child.check_for_exit();
    }
    !ready.is_empty()
}

/// Whether a start failed for lack of descriptors, processes or memory, which other jobs may soon give back.
pub fn is_shortage(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM))
}

/// A stream's reading end and its writing end.
fn connect(connection: Connection) -> io::Result<(OwnedFd, OwnedFd)> {
    match connection {
        Connection::Pipes => io::pipe().map(|(reader, writer)| (reader.into(), writer.into())),
        Connection::Sockets => UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into())),
    }
}

fn inodes_of(streams: [&OwnedFd; 2]) -> Vec<u64> {
    streams.into_iter().filter_map(|stream| rustix::fs::fstat(stream).ok()).map(|status| status.st_ino).collect()
}

/// Reads once from a stream that is ready, and closes it at its end.
fn read_output(stream: &mut OutputStream) {
    let Some(pipe) = &stream.pipe else { return };
    // Most hooks print little, and every page of a large buffer costs time when it is first used.
    let has_printed_much = stream.captured.bytes.len() >= 1024 || stream.captured.truncated;
    let mut space = Vec::<u8>::with_capacity(if has_printed_much { PIPE_SIZE } else { 1024 });
    match read(pipe, space.spare_capacity_mut()) {
        Ok((bytes, _)) if !bytes.is_empty() => stream.push(bytes),
        Err(Errno::INTR | Errno::AGAIN) => {}
        _ => stream.pipe = None,
    }
}

#[cfg(target_os = "linux")]
fn exit_notifier(pid: Pid) -> Option<OwnedFd> {
    rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()).ok()
}

#[cfg(not(target_os = "linux"))]
fn exit_notifier(_pid: Pid) -> Option<OwnedFd> {
    None
}

//! A job's first process, its three pipes and its job object.
//!
//! Windows cannot wait on an anonymous pipe. So a thread writes the input, and the output is read only as far as
//! `PeekNamedPipe` says that it has come, which never blocks.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{
    DUPLICATE_SAME_ACCESS, DuplicateHandle, ERROR_COMMITMENT_LIMIT, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_MEMORY,
    WAIT_OBJECT_0,
};
use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, GetCurrentProcess, GetExitCodeProcess, GetProcessId, WaitForSingleObject,
};

use super::check;
use super::job_object::JobObject;
use crate::base::json::Wire;
use crate::base::model::Ending;
use crate::process::Connection;
use crate::process::exec::Exec;
use crate::process::os::polling_interval;
use crate::process::output::OutputStream;

const PIPE_SIZE: u32 = 1 << 20;

#[link(name = "ntdll")]
unsafe extern "system" {
    /// `Command` does not give out the handle of the first thread, which `ResumeThread` would need.
    fn NtResumeProcess(process: RawHandle) -> i32;
}

pub struct Child {
    process: OwnedHandle,
    pub tree: JobObject,
    /// How the first process ended, as of the last `wait_for_activity`.
    pub ending: Option<Ending>,
    /// The thread that writes the input. It ends after the last byte, or when no process is left to read.
    input_writer: Option<JoinHandle<()>>,
    pub stdout: OutputStream,
    pub stderr: OutputStream,
    last_activity: Instant,
}

impl Child {
    pub fn spawn(exec: &Exec, text: &Wire, _connection: Connection, cap: usize) -> io::Result<Self> {
        let (its_stdin, stdin) = pipe()?;
        let (stdout, its_stdout) = pipe()?;
        let (stderr, its_stderr) = pipe()?;
        let job = JobObject::new()?;
        // It starts suspended, so that it is in the job before it can start anything.
        let mut process = command_for(exec)
            .creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW)
            .stdin(its_stdin)
            .stdout(its_stdout)
            .stderr(its_stderr)
            .spawn()?;
        if let Err(error) = job.add(&process) {
            _ = process.kill();
            return Err(error);
        }
        let text = text.clone();
        let input_writer = thread::Builder::new().spawn(move || write_input(stdin, &text))?;
        // SAFETY: the handle is open.
        if unsafe { NtResumeProcess(process.as_raw_handle()) } < 0 {
            return Err(io::Error::other("its process could not be resumed"));
        }
        Ok(Self { input_writer: Some(input_writer), ..Self::new(process.into(), job, [stdout, stderr], cap) })
    }

    /// Takes charge of the process that `identify_to` named. Its output is this process's own stdout and stderr.
    pub fn adopt(handles: [u64; 2], cap: usize) -> io::Result<Self> {
        // SAFETY: `identify_to` opened the two handles in this process, and nothing else here knows of them.
        let [process, job] = handles.map(|handle| unsafe { OwnedHandle::from_raw_handle(handle as RawHandle) });
        let stdout = io::stdout().as_handle().try_clone_to_owned()?;
        let stderr = io::stderr().as_handle().try_clone_to_owned()?;
        Ok(Self::new(process, JobObject(job), [stdout.into(), stderr.into()], cap))
    }

    fn new(process: OwnedHandle, tree: JobObject, [stdout, stderr]: [File; 2], cap: usize) -> Self {
        Self {
            process,
            tree,
            ending: None,
            input_writer: None,
            stdout: OutputStream::new(stdout, cap),
            stderr: OutputStream::new(stderr, cap),
            last_activity: Instant::now(),
        }
    }

    /// What a helper needs to `adopt` the process. Its handle keeps the job open after hookrun has ended.
    pub fn identify_to(&self, helper: &std::process::Child) -> io::Result<[u64; 2]> {
        Ok([copy_handle_into(helper, &self.process)?, copy_handle_into(helper, &self.tree.0)?])
    }

    pub fn id(&self) -> u32 {
        // SAFETY: the handle is open.
        unsafe { GetProcessId(self.process.as_raw_handle()) }
    }

    pub fn has_unwritten_input(&self) -> bool {
        self.input_writer.as_ref().is_some_and(|writer| !writer.is_finished())
    }

    /// Lets go of the process. Anything that it started and that was not killed lives on.
    pub fn release(&self) {
        self.tree.release();
    }

    /// Takes in what the process has done, and says whether it did anything.
    fn look(&mut self) -> bool {
        let has_just_ended = self.ending.is_none() && self.check_for_exit();
        let stdout_moved = read_output(&mut self.stdout);
        let stderr_moved = read_output(&mut self.stderr);
        let was_active = has_just_ended || stdout_moved || stderr_moved;
        if was_active {
            self.last_activity = Instant::now();
        }
        was_active
    }

    fn check_for_exit(&mut self) -> bool {
        let handle = self.process.as_raw_handle();
        let mut code = 0;
        // SAFETY: the handle is open, and `code` outlives the call.
        let has_ended =
            unsafe { WaitForSingleObject(handle, 0) == WAIT_OBJECT_0 && GetExitCodeProcess(handle, &mut code) != 0 };
        if has_ended {
            self.ending = Some(Ending::Exited(code.cast_signed()));
        }
        has_ended
    }
}

/// Waits at most `longest_wait` for any of the children to print or end, and takes in what they did. Returns whether
/// anything happened.
pub fn wait_for_activity(children: &mut [&mut Child], longest_wait: Duration) -> bool {
    let mut was_active = false;
    let mut pause = longest_wait;
    for child in children {
        was_active |= child.look();
        pause = pause.min(polling_interval(child.last_activity.elapsed()));
    }
    if !was_active {
        thread::sleep(pause);
    }
    was_active
}

/// Whether a start failed for lack of memory or handles, which other jobs may soon give back.
pub fn is_shortage(error: &io::Error) -> bool {
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_NOT_ENOUGH_MEMORY | ERROR_NO_SYSTEM_RESOURCES | ERROR_COMMITMENT_LIMIT))
}

fn command_for(exec: &Exec) -> Command {
    // `cmd` takes a `/` in its own path for the start of an option.
    let path: PathBuf = Path::new(&exec.path).components().collect();
    let mut command = Command::new(path);
    command.current_dir(&exec.cwd).env_clear().envs(exec.environment.iter());
    match exec.argv.get(1..).unwrap_or_default() {
        // `cmd` does not know the `\"` that `arg` would write for a quote.
        [options @ .., script] if exec.ends_with_cmd_script => {
            command.args(options).raw_arg(format!("\"{}\"", script.display()))
        }
        arguments => command.args(arguments),
    };
    command
}

/// A pipe's reading end and its writing end. No child inherits either, unless it is given as a standard stream.
fn pipe() -> io::Result<(File, File)> {
    let mut reader = ptr::null_mut();
    let mut writer = ptr::null_mut();
    // SAFETY: the call fills in two new handles, which nothing else owns.
    unsafe {
        check(CreatePipe(&mut reader, &mut writer, ptr::null(), PIPE_SIZE))?;
        Ok((File::from_raw_handle(reader), File::from_raw_handle(writer)))
    }
}

fn write_input(mut stdin: File, text: &Wire) {
    for piece in text.pieces() {
        // A hook need not read its input. An empty write would read as the end of it.
        if !piece.is_empty() && stdin.write_all(piece.as_bytes()).is_err() {
            return;
        }
    }
}

/// Reads what waits in the pipe, and closes the pipe at its end. Returns whether it did either.
fn read_output(stream: &mut OutputStream) -> bool {
    let Some(pipe) = &mut stream.pipe else { return false };
    match read_waiting_bytes(pipe) {
        Ok(bytes) if bytes.is_empty() => return false,
        Ok(bytes) => stream.push(&bytes),
        // The end of a pipe is reported as an error.
        Err(_) => stream.pipe = None,
    }
    true
}

fn read_waiting_bytes(pipe: &mut File) -> io::Result<Vec<u8>> {
    let mut waiting = 0;
    let handle = pipe.as_raw_handle();
    // SAFETY: the handle is open, `waiting` outlives the call, and the other pointers may be null.
    check(unsafe { PeekNamedPipe(handle, ptr::null_mut(), 0, ptr::null_mut(), &mut waiting, ptr::null_mut()) })?;
    let mut bytes = vec![0; waiting.min(PIPE_SIZE) as usize];
    pipe.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Gives the number that the copy has in the other process.
fn copy_handle_into(other: &std::process::Child, handle: &OwnedHandle) -> io::Result<u64> {
    let mut copy = ptr::null_mut();
    let [source, target] = [handle.as_raw_handle(), other.as_raw_handle()];
    // SAFETY: the handles are open, and `copy` outlives the call.
    check(unsafe { DuplicateHandle(GetCurrentProcess(), source, target, &mut copy, 0, 0, DUPLICATE_SAME_ACCESS) })?;
    Ok(copy as u64)
}

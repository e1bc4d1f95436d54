//! A job object, which holds a hook's process and all that it starts. No process can leave it.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};

use super::check;

/// A process that ends because its job closed has exit code 0, so a timeout ends it with this one instead.
const EXIT_CODE_WHEN_KILLED: u32 = 1;

/// When its last handle closes, as when hookrun is killed, every process in it ends.
pub struct JobObject(pub OwnedHandle);

impl JobObject {
    pub fn new() -> io::Result<Self> {
        // SAFETY: both arguments may be null.
        let handle = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        if handle.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the handle is new, and nothing else owns it.
        let job = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        job.set_limit_flags(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
        Ok(job)
    }

    pub fn add(&self, process: &impl AsRawHandle) -> io::Result<()> {
        // SAFETY: both handles are open.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process.as_raw_handle()) })
    }

    /// Windows has no way to ask a process without a console window to end, so there is no grace period.
    pub fn terminate(&self) {
        self.kill();
    }

    /// Nothing outlasts `terminate`.
    pub fn is_gone(&self) -> bool {
        true
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), EXIT_CODE_WHEN_KILLED) };
    }

    /// Lets what is in the job live on when it closes.
    pub fn release(&self) {
        _ = self.set_limit_flags(0);
    }

    fn set_limit_flags(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let size = size_of_val(&limits) as u32;
        let class = JobObjectExtendedLimitInformation;
        // SAFETY: the handle is open, and the structure is of the class and the size that are named.
        check(unsafe { SetInformationJobObject(self.0.as_raw_handle(), class, ptr::from_ref(&limits).cast(), size) })
    }
}

//! One HTTP request, made by a helper process so that it has the deadline and the cap of any other job.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Job, Linger, Program, Reading, Streams};
use crate::json::Wire;
use crate::model::Environment;

#[derive(Clone, Serialize, Deserialize)]
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(String, String)>,
}

impl Job {
    pub fn http(
        request: &HttpRequest,
        body: Wire,
        environment: &Environment,
        timeout: Duration,
        cap: usize,
    ) -> Result<Self, String> {
        let executable = std::env::current_exe().map_err(|error| error.to_string())?;
        let mut environment = environment.clone();
        environment.set("HOOKRUN_HTTP_REQUEST", crate::json::line(request));
        Ok(Self {
            program: Program::Direct(vec![executable.into(), "__http".into()]),
            environment,
            cwd: "/".into(),
            stdin: body,
            timeout,
            streams: Streams { cap, linger: Linger::UntilTimeout, stdout: Reading::Always },
            sandbox: None,
        })
    }
}

//! Starting and ending the replay process on Windows.

use std::{
    io::{self, PipeWriter, Read},
    process::{Child, Command, Stdio},
};

use rdc_win32::Job;
pub use rdc_win32::pipe_to_parent;

/// The replay process, from the outside.
pub struct Spawned {
    pub child: Child,
    job: Option<Job>,
}

impl Spawned {
    /// Also gives the pipe that carries its responses. All that it prints goes to `printed`.
    pub fn new(mut command: Command, printed: PipeWriter) -> io::Result<(Self, impl Read + use<>)> {
        let mut child = command.stdin(Stdio::piped()).stdout(printed.try_clone()?).stderr(printed).spawn()?;
        // It does nothing until it has the pipe, and ends if its input closes first.
        let job = Job::around(&child)?;
        let responses = rdc_win32::pipe_from(&mut child)?;
        Ok((Self { child, job: Some(job) }, responses))
    }

    /// Also ends any compiler that it runs, which would keep its pipes open.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        self.job = None;
    }
}

/// If a hung driver holds this up, the parent's job object ends the process.
pub fn exit_at_once() {
    std::process::exit(0);
}

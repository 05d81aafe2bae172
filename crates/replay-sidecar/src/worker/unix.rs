//! Starting and ending the replay process on Unix.

use std::{
    fs::File,
    io::{self, PipeWriter, Read, Write},
    os::fd::AsFd,
    process::{Child, Command, Stdio},
};

use rustix::process::{Signal, getpid, kill_process};

/// The replay process, from the outside.
pub struct Spawned {
    pub child: Child,
}

impl Spawned {
    /// Also gives the pipe that carries its responses. All that it prints goes to `printed`.
    pub fn new(mut command: Command, printed: PipeWriter) -> io::Result<(Self, impl Read + use<>)> {
        let (responses, stdout) = io::pipe()?;
        let child = command.stdin(Stdio::piped()).stdout(stdout).stderr(printed).spawn()?;
        Ok((Self { child }, responses))
    }

    pub fn kill(&mut self) {
        _ = self.child.kill();
    }
}

/// From here on, what drivers print goes to standard error and cannot garble a message.
pub fn pipe_to_parent() -> io::Result<impl Write> {
    let pipe = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(File::from(pipe))
}

/// An orderly exit would run the driver's own clean-up, which can wait for the very thread that hangs.
pub fn exit_at_once() {
    _ = kill_process(getpid(), Signal::KILL);
    std::process::exit(0);
}

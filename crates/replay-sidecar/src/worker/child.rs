//! The replay process from the inside: takes requests from its parent, and ends when the parent does.

use std::{
    cell::{Cell, RefCell},
    io::{self, Write},
    path::Path,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
};

use anyhow::{Context, Result};
use rdc_protocol::{Command, Failure, Reply, Request, Response};

use super::{Answer, pipe, session::Session};
use crate::replay::{self, Cancelled, Journal};

pub fn serve(capture: Option<&Path>) -> Result<()> {
    let out = RefCell::new(take_stdout()?);
    let (current, cancelled) = (Rc::new(Cell::new(0)), Arc::new(AtomicU32::new(0)));
    let requests = listen(cancelled.clone());

    // With the parent gone a write fails, and `listen` ends the process.
    let id = current.clone();
    let send = Rc::new(move |reply, data: &[u8]| {
        _ = pipe::send(&mut *out.borrow_mut(), &Response { id: id.get(), reply }, data)
    });
    let (id, notes) = (current.clone(), send.clone());
    let journal = Journal::new(move |reply| notes(reply, &[]), move || cancelled.load(Ordering::Relaxed) == id.get());
    let (journal, mut session) = (Rc::new(journal), None);

    for Request { id, command } in requests {
        current.set(id);
        let answer = || -> Result<Answer> {
            match command {
                Command::Devices => Ok((devices(), Vec::new())),
                Command::Open { member, device, .. } => {
                    let opened =
                        Session::open(capture.context("there is no capture")?, member, device, journal.clone())?;
                    Ok((Reply::Opened(session.insert(opened).device()), Vec::new()))
                }
                _ => session.as_mut().context("no capture is open")?.answer(command, &mut |reply| send(reply, &[])),
            }
        };
        let (reply, data) = answer().unwrap_or_else(|error| {
            let is_cancelled = error.is::<Cancelled>() || journal.go_on().is_err();
            let cause = if is_cancelled { Failure::Cancelled } else { Failure::Refused };
            (Reply::Failed { cause, message: format!("{error:#}") }, Vec::new())
        });
        send(reply, &data);
    }
    Ok(())
}

/// Reads on a thread of its own, which a hung driver cannot block.
fn listen(cancelled: Arc<AtomicU32>) -> mpsc::Receiver<Request> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while let Some(Ok((request, _))) = pipe::receive(&mut io::stdin()).as_deref().map(rdc_protocol::decode) {
            match request {
                Request { command: Command::Cancel { request }, .. } => cancelled.store(request, Ordering::Relaxed),
                request => _ = sender.send(request),
            }
        }
        exit_at_once();
    });
    requests
}

fn devices() -> Reply {
    let (mut devices, mut problems) = (Vec::new(), Vec::new());
    for found in replay::devices() {
        match found {
            Ok(found) => devices.extend(found),
            Err(error) => problems.push(format!("{error:#}")),
        }
    }
    Reply::Devices { devices, problems }
}

/// The pipe to the parent. From here on, what drivers print goes to standard error and cannot garble a message.
#[cfg(unix)]
fn take_stdout() -> io::Result<impl Write> {
    let pipe = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(std::fs::File::from(pipe))
}

#[cfg(not(unix))]
fn take_stdout() -> io::Result<impl Write> {
    Ok(io::stdout())
}

/// An orderly exit would run the driver's own clean-up, which can wait for the very thread that hangs.
fn exit_at_once() {
    #[cfg(unix)]
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::exit(0);
}

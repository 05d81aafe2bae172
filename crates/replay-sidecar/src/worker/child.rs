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

use anyhow::Result;
use rdc_protocol::{Command, Failure, Reply, Request, Response};
use rdc_replay::{Answer, Fault, FaultKind, Journal, Service, fault};

use super::{devices, pipe, system};

pub fn serve(capture: Option<&Path>) -> Result<()> {
    let parent = Rc::new(Parent { pipe: RefCell::new(Box::new(system::pipe_to_parent()?)), request: Cell::new(0) });
    let cancelled = Arc::new(AtomicU32::new(0));
    let requests = listen(cancelled.clone());
    let journal = Rc::new(journal(parent.clone(), cancelled));
    let mut worker = Worker { capture, journal, service: None };

    for Request { id, command } in requests {
        parent.request.set(id);
        let answer = worker.answer(command, &mut |reply| parent.send(reply.into()));
        parent.send(answer.unwrap_or_else(|fault| worker.failure(&fault).into()));
    }
    Ok(())
}

struct Parent {
    pipe: RefCell<Box<dyn Write>>,
    /// The ID of the request that is being answered.
    request: Cell<u32>,
}

impl Parent {
    fn send(&self, Answer { reply, data }: Answer) {
        // With the parent gone a write fails, and `listen` ends the process.
        _ = pipe::send(&mut *self.pipe.borrow_mut(), &Response { id: self.request.get(), reply }, &data);
    }
}

/// `cancelled` holds the ID of the request that was cancelled last.
fn journal(parent: Rc<Parent>, cancelled: Arc<AtomicU32>) -> Journal {
    let listener = parent.clone();
    Journal::new(
        move |reply| listener.send(reply.into()),
        move || cancelled.load(Ordering::Relaxed) == parent.request.get(),
    )
}

struct Worker<'a> {
    capture: Option<&'a Path>,
    journal: Rc<Journal>,
    service: Option<Service>,
}

impl Worker<'_> {
    fn answer(&mut self, command: Command, stream: &mut dyn FnMut(Reply)) -> Result<Answer, Fault> {
        match command {
            Command::Devices => Ok(devices::list().into()),
            Command::Open { member, device, .. } => {
                let path = self.capture.ok_or_else(|| fault!(BadRequest, "there is no capture"))?;
                let service = self.service.insert(devices::open(path, member, device, self.journal.clone())?);
                Ok(Reply::Opened(service.device()).into())
            }
            _ => self.service.as_mut().ok_or_else(|| fault!(BadRequest, "no capture is open"))?.answer(command, stream),
        }
    }

    fn failure(&self, fault: &Fault) -> Reply {
        let is_cancelled = fault.kind() == FaultKind::Cancelled || self.journal.is_cancelled();
        let cause = if is_cancelled { Failure::Cancelled } else { Failure::Refused };
        Reply::Failed { cause, message: fault.to_string() }
    }
}

/// Reads on a thread of its own, which a hung driver cannot block.
fn listen(cancelled: Arc<AtomicU32>) -> mpsc::Receiver<Request> {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        while let Some(Ok(bytes)) = pipe::receive(&mut io::stdin())
            && let Ok((request, _)) = rdc_protocol::decode(&bytes)
        {
            match request {
                Request { command: Command::Cancel { request }, .. } => cancelled.store(request, Ordering::Relaxed),
                request => _ = sender.send(request),
            }
        }
        system::exit_at_once();
    });
    requests
}

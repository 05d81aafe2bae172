//! One line to a replay device: a WebSocket to the sidecar, or the queue of the device in this tab.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Weak,
};

use futures_channel::{mpsc, oneshot};
use js_sys::Uint8Array;
use rdc_protocol::{Command, Reply, Request, Response, decode, encode};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, Event, File, MessageEvent, WebSocket};

use super::Replies;
use crate::{cpu, prelude::*};

pub(super) const LOST: &str =
    "the sidecar does not answer. If it has stopped, start it again and open the address that it prints";

type ReplySender = mpsc::UnboundedSender<(Reply, Vec<u8>)>;

#[derive(Clone)]
pub struct Connection(Rc<Exchange>);

struct Exchange {
    line: Line,
    last_id: Cell<u32>,
    requests: RefCell<BTreeMap<u32, ReplySender>>,
    /// Dropped when the socket opens or closes.
    watchers: RefCell<Vec<oneshot::Sender<()>>>,
}

enum Line {
    Sidecar { socket: WebSocket, _listener: Closure<dyn Fn(Event)> },
    Tab(Rc<cpu::Queue>),
}

impl Connection {
    pub async fn open(url: &str) -> Result<Self> {
        let socket = WebSocket::new(url).map_err(Failure::thrown)?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        let connection = Self::over(|this| {
            let listener = Closure::new(move |event| drop(this.upgrade().inspect(|this| this.hear(&event))));
            set_listener(&socket, Some(listener.as_ref().unchecked_ref()));
            Line::Sidecar { socket, _listener: listener }
        });
        connection.next_change().await;
        if connection.is_open() { Ok(connection) } else { Err(LOST.into()) }
    }

    /// To the `cpu` device in a new worker, which can open only `file`.
    pub fn in_tab(file: File) -> Self {
        Self::over(|this| {
            Line::Tab(cpu::Queue::start(file, move |bytes| drop(this.upgrade().inspect(|this| this.receive(bytes)))))
        })
    }

    fn over(line: impl FnOnce(Weak<Exchange>) -> Line) -> Self {
        Self(Rc::new_cyclic(|this| Exchange {
            line: line(this.clone()),
            last_id: Cell::new(0),
            requests: RefCell::default(),
            watchers: RefCell::default(),
        }))
    }

    pub fn is_open(&self) -> bool {
        match &self.0.line {
            Line::Sidecar { socket, .. } => socket.ready_state() == WebSocket::OPEN,
            Line::Tab(queue) => queue.is_open(),
        }
    }

    pub fn close(&self) {
        self.0.close();
    }

    /// Whether the device has yet to finish a request, which may be a cancelled one.
    pub fn is_busy(&self) -> bool {
        !self.0.requests.borrow().is_empty()
    }

    pub async fn closed(&self) -> Failure {
        while self.is_open() {
            self.next_change().await;
        }
        LOST.into()
    }

    pub fn send(&self, command: Command, data: &[u8]) -> Replies {
        let (sender, receiver) = mpsc::unbounded();
        let id = self.next_id();
        if self.is_open() {
            self.0.requests.borrow_mut().insert(id, sender);
        }
        self.post(Request { id, command }, data);
        Replies::new(self.clone(), id, receiver)
    }

    pub(super) fn cancel(&self, request: u32) {
        self.post(Request { id: self.next_id(), command: Command::Cancel { request } }, &[]);
    }

    fn next_id(&self) -> u32 {
        self.0.last_id.update(|id| id + 1);
        self.0.last_id.get()
    }

    fn post(&self, request: Request, data: &[u8]) {
        match &self.0.line {
            _ if !self.is_open() => {}
            // A failure closes the socket, which ends every request.
            Line::Sidecar { socket, .. } => _ = socket.send_with_u8_array(&encode(&request, data)),
            Line::Tab(queue) => queue.post(request),
        }
    }

    async fn next_change(&self) {
        let (sender, receiver) = oneshot::channel();
        self.0.watchers.borrow_mut().push(sender);
        let _ = receiver.await;
    }
}

fn set_listener(socket: &WebSocket, listener: Option<&js_sys::Function>) {
    socket.set_onopen(listener);
    socket.set_onmessage(listener);
    socket.set_onclose(listener);
}

impl Exchange {
    fn close(&self) {
        match &self.line {
            Line::Sidecar { socket, .. } => _ = socket.close(),
            Line::Tab(queue) => queue.close(),
        }
    }

    fn hear(&self, event: &Event) {
        match event.dyn_ref::<MessageEvent>() {
            Some(message) => self.receive(&Uint8Array::new(&message.data()).to_vec()),
            None => {
                self.requests.take();
                self.watchers.take();
            }
        }
    }

    fn receive(&self, bytes: &[u8]) {
        let Ok((Response { id, reply }, data)) = decode(bytes) else {
            // There is no telling whose reply it was, so none may be left waiting.
            return self.close();
        };
        let mut requests = self.requests.borrow_mut();
        let sender = if reply.is_final() { requests.remove(&id) } else { requests.get(&id).cloned() };
        if let Some(sender) = sender {
            let _ = sender.unbounded_send((reply, data.to_vec()));
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if let Line::Sidecar { socket, .. } = &self.line {
            set_listener(socket, None);
        }
        self.close();
    }
}

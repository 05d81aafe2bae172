//! One WebSocket, and the replies to each request on it.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use futures_channel::{mpsc, oneshot};
use futures_util::StreamExt;
use js_sys::Uint8Array;
use rdc_protocol::{Command, Note, Reply, Request, Response, decode, encode};
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, Event, MessageEvent, WebSocket};

use crate::prelude::*;

const LOST: &str = "the sidecar does not answer. If it has stopped, start it again and open the address that it prints";

type ReplySender = mpsc::UnboundedSender<(Reply, Vec<u8>)>;

#[derive(Clone)]
pub struct Connection(Rc<Socket>);

struct Socket {
    socket: WebSocket,
    last_id: Cell<u32>,
    requests: RefCell<BTreeMap<u32, ReplySender>>,
    /// Dropped when the socket opens or closes.
    watchers: RefCell<Vec<oneshot::Sender<()>>>,
    listener: Closure<dyn Fn(Event)>,
}

impl Connection {
    pub async fn open(url: &str) -> Result<Self> {
        let socket = WebSocket::new(url).map_err(Failure::thrown)?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        let connection = Self(Rc::new_cyclic(|this: &std::rc::Weak<Socket>| {
            let this = this.clone();
            let listener = Closure::new(move |event| drop(this.upgrade().inspect(|this| this.hear(&event))));
            Socket {
                socket,
                last_id: Cell::new(0),
                requests: RefCell::default(),
                watchers: RefCell::default(),
                listener,
            }
        }));
        connection.0.set_listener(Some(connection.0.listener.as_ref().unchecked_ref()));
        connection.next_change().await;
        if connection.is_open() { Ok(connection) } else { Err(LOST.into()) }
    }

    pub fn is_open(&self) -> bool {
        self.0.socket.ready_state() == WebSocket::OPEN
    }

    /// Whether the sidecar has yet to finish a request, which may be a cancelled one.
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
        let id = self.post(command, data);
        if self.is_open() {
            self.0.requests.borrow_mut().insert(id, sender);
        }
        Replies { connection: self.clone(), id, receiver, is_done: false, notes: None }
    }

    fn post(&self, command: Command, data: &[u8]) -> u32 {
        let id = self.0.last_id.get() + 1;
        self.0.last_id.set(id);
        if self.is_open() {
            // A failure closes the socket, which ends every request.
            let _ = self.0.socket.send_with_u8_array(&encode(&Request { id, command }, data));
        }
        id
    }

    async fn next_change(&self) {
        let (sender, receiver) = oneshot::channel();
        self.0.watchers.borrow_mut().push(sender);
        let _ = receiver.await;
    }
}

impl Socket {
    fn set_listener(&self, listener: Option<&js_sys::Function>) {
        self.socket.set_onopen(listener);
        self.socket.set_onmessage(listener);
        self.socket.set_onclose(listener);
    }

    fn hear(&self, event: &Event) {
        let Some(message) = event.dyn_ref::<MessageEvent>() else {
            self.requests.take();
            self.watchers.take();
            return;
        };
        let bytes = Uint8Array::new(&message.data()).to_vec();
        let Ok((Response { id, reply }, data)) = decode(&bytes) else {
            // There is no telling whose reply it was, so none may be left waiting.
            let _ = self.socket.close();
            return;
        };
        let mut requests = self.requests.borrow_mut();
        let sender = if reply.is_final() { requests.remove(&id) } else { requests.get(&id).cloned() };
        if let Some(sender) = sender {
            let _ = sender.unbounded_send((reply, data.to_vec()));
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.set_listener(None);
        let _ = self.socket.close();
    }
}

/// The replies to one request, each with its bulk data. Dropping it before the last cancels the request.
pub struct Replies {
    connection: Connection,
    id: u32,
    receiver: mpsc::UnboundedReceiver<(Reply, Vec<u8>)>,
    is_done: bool,
    notes: Option<Signal<Vec<Note>>>,
}

impl Replies {
    /// `None` after the final reply. A `Failed` reply and a lost connection are errors.
    pub async fn next(&mut self) -> Option<Result<(Reply, Vec<u8>)>> {
        if self.is_done {
            return None;
        }
        let received = self.receiver.next().await;
        self.is_done = received.as_ref().is_none_or(|(reply, _)| reply.is_final());
        Some(match received {
            None => Err(LOST.into()),
            Some((Reply::Failed { message, .. }, _)) => Err(Failure(message)),
            Some(reply) => {
                self.keep_notes(&reply.0);
                Ok(reply)
            }
        })
    }

    /// The final reply.
    pub async fn last(mut self) -> Result<(Reply, Vec<u8>)> {
        loop {
            let reply = self.next().await.ok_or(LOST)??;
            if self.is_done {
                return Ok(reply);
            }
        }
    }

    /// Adds the notes among the replies to `notes`.
    pub fn noting(mut self, notes: Signal<Vec<Note>>) -> Self {
        self.notes = Some(notes);
        self
    }

    fn keep_notes(&self, reply: &Reply) {
        if let (Reply::Notes(new), Some(notes)) = (reply, self.notes.filter(|notes| notes.is_alive())) {
            notes.update(|notes| {
                let unseen: Vec<_> = new.iter().filter(|note| !notes.contains(note)).cloned().collect();
                notes.extend(unseen);
            });
        }
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        if self.is_done {
            return;
        }
        self.connection.post(Command::Cancel { request: self.id }, &[]);
        // The sidecar gives each note once, so those of a cancelled request must still be heard.
        if let Some(notes) = self.notes {
            let receiver = std::mem::replace(&mut self.receiver, mpsc::unbounded().1);
            let connection = self.connection.clone();
            let mut rest = Self { connection, id: self.id, receiver, is_done: false, notes: Some(notes) };
            wasm_bindgen_futures::spawn_local(async move { while rest.next().await.is_some() {} });
        }
    }
}

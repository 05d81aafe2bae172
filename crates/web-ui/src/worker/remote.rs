//! The page's end of a worker. Requests wait here and go one at a time.
//!
//! No request cancels another. A caller withdraws its own by dropping the future, as [`load`](crate::widgets::load)
//! does when it asks anew, and a withdrawn request that is still waiting is never sent.

use std::{
    cell::RefCell,
    collections::VecDeque,
    rc::{Rc, Weak},
};

use futures_channel::oneshot;
use js_sys::Array;
use rdc_core::Progress;
use rdc_session::Query;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker, WorkerOptions, WorkerType};

use super::{Failure, Job, Message, Result, from_js, to_js};

#[derive(Clone)]
pub struct Remote(Rc<RefCell<State>>);

struct State {
    module: &'static str,
    running: Option<Running>,
    /// What a new worker must be told to stand where a lost one stood.
    history: Vec<JsValue>,
    waiting: VecDeque<Request>,
    current: Option<Request>,
}

struct Request {
    message: JsValue,
    /// `None` for a repeat from the history.
    reply: Option<oneshot::Sender<Result<JsValue>>>,
    progress: Option<Rc<dyn Fn(Progress)>>,
}

struct Running {
    worker: Worker,
    _listener: Closure<dyn Fn(Event)>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Remote {
    /// Starts a worker that runs `MODULE.js`. It ends with the last clone of this.
    pub fn start(module: &'static str) -> Self {
        let state = State { module, running: None, history: Vec::new(), waiting: VecDeque::new(), current: None };
        let remote = Self(Rc::new(RefCell::new(state)));
        remote.0.borrow_mut().running = spawn(module, Rc::downgrade(&remote.0)).ok();
        remote
    }

    pub async fn ask<Q: Query>(&self, query: Q) -> Result<Q::Answer> {
        from_js(self.send(message(Q::NAME, &query)?, None).await?)
    }

    /// `progress` is called for as long as the answer is awaited.
    pub async fn ask_with_progress<Q: Query>(
        &self,
        query: Q,
        progress: impl Fn(Progress) + 'static,
    ) -> Result<Q::Answer> {
        from_js(self.send(message(Q::NAME, &query)?, Some(Rc::new(progress))).await?)
    }

    pub async fn run<J: Job>(&self, job: J) -> Result<J::Answer> {
        from_js(self.send(message(J::NAME, &job)?, None).await?)
    }

    pub async fn run_with_progress<J: Job>(&self, job: J, progress: impl Fn(Progress) + 'static) -> Result<J::Answer> {
        from_js(self.send(message(J::NAME, &job)?, Some(Rc::new(progress))).await?)
    }

    /// Runs a job that changes the worker's state, and runs it again in any worker that replaces this one.
    pub async fn establish<J: Job>(&self, job: J, progress: impl Fn(Progress) + 'static) -> Result<J::Answer> {
        let message = message(J::NAME, &job)?;
        let answer = self.send(message.clone(), Some(Rc::new(progress))).await?;
        self.0.borrow_mut().history.push(message);
        from_js(answer)
    }

    /// As [`establish`](Self::establish), for a job that outdates the earlier ones of its type.
    pub async fn establish_anew<J: Job>(&self, job: J) -> Result<J::Answer> {
        let message = message(J::NAME, &job)?;
        let answer = self.send(message, None).await?;
        self.keep(&job)?;
        from_js(answer)
    }

    /// Has any worker that replaces this one run a job, in the place of the earlier ones of its type.
    pub fn keep<J: Job>(&self, job: &J) -> Result<()> {
        self.keep_named(J::NAME, job)
    }

    /// As [`keep`](Self::keep), for a query that leaves something in the session.
    pub fn keep_query<Q: Query>(&self, query: &Q) -> Result<()> {
        self.keep_named(Q::NAME, query)
    }

    fn keep_named(&self, name: &str, input: &impl Serialize) -> Result<()> {
        let message = message(name, input)?;
        let history = &mut self.0.borrow_mut().history;
        history.retain(|earlier| earlier.unchecked_ref::<Array>().get(0) != name);
        history.push(message);
        Ok(())
    }

    /// Ends the work in hand, by ending the worker. Later requests get a new one.
    pub fn interrupt(&self) {
        if self.0.borrow().current.is_some() {
            self.lose("cancelled".into());
        }
    }

    async fn send(&self, message: JsValue, progress: Option<Rc<dyn Fn(Progress)>>) -> Result<JsValue> {
        let (reply, answer) = oneshot::channel();
        self.0.borrow_mut().waiting.push_back(Request { message, reply: Some(reply), progress });
        self.advance();
        answer.await?
    }

    fn advance(&self) {
        if let Err(error) = self.try_advance() {
            self.lose(Failure::thrown(error));
        }
    }

    fn try_advance(&self) -> std::result::Result<(), JsValue> {
        let state = &mut *self.0.borrow_mut();
        state.waiting.retain(|request| !request.is_abandoned());
        if state.current.is_some() || state.waiting.is_empty() {
            return Ok(());
        }
        if state.running.is_none() {
            for message in state.history.iter().rev() {
                state.waiting.push_front(Request { message: message.clone(), reply: None, progress: None });
            }
        }
        let request = state.current.insert(state.waiting.pop_front().expect("it is not empty"));
        let running = match &mut state.running {
            Some(running) => running,
            none => none.insert(spawn(state.module, Rc::downgrade(&self.0))?),
        };
        running.worker.post_message(&request.message)
    }

    fn receive(&self, message: Message) {
        match message {
            Message::Progress(progress) => {
                let wanted = |request: &Request| request.progress.clone().filter(|_| !request.is_abandoned());
                let listener = self.0.borrow().current.as_ref().and_then(wanted);
                listener.inspect(|listener| listener(progress));
            }
            Message::Answer(answer) => self.finish(Ok(answer)),
            Message::Failed(failure) => self.finish(Err(failure)),
            Message::Crashed(cause) => {
                let what = match self.0.borrow().module {
                    crate::cpu::MODULE => "the cpu device failed, or ran out of memory",
                    _ => "the decoder failed on this data",
                };
                self.lose(format!("{what}: {cause}").into());
            }
        }
    }

    fn finish(&self, outcome: Result<JsValue>) {
        let request = self.0.borrow_mut().current.take();
        match (request.map(|request| request.reply), outcome) {
            (Some(Some(reply)), outcome) => _ = reply.send(outcome),
            (Some(None), Err(failure)) => self.give_up(&failure),
            _ => {}
        }
        self.advance();
    }

    fn lose(&self, failure: Failure) {
        self.0.borrow_mut().running = None;
        self.finish(Err(failure));
    }

    /// The history cannot be repeated, as when the file has changed. That is the answer to all that waits.
    fn give_up(&self, failure: &Failure) {
        let mut state = self.0.borrow_mut();
        state.running = None;
        for reply in state.waiting.drain(..).filter_map(|request| request.reply) {
            let _ = reply.send(Err(failure.clone()));
        }
    }
}

impl Request {
    fn is_abandoned(&self) -> bool {
        self.reply.as_ref().is_some_and(oneshot::Sender::is_canceled)
    }
}

fn message(name: &str, input: &impl Serialize) -> Result<JsValue> {
    Ok(Array::of2(&name.into(), &to_js(input)?).into())
}

fn spawn(module: &str, state: Weak<RefCell<State>>) -> std::result::Result<Running, JsValue> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    options.set_name(module);
    let worker = Worker::new_with_options("worker.js", &options)?;
    let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
        let Some(remote) = state.upgrade().map(Remote) else { return };
        match event.dyn_ref::<MessageEvent>().map(|event| from_js(event.data())) {
            Some(Ok(message)) => remote.receive(message),
            Some(Err(failure)) => remote.lose(failure),
            None => remote.lose("the page could not load its worker. Reload the page".into()),
        }
    });
    worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
    worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
    Ok(Running { worker, _listener: listener })
}

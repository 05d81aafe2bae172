//! Work that is done off the page's thread, asked for and answered with plain types.

mod ahead;
mod archives;
mod blobs;
mod open;
mod remote;
mod source;

use std::{cell::Cell, fmt::Display, future::ready, ops::ControlFlow, pin::Pin};

pub use archives::{Found, index_capture, open_archive};
pub use blobs::FileWriter;
pub use open::{Index, LearnDescriptors, NameResources, Peek, Peeked, Settle, with_session};
use rdc_core::Progress;
use rdc_session::{Early, Query};
pub use remote::Remote;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub use source::{FileHandle, read_file};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

/// Why something could not be done, in words for the user. `?` makes one from any error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure(pub String);

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl Failure {
    pub fn thrown(error: JsValue) -> Self {
        Self(
            error.dyn_into::<js_sys::Error>().map_or_else(|other| format!("{other:?}"), |error| error.message().into()),
        )
    }
}

pub type Result<T> = std::result::Result<T, Failure>;

/// Work that is the page's own, unlike a [`Query`]: it opens a file, makes a download or runs a heavy decoder.
pub trait Job: Serialize + DeserializeOwned + 'static {
    /// Unlike a query's name, it has no dot.
    const NAME: &str;

    type Answer: Serialize + DeserializeOwned + 'static;

    fn run(self) -> impl Future<Output = Result<Self::Answer>>;
}

/// What a worker posts. `www/worker.js` posts `Crashed`.
#[derive(Serialize, Deserialize)]
enum Message {
    Progress(Progress),
    Answer(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue),
    Failed(Failure),
    Crashed(String),
}

/// Is shown every type that a worker can answer, and answers with the one that its request names.
pub struct Registry<'a> {
    name: &'a str,
    input: JsValue,
    outcome: Option<Pin<Box<dyn Future<Output = Result<JsValue>>>>>,
}

impl<'a> Registry<'a> {
    pub fn new(name: &'a str, input: JsValue) -> Self {
        Self { name, input, outcome: None }
    }

    pub fn job<J: Job>(&mut self) -> &mut Self {
        if let Some(job) = self.request::<J>(J::NAME) {
            self.outcome = Some(Box::pin(async { to_js(&job?.run().await?) }));
        }
        self
    }

    fn request<T: DeserializeOwned>(&self, name: &str) -> Option<Result<T>> {
        (self.name == name).then(|| from_js(self.input.clone()))
    }

    pub fn has_answered(&self) -> bool {
        self.outcome.is_some()
    }

    pub fn answer(&mut self, outcome: Result<JsValue>) {
        self.outcome = Some(Box::pin(ready(outcome)));
    }

    pub async fn reply(self) {
        let outcome = match self.outcome {
            Some(outcome) => outcome.await,
            None => Err(format!("{} is not registered", self.name).into()),
        };
        post(&outcome.map_or_else(Message::Failed, Message::Answer));
    }
}

impl rdc_session::Registry for Registry<'_> {
    fn add<Q: Query>(&mut self) {
        if let Some(query) = self.request::<Q>(Q::NAME) {
            self.answer(with_session(|session| to_js(&session.ask(query?)?)));
        }
    }

    /// A request that needs state stays unanswered, for the [later](crate::later) part.
    fn add_early<Q: Early>(&mut self) {
        let Some(query) = self.request::<Q>(Q::NAME) else { return };
        let early = with_session(|session| query?.answer_early(session).as_ref().map(to_js).transpose());
        if let Some(outcome) = early.transpose() {
            self.answer(outcome);
        }
    }
}

/// What the capture's worker answers without the [later](crate::later) part of the page.
pub fn register(registry: &mut Registry) {
    open::register(registry);
    rdc_session::queries::register_basic(registry);
}

/// Tells the page how far the running query or job has come. The page cancels by ending the worker.
pub fn report(progress: Progress) -> ControlFlow<()> {
    const PAUSE_MS: f64 = 50.0;
    thread_local!(static LAST: Cell<f64> = const { Cell::new(0.0) });
    let now = js_sys::Date::now();
    if (now - LAST.get()).abs() >= PAUSE_MS {
        LAST.set(now);
        post(&Message::Progress(progress));
    }
    ControlFlow::Continue(())
}

/// Makes a panic an exception that carries its message.
pub fn throw_panics() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}

fn post(message: &Message) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.post_message(&to_js(message).expect("a message is plain data")).expect("a message can be cloned");
}

pub fn to_js(value: &impl Serialize) -> Result<JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true))?)
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T> {
    Ok(serde_wasm_bindgen::from_value(value)?)
}

//! Opens a large file while another worker, `www/reader.js`, reads ahead in it.
//!
//! A browser hands over a file's bytes more slowly than they are decompressed, and slowest to a reader that waits.

use futures_channel::mpsc;
use futures_util::StreamExt;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use rdc_core::{Capture, Container, Opening, Source};
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};

use super::{
    Failure, FileHandle, Result, report,
    source::{Fetched, POSITION},
};

const PIECE_BYTES: u64 = 4 << 20;
/// The pass goes on while this much lies ready. A longer chunk's rest is read in the ordinary way.
const READY_BYTES: u64 = 32 << 20;
const ASKED_BYTES: u64 = 3 * READY_BYTES;

pub async fn index(container: Container, file: FileHandle) -> Result<Capture> {
    let (mut opening, size) = (Opening::new(container)?, file.size());
    let mut reader = (size > READY_BYTES).then(|| Reader::start(file)).transpose()?;
    while let Some(live) = &mut reader {
        let Some(ready) = live.wait().await else { break };
        if opening.advance(&mut report, &|| ready < size && ready < POSITION.get() + READY_BYTES)? {
            return Ok(opening.finish());
        }
    }
    // If reading ahead failed, this finds out why.
    opening.advance(&mut report, &|| false)?;
    Ok(opening.finish())
}

struct Reader {
    file: FileHandle,
    worker: Worker,
    /// In the order in which they were asked for.
    answers: mpsc::UnboundedReceiver<Option<ArrayBuffer>>,
    /// Pieces are on their way from the first of these offsets to the second.
    arrived: u64,
    asked: u64,
    _listener: Closure<dyn Fn(Event)>,
}

impl Reader {
    fn start(file: FileHandle) -> Result<Self> {
        let (worker, (send, answers)) = (Worker::new("reader.js").map_err(Failure::thrown)?, mpsc::unbounded());
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            _ = send.unbounded_send(event.dyn_ref::<MessageEvent>().and_then(|event| event.data().dyn_into().ok()));
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Self { file, worker, answers, arrived: POSITION.get(), asked: POSITION.get(), _listener: listener })
    }

    /// Gives the offset up to which the file lies ready.
    async fn wait(&mut self) -> Option<u64> {
        let (position, size) = (POSITION.get(), self.file.size());
        if position > self.asked {
            self.receive_up_to(self.asked).await?;
            (self.arrived, self.asked) = (position, position);
        }
        while self.asked < size.min(position + ASKED_BYTES) {
            let [start, end] = [self.asked, self.asked + PIECE_BYTES].map(|offset| JsValue::from(offset as f64));
            self.worker.post_message(&Array::of3(&self.file.0, &start, &end)).ok()?;
            self.asked = size.min(self.asked + PIECE_BYTES);
        }
        self.receive_up_to(size.min(position + READY_BYTES + PIECE_BYTES)).await
    }

    async fn receive_up_to(&mut self, offset: u64) -> Option<u64> {
        while self.arrived < offset {
            let (start, bytes) = (self.arrived, Uint8Array::new(&self.answers.next().await??.into()));
            self.arrived = self.file.size().min(start + PIECE_BYTES);
            let is_whole = u64::from(bytes.length()) == self.arrived - start;
            is_whole.then(|| Fetched { file: self.file.0.clone(), start, end: self.arrived, bytes }.keep())?;
        }
        Some(self.arrived)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

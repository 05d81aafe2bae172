//! The module that the page and the capture's worker both run.

use wasm_bindgen::prelude::*;
use web_ui::{
    app,
    later::Later,
    worker::{self, Registry, Result},
};

fn main() {
    worker::throw_panics();
    Later::comes_from(|| Box::pin(later()));
}

/// It stands here because, from the library, the decoders' module would export it too.
#[cfg(feature = "split")]
#[wasm_split_helpers::wasm_split(panels, fallible)]
fn later() -> Result<Later> {
    Ok(Later::linked())
}

#[cfg(not(feature = "split"))]
async fn later() -> Result<Later> {
    Ok(Later::linked())
}

#[wasm_bindgen]
pub fn start() {
    app::start();
}

#[wasm_bindgen]
pub async fn answer(name: String, input: JsValue) {
    let mut registry = Registry::new(&name, input);
    worker::register(&mut registry);
    Later::register(&mut registry).await;
    registry.reply().await;
}

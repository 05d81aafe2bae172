//! The module of heavy decoders, which is loaded on demand.

use wasm_bindgen::prelude::*;
use web_ui::{
    jobs,
    worker::{self, Registry},
};

fn main() {
    worker::throw_panics();
}

#[wasm_bindgen]
pub async fn answer(name: String, input: JsValue) {
    let mut registry = Registry::new(&name, input);
    jobs::register(&mut registry);
    registry.reply().await;
}

//! The module that the page and the capture's worker both run.

use wasm_bindgen::prelude::*;
use web_ui::{
    app, navigator, panels,
    worker::{self, Registry},
};

fn main() {
    worker::throw_panics();
}

#[wasm_bindgen]
pub fn start() {
    app::start();
}

#[wasm_bindgen]
pub fn answer(name: &str, input: JsValue) {
    let mut registry = Registry::new(name, input);
    worker::register(&mut registry);
    app::register(&mut registry);
    navigator::register(&mut registry);
    panels::register(&mut registry);
    registry.reply();
}

//! The module that the page and the capture's worker both run.

use wasm_bindgen::prelude::*;
use web_ui::{
    navigator, panels,
    worker::{self, Registry},
};

fn main() {
    worker::throw_panics();
}

#[wasm_bindgen]
pub fn start() {
    web_ui::app::start();
}

#[wasm_bindgen]
pub fn answer(name: &str, input: JsValue) {
    let mut registry = Registry::new(name, input);
    worker::register(&mut registry);
    navigator::register(&mut registry);
    panels::register(&mut registry);
    registry.reply();
}

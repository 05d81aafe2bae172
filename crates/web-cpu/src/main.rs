//! The module of the `cpu` device, which is loaded on demand.
//!
//! It is no binary of `web-ui`, because link-time optimisation follows the level of the package that is linked. The
//! page is built to be small, and this module to be quick.

#[cfg(target_arch = "wasm32")]
use {
    wasm_bindgen::prelude::*,
    web_ui::{cpu, worker},
};

fn main() {
    #[cfg(target_arch = "wasm32")]
    worker::throw_panics();
}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen]
pub async fn answer(name: String, input: JsValue) {
    let mut registry = worker::Registry::new(&name, input);
    cpu::register(&mut registry, rdc_replay_cpu::open);
    registry.reply().await;
}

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
    // Growing a wasm memory is slow whatever the amount, and the allocator grows it by little. Untouched pages cost nothing.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(128 << 20)));
}

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen]
pub async fn answer(name: String, input: JsValue) {
    let mut registry = worker::Registry::new(&name, input);
    cpu::register(&mut registry, rdc_replay_cpu::open);
    registry.reply().await;
}

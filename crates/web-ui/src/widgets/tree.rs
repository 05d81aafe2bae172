//! What the rows of every tree begin with.

use web_sys::MouseEvent;

use crate::prelude::*;

/// A row's indentation, with the triangle that opens and closes it if it has children.
pub fn twisty(depth: u32, is_open: Option<bool>, toggle: impl Fn() + 'static) -> View {
    let indent = tags::span().css(move || format!("--depth: {depth}"));
    let Some(is_open) = is_open else { return indent.class("twisty").into() };
    let click = move |event: MouseEvent| {
        event.stop_propagation();
        toggle();
    };
    indent.class(if is_open { "twisty open" } else { "twisty closed" }).on(on::click, click).into()
}

//! A text box for a number that other things change too.

use std::{fmt::Display, str::FromStr};

use sycamore::web::tags::HtmlInput;
use web_sys::HtmlInputElement;

use crate::prelude::*;

/// Shows `value`, which is tracked, and gives `set` each number as it is typed.
pub fn number_box<T: Copy + PartialEq + Display + FromStr + 'static>(
    label: &'static str,
    value: impl Fn() -> Option<T> + 'static,
    set: impl Fn(T) + 'static,
) -> HtmlInput {
    let value = create_selector(value);
    let node = create_node_ref();
    let element = move || node.get().unchecked_into::<HtmlInputElement>();
    let typed = move || element().value().trim().parse::<T>().ok();
    let show = move || element().set_value(&value.get().map(|value| value.to_string()).unwrap_or_default());
    let input = tags::input().r#ref(node).attr("inputmode", "decimal").attr("aria-label", label).title(label);
    create_effect(move || {
        // Text such as `0.` is on its way to a longer number, and is left alone.
        if value.get() != typed() {
            show();
        }
    });
    // Text that is no number gives way to the value, once the user has finished.
    input.on(on::input, move |_| _ = typed().map(&set)).on(on::change, move |_| show())
}
